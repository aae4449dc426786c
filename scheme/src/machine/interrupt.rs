//! Interrupts: Ctrl-C, and requests from a host program.
//!
//! An interrupt sets a flag, which loops poll, and raises the stack limit, which calls notice. Each
//! machine has its own; the process knows only which machine its signal handler is to interrupt.
//! The profiler asks for a sample in the same way, with another bit of the flag.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Machine, Registers};
use crate::heap::{Failure, Result};
use crate::interrupt::{self, SAMPLE, STOP};
use crate::machine::code::{Origin, Site};

/// The procedures of `lib/control.scm` that call a `before` or an `after` thunk.
const WINDERS: [&str; 2] = ["%wind-in", "%wind-out"];

/// How many frames down an interrupt looks for those, and for how many calls it waits.
const WINDER_SEARCH: usize = 100;
const MOST_POSTPONEMENTS: u32 = 10_000;

/// The machine that Ctrl-C interrupts.
static SIGNALLED: AtomicPtr<Registers> = AtomicPtr::new(ptr::null_mut());

/// Stops what one [`Scheme`](crate::Scheme) is running, from any thread.
#[derive(Clone, Debug)]
pub struct Interrupter(Arc<Mutex<AtomicPtr<Registers>>>);

impl Interrupter {
    pub(super) fn new(registers: NonNull<Registers>) -> Interrupter {
        Interrupter(Arc::new(Mutex::new(AtomicPtr::new(registers.as_ptr()))))
    }

    /// Makes the evaluation in progress fail, as Ctrl-C does: `guard` cannot catch it, and the
    /// `after` thunks of `dynamic-wind` run. It does nothing if the system is idle or gone. It ends
    /// a wait for input, but not one to open a named pipe or to write to a full one.
    pub fn interrupt(&self) {
        self.ask(STOP);
    }

    pub(crate) fn ask_for_sample(&self) {
        self.ask(SAMPLE);
    }

    fn ask(&self, bit: usize) {
        let registers = self.lock();
        // SAFETY: the registers are not freed before `disconnect` has had the lock.
        unsafe { request(registers.load(SeqCst), bit) }
    }

    /// Withdraws the registers from all that could interrupt them.
    pub(super) fn disconnect(&self) {
        let registers = self.lock().swap(ptr::null_mut(), SeqCst);
        _ = SIGNALLED.compare_exchange(registers, ptr::null_mut(), SeqCst, SeqCst);
        interrupt::forget(flag_of(registers));
    }

    fn lock(&self) -> MutexGuard<'_, AtomicPtr<Registers>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// # Safety
///
/// The registers are null or alive.
unsafe fn request(registers: *mut Registers, bit: usize) {
    if !registers.is_null() {
        // SAFETY: the caller's promise, and these two are atomic.
        unsafe {
            (*registers).interrupted.fetch_or(bit, SeqCst);
            (*registers).stack_limit.store(usize::MAX, SeqCst);
        }
    }
}

fn flag_of(registers: *const Registers) -> *const AtomicUsize {
    (registers.wrapping_byte_add(std::mem::offset_of!(Registers, interrupted))).cast()
}

extern "C" fn on_interrupt(_signal: libc::c_int) {
    // SAFETY: a machine withdraws its registers before it frees them.
    unsafe { request(SIGNALLED.load(SeqCst), STOP) }
}

impl Machine {
    pub(crate) fn interrupter(&self) -> &Interrupter {
        &self.file.interrupter
    }

    /// Runs `action`, during which [`interrupt::is_pending`] speaks of this machine.
    pub(super) fn while_running<T>(&mut self, action: impl FnOnce(&mut Machine) -> T) -> T {
        // SAFETY: `disconnect` has the flag forgotten.
        let outer = unsafe { interrupt::watch(flag_of(self.file.registers.as_ptr())) };
        let result = action(self);
        // SAFETY: that flag's machine is waiting for this call.
        unsafe { interrupt::watch(outer) };
        result
    }

    /// Makes Ctrl-C interrupt this machine. A blocking system call then fails with `EINTR`.
    pub(crate) fn catch_interrupts(&mut self) {
        SIGNALLED.store(self.file.registers.as_ptr(), SeqCst);
        // SAFETY: `disconnect` has the flag forgotten. Zero is a valid action with no flags, and
        // the handler only stores to atomics.
        unsafe {
            interrupt::watch(flag_of(self.file.registers.as_ptr()));
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_interrupt as extern "C" fn(libc::c_int) as usize;
            libc::sigaction(libc::SIGINT, &raw const action, ptr::null_mut());
        }
    }

    /// Takes a pending interrupt, so that it strikes only once.
    #[inline]
    pub(crate) fn poll(&self) -> Result<()> {
        let interrupted = &self.registers().interrupted;
        if interrupted.load(Relaxed) & STOP == 0 {
            return Ok(());
        }
        interrupted.fetch_and(!STOP, SeqCst);
        self.restore_stack_limit();
        Err(Failure::Interrupt.into())
    }

    /// Also puts the stack limit back, which may be raised just after the flag has been taken.
    pub(crate) fn take_sample(&mut self) {
        if self.registers().interrupted.load(SeqCst) & SAMPLE != 0 {
            if let Some(observer) = self.debugging.observer {
                observer.sample_is_due(self);
            }
            self.registers().interrupted.fetch_and(!SAMPLE, SeqCst);
        }
        self.restore_stack_limit();
    }

    /// Lets a call go ahead of a pending interrupt, which would otherwise leave a `dynamic-wind`
    /// half entered or half left. A thunk that takes long is interrupted all the same.
    pub(super) fn postpone_interrupt(&mut self) -> Result<()> {
        if self.registers().interrupted.load(SeqCst) & STOP == 0 {
            return Ok(());
        }
        let is_winder = |site: &Site| {
            let code = site.code();
            code.origin == Origin::Internal
                && (code.name.as_deref()).is_some_and(|name| WINDERS.contains(&name))
        };
        self.postponements += 1;
        if self.postponements <= MOST_POSTPONEMENTS
            && self.newest_sites(WINDER_SEARCH).into_iter().any(is_winder)
        {
            return Ok(());
        }
        Err(Failure::Interrupt.into())
    }
}
