//! Expressions: variables, calls, `lambda`, and the dispatch to every other keyword.

use super::identifier::Identifier;
use super::keyword::{Keyword, Use};
use super::scope::{Binding, Resolved};
use super::syntax::{Form, Syntax};
use super::{Expander, HasState, Result, limits, syntax_error};
use crate::core::{Clause, Expr, Lambda, LocalId};
use crate::source::Position;

impl Expander<'_> {
    pub(super) fn expression(&mut self, form: &Syntax) -> Result<Expr> {
        self.nested(1, form.position, |this| {
            if let Some(name) = form.identifier()
                && let resolved = this.resolve(name)
                && !resolved.binding.as_ref().is_some_and(Binding::is_syntax)
            {
                return this.reference(name, resolved, form.position);
            }
            let (form, keyword) = this.expand_head(form.clone())?;
            match (keyword, &form.form) {
                (Some(keyword), _) => this.keyword_use(Use {
                    keyword,
                    form: &form,
                }),
                (None, Form::Identifier(name)) => {
                    this.reference(name, this.resolve(name), form.position)
                }
                (None, Form::List(_)) => this.call(&form),
                _ if form.is_unconverted() => Err(limits::too_deep(form.position)),
                (None, Form::Constant(_) | Form::Vector(_)) => this.quotation(&form),
            }
        })
    }

    pub(super) fn expressions(&mut self, forms: &[Syntax]) -> Result<Vec<Expr>> {
        forms.iter().map(|form| self.expression(form)).collect()
    }

    pub(super) fn sequence(&mut self, forms: &[Syntax]) -> Result<Expr> {
        Ok(sequence(self.expressions(forms)?))
    }

    /// An expression whose value goes into a variable, after which a procedure is named.
    pub(super) fn named_expression(&mut self, name: &Syntax, form: &Syntax) -> Result<Expr> {
        let mut expr = self.expression(form)?;
        if let (Expr::Lambda(lambda), Some(name)) = (&mut expr, name.identifier()) {
            lambda.name = Some(self.unit.symbol(name));
        }
        Ok(expr)
    }

    fn keyword_use(&mut self, form: Use) -> Result<Expr> {
        match form.keyword {
            Keyword::Quote => match form.operands()? {
                [datum] => self.quotation(datum),
                _ => form.malformed(),
            },
            Keyword::Quasiquote => self.quasiquote(form),
            Keyword::Lambda => self.lambda(form),
            Keyword::CaseLambda => self.case_lambda(form),
            Keyword::Set | Keyword::ForcedSet => self.assignment(form),
            Keyword::Begin => self.sequence(form.operands()?),
            Keyword::If => self.if_form(form),
            Keyword::And | Keyword::Or => self.and_or(form),
            Keyword::When | Keyword::Unless => self.when_unless(form),
            Keyword::Cond => self.cond(form),
            Keyword::Case => self.case(form),
            Keyword::Let => self.let_form(form),
            Keyword::LetStar => self.let_star(form),
            Keyword::Letrec | Keyword::LetrecStar => self.letrec(form),
            Keyword::LetValues | Keyword::LetStarValues => self.let_values(form),
            Keyword::Do => self.do_loop(form),
            keyword if keyword.binds_macros() => self.let_syntax(form),
            Keyword::SyntaxParameterize => self.syntax_parameterize(form),
            Keyword::SyntaxCase => self.syntax_case(form),
            Keyword::SyntaxRules => self.rules_as_procedure(form),
            Keyword::ErMacroTransformer => match form.operands()? {
                [procedure] => {
                    let operands = vec![self.expression(procedure)?];
                    Ok(self.system_call("%renaming-transformer", operands, form.form.position))
                }
                _ => form.malformed(),
            },
            Keyword::Syntax => self.syntax_form(form),
            Keyword::Quasisyntax => self.quasisyntax(form),
            Keyword::WithSyntax => self.with_syntax(form),
            _ => Err(misplaced(form)),
        }
    }

    pub(super) fn quotation(&mut self, datum: &Syntax) -> Result<Expr> {
        let value = self.strip(datum)?;
        Ok(Expr::Constant(self.unit.value(value)))
    }

    fn call(&mut self, form: &Syntax) -> Result<Expr> {
        let Some([operator, operands @ ..]) = form.items() else {
            let message = match form.items() {
                Some(_) => "() is not an expression: the empty list is written '()".to_owned(),
                None => format!("a call cannot have a dot: {form}"),
            };
            return Err(syntax_error(form.position, message));
        };
        let before = self.unbound_operands;
        let operator = self.expression(operator)?;
        let is_unbound = std::mem::replace(&mut self.unbound_operands, before) > before;
        let operands = self.expressions(operands)?;
        // Operands are evaluated first, but the fault in `(defin x 1)` is not that `x` is unbound.
        let early_check = match operator {
            Expr::Global(cell, position) if is_unbound && self.unbound_operands > before => {
                Some(Expr::Global(cell, position))
            }
            _ => None,
        };
        let call = Expr::Call(Box::new(operator), operands, form.position);
        Ok(match early_check {
            Some(check) => Expr::Sequence(vec![check, call]),
            None => call,
        })
    }

    /// A call of one of the system's procedures, whatever the program has done to its name.
    pub(super) fn system_call(&mut self, name: &str, operands: Vec<Expr>, at: Position) -> Expr {
        let name = self.symbol(name);
        let operator = Expr::Global(self.system_variable(&name), at);
        Expr::Call(Box::new(operator), operands, at)
    }

    fn reference(
        &mut self,
        name: &Identifier,
        resolved: Resolved,
        position: Position,
    ) -> Result<Expr> {
        self.unbound_operands += usize::from(resolved.binding.is_none());
        Ok(match self.as_local(&resolved.binding, name, position)? {
            Some(local) => Expr::Local(local, position),
            None => Expr::Global(self.mention(resolved), position),
        })
    }

    fn assignment(&mut self, form: Use) -> Result<Expr> {
        let [target, value] = form.operands()? else {
            return form.malformed();
        };
        let (name, position) = (target.expect_identifier("set!")?, target.position);
        let resolved = self.resolve(name);
        let local = self.as_local(&resolved.binding, name, position)?;
        let value = Box::new(self.named_expression(target, value)?);
        if let Some(local) = local {
            self.unit.mark_assigned(local);
            return Ok(Expr::SetLocal(local, value));
        }
        if form.keyword == Keyword::Set && !self.vm.expander().namespaces.may_assign(&resolved) {
            let message = format!("set!: {target} is imported, so only its library may assign it");
            return Err(syntax_error(position, message));
        }
        let cell = self.mention(resolved);
        Ok(Expr::SetGlobal(cell, value, position))
    }

    /// Checks that a name is a variable, and gives its number unless it is global.
    fn as_local(
        &self,
        binding: &Option<Binding>,
        name: &Identifier,
        position: Position,
    ) -> Result<Option<LocalId>> {
        let fault = match binding {
            Some(Binding::Local(local, phase)) if *phase == self.phase => return Ok(Some(*local)),
            Some(Binding::Local(..)) => "is a local variable, which has no value while macros run",
            Some(Binding::Pattern(_)) => {
                "is a pattern variable, which belongs in a template: write #' before it"
            }
            Some(binding) if binding.is_syntax() => "is a syntactic keyword, not a variable",
            _ => return Ok(None),
        };
        let message = format!("{} {fault}", name.spelling());
        Err(syntax_error(position, message))
    }

    fn lambda(&mut self, form: Use) -> Result<Expr> {
        let [parameters, body @ ..] = form.operands()? else {
            return form.malformed();
        };
        let clause = self.clause(form, parameters, body)?;
        Ok(procedure(vec![clause], form.form.position))
    }

    fn case_lambda(&mut self, form: Use) -> Result<Expr> {
        let mut clauses = Vec::new();
        for clause in form.operands()? {
            let Some([parameters, body @ ..]) = clause.items() else {
                return clause.unexpected(form.who(), "(parameters body ...)");
            };
            clauses.push(self.clause(form, parameters, body)?);
        }
        Ok(procedure(clauses, form.form.position))
    }

    fn clause(&mut self, form: Use, parameters: &Syntax, body: &[Syntax]) -> Result<Clause> {
        self.scoped(|this| {
            this.scopes.are_in_procedure = true;
            let mut clause = this.bind_parameters(form, parameters)?;
            clause.body = this.body(form, body)?;
            Ok(clause)
        })
    }

    /// Binds a parameter list in the innermost scope. The clause still lacks its body.
    pub(super) fn bind_parameters(&mut self, form: Use, parameters: &Syntax) -> Result<Clause> {
        let (required, rest) = parameters.parts();
        let mut bind = |name| self.bind_variable(form.who(), name);
        Ok(Clause {
            required: required.iter().map(&mut bind).collect::<Result<_>>()?,
            rest: rest.map(bind).transpose()?,
            body: Expr::Unspecified,
        })
    }
}

pub(super) fn procedure(clauses: Vec<Clause>, position: Position) -> Expr {
    Expr::Lambda(Box::new(Lambda {
        name: None,
        clauses,
        position,
    }))
}

pub(super) fn sequence(mut exprs: Vec<Expr>) -> Expr {
    match exprs.len() {
        0 | 1 => exprs.pop().unwrap_or(Expr::Unspecified),
        _ => Expr::Sequence(exprs),
    }
}

fn misplaced(form: Use) -> super::Error {
    let place = match form.keyword {
        Keyword::Define | Keyword::DefineSyntax | Keyword::DefineMacro => {
            "a definition belongs in a body or at the top level, not in an expression"
        }
        Keyword::Import | Keyword::DefineLibrary => "allowed only at the top level of a program",
        Keyword::Unsyntax | Keyword::UnsyntaxSplicing => "#, is allowed only inside #`",
        Keyword::Unquote | Keyword::UnquoteSplicing => "a comma is allowed only inside a backquote",
        Keyword::Else => "allowed only in the last clause of cond, case or guard",
        _ => "this keyword cannot start an expression",
    };
    syntax_error(form.form.position, format!("{}: {place}", form.who()))
}
