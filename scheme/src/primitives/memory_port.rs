//! String ports and bytevector ports.

use super::port::{adopt, directed};
use super::{Primitive, argument};
use crate::heap::Value;
use crate::machine::{Error, Machine, Result};
use crate::port::{Content, InputPort, OutputPort, Port};

pub(super) const PRIMITIVES: &[Primitive] = &[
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
];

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
        .output(directed(arguments[0], false)?.lease.id())
        .assume_line_start();
    Ok(Value::UNSPECIFIED)
}
