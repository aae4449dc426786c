//! From an SRE to the regex crates' tree.

use std::collections::hash_map::Entry;

use regex_syntax::hir::{Capture, Class, Hir, HirKind, Look, Repetition};
use rustc_hash::FxHashMap;

use crate::heap::{Error, Heap, Result, Value, poll};
use crate::regex::classes::{self, Set};
use crate::regex::{CLUSTER_EDGE, MAX_SIZE, Regex, WITHIN_CLUSTER};

/// Also gives the name of each submatch, or `#f`.
pub(super) fn compile(heap: &Heap, sre: Value) -> Result<(Regex, Vec<Value>)> {
    let mut compiler = Compiler::new(heap);
    let pattern = compiler.pattern(sre, Context::default())?;
    Ok((Regex::new(pattern).ok_or_else(too_large)?, compiler.names))
}

/// The characters of an SRE that is a set.
pub(super) fn set(heap: &Heap, sre: Value) -> Result<Set> {
    Compiler::new(heap).set(sre, Context::default())
}

fn too_large() -> Error {
    Error::new("the pattern is too large", &[])
}

/// What the `w/` forms set.
#[derive(Clone, Copy, Default)]
struct Context {
    ignores_case: bool,
    is_ascii: bool,
    ignores_submatches: bool,
}

impl Context {
    fn within(mut self, operator: &str) -> Option<Context> {
        match operator {
            "w/case" | "w/nocase" => self.ignores_case = operator == "w/nocase",
            "w/ascii" | "w/unicode" => self.is_ascii = operator == "w/ascii",
            "w/nocapture" => self.ignores_submatches = true,
            _ => return None,
        }
        Some(self)
    }

    fn look(self, unicode: Look, ascii: Look) -> Hir {
        Hir::look(if self.is_ascii { ascii } else { unicode })
    }

    fn word(self, inside: Hir) -> Hir {
        let start = self.look(Look::WordStartUnicode, Look::WordStartAscii);
        let end = self.look(Look::WordEndUnicode, Look::WordEndAscii);
        Hir::concat(vec![start, inside, end])
    }

    fn everything(self) -> Set {
        classes::named("any", self.is_ascii).expect("it is a set's name")
    }
}

fn one_of(set: Set) -> Hir {
    Hir::class(Class::Unicode(set))
}

/// The crate would join neighbouring sets one at a time, which is quadratic.
fn any_of(patterns: Vec<Hir>) -> Hir {
    let (mut choices, mut ranges) = (Vec::new(), Vec::new());
    let joined =
        |ranges: &mut Vec<_>| (!ranges.is_empty()).then(|| one_of(Set::new(ranges.drain(..))));
    for pattern in patterns {
        match pattern.kind() {
            HirKind::Class(Class::Unicode(set)) => ranges.extend_from_slice(set.ranges()),
            _ => choices.extend(joined(&mut ranges).into_iter().chain([pattern])),
        }
    }
    choices.extend(joined(&mut ranges));
    Hir::alternation(choices)
}

fn repeat(min: u32, max: Option<u32>, greedy: bool, pattern: Hir) -> Hir {
    Hir::repetition(Repetition {
        min,
        max,
        greedy,
        sub: Box::new(pattern),
    })
}

fn count(value: Value) -> Result<u32> {
    let count = crate::primitives::argument::count(value)?;
    u32::try_from(count).map_err(|_| too_large())
}

struct Compiler<'a> {
    heap: &'a Heap,
    names: Vec<Value>,
    /// By the name, and whether the context is ASCII.
    named_sets: FxHashMap<(&'a str, bool), Set>,
    /// How many ranges have been made.
    size: usize,
}

impl<'a> Compiler<'a> {
    fn new(heap: &'a Heap) -> Self {
        Compiler {
            heap,
            names: Vec::new(),
            named_sets: FxHashMap::default(),
            size: 0,
        }
    }

    fn name(&self, value: Value) -> Option<&'a str> {
        Some(value.as_symbol()?.name(self.heap))
    }

    /// The operator and the operands of a form.
    fn split(&self, sre: Value) -> Option<(&'a str, Vec<Value>)> {
        let pair = sre.as_pair()?;
        Some((self.name(pair.car())?, pair.cdr().list_to_vec()?))
    }

    fn spend(&mut self, set: Set) -> Result<Set> {
        poll()?;
        self.size += set.ranges().len();
        (self.size <= MAX_SIZE).then_some(set).ok_or_else(too_large)
    }

    fn patterns(&mut self, sres: &[Value], context: Context) -> Result<Vec<Hir>> {
        sres.iter().map(|&sre| self.pattern(sre, context)).collect()
    }

    fn sequence(&mut self, sres: &[Value], context: Context) -> Result<Hir> {
        Ok(Hir::concat(self.patterns(sres, context)?))
    }

    fn pattern(&mut self, sre: Value, context: Context) -> Result<Hir> {
        if let Some(string) = sre.as_string() {
            let sets = string.chars(self.heap).iter();
            let sets = sets.map(|&c| Ok(one_of(self.set(c.into(), context)?)));
            return Ok(Hir::concat(sets.collect::<Result<_>>()?));
        }
        if let Some((operator, operands)) = self.split(sre)
            && let Some(pattern) = self.form(operator, &operands, context)?
        {
            return Ok(pattern);
        }
        Ok(match self.name(sre).unwrap_or_default() {
            "bos" => Hir::look(Look::Start),
            "eos" => Hir::look(Look::End),
            "bol" => Hir::look(Look::StartCRLF),
            "eol" => Hir::look(Look::EndCRLF),
            "bow" => context.look(Look::WordStartUnicode, Look::WordStartAscii),
            "eow" => context.look(Look::WordEndUnicode, Look::WordEndAscii),
            "nwb" => context.look(Look::WordUnicodeNegate, Look::WordAsciiNegate),
            "word" => self.word_of(context.everything(), context)?,
            "bog" | "eog" if context.is_ascii => Hir::empty(),
            "bog" | "eog" => Hir::look(CLUSTER_EDGE),
            "grapheme" if context.is_ascii => one_of(context.everything()),
            "grapheme" => {
                let any = one_of(classes::everything());
                let further = Hir::concat(vec![Hir::look(WITHIN_CLUSTER), any.clone()]);
                let rest = repeat(0, None, true, further);
                Hir::concat(vec![any, rest, Hir::look(CLUSTER_EDGE)])
            }
            _ => one_of(self.set(sre, context)?),
        })
    }

    /// `None` if the form is a set, or nothing.
    fn form(&mut self, operator: &str, sres: &[Value], context: Context) -> Result<Option<Hir>> {
        if let Some(context) = context.within(operator) {
            return self.sequence(sres, context).map(Some);
        }
        let (min, max, body) = match (operator, sres) {
            (":" | "seq", _) => return self.sequence(sres, context).map(Some),
            ("or" | "|", _) => return Ok(Some(any_of(self.patterns(sres, context)?))),
            ("$" | "submatch", _) => return self.submatch(Value::FALSE, sres, context).map(Some),
            ("->" | "=>" | "submatch-named", [name, body @ ..]) if name.as_symbol().is_some() => {
                return self.submatch(*name, body, context).map(Some);
            }
            ("word", _) => return Ok(Some(context.word(self.sequence(sres, context)?))),
            ("word+", _) => {
                let mut set = self.union(sres, context)?;
                set.intersect(&context.everything());
                return self.word_of(set, context).map(Some);
            }
            (
                "look-ahead" | "look-behind" | "neg-look-ahead" | "neg-look-behind" | "backref",
                _,
            ) => {
                let message = format!("{operator} is not supported, so that matching is linear");
                return Err(Error::new(message, &[]));
            }
            ("*" | "zero-or-more" | "*?" | "non-greedy-zero-or-more", _) => (0, None, sres),
            ("+" | "one-or-more", _) => (1, None, sres),
            ("?" | "optional" | "??" | "non-greedy-optional", _) => (0, Some(1), sres),
            ("=" | "exactly", [n, body @ ..]) => (count(*n)?, Some(count(*n)?), body),
            (">=" | "at-least", [n, body @ ..]) => (count(*n)?, None, body),
            ("**" | "repeated" | "**?" | "non-greedy-repeated", [min, max, body @ ..]) => {
                let bounds = (
                    count(*min)?,
                    max.is_true().then(|| count(*max)).transpose()?,
                );
                if bounds.1.is_some_and(|max| max < bounds.0) {
                    return Err(Error::new("the counts are out of order:", &[*min, *max]));
                }
                (bounds.0, bounds.1, body)
            }
            _ => return Ok(None),
        };
        let is_lazy = matches!(operator, "*?" | "??" | "**?") || operator.starts_with("non-greedy");
        Ok(Some(repeat(
            min,
            max,
            !is_lazy,
            self.sequence(body, context)?,
        )))
    }

    fn word_of(&mut self, mut set: Set, context: Context) -> Result<Hir> {
        set.intersect(&self.spend(classes::word())?);
        Ok(context.word(repeat(1, None, true, one_of(set))))
    }

    fn submatch(&mut self, name: Value, body: &[Value], context: Context) -> Result<Hir> {
        if context.ignores_submatches {
            return self.sequence(body, context);
        }
        self.names.push(name);
        Ok(Hir::capture(Capture {
            index: self.names.len() as u32,
            name: None,
            sub: Box::new(self.sequence(body, context)?),
        }))
    }

    fn union(&mut self, sres: &[Value], context: Context) -> Result<Set> {
        let mut ranges = Vec::new();
        for &sre in sres {
            ranges.extend_from_slice(self.set(sre, context)?.ranges());
        }
        Ok(Set::new(ranges))
    }

    fn set(&mut self, sre: Value, context: Context) -> Result<Set> {
        if let Some(set) = self.terminal(sre, context.is_ascii) {
            return self.spend(match context.ignores_case {
                true => classes::in_any_case(set, context.is_ascii),
                false => set,
            });
        }
        let (operator, operands) = self.split(sre).unwrap_or_default();
        let (mut set, removed) = match (operator, &operands[..]) {
            ("or" | "|", all) => return self.union(all, context),
            ("and" | "&", all) => {
                let mut set = context.everything();
                for &sre in all {
                    set.intersect(&self.set(sre, context)?);
                }
                return Ok(set);
            }
            ("-" | "difference", [base, removed @ ..]) => (self.set(*base, context)?, removed),
            ("~" | "complement", removed) => (context.everything(), removed),
            (_, &[only]) if context.within(operator).is_some() => {
                return self.set(only, context.within(operator).unwrap_or(context));
            }
            _ => return Err(Error::new("not an SRE, or not one that fits here:", &[sre])),
        };
        set.difference(&self.union(removed, context)?);
        Ok(set)
    }

    /// A set that is not made of other sets.
    fn terminal(&mut self, sre: Value, is_ascii: bool) -> Option<Set> {
        let heap = self.heap;
        let chars = |value: Value| match value.as_char() {
            Some(c) => Some(vec![c]),
            None => Some(value.as_string()?.chars(heap).to_vec()),
        };
        let listed = |chars: &[char]| classes::of_ranges(chars.iter().map(|&c| (c, c)));
        if let Some(chars) = chars(sre) {
            return (chars.len() == 1).then(|| listed(&chars));
        }
        if let Some(name) = self.name(sre) {
            return Some(match self.named_sets.entry((name, is_ascii)) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(classes::named(name, is_ascii)?).clone(),
            });
        }
        if let Some(edges) = sre.as_vector() {
            let code = |edge: Value| edge.as_index().unwrap_or_default() as u32;
            let pairs = edges.items(heap).chunks_exact(2);
            let ranges = pairs.map(|pair| code(pair[0])..=code(pair[1]).saturating_sub(1));
            return Some(classes::of_codes(ranges));
        }
        let items = sre.list_to_vec()?;
        match (self.name(*items.first()?), &items[..]) {
            (None, &[string]) | (Some("char-set"), &[_, string]) => {
                Some(listed(string.as_string()?.chars(heap)))
            }
            (Some("/" | "char-range"), [_, specs @ ..]) => {
                let ends: Option<Vec<_>> = specs.iter().map(|&spec| chars(spec)).collect();
                let ends = ends?.concat();
                let ranges = ends.chunks_exact(2).map(|pair| (pair[0], pair[1]));
                let is_valid = ends.len() % 2 == 0 && ranges.clone().all(|(a, b)| a <= b);
                is_valid.then(|| classes::of_ranges(ranges))
            }
            _ => None,
        }
    }
}
