//! From tokens to a syntax tree: lang-c's tree, with side tables for what lang-c cannot say.
//!
//! One rewrite pass turns extended C into the plain subset that lang-c parses reliably, and
//! reports the syntax errors. The tables are keyed by `span.start`, a byte offset in the rewritten
//! text. A [`Syntax`] exists only for a unit without syntax errors.
//!
//! | In the source | In the tree |
//! |---|---|
//! | any name | a stand-in: read [`Syntax::name`], never `Identifier::name` |
//! | a typedef name used as a type | `TypedefName`; the rewrite pass has resolved the scopes |
//! | `__builtin_va_list` | a `TypedefName` of that name, which the checker predeclares |
//! | `__func__` and its kin, other `__builtin_*` | ordinary identifiers and calls |
//! | adjacent strings; a character constant | a stand-in: read [`Syntax::literal`] |
//! | `mclosure`, `lightweight`, `.`, wherever written | [`Syntax::function_kind`] of the parameter list |
//! | `__int128`, `__auto_type` | a `TS18661Float`: see [`extended_specifier`] |
//! | `auto` without a type, in C23 | `__auto_type` |
//! | `constexpr`, the type of an `enum`, a compound literal's storage class | an [`Attribute`] |
//! | `typeof_unqual`; `f(...)` | `typeof` and [`Syntax::drops_qualifiers`]; `f(void)` and [`Syntax::is_only_ellipsis`] |
//! | `true`, `false`, `nullptr` | ordinary identifiers, which the checker predeclares in C23 |
//! | `1'000`, `1.0Q`, `1.0W` | `1000`, `1.0f128`, `1.0L` |
//! | `__int128_t`, `__uint128_t`, `__float128` | `__int128`, `unsigned __int128`, `_Float128` |
//! | attributes, `_Alignas`, asm labels | [`Syntax::attributes`]; no `Alignment` node occurs, and an `Extension` is empty |
//! | nested definition, `__label__`, `goto *e` | an empty statement with a [`StatementForm`] |
//! | `&&l`, `a ?: b`, `__real__ e`, ... | an identifier with an [`ExpressionForm`] |
//! | `l: s`, `case 1: s` | the block items `l: ;` and `s`, in a new block unless already in one |
//! | implicit `int` | `int`, already warned about; a list of specifiers always names a type |
//! | `asm volatile (...)` | `Statement::Asm` without qualifiers; the labels of `asm goto` are a [`StatementForm`] |
//! | `asm` at file scope | [`Syntax::outer_assembly`] |
//! | `{ m: 1, [2] 3 }` | `{ .m = 1, [2] = 3 }` |
//! | `{ 1, 2, 3, ... }`, at length | one item with an [`ExpressionForm`] |
//! | `_Static_assert(e)` | `_Static_assert(e, "")` |
//! | `__thread`, `__inline__`, digraphs, ... | their standard spellings |
//! | `__extension__`, a stray `;`, attributes on labels | nothing |
//! | `#pragma pack`, `weak`, `GCC visibility`, `cc_ext fortify` | [`Syntax::packing`], [`Syntax::weak`], [`Syntax::symbol_pragmas`] |
//!
//! lang-c's own habits: `Declarator::derived` lists the pointers and then the suffixes, each from
//! left to right; `f()` is a `KRFunction` without names, but an abstract `()` is a `Function`
//! without parameters; parentheses around an expression leave no node.

mod keywords;
mod numbers;
mod parse;
mod pragmas;
mod rewrite;

use lang_c::ast::{
    Expression, FunctionDefinition, Identifier, TS18661FloatFormat, TS18661FloatType,
    TranslationUnit, TypeName,
};
use lang_c::span::Node;
use mclosure_jit::ir::Visibility;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostics::Position;
pub(crate) use crate::preprocess::literal::{Encoding, Literal};
use crate::types::FunctionKind;
pub(crate) use keywords::{attribute_name, older_spelling, takes_type};
pub(crate) use parse::parse;

/// Which declarations the tree is to have.
#[derive(Clone, Copy)]
pub(crate) enum Declarations {
    All,
    /// It may lack a system header's prototypes, if the unit never mentions their names.
    Needed,
}

/// A parsed translation unit.
pub(crate) struct Syntax {
    pub unit: TranslationUnit,
    /// Every `#pragma weak`, in order.
    pub weak: Vec<WeakPragma>,
    /// The text of every `asm` at file scope, in order.
    pub outer_assembly: Vec<(Position, Literal)>,
    /// The functions whose prototypes were left out, each before a space.
    pub unused_names: String,
    /// It has a `#pragma STDC FENV_ACCESS ON`, which is then taken to hold throughout.
    pub accesses_float_environment: bool,
    tables: Tables,
}

/// The side tables. All but `token_at` are indexed by a token's number in the rewritten text.
#[derive(Default)]
struct Tables {
    /// For each byte, the token that holds it or follows it.
    token_at: Vec<u32>,
    /// Each token's position, and the index of its spelling in `spellings`.
    tokens: Vec<(Position, u32)>,
    spellings: Vec<Box<str>>,
    literals: FxHashMap<u32, Literal>,
    function_kinds: FxHashMap<u32, FunctionKind>,
    attributes: FxHashMap<(Place, u32), Vec<Attribute>>,
    expressions: FxHashMap<u32, ExpressionForm>,
    statements: FxHashMap<u32, StatementForm>,
    /// The tokens that say more than lang-c sees: `typeof_unqual`, and the `(` of `(...)`.
    variants: FxHashSet<u32>,
    packings: FxHashMap<u32, u32>,
    symbol_pragmas: FxHashMap<u32, SymbolPragmas>,
}

/// What the pragmas in effect ask of the symbols that a declaration names.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SymbolPragmas {
    pub visibility: Option<Visibility>,
    /// The level of `_FORTIFY_SOURCE`, in the C library's headers.
    pub fortify: u8,
}

/// A type specifier that lang-c lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExtendedSpecifier {
    Int128,
    AutoType,
}

/// An expression that lang-c lacks. The tree has an `Expression::Identifier` in its place.
#[derive(Debug)]
pub(crate) enum ExpressionForm {
    /// Stands for the expression itself: `(T){}`, or a part that was parsed on its own because
    /// lang-c is slow on deep nesting.
    Detached(Node<Expression>),
    /// `&&label`
    LabelAddress(Node<Identifier>),
    /// The missing middle of `a ?: b`. It occurs only as a `then_expression`.
    OmittedOperand,
    /// Many plain integers in a row, as that many items of an initialiser list. It occurs only as an
    /// item without a designator.
    Integers(Vec<(Position, i64)>),
    /// `__real__ e`
    RealPart(Node<Expression>),
    /// `__imag__ e`
    ImaginaryPart(Node<Expression>),
    /// `__alignof__ e`
    AlignOfValue(Node<Expression>),
    /// `__builtin_types_compatible_p(A, B)`
    TypesCompatible(Box<[Node<TypeName>; 2]>),
}

/// A block item that lang-c lacks. The tree has a `Statement::Expression(None)` in its place.
#[derive(Debug)]
pub(crate) enum StatementForm {
    NestedFunction(Box<Node<FunctionDefinition>>),
    /// `__label__ a, b;`
    LocalLabels(Vec<Node<Identifier>>),
    /// `goto *e;`
    ComputedGoto(Node<Expression>),
    /// The labels of `asm goto`. Here the tree has the rest of the statement.
    AssemblyLabels(Vec<Node<Identifier>>),
}

/// What an attribute is attached to, and so whose `span.start` finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// Anywhere among the specifiers of a declaration, definition, member, parameter or type name:
    /// the first specifier. Attributes of a missing declarator come here too.
    Specifiers,
    /// Before, inside or after one declarator (or its bit width): the outermost `Declarator`, or
    /// the `StructDeclarator`, which starts at the same place and serves unnamed bit-fields too.
    Declarator,
    /// After `struct`, `union` or `enum`, or after the closing brace: the `StructType` or `EnumType`.
    Tag,
    /// The `Enumerator`.
    Enumerator,
    /// Before a statement, as `musttail` and `fallthrough` are: the `Statement`.
    Statement,
}

/// `__attribute__((name(arguments)))` or `[[gnu::name(arguments)]]`.
///
/// `_Alignas(e)` is the attribute `_Alignas` with the argument `e`, and `_Alignas(T)` has the
/// argument `_Alignof(T)`. The label `asm("s")` is the attribute `asm` with a string argument.
/// `enum e : T` has the attribute `:` with the argument `_Alignof(T)`. `constexpr` is the attribute
/// `_Constexpr`, and a compound literal's `static` is `_Static`.
#[derive(Debug)]
pub(crate) struct Attribute {
    /// Without the underscores of `__name__`.
    pub name: String,
    pub position: Position,
    /// A bare word, like the `printf` of `format(printf, 1, 2)`, is an identifier.
    pub arguments: Vec<Node<Expression>>,
}

/// `#pragma weak name`, or `#pragma weak name = target`.
#[derive(Clone, Debug)]
pub(crate) struct WeakPragma {
    pub name: String,
    pub target: Option<String>,
    pub position: Position,
}

/// What a `TypeSpecifier::TS18661Float` stands for, unless it is a real `_FloatN` or `_FloatNx`.
/// Real decimal types never reach the tree.
pub(crate) fn extended_specifier(float: &TS18661FloatType) -> Option<ExtendedSpecifier> {
    match (&float.format, float.width) {
        (TS18661FloatFormat::DecimalInterchange, 128) => Some(ExtendedSpecifier::Int128),
        (TS18661FloatFormat::DecimalInterchange, _) => Some(ExtendedSpecifier::AutoType),
        _ => None,
    }
}

impl Syntax {
    /// The position of the token at `offset`: a node's `span.start`, or for a block's closing
    /// brace its `span.end - 1`.
    pub fn position(&self, offset: usize) -> Position {
        self.tables.tokens[self.token(offset) as usize].0
    }

    /// The positions of the tokens that reached the tree.
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.tables.tokens.iter().map(|&(position, _)| position)
    }

    /// The name as the source spells it.
    pub fn name(&self, identifier: &Node<Identifier>) -> &str {
        let spelling = self.tables.tokens[self.token(identifier.span.start) as usize].1;
        &self.tables.spellings[spelling as usize]
    }

    /// The value of the `StringLiteral` or `Constant::Character` that starts at `offset`.
    pub fn literal(&self, offset: usize) -> &Literal {
        &self.tables.literals[&self.token(offset)]
    }

    /// The kind of the `DerivedDeclarator::Function` or `KRFunction` that starts at `offset`.
    pub fn function_kind(&self, offset: usize) -> FunctionKind {
        let kind = self.tables.function_kinds.get(&self.token(offset));
        kind.copied().unwrap_or(FunctionKind::Plain)
    }

    /// Whether the parameter list that starts at `offset` is `(...)`.
    pub fn is_only_ellipsis(&self, offset: usize) -> bool {
        self.tables.variants.contains(&self.token(offset))
    }

    /// Whether the `TypeOf` specifier that starts at `offset` is `typeof_unqual`.
    pub fn drops_qualifiers(&self, offset: usize) -> bool {
        self.tables.variants.contains(&self.token(offset))
    }

    /// The attributes of the node that starts at `offset`, in source order.
    pub fn attributes(&self, place: Place, offset: usize) -> &[Attribute] {
        self.tables
            .attributes
            .get(&(place, self.token(offset)))
            .map_or(&[], Vec::as_slice)
    }

    /// What an `Expression::Identifier` stands for, if it is not a name. Ask before [`Self::name`].
    pub fn expression_form(&self, identifier: &Node<Identifier>) -> Option<&ExpressionForm> {
        self.tables
            .expressions
            .get(&self.token(identifier.span.start))
    }

    /// What the empty statement at `offset` stands for, if anything.
    pub fn statement_form(&self, offset: usize) -> Option<&StatementForm> {
        self.tables.statements.get(&self.token(offset))
    }

    /// The most that `#pragma pack` lets the members of the `StructType` at `offset` be aligned.
    pub fn packing(&self, offset: usize) -> Option<u32> {
        self.tables.packings.get(&self.token(offset)).copied()
    }

    /// For the declaration or definition whose first specifier is at `offset`.
    pub fn symbol_pragmas(&self, offset: usize) -> SymbolPragmas {
        let asked = self.tables.symbol_pragmas.get(&self.token(offset));
        asked.copied().unwrap_or_default()
    }

    fn token(&self, offset: usize) -> u32 {
        self.tables.token_at[offset]
    }
}
