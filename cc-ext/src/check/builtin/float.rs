//! The builtins behind `<math.h>`'s constants and classification macros, and `<complex.h>`'s parts.

use super::Invocation;
use crate::check::constant::real;
use crate::check::{Checked, Checker};
use crate::typed::{BinaryOp, Builtin, CompareOp, Expr, ExprKind, UnaryOp};
use crate::types::{FloatFormat, FloatKind, IntKind, Type};

#[derive(Clone, Copy)]
pub(super) enum Class {
    Nan,
    Infinite,
    /// -1, 0 or 1.
    SignedInfinite,
    Finite,
    Normal,
    Negative,
}

#[derive(Clone, Copy)]
pub(super) enum Float {
    Infinity(FloatKind),
    Nan { kind: FloatKind, signalling: bool },
    Abs(FloatKind),
    CopySign(FloatKind),
    IntegerPower(FloatKind),
    Half { kind: FloatKind, imaginary: bool },
    Conjugate(FloatKind),
    Is(Class),
    Classify,
    Compare(CompareOp),
    LessOrGreater,
    Unordered,
    MakeComplex,
}

pub(super) fn recognize(name: &str) -> Option<Float> {
    Some(match name {
        "isinf_sign" => Float::Is(Class::SignedInfinite),
        "isfinite" => Float::Is(Class::Finite),
        "isnormal" => Float::Is(Class::Normal),
        "fpclassify" => Float::Classify,
        "isgreater" => Float::Compare(CompareOp::Gt),
        "isgreaterequal" => Float::Compare(CompareOp::Ge),
        "isless" => Float::Compare(CompareOp::Lt),
        "islessequal" => Float::Compare(CompareOp::Le),
        "islessgreater" => Float::LessOrGreater,
        "isunordered" => Float::Unordered,
        "complex" => Float::MakeComplex,
        _ => {
            let suffixes = FloatKind::ALL.map(|kind| (kind.library_suffix(), kind));
            return (suffixes.into_iter().chain([("q", FloatKind::Float128)]))
                .find_map(|(suffix, kind)| recognize_typed(name.strip_suffix(suffix)?, kind));
        }
    })
}

fn recognize_typed(stem: &str, kind: FloatKind) -> Option<Float> {
    Some(match stem {
        "inf" | "huge_val" => Float::Infinity(kind),
        "nan" | "nans" => Float::Nan {
            kind,
            signalling: stem == "nans",
        },
        "fabs" => Float::Abs(kind),
        "copysign" => Float::CopySign(kind),
        "powi" => Float::IntegerPower(kind),
        "creal" | "cimag" => Float::Half {
            kind,
            imaginary: stem == "cimag",
        },
        "conj" => Float::Conjugate(kind),
        "isnan" => Float::Is(Class::Nan),
        "isinf" => Float::Is(Class::Infinite),
        "finite" => Float::Is(Class::Finite),
        "signbit" => Float::Is(Class::Negative),
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn float_builtin(&mut self, builtin: Float, call: Invocation<'a>) -> Checked<Expr> {
        let mut setup = Vec::new();
        let result = match builtin {
            Float::Infinity(kind) => {
                let [] = self.written(call)?;
                self.float_constant(Type::float(kind), real::infinity)
            }
            Float::Nan { kind, signalling } => self.nan(call, Type::float(kind), signalling)?,
            Float::Abs(kind) => {
                let [x] = self.operands_as(call, [Type::float(kind)])?;
                self.float_abs(x)
            }
            Float::CopySign(kind) => {
                let [x, y] = self
                    .operands_as(call, [Type::float(kind); 2])?
                    .map(|it| self.reusable(&mut setup, it));
                let (a, b) = (self.sign_bit(x.clone()), self.sign_bit(y));
                self.select(
                    self.compare(CompareOp::Ne, a, b),
                    self.unary(UnaryOp::Negate, x.clone()),
                    x,
                )
            }
            Float::IntegerPower(kind) => {
                let arguments = self.operands_as(call, [Type::float(kind), Type::INT])?;
                let mode = kind.format(self.options.target).libgcc_letter();
                self.call_runtime(
                    &format!("__powi{mode}f2"),
                    arguments.into(),
                    Type::float(kind),
                )
            }
            Float::Half { kind, .. } | Float::Conjugate(kind) => {
                let ty = self.complex_of(Type::float(kind));
                let [z] = self.operands_as(call, [ty])?;
                let Float::Half { imaginary, .. } = builtin else {
                    return Ok(self.negate_complex(z, false));
                };
                let half = self.half_of(z, imaginary)?;
                self.value(half)?
            }
            Float::Is(class) => {
                let [x] = self.operands(call)?;
                let x = self.float_operand(call, 0, x)?;
                let x = self.reusable(&mut setup, x);
                self.is_in_class(class, x)
            }
            Float::Classify => {
                let [nan, infinite, normal, subnormal, zero, x] = self.operands(call)?;
                let x = self.float_operand(call, 5, x)?;
                let x = self.reusable(&mut setup, x);
                let (subnormal, zero) = (
                    self.operand_as(call, 3, subnormal, Type::INT)?,
                    self.operand_as(call, 4, zero, Type::INT)?,
                );
                let mut result = self.select(self.is_nonzero(x.clone()), subnormal, zero);
                for (index, class, answer) in [
                    (2, Class::Normal, normal),
                    (1, Class::Infinite, infinite),
                    (0, Class::Nan, nan),
                ] {
                    let (test, answer) = (
                        self.is_in_class(class, x.clone()),
                        self.operand_as(call, index, answer, Type::INT)?,
                    );
                    result = self.select(test, answer, result);
                }
                result
            }
            Float::Compare(_) | Float::LessOrGreater | Float::Unordered => {
                let [x, y] = self.operands(call)?;
                if !self.types.is_real(x.ty) || !self.types.is_real(y.ty) {
                    return self.fail(format!(
                        "the arguments of '{}' must be real numbers",
                        call.name
                    ));
                }
                let [x, y] = [x, y].map(|it| self.reusable(&mut setup, it));
                let holds = |op, a: &Expr, b: &Expr| self.real_comparison(op, a.clone(), b.clone());
                match builtin {
                    Float::Compare(op) => holds(op, &x, &y),
                    Float::Unordered => {
                        self.or(holds(CompareOp::Ne, &x, &x), holds(CompareOp::Ne, &y, &y))
                    }
                    _ => self.or(holds(CompareOp::Lt, &x, &y), holds(CompareOp::Gt, &x, &y)),
                }
            }
            Float::MakeComplex => {
                let [real, imaginary] = self.operands(call)?;
                if !self.types.is_float(real.ty) || !self.types.compatible(real.ty, imaginary.ty) {
                    return self.fail(
                        "the arguments of '__builtin_complex' must have the same floating type",
                    );
                }
                self.complex(real, imaginary)
            }
        };
        Ok(self.after(setup, result))
    }

    fn float_operand(&mut self, call: Invocation, index: usize, x: Expr) -> Checked<Expr> {
        if self.types.is_float(x.ty) {
            Ok(x)
        } else {
            self.wrong_operand(call, index, &x, "a floating-point number")
        }
    }

    fn format_of(&self, ty: Type) -> FloatFormat {
        self.types
            .float_format(ty)
            .expect("the operand was checked")
    }

    fn float_constant(&self, ty: Type, bits: impl FnOnce(FloatFormat) -> u128) -> Expr {
        self.node(ExprKind::Float(bits(self.format_of(ty))), ty)
    }

    /// `nan("payload")`, which is a constant if the string is.
    fn nan(&mut self, call: Invocation<'a>, ty: Type, signalling: bool) -> Checked<Expr> {
        let any_pointer = self.any_pointer();
        let [text] = self.operands_as(call, [any_pointer])?;
        Ok(match self.fold_nan(&text, ty, signalling) {
            Some(nan) => nan,
            None => self.call_runtime(call.name.trim_start_matches("__builtin_"), vec![text], ty),
        })
    }

    fn is_in_class(&mut self, class: Class, x: Expr) -> Expr {
        let against = |this: &mut Self, op, bound: fn(FloatFormat) -> u128| {
            let magnitude = this.float_abs(x.clone());
            this.compare(op, magnitude, this.float_constant(x.ty, bound))
        };
        match class {
            Class::Nan => self.compare(CompareOp::Ne, x.clone(), x),
            Class::Infinite => against(self, CompareOp::Eq, real::infinity),
            Class::Finite => against(self, CompareOp::Lt, real::infinity),
            Class::Normal => {
                let (finite, large_enough) = (
                    against(self, CompareOp::Lt, real::infinity),
                    against(self, CompareOp::Ge, real::smallest_normal),
                );
                self.and(finite, large_enough)
            }
            Class::SignedInfinite => {
                let infinity = self.float_constant(x.ty, real::infinity);
                let is_negative = self.compare(
                    CompareOp::Eq,
                    x.clone(),
                    self.unary(UnaryOp::Negate, infinity.clone()),
                );
                self.binary(
                    BinaryOp::Sub,
                    self.compare(CompareOp::Eq, x, infinity),
                    is_negative,
                )
            }
            Class::Negative => self.sign_bit(x),
        }
    }

    /// 0 or 1, as an `int`.
    fn sign_bit(&mut self, x: Expr) -> Expr {
        let position = real::sign_position(self.format_of(x.ty));
        if let ExprKind::Float(bits) = x.kind {
            return self.int((bits >> position & 1) as i128, Type::INT);
        }
        if let Some(word) =
            IntKind::of_size(self.types.size_of(x.ty), true).filter(|word| word.size() <= 8)
        {
            let bits = self.reinterpret(x, Type::int(word));
            return self.is_negative(bits);
        }
        let mut setup = Vec::new();
        let copy = self.spill(&mut setup, x);
        let last_byte = self.offset(self.untyped_address(copy), self.size((position / 8).into()));
        self.after(
            setup,
            self.is_negative(self.load(self.deref(last_byte, Type::int(IntKind::SChar)))),
        )
    }

    pub(super) fn float_abs(&mut self, x: Expr) -> Expr {
        let ty = x.ty;
        if self.format_of(ty) <= FloatFormat::Double && !matches!(x.kind, ExprKind::Float(_)) {
            return self.builtin_node(Builtin::Fabs, vec![x], ty);
        }
        let mut setup = Vec::new();
        let x = self.reusable(&mut setup, x);
        let is_negative = self.sign_bit(x.clone());
        self.after(
            setup,
            self.select(is_negative, self.unary(UnaryOp::Negate, x.clone()), x),
        )
    }
}
