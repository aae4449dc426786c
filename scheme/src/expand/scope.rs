//! Lexical scopes, and what an identifier means in them.
//!
//! Expansion is depth first, so the scopes that are open form one chain. A scope is just its level,
//! which is higher than that of every scope before it: so those at or below a level, if they are
//! still open, are those around it. Each identifier has a stack of bindings. An alias that nothing
//! binds means what its parent meant where its template stands, that is, at that level or below:
//! this is all there is to hygiene.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::extensions::Property;
use super::identifier::Identifier;
use super::keyword::Keyword;
use super::macros::Macro;
use super::namespace::{Global, NamespaceId, Namespaces};
use super::syntax::Syntax;
use super::syntax_case::PatternVariable;
use super::{Expander, HasState, Result, syntax_error};
use crate::core::{LocalId, Written};

/// Zero is the top level.
pub(super) type Level = u64;

/// A place where identifiers are looked up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Context {
    pub(super) namespace: NamespaceId,
    pub(super) level: Level,
}

impl Context {
    pub(super) const SYSTEM: Context = Context {
        namespace: NamespaceId::SYSTEM,
        level: 0,
    };

    /// Where a lookup goes on, when it comes to a name from `other`.
    fn no_deeper_than(self, other: Context) -> Context {
        Context {
            namespace: other.namespace,
            level: self.level.min(other.level),
        }
    }
}

#[derive(Clone)]
pub(super) enum Binding {
    /// A variable, and the phase of the code that binds it: see [`Expander::phase`].
    Local(LocalId, u32),
    Pattern(Rc<PatternVariable>),
    Global(Rc<Global>),
    Macro(Rc<Macro>),
    /// Whatever the system or a built-in library gives this name to, which need not be loaded yet.
    System(Identifier),
}

impl PartialEq for Binding {
    fn eq(&self, other: &Binding) -> bool {
        match (self, other) {
            (Binding::Local(a, p), Binding::Local(b, q)) => a == b && p == q,
            (Binding::Pattern(a), Binding::Pattern(b)) => Rc::ptr_eq(a, b),
            (Binding::Global(a), Binding::Global(b)) => Rc::ptr_eq(a, b),
            (Binding::Macro(a), Binding::Macro(b)) => Rc::ptr_eq(a, b),
            (Binding::System(a), Binding::System(b)) => a == b,
            _ => false,
        }
    }
}

impl Binding {
    pub(super) fn keyword(&self) -> Option<Keyword> {
        match self {
            Binding::System(name) => name.system_item()?.keyword(),
            _ => None,
        }
    }

    pub(super) fn is_syntax(&self) -> bool {
        match self {
            Binding::System(name) => name.system_item().is_some_and(|item| item.is_syntax()),
            other => matches!(other, Binding::Macro(_)),
        }
    }
}

/// The outcome of a lookup, with the name, the namespace and the level at which it ended.
pub(super) struct Resolved {
    pub(super) binding: Option<Binding>,
    pub(super) name: Identifier,
    pub(super) namespace: NamespaceId,
    pub(super) level: Level,
}

impl Resolved {
    /// A name that is unbound in one place matches the system's name in another: which of the
    /// system's names are in sight depends on imports that have nothing to do with the macro.
    pub(super) fn matches(&self, other: &Resolved) -> bool {
        match (&self.binding, &other.binding) {
            (Some(a), Some(b)) => a == b,
            (None | Some(Binding::System(_)), None | Some(Binding::System(_))) => {
                self.name == other.name && self.level == other.level
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Scopes {
    stacks: FxHashMap<Identifier, SmallVec<[(Level, Binding); 1]>>,
    /// The identifiers that are bound, oldest first.
    trail: Vec<Identifier>,
    pub(super) properties: Vec<Property>,
    /// Whether one of them is a procedure's, whose code may run after later definitions.
    pub(super) are_in_procedure: bool,
}

impl Expander<'_> {
    /// Runs `inner` in a new scope, and closes that and all that `inner` left open.
    pub(super) fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (level, mark) = (self.context.level, self.scopes.trail.len());
        let (properties, are_in_procedure) =
            (self.scopes.properties.len(), self.scopes.are_in_procedure);
        self.open_scope();
        let result = inner(self);
        self.scopes.properties.truncate(properties);
        self.scopes.are_in_procedure = are_in_procedure;
        for name in self.scopes.trail.drain(mark..) {
            let stack = self.scopes.stacks.get_mut(&name).expect("it is bound");
            stack.pop();
            if stack.is_empty() {
                self.scopes.stacks.remove(&name);
            }
        }
        self.context.level = level;
        result
    }

    pub(super) fn open_scope(&mut self) {
        let latest = &mut self.vm.expander_mut().latest_level;
        *latest += 1;
        self.context.level = *latest;
    }

    /// Binds a name in the innermost scope.
    pub(super) fn bind(&mut self, who: &str, name: &Syntax, binding: Binding) -> Result<()> {
        let identifier = name.expect_identifier(who)?;
        let level = self.context.level;
        let stack = self.scopes.stacks.entry(identifier.clone()).or_default();
        if stack.last().is_some_and(|(at, _)| *at == level) {
            let message = format!("{who}: {name} is bound twice");
            return Err(syntax_error(name.position, message));
        }
        stack.push((level, binding));
        self.scopes.trail.push(identifier.clone());
        Ok(())
    }

    pub(super) fn bind_variable(&mut self, who: &str, name: &Syntax) -> Result<LocalId> {
        let identifier = name.expect_identifier(who)?;
        let local = self.unit.local(identifier);
        let symbol = identifier.symbol().get().as_symbol();
        if identifier.alias().is_none() && symbol.is_some_and(|symbol| symbol.is_interned()) {
            let (position, level) = (name.position, self.context.level);
            self.unit.mark_written(local, Written { position, level });
        }
        self.bind(who, name, Binding::Local(local, self.phase))?;
        Ok(local)
    }

    pub(super) fn resolve(&self, name: &Identifier) -> Resolved {
        self.resolve_in(name, self.context)
    }

    pub(super) fn resolve_in(&self, name: &Identifier, context: Context) -> Resolved {
        let namespaces = &self.vm.expander().namespaces;
        (self.scopes).resolve(namespaces, name, context)
    }

    /// Whether an identifier here means what a macro's literal meant where it was written.
    pub(super) fn matches(&self, name: &Identifier, literal: &Identifier, at: Context) -> bool {
        self.resolve(name).matches(&self.resolve_in(literal, at))
    }

    /// Whether this is an auxiliary keyword such as `else`, which works without being imported.
    pub(super) fn is_keyword(&self, syntax: &Syntax, keyword: Keyword) -> bool {
        syntax
            .identifier()
            .is_some_and(|name| match self.resolve(name).binding {
                Some(binding) => binding.keyword() == Some(keyword),
                None => name.spelling() == keyword.name(),
            })
    }
}

impl Scopes {
    pub(super) fn resolve(
        &self,
        namespaces: &Namespaces,
        mut name: &Identifier,
        mut context: Context,
    ) -> Resolved {
        let (level, binding) = loop {
            let stack = self.stacks.get(name).map_or(&[][..], |stack| stack);
            let floor = name.rib().map_or(0, |(rib, _)| rib.floor);
            let innermost = stack.iter().rfind(|(at, _)| *at <= context.level);
            if let Some((at, binding)) = innermost.filter(|(at, _)| *at > floor) {
                break (*at, Some(binding.clone()));
            }
            if let Some((rib, parent)) = name.rib() {
                (name, context) = (parent, context.no_deeper_than(rib.context));
                match rib.get(name) {
                    Some(alias) => return self.resolve(namespaces, &alias, rib.context),
                    None => continue,
                }
            }
            let Some(alias) = name.alias() else {
                break (
                    0,
                    namespaces[context.namespace].lookup(name, self.are_in_procedure),
                );
            };
            if let Some(binding) = alias.definition() {
                break (0, Some(binding));
            }
            (name, context) = (&alias.parent, context.no_deeper_than(alias.context));
        };
        Resolved {
            binding,
            name: name.clone(),
            namespace: context.namespace,
            level,
        }
    }

    /// The names that are bound, innermost first.
    pub(super) fn names(&self) -> impl Iterator<Item = &Identifier> {
        self.trail.iter().rev()
    }
}
