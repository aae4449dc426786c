//! The system interface (R7RS 6.14): the command line, the environment and clocks.

use std::env;
use std::sync::OnceLock;
use std::time::{Instant, SystemTime};

use super::{State, argument};
use crate::heap::{Error, Result, Value};
use crate::machine::{Machine, primitives};

primitives! {
    &mut Machine;
    /// A new symbol that is the same as no other.
    "gensym"([prefix: Name]) [fails, allocates] => gensym;
    /// A list of the script's name and its arguments.
    "command-line"() [allocates] => command_line;
    /// The value of an environment variable, or #f.
    "get-environment-variable" | "getenv"(name: String) [fails, allocates] => environment_variable;
    /// An association list of the environment variables.
    "get-environment-variables"() [allocates] => environment_variables;
    /// The seconds since 1970 began, in POSIX time.
    "current-second"() [allocates] => current_second;
    /// Microseconds on a clock that never goes back.
    "current-jiffy"() [allocates] => current_jiffy;
    /// The number of jiffies in a second.
    "jiffies-per-second"() [] => |_, _| Ok(Value::fixnum(1_000_000));
    /// Makes the script's exit status tell of a failed test.
    "%note-failed-test"() [] => |vm, _| {
        vm.parts.get_mut::<State>().has_failed_tests = true;
        Ok(Value::UNSPECIFIED)
    };
    /// The file and the line of this call as a pair, or #f.
    "%source-place"() [allocates, sees_stack] => source_place;
    /// Where an error object was made, as file:line:column, or #f.
    "%error-location"(obj: Any) [allocates] => error_location;
}

fn command_line(vm: &mut Machine, _: &[Value]) -> Result {
    let words: Vec<Value> = vm
        .parts
        .get::<State>()
        .command_line
        .clone()
        .iter()
        .map(|word| vm.heap.string(word))
        .collect();
    Ok(vm.heap.list(&words))
}

fn environment_variable(vm: &mut Machine, arguments: &[Value]) -> Result {
    let value = env::var_os(argument::name(&vm.heap, arguments[0])?);
    Ok(value.map_or(Value::FALSE, |value| super::posix::name(&vm.heap, value)))
}

fn environment_variables(vm: &mut Machine, _: &[Value]) -> Result {
    let mut entries = Vec::new();
    for (name, value) in env::vars_os() {
        let [name, value] = [name, value].map(|text| super::posix::name(&vm.heap, text));
        entries.push(vm.heap.cons(name, value));
    }
    Ok(vm.heap.list(&entries))
}

fn current_second(vm: &mut Machine, _: &[Value]) -> Result {
    Ok(vm.heap.flonum(
        SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs_f64(),
    ))
}

/// Microseconds on a clock that never goes back.
fn current_jiffy(vm: &mut Machine, _: &[Value]) -> Result {
    static EPOCH: OnceLock<Instant> = OnceLock::new();
    Ok(vm
        .heap
        .integer(EPOCH.get_or_init(Instant::now).elapsed().as_micros() as i64))
}

/// The file and the line of this call as a pair, or `#f`. In a system macro, that is its use.
fn source_place(vm: &mut Machine, _: &[Value]) -> Result {
    let position = vm.current_position();
    let Some(file) = vm.sources.name(position.source()).map(str::to_owned) else {
        return Ok(Value::FALSE);
    };
    let file = vm.heap.string(&file);
    Ok(vm.heap.cons(file, Value::fixnum(position.line().into())))
}

/// Where an error object was made, as `file:line:column`; `#f` if that is unknown, or for any other value.
fn error_location(vm: &mut Machine, arguments: &[Value]) -> Result {
    let position = arguments[0].as_condition().map(|error| error.position());
    let location = position.and_then(|position| Some(vm.sources.locate(position)?.to_string()));
    Ok(location.map_or(Value::FALSE, |text| vm.heap.string(&text)))
}

fn gensym(vm: &mut Machine, arguments: &[Value]) -> Result {
    let prefix = match arguments.first() {
        None => "g".to_owned(),
        Some(&prefix) => (prefix.as_string().map(|text| text.text(&vm.heap)))
            .or_else(|| {
                prefix
                    .as_symbol()
                    .map(|symbol| symbol.name(&vm.heap).to_owned())
            })
            .ok_or_else(|| Error::expected("a string or a symbol", prefix))?,
    };
    vm.parts.get_mut::<State>().gensyms += 1;
    Ok(vm
        .heap
        .uninterned_symbol(&format!("{prefix}{}", vm.parts.get::<State>().gensyms)))
}
