//! What becomes of a warning, by the command line and by `#pragma GCC diagnostic`.

use rustc_hash::FxHashMap;

use super::{Position, SourceMap};
use crate::options::WarningOptions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Ignored,
    Warning,
    Error,
}

/// Each warning or group that is part of another. A flag for the part overrides one for the whole.
const GROUPS: [(&str, &str); 6] = [
    (
        "all",
        "address format parentheses pointer-sign return-type sizeof-pointer-memaccess switch uninitialized unscanned-root unused",
    ),
    ("extra", "unused-parameter"),
    ("format", "format-extra-args"),
    ("parentheses", "dangling-else"),
    (
        "unused",
        "unused-but-set-variable unused-function unused-label unused-value unused-variable",
    ),
    ("unused-variable", "unused-const-variable"),
];

/// `name`, and the groups that it is in from the innermost out.
fn lineage(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |&name| {
        let group = GROUPS
            .iter()
            .find(|(_, parts)| parts.split(' ').any(|it| it == name));
        group.map(|&(group, _)| group)
    })
}

enum Pragma {
    Set(String, Severity),
    /// Only this many of the earlier pragmas still count.
    Pop(usize),
}

#[derive(Default)]
pub(crate) struct Warnings {
    options: WarningOptions,
    /// In source order.
    pragmas: Vec<(Position, Pragma)>,
    /// The number of pragmas at each `push` that is still open.
    pushed: Vec<usize>,
}

impl Warnings {
    pub(super) fn new(options: WarningOptions) -> Self {
        Self {
            options,
            ..Self::default()
        }
    }

    pub fn set(&mut self, position: Position, name: &str, severity: Severity) {
        self.pragmas
            .push((position, Pragma::Set(name.into(), severity)));
    }

    pub fn push(&mut self) {
        self.pushed.push(self.pragmas.len());
    }

    pub fn pop(&mut self, position: Position) {
        let kept = self.pushed.pop().unwrap_or(0);
        self.pragmas.push((position, Pragma::Pop(kept)));
    }

    /// The warnings and groups that a flag or a pragma turns on, anywhere in the unit.
    pub fn requested(&self) -> impl Iterator<Item = &str> {
        let flags = self.options.is_on.iter().filter(|(_, is_on)| **is_on);
        let pragmas = self.pragmas.iter().filter_map(|(_, pragma)| match pragma {
            Pragma::Set(name, Severity::Warning | Severity::Error) => Some(name),
            _ => None,
        });
        let names = flags.map(|(name, _)| name).chain(pragmas);
        names.map(String::as_str).filter(|_| !self.options.silent)
    }

    pub(super) fn severity(
        &self,
        name: &str,
        is_default: bool,
        position: Position,
        sources: &SourceMap,
    ) -> Severity {
        let options = &self.options;
        if options.silent || sources.in_system_header(position) {
            return Severity::Ignored;
        }
        let names: Vec<_> = lineage(name).collect();
        let order = sources.order(position);
        let mut count = self
            .pragmas
            .partition_point(|(at, _)| sources.order(*at) <= order);
        while let Some((_, pragma)) = self.pragmas[..count].last() {
            count = match pragma {
                Pragma::Set(named, severity) if names.contains(&named.as_str()) => {
                    return *severity;
                }
                Pragma::Set(..) => count - 1,
                Pragma::Pop(kept) => *kept,
            };
        }
        let chosen =
            |flags: &FxHashMap<String, bool>| names.iter().find_map(|&it| flags.get(it).copied());
        // `-Wno-all` takes back only what `-Wall` gave.
        let is_on = if is_default {
            options.is_on.get(name).copied()
        } else {
            chosen(&options.is_on)
        };
        if !is_on.unwrap_or(is_default) {
            Severity::Ignored
        } else if chosen(&options.is_error).unwrap_or(options.all_are_errors) {
            Severity::Error
        } else {
            Severity::Warning
        }
    }
}
