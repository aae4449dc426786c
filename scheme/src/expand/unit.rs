//! Gathers the locals and the heap values of a [`Unit`] while its expression is expanded.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::identifier::Identifier;
use super::namespace::{Global, Lease};
use super::{Expander, Handle, Machine, Result, system};
use crate::core::{Expr, Local, LocalId, Unit, ValueId, Written};
use crate::heap::Value;

#[derive(Default)]
pub(super) struct UnitBuilder {
    locals: Vec<Local>,
    values: Vec<Handle>,
    symbols: FxHashMap<Identifier, ValueId>,
    /// By the cell's address, which never changes.
    cells: FxHashMap<usize, ValueId>,
    /// The system's variables that must have their values before the code runs.
    pub(super) needs: Vec<Identifier>,
    /// The variables that must inherit their values before the code runs.
    heirs: Vec<(Rc<Global>, Identifier)>,
    /// Libraries whose macros an import has replaced, but which may have written pending forms.
    pub(super) replaced: Vec<Lease>,
}

impl UnitBuilder {
    pub(super) fn value(&mut self, value: Handle) -> ValueId {
        self.values.push(value);
        ValueId(self.values.len() as u32 - 1)
    }

    pub(super) fn get(&self, id: ValueId) -> Value {
        self.values[id.0 as usize].get()
    }

    pub(super) fn symbol(&mut self, name: &Identifier) -> ValueId {
        if let Some(&known) = self.symbols.get(name.base()) {
            return known;
        }
        let id = self.value(name.symbol().clone());
        self.symbols.insert(name.base().clone(), id);
        id
    }

    /// A variable's cell, for a definition.
    pub(super) fn cell(&mut self, global: &Global) -> ValueId {
        let address = global.handle.get().bits();
        if let Some(&known) = self.cells.get(&address) {
            return known;
        }
        let id = self.value(global.handle.clone());
        self.cells.insert(address, id);
        id
    }

    /// A variable's cell, for code that needs it to be bound.
    pub(super) fn global(&mut self, global: &Rc<Global>) -> ValueId {
        if let Some(source) = global.inherits.take()
            && global.cell().get().is_none()
        {
            self.heirs.push((global.clone(), source.clone()));
            // This code may never get to run.
            global.inherits.set(Some(source));
        }
        self.cell(global)
    }

    pub(super) fn local(&mut self, name: &Identifier) -> LocalId {
        let name = self.symbol(name);
        self.locals.push(Local {
            name,
            assigned: false,
            written: None,
        });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(super) fn name_of(&self, local: LocalId) -> ValueId {
        self.locals[local.0 as usize].name
    }

    pub(super) fn mark_written(&mut self, local: LocalId, written: Written) {
        self.locals[local.0 as usize].written = Some(written);
    }

    pub(super) fn mark_assigned(&mut self, local: LocalId) {
        self.locals[local.0 as usize].assigned = true;
    }

    /// Valid until Scheme code next runs.
    pub(super) fn finish(self, body: Expr, system: bool) -> Unit {
        Unit {
            body,
            locals: self.locals,
            values: self.values.iter().map(Handle::get).collect(),
            system,
            namespace: 0,
        }
    }

    /// Loads what the code needs from the system, which runs Scheme code.
    fn satisfy(&mut self, vm: &mut Machine) -> Result<()> {
        self.needs
            .extend(self.heirs.iter().map(|(_, source)| source.clone()));
        system::load(vm, &self.needs)?;
        for (heir, source) in &self.heirs {
            if heir.cell().get().is_none() {
                let value = system::value_of(vm, source)?;
                vm.assign(heir.cell(), value);
            }
        }
        Ok(())
    }
}

impl Expander<'_> {
    /// A local variable that no name refers to.
    pub(super) fn temporary(&mut self, name: &str) -> LocalId {
        let name = self.symbol(name);
        self.unit.local(&name)
    }

    /// Gives what `expand` makes a unit of its own.
    pub(super) fn separately(
        &mut self,
        expand: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<(UnitBuilder, Expr)> {
        let outer = std::mem::take(&mut self.unit);
        let body = expand(self);
        Ok((std::mem::replace(&mut self.unit, outer), body?))
    }

    /// Compiles what `expand` makes to a procedure of no arguments.
    pub(super) fn thunk(
        &mut self,
        expand: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Handle> {
        let (mut unit, body) = self.separately(expand)?;
        unit.satisfy(self.vm)?;
        let is_system = self.namespace().is_built_in;
        let unit = Unit {
            namespace: self.context.namespace.number(),
            ..unit.finish(body, is_system)
        };
        if let Some(audit) = &mut self.vm.parts.get_mut::<super::State>().audit
            && !is_system
        {
            audit.note_unit(&self.vm.heap, &unit);
        }
        let thunk = crate::bytecode::compile(self.vm, &unit)?;
        Ok(self.vm.heap.root(thunk))
    }
}
