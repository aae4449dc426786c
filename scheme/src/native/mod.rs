//! The native tier: hot procedures and loops, compiled from their instructions to machine code.
//!
//! Native code does the common case of each instruction, as the interpreter has seen it. For any
//! other it *exits*: it hands its slots to the interpreter, which goes on from that instruction. So
//! errors, collection at an allocation and Ctrl-C are all the interpreter's. A frame that has been
//! captured is in the interpreter's format, and either tier resumes it. Exits that were not
//! expected lead to a new compilation.
//!
//! This module decides what is compiled and when it is thrown away. `translate` writes the IR, and
//! `runtime/native.c` is the border between the tiers.

mod budget;
mod record;
mod translate;

use std::cell::{self, RefCell};
use std::fmt::Write;
use std::time::Duration;

use mclosure_jit::{CodeSpace, Image, Level, Object, OptimiseOptions};
use rustc_hash::FxHashSet;

use self::budget::{Budget, cpu_time};
use self::record::Record;
pub(crate) use self::translate::Map;
use self::translate::{Cause, ENTRY, Entry, Refusal, Translation};
use crate::bytecode::opcodes::Op;
use crate::bytecode::{Code, Site, decode};
use crate::heap::{Cell, Value};
use crate::machine::{Instruction, Machine};

/// The calls and turns of loops after which a procedure is compiled, and how many more for each of
/// its steps: all of a long procedure is compiled, though a call runs only part of it.
const HOT: isize = 10_000;
const HOT_PER_STEP: isize = 200;

/// The calls and turns after which a procedure is worth inlining.
const WARM: isize = 50;

/// The unexpected exits after which code is compiled again.
const TOLERATED_EXITS: u32 = 20;

/// A procedure whose machine code has been thrown away this often stays interpreted.
const MOST_GENERATIONS: u32 = 20;

unsafe extern "C" {
    fn ms_apply();
    fn ms_call_cc();
    fn ms_continue();
}

/// When procedures are compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    Off,
    #[default]
    On,
    /// At their first call, for tests.
    Always,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub(crate) mode: Mode,
    pub(crate) prints_statistics: bool,
    /// Whether to name the code for `perf`, in `/tmp/perf-PID.map`.
    pub(crate) writes_perf_map: bool,
}

/// The native tier of one machine.
#[derive(Default)]
pub(crate) struct Native {
    options: Options,
    space: CodeSpace,
    /// The addresses of global variables that changed after code relied on them.
    unstable: FxHashSet<usize>,
    /// The addresses of those for which there has been a `set!`, run or not.
    assigned: FxHashSet<usize>,
    /// How often native frames have been made stale.
    pub(crate) invalidations: u64,
    pub(crate) budget: Budget,
    record: Record,
}

/// What one clause has of the native tier.
#[derive(Default)]
pub(crate) struct Tier {
    /// All that was ever compiled. Frames may still run what has been replaced.
    compilations: RefCell<Vec<(Image, Translation)>>,
    /// How often its machine code has been thrown away, and the exits since.
    generation: cell::Cell<u32>,
    unexpected_exits: cell::Cell<u32>,
    has_been_hot: cell::Cell<bool>,
    /// The most nodes of IR that have been too few for it.
    outgrown_nodes: cell::Cell<usize>,
    /// Whether a guess about the types of a loop's variables has been wrong.
    has_misjudged_loop: cell::Cell<bool>,
}

impl Tier {
    fn was_compiled(&self) -> bool {
        !self.compilations.borrow().is_empty()
    }

    /// Calls `show` with the place of each pinned object that the machine code refers to.
    pub(crate) fn for_each_reference(&self, mut show: impl FnMut(*mut Value)) {
        for (_, translation) in self.compilations.borrow_mut().iter_mut() {
            translation.kept.iter_mut().for_each(|kept| show(kept));
        }
    }

    /// The variables whose values the machine code relies on.
    pub(crate) fn assumed(&self) -> Vec<Cell> {
        let compilations = self.compilations.borrow();
        (compilations
            .iter()
            .flat_map(|(_, made)| made.assumed.iter().copied()))
        .collect()
    }
}

impl Native {
    pub(crate) fn new(mut options: Options) -> Native {
        if !crate::machine::ms_has_m_closures {
            options.mode = Mode::Off;
        }
        Native {
            options,
            record: Record::new(options.writes_perf_map),
            ..Native::default()
        }
    }

    /// What a procedure first counts down from, if it is to count.
    pub(crate) fn initial_heat(&self, code: &Code) -> Option<isize> {
        match self.options.mode {
            Mode::Off => None,
            Mode::On => Some(HOT + HOT_PER_STEP * code.step_count().min(10_000) as isize),
            Mode::Always => Some(0),
        }
    }

    /// What native code calls for the procedures that have no translation, and matter for speed.
    fn stand_in_for(&self, code: &Code) -> Option<unsafe extern "C" fn()> {
        match decode(code.instructions().first()?)?.0 {
            _ if self.options.mode == Mode::Off => None,
            Op::Apply => Some(ms_apply),
            Op::CallCc => Some(ms_call_cc),
            Op::Continue => Some(ms_continue),
            _ => None,
        }
    }

    fn is_warm(&self, code: &Code) -> bool {
        let has_cooled = |initial: isize| code.heat() <= initial - WARM;
        code.tier.has_been_hot.get() || self.initial_heat(code).is_some_and(has_cooled)
    }

    /// Notes that there is code to assign the global variable `cell`.
    pub(crate) fn note_assignment(&mut self, cell: Value) {
        self.assigned
            .extend(cell.as_cell().map(|cell| cell.place() as usize));
    }

    /// How many nodes of IR hot code may take, when the thread has run for `elapsed`. Code that has
    /// outgrown that waits until it has doubled.
    fn allowance_for(&self, code: &Code, elapsed: Duration) -> Result<usize, Refusal> {
        let most_nodes = budget::most_nodes(elapsed);
        let is_too_soon = most_nodes < 2 * code.tier.outgrown_nodes.get();
        match self.options.mode {
            _ if code.tier.generation.get() >= MOST_GENERATIONS => Err(Refusal::ForGood),
            Mode::Off => Err(Refusal::ForGood),
            Mode::On if is_too_soon || self.budget.is_exhausted(elapsed) => Err(Refusal::ForNow),
            Mode::On => Ok(most_nodes),
            Mode::Always => Ok(usize::MAX),
        }
    }

    /// Prints `--jit-stats`.
    pub(crate) fn report(&self) {
        if self.options.prints_statistics {
            self.record.print(self.budget.spent());
        }
    }
}

impl Machine {
    fn machine_code(
        &self,
        code: &Code,
        entry: Entry,
        most_nodes: usize,
    ) -> Result<(Object, Translation), Refusal> {
        let (mut module, translation) = translate::translate(self, code, entry, most_nodes)?;
        let mut options = OptimiseOptions::from(Level::O2);
        options.verify = cfg!(debug_assertions) && self.native.options.mode == Mode::Always;
        mclosure_jit::optimise_quickly(&mut module, &options);
        let object = mclosure_jit::compile(&module, &mclosure_jit::Options::for_memory());
        Ok((object.or(Err(Refusal::ForGood))?, translation))
    }

    /// Links machine code, and returns its address. Where executable memory is refused, the tier is
    /// turned off.
    fn install(&mut self, code: &Code, object: &Object, translation: Translation) -> Option<usize> {
        let Ok(image) = self.native.space.link(object, |_| None) else {
            self.native.options.mode = Mode::Off;
            return None;
        };
        let (address, size) = (image.address(ENTRY)? as usize, object.code_size());
        (translation.assumed.iter()).for_each(|&cell| self.rely_on(cell, code));
        (code.tier.compilations.borrow_mut()).push((image, translation));
        self.heap.add_external(4 * size);
        let name = code.name.as_deref().unwrap_or("top level");
        self.native.record.note_code(name, address, size);
        Some(address)
    }

    /// Compiles code that has become hot, at the budget's expense, and returns the address.
    fn compile_hot(&mut self, code: &Code, entry: Entry) -> Result<usize, Refusal> {
        code.tier.has_been_hot.set(true);
        let start = cpu_time();
        let most_nodes = self.native.allowance_for(code, start)?;
        let address = match self.machine_code(code, entry, most_nodes) {
            Ok((object, made)) => self.install(code, &object, made).ok_or(Refusal::ForGood),
            Err(Refusal::ForNow) => {
                code.tier.outgrown_nodes.set(most_nodes);
                Err(Refusal::ForNow)
            }
            Err(Refusal::ForGood) => return Err(Refusal::ForGood),
        };
        self.native.budget.spend(cpu_time() - start);
        address
    }

    /// Compiles a procedure that has become hot, and returns its new body. One that must wait counts
    /// down again, so the hottest ask again soonest.
    pub(crate) fn compile_procedure(&mut self, code: &Code) -> *const Instruction {
        match self.compile_hot(code, Entry::Procedure) {
            Ok(address) => code.enter_natively(address),
            Err(Refusal::ForNow) => code.interpret(self.native.initial_heat(code)),
            Err(Refusal::ForGood) => match self.native.stand_in_for(code) {
                Some(function) => code.stand_in(function as usize),
                None => code.interpret(None),
            },
        }
    }

    /// Compiles the rest of a procedure, for frames that the interpreter has. Returns the address or
    /// 0, and the count after which to ask again.
    fn compile_rest(&mut self, code: &Code, entry: Entry) -> (usize, i32) {
        match (
            self.compile_hot(code, entry),
            self.native.initial_heat(code),
        ) {
            (Ok(address), _) => (address, i32::MAX),
            (Err(Refusal::ForNow), Some(count)) => (0, count as i32),
            (Err(_), _) => (0, i32::MAX),
        }
    }

    pub(crate) fn compile_loop(&mut self, code: &Code, head: *const Instruction) {
        if let Some(index) = code.index_of(head) {
            let (address, turns) = self.compile_rest(code, Entry::Loop(index));
            code.set_loop_head(index, address, turns);
        }
    }

    pub(crate) fn compile_resumption(&mut self, site: &Site) {
        let code = site.code();
        let (address, count) = match code.index_of(site.head.resume) {
            Some(_) => self.compile_rest(code, Entry::Resumption(site)),
            None => (0, i32::MAX),
        };
        site.set_resumption(address, count);
    }

    /// Sends later calls, loops and resumptions to the interpreter, until they are hot again.
    fn discard(&mut self, code: &Code) {
        code.tier.generation.update(|generation| generation + 1);
        code.tier.unexpected_exits.set(0);
        let generation = code.tier.generation.get().min(MOST_GENERATIONS) as isize;
        let heat = (self.native.initial_heat(code)).map(|heat| heat / 4 * generation);
        code.interpret(heat);
        code.interpret_frames(heat.map_or(i32::MAX, |heat| 2 * heat as i32));
    }

    /// Throws away machine code that relies on `cell`, which is about to change. Its frames are
    /// captured as soon as Rust returns, and so go on in the interpreter.
    pub(crate) fn invalidate(&mut self, code: &Code, cell: Cell) {
        if code.tier.was_compiled() {
            self.native.unstable.insert(cell.place() as usize);
            self.native.invalidations += 1;
            self.native.record.deoptimisations += 1;
            self.discard(code);
            self.request_capture();
        }
    }

    /// Boxes the flonums that an exit has spilled, and learns from it.
    pub(crate) fn note_exit(&mut self, map: &Map) {
        for &slot in &map.flonums {
            let bits = self.registers().spill[slot] as u64;
            self.registers_mut().spill[slot] = self.flonum(f64::from_bits(bits)).bits();
        }
        let host = Code::of(map.head.host);
        match map.cause {
            Cause::Routine if map.head.finish == 0 => {
                return self.native.budget.note_native_sample();
            }
            Cause::Routine => return,
            // SAFETY: the site's code is kept alive by the code that has just run.
            Cause::Operands(site) => unsafe { &*site }.is_polymorphic.set(true),
            Cause::LoopTypes => host.tier.has_misjudged_loop.set(true),
        }
        self.native.record.deoptimisations += 1;
        if map.generation != host.tier.generation.get() {
            return;
        }
        let exits = host.tier.unexpected_exits.get() + 1;
        host.tier.unexpected_exits.set(exits);
        if exits >= TOLERATED_EXITS || self.native.options.mode == Mode::Always && exits > 1 {
            self.discard(host);
        }
    }

    /// The machine code that a clause would get now, if it has been hot.
    pub(crate) fn native_listing(&self, code: &Code, text: &mut String) {
        if code.tier.was_compiled()
            && self.native.options.mode != Mode::Off
            && let Ok((object, _)) = self.machine_code(code, Entry::Procedure, usize::MAX)
        {
            _ = write!(text, "\nmachine code:\n{}", object.listing());
        }
    }
}
