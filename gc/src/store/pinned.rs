//! Objects that never move: large ones, and those of `Heap::allocate_pinned`. Major collections
//! mark and sweep them, and minor ones those in the annex (see `annex.rs`). An object that is pinned
//! only for a while is not here, but in `pins.rs`.
//!
//! A span is a block of equal cells, or a run of blocks that is one cell. Division then finds an
//! object from the address of any of its bytes.

use std::ops::Range;

use super::{BLOCK, BlockState, Memory};
use crate::Word;

const SMALLEST_CELL: usize = 32;
/// Cell sizes go 32, 48, 64, 96 and so on, up to half a block.
const CLASSES: usize = 2 * (BLOCK / 2 / SMALLEST_CELL).ilog2() as usize + 1;

fn cell_size(class: usize) -> usize {
    (SMALLEST_CELL + class % 2 * SMALLEST_CELL / 2) << (class / 2)
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Free,
    Used,
    Marked,
}

struct Span {
    start: usize,
    cell_size: usize,
    class: Option<usize>,
    /// The cells that have ever been handed out.
    cells: Vec<Cell>,
}

impl Span {
    fn blocks(&self) -> Range<usize> {
        self.start..self.start + self.cell_size.max(BLOCK)
    }

    fn count(&self, state: Cell) -> usize {
        self.addresses(state).count()
    }

    fn addresses(&self, state: Cell) -> impl Iterator<Item = usize> {
        let matching = self
            .cells
            .iter()
            .enumerate()
            .filter(move |&(_, &cell)| cell == state);
        matching.map(|(index, _)| self.start + index * self.cell_size)
    }
}

pub(crate) struct Pinned {
    heap_start: usize,
    /// The spans of the annex come last.
    spans: Vec<Span>,
    old_spans: usize,
    /// For each block of the heap, the index of its span.
    owners: Vec<Option<u32>>,
    /// For each class, cells that are ready to be handed out: old ones, and young ones.
    free: [[Vec<usize>; CLASSES]; 2],
    annex: Range<usize>,
    /// The end of the annex's spans.
    annex_filled: usize,
    /// Between collections, the old objects allocated since the last; during one, those left to scan.
    unscanned: Vec<usize>,
    /// The addresses in which the collection in progress keeps only what it marks.
    marking: Range<usize>,
    size: usize,
}

fn class_of(bytes: usize) -> Option<usize> {
    (0..CLASSES).find(|&class| cell_size(class) >= bytes)
}

impl Pinned {
    pub fn new(memory: &Memory) -> Pinned {
        Pinned {
            heap_start: memory.range().start,
            spans: Vec::new(),
            old_spans: 0,
            owners: Vec::new(),
            free: Default::default(),
            annex: 0..0,
            annex_filled: 0,
            unscanned: Vec::new(),
            marking: 0..0,
            size: 0,
        }
    }

    /// The bytes in cells that are in use.
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub fn annex(&self) -> Range<usize> {
        self.annex.clone()
    }

    /// Takes over blocks that are in the young generation until the next collection.
    pub fn open_annex(&mut self, blocks: Range<usize>) {
        self.annex_filled = blocks.start;
        self.annex = blocks;
    }

    pub fn fits_in_annex(&self, bytes: usize) -> bool {
        bytes <= self.annex.end - self.annex_filled
            || class_of(bytes).is_some_and(|class| !self.free[1][class].is_empty())
    }

    /// Allocates an object, which if `young` must fit in the annex.
    pub fn allocate(
        &mut self,
        memory: &mut Memory,
        bytes: usize,
        young: bool,
    ) -> Option<*mut Word> {
        let (class, age) = (class_of(bytes), usize::from(young));
        let object = match class.and_then(|class| self.free[age][class].pop()) {
            Some(object) => object,
            None => self.add_span(memory, class, bytes, young)?,
        };
        let (span, index) = self.locate(object)?;
        let span = &mut self.spans[span];
        if index == span.cells.len() {
            // A span's cells are opened one by one, so that a new span costs almost nothing.
            span.cells.push(Cell::Free);
            if let Some(class) = class
                && (index + 2) * span.cell_size <= BLOCK
            {
                self.free[age][class].push(object + span.cell_size);
            }
        }
        span.cells[index] = Cell::Used;
        self.size += span.cell_size;
        if !young {
            self.unscanned.push(object);
        }
        Some(object as *mut Word)
    }

    /// Starts a collection. Of the objects that it covers, only marked ones are scanned and kept.
    pub fn begin_marking(&mut self, major: bool) {
        self.marking = self.annex();
        if major {
            self.unscanned.clear();
            self.marking = 0..usize::MAX;
        }
    }

    /// Marks the object around `address`, and returns it if it was not marked before.
    #[inline]
    pub fn mark(&mut self, address: usize) -> Option<usize> {
        let (span, index) = self
            .locate(address)
            .filter(|_| self.marking.contains(&address))?;
        let span = &mut self.spans[span];
        *span
            .cells
            .get_mut(index)
            .filter(|cell| **cell == Cell::Used)? = Cell::Marked;
        let object = span.start + index * span.cell_size;
        self.unscanned.push(object);
        Some(object)
    }

    /// Has the collection in progress scan an object that is outside the heap.
    pub fn scan_later(&mut self, object: *mut Word) {
        self.unscanned.push(object as usize);
    }

    pub fn next_unscanned(&mut self) -> Option<*mut Word> {
        self.unscanned.pop().map(|object| object as *mut Word)
    }

    pub fn survives(&self, address: usize) -> bool {
        !self.marking.contains(&address) || self.cell(address) == Some(Cell::Marked)
    }

    /// Whether `address` is in a span, but in no object.
    pub fn is_freed(&self, address: usize) -> bool {
        self.locate(address).is_some() && self.cell(address).is_none_or(|cell| cell == Cell::Free)
    }

    /// Frees the objects that were not marked, the spans that this leaves empty, and the rest of
    /// the annex.
    pub fn sweep(&mut self, memory: &mut Memory, major: bool) {
        self.marking = 0..0;
        if !self.annex.is_empty() {
            memory.free(self.annex_filled..self.annex.end);
            self.open_annex(0..0);
        }
        let unswept = &mut self.free[usize::from(!major)..];
        unswept.iter_mut().flatten().for_each(Vec::clear);
        if major {
            (self.size, self.old_spans) = (0, 0);
        }
        for mut span in self.spans.split_off(self.old_spans) {
            let (live, dead) = (span.count(Cell::Marked), span.count(Cell::Used));
            if !major {
                self.size -= (live + dead) * span.cell_size;
            }
            if live == 0 {
                self.set_owner(span.blocks(), None);
                let first_words = span.addresses(Cell::Used).map(|object| object..object + 1);
                memory.leave(span.blocks(), first_words.collect());
                continue;
            }
            for cell in &mut span.cells {
                *cell = if *cell == Cell::Marked {
                    Cell::Used
                } else {
                    Cell::Free
                };
            }
            if let Some(class) = span.class {
                if (span.cells.len() + 1) * span.cell_size <= BLOCK {
                    self.free[0][class].push(span.start + span.cells.len() * span.cell_size);
                }
                self.free[0][class].extend(span.addresses(Cell::Free));
            }
            // While objects are allocated young, the rest of a promoted span goes unused.
            self.size += if major {
                live * span.cell_size
            } else {
                span.blocks().len()
            };
            self.set_owner(span.blocks(), Some(self.spans.len()));
            self.spans.push(span);
        }
        self.old_spans = self.spans.len();
    }

    /// Every object, between collections.
    pub fn objects(&self) -> impl Iterator<Item = usize> {
        self.spans
            .iter()
            .flat_map(|span| span.addresses(Cell::Used))
    }

    /// The objects allocated outside the annex since the last collection.
    pub fn new_objects(&self) -> &[usize] {
        &self.unscanned
    }

    fn add_span(
        &mut self,
        memory: &mut Memory,
        class: Option<usize>,
        bytes: usize,
        young: bool,
    ) -> Option<usize> {
        let blocks = if young {
            let blocks = self.annex_filled..self.annex_filled + bytes.next_multiple_of(BLOCK);
            self.annex_filled = blocks.end;
            memory.set_state(blocks.clone(), BlockState::Pinned);
            blocks
        } else {
            memory.take_as(bytes.div_ceil(BLOCK), BlockState::Pinned)?
        };
        let last = self.spans.len();
        self.spans.push(Span {
            start: blocks.start,
            cell_size: class.map_or(blocks.len(), cell_size),
            class,
            cells: Vec::new(),
        });
        let index = if young { last } else { self.old_spans };
        self.old_spans += usize::from(!young);
        self.spans.swap(index, last);
        for index in [index, last] {
            self.set_owner(self.spans[index].blocks(), Some(index));
        }
        Some(blocks.start)
    }

    fn set_owner(&mut self, blocks: Range<usize>, span: Option<usize>) {
        let [first, end] = [blocks.start, blocks.end].map(|it| (it - self.heap_start) / BLOCK);
        self.owners.resize(self.owners.len().max(end), None);
        self.owners[first..end].fill(span.map(|index| index as u32));
    }

    /// The index of the span around `address`, and of the cell within it.
    #[inline]
    fn locate(&self, address: usize) -> Option<(usize, usize)> {
        let index = (*self
            .owners
            .get(address.wrapping_sub(self.heap_start) / BLOCK)?)? as usize;
        let span = &self.spans[index];
        Some((index, (address - span.start) / span.cell_size))
    }

    fn cell(&self, address: usize) -> Option<Cell> {
        let (span, index) = self.locate(address)?;
        self.spans[span].cells.get(index).copied()
    }
}
