//! The library's public face: a Scheme system inside a Rust program.

mod value;

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use self::value::Owner;
pub use self::value::{Object, Value};
use crate::expand::{self, NamespaceId};
use crate::heap::{self, Foreign};
use crate::machine::{self, Failure, Machine, Settings};
use crate::primitives::Primitive;
use crate::program::{self, Report};
use crate::read::SourceText;

/// A Scheme system with its own heap and global variables. It stays on the thread that made it,
/// and any number may exist.
///
/// Programs see all that the REPL does, files included. How deeply their source may nest depends on
/// the thread's stack; how deeply they may recurse depends only on the heap. The heap may grow to
/// half of the available memory. Standard input and output are the process's, and Ctrl-C is left to
/// the host.
pub struct Scheme {
    vm: Machine,
    owner: Owner,
}

/// Why Scheme code did not return. It displays as the report that `mscheme` would print.
#[derive(Clone)]
pub struct Error {
    report: String,
    exit_status: Option<i32>,
}

type Function = dyn Fn(&[Value]) -> Result<Value, Box<dyn std::error::Error>>;

struct HostFunction {
    function: Box<Function>,
    owner: Owner,
}

impl Foreign for HostFunction {
    fn type_name(&self) -> &'static str {
        "rust-function"
    }
}

static CALL_HOST: Primitive = Primitive::at_least("%call-host", 0, call_host);

impl Scheme {
    /// Starts a system with the default collector.
    ///
    /// # Errors
    /// If the memory for a heap cannot be reserved.
    pub fn new() -> Result<Scheme, Error> {
        let vm = Machine::new(&Settings::default()).map_err(Error::new)?;
        let owner = Rc::new(());
        Ok(Scheme { vm, owner })
    }

    /// Evaluates the forms of `source` in order, and returns the value of the last.
    ///
    /// # Errors
    /// If a form cannot be read or compiled, raises something that it does not handle, or calls
    /// `exit`. The forms before it have had their effects, and the system remains usable.
    pub fn eval(&mut self, source: &str) -> Result<Value, Error> {
        self.run(|vm, _| {
            let mut source = SourceText::snippet(vm, "eval", source.into());
            let mut last = heap::Value::UNSPECIFIED;
            while let Some(code) = source.read(vm)? {
                last = program::evaluate(vm, &code)?;
            }
            Ok(last)
        })
    }

    /// Calls a procedure that Scheme has returned.
    ///
    /// # Errors
    /// As for [`eval`](Self::eval), and if an [`Object`] belongs to another system.
    pub fn call(&mut self, procedure: &Value, arguments: &[Value]) -> Result<Value, Error> {
        self.run(|vm, owner| {
            let procedure = procedure.to_scheme(vm, owner)?;
            let arguments = value::all_to_scheme(arguments, vm, owner)?;
            vm.call(procedure, &arguments)
        })
    }

    /// Defines a global variable.
    ///
    /// # Errors
    /// If an [`Object`] belongs to another system.
    pub fn define(&mut self, name: &str, value: &Value) -> Result<(), Error> {
        self.define_as(name, |vm, owner| value.to_scheme(vm, owner))
    }

    /// Defines a procedure that calls `function` with a number of arguments within `arity`,
    /// which is `0..=usize::MAX` for any number. An error that it returns, or a panic, is raised as
    /// an error object, which `guard` can catch.
    ///
    /// # Errors
    /// If the heap is exhausted.
    pub fn define_function(
        &mut self,
        name: &str,
        arity: RangeInclusive<usize>,
        function: impl Fn(&[Value]) -> Result<Value, Box<dyn std::error::Error>> + 'static,
    ) -> Result<(), Error> {
        self.define_as(name, |vm, owner| {
            let (function, owner) = (Box::new(function), Rc::clone(owner));
            let state = vm.foreign(HostFunction { function, owner });
            Ok(vm.primitive_closure(name, arity, &CALL_HOST, state))
        })
    }

    fn define_as(
        &mut self,
        name: &str,
        make: impl FnOnce(&mut Machine, &Owner) -> machine::Result,
    ) -> Result<(), Error> {
        let define = |vm: &mut Machine, owner: &Owner| {
            let value = make(vm, owner)?;
            expand::define_global(vm, name, NamespaceId::PROGRAM).set(vm, value);
            Ok(heap::Value::UNSPECIFIED)
        };
        self.run(define).map(drop)
    }

    /// Does something that may run Scheme code, and flushes what that has written.
    fn run(
        &mut self,
        action: impl FnOnce(&mut Machine, &Owner) -> machine::Result,
    ) -> Result<Value, Error> {
        let vm = &mut self.vm;
        let outcome = action(vm, &self.owner);
        let flushed = vm.ports.flush_all();
        match (outcome.map_err(|error| *error.0), flushed) {
            (Ok(value), Ok(())) => Ok(Value::from_scheme(value, vm, &self.owner)),
            (Ok(_), Err((name, error))) => {
                Err(Error::new(format!("cannot write to {name}: {error}")))
            }
            (Err(Failure::Exit(status)), _) => Err(Error {
                report: format!("the program exited with status {status}"),
                exit_status: Some(status),
            }),
            (Err(failure), _) => Err(Error::new(Report::of(vm, failure).render_plain(vm))),
        }
    }
}

fn call_host(vm: &mut Machine, arguments: &[heap::Value]) -> machine::Result {
    let procedure = vm.buffered_call()[0].as_procedure();
    let procedure = procedure.expect("the buffer begins with the procedure");
    let host = procedure.free(0).as_foreign::<HostFunction>();
    let host = host.expect("the procedure holds its function");
    let convert = |&argument| Value::from_scheme(argument, vm, &host.owner);
    let arguments: Vec<Value> = arguments.iter().map(convert).collect();
    let result = match panic::catch_unwind(AssertUnwindSafe(|| (host.function)(&arguments))) {
        Ok(Ok(value)) => value.to_scheme(vm, &host.owner),
        Ok(Err(error)) => Err(machine::Error::new(error.to_string(), &[])),
        Err(_) => Err(machine::Error::new("the Rust function panicked", &[])),
    };
    result.map_err(|error| error.with_who(procedure.name().unwrap_or_default()))
}

impl Error {
    fn new(report: impl fmt::Display) -> Error {
        Error {
            report: report.to_string().trim_end().to_owned(),
            exit_status: None,
        }
    }

    /// The status, if the program called `exit`. The process goes on.
    pub fn exit_status(&self) -> Option<i32> {
        self.exit_status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// The same as `Display`, so that `unwrap` shows a readable report.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

impl std::error::Error for Error {}
