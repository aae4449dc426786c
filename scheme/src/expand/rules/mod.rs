//! `syntax-rules`, with the templates of SRFI 149. Patterns and templates are compiled when the
//! macro is defined, which is also when their faults are reported.

mod filler;
pub(super) mod pattern;
pub(super) mod template;
pub(super) mod walk;

use rustc_hash::FxHashSet;

use self::pattern::{Matched, Pattern, Variables};
use self::template::{Spare, Template};
use super::identifier::Identifier;
use super::keyword::{Keyword, Use};
use super::limits::ITEM;
use super::scope::Context;
use super::syntax::Syntax;
use super::{Expander, Result, syntax_error};

/// A failed match lists the patterns of a macro that has no more than this many.
const PATTERNS_SHOWN: usize = 3;

pub(super) struct Rules(Vec<Rule>);

struct Rule {
    /// The pattern as it was written, without its first item.
    source: Syntax,
    pattern: Pattern,
    variables: usize,
    /// Or the rule, if it has a pattern but not one template. Published libraries have such rules,
    /// where no use reaches them.
    template: std::result::Result<Template, Syntax>,
}

/// The identifiers that are special in one form that has patterns or templates.
pub(super) struct Vocabulary<'a> {
    expander: &'a Expander<'a>,
    who: &'static str,
    ellipsis: Option<&'a Identifier>,
    literals: FxHashSet<&'a Identifier>,
}

/// What a form says of its vocabulary.
#[derive(Clone, Copy)]
pub(super) struct Dialect<'a> {
    pub(super) who: &'static str,
    pub(super) ellipsis: Option<&'a Identifier>,
    pub(super) literals: &'a [Syntax],
}

impl<'a> Dialect<'a> {
    pub(super) fn plain(who: &'static str) -> Self {
        Dialect {
            who,
            ellipsis: None,
            literals: &[],
        }
    }

    /// That of a `syntax-rules` form, and its rules.
    pub(super) fn of_rules(form: Use<'a>) -> Result<(Self, &'a [Syntax])> {
        let (ellipsis, literals, rules) = match form.operands()? {
            [ellipsis, literals, rules @ ..] if ellipsis.identifier().is_some() => {
                (ellipsis.identifier(), literals, rules)
            }
            [literals, rules @ ..] => (None, literals, rules),
            [] => return form.malformed(),
        };
        let dialect = Dialect {
            who: form.who(),
            ellipsis,
            literals: literals.expect_items(form.who(), "a list of literals")?,
        };
        Ok((dialect, rules))
    }

    pub(super) fn vocabulary(self, expander: &'a Expander<'a>) -> Result<Vocabulary<'a>> {
        let literals = self.literals.iter().map(|l| l.expect_identifier(self.who));
        Ok(Vocabulary {
            expander,
            who: self.who,
            ellipsis: self.ellipsis,
            literals: literals.collect::<Result<_>>()?,
        })
    }
}

/// The pattern and the template of a rule.
pub(super) fn split_rule(rule: &Syntax) -> Result<(&Syntax, &Syntax)> {
    match rule.items() {
        Some([pattern, template]) if pattern.head().is_some() => Ok((pattern, template)),
        _ => malformed_rule(rule),
    }
}

fn malformed_rule<T>(rule: &Syntax) -> Result<T> {
    rule.unexpected("syntax-rules", "a rule ((_ pattern ...) template)")
}

impl Vocabulary<'_> {
    fn is_literal(&self, name: &Identifier) -> bool {
        self.literals.contains(&name)
    }

    fn is_ellipsis(&self, syntax: &Syntax) -> bool {
        let is_spelled = |name: &Identifier| match self.ellipsis {
            Some(ellipsis) => name == ellipsis,
            None => name.spelling() == "..." && self.expander.is_keyword(syntax, Keyword::Ellipsis),
        };
        let name = syntax.identifier();
        name.is_some_and(|name| is_spelled(name) && !self.is_literal(name))
    }
}

impl Rules {
    pub(super) fn compile(expander: &mut Expander, form: Use) -> Result<Rules> {
        let (dialect, rules) = Dialect::of_rules(form)?;
        expander.spend_on_tree(form.form)?;
        let namespace = expander.namespace();
        let is_library = namespace.is_library;
        let spare = if namespace.is_r6rs() {
            Spare::Outer
        } else {
            Spare::Inner
        };
        let vocabulary = dialect.vocabulary(expander)?;
        let compile = |rule: &Syntax| {
            let (pattern, template) = match (split_rule(rule), rule.head()) {
                (Err(_), Some(pattern)) if is_library && pattern.head().is_some() => {
                    (pattern, None)
                }
                (parts, _) => parts.map(|(pattern, template)| (pattern, Some(template)))?,
            };
            let source = pattern.rest();
            let mut variables = Variables::default();
            let pattern = Pattern::compile(&vocabulary, &source, 0, &mut variables)?;
            let compile = |template| Template::compile(&vocabulary, template, &variables, spare);
            Ok(Rule {
                pattern,
                template: template
                    .map(compile)
                    .transpose()?
                    .ok_or_else(|| rule.clone()),
                variables: variables.len(),
                source,
            })
        };
        rules.iter().map(compile).collect::<Result<_>>().map(Rules)
    }

    /// Rewrites a use of a macro that was defined in `context`.
    pub(super) fn apply(
        &self,
        expander: &mut Expander,
        context: Context,
        form: &Syntax,
    ) -> Result<Syntax> {
        let mut matched = Vec::new();
        for rule in &self.0 {
            matched.resize_with(rule.variables, Matched::default);
            let mut matcher = pattern::Matcher {
                expander,
                context,
                matched: &mut matched,
                steps: 0,
            };
            let found = matcher.after(&rule.pattern, form, 1);
            let steps = matcher.steps;
            expander.spend(steps * ITEM, form.position)?;
            if found {
                return match &rule.template {
                    Ok(template) => filler::fill(template, expander, context, &matched, form),
                    Err(rule) => malformed_rule(rule),
                };
            }
        }
        let who = &form.parts().0[0];
        if !(1..=PATTERNS_SHOWN).contains(&self.0.len()) {
            let message = format!("{who}: no rule of this macro matches {form}");
            return Err(syntax_error(form.position, message));
        }
        let show = |rule: &Rule| {
            Syntax::dotted(vec![who.clone()], Some(rule.source.clone()), form.position).to_string()
        };
        let patterns: Vec<String> = self.0.iter().map(show).collect();
        let message = format!(
            "{who}: no rule of this macro matches {form}\nexpected {}",
            patterns.join("\n      or ")
        );
        Err(syntax_error(form.position, message))
    }
}
