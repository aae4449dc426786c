//! Searches in strings of characters, by the engines of `regex-automata`.
//!
//! Those take UTF-8, so a search converts its text: all of a short one, and of a long one only as
//! far as a DFA says that the match goes. Each engine is built when a search first needs it.

pub(crate) mod classes;
mod greedy;
mod simulate;

use std::cell::RefCell;
use std::ops::Range;

use regex_automata::hybrid::dfa::{self, DFA};
use regex_automata::nfa::thompson::{self, NFA};
use regex_automata::util::{captures::Captures, start};
use regex_automata::{Input, meta};
use regex_syntax::hir::{Capture, Class, Hir, HirKind, Look, Repetition};

use self::greedy::Walker;

/// The assertions that a position is, and is not, between two grapheme clusters. The crates have
/// none such, so these borrow two that patterns do not otherwise use.
pub(crate) const CLUSTER_EDGE: Look = Look::StartLF;
pub(crate) const WITHIN_CLUSTER: Look = Look::EndLF;

/// How many characters and ranges a pattern may have, with its repetitions written out.
pub(crate) const MAX_SIZE: usize = 1_000_000;

/// A search may keep the place of every submatch for each state, so their product is bounded too.
const MAX_SIZE_TIMES_SUBMATCHES: usize = 10_000_000;

/// The engines take bytes, so they split a range at each width of UTF-8, into about so many more.
const PER_WIDTH: usize = 3;

/// The longest text that is converted without a look for the end of the match.
const SHORT: usize = 512;

/// Where each submatch starts and ends, the whole match first.
pub(crate) type Bounds = Vec<Option<usize>>;

pub(crate) struct Regex {
    pattern: Hir,
    size: usize,
    has_clusters: bool,
    engines: RefCell<Engines>,
}

#[derive(Default)]
struct Engines {
    /// For any text, and for ASCII. A class such as the letters is a hundredth the size there.
    converted: [Option<Box<Utf8Engine>>; 2],
    nfa: Option<NFA>,
    dfa: Option<Box<(DFA, dfa::Cache)>>,
    text: String,
}

struct Utf8Engine {
    regex: meta::Regex,
    cache: meta::Cache,
    captures: Captures,
    /// Only for ASCII, and a pattern with submatches.
    walker: Option<Walker>,
}

/// What the DFA knows of the first match.
enum Reach {
    Nowhere,
    EndsAt(usize),
    Unknown,
}

impl Regex {
    /// `None` if the pattern is too large.
    pub(crate) fn new(pattern: Hir) -> Option<Regex> {
        let size = size(&pattern);
        let submatches = pattern.properties().explicit_captures_len();
        let looks = pattern.properties().look_set();
        let fits = size <= MAX_SIZE && size * submatches <= MAX_SIZE_TIMES_SUBMATCHES;
        fits.then(|| Regex {
            has_clusters: looks.contains(CLUSTER_EDGE) || looks.contains(WITHIN_CLUSTER),
            pattern,
            size,
            engines: RefCell::default(),
        })
    }

    /// The same pattern, which has to match all of a text.
    pub(crate) fn anchored(&self) -> Regex {
        let (start, end) = (Hir::look(Look::Start), Hir::look(Look::End));
        Regex {
            pattern: Hir::concat(vec![start, self.pattern.clone(), end]),
            engines: RefCell::default(),
            ..*self
        }
    }

    /// About how many bytes its engines will take.
    pub(crate) fn footprint(&self) -> usize {
        8192 + 64 * self.size
    }

    /// Finds the first match that starts at `from` or later. It gives up if it is interrupted.
    pub(crate) fn search(&self, text: &[char], from: usize, bounds: &mut Bounds) -> bool {
        let engines = &mut *self.engines.borrow_mut();
        let reach = match text.len() - from {
            _ if self.has_clusters => Reach::Unknown,
            ..=SHORT => Reach::EndsAt(text.len()),
            _ => engines.reach(&self.pattern, text, from),
        };
        match reach {
            Reach::Nowhere => false,
            Reach::EndsAt(end) => engines.convert(&self.pattern, text, from, end, bounds),
            Reach::Unknown => simulate::search(engines.nfa(&self.pattern), text, from, bounds),
        }
    }
}

impl Engines {
    fn nfa(&mut self, pattern: &Hir) -> &NFA {
        self.nfa.get_or_insert_with(|| {
            let nfa = thompson::Compiler::new().build_from_hir(pattern);
            nfa.expect("the size has been checked")
        })
    }

    fn reach(&mut self, pattern: &Hir, text: &[char], from: usize) -> Reach {
        let nfa = self.nfa(pattern).clone();
        let (dfa, cache) = &mut **self.dfa.get_or_insert_with(|| {
            // It quits at the edge of a word that is not ASCII.
            let config = DFA::config().unicode_word_boundary(true);
            let config = config.skip_cache_capacity_check(true);
            let dfa = DFA::builder().configure(config).build_from_nfa(nfa);
            let dfa = dfa.expect("the size has been checked");
            let cache = dfa.create_cache();
            Box::new((dfa, cache))
        });
        scan(dfa, cache, text, from).unwrap_or(Reach::Unknown)
    }

    /// Searches from `from` to `end`, with a character more at each side for the assertions.
    fn convert(
        &mut self,
        pattern: &Hir,
        text: &[char],
        from: usize,
        end: usize,
        bounds: &mut Bounds,
    ) -> bool {
        let start = from.saturating_sub(1);
        let window = &text[start..text.len().min(end + 1)];
        let mut buffer = [0; SHORT + 2];
        let converted = crate::ascii::narrow(window, &mut buffer).unwrap_or_else(|| {
            self.text = crate::unicode::encode(window);
            &self.text
        });
        let is_ascii = converted.len() == window.len();
        let width = |chars: &[char]| chars.iter().map(|c| c.len_utf8()).sum::<usize>();
        let span = width(&text[start..from])..converted.len() - width(&window[end - start..]);
        let engine = self.converted[usize::from(is_ascii)].get_or_insert_with(|| {
            Box::new(match is_ascii {
                true => Utf8Engine::new(&for_ascii(pattern), true),
                false => Utf8Engine::new(pattern, false),
            })
        });
        let is_match = engine.search(converted, span, bounds);
        if is_match {
            for bound in bounds.iter_mut().flatten() {
                *bound = start
                    + if is_ascii {
                        *bound
                    } else {
                        converted[..*bound].chars().count()
                    };
            }
        }
        self.text = String::new();
        is_match
    }
}

impl Utf8Engine {
    fn new(pattern: &Hir, is_ascii: bool) -> Self {
        let regex = meta::Builder::new()
            .configure(meta::Config::new().nfa_size_limit(None))
            .build_from_hir(pattern)
            .expect("the size has been checked");
        let walks = is_ascii && pattern.properties().explicit_captures_len() > 0;
        Utf8Engine {
            cache: regex.create_cache(),
            captures: regex.create_captures(),
            walker: walks.then(|| Walker::new(pattern)).flatten(),
            regex,
        }
    }

    /// The bounds are in bytes.
    fn search(&mut self, text: &str, mut span: Range<usize>, bounds: &mut Bounds) -> bool {
        if let Some(walker) = &mut self.walker {
            if !walker.is_anchored() {
                let input = Input::new(text).span(span);
                match self.regex.search_with(&mut self.cache, &input) {
                    Some(found) => span = found.range(),
                    None => return false,
                }
            }
            if walker.walk(text.as_bytes(), span.clone(), bounds) {
                return true;
            }
        }
        let input = Input::new(text).span(span);
        (self.regex).search_captures_with(&mut self.cache, &input, &mut self.captures);
        bounds.clear();
        let slots = self.captures.slots().iter();
        bounds.extend(slots.map(|slot| slot.map(|offset| offset.get())));
        self.captures.is_match()
    }
}

fn scan(dfa: &DFA, cache: &mut dfa::Cache, text: &[char], from: usize) -> Option<Reach> {
    let last_byte = |c: &char| c.encode_utf8(&mut [0; 4]).bytes().next_back();
    let before = start::Config::new().look_behind(text[..from].last().and_then(last_byte));
    let before = before.anchored(match dfa.get_nfa().is_always_start_anchored() {
        true => regex_automata::Anchored::Yes,
        false => regex_automata::Anchored::No,
    });
    let (mut state, mut reach) = (dfa.start_state(cache, &before).ok()?, Reach::Nowhere);
    for (index, c) in (from..).zip(&text[from..]) {
        for (place, byte) in c.encode_utf8(&mut [0; 4]).bytes().enumerate() {
            state = dfa.next_state(cache, state, byte).ok()?;
            if !state.is_tagged() {
                continue;
            }
            // A match shows one byte late. An empty one could be within a character.
            if state.is_quit() || (state.is_match() && place > 0) {
                return None;
            } else if state.is_match() {
                reach = Reach::EndsAt(index);
            } else if state.is_dead() {
                return Some(reach);
            }
        }
        if index % 4096 == 0 && crate::interrupt::is_pending() {
            return Some(Reach::Nowhere);
        }
    }
    Some(match dfa.next_eoi_state(cache, state).ok()?.is_match() {
        true => Reach::EndsAt(text.len()),
        false => reach,
    })
}

fn size(pattern: &Hir) -> usize {
    let copies = |repetition: &Repetition| repetition.max.unwrap_or(repetition.min).max(1) as usize;
    match pattern.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().count(),
        HirKind::Class(Class::Unicode(class)) => {
            let widths = class.maximum_len().zip(class.minimum_len());
            class.ranges().len() + widths.map_or(0, |(most, least)| PER_WIDTH * (most - least))
        }
        HirKind::Repetition(repetition) => size(&repetition.sub).saturating_mul(copies(repetition)),
        HirKind::Capture(capture) => size(&capture.sub).saturating_add(1),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(size).fold(0, usize::saturating_add)
        }
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => 1,
    }
}

/// A pattern that matches ASCII text as this one does.
fn for_ascii(pattern: &Hir) -> Hir {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            Hir::class(Class::Unicode(classes::ascii_part(class.clone())))
        }
        HirKind::Look(Look::WordStartUnicode) => Hir::look(Look::WordStartAscii),
        HirKind::Look(Look::WordEndUnicode) => Hir::look(Look::WordEndAscii),
        HirKind::Look(Look::WordUnicodeNegate) => Hir::look(Look::WordAsciiNegate),
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(for_ascii(&repetition.sub)))
        }
        HirKind::Capture(capture) => Hir::capture(Capture {
            index: capture.index,
            name: None,
            sub: Box::new(for_ascii(&capture.sub)),
        }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(for_ascii).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(for_ascii).collect()),
        _ => pattern.clone(),
    }
}
