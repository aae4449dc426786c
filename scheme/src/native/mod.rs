//! The native tier: hot procedures and loops, compiled from their instructions to machine code.
//!
//! Native code does the common case of each instruction, as the interpreter has seen it. For any
//! other it *exits*: it hands its slots to the interpreter, which goes on from that instruction. So
//! errors, collection at an allocation and Ctrl-C are all the interpreter's. A frame that has been
//! captured is in the interpreter's format, and either tier resumes it. Exits that were not
//! expected lead to a new compilation.
//!
//! This module compiles code and throws it away, as `policy` and `budget` say. `translate` writes
//! the IR, and `runtime/native.c` is the border between the tiers.

mod budget;
mod policy;
mod receivers;
mod record;
mod translate;

use std::cell::{self, RefCell};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use mclosure_jit::{CodeSpace, Image, Level, Object, OptimiseOptions};
use rustc_hash::FxHashSet;

use self::budget::Budget;
pub(crate) use self::policy::Mode;
use self::policy::{History, MOST_GENERATIONS};
pub(crate) use self::receivers::{judge_receiver, void_judgements};
use self::record::Record;
pub(crate) use self::translate::Map;
use self::translate::{Cause, ENTRY, Entry, Plan, Refusal, Translation};
use crate::heap::layout::Kind;
use crate::heap::{Cell, Value};
use crate::machine::code::{Code, Op, Site};
use crate::machine::evaluator::{ms_apply, ms_call_cc, ms_continue};
use crate::machine::{Instruction, Machine, Registers};
use crate::os::thread_time;

/// The calls and turns after which a procedure is worth inlining.
const WARM: isize = 50;

/// An exit with less of the nursery left than this is put down to that.
const LITTLE_ROOM: usize = 1024;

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
    budget: Budget,
    record: Record,
}

/// What one clause has of the native tier.
#[derive(Default)]
struct Tier {
    /// All that was ever compiled. Frames may still run what has been replaced.
    compilations: RefCell<Vec<(Image, Translation)>>,
    history: History,
    has_been_hot: cell::Cell<bool>,
    /// Whether `call/cc` has called it.
    has_received: cell::Cell<bool>,
}

impl Tier {
    fn of(code: &Code) -> &Tier {
        let tier = code.tier.get_or_init(|| Box::new(Tier::default()));
        tier.downcast_ref()
            .expect("no other layer attaches anything")
    }

    fn history(code: &Code) -> &History {
        &Tier::of(code).history
    }

    fn was_compiled(code: &Code) -> bool {
        code.tier.get().is_some() && !Tier::of(code).compilations.borrow().is_empty()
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

    fn of(vm: &Machine) -> &Native {
        vm.parts.get()
    }

    fn of_mut(vm: &mut Machine) -> &mut Native {
        vm.parts.get_mut()
    }

    /// What a procedure first counts down from, if it is to count.
    pub(crate) fn initial_heat(&self, code: &Code) -> Option<isize> {
        self.options.mode.heat(code)
    }

    /// What native code calls for the procedures that have no translation, and matter for speed.
    fn stand_in_for(&self, code: &Code) -> Option<*const ()> {
        match code.decoded().first()?.op {
            _ if self.options.mode == Mode::Off => None,
            Op::Apply => Some(ms_apply as *const ()),
            Op::CallCc => Some(ms_call_cc as *const ()),
            Op::Continue => Some(ms_continue as *const ()),
            _ => None,
        }
    }

    fn is_warm(&self, code: &Code) -> bool {
        let has_cooled = |initial: isize| code.heat() <= initial - WARM;
        code.tier.get().is_some() && Tier::of(code).has_been_hot.get()
            || self.initial_heat(code).is_some_and(has_cooled)
    }

    /// How to compile hot code, when the thread has run for `elapsed`. Code that has been compiled
    /// before has paid for the next time with its calls or its exits.
    fn plan_for(&self, code: &Code, elapsed: Duration) -> Result<Plan, Refusal> {
        let (mode, history) = (self.options.mode, Tier::history(code));
        let plan = history.plan(mode, budget::most_nodes(elapsed));
        let must_wait = || {
            plan.most_nodes / 2 < history.outgrown_nodes.get()
                || !Tier::was_compiled(code) && self.budget.is_exhausted(elapsed)
        };
        match mode {
            _ if history.generation.get() >= MOST_GENERATIONS => Err(Refusal::ForGood),
            Mode::Off => Err(Refusal::ForGood),
            Mode::On if must_wait() => Err(Refusal::ForNow),
            Mode::On => Ok(plan),
            Mode::Eager | Mode::Always => Ok(history.plan(mode, usize::MAX)),
        }
    }

    /// Prints `--jit-stats`.
    pub(crate) fn report(&self) {
        if self.options.prints_statistics {
            self.record.print(self.budget.spent());
        }
    }
}

fn machine_code(
    vm: &Machine,
    code: &Code,
    entry: Entry,
    plan: Plan,
) -> Result<(Object, Translation), Refusal> {
    let (mut module, translation) = translate::translate(vm, code, entry, plan)?;
    let is_checked = cfg!(debug_assertions) && Native::of(vm).options.mode != Mode::On;
    let mut options = mclosure_jit::Options::for_memory();
    options.one_pass = plan.is_quick() && mclosure_jit::fits_one_pass(&module, &options);
    if !options.one_pass {
        let mut options = OptimiseOptions::from(Level::O2);
        options.verify = is_checked;
        mclosure_jit::optimise_quickly(&mut module, &options);
    } else if is_checked {
        mclosure_jit::ir::verify(&module).expect("the translator writes valid IR");
    }
    let object = mclosure_jit::compile(&module, &options);
    Ok((object.or(Err(Refusal::ForGood))?, translation))
}

/// Links machine code, and returns its address. Where executable memory is refused, the tier is
/// turned off.
fn install(
    vm: &mut Machine,
    code: &Code,
    object: &Object,
    mut translation: Translation,
    is_quick: bool,
) -> Option<usize> {
    let Ok(image) = Native::of_mut(vm).space.link(object, |_| None) else {
        Native::of_mut(vm).options.mode = Mode::Off;
        return None;
    };
    let (address, size) = (image.address(ENTRY)? as usize, object.code_size());
    (translation.assumed.iter()).for_each(|&cell| vm.rely_on(cell, code));
    code.kept.borrow_mut().append(&mut translation.kept);
    vm.heap.add_external(4 * size);
    let (native, history) = (Native::of_mut(vm), Tier::history(code));
    let (mode, nodes) = (native.options.mode, translation.nodes);
    history
        .exits_left
        .set(mode.tolerated_exits(nodes, is_quick));
    if is_quick && history.fuel.left.get() <= 0 {
        history.fuel.fill(mode.fuel(nodes));
    }
    if !Tier::was_compiled(code) {
        native.budget.watch(&history.fuel);
    }
    (Tier::of(code).compilations.borrow_mut()).push((image, translation));
    let name = code.name.as_deref().unwrap_or("top level");
    native.record.note_code(name, address, size, is_quick);
    Some(address)
}

/// Compiles code that has become hot, at the budget's expense, and returns the address.
fn compile_hot(vm: &mut Machine, code: &Code, entry: Entry) -> Result<usize, Refusal> {
    Tier::of(code).has_been_hot.set(true);
    let start = thread_time();
    let address = loop {
        let plan = Native::of(vm).plan_for(code, start)?;
        match machine_code(vm, code, entry, plan) {
            Ok((object, made)) => {
                break install(vm, code, &object, made, plan.is_quick()).ok_or(Refusal::ForGood);
            }
            Err(Refusal::ForNow) => Tier::history(code).outgrown_nodes.set(plan.most_nodes),
            Err(Refusal::ForGood) => return Err(Refusal::ForGood),
        }
        // What is too large to optimise is compiled quickly again.
        if plan.is_quick() {
            break Err(Refusal::ForNow);
        }
    };
    Native::of_mut(vm).budget.spend(thread_time() - start);
    address
}

/// Compiles a procedure that has become hot, and returns its new body. One that must wait counts
/// down again, so the hottest ask again soonest.
pub(crate) fn compile_procedure(vm: &mut Machine, code: &Code) -> *const Instruction {
    match compile_hot(vm, code, Entry::Procedure) {
        Ok(address) => code.enter_natively(address),
        Err(Refusal::ForNow) => code.interpret(Native::of(vm).initial_heat(code)),
        Err(Refusal::ForGood) => match Native::of(vm).stand_in_for(code) {
            Some(function) => code.stand_in(function as usize),
            None => code.interpret(None),
        },
    }
}

/// Compiles the rest of a procedure, for frames that the interpreter has. Returns the address or
/// 0, and the count after which to ask again.
fn compile_rest(vm: &mut Machine, code: &Code, entry: Entry) -> (usize, i32) {
    match (
        compile_hot(vm, code, entry),
        Native::of(vm).initial_heat(code),
    ) {
        (Ok(address), _) => (address, i32::MAX),
        (Err(Refusal::ForNow), Some(count)) => (0, count as i32),
        (Err(_), _) => (0, i32::MAX),
    }
}

pub(crate) fn compile_loop(vm: &mut Machine, code: &Code, head: *const Instruction) {
    if let Some(index) = code.index_of(head) {
        let (address, turns) = compile_rest(vm, code, Entry::Loop(index));
        code.set_loop_head(index, address, turns);
    }
}

pub(crate) fn compile_resumption(vm: &mut Machine, site: &Site) {
    let code = site.code();
    let (address, count) = match code.index_of(site.head.resume) {
        Some(_) => compile_rest(vm, code, Entry::Resumption(site)),
        None => (0, i32::MAX),
    };
    site.set_resumption(address, count);
}

/// Sends later calls, loops and resumptions to the interpreter. The calls are compiled again after
/// `heat` of them, and the others if they are still the interpreter's well after that.
fn discard(vm: &mut Machine, code: &Code, heat: Option<isize>) {
    Tier::history(code)
        .generation
        .update(|generation| generation + 1);
    code.interpret(heat);
    let turns = heat.zip(Native::of(vm).initial_heat(code));
    code.interpret_frames(turns.map_or(i32::MAX, |(heat, initial)| (2 * heat + initial) as i32));
}

/// Discards code whose assumptions have failed. Each time, it waits longer to see what holds.
fn discard_as_wrong(vm: &mut Machine, code: &Code) {
    let generation = Tier::history(code).generation.get().min(MOST_GENERATIONS) as isize;
    let heat = Native::of(vm).initial_heat(code);
    discard(
        vm,
        code,
        heat.map(|heat| heat / 4 * (generation + 1) * (generation + 1)),
    );
}

/// Throws away machine code through no fault of its own, and has its frames go on in the interpreter.
pub(crate) fn drop_machine_code(vm: &mut Machine, code: &Code) {
    if Tier::was_compiled(code) {
        let generation = Tier::history(code).generation.get();
        discard_as_wrong(vm, code);
        Tier::history(code).generation.set(generation);
        vm.invalidate_native_frames();
    }
}

pub(crate) fn time_compiling(vm: &Machine) -> Duration {
    Native::of(vm).budget.spent()
}

/// Throws away machine code that relies on `cell`, which is about to change. Its frames are
/// captured as soon as Rust returns, and so go on in the interpreter.
pub(crate) fn invalidate(vm: &mut Machine, code: &Code, cell: Cell) {
    if Tier::was_compiled(code) {
        Native::of_mut(vm).unstable.insert(cell.place() as usize);
        Native::of_mut(vm).record.deoptimisations += 1;
        Tier::history(code)
            .surprises
            .update(|surprises| surprises + 1);
        discard_as_wrong(vm, code);
        vm.invalidate_native_frames();
    }
}

/// Makes the flonums and the other objects that an exit has left unmade.
fn complete_spill(vm: &mut Machine, map: &Map) {
    for &slot in &map.flonums {
        let bits = vm.registers().spill[slot] as u64;
        vm.registers_mut().spill[slot] = vm.heap.flonum(f64::from_bits(bits)).bits();
    }
    for recipe in &map.objects {
        let words = || (recipe.fields.iter()).map(|&slot| vm.registers().spill[slot]);
        // SAFETY: the exit has just spilled values there, or they have been made since.
        let fields = || Vec::from_iter(words().map(|word| unsafe { Value::from_bits(word) }));
        let object = match recipe.kind {
            Some(Kind::Bignum) => {
                let limbs = Vec::from_iter(words().map(|word| word as u64));
                vm.heap.integer_from_limbs(false, &limbs)
            }
            Some(kind) => vm.heap.object(kind, &fields()),
            None => vm.heap.cons(fields()[0], fields()[1]),
        };
        (recipe.holders.iter()).for_each(|&slot| vm.registers_mut().spill[slot] = object.bits());
    }
}

/// Completes the slots that an exit has spilled, and learns from it.
pub(crate) fn note_exit(vm: &mut Machine, map: &Map) {
    complete_spill(vm, map);
    let host = Code::of(map.head.host);
    let history = Tier::history(host);
    let is_current = map.generation == history.generation.get();
    if map.is_quick && history.fuel.left.get() < 0 {
        if is_current {
            history.deserves_optimising.set(true);
            discard(vm, host, Some(0));
        }
        return;
    }
    match map.cause {
        Cause::Routine => return,
        Cause::Unknown if has_routine_cause(vm.registers()) => return,
        Cause::Unknown => {}
        // SAFETY: the site's code is kept alive by the code that has just run.
        Cause::Operands(site) => unsafe { &*site }.is_polymorphic.set(true),
        Cause::LoopTypes => history.has_misjudged_loop.set(true),
    }
    Native::of_mut(vm).record.deoptimisations += 1;
    if is_current {
        history.exits_left.update(|left| left.saturating_sub(1));
        if history.exits_left.get() == 0 {
            history.revisions.update(|revisions| revisions + 1);
            discard_as_wrong(vm, host);
        }
    }
}

/// Whether any code would have had to leave: for room, for the write barrier or for an interrupt.
fn has_routine_cause(registers: &Registers) -> bool {
    let area = &registers.area;
    area.next + LITTLE_ROOM > area.limit
        || area.young_size != 0 && area.remembered_next == area.remembered_limit
        || registers.interrupted.load(Relaxed) != 0
}

/// The machine code that a clause would get now, if it has been hot.
pub(crate) fn listing(vm: &Machine, code: &Code) -> String {
    let mode = Native::of(vm).options.mode;
    if Tier::was_compiled(code)
        && mode != Mode::Off
        && let Ok((object, _)) = machine_code(
            vm,
            code,
            Entry::Procedure,
            Tier::history(code).plan(mode, usize::MAX),
        )
    {
        return format!("\nmachine code:\n{}", object.listing());
    }
    String::new()
}
