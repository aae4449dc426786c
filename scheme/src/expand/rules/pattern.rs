//! The patterns of `syntax-rules`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Vocabulary;
use crate::expand::identifier::Identifier;
use crate::expand::scope::Context;
use crate::expand::syntax::{Form, Syntax};
use crate::expand::{Expander, Handle, Result, datum, syntax_error};
use crate::source::Position;

pub(super) type Variables = FxHashMap<Identifier, Variable>;

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) index: usize,
    /// The number of ellipses that follow it.
    pub(super) depth: usize,
}

pub(super) enum Pattern {
    Anything,
    /// Variables are numbered from left to right.
    Variable(usize),
    Literal(Identifier),
    Constant(Handle),
    List(Box<Sequence>),
    Vector(Box<Sequence>),
}

pub(super) struct Sequence {
    before: Vec<Pattern>,
    /// The pattern before the ellipsis, and its variables.
    repeated: Option<(Pattern, Range<usize>)>,
    after: Vec<Pattern>,
    tail: Option<Pattern>,
}

/// What a variable stands for: a list for each ellipsis, and syntax at the bottom.
pub(super) enum Matched {
    One(Syntax),
    Many(Vec<Matched>),
}

impl Default for Matched {
    fn default() -> Self {
        Matched::Many(Vec::new())
    }
}

impl Pattern {
    pub(super) fn compile(
        vocabulary: &Vocabulary,
        source: &Syntax,
        depth: usize,
        variables: &mut Variables,
    ) -> Result<Pattern> {
        let fault = |message: &str| {
            let message = format!("syntax-rules: {source} {message}");
            Err(syntax_error(source.position, message))
        };
        let elements = match &source.form {
            Form::List(elements) | Form::Vector(elements) => elements,
            Form::Constant(value) => return Ok(Pattern::Constant(value.clone())),
            Form::Identifier(name) if vocabulary.is_literal(name) => {
                return Ok(Pattern::Literal(name.clone()));
            }
            Form::Identifier(_) if vocabulary.is_ellipsis(source) => {
                return fault("must follow a pattern, once in a list");
            }
            Form::Identifier(name) if name.spelling() == "_" => return Ok(Pattern::Anything),
            Form::Identifier(name) => {
                let index = variables.len();
                return match variables.insert(name.clone(), Variable { index, depth }) {
                    Some(_) => fault("occurs twice in this pattern"),
                    None => Ok(Pattern::Variable(index)),
                };
            }
        };
        let mut sequence = Box::new(Sequence {
            before: Vec::new(),
            repeated: None,
            after: Vec::new(),
            tail: None,
        });
        let mut items = elements.items.iter().peekable();
        while let Some(item) = items.next() {
            let first = variables.len();
            let is_late = sequence.repeated.is_some();
            let ellipsis = items.next_if(|next| !is_late && vocabulary.is_ellipsis(next));
            let depth = depth + usize::from(ellipsis.is_some());
            let pattern = Pattern::compile(vocabulary, item, depth, variables)?;
            match ellipsis {
                Some(_) => sequence.repeated = Some((pattern, first..variables.len())),
                None if is_late => sequence.after.push(pattern),
                None => sequence.before.push(pattern),
            }
        }
        if let Some(tail) = &elements.tail {
            sequence.tail = Some(Pattern::compile(vocabulary, tail, depth, variables)?);
        }
        Ok(match source.form {
            Form::List(_) => Pattern::List(sequence),
            _ => Pattern::Vector(sequence),
        })
    }
}

pub(super) struct Matcher<'a> {
    pub(super) expander: &'a Expander<'a>,
    /// Where the macro was defined.
    pub(super) context: Context,
    pub(super) matched: &'a mut [Matched],
    pub(super) steps: usize,
}

impl Matcher<'_> {
    fn one(&mut self, pattern: &Pattern, input: &Syntax) -> bool {
        self.steps += 1;
        match (pattern, &input.form) {
            (Pattern::Anything, _) => true,
            (Pattern::Variable(index), _) => {
                self.matched[*index] = Matched::One(input.clone());
                true
            }
            (Pattern::Literal(literal), Form::Identifier(name)) => {
                self.expander.matches(name, literal, self.context)
            }
            (Pattern::Constant(a), Form::Constant(b)) => datum::equal(a, b),
            (Pattern::List(sequence), _) => {
                let (items, tail) = input.parts();
                self.sequence(sequence, items, tail, input.position)
            }
            (Pattern::Vector(sequence), Form::Vector(vector)) => {
                self.sequence(sequence, &vector.items, None, input.position)
            }
            _ => false,
        }
    }

    /// Matches the list that these items and this tail would make.
    pub(super) fn parts(
        &mut self,
        pattern: &Pattern,
        items: &[Syntax],
        tail: Option<&Syntax>,
        position: Position,
    ) -> bool {
        if let Pattern::List(sequence) = pattern {
            return self.sequence(sequence, items, tail, position);
        }
        self.steps += items.len();
        let position = items.first().map_or(position, |first| first.position);
        let rest = Syntax::dotted(items.to_vec(), tail.cloned(), position);
        self.one(pattern, &rest)
    }

    fn sequence(
        &mut self,
        sequence: &Sequence,
        items: &[Syntax],
        tail: Option<&Syntax>,
        position: Position,
    ) -> bool {
        let Some(spare) = (items.len()).checked_sub(sequence.before.len() + sequence.after.len())
        else {
            return false;
        };
        let repeats = sequence.repeated.as_ref().map_or(0, |_| spare);
        if sequence.tail.is_none() && (tail.is_some() || repeats < spare) {
            return false;
        }
        let (before, rest) = items.split_at(sequence.before.len());
        let (repeated, rest) = rest.split_at(repeats);
        let (after, rest) = rest.split_at(sequence.after.len());
        let mut fixed =
            (sequence.before.iter().zip(before)).chain(sequence.after.iter().zip(after));
        fixed.all(|(pattern, input)| self.one(pattern, input))
            && (sequence.repeated.as_ref())
                .is_none_or(|(pattern, variables)| self.each(pattern, variables, repeated))
            && (sequence.tail.as_ref())
                .is_none_or(|pattern| self.parts(pattern, rest, tail, position))
    }

    fn each(&mut self, pattern: &Pattern, variables: &Range<usize>, inputs: &[Syntax]) -> bool {
        let new_column = |_| Vec::with_capacity(inputs.len());
        let mut columns: Vec<Vec<Matched>> = variables.clone().map(new_column).collect();
        for input in inputs {
            if !self.one(pattern, input) {
                return false;
            }
            for (column, index) in columns.iter_mut().zip(variables.clone()) {
                column.push(std::mem::take(&mut self.matched[index]));
            }
        }
        for (column, index) in columns.into_iter().zip(variables.clone()) {
            self.matched[index] = Matched::Many(column);
        }
        true
    }
}
