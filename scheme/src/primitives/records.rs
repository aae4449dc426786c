//! What `define-record-type` expands into. The procedures made here are inlined where they are
//! called through a global variable.

use super::Primitive;
use crate::bytecode::RecordOperation;
use crate::heap::Value;
use crate::heap::layout::Kind;
use crate::machine::{Error, Machine, Result};

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("%make-record-type", 2, |vm, args| {
        Ok(vm.object(Kind::RecordType, args))
    }),
    Primitive::fixed("%record-constructor", 3, constructor),
    Primitive::fixed("%record-predicate", 2, |vm, args| {
        procedure(vm, args[0], args[1], RecordOperation::Test)
    }),
    Primitive::fixed("%record-accessor", 3, |vm, args| {
        let operation = RecordOperation::Get(field(args[0], args[1])?);
        procedure(vm, args[0], args[2], operation)
    }),
    Primitive::fixed("%record-modifier", 3, |vm, args| {
        let operation = RecordOperation::Set(field(args[0], args[1])?);
        procedure(vm, args[0], args[2], operation)
    }),
];

fn expected(what: &str, got: Value) -> Error {
    Error::expected(what, got).with_who("define-record-type")
}

fn field_count(value: Value) -> Result<usize> {
    let names = (value.as_record_type()).and_then(|found| found.field_names().list_to_vec());
    Ok(names.ok_or_else(|| expected("a record type", value))?.len())
}

fn field(record_type: Value, index: Value) -> Result<u16> {
    let count = field_count(record_type)?;
    let field = index.as_index().filter(|&field| field < count);
    Ok(field.ok_or_else(|| expected("the number of a field", index))? as u16)
}

/// `(%record-constructor type name fields)`, where `fields` lists a field for each argument.
fn constructor(vm: &mut Machine, args: &[Value]) -> Result {
    let mut sources = vec![None; field_count(args[0])?];
    let fields = args[2]
        .list_to_vec()
        .ok_or_else(|| expected("a list", args[2]))?;
    for (argument, index) in fields.into_iter().enumerate() {
        match index.as_index().and_then(|field| sources.get_mut(field)) {
            Some(source @ None) => *source = Some(argument),
            _ => return Err(expected("each field at most once", args[2])),
        }
    }
    procedure(vm, args[0], args[1], RecordOperation::Construct(sources))
}

fn procedure(vm: &mut Machine, record_type: Value, name: Value, does: RecordOperation) -> Result {
    let checked =
        (record_type.as_record_type()).ok_or_else(|| expected("a record type", record_type))?;
    let name = name.as_symbol().ok_or_else(|| expected("a symbol", name))?;
    Ok(vm.record_procedure(name.name(), checked, does))
}
