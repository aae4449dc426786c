//! The machine: a heap, the evaluator's state, the code that it runs, and the way in and out.
//!
//! It knows neither who compiles nor which primitives exist: see [`above`].

mod above;
mod backtrace;
pub(crate) mod boundary;
pub(crate) mod code;
mod debugging;
mod frames;
mod interrupt;
pub(crate) mod outside;
mod primitive;
mod raise;
mod recursion;
mod registers;
mod run;
mod snapshot;
mod stack;
mod trace;

use std::cell::RefCell;
use std::rc::Rc;

use mclosure_gc::{Kind, Options};

pub(crate) use self::above::{Compilers, Observer, Parts};
pub(crate) use self::boundary::evaluator::{self, ms_call_interpreted};
pub(crate) use self::boundary::{
    Clause, FrameMap, Instruction, Level, NativeFrame, Registers, SiteHead, ms_has_m_closures,
};
use self::code::{Builtins, Registry};
pub(crate) use self::debugging::Sources;
pub use self::interrupt::Interrupter;
pub(crate) use self::primitive::{ArgumentType, Parameters, Primitive, primitives};
pub(crate) use self::raise::describe_counts;
pub(crate) use self::recursion::{DEFAULT_RECURSION_LIMIT, frame_weight};
use self::registers::RegisterFile;
pub(crate) use self::snapshot::{SavedFrame, Snapshot};
use crate::heap::{Error, Heap, Value};
use crate::port::{PortId, Ports};
use crate::source::SourceMap;

const NO_PORTS: [[(Value, PortId); 2]; 2] = [[(Value::FAILED, PortId::STANDARD_INPUT); 2]; 2];

/// One Scheme system. It belongs to the thread that made it.
pub(crate) struct Machine {
    /// It points into the registers, so it is dropped before them.
    pub(crate) heap: Heap,
    file: RegisterFile,
    /// The failure of Rust code that the evaluator has yet to deal with.
    pending: Option<Error>,
    outside: outside::Watch,
    /// The kind of the latest collection.
    collection: Kind,
    /// How often the heap has been exhausted since a major collection last found room.
    exhaustions: u32,
    /// How many calls have been let past a pending interrupt.
    postponements: u32,
    runs: run::Runs,
    /// The lowest address of the stack.
    stack_end: usize,
    allowance: stack::Allowance,
    /// Whether runs are ending without their `after` thunks, for `emergency-exit`.
    pub(crate) skips_winds: bool,
    pub(crate) builtins: Builtins,
    registry: Rc<RefCell<Registry>>,
    /// How often native frames have been made stale.
    invalidations: u64,
    pub(crate) sources: SourceMap,
    pub(crate) ports: Ports,
    /// The objects through which text, and then bytes, were last written and read, with their
    /// ports. A collection forgets them.
    pub(crate) recent_ports: [[(Value, PortId); 2]; 2],
    compilers: &'static dyn Compilers,
    pub(crate) debugging: debugging::Debugging,
    slot_names: trace::SlotNames,
    pub(crate) parts: Parts,
}

/// How a machine is set up.
#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) gc: Options,
    /// Capture and resume the continuation at every call.
    pub(crate) capture_stress: bool,
    /// How many calls may be pending, if not [`DEFAULT_RECURSION_LIMIT`].
    pub(crate) recursion_limit: Option<usize>,
}

impl Machine {
    pub(crate) fn new(
        settings: &Settings,
        builtins: Builtins,
        compilers: &'static dyn Compilers,
        parts: Parts,
    ) -> Result<Machine, mclosure_gc::Error> {
        let weight_limit = recursion::weight_limit(settings.recursion_limit);
        let file = RegisterFile::new(
            settings.capture_stress,
            settings.gc.shows_walks(),
            weight_limit,
        );
        Ok(Machine {
            // SAFETY: the area is the first of the registers, which outlive the heap.
            heap: unsafe { Heap::new(&settings.gc, file.registers.cast()) }?,
            file,
            pending: None,
            outside: Default::default(),
            collection: Kind::Minor,
            exhaustions: 0,
            postponements: 0,
            runs: run::Runs::default(),
            stack_end: stack::stack_end(),
            allowance: stack::Allowance::default(),
            skips_winds: false,
            builtins,
            registry: Rc::default(),
            invalidations: 0,
            sources: SourceMap::default(),
            ports: Ports::new(crate::interrupt::is_pending),
            recent_ports: NO_PORTS,
            compilers,
            debugging: Default::default(),
            slot_names: Default::default(),
            parts,
        })
    }

    /// A short form of a value, for listings.
    pub(crate) fn sketch(&self, value: Value) -> String {
        crate::print::abbreviated(&self.heap, value, 60)
    }
}

impl<'a> From<&'a mut Machine> for &'a mut Heap {
    #[inline(always)]
    fn from(vm: &'a mut Machine) -> Self {
        &mut vm.heap
    }
}

impl<'a> From<&'a mut Machine> for &'a Heap {
    #[inline(always)]
    fn from(vm: &'a mut Machine) -> Self {
        &vm.heap
    }
}
