//! Pairs and lists (R7RS 6.4). Whatever walks a whole list notices a circular one.

use dashu_base::Gcd;

use super::argument;
use super::equivalence::{equal, is_unique};
use crate::heap::{Error, Heap, Pair, Result, Value, pairs, poll};
use crate::machine::primitives;

primitives! {
    &Heap;
    /// Whether obj is a pair.
    "pair?"(obj: Any) [predicate, inline(Rule::Test(Test::Type(Op::Pair, 0)))]
        => |_, a| Ok(a[0].as_pair().is_some().into());
    /// Whether obj is the empty list.
    "null?"(obj: Any) [predicate, inline(Rule::Test(Test::Is(Value::NIL)))]
        => |_, a| Ok(a[0].is_nil().into());
    /// A new pair whose car is a and whose cdr is d.
    "cons"(a: Any, d: Any) [allocates, inline(Rule::Plain(Op::Cons))]
        => |heap, a| Ok(heap.cons(a[0], a[1]));
    /// The first part of a pair.
    "car"(pair: Pair) [fails, inline(Rule::Plain(Op::Car))]
        => |_, a| Ok(argument::pair(a[0])?.car());
    /// The second part of a pair.
    "cdr"(pair: Pair) [fails, inline(Rule::Plain(Op::Cdr))]
        => |_, a| Ok(argument::pair(a[0])?.cdr());
    /// Makes obj the car of pair.
    "set-car!"(pair: Pair, obj: Any) [fails, inline(Rule::Plain(Op::SetCar))] => set_car;
    /// Makes obj the cdr of pair.
    "set-cdr!"(pair: Pair, obj: Any) [fails, inline(Rule::Plain(Op::SetCdr))] => set_cdr;
    /// Whether obj is a finite list that ends in the empty list.
    "list?"(obj: Any) [predicate, native(IsList)]
        => |_, a| Ok(matches!(a[0].measure(), Some((_, Value::NIL))).into());
    /// A new list of the arguments.
    "list"(..obj: Any) [allocates, inline(Rule::List)] => |heap, a| Ok(heap.list(a));
    /// A list of the arguments, with the last as its tail.
    "cons*" | "list*"(obj: Any, ..more: Any) [allocates] => cons_star;
    /// A new list of k elements.
    "make-list"(k: Count, [fill: Any]) [fails, allocates] => make_list;
    /// Fails unless the heap has room for k pairs.
    "%ensure-pairs"(k: Count) [fails]
        => |heap, a| ensure_pairs(heap, argument::count(a[0])?).map(|()| Value::UNSPECIFIED);
    /// The number of elements in a list.
    "length"(list: List) [fails, native(Length)] => |_, a| Ok(length(a[0])?.into());
    /// The length of a list, or #f if it is circular.
    "length+"(list: Endless) [fails] => length_or_false;
    /// Whether following cdrs from obj never ends.
    "circular-list?"(obj: Any) [predicate] => |_, a| Ok(a[0].measure().is_none().into());
    /// The lists joined into one, which shares the last.
    "append"(..list: List) [fails, allocates] => append;
    /// The lists joined into one by changing their last pairs.
    "append!" | "nconc"(..list: List) [fails] => append_in_place;
    /// A new list of the elements in the opposite order.
    "reverse"(list: List) [fails, allocates] => |heap, a| reverse_onto(heap, a[0], Value::NIL);
    /// The elements of list, reversed, in front of tail.
    "append-reverse"(list: List, tail: Any) [fails, allocates]
        => |heap, a| reverse_onto(heap, a[0], a[1]);
    /// Reverses a list by changing its pairs.
    "reverse!" | "nreverse"(list: List) [fails] => |heap, a| reverse_in_place(heap, a[0], Value::NIL);
    /// Reverses list onto tail by changing its pairs.
    "append-reverse!"(list: List, tail: Any) [fails] => |heap, a| reverse_in_place(heap, a[0], a[1]);
    /// What follows the first k elements of list.
    "list-tail" | "drop"(list: Pair, k: Index) [fails, native(ListTail)] => |_, a| tail(a[0], a[1]);
    /// What follows the first k elements of list.
    "nthcdr"(k: Index, list: Pair) [fails] => |_, a| tail(a[1], a[0]);
    /// A new list of the first k elements.
    "take" | "list-head"(list: Pair, k: Index) [fails, allocates] => head;
    /// The element of list at index k.
    "list-ref"(list: Pair, k: Index) [fails, native(ListRef)]
        => |_, a| Ok(pair_at(a[0], a[1])?.car());
    /// Makes obj the element of list at index k.
    "list-set!"(list: Pair, k: Index, obj: Any) [fails] => list_set;
    /// The last pair of a list that is not empty.
    "last-pair"(list: FinitePair) [fails] => |_, a| Ok(last_pair(a[0])?.into());
    /// A list of new pairs with the same elements and the same end.
    "list-copy"(list: NotCircular) [fails, allocates] => list_copy;
    /// Fails if a search that has taken so many steps along circular lists has seen every row.
    "%check-search"(who: Symbol, steps: Count, lists: List) [fails] => check_search;
    /// The first tail of list whose car is eq? to obj, or #f.
    "memq"(obj: Absent, list: List) [fails, inline(Rule::Plain(Op::Memq))]
        => |_, a| match a[0].is_boxed_flonum() {
            true => member_by(a[0], a[1], Value::is_eq),
            false => memq(a[0], a[1]),
        };
    /// The first tail of list whose car is eqv? to obj, or #f.
    "memv"(obj: Absent, list: List) [fails, inline(Rule::SearchForAtom(Op::Memq)), native(Member)]
        => |_, a| match a[0].is_boxed_number() {
            true => member_by(a[0], a[1], Value::eqv),
            false => memq(a[0], a[1]),
        };
    /// The first tail of list whose car is equal? to obj, or #f.
    "%member"(obj: Absent, list: List) [fails, native(Member)] => |heap, a| {
        let found = match is_unique(a[0]) {
            true => memq(a[0], a[1]),
            false => member(a[1], |x| poll().and_then(|()| equal(heap, a[0], x))),
        };
        found.map_err(|e| e.with_who("member"))
    };
    /// The first pair in alist whose car is eq? to key, or #f.
    "assq"(key: Absent, alist: List) [fails, inline(Rule::Plain(Op::Assq))]
        => |_, a| match a[0].is_boxed_flonum() {
            true => associate_by(a[0], a[1], Value::is_eq),
            false => assq(a[0], a[1]),
        };
    /// The first pair in alist whose car is eqv? to key, or #f.
    "assv"(key: Absent, alist: List) [fails, inline(Rule::SearchForAtom(Op::Assq)), native(Associate)]
        => |_, a| match a[0].is_boxed_number() {
            true => associate_by(a[0], a[1], Value::eqv),
            false => assq(a[0], a[1]),
        };
    /// The first pair in alist whose car is equal? to key, or #f.
    "%assoc"(key: Absent, alist: List) [fails, native(Associate)] => |heap, a| {
        let found = match is_unique(a[0]) {
            true => assq(a[0], a[1]),
            false => associate(a[1], |x| poll().and_then(|()| equal(heap, a[0], x))),
        };
        found.map_err(|e| e.with_who("assoc"))
    };
    /// The car of the car of pair.
    "caar"(pair: Tree) [fails, inline(Rule::path(b"aa"))] => |_, a| follow("caar", a[0]);
    /// The car of the cdr of pair.
    "cadr"(pair: Tree) [fails, inline(Rule::path(b"ad"))] => |_, a| follow("cadr", a[0]);
    /// The cdr of the car of pair.
    "cdar"(pair: Tree) [fails, inline(Rule::path(b"da"))] => |_, a| follow("cdar", a[0]);
    /// The cdr of the cdr of pair.
    "cddr"(pair: Tree) [fails, inline(Rule::path(b"dd"))] => |_, a| follow("cddr", a[0]);
    /// The car of the car of the car of pair.
    "caaar"(pair: Tree) [fails, inline(Rule::path(b"aaa"))] => |_, a| follow("caaar", a[0]);
    /// The car of the car of the cdr of pair.
    "caadr"(pair: Tree) [fails, inline(Rule::path(b"aad"))] => |_, a| follow("caadr", a[0]);
    /// The car of the cdr of the car of pair.
    "cadar"(pair: Tree) [fails, inline(Rule::path(b"ada"))] => |_, a| follow("cadar", a[0]);
    /// The car of the cdr of the cdr of pair.
    "caddr"(pair: Tree) [fails, inline(Rule::path(b"add"))] => |_, a| follow("caddr", a[0]);
    /// The cdr of the car of the car of pair.
    "cdaar"(pair: Tree) [fails, inline(Rule::path(b"daa"))] => |_, a| follow("cdaar", a[0]);
    /// The cdr of the car of the cdr of pair.
    "cdadr"(pair: Tree) [fails, inline(Rule::path(b"dad"))] => |_, a| follow("cdadr", a[0]);
    /// The cdr of the cdr of the car of pair.
    "cddar"(pair: Tree) [fails, inline(Rule::path(b"dda"))] => |_, a| follow("cddar", a[0]);
    /// The cdr of the cdr of the cdr of pair.
    "cdddr"(pair: Tree) [fails, inline(Rule::path(b"ddd"))] => |_, a| follow("cdddr", a[0]);
    /// The car of the car of the car of the car of pair.
    "caaaar"(pair: Tree) [fails, inline(Rule::path(b"aaaa"))] => |_, a| follow("caaaar", a[0]);
    /// The car of the car of the car of the cdr of pair.
    "caaadr"(pair: Tree) [fails, inline(Rule::path(b"aaad"))] => |_, a| follow("caaadr", a[0]);
    /// The car of the car of the cdr of the car of pair.
    "caadar"(pair: Tree) [fails, inline(Rule::path(b"aada"))] => |_, a| follow("caadar", a[0]);
    /// The car of the car of the cdr of the cdr of pair.
    "caaddr"(pair: Tree) [fails, inline(Rule::path(b"aadd"))] => |_, a| follow("caaddr", a[0]);
    /// The car of the cdr of the car of the car of pair.
    "cadaar"(pair: Tree) [fails, inline(Rule::path(b"adaa"))] => |_, a| follow("cadaar", a[0]);
    /// The car of the cdr of the car of the cdr of pair.
    "cadadr"(pair: Tree) [fails, inline(Rule::path(b"adad"))] => |_, a| follow("cadadr", a[0]);
    /// The car of the cdr of the cdr of the car of pair.
    "caddar"(pair: Tree) [fails, inline(Rule::path(b"adda"))] => |_, a| follow("caddar", a[0]);
    /// The car of the cdr of the cdr of the cdr of pair.
    "cadddr"(pair: Tree) [fails, inline(Rule::path(b"addd"))] => |_, a| follow("cadddr", a[0]);
    /// The cdr of the car of the car of the car of pair.
    "cdaaar"(pair: Tree) [fails, inline(Rule::path(b"daaa"))] => |_, a| follow("cdaaar", a[0]);
    /// The cdr of the car of the car of the cdr of pair.
    "cdaadr"(pair: Tree) [fails, inline(Rule::path(b"daad"))] => |_, a| follow("cdaadr", a[0]);
    /// The cdr of the car of the cdr of the car of pair.
    "cdadar"(pair: Tree) [fails, inline(Rule::path(b"dada"))] => |_, a| follow("cdadar", a[0]);
    /// The cdr of the car of the cdr of the cdr of pair.
    "cdaddr"(pair: Tree) [fails, inline(Rule::path(b"dadd"))] => |_, a| follow("cdaddr", a[0]);
    /// The cdr of the cdr of the car of the car of pair.
    "cddaar"(pair: Tree) [fails, inline(Rule::path(b"ddaa"))] => |_, a| follow("cddaar", a[0]);
    /// The cdr of the cdr of the car of the cdr of pair.
    "cddadr"(pair: Tree) [fails, inline(Rule::path(b"ddad"))] => |_, a| follow("cddadr", a[0]);
    /// The cdr of the cdr of the cdr of the car of pair.
    "cdddar"(pair: Tree) [fails, inline(Rule::path(b"ddda"))] => |_, a| follow("cdddar", a[0]);
    /// The cdr of the cdr of the cdr of the cdr of pair.
    "cddddr"(pair: Tree) [fails, inline(Rule::path(b"dddd"))] => |_, a| follow("cddddr", a[0]);
}

/// Takes the cars and cdrs that `name` spells.
#[inline(always)]
fn follow(name: &str, start: Value) -> Result {
    #[cold]
    fn not_a_pair(taken: &str, start: Value) -> Error {
        match taken {
            "r" => Error::expected("a pair", start),
            _ => Error::expected(&format!("a pair whose c{taken} is a pair"), start),
        }
    }
    (1..name.len() - 1)
        .rev()
        .try_fold(start, |value, at| match value.as_pair() {
            Some(pair) if name.as_bytes()[at] == b'a' => Ok(pair.car()),
            Some(pair) => Ok(pair.cdr()),
            None => Err(not_a_pair(&name[at + 1..], start)),
        })
}

#[inline]
pub(super) fn length(list: Value) -> Result<usize> {
    match list.measure() {
        Some((count, Value::NIL)) => Ok(count),
        _ => Err(Error::expected("a list", list)),
    }
}

/// Gives the cars of a list one after another, for a constructor that knows how many there are.
#[inline]
pub(super) fn cars(mut list: Value) -> impl FnMut(usize) -> Value {
    move |_| {
        let pair = list.as_pair().expect("the list has been measured");
        list = pair.cdr();
        pair.car()
    }
}

fn length_or_false(_: &Heap, arguments: &[Value]) -> Result {
    match arguments[0].measure() {
        None => Ok(Value::FALSE),
        Some((count, Value::NIL)) => Ok(count.into()),
        Some(_) => Err(Error::expected("a proper or circular list", arguments[0])),
    }
}

/// Fails unless the heap has room for `count` more pairs, and for the collector to copy them.
#[inline]
pub(super) fn ensure_pairs(heap: &Heap, count: usize) -> Result<()> {
    heap.ensure_room(count, 4 * size_of::<Value>())
}

fn set_car(heap: &Heap, arguments: &[Value]) -> Result {
    argument::pair(arguments[0])?.set_car(heap, arguments[1]);
    Ok(Value::UNSPECIFIED)
}

fn set_cdr(heap: &Heap, arguments: &[Value]) -> Result {
    argument::pair(arguments[0])?.set_cdr(heap, arguments[1]);
    Ok(Value::UNSPECIFIED)
}

fn cons_star(heap: &Heap, arguments: &[Value]) -> Result {
    let last = arguments.len() - 1;
    Ok(heap.list_onto(&arguments[..last], arguments[last]))
}

fn make_list(heap: &Heap, arguments: &[Value]) -> Result {
    let count = argument::count(arguments[0])?;
    let fill = arguments.get(1).copied().unwrap_or(Value::UNSPECIFIED);
    ensure_pairs(heap, count)?;
    Ok(heap.list_of(count, Value::NIL, |_| fill))
}

/// A copy of the first `count` pairs of `list`, which has that many, in front of `tail`.
#[inline(always)]
fn copy_onto(heap: &Heap, list: Value, count: usize, tail: Value) -> Result {
    ensure_pairs(heap, count)?;
    Ok(heap.list_of(count, tail, cars(list)))
}

fn append(heap: &Heap, arguments: &[Value]) -> Result {
    match *arguments {
        [] => Ok(Value::NIL),
        [list, tail] => copy_onto(heap, list, length(list)?, tail),
        [ref lists @ .., last] => {
            let total = lists
                .iter()
                .map(|&list| length(list))
                .sum::<Result<usize>>()?;
            ensure_pairs(heap, total)?;
            (lists.iter().rev()).try_fold(last, |tail, &list| {
                copy_onto(heap, list, length(list)?, tail)
            })
        }
    }
}

fn append_in_place(heap: &Heap, arguments: &[Value]) -> Result {
    let Some((&last, lists)) = arguments.split_last() else {
        return Ok(Value::NIL);
    };
    lists.iter().rev().try_fold(last, |tail, &list| {
        let mut walk = pairs(list);
        let end = walk.by_ref().last();
        walk.finish(list)?;
        Ok(end.map_or(tail, |end| {
            end.set_cdr(heap, tail);
            list
        }))
    })
}

fn reverse_onto(heap: &Heap, list: Value, mut reversed: Value) -> Result {
    let mut walk = pairs(list);
    while let Some(pair) = walk.next() {
        // Asking for as much again at each doubling saves measuring the list.
        if walk.is_at_milestone() {
            heap.ensure_room(walk.count, 2 * size_of::<Value>())?;
        }
        reversed = heap.cons(pair.car(), reversed);
    }
    walk.finish(list).map(|()| reversed)
}

fn reverse_in_place(heap: &Heap, mut list: Value, mut reversed: Value) -> Result {
    length(list)?;
    while let Some(pair) = list.as_pair() {
        list = pair.cdr();
        pair.set_cdr(heap, reversed);
        reversed = pair.into();
    }
    Ok(reversed)
}

#[cold]
fn too_short(list: Value, index: Value) -> Error {
    let length = list.measure().map_or(0, |(count, _)| count);
    match length {
        0 if !list.is_nil() => Error::expected("a list", list),
        _ => argument::out_of_range(index, length),
    }
}

#[inline(always)]
fn tail(list: Value, index: Value) -> Result {
    let count = index
        .as_index()
        .ok_or_else(|| Error::expected("a non-negative fixnum as the index", index))?;
    let mut walk = pairs(list);
    while walk.count < count {
        if walk.next().is_some() {
            continue;
        } else if walk.rest.as_pair().is_none() {
            return Err(too_short(list, index));
        }
        // The walk is back at its last milestone, so whole laps can be left out.
        return (0..(count - walk.count) % lap(walk.count))
            .try_fold(walk.rest, |rest, _| Ok(argument::pair(rest)?.cdr()));
    }
    Ok(walk.rest)
}

/// The length of the cycle, for a walk that has met its last milestone again after `count` pairs.
fn lap(count: usize) -> usize {
    count + 1 - (1 << count.ilog2())
}

/// Looking only at each doubling keeps the cost linear.
fn check_search(heap: &Heap, arguments: &[Value]) -> Result {
    let steps = argument::count(arguments[1])?;
    let (mut lead, mut period) = (0, 1_usize);
    for list in pairs(arguments[2]).map(Pair::car) {
        let mut walk = pairs(list);
        if !steps.is_power_of_two() || walk.by_ref().count() == 0 || walk.rest.as_pair().is_none() {
            return Ok(Value::UNSPECIFIED);
        }
        let lap = lap(walk.count);
        (lead, period) = (
            lead.max(walk.count),
            period.saturating_mul(lap / lap.gcd(period)),
        );
    }
    if steps < lead.saturating_add(period) {
        return Ok(Value::UNSPECIFIED);
    }
    let who = argument::symbol(arguments[0])?.name(heap).to_owned();
    let list = argument::pair(arguments[2])?.car();
    Err(Error::new("the search never ends in the circular list", &[list]).with_who(who))
}

fn head(heap: &Heap, arguments: &[Value]) -> Result {
    tail(arguments[0], arguments[1])?;
    copy_onto(
        heap,
        arguments[0],
        argument::count(arguments[1])?,
        Value::NIL,
    )
}

#[inline(always)]
fn pair_at(list: Value, index: Value) -> Result<Pair> {
    tail(list, index)?
        .as_pair()
        .ok_or_else(|| too_short(list, index))
}

fn list_set(heap: &Heap, arguments: &[Value]) -> Result {
    pair_at(arguments[0], arguments[1])?.set_car(heap, arguments[2]);
    Ok(Value::UNSPECIFIED)
}

fn last_pair(list: Value) -> Result<Pair> {
    let last = pairs(list)
        .last()
        .filter(|last| last.cdr().as_pair().is_none());
    last.ok_or_else(|| Error::expected("a non-empty, finite list", list))
}

fn list_copy(heap: &Heap, arguments: &[Value]) -> Result {
    let (count, end) = arguments[0]
        .measure()
        .ok_or_else(|| Error::expected("a finite list", arguments[0]))?;
    copy_onto(heap, arguments[0], count, end)
}

#[inline]
fn memq(key: Value, list: Value) -> Result {
    member(list, |x| Ok(key == x))
}

#[inline]
fn assq(key: Value, list: Value) -> Result {
    associate(list, |x| Ok(key == x))
}

/// These two are for boxed numbers. Out of line, they leave other searches no registers to save.
#[inline(never)]
fn member_by(key: Value, list: Value, same: fn(Value, Value) -> bool) -> Result {
    member(list, |x| Ok(same(key, x)))
}

#[inline(never)]
fn associate_by(key: Value, list: Value, same: fn(Value, Value) -> bool) -> Result {
    associate(list, |x| Ok(same(key, x)))
}

#[inline]
fn member(list: Value, matches: impl Fn(Value) -> Result<bool>) -> Result {
    let mut walk = pairs(list);
    for pair in walk.by_ref() {
        if matches(pair.car())? {
            return Ok(pair.into());
        }
    }
    walk.finish(list).map(|()| Value::FALSE)
}

#[inline]
fn associate(list: Value, matches: impl Fn(Value) -> Result<bool>) -> Result {
    let mut walk = pairs(list);
    for pair in walk.by_ref() {
        let entry = pair
            .car()
            .as_pair()
            .ok_or_else(|| Error::expected("a list of pairs", list))?;
        if matches(entry.car())? {
            return Ok(entry.into());
        }
    }
    walk.finish(list).map(|()| Value::FALSE)
}
