//! C's types, with their sizes and alignments on one target.
//!
//! A [`Type`] is a small handle into the unit's [`Types`] table. A typedef is an entry of its own
//! that repeats the [`Kind`] of the type it names, so [`Types::kind`] never has to look through
//! one. It follows that `==` on handles means "spelled alike": ask [`Types::compatible`] whether
//! two types agree, and [`Types::repr`] how a value is held.
//!
//! The qualifiers of an array are always kept on its element type.

mod compatible;
mod display;
mod layout;
mod scalar;
mod written;

use mclosure_jit::Target;
use rustc_hash::FxHashMap;

pub(crate) use layout::{BitField, Member, Record, RecordKind, RecordRules};
pub(crate) use scalar::{FloatFormat, FloatKind, IntKind, Repr};

/// A type and its qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    index: u32,
    qualifiers: Qualifiers,
}

/// A set of type qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    pub const ATOMIC: Self = Self(8);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl std::ops::BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Type {
    pub const VOID: Type = Type::at(0);
    pub const BOOL: Type = Type::int(IntKind::Bool);
    pub const CHAR: Type = Type::int(IntKind::Char);
    pub const INT: Type = Type::int(IntKind::Int);
    pub const UINT: Type = Type::int(IntKind::UInt);
    /// Also `ptrdiff_t`.
    pub const LONG: Type = Type::int(IntKind::Long);
    /// Also `size_t`.
    pub const ULONG: Type = Type::int(IntKind::ULong);
    pub const FLOAT: Type = Type::float(FloatKind::Float);
    pub const DOUBLE: Type = Type::float(FloatKind::Double);
    pub const LONG_DOUBLE: Type = Type::float(FloatKind::LongDouble);

    /// What `nullptr_t` points to: a structure that no program can name or complete.
    pub const NULL_POINTEE: Type = Type::at(1 + IntKind::ALL.len() + FloatKind::ALL.len());
    /// `nullptr_t`, which is held and passed as any pointer is.
    pub const NULLPTR: Type = Type::at(Self::NULL_POINTEE.index as usize + 1);

    const fn at(index: usize) -> Type {
        Type {
            index: index as u32,
            qualifiers: Qualifiers::NONE,
        }
    }

    pub const fn int(kind: IntKind) -> Type {
        Type::at(1 + kind as usize)
    }

    pub const fn float(kind: FloatKind) -> Type {
        Type::at(1 + IntKind::ALL.len() + kind as usize)
    }

    pub fn qualifiers(self) -> Qualifiers {
        self.qualifiers
    }

    pub fn unqualified(self) -> Type {
        Type {
            qualifiers: Qualifiers::NONE,
            ..self
        }
    }

    /// The volatile version of a type that is not an array.
    pub fn volatile(self) -> Type {
        Type {
            qualifiers: self.qualifiers | Qualifiers::VOLATILE,
            ..self
        }
    }

    pub fn with_volatility_of(self, other: Type) -> Type {
        if other.is_volatile() {
            self.volatile()
        } else {
            self
        }
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers.contains(Qualifiers::VOLATILE)
    }

    pub fn is_atomic(self) -> bool {
        self.qualifiers.contains(Qualifiers::ATOMIC)
    }
}

/// What a type is, apart from its qualifiers and its typedef name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Void,
    Int(IntKind),
    /// The type that GCC gives to the value of a bit-field wider than `int`. It is held like
    /// `container`; the checker wraps every result to `bits` bits with explicit operations.
    Narrow {
        container: IntKind,
        bits: u8,
    },
    Enum(EnumId),
    Float(FloatKind),
    /// Two values of an integer or floating type, laid out like an array.
    Complex(Type),
    Pointer(Type),
    Array(Type, Length),
    Record(RecordId),
    Function(SignatureId),
}

/// The number of elements of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(u64),
    /// `[]`: the type is incomplete.
    Unknown,
    /// The size is known at run time: the hidden local holds that of the whole array, in bytes. The
    /// number of elements is given where it is a constant, as in `int[4][n]`.
    Variable(HiddenLocal, Option<u64>),
    /// Variable, in a prototype, where it is never evaluated.
    Unspecified,
}

impl Length {
    fn constant(self) -> Option<u64> {
        match self {
            Length::Fixed(count) => Some(count),
            Length::Variable(_, count) => count,
            Length::Unknown | Length::Unspecified => None,
        }
    }

    /// Lengths agree unless both are constants, and differ (C11 6.7.6.2p6).
    fn agrees_with(self, other: Length) -> bool {
        (self.constant().zip(other.constant())).is_none_or(|(m, n)| m == n)
    }
}

/// The number of a local variable that the checker made, to hold a size or an offset at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HiddenLocal(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnumId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SignatureId(u32);

/// The three incompatible kinds of function type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FunctionKind {
    /// A pointer to it is the address of its code.
    Plain,
    /// A pointer to it is the address of a `{code, static chain}` pair.
    MClosure,
    Lightweight,
}

/// A function type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub kind: FunctionKind,
    pub result: Type,
    /// Unqualified, with arrays and functions adjusted to pointers. Empty without a prototype.
    pub parameters: Vec<Type>,
    pub variadic: bool,
    pub prototyped: bool,
}

/// An enumerated type.
#[derive(Debug)]
pub(crate) struct Enum {
    pub tag: Option<String>,
    /// The integer type that it is compatible with; `None` until its closing brace.
    pub underlying: Option<IntKind>,
    /// Declared with that type, as in `enum e : short`.
    pub is_fixed: bool,
    /// Each name and its value, in the order of the source.
    pub enumerators: Vec<(String, i128)>,
}

/// What a typedef adds to the type that it names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Alias {
    pub name: Option<String>,
    /// The type that the name was given to, as that was written.
    pub meaning: Option<Type>,
    /// The qualifiers that the name already stands for.
    pub qualifiers: Qualifiers,
    /// From `aligned`, which on a typedef can also lower the alignment.
    pub align: Option<u64>,
    /// Values of this type are references that a collector may move.
    pub gc_ref: bool,
}

/// How much there is to a type with its typedef names written out. A structure is one part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Complexity {
    pub depth: usize,
    pub parts: usize,
}

#[derive(Debug)]
struct Entry {
    kind: Kind,
    complexity: Complexity,
    alias: Option<Box<Alias>>,
    is_from_block: bool,
}

/// All the types of one translation unit.
#[derive(Debug)]
pub(crate) struct Types {
    target: Target,
    char_is_signed: bool,
    entries: Vec<Entry>,
    interned: FxHashMap<Kind, Type>,
    signatures: Vec<Signature>,
    signature_ids: FxHashMap<Signature, SignatureId>,
    records: Vec<Record>,
    enums: Vec<Enum>,
}

impl Types {
    pub fn new(target: Target, char_is_signed: bool) -> Types {
        let mut types = Types {
            target,
            char_is_signed,
            entries: Vec::new(),
            interned: FxHashMap::default(),
            signatures: Vec::new(),
            signature_ids: FxHashMap::default(),
            records: Vec::new(),
            enums: Vec::new(),
        };
        // In the order that the constants of `Type` rely on.
        let basic = std::iter::once(Kind::Void)
            .chain(IntKind::ALL.map(Kind::Int))
            .chain(FloatKind::ALL.map(Kind::Float));
        for kind in basic {
            types.intern(kind);
        }
        let nothing = types.new_record(RecordKind::Struct, None);
        types.intern(Kind::Record(nothing));
        types.pointer_to(Type::NULL_POINTEE);
        types
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn kind(&self, ty: Type) -> Kind {
        self.entries[ty.index as usize].kind
    }

    pub fn intern(&mut self, kind: Kind) -> Type {
        if let Some(&known) = self.interned.get(&kind) {
            return known;
        }
        let (inner, parameters) = match kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => (Some(inner), &[][..]),
            Kind::Function(id) => {
                let signature = &self.signatures[id.0 as usize];
                (Some(signature.result), &signature.parameters[..])
            }
            _ => (None, &[][..]),
        };
        let mut complexity = Complexity { depth: 0, parts: 1 };
        for &part in inner.iter().chain(parameters) {
            let Complexity { depth, parts } = self.complexity(part);
            complexity.depth = complexity.depth.max(depth + 1);
            complexity.parts = complexity.parts.saturating_add(parts);
        }
        let ty = Type::at(self.entries.len());
        self.entries.push(Entry {
            kind,
            complexity,
            alias: None,
            is_from_block: false,
        });
        self.interned.insert(kind, ty);
        ty
    }

    pub fn complexity(&self, ty: Type) -> Complexity {
        self.entries[ty.index as usize].complexity
    }

    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        self.intern(Kind::Pointer(pointee))
    }

    pub fn array_of(&mut self, element: Type, length: Length) -> Type {
        self.intern(Kind::Array(element, length))
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        let id = *self
            .signature_ids
            .entry(signature)
            .or_insert_with_key(|signature| {
                self.signatures.push(signature.clone());
                SignatureId(self.signatures.len() as u32 - 1)
            });
        self.intern(Kind::Function(id))
    }

    /// A new, incomplete structure or union.
    pub fn new_record(&mut self, kind: RecordKind, tag: Option<&str>) -> RecordId {
        self.records.push(Record::incomplete(kind, tag));
        RecordId(self.records.len() as u32 - 1)
    }

    /// A new, incomplete enumeration.
    pub fn new_enum(&mut self, tag: Option<&str>) -> EnumId {
        self.enums.push(Enum {
            tag: tag.map(str::to_owned),
            underlying: None,
            is_fixed: false,
            enumerators: Vec::new(),
        });
        EnumId(self.enums.len() as u32 - 1)
    }

    /// Another spelling of `ty`, which keeps what `ty`'s own alias said unless `edit` changes it.
    pub fn aliased(&mut self, ty: Type, edit: impl FnOnce(&mut Alias)) -> Type {
        let mut alias = self.alias(ty).cloned().unwrap_or_default();
        edit(&mut alias);
        self.entries.push(Entry {
            kind: self.kind(ty),
            complexity: self.complexity(ty),
            alias: Some(Box::new(alias)),
            is_from_block: self.is_from_block(ty),
        });
        Type {
            index: self.entries.len() as u32 - 1,
            ..ty
        }
    }

    /// The type without its qualifiers, and without its outermost typedef name.
    pub fn resolved(&self, ty: Type) -> Type {
        match self.alias(ty) {
            Some(_) => self.interned[&self.kind(ty)],
            None => ty.unqualified(),
        }
    }

    /// Whether the type, an element of it or a member of it has the qualifier.
    pub fn has_qualifier_within(&self, ty: Type, qualifier: Qualifiers) -> bool {
        self.qualifiers_within(ty).contains(qualifier)
    }

    fn qualifiers_within(&self, ty: Type) -> Qualifiers {
        let element = self.innermost_element(ty);
        element.qualifiers
            | self
                .as_record(element)
                .map_or(Qualifiers::NONE, |record| record.member_qualifiers)
    }

    pub fn alias(&self, ty: Type) -> Option<&Alias> {
        self.entries[ty.index as usize].alias.as_deref()
    }

    pub fn has_gc_ref(&self) -> bool {
        let mut aliases = self.entries.iter().filter_map(|it| it.alias.as_deref());
        aliases.any(|alias| alias.gc_ref)
    }

    /// Adds qualifiers to a type, or to the elements of an array (C11 6.7.3p9).
    pub fn qualified(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        match self.kind(ty) {
            _ if qualifiers == Qualifiers::NONE => ty,
            Kind::Array(element, length) => {
                let element = self.qualified(element, qualifiers);
                let array = self.array_of(element, length);
                match self.alias(ty).and_then(|alias| alias.align) {
                    Some(align) => self.aliased(array, |alias| alias.align = Some(align)),
                    None => array,
                }
            }
            _ => Type {
                qualifiers: ty.qualifiers | qualifiers,
                ..ty
            },
        }
    }

    pub fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    pub fn record_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    pub fn enumeration(&self, id: EnumId) -> &Enum {
        &self.enums[id.0 as usize]
    }

    pub fn enumeration_mut(&mut self, id: EnumId) -> &mut Enum {
        &mut self.enums[id.0 as usize]
    }

    /// The signature of a function type.
    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        match self.kind(ty) {
            Kind::Function(id) => Some(&self.signatures[id.0 as usize]),
            _ => None,
        }
    }

    /// The kind of a function type. Any other type counts as plain.
    pub fn function_kind(&self, ty: Type) -> FunctionKind {
        self.signature(ty)
            .map_or(FunctionKind::Plain, |signature| signature.kind)
    }

    /// Whether this is the type of a closure itself, as against a pointer to one.
    pub fn is_closure(&self, ty: Type) -> bool {
        self.function_kind(ty) != FunctionKind::Plain
    }

    /// The signature behind a pointer to a function.
    pub fn callee_signature(&self, pointer: Type) -> Option<&Signature> {
        self.signature(self.pointee(pointer)?)
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    pub fn as_record(&self, ty: Type) -> Option<&Record> {
        match self.kind(ty) {
            Kind::Record(id) => Some(self.record(id)),
            _ => None,
        }
    }

    /// The type that remains when every array dimension is taken off.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let Kind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    pub fn is_void(&self, ty: Type) -> bool {
        self.kind(ty) == Kind::Void
    }

    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Pointer(_))
    }

    pub fn is_nullptr(&self, ty: Type) -> bool {
        self.kind(ty) == Kind::Pointer(Type::NULL_POINTEE)
    }

    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Array(..))
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Function(_))
    }

    /// Whether objects of the type have a size, be it known only at run time.
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Void | Kind::Function(_) | Kind::Array(_, Length::Unknown) => false,
            Kind::Record(id) => self.record(id).complete,
            Kind::Enum(id) => self.enumeration(id).underlying.is_some(),
            _ => true,
        }
    }

    /// Whether the type's size is known only at run time.
    pub fn is_variable_size(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Array(_, Length::Variable(..) | Length::Unspecified) => true,
            Kind::Record(id) => self.record(id).variable_size.is_some(),
            _ => false,
        }
    }

    /// Whether a run-time size occurs anywhere in the type (C11 6.7.6p3).
    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.is_variable_size(ty)
            || match self.kind(ty) {
                Kind::Pointer(inner) | Kind::Array(inner, _) => self.is_variably_modified(inner),
                _ => false,
            }
    }
}
