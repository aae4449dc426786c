//! The limits past which a source file gets an error rather than all the stack, memory or time.
//! docs/cc-ext.md lists them for users.

use std::cell::Cell;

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
/// Tokens in memory at once for one macro use in a file, its result included.
pub(crate) const MACRO_USE_HELD: usize = 10_000_000;
/// Tokens that such a use copies from definitions. Each takes 8 bytes until the use ends.
pub(crate) const MACRO_USE_COPIED: usize = 25_000_000;
/// Tokens that it handles, each as often as it is passed on.
pub(crate) const MACRO_USE_HANDLED: usize = 200_000_000;
/// The copies from definitions that a translation unit's tokens came through.
pub(crate) const UNIT_COPIED: usize = 60_000_000;
/// Tokens handled in expanding all its macros.
pub(crate) const UNIT_HANDLED: usize = 1_000_000_000;
/// Tokens that a translation unit comes to.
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
/// A stack on which the compiler can recurse over the tallest tree. Little of it is touched.
const STACK_BYTES: usize = if cfg!(debug_assertions) {
    1 << 30
} else {
    256 << 20
};
const LEAST_STACK_BYTES: usize = 8 << 20;

thread_local! {
    static STACK: Cell<usize> = const { Cell::new(STACK_BYTES) };
}

/// The stack to compile on: less than would be best, if the machine or `ulimit` has little room.
#[allow(unsafe_code)]
pub(crate) fn stack_bytes() -> usize {
    let limit = |resource| {
        let mut limit = libc::rlimit {
            rlim_cur: libc::RLIM_INFINITY,
            rlim_max: libc::RLIM_INFINITY,
        };
        // SAFETY: the call only writes to `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur as usize
    };
    // SAFETY: `sysconf` may be asked anything. Its -1 for "unknown" comes out as no limit.
    let [pages, page] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE]
        .map(|name| unsafe { libc::sysconf(name) } as usize);
    let room = limit(libc::RLIMIT_AS)
        .min(limit(libc::RLIMIT_DATA))
        .min(pages.saturating_mul(page));
    let mut bytes = (room / 3).clamp(LEAST_STACK_BYTES, STACK_BYTES);
    // A program that uses the compiler as a library may have taken most of that room.
    while bytes >= 2 * LEAST_STACK_BYTES && !can_reserve(2 * bytes) {
        bytes /= 2;
    }
    bytes
}

#[allow(unsafe_code)]
fn can_reserve(bytes: usize) -> bool {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping is new, and is removed unused.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
    }
}

/// Says how much stack this thread has.
pub(crate) fn fit_depths_to(stack_bytes: usize) {
    STACK.set(stack_bytes);
}

/// [`NESTING`] or [`TREE_HEIGHT`], lowered in proportion if this thread's stack is small.
pub(crate) fn on_this_stack(depth: usize) -> usize {
    depth * STACK.get() / STACK_BYTES
}
