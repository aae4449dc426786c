//! Operations on integers, exact or inexact: division, parity, divisors and square roots.
//!
//! An inexact integer is made exact for the operation, so that the result is rounded only once.

use dashu_base::{Abs, BitTest, DivRem, Sign, SquareRootRem};
use dashu_int::IBig;

use super::EXACT_IN_DOUBLE;
use super::limbs::Integer;
use crate::heap::Value;
use crate::machine::{Error, Machine, Result};
use crate::number::{self, ArithmeticError, Real};
use crate::primitives::Primitive;

pub(in crate::primitives) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("quotient", 2, divide::<TRUNCATE, QUOTIENT>),
    Primitive::fixed("remainder", 2, divide::<TRUNCATE, REMAINDER>),
    Primitive::fixed("modulo", 2, divide::<FLOOR, REMAINDER>),
    Primitive::fixed("truncate-quotient", 2, divide::<TRUNCATE, QUOTIENT>),
    Primitive::fixed("truncate-remainder", 2, divide::<TRUNCATE, REMAINDER>),
    Primitive::fixed("truncate/", 2, divide::<TRUNCATE, BOTH>),
    Primitive::fixed("floor-quotient", 2, divide::<FLOOR, QUOTIENT>),
    Primitive::fixed("floor-remainder", 2, divide::<FLOOR, REMAINDER>),
    Primitive::fixed("floor/", 2, divide::<FLOOR, BOTH>),
    Primitive::fixed("odd?", 1, |_, a| Ok(is_odd(a[0])?.into())),
    Primitive::fixed("even?", 1, |_, a| Ok((!is_odd(a[0])?).into())),
    Primitive::at_least("gcd", 0, gcd),
    Primitive::at_least("lcm", 0, lcm),
    Primitive::fixed("exact-integer-sqrt", 1, exact_integer_sqrt),
];

const TRUNCATE: bool = false;
const FLOOR: bool = true;

const QUOTIENT: u8 = 0;
const REMAINDER: u8 = 1;
const BOTH: u8 = 2;

/// An integer, exact or not, that needs no more than machine arithmetic.
#[inline]
fn wide(value: Value) -> Option<i128> {
    value.to_wide().or_else(|| {
        let x = value
            .as_flonum()
            .filter(|x| x.abs() <= EXACT_IN_DOUBLE as f64)?;
        (x as i64 as f64 == x).then_some((x as i64).into())
    })
}

/// As [`result`].
#[inline]
fn wide_result(vm: &mut Machine, n: i128, arguments: &[Value]) -> Value {
    if is_inexact(arguments) {
        vm.flonum(n as f64)
    } else {
        vm.wide_integer(n)
    }
}

#[inline]
fn is_inexact(arguments: &[Value]) -> bool {
    arguments
        .iter()
        .any(|argument| argument.as_flonum().is_some())
}

fn integer(value: Value) -> Result<IBig> {
    let from_flonum = || match Real::Float(value.as_flonum()?).to_exact() {
        Ok(Real::Integer(n)) => Some(n),
        _ => None,
    };
    value
        .to_integer()
        .or_else(from_flonum)
        .ok_or_else(|| Error::expected("an integer", value))
}

/// `n` as a value that is inexact if any of `arguments` is.
fn result(vm: &mut Machine, n: IBig, arguments: &[Value]) -> Value {
    if is_inexact(arguments) {
        vm.flonum(Real::Integer(n).to_f64())
    } else {
        vm.big_integer(&n)
    }
}

fn divide<const FLOORED: bool, const WANTED: u8>(vm: &mut Machine, arguments: &[Value]) -> Result {
    if let (Some(x), Some(y @ (..=-1 | 1..))) = (arguments[0].as_fixnum(), arguments[1].as_fixnum())
    {
        let overshot = i64::from(FLOORED && x % y != 0 && (x < 0) != (y < 0));
        let (quotient, remainder) = (x / y - overshot, x % y + overshot * y);
        return Ok(wanted::<WANTED, _>(
            vm,
            quotient,
            remainder,
            Machine::integer,
        ));
    }
    if let (Some(x), Some(y @ (..=-1 | 1..))) = (wide(arguments[0]), wide(arguments[1])) {
        let (mut quotient, mut remainder) = (x / y, x - x / y * y);
        if FLOORED && remainder != 0 && (x < 0) != (y < 0) {
            (quotient, remainder) = (quotient - 1, remainder + y);
        }
        return Ok(wanted::<WANTED, _>(vm, quotient, remainder, |vm, n| {
            wide_result(vm, n, arguments)
        }));
    }
    if let Some(x) = Integer::of(arguments[0], &mut 0)
        && let Some(y @ 1..) = arguments[1].as_index()
        && (!FLOORED || x.natural().is_some())
        && let Some((quotient, remainder)) = x.divide(vm, y as u64)
    {
        return Ok(wanted::<WANTED, _>(vm, quotient, remainder, |_, n| n));
    }
    let (x, y) = (integer(arguments[0])?, integer(arguments[1])?);
    if y.is_zero() {
        return Err(ArithmeticError::DivisionByZero.into());
    }
    let may_overshoot = FLOORED && x.sign() != y.sign();
    let (mut quotient, mut remainder) = match WANTED {
        REMAINDER => (IBig::ZERO, x % &y),
        _ => x.div_rem(&y),
    };
    if may_overshoot && !remainder.is_zero() {
        quotient -= IBig::ONE;
        remainder += y;
    }
    Ok(wanted::<WANTED, _>(vm, quotient, remainder, |vm, n| {
        result(vm, n, arguments)
    }))
}

#[inline(always)]
fn wanted<const WANTED: u8, T>(
    vm: &mut Machine,
    quotient: T,
    remainder: T,
    value: impl Fn(&mut Machine, T) -> Value,
) -> Value {
    match WANTED {
        QUOTIENT => value(vm, quotient),
        REMAINDER => value(vm, remainder),
        _ => {
            let both = [value(vm, quotient), value(vm, remainder)];
            vm.values(&both)
        }
    }
}

fn is_odd(value: Value) -> Result<bool> {
    match (wide(value), value.as_bignum()) {
        (Some(n), _) => Ok(n & 1 == 1),
        (_, Some(big)) => Ok(big.limbs()[0] & 1 == 1),
        _ => Ok(integer(value)?.bit(0)),
    }
}

/// Stein's method, after one division that brings the two to a like size.
#[inline]
pub(super) fn gcd_of_fixnums(x: i64, y: i64) -> i64 {
    let (x, y) = (x.unsigned_abs(), y.unsigned_abs());
    let (mut a, larger) = (x.min(y), x.max(y));
    let Some(mut b @ 1..) = larger.checked_rem(a) else {
        return if a == 0 { larger } else { a } as i64;
    };
    let twos = (a | b).trailing_zeros();
    (a, b) = (a >> a.trailing_zeros(), b >> b.trailing_zeros());
    while a != b {
        (a, b) = (
            a.min(b),
            a.abs_diff(b) >> a.wrapping_sub(b).trailing_zeros(),
        );
    }
    (a << twos) as i64
}

/// Folds arguments that are all fixnums, unless `step` gives up.
#[inline]
fn fold_fixnums(
    arguments: &[Value],
    identity: i64,
    step: impl Fn(i64, i64) -> Option<i64>,
) -> Option<i64> {
    (arguments.iter()).try_fold(identity, |result, next| step(result, next.as_fixnum()?))
}

fn gcd(vm: &mut Machine, arguments: &[Value]) -> Result {
    if let Some(n) = fold_fixnums(arguments, 0, |x, y| Some(gcd_of_fixnums(x, y))) {
        return Ok(vm.integer(n));
    }
    let mut divisor = IBig::ZERO;
    for &argument in arguments {
        vm.poll()?;
        divisor = number::gcd(&divisor, &integer(argument)?)?;
    }
    Ok(result(vm, divisor, arguments))
}

fn lcm(vm: &mut Machine, arguments: &[Value]) -> Result {
    let step = |x: i64, y: i64| x.checked_div(gcd_of_fixnums(x, y))?.checked_mul(y.abs());
    if let Some(n) = fold_fixnums(arguments, 1, step) {
        return Ok(vm.integer(n));
    }
    let mut multiple = IBig::ONE;
    for &argument in arguments {
        vm.poll()?;
        let n = integer(argument)?.abs();
        multiple = if n.is_zero() {
            n
        } else {
            number::product(&(&n / number::gcd(&multiple, &n)?), &multiple)?
        };
    }
    Ok(result(vm, multiple, arguments))
}

fn exact_integer_sqrt(vm: &mut Machine, arguments: &[Value]) -> Result {
    if let Some(n) = arguments[0].as_index() {
        let root = n.isqrt();
        return Ok(vm.values(&[root.into(), (n - root * root).into()]));
    }
    let Some((Sign::Positive, n)) = arguments[0].to_integer().map(IBig::into_parts) else {
        return Err(Error::expected(
            "a non-negative exact integer",
            arguments[0],
        ));
    };
    let (root, rest) = n.sqrt_rem();
    let both = [root, rest].map(|n| vm.big_integer(n.as_ibig()));
    Ok(vm.values(&both))
}
