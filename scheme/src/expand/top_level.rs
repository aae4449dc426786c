//! Forms at the top level of a program or a library.
//!
//! A `begin` or a library's body is scanned as a whole, so that its definitions see one another.
//! Then each form is compiled by itself.

use std::mem::take;
use std::rc::Rc;

use super::body::Scanned;
use super::datum::{Aliases, to_syntax};
use super::expression::sequence;
use super::identifier::Identifier;
use super::keyword::{Keyword, Use};
use super::limits::COMPILED_FORM;
use super::look_ahead::starts_with;
use super::namespace::{Global, NamespaceId};
use super::scope::Binding;
use super::syntax::Syntax;
use super::{Expander, Handle, HasState, Machine, Result};
use crate::core::Expr;
use crate::heap::Value;
use crate::read::{Located, Places, SourceText};
use crate::source::Position;

pub(super) enum Pending {
    /// A variable, its name and its expression.
    Definition(Rc<Global>, Syntax, Syntax),
    Expression(Syntax),
}

/// Compiles a top-level form to a procedure of no arguments. Scheme code may run meanwhile.
pub(crate) fn compile_form(vm: &mut Machine, code: &Located, namespace: NamespaceId) -> Result {
    let form = to_syntax(vm, code, &Aliases::default())?;
    let mut expander = Expander::new(vm, namespace);
    expander.scan_top_level(vec![form])?;
    expander.compile_pending()?;
    if let [only] = &expander.ready[..] {
        return Ok(only.get());
    }
    // One procedure calls them all, so that a continuation captured in one includes the rest.
    let thunk = expander.thunk(|this| {
        let call = |ready: Handle| {
            let thunk = Box::new(Expr::Constant(this.unit.value(ready)));
            Expr::Call(thunk, Vec::new(), Position::UNKNOWN)
        };
        Ok(sequence(this.ready.drain(..).map(call).collect()))
    })?;
    Ok(thunk.get())
}

/// The next form of a script. All that follows the imports of an R6RS program is one form, since
/// its definitions see one another as those of a body do. It ends with a `load`, which may define
/// macros for the rest.
pub(crate) fn next_form(vm: &mut Machine, source: &mut SourceText) -> Result<Option<Located>> {
    let program = &vm.expander().namespaces[NamespaceId::PROGRAM];
    let is_whole = program.in_preamble && program.is_r6rs();
    let Some(mut whole) = source.read(&mut vm.heap)? else {
        return Ok(None);
    };
    if !is_whole || starts_with(whole.datum, &["import", "library", "define-library"]) {
        return Ok(Some(whole));
    }
    let load = Identifier::named(vm, "load");
    let program = &vm.expander().namespaces[NamespaceId::PROGRAM];
    let can_load = program.lookup(&load, false).is_some();
    let mut forms = vec![(whole.datum, whole.position)];
    while !(can_load && starts_with(forms[forms.len() - 1].0, &["load"]))
        && let Some(code) = source.read(&mut vm.heap)?
    {
        forms.push((code.datum, code.position));
        whole.places.extend(code.places);
        whole.may_share |= code.may_share;
    }
    let mut list = Value::NIL;
    for (form, car) in forms.into_iter().rev() {
        list = vm.heap.cons(form, list);
        whole.places.insert(
            list,
            Places {
                list: Position::UNKNOWN,
                car,
            },
        );
    }
    whole.datum = vm.heap.cons(vm.heap.symbol("%program"), list);
    Ok(Some(whole))
}

/// The cell that a top-level definition of `name` would fill.
pub(crate) fn define_global(
    vm: &mut Machine,
    name: &str,
    namespace: NamespaceId,
) -> crate::heap::Cell {
    let mut expander = Expander::new(vm, namespace);
    let name = expander.symbol(name);
    expander.declare_variable(&name).cell()
}

impl Expander<'_> {
    /// Declares what the forms define, and leaves the rest of the work pending.
    pub(super) fn scan_top_level(&mut self, mut stack: Vec<Syntax>) -> Result<()> {
        stack.iter().for_each(|form| self.audit_names(form));
        stack.reverse();
        // Whether anything so far could read a variable that a later form redefines.
        let mut has_effects = false;
        while let Some(mut scanned) = self.scan(&mut stack)? {
            if let Scanned::Expression(form) = &scanned
                && self.is_r6rs_library(form)
            {
                scanned = Scanned::Declaration(Keyword::DefineLibrary, form.clone());
            }
            self.namespace().in_preamble &= matches!(
                scanned,
                Scanned::Declaration(Keyword::Import | Keyword::DefineLibrary, _)
            );
            let (Scanned::Variable(_, form)
            | Scanned::Declaration(_, form)
            | Scanned::Expression(form)) = &scanned;
            self.audit_names(form);
            match scanned {
                Scanned::Variable(name, init) => {
                    self.check_foreseen(&name)?;
                    self.note_definition(&name);
                    let global = self.declare_variable(name.expect_identifier("define")?);
                    let head = init.head();
                    has_effects |= !head.is_some_and(|head| self.is_keyword(head, Keyword::Lambda));
                    if !has_effects || self.namespace().is_library {
                        global.inherits.set(None);
                    }
                    self.pending.push(Pending::Definition(global, name, init));
                }
                Scanned::Expression(form) => {
                    has_effects = true;
                    self.pending.push(Pending::Expression(form));
                }
                Scanned::Declaration(keyword, form) => {
                    let form = &form;
                    self.declaration(Use { keyword, form })?;
                }
            }
        }
        Ok(())
    }

    fn declaration(&mut self, form: Use) -> Result<()> {
        match form.keyword {
            Keyword::Import => self.import(form.operands()?),
            Keyword::DefineLibrary => self.declare_library(form.form),
            _ => {
                let (name, binding) = self.syntax_definition(form)?;
                self.note_definition(&name);
                let name = name.expect_identifier(form.who())?;
                // The forms so far were written for the macro's first meaning.
                let is_macro = |old: &Binding| matches!(old, Binding::Macro(_));
                if !self.namespace().is_library
                    && self.namespace().bindings.get(name).is_some_and(is_macro)
                {
                    self.compile_pending()?;
                }
                self.declare(name, binding);
                Ok(())
            }
        }
    }

    fn note_definition(&mut self, name: &Syntax) {
        if let Some(own) = name.identifier().filter(|own| own.alias().is_none())
            && self.vm.debugging.is_on
        {
            self.namespace()
                .definitions
                .insert(own.clone(), name.position);
        }
    }

    pub(super) fn define(&mut self, global: &Global, name: &Syntax, init: &Syntax) -> Result<Expr> {
        let init = Box::new(self.named_expression(name, init)?);
        Ok(Expr::Define(self.unit.cell(global), init))
    }

    pub(super) fn expand_pending(&mut self, pending: &Pending) -> Result<Expr> {
        match pending {
            Pending::Definition(global, name, init) => self.define(global, name, init),
            Pending::Expression(form) => self.expression(form),
        }
    }

    /// A library's forms also run, each before the next is compiled, which lets the compiler see
    /// the values of its variables.
    pub(super) fn compile_pending(&mut self) -> Result<()> {
        for pending in take(&mut self.pending) {
            // Each form has the whole allowance of work, however long its library is.
            let work = take(&mut self.work);
            if self.postpones() {
                self.postpone(&pending)?;
                self.work = work;
                continue;
            }
            let thunk = self.thunk(|this| this.expand_pending(&pending))?;
            self.work = work;
            self.run_wanted()?;
            if self.namespace().is_library {
                self.run(thunk.get(), &[], Position::UNKNOWN)?;
            } else {
                self.ready.push(thunk);
                if matches!(pending, Pending::Definition(..)) {
                    self.due = self.ready.len();
                }
            }
        }
        Ok(())
    }

    /// Runs the definitions that precede a procedural macro, since it may call them.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        self.work += COMPILED_FORM * self.pending.len();
        // The macro may stand in the code of another, of which the pending forms know nothing.
        let (scopes, overrides) = (take(&mut self.scopes), take(&mut self.overrides));
        let (level, phase) = (take(&mut self.context.level), take(&mut self.phase));
        let compiled = self.compile_pending();
        (self.scopes, self.overrides) = (scopes, overrides);
        (self.context.level, self.phase) = (level, phase);
        compiled?;
        let due: Vec<_> = self.ready.drain(..take(&mut self.due)).collect();
        for ready in due {
            self.run(ready.get(), &[], Position::UNKNOWN)?;
        }
        Ok(())
    }
}
