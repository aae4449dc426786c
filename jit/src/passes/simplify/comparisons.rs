//! Rules for comparisons, selections and the conditions of branches.

use super::Simplifier;
use super::evaluate::{compare, sign_extend};
use crate::ir::Condition::{self, *};
use crate::ir::{BinaryOp, Linkage, Op, Type, UnaryOp, Value};
use crate::passes::edit::{Emit, mask_of};

impl Simplifier<'_> {
    pub(super) fn as_comparison(&self, value: Value) -> Option<(Condition, Value, Value)> {
        let node = &self.cursor.function.nodes[value];
        match node.op {
            Op::Compare(condition) => Some((condition, node.args[0], node.args[1])),
            _ => None,
        }
    }

    /// The opposite of a comparison, where a NaN does not stand in the way.
    pub(super) fn negated_comparison(&mut self, value: Value) -> Option<Value> {
        let (condition, left, right) = self.as_comparison(value)?;
        let negatable = !self.ty(left).is_float() || matches!(condition, Equal | NotEqual);
        negatable.then(|| self.compare(condition.negated(), left, right))
    }

    pub(super) fn truth(&mut self, holds: bool) -> Value {
        self.int(Type::I32, holds.into())
    }

    pub(super) fn rewrite_compare(
        &mut self,
        condition: Condition,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let ty = self.ty(left);
        if ty.is_float() {
            return None;
        }
        if left == right {
            return Some(self.truth(compare(condition, ty, 0, 0)));
        }
        match (self.constant(left), self.constant(right)) {
            (_, Some(constant)) => self.compare_to_constant(condition, left, constant),
            (Some(_), None) => Some(self.compare(condition.swapped(), right, left)),
            (None, None) => self.compare_variables(condition, left, right),
        }
    }

    fn compare_variables(
        &mut self,
        condition: Condition,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        if let (&Op::Symbol(one, first), &Op::Symbol(other, second)) =
            (self.op(left), self.op(right))
        {
            let known = one == other && (first | second) >= 0;
            return known.then(|| self.truth(compare(condition, Type::I64, first, second)));
        }
        let (one, first) = self
            .as_binary_with(BinaryOp::Add, left)
            .unwrap_or((left, 0));
        let (other, second) = self
            .as_binary_with(BinaryOp::Add, right)
            .unwrap_or((right, 0));
        if one == other && matches!(condition, Equal | NotEqual) {
            return Some(self.truth(compare(condition, Type::I64, first, second)));
        }
        // `x % 8 == 0` arrives as `x == ((x + bias) & -8)`, where the bias is less than eight.
        if matches!(condition, Equal | NotEqual)
            && let Some((biased, mask)) = self.as_binary_with(BinaryOp::And, right)
            && let Some((same, bias)) = self.as_binary(BinaryOp::Add, biased)
            && same == left
            && (mask.wrapping_neg() as u64).is_power_of_two()
            && self.bits(bias) & mask as u64 == 0
        {
            let remainder = self.binary_with(BinaryOp::And, left, !mask);
            return Some(self.compare_with(condition, remainder, 0));
        }
        let ((op, one), (same, other)) = (self.as_unary(left)?, self.as_unary(right)?);
        let narrow = op == same && self.ty(one) == Type::I32 && self.ty(other) == Type::I32;
        let condition = before_extension(op, condition).filter(|_| narrow)?;
        Some(self.compare(condition, one, other))
    }

    fn compare_to_constant(
        &mut self,
        condition: Condition,
        left: Value,
        constant: i64,
    ) -> Option<Value> {
        let ty = self.ty(left);
        match (condition, constant) {
            (Above, 0) | (AboveEqual, 1) => return Some(self.compare_with(NotEqual, left, 0)),
            (BelowEqual, 0) | (Below, 1) => return Some(self.compare_with(Equal, left, 0)),
            _ => {}
        }
        if let Some(holds) = self.decided_by_bits(condition, left, constant) {
            return Some(self.truth(holds));
        }
        if let Some((op, source)) = self.as_unary(left)
            && self.ty(source) == Type::I32
            && let Some(condition) = before_extension(op, condition)
            && constant
                == if op == UnaryOp::SignExtend(4) {
                    sign_extend(constant, 4)
                } else {
                    constant & 0xffff_ffff
                }
        {
            return Some(self.compare_with(condition, source, constant));
        }
        if !matches!(condition, Equal | NotEqual) {
            return None;
        }
        if ty == Type::I32 && self.bits(left) == 1 {
            return match compare(condition, ty, 1, constant) {
                true => Some(left),
                false if constant == 1 => Some(self.compare_with(Equal, left, 0)),
                false => self.negated_comparison(left),
            };
        }
        let node = &self.cursor.function.nodes[left];
        match (&node.op, &node.args[..]) {
            (Op::Binary(BinaryOp::Sub | BinaryOp::Xor), &[one, other]) if constant == 0 => {
                Some(self.compare(condition, one, other))
            }
            (Op::Select, &[chooser, one, other]) => {
                let holds = |arm| Some(compare(condition, ty, self.constant(arm)?, constant));
                Some(match (holds(one)?, holds(other)?) {
                    (true, false) => self.compare_with(NotEqual, chooser, 0),
                    (false, true) => self.compare_with(Equal, chooser, 0),
                    (both, _) => self.truth(both),
                })
            }
            _ if constant == 0 && self.is_never_zero(left) => {
                Some(self.truth(condition == NotEqual))
            }
            _ => None,
        }
    }

    fn decided_by_bits(&self, condition: Condition, left: Value, constant: i64) -> Option<bool> {
        let (ty, bits) = (self.ty(left), self.bits(left));
        let (least, greatest) = match condition {
            Equal | NotEqual => {
                let impossible = constant as u64 & mask_of(ty) & !bits != 0;
                return impossible.then_some(condition == NotEqual);
            }
            Less | LessEqual | Greater | GreaterEqual if !self.is_non_negative(left) => {
                let greatest = (mask_of(ty) >> 1) as i64;
                (!greatest, greatest)
            }
            _ => (0, sign_extend(bits as i64, ty.bytes())),
        };
        let holds = compare(condition, ty, least, constant);
        (holds == compare(condition, ty, greatest, constant)).then_some(holds)
    }

    fn is_never_zero(&self, value: Value) -> bool {
        let (base, offset) = self
            .as_binary_with(BinaryOp::Add, value)
            .unwrap_or((value, 0));
        match *self.op(base) {
            Op::Slot(_) => offset.unsigned_abs() < 1 << 12,
            Op::Symbol(id, own) => {
                offset == 0 && own >= 0 && self.context.module.symbols[id].linkage != Linkage::Weak
            }
            _ => self
                .as_binary_with(BinaryOp::Or, value)
                .is_some_and(|(_, set)| set != 0),
        }
    }

    /// The simplest value that is zero exactly when `condition` is, or (with true) when it is not.
    pub(super) fn bare_condition(&mut self, condition: Value) -> (Value, bool) {
        let tested = self.compare_with(NotEqual, condition, 0);
        match self.as_comparison(tested) {
            Some((sense @ (Equal | NotEqual), value, zero)) if self.constant(zero) == Some(0) => {
                (value, sense == Equal)
            }
            _ => (self.known_outcome(tested), false),
        }
    }

    /// A constant if a dominating branch has settled this comparison since it was computed.
    fn known_outcome(&self, value: Value) -> Value {
        let node = &self.cursor.function.nodes[value];
        let key = super::key(node.op.clone(), Type::I32, &node.args);
        let known = self.numbered.get(&key).copied();
        known
            .filter(|&known| self.constant(known).is_some())
            .unwrap_or(value)
    }

    pub(super) fn rewrite_select(
        &mut self,
        condition: Value,
        one: Value,
        other: Value,
    ) -> Option<Value> {
        let ty = self.ty(one);
        let (bare, inverted) = self.bare_condition(condition);
        let (one, other) = if inverted { (other, one) } else { (one, other) };
        if let Some(constant) = self.constant(bare) {
            return Some(if constant != 0 { one } else { other });
        }
        let test = match (self.constant(one), self.constant(other)) {
            _ if one == other => return Some(one),
            (Some(1), Some(0)) => NotEqual,
            (Some(0), Some(1)) => Equal,
            _ => {
                let changed = bare != condition || inverted;
                return changed.then(|| self.number(Op::Select, ty, &[bare, one, other], None));
            }
        };
        let truth = self.compare_with(test, bare, 0);
        Some(self.reinterpret(truth, ty))
    }
}

/// The comparison of two `I32`s that agrees with `condition` on their extensions by `op`.
fn before_extension(op: UnaryOp, condition: Condition) -> Option<Condition> {
    match op {
        UnaryOp::ZeroExtend(4) => Some(condition.unsigned()),
        UnaryOp::SignExtend(4) => Some(condition),
        _ => None,
    }
}
