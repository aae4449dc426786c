//! The debugger and the profiler: two more clients of the frames' closures.
//!
//! A *break* is a call of a primitive, by `(break)` or by a trap that has been selected before a
//! step. The program's frames wait on the stack while whoever [listens](listen) talks to the user.
//! An uncaught error or an interrupt empties the stack, and leaves a snapshot, from which a
//! continuation can be made. A [`Stop`] is either kind, as the user sees it.

mod breakpoint;
mod flame;
mod motion;
mod profile;
mod results;
mod resume;
mod stop;
mod table;

use std::rc::Rc;

pub(crate) use self::breakpoint::{Breakpoint, Breakpoints};
pub(crate) use self::flame::flame_graph;
use self::motion::Goal;
pub(crate) use self::motion::{Motion, set_motion};
use self::profile::Sampler;
pub(crate) use self::profile::{Profile, start_profile, stop_profile};
pub(crate) use self::results::Results;
pub(crate) use self::resume::{Resumption, resumption, returning};
pub(crate) use self::stop::{Cause, State, Stop, contents};
use crate::heap::{Error, Result, Value};
use crate::machine::code::{Code, Origin, Probes, Target};
use crate::machine::{Machine, Observer, Primitive, primitives};
use crate::read::SourceText;

/// How many breaks may wait at once.
const MOST_BREAKS: usize = 100;

primitives! {
    &mut Machine;
    /// Stops the program for the debugger, in the REPL or with --debug; otherwise does nothing.
    "%break"() [fails, allocates, runs_scheme, sees_stack]
        => |vm, _| pause(vm, Cause::Called).map(|()| Value::UNSPECIFIED);
    /// What instructions call before a step at which they may have to stop.
    "%trap"([procedure: Any]) [fails, allocates, runs_scheme, sees_stack] => trap;
}

static TRAP: &Primitive = &PRIMITIVES[1];

/// Returns when the program is to go on, or fails to end it.
type Listener = Rc<dyn Fn(&mut Machine) -> Result<()>>;

/// A step of the code object with these bits.
type Point = (usize, Target);

#[derive(Default)]
pub(crate) struct Debugger {
    listener: Option<Listener>,
    pub(crate) breakpoints: Breakpoints,
    /// Whether the program runs past every break.
    pub(crate) is_deaf: bool,
    goal: Goal,
    /// A trap that the program has just left, and meets again in newer instructions.
    passed: Option<Point>,
    /// A trap that is needed only for its site.
    landing: Option<Point>,
    /// The breaks that are waiting, the innermost last.
    breaks: Vec<Rc<Stop>>,
    /// An error or an interrupt since the last of those.
    pub(crate) failure: Option<Rc<Stop>>,
    /// The rest of a file in which a form is failing, on its way to the stop.
    pub(crate) unfinished: Option<SourceText>,
    pub(crate) results: Results,
    sampler: Option<Sampler>,
}

impl Debugger {
    pub(crate) fn of(vm: &Machine) -> &Debugger {
        vm.parts.get()
    }

    pub(crate) fn of_mut(vm: &mut Machine) -> &mut Debugger {
        vm.parts.get_mut()
    }

    pub(crate) fn last_stop(&self) -> Option<Rc<Stop>> {
        self.failure.clone().or_else(|| self.waiting_break())
    }

    pub(crate) fn waiting_break(&self) -> Option<Rc<Stop>> {
        self.breaks.last().cloned()
    }
}

/// Turns the debugger on. `listener` is called at each break.
pub(crate) fn listen(vm: &mut Machine, listener: impl Fn(&mut Machine) -> Result<()> + 'static) {
    vm.debugging.is_on = true;
    vm.debugging.observer = Some(&Hooks);
    Debugger::of_mut(vm).listener = Some(Rc::new(listener));
}

struct Hooks;

impl Observer for Hooks {
    fn probes_for(&self, vm: &Machine, code: &Code) -> Probes {
        probes_for(vm, code)
    }

    fn sample_is_due(&self, vm: &mut Machine) {
        profile::sample(vm);
    }

    fn memory_is_short(&self, vm: &mut Machine) -> bool {
        let debugger = Debugger::of_mut(vm);
        debugger.failure.take().is_some() | debugger.results.forget()
    }
}

fn probes_for(vm: &Machine, code: &Code) -> Probes {
    let debugger = Debugger::of(vm);
    let mut steps = Vec::new();
    if code.origin == Origin::Program {
        steps.extend(
            debugger
                .breakpoints
                .steps_in(vm, code)
                .map(|(step, _)| step),
        );
        steps.extend(debugger.goal.steps_in(code));
    }
    let landing = debugger.landing.filter(|at| at.0 == code.object.bits());
    steps.extend(landing.map(|(_, step)| step));
    steps.sort_unstable();
    steps.dedup();
    Probes {
        traps: (!steps.is_empty()).then_some((TRAP, steps)),
        polls: debugger.sampler.is_some(),
    }
}

/// Brings all code up to date with the breakpoints, the motion and the profiler.
pub(crate) fn update_code(vm: &mut Machine) {
    let debugger = Debugger::of(vm);
    let wants_probes = !debugger.breakpoints.is_empty()
        || !matches!(debugger.goal, Goal::None)
        || debugger.landing.is_some()
        || debugger.sampler.is_some();
    if std::mem::replace(&mut vm.debugging.has_probes, wants_probes) || wants_probes {
        vm.update_probes();
    }
}

fn trap(vm: &mut Machine, arguments: &[Value]) -> Result {
    let procedure = arguments.first().copied().unwrap_or(Value::FALSE);
    let mut here = None;
    vm.walk_sites(|site| {
        here = Some((Code::of(site.head.code), site.step));
        false
    });
    let (code, step) = here.expect("a trap has a frame");
    let point = (code.object.bits(), step);
    if Debugger::of_mut(vm).passed.take() == Some(point) {
        return Ok(procedure);
    }
    let debugger = Debugger::of(vm);
    let breakpoint = (debugger.breakpoints.steps_in(vm, code)).find(|&(at, _)| at == step);
    let cause = breakpoint.map(|(_, number)| Cause::Breakpoint(number));
    let Some(cause) = cause.or_else(|| debugger.goal.is_reached(vm, code, step)) else {
        return Ok(procedure);
    };
    // The frame keeps its code alive meanwhile.
    let (procedure, versions) = (vm.heap.root(procedure), code.versions.borrow().len());
    pause(vm, cause)?;
    // That stop was shown at the call that had returned, so this one is still to come.
    if cause == Cause::Returned
        && motion::is_call(&code.steps[step as usize])
        && let Some(cause) = Debugger::of(vm).goal.is_reached(vm, code, step)
    {
        pause(vm, cause)?;
    }
    let is_met_again = code.versions.borrow().len() != versions && code.trap_site(step).is_some();
    Debugger::of_mut(vm).passed = is_met_again.then_some(point);
    Ok(procedure.get())
}

fn pause(vm: &mut Machine, cause: Cause) -> Result<()> {
    let debugger = Debugger::of(vm);
    let Some(listener) = debugger.listener.clone().filter(|_| !debugger.is_deaf) else {
        return Ok(());
    };
    if debugger.breaks.len() == MOST_BREAKS {
        let message = format!("{MOST_BREAKS} breaks are waiting already\n,abort gives one up");
        return Err(Error::new(message, &[]).with_who("break"));
    }
    let mut stop = Stop::new(cause, vm.snapshot(), None);
    if stop.is_cut() {
        stop.older_frames = motion::count_frames(vm, usize::MAX) - stop.snapshot.frames.len();
    }
    let debugger = Debugger::of_mut(vm);
    debugger.failure = None;
    debugger.breaks.push(Rc::new(stop));
    let outcome = vm.as_top_level(|vm| listener(vm));
    let debugger = Debugger::of_mut(vm);
    debugger.failure = None;
    debugger.breaks.pop();
    outcome
}
