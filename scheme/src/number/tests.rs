//! Properties of the conversions between numbers and text, and of Euclid's algorithm. The tower
//! itself is tested from Scheme.

use dashu_base::Gcd;
use dashu_int::IBig;

use super::euclid::{gcd_quadratic_below, simplest_between};
use super::{ArithmeticError, Number, Real, format, parse};

fn read(text: &str) -> Number {
    parse(text, 10)
        .unwrap()
        .unwrap_or_else(|| panic!("{text} is a number"))
}

/// Doubles from all over the range, the same ones on every run.
fn doubles(count: usize) -> impl Iterator<Item = f64> {
    let next = |bits: &u64| {
        Some(
            bits.wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407),
        )
    };
    let edges = [
        5e-324,
        f64::MIN_POSITIVE,
        f64::from_bits(f64::MIN_POSITIVE.to_bits() - 1),
        f64::MAX,
        0.1,
        1e21,
        1e-7,
    ];
    std::iter::successors(Some(1), next)
        .map(f64::from_bits)
        .filter(|x| x.is_finite())
        .take(count)
        .chain(edges)
}

#[test]
fn doubles_survive_text_in_every_radix() {
    for (radix, count) in [(10, 5000), (2, 10), (7, 10), (16, 20), (36, 20)] {
        for x in doubles(count) {
            assert_eq!(
                parse(&format(&x.into(), radix), radix),
                Ok(Some(x.into())),
                "{x:e} in radix {radix}"
            );
        }
    }
}

#[test]
fn ratios_round_as_the_standard_library_rounds_decimals() {
    let halfway = [
        "9007199254740993",
        "9007199254740995",
        "2.4703282292062327e-324",
        "2.4703282292062328e-324",
    ];
    let edges = [
        "1.7976931348623158e308",
        "1.7976931348623159e308",
        "1e-400",
        "1e400",
        "7.4e-324",
    ];
    let random = doubles(2000).map(|x| format!("{x:.19e}"));
    for text in random.chain(halfway.into_iter().chain(edges).map(String::from)) {
        let exact = read(&format!("#e{text}"));
        assert_eq!(
            exact.to_inexact(),
            text.parse::<f64>().unwrap().into(),
            "{text}"
        );
    }
}

#[test]
fn near_misses_are_not_numbers() {
    let texts = "+ - . +. 7,4 1e 1e+ e1 1/ /2 1/2/3 1.5/2 1/2e3 1+ 1+2 i 2i +ii 1@ 1@+i #e#e1 #x#b1 #b2 1_000 --1 \
                 inf.0 +inf +inf.00 1#1 #é 1é 1/0x ... 1+2i3";
    for text in texts.split(' ').chain([""]) {
        assert_eq!(parse(text, 10), Ok(None), "{text}");
    }
}

#[test]
fn numbers_without_a_value_are_errors() {
    assert_eq!(parse("1/0", 10), Err(ArithmeticError::DivisionByZero));
    assert_eq!(parse("#e+inf.0", 10), Err(ArithmeticError::NotFinite));
    assert_eq!(
        parse("#e1e99999999999999999999", 10),
        Err(ArithmeticError::TooLarge)
    );
    assert_eq!(
        read("1e99999999999999999999"),
        Number::Real(Real::Float(f64::INFINITY))
    );
}

/// Terms of a continued fraction: mostly small, and one in `rarity` up to 600 bits.
fn terms(count: usize, rarity: u64) -> Vec<IBig> {
    let term = |x: f64| match x.to_bits() >> 20 {
        bits if bits % rarity == 0 => (IBig::from(bits) << (bits % 557) as usize) + 1,
        bits => IBig::from(1 + bits % 3),
    };
    doubles(2 * count)
        .skip(count)
        .take(count)
        .map(term)
        .collect()
}

/// The numerator and the denominator of a continued fraction, which have no common factor.
fn convergent(terms: &[IBig], last: u8) -> [IBig; 2] {
    let start = [last.into(), IBig::ONE];
    (terms.iter().rev()).fold(start, |[above, below], term| [term * &above + below, above])
}

#[test]
fn halving_finds_the_common_factor() {
    for count in (1..800).step_by(37) {
        let common = &convergent(&terms(count % 97, 5), 1)[0];
        for rarity in [3, 50, u64::MAX] {
            let [a, b] = convergent(&terms(count, rarity), 2).map(|n| n * common);
            assert_eq!(gcd_quadratic_below(0, &-&b, &a).as_ref(), Ok(common));
            let near = &a + (IBig::ONE << count);
            assert_eq!(gcd_quadratic_below(0, &a, &near), Ok(a.gcd(near).into()));
        }
    }
}

#[test]
fn the_simplest_fraction_ends_where_the_continued_fractions_part() {
    for count in (1..800).step_by(37) {
        for rarity in [3, 50, u64::MAX] {
            let shared = terms(count, rarity);
            let end = |term: u8| {
                let tail = terms(count / 2 + usize::from(term), rarity);
                convergent(&[&shared[..], &[term.into()], &tail].concat(), 2)
            };
            let mut ends = [end(4), end(9)];
            ends.rotate_left(count % 2);
            let simplest = convergent(&shared, 5);
            assert_eq!(simplest_between(ends).as_ref(), Ok(&simplest));
            let point = [simplest.clone(), simplest.clone()];
            assert_eq!(simplest_between(point), Ok(simplest));
        }
    }
}
