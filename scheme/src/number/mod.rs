//! The numeric tower, independent of the heap.
//!
//! A [`Number`] is always in its simplest form: a ratio is never an integer, a complex number never
//! has an exact zero as its imaginary part, and the two parts of a complex number are both exact or
//! both inexact. The primitives have shortcuts for the common cases; this module is the general one.

mod complex;
mod elementary;
mod format;
mod parse;
mod real;
#[cfg(test)]
mod tests;
mod trigonometry;

use std::fmt;

pub(crate) use complex::{Number, divide_floats};
pub(crate) use format::{format, format_float};
pub(crate) use parse::parse;
pub(crate) use real::{Real, Rounding};

/// The most bits that an exact integer may have: about 20 million decimal digits. An operation
/// cannot be interrupted, and at this size the slowest takes seconds.
const MAX_BITS: usize = 1 << 26;
/// The same for the smaller operand of a greatest common divisor, whose time is quadratic. Every
/// ratio is reduced by one.
const MAX_GCD_BITS: usize = 1 << 21;

/// Why an operation on numbers has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArithmeticError {
    DivisionByZero,
    TooLarge,
    TooLargeToReduce,
    /// An infinity or a NaN was to be made exact.
    NotFinite,
    Undefined,
}

impl fmt::Display for ArithmeticError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DivisionByZero => f.write_str("division by zero"),
            Self::TooLarge => write!(f, "number too large (the limit is {MAX_BITS} bits)"),
            Self::TooLargeToReduce => write!(
                f,
                "numbers too large for a ratio or a gcd (the limit is {MAX_GCD_BITS} bits)"
            ),
            Self::NotFinite => f.write_str("an infinity or NaN has no exact value"),
            Self::Undefined => f.write_str("the result is undefined"),
        }
    }
}

pub(crate) type Arithmetic<T> = Result<T, ArithmeticError>;

/// Refuses a result of `bits` bits before any time is spent on computing it.
pub(crate) fn check_size(bits: usize) -> Arithmetic<()> {
    if bits > MAX_BITS {
        Err(ArithmeticError::TooLarge)
    } else {
        Ok(())
    }
}

/// The same for a ratio or a greatest common divisor of two integers of these sizes.
pub(crate) fn check_gcd_size(a: usize, b: usize) -> Arithmetic<()> {
    check_size(a.max(b))?;
    if a.min(b) > MAX_GCD_BITS {
        return Err(ArithmeticError::TooLargeToReduce);
    }
    Ok(())
}
