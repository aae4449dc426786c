//! References filed by hash. Entries are never removed: a collection makes a new table.

use crate::Word;

/// Open addressing, at most half full. No reference is zero, which marks an empty place.
#[derive(Default)]
pub(super) struct Interned {
    places: Vec<(u64, Word)>,
    len: usize,
}

impl Interned {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn entries(&self) -> impl Iterator<Item = (u64, Word)> {
        self.places.iter().copied().filter(|entry| entry.1 != 0)
    }

    #[inline]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(Word) -> bool) -> Option<Word> {
        let mask = self.places.len().checked_sub(1)?;
        let run = (hash as usize & mask..).map(|index| self.places[index & mask]);
        let mut run = run.take_while(|entry| entry.1 != 0);
        Some(run.find(|entry| entry.0 == hash && matches(entry.1))?.1)
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if 2 * (self.len + more) > self.places.len() {
            self.grow(2 * (self.len + more));
        }
    }

    #[cold]
    fn grow(&mut self, size: usize) {
        let places = vec![(0, 0); size.next_power_of_two()];
        let old = std::mem::replace(self, Interned { places, len: 0 });
        old.entries().for_each(|entry| self.put(entry));
    }

    #[inline]
    pub fn extend(&mut self, entries: &[(u64, Word)]) {
        self.reserve(entries.len());
        entries.iter().for_each(|&entry| self.put(entry));
    }

    #[inline]
    fn put(&mut self, entry: (u64, Word)) {
        let mask = self.places.len() - 1;
        let mut index = entry.0 as usize & mask;
        while self.places[index].1 != 0 {
            index = (index + 1) & mask;
        }
        self.places[index] = entry;
        self.len += 1;
    }
}
