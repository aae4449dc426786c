//! Constants, and the global variables that code may treat as constants.

use mclosure_jit::ir;

use super::Translator;
use super::values::{Item, Type};
use crate::heap::layout::{self, Kind};
use crate::heap::{Cell, CellState, Value};
use crate::machine::code::Place;
use crate::native::{Native, Tier};

/// A procedure that has seen this many variables change relies only on the variables that
/// it calls.
const TRUSTED_SURPRISES: u32 = 4;

impl Translator<'_> {
    /// Has the machine code thrown away when the variable changes.
    pub(super) fn assume(&mut self, cell: Cell) {
        if cell.state() != CellState::Sealed && !self.made.assumed.contains(&cell) {
            self.made.assumed.push(cell);
        }
    }

    /// A value that is not a reference, or is pinned.
    pub(super) fn immediate(&mut self, value: Value) -> Item {
        let word = self.int(value.bits());
        self.describe(word, value)
    }

    /// The constant at `place`, which the collector may move.
    pub(super) fn constant(&mut self, place: Place) -> Item {
        let value = place.get();
        if !value.is_reference() {
            return self.immediate(value);
        }
        let place = self.int(place.address());
        let word = self.load(place, 0);
        self.describe(word, value)
    }

    /// The contents of a place, which is a constant or a variable that may have no value.
    pub(super) fn contents(&mut self, place: Place) -> Item {
        let is_assigned = (self.at.code.cell_at(place)).is_some_and(|cell| cell.is_assigned());
        let is_trusting = Tier::history(self.host).surprises.get() < TRUSTED_SURPRISES;
        self.contents_if_stable(place, is_trusting && !is_assigned)
    }

    /// The same for a callee. A procedure that is assigned at all is usually assigned once.
    pub(super) fn callee(&mut self, place: Place) -> Item {
        self.contents_if_stable(place, true)
    }

    fn contents_if_stable(&mut self, place: Place, may_be_stable: bool) -> Item {
        if let Some(cell) = self.at.code.cell_at(place) {
            if !may_be_stable
                || cell.get().is_none()
                || Native::of(self.vm).unstable.contains(&place.address())
            {
                let place = self.int(place.address());
                return Item::word(self.load(place, 0), Type::Any);
            }
            self.assume(cell);
        }
        self.constant(place)
    }

    pub(super) fn describe(&mut self, word: ir::Value, value: Value) -> Item {
        if let Some(x) = value.as_flonum() {
            let double = self.ir.int(ir::Type::F64, x.to_bits() as i64);
            return Item {
                word: Some(word),
                ..Item::double(double)
            };
        }
        let ty = match (value.bits() & layout::TAG_MASK, value.as_procedure()) {
            (_, Some(procedure)) => Type::Procedure(procedure.code_object()),
            (layout::TAG_FIXNUM, _) => Type::Fixnum,
            (layout::TAG_IMMEDIATE, _) if value.as_char().is_some() => Type::Char,
            (layout::TAG_IMMEDIATE, _) => Type::Immediate,
            (layout::TAG_OBJECT, _) => [Kind::String, Kind::Bytevector, Kind::Symbol]
                .into_iter()
                .find(|&kind| value.as_object(kind).is_some())
                .map_or(Type::Any, |kind| Type::Kind(kind.tag())),
            (tag, _) => Type::Tagged(tag),
        };
        Item {
            origin: self.origin_of(value),
            ..Item::word(word, ty)
        }
    }
}
