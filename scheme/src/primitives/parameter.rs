//! Parameter objects, on which `lib/control.scm` builds `make-parameter` and `parameterize`.

use super::Primitive;
use crate::heap::{Procedure, Value};
use crate::machine::{Error, Result};

/// The free variables of a parameter.
const VALUE: usize = 0;
const CONVERTER: usize = 1;

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("%make-parameter", 2, |vm, a| Ok(vm.parameter(a[0], a[1]))),
    Primitive::fixed("%parameter-converter", 1, |_, a| {
        Ok(parameter(a[0])?.free(CONVERTER))
    }),
    Primitive::fixed("%parameter-swap!", 2, |vm, a| {
        let parameter = parameter(a[0])?;
        let previous = parameter.free(VALUE);
        parameter.set_free(vm, VALUE, a[1]);
        Ok(previous)
    }),
];

fn parameter(value: Value) -> Result<Procedure> {
    let parameter =
        (value.as_procedure()).filter(|procedure| procedure.parameter_value().is_some());
    parameter.ok_or_else(|| Error::expected("a parameter", value).with_who("parameterize"))
}
