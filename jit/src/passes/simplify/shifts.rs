//! Rules for shifts, and for the pairs of them that make a rotation.

use super::Simplifier;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Type, UnaryOp, Value};
use crate::passes::edit::{Emit, mask_of};

impl Simplifier<'_> {
    /// A shift takes its count modulo the width, so masks and conversions of it are needless.
    pub(super) fn bare_count(&self, count: Value, ty: Type) -> Option<Value> {
        self.without_ignored_bits(count, u64::from(8 * ty.bytes() - 1))
    }

    pub(super) fn shift_by_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Value,
        count: i64,
    ) -> Option<Value> {
        let width = i64::from(8 * ty.bytes());
        if !(0..width).contains(&count) {
            return Some(self.binary_with(op, left, count & (width - 1)));
        }
        if count == 0 {
            return Some(left);
        }
        let shifted = |op| {
            self.as_binary_with(op, left)
                .filter(|s| (0..width).contains(&s.1))
        };
        if let Some((inner, first)) = shifted(op) {
            return Some(match (op, first + count) {
                (ShiftRight, total) => self.binary_with(op, inner, total.min(width - 1)),
                (ShiftLeft | UnsignedShiftRight, total) if total >= width => self.int(ty, 0),
                (_, total) => self.binary_with(op, inner, total),
            });
        }
        match (
            op,
            shifted(ShiftLeft),
            shifted(ShiftRight).or(shifted(UnsignedShiftRight)),
        ) {
            (UnsignedShiftRight, Some((inner, first)), _) if first == count => {
                return Some(self.binary_with(And, inner, (mask_of(ty) >> count) as i64));
            }
            (ShiftRight, Some((inner, first)), _)
                if first == count && matches!(width - count, 8 | 16 | 32) =>
            {
                return Some(self.unary(
                    UnaryOp::SignExtend(((width - count) / 8) as u8),
                    ty,
                    inner,
                ));
            }
            (ShiftLeft, _, Some((inner, first))) if first == count => {
                return Some(self.binary_with(And, inner, -1 << count));
            }
            (ShiftLeft, ..) => return self.distribute(op, ty, left, count),
            (RotateLeft, ..) => return None,
            _ => {}
        }
        let source = self.without_ignored_bits(left, mask_of(ty) >> count << count)?;
        (self.ty(source) == ty).then(|| self.binary_with(op, source, count))
    }

    /// The source and the counts of a left and an unsigned right shift of one value.
    fn opposite_shifts(&self, left: Value, right: Value) -> Option<(Value, Value, Value)> {
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(one, other)| {
                let (source, up) = self.as_binary(ShiftLeft, one)?;
                let (same, down) = self.as_binary(UnsignedShiftRight, other)?;
                (source == same).then_some((source, up, down))
            })
    }

    pub(super) fn rotation(&mut self, ty: Type, left: Value, right: Value) -> Option<Value> {
        let (source, up, down) = self.opposite_shifts(left, right)?;
        let width = i64::from(8 * ty.bytes());
        let (first, second) = (self.constant(up)?, self.constant(down)?);
        ((1..width).contains(&first) && second == width - first)
            .then(|| self.binary(RotateLeft, source, up))
    }

    /// With a count of zero both shifts give the source, so only `Or` combines them rightly.
    pub(super) fn variable_rotation(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let (source, up, down) = self.opposite_shifts(left, right).filter(|_| op == Or)?;
        let complements = |one: Value, other: Value| {
            let whole = |first| {
                self.constant(first)
                    .is_some_and(|n| n % i64::from(8 * ty.bytes()) == 0)
            };
            self.as_unary(one) == Some((UnaryOp::Neg, other))
                || self
                    .as_binary(Sub, one)
                    .is_some_and(|(first, second)| whole(first) && second == other)
        };
        (complements(up, down) || complements(down, up))
            .then(|| self.binary(RotateLeft, source, up))
    }
}
