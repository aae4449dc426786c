//! Integers as two's-complement bit strings: the core of SRFI 151, and JAKLD's names for it.

use std::ops::{BitAnd, BitOr, BitXor};

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::exact_integer;
use super::limbs::Integer;
use crate::heap::Value;
use crate::machine::{Machine, Result};
use crate::number;
use crate::primitives::{Primitive, argument};

pub(in crate::primitives) const PRIMITIVES: &[Primitive] = &[
    Primitive::at_least("bitwise-and", 0, and),
    Primitive::at_least("logand", 0, and),
    Primitive::at_least("bitwise-ior", 0, or),
    Primitive::at_least("logior", 0, or),
    Primitive::at_least("bitwise-xor", 0, xor),
    Primitive::at_least("logxor", 0, xor),
    Primitive::fixed("bitwise-not", 1, not),
    Primitive::fixed("lognot", 1, not),
    Primitive::fixed("arithmetic-shift", 2, |vm, a| {
        shift(vm, a[0], distance(a[1])?)
    }),
    Primitive::fixed("logshl", 2, |vm, a| shift(vm, a[0], distance(a[1])?)),
    Primitive::fixed("logshr", 2, |vm, a| shift(vm, a[0], -distance(a[1])?)),
    Primitive::fixed("bit-count", 1, |_, a| match a[0].to_wide() {
        Some(n) => Ok((n.max(!n).count_ones() as usize).into()),
        None => Ok(significant_bits(a[0])?.count_ones().into()),
    }),
    Primitive::fixed("integer-length", 1, integer_length),
    Primitive::fixed("bit-set?", 2, is_bit_set),
    Primitive::fixed("first-set-bit", 1, first_set_bit),
];

#[inline]
fn fold(
    vm: &mut Machine,
    arguments: &[Value],
    identity: i64,
    small: impl Fn(i128, i128) -> i128,
    big: impl Fn(IBig, IBig) -> IBig,
) -> Result {
    if let [a, b] = *arguments {
        return Ok(match (a.to_wide(), b.to_wide()) {
            (Some(x), Some(y)) => vm.wide_integer(small(x, y)),
            _ => vm.big_integer(&big(exact_integer(a)?, exact_integer(b)?)),
        });
    }
    let mut operands = arguments.iter();
    if let Some(n) =
        (operands.clone()).try_fold(identity.into(), |n, x| Some(small(n, x.to_wide()?)))
    {
        return Ok(vm.wide_integer(n));
    }
    let n = operands.try_fold(identity.into(), |n, &x| exact_integer(x).map(|x| big(n, x)))?;
    Ok(vm.big_integer(&n))
}

fn and(vm: &mut Machine, arguments: &[Value]) -> Result {
    if let [a, b] = *arguments
        && (a.to_wide().is_none() || b.to_wide().is_none())
        && let (Some(x), Some(y)) = (Integer::of(a, &mut 0), Integer::of(b, &mut 0))
        && let Some(common) = x.and(vm, y)
    {
        return Ok(common);
    }
    fold(vm, arguments, -1, i128::bitand, IBig::bitand)
}

fn or(vm: &mut Machine, arguments: &[Value]) -> Result {
    fold(vm, arguments, 0, i128::bitor, IBig::bitor)
}

fn xor(vm: &mut Machine, arguments: &[Value]) -> Result {
    fold(vm, arguments, 0, i128::bitxor, IBig::bitxor)
}

fn not(vm: &mut Machine, arguments: &[Value]) -> Result {
    fold(vm, arguments, -1, i128::bitxor, IBig::bitxor)
}

/// How far to shift. A bignum is no different from the farthest fixnum.
#[inline]
fn distance(value: Value) -> Result<i64> {
    match value.as_fixnum() {
        Some(n) => Ok(n),
        None => Ok(if exact_integer(value)?.sign() == Sign::Negative {
            Value::FIXNUM_MIN
        } else {
            Value::FIXNUM_MAX
        }),
    }
}

fn shift(vm: &mut Machine, value: Value, left: i64) -> Result {
    let places = left.unsigned_abs() as usize;
    match value.to_wide() {
        Some(n) if left <= 0 || n == 0 => Ok(vm.wide_integer(n >> places.min(127))),
        Some(n) if places < 128 && (n << places) >> places == n => Ok(vm.wide_integer(n << places)),
        _ => {
            let n = exact_integer(value)?;
            let length = n.bit_len();
            if left < 0 {
                return Ok(vm.big_integer(&(n >> places.min(length + 1))));
            }
            number::check_size(length + places)?;
            Ok(vm.big_integer(&(n << places)))
        }
    }
}

/// The bits that differ from the sign bit.
fn significant_bits(value: Value) -> Result<UBig> {
    let n = exact_integer(value)?;
    Ok(if n.sign() == Sign::Negative { !n } else { n }.unsigned_abs())
}

fn integer_length(_: &mut Machine, arguments: &[Value]) -> Result {
    let length = match (arguments[0].to_wide(), Integer::of(arguments[0], &mut 0)) {
        (Some(n), _) => (i128::BITS - n.max(!n).leading_zeros()) as usize,
        (_, Some(n)) if n.natural().is_some() => n.bits(),
        _ => significant_bits(arguments[0])?.bit_len(),
    };
    Ok(length.into())
}

fn is_bit_set(_: &mut Machine, arguments: &[Value]) -> Result {
    let (index, value) = (argument::count(arguments[0])?, arguments[1]);
    let is_set = if let Some(n) = value.to_wide() {
        n >> index.min(127) & 1 == 1
    } else if let Some(limbs) = Integer::of(value, &mut 0).and_then(Integer::natural) {
        (limbs.get(index / 64)).is_some_and(|limb| limb >> (index % 64) & 1 == 1)
    } else {
        exact_integer(value)?.bit(index)
    };
    Ok(is_set.into())
}

fn first_set_bit(_: &mut Machine, arguments: &[Value]) -> Result {
    Ok(exact_integer(arguments[0])?
        .trailing_zeros()
        .map_or(Value::fixnum(-1), Value::from))
}
