//! The instructions, and the live slots, that are there only for the debugger or the profiler.

use rustc_hash::FxHashSet;

use super::Selector;
use crate::bytecode::assemble::SitePlan;
use crate::bytecode::flow;
use crate::machine::code::{
    Action, Builtin, Call, Callee, Code, Op, Operand, Origin, Rule, Source, Step, Target,
};

/// The work, in simple instructions, that is worth a poll before a return, and before a call. Less
/// is charged to the frame that polls next, which keeps small procedures as fast as they were.
const WORK_BEFORE_RETURN: u32 = 3;
const WORK_BEFORE_CALL: u32 = 6;

/// How many steps back the search for that work goes.
const LOOK_BACK: usize = 200;

impl Selector<'_> {
    /// Lets a frame go on at the step in hand, and selects any trap that is wanted before it.
    pub(super) fn trap(&mut self) {
        let start = self.out.version.starts[self.step] as usize;
        self.out.version.resumptions.push((start, self.step));
        if let Some(trap) = self.out.version.probes.trap_at(self.step as Target) {
            self.emit(Op::Perform, [0; 4], 0);
            let procedure = self
                .liveness
                .is_live(0, self.step)
                .then_some(Source::Slot(0));
            let plan = SitePlan {
                step: self.step,
                live: &self.live,
                action: Action::Primitive(trap),
                arguments: procedure.into_iter().collect(),
                operands: &[],
                bytes: 0,
                result: 0,
            };
            self.out.attach(self.code, plan);
            self.out.may_resume(self.step);
        }
    }

    /// Polls before the return or the call in hand, if there has been enough work to charge.
    pub(super) fn poll(&mut self) {
        if !self.out.version.probes.polls {
            return;
        }
        let enough = match (&self.code.steps[self.step], self.work_of(self.step)) {
            (Step::Call(_), None) => WORK_BEFORE_CALL,
            (Step::Call(_), Some(WORK_BEFORE_RETURN..)) => return,
            _ if self.is_unwinding() => 0,
            _ => WORK_BEFORE_RETURN,
        };
        if self.recent_work() >= enough {
            self.emit_poll();
        }
    }

    /// Polls between a slow primitive in tail position and the return of its value.
    pub(super) fn poll_after_primitive(&mut self) {
        if self.out.version.probes.polls && self.work_of(self.step) >= Some(WORK_BEFORE_RETURN) {
            self.emit_poll();
        }
    }

    /// A sample looks at no slot.
    fn emit_poll(&mut self) {
        let nothing = vec![0; self.live.len()];
        let live = std::mem::replace(&mut self.live, nothing);
        self.emit(Op::Poll, [0; 4], 0);
        self.site(Action::Step, &[]);
        self.live = live;
    }

    /// None for a call of Scheme. Rust may take any time over a primitive, and so may C, which does
    /// not poll.
    fn work_of(&self, step: usize) -> Option<u32> {
        let Step::Call(call) = &self.code.steps[step] else {
            return Some(0);
        };
        if self.present_callee(call).is_some_and(Code::is_c_function) {
            return Some(WORK_BEFORE_CALL);
        }
        let count = call.arguments.len();
        let callee = (self.known_callee(step, call)).filter(|code| code.inlines_with(count))?;
        let Some(Builtin::Primitive(primitive)) = callee.builtin else {
            return Some(1);
        };
        Some(match primitive.rule(count) {
            None if primitive.intrinsic.is_some_and(|it| !it.may_take_long()) => 2,
            None | Some(Rule::SearchForAtom(_) | Rule::Plain(Op::Memq | Op::Assq)) => {
                WORK_BEFORE_CALL
            }
            Some(Rule::Fold(Op::Multiply | Op::Divide)) => WORK_BEFORE_RETURN,
            Some(Rule::Plain(Op::Quotient | Op::Remainder | Op::Modulo)) => WORK_BEFORE_RETURN,
            Some(_) => 1,
        })
    }

    /// The steps on one of the ways to the step in hand, the latest first.
    fn way_back(&self) -> impl Iterator<Item = usize> {
        let mut step = self.step;
        (0..step).rev().take(LOOK_BACK).filter(move |&index| {
            let earlier = &self.code.steps[index];
            let leads_on = earlier.falls_through() && index + 1 == step
                || earlier.targets().any(|target| target as usize == step);
            if leads_on {
                step = index;
            }
            leads_on
        })
    }

    /// The work since the last call that was made.
    fn recent_work(&self) -> u32 {
        self.way_back().map_while(|step| self.work_of(step)).sum()
    }

    /// Whether the procedure has called itself just once. Such a recursion returns through all its
    /// frames in a row, and the little that each does adds up.
    fn is_unwinding(&self) -> bool {
        let recurs = |&step: &usize| match &self.code.steps[step] {
            Step::Call(call) => {
                matches!(call.callee, Callee::Operand(Operand::Slot(0)))
                    || (self.present_callee(call))
                        .and_then(|callee| callee.accepting(call.arguments.len()))
                        .is_some_and(|clause| clause.object == self.code.object)
            }
            _ => false,
        };
        self.way_back().filter(recurs).count() == 1
    }

    /// Keeps the variables that are in scope at a call alive during it.
    pub(super) fn keep_variables(&mut self) {
        for (slot, steps) in self.code.kept_slots() {
            if steps.contains(&(self.step as Target)) {
                flow::insert(&mut self.live, slot);
            }
        }
    }

    /// Whether a tail call keeps its frame, which is worth looking at: as things stand the call is
    /// sure to fail, or may do so in the system's code and cannot be a turn of the program's loop.
    pub(super) fn fails_in_sight(&self, call: &Call, known: Option<&Code>) -> bool {
        let count = call.arguments.len();
        self.code.provenance.keeps_variables
            && match (known, call.callee) {
                (Some(callee), _) => callee
                    .accepting(count)
                    .is_none_or(|clause| ends_in_the_system(clause, &mut FxHashSet::default())),
                (None, Callee::Global(cell)) => {
                    let cell = self.code.cell(cell);
                    (self.previous).is_none_or(|version| version.inlined[self.step])
                        && Some(cell) != self.changed
                        && cell
                            .get()
                            .is_none_or(|value| value.as_procedure().is_none())
                }
                (None, Callee::Operand(_)) => false,
            }
    }

    /// Whether a tail call keeps its frame for the profiler, which would not know whose work one of
    /// the system's helpers does. It must not be a turn of any loop.
    pub(super) fn hands_over_to_helper(&self, call: &Call) -> bool {
        if !self.out.version.probes.polls || self.code.origin != Origin::Exported {
            return false;
        }
        let mut seen = FxHashSet::default();
        (self.present_callee(call))
            .and_then(|callee| callee.accepting(call.arguments.len()))
            .filter(|clause| clause.origin == Origin::Internal)
            .is_some_and(|clause| ends_in_the_system(clause, &mut seen))
            && !seen.contains(&self.code.object.bits())
    }
}

/// Whether no chain of tail calls leads from a clause to the program's code.
fn ends_in_the_system(clause: &Code, seen: &mut FxHashSet<usize>) -> bool {
    // Only with a third argument does it have a procedure to call.
    let is_plain_lookup =
        clause.name.as_deref() == Some("hash-table-ref") && clause.arity.most == 2;
    if clause.origin == Origin::Program {
        return false;
    } else if clause.builtin.is_some() || is_plain_lookup || !seen.insert(clause.object.bits()) {
        return true;
    }
    clause.steps.iter().all(|step| match step {
        Step::Call(call) if call.is_tail => {
            let callee = match call.callee {
                Callee::Global(cell) => clause.cell(cell).get(),
                Callee::Operand(Operand::Constant(constant)) => Some(clause.constant(constant)),
                Callee::Operand(Operand::Slot(_)) => None,
            };
            let first = callee
                .and_then(|it| it.as_procedure())
                .map(Code::of_procedure);
            let next = first.and_then(|first| first.accepting(call.arguments.len()));
            next.is_some_and(|next| ends_in_the_system(next, seen))
        }
        Step::Control(..) => false,
        _ => true,
    })
}
