//! Starting, waiting for and signalling other programs. `lib/process.scm` checks the options.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::Signal;

use super::clock::seconds;
use super::descriptors::{PortType, adopt_file, file_of, take_unread};
use super::{checked, name};
use crate::heap::{Error, Foreign, Heap, Result, Value, poll};
use crate::machine::{Machine, primitives};
use crate::port::Buffering;
use crate::primitives::file::opened;
use crate::primitives::port::object;
use crate::primitives::{State, argument};
use crate::process::{Job, MOST_COLLECTED, Overflow, Plan, Sink, Source};

primitives! {
    &mut Machine;
    /// Starts a pipeline, perhaps waits, and gives the job and a port or #f for each of its three streams.
    "%start-job"(who: Symbol, commands: List, input: Any, output: Any, errors: Any, directory: Any,
        environment: List, seconds: Any, waits: Any) [fails, allocates, sees_stack] => on_behalf;
    /// Waits until one of a list of jobs has ended, or for at most some seconds.
    "%posix:process-wait"(jobs: List, seconds: Any) [fails] => wait;
    /// The status of a job that has ended, or #f.
    "%job-status"(job: Any) [fails] => |vm, a| {
        let status = job(&vm.heap, a[0])?.status();
        Ok(status.map_or(Value::FALSE, |status| Value::fixnum(status.into())))
    };
    /// The number of a job's last process, and whether it has run out of time.
    "%job-facts"(job: Any) [fails, allocates] => |vm, a| {
        let job = job(&vm.heap, a[0])?;
        let last = job.processes.last().map_or(0, |pid| pid.as_raw());
        Ok(vm.heap.cons(Value::fixnum(last.into()), job.timed_out().into()))
    };
    /// Takes what a job has written to its output (0) or its errors (1), as text or as bytes.
    "%job-collected"(job: Any, stream: Index, is_text: Any) [fails, allocates] => collected;
    /// Sends a job a signal.
    "%posix:process-kill"(job: Any, signal: Any) [fails] => |vm, a| {
        job(&vm.heap, a[0])?.signal(signal(&vm.heap, a[1])?);
        Ok(Value::UNSPECIFIED)
    };
}

impl Foreign for Arc<Job> {
    fn type_name(&self) -> &'static str {
        "job"
    }
}

fn job(heap: &Heap, value: Value) -> Result<&Job> {
    let job = value.as_foreign::<Arc<Job>>(heap);
    Ok(job.ok_or_else(|| Error::expected("a job", value))?)
}

fn items(list: Value) -> Result<Vec<Value>> {
    (list.list_to_vec()).ok_or_else(|| Error::expected("a list", list))
}

fn is(value: Value, name: &str) -> bool {
    value.as_symbol().is_some_and(|it| it.is_named(name))
}

fn is_pipe(stream: Value) -> bool {
    is(stream, "pipe") || is(stream, "binary-pipe")
}

fn source(vm: &mut Machine, input: Value) -> Result<Source> {
    Ok(if !input.is_true() {
        Source::Inherited
    } else if is_pipe(input) {
        Source::Pipe
    } else if let Some(bytes) = input.as_bytevector() {
        Source::Data(bytes.bytes(&vm.heap).to_vec(), None)
    } else if input.as_string().is_some() {
        Source::Data(argument::name(&vm.heap, input)?.into_encoded_bytes(), None)
    } else {
        let file = file_of(vm, input)?;
        Source::Data(take_unread(vm, input)?, file)
    })
}

fn sink(vm: &mut Machine, output: Value) -> Result<Sink> {
    Ok(match output.as_symbol() {
        Some(_) if is_pipe(output) => Sink::Pipe,
        Some(_) => Sink::Collected,
        None => file_of(vm, output)?.map_or(Sink::Collected, Sink::File),
    })
}

fn plan(vm: &mut Machine, arguments: &[Value]) -> Result<Plan> {
    let &[
        commands,
        input,
        output,
        errors,
        directory,
        environment,
        limit,
        _,
    ] = arguments
    else {
        unreachable!("the row has these parameters");
    };
    let heap = &vm.heap;
    let text = |value| argument::name(heap, value);
    let optional = |value: Value| value.is_true().then(|| text(value)).transpose();
    let words = |command| items(command)?.into_iter().map(text).collect();
    let variable = |entry| {
        let entry = argument::pair(entry)?;
        Ok((text(entry.car())?, optional(entry.cdr())?))
    };
    if let Some(path) = optional(directory)? {
        checked(
            fs::metadata(std::path::Path::new(&path).join(".")),
            &[directory],
        )?;
    }
    Ok(Plan {
        commands: items(commands)?
            .into_iter()
            .map(words)
            .collect::<Result<_>>()?,
        directory: optional(directory)?.map(Into::into),
        environment: items(environment)?
            .into_iter()
            .map(variable)
            .collect::<Result<_>>()?,
        time_limit: limit.is_true().then(|| seconds(limit)).transpose()?,
        output: sink(vm, output)?,
        errors: (!is(errors, "output"))
            .then(|| sink(vm, errors))
            .transpose()?,
        input: source(vm, input)?,
    })
}

fn on_behalf(vm: &mut Machine, arguments: &[Value]) -> Result {
    let who = argument::symbol(arguments[0])?;
    start(vm, &arguments[1..]).map_err(|error| error.with_who(who.name(&vm.heap).to_owned()))
}

fn start(vm: &mut Machine, arguments: &[Value]) -> Result {
    let plan = plan(vm, arguments)?;
    vm.ports.salvage();
    poll()?;
    let bell = vm.parts.get_mut::<State>().bell.get_or_insert_default();
    let (started, program) = match Job::start(plan, bell) {
        Ok(started) => (Ok(started), Value::FALSE),
        Err((error, program)) => (Err(error), name(&vm.heap, program)),
    };
    // What has been taken from an input port would not be there for a second try.
    let (job, pipes) = match object(&vm.heap, arguments[1]) {
        Ok(_) => checked(started, &[program])?,
        Err(_) => opened(vm, started, program)?,
    };
    // An interrupt between the start and a later wait would leave the job running.
    if let Some(bell) = vm
        .parts
        .get::<State>()
        .bell
        .as_ref()
        .filter(|_| arguments[7].is_true())
    {
        bell.wait(&[&job], Duration::MAX);
        poll()?;
    }
    let mut results = vec![vm.heap.foreign(job)];
    for (index, pipe) in pipes.into_iter().enumerate() {
        let kind = PortType {
            reads: index > 0,
            writes: index == 0,
            is_text: is(arguments[1 + index], "pipe"),
            buffering: Buffering::Line,
            carries_names: true,
        };
        results.push(match pipe {
            Some(pipe) => adopt_file(vm, pipe, kind, "a pipe")?,
            None => Value::FALSE,
        });
    }
    Ok(vm.heap.values(&results))
}

fn wait(vm: &mut Machine, arguments: &[Value]) -> Result {
    let limit = arguments[1].is_true().then(|| seconds(arguments[1]));
    let limit = limit.unwrap_or(Ok(Duration::MAX))?;
    let jobs = items(arguments[0])?.into_iter();
    let jobs: Result<Vec<_>> = jobs.map(|value| job(&vm.heap, value)).collect();
    if let Some(bell) = &vm.parts.get::<State>().bell {
        bell.wait(&jobs?, limit);
    }
    poll().map(|()| Value::UNSPECIFIED)
}

fn collected(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (heap, stream) = (&vm.heap, argument::index(arguments[1], 2)?);
    let take = |bytes: &[u8]| match arguments[2].is_true() {
        true => heap.make_string_from(&crate::posix::text_of(bytes)),
        false => Ok(heap
            .make_bytevector(bytes.len(), |index| bytes[index])?
            .into()),
    };
    let taken = job(heap, arguments[0])?.take_collected(stream, take);
    taken.unwrap_or_else(|overflow| {
        let message = match overflow {
            Overflow::Limit => format!("the program wrote more than {} MB", MOST_COLLECTED >> 20),
            Overflow::Memory => "out of memory for what the program wrote".to_owned(),
        };
        Err(Error::new(message, &[]).with_who("process-wait"))
    })
}

fn signal(heap: &Heap, value: Value) -> Result<Signal> {
    let signal = match (value.as_symbol(), value.as_fixnum()) {
        (Some(name), _) => {
            let name = name.name(heap).to_ascii_uppercase();
            format!("SIG{}", name.trim_start_matches("SIG"))
                .parse()
                .ok()
        }
        (_, number) => number.and_then(|n| Signal::try_from(i32::try_from(n).ok()?).ok()),
    };
    signal.ok_or_else(|| Error::expected("a signal, such as term or 9", value))
}
