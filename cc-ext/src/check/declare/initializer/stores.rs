//! The flat list of stores that an initialiser comes to, in which a later part may override an
//! earlier one (C11 6.7.9p19).

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::typed::{Initializer, InitializerItem};
use crate::types::{BitField, RecordId};

/// A range of bits within the object.
pub(super) type Span = Range<u128>;

pub(super) fn span(offset: u64, size: u64, bits: Option<BitField>) -> Span {
    let start = u128::from(offset) * 8 + bits.map_or(0, |bits| bits.shift.into());
    start..start + bits.map_or(u128::from(size) * 8, |bits| bits.width.into())
}

#[derive(Default)]
pub(super) struct Stores {
    /// `None` where overridden.
    items: Vec<Option<(Span, InitializerItem)>>,
    /// The end of the furthest store. Anything beyond it overrides nothing, which is the usual case.
    end: u128,
    /// The start and the number of each of the first `indexed` items. It is filled in only when
    /// something arrives out of order.
    index: BTreeSet<(u128, usize)>,
    indexed: usize,
    /// For the union at an offset, the member that is being initialised.
    active_members: FxHashMap<(u64, RecordId), usize>,
}

impl Stores {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn get_mut(&mut self, number: usize) -> Option<&mut InitializerItem> {
        self.items[number].as_mut().map(|(_, item)| item)
    }

    pub fn push(&mut self, item: InitializerItem, size: u64) {
        let span = span(item.offset, size, item.bits);
        self.clear(span.clone());
        self.end = self.end.max(span.end);
        self.items.push(Some((span, item)));
    }

    /// Forgets the stores that lie within `span`.
    pub fn clear(&mut self, span: Span) {
        if span.start >= self.end {
            return;
        }
        let new = self.items.iter().enumerate().skip(self.indexed);
        self.index
            .extend(new.filter_map(|(number, item)| Some((item.as_ref()?.0.start, number))));
        self.indexed = self.items.len();
        let starting_within: Vec<_> = self
            .index
            .range((span.start, 0)..(span.end, 0))
            .copied()
            .collect();
        for key in starting_within {
            if self.items[key.1]
                .take_if(|(stored, _)| stored.end <= span.end)
                .is_some()
            {
                self.index.remove(&key);
            }
        }
    }

    /// Notes which member of a union is being initialised, and forgets any other.
    pub fn choose_member(&mut self, union: RecordId, offset: u64, size: u64, member: usize) {
        if self
            .active_members
            .insert((offset, union), member)
            .is_some_and(|earlier| earlier != member)
        {
            self.clear(span(offset, size, None));
        }
    }

    pub fn finish(self, size: u64) -> Initializer {
        let covered: u128 = self
            .items
            .iter()
            .flatten()
            .map(|(span, _)| span.end - span.start)
            .sum();
        let items: Vec<_> = self
            .items
            .into_iter()
            .flatten()
            .map(|(_, item)| item)
            .collect();
        let is_exact = self.indexed == 0
            && covered == u128::from(size) * 8
            && items.iter().all(|item| item.bits.is_none());
        Initializer {
            zero_first: !is_exact,
            items,
        }
    }
}
