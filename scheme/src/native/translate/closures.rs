//! Free variables. They never change, so where a closure comes from tells what it holds. That is
//! how combinators, which call the procedures that they were made from, come to be inlined.

use super::Translator;
use super::unmade::ObjectId;
use super::values::{Item, Type};
use crate::heap::layout::{Kind, TAG_PROCEDURE};
use crate::heap::{Procedure, Value};
use crate::machine::code::field;

/// Where a closure comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The code being compiled makes it.
    Made(ObjectId),
    /// An index into the translator's closures.
    Constant(u32),
}

impl Translator<'_> {
    /// That of a constant, if it is a closure. A parameter is not one, since its value changes.
    pub(super) fn origin_of(&mut self, constant: Value) -> Option<Origin> {
        let is_closure =
            |it: &Procedure| it.has_free_variables() && !it.is_parameter(&self.vm.heap);
        self.closures
            .push(constant.as_procedure().filter(is_closure)?);
        Some(Origin::Constant(self.closures.len() as u32 - 1))
    }

    /// A free variable of the running procedure.
    pub(super) fn free(&mut self, index: usize) -> Item {
        if let Some(variable) = self.field_in(0, Kind::Procedure, 1 + index) {
            return variable;
        }
        let procedure = self.word(0);
        let word = self.load(procedure, field(TAG_PROCEDURE, 1 + index as i64));
        match self.held(self.place_of(0)).origin {
            Some(Origin::Constant(number)) => match self.closures[number as usize].free(index) {
                value if value.is_reference() => self.describe(word, value),
                value => self.immediate(value),
            },
            // Where it refers to a later procedure of its `letrec`, it begins with `#f`.
            Some(Origin::Made(id)) => match self.initial_field(id, 1 + index) {
                Item {
                    ty: Type::Immediate,
                    ..
                } => Item::word(word, Type::Any),
                Item { ty, origin, .. } => Item {
                    origin,
                    ..Item::word(word, ty)
                },
            },
            None => Item::word(word, Type::Any),
        }
    }
}
