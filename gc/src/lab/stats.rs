//! Running counts, and the distribution of pauses in constant space.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::record::Record;

/// Pauses are remembered to this many significant bits, which is within one part in 32.
const PAUSE_BITS: u32 = 6;

/// What a heap has done so far. It displays as one `name: value` line for each entry.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Collections of either kind.
    pub collections: u64,
    /// Collections of the whole heap.
    pub major_collections: u64,
    /// Continuations that the client captured.
    #[doc(hidden)]
    pub captures: u64,
    /// Collections that `--gc-verify` checked.
    pub verified: u64,
    /// Bytes allocated.
    pub bytes_allocated: u64,
    /// Bytes that collections copied.
    pub bytes_copied: u64,
    /// Frames that the client walked.
    #[doc(hidden)]
    pub frames_walked: u64,
    /// Bytes in use after the last collection.
    pub bytes_in_use: u64,
    /// The most bytes in use after any major collection.
    pub peak_live: u64,
    /// The most memory that the heap has held.
    pub peak_heap: u64,
    /// Time spent in collections.
    pub time: Duration,
    /// Processor time spent in collections.
    pub cpu_time: Duration,
    /// The number of pauses of each length in nanoseconds, rounded down.
    pauses: BTreeMap<u64, u64>,
    longest_pause: Duration,
}

impl Stats {
    pub(super) fn add(&mut self, record: &Record, peak: usize) {
        self.bytes_copied += record.copied as u64;
        self.bytes_in_use = record.size_after as u64;
        if record.major {
            self.peak_live = self.peak_live.max(self.bytes_in_use);
        }
        self.peak_heap = self.peak_heap.max(peak as u64);
        self.time += record.pause;
        self.longest_pause = self.longest_pause.max(record.pause);
        let nanoseconds = record.pause.as_nanos() as u64;
        let dropped = (u64::BITS - nanoseconds.leading_zeros()).saturating_sub(PAUSE_BITS);
        *self
            .pauses
            .entry(nanoseconds >> dropped << dropped)
            .or_default() += 1;
    }

    /// The pause that `percent` of all pauses do not exceed, to within about 3%.
    pub fn pause(&self, percent: u64) -> Duration {
        let rank = (self.pauses.values().sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        let found = self.pauses.iter().find(|&(_, count)| {
            seen += count;
            seen >= rank
        });
        found.map_or(Duration::ZERO, |(&nanoseconds, _)| {
            Duration::from_nanos(nanoseconds)
        })
    }

    /// Every figure with its name. Times are in microseconds.
    pub fn entries(&self) -> Vec<(&'static str, u64)> {
        let micros = |time: Duration| time.as_micros() as u64;
        vec![
            ("collections", self.collections),
            ("major", self.major_collections),
            ("captures", self.captures),
            ("verified", self.verified),
            ("bytes-allocated", self.bytes_allocated),
            ("bytes-copied", self.bytes_copied),
            ("bytes-in-use", self.bytes_in_use),
            ("peak-live-bytes", self.peak_live),
            ("peak-heap-bytes", self.peak_heap),
            ("frames-walked", self.frames_walked),
            ("collector-cpu-us", micros(self.cpu_time)),
            ("pause-total-us", micros(self.time)),
            ("pause-p50-us", micros(self.pause(50))),
            ("pause-p90-us", micros(self.pause(90))),
            ("pause-p99-us", micros(self.pause(99))),
            ("pause-max-us", micros(self.longest_pause)),
        ]
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(name, value): (&str, u64)| format!("{}: {value}", name.replace('-', " "));
        f.write_str(
            &self
                .entries()
                .into_iter()
                .map(line)
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_close_to_the_true_ones() {
        let mut stats = Stats::default();
        assert_eq!(stats.pause(50), Duration::ZERO);
        for micros in 1..=1000 {
            stats.add(
                &Record {
                    pause: Duration::from_micros(micros),
                    ..Record::default()
                },
                0,
            );
        }
        assert!((484..=500).contains(&stats.pause(50).as_micros()));
        assert!((959..=990).contains(&stats.pause(99).as_micros()));
    }
}
