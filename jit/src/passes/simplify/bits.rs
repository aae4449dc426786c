//! Tracks which bits of each integer may be set. The mask is also an unsigned upper bound.

use super::Simplifier;
use crate::ir::{BinaryOp, Id, Op, Type, UnaryOp, Value};
use crate::passes::edit::{low_bytes, mask_of};

/// The bits of any number up to `limit`.
pub(super) fn up_to(limit: u64) -> u64 {
    u64::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0)
}

/// The bits of any multiple of two to the power `zeros`.
fn multiples(zeros: u32) -> u64 {
    u64::MAX.checked_shl(zeros).unwrap_or(0)
}

impl Simplifier<'_> {
    pub(super) fn bits(&self, value: Value) -> u64 {
        let node = &self.cursor.function.nodes[value];
        let bits = match (&node.op, node.ty) {
            (_, Some(ty)) if ty.is_float() => return u64::MAX,
            (&Op::Const(bits), _) => bits as u64,
            (&Op::Load(access), _) if !access.signed => low_bytes(access.bytes.into()),
            _ => self
                .possible_bits
                .get(value.index())
                .copied()
                .unwrap_or(u64::MAX),
        };
        bits & node.ty.map_or(u64::MAX, mask_of)
    }

    pub(super) fn set_bits(&mut self, value: Value, bits: u64) {
        self.possible_bits
            .resize(self.cursor.function.nodes.len(), u64::MAX);
        self.possible_bits[value.index()] = bits;
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.bits(value) <= mask_of(self.ty(value)) >> 1
    }

    /// An argument of `value` that agrees with it on the `wanted` bits. Its type may differ.
    pub(super) fn without_ignored_bits(&self, value: Value, wanted: u64) -> Option<Value> {
        let node = &self.cursor.function.nodes[value];
        let (first, second) = (*node.args.first()?, node.args.get(1).copied());
        let same = match node.op {
            Op::Unary(UnaryOp::SignExtend(bytes) | UnaryOp::ZeroExtend(bytes)) => {
                wanted >> (8 * bytes) == 0
            }
            Op::Unary(UnaryOp::Truncate) => true,
            Op::Binary(BinaryOp::And) => wanted & !(self.constant(second?)? as u64) == 0,
            Op::Binary(BinaryOp::Or | BinaryOp::Xor) if self.bits(first) & wanted == 0 => {
                return second;
            }
            Op::Binary(BinaryOp::Or | BinaryOp::Xor) => self.bits(second?) & wanted == 0,
            _ => false,
        };
        same.then_some(first)
    }

    /// The bits that a pure operation's result may have.
    pub(super) fn result_bits(&self, op: &Op, ty: Type, args: &[Value]) -> u64 {
        if ty.is_float() {
            return u64::MAX;
        }
        let bits = match *op {
            Op::Compare(_) | Op::Overflows(_) => 1,
            Op::Select => self.bits(args[1]) | self.bits(args[2]),
            Op::Unary(UnaryOp::CountOnes) => 127,
            Op::Unary(UnaryOp::Truncate) => self.bits(args[0]),
            Op::Unary(UnaryOp::ZeroExtend(bytes)) => self.bits(args[0]) & low_bytes(bytes.into()),
            Op::Unary(UnaryOp::SignExtend(bytes)) => {
                super::evaluate::sign_extend(self.bits(args[0]) as i64, bytes.into()) as u64
            }
            Op::Binary(op) => self.binary_bits(op, ty, args[0], args[1]),
            _ => u64::MAX,
        };
        bits & mask_of(ty)
    }

    fn binary_bits(&self, op: BinaryOp, ty: Type, left: Value, right: Value) -> u64 {
        use BinaryOp::*;
        let (one, other) = (self.bits(left), self.bits(right));
        let zeros = (one.trailing_zeros(), other.trailing_zeros());
        match (op, self.constant(right)) {
            (And, _) => one & other,
            (Or | Xor, _) => one | other,
            (Add, _) => up_to(one.saturating_add(other)) & multiples(zeros.0.min(zeros.1)),
            (Sub, _) => multiples(zeros.0.min(zeros.1)),
            (Mul, _) => up_to(one.saturating_mul(other)) & multiples(zeros.0 + zeros.1),
            (ShiftLeft | ShiftRight | UnsignedShiftRight | RotateLeft, Some(count)) => {
                let mask = super::evaluate::sign_extend(one as i64, ty.bytes());
                super::evaluate::integer_binary(op, ty, mask, count).map_or(u64::MAX, |n| n as u64)
            }
            (UnsignedShiftRight | UnsignedDiv, _) => up_to(one),
            (UnsignedRem, _) => up_to(one.min(other)),
            _ => u64::MAX,
        }
    }
}
