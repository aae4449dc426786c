//! Typed expressions.
//!
//! An expression is a *place* (it designates an object or a function) or a *value*. Places occur
//! only where a node says so; everything else is a value, and has an unqualified type. A value of
//! aggregate type may stand where a place is read (`f().x`, `&f().array`): it is then held in a
//! temporary object. No place that is read or written is `_Atomic` or of run-time size.
//!
//! A *condition* is a value of integer or pointer type that is compared with zero.

use super::{Block, FunctionId, GlobalId, Initializer, LabelId, LocalId};
use crate::diagnostics::Position;
use crate::types::{BitField, Type};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// A place. The local may belong to an enclosing function.
    Local(LocalId),
    /// A place: an object or a file-scope function.
    Global(GlobalId),
    /// A place: a nested function. It occurs only under [`ExprKind::AddressOf`].
    Nested(FunctionId),
    /// The place that a pointer points to.
    Deref(Box<Expr>),
    /// The place at `offset` bytes into `base`: a field, or a half of a complex number.
    Member {
        base: Box<Expr>,
        offset: u64,
        bits: Option<BitField>,
    },
    /// Initialises a temporary, which is then the place.
    CompoundLiteral(LocalId, Box<Initializer>),

    /// An integer or pointer constant, sign- or zero-extended as its type says.
    Int(i128),
    /// A floating constant: its bits, in the format of its type.
    Float(u128),
    /// A complex number made of its real and imaginary halves.
    Complex(Box<Expr>, Box<Expr>),
    /// The value in a place, whose type says whether the access is volatile. A bit-field is
    /// extended to its declared type.
    Load(Box<Expr>),
    /// The address of a place; for an `mclosure` function, that of its pair. The type is any pointer.
    AddressOf(Box<Expr>),
    /// `&&label`. The label may belong to an enclosing function.
    LabelAddress(LabelId),
    /// Converts between integers, pointers and real floating types, by the [`Repr`]s of the two
    /// types, or discards any value if the type is `void`. (Conversion to `_Bool` is a comparison.)
    ///
    /// [`Repr`]: crate::types::Repr
    Convert(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Both operands are held like the result: as integers of at least four bytes, or as real
    /// floating values. Signed arithmetic wraps.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The operands are held alike: as pointers, as integers of at least four bytes, or as real
    /// floating values. The result is 0 or 1, in any integer type.
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// `&&` or `||` of two conditions: 0 or 1, in any integer type.
    Logical(LogicalOp, Box<Expr>, Box<Expr>),
    /// A pointer plus a number of bytes, which is a `long` and already scaled.
    PointerAdd(Box<Expr>, Box<Expr>),
    /// A condition and two arms that are held like the result, which may be `void` or an aggregate.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Discards the first value and gives the second.
    Comma(Box<Expr>, Box<Expr>),
    /// Stores a value of the place's type, and gives what was stored (cut to a bit-field's width).
    Assign(Box<Expr>, Box<Expr>),
    /// Compound assignment, `++` and `--`: finds `place` once, reads it, and stores `update`, in
    /// which [`ExprKind::Current`] is the value read. Gives that value if `gives_old`, or else what
    /// an assignment would. `update` contains no other `Modify`.
    Modify {
        place: Box<Expr>,
        update: Box<Expr>,
        gives_old: bool,
    },
    /// See [`ExprKind::Modify`].
    Current,
    Call(Box<Call>),
    Builtin(Builtin, Vec<Expr>),
    /// A statement expression. The value, absent if the type is `void`, is computed after the
    /// statements and inside their scope. Jumps may leave it, but none enters it.
    Statements(Box<Block>, Option<Box<Expr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    /// Of an integer of at least four bytes, or a real floating value.
    Negate,
    /// Of an integer of at least four bytes.
    Complement,
    /// Of a condition: 0 or 1, in any integer type.
    Not,
}

/// Division, remainder and right shift are signed if the type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    /// A signed division that is known to leave no remainder, from a difference of pointers.
    ExactDiv,
    Rem,
    And,
    Or,
    Xor,
    /// The count, too, has been converted to the type of the result.
    Shl,
    Shr,
}

/// With a NaN operand, only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LogicalOp {
    And,
    Or,
}

/// A call. Its machine signature is the types of the arguments and of the call expression, which
/// in old-style code may differ from those of the callee's definition.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// A pointer to a function of any kind. A direct call has `AddressOf(Global | Nested)` here.
    pub callee: Expr,
    pub arguments: Vec<Expr>,
    /// The callee is variadic or has no prototype.
    pub variadic: bool,
    /// From `__builtin_call_with_static_chain`; the callee is then a plain function.
    pub chain: Option<Expr>,
}

impl Call {
    /// Whether the last argument is [`Builtin::Pack`].
    pub fn passes_pack(&self) -> bool {
        let is_pack = |last: &Expr| matches!(last.kind, ExprKind::Builtin(Builtin::Pack, _));
        self.variadic && self.arguments.last().is_some_and(is_pack)
    }
}

/// The operations that no other node can express. Arguments are given in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    /// (address of a `va_list`)
    VaStart,
    /// (address of a `va_list`): the next argument, of the expression's type.
    VaArg,
    /// (): as the last argument of a call, all the unnamed arguments of this function.
    Pack,
    /// (): how many those are, as an `int`.
    PackLength,
    /// (`size_t`): memory, aligned to `align` bytes, that lasts until the function returns.
    Alloca {
        align: u64,
    },
    /// (integer): that integer, which is probably not zero if `likely`, and probably zero if not.
    Expect {
        likely: bool,
    },
    /// (pointer without side effects): the most bytes that lie after it in its object, or the largest
    /// `size_t`. The optimiser may find the object. Unless `is_dynamic`, the result is a constant.
    ObjectSize {
        is_dynamic: bool,
    },
    Trap,
    Unreachable,
    /// (any number of scalars): does nothing, but may seem to read and write memory.
    Barrier,
    /// (a word or a float for each operand): runs one of [`Unit::assemblies`](super::Unit). For an
    /// output the argument is the address to store it at.
    Assembly(u32),
    /// (unsigned integer of 4 or 8 bytes, not zero): a count, of the same type.
    LeadingZeros,
    /// As [`Builtin::LeadingZeros`].
    TrailingZeros,
    /// (unsigned integer of 4 or 8 bytes): a count, of the same type.
    PopCount,
    /// (unsigned integer of 4 or 8 bytes)
    ByteSwap,
    /// (a, b, pointer), all to do with one integer type of 4 or 8 bytes: stores the wrapped result,
    /// and gives as a `_Bool` whether it differs from the true one.
    Overflow(OverflowOp),
    /// (`float` or `double`)
    Fabs,
    /// (`float` or `double`), without setting `errno`.
    Sqrt,
    /// (value of 4 or 8 bytes): its bits, taken from an integer as a float or the other way round.
    Reinterpret,
    /// (): the frame pointer of this function, or of its caller at that depth.
    FrameAddress(u32),
    ReturnAddress(u32),
    /// (): the address from which this thread's variables are found.
    ThreadPointer,
    /// (): has this function save every callee-saved register in its frame.
    SaveRegisters,
    /// (pointer to five words): `__builtin_setjmp`, an `int`.
    SetJump,
    /// (pointer to five words): makes the `SetJump` give 1.
    LongJump,
    /// (pointer). All atomic operations are on integers of 1, 2, 4 or 8 bytes.
    AtomicLoad(MemoryOrder),
    /// (pointer, value)
    AtomicStore(MemoryOrder),
    /// (pointer, operand): gives the old value.
    AtomicModify(AtomicOp, MemoryOrder),
    /// (pointer, expected, desired): gives the old value. It never fails spuriously.
    AtomicCompareSwap(MemoryOrder),
    /// ()
    Fence(MemoryOrder),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OverflowOp {
    Add,
    Sub,
    Mul,
}

/// The other read-modify-write operations are loops around [`Builtin::AtomicCompareSwap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOp {
    Exchange,
    Add,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl Expr {
    /// Whether the expression designates an object or a function.
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(
            self.kind,
            Local(_) | Global(_) | Nested(_) | Deref(_) | Member { .. } | CompoundLiteral(..)
        )
    }

    /// The place or value of which this is a member, or a member of a member.
    pub fn whole_object(&self) -> &Expr {
        let mut whole = self;
        while let ExprKind::Member { base, .. } = &whole.kind {
            whole = base;
        }
        whole
    }

    /// The variable that this place is, or is a member of.
    pub fn variable(&self) -> Option<LocalId> {
        match self.whole_object().kind {
            ExprKind::Local(local) => Some(local),
            _ => None,
        }
    }

    /// The global whose address this plainly is, as the callee of a direct call is.
    pub fn addressed_global(&self) -> Option<GlobalId> {
        match self.addressed()? {
            &ExprKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The nested function whose address this plainly is.
    pub fn addressed_nested(&self) -> Option<FunctionId> {
        match self.addressed()? {
            &ExprKind::Nested(function) => Some(function),
            _ => None,
        }
    }

    /// The place whose address this takes.
    pub fn addressed(&self) -> Option<&ExprKind> {
        match &self.kind {
            ExprKind::AddressOf(place) => Some(&place.kind),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i128> {
        match self.kind {
            ExprKind::Int(value) => Some(value),
            _ => None,
        }
    }
}
