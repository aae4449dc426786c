//! The owners of C memory, and what they keep alive.
//!
//! An owner is a pair. Its car is a [`Block`], or `#f` once it has been released. Its cdr is `#f`, or
//! a vector with an element for each word of the block: the owner of what Scheme has stored a
//! pointer to there. So structures that point to one another are collected together.

use std::cell::RefCell;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use mclosure_gc::WORD;

use super::Bridge;
use super::finaliser::Finaliser;
use super::pointer::Pointer;
use crate::heap::{Error, Foreign, Heap, Result, Value, Vector};

/// Zeroed memory from the C library.
pub(super) struct Memory {
    start: NonNull<u8>,
    size: usize,
}

impl Memory {
    pub(super) fn new(size: usize, align: usize) -> Result<Memory> {
        let mut start = ptr::null_mut();
        // SAFETY: the alignment is a power of two, and only what has been allocated is written.
        unsafe {
            if align <= align_of::<libc::max_align_t>() {
                start = libc::calloc(size.max(1), 1);
            } else if libc::posix_memalign(&raw mut start, align, size.max(1)) == 0 {
                start.write_bytes(0, size);
            }
        }
        let start = NonNull::new(start.cast()).ok_or_else(|| Error::new("out of memory", &[]))?;
        Ok(Memory { start, size })
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: it has so many, and they have been written.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.size) }
    }

    pub(super) fn has(&self, address: usize) -> bool {
        address.wrapping_sub(self.start() as usize) < self.size
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: it came from the C library's allocator.
        unsafe { libc::free(self.start().cast()) }
    }
}

pub(super) struct Block {
    pub(super) address: usize,
    /// None if the memory is C's.
    pub(super) memory: Option<Rc<Memory>>,
    pub(super) finalisers: RefCell<Vec<Finaliser>>,
}

impl Foreign for Block {
    fn type_name(&self) -> &'static str {
        "c-memory"
    }
}

impl Block {
    /// Its addresses, and whether they are all known.
    pub(super) fn extent(&self) -> (Range<usize>, bool) {
        let size = self.memory.as_ref().map_or(0, |memory| memory.size);
        (self.address..self.address + size, self.memory.is_some())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        (self.finalisers.take().into_iter().rev()).for_each(Finaliser::run_or_wait);
    }
}

pub(super) fn new_owner(
    heap: &Heap,
    address: usize,
    memory: Option<Rc<Memory>>,
    kept: Value,
) -> Value {
    let block = heap.foreign(Block {
        address,
        memory,
        finalisers: RefCell::default(),
    });
    heap.cons(block, kept)
}

/// An owner that keeps this memory for as long as it lives.
pub(super) fn adopt(heap: &Heap, memory: Rc<Memory>) -> Value {
    heap.add_external(memory.size + size_of::<Block>());
    new_owner(heap, memory.start() as usize, Some(memory), Value::FALSE)
}

/// New memory, and its owner.
pub(super) fn allocate(heap: &Heap, size: usize, align: usize) -> Result<(usize, Value)> {
    let memory = Rc::new(Memory::new(size, align)?);
    Ok((memory.start() as usize, adopt(heap, memory)))
}

pub(super) fn block_of(heap: &Heap, owner: Value) -> Option<&Block> {
    owner.as_pair()?.car().as_foreign(heap)
}

#[inline]
pub(super) fn is_released(owner: Value) -> bool {
    owner.as_pair().is_some_and(|owner| !owner.car().is_true())
}

/// The addresses of an owner's memory, if Scheme has allocated it.
pub(super) fn own_extent(heap: &Heap, owner: Value) -> Option<Range<usize>> {
    let (range, is_all) = block_of(heap, owner)?.extent();
    is_all.then_some(range)
}

fn kept_by(owner: Value) -> Option<Vector> {
    owner.as_pair()?.cdr().as_vector()
}

pub(super) fn ensure_kept(heap: &Heap, owner: Value, size: usize) -> Result<Vector> {
    if let Some(kept) = kept_by(owner) {
        return Ok(kept);
    }
    heap.ensure_room_now(size / WORD + 1, WORD)?;
    let kept = heap.make_vector(size / WORD + 1, |_| Value::FALSE)?;
    (owner.as_pair()).inspect(|owner| owner.set_cdr(heap, kept.into()));
    Ok(kept)
}

impl Bridge {
    /// The owners that are kept for the `size` bytes at a pointer, each with its offset from there.
    pub(super) fn kept_at(&self, heap: &Heap, at: Pointer, size: usize) -> Vec<(usize, Value)> {
        let Some(range) = own_extent(heap, at.owner) else {
            let kept = self.kept.borrow();
            let within = kept.range(at.address..at.address.saturating_add(size));
            return within
                .map(|(address, owner)| (address - at.address, owner.get()))
                .collect();
        };
        let kept = kept_by(at.owner).map_or(&[][..], |kept| kept.items(heap));
        let first = (at.address - range.start) / WORD;
        let within = kept.iter().skip(first).take(size / WORD).enumerate();
        (within.filter(|(_, owner)| owner.is_true()))
            .map(|(index, &owner)| (index * WORD, owner))
            .collect()
    }

    /// Replaces those.
    pub(super) fn keep_at(
        &self,
        heap: &mut Heap,
        at: Pointer,
        size: usize,
        owners: &[(usize, Value)],
    ) -> Result<()> {
        if at.owner.as_bytevector().is_some() && !owners.is_empty() {
            let message = "a bytevector cannot keep alive what a pointer in it points to";
            return Err(Error::new(message, &[]));
        }
        let former = self.kept_at(heap, at, size).into_iter();
        let changes = former.map(|(offset, _)| (offset, Value::FALSE));
        let extent = own_extent(heap, at.owner);
        for (offset, owner) in changes.chain(owners.iter().copied()) {
            let address = at.address + offset;
            match &extent {
                Some(range) => {
                    let kept = ensure_kept(heap, at.owner, range.len())?;
                    kept.set(heap, (address - range.start) / WORD, owner);
                }
                None if owner.is_true() => {
                    self.kept.borrow_mut().insert(address, heap.root(owner));
                }
                None => _ = self.kept.borrow_mut().remove(&address),
            }
        }
        Ok(())
    }
}
