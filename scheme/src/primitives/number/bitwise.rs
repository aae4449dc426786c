//! Integers as two's-complement bit strings: the core of SRFI 151, and JAKLD's names for it.

use std::ops::{BitAnd, BitOr, BitXor};

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::exact_integer;
use super::limbs::Integer;
use crate::heap::{Heap, Result, Value};
use crate::machine::primitives;
use crate::number;
use crate::primitives::argument;

primitives! {
    &Heap;
    /// The bits that all of the integers have.
    "bitwise-and" | "logand"(..n: ExactInteger) [fails, allocates, inline(Rule::Fold(Op::BitAnd))]
        => and;
    /// The bits that any of the integers has.
    "bitwise-ior" | "logior"(..n: ExactInteger) [fails, allocates, inline(Rule::Fold(Op::BitOr))]
        => or;
    /// The bits that an odd number of the integers have.
    "bitwise-xor" | "logxor"(..n: ExactInteger) [fails, allocates, inline(Rule::Fold(Op::BitXor))]
        => xor;
    /// n with every bit inverted.
    "bitwise-not" | "lognot"(n: ExactInteger) [fails, allocates, native(BitNot)] => not;
    /// n shifted left by k bits, or right if k is negative.
    "arithmetic-shift" | "ash" | "%rnrs:bitwise-arithmetic-shift"(n: ExactInteger, k: ExactInteger) [fails, allocates, native(Shift)]
        => |heap, a| shift(heap, a[0], distance(a[1])?);
    /// n shifted left by k bits.
    "logshl" | "%rnrs:bitwise-arithmetic-shift-left"(n: ExactInteger, k: ExactInteger) [fails, allocates, inline(Rule::Plain(Op::ShiftLeft))]
        => |heap, a| shift(heap, a[0], distance(a[1])?);
    /// n shifted right by k bits, keeping its sign.
    "logshr" | "%rnrs:bitwise-arithmetic-shift-right"(n: ExactInteger, k: ExactInteger) [fails, allocates, inline(Rule::Plain(Op::ShiftRight))]
        => |heap, a| shift(heap, a[0], -distance(a[1])?);
    /// How many bits of n differ from its sign.
    "bit-count"(n: ExactInteger) [fails] => |_, a| match a[0].to_wide() {
        Some(n) => Ok((n.max(!n).count_ones() as usize).into()),
        None => Ok(significant_bits(a[0])?.count_ones().into()),
    };
    /// How many bits n needs, without its sign.
    "integer-length" | "%rnrs:bitwise-length"(n: ExactInteger) [fails] => integer_length;
    /// Whether bit k of n is one.
    "bit-set?"(k: Count, n: ExactInteger) [predicate, fails] => is_bit_set;
    /// The index of the lowest one bit of n, or -1.
    "first-set-bit" | "%rnrs:bitwise-first-bit-set"(n: ExactInteger) [fails] => first_set_bit;
}

#[inline]
fn fold(
    heap: &Heap,
    arguments: &[Value],
    identity: i64,
    small: impl Fn(i128, i128) -> i128,
    big: impl Fn(IBig, IBig) -> IBig,
) -> Result {
    if let [a, b] = *arguments {
        return Ok(match (a.to_wide(), b.to_wide()) {
            (Some(x), Some(y)) => heap.wide_integer(small(x, y)),
            _ => heap.big_integer(&big(exact_integer(a)?, exact_integer(b)?)),
        });
    }
    let mut operands = arguments.iter();
    if let Some(n) =
        (operands.clone()).try_fold(identity.into(), |n, x| Some(small(n, x.to_wide()?)))
    {
        return Ok(heap.wide_integer(n));
    }
    let n = operands.try_fold(identity.into(), |n, &x| exact_integer(x).map(|x| big(n, x)))?;
    Ok(heap.big_integer(&n))
}

fn and(heap: &Heap, arguments: &[Value]) -> Result {
    if let [a, b] = *arguments
        && (a.to_wide().is_none() || b.to_wide().is_none())
        && let (Some(x), Some(y)) = (Integer::of(heap, a, &mut 0), Integer::of(heap, b, &mut 0))
        && let Some(common) = x.and(heap, y)
    {
        return Ok(common);
    }
    fold(heap, arguments, -1, i128::bitand, IBig::bitand)
}

fn or(heap: &Heap, arguments: &[Value]) -> Result {
    fold(heap, arguments, 0, i128::bitor, IBig::bitor)
}

fn xor(heap: &Heap, arguments: &[Value]) -> Result {
    fold(heap, arguments, 0, i128::bitxor, IBig::bitxor)
}

fn not(heap: &Heap, arguments: &[Value]) -> Result {
    fold(heap, arguments, -1, i128::bitxor, IBig::bitxor)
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

fn shift(heap: &Heap, value: Value, left: i64) -> Result {
    let places = left.unsigned_abs() as usize;
    match value.to_wide() {
        Some(n) if left <= 0 || n == 0 => Ok(heap.wide_integer(n >> places.min(127))),
        Some(n) if places < 128 && (n << places) >> places == n => {
            Ok(heap.wide_integer(n << places))
        }
        _ => {
            let n = exact_integer(value)?;
            let length = n.bit_len();
            if left < 0 {
                return Ok(heap.big_integer(&(n >> places.min(length + 1))));
            }
            number::check_size(length + places)?;
            Ok(heap.big_integer(&(n << places)))
        }
    }
}

/// The bits that differ from the sign bit.
fn significant_bits(value: Value) -> Result<UBig> {
    let n = exact_integer(value)?;
    Ok(if n.sign() == Sign::Negative { !n } else { n }.unsigned_abs())
}

fn integer_length(heap: &Heap, arguments: &[Value]) -> Result {
    let length = match (
        arguments[0].to_wide(),
        Integer::of(heap, arguments[0], &mut 0),
    ) {
        (Some(n), _) => (i128::BITS - n.max(!n).leading_zeros()) as usize,
        (_, Some(n)) if n.natural().is_some() => n.bits(),
        _ => significant_bits(arguments[0])?.bit_len(),
    };
    Ok(length.into())
}

fn is_bit_set(heap: &Heap, arguments: &[Value]) -> Result {
    let (index, value) = (argument::count(arguments[0])?, arguments[1]);
    let is_set = if let Some(n) = value.to_wide() {
        n >> index.min(127) & 1 == 1
    } else if let Some(limbs) = Integer::of(heap, value, &mut 0).and_then(Integer::natural) {
        (limbs.get(index / 64)).is_some_and(|limb| limb >> (index % 64) & 1 == 1)
    } else {
        exact_integer(value)?.bit(index)
    };
    Ok(is_set.into())
}

fn first_set_bit(_: &Heap, arguments: &[Value]) -> Result {
    Ok(exact_integer(arguments[0])?
        .trailing_zeros()
        .map_or(Value::fixnum(-1), Value::from))
}
