//! Errors, warnings and notes, and the source positions that they point at.
//!
//! Every stage reports into one [`Diagnostics`] and carries on where it can, so that a run shows
//! several errors. A message is rendered when it is reported; the driver prints the text.

mod render;
mod source_map;
mod warnings;

use rustc_hash::FxHashSet;

pub(crate) use source_map::{Position, SourceMap};
pub(crate) use warnings::Severity;
use warnings::Warnings;

use crate::options::{WarningOptions, is_warning};

/// Errors after this many are counted but not shown.
const MAX_ERRORS_SHOWN: usize = 20;
/// Repeats are not shown, but must still end a compilation that goes round in circles.
const MAX_ERRORS_WITH_REPEATS: usize = 1000;
pub(crate) const MAX_WARNINGS_SHOWN: usize = 100;

/// The sink for one translation unit's messages. It owns the unit's source map.
#[derive(Default)]
pub(crate) struct Diagnostics {
    pub sources: SourceMap,
    pub warnings: Warnings,
    text: String,
    errors: usize,
    distinct_errors: usize,
    /// The errors that are only warnings under `-Werror`.
    promoted: usize,
    warned: usize,
    /// The places and texts of the errors and warnings shown.
    said: FxHashSet<String>,
    /// Whether the latest error or warning was shown. Its notes share its fate.
    showing: bool,
}

impl Diagnostics {
    pub fn new(options: WarningOptions) -> Self {
        Self {
            warnings: Warnings::new(options),
            ..Self::default()
        }
    }

    pub fn error(&mut self, position: Position, message: impl AsRef<str>) {
        let was_full = self.is_full();
        let is_new = !was_full && self.is_new(position, message.as_ref());
        self.errors += 1;
        self.distinct_errors += usize::from(is_new);
        self.showing = is_new && !self.is_full();
        self.show(position, "error", message.as_ref());
        if self.is_full() && !was_full {
            self.text
                .push_str("cc-ext: too many errors; the rest are not shown\n");
        }
    }

    /// Reports the warning that GCC calls `-W<name>`, unless it is off or in a system header.
    pub fn warning(&mut self, position: Position, name: &str, message: impl AsRef<str>) {
        self.report(position, name, true, message.as_ref());
    }

    /// Like [`Self::warning`], for one that is off until it, or a group that it is in, is asked for.
    pub fn optional_warning(&mut self, position: Position, name: &str, message: impl AsRef<str>) {
        self.report(position, name, false, message.as_ref());
    }

    fn report(&mut self, position: Position, name: &str, is_default: bool, message: &str) {
        debug_assert!(is_warning(name), "no flag can name the warning {name}");
        match self
            .warnings
            .severity(name, is_default, position, &self.sources)
        {
            Severity::Ignored => self.showing = false,
            Severity::Error => {
                self.promoted += 1;
                self.error(position, format!("{message} [-Werror={name}]"));
            }
            Severity::Warning if self.warned > MAX_WARNINGS_SHOWN => self.showing = false,
            Severity::Warning if !self.is_new(position, message) => self.showing = false,
            Severity::Warning => {
                self.warned += 1;
                self.showing = !self.is_full() && self.warned <= MAX_WARNINGS_SHOWN;
                self.show(position, "warning", &format!("{message} [-W{name}]"));
                if self.warned == MAX_WARNINGS_SHOWN + 1 {
                    self.text
                        .push_str("cc-ext: too many warnings; the rest are not shown\n");
                }
            }
        }
    }

    /// Adds a note to the latest error or warning.
    pub fn note(&mut self, position: Position, message: impl AsRef<str>) {
        self.show(position, "note", message.as_ref());
    }

    /// Adds a line that is no complaint.
    pub fn remark(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The errors that may have kept a stage from doing its work, which warnings never do.
    pub fn error_count(&self) -> usize {
        self.errors - self.promoted
    }

    /// Whether further errors would not be shown, so that a stage may as well stop.
    pub fn is_full(&self) -> bool {
        self.distinct_errors > MAX_ERRORS_SHOWN || self.errors > MAX_ERRORS_WITH_REPEATS
    }

    /// Takes the text of everything reported so far.
    pub fn take_text(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// A file that is included many times makes each of its complaints only once.
    fn is_new(&mut self, position: Position, message: &str) -> bool {
        let place = self.sources.location(position);
        self.said.insert(format!("{place:?} {message}"))
    }

    fn show(&mut self, position: Position, severity: &str, message: &str) {
        if self.showing {
            render::message(&mut self.text, &self.sources, position, severity, message);
        }
    }
}
