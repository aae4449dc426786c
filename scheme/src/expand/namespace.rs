//! Top-level names: one namespace for the system, the program, each library and each `environment`.
//!
//! Code outside the system never refers to the system's variables by their own cells. It gets a
//! cell of its own that inherits the system's value. So a program may redefine `car` or `map`, and
//! the code that it compiled earlier sees the new definition, while the system's code does not.

use std::cell::{Cell, RefCell};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::identifier::Identifier;
use super::keyword::Keyword;
use super::scope::{Binding, Resolved};
use super::system::Item;
use super::{Expander, Handle, HasState, Machine, suggest};
use crate::core::ValueId;
use crate::heap;
use crate::source::Position;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NamespaceId(usize);

impl NamespaceId {
    pub(super) const SYSTEM: NamespaceId = NamespaceId(0);
    /// That of the script or the REPL, which is also the interaction environment.
    pub(crate) const PROGRAM: NamespaceId = NamespaceId(1);

    /// What compiled code knows it by.
    pub(super) fn number(self) -> usize {
        self.0
    }
}

/// A global variable.
pub(super) struct Global {
    pub(super) handle: Handle,
    /// The system's variable whose value it takes, if it is read before it is defined.
    pub(super) inherits: Cell<Option<Identifier>>,
    /// A local variable, in scope where this was first mentioned, that has a similar name.
    pub(super) near_local: Option<Identifier>,
}

impl Global {
    pub(super) fn new(vm: &mut Machine, name: &Identifier) -> Global {
        let cell = vm.heap.cell(name.symbol().get());
        Global {
            handle: vm.heap.root(cell),
            inherits: Cell::new(None),
            near_local: None,
        }
    }

    pub(super) fn cell(&self) -> heap::Cell {
        self.handle.get().as_cell().expect("a global has a cell")
    }
}

/// Which of the system's names a namespace has without importing them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum View {
    /// Even those that start with `%`.
    Internal,
    Public,
    /// `import`, `define-library` and `cond-expand`.
    Declarations,
    #[default]
    Nothing,
}

#[derive(Default)]
pub(super) struct Namespace {
    pub(super) view: View,
    pub(super) is_library: bool,
    /// Whether it is the flat system's or a built-in library's.
    pub(super) is_built_in: bool,
    /// Whether its procedures make syntax objects, which may refer to it at any later time.
    pub(super) is_pinned: bool,
    /// For each imported macro, its library, and what `macros_defined` was at the import.
    leases: FxHashMap<Identifier, (Lease, usize)>,
    /// Libraries whose macros are no longer imported, but may have written macros that remain.
    kept: Vec<Lease>,
    macros_defined: usize,
    /// Whether an `import` of the standard language would still narrow the view.
    pub(super) in_preamble: bool,
    /// Whether it has imported the language of R6RS, and that of R7RS.
    pub(super) standards: (bool, bool),
    /// What has been defined or imported.
    pub(super) bindings: FxHashMap<Identifier, Binding>,
    /// Where its own names are defined, if there is a REPL to ask.
    pub(super) definitions: FxHashMap<Identifier, Position>,
    /// The variables that have been defined, or mentioned before a definition.
    pub(super) variables: FxHashMap<Identifier, Rc<Global>>,
    /// Macros of the system that the source goes on to define as variables: see
    /// [`look_ahead`](super::look_ahead).
    pub(super) later_variables: FxHashSet<Identifier>,
    /// The latest use of each of the others.
    pub(super) unhidden: FxHashMap<Identifier, Position>,
}

/// Keeps a library's namespace, in which its macros look names up. Its compiled code needs none.
pub(super) type Lease = Rc<Tenancy>;

pub(super) struct Tenancy {
    pub(super) namespace: NamespaceId,
    released: Rc<RefCell<Vec<NamespaceId>>>,
}

impl Drop for Tenancy {
    fn drop(&mut self) {
        self.released.borrow_mut().push(self.namespace);
    }
}

impl Namespace {
    /// Whether R6RS decides, where the standards differ.
    pub(super) fn is_r6rs(&self) -> bool {
        self.standards == (true, false)
    }

    /// Binds an imported name. Gives back the lease that its earlier meaning needed.
    pub(super) fn import(
        &mut self,
        name: Identifier,
        binding: Binding,
        from: Option<&Lease>,
    ) -> Option<Lease> {
        let earlier = match from.filter(|_| matches!(binding, Binding::Macro(_))) {
            Some(lease) => (self.leases).insert(name.clone(), (lease.clone(), self.macros_defined)),
            None => self.leases.remove(&name),
        };
        self.bindings.insert(name, binding);
        let (lease, macros_defined) = earlier?;
        if macros_defined != self.macros_defined {
            self.kept.push(lease.clone());
        }
        Some(lease)
    }

    /// Whether one of its `definitions` has made this binding, and no import has replaced that.
    pub(super) fn defines(&self, name: &Identifier, binding: &Binding) -> bool {
        let is_own = |global| (self.variables.get(name)).is_some_and(|own| Rc::ptr_eq(own, global));
        self.bindings.get(name) == Some(binding)
            && match binding {
                Binding::Global(global) => is_own(global),
                _ => !self.leases.contains_key(name),
            }
    }

    pub(super) fn lookup(&self, name: &Identifier, is_in_procedure: bool) -> Option<Binding> {
        let is_defined_later = || is_in_procedure && self.later_variables.contains(name);
        match self.bindings.get(name) {
            Some(Binding::System(own)) if own == name && is_defined_later() => return None,
            Some(binding) => return Some(binding.clone()),
            None => {}
        }
        let item = name.system_item()?;
        let is_visible = match self.view {
            View::Internal => true,
            View::Public if is_defined_later() => false,
            View::Public => {
                !name.spelling().starts_with('%') || item.keyword() == Some(Keyword::Program)
            }
            View::Declarations => matches!(
                item.keyword(),
                Some(
                    Keyword::Import
                        | Keyword::DefineLibrary
                        | Keyword::CondExpand
                        | Keyword::Program
                )
            ),
            View::Nothing => false,
        };
        is_visible.then(|| Binding::System(name.clone()))
    }
}

pub(super) struct Namespaces {
    all: Vec<Namespace>,
    /// The namespaces of collected `environment` objects, and of libraries without a lease.
    pub(super) released: Rc<RefCell<Vec<NamespaceId>>>,
    free: Vec<NamespaceId>,
}

impl Default for Namespaces {
    fn default() -> Self {
        let with_view = |view| Namespace {
            view,
            is_built_in: view == View::Internal,
            ..Namespace::default()
        };
        Namespaces {
            all: [View::Internal, View::Public].map(with_view).into(),
            released: Rc::default(),
            free: Vec::new(),
        }
    }
}

impl Namespaces {
    /// An empty namespace.
    pub(super) fn add(&mut self) -> NamespaceId {
        for id in self.released.take() {
            if !self[id].is_pinned {
                self[id] = Namespace::default();
                self.free.push(id);
            }
        }
        self.free.pop().unwrap_or_else(|| {
            self.all.push(Namespace::default());
            NamespaceId(self.all.len() - 1)
        })
    }

    /// An empty namespace, which lasts as long as the lease.
    pub(super) fn lease(&mut self) -> Lease {
        Rc::new(Tenancy {
            namespace: self.add(),
            released: self.released.clone(),
        })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Namespace> {
        self.all.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Namespace> {
        self.all.iter_mut()
    }

    /// The namespace that compiled code knows by a number, unless that has gone to the system.
    pub(super) fn numbered(&self, number: usize) -> NamespaceId {
        match self.all[number].is_built_in {
            true => NamespaceId::PROGRAM,
            false => NamespaceId(number),
        }
    }

    pub(super) fn may_assign(&self, target: &Resolved) -> bool {
        let namespace = &self[target.namespace];
        match &target.binding {
            Some(Binding::Global(global)) => {
                let own = namespace.variables.get(&target.name);
                own.is_some_and(|own| Rc::ptr_eq(own, global)) || target.name.alias().is_some()
            }
            Some(Binding::System(name)) if namespace.is_built_in => is_assigned(name),
            Some(Binding::System(name)) => !namespace.is_library && !is_assigned(name),
            _ => true,
        }
    }
}

fn is_assigned(name: &Identifier) -> bool {
    name.system_item().is_some_and(Item::is_assigned)
}

impl Index<NamespaceId> for Namespaces {
    type Output = Namespace;

    fn index(&self, id: NamespaceId) -> &Namespace {
        &self.all[id.0]
    }
}

impl IndexMut<NamespaceId> for Namespaces {
    fn index_mut(&mut self, id: NamespaceId) -> &mut Namespace {
        &mut self.all[id.0]
    }
}

impl Expander<'_> {
    pub(super) fn namespace(&mut self) -> &mut Namespace {
        &mut self.vm.expander_mut().namespaces[self.context.namespace]
    }

    /// The cell of a variable that is not local.
    pub(super) fn global_variable(&mut self, resolved: Resolved) -> ValueId {
        let is_built_in = self.vm.expander().namespaces[resolved.namespace].is_built_in;
        self.mentions_definitions |= self.phase > 0 && self.is_defined_here(&resolved);
        let global = match &resolved.binding {
            // A copy of a variable that its library assigns would go stale.
            Some(Binding::System(name)) if is_built_in || is_assigned(name) => {
                return self.system_variable(name);
            }
            Some(Binding::Global(global)) => global.clone(),
            _ => self.own_variable(&resolved),
        };
        self.unit.global(&global)
    }

    /// Whether a variable is, or may come to be, defined by the forms that are being expanded.
    fn is_defined_here(&self, variable: &Resolved) -> bool {
        !matches!(variable.binding, Some(Binding::System(_)))
            && variable.namespace == self.context.namespace
            && self.vm.expander().namespaces.may_assign(variable)
    }

    /// The variable that a namespace has, or now gets, under a name.
    fn own_variable(&mut self, resolved: &Resolved) -> Rc<Global> {
        let Resolved { name, binding, .. } = resolved;
        let namespace = &self.vm.expander().namespaces[resolved.namespace];
        let global = namespace.variables.get(name).cloned().unwrap_or_else(|| {
            let mut global = Global::new(self.vm, name);
            if binding.is_none() {
                global.near_local = suggest::near_local(name, &self.scopes);
            }
            let namespace = &mut self.vm.expander_mut().namespaces[resolved.namespace];
            let entry = namespace.variables.entry(name.clone());
            entry.or_insert(Rc::new(global)).clone()
        });
        if let Some(system @ Binding::System(source)) = binding
            && !system.is_syntax()
        {
            global.inherits.set(Some(source.clone()));
        }
        global
    }

    /// Makes a name a variable of the top level.
    pub(super) fn declare_variable(&mut self, name: &Identifier) -> Rc<Global> {
        let resolved = self.resolve(name);
        let global = match (name.alias(), &resolved.binding) {
            (None, Some(Binding::System(own))) if self.namespace().is_built_in => {
                return self.system_global(own);
            }
            (None, _) => self.own_variable(&resolved),
            (Some(alias), _) => match alias.definition() {
                Some(Binding::Global(global)) => global,
                _ => Rc::new(Global::new(self.vm, name)),
            },
        };
        self.declare(name, Binding::Global(global.clone()));
        global
    }

    /// Binds a name at the top level.
    pub(super) fn declare(&mut self, name: &Identifier, binding: Binding) {
        self.namespace().macros_defined += usize::from(matches!(binding, Binding::Macro(_)));
        match name.alias() {
            Some(alias) => alias.define(binding),
            None => _ = self.namespace().bindings.insert(name.clone(), binding),
        }
    }
}
