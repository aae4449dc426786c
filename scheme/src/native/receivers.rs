//! Which receivers of `call/cc` use their continuation only as an exit: see `runtime/exits.c`.
//!
//! A continuation, and a closure that holds one, are *held*. A held value may be called with others
//! that are not, put in a closure, and passed to a known procedure that does no more with it. If
//! nothing else can happen to it, nothing refers to the continuation once the receiver has
//! returned, unless the receiver's frames were captured meanwhile.

use rustc_hash::FxHashSet;

use super::{Mode, Native, Tier};
use crate::heap::layout::FREE_OPERAND;
use crate::heap::{Cell, CellState};
use crate::machine::Machine;
use crate::machine::code::{Builtin, Call, Callee, Code, Op, Operand, Origin, Passing, Slot, Step};

/// The calls of `call/cc` with one receiver after which it is judged.
const RECEPTIONS: isize = 50;

/// How many steps one judgement may look at, and how many procedures deep.
const MOST_STEPS: usize = 5000;
const MOST_DEPTH: usize = 32;

/// These put their arguments only in the lists of winds and handlers, and only for the length of
/// the call. Whatever saves those lists for longer also captures.
const ONLY_CALL: [&str; 2] = ["dynamic-wind", "with-exception-handler"];

/// A bit for each slot or free variable that may have a held value.
type Held = u128;

fn bit(index: impl Into<usize>) -> Option<Held> {
    Held::checked_shl(1, index.into().try_into().ok()?)
}

/// Each method gives `None` if a held value may be kept, or if that is not known.
struct Judge<'a> {
    unstable: &'a FxHashSet<usize>,
    /// The clauses, with their held slots and free variables, that have passed or are in hand.
    seen: FxHashSet<(*const Code, Held, Held)>,
    assumed: Vec<Cell>,
    steps_left: usize,
    depth: usize,
}

impl Judge<'_> {
    fn clause(&mut self, code: &Code, slots: Held, free: Held) -> Option<()> {
        if !self.seen.insert((code, slots, free)) {
            return Some(());
        }
        // What has no steps, such as a C function, may do anything.
        bit(code.frame_size).filter(|_| self.depth < MOST_DEPTH && !code.steps.is_empty())?;
        self.depth += 1;
        let mut before: Vec<Option<Held>> = vec![None; code.steps.len() + 1];
        let mut pending = vec![(0, slots)];
        while let Some((index, held)) = pending.pop() {
            let held = held | before[index].unwrap_or(0);
            let is_new = before[index].replace(held) != Some(held);
            if let Some(step) = code.steps.get(index).filter(|_| is_new) {
                self.steps_left = self.steps_left.checked_sub(1)?;
                let after = self.step(code, step, held, free)?;
                if let Some(ways) = self.test_for_procedure(code, index, after) {
                    pending.extend(ways);
                    continue;
                }
                let next = step.falls_through().then_some(index + 1);
                let targets = step.targets().map(|target| target as usize).chain(next);
                pending.extend(targets.map(|target| (target, after)));
            }
        }
        self.depth -= 1;
        Some(())
    }

    /// The held slots after a step.
    fn step(&mut self, code: &Code, step: &Step, held: Held, free: Held) -> Option<Held> {
        let is_held = |slot: Slot| held >> slot & 1 != 0;
        let is_free_held = |index: usize| bit(index).is_some_and(|bit| free & bit != 0);
        let gives_held = match *step {
            Step::Move(_, from) => from.slot().is_some_and(is_held),
            Step::Free(_, index) => is_free_held(index.into()),
            Step::Procedure(_, inner, ref sources) => {
                let holds = |&(_, &source): &(usize, &u16)| {
                    let index = usize::from(source).checked_sub(FREE_OPERAND);
                    index.map_or_else(|| is_held(source), is_free_held)
                };
                let mut indices = sources.iter().enumerate().filter(holds);
                let free = indices.try_fold(0, |set, (index, _)| Some(set | bit(index)?))?;
                let mut clauses = Code::of(code.constant(inner)).clauses();
                if free != 0 {
                    clauses.try_for_each(|clause| self.clause(clause, 1, free))?;
                }
                free != 0
            }
            Step::Call(ref call) => {
                let holds = |(_, it): &(usize, &Operand)| it.slot().is_some_and(is_held);
                let mut indices = call.arguments.iter().enumerate().filter(holds);
                let slots = indices.try_fold(0, |set, (index, _)| Some(set | bit(1 + index)?))?;
                if slots != 0 {
                    self.pass(code, call, slots)?;
                }
                false
            }
            Step::Branch(..) | Step::BranchIfSame(..) => false,
            _ => {
                let mut reads_held = false;
                step.reads(|slot| reads_held |= is_held(slot));
                (!reads_held).then_some(false)?
            }
        };
        let write = |held: Held, slot: Slot| held & !(1 << slot) | Held::from(gives_held) << slot;
        Some(step.writes().fold(held, write))
    }

    /// The first clause of what a call always calls, for as long as the assumptions hold.
    fn callee<'c>(&mut self, code: &Code, call: &Call) -> Option<&'c Code> {
        let value = match call.callee {
            Callee::Operand(Operand::Slot(_)) => return None,
            Callee::Operand(Operand::Constant(constant)) => code.constant(constant),
            Callee::Global(cell) => {
                let cell = code.cell(cell);
                if cell.is_assigned() || self.unstable.contains(&(cell.place() as usize)) {
                    return None;
                }
                let value = cell.get()?;
                self.assumed.push(cell);
                value
            }
        };
        Some(Code::of_procedure(value.as_procedure()?))
    }

    /// A call that passes held values to these slots of its callee.
    fn pass(&mut self, code: &Code, call: &Call, slots: Held) -> Option<()> {
        let (first, count) = (self.callee(code, call)?, call.arguments.len());
        let accepts = |it: &&Code| (it.arity.least..=it.arity.most).contains(&count);
        let clause = first.clauses().find(accepts)?;
        let is_named = |name: &&str| clause.name.as_deref() == Some(name);
        match clause.steps[..] {
            [Step::Control(Op::CallCc | Op::Apply | Op::ApplyValues, ..)] => {
                (slots == bit(1_usize)?).then_some(())
            }
            _ if tests_for_procedure(clause) => Some(()),
            _ if clause.builtin.is_some() || clause.arity.passing == Passing::Buffered => None,
            _ if clause.origin != Origin::Program && ONLY_CALL.iter().any(is_named) => Some(()),
            _ if slots >= bit(1 + clause.arity.least)? => None,
            _ => self.clause(clause, slots, 0),
        }
    }

    /// If the steps from `index` on branch on `procedure?` of a held slot, where they go and with
    /// what. A value that fails the test is not held, so a check of arguments may report it.
    fn test_for_procedure(
        &mut self,
        code: &Code,
        index: usize,
        after: Held,
    ) -> Option<[(usize, Held); 2]> {
        let [Step::Call(call), Step::Branch(tested, yes, no), ..] = &code.steps[index..] else {
            return None;
        };
        let [Operand::Slot(slot)] = call.arguments[..] else {
            return None;
        };
        let fits = !call.is_tail && *tested == call.result && after >> slot & 1 != 0;
        (fits && tests_for_procedure(self.callee(code, call)?))
            .then_some([(*yes as usize, after), (*no as usize, after & !(1 << slot))])
    }
}

fn tests_for_procedure(code: &Code) -> bool {
    matches!(code.builtin, Some(Builtin::Primitive(primitive)) if primitive.name == "procedure?")
}

/// Decides whether `receiver` gets exits, now that `call/cc` has counted it down. What that rests on
/// is registered for `continuations`, the code of all continuations, which never dies.
pub(crate) fn judge_receiver(vm: &mut Machine, receiver: &Code, continuations: &Code) {
    let native = Native::of(vm);
    let is_first = !Tier::of(receiver).has_received.replace(true);
    let mut judge = Judge {
        unstable: &native.unstable,
        seen: FxHashSet::default(),
        assumed: Vec::new(),
        steps_left: MOST_STEPS,
        depth: 0,
    };
    match native.options.mode {
        Mode::On if is_first => receiver.set_reception(RECEPTIONS, None),
        Mode::Off => receiver.set_reception(isize::MAX, None),
        // In a debugger any variable can be kept.
        _ if vm.registers().tracing
            || vm.debugging.is_on
            || receiver.builtin.is_some()
            || judge.clause(receiver, 1 << 1, 0).is_none() =>
        {
            receiver.set_reception(isize::MAX, None);
        }
        _ => {
            let mut assumed = judge.assumed;
            assumed.retain(|cell| cell.state() != CellState::Sealed);
            (assumed.iter()).for_each(|&cell| vm.rely_on(cell, continuations));
            receiver.set_reception(RECEPTIONS, Some(vm.registers().exit_generation));
        }
    }
}

/// Voids every judgement, if the code that relies on a changing variable is that of continuations.
/// The exits that exist become whole continuations as soon as Rust returns.
pub(crate) fn void_judgements(vm: &mut Machine, code: &Code, cell: Cell) {
    if !matches!(code.steps[..], [Step::Control(Op::Continue, ..)]) {
        return;
    }
    (Native::of_mut(vm).unstable).insert(cell.place() as usize);
    vm.registers_mut().exit_generation += 1;
    vm.invalidate_native_frames();
}
