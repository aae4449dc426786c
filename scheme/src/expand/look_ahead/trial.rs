//! Finds the definitions that the program's own macros will make, by trying their uses.
//!
//! Only a use that mentions the system's syntax is tried, and only until its kind is known. A
//! macro's procedure is left alone if it needs the program's variables, or if that syntax stands
//! where it is more likely to be used than defined. The code that does run is
//! [harmless](super::harmless).

use rustc_hash::FxHashSet;

use super::super::body::Scanned;
use super::super::datum::{Aliases, to_syntax};
use super::super::keyword::{Keyword, Use};
use super::super::scope::Binding;
use super::super::syntax::Syntax;
use super::super::{Expander, Handle, Machine, NamespaceId, Result};
use super::plain::{head, starts_with};
use super::{Identifier, hide, is_hidden_by, tolerate};
use crate::heap::Value;
use crate::read::Located;
use crate::source::Position;

#[derive(Default)]
pub(super) struct Trial {
    steps: Vec<Step>,
    /// The names of the macros that the program has plainly defined so far.
    macros: FxHashSet<Identifier>,
}

enum Step {
    Macro(Handle),
    /// A variable that takes the name of one of those macros.
    Variable(Identifier),
    Use(Syntax),
}

impl Step {
    fn as_use(&self) -> Option<&Syntax> {
        match self {
            Step::Use(form) => Some(form),
            _ => None,
        }
    }
}

fn is_system_syntax(form: &Syntax) -> bool {
    (form.identifier()).is_some_and(|name| is_hidden_by(name, true))
}

fn mentions_system_syntax(form: &Syntax) -> bool {
    // Datum labels can share a part so often that a walk of the tree would not end.
    let (mut forms, mut seen) = (vec![form], FxHashSet::default());
    while let Some(form) = forms.pop() {
        if is_system_syntax(form) {
            return true;
        }
        let items = form.parts().0;
        if !items.is_empty() && seen.insert(items.as_ptr()) {
            forms.extend(items);
        }
    }
    false
}

/// As in `(defun match (x) ...)` or `(def (match x) ...)`.
fn is_shaped_as_definition(form: &Syntax) -> bool {
    let operands = &form.parts().0[1..];
    let first = operands.first().and_then(Syntax::head);
    operands.iter().chain(first).any(is_system_syntax)
}

pub(super) fn syntax_of(vm: &mut Machine, form: Value) -> Result<Syntax> {
    to_syntax(vm, &Located::unplaced(form), &Aliases::default())
}

impl Trial {
    pub(super) fn add_variable(&mut self, name: Identifier) {
        if self.macros.remove(&name) {
            self.steps.push(Step::Variable(name));
        }
    }

    pub(super) fn add(&mut self, vm: &mut Machine, form: Value) -> Result<()> {
        let mut identifier = |name: Option<Value>| Some(Identifier::of(vm, name?.as_symbol()?));
        if starts_with(form, &["define-syntax", "define-macro"]) {
            let target = form.as_pair().and_then(|pair| head(pair.cdr()));
            (self.macros).extend(identifier(target.and_then(head).or(target)));
            self.steps.push(Step::Macro(vm.heap.root(form)));
        } else if let Some(name) = identifier(head(form))
            && (name.system_item().is_none() || self.macros.contains(&name))
        {
            let form = Some(syntax_of(vm, form)?).filter(mentions_system_syntax);
            self.steps.extend(form.map(Step::Use));
        }
        Ok(())
    }

    pub(super) fn run(mut self, vm: &mut Machine) -> Result<()> {
        let last_use = self.steps.iter().rposition(|step| step.as_use().is_some());
        self.steps.truncate(last_use.map_or(0, |last| last + 1));
        let needs_procedures =
            (self.steps.iter().filter_map(Step::as_use)).any(is_shaped_as_definition);
        Expander::new(vm, NamespaceId::PROGRAM).scoped(|this| {
            for step in self.steps {
                let runs = step
                    .as_use()
                    .map_or(needs_procedures, is_shaped_as_definition);
                this.trial_runs_procedures = Some(runs);
                tolerate(match step {
                    Step::Macro(form) => {
                        syntax_of(this.vm, form.get()).and_then(|form| this.try_form(form))
                    }
                    Step::Variable(name) => {
                        let binding = Binding::Local(this.unit.local(&name), this.phase);
                        this.rebind(&Syntax::name(name, Position::UNKNOWN), binding)
                    }
                    Step::Use(form) => this.try_form(form),
                })?;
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
                    self.rebind(&name, binding)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A second definition of a name replaces the first, as at the top level.
    fn rebind(&mut self, name: &Syntax, binding: Binding) -> Result<()> {
        self.bind("define", name, binding.clone()).or_else(|_| {
            self.open_scope();
            self.bind("define", name, binding)
        })
    }

    /// Fails if the code of a macro is about to run in a trial that does not allow it.
    pub(in crate::expand) fn check_trial(
        &self,
        needs_the_program: bool,
        at: &Syntax,
    ) -> Result<()> {
        match self.trial_runs_procedures {
            Some(runs) if !runs || needs_the_program => Err(super::syntax_error(
                at.position,
                "this macro cannot be tried in advance",
            )),
            _ => Ok(()),
        }
    }
}
