//! R6RS's `syntax-case`: macros whose code takes syntax apart and puts it together.
//!
//! Patterns and templates are compiled as those of [`rules`](super::rules) are, and stand in the
//! code as constants. At run time [`matcher`] gives a vector of what a pattern's variables matched,
//! and [`filler`] takes such vectors. [`object`] explains the values that they work on.

mod filler;
mod matcher;
mod object;
mod procedures;
mod quasisyntax;

use std::rc::Rc;

use self::filler::Form as TemplateForm;
pub(super) use self::filler::mark_outputs;
use self::matcher::Test;
pub(super) use self::object::Object;
use self::object::Origin;
pub(crate) use self::procedures::PRIMITIVES;
use super::expression::procedure;
use super::identifier::Identifier;
use super::keyword::{Keyword, Use};
use super::let_forms::split;
use super::rules::pattern::{Pattern, Variable, Variables};
use super::rules::template::{Spare, Template};
use super::rules::{Dialect, split_rule};
use super::scope::Binding;
use super::syntax::{Form, Syntax};
use super::{Expander, Result, syntax_error};
use crate::core::{Clause, Expr, LocalId};
use crate::heap::{Foreign, Value};
use crate::machine::Machine;
use crate::source::Position;

pub(super) struct PatternVariable {
    /// The local variable that holds the vector of matches, and the phase of its code.
    holder: LocalId,
    phase: u32,
    variable: Variable,
}

/// One way to match the subject of `syntax-case` or `syntax-rules`.
struct Case<'a> {
    pattern: Syntax,
    fender: Option<&'a Syntax>,
    output: &'a Syntax,
}

impl Expander<'_> {
    pub(super) fn syntax_case(&mut self, form: Use) -> Result<Expr> {
        let [subject, literals, clauses @ ..] = form.operands()? else {
            return form.malformed();
        };
        let literals = literals.expect_items(form.who(), "a list of literals")?;
        let is_reserved = |literal: &&Syntax| {
            self.is_keyword(literal, Keyword::Ellipsis)
                || self.is_keyword(literal, Keyword::Underscore)
        };
        if let Some(literal) = literals.iter().find(is_reserved) {
            return literal.unexpected(form.who(), "a literal other than _ and ...");
        }
        let cases = clauses.iter().map(|clause| match clause.items() {
            Some([pattern, fender @ .., output]) if fender.len() <= 1 => Ok(Case {
                pattern: pattern.clone(),
                fender: fender.first(),
                output,
            }),
            _ => clause.unexpected(form.who(), "a clause (pattern [fender] expression)"),
        });
        let cases = cases.collect::<Result<_>>()?;
        let dialect = Dialect {
            literals,
            ..Dialect::plain(form.who())
        };
        let binding = (self.temporary("subject"), self.expression(subject)?);
        let at = form.form.position;
        let body = self.cases(dialect, binding.0, cases, at, Self::expression)?;
        Ok(Expr::Let(vec![binding], Box::new(body)))
    }

    /// `syntax-rules` where it is an expression.
    pub(super) fn rules_as_procedure(&mut self, form: Use) -> Result<Expr> {
        let (dialect, rules) = Dialect::of_rules(form)?;
        let at = form.form.position;
        let keyword = self.system_name("_", at);
        let cases = rules.iter().map(|rule| {
            let (pattern, output) = split_rule(rule)?;
            Ok(Case {
                pattern: Syntax::dotted(vec![keyword.clone()], Some(pattern.rest()), at),
                fender: None,
                output,
            })
        });
        let cases = cases.collect::<Result<_>>()?;
        let subject = self.temporary("form");
        let output = |this: &mut Self, template: &Syntax| this.syntax_template(dialect, template);
        let clause = Clause {
            required: vec![subject],
            rest: None,
            body: self.cases(dialect, subject, cases, at, output)?,
        };
        Ok(procedure(vec![clause], at))
    }

    fn cases(
        &mut self,
        dialect: Dialect,
        subject: LocalId,
        cases: Vec<Case>,
        at: Position,
        output: impl Fn(&mut Self, &Syntax) -> Result<Expr>,
    ) -> Result<Expr> {
        let mut arms = Vec::new();
        for case in cases {
            let arm = |this: &mut Self| {
                let subject = Expr::Local(subject, at);
                let matches = this.bind_pattern(dialect, &case.pattern, subject, false)?;
                let mut test = Expr::Local(matches.0, at);
                if let Some(fender) = case.fender {
                    test = Expr::And(vec![test, this.expression(fender)?]);
                }
                Ok((matches, (test, output(this, case.output)?)))
            };
            arms.push(self.nested(2 * arms.len(), at, |this| this.scoped(arm))?);
        }
        let mismatch = self.system_call("%syntax-mismatch", vec![Expr::Local(subject, at)], at);
        Ok(
            (arms.into_iter().rev()).fold(mismatch, |otherwise, (matches, arm)| {
                let choice = Expr::If(vec![arm], Box::new(otherwise));
                Expr::Let(vec![matches], Box::new(choice))
            }),
        )
    }

    pub(super) fn with_syntax(&mut self, form: Use) -> Result<Expr> {
        let (pairs, body) = split(form, form.operands()?)?;
        self.matching_all(form.who(), &pairs, |this| this.body(form, body))
    }

    /// Binds patterns, which must match the values of their expressions, around `body`.
    fn matching_all(
        &mut self,
        who: &'static str,
        pairs: &[(&Syntax, &Syntax)],
        body: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let subjects = pairs.iter().map(|(_, subject)| self.expression(subject));
        let subjects = subjects.collect::<Result<Vec<_>>>()?;
        self.scoped(|this| {
            let mut bindings = Vec::new();
            for ((pattern, _), subject) in pairs.iter().zip(subjects) {
                bindings.push(this.bind_pattern(Dialect::plain(who), pattern, subject, true)?);
            }
            let body = body(this)?;
            Ok(match bindings.is_empty() {
                true => body,
                false => Expr::Let(bindings, Box::new(body)),
            })
        })
    }

    /// Binds a pattern's variables in the innermost scope. Gives the local for their values, and its
    /// expression, which is false if the pattern does not match and need not.
    fn bind_pattern(
        &mut self,
        dialect: Dialect,
        source: &Syntax,
        subject: Expr,
        must_match: bool,
    ) -> Result<(LocalId, Expr)> {
        self.spend_on_tree(source)?;
        let mut variables = Variables::default();
        let test = Test {
            pattern: Pattern::compile(&dialect.vocabulary(self)?, source, 0, &mut variables)?,
            variables: variables.len(),
            origin: self.origin(dialect.literals.iter().filter_map(Syntax::identifier)),
            required_by: must_match.then(|| (dialect.who, source.clone())),
        };
        let (holder, at) = (self.temporary("matches"), source.position);
        for (name, variable) in variables {
            let binding = Binding::Pattern(Rc::new(PatternVariable {
                holder,
                phase: self.phase,
                variable,
            }));
            self.bind(dialect.who, &Syntax::name(name, at), binding)?;
        }
        let operands = vec![self.foreign_constant(test), subject];
        Ok((holder, self.system_call("%syntax-match", operands, at)))
    }

    pub(super) fn syntax_form(&mut self, form: Use) -> Result<Expr> {
        match form.operands()? {
            [template] => self.syntax_template(Dialect::plain(form.who()), template),
            _ => form.malformed(),
        }
    }

    fn syntax_template(&mut self, dialect: Dialect, source: &Syntax) -> Result<Expr> {
        self.spend_on_tree(source)?;
        let at = source.position;
        let (mut variables, mut places) = (Variables::default(), Vec::new());
        let mut holders = Vec::new();
        for (name, position) in identifiers(source) {
            let Some(Binding::Pattern(found)) = self.resolve(name).binding else {
                continue;
            };
            if found.phase != self.phase {
                let name = name.spelling();
                let message =
                    format!("{name} is a pattern variable, which has no value while macros run");
                return Err(syntax_error(position, message));
            }
            variables.entry(name.clone()).or_insert_with(|| {
                let known = holders.iter().rposition(|&holder| holder == found.holder);
                holders.extend(known.is_none().then_some(found.holder));
                places.push((known.unwrap_or(holders.len() - 1), found.variable.index));
                Variable {
                    index: places.len() - 1,
                    ..found.variable
                }
            });
        }
        let vocabulary = dialect.vocabulary(self)?;
        let template = Template::compile(&vocabulary, source, &variables, Spare::Outer)?;
        let origin = self.origin(template.names.iter());
        let form = TemplateForm::new(template, places, origin, at);
        let mut operands = vec![self.foreign_constant(form)];
        operands.extend(holders.into_iter().map(|holder| Expr::Local(holder, at)));
        Ok(self.system_call("%syntax-fill", operands, at))
    }

    /// The origin of these names, which stand in a template or a pattern here.
    fn origin<'a>(&mut self, names: impl Iterator<Item = &'a Identifier>) -> Rc<Origin> {
        self.namespace().is_pinned |= self.phase == 0;
        let local = |name: &Identifier| {
            let resolved = self.resolve(name);
            (resolved.level > 0).then(|| (name.clone(), (resolved.level, resolved.name)))
        };
        Origin::of_template(self.context, names.filter_map(local).collect())
    }

    fn foreign_constant(&mut self, contents: impl Foreign) -> Expr {
        let value = self.vm.heap.foreign(contents);
        Expr::Constant(self.unit.value(self.vm.heap.root(value)))
    }
}

/// The identifiers in a tree, from left to right.
fn identifiers(tree: &Syntax) -> impl Iterator<Item = (&Identifier, Position)> {
    let mut stack = vec![tree];
    std::iter::from_fn(move || {
        loop {
            let syntax = stack.pop()?;
            match &syntax.form {
                Form::Identifier(name) => return Some((name, syntax.position)),
                Form::Constant(_) => {}
                Form::List(elements) | Form::Vector(elements) => {
                    stack.extend(elements.items.iter().chain(&elements.tail).rev());
                }
            }
        }
    })
}

/// Where a syntax object, or one of its items, was written. A constant is no syntax object, so only
/// its list knows that.
pub(super) fn position_of(vm: &Machine, value: Value, item: Option<usize>) -> Position {
    let Some(Object { syntax, .. }) = value.as_foreign(&vm.heap) else {
        return Position::UNKNOWN;
    };
    let item = item.and_then(|index| syntax.parts().0.get(index));
    item.map_or(syntax.position, |item| item.position.or(syntax.position))
}
