//! Describes the scopes and variables of a function that has been lowered.
//!
//! To a debugger a nested function stands at file scope, where `break` finds it by name. So what it
//! captures is listed among its own variables, at addresses that go by way of the frame records.

use mclosure_jit::ir::debug::{
    Formula, Instance, Outline, Role, Routine, Scope, ScopeId, Step, Variable,
};
use mclosure_jit::ir::{Id, Op, Value};
use rustc_hash::FxHashSet;

use super::code::HEAD;
use super::types::{Frame, NoFrame};
use super::{Describer, locate};
use crate::lower::Lowerer;
use crate::lower::captures::{Item, is_indirect};
use crate::options::Debugging;
use crate::typed::{Declared, ExprKind, LocalId, Node};

impl Frame for Lowerer<'_, '_> {
    fn address(&self, local: LocalId) -> Option<Formula> {
        let (item, owner) = (Item::Variable(local), self.unit[local].owner);
        let slot = |address: Value| match self.ir.function.nodes[address].op {
            Op::Slot(slot) => Some(Step::Slot(slot)),
            _ => None,
        };
        let mut formula = match self.captures.offset(item) {
            None => vec![slot(*self.slots.get(&item)?)?],
            Some(offset) if owner == self.id => {
                vec![slot(self.record?)?, Step::Constant(offset), Step::Add]
            }
            Some(offset) => {
                let &(_, saved) = self.notes.records.iter().find(|it| it.0 == owner)?;
                vec![slot(saved)?, Step::Load, Step::Constant(offset), Step::Add]
            }
        };
        formula.extend(is_indirect(self.unit, local).then_some(Step::Load));
        Some(formula)
    }
}

impl<'u> Lowerer<'u, '_> {
    pub(in crate::lower) fn describe(&mut self, describer: &mut Describer<'u>) {
        let keeps_slots = self.options.debugging == Debugging::Complete;
        if keeps_slots {
            self.place_unused_variables();
        }
        let first = describer.description.scopes.len();
        let id = |index: u32| ScopeId::from_index(first + index as usize);
        let mut instances = Vec::new();
        let mut open: Vec<u32> = Vec::new();
        let close = |describer: &mut Describer, index| {
            describer.description.scopes[id(index)].types = describer.close_level();
        };
        for index in 0..self.notes.scopes.len() as u32 {
            let noted = &self.notes.scopes[index as usize];
            let (parent, declared) = (noted.parent, noted.declared);
            while let Some(ended) = open.pop_if(|last| *last != parent) {
                close(describer, ended);
            }
            open.push(index);
            describer.open_level();
            let scope = match index {
                HEAD => self.head_scope(describer),
                _ => Scope {
                    variables: self.variables(declared, describer),
                    ..Scope::default()
                },
            };
            instances.push(Instance {
                scope: describer.description.scopes.push(scope),
                parent,
                inlined: None,
            });
        }
        while let Some(ended) = open.pop() {
            close(describer, ended);
        }
        self.ir.function.outline = Some(Box::new(Outline {
            instances,
            keeps_slots,
            ..Outline::default()
        }));
    }

    fn place_unused_variables(&mut self) {
        for index in 0..self.notes.scopes.len() {
            for &declared in self.notes.scopes[index].declared {
                match declared {
                    Declared::Local(id) if self.captures.offset(Item::Variable(id)).is_none() => {
                        self.address_of_item(Item::Variable(id));
                    }
                    Declared::Local(_) => _ = self.record_of(self.id),
                    Declared::Global(id) if !self.types.is_function(self.unit[id].ty) => {
                        self.symbols.keep(id);
                    }
                    _ => {}
                }
            }
        }
    }

    fn head_scope(&mut self, describer: &mut Describer<'u>) -> Scope {
        let source = &self.unit[self.id];
        let parameters = &source.head.parameters;
        let is_parameter: FxHashSet<_> = parameters.iter().collect();
        let mut declared = source.body.declared.clone();
        declared.retain(|it| !matches!(it, Declared::Local(id) if is_parameter.contains(id)));
        let own: FxHashSet<_> = declared.iter().filter_map(|&it| self.name_of(it)).collect();
        let surroundings = source.head.surroundings.clone();
        let surroundings = surroundings.unwrap_or_else(|| self.outer_variables_used());
        declared.extend(surroundings.into_iter().filter(|&outer| {
            let is_hidden = self.name_of(outer).is_some_and(|name| own.contains(name));
            !is_hidden && self.is_worth_listing(outer, describer)
        }));

        let others = self.variables(&declared, describer);
        let mut variables: Vec<_> = (parameters.iter())
            .map(|&id| self.local_variable(id, Role::Parameter, describer))
            .collect();
        variables.extend(others);
        source.body.walk(&mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Member { base, .. } = &expr.kind
                && !describer.is_local(base.ty)
            {
                describer.type_id(base.ty, &NoFrame);
            }
        });
        let routine = Routine {
            name: source.name.clone(),
            declared: self.ir.function.location,
            returns: describer.returns_at_file_scope(source.ty),
        };
        Scope {
            routine: Some(routine),
            variables,
            types: Vec::new(),
        }
    }

    fn outer_variables_used(&self) -> Vec<Declared> {
        let (mut used, mut seen) = (Vec::new(), FxHashSet::default());
        self.unit[self.id].body.walk(&mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Local(id) = expr.kind
                && self.unit[id].owner != self.id
                && self.unit[id].name.is_some()
                && seen.insert(id)
            {
                used.push(Declared::Local(id));
            }
        });
        used
    }

    fn name_of(&self, declared: Declared) -> Option<&'u str> {
        match declared {
            Declared::Local(id) => self.unit[id].name.as_deref(),
            Declared::Global(id) => Some(&self.unit[id].name),
            Declared::Type(..) => None,
        }
    }

    /// A variable that no nested function captures cannot be found from one. It is listed only so
    /// that its name is not taken for one at file scope.
    fn is_worth_listing(&self, outer: Declared, describer: &Describer) -> bool {
        let Declared::Local(id) = outer else {
            return true;
        };
        let lent = &self.captures.frame(self.unit[id].owner).lent;
        self.captures.offset(Item::Variable(id)).is_some()
            || lent.contains(&id)
            || (self.name_of(outer)).is_some_and(|name| describer.file_names.contains(name))
    }

    fn variables(&mut self, declared: &[Declared], describer: &mut Describer<'u>) -> Vec<Variable> {
        let mut variables = Vec::new();
        for &declared in declared {
            match declared {
                Declared::Type(ty, _) => _ = describer.type_id(ty, self),
                Declared::Local(id) => {
                    variables.push(self.local_variable(id, Role::Private, describer));
                }
                Declared::Global(id) => {
                    variables.extend(describer.global(id, self.symbols, self.diagnostics));
                }
            }
        }
        variables
    }

    fn local_variable(&mut self, id: LocalId, role: Role, describer: &mut Describer) -> Variable {
        let local = &self.unit[id];
        // The optimiser does not keep run-time sizes, without which the value would be misread.
        let is_legible = self.options.debugging == Debugging::Complete
            || !self.types.is_variably_modified(local.ty);
        Variable {
            name: local.name.clone(),
            ty: describer.type_id(local.ty, self),
            role,
            declared: locate(local.position, self.symbols, self.diagnostics),
            address: self.address(id).filter(|_| is_legible),
        }
    }
}
