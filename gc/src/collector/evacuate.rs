//! The generational collector's copy loop.
//!
//! It is the algorithm of `semispace.rs`, arranged for speed. It is compiled once for each kind of
//! collection with the object model inlined, and no call that is not inlined is given the
//! evacuator's address, so that its fields stay in registers.

use std::marker::PhantomData;
use std::ops::Range;

use super::{forwarded, relocate};
use crate::store::{BlockState, Space, Store};
use crate::{ObjectModel, Visitor, Word};

pub(super) struct Evacuator<'a, M, const MAJOR: bool> {
    /// The bump pointer of `to`, which is stale until this is written back.
    next: usize,
    limit: usize,
    young_start: usize,
    young_size: usize,
    awaits_keys: bool,
    to: &'a mut Space,
    store: &'a mut Store,
    model: PhantomData<M>,
}

impl<'a, M: ObjectModel, const MAJOR: bool> Evacuator<'a, M, MAJOR> {
    #[inline(always)]
    pub fn new(young: &Range<usize>, to: &'a mut Space, store: &'a mut Store) -> Self {
        Evacuator {
            next: to.free.start,
            limit: to.free.end,
            young_start: young.start,
            young_size: young.len(),
            awaits_keys: store.awaits_keys(),
            to,
            store,
            model: PhantomData,
        }
    }

    /// Updates one root, which must be valid.
    #[inline(always)]
    pub unsafe fn update(mut self, root: &mut Word) {
        // SAFETY: the caller's promise.
        unsafe { self.slot(root) };
        self.to.fill_to(self.next);
    }

    /// Scans until nothing is left to scan. Every object must be initialised.
    #[inline(always)]
    pub unsafe fn drain(mut self) {
        loop {
            self.to.fill_to(self.next);
            if let Some(run) = self.to.unscanned() {
                // While the scan is in the block that is being filled, its end is the bump pointer.
                let chased = if run.end == self.next { self.limit } else { 0 };
                let (mut scan, mut end) = (run.start, run.end);
                while scan < end {
                    // SAFETY: objects lie end to end from the scan pointer.
                    scan += unsafe { M::scan(scan as *mut Word, &mut self) };
                    if scan == end && self.limit == chased {
                        end = self.next;
                    }
                }
                self.to.advance_scan(scan - run.start);
            } else if let Some(object) = self.store.next_pinned() {
                // SAFETY: it is an object.
                unsafe { M::scan(object, &mut self) };
            } else {
                return;
            }
        }
    }

    /// Whether `reference`'s object is to move. A pinned one is kept where it is.
    #[inline(always)]
    fn moves(&mut self, reference: Word) -> bool {
        if !MAJOR {
            return reference.wrapping_sub(self.young_start) < self.young_size;
        }
        let state = self.store.memory.state(reference);
        if state == BlockState::Pinned {
            keep_pinned(self.store, reference);
        }
        state == BlockState::Condemned
    }

    #[inline(always)]
    unsafe fn copy(&mut self, reference: Word) -> Word {
        // SAFETY: the reference is to an object that has not been copied.
        let bytes = unsafe { M::size_by_reference(reference) };
        if self.next + bytes > self.limit {
            Range {
                start: self.next,
                end: self.limit,
            } = next_block(self.to, self.store, self.next, bytes);
        }
        if self.awaits_keys {
            wake_ephemerons(self.store, M::object(reference));
        }
        let copy = self.next as *mut Word;
        self.next += bytes;
        // SAFETY: as above, and the room has just been taken.
        unsafe { relocate::<M>(reference, copy, bytes) }
    }
}

impl<M: ObjectModel, const MAJOR: bool> Visitor for Evacuator<'_, M, MAJOR> {
    #[inline(always)]
    unsafe fn slot(&mut self, slot: *mut Word) {
        // SAFETY: the slot is initialised, so a reference in it leads to an object or to its
        // forwarding address.
        unsafe {
            let word = *slot;
            if M::is_reference(word) && self.moves(word) {
                *slot = match forwarded::<M>(word) {
                    Some(moved) => moved,
                    None => self.copy(word),
                };
            }
        }
    }

    #[inline(always)]
    fn pinned(&mut self, address: usize) {
        if MAJOR {
            keep_pinned(self.store, address);
        }
    }

    #[inline(always)]
    unsafe fn ephemeron(&mut self, key: *mut Word, value: *mut Word) {
        self.store.defer_ephemeron(key, value);
    }
}

#[cold]
#[inline(never)]
fn next_block(to: &mut Space, store: &mut Store, filled: usize, bytes: usize) -> Range<usize> {
    to.fill_to(filled);
    to.room(&mut store.memory, bytes)
}

#[cold]
#[inline(never)]
fn wake_ephemerons(store: &mut Store, key: *mut Word) {
    store.copied(key);
}

#[inline(never)]
fn keep_pinned(store: &mut Store, address: usize) {
    store.keep_pinned(address);
}
