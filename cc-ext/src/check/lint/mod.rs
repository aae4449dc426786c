//! Warnings about code that is valid but probably wrong, under GCC's names (docs/warnings.md).
//!
//! Nothing here changes the typed tree. The warnings that are on by default look at one node each,
//! or only at functions with nested ones; the others run only if [`Lints::are_on`]. Where it takes
//! more to be sure than is known here, there is no warning.

mod calls;
mod escapes;
mod flow;
mod format;
mod names;
mod operators;
mod statements;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use names::Notes;

use super::{Binding, Checker};
use crate::diagnostics::Position;
use crate::typed::{FunctionId, LabelId, LocalId, Placement};
use crate::types::{EnumId, Kind};

#[derive(Default)]
pub(super) struct Lints<'a> {
    /// Whether any of the optional warnings may be wanted.
    pub are_on: bool,
    /// The operand being checked is never evaluated, so what it would do is of no concern.
    is_unevaluated: bool,
    /// Only for the names that have any.
    notes: FxHashMap<Binding, Notes<'a>>,
    usage: FxHashMap<Binding, names::Usage>,
    /// The nested functions that use a variable from outside them.
    capturing: FxHashSet<FunctionId>,
    /// Those variables.
    pub captured: FxHashSet<LocalId>,
    /// The function types to which some pointer is declared `noreturn`. Types do not say it, so
    /// every pointer to one of them has the benefit of the doubt.
    pub noreturn_types: FxHashSet<Kind>,
    /// The labels that something refers to, or that have an attribute.
    needed_labels: FxHashSet<LabelId>,
    /// The values of the enumerations that a `switch` has been on.
    enumerated: FxHashMap<EnumId, FxHashSet<i128>>,
}

impl Lints<'_> {
    pub fn new(are_on: bool) -> Self {
        Self {
            are_on,
            ..Self::default()
        }
    }
}

impl Checker<'_> {
    /// Reports a warning that is off by default.
    pub fn lint(&mut self, position: Position, name: &str, message: impl AsRef<str>) {
        self.diagnostics.optional_warning(position, name, message);
    }

    /// Runs `check` on an operand, which is never evaluated if `is_skipped`.
    pub fn skipped_if<T>(&mut self, is_skipped: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.lints.is_unevaluated;
        self.lints.is_unevaluated |= is_skipped;
        let result = check(self);
        self.lints.is_unevaluated = outer;
        result
    }

    /// Whether the current function's tree has all that its source has.
    fn is_whole(&self) -> bool {
        self.diagnostics.error_count() == 0
            && self
                .frame
                .function
                .is_none_or(|it| self.functions[it].refusal.is_none())
    }

    /// Looks at the current function, whose body is complete.
    pub fn lint_function(&mut self, function: FunctionId) {
        let is_naked = matches!(self.functions[function].placement,
            Placement::FileScope(global) if self.globals[global].attributes.naked);
        if !self.is_whole() || is_naked {
            return;
        }
        if function.index() + 1 < self.functions.len() {
            self.lint_escapes(function);
        }
        if self.lints.are_on && !self.diagnostics.sources.in_system_header(self.at) {
            self.lint_flow(function);
        }
    }
}
