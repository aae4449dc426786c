//! A profile as a table of the procedures that took most.

use std::fmt::Write;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::Profile;

const TABLE_ROWS: usize = 25;

#[derive(Clone, Copy, Default)]
struct Row {
    own: Duration,
    total: Duration,
    bytes: u64,
}

impl Profile {
    /// The procedures that took most, a line each, and a line of totals.
    pub(crate) fn table(&self) -> String {
        let mut rows = vec![Row::default(); self.procedures.len()];
        let mut all = Row::default();
        for (stack, cost) in &self.costs {
            for &procedure in FxHashSet::from_iter(stack) {
                rows[procedure as usize].total += cost.time;
            }
            let newest = stack.last().map_or(0, |&newest| newest as usize);
            for row in [&mut rows[newest], &mut all] {
                row.own += cost.time;
                row.bytes += cost.bytes;
            }
        }
        let percent = |time: Duration| 100.0 * time.as_secs_f64() / all.own.as_secs_f64().max(1e-9);
        let mut rows = Vec::from_iter(rows.into_iter().zip(&self.procedures));
        rows.retain(|(row, _)| percent(row.total) >= 0.5 || row.bytes * 100 > all.bytes);
        rows.sort_by_key(|(row, _)| std::cmp::Reverse((row.own, row.total)));
        let mut text = "   own   total  allocated  procedure\n".to_owned();
        for (row, name) in rows.iter().take(TABLE_ROWS) {
            let (own, total) = (percent(row.own), percent(row.total));
            // What is still in the nursery is shared out as the rest was.
            let bytes = match all.bytes as f64 {
                0.0 => "-".into(),
                charged => size((row.bytes as f64 / charged * self.allocated as f64) as u64),
            };
            _ = writeln!(text, "{own:5.1}%  {total:5.1}%  {bytes:>9}  {name}");
        }
        if rows.len() > TABLE_ROWS {
            _ = writeln!(text, "... and {} more", rows.len() - TABLE_ROWS);
        }
        let (seconds, samples, bytes) = (all.own.as_secs_f64(), self.samples, size(self.allocated));
        text + &format!("{seconds:.3} s of CPU time in {samples} samples; {bytes} allocated\n")
    }
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}
