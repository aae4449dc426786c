//! Numbers to text. What is written reads back as the same number, in any radix.

use std::fmt::Write;

use dashu_int::IBig;

use super::real::quotient_to_f64;
use super::{Number, Ratio, Real};

/// The text of `number` in a radix from 2 to 36.
pub(crate) fn format(number: &Number, radix: u32) -> String {
    let mut text = String::new();
    let (real, imaginary) = number.parts();
    if matches!(number, Number::Real(_)) {
        format_real(&mut text, real, radix);
        return text;
    }
    // Where `i` is a digit, only a real part tells that there is an imaginary one.
    if !real.is_exact_zero() || 'i'.is_digit(radix) {
        format_real(&mut text, real, radix);
    }
    let mut part = String::new();
    format_real(&mut part, imaginary, radix);
    if !part.starts_with(['+', '-']) {
        text.push('+');
    }
    text + if imaginary.abs() == Real::ONE {
        part.trim_end_matches('1')
    } else {
        &part
    } + "i"
}

fn format_real(text: &mut String, real: &Real, radix: u32) {
    let base = radix as u8;
    // Writing to a string cannot fail.
    let _ = match real {
        Real::Integer(n) => write!(text, "{}", n.in_radix(base)),
        Real::Ratio(r) => write!(
            text,
            "{}/{}",
            r.numerator.in_radix(base),
            r.denominator.in_radix(base)
        ),
        Real::Float(x) if radix == 10 || !x.is_finite() => return format_float(text, *x),
        Real::Float(x) => return format_float_in_radix(text, *x, radix),
    };
}

/// Appends the shortest decimal that reads back as `x`.
pub(crate) fn format_float(text: &mut String, x: f64) {
    if x.is_nan() {
        text.push_str("+nan.0");
    } else if x.is_infinite() {
        text.push_str(if x > 0.0 { "+inf.0" } else { "-inf.0" });
    } else if x == 0.0 || (1e-7..1e21).contains(&x.abs()) {
        let _ = write!(text, "{x}");
        if x.fract() == 0.0 {
            text.push_str(".0");
        }
    } else {
        let scientific = format!("{x:e}");
        let (digits, exponent) = scientific.split_once('e').expect("scientific notation");
        text.push_str(digits);
        text.push_str(if digits.contains('.') { "e" } else { ".0e" });
        if !exponent.starts_with('-') {
            text.push('+');
        }
        text.push_str(exponent);
    }
}

/// Positional notation, with as many digits after the point as it takes to identify `x`.
fn format_float_in_radix(text: &mut String, x: f64, radix: u32) {
    let exact = Ratio::from_f64(x.abs()).expect("finite");
    let mut scale = IBig::ONE;
    for places in 1.. {
        scale *= radix;
        let scaled = (&exact.numerator * &scale + (&exact.denominator >> 1)) / &exact.denominator;
        if quotient_to_f64(&scaled, &scale) == x.abs() {
            let digits = format!(
                "{:0>1$}",
                scaled.in_radix(radix as u8).to_string(),
                places + 1
            );
            let (whole, fraction) = digits.split_at(digits.len() - places);
            // These digits must not pass for an infinity or a NaN.
            let zero = if matches!(whole, "inf" | "nan") {
                "0"
            } else {
                ""
            };
            let _ = write!(
                text,
                "{}{zero}{whole}.{fraction}",
                if x.is_sign_negative() { "-" } else { "" }
            );
            return;
        }
    }
}
