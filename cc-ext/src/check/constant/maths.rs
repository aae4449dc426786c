//! Calls of the maths library with constant arguments, which GCC allows in static initialisers.
//!
//! The functions whose results are exact are worked out in binary128, and so serve every type. The
//! others are those of this machine's C library, and serve the formats of `float` and `double`.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use super::real;
use crate::check::Checker;
use crate::typed::{Expr, ExprKind};
use crate::types::{FloatFormat, FloatKind, Kind, Type};

macro_rules! host_functions {
    ($($name:ident($($parameter:ident),*))*) => {
        fn on_host(name: &str, arguments: &[f64]) -> Option<f64> {
            // SAFETY: these are the types that <math.h> gives them, and each takes any `double`.
            #[expect(unsafe_code)]
            unsafe extern "C" {
                $(safe fn $name($($parameter: f64),*) -> f64;)*
            }
            match (name, arguments) {
                $((stringify!($name), &[$($parameter),*]) => Some($name($($parameter),*)),)*
                _ => None,
            }
        }
    };
}

host_functions! {
    acos(x) acosh(x) asin(x) asinh(x) atan(x) atanh(x) cbrt(x) cos(x) cosh(x) erf(x) erfc(x) exp(x)
    exp10(x) exp2(x) expm1(x) j0(x) j1(x) log(x) log10(x) log1p(x) log2(x) logb(x) sin(x) sinh(x)
    tan(x) tanh(x) tgamma(x) y0(x) y1(x) atan2(y, x) hypot(x, y) pow(x, y)
}

fn exactly(name: &str, format: FloatFormat, arguments: &[Quad]) -> Option<Quad> {
    let whole = |x: Quad, direction| x.round_to_integral(direction).value;
    let inexact = |operation: &dyn Fn(Round) -> StatusAnd<Quad>| round_once(format, operation);
    Some(match (name, arguments) {
        ("ceil", &[x]) => whole(x, Round::TowardPositive),
        ("floor", &[x]) => whole(x, Round::TowardNegative),
        ("trunc", &[x]) => whole(x, Round::TowardZero),
        ("round" | "lround" | "llround", &[x]) => whole(x, Round::NearestTiesToAway),
        ("rint" | "nearbyint" | "lrint" | "llrint", &[x]) => whole(x, Round::NearestTiesToEven),
        ("roundeven", &[x]) => whole(x, Round::NearestTiesToEven),
        ("logb" | "ilogb", &[x]) if x.is_finite_non_zero() => {
            Quad::from_i128(x.ilogb().into()).value
        }
        ("fabs", &[x]) => x.abs(),
        ("copysign", &[x, y]) => x.copy_sign(y),
        ("fmax", &[x, y]) => x.max(y),
        ("fmin", &[x, y]) => x.min(y),
        ("fdim", &[x, y]) if x.is_nan() || y.is_nan() => (x - y).value,
        ("fdim", &[x, y]) => inexact(&|round| x.sub_r(y, round)).max(Quad::ZERO),
        ("fmod", &[x, y]) => x.c_fmod(y).value,
        ("remainder", &[x, y]) => x.ieee_rem(y).value,
        ("fma", &[x, y, z]) => inexact(&|round| x.mul_add_r(y, z, round)),
        ("ldexp" | "scalbn" | "scalbln", &[x, n]) => x.scalbn(n.to_i128(32).value as i32),
        ("nextafter" | "nexttoward", &[x, y]) if x == y => y,
        ("nextafter" | "nexttoward", &[x, y]) if !x.is_nan() && !y.is_nan() => {
            let own = real::convert(FloatFormat::Quad, format, x.to_bits());
            let next = real::neighbour(format, own, x < y);
            Quad::from_bits(real::convert(format, FloatFormat::Quad, next))
        }
        ("sqrt", &[x]) if !x.is_negative() => inexact(&|round| square_root(x, round)),
        ("pow", &[x, n]) => exact_power(x, n)?,
        _ => return None,
    })
}

/// The result of an operation, such that rounding it to `format` gives the number nearest the true one.
/// For a narrower format it is cut short, and its last bit says whether anything was lost.
fn round_once(format: FloatFormat, operation: &dyn Fn(Round) -> StatusAnd<Quad>) -> Quad {
    if format == FloatFormat::Quad {
        return operation(Round::NearestTiesToEven).value;
    }
    let StatusAnd { status, value } = operation(Round::TowardZero);
    Quad::from_bits(value.to_bits() | u128::from(status.contains(Status::INEXACT)))
}

/// Newton's method. The residue is exact, so the last step lands on the nearest number.
fn square_root(x: Quad, round: Round) -> StatusAnd<Quad> {
    if !x.is_finite_non_zero() {
        return Status::OK.and(x);
    }
    let residue = |root: Quad| (-root).mul_add(root, x).value;
    let guess = Quad::from_u128(1).value.scalbn(x.ilogb() / 2);
    let step = |root: Quad, _| (root + (residue(root) / root.scalbn(1)).value).value;
    let root = (0..10).fold(guess, step);
    match residue(root) {
        rest if rest.is_zero() => Status::OK.and(root),
        rest if rest.is_negative() && round == Round::TowardZero => {
            Status::INEXACT.and(root.next_down().value)
        }
        _ => Status::INEXACT.and(root),
    }
}

/// A whole power such as `powl(10, 18)` or `powl(2, -70)`, if no step has to round.
fn exact_power(x: Quad, n: Quad) -> Option<Quad> {
    fn exact<T>(result: StatusAnd<T>) -> Option<T> {
        (result.status == Status::OK).then_some(result.value)
    }
    let (count, one) = (exact(n.abs().to_u128(32))?, Quad::from_u128(1).value);
    let power = (0..32).rev().try_fold(one, |power, bit| {
        exact(exact(power * power)? * if count >> bit & 1 == 1 { x } else { one })
    })?;
    if n.is_negative() {
        exact(one / power)
    } else {
        Some(power)
    }
}

impl Checker<'_> {
    /// The value of the library's `name`, unless an argument is unknown or outside its domain.
    pub fn fold_maths(&self, name: &str, arguments: &[Expr], result: Type) -> Option<Expr> {
        let stem = |ty| match self.types.kind(ty) {
            Kind::Float(kind) => name.strip_suffix(kind.library_suffix()),
            _ => None,
        };
        let first = arguments.first()?;
        match (stem(result), &first.kind) {
            (Some("nan"), _) => self.fold_nan(first, result, false),
            (Some("cabs"), ExprKind::Complex(x, y)) => self.fold_real("hypot", &[x, y], result),
            (Some("carg"), ExprKind::Complex(x, y)) => self.fold_real("atan2", &[y, x], result),
            _ => self.fold_real(stem(first.ty)?, &Vec::from_iter(arguments), result),
        }
    }

    /// `nan("payload")`, if the string is a constant.
    pub fn fold_nan(&self, text: &Expr, ty: Type, signalling: bool) -> Option<Expr> {
        let text = std::str::from_utf8(self.evaluate_string(text)?).ok()?;
        let (digits, radix) = match text.as_bytes() {
            [] => ("0", 10),
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            [b'0', ..] => (text, 8),
            _ => (text, 10),
        };
        let payload = u128::from_str_radix(digits, radix).ok()?;
        let bits = real::nan(self.types.float_format(ty)?, payload, signalling);
        Some(self.node(ExprKind::Float(bits), ty))
    }

    fn fold_real(&self, name: &str, arguments: &[&Expr], result: Type) -> Option<Expr> {
        let format = self.types.float_format(arguments[0].ty)?;
        let wide = Type::float(FloatKind::Float128);
        let bits =
            |argument: &Expr| match self.cast_scalar(self.evaluate_number(argument)?, wide).kind {
                ExprKind::Float(bits) => Some(bits),
                _ => None,
            };
        let arguments: Vec<u128> = arguments.iter().copied().map(bits).collect::<Option<_>>()?;
        let exact: Vec<_> = arguments.iter().map(|&it| Quad::from_bits(it)).collect();
        let value = exactly(name, format, &exact).or_else(|| {
            let double = |&it| {
                f64::from_bits(real::convert(FloatFormat::Quad, FloatFormat::Double, it) as u64)
            };
            let doubles: Vec<_> = arguments.iter().map(double).collect();
            let value = on_host(name, &doubles).filter(|_| format <= FloatFormat::Double)?;
            Some(Quad::from_bits(real::convert(
                FloatFormat::Double,
                FloatFormat::Quad,
                value.to_bits().into(),
            )))
        })?;
        let is_defined = value.is_finite() || exact.iter().any(|it| !it.is_finite());
        (is_defined && self.types.is_real(result))
            .then(|| self.cast_scalar(self.node(ExprKind::Float(value.to_bits()), wide), result))
    }
}
