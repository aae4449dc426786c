//! Port objects (R7RS 6.13.1): recognising and closing them, and finding a port argument.
//!
//! A port that both reads and writes is two in the table, and is turned round as it is used. A
//! custom port has a *server*, a procedure of `lib/rnrs/io/custom.scm`: a primitive that needs the
//! program's help fails with an errand for that, and is then run again.

use std::cell::{Cell, OnceCell};

use super::{State, argument};
use crate::heap::{Error, Foreign, Handle, Heap, Result, Value};
use crate::machine::code::Parameter;
use crate::machine::{Machine, primitives};
use crate::port::{Content, Lease, Port, PortId};

primitives! {
    &mut Machine;
    /// Whether obj is a port.
    "port?"(obj: Any) [predicate] => |vm, a| Ok(object(&vm.heap, a[0]).is_ok().into());
    /// Whether obj is a port for reading.
    "input-port?"(obj: Any) [predicate]
        => |vm, a| Ok(object(&vm.heap, a[0]).is_ok_and(|port| port.input.is_some()).into());
    /// Whether obj is a port for writing.
    "output-port?"(obj: Any) [predicate]
        => |vm, a| Ok(object(&vm.heap, a[0]).is_ok_and(|port| port.output.is_some()).into());
    /// Whether obj is a port that carries characters.
    "textual-port?"(obj: Any) [predicate]
        => |vm, a| Ok(object(&vm.heap, a[0]).is_ok_and(|port| port.carries(Content::Text)).into());
    /// Whether obj is a port that carries bytes.
    "binary-port?"(obj: Any) [predicate]
        => |vm, a| Ok(object(&vm.heap, a[0]).is_ok_and(|port| port.carries(Content::Bytes)).into());
    /// Whether obj is a port that carries bytes and not characters, as the console's do not.
    "%rnrs:binary-port?"(obj: Any) [predicate]
        => |vm, a| Ok(object(&vm.heap, a[0]).is_ok_and(|port| port.content == Content::Bytes).into());
    /// Whether port can still be read.
    "input-port-open?"(port: Port) [predicate, fails] => |vm, a| is_open(vm, a[0], true);
    /// Whether port can still be written.
    "output-port-open?"(port: Port) [predicate, fails] => |vm, a| is_open(vm, a[0], false);
    /// Flushes and closes a port.
    "close-port"(port: Port) [fails, allocates] => |vm, a| close(vm, a[0], &[false, true]);
    /// Closes a port for reading.
    "close-input-port"(port: In) [fails, allocates] => |vm, a| close_side(vm, a[0], true);
    /// Flushes and closes a port for writing.
    "close-output-port"(port: Out) [fails, allocates] => |vm, a| close_side(vm, a[0], false);
    /// The process's standard input.
    "console-input-port"() [allocates] => |vm, _| Ok(console(vm, PortId::STANDARD_INPUT));
    /// The process's standard output.
    "console-output-port"() [allocates] => |vm, _| Ok(console(vm, PortId::STANDARD_OUTPUT));
    /// The parameter that holds one of the three current ports.
    "%port-parameter"(which: Index, converter: Any) [fails, allocates] => port_parameter;
}

/// What a port object holds. Its place in the table is given up when it is collected.
pub(super) struct PortObject {
    input: Option<Lease>,
    output: Option<Lease>,
    pub(super) content: Content,
    pub(super) extras: OnceCell<Box<Extras>>,
}

/// What only R6RS's ports have.
#[derive(Default)]
pub(super) struct Extras {
    pub(super) server: Option<Handle>,
    pub(super) transcoder: Option<Handle>,
    /// The textual port that has taken this one's place.
    pub(super) successor: OnceCell<Handle>,
    /// Whether the server has been told that it is closed, or is to be told by its successor.
    pub(super) is_dismissed: Cell<bool>,
}

impl PortObject {
    #[inline]
    pub(super) fn side(&self, is_input: bool) -> Option<PortId> {
        let lease = if is_input { &self.input } else { &self.output };
        lease.as_ref().map(Lease::id)
    }

    pub(super) fn server(&self) -> Option<Value> {
        Some(self.extras.get()?.server.as_ref()?.get())
    }

    #[inline]
    fn carries(&self, content: Content) -> bool {
        self.content == content || self.content == Content::Either || content == Content::Either
    }
}

impl Foreign for PortObject {
    fn type_name(&self) -> &'static str {
        match (self.input.is_some(), self.content) {
            (true, Content::Bytes) if self.output.is_some() => "binary-input/output-port",
            (true, _) if self.output.is_some() => "input/output-port",
            (true, Content::Bytes) => "binary-input-port",
            (false, Content::Bytes) => "binary-output-port",
            (true, _) => "input-port",
            (false, _) => "output-port",
        }
    }
}

/// The console's port objects and the `current-*-port` parameters, by [`PortId`]. Each is made when
/// a program first asks for it; until then, the current port is the console's.
#[derive(Default)]
pub(super) struct StandardPorts {
    objects: [Option<Handle>; 3],
    parameters: [Option<Handle>; 3],
}

#[inline]
pub(super) fn object(heap: &Heap, value: Value) -> Result<&PortObject> {
    value
        .as_foreign(heap)
        .ok_or_else(|| Error::expected("a port", value))
}

pub(super) fn directed(heap: &Heap, value: Value, is_input: bool) -> Result<&PortObject> {
    let port = value
        .as_foreign(heap)
        .filter(|port: &&PortObject| port.side(is_input).is_some());
    port.ok_or_else(|| {
        Error::expected(
            if is_input {
                "an input port"
            } else {
                "an output port"
            },
            value,
        )
    })
}

/// The port object that an optional argument names, or else the current one, or else the console's id.
#[inline(always)]
fn named(
    vm: &Machine,
    argument: Option<&Value>,
    is_input: bool,
) -> std::result::Result<Value, PortId> {
    let standard = if is_input {
        PortId::STANDARD_INPUT
    } else {
        PortId::STANDARD_OUTPUT
    };
    let current = || {
        let parameter = vm.parts.get::<State>().ports.parameters[standard.0].as_ref()?;
        parameter.get().as_procedure().map(Parameter::value_of)
    };
    argument.copied().or_else(current).ok_or(standard)
}

/// The port that an optional argument names, or else the current one, if it is of the right kind
/// and goes only one way.
#[inline(always)]
fn suitable(
    vm: &mut Machine,
    argument: Option<&Value>,
    is_input: bool,
    content: Content,
) -> Option<PortId> {
    match named(vm, argument, is_input) {
        Ok(value) => match recent(vm, is_input, content) {
            Some(&mut (known, id)) if known == value => Some(id),
            _ => examine(vm, value, is_input, content),
        },
        Err(console) => Some(console),
    }
}

#[inline(always)]
fn recent(vm: &mut Machine, is_input: bool, content: Content) -> Option<&mut (Value, PortId)> {
    Some(&mut vm.recent_ports.get_mut(content as usize)?[usize::from(is_input)])
}

#[inline(always)]
fn examine(vm: &mut Machine, value: Value, is_input: bool, content: Content) -> Option<PortId> {
    let port = value.as_foreign::<PortObject>(&vm.heap)?;
    let id = (port.side(is_input))
        .filter(|_| port.side(!is_input).is_none() && port.carries(content))?;
    if let Some(recent) = recent(vm, is_input, content) {
        *recent = (value, id);
    }
    Some(id)
}

/// The open port that an optional argument names, or else the current one.
#[inline(always)]
pub(super) fn find(
    vm: &mut Machine,
    argument: Option<&Value>,
    is_input: bool,
    content: Content,
) -> Result<PortId> {
    match suitable(vm, argument, is_input, content).filter(|&id| vm.ports.get(id).is_open()) {
        Some(id) => Ok(id),
        None => match named(vm, argument, is_input) {
            Ok(value) => turn(vm, value, is_input, content),
            Err(_) => Err(Error::new("the console port is closed", &[])),
        },
    }
}

/// The object of the port that [`find`] has found.
pub(super) fn found(vm: &mut Machine, argument: Option<&Value>, is_input: bool) -> Value {
    named(vm, argument, is_input).unwrap_or_else(|id| console(vm, id))
}

/// One side of a port that goes both ways, once the other holds nothing that should come first.
#[cold]
fn turn(vm: &mut Machine, value: Value, is_input: bool, content: Content) -> Result<PortId> {
    let port = value.as_foreign::<PortObject>(&vm.heap);
    let sides = port.and_then(|port| port.side(true).zip(port.side(false)));
    let wanted = |(input, output)| if is_input { input } else { output };
    let Some((input, output)) = sides.filter(|&sides| {
        vm.ports.get(wanted(sides)).is_open() && port.is_some_and(|port| port.carries(content))
    }) else {
        return Err(unsuitable(&vm.heap, value, is_input, content));
    };
    if is_input {
        flush(vm, value, output)?;
        return Ok(input);
    }
    let (is_custom, reader) = (
        port.and_then(PortObject::server).is_some(),
        vm.ports.input(input),
    );
    if is_custom {
        if reader.is_seekable && reader.unread().is_ok_and(|count| count > 0) {
            return Err(errand(vm, value, "turn"));
        }
    } else if !reader.buffered().is_empty()
        && let Ok(offset) = reader.offset()
    {
        (reader.set_offset(offset)).map_err(|error| Error::reading(reader, error))?;
    }
    Ok(output)
}

/// Passes on what the output side of a port holds.
pub(super) fn flush(vm: &mut Machine, value: Value, id: PortId) -> Result<()> {
    let port = vm.ports.output(id);
    if port.awaits_program(true) {
        return Err(errand(vm, value, "drain"));
    }
    port.flush().map_err(|error| Error::writing(port, error))
}

/// The failure that has a custom port's server meet a request.
#[cold]
pub(super) fn errand(vm: &Machine, value: Value, request: &str) -> Error {
    let server = object(&vm.heap, value).ok().and_then(PortObject::server);
    let call = [
        server.expect("the port is a custom one"),
        value,
        vm.heap.symbol(request),
    ];
    Error::errand(vm.heap.root(vm.heap.list(&call)))
}

/// As [`find`], for a shortcut that uses only the port's buffer and leaves errors to the long way.
/// The port may be closed, in which case its buffer neither gives nor takes anything.
#[inline(always)]
pub(super) fn buffer_of<'a>(
    vm: &'a mut Machine,
    argument: Option<&Value>,
    is_input: bool,
    content: Content,
) -> Option<&'a mut Port> {
    let id = match named(vm, argument, is_input) {
        Ok(value) => recent(vm, is_input, content).filter(|it| it.0 == value)?.1,
        Err(console) => console,
    };
    vm.ports.buffer_of(id)
}

#[cold]
fn unsuitable(heap: &Heap, value: Value, is_input: bool, content: Content) -> Error {
    if directed(heap, value, is_input).is_ok_and(|port| port.carries(content)) {
        return Error::new("the port is closed:", &[value]);
    }
    let kind = match content {
        Content::Text => "a textual",
        Content::Bytes => "a binary",
        Content::Either => "an",
    };
    Error::expected(
        &format!("{kind} {} port", if is_input { "input" } else { "output" }),
        value,
    )
}

/// The object for one port of the table, or for an input and an output port.
fn wrap(vm: &mut Machine, ids: &[PortId], extras: Option<Extras>) -> Value {
    let mut object = PortObject {
        input: None,
        output: None,
        content: Content::Either,
        extras: extras
            .map(Box::new)
            .map_or_else(OnceCell::new, OnceCell::from),
    };
    for &id in ids {
        let lease = Some(vm.ports.lease(id));
        match vm.ports.get(id) {
            Port::Input(port) => (object.input, object.content) = (lease, port.content),
            Port::Output(port) => (object.output, object.content) = (lease, port.content),
        }
    }
    vm.heap.foreign(object)
}

fn add(vm: &mut Machine, port: Port) -> PortId {
    if let bytes @ 1.. = vm.ports.charge(&port) {
        vm.heap.add_external(bytes);
    }
    vm.ports.add(port)
}

pub(super) fn adopt(vm: &mut Machine, port: Port) -> Value {
    let id = add(vm, port);
    wrap(vm, &[id], None)
}

/// The object for an input port, an output port, or one of each.
pub(super) fn adopt_sides(vm: &mut Machine, sides: Vec<Port>, extras: Option<Extras>) -> Value {
    let ids = Vec::from_iter(sides.into_iter().map(|port| add(vm, port)));
    wrap(vm, &ids, extras)
}

fn console(vm: &mut Machine, id: PortId) -> Value {
    if let Some(object) = &vm.parts.get::<State>().ports.objects[id.0] {
        return object.get();
    }
    let object = wrap(vm, &[id], None);
    vm.parts.get_mut::<State>().ports.objects[id.0] = Some(vm.heap.root(object));
    object
}

/// `(%port-parameter descriptor converter)` makes the parameter for one of the current ports.
fn port_parameter(vm: &mut Machine, arguments: &[Value]) -> Result {
    let id = PortId(argument::index(arguments[0], 3)?);
    let port = console(vm, id);
    let parameter = vm.parameter(port, arguments[1]);
    vm.parts.get_mut::<State>().ports.parameters[id.0] = Some(vm.heap.root(parameter));
    Ok(parameter)
}

fn is_open(vm: &mut Machine, value: Value, is_input: bool) -> Result {
    let side = object(&vm.heap, value)?.side(is_input);
    Ok(side.is_some_and(|id| vm.ports.get(id).is_open()).into())
}

fn close_side(vm: &mut Machine, value: Value, is_input: bool) -> Result {
    directed(&vm.heap, value, is_input)?;
    close(vm, value, &[is_input])
}

/// Closes the sides for which `directions` has `is_input`.
fn close(vm: &mut Machine, value: Value, directions: &[bool]) -> Result {
    let port = object(&vm.heap, value)?;
    let mut outcome = Ok(Value::UNSPECIFIED);
    for id in directions
        .iter()
        .filter_map(|&is_input| port.side(is_input))
    {
        if matches!(vm.ports.get(id), Port::Output(side) if side.awaits_program(true)) {
            return Err(errand(vm, value, "drain"));
        } else if let Err(error) = vm.ports.close(id) {
            outcome = Err(Error::writing(vm.ports.output(id), error));
        }
    }
    let mut sides = [true, false].into_iter().filter_map(|side| port.side(side));
    if let Some(extras) = port.extras.get().filter(|extras| extras.server.is_some())
        && !sides.any(|id| vm.ports.get(id).is_open())
        && !extras.is_dismissed.replace(true)
    {
        return Err(errand(vm, value, "close"));
    }
    outcome
}
