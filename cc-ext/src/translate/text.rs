//! The tokens of the unit, their bracket structure, and the edits that have been made to them.
//!
//! Tokens keep their numbers whatever is done to them. In added text, a newline starts a line.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::preprocess::{Kind, Preprocessed, Token};
use crate::typed::FunctionId;

/// The number of a token.
pub(super) type At = usize;

/// The tokens from `start` to `end`, both included.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Span {
    pub start: At,
    pub end: At,
}

impl Span {
    pub fn contains(self, at: At) -> bool {
        (self.start..=self.end).contains(&at)
    }
}

/// What is added ahead of a file-scope item, in the order in which it is written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Tags,
    Prototypes,
    Pairs,
    Declarations,
    Frames,
    Functions,
}

pub(super) enum Part {
    New(String),
    /// Tokens that were cut from their place, between two pieces of new text.
    Moved(&'static str, Span, &'static str),
}

#[derive(Default)]
pub(super) struct Edit {
    pub before: String,
    pub replacement: Option<String>,
    pub after: String,
}

pub(super) struct Text<'a> {
    pub tokens: &'a [Token<'a>],
    /// For a bracket, the one that matches it.
    partners: Vec<At>,
    /// The opening bracket of the group that each token is in.
    parents: Vec<Option<At>>,
    names: FxHashSet<String>,
    local_names: FxHashMap<Option<FunctionId>, FxHashSet<String>>,
    pub edits: FxHashMap<At, Edit>,
    /// By its first token: the last token of a run that is left out, and what stands in its place.
    pub cuts: FxHashMap<At, (At, String)>,
    pub ahead: FxHashMap<At, BTreeMap<(Section, At), Vec<Part>>>,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a Preprocessed<'a>) -> Self {
        let tokens = source.tokens.as_slice();
        let names = tokens
            .iter()
            .filter(|token| token.kind == Kind::Name)
            .map(|token| token.text);
        let mut text = Text {
            tokens,
            partners: (0..tokens.len()).collect(),
            parents: Vec::with_capacity(tokens.len()),
            names: names
                .chain(source.macro_names())
                .map(str::to_owned)
                .collect(),
            local_names: FxHashMap::default(),
            edits: FxHashMap::default(),
            cuts: FxHashMap::default(),
            ahead: FxHashMap::default(),
        };
        let mut open = Vec::new();
        for at in 0..tokens.len() {
            if matches!(text.word(at), ")" | "]" | "}")
                && let Some(opening) = open.pop()
            {
                (text.partners[opening], text.partners[at]) = (at, opening);
            }
            text.parents.push(open.last().copied());
            if matches!(text.word(at), "(" | "[" | "{") {
                open.push(at);
            }
        }
        text
    }

    /// The spelling of a token, without digraphs. Beyond the ends there is an empty one.
    pub fn word(&self, at: At) -> &'a str {
        match self.tokens.get(at).map_or("", |token| token.text) {
            "<%" => "{",
            "%>" => "}",
            "<:" => "[",
            ":>" => "]",
            text => text,
        }
    }

    pub fn word_before(&self, at: At) -> &'a str {
        self.word(at.wrapping_sub(1))
    }

    pub fn partner(&self, at: At) -> At {
        self.partners[at]
    }

    pub fn parent(&self, at: At) -> Option<At> {
        self.parents[at]
    }

    /// An opening bracket, its partner, and all between.
    pub fn group(&self, open: At) -> Span {
        Span {
            start: open,
            end: self.partner(open),
        }
    }

    /// The innermost `{` around a token.
    pub fn block_around(&self, at: At) -> Option<At> {
        std::iter::successors(self.parent(at), |&open| self.parent(open))
            .find(|&open| self.word(open) == "{")
    }

    /// The tokens from `at` to the end of its group, with each inner group as its opening bracket.
    pub fn siblings_from(&self, at: At) -> impl Iterator<Item = At> {
        std::iter::successors(Some(at), |&at| Some(self.partner(at).max(at) + 1)).take_while(
            move |&next| next < self.tokens.len() && self.parent(next) == self.parent(at),
        )
    }

    /// Goes back from a first specifier over what the parser did not see, such as attributes.
    pub fn statement_start(&self, mut at: At) -> At {
        while !matches!(self.word_before(at), "" | ";" | "{" | "}" | "(" | ":")
            && self.tokens[at - 1].kind != Kind::Pragma
        {
            at = self.partner(at - 1);
        }
        at
    }

    /// The `;` that ends the statement or declaration that starts at `start`.
    pub fn statement_end(&self, start: At) -> At {
        self.siblings_from(start)
            .find(|&at| self.word(at) == ";")
            .unwrap_or(start)
    }

    /// The last token of the statement that starts at `start`, which may have others inside it.
    pub fn compound_end(&self, start: At) -> At {
        let at = self.skip_attributes(start);
        let body_end = || self.compound_end(self.partner(at + 1) + 1);
        match self.word(at) {
            _ if self.tokens[at].kind == Kind::Pragma => self.compound_end(at + 1),
            "{" => self.partner(at),
            "for" | "while" | "switch" => body_end(),
            "if" => match body_end() {
                end if self.word(end + 1) == "else" => self.compound_end(end + 2),
                end => end,
            },
            "do" => self.statement_end(self.compound_end(at + 1) + 1),
            word if word == "case" || self.word(at + 1) == ":" => {
                self.compound_end(self.colon_of(at) + 1)
            }
            _ => self.statement_end(at),
        }
    }

    pub fn is_pragma(&self, at: At, name: &str) -> bool {
        let token = &self.tokens[at];
        let mut words = token.text.split(|c: char| !c.is_alphanumeric() && c != '_');
        token.kind == Kind::Pragma && words.find(|word| !word.is_empty()) == Some(name)
    }

    /// The `:` that ends the label that starts at `label`.
    pub fn colon_of(&self, label: At) -> At {
        let mut awaited = 1;
        let mut is_last = |at| {
            awaited += i32::from(self.word(at) == "?") - i32::from(self.word(at) == ":");
            awaited == 0
        };
        (self.siblings_from(label).find(|&at| is_last(at))).unwrap_or(label)
    }

    /// The first token of the label that `colon` ends.
    pub fn label_ending_at(&self, colon: At) -> At {
        let case = (0..colon).rfind(|&at| self.word(at) == "case");
        (case.filter(|&at| self.colon_of(at) == colon)).unwrap_or(colon - 1)
    }

    /// The first token from `at` on that is not part of an attribute.
    pub fn skip_attributes(&self, mut at: At) -> At {
        while matches!(self.word(at), "__attribute__" | "__attribute") {
            at = self.partner(at + 1) + 1;
        }
        at
    }

    /// A name that nothing else in the unit has: `wanted`, with a number if need be.
    pub fn fresh_name(&mut self, wanted: &str) -> String {
        fresh_among(&mut self.names, wanted)
    }

    /// A name for a variable, which other functions may have too.
    pub fn fresh_name_within(&mut self, wanted: &str, function: Option<FunctionId>) -> String {
        let taken = self.local_names.entry(function).or_default();
        let mut names = std::iter::repeat_with(|| fresh_among(taken, wanted));
        names
            .find(|name| !self.names.contains(name))
            .expect("there is no end of numbers")
    }

    pub fn replace(&mut self, at: At, text: impl Into<String>) {
        self.edits.entry(at).or_default().replacement = Some(text.into());
    }

    pub fn prepend(&mut self, at: At, text: &str) {
        self.edits.entry(at).or_default().before.insert_str(0, text);
    }

    pub fn append(&mut self, at: At, text: &str) {
        self.edits.entry(at).or_default().after.push_str(text);
    }

    pub fn cut(&mut self, span: Span, replacement: impl Into<String>) {
        self.cuts.insert(span.start, (span.end, replacement.into()));
    }

    /// Adds lines at the start of a block, after the `__label__` declarations that must come first.
    pub fn open_block_with(&mut self, mut at: At, lines: &str) {
        while self.word(at + 1) == "__label__" {
            at = self.statement_end(at + 1);
        }
        self.append(at, &format!("\n{lines}\n"));
    }

    pub fn add_ahead(&mut self, item: At, section: Section, order: At, part: Part) {
        self.ahead
            .entry(item)
            .or_default()
            .entry((section, order))
            .or_default()
            .push(part);
    }
}

/// Adds to `names` one that is not yet there.
pub(super) fn fresh_among(names: &mut FxHashSet<String>, wanted: &str) -> String {
    // Starting from the size of the set keeps a long run of one name from taking quadratic time.
    let numbers = (2..10).chain(names.len().max(10)..);
    let mut candidates = std::iter::once(wanted.to_owned())
        .chain(numbers.map(|number| format!("{wanted}_{number}")));
    candidates
        .find(|name| names.insert(name.clone()))
        .expect("there is no end of numbers")
}
