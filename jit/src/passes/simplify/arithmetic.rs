//! Rules for binary operations. Those for shifts and for division have files of their own.
//!
//! An address stays a sum with its slot or symbol as a term: alias analysis follows only additions.

use super::Simplifier;
use super::evaluate::integer_binary;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Op, Type, UnaryOp, Value};
use crate::passes::edit::{Emit, mask_of};

/// Offsets up to this size suit every relocation and addressing mode that the targets use.
const NEAR: u64 = 1 << 20;

pub(super) fn commutes(op: BinaryOp) -> bool {
    matches!(op, Add | Mul | And | Or | Xor | MulHigh | UnsignedMulHigh)
}

impl Simplifier<'_> {
    pub(super) fn rewrite_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        if commutes(op)
            && matches!(self.op(left), Op::Const(_))
            && !matches!(self.op(right), Op::Const(_))
        {
            return Some(self.binary(op, right, left));
        }
        if ty.is_float() {
            return self.rewrite_float(op, ty, left, right);
        }
        if self.is_non_negative(left) {
            match op {
                ShiftRight => return Some(self.binary(UnsignedShiftRight, left, right)),
                Div if self.is_non_negative(right) => {
                    return Some(self.binary(UnsignedDiv, left, right));
                }
                Rem if self.is_non_negative(right) => {
                    return Some(self.binary(UnsignedRem, left, right));
                }
                _ => {}
            }
        }
        match (op, self.constant(right)) {
            (ShiftLeft | ShiftRight | UnsignedShiftRight | RotateLeft, Some(count)) => {
                self.shift_by_constant(op, ty, left, count)
            }
            (ShiftLeft | ShiftRight | UnsignedShiftRight | RotateLeft, None) => {
                let count = self.bare_count(right, ty)?;
                Some(self.binary(op, left, count))
            }
            (Div | Rem | UnsignedDiv | UnsignedRem, Some(divisor)) => {
                self.divide(op, ty, left, divisor)
            }
            (_, Some(constant)) => self.with_constant(op, ty, left, constant),
            (_, None) => self.with_variable(op, ty, left, right),
        }
    }

    /// Division by a power of two is exactly multiplication by its reciprocal.
    fn rewrite_float(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let (Div, Type::F64, &Op::Const(bits)) = (op, ty, self.op(right)) else {
            return None;
        };
        let divisor = f64::from_bits(bits as u64);
        let exact = bits << 12 == 0 && divisor.is_normal() && divisor.recip().is_normal();
        exact.then(|| self.binary_with(Mul, left, divisor.recip().to_bits() as i64))
    }

    fn with_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Value,
        constant: i64,
    ) -> Option<Value> {
        let unsigned = constant as u64 & mask_of(ty);
        match (op, constant) {
            (Add | Or | Xor, 0) | (Mul, 1) => return Some(left),
            (Or, -1) => return Some(self.int(ty, -1)),
            (Xor, -1) => return Some(self.unary(UnaryOp::Not, ty, left)),
            (Mul, -1) => return Some(self.unary(UnaryOp::Neg, ty, left)),
            (Sub, _) => return Some(self.binary_with(Add, left, constant.wrapping_neg())),
            (Mul, _) if unsigned.is_power_of_two() => {
                return Some(self.binary_with(ShiftLeft, left, unsigned.ilog2().into()));
            }
            (And, _) if self.bits(left) & !unsigned == 0 => return Some(left),
            _ => {}
        }
        if matches!(op, Add | Mul | And | Or | Xor)
            && let Some((inner, first)) = self.as_binary_with(op, left)
        {
            return Some(self.binary_with(op, inner, integer_binary(op, ty, first, constant)?));
        }
        match op {
            Add => self.add_constant(ty, left, constant),
            Mul => self.distribute(op, ty, left, constant),
            And => self.mask(ty, left, unsigned),
            Xor if constant == 1 => self.negated_comparison(left),
            _ => None,
        }
    }

    fn add_constant(&mut self, ty: Type, left: Value, constant: i64) -> Option<Value> {
        if let Op::Symbol(symbol, offset) = *self.op(left) {
            let offset = offset
                .checked_add(constant)
                .filter(|sum| sum.unsigned_abs() < NEAR)?;
            return Some(self.function().constant(Op::Symbol(symbol, offset), ty));
        }
        let (first, subtracted) = self.as_binary(Sub, left)?;
        let sum = self.int(ty, self.constant(first)?.wrapping_add(constant));
        Some(self.binary(Sub, sum, subtracted))
    }

    /// `(x + a) * b` is `x * b + a * b`, whose constant an addressing mode can take.
    pub(super) fn distribute(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Value,
        factor: i64,
    ) -> Option<Value> {
        let (inner, addend) = self.as_binary_with(Add, left).filter(|_| ty == Type::I64)?;
        let addend = integer_binary(op, ty, addend, factor).filter(|n| n.unsigned_abs() < NEAR)?;
        let scaled = self.binary_with(op, inner, factor);
        Some(self.binary_with(Add, scaled, addend))
    }

    fn mask(&mut self, ty: Type, left: Value, mask: u64) -> Option<Value> {
        if let Some(source) = self
            .without_ignored_bits(left, mask)
            .filter(|&v| self.ty(v) == ty)
        {
            return Some(self.binary_with(And, source, mask as i64));
        }
        if let Some((inner, set)) = self.as_binary_with(Or, left)
            && self.bits(inner) & mask & !(set as u64) == 0
        {
            return Some(self.int(ty, set & mask as i64));
        }
        // A tag that was added to a shifted value is still there.
        if let Some((inner, addend)) = self.as_binary_with(Add, left)
            && mask.checked_shr(self.bits(inner).trailing_zeros()) == Some(0)
        {
            return Some(self.int(ty, addend & mask as i64));
        }
        let bytes = [(0xff, 1), (0xffff, 2), (0xffff_ffff, 4)]
            .into_iter()
            .find(|m| m.0 == mask)?
            .1;
        Some(self.unary(UnaryOp::ZeroExtend(bytes), ty, left))
    }

    fn with_variable(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        match op {
            Sub | Xor if left == right => Some(self.int(ty, 0)),
            And | Or if left == right => Some(left),
            Add => self
                .rotation(ty, left, right)
                .or_else(|| self.add(ty, left, right)),
            Or | Xor => self
                .rotation(ty, left, right)
                .or_else(|| self.variable_rotation(op, ty, left, right)),
            Sub => self.subtract(ty, left, right),
            _ => None,
        }
    }

    fn add(&mut self, ty: Type, left: Value, right: Value) -> Option<Value> {
        for (one, other) in [(left, right), (right, left)] {
            if ty == Type::I64
                && let Some((inner, addend)) = self.as_binary_with(Add, one)
                && addend.unsigned_abs() < NEAR
            {
                let sum = self.binary(Add, inner, other);
                return Some(self.binary_with(Add, sum, addend));
            }
            if let Some((UnaryOp::Neg, negated)) = self.as_unary(other)
                && !self.is_object_address(one)
            {
                return Some(self.binary(Sub, one, negated));
            }
        }
        None
    }

    fn subtract(&mut self, ty: Type, left: Value, right: Value) -> Option<Value> {
        if self.constant(left) == Some(0) {
            return Some(self.unary(UnaryOp::Neg, ty, right));
        }
        if let (&Op::Symbol(one, from), &Op::Symbol(other, to)) = (self.op(left), self.op(right)) {
            return (one == other).then(|| self.int(ty, from.wrapping_sub(to)));
        }
        match self.as_binary(Add, left) {
            Some((one, other)) if one == right => return Some(other),
            Some((one, other)) if other == right => return Some(one),
            _ => {}
        }
        let (one, first) = self.as_binary_with(Add, left).unwrap_or((left, 0));
        let (other, second) = self.as_binary_with(Add, right).unwrap_or((right, 0));
        (one == other || (first == second && first != 0)).then(|| {
            let difference = self.binary(Sub, one, other);
            self.binary_with(Add, difference, first.wrapping_sub(second))
        })
    }
}
