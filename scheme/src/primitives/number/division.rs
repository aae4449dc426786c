//! Operations on integers, exact or inexact: division, parity, divisors and square roots.
//!
//! An inexact integer is made exact for the operation, so that the result is rounded only once.

use dashu_base::{Abs, BitTest, DivRem, Sign, SquareRootRem};
use dashu_int::IBig;

use super::EXACT_IN_DOUBLE;
use super::limbs::Integer;
use crate::heap::{Error, Heap, Result, Value, poll};
use crate::machine::primitives;
use crate::number::{self, ArithmeticError, Real};

primitives! {
    &Heap;
    /// n divided by d, rounded towards zero.
    "quotient" | "truncate-quotient"(n: Integer, d: Integer)
        [fails, allocates, inline(Rule::Plain(Op::Quotient))] => divide::<TRUNCATE, QUOTIENT>;
    /// The remainder of n divided by d, with the sign of n.
    "remainder" | "truncate-remainder"(n: Integer, d: Integer)
        [fails, allocates, inline(Rule::Plain(Op::Remainder))] => divide::<TRUNCATE, REMAINDER>;
    /// The remainder of n divided by d, with the sign of d.
    "modulo" | "floor-remainder"(n: Integer, d: Integer)
        [fails, allocates, inline(Rule::Plain(Op::Modulo))] => divide::<FLOOR, REMAINDER>;
    /// Two values: truncate-quotient and truncate-remainder.
    "truncate/"(n: Integer, d: Integer) [fails, allocates] => divide::<TRUNCATE, BOTH>;
    /// n divided by d, rounded down.
    "floor-quotient"(n: Integer, d: Integer)
        [fails, allocates, inline(Rule::Plain(Op::FloorQuotient))] => divide::<FLOOR, QUOTIENT>;
    /// Two values: floor-quotient and floor-remainder.
    "floor/"(n: Integer, d: Integer) [fails, allocates] => divide::<FLOOR, BOTH>;
    /// Whether n is odd.
    "odd?"(n: Integer) [predicate, fails, inline(Rule::checked(Op::Even, false, true))]
        => |heap, a| Ok(is_odd(heap, a[0])?.into());
    /// Whether n is even.
    "even?"(n: Integer) [predicate, fails, inline(Rule::checked(Op::Even, false, false))]
        => |heap, a| Ok((!is_odd(heap, a[0])?).into());
    /// The greatest common divisor of the integers.
    "gcd"(..n: Integer) [fails, allocates] => gcd;
    /// The least common multiple of the integers.
    "lcm"(..n: Integer) [fails, allocates] => lcm;
    /// Two values: the whole square root of k, and what is left over.
    "exact-integer-sqrt"(k: Count) [fails, allocates] => exact_integer_sqrt;
}

const TRUNCATE: bool = false;
pub(super) const FLOOR: bool = true;

pub(super) const QUOTIENT: u8 = 0;
pub(super) const REMAINDER: u8 = 1;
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
fn wide_result(heap: &Heap, n: i128, arguments: &[Value]) -> Value {
    if is_inexact(arguments) {
        heap.flonum(n as f64)
    } else {
        heap.wide_integer(n)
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
fn result(heap: &Heap, n: IBig, arguments: &[Value]) -> Value {
    if is_inexact(arguments) {
        heap.flonum(Real::Integer(n).to_f64())
    } else {
        heap.big_integer(&n)
    }
}

pub(super) fn divide<const FLOORED: bool, const WANTED: u8>(
    heap: &Heap,
    arguments: &[Value],
) -> Result {
    if let (Some(x), Some(y @ (..=-1 | 1..))) = (arguments[0].as_fixnum(), arguments[1].as_fixnum())
    {
        let overshot = i64::from(FLOORED && x % y != 0 && (x < 0) != (y < 0));
        let (quotient, remainder) = (x / y - overshot, x % y + overshot * y);
        return Ok(wanted::<WANTED, _>(
            heap,
            quotient,
            remainder,
            Heap::integer,
        ));
    }
    if let (Some(x), Some(y @ (..=-1 | 1..))) = (wide(arguments[0]), wide(arguments[1])) {
        let (mut quotient, mut remainder) = (x / y, x - x / y * y);
        if FLOORED && remainder != 0 && (x < 0) != (y < 0) {
            (quotient, remainder) = (quotient - 1, remainder + y);
        }
        return Ok(wanted::<WANTED, _>(heap, quotient, remainder, |heap, n| {
            wide_result(heap, n, arguments)
        }));
    }
    if let Some(x) = Integer::of(heap, arguments[0], &mut 0)
        && let Some(y @ (..=-1 | 1..)) = arguments[1].as_fixnum()
        && let Some(result) = x.divide(y, FLOORED, |quotient, remainder| {
            wanted::<WANTED, _>(heap, quotient, remainder, |heap, n| n.to_value(heap))
        })
    {
        return Ok(result);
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
    Ok(wanted::<WANTED, _>(heap, quotient, remainder, |heap, n| {
        result(heap, n, arguments)
    }))
}

#[inline(always)]
fn wanted<const WANTED: u8, T>(
    heap: &Heap,
    quotient: T,
    remainder: T,
    value: impl Fn(&Heap, T) -> Value,
) -> Value {
    match WANTED {
        QUOTIENT => value(heap, quotient),
        REMAINDER => value(heap, remainder),
        _ => {
            let both = [value(heap, quotient), value(heap, remainder)];
            heap.values(&both)
        }
    }
}

fn is_odd(heap: &Heap, value: Value) -> Result<bool> {
    match (wide(value), value.as_bignum()) {
        (Some(n), _) => Ok(n & 1 == 1),
        (_, Some(big)) => Ok(big.limbs(heap)[0] & 1 == 1),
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

fn gcd(heap: &Heap, arguments: &[Value]) -> Result {
    if let Some(n) = fold_fixnums(arguments, 0, |x, y| Some(gcd_of_fixnums(x, y))) {
        return Ok(heap.integer(n));
    }
    let mut divisor = IBig::ZERO;
    for &argument in arguments {
        poll()?;
        divisor = number::gcd(&divisor, &integer(argument)?)?;
    }
    Ok(result(heap, divisor, arguments))
}

fn lcm(heap: &Heap, arguments: &[Value]) -> Result {
    let step = |x: i64, y: i64| x.checked_div(gcd_of_fixnums(x, y))?.checked_mul(y.abs());
    if let Some(n) = fold_fixnums(arguments, 1, step) {
        return Ok(heap.integer(n));
    }
    let mut multiple = IBig::ONE;
    for &argument in arguments {
        poll()?;
        let n = integer(argument)?.abs();
        multiple = if n.is_zero() {
            n
        } else {
            number::product(&(&n / number::gcd(&multiple, &n)?), &multiple)?
        };
    }
    Ok(result(heap, multiple, arguments))
}

fn exact_integer_sqrt(heap: &Heap, arguments: &[Value]) -> Result {
    if let Some(n) = arguments[0].as_index() {
        let root = n.isqrt();
        return Ok(heap.values(&[root.into(), (n - root * root).into()]));
    }
    let Some((Sign::Positive, n)) = arguments[0].to_integer().map(IBig::into_parts) else {
        return Err(Error::expected(
            "a non-negative exact integer",
            arguments[0],
        ));
    };
    let (root, rest) = n.sqrt_rem();
    let both = [root, rest].map(|n| heap.big_integer(n.as_ibig()));
    Ok(heap.values(&both))
}
