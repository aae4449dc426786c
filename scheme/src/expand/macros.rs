//! Defining macros, and expanding their uses.

use std::rc::Rc;

use super::identifier::Identifier;
use super::keyword::{Keyword, Use};
use super::limits::{MACRO_USE, MAX_SYNTAX_DEPTH, max_growth};
use super::procedural::{Procedure, Style};
use super::rules::Rules;
use super::scope::{Binding, Context};
use super::syntax::Syntax;
use super::system::Item;
use super::{Error, ErrorKind, Expander, Result, footprint};

pub(super) struct Macro {
    transformer: Transformer,
    /// Where it was defined.
    context: Context,
}

enum Transformer {
    Rules(Rules),
    Procedure(Procedure),
}

impl Macro {
    pub(super) fn procedure(&self) -> Option<&Procedure> {
        match &self.transformer {
            Transformer::Procedure(procedure) => Some(procedure),
            Transformer::Rules(_) => None,
        }
    }

    fn has_style(&self, styles: &[Style]) -> bool {
        (self.procedure()).is_some_and(|procedure| styles.contains(&procedure.style))
    }
}

impl Expander<'_> {
    /// Rewrites a form until it is no use of a macro. Tells which keyword it then starts with.
    pub(super) fn expand_head(&mut self, mut form: Syntax) -> Result<(Syntax, Option<Keyword>)> {
        loop {
            let Some(head) = form.head().unwrap_or(&form).identifier() else {
                return Ok((form, None));
            };
            let binding = self.resolve(head).binding;
            if matches!(&binding, Some(Binding::System(own)) if own == head) {
                self.note_unhidden(head, form.position);
            }
            let keyword = binding.as_ref().and_then(Binding::keyword);
            let output = if let Some((name, definition)) = self.macro_of(&form, head, binding)? {
                self.latest_macro = Some(name);
                (self.footprint_ceiling)
                    .get_or_insert_with(|| footprint::bytes() + max_growth(self.vm));
                self.apply(&definition, &form)?
            } else {
                let Some(keyword) = keyword.filter(|_| form.head().is_some()) else {
                    return Ok((form, None));
                };
                let used = Use {
                    keyword,
                    form: &form,
                };
                match keyword {
                    Keyword::DefineRecordType => self.define_record_type(used)?,
                    Keyword::RecordTypeDescriptor | Keyword::RecordConstructorDescriptor => {
                        self.record_descriptor(used)?
                    }
                    Keyword::DefineValues => self.define_values(used)?,
                    Keyword::Module => self.module(used)?,
                    Keyword::DefineProperty => self.define_property(used)?,
                    Keyword::CondExpand => {
                        let forms = self.cond_expand(used)?;
                        self.splice(forms, &form)
                    }
                    Keyword::Include | Keyword::IncludeCi => {
                        let forms = self.include(used)?;
                        self.splice(&forms, &form)
                    }
                    Keyword::SyntaxError => return Err(self.requested_error(used)?),
                    _ => return Ok((form, Some(keyword))),
                }
            };
            self.spend(MACRO_USE, form.position)?;
            if output.depth() > MAX_SYNTAX_DEPTH {
                return Err(self.runaway(form.position, "grows too deep"));
            }
            form = output;
        }
    }

    /// The macro that a form is a use of, with its name. `head` is the form or its first item.
    fn macro_of(
        &mut self,
        form: &Syntax,
        head: &Identifier,
        binding: Option<Binding>,
    ) -> Result<Option<(Identifier, Rc<Macro>)>> {
        if binding.as_ref().and_then(Binding::keyword) == Some(Keyword::Set)
            && let Some([_, target, _]) = form.items()
            && let Some(name) = target.identifier()
        {
            let definition = self.as_macro(self.resolve(name).binding)?;
            let definition = definition.filter(|found| found.has_style(&[Style::Variable]));
            return Ok(definition.map(|definition| (name.clone(), definition)));
        }
        let takes_form = |found: &Rc<Macro>| {
            form.head().is_some() || found.has_style(&[Style::Syntax, Style::Variable])
        };
        let definition = self.as_macro(binding)?.filter(takes_form);
        Ok(definition.map(|definition| (head.clone(), definition)))
    }

    pub(super) fn as_macro(&mut self, binding: Option<Binding>) -> Result<Option<Rc<Macro>>> {
        Ok(self.as_defined(binding)?.map(|defined| {
            let mut overrides = self.overrides.iter();
            let found = overrides.rfind(|(old, _)| Rc::ptr_eq(old, &defined));
            found.map_or(defined, |(_, new)| new.clone())
        }))
    }

    /// A macro as it was defined, whatever `syntax-parameterize` has done.
    pub(super) fn as_defined(&mut self, mut binding: Option<Binding>) -> Result<Option<Rc<Macro>>> {
        while let Some(Binding::System(name)) = &binding
            && let Some(Item::Macro(text)) = name.system_item()
        {
            binding = Some(self.system_macro(name, text)?);
        }
        Ok(match binding {
            Some(Binding::Macro(definition)) => Some(definition),
            _ => None,
        })
    }

    fn apply(&mut self, definition: &Macro, form: &Syntax) -> Result<Syntax> {
        match &definition.transformer {
            Transformer::Rules(rules) => rules.apply(self, definition.context, form),
            Transformer::Procedure(procedure) => {
                self.call_transformer(procedure, definition.context, form)
            }
        }
    }

    /// A `begin` of the forms that replace `original`.
    pub(super) fn splice(&mut self, forms: &[Syntax], original: &Syntax) -> Syntax {
        let mut items = vec![self.system_name("begin", original.position)];
        items.extend_from_slice(forms);
        Syntax::list(items, original.position)
    }

    /// The error that `(syntax-error message irritant ...)` asks for.
    fn requested_error(&mut self, form: Use) -> Result<Error> {
        let [message, irritants @ ..] = form.operands()? else {
            return form.malformed();
        };
        let message = message
            .string(&self.vm.heap)
            .unwrap_or_else(|| message.to_string());
        let irritants = irritants.iter().map(|item| Ok(self.strip(item)?.get()));
        let error = Error::new(message, &irritants.collect::<Result<Vec<_>>>()?);
        Ok(error.with_kind(ErrorKind::Syntax).at(form.form.position))
    }

    /// The name and the meaning that `define-syntax` or `define-macro` defines.
    pub(super) fn syntax_definition(&mut self, form: Use) -> Result<(Syntax, Binding)> {
        if form.keyword == Keyword::DefineMacro {
            let (name, procedure) = self.definition(form)?;
            let procedure = self.evaluate_transformer(Style::Unhygienic, &name, &procedure)?;
            return Ok((name, self.new_macro(Transformer::Procedure(procedure))));
        }
        // As in Chez Scheme, `(define-syntax (name form) body ...)` stands for a `lambda`.
        if let [header, _, ..] = form.operands()?
            && matches!(header.items(), Some([name, _]) if name.identifier().is_some())
        {
            let (name, procedure) = self.definition(form)?;
            let binding = self.transformer(&name, &procedure)?;
            return Ok((name, binding));
        }
        let [name, spec] = form.operands()? else {
            return form.malformed();
        };
        name.expect_identifier(form.who())?;
        Ok((self.defined_name(name), self.transformer(name, spec)?))
    }

    pub(super) fn transformer(&mut self, name: &Syntax, spec: &Syntax) -> Result<Binding> {
        let synonym = |this: &Self, form: &Syntax| {
            let binding = this.resolve(form.identifier()?).binding;
            binding.filter(Binding::is_syntax)
        };
        if let Some(binding) = synonym(self, spec) {
            return Ok(binding);
        }
        let (form, keyword) = &self.expand_head(spec.clone())?;
        if let Some(binding) = synonym(self, form) {
            return Ok(binding);
        }
        let transformer = match *keyword {
            Some(keyword @ Keyword::SyntaxRules) => {
                Transformer::Rules(Rules::compile(self, Use { keyword, form })?)
            }
            _ => Transformer::Procedure(self.evaluate_transformer(Style::Syntax, name, form)?),
        };
        Ok(self.new_macro(transformer))
    }

    fn new_macro(&self, transformer: Transformer) -> Binding {
        Binding::Macro(Rc::new(Macro {
            transformer,
            context: self.context,
        }))
    }
}
