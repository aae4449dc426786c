//! Matches a pattern against a value in the heap, in which any part may be a syntax object.
//!
//! Nothing is collected meanwhile, so values are held bare.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::object::{Object, Origin, wrap};
use super::procedures::violation;
use crate::expand::limits::MAX_MACRO_INPUT;
use crate::expand::rules::pattern::{Pattern, Sequence};
use crate::expand::syntax::{Form, LONGEST_COPY, Syntax};
use crate::expand::{Error, Handle, Machine, Result, datum, site, syntax_error};
use crate::heap::{Foreign, Heap, Value};

/// A pattern in compiled code.
pub(super) struct Test {
    pub(super) pattern: Pattern,
    pub(super) variables: usize,
    /// That of its literals.
    pub(super) origin: Rc<Origin>,
    /// The form for which a mismatch is an error, and the pattern as it was written.
    pub(super) required_by: Option<(&'static str, Syntax)>,
}

impl Foreign for Test {
    fn type_name(&self) -> &'static str {
        "pattern"
    }
}

/// What `variable ...` has matched at the long end of a wrapped list. Its items are wrapped only if
/// a template needs them one by one.
pub(super) struct Rest {
    pub(super) list: Object,
    pub(super) length: usize,
    items: OnceCell<Handle>,
}

impl Foreign for Rest {
    fn type_name(&self) -> &'static str {
        "matches"
    }
}

impl Rest {
    /// How many of its items have no object yet.
    pub(super) fn unwrapped(&self) -> usize {
        self.items.get().map_or(self.length, |_| 0)
    }

    /// A vector.
    pub(super) fn items(&self, heap: &Heap) -> Value {
        let Object { syntax, origin, .. } = &self.list;
        let Form::List(list) = &syntax.form else {
            unreachable!("it is the end of a list");
        };
        let items = list.items.walk().map(|item| wrap(heap, item, origin));
        let vector = || heap.root(heap.vector(&Vec::from_iter(items)));
        self.items.get_or_init(vector).get()
    }
}

/// Objects take memory outside the heap, and nothing is collected while one step makes them.
pub(super) fn allow_objects(vm: &Machine, count: usize) -> Result<()> {
    if count <= MAX_MACRO_INPUT {
        return Ok(());
    }
    let message =
        format!("macro expansion grows too large: a use has over {MAX_MACRO_INPUT} parts");
    Err(syntax_error(site::position(vm), message))
}

/// `(%syntax-match test subject)`. A variable under an ellipsis has a vector, or a [`Rest`].
pub(super) fn run(vm: &mut Machine, arguments: &[Value]) -> Result {
    let test = arguments[0].share_foreign::<Test>();
    let test = test.ok_or_else(|| Error::expected("a pattern", arguments[0]))?;
    let mut matcher = Matcher {
        vm,
        literals: &test.origin,
        matched: smallvec::smallvec![Value::FALSE; test.variables],
        wrapped: 0,
    };
    if matcher.one(&test.pattern, Part::of(matcher.vm, arguments[1])) {
        return Ok(matcher.vm.heap.vector(&matcher.matched));
    }
    allow_objects(matcher.vm, matcher.wrapped)?;
    drop(matcher);
    let Some((who, source)) = &test.required_by else {
        return Ok(Value::FALSE);
    };
    let (who, message) = match *who {
        "quasisyntax" => ("unsyntax-splicing", "expected a list, got".to_owned()),
        who => (who, format!("the pattern {source} does not match")),
    };
    let [who, message] = [vm.heap.symbol(who), vm.heap.string(&message)];
    Err(violation(vm, who, message, &arguments[1..])?)
}

/// The number of items of a value that is a proper list, whether wrapped or not.
pub(super) fn list_length(vm: &Machine, list: Value) -> Option<usize> {
    let (length, is_proper) = List::of(vm, Part::of(vm, list)).measure()?;
    is_proper.then_some(length)
}

#[derive(Clone, Copy)]
enum Part<'a> {
    /// Anything but a syntax object.
    Bare(Value),
    /// With the object itself, if there is one already.
    Wrapped(&'a Syntax, &'a Rc<Origin>, Option<Value>),
}

impl<'a> Part<'a> {
    fn of(vm: &'a Machine, value: Value) -> Part<'a> {
        match value.as_foreign::<Object>(&vm.heap) {
            Some(object) => Part::Wrapped(&object.syntax, &object.origin, Some(value)),
            None => Part::Bare(value),
        }
    }

    fn value(self, vm: &Machine) -> Value {
        match self {
            Part::Bare(value) | Part::Wrapped(_, _, Some(value)) => value,
            Part::Wrapped(syntax, origin, None) => wrap(&vm.heap, syntax, origin),
        }
    }
}

/// What is left of a list: some pairs, and then perhaps a wrapped list.
struct List<'a> {
    vm: &'a Machine,
    rest: Part<'a>,
    /// How many items of a wrapped list have been taken.
    taken: usize,
}

impl<'a> List<'a> {
    fn of(vm: &'a Machine, rest: Part<'a>) -> List<'a> {
        List { vm, rest, taken: 0 }
    }

    /// The number of items, and whether the empty list follows them; unless they never end.
    fn measure(&self) -> Option<(usize, bool)> {
        let (count, end) = match self.rest {
            Part::Bare(value) => {
                let (count, end) = value.measure()?;
                (count, Part::of(self.vm, end))
            }
            wrapped => (0, wrapped),
        };
        Some(match end {
            Part::Wrapped(
                Syntax {
                    form: Form::List(list),
                    ..
                },
                ..,
            ) => (count + list.items.len() - self.taken, list.tail.is_none()),
            Part::Wrapped(..) => (count, false),
            Part::Bare(end) => (count, end.is_nil()),
        })
    }

    /// Takes `count` items, unless there are fewer or `each` refuses one.
    fn take(&mut self, count: usize, mut each: impl FnMut(usize, Part<'a>) -> bool) -> bool {
        let mut index = 0;
        if let Part::Bare(list) = self.rest {
            let mut rest = list;
            while let Some(pair) = rest.as_pair().filter(|_| index < count) {
                if !each(index, Part::of(self.vm, pair.car())) {
                    return false;
                }
                (index, rest) = (index + 1, pair.cdr());
            }
            self.rest = Part::of(self.vm, rest);
        }
        if let Part::Wrapped(syntax, origin, _) = self.rest
            && let Form::List(list) = &syntax.form
        {
            for item in list.items.walk().skip(self.taken).take(count - index) {
                if !each(index, Part::Wrapped(item, origin, None)) {
                    return false;
                }
                (index, self.taken) = (index + 1, self.taken + 1);
            }
        }
        index == count
    }

    fn is_empty(&self) -> bool {
        match self.rest {
            Part::Bare(value) => value.is_nil(),
            Part::Wrapped(..) => self.measure() == Some((0, true)),
        }
    }
}

struct Matcher<'a> {
    vm: &'a Machine,
    literals: &'a Origin,
    matched: SmallVec<[Value; 8]>,
    /// How many objects it has made. It gives up when they are too many.
    wrapped: usize,
}

impl Matcher<'_> {
    fn one(&mut self, pattern: &Pattern, part: Part) -> bool {
        let vm = self.vm;
        match (pattern, part) {
            (Pattern::Anything, _) => true,
            (Pattern::Variable(index), _) => {
                self.matched[*index] = part.value(vm);
                self.wrapped += usize::from(matches!(part, Part::Wrapped(_, _, None)));
                self.wrapped <= MAX_MACRO_INPUT
            }
            (Pattern::Literal(literal), Part::Wrapped(syntax, origin, _)) => {
                let matches =
                    |name| (origin.resolve(vm, name)).matches(&self.literals.resolve(vm, literal));
                syntax.identifier().is_some_and(matches)
            }
            (Pattern::Literal(_), Part::Bare(_)) => false,
            (Pattern::Constant(constant), Part::Bare(value)) => {
                datum::equal(&vm.heap, constant.get(), value)
            }
            (Pattern::Constant(constant), Part::Wrapped(syntax, ..)) => {
                (syntax.value()).is_some_and(|value| datum::equal(&vm.heap, constant.get(), value))
            }
            (Pattern::List(sequence), _) => self.list(sequence, part),
            (Pattern::Vector(sequence), Part::Bare(value)) => {
                value.as_vector().is_some_and(|vector| {
                    self.list(sequence, Part::Bare(vm.heap.list(vector.items(&vm.heap))))
                })
            }
            (Pattern::Vector(sequence), Part::Wrapped(syntax, origin, _)) => {
                let Form::Vector(elements) = &syntax.form else {
                    return false;
                };
                let list = Syntax {
                    form: Form::List(elements.clone()),
                    position: syntax.position,
                };
                self.list(sequence, Part::Wrapped(&list, origin, None))
            }
        }
    }

    /// Without an ellipsis, it takes time only for the items that the sequence has patterns for.
    fn list(&mut self, sequence: &Sequence, rest: Part) -> bool {
        let mut list = List::of(self.vm, rest);
        if !self.in_turn(&sequence.before, &mut list) {
            return false;
        }
        if let Some((pattern, variables)) = &sequence.repeated {
            let fits = |&(_, is_proper): &(_, bool)| is_proper || sequence.tail.is_some();
            let length = list.measure().filter(fits);
            let count = length.and_then(|(length, _)| length.checked_sub(sequence.after.len()));
            if let (Pattern::Variable(index), [], None, Part::Wrapped(syntax, origin, _)) =
                (pattern, &sequence.after[..], &sequence.tail, list.rest)
                && let Some(length) = count.filter(|&count| count > LONGEST_COPY)
            {
                self.matched[*index] = self.vm.heap.foreign(Rest {
                    list: Object::new(syntax.after(list.taken), origin),
                    length,
                    items: OnceCell::new(),
                });
                return true;
            }
            if !count.is_some_and(|count| self.each(pattern, variables, &mut list, count))
                || !self.in_turn(&sequence.after, &mut list)
            {
                return false;
            }
        }
        match (&sequence.tail, list.rest) {
            (None, _) => list.is_empty(),
            (Some(pattern), Part::Wrapped(syntax, origin, _)) if list.taken > 0 => self.one(
                pattern,
                Part::Wrapped(&syntax.after(list.taken), origin, None),
            ),
            (Some(pattern), rest) => self.one(pattern, rest),
        }
    }

    fn in_turn(&mut self, patterns: &[Pattern], list: &mut List) -> bool {
        list.take(patterns.len(), |index, item| {
            self.one(&patterns[index], item)
        })
    }

    fn each(
        &mut self,
        pattern: &Pattern,
        variables: &Range<usize>,
        list: &mut List,
        count: usize,
    ) -> bool {
        let mut rows = Vec::with_capacity(count * variables.len());
        let all = list.take(count, |_, item| {
            let matches = self.one(pattern, item);
            rows.extend_from_slice(&self.matched[variables.clone()]);
            matches
        });
        for (offset, index) in variables.clone().enumerate().filter(|_| all) {
            let column = rows.iter().skip(offset).step_by(variables.len());
            self.matched[index] = self.vm.heap.vector(&Vec::from_iter(column.copied()));
        }
        all
    }
}
