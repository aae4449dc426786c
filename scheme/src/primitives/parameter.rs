//! Parameter objects, on which `lib/control.scm` builds `make-parameter` and `parameterize`.

use super::Primitive;
use crate::bytecode::Parameter;
use crate::heap::{Procedure, Value};
use crate::machine::{Error, Result};

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("%make-parameter", 2, |vm, a| Ok(vm.parameter(a[0], a[1]))),
    Primitive::fixed("%parameter-converter", 1, |_, a| {
        Ok(parameter(a[0])?.converter())
    }),
    Primitive::fixed("%parameter-swap!", 2, |vm, a| {
        Ok(parameter(a[0])?.swap(vm, a[1]))
    }),
];

fn parameter(value: Value) -> Result<Parameter> {
    let parameter = value.as_procedure().and_then(Procedure::as_parameter);
    parameter.ok_or_else(|| Error::expected("a parameter", value).with_who("parameterize"))
}
