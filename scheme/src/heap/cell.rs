//! Global variables, and what compiled code may assume about them.

use super::{Cell, Value, layout};
use crate::machine::Machine;

/// What the compiler may assume about a global variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CellState {
    /// No code depends on its value.
    Plain,
    /// Some code has inlined its value, and must be compiled again if that changes.
    Inlined = (layout::CELL_INLINED >> layout::TAG_BITS) as isize,
    /// It is defined once and never assigned.
    Sealed,
}

impl Cell {
    /// `None` if it is unbound.
    pub(crate) fn get(self) -> Option<Value> {
        Some(self.0.field(layout::CELL_VALUE)).filter(|&value| value != Value::UNBOUND)
    }

    pub(crate) fn set(self, vm: &mut Machine, value: Value) {
        if self.state() == CellState::Inlined && self.get() != Some(value) {
            self.set_state(vm, CellState::Plain);
            vm.forget_inlined(self);
        }
        self.0.set_field(vm, layout::CELL_VALUE, value);
    }

    /// The address of its value.
    pub(crate) fn place(self) -> *const Value {
        self.0.payload::<Value>().wrapping_add(layout::CELL_VALUE)
    }

    /// A symbol.
    pub(crate) fn name(self) -> Value {
        self.0.field(layout::CELL_NAME)
    }

    /// Promises that the variable keeps the first value that it has or gets.
    pub(crate) fn seal(self, vm: &mut Machine) {
        self.set_state(vm, CellState::Sealed);
    }

    pub(crate) fn state(self) -> CellState {
        use CellState::{Inlined, Plain, Sealed};
        let index = self.0.field(layout::CELL_STATE).as_index();
        [Plain, Inlined, Sealed][index.unwrap_or_default()]
    }

    pub(crate) fn set_state(self, vm: &mut Machine, state: CellState) {
        self.0
            .set_field(vm, layout::CELL_STATE, (state as usize).into());
    }
}
