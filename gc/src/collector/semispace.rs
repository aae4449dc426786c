//! Cheney's copying collector, written to be read.
//!
//! Every collection condemns the whole heap and copies what the roots refer to into an empty space.
//! It then scans the copies in order, copying what they refer to behind them, until the scan
//! catches up. What is left in the condemned blocks is garbage, and is never looked at.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Collector, Kind, Region, forwarded, relocate};
use crate::store::{BlockState, Space, Store};
use crate::{ObjectModel, Visitor, Word};

#[derive(Default)]
pub(crate) struct Semispace {
    /// Where the client allocates inline.
    new: Space,
    /// Where collections copy to.
    to: Space,
    /// During a collection, what was `to` before it.
    from: Space,
}

// SAFETY: `begin` condemns both spaces in use, `forward` moves each condemned object once with
// `relocate`, and `drain` scans every copy and every pinned object that is kept.
unsafe impl<M: ObjectModel> Collector<M> for Semispace {
    fn open_area(&mut self, store: &mut Store, bytes: usize) -> Option<Range<usize>> {
        Some(self.new.room(&mut store.memory, bytes))
    }

    fn fill_area(&mut self, next: usize) {
        self.new.fill_to(next);
    }

    fn allocate_old(&mut self, store: &mut Store, bytes: usize) -> *mut Word {
        self.to.allocate(&mut store.memory, bytes)
    }

    fn old_size(&self) -> usize {
        self.new.size() + self.to.size()
    }

    fn regions(&self) -> Vec<Region> {
        self.new.regions().chain(self.to.regions()).collect()
    }

    fn begin(&mut self, store: &mut Store, _: Kind) {
        self.from = std::mem::take(&mut self.to);
        self.from.condemn(&mut store.memory);
        self.new.condemn(&mut store.memory);
    }

    unsafe fn forward(&mut self, store: &mut Store, reference: Word) -> Word {
        // SAFETY: the caller's promise.
        unsafe { Mover::<M>::new(&mut self.to, store).forward(reference) }
    }

    unsafe fn drain(&mut self, store: &mut Store) {
        // SAFETY: copies and pinned objects are initialised.
        unsafe {
            while let Some(object) = self
                .to
                .next_unscanned::<M>()
                .or_else(|| store.next_pinned())
            {
                M::scan(object, &mut Mover::<M>::new(&mut self.to, store));
            }
        }
    }

    fn finish(&mut self, store: &mut Store) -> usize {
        self.from.release(&mut store.memory);
        self.new.release(&mut store.memory);
        self.to.size()
    }
}

/// Updates slots, moving what they refer to.
struct Mover<'a, M> {
    to: &'a mut Space,
    store: &'a mut Store,
    model: PhantomData<M>,
}

impl<'a, M: ObjectModel> Mover<'a, M> {
    fn new(to: &'a mut Space, store: &'a mut Store) -> Self {
        Mover {
            to,
            store,
            model: PhantomData,
        }
    }

    unsafe fn forward(&mut self, reference: Word) -> Word {
        if self.store.memory.state(reference) != BlockState::Condemned {
            self.store.keep_pinned(reference);
            return reference;
        }
        // SAFETY: the reference is valid, so it leads to an object or to its forwarding address.
        unsafe {
            forwarded::<M>(reference).unwrap_or_else(|| {
                let bytes = M::size_by_reference(reference);
                let copy = self.to.allocate(&mut self.store.memory, bytes);
                self.store.copied(M::object(reference));
                relocate::<M>(reference, copy, bytes)
            })
        }
    }
}

impl<M: ObjectModel> Visitor for Mover<'_, M> {
    unsafe fn slot(&mut self, slot: *mut Word) {
        // SAFETY: the slot is initialised, and belongs to an object that is being kept.
        unsafe {
            if M::is_reference(*slot) {
                *slot = self.forward(*slot);
            }
        }
    }

    fn pinned(&mut self, address: usize) {
        self.store.keep_pinned(address);
    }

    unsafe fn ephemeron(&mut self, key: *mut Word, value: *mut Word) {
        self.store.defer_ephemeron(key, value);
    }
}
