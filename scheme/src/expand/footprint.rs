//! The bytes that lists of syntax, aliases and syntax objects take on this thread.
//!
//! A count of items misses a runaway macro that makes short lists, or inserts many names.

use std::cell::Cell;

thread_local! {
    static BYTES: Cell<usize> = const { Cell::new(0) };
}

/// What an `Rc` keeps before its contents.
pub(super) const COUNTS: usize = size_of::<[usize; 2]>();

pub(super) fn bytes() -> usize {
    BYTES.get()
}

pub(super) fn grow(bytes: usize) {
    BYTES.set(BYTES.get() + bytes);
}

pub(super) fn shrink(bytes: usize) {
    BYTES.set(BYTES.get() - bytes);
}

pub(super) fn exceeds(ceiling: Option<usize>) -> bool {
    ceiling.is_some_and(|ceiling| bytes() > ceiling)
}
