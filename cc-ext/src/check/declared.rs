//! Keeps what scopes declare, for a debugger.

use super::Checker;
use super::scope::{Binding, Entry};
use crate::typed::{Block, Declared, Head, LocalId, Stmt};
use crate::types::Type;

fn listed<'e, 'a: 'e>(
    names: impl Iterator<Item = &'e Entry<'a, Binding>>,
    tags: impl Iterator<Item = &'e Entry<'a, Type>>,
) -> Vec<Declared> {
    let names = names.filter_map(|entry| match entry.value {
        Binding::Local(local) => Some(Declared::Local(local)),
        Binding::Global(global) => Some(Declared::Global(global)),
        Binding::Typedef(ty) => Some(Declared::Type(ty, entry.position)),
        _ => None,
    });
    let tags = tags.map(|entry| Declared::Type(entry.value, entry.position));
    tags.chain(names).collect()
}

/// The tag under which an enumeration without one is listed. Nothing looks it up.
pub(super) const NO_TAG: &str = "";

/// Each nested function lists what its siblings declare, so the lists of a unit grow as their square.
/// This bounds their total length.
const MOST_SURROUNDINGS: usize = 50_000;

impl Checker<'_> {
    /// What the innermost scope has declared so far.
    pub fn declared_here(&self) -> Vec<Declared> {
        if !self.options.debug_info {
            return Vec::new();
        }
        listed(self.names.current().iter(), self.tags.current().iter())
    }

    /// The block whose scope is the innermost.
    pub fn block_of(&self, statements: Vec<Stmt>) -> Block {
        Block {
            statements,
            declared: self.declared_here(),
        }
    }

    /// The head of the function whose parameters have just come into scope.
    pub fn head(&mut self, parameters: Vec<LocalId>, statements: usize) -> Head {
        if !self.options.debug_info {
            return Head::default();
        }
        let tags = self.tags.surrounding().iter();
        let names = self.names.surrounding().iter();
        self.surroundings += names.len() + tags.len();
        let surroundings = (self.surroundings <= MOST_SURROUNDINGS).then(|| {
            listed(
                names.filter(|entry| self.names.is_visible(entry)),
                tags.filter(|entry| entry.name == NO_TAG || self.tags.is_visible(entry)),
            )
        });
        Head {
            parameters,
            statements,
            surroundings,
        }
    }
}
