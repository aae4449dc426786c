//! The limits past which a source file gets an error rather than all the stack, memory or time.
//! docs/cc-ext.md lists them for users.

/// The size of one source file.
pub(crate) const FILE_BYTES: u64 = 256 << 20;
/// The sizes of all the files of a translation unit, each counted as often as it is included.
pub(crate) const UNIT_BYTES: usize = 512 << 20;
/// Files included by files included by...
pub(crate) const INCLUDE_DEPTH: usize = 200;
/// Inclusions in one translation unit.
pub(crate) const INCLUDES: usize = 200_000;
pub(crate) const MACRO_PARAMETERS: usize = 10_000;
/// Macro uses inside the arguments of macro uses.
pub(crate) const MACRO_ARGUMENT_DEPTH: usize = 1_000;
/// Tokens handled in expanding one macro use in a file.
pub(crate) const MACRO_USE_TOKENS: usize = 5_000_000;
/// Tokens that a translation unit comes to, and those handled in expanding all its macros.
pub(crate) const UNIT_TOKENS: usize = 30_000_000;
/// Tokens given to lang-c, which takes some 300 bytes for each. A run of integers counts as one.
pub(crate) const PARSED_TOKENS: usize = 5_000_000;
/// The length of a number. Reading a floating one takes quadratic time.
pub(crate) const NUMBER_BYTES: usize = 20_000;
/// Brackets, blocks, statements, declarators and derived types inside one another.
pub(crate) const NESTING: usize = 2_000;
/// The height of the syntax tree, which chains of operators and of `else if` add to as well.
pub(crate) const TREE_HEIGHT: usize = 20_000;
/// Structures defined in the parameter lists of members of structures defined in...
/// lang-c's time doubles with each.
pub(crate) const RECORDS_IN_PARAMETERS: usize = 8;
/// The parts of a type with its typedef names written out, which can double with each name.
pub(crate) const TYPE_PARTS: usize = 100_000;
/// The stores that the range designators of a translation unit add.
pub(crate) const REPEATED_STORES: u64 = 5_000_000;
/// The static data of a translation unit that its object file has to hold.
pub(crate) const DATA_BYTES: u64 = 512 << 20;
/// A function's variables. Offsets have to fit 32 bits, with room for spills and for inlining.
pub(crate) const FRAME_BYTES: u64 = 1 << 30;
/// The IR of one function. Every jump repeats the cleanups that it passes, so this can be the
/// square of the source.
pub(crate) const FUNCTION_OPERATIONS: usize = 2_000_000;
/// The stack on which the compiler recurses over the tallest tree. Little of it is touched.
pub(crate) const STACK_BYTES: usize = 1 << 30;
