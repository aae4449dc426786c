//! Finds the definitions that the program's own macros will make, by trying their uses.
//!
//! Only a use that mentions the system's syntax is tried, and only until its kind is known. A
//! macro's procedure is left alone if it needs the program's variables, or if that syntax stands
//! where it is more likely to be used than defined.

use super::super::body::Scanned;
use super::super::datum::{Aliases, to_syntax};
use super::super::keyword::{Keyword, Use};
use super::super::syntax::Syntax;
use super::super::{Expander, Handle, Machine, NamespaceId, Result};
use super::plain::Found;
use super::{Identifier, hide, is_hidden_by, tolerate};
use crate::heap::Value;
use crate::read::Located;

#[derive(Default)]
pub(super) struct Trial {
    macros: Vec<Handle>,
    uses: Vec<Syntax>,
}

fn is_system_syntax(form: &Syntax) -> bool {
    (form.identifier()).is_some_and(|name| is_hidden_by(name, true))
}

fn mentions_system_syntax(form: &Syntax) -> bool {
    let mut forms = vec![form];
    while let Some(form) = forms.pop() {
        if is_system_syntax(form) {
            return true;
        }
        forms.extend(form.parts().0);
    }
    false
}

/// As in `(defun match (x) ...)` or `(def (match x) ...)`.
fn is_shaped_as_definition(form: &Syntax) -> bool {
    let operands = &form.parts().0[1..];
    let first = operands.first().and_then(Syntax::head);
    operands.iter().chain(first).any(is_system_syntax)
}

fn syntax_of(vm: &mut Machine, form: Value) -> Result<Syntax> {
    to_syntax(vm, &Located::unplaced(form), &Aliases::default())
}

impl Trial {
    pub(super) fn add(&mut self, vm: &mut Machine, found: &Found) -> Result<()> {
        (self.macros).extend(found.macros.iter().map(|&form| vm.heap.root(form)));
        for &form in &found.others {
            let head = form.as_pair().and_then(|pair| pair.car().as_symbol());
            let head = head.map(|head| Identifier::of(vm, head));
            if head.is_some_and(|head| head.system_item().is_none()) {
                self.uses
                    .extend(Some(syntax_of(vm, form)?).filter(mentions_system_syntax));
            }
        }
        Ok(())
    }

    pub(super) fn run(self, vm: &mut Machine) -> Result<()> {
        if self.uses.is_empty() {
            return Ok(());
        }
        let mut expander = Expander::new(vm, NamespaceId::PROGRAM);
        expander.scoped(|this| {
            this.trial_runs_procedures = Some(self.uses.iter().any(is_shaped_as_definition));
            for definition in self.macros {
                tolerate(
                    syntax_of(this.vm, definition.get()).and_then(|form| this.try_form(form)),
                )?;
            }
            for form in self.uses {
                this.trial_runs_procedures = Some(is_shaped_as_definition(&form));
                tolerate(this.try_form(form))?;
            }
            Ok(())
        })
    }
}

impl Expander<'_> {
    /// The macros that the form defines last only as long as the trial's scope.
    fn try_form(&mut self, form: Syntax) -> Result<()> {
        let mut stack = vec![form];
        while let Some(scanned) = self.scan(&mut stack)? {
            match scanned {
                Scanned::Variable(name, init) => {
                    let is_lambda = |head| {
                        self.is_keyword(head, Keyword::Lambda)
                            || self.is_keyword(head, Keyword::CaseLambda)
                    };
                    let is_procedure = init.head().is_some_and(is_lambda);
                    if let Some(name) = name.identifier().filter(|name| name.is_plain()) {
                        hide(self.vm, name, is_procedure);
                    }
                }
                Scanned::Declaration(
                    keyword @ (Keyword::DefineSyntax | Keyword::DefineMacro),
                    ref form,
                ) => {
                    let (name, binding) = self.syntax_definition(Use { keyword, form })?;
                    self.bind(keyword.name(), &name, binding)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Fails if the code of a macro is about to run in a trial that does not allow it.
    pub(in crate::expand) fn check_trial(
        &self,
        needs_definitions: bool,
        at: &Syntax,
    ) -> Result<()> {
        match self.trial_runs_procedures {
            Some(runs) if !runs || needs_definitions => Err(super::syntax_error(
                at.position,
                "this macro cannot be tried in advance",
            )),
            _ => Ok(()),
        }
    }
}
