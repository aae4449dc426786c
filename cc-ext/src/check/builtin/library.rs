//! The C library functions whose types we know.
//!
//! That serves their `__builtin_` names, and old code that calls them without a prototype. A few
//! are so small that their calls are replaced by what they do.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::control::ALLOCA_ALIGNMENT;
use crate::check::{Checker, Constancy};
use crate::typed::{Builtin, Definition, Expr, ExprKind, GlobalId, Linkage, UnaryOp};
use crate::types::{
    FloatFormat, FloatKind, FunctionKind, IntKind, Kind, Qualifiers, Signature, Type,
};

/// A type in the table below.
#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Void,
    Int,
    Unsigned,
    Long,
    LongLong,
    Size,
    Pointer,
    ConstPointer,
    Text,
    ConstText,
    IntPointer,
    VaList,
    /// `double`; a function with this or the next two also has forms that end in `f` and `l`.
    Real,
    RealPointer,
    Complex,
    /// `...`
    More,
}

use Ty::*;

/// Names, and their result and parameters.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, Ty, &[Ty])] = &[
    ("abort", Void, &[]),
    ("exit _exit _Exit", Void, &[Int]),
    ("abs ffs putchar isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace \
      isupper isxdigit toascii tolower toupper putchar_unlocked", Int, &[Int]),
    ("labs imaxabs", Long, &[Long]),
    ("llabs", LongLong, &[LongLong]),
    ("malloc alloca", Pointer, &[Size]),
    ("calloc aligned_alloc", Pointer, &[Size, Size]),
    ("realloc", Pointer, &[Pointer, Size]),
    ("free", Void, &[Pointer]),
    ("memcpy memmove mempcpy", Pointer, &[Pointer, ConstPointer, Size]),
    ("memset", Pointer, &[Pointer, Int, Size]),
    ("memcmp bcmp", Int, &[ConstPointer, ConstPointer, Size]),
    ("memchr", Pointer, &[ConstPointer, Int, Size]),
    ("bcopy", Void, &[ConstPointer, Pointer, Size]),
    ("bzero", Void, &[Pointer, Size]),
    ("strlen", Size, &[ConstText]),
    ("strnlen", Size, &[ConstText, Size]),
    ("strcpy stpcpy strcat", Text, &[Text, ConstText]),
    ("strncpy stpncpy strncat", Text, &[Text, ConstText, Size]),
    ("strcmp strcasecmp", Int, &[ConstText, ConstText]),
    ("strncmp strncasecmp", Int, &[ConstText, ConstText, Size]),
    ("strchr strrchr index rindex", Text, &[ConstText, Int]),
    ("strstr strpbrk", Text, &[ConstText, ConstText]),
    ("strspn strcspn", Size, &[ConstText, ConstText]),
    ("strdup", Text, &[ConstText]),
    ("strndup", Text, &[ConstText, Size]),
    ("puts", Int, &[ConstText]),
    ("fputs fputs_unlocked", Int, &[ConstText, Pointer]),
    ("fputc putc fputc_unlocked putc_unlocked", Int, &[Int, Pointer]),
    ("fwrite fwrite_unlocked", Size, &[ConstPointer, Size, Size, Pointer]),
    ("printf scanf", Int, &[ConstText, More]),
    ("fprintf fscanf", Int, &[Pointer, ConstText, More]),
    ("sprintf", Int, &[Text, ConstText, More]),
    ("sscanf", Int, &[ConstText, ConstText, More]),
    ("snprintf", Int, &[Text, Size, ConstText, More]),
    ("vprintf", Int, &[ConstText, VaList]),
    ("vfprintf", Int, &[Pointer, ConstText, VaList]),
    ("vsprintf", Int, &[Text, ConstText, VaList]),
    ("vsnprintf", Int, &[Text, Size, ConstText, VaList]),
    ("iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace iswupper \
      iswxdigit", Int, &[Unsigned]),
    ("towlower towupper", Unsigned, &[Unsigned]),
    ("__memcpy_chk __memmove_chk __mempcpy_chk", Pointer, &[Pointer, ConstPointer, Size, Size]),
    ("__memset_chk", Pointer, &[Pointer, Int, Size, Size]),
    ("__strcpy_chk __stpcpy_chk __strcat_chk", Text, &[Text, ConstText, Size]),
    ("__strncpy_chk __stpncpy_chk __strncat_chk", Text, &[Text, ConstText, Size, Size]),
    ("__sprintf_chk", Int, &[Text, Int, Size, ConstText, More]),
    ("__snprintf_chk", Int, &[Text, Size, Int, Size, ConstText, More]),
    ("__vsprintf_chk", Int, &[Text, Int, Size, ConstText, VaList]),
    ("__vsnprintf_chk", Int, &[Text, Size, Int, Size, ConstText, VaList]),
    ("acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor lgamma log \
      log10 log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh tgamma trunc", Real, &[Real]),
    ("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", Real, &[Real, Real]),
    ("fma", Real, &[Real, Real, Real]),
    ("ldexp scalbn", Real, &[Real, Int]),
    ("scalbln", Real, &[Real, Long]),
    ("remquo", Real, &[Real, Real, IntPointer]),
    ("frexp", Real, &[Real, IntPointer]),
    ("modf", Real, &[Real, RealPointer]),
    ("sincos", Void, &[Real, RealPointer, RealPointer]),
    ("ilogb", Int, &[Real]),
    ("lrint lround", Long, &[Real]),
    ("llrint llround", LongLong, &[Real]),
    ("cabs carg creal cimag", Real, &[Complex]),
    ("cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj csin csinh csqrt ctan ctanh",
        Complex, &[Complex]),
    ("cpow", Complex, &[Complex, Complex]),
];

/// For each name, its row in the table and what `Real` stands for.
static BY_NAME: LazyLock<FxHashMap<String, (usize, FloatKind)>> = LazyLock::new(|| {
    let precisions = [FloatKind::Double, FloatKind::Float, FloatKind::LongDouble];
    let mut by_name = FxHashMap::default();
    for (row, (names, _, parameters)) in FUNCTIONS.iter().enumerate() {
        let forms = if matches!(parameters.first(), Some(Real | Complex)) {
            3
        } else {
            1
        };
        for name in names.split_ascii_whitespace() {
            by_name.extend(
                precisions[..forms]
                    .iter()
                    .map(|&real| ([name, real.library_suffix()].concat(), (row, real))),
            );
        }
    }
    by_name
});

pub(super) fn is_known(name: &str) -> bool {
    BY_NAME.contains_key(name)
}

impl Checker<'_> {
    pub fn library_type(&mut self, name: &str) -> Option<Type> {
        let &(row, real) = BY_NAME.get(name)?;
        let (_, result, parameters) = FUNCTIONS[row];
        let signature = Signature {
            kind: FunctionKind::Plain,
            result: self.table_type(result, real),
            parameters: parameters
                .iter()
                .filter(|&&it| it != More)
                .map(|&it| self.table_type(it, real))
                .collect(),
            variadic: parameters.contains(&More),
            prototyped: true,
        };
        Some(self.types.function(signature))
    }

    fn table_type(&mut self, ty: Ty, real: FloatKind) -> Type {
        let pointee = match ty {
            Void | More => return Type::VOID,
            Int => return Type::INT,
            Unsigned => return Type::UINT,
            Long => return Type::LONG,
            LongLong => return Type::int(IntKind::LongLong),
            Size => return Type::ULONG,
            Real => return Type::float(real),
            Complex => return self.complex_of(Type::float(real)),
            VaList => match self.types.kind(self.va_list) {
                Kind::Array(record, _) => record,
                _ => return self.va_list,
            },
            Pointer => Type::VOID,
            ConstPointer => self.types.qualified(Type::VOID, Qualifiers::CONST),
            Text => Type::CHAR,
            ConstText => self.types.qualified(Type::CHAR, Qualifiers::CONST),
            IntPointer => Type::INT,
            RealPointer => Type::float(real),
        };
        self.types.pointer_to(pointee)
    }

    /// The library function `name`, with its proper type whatever the program has declared.
    pub fn library_function(&mut self, name: &str) -> Option<Expr> {
        let ty = self.library_type(name)?;
        let global = self.external_function(name, ty);
        Some(self.node(ExprKind::Global(global), ty))
    }

    /// Whether a global is the library's function of that name, and not one of this program's.
    fn is_from_library(&self, global: GlobalId) -> bool {
        let global = &self.globals[global];
        global.linkage == Linkage::External
            && matches!(global.definition, Definition::Elsewhere)
            && global.name == global.symbol
            && self.options.optimise.is_builtin(&global.name)
    }

    /// Old code declares `char *malloc();` and passes it an `int`, where it reads a `size_t`.
    pub fn with_library_parameter_types(
        &mut self,
        callee: &Expr,
        arguments: Vec<Expr>,
    ) -> Vec<Expr> {
        let name = callee
            .addressed_global()
            .filter(|&it| self.is_from_library(it))
            .map(|it| self.globals[it].name.clone());
        let signature = name
            .and_then(|name| self.library_type(&name))
            .and_then(|ty| self.types.signature(ty));
        let parameter = |index| signature.and_then(|it| it.parameters.get(index)).copied();
        let widen = |(index, argument): (usize, Expr)| match parameter(index) {
            Some(ty) if self.types.is_integer(ty) && self.types.is_integer(argument.ty) => {
                self.cast_scalar(argument, ty)
            }
            _ => argument,
        };
        arguments.into_iter().enumerate().map(widen).collect()
    }

    /// Replaces a call of one of the smallest library functions by its meaning. `forced` says that
    /// it was called by its `__builtin_` name, which no definition in the program can override.
    pub fn expand_library_call(&mut self, call: Expr, forced: bool) -> Expr {
        self.library_expansion(&call, forced).unwrap_or(call)
    }

    fn library_expansion(&mut self, expr: &Expr, forced: bool) -> Option<Expr> {
        let ExprKind::Call(call) = &expr.kind else {
            return None;
        };
        let global = call
            .callee
            .addressed_global()
            .filter(|&it| forced || self.is_from_library(it))?;
        if (self.constancy != Constancy::Free || self.frame.function.is_none())
            && let Some(folded) =
                self.fold_maths(&self.globals[global].name, &call.arguments, expr.ty)
        {
            return Some(folded);
        }
        if let ("strcmp", [a, b]) = (self.globals[global].name.as_str(), &call.arguments[..]) {
            let order = self.evaluate_string(a)?.cmp(self.evaluate_string(b)?);
            return (expr.ty == Type::INT).then(|| self.int(order as i128, expr.ty));
        }
        let [argument] = call.arguments.as_slice() else {
            return None;
        };
        let keeps_type = self.types.compatible(argument.ty, expr.ty);
        let format = self.types.float_format(expr.ty).filter(|_| keeps_type);
        let is_part = self.types.complex_part(argument.ty) == Some(expr.ty);
        let mut setup = Vec::new();
        let result = match (self.globals[global].name.as_str(), format) {
            ("alloca", _)
                if self.types.is_integer(argument.ty) && self.types.is_pointer(expr.ty) =>
            {
                let size = self.cast_scalar(argument.clone(), Type::ULONG);
                self.builtin_node(
                    Builtin::Alloca {
                        align: ALLOCA_ALIGNMENT,
                    },
                    vec![size],
                    expr.ty,
                )
            }
            ("strlen", _) if self.types.is_integer(expr.ty) => {
                self.int(self.evaluate_string(argument)?.len() as i128, expr.ty)
            }
            ("abs" | "labs" | "llabs" | "imaxabs", _)
                if keeps_type
                    && self.types.is_signed(expr.ty)
                    && self.types.width(expr.ty) >= 32 =>
            {
                let x = self.reusable(&mut setup, argument.clone());
                self.select(
                    self.is_negative(x.clone()),
                    self.unary(UnaryOp::Negate, x.clone()),
                    x,
                )
            }
            ("fabs" | "fabsf" | "fabsl", Some(_)) => self.float_abs(argument.clone()),
            (name @ ("creal" | "crealf" | "creall" | "cimag" | "cimagf" | "cimagl"), _)
                if is_part =>
            {
                let half = self.half_of(argument.clone(), name.starts_with("cimag"));
                self.value(half.ok()?).ok()?
            }
            ("conj" | "conjf" | "conjl", _) if keeps_type && self.types.is_complex(expr.ty) => {
                self.negate_complex(argument.clone(), false)
            }
            ("sqrt", Some(FloatFormat::Double)) | ("sqrtf", Some(FloatFormat::Single)) => {
                // Only a negative operand has to set `errno`.
                let x = self.reusable(&mut setup, argument.clone());
                let slow = self.checked_call(call.callee.clone(), vec![x.clone()], None);
                let is_negative = self.is_negative(x.clone());
                self.select(
                    is_negative,
                    slow.ok()?,
                    self.builtin_node(Builtin::Sqrt, vec![x], expr.ty),
                )
            }
            _ => return None,
        };
        Some(self.after(setup, result))
    }
}
