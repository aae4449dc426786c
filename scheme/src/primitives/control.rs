//! What `lib/control.scm` is built on: `apply`, values, error objects and `exit`.

use smallvec::SmallVec;

use crate::heap::{Condition, Error, ErrorKind, Failure, Heap, Result, Value};
use crate::machine::{Machine, primitives};

primitives! {
    &mut Machine;
    /// Calls procedure with the arguments, of which the last is a list of more.
    "apply"(procedure: Procedure, argument: Any, ..more: Any)
        [fails, runs_scheme, inline(Rule::Control(Op::Apply))] => spread_list;
    /// Calls procedure with what another has returned.
    "%apply-values"(procedure: Procedure, values: Any)
        [fails, runs_scheme, inline(Rule::Control(Op::ApplyValues))] => spread_values;
    /// Calls procedure with a procedure that returns from this call, any number of times.
    "call-with-current-continuation"(procedure: Procedure)
        [fails, allocates, runs_scheme, sees_stack, inline(Rule::Control(Op::CallCc))]
        => |_, a| Err(Error::expected("a procedure", a[0]));
    /// Returns all of its arguments.
    "values"(..obj: Any) [allocates, inline(Rule::Construct(Kind::Values))]
        => |vm, a| Ok(vm.heap.values(a));
    /// The list of the dynamic-winds that have been entered.
    "%winds"() [native(Read(Register::Winds))] => |vm, _| Ok(vm.registers().winds);
    /// The list of exception handlers.
    "%handlers"() [native(Read(Register::Handlers))] => |vm, _| Ok(vm.registers().handlers);
    /// Replaces that list, and gives the old one.
    "%set-winds!"(winds: List) [native(Swap(Register::Winds))]
        => |vm, a| Ok(std::mem::replace(&mut vm.registers_mut().winds, a[0]));
    /// Replaces that list, and gives the old one.
    "%set-handlers!"(handlers: List) [native(Swap(Register::Handlers))]
        => |vm, a| Ok(std::mem::replace(&mut vm.registers_mut().handlers, a[0]));
    /// Names the procedure that runs the thunks of dynamic-wind.
    "%set-rewind!"(procedure: Procedure) []
        => |vm, a| Ok(std::mem::replace(&mut vm.registers_mut().rewind, a[0]));
    /// Names the procedure that raises the system's errors.
    "%set-raise!"(procedure: Procedure) []
        => |vm, a| Ok(std::mem::replace(&mut vm.registers_mut().raise, a[0]));
    /// Returns value, or raises an error with the irritants if it is #f.
    "assert"(value: Any, ..irritant: Any) [fails] => |_, a| match a {
        [Value::FALSE, irritants @ ..] => Err(Error::new("assertion failed", irritants)),
        _ => Ok(a[0]),
    };
    /// Raises the error of a match that has no clause for a value.
    "%match-failure"(value: Any) [fails]
        => |_, a| Err(Error::new("no pattern matches", a).with_who("match"));
    /// Ends the run with an object that no handler is left for.
    "%uncaught"(obj: Any) [fails, sees_stack] => |vm, a| Err(vm.uncaught(a[0]));
    /// An error object with the position of the newest call. See heap/condition.rs for its type.
    "%make-error"(who: Any, message: Any, irritants: List, named_type: Any) [allocates, sees_stack]
        => |vm, a| Ok(vm.heap.typed_error(a[3], [a[0], a[1], a[2]], vm.current_position()));
    /// Whether obj is an error object.
    "error-object?" | "error?"(obj: Any) [predicate] => is_error_object;
    /// Whether obj is an error that read raised.
    "read-error?"(obj: Any) [predicate, allocates] => |vm, a| has_kind(&vm.heap, a[0], ErrorKind::Read);
    /// Whether obj is an error from opening, reading or writing a file.
    "file-error?"(obj: Any) [predicate, allocates] => |vm, a| has_kind(&vm.heap, a[0], ErrorKind::File);
    /// Whether obj is the error of a recursion that is too deep.
    "%runaway?"(obj: Any) [predicate]
        => |_, a| Ok(a[0].as_condition().is_some_and(|it| it.kind() == ErrorKind::Runaway).into());
    /// The message of an error object.
    "error-object-message"(error: Error) [fails, allocates] => message;
    /// The list of the values that an error object is about.
    "error-object-irritants"(error: Error) [fails, allocates]
        => |vm, a| Ok(error_object(&vm.heap, a[0])?.irritants());
    /// Runs the outstanding after thunks, and ends the program.
    "exit"([status: Any]) [fails] => |_, a| Err(exit(a));
    /// Ends the program without running any after thunk.
    "emergency-exit"([status: Any]) [fails] => |vm, a| {
        vm.skips_winds = true;
        Err(exit(a))
    };
    /// What show-stack prints.
    "%describe-stack"() [allocates, sees_stack] => |vm, _| Ok(vm.heap.string(&vm.describe_stack(1)));
}

/// Buffers the call that `apply` makes.
fn spread_list(vm: &mut Machine, args: &[Value]) -> Result {
    let (leading, list) = (&args[..args.len() - 1], args[args.len() - 1]);
    if args[0].as_procedure().is_none() {
        return Err(Error::expected("a procedure", args[0]));
    }
    let rest = (list.list_to_vec()).ok_or_else(|| Error::expected("a list", list))?;
    // The callee may gather its arguments again, and does not ask for room.
    super::list::ensure_pairs(&vm.heap, rest.len())?;
    vm.buffer_call(&[leading, &rest]);
    Ok(Value::UNSPECIFIED)
}

fn spread_values(vm: &mut Machine, args: &[Value]) -> Result {
    let values = args[1]
        .as_values()
        .map_or(&args[1..], |all| all.items(&vm.heap));
    let values = SmallVec::<[Value; 8]>::from_slice(values);
    vm.buffer_call(&[&args[..1], &values]);
    Ok(Value::UNSPECIFIED)
}

fn is_error_object(vm: &mut Machine, args: &[Value]) -> Result {
    let is_simple = || args[0].as_simple_condition(&vm.heap).is_some();
    Ok((args[0].as_condition().is_some() || is_simple()).into())
}

fn has_kind(heap: &Heap, value: Value, kind: ErrorKind) -> Result {
    Ok((value
        .to_error_object(heap)
        .is_some_and(|error| error.kind() == kind))
    .into())
}

fn error_object(heap: &Heap, value: Value) -> Result<Condition> {
    (value.to_error_object(heap)).ok_or_else(|| Error::expected("an error object", value))
}

/// The name of a built-in procedure that failed is part of the message.
fn message(vm: &mut Machine, args: &[Value]) -> Result {
    let error = error_object(&vm.heap, args[0])?;
    match (error.who().as_symbol(), error.message().as_string()) {
        (Some(who), Some(text)) if error.is_from_system() => {
            vm.heap
                .make_string_from(&format!("{}: {}", who.name(&vm.heap), text.text(&vm.heap)))
        }
        _ => Ok(error.message()),
    }
}

/// Only `#t` and zero are success. The system keeps eight bits of any other integer.
fn exit(args: &[Value]) -> Error {
    let status = match args.first().map(|&value| (value, value.as_fixnum())) {
        None | Some((Value::TRUE, _) | (_, Some(0))) => 0,
        Some((_, integer)) => integer.map_or(1, |status| (status as i32 & 0xff).max(1)),
    };
    Failure::Exit(status).into()
}
