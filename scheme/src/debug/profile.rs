//! The sampling profiler.
//!
//! A thread raises the stack limit every few milliseconds, as Ctrl-C does, and the next poll walks the
//! closures. Samples fall only on polls, so code that is being profiled polls before calls and
//! returns as well: the time between two polls is then one frame's, inlined or not. A collection
//! takes a sample too, and so the frame that fills the nursery is charged with what was in it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Debugger, Hooks, update_code};
use crate::heap::{Error, Result};
use crate::machine::Machine;
use crate::machine::code::{Code, Origin};
use crate::os::{self, thread_time};
use crate::source::Position;

/// Waking the timer costs about 2% at the shortest period, which only the start of a run needs: the
/// period grows with the run, as this share of it.
const SHORTEST_PERIOD: Duration = Duration::from_millis(1);
const LONGEST_PERIOD: Duration = Duration::from_millis(5);
const PERIODS_IN_RUN: u32 = 50;

/// How many frames a sample walks, and how many of those it keeps even if they repeat a procedure.
const MOST_FRAMES: usize = 20_000;
const EXACT_FRAMES: usize = 100;

/// After a walk of this many frames or more, none is made for so many times as long as it took.
const LONG_WALK: usize = 300;
const REST_AFTER_WALK: u32 = 50;

/// An index into [`Profile::procedures`]. The first few are not Scheme's.
type Procedure = u32;

const TOP_LEVEL: Procedure = 0;
const COLLECTOR: Procedure = 1;
const COMPILER: Procedure = 2;
const OLDER_FRAMES: Procedure = 3;
const FIXED_NAMES: [&str; 4] = ["top level", "(collector)", "(compiler)", "(older frames)"];

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) time: Duration,
    pub(super) bytes: u64,
}

#[derive(Default)]
pub(crate) struct Profile {
    /// Each as it is shown.
    pub(super) procedures: Vec<String>,
    /// By stack, the oldest frame first.
    pub(super) costs: FxHashMap<Vec<Procedure>, Cost>,
    pub(super) samples: usize,
    pub(super) allocated: u64,
}

/// The clocks and the counts that samples divide up.
#[derive(Clone, Copy)]
struct Reading {
    processor: Duration,
    collecting: Duration,
    compiling: Duration,
    collections: u64,
    allocated: u64,
}

impl Reading {
    fn now(vm: &Machine) -> Reading {
        let stats = vm.heap.stats();
        Reading {
            processor: thread_time(),
            collecting: stats.time,
            compiling: vm.time_compiling(),
            collections: stats.collections,
            allocated: stats.bytes_allocated,
        }
    }
}

pub(super) struct Sampler {
    profile: Profile,
    by_place: FxHashMap<Position, Vec<(Box<str>, Procedure)>>,
    last: Reading,
    /// The program's own time that has not been charged to a stack yet.
    owed: Duration,
    owed_bytes: u64,
    rests_until: Duration,
    /// Dropping the sender ends the thread.
    timer: (mpsc::Sender<()>, JoinHandle<()>),
}

pub(crate) fn start_profile(vm: &mut Machine) -> Result<()> {
    if Debugger::of(vm).sampler.is_some() {
        return Err(Error::new("a profile is being taken already", &[]));
    }
    let (interrupter, (sender, receiver)) = (vm.interrupter().clone(), mpsc::channel());
    let tick = move || {
        os::leave_signals_to_other_threads();
        let start = Instant::now();
        let period = || (start.elapsed() / PERIODS_IN_RUN).clamp(SHORTEST_PERIOD, LONGEST_PERIOD);
        while receiver.recv_timeout(period()) == Err(RecvTimeoutError::Timeout) {
            interrupter.ask_for_sample();
        }
    };
    let timer = thread::Builder::new().stack_size(64 << 10).spawn(tick);
    let timer = timer.map_err(|error| Error::new(format!("cannot make a timer: {error}"), &[]))?;
    let procedures = FIXED_NAMES.map(String::from).into();
    Debugger::of_mut(vm).sampler = Some(Sampler {
        profile: Profile {
            procedures,
            ..Profile::default()
        },
        by_place: FxHashMap::default(),
        last: Reading::now(vm),
        owed: Duration::ZERO,
        owed_bytes: 0,
        rests_until: Duration::ZERO,
        timer: (sender, timer),
    });
    vm.debugging.observer = Some(&Hooks);
    update_code(vm);
    vm.debugging.is_sampling = true;
    let now = Reading::now(vm);
    (Debugger::of_mut(vm).sampler.iter_mut()).for_each(|sampler| sampler.last = now);
    Ok(())
}

pub(crate) fn stop_profile(vm: &mut Machine) -> Option<Profile> {
    let mut sampler = Debugger::of_mut(vm).sampler.take()?;
    vm.debugging.is_sampling = false;
    sampler.charge(vec![TOP_LEVEL], Reading::now(vm), true);
    drop(sampler.timer.0);
    _ = sampler.timer.1.join();
    update_code(vm);
    Some(sampler.profile)
}

/// Charges what has been used since the last sample to the frames that there are now.
pub(super) fn sample(vm: &mut Machine) {
    let Some(mut sampler) = Debugger::of_mut(vm).sampler.take() else {
        return;
    };
    let now = Reading::now(vm);
    if now.processor >= sampler.rests_until {
        let (stack, frames) = sampler.stack(vm);
        sampler.profile.samples += 1;
        sampler.charge(stack, now, false);
        if frames >= LONG_WALK {
            sampler.last.processor = thread_time();
            let walk = sampler.last.processor - now.processor;
            sampler.rests_until = now.processor + walk * REST_AFTER_WALK;
        }
    }
    Debugger::of_mut(vm).sampler = Some(sampler);
}

impl Sampler {
    /// The procedures that the user knows, the oldest first, and the number of frames. A procedure
    /// that calls itself is there once.
    fn stack(&mut self, vm: &Machine) -> (Vec<Procedure>, usize) {
        let (mut stack, mut seen) = (Vec::new(), FxHashSet::default());
        let (mut previous, mut frames) = (None, 0);
        let mut note = |code: &Code| {
            if let Some(name) = code.name.as_deref()
                && previous != Some(code.object)
                && code.origin != Origin::Internal
            {
                previous = Some(code.object);
                if seen.insert(code.object) || stack.len() < EXACT_FRAMES {
                    stack.push(self.procedure(vm, name, code));
                }
            }
        };
        // A call polls before its frame is there, and a tail call after its caller's has gone.
        let callee = vm
            .buffered_call()
            .first()
            .and_then(|callee| callee.as_procedure());
        callee
            .into_iter()
            .for_each(|callee| note(Code::of_procedure(callee)));
        vm.walk_sites(|site| {
            note(site.code());
            frames += 1;
            frames < MOST_FRAMES
        });
        stack.extend((frames >= MOST_FRAMES).then_some(OLDER_FRAMES));
        stack.push(TOP_LEVEL);
        stack.reverse();
        (stack, frames)
    }

    fn procedure(&mut self, vm: &Machine, name: &str, code: &Code) -> Procedure {
        let (position, all) = (code.provenance.position, &mut self.profile.procedures);
        let here = self.by_place.entry(position).or_default();
        if let Some((_, known)) = here.iter().find(|(known, _)| **known == *name) {
            return *known;
        }
        here.push((name.into(), all.len() as Procedure));
        all.push(match vm.sources.locate(position) {
            Some(location) => format!("{name} at {location}"),
            None => name.to_owned(),
        });
        all.len() as Procedure - 1
    }

    fn charge(&mut self, stack: Vec<Procedure>, now: Reading, is_last: bool) {
        let last = std::mem::replace(&mut self.last, now);
        let mut time = now.processor.saturating_sub(last.processor);
        let services = [
            (COMPILER, now.compiling - last.compiling),
            (COLLECTOR, now.collecting - last.collecting),
        ];
        for (service, used) in services.into_iter().filter(|(_, used)| !used.is_zero()) {
            // The collector's clock is the wall's, which also runs while the process waits its turn.
            let (used, stack) = (used.min(time), [&stack[..], &[service]].concat());
            self.profile.costs.entry(stack).or_default().time += used;
            time -= used;
        }
        self.owed += time;
        let bytes = now.allocated.saturating_sub(last.allocated);
        self.profile.allocated += bytes;
        self.owed_bytes += bytes;
        let cost = self.profile.costs.entry(stack).or_default();
        let has_collected = now.collections != last.collections;
        if has_collected {
            cost.bytes += std::mem::take(&mut self.owed_bytes);
        }
        // A sample at a collection says nothing of who was using the processor.
        if !has_collected || is_last || self.owed > 4 * LONGEST_PERIOD {
            cost.time += std::mem::take(&mut self.owed);
        }
    }
}
