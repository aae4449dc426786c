//! Fills in the template of `syntax`, making pairs and vectors in the heap.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::vec::Drain;

use super::matcher::{Rest, allow_objects};
use super::object::{Object, Origin, wrap};
use crate::core::Expr;
use crate::expand::rules::template::Template;
use crate::expand::rules::walk;
use crate::expand::syntax::{self, Syntax};
use crate::expand::{Error, ErrorKind, Expander, Handle, Machine, Result, site};
use crate::heap::{Foreign, Value, poll};
use crate::source::Position;

/// A template in compiled code.
pub(super) struct Form {
    template: Template,
    /// For each variable: which vector of matches has it, and where.
    places: Vec<(usize, usize)>,
    origin: Rc<Origin>,
    position: Position,
    /// The objects for the names that it inserts.
    names: Vec<OnceCell<Handle>>,
    /// Whether only the expander sees its value. A list may then end in a syntax object, where R6RS
    /// promises a program pairs.
    is_output: Cell<bool>,
}

impl Form {
    pub(super) fn new(
        template: Template,
        places: Vec<(usize, usize)>,
        origin: Rc<Origin>,
        position: Position,
    ) -> Form {
        Form {
            names: vec![OnceCell::new(); template.names.len()],
            is_output: Cell::new(false),
            template,
            places,
            origin,
            position,
        }
    }
}

impl Foreign for Form {
    fn type_name(&self) -> &'static str {
        "template"
    }
}

/// `(%syntax-fill form matches ...)`
pub(super) fn run(vm: &mut Machine, arguments: &[Value]) -> Result {
    let form = arguments[0].as_foreign::<Form>(&vm.heap);
    let form = form.ok_or_else(|| Error::expected("a template", arguments[0]))?;
    let mut filler = Filler {
        vm,
        form,
        matches: &arguments[1..],
        repeated: 0,
        wrapped: Cell::new(0),
    };
    walk::fill(&form.template, &mut filler)
}

/// Notes the templates whose values go from a macro's code straight to the expander. `code` gives
/// the macro's procedure, which the program then has no way to call.
pub(in crate::expand) fn mark_outputs(expander: &Expander, code: &Expr) {
    let mut tails = vec![(code, false)];
    while let Some((expr, is_inside)) = tails.pop() {
        let mut add = |expr| tails.push((expr, is_inside));
        match expr {
            Expr::Let(_, body) | Expr::Letrec(_, body) => add(body),
            Expr::Sequence(exprs) => exprs.last().into_iter().for_each(add),
            Expr::If(arms, otherwise) => {
                (arms.iter().map(|arm| &arm.1).chain([&**otherwise])).for_each(add);
            }
            Expr::Case(case) => {
                let bodies = case.clauses.iter().map(|clause| &clause.1);
                bodies.chain([&case.otherwise]).for_each(add);
            }
            Expr::Lambda(lambda) if !is_inside => {
                tails.extend(lambda.clauses.iter().map(|clause| (&clause.body, true)));
            }
            // Only `%syntax-fill` is ever given a template.
            Expr::Call(_, operands, _) if is_inside => {
                if let Some(&Expr::Constant(first)) = operands.first()
                    && let Some(form) =
                        (expander.unit.get(first)).as_foreign::<Form>(&expander.vm.heap)
                {
                    form.is_output.set(true);
                }
            }
            _ => {}
        }
    }
}

struct Filler<'a> {
    vm: &'a Machine,
    form: &'a Form,
    matches: &'a [Value],
    /// How many items the ellipses have made.
    repeated: usize,
    /// How many items of [`Rest`]s need new objects.
    wrapped: Cell<usize>,
}

impl<'a> Filler<'a> {
    fn many(&self, matched: Value) -> &'a [Value] {
        let heap = &self.vm.heap;
        let vector = matched.as_vector().or_else(|| {
            let rest = matched.as_foreign::<Rest>(heap)?;
            rest.items(heap).as_vector()
        });
        vector.expect("the matcher made it").items(heap)
    }
}

impl walk::Filler for Filler<'_> {
    type Matched = Value;
    type Part = Value;

    fn variable(&self, index: usize) -> Value {
        let (holder, index) = self.form.places[index];
        self.many(self.matches[holder])[index]
    }

    fn length(&self, sequence: Value) -> usize {
        let Some(rest) = sequence.as_foreign::<Rest>(&self.vm.heap) else {
            return self.many(sequence).len();
        };
        self.wrapped.set(self.wrapped.get() + rest.unwrapped());
        rest.length
    }

    fn item(&self, sequence: Value, index: usize) -> Value {
        self.many(sequence)[index]
    }

    fn leaf(&self, matched: Value) -> Value {
        matched
    }

    fn whole(&self, sequence: Value) -> Option<Value> {
        let rest = sequence.as_foreign::<Rest>(&self.vm.heap);
        let Object { syntax, origin, .. } = &rest.filter(|_| self.form.is_output.get())?.list;
        Some(wrap(&self.vm.heap, syntax, origin))
    }

    fn name(&mut self, index: usize) -> Result {
        let (heap, form) = (&self.vm.heap, self.form);
        let name = || Syntax::name(form.template.names[index].clone(), form.position);
        let object = || heap.root(wrap(heap, &name(), &form.origin));
        Ok(form.names[index].get_or_init(object).get())
    }

    fn constant(&self, constant: &syntax::Form) -> Value {
        let constant = Syntax {
            form: constant.clone(),
            position: self.form.position,
        };
        wrap(&self.vm.heap, &constant, &self.form.origin)
    }

    fn list(&mut self, items: Drain<Value>, tail: Option<Value>) -> Result {
        Ok((self.vm.heap).list_onto(items.as_slice(), tail.unwrap_or(Value::NIL)))
    }

    fn vector(&mut self, items: Drain<Value>) -> Value {
        self.vm.heap.vector(items.as_slice())
    }

    fn allow(&mut self, count: usize, _: usize) -> Result<()> {
        allow_objects(self.vm, self.wrapped.get())?;
        self.repeated += count;
        (self.vm.heap).ensure_room(self.repeated, size_of::<[Value; 2]>())?;
        poll()
    }

    fn fault(&self, message: &str) -> Error {
        let error = Error::new(format!("syntax: {message}"), &[]).with_kind(ErrorKind::Syntax);
        error.at(site::position(self.vm))
    }
}
