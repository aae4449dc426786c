//! Rounding, exactness, the parts of numbers, the elementary functions, and numbers as text.

use super::{EXACT_IN_DOUBLE, any_number, exact_fraction, parts, real, small};
use crate::heap::{Error, Heap, Result, Value};
use crate::machine::primitives;
use crate::number::{self, Arithmetic, ArithmeticError, Number, Ratio, Real, Rounding};
use crate::primitives::argument;

primitives! {
    &Heap;
    /// The greatest integer that is not above x.
    "floor"(x: Real) [fails, allocates, native(Round(float!(floor)))]
        => |heap, a| round(heap, a[0], Rounding::Floor);
    /// The least integer that is not below x.
    "ceiling"(x: Real) [fails, allocates, native(Round(float!(ceil)))]
        => |heap, a| round(heap, a[0], Rounding::Ceiling);
    /// x without its fraction.
    "truncate"(x: Real) [fails, allocates, native(Round(float!(trunc)))]
        => |heap, a| round(heap, a[0], Rounding::Truncate);
    /// The integer nearest to x, or the even one of two.
    "round"(x: Real) [fails, allocates, native(Round(float!(round_ties_even)))]
        => |heap, a| round(heap, a[0], Rounding::Nearest);
    /// The simplest rational number within y of x.
    "rationalize"(x: Real, y: Real) [fails, allocates]
        => |heap, a| Ok(heap.real(&real(a[0])?.rationalize(&real(a[1])?)?));
    /// The exact number that is equal to z.
    "exact" | "inexact->exact"(z: Finite) [fails, allocates, native(Exact)] => exact;
    /// The inexact number nearest to z.
    "inexact" | "exact->inexact"(z: Number) [fails, allocates, native(Inexact)] => inexact;
    /// The numerator of q in lowest terms.
    "numerator"(q: Rational) [fails, allocates] => |heap, a| Ok(fraction(heap, a[0])?[0]);
    /// The denominator of q in lowest terms.
    "denominator"(q: Rational) [fails, allocates] => |heap, a| Ok(fraction(heap, a[0])?[1]);
    /// The complex number x + yi.
    "make-rectangular"(x: Real, y: Real) [fails, allocates] => make_rectangular;
    /// The complex number with this magnitude and angle.
    "make-polar"(magnitude: Real, angle: Real) [fails, allocates]
        => |heap, a| Ok(heap.number(&Number::polar(real(a[0])?, real(a[1])?)?));
    /// The real part of z.
    "real-part"(z: Number) [fails] => |_, a| Ok(parts(a[0])?[0]);
    /// The imaginary part of z.
    "imag-part"(z: Number) [fails] => |_, a| Ok(parts(a[0])?[1]);
    /// The distance of z from zero.
    "magnitude"(z: Number) [fails, allocates] => |heap, a| match small::float_parts(a[0]) {
        Some((x, y)) => Ok(heap.flonum(x.hypot(y))),
        None => Ok(heap.real(&any_number(a[0])?.magnitude()?)),
    };
    /// The angle of z, from -pi to pi.
    "angle"(z: Number) [fails, allocates] => |heap, a| Ok(heap.real(&any_number(a[0])?.angle()?));
    /// The principal square root of z, exact if it can be.
    "sqrt"(z: Number) [fails, allocates, native(Sqrt)] => sqrt;
    /// e to the power z.
    "exp"(z: Number) [fails, allocates, native(OnFlonum(float!(exp)))]
        => |heap, a| elementary(heap, a[0], .., f64::exp, Number::exp);
    /// The sine of z radians.
    "sin"(z: Number) [fails, allocates, native(OnFlonum(float!(sin)))]
        => |heap, a| elementary(heap, a[0], .., f64::sin, Number::sin);
    /// The cosine of z radians.
    "cos"(z: Number) [fails, allocates, native(OnFlonum(float!(cos)))]
        => |heap, a| elementary(heap, a[0], .., f64::cos, Number::cos);
    /// The tangent of z radians.
    "tan"(z: Number) [fails, allocates, native(OnFlonum(float!(tan)))]
        => |heap, a| elementary(heap, a[0], .., f64::tan, Number::tan);
    /// The arcsine of z.
    "asin"(z: Number) [fails, allocates]
        => |heap, a| elementary(heap, a[0], -1.0..1.0, f64::asin, Number::asin);
    /// The arccosine of z.
    "acos"(z: Number) [fails, allocates]
        => |heap, a| elementary(heap, a[0], -1.0..1.0, f64::acos, Number::acos);
    /// The angle of the point (x, y), or the arctangent of any number y.
    "atan"(y: Real, [x: Real]) [fails, allocates, native(OnFlonum(float!(atan)))] => atan;
    /// The logarithm of z, natural unless a base is given.
    "log"(z: Number, [base: Base]) [fails, allocates] => log;
    /// The same, but for an exact zero there is none.
    "%rnrs:log"(z: Number, [base: Base]) [fails, allocates] => |heap, a| match a[0].as_fixnum() {
        Some(0) => Err(Error::expected("a number other than an exact zero", a[0])),
        _ => log(heap, a),
    };
    /// base to the power exponent.
    "expt"(base: Number, exponent: Number) [fails, allocates, native(Power)] => expt;
    /// The written form of z, which reads back the same.
    "number->string"(z: Number, [radix: Radix]) [fails, allocates] => number_to_string;
    /// The number that string spells, or #f.
    "string->number"(string: String, [radix: Radix]) [fails, allocates] => string_to_number;
}

/// A flonum, or a fixnum that a double holds and at which no transcendental function is exact.
#[inline]
fn float_argument(value: Value) -> Option<f64> {
    let is_plain = |n: i64| !matches!(n, 0 | 1) && n.abs() <= EXACT_IN_DOUBLE;
    (value.to_double()).filter(|_| value.as_fixnum().is_none_or(is_plain))
}

/// A function of one number, which is `on_float` for a [`float_argument`] in `domain`.
#[inline(always)]
fn elementary(
    heap: &Heap,
    value: Value,
    domain: impl std::ops::RangeBounds<f64>,
    on_float: fn(f64) -> f64,
    general: fn(&Number) -> Arithmetic<Number>,
) -> Result {
    match float_argument(value) {
        Some(x) if domain.contains(&x) => Ok(heap.flonum(on_float(x))),
        _ => unary(heap, value, general),
    }
}

fn unary(heap: &Heap, value: Value, function: fn(&Number) -> Arithmetic<Number>) -> Result {
    Ok(heap.number(&function(&any_number(value)?)?))
}

fn sqrt(heap: &Heap, arguments: &[Value]) -> Result {
    let Some(x @ 0.0..) = arguments[0].to_double() else {
        return unary(heap, arguments[0], Number::sqrt);
    };
    // If a fixnum is a square, the root of its double is within a half of its own.
    let root = (x.sqrt() + 0.5) as i64;
    Ok(match arguments[0].as_fixnum() {
        Some(n) if root * root == n => Value::fixnum(root),
        _ => heap.flonum(x.sqrt()),
    })
}

#[inline]
fn round(heap: &Heap, value: Value, rounding: Rounding) -> Result {
    Ok(match value.as_flonum() {
        Some(x) => heap.flonum(rounding.apply(x)),
        None if value.is_exact_integer() => value,
        None => match small::round_ratio(value, rounding) {
            Some(whole) => whole,
            None => heap.real(&real(value)?.round(rounding)),
        },
    })
}

fn exact(heap: &Heap, arguments: &[Value]) -> Result {
    match arguments[0].as_flonum() {
        Some(x) if x.abs() < 1e18 && (x as i64) as f64 == x => Ok(heap.integer(x as i64)),
        None if arguments[0].is_exact_integer() => Ok(arguments[0]),
        _ => match any_number(arguments[0])?.to_exact() {
            Ok(number) => Ok(heap.number(&number)),
            Err(_) => Err(Error::expected("a finite number", arguments[0])),
        },
    }
}

fn inexact(heap: &Heap, arguments: &[Value]) -> Result {
    Ok(match arguments[0].to_rounded() {
        Some(x) => heap.flonum(x),
        None => heap.number(&any_number(arguments[0])?.to_inexact()),
    })
}

/// The numerator and the denominator.
fn fraction(heap: &Heap, value: Value) -> Result<[Value; 2]> {
    if let Some(parts) = exact_fraction(value) {
        return Ok(parts);
    }
    let ratio = value.as_flonum().and_then(|x| Ratio::from_f64(x).ok());
    let ratio = ratio.ok_or_else(|| Error::expected("a rational number", value))?;
    Ok([ratio.numerator, ratio.denominator].map(|n| heap.flonum(Real::Integer(n).to_f64())))
}

fn make_rectangular(heap: &Heap, arguments: &[Value]) -> Result {
    let (x, y) = (arguments[0], arguments[1]);
    let is_exact = |part| exact_fraction(part).is_some();
    if x.as_flonum().is_some() && y.as_flonum().is_some()
        || is_exact(x) && is_exact(y) && y != Value::fixnum(0)
    {
        return Ok(heap.compnum(x, y));
    }
    Ok(heap.number(&Number::rectangular(real(x)?, real(y)?)))
}

fn atan(heap: &Heap, arguments: &[Value]) -> Result {
    match (float_argument(arguments[0]), arguments.get(1)) {
        (Some(x), None) => Ok(heap.flonum(x.atan())),
        (None, None) => unary(heap, arguments[0], Number::atan),
        (y, Some(&x)) => Ok(match y.zip(x.to_double()) {
            Some((y, x)) => heap.flonum(y.atan2(x)),
            None => heap.real(&real(arguments[0])?.atan2(&real(x)?)?),
        }),
    }
}

fn log(heap: &Heap, arguments: &[Value]) -> Result {
    match (float_argument(arguments[0]), arguments.get(1)) {
        (Some(x), None) if x > 0.0 => Ok(heap.flonum(x.ln())),
        (Some(x), Some(&base)) if x > 0.0 && base == Value::fixnum(2) => Ok(heap.flonum(x.log2())),
        (Some(x), Some(&base)) if x > 0.0 && base == Value::fixnum(10) => {
            Ok(heap.flonum(x.log10()))
        }
        (_, None) => unary(heap, arguments[0], Number::log),
        (_, Some(&base)) => {
            Ok(heap.number(&any_number(arguments[0])?.log_to_base(&any_number(base)?)?))
        }
    }
}

fn expt(heap: &Heap, arguments: &[Value]) -> Result {
    let (base, power) = (arguments[0], arguments[1]);
    let raise =
        |n: Value| i128::from(n.as_fixnum()?).checked_pow(power.as_index()?.try_into().ok()?);
    let narrow = || (base.as_fixnum()?).checked_pow(power.as_index()?.try_into().ok()?);
    if let (Some(2), Some(bit @ ..127)) = (base.as_fixnum(), power.as_index()) {
        return Ok(heap.wide_integer(1 << bit));
    } else if let Some(n) = narrow() {
        return Ok(heap.integer(n));
    } else if let Some(n) = raise(base) {
        return Ok(heap.wide_integer(n));
    } else if let Some(ratio) = base.as_ratnum()
        && let [Some(top), Some(bottom @ 2..)] = ratio.parts().map(raise)
    {
        let (top, bottom) = (heap.wide_integer(top), heap.wide_integer(bottom));
        return Ok(heap.ratnum(top, bottom));
    } else if let (Some(base @ 2..), Some(power)) = (base.as_fixnum(), power.as_flonum()) {
        return Ok(heap.flonum((base as f64).powf(power)));
    } else if let (Some(base), Some(power)) = (base.as_flonum(), power.to_double())
        && (base >= 0.0 || f64::from(power as i32) == power)
    {
        return Ok(heap.flonum(base.powf(power)));
    }
    let result = any_number(base)?.expt(&any_number(power)?);
    Ok(heap.number(&result.map_err(|error| Error::from(error).restriction())?))
}

fn radix(arguments: &[Value]) -> Result<u32> {
    arguments.get(1).map_or(Ok(10), |&radix| {
        Ok(argument::boundary(radix, "a radix", 2..36)? as u32)
    })
}

fn number_to_string(heap: &Heap, arguments: &[Value]) -> Result {
    match (arguments[0].as_fixnum(), radix(arguments)?) {
        (Some(n), 10) => Ok(heap.string(itoa::Buffer::new().format(n))),
        (_, radix) => heap.make_string_from(&number::format(&any_number(arguments[0])?, radix)),
    }
}

fn string_to_number(heap: &Heap, arguments: &[Value]) -> Result {
    let radix = radix(arguments)?;
    match argument::with_text(heap, arguments[0], |text| heap.parse_number(text, radix))? {
        Err(error @ (ArithmeticError::TooLarge | ArithmeticError::Interrupted)) => {
            Err(error.into())
        }
        parsed => Ok(parsed.ok().flatten().unwrap_or(Value::FALSE)),
    }
}
