//! Identifiers: symbols, and the aliases of them that macros insert.
//!
//! Two identifiers are equal when a binding of one would capture the other: they are the same
//! symbol, with the same marks.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::footprint;
use super::limits::{MAX_DEPTH, too_deep};
use super::namespace::NamespaceId;
use super::rib::Rib;
use super::scope::{Binding, Context};
use super::system::Item;
use super::{Handle, HasState, Machine, Result};
use crate::heap::{Symbol, Value};
use crate::source::Position;

#[derive(Clone)]
pub(super) struct Identifier(Rc<Kind>);

enum Kind {
    Symbol(Name),
    Alias(Alias),
    Ribbed(Ribbed),
}

struct Ribbed {
    parent: Identifier,
    rib: Rc<Rib>,
    /// The parent without any of the ribs that are directly on it.
    bare: Identifier,
    generation: usize,
}

struct Name {
    spelling: Rc<str>,
    symbol: Handle,
    system_item: Option<Item>,
}

/// Stands for one use of a macro. It holds what the use has defined at the top level, which only
/// its aliases can reach; by their parents.
#[derive(Clone, Default)]
pub(super) struct Mark(Rc<RefCell<FxHashMap<Identifier, Binding>>>);

/// What one use of a macro made of an identifier in the macro's template.
pub(super) struct Alias {
    pub(super) parent: Identifier,
    /// Where the template stands.
    pub(super) context: Context,
    mark: Mark,
    /// The symbol at the end of the chain of parents, and the length of that chain.
    base: Identifier,
    generation: usize,
    hash: usize,
}

impl Drop for Alias {
    fn drop(&mut self) {
        footprint::shrink(Alias::BYTES);
    }
}

impl Alias {
    /// With a mark, which it may be alone in keeping.
    const BYTES: usize = 2 * footprint::COUNTS + size_of::<(Kind, FxHashMap<(), ()>)>();

    /// Its definition at the top level.
    pub(super) fn definition(&self) -> Option<Binding> {
        self.mark.0.borrow().get(&self.parent).cloned()
    }

    pub(super) fn define(&self, binding: Binding) {
        (self.mark.0.borrow_mut()).insert(self.parent.clone(), binding);
    }
}

impl PartialEq for Identifier {
    fn eq(&self, other: &Identifier) -> bool {
        let (mut a, mut b) = (self, other);
        while !Rc::ptr_eq(&a.0, &b.0) {
            (a, b) = match (&*a.0, &*b.0) {
                (Kind::Alias(x), Kind::Alias(y)) if Rc::ptr_eq(&x.mark.0, &y.mark.0) => {
                    (&x.parent, &y.parent)
                }
                (Kind::Ribbed(_), _) | (_, Kind::Ribbed(_)) => (a.without_ribs(), b.without_ribs()),
                _ => return false,
            };
        }
        true
    }
}

impl Eq for Identifier {}

impl Hash for Identifier {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash(state);
    }
}

impl Identifier {
    pub(super) fn named(vm: &mut Machine, name: &str) -> Identifier {
        let symbol = vm.heap.symbol(name).as_symbol().expect("a symbol");
        Identifier::of(vm, symbol)
    }

    pub(super) fn of(vm: &mut Machine, symbol: Symbol) -> Identifier {
        let namesakes = vm
            .expander()
            .interner
            .by_spelling
            .get(symbol.name(&vm.heap));
        let is_it = |known: &&Identifier| known.symbol().get() == Value::from(symbol);
        if let Some(known) = namesakes.into_iter().flatten().find(is_it) {
            return known.clone();
        }
        let spelling: Rc<str> = symbol.name(&vm.heap).into();
        let identifier = Identifier(Rc::new(Kind::Symbol(Name {
            spelling: spelling.clone(),
            symbol: vm.heap.root(symbol),
            system_item: (symbol.is_interned().then(|| Item::named(vm, &spelling))).flatten(),
        })));
        vm.expander_mut().interner.add(spelling, identifier.clone());
        identifier
    }

    /// A new identifier of the same spelling, for a definition in a built-in library.
    pub(super) fn standing_for(&self, item: Item) -> Identifier {
        let name = self.name();
        Identifier(Rc::new(Kind::Symbol(Name {
            spelling: name.spelling.clone(),
            symbol: name.symbol.clone(),
            system_item: Some(item),
        })))
    }

    pub(super) fn is_defined_in(&self, namespace: NamespaceId) -> bool {
        let origin = self.system_item().and_then(Item::origin);
        origin.is_some_and(|origin| origin.home == namespace)
    }

    /// An alias, unless macros that define macros have made the chain absurdly long.
    pub(super) fn rename(&self, mark: &Mark, context: Context, at: Position) -> Result<Identifier> {
        if self.generation() > MAX_DEPTH {
            return Err(too_deep(at));
        }
        Ok(self.marked(mark, context))
    }

    /// An alias that is equal to no other.
    pub(super) fn alias_in(&self, context: Context) -> Identifier {
        self.marked(&Mark::default(), context)
    }

    fn marked(&self, mark: &Mark, context: Context) -> Identifier {
        footprint::grow(Alias::BYTES);
        Identifier(Rc::new(Kind::Alias(Alias {
            parent: self.clone(),
            context,
            mark: mark.clone(),
            base: self.base().clone(),
            generation: self.generation() + 1,
            hash: self.digest().wrapping_mul(1_000_003) ^ Rc::as_ptr(&mark.0).addr(),
        })))
    }

    pub(super) fn within(&self, rib: &Rc<Rib>) -> Identifier {
        Identifier(Rc::new(Kind::Ribbed(Ribbed {
            parent: self.clone(),
            rib: rib.clone(),
            bare: self.without_ribs().clone(),
            generation: self.generation() + 1,
        })))
    }

    /// Its outermost rib and what is within that, unless a mark comes first.
    pub(super) fn rib(&self) -> Option<(&Rib, &Identifier)> {
        match &*self.0 {
            Kind::Ribbed(ribbed) => Some((&ribbed.rib, &ribbed.parent)),
            _ => None,
        }
    }

    /// The ribs that are outside all its marks, outermost first.
    pub(super) fn ribs(&self) -> impl Iterator<Item = &Rib> {
        std::iter::successors(self.rib(), |(_, parent)| parent.rib()).map(|(rib, _)| rib)
    }

    pub(super) fn without_ribs(&self) -> &Identifier {
        match &*self.0 {
            Kind::Ribbed(ribbed) => &ribbed.bare,
            _ => self,
        }
    }

    /// Whether its symbol would do as well.
    pub(super) fn is_plain(&self) -> bool {
        self.alias().is_none() && !self.ribs().any(|rib| rib.may_affect(self))
    }

    /// What a symbol would have become, had it been written beside `model`.
    pub(super) fn beside(self, model: &Identifier) -> Identifier {
        let chain = std::iter::successors(Some(model), |name| match &*name.0 {
            Kind::Alias(Alias { parent, .. }) | Kind::Ribbed(Ribbed { parent, .. }) => Some(parent),
            Kind::Symbol(_) => None,
        });
        let chain: SmallVec<[&Identifier; 4]> = chain.collect();
        (chain.into_iter().rev()).fold(self, |name, layer| match &*layer.0 {
            Kind::Alias(alias) => name.marked(&alias.mark, alias.context),
            Kind::Ribbed(ribbed) => name.within(&ribbed.rib),
            Kind::Symbol(_) => name,
        })
    }

    fn digest(&self) -> usize {
        match &*self.0 {
            Kind::Symbol(_) => self.address(),
            Kind::Alias(alias) => alias.hash,
            Kind::Ribbed(ribbed) => ribbed.bare.digest(),
        }
    }

    /// Tells apart even equal aliases, which may come from templates in different places.
    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub(super) fn alias(&self) -> Option<&Alias> {
        match &*self.without_ribs().0 {
            Kind::Alias(alias) => Some(alias),
            _ => None,
        }
    }

    /// How many marks and ribs it has.
    pub(super) fn generation(&self) -> usize {
        match &*self.0 {
            Kind::Symbol(_) => 0,
            Kind::Alias(Alias { generation, .. }) | Kind::Ribbed(Ribbed { generation, .. }) => {
                *generation
            }
        }
    }

    /// The identifier as it was written, before any renaming.
    pub(super) fn base(&self) -> &Identifier {
        (self.alias()).map_or(self.without_ribs(), |alias| &alias.base)
    }

    fn name(&self) -> &Name {
        match &*self.0 {
            Kind::Symbol(name) => name,
            _ => self.base().name(),
        }
    }

    pub(super) fn spelling(&self) -> &str {
        &self.name().spelling
    }

    pub(super) fn symbol(&self) -> &Handle {
        &self.name().symbol
    }

    /// What the system has under this name.
    pub(super) fn system_item(&self) -> Option<Item> {
        self.name().system_item
    }
}

/// Gives each symbol one identifier, for as long as something else refers to that identifier.
#[derive(Default)]
pub(super) struct Interner {
    /// Uninterned symbols may share a spelling.
    by_spelling: FxHashMap<Rc<str>, SmallVec<[Identifier; 1]>>,
    added_since_sweep: usize,
    survivors: usize,
}

impl Interner {
    fn add(&mut self, spelling: Rc<str>, identifier: Identifier) {
        self.added_since_sweep += 1;
        if self.added_since_sweep > self.survivors.max(2000) {
            self.by_spelling.retain(|_, namesakes| {
                namesakes.retain(|known| Rc::strong_count(&known.0) > 1);
                !namesakes.is_empty()
            });
            (self.added_since_sweep, self.survivors) = (0, self.by_spelling.len());
        }
        let namesakes = self.by_spelling.entry(spelling).or_default();
        namesakes.push(identifier);
    }
}
