//! The arithmetic types, and how a value of any type is held.

use mclosure_jit::Target;

use super::{Kind, Type, Types};

/// The integer types, in order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum IntKind {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Int128,
    UInt128,
}

impl IntKind {
    pub(super) const ALL: [IntKind; 14] = {
        use IntKind::*;
        [
            Bool, Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong,
            Int128, UInt128,
        ]
    };

    /// The lowest-ranked type of that size and signedness.
    pub fn of_size(bytes: u64, signed: bool) -> Option<IntKind> {
        use IntKind::*;
        let kind = [SChar, Short, Int, Long, Int128]
            .into_iter()
            .find(|kind| kind.size() == bytes)?;
        Some(if signed { kind } else { kind.to_unsigned() })
    }

    pub fn size(self) -> u64 {
        use IntKind::*;
        match self {
            Bool | Char | SChar | UChar => 1,
            Short | UShort => 2,
            Int | UInt => 4,
            Long | ULong | LongLong | ULongLong => 8,
            Int128 | UInt128 => 16,
        }
    }

    fn is_signed(self, char_is_signed: bool) -> bool {
        use IntKind::*;
        match self {
            Char => char_is_signed,
            _ => matches!(self, SChar | Short | Int | Long | LongLong | Int128),
        }
    }

    pub fn to_unsigned(self) -> IntKind {
        use IntKind::*;
        match self {
            Char | SChar => UChar,
            Short => UShort,
            Int => UInt,
            Long => ULong,
            LongLong => ULongLong,
            Int128 => UInt128,
            unsigned => unsigned,
        }
    }
}

/// The real floating types. Of two that have the same format, arithmetic prefers the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum FloatKind {
    Float32x,
    Float64x,
    Float,
    Double,
    LongDouble,
    Float32,
    Float64,
    Float128,
}

impl FloatKind {
    pub const ALL: [FloatKind; 8] = {
        use FloatKind::*;
        [
            Float32x, Float64x, Float, Double, LongDouble, Float32, Float64, Float128,
        ]
    };

    /// What ends the names of the C library's functions for this type.
    pub fn library_suffix(self) -> &'static str {
        use FloatKind::*;
        match self {
            Double => "",
            Float => "f",
            LongDouble => "l",
            Float32 => "f32",
            Float64 => "f64",
            Float128 => "f128",
            Float32x => "f32x",
            Float64x => "f64x",
        }
    }

    pub fn format(self, target: Target) -> FloatFormat {
        use FloatKind::*;
        match self {
            Float | Float32 => FloatFormat::Single,
            Double | Float64 | Float32x => FloatFormat::Double,
            LongDouble | Float64x if target == Target::X86_64 => FloatFormat::X87,
            LongDouble | Float64x | Float128 => FloatFormat::Quad,
        }
    }
}

/// The encodings of floating values, in order of precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum FloatFormat {
    Single,
    Double,
    /// The x87's 80 bits, padded to 16 bytes.
    X87,
    /// IEEE binary128.
    Quad,
}

impl FloatFormat {
    /// The letter for the format in the names of libgcc's routines, like the `d` of `__muldc3`.
    pub fn libgcc_letter(self) -> char {
        match self {
            FloatFormat::Single => 's',
            FloatFormat::Double => 'd',
            FloatFormat::X87 => 'x',
            FloatFormat::Quad => 't',
        }
    }

    pub fn size(self) -> u64 {
        match self {
            FloatFormat::Single => 4,
            FloatFormat::Double => 8,
            FloatFormat::X87 | FloatFormat::Quad => 16,
        }
    }
}

/// How a value is held: all that code generation needs to know of most types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repr {
    /// No value: `void`, or a function.
    Void,
    /// An integer of 1, 2, 4, 8 or 16 bytes. `_Bool` and pointers are unsigned integers.
    Int {
        bytes: u8,
        signed: bool,
    },
    Float(FloatFormat),
    /// Bytes in memory: a structure, a union, an array or a complex number.
    Aggregate,
}

impl Types {
    pub fn repr(&self, ty: Type) -> Repr {
        match self.kind(ty) {
            Kind::Void | Kind::Function(_) => Repr::Void,
            Kind::Float(kind) => Repr::Float(kind.format(self.target)),
            Kind::Complex(_) | Kind::Array(..) | Kind::Record(_) => Repr::Aggregate,
            Kind::Int(_) | Kind::Narrow { .. } | Kind::Enum(_) | Kind::Pointer(_) => {
                let kind = self.int_kind(ty).unwrap_or(IntKind::ULong);
                Repr::Int {
                    bytes: kind.size() as u8,
                    signed: kind.is_signed(self.char_is_signed),
                }
            }
        }
    }

    /// The basic type that an integer type is held as.
    pub fn int_kind(&self, ty: Type) -> Option<IntKind> {
        match self.kind(ty) {
            Kind::Int(kind)
            | Kind::Narrow {
                container: kind, ..
            } => Some(kind),
            Kind::Enum(id) => Some(self.enumeration(id).underlying.unwrap_or(IntKind::UInt)),
            _ => None,
        }
    }

    pub fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        match self.kind(ty) {
            Kind::Float(kind) => Some(kind.format(self.target)),
            _ => None,
        }
    }

    /// The type of each half of a complex number.
    pub fn complex_part(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            Kind::Complex(part) => Some(part),
            _ => None,
        }
    }

    /// The number of value and sign bits of an integer or a pointer.
    pub fn width(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            Kind::Narrow { bits, .. } => bits.into(),
            _ if self.is_bool(ty) => 1,
            _ => self.int_kind(ty).map_or(64, |kind| kind.size() as u32 * 8),
        }
    }

    pub fn is_signed(&self, ty: Type) -> bool {
        self.int_kind(ty)
            .is_some_and(|kind| kind.is_signed(self.char_is_signed))
    }

    pub fn is_bool(&self, ty: Type) -> bool {
        self.int_kind(ty) == Some(IntKind::Bool)
    }

    pub fn is_integer(&self, ty: Type) -> bool {
        self.int_kind(ty).is_some()
    }

    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Float(_))
    }

    pub fn is_complex(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Complex(_))
    }

    pub fn is_real(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.is_float(ty)
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_real(ty) || self.is_complex(ty)
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty)
    }
}
