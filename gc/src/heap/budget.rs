//! When a major collection is due, and when the heap is exhausted.
//!
//! The limit bounds the heap at its fullest, which is at the end of a major collection that has had
//! to copy every object that can move.

/// After a major collection the heap may grow by this many sixteenths of what is live before the
/// next. With the marks and the copies of a sparse few, its peak is under 1.8 times the live data.
const GROWTH_SIXTEENTHS: usize = 8;
/// A small heap may grow by this much, so that major collections are rare. One so small that they
/// cost next to nothing grows only to a multiple of what is live, and stays in the cache.
const LEAST_GROWTH: usize = 32 << 20;
const TINY_GROWTH: usize = 8 << 20;
const TINY_MULTIPLE: usize = 4;
/// The least growth of memory outside the heap, which is slower to come by and may stand for open
/// files.
const LEAST_EXTERNAL_GROWTH: usize = 4 << 20;
/// After exhaustion is reported, the client may allocate this much to deal with it.
const GRACE: u64 = 1 << 20;

/// The bytes that a heap is using.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// The young generation's capacity.
    pub young: usize,
    /// Other objects that move.
    pub old: usize,
    pub pinned: usize,
}

impl Usage {
    fn size(self) -> usize {
        self.young + self.old + self.pinned
    }

    /// The memory needed to collect, if everything survives.
    fn need(self) -> usize {
        2 * (self.young + self.old) + self.pinned
    }
}

pub(super) struct Budget {
    pub limit: usize,
    /// The usage just after the last major collection.
    live: Usage,
    /// The bytes outside the heap that objects have taken since then.
    pub external: usize,
    /// The count of bytes allocated at which exhaustion may be reported again.
    grace_ends: u64,
}

impl Budget {
    pub fn new(limit: usize) -> Budget {
        Budget {
            limit,
            live: Usage::default(),
            external: 0,
            grace_ends: 0,
        }
    }

    fn growth(&self) -> usize {
        (self.live.old + self.live.pinned) / 16 * GROWTH_SIXTEENTHS
    }

    /// The size at which the next major collection is due.
    fn threshold(&self, young: usize) -> usize {
        let live = self.live.old + self.live.pinned;
        let least = live
            .saturating_mul(TINY_MULTIPLE)
            .clamp(TINY_GROWTH, LEAST_GROWTH);
        live + self.growth().max(least + young)
    }

    pub fn major_is_due(&self, usage: Usage, allocated: u64) -> bool {
        usage.size() > self.threshold(usage.young)
            || self.external > self.growth().max(LEAST_EXTERNAL_GROWTH)
            || usage.need() > self.limit && allocated >= self.grace_ends
    }

    /// Whether objects that need `cost` more bytes may be allocated before any collection. What
    /// has come since the last major collection may well be garbage, so it is given some credit.
    pub fn admits(&self, usage: Usage, cost: usize) -> bool {
        self.live.need().saturating_add(cost) <= self.limit
            && usage.need().saturating_add(cost) <= self.limit + self.limit / 4
    }

    /// Notes the outcome of a major collection, and says whether to report exhaustion. A heap that
    /// is nearly full counts as full: it would do little but collect.
    pub fn after_major(&mut self, live: Usage, allocated: u64) -> bool {
        self.live = live;
        self.external = 0;
        let full = live.need() > self.limit - self.limit / 16;
        let exhausted = full && allocated >= self.grace_ends || self.is_hopeless();
        if exhausted {
            self.grace_ends = allocated + GRACE;
        } else if !full {
            self.grace_ends = 0;
        }
        exhausted
    }

    /// Whether the client has kept so much through reports of exhaustion that it gets no more grace.
    pub fn is_hopeless(&self) -> bool {
        self.live.need() > self.limit + self.limit / 2 + 8 * GRACE as usize
    }

    /// The memory that will be needed by the end of the next major collection, if the live data
    /// stays as it is. More than this is given back to the system.
    pub fn worth_keeping(&self, usage: Usage) -> usize {
        // A collector with no young generation copies all that is live.
        let copied = if usage.young == 0 { self.live.old } else { 0 };
        (self.threshold(usage.young) + copied).min(self.limit)
    }

    /// The largest annex for young large objects, and how far into the heap it may lie.
    pub fn annex_bounds(&self) -> (usize, usize) {
        let size = (self.growth().max(LEAST_GROWTH) / 2).min(self.limit / 16);
        (
            size,
            (4 * self.threshold(0).max(LEAST_GROWTH)).min(self.limit),
        )
    }
}
