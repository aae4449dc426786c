//! Input (R7RS 6.13.2) and output (6.13.3).

use std::ops::Range;

use super::argument;
use super::port::{self, buffer_of, errand, find, found};
use crate::heap::{Bytevector, Error, Heap, Result, Value};
use crate::machine::{Machine, primitives};
use crate::port::Content::{self, Bytes, Either, Text};
use crate::port::{InputPort, OutputPort, Port, PortError, PortId};
use crate::print::{self, Notation, Style};

primitives! {
    &mut Machine;
    /// The end-of-file object.
    "eof-object"() [] => |_, _| Ok(Value::EOF);
    /// Whether obj is the end-of-file object.
    "eof-object?"(obj: Any) [predicate, inline(Rule::Test(Test::Is(Value::EOF)))]
        => |_, a| Ok((a[0] == Value::EOF).into());
    /// Takes the next character, or gives the end-of-file object.
    "read-char"([port: TextIn]) [fails, allocates] => read_char;
    /// The next character, which stays to be read.
    "peek-char"([port: TextIn]) [fails, allocates] => peek_char;
    /// Takes the next byte, or gives the end-of-file object.
    "read-u8"([port: BytesIn]) [fails, allocates] => read_u8;
    /// The next byte, which stays to be read.
    "peek-u8"([port: BytesIn]) [fails, allocates] => peek_u8;
    /// Whether read-char would return without waiting.
    "char-ready?"([port: TextIn]) [predicate, fails, allocates]
        => |vm, a| Ok(input(vm, a.first(), Text, InputPort::is_char_ready)?.into());
    /// Whether read-u8 would return without waiting.
    "u8-ready?"([port: BytesIn]) [predicate, fails, allocates]
        => |vm, a| Ok(input(vm, a.first(), Bytes, InputPort::is_byte_ready)?.into());
    /// Takes the next datum, or gives the end-of-file object.
    "read"([port: TextIn]) [fails, allocates] => read;
    /// Takes the next line, and gives it without its end.
    "read-line"([port: TextIn]) [fails, allocates] => read_line;
    /// Takes k characters, or as many as are left.
    "read-string"(k: Count, [port: TextIn]) [fails, allocates] => read_string;
    /// Takes k bytes, or as many as are left.
    "read-bytevector"(k: Count, [port: BytesIn]) [fails, allocates] => read_bytevector;
    /// Reads bytes into bytevector, and gives their number.
    "read-bytevector!"(bytevector: Bytevector, [port: BytesIn, start: Index, end: Index])
        [fails, allocates] => read_into_bytevector;
    /// Writes obj so that read gives it back, with labels for cycles.
    "write"(obj: Any, [port: TextOut]) [fails, allocates] => |vm, a| write(vm, a, Style::Write);
    /// As write, with labels for all that is shared.
    "write-shared"(obj: Any, [port: TextOut]) [fails, allocates]
        => |vm, a| write(vm, a, Style::Shared);
    /// As write, with no labels.
    "write-simple"(obj: Any, [port: TextOut]) [fails, allocates]
        => |vm, a| write(vm, a, Style::Simple);
    /// Writes obj for people: strings and characters as they are.
    "display"(obj: Any, [port: TextOut]) [fails, allocates] => |vm, a| write(vm, a, Style::Display);
    /// Writes obj indented as code.
    "pretty-print" | "pp"(obj: Any, [port: TextOut]) [fails, allocates] => pretty_print;
    /// The written form of obj, cut at k characters.
    "%abbreviated"(obj: Any, k: Count) [fails, allocates]
        => |vm, a| vm.heap.make_string_from(&print::abbreviated(&vm.heap, a[0], argument::count(a[1])?));
    /// Ends the line.
    "newline"([port: TextOut]) [fails, allocates] => |vm, a| write_char(vm, a.first(), '\n');
    /// Ends the line unless it is empty.
    "fresh-line"([port: TextOut]) [fails, allocates] => fresh_line;
    /// Writes a character as it is.
    "write-char"(char: Char, [port: TextOut]) [fails, allocates]
        => |vm, a| write_char(vm, a.get(1), argument::character(a[0])?);
    /// Writes the characters from start up to end as they are.
    "write-string"(string: String, [port: TextOut, start: Index, end: Index]) [fails, allocates]
        => write_string;
    /// Writes a byte.
    "write-u8"(byte: Byte, [port: BytesOut]) [fails, allocates] => write_u8;
    /// Writes the bytes from start up to end.
    "write-bytevector"(bytevector: Bytevector, [port: BytesOut, start: Index, end: Index])
        [fails, allocates] => write_bytevector;
    /// Passes on what the port has buffered.
    "flush-output-port" | "flush-output" | "flush-port"([port: Out]) [fails, allocates] => flush;
}

/// The most that one call reads, in characters or bytes, so that an endless file is an error.
pub(super) const LONGEST_READ: usize = 1 << 28;

#[inline]
pub(super) fn input<T>(
    vm: &mut Machine,
    port: Option<&Value>,
    content: Content,
    action: impl FnOnce(&mut InputPort) -> std::result::Result<T, PortError>,
) -> Result<T> {
    let id = find(vm, port, true, content)?;
    let side = vm.ports.input(id);
    let outcome = action(side).map_err(|error| Error::reading(side, error));
    outcome.map_err(|error| failed_read(vm, port, id, error))
}

/// A custom port that has starved is fed, and the primitive is run again.
#[cold]
fn failed_read(vm: &mut Machine, port: Option<&Value>, id: PortId, error: Error) -> Error {
    let port = found(vm, port, true);
    match vm.ports.input(id).take_starved() {
        true => errand(vm, port, "fill"),
        false => error.about_port(port),
    }
}

/// Runs a parser, which starts again if a custom port runs dry under it.
pub(super) fn parse(
    vm: &mut Machine,
    port: Option<&Value>,
    parser: impl FnOnce(&mut Heap, &mut InputPort) -> Result,
) -> Result {
    let id = find(vm, port, true, Text)?;
    let side = vm.ports.input(id);
    let start = side.bookmark();
    parser(&mut vm.heap, side).map_err(|error| {
        vm.ports.input(id).return_if_starved(start);
        failed_read(vm, port, id, error)
    })
}

#[inline(always)]
pub(super) fn read_char(vm: &mut Machine, arguments: &[Value]) -> Result {
    let general =
        |vm: &mut _, port: Option<&_>| match buffered(vm, port, Text, InputPort::read_wide) {
            None => input(vm, port, Text, InputPort::read_char),
            wide => Ok(wide),
        };
    next(
        vm,
        arguments,
        Text,
        InputPort::read_ascii,
        general,
        Value::from,
    )
}

#[inline(always)]
pub(super) fn peek_char(vm: &mut Machine, arguments: &[Value]) -> Result {
    let general =
        |vm: &mut _, port: Option<&_>| match buffered(vm, port, Text, |port| port.peek_wide()) {
            None => input(vm, port, Text, InputPort::peek_char),
            wide => Ok(wide),
        };
    next(
        vm,
        arguments,
        Text,
        |port| port.peek_ascii(),
        general,
        Value::from,
    )
}

#[inline(always)]
pub(super) fn read_u8(vm: &mut Machine, arguments: &[Value]) -> Result {
    let general = |vm: &mut _, port: Option<&_>| input(vm, port, Bytes, InputPort::read_byte);
    next(
        vm,
        arguments,
        Bytes,
        InputPort::read_buffered_byte,
        general,
        byte,
    )
}

#[inline(always)]
pub(super) fn peek_u8(vm: &mut Machine, arguments: &[Value]) -> Result {
    let shortcut = |port: &mut InputPort| port.buffered().first().copied();
    let general = |vm: &mut _, port: Option<&_>| input(vm, port, Bytes, InputPort::peek_byte);
    next(vm, arguments, Bytes, shortcut, general, byte)
}

/// Reads or peeks at one thing: by `shortcut` if that can, or else by `general`.
#[inline(always)]
fn next<T>(
    vm: &mut Machine,
    arguments: &[Value],
    content: Content,
    shortcut: impl FnOnce(&mut InputPort) -> Option<T>,
    general: impl FnOnce(&mut Machine, Option<&Value>) -> Result<Option<T>>,
    value: impl Fn(T) -> Value,
) -> Result {
    if let Some(next) = buffered(vm, arguments.first(), content, shortcut) {
        return Ok(value(next));
    }
    let port = arguments.first().copied();
    out_of_line(move || Ok(general(vm, port.as_ref())?.map_or(Value::EOF, value)))
}

/// What a shortcut finds in the buffer of an input port.
#[inline(always)]
fn buffered<T>(
    vm: &mut Machine,
    port: Option<&Value>,
    content: Content,
    shortcut: impl FnOnce(&mut InputPort) -> Option<T>,
) -> Option<T> {
    match buffer_of(vm, port, true, content)? {
        Port::Input(port) => shortcut(port),
        Port::Output(_) => None,
    }
}

/// Keeps the general case from making a shortcut save registers.
#[cold]
#[inline(never)]
fn out_of_line(general: impl FnOnce() -> Result) -> Result {
    general()
}

fn byte(byte: u8) -> Value {
    Value::fixnum(byte.into())
}

pub(super) fn read(vm: &mut Machine, arguments: &[Value]) -> Result {
    let folds_case = vm.sources.folds_case;
    parse(vm, arguments.first(), |heap, port| {
        port.fold_case.get_or_insert(folds_case);
        Ok(crate::read::datum(heap, port)?.unwrap_or(Value::EOF))
    })
}

fn read_line(vm: &mut Machine, arguments: &[Value]) -> Result {
    let line = input(vm, arguments.first(), Text, |port| {
        port.read_line(LONGEST_READ)
    })?;
    line.map_or(Ok(Value::EOF), |line| string_of_input(vm, &line))
}

pub(super) fn string_of_input(vm: &mut Machine, text: &str) -> Result {
    vm.heap.ensure_room_now(text.len(), size_of::<char>())?;
    Ok(vm.heap.string(text))
}

/// Reads up to `count` things, and fails if there are more than [`LONGEST_READ`].
fn bounded<T: AsRef<[u8]>>(
    count: usize,
    read: impl FnOnce(usize) -> std::result::Result<T, PortError>,
) -> std::result::Result<T, PortError> {
    let data = read(count.min(LONGEST_READ))?;
    if count > LONGEST_READ && data.as_ref().len() >= LONGEST_READ {
        Err(PortError::OutOfMemory)
    } else {
        Ok(data)
    }
}

pub(super) fn read_string(vm: &mut Machine, arguments: &[Value]) -> Result {
    let count = argument::count(arguments[0])?;
    let text = input(vm, arguments.get(1), Text, |port| {
        bounded(count, |count| port.read_text(count))
    })?;
    if text.is_empty() && count > 0 {
        Ok(Value::EOF)
    } else {
        string_of_input(vm, &text)
    }
}

pub(super) fn read_bytevector(vm: &mut Machine, arguments: &[Value]) -> Result {
    let count = argument::count(arguments[0])?;
    let bytes = input(vm, arguments.get(1), Bytes, |port| {
        bounded(count, |count| port.read_bytes(count))
    })?;
    Ok(if bytes.is_empty() && count > 0 {
        Value::EOF
    } else {
        vm.heap.ensure_room_now(bytes.len(), 1)?;
        vm.heap.bytevector(&bytes)
    })
}

fn read_into_bytevector(vm: &mut Machine, arguments: &[Value]) -> Result {
    let target = argument::bytevector(arguments[0])?;
    let range = argument::range(arguments, 2, target.bytes(&vm.heap).len())?;
    read_into(vm, arguments.get(1), target, range)
}

pub(super) fn read_into(
    vm: &mut Machine,
    port: Option<&Value>,
    target: Bytevector,
    range: Range<usize>,
) -> Result {
    let bytes = input(vm, port, Bytes, |port| port.read_bytes(range.len()))?;
    target.bytes_mut(&mut vm.heap)[range.start..][..bytes.len()].copy_from_slice(&bytes);
    Ok(if bytes.is_empty() && !range.is_empty() {
        Value::EOF
    } else {
        bytes.len().into()
    })
}

/// An output port argument. What a string port holds counts against the heap's limit.
#[inline(always)]
fn output_port(vm: &mut Machine, port: Option<&Value>, content: Content) -> Result<PortId> {
    let id = find(vm, port, false, content)?;
    let side = vm.ports.output(id);
    if side.awaits_program(false) {
        let port = found(vm, port, false);
        return Err(errand(vm, port, "drain"));
    } else if let Some(held) = side.unchecked_length() {
        vm.heap.ensure_room(held, 2)?;
        vm.ports.output(id).check();
    }
    Ok(id)
}

/// Ends a write. What a port in memory has grown by brings the next collection nearer.
#[inline(always)]
fn written(vm: &mut Machine, port: Option<&Value>, id: PortId, outcome: Result<()>) -> Result {
    if let Some(Port::Output(port)) = vm.ports.buffer_of(id)
        && let growth @ 1.. = port.take_growth()
    {
        vm.heap.add_external(growth);
    }
    outcome.map_err(|error| error.about_port(found(vm, port, false)))?;
    Ok(Value::UNSPECIFIED)
}

#[inline]
pub(super) fn output(
    vm: &mut Machine,
    port: Option<&Value>,
    content: Content,
    action: impl FnOnce(&mut OutputPort, &Heap) -> std::result::Result<(), PortError>,
) -> Result {
    let id = output_port(vm, port, content)?;
    let side = vm.ports.output(id);
    let outcome = action(side, &vm.heap).map_err(|error| Error::writing(side, error));
    written(vm, port, id, outcome)
}

fn write(vm: &mut Machine, arguments: &[Value], style: Style) -> Result {
    write_in(vm, arguments, style, Notation::R7rs)
}

pub(super) fn write_in(
    vm: &mut Machine,
    arguments: &[Value],
    style: Style,
    notation: Notation,
) -> Result {
    if let (Some(c), Style::Display) = (arguments[0].as_char(), style) {
        return write_char(vm, arguments.get(1), c);
    }
    let id = output_port(vm, arguments.get(1), Text)?;
    let outcome = print::print_in(&vm.heap, vm.ports.output(id), arguments[0], style, notation);
    written(vm, arguments.get(1), id, outcome)
}

fn pretty_print(vm: &mut Machine, arguments: &[Value]) -> Result {
    output(vm, arguments.get(1), Text, |port, heap| {
        port.write_text(&(print::pretty(heap, arguments[0]) + "\n"))
    })
}

fn fresh_line(vm: &mut Machine, arguments: &[Value]) -> Result {
    output(vm, arguments.first(), Text, |port, _| {
        if port.at_line_start() {
            Ok(())
        } else {
            port.write_char('\n')
        }
    })
}

/// Writes a byte if that takes no more than storing it, and says whether it did.
#[inline(always)]
fn put(vm: &mut Machine, port: Option<&Value>, content: Content, byte: u8) -> bool {
    match buffer_of(vm, port, false, content) {
        Some(Port::Output(port)) => port.put(byte),
        _ => false,
    }
}

#[inline(always)]
pub(super) fn write_char(vm: &mut Machine, port: Option<&Value>, c: char) -> Result {
    if c.is_ascii() && put(vm, port, Text, c as u8) {
        return Ok(Value::UNSPECIFIED);
    }
    let port = port.copied();
    out_of_line(move || {
        if let Some(Port::Output(port)) = buffer_of(vm, port.as_ref(), false, Text)
            && port.put_encoded(c)
        {
            return Ok(Value::UNSPECIFIED);
        }
        output(vm, port.as_ref(), Text, |port, _| port.write_char(c))
    })
}

fn write_string(vm: &mut Machine, arguments: &[Value]) -> Result {
    let string = argument::string(arguments[0])?;
    let part = argument::range(arguments, 2, string.chars(&vm.heap).len())?;
    output(vm, arguments.get(1), Text, |port, heap| {
        port.write_chars(&string.chars(heap)[part])
    })
}

#[inline(always)]
pub(super) fn write_u8(vm: &mut Machine, arguments: &[Value]) -> Result {
    let byte = argument::byte(arguments[0])?;
    if put(vm, arguments.get(1), Bytes, byte) {
        return Ok(Value::UNSPECIFIED);
    }
    let port = arguments.get(1).copied();
    out_of_line(move || {
        output(vm, port.as_ref(), Bytes, |port, _| {
            port.write_bytes(&[byte])
        })
    })
}

fn write_bytevector(vm: &mut Machine, arguments: &[Value]) -> Result {
    let bytevector = argument::bytevector(arguments[0])?;
    let part = argument::range(arguments, 2, bytevector.bytes(&vm.heap).len())?;
    output(vm, arguments.get(1), Bytes, |port, heap| {
        port.write_bytes(&bytevector.bytes(heap)[part])
    })
}

fn flush(vm: &mut Machine, arguments: &[Value]) -> Result {
    let id = find(vm, arguments.first(), false, Either)?;
    let value = found(vm, arguments.first(), false);
    port::flush(vm, value, id).map(|()| Value::UNSPECIFIED)
}
