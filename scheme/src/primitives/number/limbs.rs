//! The operations on exact integers that take little or linear time, done on the limbs where they lie.
//!
//! Converting the operands to `IBig`s would cost more than such an operation does.

use std::cmp::Ordering;

use dashu_base::Sign;
use dashu_int::IBig;

use crate::heap::{Heap, Result, Value};
use crate::number;

/// The most limbs of a result that is worked out on the stack, and of a schoolbook product.
const SHORT: usize = 16;

/// A sign and a magnitude of at least one limb, the least significant first.
#[derive(Clone, Copy)]
pub(super) struct Integer<'a> {
    negative: bool,
    limbs: &'a [u64],
}

impl<'a> Integer<'a> {
    /// A fixnum's one limb is put in `spare`.
    #[inline]
    pub(super) fn of(heap: &'a Heap, value: Value, spare: &'a mut u64) -> Option<Self> {
        let (negative, limbs) = match value.as_fixnum() {
            Some(n) => {
                *spare = n.unsigned_abs();
                (n < 0, std::slice::from_ref(spare))
            }
            None => (value.as_bignum()).map(|big| (big.is_negative(), big.limbs(heap)))?,
        };
        Some(Integer { negative, limbs })
    }

    pub(super) fn bits(self) -> usize {
        64 * self.limbs.len() - self.limbs[self.limbs.len() - 1].leading_zeros() as usize
    }

    #[inline]
    fn compare_magnitudes(self, other: Self) -> Ordering {
        let (a, b) = (self.limbs, other.limbs);
        (a.len().cmp(&b.len())).then_with(|| a.iter().rev().cmp(b.iter().rev()))
    }

    #[inline]
    pub(super) fn compare(self, other: Self) -> Ordering {
        match (self.negative, other.negative) {
            (false, false) => self.compare_magnitudes(other),
            (true, true) => other.compare_magnitudes(self),
            (mine, theirs) => theirs.cmp(&mine),
        }
    }

    #[inline]
    pub(super) fn subtract(self, heap: &Heap, other: Self) -> Value {
        let negative = !other.negative;
        self.add(heap, Integer { negative, ..other })
    }

    /// The integer, if the sum of two such cannot overflow. Most bignums are this small.
    #[inline]
    fn wide(self) -> Option<i128> {
        let magnitude = match *self.limbs {
            [low] => i128::from(low),
            [low, high] if high >> 62 == 0 => i128::from(high) << 64 | i128::from(low),
            _ => return None,
        };
        Some(if self.negative { -magnitude } else { magnitude })
    }

    #[inline]
    pub(super) fn add(self, heap: &Heap, other: Self) -> Value {
        match (self.wide(), other.wide()) {
            (Some(x), Some(y)) => heap.wide_integer(x + y),
            _ => self.add_limbs(heap, other),
        }
    }

    fn add_limbs(self, heap: &Heap, other: Self) -> Value {
        let (larger, smaller) = match self.compare_magnitudes(other) {
            Ordering::Less => (other, self),
            _ => (self, other),
        };
        let (a, b) = (larger.limbs, smaller.limbs);
        build(heap, larger.negative, a.len() + 1, |sum| {
            if self.negative == other.negative {
                ripple(sum, a, b, u64::carrying_add);
            } else {
                ripple(sum, a, b, u64::borrowing_sub);
            }
        })
    }

    pub(super) fn multiply(self, heap: &Heap, other: Self) -> Result {
        number::check_size(self.bits() + other.bits())?;
        let (long, short) = match (self.limbs, other.limbs) {
            (a, b) if a.len() < b.len() => (b, a),
            in_order => in_order,
        };
        let length = long.len() + short.len();
        if short.len() > 1 && length > SHORT {
            return Ok(heap.big_integer(&(self.to_big() * other.to_big())));
        }
        Ok(build(
            heap,
            self.negative != other.negative,
            length,
            |product| {
                for (place, &factor) in short.iter().enumerate() {
                    let mut carry = 0;
                    for (sum, &limb) in product[place..].iter_mut().zip(long) {
                        (*sum, carry) = limb.carrying_mul_add(factor, carry, *sum);
                    }
                    product[place + long.len()] = carry;
                }
            },
        ))
    }

    /// What `finish` makes of the quotient and the remainder, unless the dividend is long: `IBig`
    /// then gains more by its reciprocal than the conversion costs. The divisor is not zero.
    #[inline(always)]
    pub(super) fn divide(
        self,
        divisor: i64,
        is_floored: bool,
        finish: impl FnOnce(Integer, Integer) -> Value,
    ) -> Option<Value> {
        let (mut space, mut remainder, size) = ([0; SHORT], 0, divisor.unsigned_abs());
        let limbs = space.get_mut(..self.limbs.len())?;
        for (digit, &limb) in limbs.iter_mut().zip(self.limbs).rev() {
            *digit = match remainder {
                0 => limb / size,
                _ => ((u128::from(remainder) << 64 | u128::from(limb)) / u128::from(size)) as u64,
            };
            remainder = limb.wrapping_sub(digit.wrapping_mul(size));
        }
        let negative = self.negative != (divisor < 0);
        let rounds_away = is_floored && negative && remainder != 0;
        if rounds_away {
            remainder = size - remainder;
            let mut carry = true;
            for limb in limbs.iter_mut() {
                (*limb, carry) = limb.carrying_add(0, carry);
            }
        }
        let remainder = Integer {
            negative: self.negative != rounds_away,
            limbs: &[remainder],
        };
        Some(finish(Integer { negative, limbs }, remainder))
    }

    #[inline]
    pub(super) fn to_value(self, heap: &Heap) -> Value {
        heap.integer_from_limbs(self.negative, self.limbs)
    }

    /// The limbs, unless the integer is negative and so has other bits than they do.
    #[inline]
    pub(super) fn natural(self) -> Option<&'a [u64]> {
        (!self.negative).then_some(self.limbs)
    }

    /// `bitwise-and` of two integers that are not negative.
    pub(super) fn and(self, heap: &Heap, other: Self) -> Option<Value> {
        let (a, b) = (self.natural()?, other.natural()?);
        Some(build(heap, false, a.len().min(b.len()), |common| {
            for ((limb, x), y) in common.iter_mut().zip(a).zip(b) {
                *limb = x & y;
            }
        }))
    }

    fn to_big(self) -> IBig {
        IBig::from_sign_words(Sign::from(self.negative), self.limbs)
    }
}

/// The integer whose magnitude `compute` writes over `length` limbs of zeros.
#[inline(always)]
fn build(heap: &Heap, negative: bool, length: usize, compute: impl FnOnce(&mut [u64])) -> Value {
    let (mut on_stack, mut on_heap) = ([0; SHORT], Vec::new());
    let limbs = on_stack.get_mut(..length).unwrap_or_else(|| {
        on_heap.resize(length, 0);
        &mut on_heap
    });
    compute(limbs);
    heap.integer_from_limbs(negative, limbs)
}

/// Adds or subtracts. `b` is no longer than `a`, and the result has one more limb for the carry.
#[inline(always)]
fn ripple(result: &mut [u64], a: &[u64], b: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) {
    let ((low, high), (a_low, a_high)) = (result.split_at_mut(b.len()), a.split_at(b.len()));
    let mut carry = false;
    for ((limb, &x), &y) in low.iter_mut().zip(a_low).zip(b) {
        (*limb, carry) = step(x, y, carry);
    }
    for (limb, &x) in high.iter_mut().zip(a_high) {
        (*limb, carry) = step(x, 0, carry);
    }
    high[a_high.len()] = carry.into();
}
