//! Exact fractions in lowest terms.
//!
//! `dashu-ratio` reduces every fraction that it is given, which would cost a greatest common divisor
//! each time one is taken from the heap. Sums and products here cancel before they multiply
//! (Knuth, 4.5.1), so they take time linear in one operand if the other is short.

use std::cmp::Ordering;

use dashu_base::{BitTest, DivRemEuclid, FloatEncoding, Sign};
use dashu_int::IBig;

use super::euclid::{self, gcd};
use super::{Arithmetic, ArithmeticError, Rounding, product};

/// The denominator is positive, and has no factor in common with the numerator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ratio {
    pub(crate) numerator: IBig,
    pub(crate) denominator: IBig,
}

impl From<IBig> for Ratio {
    fn from(numerator: IBig) -> Self {
        Self::of(numerator, IBig::ONE)
    }
}

/// Both, without their common factors. They are not both zero.
fn cancel(a: &IBig, b: &IBig) -> Arithmetic<(IBig, IBig)> {
    let common = gcd(a, b)?;
    Ok((a / &common, b / &common))
}

impl Ratio {
    /// From parts that are in lowest terms already.
    pub(crate) fn of(numerator: IBig, denominator: IBig) -> Self {
        Self {
            numerator,
            denominator,
        }
    }

    pub(crate) fn from_f64(x: f64) -> Arithmetic<Self> {
        let (digits, exponent) = x.decode().map_err(|_| ArithmeticError::NotFinite)?;
        if digits == 0 {
            return Ok(IBig::ZERO.into());
        }
        let twos = digits.trailing_zeros();
        let (odd, exponent) = (
            IBig::from(digits >> twos),
            i32::from(exponent) + twos as i32,
        );
        let places = exponent.unsigned_abs() as usize;
        Ok(match exponent {
            0.. => (odd << places).into(),
            _ => Self::of(odd, IBig::ONE << places),
        })
    }

    pub(super) fn is_positive(&self) -> bool {
        self.numerator > IBig::ZERO
    }

    pub(super) fn negate(&self) -> Self {
        Self::of(-&self.numerator, self.denominator.clone())
    }

    /// The number is not zero.
    pub(super) fn reciprocal(self) -> Self {
        let sign = self.numerator.sign();
        Self::of(self.denominator * sign, self.numerator * sign)
    }

    pub(super) fn add(&self, other: &Self) -> Arithmetic<Self> {
        let common = gcd(&self.denominator, &other.denominator)?;
        let (mine, theirs) = (&self.denominator / &common, &other.denominator / &common);
        let sum = product(&self.numerator, &theirs)? + product(&other.numerator, &mine)?;
        let left = gcd(&sum, &common)?;
        let denominator = product(&mine, &(&other.denominator / &left))?;
        Ok(Self::of(sum / left, denominator))
    }

    pub(super) fn multiply(&self, other: &Self) -> Arithmetic<Self> {
        if self == other {
            // A square has nothing to cancel.
            let square = |n| product(n, n);
            return Ok(Self::of(
                square(&self.numerator)?,
                square(&self.denominator)?,
            ));
        }
        let (a, d) = cancel(&self.numerator, &other.denominator)?;
        let (c, b) = cancel(&other.numerator, &self.denominator)?;
        Ok(Self::of(product(&a, &c)?, product(&b, &d)?))
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }

    pub(super) fn round(&self, rounding: Rounding) -> IBig {
        let (below, excess) = (&self.numerator).div_rem_euclid(&self.denominator);
        let goes_up = match rounding {
            _ if excess.is_zero() => false,
            Rounding::Floor => false,
            Rounding::Ceiling => true,
            Rounding::Truncate => below.sign() == Sign::Negative,
            Rounding::Nearest => {
                IBig::from(excess << 1) + u8::from(below.bit(0)) > self.denominator
            }
        };
        below + u8::from(goes_up)
    }

    /// The fraction with the least parts that differs from this by no more than `radius`.
    pub(super) fn simplest_within(&self, radius: &Self) -> Arithmetic<Self> {
        if self.numerator.sign() == Sign::Negative {
            return Ok(self.negate().simplest_within(radius)?.negate());
        }
        let low = self.add(&radius.negate())?;
        if !low.is_positive() {
            return Ok(IBig::ZERO.into());
        }
        let ends = [low, self.add(radius)?].map(|end| [end.numerator, end.denominator]);
        let [numerator, denominator] = euclid::simplest_between(ends)?;
        Ok(Self::of(numerator, denominator))
    }
}
