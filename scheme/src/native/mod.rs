//! The native tier: hot procedures and loops, compiled from their instructions to machine code.
//!
//! Native code does the common case of each instruction, as the interpreter has seen it. For any
//! other it *exits*: it hands its slots to the interpreter, which goes on from that instruction. So
//! errors, collection at an allocation and Ctrl-C are all the interpreter's, and a frame that has
//! been captured is resumed there too. Exits that were not expected lead to a new compilation.
//!
//! This module decides what is compiled and when it is thrown away. `translate` writes the IR, and
//! `runtime/native.c` is the border between the tiers.

mod translate;

use std::cell::{self, RefCell};
use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::time::{Duration, Instant};

use mclosure_jit::{CodeSpace, Image, Level, Object, OptimiseOptions};
use rustc_hash::FxHashSet;

pub(crate) use self::translate::Map;
use self::translate::{Cause, ENTRY, Translation};
use crate::bytecode::opcodes::Op;
use crate::bytecode::{Code, decode};
use crate::heap::{Cell, Value};
use crate::machine::{Instruction, Machine};

/// The calls and turns of loops after which a procedure is compiled, and how many more for each of
/// its steps: all of a long procedure is compiled, though a call runs only part of it.
const HOT: isize = 10_000;
const HOT_PER_STEP: isize = 200;

/// The unexpected exits after which code is compiled again.
const TOLERATED_EXITS: u32 = 20;

/// After this many compilations a procedure stays interpreted.
const MOST_COMPILATIONS: usize = 24;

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
    perf_map: Option<File>,
    /// The addresses of global variables that changed after code relied on them.
    unstable: FxHashSet<usize>,
    /// How often native frames have been made stale.
    pub(crate) invalidations: u64,
    compiled: usize,
    code_bytes: usize,
    time: Duration,
    deoptimisations: usize,
}

/// What one clause has of the native tier.
#[derive(Default)]
pub(crate) struct Tier {
    /// All that was ever compiled. Frames may still run what has been replaced.
    compilations: RefCell<Vec<(Image, Translation)>>,
    /// How often its machine code has been thrown away, and the exits since.
    generation: cell::Cell<u32>,
    unexpected_exits: cell::Cell<u32>,
    /// Whether a guess about the types of a loop's variables has been wrong.
    has_misjudged_loop: cell::Cell<bool>,
}

impl Tier {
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

    /// Prints `--jit-stats`.
    pub(crate) fn report(&self) {
        if self.options.prints_statistics {
            let milliseconds = self.time.as_secs_f64() * 1e3;
            eprintln!("compiled: {}", self.compiled);
            eprintln!("code bytes: {}", self.code_bytes);
            eprintln!("compile time: {milliseconds:.1} ms");
            eprintln!("deoptimisations: {}", self.deoptimisations);
        }
    }

    fn name_for_perf(&mut self, code: &Code, address: usize, size: usize) {
        if self.options.writes_perf_map && self.perf_map.is_none() {
            let path = format!("/tmp/perf-{}.map", std::process::id());
            let report = |error: &_| eprintln!("mscheme: cannot write {path}: {error}");
            self.perf_map = File::create(&path).inspect_err(report).ok();
            self.options.writes_perf_map = false;
        }
        if let Some(file) = &mut self.perf_map {
            let name = code.name.as_deref().unwrap_or("top level");
            _ = writeln!(file, "{address:x} {size:x} scheme:{}", name.escape_debug());
        }
    }
}

impl Machine {
    /// Machine code for a clause from its start, or from the head of a loop.
    fn machine_code(&self, code: &Code, head: Option<usize>) -> Option<(Object, Translation)> {
        let (mut module, translation) = translate::translate(self, code, head)?;
        let options = OptimiseOptions {
            verify: cfg!(debug_assertions) && self.native.options.mode == Mode::Always,
            ..Level::O2.into()
        };
        mclosure_jit::optimise(&mut module, &options);
        let options = mclosure_jit::Options {
            in_memory: true,
            ..mclosure_jit::Options::default()
        };
        Some((mclosure_jit::compile(&module, &options).ok()?, translation))
    }

    /// Compiles and links, and returns the address. Where executable memory is refused, the tier
    /// is turned off.
    fn install(&mut self, code: &Code, head: Option<usize>) -> Option<usize> {
        let compilations = code.tier.compilations.borrow().len();
        if self.native.options.mode == Mode::Off || compilations >= MOST_COMPILATIONS {
            return None;
        }
        let start = Instant::now();
        let (object, translation) = self.machine_code(code, head)?;
        let Ok(image) = self.native.space.link(&object, |_| None) else {
            self.native.options.mode = Mode::Off;
            return None;
        };
        let (address, size) = (image.address(ENTRY)? as usize, object.code_size());
        (translation.assumed.iter()).for_each(|&cell| self.rely_on(cell, code));
        (code.tier.compilations.borrow_mut()).push((image, translation));
        self.heap.add_external(4 * size);

        let native = &mut self.native;
        native.compiled += 1;
        native.code_bytes += size;
        native.time += start.elapsed();
        native.name_for_perf(code, address, size);
        Some(address)
    }

    /// Compiles a procedure that has become hot, and returns its new body.
    pub(crate) fn compile_procedure(&mut self, code: &Code) -> *const Instruction {
        match self.install(code, None) {
            Some(address) => code.enter_natively(address),
            None => code.interpret(None),
        }
    }

    /// Compiles the rest of a procedure from the head of a hot loop.
    pub(crate) fn compile_loop(&mut self, code: &Code, head: *const Instruction) {
        let index =
            (head as usize - code.instructions().as_ptr() as usize) / size_of::<Instruction>();
        let address = self.install(code, Some(index));
        code.set_loop_head(index, address.unwrap_or(0), i32::MAX);
    }

    /// Sends later calls and loops to the interpreter, until they are hot again.
    fn discard(&mut self, code: &Code) {
        let heat = self.native.initial_heat(code).map(|heat| heat / 4);
        let compilations = code.tier.compilations.borrow().len();
        let heat = heat.map(|heat| heat * compilations as isize);
        code.tier.generation.update(|generation| generation + 1);
        code.tier.unexpected_exits.set(0);
        code.interpret(heat);
        let heads = (code.instructions().iter().enumerate())
            .filter(|(_, instruction)| decode(instruction) == Some((Op::LoopHead, 0)));
        for index in heads.map(|(index, _)| index).collect::<Vec<_>>() {
            code.set_loop_head(index, 0, heat.map_or(i32::MAX, |heat| 2 * heat as i32));
        }
    }

    /// Throws away machine code that relies on `cell`, which is about to change. Its frames are
    /// captured as soon as Rust returns, and so go on in the interpreter.
    pub(crate) fn invalidate(&mut self, code: &Code, cell: Cell) {
        if !code.tier.compilations.borrow().is_empty() {
            self.native.unstable.insert(cell.place() as usize);
            self.native.invalidations += 1;
            self.native.deoptimisations += 1;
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
            Cause::Routine => return,
            // SAFETY: the site's code is kept alive by the code that has just run.
            Cause::Operands(site) => unsafe { &*site }.is_polymorphic.set(true),
            Cause::LoopTypes => host.tier.has_misjudged_loop.set(true),
        }
        self.native.deoptimisations += 1;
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
        if !code.tier.compilations.borrow().is_empty()
            && let Some((object, _)) = self.machine_code(code, None)
        {
            _ = write!(text, "\nmachine code:\n{}", object.listing());
        }
    }
}
