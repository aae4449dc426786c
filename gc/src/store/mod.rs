//! The memory that collectors are built from: blocks, bump spaces made of blocks, and the objects
//! that never move.

mod ephemerons;
mod mapping;
mod memory;
mod pinned;
mod space;

pub(crate) use ephemerons::{Ephemeron, Ephemerons};
pub(crate) use memory::Left;
pub use memory::{BLOCK, BlockState, Memory};
pub(crate) use pinned::Pinned;
pub use space::Space;

use crate::{ObjectModel, Word};

/// What a heap lends to its [`Collector`](crate::collector::Collector).
///
/// The heap itself allocates and frees pinned and large objects, and resolves ephemerons. A
/// collector only reports the ones that it meets.
pub struct Store {
    /// The heap's blocks.
    pub memory: Memory,
    pub(crate) pinned: Pinned,
    pub(crate) ephemerons: Ephemerons,
}

impl Store {
    pub(crate) fn new(memory: Memory) -> Store {
        Store {
            pinned: Pinned::new(&memory),
            memory,
            ephemerons: Ephemerons::default(),
        }
    }

    /// Keeps the pinned object around `address`, if there is one, through a major collection.
    #[inline]
    pub fn keep_pinned(&mut self, address: usize) {
        if let Some(object) = self.pinned.mark(address) {
            self.ephemerons.reached(object);
        }
    }

    /// A pinned object that the collector has yet to scan.
    pub fn next_pinned(&mut self) -> Option<*mut Word> {
        self.pinned.next_unscanned()
    }

    /// Sets aside an ephemeron that [`ObjectModel::scan`] showed.
    pub fn defer_ephemeron(&mut self, key: *mut Word, value: *mut Word) {
        self.ephemerons.defer(Ephemeron { key, value });
    }

    /// Whether any ephemeron waits for its key. If none does when a call to the collector begins,
    /// that call may leave out [`copied`](Self::copied).
    pub(crate) fn awaits_keys(&self) -> bool {
        self.ephemerons.awaits_keys()
    }

    /// Reports that the object at `from` was copied, which wakes the ephemerons that it is key to.
    pub fn copied(&mut self, from: *mut Word) {
        self.ephemerons.reached(from as usize);
    }

    /// What `reference` is after the collection in progress, or `None` if its object has not been
    /// reached.
    ///
    /// # Safety
    ///
    /// `reference` was valid when the collection began, or is the result of forwarding.
    pub(crate) unsafe fn survivor<M: ObjectModel>(&self, reference: Word) -> Option<Word> {
        match self.memory.state(reference) {
            // SAFETY: a valid reference to a condemned block is to an object or its remains.
            BlockState::Condemned => unsafe { crate::collector::forwarded::<M>(reference) },
            BlockState::Pinned => self.pinned.survives(reference).then_some(reference),
            _ => Some(reference),
        }
    }
}
