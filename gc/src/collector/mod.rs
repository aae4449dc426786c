//! The trait that a collector implements, and the two collectors that come with the crate.
//!
//! A collector owns the objects that move. The [`Heap`](crate::Heap) around it owns the rest: the
//! limit, when a major collection is due, the remembered set, pinned objects, weak references,
//! finalisers and the whole lab. To run all that on a collector of your own, pass it to
//! [`Heap::with_collector`](crate::Heap::with_collector). `semispace.rs` uses only public items,
//! and is the one to start from.

mod evacuate;
mod generational;
mod semispace;

use std::ops::Range;

pub(crate) use generational::Generational;
pub(crate) use semispace::Semispace;

use crate::store::Store;
use crate::{ObjectModel, Word};

/// How much of the heap a collection covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// The young generation, which it leaves empty.
    Minor,
    /// Everything.
    Major,
}

impl Kind {
    /// `"minor"` or `"major"`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Kind::Minor => "minor",
            Kind::Major => "major",
        }
    }
}

/// Objects that lie end to end.
#[derive(Debug, Clone)]
pub struct Region {
    /// Their addresses.
    pub objects: Range<usize>,
    /// Whether they have been through a collection, so that stores to them need the barrier.
    pub old: bool,
}

/// A copying collector for objects laid out as `M` says.
///
/// A collection is one [`begin`](Self::begin), any number of [`forward`](Self::forward) and
/// [`drain`](Self::drain) in any order, the last being a `drain`, and one
/// [`finish`](Self::finish).
///
/// # Safety
///
/// An implementation takes its memory from the [`Store`], condemns exactly the blocks that a
/// collection empties, leaves the mark of [`relocate`] on each object that it moves, and keeps
/// every object that is reachable from the words that it is given.
pub unsafe trait Collector<M: ObjectModel> {
    /// The young generation. The barrier remembers slots outside it that are made to point into
    /// it. If it is empty there is no barrier, and every collection is major.
    fn young(&self) -> Range<usize> {
        0..0
    }

    /// Room for at least `bytes` of inline allocation, or `None` if it is time to collect. Just
    /// after a collection there must be room for [`MAX_RESERVE`](crate::MAX_RESERVE).
    fn open_area(&mut self, store: &mut Store, bytes: usize) -> Option<Range<usize>>;

    /// Records that the room last opened is in use up to `next`.
    fn fill_area(&mut self, next: usize);

    /// Allocates at most [`MAX_RESERVE`](crate::MAX_RESERVE) bytes outside the area and the young
    /// generation. The object is initialised without a barrier, so a minor collection must scan it.
    fn allocate_old(&mut self, store: &mut Store, bytes: usize) -> *mut Word;

    /// The bytes in use outside the young generation.
    fn old_size(&self) -> usize;

    /// Every object, for the verifier. It is not called during a collection.
    fn regions(&self) -> Vec<Region>;

    /// Starts a collection.
    fn begin(&mut self, store: &mut Store, kind: Kind);

    /// Keeps the object that `reference` refers to, and returns the reference to its new place. A
    /// reference that it has returned before is returned unchanged.
    ///
    /// # Safety
    ///
    /// A collection has begun, and `reference` is valid.
    unsafe fn forward(&mut self, store: &mut Store, reference: Word) -> Word;

    /// Scans the objects that have been kept, and [`Store::next_pinned`], until none is left.
    ///
    /// # Safety
    ///
    /// A collection has begun, and every object is initialised.
    unsafe fn drain(&mut self, store: &mut Store);

    /// Gives back the blocks that were emptied, and returns the number of bytes copied.
    fn finish(&mut self, store: &mut Store) -> usize;
}

/// The reference to the copy of `reference`'s object, if it has been copied.
///
/// # Safety
///
/// `reference` refers to an object, or to what [`relocate`] left of one.
#[inline(always)]
pub unsafe fn forwarded<M: ObjectModel>(reference: Word) -> Option<Word> {
    let object = M::object(reference);
    // SAFETY: every object has two words.
    unsafe { (*object == M::FORWARDED).then(|| *object.add(1) + (reference - object as usize)) }
}

/// Copies the object that `reference` refers to, leaves the copy's address in the original, and
/// returns the reference to the copy.
///
/// # Safety
///
/// The object has not been copied, its size is `bytes`, and `to` has room for it.
#[inline(always)]
pub unsafe fn relocate<M: ObjectModel>(reference: Word, to: *mut Word, bytes: usize) -> Word {
    const PAIR: usize = size_of::<[Word; 2]>();
    let from = M::object(reference);
    // SAFETY: both objects have `bytes` bytes, at least a pair of words, and they do not overlap.
    unsafe {
        let copy_pair =
            |offset| *to.byte_add(offset).cast::<[Word; 2]>() = *from.byte_add(offset).cast();
        // Most objects are a few words long, and a call to `memcpy` would cost more than they do.
        copy_pair(0);
        if bytes > PAIR {
            copy_pair(bytes - PAIR);
            if bytes > 4 * PAIR {
                to.copy_from_nonoverlapping(from, bytes / size_of::<Word>());
            } else if bytes > 2 * PAIR {
                copy_pair(PAIR);
                copy_pair(bytes - 2 * PAIR);
            }
        }
        *from = M::FORWARDED;
        *from.add(1) = to as Word;
    }
    to as Word + (reference - from as usize)
}
