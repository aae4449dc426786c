//! Other programs. A *job* is one program, or a pipeline of them.
//!
//! Each job has a thread that waits for it, so none is left a zombie. Its processes are reaped
//! together and under a lock, so a signal never goes to a number that has been reused.

#[allow(unsafe_code)]
mod spawn;
mod streams;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use self::spawn::Surroundings;
pub(crate) use self::streams::{MOST_COLLECTED, Overflow};
use self::streams::{elastic_pipe, in_background, pipe};

/// The status of a job that ran out of time, as with the `timeout` command.
const TIMED_OUT: i32 = 124;

/// How long a job has to end by itself, once it is out of time, and once Ctrl-C has been typed.
const GRACE: Duration = Duration::from_secs(1);
const INTERRUPT_GRACE: Duration = Duration::from_millis(250);

/// How often a wait looks for an interrupt.
const PATIENCE: Duration = Duration::from_millis(25);

pub(crate) enum Source {
    Inherited,
    /// These bytes, and then what is left of the file.
    Data(Vec<u8>, Option<File>),
    Pipe,
}

pub(crate) enum Sink {
    File(File),
    Collected,
    Pipe,
}

pub(crate) struct Plan {
    /// None of them is empty.
    pub(crate) commands: Vec<Vec<OsString>>,
    pub(crate) input: Source,
    pub(crate) output: Sink,
    /// `None` sends errors to the output.
    pub(crate) errors: Option<Sink>,
    pub(crate) directory: Option<PathBuf>,
    /// Variables to set, or to remove.
    pub(crate) environment: Vec<(OsString, Option<OsString>)>,
    pub(crate) time_limit: Option<Duration>,
}

/// Why a job did not start, and the program that it concerns.
pub(crate) type Refusal = (io::Error, OsString);

/// Rings when any job of one machine ends. It knows those that have a time limit.
#[derive(Default)]
pub(crate) struct Bell(Mutex<Vec<Weak<Job>>>, Condvar);

pub(crate) struct Job {
    pub(crate) processes: Vec<Pid>,
    /// A job with a time limit is a process group, so that the limit reaches its descendants.
    is_group: bool,
    /// Whether the program may be waiting for something else while one of the job's pipes is full.
    may_stretch: Arc<AtomicBool>,
    state: Mutex<State>,
    bell: Arc<Bell>,
}

#[derive(Default)]
struct State {
    status: Option<i32>,
    have_processes_ended: bool,
    was_signalled: bool,
    /// This and the next are true only of a group.
    was_interrupted: bool,
    timed_out: bool,
    /// Its output and its errors.
    collected: [Vec<u8>; 2],
    overflows: [Option<Overflow>; 2],
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The ends of a job's three streams.
#[derive(Default)]
struct Ends {
    theirs: [Option<File>; 3],
    ours: [Option<File>; 3],
    to_collect: [Option<File>; 2],
    may_stretch: Arc<AtomicBool>,
}

impl Ends {
    /// The program can wait on only one pipe at a time, so several may stretch from the start.
    fn new(input: Source, sinks: [Option<Sink>; 2]) -> io::Result<Ends> {
        let mut ends = Ends::default();
        for (index, sink) in sinks.into_iter().enumerate() {
            ends.theirs[index + 1] = Some(match sink {
                Some(Sink::File(file)) => file,
                Some(Sink::Collected) => {
                    let (reader, writer) = pipe()?;
                    ends.to_collect[index] = Some(reader);
                    writer
                }
                Some(Sink::Pipe) => {
                    let (reader, writer) = elastic_pipe(ends.may_stretch.clone())?;
                    ends.ours[index + 1] = Some(reader);
                    writer
                }
                None => (ends.theirs[1].as_ref().expect("there is an output")).try_clone()?,
            });
        }
        let is_two_way = ends.ours.iter().any(Option::is_some);
        (ends.theirs[0], ends.ours[0]) = match input {
            Source::Inherited => (None, None),
            Source::Data(bytes, Some(file)) if bytes.is_empty() => (Some(file), None),
            Source::Data(bytes, rest) => (Some(streams::feed(bytes, rest)?), None),
            Source::Pipe => {
                let (reader, writer) = match is_two_way {
                    true => elastic_pipe(ends.may_stretch.clone())?,
                    false => pipe()?,
                };
                (Some(reader), Some(writer))
            }
        };
        let pipes = ends.ours.iter().flatten().count();
        ends.may_stretch.store(pipes > 1, Relaxed);
        Ok(ends)
    }
}

impl Job {
    /// Also gives our ends of the streams that are pipes. If it fails, nothing is left running.
    pub(crate) fn start(
        plan: Plan,
        bell: &Arc<Bell>,
    ) -> Result<(Arc<Job>, [Option<File>; 3]), Refusal> {
        let commands = &plan.commands;
        let blame = |index: usize| move |error| (error, commands[index][0].clone());
        let surroundings = Surroundings::new(plan.directory, plan.environment).map_err(blame(0))?;
        let find = |index: usize| surroundings.find(&commands[index][0]).map_err(blame(index));
        let programs = (0..commands.len())
            .map(find)
            .collect::<Result<Vec<_>, _>>()?;
        let ends = Ends::new(plan.input, [Some(plan.output), plan.errors]).map_err(blame(0))?;
        let mut job = Job {
            processes: Vec::new(),
            is_group: plan.time_limit.is_some(),
            may_stretch: ends.may_stretch,
            state: Mutex::default(),
            bell: bell.clone(),
        };
        spawn::keep_statuses();
        let [mut input, output, errors] = ends.theirs;
        for (index, program) in programs.iter().enumerate() {
            let link = (index + 1 < programs.len()).then(pipe).transpose();
            let (next_input, onward) = link.map_err(blame(index))?.unzip();
            let onward = onward.as_ref().or(output.as_ref());
            let streams = [input.as_ref(), onward, errors.as_ref()];
            let leader = job.processes.first().copied().unwrap_or(Pid::from_raw(0));
            let group = job.is_group.then_some(leader);
            let child = surroundings.spawn(program, &commands[index], streams, group);
            job.processes.push(child.map_err(blame(index))?);
            input = next_input;
        }
        let job = Arc::new(job);
        (job.supervise(ends.to_collect, plan.time_limit)).map_err(blame(0))?;
        Ok((job, ends.ours))
    }

    fn supervise(
        self: &Arc<Job>,
        to_collect: [Option<File>; 2],
        time_limit: Option<Duration>,
    ) -> io::Result<()> {
        let mut collectors = Vec::new();
        for pipe in to_collect {
            // What a killed job leaves behind may keep its pipes open for ever.
            let job = Arc::downgrade(self);
            let is_abandoned = move || {
                job.upgrade().is_none_or(|job| {
                    let state = lock(&job.state);
                    state.was_signalled && state.have_processes_ended
                })
            };
            let collector = pipe.map(|pipe| in_background(|| streams::collect(pipe, is_abandoned)));
            collectors.push(collector.transpose()?);
        }
        let (timed, job) = (self.clone(), self.clone());
        if let Some(limit) = time_limit {
            in_background(move || timed.enforce(limit))?;
            let mut limited = lock(&self.bell.0);
            limited.retain(|job| job.upgrade().is_some_and(|job| job.status().is_none()));
            limited.push(Arc::downgrade(self));
        }
        in_background(move || job.see_out(collectors)).map(drop)
    }

    fn enforce(&self, limit: Duration) {
        let ends_within = |time| self.bell.wait_until(time, || self.status().is_some());
        if !ends_within(limit) {
            self.expire();
            if !ends_within(GRACE) {
                self.signal(Signal::SIGKILL);
            }
        }
    }

    fn expire(&self) {
        let mut state = lock(&self.state);
        state.timed_out |= state.status.is_none();
        drop(state);
        self.signal(Signal::SIGTERM);
    }

    fn see_out(&self, collectors: Vec<Option<JoinHandle<streams::Collected>>>) {
        (self.processes.iter()).for_each(|&child| _ = spawn::await_end(child, false));
        lock(&self.state).have_processes_ended = true;
        let (mut collected, mut overflows) = ([Vec::new(), Vec::new()], [None; 2]);
        for (stream, collector) in collectors.into_iter().enumerate() {
            match collector.map(|thread| thread.join().unwrap_or(Err(Overflow::Memory))) {
                Some(Ok(bytes)) => collected[stream] = bytes,
                Some(Err(overflow)) => overflows[stream] = Some(overflow),
                None => {}
            }
        }
        let mut state = lock(&self.state);
        // A process that was forked as a signal came has missed it.
        if state.timed_out || state.was_interrupted {
            _ = killpg(self.processes[0], Signal::SIGKILL);
        }
        let status = self.reap();
        state.status = Some(if state.timed_out { TIMED_OUT } else { status });
        (state.collected, state.overflows) = (collected, overflows);
        drop(state);
        drop(lock(&self.bell.0));
        self.bell.1.notify_all();
    }

    /// The status of the last process that failed. One whose reader has gone has not.
    fn reap(&self) -> i32 {
        let statuses = self.processes.iter().rev();
        let statuses = Vec::from_iter(statuses.map(|&child| spawn::await_end(child, true)));
        let is_failure = |&(index, &status): &(usize, &i32)| {
            status != 0 && (index == 0 || status != 128 + libc::SIGPIPE)
        };
        let failure = statuses.iter().enumerate().find(is_failure);
        failure.map_or(0, |(_, &status)| status)
    }

    pub(crate) fn status(&self) -> Option<i32> {
        lock(&self.state).status
    }

    pub(crate) fn timed_out(&self) -> bool {
        lock(&self.state).timed_out
    }

    /// Gives `take` what a job that has ended wrote to a stream, and frees that if it succeeds.
    pub(crate) fn take_collected<T, E>(
        &self,
        stream: usize,
        take: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Result<T, E>, Overflow> {
        let mut state = lock(&self.state);
        state.overflows[stream].map_or(Ok(()), Err)?;
        let bytes = &mut state.collected[stream];
        Ok(take(bytes).inspect(|_| *bytes = Vec::new()))
    }

    pub(crate) fn signal(&self, signal: Signal) {
        let mut state = lock(&self.state);
        if state.status.is_some() {
            return;
        }
        state.was_signalled = true;
        match self.processes.first() {
            Some(&leader) if self.is_group => _ = killpg(leader, signal),
            _ => (self.processes.iter()).for_each(|&child| _ = kill(child, signal)),
        }
    }
}

impl Drop for Job {
    /// Only a job that failed to start is dropped before it has ended.
    fn drop(&mut self) {
        if self.status().is_none() {
            self.signal(Signal::SIGKILL);
            self.reap();
        }
    }
}

impl Bell {
    fn wait_until(&self, time: Duration, is_done: impl Fn() -> bool) -> bool {
        drop((self.1).wait_timeout_while(lock(&self.0), time, |_| !is_done()));
        is_done()
    }

    /// Has the time of every job run out now, since nothing would enforce its limit after our end.
    pub(crate) fn expire_limits(&self) {
        let jobs = Vec::from_iter(lock(&self.0).iter().filter_map(Weak::upgrade));
        jobs.iter().for_each(|job| job.expire());
        self.wait_until(GRACE, || jobs.iter().all(|job| job.status().is_some()));
        jobs.iter().for_each(|job| job.signal(Signal::SIGKILL));
    }

    /// Waits until one of the jobs has ended, the time has passed or the program is interrupted.
    /// An interrupt ends the jobs too, since it may not have come from their terminal.
    pub(crate) fn wait(&self, jobs: &[&Job], time: Duration) {
        let (start, has_ended) = (Instant::now(), |job: &&Job| job.status().is_some());
        (jobs.iter()).for_each(|job| job.may_stretch.store(true, Relaxed));
        while !crate::interrupt::is_pending() {
            let left = time.saturating_sub(start.elapsed());
            if self.wait_until(left.min(PATIENCE), || jobs.iter().any(has_ended)) || left.is_zero()
            {
                return;
            }
        }
        for job in jobs.iter().filter(|job| job.is_group) {
            lock(&job.state).was_interrupted = true;
            job.signal(Signal::SIGINT);
        }
        self.wait_until(INTERRUPT_GRACE, || jobs.iter().all(has_ended));
        jobs.iter().for_each(|job| job.signal(Signal::SIGTERM));
    }
}
