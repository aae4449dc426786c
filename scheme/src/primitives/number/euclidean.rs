//! R6RS's `div` and `mod`, which take any real numbers and leave no negative remainder.

use dashu_base::{DivEuclid, RemEuclid};

use super::division::{self, FLOOR, QUOTIENT, REMAINDER};
use super::real;
use crate::heap::{Error, Heap, Result, Value};
use crate::machine::primitives;
use crate::number::{ArithmeticError, Number, Real, Rounding};

primitives! {
    &Heap;
    /// The integer number of times that y goes into x, leaving what mod gives.
    "%rnrs:div"(x: Real, y: Real) [fails, allocates, inline(Rule::Plain(Op::FloorQuotient))]
        => divide::<true>;
    /// What is left of x by a multiple of y: from zero up to the magnitude of y.
    "%rnrs:mod"(x: Real, y: Real) [fails, allocates, inline(Rule::Plain(Op::Modulo))]
        => divide::<false>;
}

/// The remainder is exact, so the quotient is found from it.
pub(super) fn div_floats(x: f64, y: f64) -> f64 {
    ((x - x.rem_euclid(y)) / y).round()
}

pub(super) fn mod_floats(x: f64, y: f64) -> f64 {
    x.rem_euclid(y).abs()
}

fn divide<const IS_QUOTIENT: bool>(heap: &Heap, arguments: &[Value]) -> Result {
    if arguments[0].is_exact_integer() && matches!(arguments[1].to_wide(), Some(1..)) {
        return match IS_QUOTIENT {
            true => division::divide::<FLOOR, QUOTIENT>(heap, arguments),
            false => division::divide::<FLOOR, REMAINDER>(heap, arguments),
        };
    }
    let (x, y) = (real(arguments[0])?, real(arguments[1])?);
    if arguments[1].to_double() == Some(0.0) {
        return Err(ArithmeticError::DivisionByZero.into());
    }
    Ok(match (x, y) {
        (Real::Float(x), _) if !x.is_finite() => {
            return Err(Error::expected("a finite number", arguments[0]));
        }
        (Real::Integer(x), Real::Integer(y)) if IS_QUOTIENT => heap.big_integer(&x.div_euclid(y)),
        (Real::Integer(x), Real::Integer(y)) => heap.big_integer(&x.rem_euclid(y).into()),
        (x @ Real::Float(_), y) | (x, y @ Real::Float(_)) => {
            let operate = if IS_QUOTIENT { div_floats } else { mod_floats };
            heap.flonum(operate(x.to_f64(), y.to_f64()))
        }
        (x, y) => {
            let is_negative = y
                .compare(&Real::Integer(0.into()))
                .is_some_and(|order| order.is_lt());
            let rounding = if is_negative {
                Rounding::Ceiling
            } else {
                Rounding::Floor
            };
            let (x, y) = (Number::Real(x), Number::Real(y));
            let Number::Real(ratio) = x.divide(&y)? else {
                unreachable!("both are real");
            };
            let quotient = Number::Real(ratio.round(rounding));
            heap.number(&match IS_QUOTIENT {
                true => quotient,
                false => x.subtract(&quotient.multiply(&y)?)?,
            })
        }
    })
}
