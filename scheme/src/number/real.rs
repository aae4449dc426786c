//! Real numbers: exact integers, exact ratios and IEEE doubles.
//!
//! An operation with an inexact operand is done in floating point. Comparisons are done exactly,
//! so that they are transitive.

use std::cmp::Ordering;

use dashu_base::{BitTest, DivRem, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Arithmetic, ArithmeticError, check_gcd_size};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Real {
    /// Up to 128 bits are held without an allocation.
    Integer(IBig),
    /// The denominator is greater than one.
    Ratio(RBig),
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Floor,
    Ceiling,
    Truncate,
    /// To the nearest integer, and to the even one on a tie.
    Nearest,
}

impl Rounding {
    pub(crate) fn apply(self, x: f64) -> f64 {
        match self {
            Self::Floor => x.floor(),
            Self::Ceiling => x.ceil(),
            Self::Truncate => x.trunc(),
            Self::Nearest => x.round_ties_even(),
        }
    }
}

impl From<i64> for Real {
    fn from(n: i64) -> Self {
        Self::Integer(n.into())
    }
}

impl From<RBig> for Real {
    fn from(ratio: RBig) -> Self {
        if ratio.is_int() {
            Self::Integer(ratio.into_parts().0)
        } else {
            Self::Ratio(ratio)
        }
    }
}

impl Real {
    pub(crate) const ZERO: Self = Self::Integer(IBig::ZERO);
    pub(crate) const ONE: Self = Self::Integer(IBig::ONE);

    pub(crate) fn is_exact(&self) -> bool {
        !matches!(self, Self::Float(_))
    }

    pub(crate) fn is_exact_zero(&self) -> bool {
        matches!(self, Self::Integer(n) if n.is_zero())
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.sign() == Some(Ordering::Equal)
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.sign() == Some(Ordering::Less)
    }

    pub(crate) fn is_integer(&self) -> bool {
        match self {
            Self::Integer(_) => true,
            Self::Ratio(_) => false,
            Self::Float(x) => x.fract() == 0.0,
        }
    }

    /// How the number compares with zero; `None` for a NaN.
    pub(crate) fn sign(&self) -> Option<Ordering> {
        match self {
            Self::Integer(n) => Some(n.cmp(&IBig::ZERO)),
            Self::Ratio(r) => Some(r.numerator().cmp(&IBig::ZERO)),
            Self::Float(x) => x.partial_cmp(&0.0),
        }
    }

    /// The nearest double.
    pub(crate) fn to_f64(&self) -> f64 {
        match self {
            Self::Integer(n) => match i64::try_from(n) {
                Ok(small) => small as f64,
                Err(_) => quotient_to_f64(n, &UBig::ONE),
            },
            Self::Ratio(r) => quotient_to_f64(r.numerator(), r.denominator()),
            Self::Float(x) => *x,
        }
    }

    pub(crate) fn to_inexact(&self) -> Self {
        Self::Float(self.to_f64())
    }

    pub(crate) fn to_exact(&self) -> Arithmetic<Self> {
        self.to_ratio().map(Self::from)
    }

    pub(crate) fn to_ratio(&self) -> Arithmetic<RBig> {
        match self {
            Self::Integer(n) => Ok(n.clone().into()),
            Self::Ratio(r) => Ok(r.clone()),
            Self::Float(x) => RBig::try_from(*x).map_err(|_| ArithmeticError::NotFinite),
        }
    }

    /// The sizes of the numerator and the denominator; zero for what has none.
    pub(super) fn bits(&self) -> (usize, usize) {
        match self {
            Self::Integer(n) => (n.bit_len(), 0),
            Self::Ratio(r) => (r.numerator().bit_len(), r.denominator().bit_len()),
            Self::Float(_) => (0, 0),
        }
    }

    fn check_size_of_sum(&self, other: &Self) -> Arithmetic<()> {
        let ((a, b), (c, d)) = (self.bits(), other.bits());
        check_gcd_size((a + d).max(c + b), b + d)
    }

    pub(crate) fn negate(&self) -> Self {
        match self {
            Self::Integer(n) => Self::Integer(-n),
            Self::Ratio(r) => Self::Ratio(-r),
            Self::Float(x) => Self::Float(-x),
        }
    }

    pub(crate) fn abs(&self) -> Self {
        match self {
            Self::Float(x) => Self::Float(x.abs()),
            _ if self.is_negative() => self.negate(),
            _ => self.clone(),
        }
    }

    pub(crate) fn add(&self, other: &Self) -> Arithmetic<Self> {
        Ok(match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Self::Integer(a + b),
            (Self::Float(_), _) | (_, Self::Float(_)) => {
                Self::Float(self.to_f64() + other.to_f64())
            }
            (Self::Ratio(r), Self::Integer(n)) | (Self::Integer(n), Self::Ratio(r)) => {
                self.check_size_of_sum(other)?;
                Self::Ratio(r + n)
            }
            (Self::Ratio(a), Self::Ratio(b)) => {
                self.check_size_of_sum(other)?;
                (a + b).into()
            }
        })
    }

    pub(crate) fn subtract(&self, other: &Self) -> Arithmetic<Self> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Ok(Self::Integer(a - b)),
            (Self::Float(_), _) | (_, Self::Float(_)) => {
                Ok(Self::Float(self.to_f64() - other.to_f64()))
            }
            _ => self.add(&other.negate()),
        }
    }

    pub(crate) fn multiply(&self, other: &Self) -> Arithmetic<Self> {
        let ((a, b), (c, d)) = (self.bits(), other.bits());
        check_gcd_size(a + c, b + d)?;
        Ok(match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Self::Integer(a * b),
            (Self::Float(_), _) | (_, Self::Float(_)) => {
                Self::Float(self.to_f64() * other.to_f64())
            }
            (Self::Ratio(r), Self::Integer(n)) | (Self::Integer(n), Self::Ratio(r)) => {
                (r * n).into()
            }
            (Self::Ratio(a), Self::Ratio(b)) => (a * b).into(),
        })
    }

    /// Division by an exact zero is an error even when the dividend is inexact.
    pub(crate) fn divide(&self, other: &Self) -> Arithmetic<Self> {
        if other.is_exact_zero() {
            return Err(ArithmeticError::DivisionByZero);
        }
        let ((a, b), (c, d)) = (self.bits(), other.bits());
        Ok(match (self, other, check_gcd_size(a + d, b + c)) {
            (Self::Float(_), ..) | (_, Self::Float(_), _) => {
                Self::Float(self.to_f64() / other.to_f64())
            }
            (Self::Integer(x), Self::Integer(y), Ok(())) => {
                RBig::from_parts_signed(x.clone(), y.clone()).into()
            }
            // A quotient that is whole needs no reducing.
            (Self::Integer(x), Self::Integer(y), Err(too_large)) => match x.div_rem(y) {
                (quotient, remainder) if remainder.is_zero() => Self::Integer(quotient),
                _ => return Err(too_large),
            },
            (.., size) => {
                size?;
                (self.to_ratio()? / other.to_ratio()?).into()
            }
        })
    }

    /// `None` if either is a NaN.
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            (Self::Float(x), _) if !x.is_finite() => x.partial_cmp(&0.0),
            (_, Self::Float(x)) if !x.is_finite() => 0.0.partial_cmp(x),
            _ => Some(self.to_ratio().ok()?.cmp(&other.to_ratio().ok()?)),
        }
    }

    pub(crate) fn round(&self, rounding: Rounding) -> Self {
        match self {
            Self::Integer(_) => self.clone(),
            Self::Float(x) => Self::Float(rounding.apply(*x)),
            Self::Ratio(r) => Self::Integer(match rounding {
                Rounding::Floor => r.floor(),
                Rounding::Ceiling => r.ceil(),
                Rounding::Truncate => r.trunc(),
                Rounding::Nearest if *r.denominator() == UBig::from(2u8) => {
                    let below = r.floor();
                    if below.bit(0) {
                        below + IBig::ONE
                    } else {
                        below
                    }
                }
                Rounding::Nearest => r.round(),
            }),
        }
    }

    /// The simplest rational that differs from this number by no more than `tolerance`.
    pub(crate) fn rationalize(&self, tolerance: &Self) -> Self {
        let (Ok(centre), Ok(radius)) = (self.to_ratio(), tolerance.abs().to_ratio()) else {
            let finite = |real: &Self| real.to_ratio().is_ok();
            return match (finite(self), finite(tolerance)) {
                (false, true) => self.clone(),
                (true, false) if tolerance.sign().is_some() => Self::Float(0.0),
                _ => Self::Float(f64::NAN),
            };
        };
        let (low, high) = (&centre - &radius, &centre + &radius);
        let simplest: Self = if low > RBig::ZERO {
            simplest_between(low, high).into()
        } else if high < RBig::ZERO {
            (-simplest_between(-high, -low)).into()
        } else {
            Self::ZERO
        };
        if self.is_exact() && tolerance.is_exact() {
            simplest
        } else {
            simplest.to_inexact()
        }
    }
}

/// The simplest rational in a closed, positive interval: the common start of the continued
/// fractions of its ends, finished with the least term that fits.
fn simplest_between(mut low: RBig, mut high: RBig) -> RBig {
    let mut terms = Vec::new();
    let last = loop {
        let least = low.ceil();
        if RBig::from(least.clone()) <= high {
            break least;
        }
        let whole = least - IBig::ONE;
        (low, high) = (RBig::ONE / (high - &whole), RBig::ONE / (low - &whole));
        terms.push(whole);
    };
    terms
        .into_iter()
        .rev()
        .fold(last.into(), |tail, term| RBig::ONE / tail + term)
}

/// The double nearest to a quotient, rounded once, subnormals included.
fn quotient_to_f64(numerator: &IBig, denominator: &UBig) -> f64 {
    let sign = if numerator.sign() == Sign::Negative {
        -1.0
    } else {
        1.0
    };
    let numerator = numerator.unsigned_abs();
    let magnitude = numerator.bit_len() as i64 - denominator.bit_len() as i64;
    if magnitude > 1025 {
        return sign * f64::INFINITY;
    }
    // Scale the quotient to 55 or 56 bits, or to two bits below the least subnormal.
    let scale = (magnitude - 55).max(-1076);
    let (top, bottom) = if scale < 0 {
        (
            numerator << scale.unsigned_abs() as usize,
            denominator.clone(),
        )
    } else {
        (numerator, denominator << scale as usize)
    };
    let (quotient, remainder) = top.div_rem(bottom);
    let bits = u64::try_from(quotient).expect("at most 56 bits") | u64::from(!remainder.is_zero());
    let extra = if bits >> 55 == 0 { 2 } else { 3 };
    let rounded = (bits + (1 << (extra - 1)) - 1 + ((bits >> extra) & 1)) >> extra;
    sign * scale_by_power_of_two(rounded as f64, scale + extra)
}

/// `x` times two to the `exponent`, in steps small enough for a double to hold.
pub(super) fn scale_by_power_of_two(x: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-2000, 2000) as i32;
    x * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
