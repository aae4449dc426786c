//! The system's names: keywords, primitives, and the definitions under `lib/`.
//!
//! Those definitions are embedded as text, with an index that the build makes. A macro is read when
//! it is first used. A variable's definition is expanded, compiled and run when code that mentions
//! it is about to run, together with all that it mentions in turn.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Scanned;
use super::identifier::Identifier;
use super::keyword::{Keyword, Use};
use super::namespace::{Global, NamespaceId};
use super::scope::Binding;
use super::syntax::Syntax;
use super::unit::UnitBuilder;
use super::{Error, Expander, Machine, Result};
use crate::core::{Expr, ValueId};
use crate::heap::Value;
use crate::primitives;
use crate::read::SourceText;

/// A name and the form that defines it, as ranges of [`TEXT`].
struct Entry {
    name: Range<usize>,
    form: Range<usize>,
}

static TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/library.txt"));

// The tables `DEFINITIONS` and `LIBRARIES`, sorted by name, and the names that are `ASSIGNED`.
include!(concat!(env!("OUT_DIR"), "/library_index.rs"));

impl Entry {
    fn name(&self) -> &'static str {
        &TEXT[self.name.clone()]
    }

    fn form(&self) -> &'static str {
        &TEXT[self.form.clone()]
    }
}

fn find(table: &[Entry], name: &str) -> Option<&'static str> {
    let index = table.binary_search_by(|entry| entry.name().cmp(name));
    Some(table[index.ok()?].form())
}

/// The text of a built-in library's export list.
pub(super) fn library_text(name: &str) -> Option<&'static str> {
    find(LIBRARIES, name)
}

pub(super) fn library_names() -> impl Iterator<Item = &'static str> {
    LIBRARIES.iter().map(Entry::name)
}

pub(super) fn public_names() -> impl Iterator<Item = &'static str> {
    names().filter(|name| !name.starts_with('%'))
}

/// Every name, the hidden ones included.
fn names() -> impl Iterator<Item = &'static str> {
    let primitives = primitives::all().map(|primitive| primitive.name);
    let keywords = Keyword::NAMES.iter().copied();
    (keywords.chain(primitives)).chain(DEFINITIONS.iter().map(Entry::name))
}

#[derive(Clone, Copy)]
pub(super) enum Item {
    Keyword(Keyword),
    Primitive,
    /// This and the next hold the text of the definition.
    Macro(&'static str),
    Variable(&'static str),
}

impl Item {
    pub(super) fn named(name: &str) -> Option<Item> {
        if let Some(keyword) = Keyword::named(name) {
            return Some(Item::Keyword(keyword));
        }
        match find(DEFINITIONS, name) {
            Some(text) if text.starts_with("(define-syntax") => Some(Item::Macro(text)),
            Some(text) => Some(Item::Variable(text)),
            None => (primitives::all().any(|p| p.name == name)).then_some(Item::Primitive),
        }
    }

    pub(super) fn keyword(self) -> Option<Keyword> {
        match self {
            Item::Keyword(keyword) => Some(keyword),
            _ => None,
        }
    }

    pub(super) fn is_syntax(self) -> bool {
        matches!(self, Item::Keyword(_) | Item::Macro(_))
    }
}

/// A definition is known by the address of its text.
type FormKey = *const u8;

/// The part of the system that has been asked for.
#[derive(Default)]
pub(super) struct Loaded {
    variables: FxHashMap<Identifier, Rc<Global>>,
    macros: FxHashMap<Identifier, Binding>,
    /// The definitions that have run.
    ran: FxHashSet<FormKey>,
    /// Those whose dependencies have all run too, which an interrupt may have prevented.
    complete: FxHashSet<FormKey>,
}

impl Expander<'_> {
    pub(super) fn system_global(&mut self, name: &Identifier) -> Rc<Global> {
        if let Some(global) = self.vm.expander.system.variables.get(name) {
            return global.clone();
        }
        let global = Rc::new(Global::new(self.vm, name, NamespaceId::SYSTEM));
        let is_primitive = matches!(name.system_item(), Some(Item::Primitive));
        if is_primitive && let Some(procedure) = self.vm.primitive(name.spelling()) {
            global.cell().set(self.vm, procedure);
        }
        if !ASSIGNED.contains(&name.spelling()) {
            global.cell().seal(self.vm);
        }
        let variables = &mut self.vm.expander.system.variables;
        variables.insert(name.clone(), global.clone());
        global
    }

    /// The cell of one of the system's variables, for code that needs its value.
    pub(super) fn system_variable(&mut self, name: &Identifier) -> ValueId {
        let global = self.system_global(name);
        self.unit.needs.push(name.clone());
        self.unit.cell(&global)
    }

    pub(super) fn system_macro(&mut self, name: &Identifier, text: &str) -> Result<Binding> {
        if let Some(binding) = self.vm.expander.system.macros.get(name) {
            return Ok(binding.clone());
        }
        let mut expander = Expander::new(self.vm, NamespaceId::SYSTEM);
        let form = &expander.read_embedded(text)?;
        let keyword = Keyword::DefineSyntax;
        let (_, binding) = expander.syntax_definition(Use { keyword, form })?;
        let macros = &mut self.vm.expander.system.macros;
        macros.insert(name.clone(), binding.clone());
        Ok(binding)
    }

    pub(super) fn read_embedded(&mut self, text: &str) -> Result<Syntax> {
        Ok(self.read_all(SourceText::anonymous(text))?.remove(0))
    }
}

/// The value of one of the system's variables. Scheme code may run.
pub(crate) fn system_value(vm: &mut Machine, name: &str) -> Result {
    let name = Identifier::named(vm, name);
    value_of(vm, &name)
}

pub(super) fn value_of(vm: &mut Machine, name: &Identifier) -> Result<Value> {
    load(vm, std::slice::from_ref(name))?;
    let global = Expander::new(vm, NamespaceId::SYSTEM).system_global(name);
    let missing = || Error::new("the system does not define", &[name.symbol().get()]);
    global.cell().get().ok_or_else(missing)
}

/// Makes sure that these variables, and all that they depend on, have their values.
pub(super) fn load(vm: &mut Machine, names: &[Identifier]) -> Result<()> {
    // The system's code is shallow, and must load however deep the expansion that needs it.
    let depth = std::mem::take(&mut vm.expander.depth);
    let result = Batch::default().load(vm, names);
    vm.expander.depth = depth;
    result
}

/// Definitions that are loaded together.
#[derive(Default)]
struct Batch {
    definitions: Vec<Definition>,
    index: FxHashMap<FormKey, usize>,
}

struct Definition {
    text: &'static str,
    /// Taken when they are run.
    units: Vec<(UnitBuilder, Expr)>,
    dependencies: Vec<usize>,
    /// Whether it only makes a procedure, and so can run before what it mentions.
    is_procedure: bool,
    started: bool,
}

impl Batch {
    fn load(mut self, vm: &mut Machine, names: &[Identifier]) -> Result<()> {
        let roots = self.include(vm, names);
        let mut next = 0;
        while next < self.definitions.len() {
            self.expand(vm, next)?;
            next += 1;
        }
        let mut seen = FxHashSet::default();
        for root in roots {
            self.run(vm, root, &mut seen)?;
        }
        vm.expander.system.complete.extend(self.index.keys());
        Ok(())
    }

    /// Adds the definitions of those names that need loading, and returns their numbers.
    fn include(&mut self, vm: &Machine, names: &[Identifier]) -> Vec<usize> {
        let mut numbers = Vec::new();
        for name in names {
            if let Some(Item::Variable(text)) = name.system_item()
                && !vm.expander.system.complete.contains(&text.as_ptr())
            {
                numbers.push(*self.index.entry(text.as_ptr()).or_insert_with(|| {
                    self.definitions.push(Definition {
                        text,
                        units: Vec::new(),
                        dependencies: Vec::new(),
                        is_procedure: true,
                        started: false,
                    });
                    self.definitions.len() - 1
                }));
            }
        }
        numbers
    }

    fn expand(&mut self, vm: &mut Machine, number: usize) -> Result<()> {
        let mut expander = Expander::new(vm, NamespaceId::SYSTEM);
        let mut stack = vec![expander.read_embedded(self.definitions[number].text)?];
        while let Some(Scanned::Variable(name, init)) = expander.scan(&mut stack)? {
            let global = expander.declare_variable(name.expect_identifier("define")?);
            let (unit, body) = expander.separately(|this| this.define(&global, &name, &init))?;
            let dependencies = self.include(expander.vm, &unit.needs);
            let definition = &mut self.definitions[number];
            definition.is_procedure &=
                matches!(&body, Expr::Define(_, init) if matches!(**init, Expr::Lambda(_)));
            definition.dependencies.extend(dependencies);
            definition.units.push((unit, body));
        }
        Ok(())
    }

    /// Runs a definition after its dependencies. A cycle is broken at a procedure: a definition that
    /// computes something starts a search of its own, and so finds every procedure that it may call.
    fn run(&mut self, vm: &mut Machine, number: usize, seen: &mut FxHashSet<usize>) -> Result<()> {
        let definition = &mut self.definitions[number];
        if definition.started || !seen.insert(number) {
            return Ok(());
        }
        let mut own_search = FxHashSet::default();
        definition.started = !definition.is_procedure;
        let seen = if definition.started {
            &mut own_search
        } else {
            seen
        };
        for dependency in definition.dependencies.clone() {
            self.run(vm, dependency, seen)?;
        }
        let definition = &mut self.definitions[number];
        let key = definition.text.as_ptr();
        if !vm.expander.system.ran.contains(&key) {
            for (unit, body) in std::mem::take(&mut definition.units) {
                let thunk = vm.compile(&unit.finish(body, true))?;
                vm.call(thunk, &[])?;
            }
            vm.expander.system.ran.insert(key);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Settings;

    #[test]
    fn no_name_is_defined_twice() {
        let mut seen = FxHashSet::default();
        let twice: Vec<_> = names().filter(|name| !seen.insert(*name)).collect();
        assert_eq!(twice, [""; 0]);
    }

    /// Loading on demand would otherwise hide a fault until someone used the name.
    #[test]
    fn everything_loads_and_mentions_only_what_exists() {
        let vm = &mut Machine::new(&Settings::default()).unwrap();
        for name in names() {
            let identifier = Identifier::named(vm, name);
            let mut expander = Expander::new(vm, NamespaceId::SYSTEM);
            let result = match identifier.system_item().unwrap() {
                Item::Keyword(_) => Ok(()),
                Item::Macro(text) => expander.system_macro(&identifier, text).map(drop),
                Item::Primitive | Item::Variable(_) => value_of(vm, &identifier).map(drop),
            };
            assert!(result.is_ok(), "{name}: {result:?}");
        }
        let unbound = vm.expander.namespaces[NamespaceId::SYSTEM].variables.keys();
        let unbound: Vec<_> = unbound.map(Identifier::spelling).collect();
        assert_eq!(unbound, [""; 0]);
    }

    #[test]
    fn every_procedure_is_tried_with_wrong_arguments() {
        let root = env!("CARGO_MANIFEST_DIR");
        let path = format!("{root}/../tests/scheme/support/signatures.scm");
        let text = std::fs::read_to_string(&path).unwrap();
        let words: FxHashSet<&str> = text.split([' ', '\n', '(', ')']).collect();
        let procedures = public_names().filter(|name| !Item::named(name).unwrap().is_syntax());
        let missing: Vec<_> = procedures.filter(|name| !words.contains(name)).collect();
        assert!(missing.is_empty(), "add {missing:?} to {path}");
    }

    #[test]
    fn every_export_exists() {
        let vm = &mut Machine::new(&Settings::default()).unwrap();
        let mut expander = Expander::new(vm, NamespaceId::SYSTEM);
        let mut missing = Vec::new();
        for library in library_names() {
            let name = expander.read_embedded(library).unwrap();
            for (name, binding) in expander.exports_of(&name).unwrap().iter() {
                if !matches!(binding, Binding::System(source) if source.system_item().is_some()) {
                    missing.push(name.spelling().to_owned());
                }
            }
        }
        assert_eq!(missing, [""; 0]);
    }
}
