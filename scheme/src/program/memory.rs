//! The command's allocator, which counts the memory that lies outside the Scheme heap.
//!
//! Code, ports and environments keep most of their bytes there. With the count, a program that
//! hoards them exhausts the heap like any other. If the system refuses memory all the same, the
//! process ends with a message and its output written, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use cc_ext::Pooled;

use super::{FAILED, report, signals};
use crate::machine::{Machine, outside};
use crate::port::Ports;
use crate::room;

/// The ports to flush if memory runs out or a signal goes unanswered. Only the command sets it.
static PORTS: AtomicPtr<Ports> = AtomicPtr::new(ptr::null_mut());

/// The allocator that `cc-ext` has too, with a count.
pub struct Allocator;

/// `malloc` sets aside 64 MB of address space for each thread, and each child process has threads
/// that serve it. Under `ulimit -v` the heap leaves room for only a few, so they share.
pub(super) fn spare_address_space() {
    let mut limit = libc::rlimit {
        rlim_cur: libc::RLIM_INFINITY,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: the first call writes one `rlimit`, and the second takes only numbers.
    unsafe {
        libc::getrlimit(libc::RLIMIT_AS, &raw mut limit);
        if limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// Makes `vm` the machine whose ports are flushed. It is never dropped: the system takes the heap
/// back faster than we could.
pub(super) fn install(vm: Machine) -> &'static mut Machine {
    let vm = Box::leak(Box::new(vm));
    PORTS.store(&raw mut vm.ports, Relaxed);
    vm
}

#[inline]
fn counted(memory: *mut u8, old_size: usize, new_size: usize) -> *mut u8 {
    if !memory.is_null() {
        outside::count(old_size, new_size);
    } else if !room::refusal_is_handled() {
        give_up();
    }
    memory
}

/// Flushes the ports of a program that never resumes.
pub(super) fn salvage_output() {
    // SAFETY: the pointer is null or valid, and whatever has borrowed the ports never resumes. No
    // buffer is half changed: one grows only where a refusal of memory is handled, and a signal
    // goes unanswered only in a long computation or in a write, whose buffer is out of its port.
    if let Some(ports) = unsafe { PORTS.swap(ptr::null_mut(), Relaxed).as_mut() } {
        if signals::is_ending() {
            ports.hurry();
        }
        ports.salvage();
    }
}

/// `exit` would wait for locks of Rust's that the refused thread may be holding.
#[cold]
fn give_up() -> ! {
    salvage_output();
    report::print("mscheme: out of memory\n");
    // SAFETY: null stands for every stream of C's.
    unsafe {
        libc::fflush(ptr::null_mut());
        libc::_exit(FAILED.into())
    }
}

// SAFETY: each call is passed on as it came.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(unsafe { Pooled.alloc(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        counted(unsafe { Pooled.alloc_zeroed(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        let moved = unsafe { Pooled.realloc(memory, layout, size) };
        counted(moved, layout.size(), size)
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        outside::count(layout.size(), 0);
        // SAFETY: the caller's promise.
        unsafe { Pooled.dealloc(memory, layout) }
    }
}
