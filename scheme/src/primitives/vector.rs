//! Vectors (R7RS 6.8) and bytevectors (6.9).

use super::{Primitive, argument, list};
use crate::heap::Value;
use crate::machine::{Error, Machine, Result};
use crate::unicode;

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("vector?", 1, |_, a| Ok(a[0].as_vector().is_some().into())),
    Primitive::between("make-vector", 1, 2, make_vector),
    Primitive::at_least("vector", 0, |vm, a| Ok(vm.vector(a))),
    Primitive::fixed("vector-length", 1, |_, a| Ok(items(a[0])?.len().into())),
    Primitive::fixed("vector-ref", 2, vector_ref),
    Primitive::fixed("vector-set!", 3, vector_set),
    Primitive::between("vector->list", 1, 3, vector_to_list),
    Primitive::fixed("list->vector", 1, |vm, a| {
        Ok(vm
            .make_vector(list::length(a[0])?, list::cars(a[0]))?
            .into())
    }),
    Primitive::between("vector-copy", 1, 3, vector_copy),
    Primitive::between("vector-copy!", 3, 5, vector_copy_into),
    Primitive::at_least("vector-append", 0, Machine::make_joined_vector),
    Primitive::between("vector-fill!", 2, 4, vector_fill),
    Primitive::fixed("bytevector?", 1, |_, a| {
        Ok(a[0].as_bytevector().is_some().into())
    }),
    Primitive::between("make-bytevector", 1, 2, make_bytevector),
    Primitive::at_least("bytevector", 0, bytevector),
    Primitive::fixed("bytevector-length", 1, |_, a| Ok(bytes(a[0])?.len().into())),
    Primitive::fixed("bytevector-u8-ref", 2, bytevector_ref),
    Primitive::fixed("bytevector-u8-set!", 3, bytevector_set),
    Primitive::between("bytevector-copy", 1, 3, bytevector_copy),
    Primitive::between("bytevector-copy!", 3, 5, bytevector_copy_into),
    Primitive::at_least("bytevector-append", 0, Machine::make_joined_bytevector),
    Primitive::between("bytevector-fill!", 2, 4, bytevector_fill),
    Primitive::between("utf8->string", 1, 3, utf8_to_string),
    Primitive::between("string->utf8", 1, 3, string_to_utf8),
];

#[inline]
fn items<'a>(value: Value) -> Result<&'a [Value]> {
    Ok(argument::vector(value)?.items())
}

#[inline]
fn bytes<'a>(value: Value) -> Result<&'a [u8]> {
    Ok(argument::bytevector(value)?.bytes())
}

fn make_vector(vm: &mut Machine, arguments: &[Value]) -> Result {
    let fill = arguments.get(1).copied().unwrap_or(Value::fixnum(0));
    Ok(vm
        .make_vector(argument::count(arguments[0])?, |_| fill)?
        .into())
}

fn vector_ref(_: &mut Machine, arguments: &[Value]) -> Result {
    let vector = items(arguments[0])?;
    Ok(vector[argument::index(arguments[1], vector.len())?])
}

fn vector_set(vm: &mut Machine, arguments: &[Value]) -> Result {
    let vector = argument::vector(arguments[0])?;
    vector.set(
        vm,
        argument::index(arguments[1], vector.items().len())?,
        arguments[2],
    );
    Ok(Value::UNSPECIFIED)
}

fn vector_to_list(vm: &mut Machine, arguments: &[Value]) -> Result {
    let part = argument::slice(items(arguments[0])?, arguments, 1)?;
    list::ensure_pairs(vm, part.len())?;
    Ok(vm.list_of(part.len(), Value::NIL, |i| part[i]))
}

fn vector_copy(vm: &mut Machine, arguments: &[Value]) -> Result {
    let part = argument::slice(items(arguments[0])?, arguments, 1)?;
    vm.ensure_room(part.len(), size_of::<Value>())?;
    Ok(vm.vector(part))
}

fn vector_copy_into(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (to, from) = (
        argument::vector(arguments[0])?,
        argument::vector(arguments[2])?,
    );
    let (source, at) = argument::copy_ranges(arguments, to.items().len(), from.items().len())?;
    let offsets = 0..source.len();
    let copy = |offset| to.set(vm, at + offset, from.items()[source.start + offset]);
    // Within one vector, no element may be overwritten before it is read.
    if to == from && at > source.start {
        offsets.rev().for_each(copy)
    } else {
        offsets.for_each(copy)
    }
    Ok(Value::UNSPECIFIED)
}

fn vector_fill(vm: &mut Machine, arguments: &[Value]) -> Result {
    let vector = argument::vector(arguments[0])?;
    argument::range(arguments, 2, vector.items().len())?
        .for_each(|index| vector.set(vm, index, arguments[1]));
    Ok(Value::UNSPECIFIED)
}

fn make_bytevector(vm: &mut Machine, arguments: &[Value]) -> Result {
    let length = argument::count(arguments[0])?;
    let fill = arguments
        .get(1)
        .map_or(Ok(0), |&fill| argument::byte(fill))?;
    Ok(vm.make_bytevector(length, |_| fill)?.into())
}

fn bytevector(vm: &mut Machine, arguments: &[Value]) -> Result {
    let bytes = arguments
        .iter()
        .map(|&byte| argument::byte(byte))
        .collect::<Result<Vec<u8>>>()?;
    Ok(vm.bytevector(&bytes))
}

fn bytevector_ref(_: &mut Machine, arguments: &[Value]) -> Result {
    let bytes = bytes(arguments[0])?;
    Ok(usize::from(bytes[argument::index(arguments[1], bytes.len())?]).into())
}

fn bytevector_set(_: &mut Machine, arguments: &[Value]) -> Result {
    let bytes = argument::bytevector(arguments[0])?.bytes_mut();
    bytes[argument::index(arguments[1], bytes.len())?] = argument::byte(arguments[2])?;
    Ok(Value::UNSPECIFIED)
}

fn bytevector_copy(vm: &mut Machine, arguments: &[Value]) -> Result {
    let part = argument::slice(bytes(arguments[0])?, arguments, 1)?;
    vm.ensure_room(part.len(), 1)?;
    Ok(vm.bytevector(part))
}

fn bytevector_copy_into(_: &mut Machine, arguments: &[Value]) -> Result {
    let (to, from) = (
        argument::bytevector(arguments[0])?,
        argument::bytevector(arguments[2])?,
    );
    let (source, at) = argument::copy_ranges(arguments, to.bytes().len(), from.bytes().len())?;
    if to == from {
        to.bytes_mut().copy_within(source, at);
    } else {
        to.bytes_mut()[at..at + source.len()].copy_from_slice(&from.bytes()[source]);
    }
    Ok(Value::UNSPECIFIED)
}

fn bytevector_fill(_: &mut Machine, arguments: &[Value]) -> Result {
    let bytes = argument::bytevector(arguments[0])?.bytes_mut();
    let range = argument::range(arguments, 2, bytes.len())?;
    bytes[range].fill(argument::byte(arguments[1])?);
    Ok(Value::UNSPECIFIED)
}

fn utf8_to_string(vm: &mut Machine, arguments: &[Value]) -> Result {
    let bytes = bytes(arguments[0])?;
    let range = argument::range(arguments, 1, bytes.len())?;
    let text = str::from_utf8(&bytes[range.clone()]).map_err(|error| {
        Error::new(
            format!(
                "invalid UTF-8 at index {} of",
                range.start + error.valid_up_to()
            ),
            &arguments[..1],
        )
    })?;
    vm.make_string_from(text)
}

fn string_to_utf8(vm: &mut Machine, arguments: &[Value]) -> Result {
    let part = argument::slice(argument::chars(arguments[0])?, arguments, 1)?;
    Ok(if unicode::is_ascii(part) {
        vm.make_bytevector(part.len(), |i| part[i] as u8)?.into()
    } else {
        vm.ensure_room(part.iter().map(|c| c.len_utf8()).sum(), 1)?;
        vm.bytevector(String::from_iter(part).as_bytes())
    })
}
