//! Assignment, compound assignment, `++` and `--` (C11 6.5.16, 6.5.2.4, 6.5.3.1).

use super::Purpose;
use super::place::bit_field_of;
use crate::check::{Checked, Checker};
use crate::typed::{BinaryOp, Expr, ExprKind, MemoryOrder, has_side_effects};
use crate::types::{Qualifiers, Type};

impl Checker<'_> {
    /// C11 6.3.2.1p1. `action` is a noun, like "assignment".
    pub fn require_modifiable(&mut self, place: &Expr, action: &str) -> Checked<()> {
        if !place.whole_object().is_place() || self.types.is_function(place.ty) {
            return self.fail(format!("lvalue required as the target of {action}"));
        }
        if self.types.is_array(place.ty) {
            return self.fail(format!("{action} of an expression with array type"));
        }
        if !self.types.is_complete(place.ty) {
            return self.fail(format!(
                "{action} of an expression with incomplete type {}",
                self.quoted(place.ty)
            ));
        }
        if self.types.has_qualifier_within(place.ty, Qualifiers::CONST) {
            let what = match place.kind {
                ExprKind::Local(_) | ExprKind::Global(_) => "variable",
                ExprKind::Member { .. } => "member",
                _ => "location",
            };
            return self.fail(
                format!("{action} of read-only {what} {}", self.name_of_place(place)).trim_end(),
            );
        }
        Ok(())
    }

    /// `place = source`, where the source may still be a place.
    pub fn assignment(&mut self, place: Expr, source: Expr) -> Checked<Expr> {
        self.require_modifiable(&place, "assignment")?;
        if self.types.is_variable_size(place.ty)
            && self.types.compatible_unqualified(place.ty, source.ty)
        {
            let (ty, to) = (place.ty, self.untyped_address(place));
            let copy = self.copy_variable_size(to, source);
            return Ok(self.deref(copy, ty));
        }
        let value = self.value(source)?;
        let value = self.assignment_conversion(value, place.ty, Purpose::Assignment)?;
        if place.ty.is_atomic() {
            let mut setup = Vec::new();
            let value = self.reusable(&mut setup, value);
            let address = self.untyped_address(place);
            setup.push(self.atomic_store(
                address,
                value.clone(),
                MemoryOrder::SequentiallyConsistent,
            ));
            return Ok(self.after(setup, value));
        }
        let bits = bit_field_of(&place);
        Ok(self.bit_field_value(self.store(place, value), bits))
    }

    /// Copies a record of run-time size, which is always a place, and gives the address `to`.
    pub fn copy_variable_size(&mut self, to: Expr, source: Expr) -> Expr {
        let size = self.size_expr(source.ty);
        self.call_runtime(
            "memmove",
            vec![to, self.untyped_address(source), size],
            self.void_pointer,
        )
    }

    pub(super) fn compound_assignment(
        &mut self,
        op: BinaryOp,
        place: Expr,
        operand: Expr,
    ) -> Checked<Expr> {
        self.require_modifiable(&place, "assignment")?;
        self.require_non_void(&operand)?;
        // The operand's side effects come before the place is read, so that a call in it that
        // changes the place is not undone (C11 6.5.16.2p3).
        let mut setup = Vec::new();
        let is_unstable = has_side_effects(&operand) || place.ty.is_atomic();
        let operand = if is_unstable {
            self.reusable(&mut setup, operand)
        } else {
            operand
        };
        let update = self.modify(op, place, operand, false)?;
        Ok(self.after(setup, update))
    }

    /// `++` or `--`.
    pub(super) fn step(&mut self, place: Expr, op: BinaryOp, gives_old: bool) -> Checked<Expr> {
        let action = if op == BinaryOp::Add {
            "increment"
        } else {
            "decrement"
        };
        self.require_modifiable(&place, action)?;
        if !self.types.is_scalar(place.ty) {
            return self.fail(format!(
                "invalid operand to {action} (have {})",
                self.quoted(place.ty)
            ));
        }
        self.modify(op, place, self.int(1, Type::INT), gives_old)
    }

    fn modify(
        &mut self,
        op: BinaryOp,
        place: Expr,
        operand: Expr,
        gives_old: bool,
    ) -> Checked<Expr> {
        let (ty, bits) = (place.ty.unqualified(), bit_field_of(&place));
        if place.ty.is_atomic() {
            return self.modify_atomic(op, place, operand, gives_old);
        }
        if self.types.is_complex(ty) {
            let mut setup = Vec::new();
            let place = self.reusable_place(&mut setup, place);
            let old = self.reusable(&mut setup, self.load(place.clone()));
            let new = self.updated(op, old.clone(), operand, ty)?;
            let store = self.store(place, new);
            return Ok(self.after(
                setup,
                if gives_old {
                    self.comma(store, old)
                } else {
                    store
                },
            ));
        }
        let current = self.bit_field_value(self.node(ExprKind::Current, ty), bits);
        let update = Box::new(self.updated(op, current, operand, ty)?);
        let modify = self.node(
            ExprKind::Modify {
                place: Box::new(place),
                update,
                gives_old,
            },
            ty,
        );
        Ok(self.bit_field_value(modify, bits))
    }

    /// `old op operand`, converted back to the type of the place that `old` came from.
    pub(super) fn updated(
        &mut self,
        op: BinaryOp,
        old: Expr,
        operand: Expr,
        ty: Type,
    ) -> Checked<Expr> {
        let result = self.arithmetic(op, old, operand)?;
        self.assignment_conversion(result, ty, Purpose::Assignment)
    }
}
