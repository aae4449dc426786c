//! Integers as two's-complement bit strings: the core of SRFI 151, and JAKLD's names for it.

use std::ops::{BitAnd, BitOr, BitXor};

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::exact_integer;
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
    Primitive::fixed("integer-length", 1, |_, a| match a[0].to_wide() {
        Some(n) => Ok(((i128::BITS - n.max(!n).leading_zeros()) as usize).into()),
        None => Ok(significant_bits(a[0])?.bit_len().into()),
    }),
    Primitive::fixed("bit-set?", 2, |_, a| match a[1].to_wide() {
        Some(n) => Ok((n >> argument::count(a[0])?.min(127) & 1 == 1).into()),
        None => Ok(exact_integer(a[1])?.bit(argument::count(a[0])?).into()),
    }),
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
    let mut operate = |a: Value, b: Value| match (a.to_wide(), b.to_wide()) {
        (Some(x), Some(y)) => Ok(vm.wide_integer(small(x, y))),
        _ => Ok(vm.big_integer(&big(exact_integer(a)?, exact_integer(b)?))),
    };
    match *arguments {
        [a, b] => operate(a, b),
        _ => (arguments.iter()).try_fold(Value::fixnum(identity), |a, &b| operate(a, b)),
    }
}

fn and(vm: &mut Machine, arguments: &[Value]) -> Result {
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

fn first_set_bit(_: &mut Machine, arguments: &[Value]) -> Result {
    Ok(exact_integer(arguments[0])?
        .trailing_zeros()
        .map_or(Value::fixnum(-1), Value::from))
}
