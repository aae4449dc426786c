//! The place in a program at which a macro's code is running.
//!
//! That code asks what identifiers mean there, so the expander lends its scopes to the machine's
//! state for as long as the code runs. Code that runs at any other time sees only the top level.

use super::extensions::Property;
use super::identifier::{Identifier, Mark};
use super::namespace::NamespaceId;
use super::scope::{Context, Resolved, Scopes};
use super::syntax::Syntax;
use super::{Expander, HasState, Machine};
use crate::source::Position;

pub(super) struct Site {
    scopes: Scopes,
    context: Context,
    /// For what the code inserts.
    mark: Mark,
    position: Position,
}

impl Expander<'_> {
    /// Runs `inner`, which may run Scheme but not expand, with `form` as the site.
    pub(super) fn at_site<T>(&mut self, form: &Syntax, inner: impl FnOnce(&mut Self) -> T) -> T {
        let site = Site {
            scopes: std::mem::take(&mut self.scopes),
            context: self.context,
            mark: Mark::default(),
            position: form.position,
        };
        self.vm.expander_mut().sites.push(site);
        let result = inner(self);
        let site = self.vm.expander_mut().sites.pop();
        self.scopes = site.expect("it was pushed").scopes;
        result
    }
}

fn innermost(vm: &Machine) -> Option<&Site> {
    vm.expander().sites.last()
}

pub(super) fn mark(vm: &Machine) -> Mark {
    innermost(vm).map_or_else(Mark::default, |site| site.mark.clone())
}

pub(super) fn context(vm: &Machine) -> Context {
    let top_level = Context {
        namespace: NamespaceId::PROGRAM,
        level: 0,
    };
    innermost(vm).map_or(top_level, |site| site.context)
}

pub(super) fn position(vm: &Machine) -> Position {
    innermost(vm).map_or(Position::UNKNOWN, |site| site.position)
}

/// Those of the open scopes, oldest first.
pub(super) fn properties(vm: &Machine) -> &[Property] {
    innermost(vm).map_or(&[], |site| &site.scopes.properties)
}

pub(super) fn resolve(vm: &Machine, name: &Identifier, context: Context) -> Resolved {
    let namespaces = &vm.expander().namespaces;
    match innermost(vm) {
        Some(site) => (site.scopes).resolve(namespaces, name, context),
        None => Scopes::default().resolve(namespaces, name, context),
    }
}
