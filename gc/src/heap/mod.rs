//! The heap as a client sees it: a collector, with everything that collectors have in common.
//!
//! Between collections the area's `next` runs ahead of what the collector and the counts know,
//! until `settle_area` tells them.

mod allocate;
mod barrier;
mod budget;
mod collect;
mod interned;
mod roots;
mod weak;

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;

use crate::collector::{Collector, Generational, Kind, Semispace, Spaces};
use crate::lab::Lab;
use crate::lab::view::WalkView;
use crate::options::BuiltIn;
use crate::store::{Memory, Store};
use crate::system::available_memory;
use crate::{Area, Error, ObjectModel, Options, Stats, Word};
use budget::Budget;
use weak::WeakTables;

/// A garbage-collected heap of objects laid out as `M` says. It belongs to one thread.
///
/// Allocation never collects. It raises [`collection_wanted`](Self::collection_wanted), and the
/// client collects when it can name all its roots.
pub struct Heap<M: ObjectModel> {
    area: NonNull<Area>,
    owns_area: bool,
    /// The room that the collector has opened, from where the area's `next` was last settled.
    room: Range<usize>,
    /// The barrier's buffer. Its length is stale: the area's `remembered_next` is the truth.
    remembered: Vec<*mut Word>,
    /// The collection that has been asked for.
    wanted: Option<Kind>,
    /// The bytes that a refused `reserve` is owed after the collection.
    owed: usize,
    /// The collection in progress.
    collecting: Option<Kind>,
    /// The first slot and the length of each registered run of roots.
    registered: BTreeMap<*mut Word, usize>,
    budget: Budget,
    weak: WeakTables,
    lab: Lab<M>,
    spaces: Box<Spaces<M>>,
}

impl<M: ObjectModel> Heap<M> {
    /// Makes a heap.
    pub fn new(options: &Options) -> Result<Self, Error> {
        Self::build(options, None, |memory, limit| {
            built_in(options, memory, limit)
        })
    }

    /// Makes a heap whose [`Area`] is where the client wants it.
    ///
    /// # Safety
    ///
    /// `area` stays valid as long as the heap, and no reference to it is held across a call to the
    /// heap.
    pub unsafe fn with_area(options: &Options, area: NonNull<Area>) -> Result<Self, Error> {
        Self::build(options, Some(area), |memory, limit| {
            built_in(options, memory, limit)
        })
    }

    /// Makes a heap around the collector that `make` returns, given the heap's memory and its limit
    /// in bytes.
    pub fn with_collector(
        options: &Options,
        make: impl FnOnce(&mut Memory, usize) -> Box<dyn Collector<M>>,
    ) -> Result<Self, Error> {
        Self::build(options, None, make)
    }

    fn build(
        options: &Options,
        area: Option<NonNull<Area>>,
        make: impl FnOnce(&mut Memory, usize) -> Box<dyn Collector<M>>,
    ) -> Result<Self, Error> {
        let limit = options.heap_limit.unwrap_or_else(|| available_memory() / 2);
        let mut memory = Memory::new(limit, options.stress.is_some()).map_err(Error::Reserve)?;
        let limit = limit.min(memory.range().len() / 3 * 2);
        let collector = make(&mut memory, limit);
        let spaces = Box::new(Spaces {
            store: Store::new(memory),
            collector,
        });
        let mut heap = Heap {
            // SAFETY: `lab` is declared before `spaces`, so it is dropped first.
            lab: unsafe { Lab::new(options, &raw const *spaces)? },
            owns_area: area.is_none(),
            area: area.unwrap_or_else(|| NonNull::from(Box::leak(Box::new(Area::EMPTY)))),
            room: 0..0,
            remembered: Vec::new(),
            wanted: None,
            owed: 0,
            collecting: None,
            registered: BTreeMap::new(),
            budget: Budget::new(limit),
            weak: WeakTables::default(),
            spaces,
        };
        heap.reset_area();
        Ok(heap)
    }

    /// The state of inline allocation and of the barrier. Its address never changes.
    pub fn area(&self) -> *mut Area {
        self.area.as_ptr()
    }

    /// The options that the heap was made with.
    #[doc(hidden)]
    pub fn options(&self) -> &Options {
        &self.lab.options
    }

    /// The heap limit in bytes.
    pub fn limit(&self) -> usize {
        self.budget.limit
    }

    /// Adds to the count of frames that the client has walked.
    #[doc(hidden)]
    pub fn count_frames(&mut self, frames: u64) {
        self.lab.stats.frames_walked += frames;
    }

    /// Adds one to the count of continuations that the client has captured.
    #[doc(hidden)]
    pub fn count_capture(&mut self) {
        self.lab.stats.captures += 1;
    }

    /// The recorder of `--walk-view`, if that flag is set.
    #[inline]
    pub fn walk_view(&mut self) -> Option<&mut WalkView> {
        self.lab.view.as_deref_mut()
    }

    /// Calls `visit` with each object. They must all be initialised.
    pub(crate) unsafe fn for_each_object(&self, mut visit: impl FnMut(*mut Word)) {
        // SAFETY: the caller's promise.
        unsafe { self.spaces.for_each_object(true, |object, _| visit(object)) };
    }

    /// Whether `address` is in the heap's range of addresses.
    pub(crate) fn contains(&self, address: usize) -> bool {
        self.spaces.store.memory.range().contains(&address)
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        let mut stats = self.lab.stats.clone();
        stats.bytes_allocated += (self.area_ref().next - self.room.start) as u64;
        stats.peak_heap = stats
            .peak_heap
            .max(self.spaces.store.memory.footprint() as u64);
        stats
    }

    /// Prints the statistics and completes the files, as far as the options ask for
    /// them. Only the first call does anything. Dropping the heap calls it.
    pub fn report(&mut self) {
        let stats = self.stats();
        self.lab.report(&stats);
    }

    #[inline(always)]
    fn area_ref(&self) -> &Area {
        // SAFETY: the area outlives the heap, and the client does not use it during a call.
        unsafe { self.area.as_ref() }
    }

    #[inline(always)]
    fn area_mut(&mut self) -> &mut Area {
        // SAFETY: as in `area_ref`.
        unsafe { self.area.as_mut() }
    }
}

fn built_in<M: ObjectModel>(
    options: &Options,
    memory: &mut Memory,
    limit: usize,
) -> Box<dyn Collector<M>> {
    match options.collector {
        BuiltIn::Generational => Box::new(Generational::new(memory, limit, options.nursery)),
        BuiltIn::Semispace => Box::new(Semispace::default()),
    }
}

impl<M: ObjectModel> Drop for Heap<M> {
    fn drop(&mut self) {
        self.report();
        self.weak.finalise_all();
        if self.owns_area {
            // SAFETY: `build` leaked this box.
            drop(unsafe { Box::from_raw(self.area.as_ptr()) });
        }
    }
}
