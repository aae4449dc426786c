//! The items of a list or a vector of syntax.
//!
//! A long list may share its end with another, so that a macro takes `(x . rest)` apart and puts it
//! together in constant time. Such a list is copied to one slice only when that is asked for.

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::rc::Rc;

use super::footprint;
use super::syntax::{Elements, Syntax};

/// The number of items that exist in what one machine has read or its templates have built: a
/// measure of memory.
#[derive(Clone, Default)]
pub(super) struct Tally(Rc<Cell<usize>>);

impl Tally {
    pub(super) fn get(&self) -> usize {
        self.0.get()
    }
}

/// A list from one of its own items on.
#[derive(Clone)]
pub(super) struct Suffix {
    pub(super) list: Rc<Elements>,
    start: usize,
}

impl Suffix {
    /// What follows `count` items, of which the list has more.
    pub(super) fn of(mut list: &Rc<Elements>, mut count: usize) -> Suffix {
        while let Some(shared) = list.items.suffix()
            && let Some(beyond) = count.checked_sub(list.items.own.len())
        {
            (list, count) = (&shared.list, shared.start + beyond);
        }
        Suffix {
            list: list.clone(),
            start: count,
        }
    }
}

pub(super) struct Items {
    own: Box<[Syntax]>,
    /// Few lists have one, and a large program has a hundred thousand lists.
    sharing: Option<Box<Sharing>>,
    tally: OnceCell<Tally>,
}

/// The items after a list's own.
struct Sharing {
    suffix: Suffix,
    /// That of the whole list.
    length: usize,
    joined: OnceCell<Vec<Syntax>>,
}

impl Items {
    pub(super) fn new(own: Vec<Syntax>, shared: Option<Suffix>) -> Items {
        let sharing = shared.map(|suffix| Sharing {
            length: own.len() + suffix.list.items.len() - suffix.start,
            suffix,
            joined: OnceCell::new(),
        });
        let items = Items {
            own: own.into(),
            sharing: sharing.map(Box::new),
            tally: OnceCell::new(),
        };
        footprint::grow(items.bytes());
        items
    }

    pub(super) fn len(&self) -> usize {
        (self.sharing.as_ref()).map_or(self.own.len(), |sharing| sharing.length)
    }

    fn suffix(&self) -> Option<&Suffix> {
        Some(&self.sharing.as_ref()?.suffix)
    }

    /// The items in order, without a copy.
    pub(super) fn walk(&self) -> impl Iterator<Item = &Syntax> {
        let suffixes = std::iter::successors(self.suffix(), |shared| shared.list.items.suffix());
        (self.own.iter()).chain(suffixes.flat_map(|shared| &shared.list.items.own[shared.start..]))
    }

    /// Counts the items for as long as they exist, unless they are counted already.
    pub(super) fn count_in(&self, tally: &Tally) {
        if self.tally.set(tally.clone()).is_ok() {
            tally.0.set(tally.get() + self.held());
        }
    }

    pub(super) fn tally(&self) -> Option<&Tally> {
        self.tally.get()
    }

    fn held(&self) -> usize {
        let joined = self.sharing.as_ref().and_then(|it| it.joined.get());
        self.own.len() + joined.map_or(0, Vec::len)
    }

    /// With the list that has them.
    fn bytes(&self) -> usize {
        let sharing = self.sharing.as_deref().map_or(0, size_of_val);
        footprint::COUNTS + size_of::<Elements>() + sharing + self.held() * size_of::<Syntax>()
    }

    /// Gives up the shared end, as a step of dropping. Its copy goes too.
    fn unshare(&mut self) -> Option<Suffix> {
        self.sharing.as_ref()?;
        let (held, bytes) = (self.held(), self.bytes());
        let sharing = self.sharing.take()?;
        footprint::shrink(bytes - self.bytes());
        if let Some(tally) = self.tally() {
            tally.0.set(tally.get() - (held - self.held()));
        }
        Some(sharing.suffix)
    }
}

impl Deref for Items {
    type Target = [Syntax];

    fn deref(&self) -> &[Syntax] {
        let Some(sharing) = &self.sharing else {
            return &self.own;
        };
        sharing.joined.get_or_init(|| {
            if let Some(tally) = self.tally() {
                tally.0.set(tally.get() + sharing.length);
            }
            footprint::grow(sharing.length * size_of::<Syntax>());
            self.walk().cloned().collect()
        })
    }
}

impl Drop for Items {
    fn drop(&mut self) {
        // A list that was built an item at a time is a chain too long to recurse over.
        let mut next = self.unshare();
        while let Some(mut list) = next.and_then(|suffix| Rc::into_inner(suffix.list)) {
            next = list.items.unshare();
        }
        footprint::shrink(self.bytes());
        if let Some(tally) = self.tally() {
            tally.0.set(tally.get() - self.held());
        }
    }
}
