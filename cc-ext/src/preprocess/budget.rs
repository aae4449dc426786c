//! What macro expansion may cost.
//!
//! Libraries of generic code pass hundreds of tokens through macros for each one that comes out, so
//! memory and time have limits of their own. A token is *held* while it lies in an argument, a
//! replacement or the output, and is *handled* each time that it is copied. The source map's record
//! of a copied token is dropped when the outermost use ends, unless the output needs it.

use rustc_hash::FxHashSet;

use super::token::Token;
use super::{Fatal, Preprocessor};
use crate::diagnostics::Position;
use crate::limits;

/// Fewer records than this are not worth a look, until more have come.
const LEAST_RECORDS_TO_DROP: usize = 4096;

#[derive(Default)]
pub(super) struct Budget<'a> {
    /// The tokens in arguments and in replacements that are being built.
    pub held: usize,
    /// The macro use in the file, or the directive, that everything pending came from.
    outermost: Position,
    unit: Cost,
    /// The unit's cost when that use began.
    before_use: Cost,
    /// What `#` and `##` have made. The same few names are pasted again and again.
    spellings: FxHashSet<&'a str>,
    /// The source map's records below this stay where they are.
    settled_records: usize,
    /// The output below this has only such records.
    settled_output: usize,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    handled: usize,
    /// What lasts as long as the unit: the output, and new spellings.
    kept: usize,
    records: usize,
}

/// How many tokens these count as. A long string costs little here, but much when it is decoded.
pub(super) fn weight(tokens: &[Token]) -> usize {
    tokens.iter().map(|token| 1 + token.text.len() / 32).sum()
}

impl<'a> Preprocessor<'a, '_> {
    /// Starts the account of an outermost use.
    pub(super) fn begin_use(&mut self, position: Position) {
        let budget = &mut self.budget;
        budget.unit.records = self.diagnostics.sources.expansion_count();
        (budget.outermost, budget.before_use) = (position, budget.unit);
    }

    /// Counts tokens that have been copied, and are held.
    pub(super) fn hold(&mut self, tokens: usize) -> Result<(), Fatal> {
        self.budget.held += tokens;
        self.budget.unit.handled += tokens;
        self.check_budget()
    }

    /// Counts tokens that a macro has put in the output, or in something else that lasts.
    pub(super) fn keep(&mut self, tokens: usize) -> Result<(), Fatal> {
        self.budget.unit.kept += tokens;
        self.check_budget()
    }

    /// Keeps a new spelling. Its bytes count as tokens, since they too can double at each step.
    pub(super) fn spelled(&mut self, text: &str) -> Result<&'a str, Fatal> {
        self.budget.unit.handled += text.len() / 4;
        if let Some(known) = self.budget.spellings.get(text) {
            return Ok(known);
        }
        self.keep(1 + text.len() / 4)?;
        let text = self.arena.alloc_str(text);
        self.budget.spellings.insert(text);
        Ok(text)
    }

    fn check_budget(&mut self) -> Result<(), Fatal> {
        const USE: &str = "the expansion of this macro";
        const UNIT: &str = "the expansion of this file's macros";
        let (unit, before_use) = (self.budget.unit, self.budget.before_use);
        let held = self.budget.held + self.expansion.pending_count() + unit.kept - before_use.kept;
        let records = self.diagnostics.sources.expansion_count();
        let new_records = records.saturating_sub(before_use.records);
        let (whose, verb, limit) = if held > limits::MACRO_USE_HELD {
            (USE, "holds", limits::MACRO_USE_HELD)
        } else if new_records > limits::MACRO_USE_COPIED {
            (USE, "copies from definitions", limits::MACRO_USE_COPIED)
        } else if unit.handled - before_use.handled > limits::MACRO_USE_HANDLED {
            (USE, "handles", limits::MACRO_USE_HANDLED)
        } else if unit.kept > limits::UNIT_TOKENS {
            (UNIT, "comes to", limits::UNIT_TOKENS)
        } else if records > limits::UNIT_COPIED {
            (UNIT, "keeps track of", limits::UNIT_COPIED)
        } else if unit.handled > limits::UNIT_HANDLED {
            (UNIT, "handles", limits::UNIT_HANDLED)
        } else {
            return Ok(());
        };
        let message = format!("{whose} {verb} more than {limit} tokens");
        Err(self.fatal(self.budget.outermost, message))
    }

    /// Drops the records that the output does not need. No other token from a macro may be about.
    pub(super) fn drop_unused_records(&mut self) {
        let (sources, budget) = (&mut self.diagnostics.sources, &self.budget);
        if sources.expansion_count() - budget.settled_records >= LEAST_RECORDS_TO_DROP {
            let output = &mut self.output[budget.settled_output..];
            sources.retain_expansions(budget.settled_records, output, |token| &mut token.position);
            self.budget.outermost = Position::NONE;
            self.settle_records();
        }
    }

    /// Keeps all the records so far, since something other than the output may refer to them.
    pub(super) fn settle_records(&mut self) {
        self.budget.settled_records = self.diagnostics.sources.expansion_count();
        self.budget.settled_output = self.output.len();
    }
}
