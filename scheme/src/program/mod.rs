//! The `mscheme` command: its options, scripts, the REPL, and how it ends.

#[allow(unsafe_code)]
mod executable;
#[allow(unsafe_code)]
mod memory;
mod options;
mod repl;
mod report;
#[allow(unsafe_code)]
mod signals;
mod tools;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use self::memory::Allocator;
use self::options::{Expression, Options};
pub(crate) use self::report::Report;
use crate::bundle::Bundle;
use crate::debug::{self, Debugger};
use crate::expand::{self, NamespaceId};
use crate::heap::{Error, Failure, Result, Value};
use crate::machine::{Machine, Sources};
use crate::native::Native;
use crate::port::PortError;
use crate::read::{Located, SourceText};
use crate::{os, primitives};

/// The status after an uncaught error: `EX_SOFTWARE` of `sysexits.h`.
const FAILED: u8 = 70;

/// The status that shells give a program that Ctrl-C killed.
const INTERRUPTED: u8 = 128 + libc::SIGINT as u8;

/// Address space for the stack, of which only the deepest code touches much. The expander and the
/// compiler recurse over code, as far as the expander's limit on nesting.
const STACK_SIZE: usize = 256 << 20;

const START_SLIB: &str = "(import (only (mscheme slib) start-slib)) (start-slib)";

/// Runs the `mscheme` command on this process's arguments.
pub fn main() -> ExitCode {
    let (options, carried) = match executable::carried() {
        Ok(None) => (Options::parse(std::env::args_os()), Bundle::Absent),
        Ok(Some((bundle, made_by))) => (Options::of_bundle(made_by), bundle),
        Err(error) => return complain(&format!("cannot read this bundle: {error}")).into(),
    };
    if let Some(fuzz) = options.fuzz {
        let status = fuzz.run().map(|alike| u8::from(!alike));
        return status
            .unwrap_or_else(|error| complain(&error.to_string()))
            .into();
    }
    memory::spare_address_space();
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    match thread.spawn(move || run(&options, carried)) {
        Ok(worker) => {
            os::leave_signals_to_other_threads();
            worker.join().map_or(ExitCode::FAILURE, ExitCode::from)
        }
        Err(error) => complain(&format!("cannot make a stack: {error}")).into(),
    }
}

fn complain(message: &str) -> u8 {
    report::print(&format!("mscheme: {message}\n"));
    FAILED
}

fn run(options: &Options, carried: Bundle) -> u8 {
    let vm = match crate::system::start(&options.settings) {
        Ok(vm) => memory::install(vm),
        Err(error) => return complain(&error.to_string()),
    };
    vm.sources.bundle = carried;
    vm.sources.folds_case = options.folds_case;
    vm.catch_interrupts();
    signals::catch();
    vm.parts.get_mut::<primitives::State>().command_line = options.command_line();
    let script_folder = options.script.as_deref().and_then(Path::parent);
    let search_path = &mut vm.parts.get_mut::<expand::State>().search_path;
    search_path.before = options.libraries_before.clone();
    search_path.after = Vec::from_iter(script_folder.map(PathBuf::from));
    search_path.after.push(PathBuf::new());
    search_path.after.dedup();
    search_path.follow_link(options.script.as_deref());
    search_path
        .after
        .extend_from_slice(&options.libraries_after);

    if let Some((output, script)) = options.bundle.as_ref().zip(options.script.as_ref()) {
        let outcome = write_bundle(vm, script, output);
        return finish(vm, outcome);
    }
    let outcome = match (&options.script, &options.profile) {
        (Some(script), _) if options.checks => {
            open_script(vm, script).and_then(|source| tools::check(vm, source))
        }
        (_, Some(picture)) => run_profiled(vm, options, picture.as_deref()),
        _ => run_program(vm, options),
    };
    finish(vm, outcome)
}

/// Runs what the command line names, and then the REPL if it is wanted.
fn run_program(vm: &mut Machine, options: &Options) -> Result<()> {
    if options.debugs {
        vm.debugging.keeps_variables_of = Sources::All;
    }
    let session = (options.wants_repl() || options.debugs).then(|| repl::Session::begin(vm));
    let outcome = run_batch(vm, options);
    let has_stopped = matches!(&outcome, Err(error) if !matches!(*error.0, Failure::Exit(_)));
    match session.filter(|_| options.wants_repl() || has_stopped) {
        Some(session) => session.run(vm, outcome),
        None => outcome,
    }
}

/// The profile is kept however the program ends.
fn run_profiled(vm: &mut Machine, options: &Options, picture: Option<&Path>) -> Result<()> {
    tools::start_profile(vm, picture, options.script.as_deref())?;
    let outcome = run_program(vm, options);
    let profile = debug::stop_profile(vm).unwrap_or_default();
    _ = vm.ports.standard_output().flush();
    match (
        tools::save_profile(&profile, picture, &options.command_line().join(" ")),
        outcome,
    ) {
        (Err(error), Err(earlier)) if matches!(*earlier.0, Failure::Exit(_)) => Err(error),
        (saved, outcome) => outcome.and(saved),
    }
}

fn open_script(vm: &mut Machine, path: &Path) -> Result<SourceText> {
    match path.as_os_str() == "-" {
        true => SourceText::standard_input(&mut vm.ports, &mut vm.sources),
        false => SourceText::open(&mut vm.ports, &mut vm.sources, path),
    }
}

fn write_bundle(vm: &mut Machine, script: &Path, output: &Path) -> Result<()> {
    vm.sources.bundle = Bundle::collecting();
    let source = open_script(vm, script)?;
    expand::look_ahead(vm, source.id, true);
    let fault = match expand::rehearse_source(vm, source) {
        Err(error) if matches!(*error.0, Failure::Exit(_)) => "a macro has called exit".to_owned(),
        Err(error) => return Err(error),
        Ok(()) => match executable::write(output, &vm.sources.bundle) {
            Ok(()) => return Ok(()),
            Err(error) => crate::port::describe(&error),
        },
    };
    Err(Error::new(format!("cannot write {output:?}: {fault}"), &[]))
}

/// Runs the expressions on the command line, and then the script.
fn run_batch(vm: &mut Machine, options: &Options) -> Result<()> {
    let script = options.script.as_ref().map(|path| open_script(vm, path));
    if options.starts_slib {
        let source = SourceText::new(&mut vm.sources, "--slib", START_SLIB.into());
        run_file(vm, source, false)?;
    }
    for (index, Expression { text, prints }) in options.expressions.iter().enumerate() {
        let flag = if *prints { "-p" } else { "-e" };
        let name = match index {
            0 => flag.to_owned(),
            _ => format!("{flag}#{}", index + 1),
        };
        let mut source = SourceText::new(&mut vm.sources, &name, text.clone());
        expand::look_ahead(vm, source.id, false);
        while let Some(code) = source.read(&mut vm.heap)? {
            let value = evaluate(vm, &code)?;
            if *prints {
                repl::print_values(vm, value)?;
            }
        }
    }
    script.map_or(Ok(()), |script| {
        run_file(vm, script?, !options.wants_repl())
    })
}

/// A file that `is_whole_program` sees only its imports, if it starts with any.
fn run_file(vm: &mut Machine, source: SourceText, is_whole_program: bool) -> Result<()> {
    expand::look_ahead(vm, source.id, is_whole_program);
    run_forms(vm, source)
}

/// If one fails, the debugger may yet go on with the rest.
fn run_forms(vm: &mut Machine, mut source: SourceText) -> Result<()> {
    while let Some(code) = expand::next_form(vm, &mut source)? {
        if let Err(error) = evaluate(vm, &code) {
            Debugger::of_mut(vm).unfinished = vm.debugging.is_on.then_some(source);
            return Err(error);
        }
    }
    Ok(())
}

pub(crate) fn evaluate(vm: &mut Machine, code: &Located) -> Result<Value> {
    let thunk = expand::compile_form(vm, code, NamespaceId::PROGRAM);
    let result = thunk.and_then(|thunk| vm.call_form(thunk, &[]));
    result.map_err(|error| report::within_form(error, code.position))
}

/// Flushes all output, reports what went wrong, and chooses the exit status.
fn finish(vm: &mut Machine, outcome: Result<()>) -> u8 {
    let is_interrupted = matches!(&outcome, Err(error) if matches!(*error.0, Failure::Interrupt));
    if is_interrupted {
        _ = vm.poll();
        vm.ports.hurry();
    }
    let flushed = vm.ports.flush_all();
    if let Some(bell) = &vm.parts.get::<primitives::State>().bell {
        bell.expire_limits();
    }
    let mut status = match outcome.map_err(|Error(failure)| *failure) {
        Ok(()) => vm.parts.get::<primitives::State>().has_failed_tests.into(),
        Err(Failure::Exit(status)) => status as u8,
        Err(Failure::Interrupt) => INTERRUPTED,
        Err(failure) => {
            report::print(&Report::of(vm, failure).render(vm, usize::MAX));
            FAILED
        }
    };
    match flushed {
        Err((_, PortError::Interrupted)) => status = INTERRUPTED,
        Err((name, error)) if !error.is_broken_pipe() => {
            status = complain(&format!("cannot write to {name}: {error}"));
        }
        _ => {}
    }
    vm.heap.collector().report();
    vm.parts.get::<Native>().report();
    signals::end_if_asked();
    status
}
