//! Arithmetic with a check for overflow. The operands and the result may have any three integer
//! types, and the answer is that of arithmetic in unlimited precision.

use super::Invocation;
use crate::check::nodes::Setup;
use crate::check::{Checked, Checker};
use crate::typed::{BinaryOp, Builtin, CompareOp, Expr, OverflowOp, UnaryOp, has_side_effects};
use crate::types::{IntKind, Type};

const UINT128: Type = Type::int(IntKind::UInt128);

#[derive(Clone, Copy)]
enum Form {
    /// `add_overflow(a, b, &result)`
    Generic,
    /// `add_overflow_p(a, b, (T)0)`
    Predicate,
    /// `saddl_overflow(a, b, &result)`
    Typed(IntKind),
}

#[derive(Clone, Copy)]
pub(super) struct Overflow(OverflowOp, Form);

pub(super) fn recognize(name: &str) -> Option<Overflow> {
    let (stem, tail) = name.split_once("_overflow")?;
    let operations = [
        ("add", OverflowOp::Add),
        ("sub", OverflowOp::Sub),
        ("mul", OverflowOp::Mul),
    ];
    let ((sign, size), op) = operations
        .into_iter()
        .find_map(|(word, op)| Some((stem.split_once(word)?, op)))?;
    let kind = match size {
        "" => IntKind::Int,
        "l" => IntKind::Long,
        "ll" => IntKind::LongLong,
        _ => return None,
    };
    let form = match (sign, size, tail) {
        ("", "", "") => Form::Generic,
        ("", "", "_p") => Form::Predicate,
        ("s", _, "") => Form::Typed(kind),
        ("u", _, "") => Form::Typed(kind.to_unsigned()),
        _ => return None,
    };
    Some(Overflow(op, form))
}

/// The true result of an operation, in repeatable expressions.
struct Exact {
    /// The result modulo some power of two.
    low_bits: Expr,
    is_negative: Expr,
    /// Whether it is too large for `low_bits` and `is_negative` to determine it.
    is_huge: Expr,
}

impl<'a> Checker<'a> {
    pub(super) fn overflow_builtin(
        &mut self,
        Overflow(op, form): Overflow,
        call: Invocation<'a>,
    ) -> Checked<Expr> {
        let [a, b, target] = match form {
            Form::Typed(kind) => {
                let pointer = self.types.pointer_to(Type::int(kind));
                self.operands_as(call, [Type::int(kind), Type::int(kind), pointer])?
            }
            Form::Generic | Form::Predicate => self.operands(call)?,
        };
        if let Some((index, operand)) = [&a, &b]
            .into_iter()
            .enumerate()
            .find(|(_, it)| !self.types.is_integer(it.ty))
        {
            return self.wrong_operand(call, index, operand, "an integer");
        }
        let stores = !matches!(form, Form::Predicate);
        let result = if stores {
            self.types.pointee(target.ty)
        } else {
            Some(target.ty)
        };
        let Some(result) =
            result.filter(|&it| self.types.is_integer(it) && !self.types.is_bool(it))
        else {
            return self.wrong_operand(
                call,
                2,
                &target,
                if stores {
                    "a pointer to an integer"
                } else {
                    "an integer"
                },
            );
        };
        if stores
            && self.types.size_of(result) >= 4
            && self.types.size_of(result) <= 8
            && self.fits(&a, result)
            && self.fits(&b, result)
        {
            let arguments = vec![
                self.cast_scalar(a, result),
                self.cast_scalar(b, result),
                target,
            ];
            return Ok(self.builtin_node(Builtin::Overflow(op), arguments, Type::BOOL));
        }

        let mut setup = Vec::new();
        let exact = self.exact_result(&mut setup, op, a, b);
        let wrapped = self.reusable(&mut setup, self.cast_scalar(exact.low_bits.clone(), result));
        if stores {
            setup.push(self.store(self.deref(target, result), wrapped.clone()));
        } else if has_side_effects(&target) {
            setup.push(target);
        }
        let lost_bits = self.compare(
            CompareOp::Ne,
            self.cast_scalar(wrapped.clone(), exact.low_bits.ty),
            exact.low_bits,
        );
        let lost_sign = self.compare(CompareOp::Ne, self.is_negative(wrapped), exact.is_negative);
        Ok(self.after(
            setup,
            self.cast_scalar(
                self.or(exact.is_huge, self.or(lost_bits, lost_sign)),
                Type::BOOL,
            ),
        ))
    }

    /// Whether every value that the operand can have is one of `ty`, which has at most 64 bits.
    fn fits(&self, operand: &Expr, ty: Type) -> bool {
        let (from, to) = (self.types.width(operand.ty), self.types.width(ty));
        match (
            operand.as_int(),
            self.types.is_signed(operand.ty),
            self.types.is_signed(ty),
        ) {
            (Some(value), ..) => from < 128 && self.wrap(value, ty) == value,
            (None, true, false) => false,
            (None, false, true) => from < to,
            (None, ..) => from <= to,
        }
    }

    fn exact_result(&mut self, setup: &mut Setup, op: OverflowOp, a: Expr, b: Expr) -> Exact {
        let bytes = self
            .types
            .size_of(a.ty)
            .max(self.types.size_of(b.ty))
            .max(4);
        let can_be_negative =
            op == OverflowOp::Sub || self.types.is_signed(a.ty) || self.types.is_signed(b.ty);
        let Some(wide) = IntKind::of_size(2 * bytes, can_be_negative).map(Type::int) else {
            return self.exact_result_by_magnitude(setup, op, a, b);
        };
        let op = match op {
            OverflowOp::Add => BinaryOp::Add,
            OverflowOp::Sub => BinaryOp::Sub,
            OverflowOp::Mul => BinaryOp::Mul,
        };
        let low_bits = self.reusable(
            setup,
            self.binary(op, self.cast_scalar(a, wide), self.cast_scalar(b, wide)),
        );
        Exact {
            is_negative: self.is_negative(low_bits.clone()),
            low_bits,
            is_huge: self.int(0, Type::INT),
        }
    }

    /// `-value` if the condition holds, and otherwise `value`.
    fn negated_if(&self, condition: Expr, value: Expr) -> Expr {
        self.select(condition, self.unary(UnaryOp::Negate, value.clone()), value)
    }

    fn sign_and_magnitude(&mut self, setup: &mut Setup, value: Expr) -> (Expr, Expr) {
        let value = self.reusable(setup, value);
        let is_negative = self.is_negative(value.clone());
        (
            is_negative.clone(),
            self.reusable(
                setup,
                self.negated_if(is_negative, self.cast_scalar(value, UINT128)),
            ),
        )
    }

    /// No type is wider than 128 bits, so such operands are taken as a sign and a magnitude.
    fn exact_result_by_magnitude(
        &mut self,
        setup: &mut Setup,
        op: OverflowOp,
        a: Expr,
        b: Expr,
    ) -> Exact {
        let ((a_negative, x), (b_negative, y)) = (
            self.sign_and_magnitude(setup, a),
            self.sign_and_magnitude(setup, b),
        );
        let b_negative = if op == OverflowOp::Sub {
            self.unary(UnaryOp::Not, b_negative)
        } else {
            b_negative
        };
        let signs_differ = self.compare(CompareOp::Ne, a_negative.clone(), b_negative.clone());
        let (magnitude, is_negative, is_huge);
        if op == OverflowOp::Mul {
            magnitude = self.reusable(setup, self.binary(BinaryOp::Mul, x.clone(), y.clone()));
            is_huge = self.and(
                x.clone(),
                self.compare(
                    CompareOp::Ne,
                    self.binary(BinaryOp::Div, magnitude.clone(), x),
                    y,
                ),
            );
            is_negative = signs_differ;
        } else {
            let y_is_larger = self.compare(CompareOp::Lt, x.clone(), y.clone());
            let distance = self.negated_if(
                y_is_larger.clone(),
                self.binary(BinaryOp::Sub, x.clone(), y.clone()),
            );
            magnitude = self.reusable(
                setup,
                self.select(
                    signs_differ.clone(),
                    distance,
                    self.binary(BinaryOp::Add, x.clone(), y),
                ),
            );
            is_huge = self.and(
                self.unary(UnaryOp::Not, signs_differ),
                self.compare(CompareOp::Lt, magnitude.clone(), x),
            );
            is_negative = self.select(y_is_larger, b_negative, a_negative);
        }
        let low_bits = self.reusable(
            setup,
            self.negated_if(is_negative.clone(), magnitude.clone()),
        );
        Exact {
            low_bits,
            is_negative: self.and(is_negative, magnitude),
            is_huge,
        }
    }
}
