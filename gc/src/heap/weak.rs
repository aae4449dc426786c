//! Tables that follow objects without keeping them alive: finalisers, identity hashes and interned
//! objects.
//!
//! Each keeps the entries of young objects apart, so that a minor collection looks at no others.

use std::mem::take;

use super::Heap;
use super::interned::Interned;
use crate::hash::{AddressMap, mix};
use crate::{Kind, ObjectModel, Word};

type Finaliser = Box<dyn FnOnce()>;

/// Such objects are small, but hold memory outside the heap. A nursery full of them would hold ten
/// times its size there, and none of that would still be in the cache when it was used again.
const MOST_YOUNG_FINALISERS: usize = 4096;

#[derive(Default)]
struct Generations<T> {
    young: T,
    old: T,
}

impl<T: Default> Generations<T> {
    fn choose(&mut self, young: bool) -> &mut T {
        if young {
            &mut self.young
        } else {
            &mut self.old
        }
    }

    /// Takes out the entries that a collection of this kind can affect.
    fn take(&mut self, kind: Kind) -> [T; 2] {
        let old = if kind == Kind::Major {
            take(&mut self.old)
        } else {
            T::default()
        };
        [old, take(&mut self.young)]
    }
}

#[derive(Default)]
pub(super) struct WeakTables {
    finalisers: Generations<Vec<(Word, Finaliser)>>,
    serials: Generations<AddressMap<u64>>,
    last_serial: u64,
    interned: Generations<Interned>,
}

impl WeakTables {
    /// Updates the entries of survivors, drops the others, and returns the finalisers to run.
    pub fn sweep(&mut self, kind: Kind, survivor: impl Fn(Word) -> Option<Word>) -> Vec<Finaliser> {
        for table in self.serials.take(kind) {
            let follow = |(reference, serial)| Some((survivor(reference)?, serial));
            let survivors: Vec<_> = table.into_iter().filter_map(follow).collect();
            self.serials.old.reserve(survivors.len());
            self.serials.old.extend(survivors);
        }

        let expected = self.interned.young.len();
        for table in self.interned.take(kind) {
            let follow = |(hash, reference)| Some((hash, survivor(reference)?));
            let survivors: Vec<_> = table.entries().filter_map(follow).collect();
            self.interned.old.extend(&survivors);
        }
        self.interned.young.reserve(expected / 2);

        let mut due = Vec::new();
        for (reference, finaliser) in self.finalisers.take(kind).into_iter().flatten() {
            match survivor(reference) {
                Some(moved) => self.finalisers.old.push((moved, finaliser)),
                None => due.push(finaliser),
            }
        }
        due
    }

    pub fn finalise_all(&mut self) {
        for (_, finaliser) in self.finalisers.take(Kind::Major).into_iter().flatten() {
            finaliser();
        }
    }
}

impl<M: ObjectModel> Heap<M> {
    /// Runs `finaliser` after the collection that finds `reference`'s object dead, or when the heap
    /// is dropped. The object is gone by then, and the finaliser must not use the heap.
    ///
    /// # Safety
    ///
    /// `reference` is a valid reference.
    pub unsafe fn on_death(&mut self, reference: Word, finaliser: impl FnOnce() + 'static) {
        let young = self.area_ref().is_young(reference);
        self.weak
            .finalisers
            .choose(young)
            .push((reference, Box::new(finaliser)));
        if self.weak.finalisers.young.len() == MOST_YOUNG_FINALISERS {
            self.request(Kind::Minor);
        }
    }

    /// A hash of an object's identity, which stays the same when the object moves. It depends only
    /// on the order in which objects are first asked about, so runs are repeatable.
    ///
    /// # Safety
    ///
    /// `reference` is a valid reference.
    pub unsafe fn identity_hash(&mut self, reference: Word) -> u64 {
        // SAFETY: the caller's promise.
        mix(unsafe { self.serial_number(reference) })
    }

    /// The number from which [`identity_hash`](Self::identity_hash) is made. Objects get
    /// consecutive ones as they are first asked about.
    ///
    /// # Safety
    ///
    /// `reference` is a valid reference.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn serial_number(&mut self, reference: Word) -> u64 {
        let young = self.area_ref().is_young(reference);
        let WeakTables {
            serials,
            last_serial,
            ..
        } = &mut self.weak;
        *serials.choose(young).entry(reference).or_insert_with(|| {
            *last_serial += 1;
            *last_serial
        })
    }

    /// Files `reference` under `hash` for as long as its object lives, as a symbol table does.
    ///
    /// # Safety
    ///
    /// `reference` is a valid reference.
    #[doc(hidden)]
    pub unsafe fn intern(&mut self, hash: u64, reference: Word) {
        let young = self.area_ref().is_young(reference);
        let table = self.weak.interned.choose(young);
        table.extend(&[(mix(hash), reference)]);
    }

    /// An object filed under `hash` that `matches`.
    #[doc(hidden)]
    pub fn find_interned(&self, hash: u64, mut matches: impl FnMut(Word) -> bool) -> Option<Word> {
        let Generations { young, old } = &self.weak.interned;
        let hash = mix(hash);
        (old.find(hash, &mut matches)).or_else(|| young.find(hash, matches))
    }
}
