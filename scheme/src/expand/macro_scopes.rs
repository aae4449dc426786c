//! The forms that bind macros around a body: `let-syntax`, its kin, and `syntax-parameterize`.

use super::keyword::{Keyword, Use};
use super::let_forms::split;
use super::rib::Rib;
use super::syntax::Syntax;
use super::{Expander, Result};
use crate::core::Expr;
use crate::heap::Failure;

impl Expander<'_> {
    pub(super) fn let_syntax(&mut self, form: Use) -> Result<Expr> {
        let (pairs, body) = split(form, form.operands()?)?;
        self.scoped(|this| {
            if !form.keyword.binds_recursively() {
                // The macros are defined in the scope just opened, and bound in one inside it.
                let define = |&(name, spec)| this.transformer(name, spec);
                let macros = pairs.iter().map(define).collect::<Result<Vec<_>>>()?;
                this.open_scope();
                for ((name, _), binding) in pairs.into_iter().zip(macros) {
                    this.bind(form.who(), name, binding)?;
                }
            } else {
                for (name, spec) in pairs {
                    let binding = this.transformer(name, spec)?;
                    this.bind(form.who(), name, binding)?;
                }
            }
            this.body(form, body)
        })
    }

    /// Expansion is depth first, so the new meanings hold for just as long as the body takes.
    pub(super) fn syntax_parameterize(&mut self, form: Use) -> Result<Expr> {
        let (pairs, body) = split(form, form.operands()?)?;
        let mut overrides = Vec::new();
        for (name, spec) in pairs {
            let old = self.resolve(name.expect_identifier(form.who())?).binding;
            let Some(old) = self.as_defined(old)? else {
                return name.unexpected(form.who(), "the name of a macro");
            };
            let new = self.transformer(name, spec)?;
            let Some(new) = self.as_macro(Some(new))? else {
                return spec.unexpected(form.who(), "a transformer");
            };
            overrides.push((old, new));
        }
        let outer = self.overrides.len();
        self.overrides.append(&mut overrides);
        let body = self.body(form, body);
        self.overrides.truncate(outer);
        body
    }

    /// The forms of a `let-syntax` that is R6RS's or ends in a definition. They are no body, so they
    /// join the forms around them. No scope can stay open for that long: the macros are bound in a rib.
    pub(super) fn definitions_of_let_syntax(&mut self, form: Use) -> Result<Option<Vec<Syntax>>> {
        if form.keyword.splices() {
            return self.with_private_macros(form).map(Some);
        }
        let work = self.work;
        let found = self.nested(1, form.form.position, |this| {
            let forms = this.with_private_macros(form)?;
            Ok(this.ends_in_definition(&forms)?.then_some(forms))
        });
        match found {
            Ok(Some(forms)) => Ok(Some(forms)),
            Err(error) if !matches!(*error.0, Failure::Complaint(_)) => Err(error),
            // The last form may make sense only after the definitions before it.
            _ => {
                self.work = work;
                Ok(None)
            }
        }
    }

    pub(super) fn with_private_macros(&mut self, form: Use) -> Result<Vec<Syntax>> {
        let (pairs, body) = split(form, form.operands()?)?;
        self.spend_on_tree(form.form)?;
        if pairs.is_empty() {
            return Ok(body.to_vec());
        }
        let rib = Rib::for_keywords(self.context);
        let names = pairs
            .iter()
            .map(|(name, _)| name.expect_identifier(form.who()));
        let aliases = names
            .map(|name| Ok(rib.bind(name?)))
            .collect::<Result<Vec<_>>>()?;
        for ((name, spec), alias) in pairs.into_iter().zip(aliases) {
            let binding = match form.keyword.binds_recursively() {
                true => self.transformer(name, &rib.around(spec)?)?,
                false => self.transformer(name, spec)?,
            };
            self.declare(&alias, binding);
        }
        body.iter().map(|form| rib.around(form)).collect()
    }

    fn ends_in_definition(&mut self, forms: &[Syntax]) -> Result<bool> {
        let Some(last) = forms.last() else {
            return Ok(false);
        };
        let (form, Some(keyword)) = &self.expand_head(last.clone())? else {
            return Ok(false);
        };
        let keyword = *keyword;
        let used = Use { keyword, form };
        self.nested(1, form.position, |this| match keyword {
            Keyword::Define | Keyword::DefineSyntax | Keyword::DefineMacro => Ok(true),
            Keyword::Begin => this.ends_in_definition(used.operands()?),
            _ if keyword.binds_macros() => {
                let forms = this.with_private_macros(used)?;
                this.ends_in_definition(&forms)
            }
            _ => Ok(false),
        })
    }
}
