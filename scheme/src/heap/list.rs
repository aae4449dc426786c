//! Walks along a list that may be improper or circular.

use super::{Error, Pair, Result, Value};

/// Short lists never pay for a mispredicted branch.
const FIRST_MILESTONE: usize = 64;

/// The pairs of a list, ending early if it is circular (Brent's method).
pub(crate) struct Pairs {
    pub(crate) rest: Value,
    milestone: Value,
    pub(crate) count: usize,
    /// The count at the next milestone.
    due: usize,
}

/// Marks a branch as seldom taken, so that it stays a branch and is not made conditional moves.
#[cold]
fn seldom() {}

#[inline]
pub(crate) fn pairs(list: Value) -> Pairs {
    Pairs {
        rest: list,
        milestone: Value::NIL,
        count: 0,
        due: FIRST_MILESTONE,
    }
}

impl Iterator for Pairs {
    type Item = Pair;

    #[inline]
    fn next(&mut self) -> Option<Pair> {
        let pair = self
            .rest
            .as_pair()
            .filter(|_| self.rest != self.milestone)?;
        self.count += 1;
        if self.count == self.due {
            seldom();
            (self.milestone, self.due) = (self.rest, 2 * self.due);
        }
        self.rest = pair.cdr();
        Some(pair)
    }
}

impl Pairs {
    /// Each is twice as far as the one before.
    #[inline]
    pub(crate) fn is_at_milestone(&self) -> bool {
        self.count.is_multiple_of(FIRST_MILESTONE) && self.count.is_power_of_two()
    }

    /// After the last pair: fails unless `list` was proper.
    #[inline]
    pub(crate) fn finish(&self, list: Value) -> Result<()> {
        if self.rest.is_nil() {
            Ok(())
        } else {
            Err(Error::expected("a list", list))
        }
    }
}

impl Value {
    /// The number of pairs and the final cdr, unless the list is circular.
    #[inline]
    pub(crate) fn measure(self) -> Option<(usize, Value)> {
        let mut walk = pairs(self);
        while walk.next().is_some() {}
        walk.rest
            .as_pair()
            .is_none()
            .then_some((walk.count, walk.rest))
    }

    /// The elements of a proper list; `None` for any other value, a circular list included.
    pub(crate) fn list_to_vec(self) -> Option<Vec<Value>> {
        let mut walk = pairs(self);
        let items = walk.by_ref().map(Pair::car).collect();
        walk.rest.is_nil().then_some(items)
    }
}
