//! The limit on pending calls, which turns a runaway recursion into a prompt error.
//!
//! Frames are weighed as they move to the heap, so calls pay nothing for it. A frame weighs its
//! words, but at least `CALL_WEIGHT`: the limit bounds both the calls and their memory.

use rustc_hash::FxHashMap;

use super::Machine;
use crate::heap::layout::CALL_WEIGHT;
use crate::heap::{Error, ErrorKind, Result, Value};
use crate::machine::code::{Code, Origin};

pub(crate) const DEFAULT_RECURSION_LIMIT: usize = 16_000_000;

/// Handlers run on top of the recursion. They may add this weight before the error is raised again.
const GRACE: usize = 1 << 21;

/// How often handlers are told of one recursion.
const CATCHABLE_GRACES: usize = 3;

/// How many frames are searched for the procedure that recurses.
const SAMPLE: usize = 1000;

/// The procedures of `lib/` whose frames keep a wind, a handler or a continuation alive, and how many
/// calls they count as for that.
const KEEPERS: [(&str, usize); 5] = [
    ("%guard", 4),
    ("%guard-all", 4),
    ("with-exception-handler", 2),
    ("dynamic-wind", 4),
    ("parameterize", 4),
];

/// What a frame of `code` with that many values counts towards the limit.
pub(crate) fn frame_weight(code: &Code, values: usize) -> usize {
    let name = code
        .name
        .as_deref()
        .filter(|_| code.origin != Origin::Program);
    let keeper = KEEPERS.iter().find(|(keeper, _)| Some(*keeper) == name);
    (keeper.map_or(1, |(_, calls)| *calls) * CALL_WEIGHT).max(1 + values)
}

pub(super) fn weight_limit(calls: Option<usize>) -> usize {
    (calls.unwrap_or(DEFAULT_RECURSION_LIMIT)).saturating_mul(CALL_WEIGHT)
}

impl Machine {
    /// Fails if the latest capture has passed the limit, or the end of a grace.
    pub(super) fn allow_depth(&mut self, weight_before: usize) -> Result<()> {
        let limit = self.registers().weight_limit;
        let graces = |weight: usize| weight.saturating_sub(limit).div_ceil(GRACE);
        let begun = graces(self.registers().continuation_weight);
        if begun == graces(weight_before) {
            return Ok(());
        }
        if begun > CATCHABLE_GRACES {
            self.registers_mut().handlers = Value::NIL;
        }
        let calls = limit / CALL_WEIGHT;
        let message = format!("recursion is too deep: the limit is {calls} pending calls");
        Err(self.blame_recursion(Error::new(message, &[]).with_kind(ErrorKind::Runaway)))
    }

    /// Names the procedure that has most of the newest frames, the program's own before any other.
    fn blame_recursion(&self, error: Error) -> Error {
        let mut sites = self.newest_sites(SAMPLE);
        sites.retain(|site| site.code().origin != Origin::Internal && site.code().name.is_some());
        let mut counts = FxHashMap::<_, usize>::default();
        for site in &sites {
            *counts.entry(site.head.code).or_default() += 1;
        }
        let culprit = sites.iter().max_by_key(|site| {
            let count = counts[&site.head.code];
            (count > 1 && site.code().origin == Origin::Program, count)
        });
        let Some(site) = culprit else {
            return error;
        };
        let name = site.code().name.as_deref().unwrap_or_default();
        error.with_who(name.to_owned()).at(site.position())
    }
}
