//! Numeric predicates, comparisons and the four operations.

use std::cmp::Ordering;

use super::limbs::Integer;
use super::small::{self, Operator};
use super::{EXACT_IN_DOUBLE, any_number, parts, real};
use crate::heap::{Value, View};
use crate::machine::{Error, Machine, Result};
use crate::number::Number;
use crate::primitives::Primitive;

const ZERO: Value = Value::fixnum(0);
const ONE: Value = Value::fixnum(1);

pub(in crate::primitives) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("number?", 1, |_, a| Ok(a[0].is_number().into())),
    Primitive::fixed("complex?", 1, |_, a| Ok(a[0].is_number().into())),
    Primitive::fixed("real?", 1, |_, a| Ok(is_real(a[0], |_| true).into())),
    Primitive::fixed("rational?", 1, |_, a| {
        Ok(is_real(a[0], f64::is_finite).into())
    }),
    Primitive::fixed("integer?", 1, |_, a| Ok(is_integer(a[0]).into())),
    Primitive::fixed("exact-integer?", 1, |_, a| {
        Ok(a[0].is_exact_integer().into())
    }),
    Primitive::fixed("exact?", 1, |_, a| Ok((!any_float(a[0], |_| true)?).into())),
    Primitive::fixed("inexact?", 1, |_, a| Ok(any_float(a[0], |_| true)?.into())),
    Primitive::fixed("finite?", 1, |_, a| {
        Ok((!any_float(a[0], |x| !x.is_finite())?).into())
    }),
    Primitive::fixed("infinite?", 1, |_, a| {
        Ok(any_float(a[0], f64::is_infinite)?.into())
    }),
    Primitive::fixed("nan?", 1, |_, a| Ok(any_float(a[0], f64::is_nan)?.into())),
    Primitive::fixed("zero?", 1, |_, a| Ok(equals(a[0], ZERO)?.into())),
    Primitive::fixed("positive?", 1, |_, a| {
        ordered(&[a[0], ZERO], Ordering::is_gt)
    }),
    Primitive::fixed("negative?", 1, |_, a| {
        ordered(&[a[0], ZERO], Ordering::is_lt)
    }),
    Primitive::at_least("=", 1, |_, a| neighbours(a, equals)),
    Primitive::at_least("<", 1, |_, a| ordered(a, Ordering::is_lt)),
    Primitive::at_least(">", 1, |_, a| ordered(a, Ordering::is_gt)),
    Primitive::at_least("<=", 1, |_, a| ordered(a, Ordering::is_le)),
    Primitive::at_least(">=", 1, |_, a| ordered(a, Ordering::is_ge)),
    Primitive::at_least("max", 1, |vm, a| extreme(vm, a, Ordering::Greater)),
    Primitive::at_least("min", 1, |vm, a| extreme(vm, a, Ordering::Less)),
    Primitive::at_least("+", 0, |vm, a| fold(vm, a, Operator::Add, add)),
    Primitive::at_least("*", 0, |vm, a| fold(vm, a, Operator::Multiply, multiply)),
    Primitive::at_least("-", 1, |vm, a| {
        if let [x] = *a {
            negate(vm, x)
        } else {
            fold(vm, a, Operator::Subtract, subtract)
        }
    }),
    Primitive::at_least("/", 1, |vm, a| {
        if let [x] = *a {
            divide(vm, ONE, x)
        } else {
            fold(vm, a, Operator::Divide, divide)
        }
    }),
    Primitive::fixed("1+", 1, |vm, a| add(vm, a[0], ONE)),
    Primitive::fixed("1-", 1, |vm, a| subtract(vm, a[0], ONE)),
    Primitive::fixed("square", 1, |vm, a| multiply(vm, a[0], a[0])),
    Primitive::fixed("abs", 1, abs),
];

/// Whether `value` is an exact real, or a flonum that passes `test`.
fn is_real(value: Value, test: fn(f64) -> bool) -> bool {
    value.as_flonum().map_or_else(
        || value.is_exact_integer() || value.as_ratnum().is_some(),
        test,
    )
}

fn is_integer(value: Value) -> bool {
    value.is_exact_integer() || value.as_flonum().is_some_and(|x| x.fract() == 0.0)
}

/// Whether some part of a number is a flonum that passes `test`.
fn any_float(value: Value, test: fn(f64) -> bool) -> Result<bool> {
    match value.view() {
        View::Flonum(x) => Ok(test(x)),
        View::Compnum(z) => Ok(any_float(z.real(), test)? || any_float(z.imaginary(), test)?),
        _ if value.is_number() => Ok(false),
        _ => Err(Error::expected("a number", value)),
    }
}

#[inline]
fn compare(a: Value, b: Value) -> Result<Option<Ordering>> {
    if let (Some(x), Some(y)) = (a.as_fixnum(), b.as_fixnum()) {
        return Ok(Some(x.cmp(&y)));
    }
    // A fixnum may be rounded as a double, but that can only make unequal numbers look equal.
    if let (Some(x), Some(y)) = (a.to_double(), b.to_double())
        && (x != y || x.abs() < EXACT_IN_DOUBLE as f64)
    {
        return Ok(x.partial_cmp(&y));
    }
    compare_slowly(a, b)
}

fn compare_slowly(a: Value, b: Value) -> Result<Option<Ordering>> {
    if let (Some(x), Some(y)) = (Integer::of(a, &mut 0), Integer::of(b, &mut 0)) {
        return Ok(Some(x.compare(y)));
    }
    if let Some(order) = small::compare_ratios(a, b) {
        return Ok(Some(order));
    }
    // Rounding keeps the order of numbers that it leaves unequal.
    match (a.to_rounded(), b.to_rounded()) {
        (Some(x), Some(y)) if x != y => Ok(x.partial_cmp(&y)),
        _ => Ok(real(a)?.compare(&real(b)?)),
    }
}

#[inline]
fn equals(a: Value, b: Value) -> Result<bool> {
    let same = |x, y| compare(x, y).map(|order| order == Some(Ordering::Equal));
    if a.as_compnum().is_none() && b.as_compnum().is_none() {
        return same(a, b);
    }
    let ([p, q], [r, s]) = (parts(a)?, parts(b)?);
    Ok(same(p, r)? && same(q, s)?)
}

/// Whether `holds` is true of every two neighbours. All are checked, whatever the answer.
#[inline]
fn neighbours(arguments: &[Value], holds: impl Fn(Value, Value) -> Result<bool>) -> Result {
    match *arguments {
        [a, b] => return Ok(holds(a, b)?.into()),
        [only] => _ = holds(only, only)?,
        _ => {}
    }
    let mut all = true;
    for pair in arguments.windows(2) {
        all &= holds(pair[0], pair[1])?;
    }
    Ok(all.into())
}

#[inline]
fn ordered(arguments: &[Value], accept: impl Fn(Ordering) -> bool) -> Result {
    neighbours(arguments, |a, b| Ok(compare(a, b)?.is_some_and(&accept)))
}

/// The result is inexact if any argument is, and a NaN if any argument is.
fn extreme(vm: &mut Machine, arguments: &[Value], wanted: Ordering) -> Result {
    let (mut best, mut inexact) = (arguments[0], false);
    for &next in arguments {
        inexact |= next.as_flonum().is_some();
        if compare(next, best)? == Some(wanted) || next.as_flonum().is_some_and(f64::is_nan) {
            best = next;
        }
    }
    Ok(if inexact && best.as_flonum().is_none() {
        vm.flonum(real(best)?.to_f64())
    } else {
        best
    })
}

#[inline]
fn fold(
    vm: &mut Machine,
    arguments: &[Value],
    operator: Operator,
    operate: impl Fn(&mut Machine, Value, Value) -> Result,
) -> Result {
    match *arguments {
        [a, b] => operate(vm, a, b),
        [] if matches!(operator, Operator::Add) => Ok(ZERO),
        [] => Ok(ONE),
        [only] if !only.is_number() => Err(Error::expected("a number", only)),
        [mut result, ref rest @ ..] => {
            for (index, &next) in rest.iter().enumerate() {
                // Nothing is collected until this returns, so partial results must not pile up.
                if result.is_reference() && vm.heap.collection_wanted() {
                    return on_the_tower(vm, operator, result, &rest[index..]);
                }
                result = operate(vm, result, next)?;
            }
            Ok(result)
        }
    }
}

/// An operation on anything but two exact integers, or a flonum with a flonum or a fixnum.
#[inline(always)]
fn in_general(vm: &mut Machine, operator: Operator, a: Value, b: Value) -> Result {
    match small::operate_on_complex(vm, operator, a, b) {
        Some(result) => Ok(result),
        None => with_exact_operand(vm, operator, a, b),
    }
}

fn with_exact_operand(vm: &mut Machine, operator: Operator, a: Value, b: Value) -> Result {
    let is_exact = |value| matches!(any_float(value, |_| true), Ok(false));
    if let Some(result) = small::operate_on_ratios(vm, operator, a, b) {
        Ok(result)
    } else if (a.as_flonum().is_some() || b.as_flonum().is_some())
        && let (Some(x), Some(y)) = (a.to_rounded(), b.to_rounded())
        && b != ZERO
    {
        Ok(vm.flonum(match operator {
            Operator::Add => x + y,
            Operator::Subtract => x - y,
            Operator::Multiply => x * y,
            Operator::Divide => x / y,
        }))
    } else if (a.as_compnum().is_some() || b.as_compnum().is_some()) && is_exact(a) && is_exact(b) {
        on_exact_complex(vm, operator, a, b)
    } else {
        on_the_tower(vm, operator, a, &[b])
    }
}

fn on_exact_complex(vm: &mut Machine, operator: Operator, x: Value, y: Value) -> Result {
    let ([a, b], [c, d]) = (parts(x)?, parts(y)?);
    let (real, imaginary) = match operator {
        Operator::Add => (add(vm, a, c)?, add(vm, b, d)?),
        Operator::Subtract => (subtract(vm, a, c)?, subtract(vm, b, d)?),
        Operator::Multiply => {
            let (ac, bd) = (multiply(vm, a, c)?, multiply(vm, b, d)?);
            let (ad, bc) = (multiply(vm, a, d)?, multiply(vm, b, c)?);
            (subtract(vm, ac, bd)?, add(vm, ad, bc)?)
        }
        Operator::Divide => return on_the_tower(vm, operator, x, &[y]),
    };
    Ok(if imaginary == ZERO {
        real
    } else {
        vm.compnum(real, imaginary)
    })
}

fn on_the_tower(vm: &mut Machine, operator: Operator, first: Value, rest: &[Value]) -> Result {
    let operate = match operator {
        Operator::Add => Number::add,
        Operator::Subtract => Number::subtract,
        Operator::Multiply => Number::multiply,
        Operator::Divide => Number::divide,
    };
    let mut result = any_number(first)?;
    for &next in rest {
        vm.poll()?;
        result = operate(&result, &any_number(next)?)?;
    }
    Ok(vm.number(&result))
}

fn negate(vm: &mut Machine, value: Value) -> Result {
    Ok(match value.view() {
        View::Fixnum(n) => vm.integer(-n),
        View::Flonum(x) => vm.flonum(-x),
        View::Bignum(big) => vm.integer_from_limbs(!big.is_negative(), big.limbs()),
        View::Ratnum(ratio) => {
            let numerator = negate(vm, ratio.numerator())?;
            vm.ratnum(numerator, ratio.denominator())
        }
        View::Compnum(z) => {
            let (real, imaginary) = (negate(vm, z.real())?, negate(vm, z.imaginary())?);
            vm.compnum(real, imaginary)
        }
        _ => return Err(Error::expected("a number", value)),
    })
}

fn abs(vm: &mut Machine, arguments: &[Value]) -> Result {
    match arguments[0].as_flonum() {
        Some(x) => Ok(vm.flonum(x.abs())),
        None if compare(arguments[0], ZERO)? == Some(Ordering::Less) => negate(vm, arguments[0]),
        None => Ok(arguments[0]),
    }
}

#[inline]
fn add(vm: &mut Machine, a: Value, b: Value) -> Result {
    if let (Some(x), Some(y)) = (a.as_fixnum(), b.as_fixnum()) {
        Ok(vm.integer(x + y))
    } else if let (Some(x), Some(y)) = (a.to_double(), b.to_double()) {
        Ok(vm.flonum(x + y))
    } else if let (Some(x), Some(y)) = (Integer::of(a, &mut 0), Integer::of(b, &mut 0)) {
        Ok(x.add(vm, y))
    } else {
        in_general(vm, Operator::Add, a, b)
    }
}

#[inline]
fn subtract(vm: &mut Machine, a: Value, b: Value) -> Result {
    if let (Some(x), Some(y)) = (a.as_fixnum(), b.as_fixnum()) {
        Ok(vm.integer(x - y))
    } else if let (Some(x), Some(y)) = (a.to_double(), b.to_double()) {
        Ok(vm.flonum(x - y))
    } else if let (Some(x), Some(y)) = (Integer::of(a, &mut 0), Integer::of(b, &mut 0)) {
        Ok(x.subtract(vm, y))
    } else {
        in_general(vm, Operator::Subtract, a, b)
    }
}

#[inline]
fn multiply(vm: &mut Machine, a: Value, b: Value) -> Result {
    if let (Some(x), Some(y)) = (a.as_fixnum(), b.as_fixnum()) {
        Ok(vm.wide_integer(i128::from(x) * i128::from(y)))
    } else if let (Some(x), Some(y)) = (a.to_double(), b.to_double()) {
        Ok(vm.flonum(x * y))
    } else if let (Some(x), Some(y)) = (Integer::of(a, &mut 0), Integer::of(b, &mut 0)) {
        x.multiply(vm, y)
    } else {
        in_general(vm, Operator::Multiply, a, b)
    }
}

fn divide(vm: &mut Machine, a: Value, b: Value) -> Result {
    let is_inexact = a.as_flonum().is_some() || b.as_flonum().is_some();
    match (a.to_double(), b.to_double()) {
        (Some(x), Some(y)) if is_inexact && b != ZERO => Ok(vm.flonum(x / y)),
        _ => in_general(vm, Operator::Divide, a, b),
    }
}
