//! Port objects (R7RS 6.13.1): making, recognising and closing them, and finding a port argument.

use std::fs::{File, OpenOptions};
use std::io;

use super::{Primitive, argument};
use crate::heap::{Foreign, Handle, Value};
use crate::machine::{Error, ErrorKind, Failure, Machine, Result};
use crate::port::{self, Content, InputPort, Lease, OutputPort, Port, PortError, PortId};

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("port?", 1, |_, a| Ok(object(a[0]).is_ok().into())),
    Primitive::fixed("input-port?", 1, |_, a| {
        Ok(object(a[0]).is_ok_and(|port| port.is_input).into())
    }),
    Primitive::fixed("output-port?", 1, |_, a| {
        Ok(object(a[0]).is_ok_and(|port| !port.is_input).into())
    }),
    Primitive::fixed("textual-port?", 1, |_, a| {
        Ok(object(a[0])
            .is_ok_and(|port| port.carries(Content::Text))
            .into())
    }),
    Primitive::fixed("binary-port?", 1, |_, a| {
        Ok(object(a[0])
            .is_ok_and(|port| port.carries(Content::Bytes))
            .into())
    }),
    Primitive::fixed("input-port-open?", 1, |vm, a| is_open(vm, a[0], true)),
    Primitive::fixed("output-port-open?", 1, |vm, a| is_open(vm, a[0], false)),
    Primitive::fixed("close-port", 1, |vm, a| close(vm, object(a[0])?)),
    Primitive::fixed("close-input-port", 1, |vm, a| {
        close(vm, directed(a[0], true)?)
    }),
    Primitive::fixed("close-output-port", 1, |vm, a| {
        close(vm, directed(a[0], false)?)
    }),
    Primitive::fixed("open-input-file", 1, |vm, a| {
        open_input_file(vm, a[0], Content::Text)
    }),
    Primitive::fixed("open-binary-input-file", 1, |vm, a| {
        open_input_file(vm, a[0], Content::Bytes)
    }),
    Primitive::fixed("open-output-file", 1, |vm, a| {
        open_output_file(vm, a[0], Content::Text)
    }),
    Primitive::fixed("open-binary-output-file", 1, |vm, a| {
        open_output_file(vm, a[0], Content::Bytes)
    }),
    Primitive::fixed("%open-file", 3, open_on_behalf),
    Primitive::fixed("open-input-string", 1, open_input_string),
    Primitive::fixed("open-input-bytevector", 1, open_input_bytevector),
    Primitive::fixed("open-output-string", 0, |vm, _| {
        Ok(adopt(
            vm,
            Port::Output(OutputPort::in_memory(Content::Text)),
        ))
    }),
    Primitive::fixed("open-output-bytevector", 0, |vm, _| {
        Ok(adopt(
            vm,
            Port::Output(OutputPort::in_memory(Content::Bytes)),
        ))
    }),
    Primitive::fixed("get-output-string", 1, get_output_string),
    Primitive::fixed("get-output-bytevector", 1, get_output_bytevector),
    Primitive::fixed("reset-output-string", 1, reset_output_string),
    Primitive::fixed("console-input-port", 0, |vm, _| {
        Ok(console(vm, PortId::STANDARD_INPUT))
    }),
    Primitive::fixed("console-output-port", 0, |vm, _| {
        Ok(console(vm, PortId::STANDARD_OUTPUT))
    }),
    Primitive::fixed("%port-parameter", 2, port_parameter),
];

/// The status of a process that SIGPIPE ended, which is what a shell expects of a closed pipe.
const BROKEN_PIPE_STATUS: i32 = 128 + libc::SIGPIPE;

/// What a port object holds. Its place in the table is given up when it is collected.
pub(crate) struct PortObject {
    lease: Lease,
    is_input: bool,
    content: Content,
}

impl PortObject {
    #[inline]
    fn carries(&self, content: Content) -> bool {
        self.content == content || self.content == Content::Either || content == Content::Either
    }
}

impl Foreign for PortObject {
    fn type_name(&self) -> &'static str {
        match (self.is_input, self.content) {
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
pub(crate) struct StandardPorts {
    objects: [Option<Handle>; 3],
    parameters: [Option<Handle>; 3],
    /// Whether descriptors ran out, and a collection has been asked for to free some.
    retrying: bool,
}

fn port_failure(error: PortError, verb: &str, name: &str) -> Error {
    match error {
        PortError::Interrupted => Failure::Interrupt.into(),
        PortError::InvalidText { .. } => {
            Error::new(format!("{error} of {name}"), &[]).with_kind(ErrorKind::Read)
        }
        _ => Error::new(format!("cannot {verb} {name}: {error}"), &[]).with_kind(ErrorKind::File),
    }
}

impl InputPort {
    pub(crate) fn failure(&self, error: PortError) -> Error {
        port_failure(error, "read from", &self.name)
    }
}

impl OutputPort {
    pub(crate) fn failure(&self, error: PortError) -> Error {
        if error.is_broken_pipe() && self.content == Content::Either {
            return Failure::Exit(BROKEN_PIPE_STATUS).into();
        }
        port_failure(error, "write to", &self.name)
    }
}

#[inline]
fn object<'a>(value: Value) -> Result<&'a PortObject> {
    value
        .as_foreign()
        .ok_or_else(|| Error::expected("a port", value))
}

fn directed<'a>(value: Value, is_input: bool) -> Result<&'a PortObject> {
    let port = value
        .as_foreign()
        .filter(|port: &&PortObject| port.is_input == is_input);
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
        let parameter = vm.library.ports.parameters[standard.0].as_ref()?;
        Some(parameter.get().as_procedure()?.free(0))
    };
    argument.copied().or_else(current).ok_or(standard)
}

/// The port that an optional argument names, or else the current one, if it is of the right kind.
#[inline(always)]
fn suitable(
    vm: &Machine,
    argument: Option<&Value>,
    is_input: bool,
    content: Content,
) -> Option<PortId> {
    Some(match named(vm, argument, is_input) {
        Ok(value) => {
            let port = value.as_foreign::<PortObject>()?;
            (port.is_input == is_input && port.carries(content)).then(|| port.lease.id())?
        }
        Err(console) => console,
    })
}

/// The open port that an optional argument names, or else the current one.
#[inline]
pub(super) fn find(
    vm: &Machine,
    argument: Option<&Value>,
    is_input: bool,
    content: Content,
) -> Result<PortId> {
    let open = suitable(vm, argument, is_input, content).filter(|&id| vm.ports.get(id).is_open());
    open.ok_or_else(|| match named(vm, argument, is_input) {
        Ok(value) => unsuitable(value, is_input, content),
        Err(_) => Error::new("the console port is closed", &[]),
    })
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
    let id = suitable(vm, argument, is_input, content)?;
    vm.ports.buffer_of(id)
}

#[cold]
fn unsuitable(value: Value, is_input: bool, content: Content) -> Error {
    if directed(value, is_input).is_ok_and(|port| port.carries(content)) {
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

pub(crate) fn textual_input(vm: &mut Machine, argument: Option<&Value>) -> Result<PortId> {
    find(vm, argument, true, Content::Text)
}

fn wrap(vm: &mut Machine, id: PortId) -> Value {
    let (is_input, content) = match vm.ports.get(id) {
        Port::Input(port) => (true, port.content),
        Port::Output(port) => (false, port.content),
    };
    let lease = vm.ports.lease(id);
    vm.foreign(PortObject {
        lease,
        is_input,
        content,
    })
}

fn adopt(vm: &mut Machine, port: Port) -> Value {
    let id = vm.ports.add(port);
    wrap(vm, id)
}

fn console(vm: &mut Machine, id: PortId) -> Value {
    if let Some(object) = &vm.library.ports.objects[id.0] {
        return object.get();
    }
    let object = wrap(vm, id);
    vm.library.ports.objects[id.0] = Some(vm.root(object));
    object
}

/// `(%port-parameter descriptor converter)` makes the parameter for one of the current ports.
fn port_parameter(vm: &mut Machine, arguments: &[Value]) -> Result {
    let id = PortId(argument::index(arguments[0], 3)?);
    let port = console(vm, id);
    let parameter = vm.parameter(port, arguments[1]);
    vm.library.ports.parameters[id.0] = Some(vm.root(parameter));
    Ok(parameter)
}

fn is_open(vm: &mut Machine, value: Value, is_input: bool) -> Result {
    let port = object(value)?;
    Ok((port.is_input == is_input && vm.ports.get(port.lease.id()).is_open()).into())
}

fn close(vm: &mut Machine, object: &PortObject) -> Result {
    match vm.ports.get_mut(object.lease.id()) {
        Port::Input(port) => port.close(),
        Port::Output(port) => port.close().map_err(|error| port.failure(error))?,
    }
    Ok(Value::UNSPECIFIED)
}

/// The error for a file that cannot be opened or deleted. Its name is the irritant.
pub(super) fn file_failure(error: &io::Error, name: Value) -> Error {
    Error::new(format!("{}:", port::describe(error)), &[name]).with_kind(ErrorKind::File)
}

fn open_file(vm: &mut Machine, name: Value, options: &OpenOptions) -> Result<(File, String)> {
    let path = argument::string(name)?.to_string();
    vm.ports.release_unreachable();
    let retrying = std::mem::take(&mut vm.library.ports.retrying);
    match options.open(&path) {
        Ok(file) if file.metadata().is_ok_and(|about| about.is_dir()) => Err(file_failure(
            &io::Error::from_raw_os_error(libc::EISDIR),
            name,
        )),
        Ok(file) => Ok((file, path)),
        // Unreachable ports may hold descriptors. This failure collects them and tries again.
        Err(error)
            if !retrying && matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) =>
        {
            vm.library.ports.retrying = true;
            Err(Error::heap_exhausted())
        }
        Err(error) => Err(file_failure(&error, name)),
    }
}

fn open_input_file(vm: &mut Machine, name: Value, content: Content) -> Result {
    let (file, path) = open_file(vm, name, File::options().read(true))?;
    vm.heap.add_external(port::BUFFER_SIZE);
    Ok(adopt(
        vm,
        Port::Input(InputPort::from_file(file, content, &path)),
    ))
}

fn open_output_file(vm: &mut Machine, name: Value, content: Content) -> Result {
    let (file, path) = open_file(
        vm,
        name,
        File::options().write(true).create(true).truncate(true),
    )?;
    vm.heap.add_external(port::BUFFER_SIZE);
    Ok(adopt(
        vm,
        Port::Output(OutputPort::to_file(file, content, &path)),
    ))
}

/// `(%open-file who name output?)` opens a text file, and fails in the name of `who`.
fn open_on_behalf(vm: &mut Machine, arguments: &[Value]) -> Result {
    let open = if arguments[2].is_true() {
        open_output_file
    } else {
        open_input_file
    };
    let who = argument::symbol(arguments[0])?;
    open(vm, arguments[1], Content::Text).map_err(|error| error.with_who(who.name().to_owned()))
}

fn open_input_string(vm: &mut Machine, arguments: &[Value]) -> Result {
    let text = crate::unicode::encode(argument::chars(arguments[0])?);
    vm.heap.add_external(text.len());
    Ok(adopt(vm, Port::Input(InputPort::from_text(text))))
}

fn open_input_bytevector(vm: &mut Machine, arguments: &[Value]) -> Result {
    let bytes = argument::bytevector(arguments[0])?.bytes().to_vec();
    vm.heap.add_external(bytes.len());
    Ok(adopt(
        vm,
        Port::Input(InputPort::from_bytes(bytes, Content::Bytes, "bytevector")),
    ))
}

/// What has been written to a string or bytevector port.
fn collected(vm: &mut Machine, value: Value, content: Content) -> Result<&mut Vec<u8>> {
    let port = directed(value, false)
        .ok()
        .filter(|port| port.content == content);
    let what = if content == Content::Text {
        "an output string port"
    } else {
        "an output bytevector port"
    };
    port.and_then(|port| vm.ports.output(port.lease.id()).collected())
        .ok_or_else(|| Error::expected(what, value))
}

/// Makes a value from the bytes that a port has collected.
fn copy_collected(
    vm: &mut Machine,
    port: Value,
    content: Content,
    make: fn(&mut Machine, &[u8]) -> Value,
) -> Result {
    let length = collected(vm, port, content)?.len();
    vm.ensure_room(
        length,
        if content == Content::Text {
            size_of::<char>()
        } else {
            1
        },
    )?;
    let bytes = std::mem::take(collected(vm, port, content)?);
    let value = make(vm, &bytes);
    *collected(vm, port, content)? = bytes;
    Ok(value)
}

fn get_output_string(vm: &mut Machine, arguments: &[Value]) -> Result {
    copy_collected(vm, arguments[0], Content::Text, |vm, bytes| {
        vm.string(str::from_utf8(bytes).expect("a textual port holds UTF-8"))
    })
}

fn get_output_bytevector(vm: &mut Machine, arguments: &[Value]) -> Result {
    copy_collected(vm, arguments[0], Content::Bytes, Machine::bytevector)
}

fn reset_output_string(vm: &mut Machine, arguments: &[Value]) -> Result {
    collected(vm, arguments[0], Content::Text)?.clear();
    vm.ports
        .output(object(arguments[0])?.lease.id())
        .assume_line_start();
    Ok(Value::UNSPECIFIED)
}
