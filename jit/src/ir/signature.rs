//! Function signatures, with as much about aggregates as a calling convention asks.
//!
//! In the IR an aggregate is always handled by its address. Which registers or stack bytes carry
//! it is the back end's business.

use std::sync::Arc;

use super::Type;

/// A scalar inside an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Leaf {
    pub offset: u32,
    pub bytes: u32,
    /// The type of a float; `None` for integers, pointers and the bytes of a bit-field.
    pub float: Option<Type>,
}

/// The layout of a struct, a union, a complex number or a 128-bit integer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Shape {
    /// May be zero.
    pub size: u64,
    /// The alignment that the convention goes by: on aarch64, the greatest of the members'.
    pub align: u32,
    /// Every scalar, overlapping in a union and unaligned in a packed struct. Empty when `size`
    /// exceeds [`Shape::LARGEST_IN_REGISTERS`].
    pub leaves: Vec<Leaf>,
    /// A bare complex number: x86-64 returns one of `F80`s in the x87 registers.
    pub complex: bool,
}

impl Shape {
    /// No target passes a larger aggregate in registers.
    pub const LARGEST_IN_REGISTERS: u64 = 64;
}

/// One parameter, which is one argument of a call and one parameter of the entry block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Param {
    /// A scalar. The front end extends narrow integers, and does not trust others to.
    Scalar(Type),
    /// An aggregate by value. The caller gives the address of bytes that the call only reads; the
    /// callee gets the address of a copy that is its own.
    Aggregate(Arc<Shape>),
    /// The address where an aggregate result goes, which nothing else reaches during the call.
    /// It comes first, and the signature has no scalar result. When the convention returns the
    /// aggregate in registers, the back end supplies the callee's buffer and moves the bytes.
    Result(Arc<Shape>),
    /// The static chain, which takes no ordinary argument register. It comes last. A function
    /// without one may be called with one, and ignores it.
    Chain,
}

impl Param {
    /// The type of the value that stands for the parameter.
    pub fn ty(&self) -> Type {
        match self {
            Param::Scalar(ty) => *ty,
            Param::Aggregate(_) | Param::Result(_) | Param::Chain => Type::I64,
        }
    }
}

/// How a function is called, under the target's C convention.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    #[doc(hidden)]
    pub params: Vec<Param>,
    /// The scalar result.
    #[doc(hidden)]
    pub result: Option<Type>,
    /// The function takes, or at a call site may take, more arguments than it names.
    #[doc(hidden)]
    pub variadic: bool,
}

impl Signature {
    /// A function of scalars.
    pub fn new(params: &[Type], result: Option<Type>) -> Signature {
        Signature {
            params: params.iter().copied().map(Param::Scalar).collect(),
            result,
            variadic: false,
        }
    }
}
