//! Euclid's algorithm in less than quadratic time, for greatest common divisors and `rationalize`.
//!
//! A step subtracts a multiple of one member of a pair from the other. The early steps depend only on
//! the leading bits, so they are found recursively from those, and taken all at once as a matrix.

use dashu_base::{Abs, BitTest, DivRem, Gcd};
use dashu_int::IBig;

use super::{Arithmetic, check_interrupt};

/// Up to this size `IBig`'s own, quadratic, method is the faster.
const QUADRATIC_BITS: usize = 1 << 19;

/// Up to this size steps are taken one at a time.
const STEPWISE_BITS: usize = 128;

type Pair = [IBig; 2];

/// The matrix that undoes some steps. Its determinant is one, and no entry is negative.
struct Steps([Pair; 2]);

impl Steps {
    const NONE: Steps = Steps([[IBig::ONE, IBig::ZERO], [IBig::ZERO, IBig::ONE]]);

    /// Adds the step that takes `times` the other member from the one at `index`.
    fn push(&mut self, index: usize, times: &IBig) {
        for row in &mut self.0 {
            row[1 - index] += &row[index] * times;
        }
    }

    fn append(&mut self, Steps([[a, b], [c, d]]): &Steps) {
        for row in &mut self.0 {
            let [x, y] = &*row;
            *row = [x * a + y * c, x * b + y * d];
        }
    }

    /// What these steps leave of a pair.
    fn apply(&self, [x, y]: &Pair) -> Pair {
        let [[a, b], [c, d]] = &self.0;
        [d * x - b * y, a * y - c * x]
    }
}

fn most_bits(pair: &Pair) -> usize {
    pair[0].bit_len().max(pair[1].bit_len())
}

fn least_bits(pair: &Pair) -> usize {
    pair[0].bit_len().min(pair[1].bit_len())
}

/// The greatest common divisor, which is not negative.
pub(crate) fn gcd(a: &IBig, b: &IBig) -> Arithmetic<IBig> {
    gcd_quadratic_below(QUADRATIC_BITS, a, b)
}

pub(super) fn gcd_quadratic_below(bits: usize, a: &IBig, b: &IBig) -> Arithmetic<IBig> {
    if a.is_zero() || b.is_zero() {
        return Ok((a + b).abs());
    } else if a.bit_len().min(b.bit_len()) <= bits {
        return Ok(a.gcd(b).into());
    }
    // A power of two, such as the denominator of a binary fraction, then takes no steps at all.
    let twos = [a, b].map(|n| n.trailing_zeros().unwrap_or_default());
    let mut pair = [(a >> twos[0]).abs(), (b >> twos[1]).abs()];
    while least_bits(&pair) > bits {
        let low_bits = most_bits(&pair) / 2;
        halve_above(low_bits, &mut pair)?;
        pair.sort();
        pair[1] = &pair[1] % &pair[0];
    }
    Ok(gcd_quadratic_below(bits, &pair[0], &pair[1])? << twos[0].min(twos[1]))
}

/// Takes every step that leaves both members more than half the bits of the larger. Those are also
/// the first steps of any pair with these leading bits (Möller, "On Schönhage's algorithm", 2008).
fn halve(pair: &mut Pair) -> Arithmetic<Steps> {
    let bits = most_bits(pair);
    let (floor, mut steps) = (bits / 2 + 1, Steps::NONE);
    if least_bits(pair) <= floor {
        return Ok(steps);
    }
    if bits > STEPWISE_BITS {
        steps = halve_above(bits / 2, pair)?;
        while most_bits(pair) > bits * 3 / 4 + 1 {
            if !step_above(floor, pair, &mut steps) {
                return Ok(steps);
            }
        }
        let low_bits = 2 * floor + 1 - most_bits(pair);
        steps.append(&halve_above(low_bits, pair)?);
    }
    while step_above(floor, pair, &mut steps) {}
    Ok(steps)
}

/// Takes the steps that halve what lies above `low_bits`.
fn halve_above(low_bits: usize, pair: &mut Pair) -> Arithmetic<Steps> {
    check_interrupt()?;
    let mut high = pair.each_ref().map(|n| n >> low_bits);
    let low = [0, 1].map(|index| &pair[index] - (&high[index] << low_bits));
    let steps = halve(&mut high)?;
    let ([a, b], [c, d]) = (high, steps.apply(&low));
    *pair = [(a << low_bits) + c, (b << low_bits) + d];
    Ok(steps)
}

/// Takes a step, if there is one that leaves more than `floor` bits.
fn step_above(floor: usize, pair: &mut Pair, steps: &mut Steps) -> bool {
    let larger = usize::from(pair[0] < pair[1]);
    let (mut times, mut rest) = (&pair[larger]).div_rem(&pair[1 - larger]);
    if rest.bit_len() <= floor {
        if times.is_one() {
            return false;
        }
        (times, rest) = (times - 1u8, rest + &pair[1 - larger]);
    }
    pair[larger] = rest;
    steps.push(larger, &times);
    true
}

/// The fraction with the least parts in a closed interval. Each end is a positive numerator and
/// denominator, and the lower comes first.
pub(super) fn simplest_between(ends: [Pair; 2]) -> Arithmetic<Pair> {
    Ok(shared_steps(ends)?.0.map(|[a, b]| a + b))
}

/// The steps that all fractions of an interval start with. What they leave of it contains 1/1.
fn shared_steps(mut ends: [Pair; 2]) -> Arithmetic<Steps> {
    let mut steps = Steps::NONE;
    loop {
        check_interrupt()?;
        let bits = least_bits(&ends[0]).min(least_bits(&ends[1]));
        if bits > STEPWISE_BITS {
            let [[a, b], [c, d]] =
                (ends.each_ref()).map(|end| end.each_ref().map(|n| n >> (bits / 2)));
            let first = shared_steps([[a, b + 1u8], [c + 1u8, d]])?;
            ends = ends.map(|end| first.apply(&end));
            steps.append(&first);
        }
        // The interval lies above one if its lower end does, and below one if its upper end does.
        let Some(index) = (0..2).find(|&index| ends[index][index] > ends[index][1 - index]) else {
            return Ok(steps);
        };
        let times = (&ends[index][index] - 1u8) / &ends[index][1 - index];
        for end in &mut ends {
            end[index] -= &times * &end[1 - index];
        }
        steps.push(index, &times);
    }
}
