//! Expands and compiles a whole program, libraries and all, without running it.
//!
//! Each top-level form is put off, and runs only if the code of a macro may need it: a definition,
//! if that code can reach its variable; a library's expression, if it can reach data that such code
//! can, since it may be filling a table.

use std::mem::take;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::datum::{Aliases, to_syntax};
use super::keyword::Keyword;
use super::namespace::{Global, NamespaceId};
use super::scope::{Binding, Resolved};
use super::syntax::Syntax;
use super::top_level::Pending;
use super::{Expander, Handle, HasState, Machine, Result, include, look_ahead};
use crate::core::ValueId;
use crate::heap::Failure;
use crate::read::{Located, SourceText};
use crate::source::{Position, SourceId};

type Variable = *const Global;

#[derive(Default)]
pub(super) struct Rehearsal {
    forms: Vec<Postponed>,
    /// The places among those of each variable's definitions.
    definitions: FxHashMap<Variable, Vec<usize>>,
    /// What the form that is being expanded has mentioned.
    mentioned: Vec<Rc<Global>>,
    wanted: FxHashMap<Variable, Rc<Global>>,
    /// Wanted variables whose definitions have not been looked at.
    fresh: Vec<Rc<Global>>,
    /// Those of the wanted whose values are not plainly procedures.
    data: FxHashSet<Variable>,
    /// The files that top-level forms `load`.
    loads: Vec<(String, Position)>,
    loaded: FxHashSet<std::path::PathBuf>,
}

struct Postponed {
    /// Taken when it is run.
    thunk: Option<Handle>,
    mentions: Vec<Rc<Global>>,
    role: Role,
}

enum Role {
    Procedure(Rc<Global>),
    Data(Rc<Global>),
    LibraryEffect,
}

/// Rehearses the rest of a source of the program.
pub(crate) fn rehearse_source(vm: &mut Machine, mut source: SourceText) -> Result<()> {
    while let Some(code) = super::next_form(vm, &mut source)? {
        rehearse_form(vm, &code, source.id).map_err(|error| error.at(code.position))?;
    }
    Ok(())
}

/// Rehearses a form of `source`, and any file that it loads. No library runs from then on.
pub(crate) fn rehearse_form(vm: &mut Machine, code: &Located, source: SourceId) -> Result<()> {
    vm.expander_mut().rehearsal.get_or_insert_default();
    let form = to_syntax(vm, code, &Aliases::default())?;
    let mut expander = Expander::new(vm, NamespaceId::PROGRAM);
    expander.is_rehearsed = true;
    expander.scan_top_level(vec![form])?;
    expander.compile_pending()?;
    for (name, position) in take(&mut expander.rehearsal().loads) {
        let path = include::locate_loaded(vm, &name, source);
        let rehearsal = vm.expander_mut().rehearsal.get_or_insert_default();
        if rehearsal.loaded.insert(path.clone()) {
            let source = SourceText::open(&mut vm.ports, &mut vm.sources, &path)
                .map_err(|error| error.with_who("load").at(position))?;
            look_ahead(vm, source.id, false);
            rehearse_source(vm, source)?;
        }
    }
    vm.collect_if_due()
}

impl Expander<'_> {
    fn rehearsal(&mut self) -> &mut Rehearsal {
        self.vm.expander_mut().rehearsal.get_or_insert_default()
    }

    /// Not so for what the code of a macro gives to `eval`.
    pub(super) fn postpones(&mut self) -> bool {
        self.vm.expander().rehearsal.is_some() && (self.is_rehearsed || self.namespace().is_library)
    }

    /// The cell of a global variable that code refers to. A rehearsal takes note of it.
    pub(super) fn mention(&mut self, resolved: Resolved) -> ValueId {
        if let Some(unbound) = self.withheld_from_trial(&resolved) {
            return unbound;
        }
        if self.vm.expander().rehearsal.is_none() {
            return self.global_variable(resolved);
        }
        let (namespace, name) = (resolved.namespace, resolved.name.clone());
        let binding = resolved.binding.clone();
        let cell = self.global_variable(resolved);
        let global = match binding {
            Some(Binding::Global(global)) => Some(global),
            _ => self.vm.expander().namespaces[namespace]
                .variables
                .get(&name)
                .cloned(),
        };
        match self.phase == 0 && self.postpones() {
            true => self.rehearsal().mentioned.extend(global),
            false => self.rehearsal().fresh.extend(global),
        }
        cell
    }

    pub(super) fn postpone(&mut self, pending: &Pending) -> Result<()> {
        let outer = take(&mut self.rehearsal().mentioned);
        let thunk = self.thunk(|this| this.expand_pending(pending));
        let mentions = std::mem::replace(&mut self.rehearsal().mentioned, outer);
        let thunk = Some(thunk?);
        let (Pending::Definition(.., form) | Pending::Expression(form)) = pending;
        self.import_for_eval(form)?;
        let is_library = self.namespace().is_library;
        let is_lambda = (form.head()).is_some_and(|head| self.is_keyword(head, Keyword::Lambda));
        let role = match pending {
            Pending::Definition(global, ..) if is_lambda => Role::Procedure(global.clone()),
            Pending::Definition(global, ..) => Role::Data(global.clone()),
            Pending::Expression(_) if is_library => Role::LibraryEffect,
            Pending::Expression(_) => {
                let name = self.operands_of("load", form).first();
                let name = name.and_then(|name| name.string(&self.vm.heap));
                let load = name.filter(|_| form.parts().0.len() == 2);
                (self.rehearsal().loads).extend(load.map(|name| (name, form.position)));
                return Ok(());
            }
        };
        self.rehearsal().add(Postponed {
            thunk,
            mentions,
            role,
        });
        self.run_wanted()
    }

    /// Runs the forms that the code compiled so far for macros may need.
    pub(super) fn run_wanted(&mut self) -> Result<()> {
        let rehearsal = self.vm.expander_mut().rehearsal.as_mut();
        for thunk in rehearsal.map(Rehearsal::due).unwrap_or_default() {
            self.run(thunk.get(), &[], Position::UNKNOWN)?;
        }
        Ok(())
    }

    /// The operands of a form, if it calls this procedure of the system.
    fn operands_of<'a>(&self, name: &str, form: &'a Syntax) -> &'a [Syntax] {
        let head = form.head().and_then(Syntax::identifier);
        match head.and_then(|head| self.resolve(head).binding) {
            Some(Binding::System(own)) if own.spelling() == name => &form.parts().0[1..],
            _ => &[],
        }
    }

    /// What a form quotes.
    fn datum_quoted_by<'a>(&self, form: &'a Syntax) -> Option<&'a Syntax> {
        match form.items()? {
            [quote, datum] if self.is_keyword(quote, Keyword::Quote) => Some(datum),
            _ => None,
        }
    }

    /// The import sets in `(environment '(shapes area))` or `(eval '(import (shapes area)) ...)`.
    fn import_sets_in<'a>(&self, form: &'a Syntax) -> Vec<&'a Syntax> {
        let evaluated = self.operands_of("eval", form).first();
        let import = (evaluated.and_then(|operand| self.datum_quoted_by(operand)))
            .filter(|datum| datum.head().and_then(Syntax::spelling) == Some("import"));
        let named = self.operands_of("environment", form).iter();
        (named.filter_map(|operand| self.datum_quoted_by(operand)))
            .chain(import.into_iter().flat_map(|datum| &datum.parts().0[1..]))
            .collect()
    }

    /// Finds the libraries that a form names for `eval`. One that is missing is no fault here,
    /// since the program may be asking whether it exists.
    fn import_for_eval(&mut self, form: &Syntax) -> Result<()> {
        let mut forms = vec![form];
        while let Some(form) = forms.pop() {
            forms.extend(form.items().unwrap_or_default());
            for set in self.import_sets_in(form) {
                if let Err(error) = self.import_set(set)
                    && matches!(*error.0, Failure::Interrupt)
                {
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

impl Rehearsal {
    fn add(&mut self, form: Postponed) {
        if let Role::Procedure(global) | Role::Data(global) = &form.role {
            let places = self.definitions.entry(Rc::as_ptr(global)).or_default();
            places.push(self.forms.len());
            self.fresh.extend(self.wanted.remove(&Rc::as_ptr(global)));
        }
        self.forms.push(form);
    }

    /// Takes the thunks that have to run now, in the program's order.
    fn due(&mut self) -> Vec<Handle> {
        let (mut due, mut places) = (Vec::new(), Vec::new());
        loop {
            while let Some(global) = self.fresh.pop() {
                let variable = Rc::as_ptr(&global);
                if self.wanted.insert(variable, global).is_none() {
                    places.extend(self.definitions.get(&variable).into_iter().flatten());
                }
            }
            if places.is_empty() {
                places = self.effects_on_wanted_data();
            }
            if places.is_empty() {
                due.sort_by_key(|&(place, _)| place);
                return due.into_iter().map(|(_, thunk)| thunk).collect();
            }
            for place in places.drain(..) {
                let form = &mut self.forms[place];
                due.extend(form.thunk.take().map(|thunk| (place, thunk)));
                self.fresh.extend_from_slice(&form.mentions);
                if let Role::Data(global) = &form.role {
                    self.data.insert(Rc::as_ptr(global));
                }
            }
        }
    }

    fn effects_on_wanted_data(&self) -> Vec<usize> {
        let is_effect =
            |form: &Postponed| matches!(form.role, Role::LibraryEffect) && form.thunk.is_some();
        if self.data.is_empty() || !self.forms.iter().any(is_effect) {
            return Vec::new();
        }
        let mut leads = self.data.clone();
        let reaches = |form: &Postponed, leads: &FxHashSet<Variable>| {
            (form.mentions.iter()).any(|global| leads.contains(&Rc::as_ptr(global)))
        };
        let mut known = 0;
        while std::mem::replace(&mut known, leads.len()) < known {
            for form in &self.forms {
                if let Role::Procedure(global) | Role::Data(global) = &form.role
                    && reaches(form, &leads)
                {
                    leads.insert(Rc::as_ptr(global));
                }
            }
        }
        let is_due =
            |&place: &usize| is_effect(&self.forms[place]) && reaches(&self.forms[place], &leads);
        (0..self.forms.len()).filter(is_due).collect()
    }
}
