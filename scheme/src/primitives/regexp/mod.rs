//! What SRFI 115 is built on. `lib/srfi/115.scm` has the rest.
//!
//! The SREs here are trees of a bounded size, in which a vector stands for a character set: it
//! holds the code points at which membership changes.

mod sre;
mod string_syntax;

use std::cell::{OnceCell, RefCell};

use super::argument;
use crate::heap::{Error, Foreign, Heap, Result, Value, poll};
use crate::machine::primitives;
use crate::regex::{Bounds, Regex};

primitives! {
    &Heap;
    /// A matcher for an SRE, in front of the names of its submatches.
    "%compile-sre"(sre: Any) [fails, allocates] => compile;
    /// How much of the memory for remembered patterns a tree of SREs, strings and matchers takes.
    "%remembered-share"(tree: Any) [allocates] => |heap, a| {
        let allowance = (heap.limit() / 8).min(MOST_REMEMBERED);
        Ok(heap.flonum(bytes_in(heap, a[0]) as f64 / allowance as f64))
    };
    /// The SRE that means what a pattern in the string syntax does.
    "%string->sre"(who: Symbol, pattern: String) [fails, allocates] => |heap, a| {
        let who = argument::symbol(a[0])?.name(heap);
        let sre = argument::text(heap, a[1]).and_then(|text| string_syntax::translate(heap, &text));
        sre.map_err(|error| error.with_who(who.to_owned()))
    };
    /// The bounds of the submatches of the first match at or after from, or of the whole if that is #f.
    "%regexp-search"(matcher: Any, string: String, start: Index, end: Index, from: Any)
        [fails, allocates] => search;
}

/// Remembered patterns may take an eighth of the heap's limit, and at most so many bytes.
const MOST_REMEMBERED: usize = 256 << 20;

struct Matcher {
    anywhere: Regex,
    whole: OnceCell<Regex>,
    submatches: usize,
    bounds: RefCell<Bounds>,
}

impl Foreign for Matcher {
    fn type_name(&self) -> &'static str {
        "matcher"
    }
}

fn bytes_in(heap: &Heap, tree: Value) -> usize {
    if let Some(parts) = tree.list_to_vec() {
        let with_pair = |part| 2 * size_of::<Value>() + bytes_in(heap, part);
        parts.into_iter().map(with_pair).sum()
    } else if let Some(string) = tree.as_string() {
        size_of_val(string.chars(heap))
    } else if let Some(vector) = tree.as_vector() {
        size_of_val(vector.items(heap))
    } else {
        (tree.as_foreign::<Matcher>(heap)).map_or(0, |matcher| matcher.anywhere.footprint())
    }
}

fn compile(heap: &Heap, arguments: &[Value]) -> Result {
    let (regex, names) = sre::compile(heap, arguments[0]).map_err(|e| e.with_who("regexp"))?;
    heap.add_external(regex.footprint());
    let matcher = heap.foreign(Matcher {
        anywhere: regex,
        whole: OnceCell::new(),
        submatches: names.len(),
        bounds: RefCell::default(),
    });
    Ok(heap.cons(matcher, heap.list(&names)))
}

fn search(heap: &Heap, arguments: &[Value]) -> Result {
    let matcher = arguments[0].as_foreign::<Matcher>(heap);
    let matcher = matcher.ok_or_else(|| Error::expected("a matcher", arguments[0]))?;
    let chars = argument::chars(heap, arguments[1])?;
    let range = argument::range(arguments, 2, chars.len())?;
    let (regex, from) = match arguments[4] {
        Value::FALSE => (
            matcher.whole.get_or_init(|| matcher.anywhere.anchored()),
            range.start,
        ),
        from => (
            &matcher.anywhere,
            argument::boundary(from, "an index", range.clone())?,
        ),
    };
    let (start, bounds) = (range.start, &mut *matcher.bounds.borrow_mut());
    bounds.clear();
    let is_found = regex.search(&chars[range], from - start, bounds);
    poll()?;
    if !is_found {
        return Ok(Value::FALSE);
    }
    // The engines drop a submatch that is repeated no times.
    let bound = |slot: usize| match bounds.get(slot) {
        Some(&Some(index)) => Value::from(start + index),
        _ => Value::FALSE,
    };
    Ok(heap.make_vector(2 + 2 * matcher.submatches, bound)?.into())
}
