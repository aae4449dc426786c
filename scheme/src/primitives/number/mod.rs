//! The numeric procedures (R7RS 6.2), and the conversions between values and [`Number`]s.
//!
//! Each operation handles fixnums and flonums where they are, and converts only for the rest.

pub(super) mod arithmetic;
pub(super) mod bitwise;
pub(super) mod division;
pub(super) mod functions;
mod limbs;
mod small;

use dashu_base::Sign;
use dashu_int::IBig;

use crate::heap::{Ratnum, Value, View};
use crate::machine::{Error, Failure, Machine, Result};
use crate::number::{self, Arithmetic, ArithmeticError, Number, Ratio, Real};

/// Every integer up to this magnitude is a double.
const EXACT_IN_DOUBLE: i64 = 1 << f64::MANTISSA_DIGITS;

impl From<ArithmeticError> for Error {
    fn from(error: ArithmeticError) -> Error {
        match error {
            ArithmeticError::Interrupted => Failure::Interrupt.into(),
            _ => Error::new(error.to_string(), &[]),
        }
    }
}

impl Value {
    /// An exact integer of at most 127 bits, such as arithmetic on 64-bit words gives.
    #[inline]
    fn to_wide(self) -> Option<i128> {
        if let Some(n) = self.as_fixnum() {
            return Some(n.into());
        }
        let big = self.as_bignum()?;
        let magnitude = match *big.limbs() {
            [low] => low.into(),
            [low, high] => i128::from(i64::try_from(high).ok()?) << 64 | i128::from(low),
            _ => return None,
        };
        Some(if big.is_negative() {
            -magnitude
        } else {
            magnitude
        })
    }

    #[inline]
    pub(crate) fn to_integer(self) -> Option<IBig> {
        if let Some(n) = self.to_wide() {
            return Some(n.into());
        }
        let big = self.as_bignum()?;
        Some(IBig::from_sign_words(
            Sign::from(big.is_negative()),
            big.limbs(),
        ))
    }

    fn to_real(self) -> Option<Real> {
        if let Some(x) = self.as_flonum() {
            Some(Real::Float(x))
        } else if let Some(ratio) = self.as_ratnum() {
            let (numerator, denominator) = (
                ratio.numerator().to_integer()?,
                ratio.denominator().to_integer()?,
            );
            Some(Real::Ratio(Ratio::of(numerator, denominator)))
        } else {
            self.to_integer().map(Real::Integer)
        }
    }

    pub(crate) fn to_number(self) -> Option<Number> {
        match self.view() {
            View::Compnum(z) => Some(Number::rectangular(
                z.real().to_real()?,
                z.imaginary().to_real()?,
            )),
            _ => self.to_real().map(Number::Real),
        }
    }

    /// A flonum or a fixnum, as a double.
    #[inline]
    fn to_double(self) -> Option<f64> {
        self.as_flonum().or_else(|| Some(self.as_fixnum()? as f64))
    }

    /// A real number as a double, if one operation rounds it.
    #[inline]
    fn to_rounded(self) -> Option<f64> {
        let Some(ratio) = self.as_ratnum() else {
            return self.to_double().or_else(|| Some(self.to_wide()? as f64));
        };
        let [top, bottom] = ratio
            .parts()
            .map(|part| part.as_fixnum().filter(|n| n.abs() <= EXACT_IN_DOUBLE));
        Some(top? as f64 / bottom? as f64)
    }

    #[inline]
    pub(super) fn is_exact_integer(self) -> bool {
        self.as_fixnum().is_some() || self.as_bignum().is_some()
    }
}

impl Machine {
    #[inline]
    pub(crate) fn big_integer(&mut self, n: &IBig) -> Value {
        let (sign, limbs) = n.as_sign_words();
        self.integer_from_limbs(sign == Sign::Negative, limbs)
    }

    fn real(&mut self, real: &Real) -> Value {
        match real {
            Real::Integer(n) => self.big_integer(n),
            Real::Float(x) => self.flonum(*x),
            Real::Ratio(ratio) => {
                let numerator = self.big_integer(&ratio.numerator);
                let denominator = self.big_integer(&ratio.denominator);
                self.ratnum(numerator, denominator)
            }
        }
    }

    pub(crate) fn number(&mut self, number: &Number) -> Value {
        match number {
            Number::Real(real) => self.real(real),
            Number::Complex(parts) => {
                let (real, imaginary) = (self.real(&parts.0), self.real(&parts.1));
                self.compnum(real, imaginary)
            }
        }
    }
}

/// As [`number::parse`], giving a value.
pub(crate) fn parse_number(vm: &mut Machine, text: &str, radix: u32) -> Arithmetic<Option<Value>> {
    if let Ok(n) = i64::from_str_radix(text, radix) {
        return Ok(Some(vm.integer(n)));
    }
    Ok(number::parse(text, radix)?.map(|number| vm.number(&number)))
}

fn any_number(value: Value) -> Result<Number> {
    value
        .to_number()
        .ok_or_else(|| Error::expected("a number", value))
}

/// The real and the imaginary part.
#[inline]
fn parts(value: Value) -> Result<[Value; 2]> {
    match value.as_compnum() {
        Some(z) => Ok(z.parts()),
        None if value.is_number() => Ok([value, Value::fixnum(0)]),
        None => Err(Error::expected("a number", value)),
    }
}

/// The numerator and the denominator of an exact real number.
#[inline]
fn exact_fraction(value: Value) -> Option<[Value; 2]> {
    let whole = || {
        value
            .is_exact_integer()
            .then_some([value, Value::fixnum(1)])
    };
    value.as_ratnum().map(Ratnum::parts).or_else(whole)
}

fn real(value: Value) -> Result<Real> {
    value.to_real().ok_or_else(|| {
        Error::expected(
            if value.is_number() {
                "a real number"
            } else {
                "a number"
            },
            value,
        )
    })
}

pub(super) fn exact_integer(value: Value) -> Result<IBig> {
    value
        .to_integer()
        .ok_or_else(|| Error::expected("an exact integer", value))
}
