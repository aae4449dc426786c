//! The allocator of both programs, `cc-ext` and `mscheme`.
//!
//! Expanders and compilers make and drop small blocks by the million. With the system's allocator
//! that takes a sixth of their time, and faults on fresh pages nearly as much. So small blocks are
//! cut from huge pages, and wait for reuse in a list for each size. They never go back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{NonNull, null_mut};
use std::sync::{Mutex, PoisonError};

const ALIGNMENT: usize = 16;
const LARGEST_POOLED: usize = 128 << 10;
const CLASSES: usize = class_of(LARGEST_POOLED).0 + 1;
const CHUNK_BYTES: usize = 4 << 20;
/// A short run, or a thread that only tends a pipe, needs no more than this.
const FIRST_CHUNK_BYTES: usize = 1 << 20;

/// The index of a list, and the size of its blocks. There are four sizes to each power of two.
#[inline]
const fn class_of(size: usize) -> (usize, usize) {
    let last = size - 1;
    let shift = (last | (4 * ALIGNMENT)).ilog2() as usize - 2;
    let index = 4 * (shift - ALIGNMENT.ilog2() as usize) + (last >> shift);
    (index, ((last >> shift) + 1) << shift)
}

#[inline]
fn pooled(layout: Layout) -> Option<(usize, usize)> {
    (layout.size() <= LARGEST_POOLED && layout.align() <= ALIGNMENT)
        .then(|| class_of(layout.size()))
}

/// One thread's blocks. The first word of a free one points to the next.
struct Pool {
    free: [Cell<*mut u8>; CLASSES],
    /// What is left of the last chunk.
    rest: Cell<(*mut u8, usize)>,
}

/// What a thread left when it ended. Each file is compiled on a new one.
struct Retired {
    free: [*mut u8; CLASSES],
    rest: (*mut u8, usize),
    next: Option<NonNull<Retired>>,
}

struct Retirees(Option<NonNull<Retired>>);

// SAFETY: no thread refers to a retired pool or to its blocks.
unsafe impl Send for Retirees {}

static RETIRED: Mutex<Retirees> = Mutex::new(Retirees(None));

thread_local! {
    static POOL: Pool = const {
        Pool {
            free: [const { Cell::new(null_mut()) }; CLASSES],
            rest: Cell::new((null_mut(), 0)),
        }
    };
}

impl Pool {
    #[inline]
    fn take(&self, (index, size): (usize, usize)) -> *mut u8 {
        let block = self.free[index].get();
        if !block.is_null() {
            // SAFETY: `give` wrote the word.
            let next = unsafe { block.cast::<*mut u8>().read() };
            self.free[index].set(next);
            // A list that a collection has filled is long, and cold.
            mclosure_gc::prefetch(next.addr());
            return block;
        }
        let (block, left) = self.rest.get();
        if left < size {
            return self.refill((index, size));
        }
        self.rest.set((block.wrapping_add(size), left - size));
        block
    }

    /// # Safety
    /// The block is unused, and of the list's size.
    #[inline]
    unsafe fn give(&self, index: usize, block: *mut u8) {
        // SAFETY: every block is aligned, and has room for a word.
        unsafe {
            block
                .cast::<*mut u8>()
                .write(self.free[index].replace(block))
        };
    }

    #[cold]
    fn refill(&self, class: (usize, usize)) -> *mut u8 {
        let is_first = self.rest.get().0.is_null();
        if !(is_first && self.inherit()) {
            let Some(chunk) = new_chunk(is_first) else {
                return null_mut();
            };
            self.rest.set(chunk);
        }
        self.take(class)
    }

    /// Takes over a retired pool, if there is one.
    fn inherit(&self) -> bool {
        let mut retirees = RETIRED.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(place) = retirees.0 else {
            return false;
        };
        // SAFETY: `drop` made the record with this layout, and only the list refers to it.
        let retired = unsafe {
            let retired = place.read();
            System.dealloc(place.as_ptr().cast(), Layout::new::<Retired>());
            retired
        };
        retirees.0 = retired.next;
        self.rest.set(retired.rest);
        for (index, (list, longer)) in self.free.iter().zip(retired.free).enumerate() {
            let mut block = list.replace(longer);
            while !block.is_null() {
                // SAFETY: the block was in this list.
                unsafe {
                    let next = block.cast::<*mut u8>().read();
                    self.give(index, std::mem::replace(&mut block, next));
                }
            }
        }
        true
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut retirees = RETIRED.lock().unwrap_or_else(PoisonError::into_inner);
        let retired = Retired {
            free: self.free.each_ref().map(Cell::get),
            rest: self.rest.get(),
            next: retirees.0,
        };
        // SAFETY: the layout is that of what is written.
        unsafe {
            if let Some(place) = NonNull::new(System.alloc(Layout::new::<Retired>()).cast()) {
                place.write(retired);
                retirees.0 = Some(place);
            }
        }
    }
}

/// A first chunk has no huge pages, which a short run would clear and hardly use.
fn new_chunk(is_first: bool) -> Option<(*mut u8, usize)> {
    let bytes = if is_first {
        FIRST_CHUNK_BYTES
    } else {
        CHUNK_BYTES
    };
    let (access, flags) = (
        libc::PROT_READ | libc::PROT_WRITE,
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
    );
    // SAFETY: the mapping is new, and the advice is only a hint.
    unsafe {
        let chunk = libc::mmap(null_mut(), bytes, access, flags, -1, 0);
        if chunk == libc::MAP_FAILED {
            return None;
        }
        if !is_first {
            libc::madvise(chunk, bytes, libc::MADV_HUGEPAGE);
        }
        Some((chunk.cast(), bytes))
    }
}

/// The pools in front of the system's allocator. Like that, it answers null when memory runs out.
#[derive(Debug)]
pub struct Pooled;

// SAFETY: a layout alone says whether its block is the system's or a pool's, and of which size.
unsafe impl GlobalAlloc for Pooled {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller makes the same promises to us, and no class is empty.
        unsafe {
            match pooled(layout) {
                None => System.alloc(layout),
                // A thread that is ending has no pool.
                Some(class) => POOL.try_with(|pool| pool.take(class)).unwrap_or_else(|_| {
                    System.alloc(Layout::from_size_align_unchecked(class.1, ALIGNMENT))
                }),
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller makes the same promises to us, and the block has that size.
        unsafe {
            if pooled(layout).is_none() {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller makes the same promises to us, and both blocks hold what is copied.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, layout.align());
            match (pooled(layout), pooled(new)) {
                (None, None) => System.realloc(block, layout, size),
                (old, new) if old == new => block,
                _ => {
                    let copy = self.alloc(new);
                    if !copy.is_null() {
                        copy.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    copy
                }
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller is done with the block, which `alloc` made for this layout.
        unsafe {
            match pooled(layout) {
                None => System.dealloc(block, layout),
                Some((index, _)) => _ = POOL.try_with(|pool| pool.give(index, block)),
            }
        }
    }
}

#[test]
fn classes_are_consecutive_and_hold_their_sizes() {
    let mut last = (0, ALIGNMENT);
    for size in 1..=LARGEST_POOLED {
        let class = class_of(size);
        assert!(
            class == last || (class.0, size) == (last.0 + 1, last.1 + 1),
            "{size}"
        );
        assert!(
            class.1 >= size && class.1.is_multiple_of(ALIGNMENT),
            "{size}"
        );
        last = class;
    }
}

#[test]
fn a_block_is_used_again_only_when_it_is_free() {
    let layout = Layout::new::<[u64; 5]>();
    // SAFETY: the layout is not empty, and the block that is freed has just been taken.
    unsafe {
        let [first, second] = [(); 2].map(|()| Pooled.alloc(layout));
        assert!(first.addr().abs_diff(second.addr()) >= layout.size());
        Pooled.dealloc(first, layout);
        assert_eq!(Pooled.alloc(layout), first);
        assert!(![first, second].contains(&Pooled.alloc(layout)));
    }
}
