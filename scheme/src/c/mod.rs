//! The C interface: `define-c`, which compiles C in this process, and calls in both directions.
//!
//! | Modules | Job |
//! |---|---|
//! | `flags`, `unit`, `places` | compiling and linking a source, and the places of its messages |
//! | `types`, `pointer`, `memory`, `finaliser`, `text`, `convert` | C's types and objects as Scheme values |
//! | `call`, `loan`, `callback`, `frames` | Scheme to C, what it lends, C to Scheme, and `<mscheme.h>` |
//! | `stubs`, `direct` | the machine code between the two conventions |
//! | `access` | the primitives of `(mscheme c)` that read and write memory |
//!
//! `runtime/foreign.c` holds the frames, so no Rust frame is on the stack while C runs.
//!
//! C may keep the address of anything that was linked, so nothing is ever unloaded. Types and the
//! descriptions of functions stay with their code, which is why they are `'static`.

mod access;
mod call;
mod callback;
mod convert;
mod direct;
mod finaliser;
mod flags;
mod frames;
mod loan;
mod memory;
mod places;
mod pointer;
mod stubs;
mod text;
mod types;
mod unit;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use mclosure_jit::CodeSpace;
use rustc_hash::FxHashMap;

pub(crate) use self::call::parameters_of;
use self::finaliser::Finaliser;
use self::loan::Lent;
use self::types::Ty;
use crate::heap::{Handle, Result, Value};
use crate::machine::boundary::{CCall, callbacks};
use crate::machine::{Machine, Registers, primitives};
use crate::port::Sharer;

include!("callbacks.rs");

primitives! {
    &mut Machine;
    /// Compiles a source. Gives the unit, and for each name whether it is a variable.
    "%c:define-c"(names: List, c_names: List, source: String, flags: List, at: Any, name_places: List)
        [fails, allocates] => unit::compile;
    /// The value of name number k of a unit, which is linked first if need be.
    "%c-value"(unit: Any, k: Index) [fails, allocates, sees_stack] => unit::value;
    /// The C type with a name such as int or "char *".
    "%c:c-type"(name: Any) [fails, allocates]
        => |vm, a| Ok(types::designated(vm, a[0])?.object(&vm.heap));
    /// The type of pointers to a type.
    "%c:c-pointer-to"(c_type: Any) [fails, allocates]
        => |vm, a| Ok(types::designated(vm, a[0])?.pointer().object(&vm.heap));
    /// The size of a C type in bytes.
    "%c:c-size-of"(c_type: Any) [fails, allocates]
        => |vm, a| Ok(types::designated(vm, a[0])?.known_size()?.into());
    /// A pointer to a new object, which is zero but for a value, or for fields and their values.
    "%c:c-new"(c_type: Any, ..initial: Any) [fails, allocates] => access::new;
    /// A pointer to a new array: of so many zeros, or of a list, vector, bytevector or string.
    "%c:c-array"(c_type: Any, contents: Any) [fails, allocates] => access::array;
    /// What pointer leads to, by way of any names of fields and indices.
    "%c:c-ref"(pointer: Any, ..step: Any) [fails, allocates] => access::get;
    /// A pointer to what c-ref would read.
    "%c:c-pointer-at"(pointer: Any, ..step: Any) [fails, allocates] => access::pointer_at;
    /// Stores the last argument where c-ref would look with the others.
    "%c:c-set!"(pointer: Any, step: Any, ..more: Any) [fails, allocates] => access::set;
    /// A pointer, a bytevector, an address or a callback as a pointer of another type.
    "%c:c-cast"(c_type: Any, pointer: Any) [fails, allocates] => access::cast;
    /// A pointer that is count elements further on.
    "%c:c-offset"(pointer: Any, count: ExactInteger) [fails, allocates] => access::offset;
    /// Whether obj is a pointer to data.
    "%c:c-pointer?"(obj: Any) [predicate] => |vm, a| {
        let bridge = vm.parts.get::<State>().0;
        Ok(bridge.is_some_and(|bridge| bridge.is_pointer(a[0])).into())
    };
    /// The address in a pointer or of a C function, and 0 for #f.
    "%c:c-address"(pointer: Any) [fails, allocates] => access::address;
    /// The UTF-8 text at pointer: count bytes, or up to a zero.
    "%c:c->string"(pointer: Any, [count: Count]) [fails, allocates] => access::string;
    /// A copy of count bytes at pointer.
    "%c:c->bytevector"(pointer: Any, count: Count) [fails, allocates] => access::bytevector;
    /// What the latest call of a C function left in errno.
    "%c:c-errno"() [] => |vm, _| {
        let bridge = vm.parts.get::<State>().0;
        Ok(Value::fixnum(bridge.map_or(0, |bridge| bridge.errno.get()).into()))
    };
    /// A callback that C may keep, until it is given to c-release!.
    "%c:c-callback"(procedure: Procedure) [fails, allocates] => callback::keep;
    /// Gives a pointer a finaliser.
    "%c:c-finalize!"(pointer: Any, procedure: Procedure) [fails, allocates] => finaliser::finalise;
    /// Ends a callback or a pointer, whose finalisers are then due.
    "%c:c-release!"(obj: Any) [fails, allocates] => |vm, a| {
        callback::release(vm, a[0]).map_or_else(|| finaliser::release(vm, a[0]), Ok)
    };
    /// A finaliser that is due and its pointer, as a pair, or #f.
    "%c-due"() [allocates] => finaliser::take_due;
    /// Stands for the rest of a C function that cannot be resumed.
    "%c-re-enter"(..obj: Any) [fails] => |_, _| Err(Machine::re_entry_of_c());
}

/// The part of a machine. It stays empty in a program that does not use C.
#[derive(Default)]
pub(crate) struct State(Option<&'static Bridge>);

impl Drop for State {
    fn drop(&mut self) {
        if let Some(bridge) = self.0 {
            bridge.is_open.store(false, Relaxed);
        }
    }
}

/// What the C code of one machine shares. Machine code has the addresses of its fields.
struct Bridge {
    registers: *mut Registers,
    /// Whether the registers may be looked at: the machine exists, and is not collecting.
    is_open: AtomicBool,
    /// The `errno` of the machine's thread, and what the latest call left there.
    errno_place: *mut c_int,
    errno: Cell<c_int>,
    /// How many callbacks C has. While there are none, nothing moves during a call.
    callbacks: Cell<usize>,
    /// Whether C has called one when it could not be run.
    has_refused: AtomicBool,
    /// Whether any function may write to standard output.
    prints: Cell<bool>,
    /// The record type of pointers. It is a root.
    pointer_type: Cell<Value>,
    /// For each depth of calls from C, what the call in progress there has been lent.
    lent: RefCell<Vec<Lent>>,
    /// For each place in C's own memory where Scheme has stored a pointer, the owner of its target.
    kept: RefCell<BTreeMap<usize, Handle>>,
    due: RefCell<VecDeque<Finaliser>>,
    named_types: RefCell<FxHashMap<String, Ty>>,
    space: RefCell<CodeSpace>,
    /// The routines from and to `double`, for the x87 format and for binary128.
    converters: [OnceCell<usize>; 4],
}

impl Bridge {
    fn of(vm: &mut Machine) -> &'static Bridge {
        match vm.parts.get::<State>().0 {
            Some(bridge) => bridge,
            None => Bridge::start(vm),
        }
    }

    #[cold]
    fn start(vm: &mut Machine) -> &'static Bridge {
        let bridge = &*Box::leak(Box::new(Bridge {
            registers: vm.registers_mut(),
            is_open: true.into(),
            // SAFETY: it only gives an address.
            errno_place: unsafe { libc::__errno_location() },
            errno: 0.into(),
            callbacks: 0.into(),
            has_refused: false.into(),
            prints: false.into(),
            pointer_type: pointer::record_type(vm).into(),
            lent: RefCell::default(),
            kept: RefCell::default(),
            due: RefCell::default(),
            named_types: RefCell::default(),
            space: RefCell::default(),
            converters: Default::default(),
        }));
        // SAFETY: the slot holds a value, and is never freed.
        unsafe { (vm.heap.collector()).add_roots(bridge.pointer_type.as_ptr().cast(), 1) };
        vm.parts.get_mut::<State>().0 = Some(bridge);
        vm.ports.standard_output().sharer = Some(&Sharer {
            has_text: Bridge::has_printed,
            flush: Bridge::flush_printed,
        });
        bridge
    }

    /// Keeps the two languages' output in order, when control passes from one to the other. A
    /// failure stays with its stream, whose next use reports it.
    #[inline]
    fn flush_output(&self, vm: &mut Machine) {
        if self.prints.get() {
            self.flush_output_now(vm);
        }
    }

    /// If both have some, Scheme's was written before the call that has just made C's.
    fn flush_output_now(&self, vm: &mut Machine) {
        // SAFETY: `errno` is this thread's.
        unsafe {
            let errno = *self.errno_place;
            _ = vm.ports.standard_output().flush();
            if Bridge::has_printed() {
                Bridge::flush_printed();
            }
            *self.errno_place = errno;
        }
    }

    /// Whether C's standard output has anything in its buffer.
    fn has_printed() -> bool {
        // SAFETY: the stream is the C library's own.
        unsafe { __fpending(stdout) != 0 }
    }

    fn flush_printed() {
        // SAFETY: the stream is the C library's own.
        unsafe { libc::fflush(stdout) };
    }
}

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn __fpending(stream: *mut libc::FILE) -> usize;
}

/// Whether a step of the evaluator has succeeded. If not, its error is pending.
fn succeeded(vm: &mut Machine, outcome: Result<()>) -> bool {
    outcome.map_err(|error| vm.fail(error)).is_ok()
}
