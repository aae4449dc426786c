//! The `let` family, and `do`.

use super::expression::{procedure, sequence};
use super::keyword::{Keyword, Use};
use super::syntax::Syntax;
use super::{Expander, Result};
use crate::core::{Clause, Expr, LocalId};
use crate::source::Position;

type Pairs<'a> = Vec<(&'a Syntax, &'a Syntax)>;

/// Splits `(((name init) ...) body ...)`.
pub(super) fn split<'a>(form: Use, operands: &'a [Syntax]) -> Result<(Pairs<'a>, &'a [Syntax])> {
    let [bindings, body @ ..] = operands else {
        return form.malformed();
    };
    let bindings = bindings.expect_items(form.who(), "a list of bindings")?;
    let pairs = bindings.iter().map(|binding| match binding.items() {
        Some([name, init]) => Ok((name, init)),
        _ => binding.unexpected(form.who(), "a binding (name init)"),
    });
    Ok((pairs.collect::<Result<_>>()?, body))
}

fn bind(bindings: Vec<(LocalId, Expr)>, body: Expr) -> Expr {
    if bindings.is_empty() {
        return body;
    }
    Expr::Let(bindings, Box::new(body))
}

impl Expander<'_> {
    fn inits(&mut self, pairs: &Pairs) -> Result<Vec<Expr>> {
        let expand = |&(name, init)| self.named_expression(name, init);
        pairs.iter().map(expand).collect()
    }

    fn bind_names(&mut self, form: Use, pairs: &Pairs) -> Result<Vec<LocalId>> {
        let bind = |&(name, _)| self.bind_variable(form.who(), name);
        pairs.iter().map(bind).collect()
    }

    pub(super) fn let_form(&mut self, form: Use) -> Result<Expr> {
        let (name, operands) = match form.operands()? {
            [name, rest @ ..] if name.identifier().is_some() => (Some(name), rest),
            operands => (None, operands),
        };
        let (pairs, body) = split(form, operands)?;
        let inits = self.inits(&pairs)?;
        self.scoped(|this| {
            let name = name.map(|name| this.bind_variable("let", name));
            let name = name.transpose()?;
            this.open_scope();
            let variables = this.bind_names(form, &pairs)?;
            this.scopes.are_in_procedure |= name.is_some();
            let body = this.body(form, body)?;
            Ok(match name {
                Some(name) => this.looping(name, variables, body, inits, form.form.position),
                None => bind(variables.into_iter().zip(inits).collect(), body),
            })
        })
    }

    /// `(letrec ((name (lambda variables body))) (name init ...))`
    fn looping(
        &self,
        name: LocalId,
        variables: Vec<LocalId>,
        body: Expr,
        inits: Vec<Expr>,
        position: Position,
    ) -> Expr {
        let clause = Clause {
            required: variables,
            rest: None,
            body,
        };
        let mut lambda = procedure(vec![clause], position);
        if let Expr::Lambda(lambda) = &mut lambda {
            lambda.name = Some(self.unit.name_of(name));
        }
        let call = Expr::Call(Box::new(Expr::Local(name, position)), inits, position);
        Expr::Letrec(vec![(name, lambda)], Box::new(call))
    }

    pub(super) fn let_star(&mut self, form: Use) -> Result<Expr> {
        let (pairs, body) = split(form, form.operands()?)?;
        self.scoped(|this| {
            let mut bindings = Vec::new();
            for (name, init) in pairs {
                let init = this.named_expression(name, init)?;
                this.open_scope();
                bindings.push((this.bind_variable(form.who(), name)?, init));
            }
            Ok(bind(bindings, this.body(form, body)?))
        })
    }

    pub(super) fn letrec(&mut self, form: Use) -> Result<Expr> {
        let (pairs, body) = split(form, form.operands()?)?;
        self.scoped(|this| {
            let variables = this.bind_names(form, &pairs)?;
            let bindings: Vec<_> = variables.into_iter().zip(this.inits(&pairs)?).collect();
            let body = this.body(form, body)?;
            let is_simple = |init: &Expr| matches!(init, Expr::Lambda(_) | Expr::Constant(_));
            let computed = bindings.iter().filter(|(_, init)| !is_simple(init)).count();
            Ok(match form.keyword {
                _ if bindings.is_empty() => body,
                Keyword::Letrec if computed > 0 => this.unordered_letrec(bindings, body),
                _ => Expr::Letrec(bindings, Box::new(body)),
            })
        })
    }

    /// `letrec` computes every init before it assigns any, which a continuation that re-enters one
    /// of them can observe. Procedures need no such care, and stay known to the compiler.
    fn unordered_letrec(&mut self, bindings: Vec<(LocalId, Expr)>, body: Expr) -> Expr {
        let (mut ordered, mut assignments) = (Vec::new(), Vec::new());
        for (variable, init) in bindings {
            if matches!(init, Expr::Lambda(_)) {
                ordered.push((variable, init));
            } else {
                let temporary = self.temporary("init");
                self.unit.mark_assigned(variable);
                ordered.push((temporary, init));
                assignments.push((variable, Expr::Local(temporary, Position::UNKNOWN)));
            }
        }
        ordered.append(&mut assignments);
        Expr::Letrec(ordered, Box::new(body))
    }

    pub(super) fn let_values(&mut self, form: Use) -> Result<Expr> {
        let (pairs, body) = split(form, form.operands()?)?;
        let position = form.form.position;
        let expand = |this: &mut Self| {
            let (mut producers, mut consumers) = (Vec::new(), Vec::new());
            if form.keyword == Keyword::LetValues {
                producers = this.inits(&pairs)?;
            }
            for (names, init) in &pairs {
                if form.keyword == Keyword::LetStarValues {
                    producers.push(this.expression(init)?);
                    this.open_scope();
                }
                consumers.push((this.bind_parameters(form, names)?, names.position));
            }
            let mut body = this.body(form, body)?;
            for (init, (consumer, at)) in producers.into_iter().zip(consumers).rev() {
                let producer = Clause {
                    required: Vec::new(),
                    rest: None,
                    body: init,
                };
                let clauses = [producer, Clause { body, ..consumer }];
                let operands = clauses.map(|clause| procedure(vec![clause], at)).into();
                body = this.system_call("call-with-values", operands, at);
            }
            Ok(body)
        };
        self.nested(2 * pairs.len(), position, |this| this.scoped(expand))
    }

    pub(super) fn do_loop(&mut self, form: Use) -> Result<Expr> {
        let [specs, exit, commands @ ..] = form.operands()? else {
            return form.malformed();
        };
        let Some([test, results @ ..]) = exit.items() else {
            return exit.unexpected("do", "(test result ...)");
        };
        let (mut pairs, mut steps) = (Vec::new(), Vec::new());
        for spec in specs.expect_items("do", "a list of (name init [step])")? {
            let Some([name, init, step @ ..]) = spec.items().filter(|items| items.len() <= 3)
            else {
                return spec.unexpected("do", "(name init [step])");
            };
            pairs.push((name, init));
            steps.push(step.first().unwrap_or(name).clone());
        }
        let position = form.form.position;
        let inits = self.inits(&pairs)?;
        let name = self.temporary("do");
        self.scoped(|this| {
            let variables = this.bind_names(form, &pairs)?;
            let exit = (this.expression(test)?, this.sequence(results)?);
            let mut commands = this.expressions(commands)?;
            let again = Box::new(Expr::Local(name, position));
            commands.push(Expr::Call(again, this.expressions(&steps)?, position));
            let body = Expr::If(vec![exit], Box::new(sequence(commands)));
            Ok(this.looping(name, variables, body, inits, position))
        })
    }
}
