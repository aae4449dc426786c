//! The checker's output: a translation unit in which nothing is implicit.
//!
//! Names are resolved to ids, every conversion is a node, initialisers are flat or already bytes,
//! and constant expressions are folded. What C lets one say in several ways is said in one: complex
//! arithmetic, `_Atomic` objects, run-time sizes and most builtins are spelled out in simpler
//! nodes. A unit is produced only from a program without errors.

mod edit;
mod expr;
mod names;
mod room;
mod stmt;
mod walk;

pub(crate) use expr::{
    AtomicOp, BinaryOp, Builtin, Call, CompareOp, Expr, ExprKind, LogicalOp, MemoryOrder,
    OverflowOp, UnaryOp,
};
pub(crate) use names::{Declared, Head};
pub(crate) use room::Variables;
pub(crate) use stmt::{
    Block, Case, Declaration, Initializer, InitializerItem, Loop, Stmt, StmtKind, Switch,
};
pub(crate) use walk::{Node, has_side_effects};

use std::sync::Arc;

use mclosure_jit::ir::{Assembly, RegisterMask, TlsModel, Visibility};

use crate::diagnostics::Position;
use crate::types::{HiddenLocal, Type, Types};

/// A checked translation unit. Index it with an id: `unit[local]`.
#[derive(Debug)]
pub(crate) struct Unit {
    pub types: Types,
    /// Everything that was declared, whether or not it is used or defined.
    pub globals: Vec<Global>,
    /// Every function with a body, nested ones included. A parent comes before its children.
    pub functions: Vec<Function>,
    pub locals: Vec<Local>,
    pub labels: Vec<Label>,
    /// What each [`Builtin::Assembly`] runs.
    pub assemblies: Vec<Arc<Assembly>>,
    /// The text of each `asm` at file scope.
    pub outer_assembly: Vec<(Position, String)>,
    /// At file scope.
    pub declared: Vec<Declared>,
}

macro_rules! ids {
    ($($id:ident indexes $table:ident: $item:ty;)*) => {$(
        #[doc = concat!("An index into [`Unit::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Unit {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl std::ops::Index<$id> for Vec<$item> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.as_slice()[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for Vec<$item> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.as_mut_slice()[id.index()]
            }
        }
    )*};
}

ids! {
    GlobalId indexes globals: Global;
    FunctionId indexes functions: Function;
    LocalId indexes locals: Local;
    LabelId indexes labels: Label;
}

impl From<HiddenLocal> for LocalId {
    fn from(hidden: HiddenLocal) -> Self {
        Self(hidden.0)
    }
}

impl From<LocalId> for HiddenLocal {
    fn from(local: LocalId) -> Self {
        Self(local.0)
    }
}

/// A file-scope function, or an object of static or thread storage: a file-scope variable, a static
/// local, a string literal or a file-scope compound literal.
#[derive(Debug)]
pub(crate) struct Global {
    /// The name in the source, for messages.
    pub name: String,
    /// The name for the linker, after any asm label. No two globals that are defined share one, but
    /// an asm label can make a mere declaration repeat another global's.
    pub symbol: String,
    pub ty: Type,
    pub position: Position,
    pub linkage: Linkage,
    pub definition: Definition,
    pub align: u64,
    pub thread_local: bool,
    /// A global register variable is in this register, and has no address or definition.
    pub register: Option<NamedRegister>,
    pub attributes: SymbolAttributes,
}

impl Global {
    /// Whether this unit defines the symbol.
    pub fn is_defined(&self) -> bool {
        !matches!(
            self.definition,
            Definition::Elsewhere | Definition::InlineOnly(_)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    /// Private to the unit: it may be dropped if nothing refers to it and it is not `used`.
    Internal,
    External,
}

#[derive(Debug)]
pub(crate) enum Definition {
    /// Defined in another unit.
    Elsewhere,
    Data(Data),
    Function(FunctionId),
    /// An inline definition (C11 6.7.4p7, or GNU's `extern inline`): the body may serve calls, but
    /// the symbol is defined in another unit.
    InlineOnly(FunctionId),
    /// Another name for a global that this unit defines as data or as a function.
    Alias(GlobalId),
}

/// The priority of a constructor or destructor that names none.
pub(crate) const DEFAULT_PRIORITY: u16 = u16::MAX;

/// What attributes say about a global or a nested function, merged over its declarations.
#[derive(Clone, Debug, Default)]
pub(crate) struct SymbolAttributes {
    pub weak: bool,
    /// `None` leaves it to the command line.
    pub visibility: Option<Visibility>,
    pub section: Option<String>,
    /// A literal, or a variable with `aligned`: the ABI adds nothing to its alignment.
    pub has_own_align: bool,
    /// To be kept even if nothing refers to it.
    pub used: bool,
    /// Runs before `main`, with this priority.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// Declared `inline`: a hint.
    pub inline: bool,
    pub always_inline: bool,
    pub noinline: bool,
    pub cold: bool,
    pub noreturn: bool,
    /// By attribute, or by name for `setjmp`, `vfork` and their kin.
    pub returns_twice: bool,
    pub no_instrument_function: bool,
    /// Its code is its `asm` statements and nothing else.
    pub naked: bool,
    /// To be kept by the linker even if nothing refers to it.
    pub retain: bool,
    /// `common` or `nocommon`. In a finished unit, whether the linker merges it with others.
    pub common: Option<bool>,
    pub tls_model: Option<TlsModel>,
    /// `stack_protect` or `no_stack_protector`.
    pub guarded: Option<bool>,
    /// `alloc_size`: the arguments whose product is the size of what the function returns.
    pub size_factors: Vec<usize>,
    /// The level of `_FORTIFY_SOURCE` under which the C library declared it, or 0.
    pub fortify: u8,
    pub complaint: Option<Complaint>,
}

/// The attribute `error` or `warning`: what to say of a call that optimisation does not remove.
#[derive(Clone, Debug)]
pub(crate) struct Complaint {
    pub is_error: bool,
    pub text: String,
}

/// The initial contents of a global.
#[derive(Debug, Default)]
pub(crate) struct Data {
    /// More than the size of the type if a flexible array member is initialised.
    pub size: u64,
    /// The first bytes; the rest, and those under a relocation, are zero.
    pub bytes: Vec<u8>,
    /// In order of offset, and never overlapping.
    pub relocations: Vec<Relocation>,
    /// The program never writes it.
    pub read_only: bool,
}

/// Eight bytes of a global that hold `target + addend`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    pub offset: u64,
    pub target: Address,
    pub addend: i64,
}

/// A value that is known at link time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    /// An object, or the code of a plain function.
    Global(GlobalId),
    /// The static `{code, chain}` pair of a file-scope `mclosure` function.
    ClosurePair(GlobalId),
    Label(LabelId),
    /// `&&to - &&from`. Unlike the others it takes `bytes` bytes, not eight.
    LabelDifference {
        to: LabelId,
        from: LabelId,
        bytes: u8,
    },
}

/// A function with a body.
#[derive(Debug)]
pub(crate) struct Function {
    pub name: String,
    pub ty: Type,
    pub position: Position,
    /// The closing brace.
    pub end: Position,
    pub placement: Placement,
    /// The values as they arrive, also where `ty` has no prototype: the body of an old-style
    /// definition starts by converting them to the declared types.
    pub parameters: Vec<LocalId>,
    /// Reaching its end returns an unspecified value (`main` has its `return 0` spelled out).
    pub body: Block,
    pub head: Head,
    /// The error that an inline function gets if it is needed, in which case `body` lacks a part.
    pub refusal: Option<(Position, String)>,
    /// It uses [`Builtin::Pack`] or [`Builtin::PackLength`], and so has code only for direct calls.
    pub uses_pack: bool,
}

#[derive(Debug)]
pub(crate) enum Placement {
    FileScope(GlobalId),
    Nested {
        parent: FunctionId,
        attributes: SymbolAttributes,
    },
}

impl Function {
    pub fn parent(&self) -> Option<FunctionId> {
        match self.placement {
            Placement::FileScope(_) => None,
            Placement::Nested { parent, .. } => Some(parent),
        }
    }
}

impl Unit {
    /// The registers that global variables have taken.
    pub fn reserved_registers(&self) -> RegisterMask {
        self.globals
            .iter()
            .fold(0, |all, global| match global.register {
                Some(NamedRegister::Ordinary(mask)) => all | mask,
                _ => all,
            })
    }

    pub fn attributes_of(&self, function: FunctionId) -> &SymbolAttributes {
        match &self[function].placement {
            Placement::FileScope(global) => &self[*global].attributes,
            Placement::Nested { attributes, .. } => attributes,
        }
    }
}

/// An automatic variable, a parameter, or a temporary of the checker's.
///
/// Temporaries have no name and no [`StmtKind::Declare`]: they last for the whole call. Every use
/// of a local, even of one that holds a run-time size, is an explicit [`ExprKind::Local`].
#[derive(Debug)]
pub(crate) struct Local {
    pub name: Option<String>,
    pub ty: Type,
    pub owner: FunctionId,
    pub position: Position,
    pub align: u64,
    /// Declared `register`, so that its address may not be taken.
    pub register: bool,
    pub named_register: Option<NamedRegister>,
    /// Exempt from `-Wunscanned-root`.
    pub gc_unscanned: bool,
}

/// The register of `register T name asm("...")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NamedRegister {
    /// The one in this mask. A local variable is there only when it is an operand of `asm`.
    Ordinary(RegisterMask),
    /// The variable always reads as the stack pointer.
    StackPointer,
    /// A local that nothing sets, and so reads as the general register of this number.
    Watched(u8),
}

/// A place to jump to: a label of the source, a `case`, or the target of `break` or `continue`.
#[derive(Debug)]
pub(crate) struct Label {
    pub name: Option<String>,
    /// The function whose body holds it. A jump from any other function is a non-local `goto`.
    pub owner: FunctionId,
    pub position: Position,
    /// Its address is taken somewhere, so a computed `goto` may arrive here.
    pub address_taken: bool,
    /// The owner's variables of run-time size or with a cleanup that are in scope here, in order of
    /// id. A jump ends the life of those that are in scope at the jump and not in this list.
    pub guards: Vec<LocalId>,
}
