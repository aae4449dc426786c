//! Stepping: which traps a motion needs, and at which of them it ends.

use rustc_hash::FxHashSet;

use super::{Cause, Debugger, Point, Stop, update_code};
use crate::machine::Machine;
use crate::machine::code::{Code, Step, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    /// To the next breakpoint.
    Continue,
    /// To the next call, in any frame.
    Step,
    /// To the next call in the chosen frame or an older one.
    Next,
    /// Until the chosen frame has returned.
    Finish,
}

/// How deep a frame is: the runs that Rust has begun around it, and the frames since the last of those.
type Depth = (usize, usize);

#[derive(Default)]
pub(super) enum Goal {
    #[default]
    None,
    Anywhere {
        from: Option<Point>,
    },
    Outwards {
        from: Option<Point>,
        most_depth: Depth,
        /// The bits of the code of the frames that are no deeper than that.
        codes: FxHashSet<usize>,
        /// The step after the call that is to return.
        returns_to: Option<Point>,
    },
}

/// Whether a step is a call that the source shows, the next turn of a loop included.
pub(super) fn is_call(step: &Step) -> bool {
    matches!(step, Step::Call(_) | Step::Loop(..)) && step.position().is_known()
}

/// Where a clause stops on entry.
pub(super) fn entry_step(code: &Code) -> Target {
    first_stop_from(code, code.first_step_of_body())
}

/// The first call from a step on, if control is sure to get there just once; or else that step.
pub(super) fn first_stop_from(code: &Code, first: Target) -> Target {
    let targets = FxHashSet::from_iter(code.steps.iter().flat_map(Step::targets));
    for (step, index) in code.steps.iter().zip(0..).skip(first as usize) {
        if index > first && targets.contains(&index) {
            break;
        } else if is_call(step) {
            return index;
        } else if !step.falls_through() || matches!(step, Step::Call(_)) {
            break;
        }
    }
    first
}

impl Goal {
    pub(super) fn steps_in(&self, code: &Code) -> Vec<Target> {
        let bits = code.object.bits();
        let more = match self {
            Goal::None => return Vec::new(),
            Goal::Anywhere { .. } => code
                .provenance
                .position
                .is_known()
                .then(|| entry_step(code)),
            // The top-level forms that are yet to come are as shallow as any frame.
            Goal::Outwards { codes, .. } if code.name.is_some() && !codes.contains(&bits) => {
                return Vec::new();
            }
            Goal::Outwards { returns_to, .. } => {
                returns_to.filter(|at| at.0 == bits).map(|at| at.1)
            }
        };
        let calls = code.steps.iter().zip(0..).filter(|(step, _)| is_call(step));
        calls.map(|(_, index)| index).chain(more).collect()
    }

    /// Why to stop, if the motion ends at the trap before `step` in the newest frame.
    pub(super) fn is_reached(&self, vm: &Machine, code: &Code, step: Target) -> Option<Cause> {
        let bits = code.object.bits();
        let position = |step: Target| code.steps[step as usize].position();
        // All the calls that one use of a macro makes have its position.
        let has_moved = |from: &Option<Point>| {
            !from.is_some_and(|(code, before)| {
                code == bits && before < step && position(before) == position(step)
            })
        };
        match self {
            Goal::None => None,
            Goal::Anywhere { from } => has_moved(from).then_some(Cause::Stepped),
            Goal::Outwards { most_depth, .. } if is_deeper(vm, *most_depth) => None,
            Goal::Outwards { returns_to, .. } if *returns_to == Some((bits, step)) => {
                Some(Cause::Returned)
            }
            Goal::Outwards { from, .. } => has_moved(from).then_some(Cause::Stepped),
        }
    }
}

fn is_deeper(vm: &Machine, (runs, frames): Depth) -> bool {
    if vm.run_count() != runs {
        return vm.run_count() > runs;
    }
    count_frames(vm, frames + 1) > frames
}

/// It stops at `most`.
pub(super) fn count_frames(vm: &Machine, most: usize) -> usize {
    let mut count = 0;
    vm.walk_sites(|_| {
        count += 1;
        count < most
    });
    count
}

/// Sets how far a program is to run from `stop`, or from its start if there is none.
pub(crate) fn set_motion(vm: &mut Machine, motion: Motion, stop: Option<&Stop>) {
    let goal = match (motion, stop) {
        (Motion::Continue, _) => Goal::None,
        (_, None) => Goal::Anywhere { from: None },
        (_, Some(stop)) => goal_from(stop, motion),
    };
    let debugger = Debugger::of_mut(vm);
    if !matches!((&debugger.goal, &goal), (Goal::None, Goal::None)) {
        debugger.goal = goal;
        update_code(vm);
    }
}

fn goal_from(stop: &Stop, motion: Motion) -> Goal {
    let chosen = stop.chosen();
    let point = |number| (stop.frame(number)).map(|frame| (frame.code.object.bits(), frame.step));
    if motion == Motion::Step {
        return Goal::Anywhere { from: point(0) };
    }
    let number = chosen + usize::from(motion == Motion::Finish);
    let older = (number..).map_while(point);
    let returns_to = stop.frame(number).filter(|frame| {
        let step = &frame.code.steps[frame.step as usize];
        motion == Motion::Finish && matches!(step, Step::Call(call) if !call.is_tail)
    });
    Goal::Outwards {
        from: point(number),
        most_depth: (stop.snapshot.runs, stop.depth_of(number)),
        codes: older.map(|(code, _)| code).collect(),
        returns_to: returns_to.map(|frame| (frame.code.object.bits(), frame.step + 1)),
    }
}
