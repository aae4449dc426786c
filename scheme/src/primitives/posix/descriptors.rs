//! Ports on descriptors, and the descriptors under ports.

use std::fs::File;

use libc::{O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY};

use super::{checked, files, integer};
use crate::heap::{Error, Heap, Result, Value};
use crate::machine::{Machine, primitives};
use crate::port::{Buffering, Content, Descriptor, OnError, Port};
use crate::primitives::argument;
use crate::primitives::file::{binary_sides, with_descriptor};
use crate::primitives::port::{adopt_sides, flush, object};

primitives! {
    &mut Machine;
    /// SRFI 170's open-file, which fails in the name of who.
    "%open-with-flags"(who: Symbol, path: File, kind: Symbol, flags: Count, permissions: Count,
        buffering: Symbol) [fails, allocates, sees_stack] => |vm, a| {
        let who = argument::symbol(a[0])?;
        open(vm, &a[1..]).map_err(|error| error.with_who(who.name(&vm.heap).to_owned()))
    };
    /// A port on an inherited descriptor.
    "%posix:fd->port"(descriptor: Count, kind: Symbol, buffering: Symbol) [fails, allocates] => inherit;
    /// Whether an open port passes bytes to or from a descriptor as they are.
    "%has-plain-descriptor?"(port: Port) [predicate, fails] => |vm, a| {
        let port = object(&vm.heap, a[0])?;
        let side = port.side(true).or(port.side(false)).map(|id| vm.ports.get(id));
        Ok(side.is_some_and(|side| side.descriptor().is_some() && !side.converts()).into())
    };
}

/// In the order of the bits of `lib/srfi/170.scm`.
const FLAGS: [libc::c_int; 5] = [O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_TRUNC];

#[derive(Clone, Copy)]
pub(super) struct PortType {
    pub(super) reads: bool,
    pub(super) writes: bool,
    pub(super) is_text: bool,
    pub(super) buffering: Buffering,
    /// Whether bytes that are not UTF-8 pass, as they do in the name of a file.
    pub(super) carries_names: bool,
}

impl PortType {
    fn named(heap: &Heap, kind: Value, buffering: Value) -> Result<PortType> {
        let name = |value: Value| value.as_symbol().map_or("", |symbol| symbol.name(heap));
        let (reads, writes) = match name(kind) {
            "binary-input" | "textual-input" => (true, false),
            "binary-output" | "textual-output" => (false, true),
            "binary-input/output" => (true, true),
            _ => {
                return Err(Error::expected(
                    "a type of port, such as textual-input",
                    kind,
                ));
            }
        };
        Ok(PortType {
            reads,
            writes,
            is_text: name(kind).starts_with("textual"),
            carries_names: false,
            buffering: match name(buffering) {
                "buffer-none" => Buffering::None,
                "buffer-line" => Buffering::Line,
                "buffer-block" => Buffering::Block,
                _ => return Err(Error::expected("a mode such as buffer-line", buffering)),
            },
        })
    }

    fn sides(self, file: Descriptor, name: &str) -> std::io::Result<Vec<Port>> {
        let mut sides = binary_sides(file, name, self.reads, self.writes)?;
        let content = if self.is_text {
            Content::Text
        } else {
            Content::Bytes
        };
        for side in &mut sides {
            match side {
                Port::Input(port) => {
                    port.content = content;
                    if self.carries_names {
                        port.on_error = OnError::Escape;
                    }
                }
                Port::Output(port) => {
                    (port.content, port.restores_names) = (content, self.carries_names);
                    port.set_buffering(self.buffering);
                }
            }
        }
        Ok(sides)
    }
}

fn open(vm: &mut Machine, arguments: &[Value]) -> Result {
    let kind = PortType::named(&vm.heap, arguments[1], arguments[4])?;
    let bits = arguments[2]
        .as_index()
        .filter(|bits| bits >> FLAGS.len() == 0);
    let bits =
        bits.ok_or_else(|| Error::expected("a sum of flags such as open/create", arguments[2]))?;
    let access = match (kind.reads, kind.writes) {
        (true, true) => O_RDWR,
        (true, false) => O_RDONLY,
        (false, _) => O_WRONLY,
    };
    let chosen = (0..).zip(FLAGS).filter(|(bit, _)| bits >> bit & 1 == 1);
    let flags = chosen.fold(access, |all, (_, flag)| all | flag);
    let how = (flags, files::permissions(arguments[3])?);
    let sides = with_descriptor(vm, arguments[0], how, |file, name| kind.sides(file, name))?;
    Ok(adopt_sides(vm, sides, None))
}

fn inherit(vm: &mut Machine, arguments: &[Value]) -> Result {
    let fd = integer(arguments[0], "a descriptor's number")?;
    let kind = PortType::named(&vm.heap, arguments[1], arguments[2])?;
    let file = checked(crate::os::adopt_descriptor(fd), &arguments[..1])?;
    adopt_file(vm, file, kind, &format!("descriptor {fd}"))
}

pub(super) fn adopt_file(vm: &mut Machine, file: File, kind: PortType, name: &str) -> Result {
    let sides = checked(kind.sides(vm.ports.descriptor(file), name), &[])?;
    Ok(adopt_sides(vm, sides, None))
}

/// A copy of the descriptor under a port, which is flushed first.
pub(super) fn file_of(vm: &mut Machine, value: Value) -> Result<Option<File>> {
    let port = object(&vm.heap, value)?;
    let (input, output) = (port.side(true), port.side(false));
    let side = output.or(input).map(|id| vm.ports.get(id));
    let file = side.and_then(Port::descriptor).map(Descriptor::to_file);
    let file = file.map(|file| checked(file, &[value])).transpose()?;
    if let Some(output) = output.filter(|_| file.is_some()) {
        flush(vm, value, output)?;
    }
    Ok(file)
}

/// Takes what an input port has read ahead from its descriptor.
pub(super) fn take_unread(vm: &mut Machine, value: Value) -> Result<Vec<u8>> {
    crate::primitives::io::input(vm, Some(&value), Content::Either, |port| {
        port.read_bytes(port.buffered().len())
    })
}
