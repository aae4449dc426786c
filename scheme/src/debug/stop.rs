//! A stop as the user sees it: the program's own frames, and their variables by name.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::heap::layout::Kind;
use crate::heap::{Handle, Heap, Value};
use crate::machine::code::{Code, Origin, Passing, Scope, Slot, Step, Storage, Target};
use crate::machine::{SavedFrame, Snapshot};
use crate::read::SourceText;
use crate::source::Position;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Error,
    Interrupt,
    /// By `(break)`.
    Called,
    Breakpoint(usize),
    Stepped,
    /// The call before the present step has returned.
    Returned,
}

pub(crate) struct Stop {
    pub(crate) cause: Cause,
    pub(super) snapshot: Snapshot,
    /// For each frame that the user sees, its index in the snapshot; or none, for the call that an
    /// interrupt has held up.
    pub(super) shown: Vec<Option<usize>>,
    chosen: Cell<usize>,
    /// How many frames of a waiting program the snapshot has left out.
    pub(super) older_frames: usize,
    /// The forms that follow the one that has failed, if it was in a file.
    pub(crate) rest: RefCell<Option<SourceText>>,
}

pub(crate) struct Frame<'a> {
    pub(crate) code: &'a Code,
    pub(super) step: Target,
    pub(crate) position: Position,
    slots: Slots<'a>,
}

/// What a frame has of a variable that is in scope.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    /// Its value, or the box that holds that.
    Held(Value),
    /// Its definition has not been reached.
    Unset,
    Gone,
    /// The frame never had it: it was not captured, or it names a loop.
    Apart,
}

enum Slots<'a> {
    Saved(&'a SavedFrame),
    /// A procedure and its arguments.
    Call(&'a [Handle]),
}

/// A variable's value, from what a frame [holds](State::Held).
pub(crate) fn contents(held: Value) -> Value {
    held.as_object(Kind::Box).map_or(held, |it| it.field(0))
}

fn is_shown(frame: &SavedFrame, is_newest: bool) -> bool {
    let code = frame.site().code();
    let has_position = |step: &Step| step.position().is_known();
    code.origin == Origin::Program
        && (code.name.is_some()
            || frame.site().position().is_known()
            || is_newest && code.steps.iter().any(has_position))
}

/// The clause of the program's that a call would enter.
fn entered_clause<'a>(call: &[Handle]) -> Option<&'a Code> {
    let first = Code::of_procedure(call.first()?.get().as_procedure()?);
    (first.accepting(call.len() - 1)).filter(|code| code.origin == Origin::Program)
}

impl Stop {
    pub(crate) fn new(cause: Cause, mut snapshot: Snapshot, rest: Option<SourceText>) -> Stop {
        (snapshot.boxes).retain(|(shared, earlier)| contents(shared.get()) != earlier.get());
        let frames = snapshot.frames.iter().enumerate();
        let own = frames.filter(|&(index, frame)| is_shown(frame, index == 0));
        let entered = entered_clause(&snapshot.call).map(|_| None);
        Stop {
            cause,
            shown: (entered.into_iter().chain(own.map(|(index, _)| Some(index)))).collect(),
            snapshot,
            chosen: Cell::new(0),
            older_frames: 0,
            rest: RefCell::new(rest),
        }
    }

    /// What a variable's box held when the program stopped, if an `after` thunk has changed that.
    pub(crate) fn before_unwinding(&self, held: Value) -> Option<Value> {
        let mut boxes = self.snapshot.boxes.iter();
        boxes.find_map(|(shared, earlier)| (shared.get() == held).then(|| earlier.get()))
    }

    pub(crate) fn frame_count(&self) -> usize {
        self.shown.len()
    }

    /// Whether there were more frames than a stop holds.
    pub(crate) fn is_cut(&self) -> bool {
        self.snapshot.is_cut
    }

    pub(crate) fn chosen(&self) -> usize {
        self.chosen.get()
    }

    pub(crate) fn choose(&self, number: usize) {
        self.chosen.set(number);
    }

    /// The innermost is 0.
    pub(crate) fn frame(&self, number: usize) -> Option<Frame<'_>> {
        let Some(index) = *self.shown.get(number)? else {
            let code = entered_clause(&self.snapshot.call)?;
            return Some(Frame {
                code,
                step: code.first_step_of_body(),
                position: code.provenance.position,
                slots: Slots::Call(&self.snapshot.call),
            });
        };
        let saved = &self.snapshot.frames[index];
        let (code, step) = (saved.site().code(), saved.site().step);
        let position = match (self.cause, number) {
            (Cause::Returned, 0) => code.steps[step as usize - 1].position(),
            _ => saved.site().position(),
        };
        Some(Frame {
            code,
            step,
            position: position.or(code.provenance.position),
            slots: Slots::Saved(saved),
        })
    }

    /// How many frames there are up to this one, the system's included.
    pub(super) fn depth_of(&self, number: usize) -> usize {
        let all = self.snapshot.frames.len() + self.older_frames;
        match self.shown.get(number) {
            Some(&Some(index)) => all - index,
            Some(None) => all + 1,
            None => self.older_frames,
        }
    }

    /// What the call has returned, if that is the cause and the program uses the value.
    pub(crate) fn returned(&self) -> Option<Value> {
        let frame = self.snapshot.frames.first();
        let frame = frame.filter(|_| self.cause == Cause::Returned)?;
        let call = &frame.site().code().steps[frame.site().step as usize - 1];
        frame.slot(call.writes().start)
    }
}

impl Frame<'_> {
    /// The variables in scope, by name: the frame's own, the outermost first, and then those apart.
    pub(crate) fn variables(&self, heap: &Heap) -> Vec<(Value, State)> {
        // At a jump back the parameters have their next values.
        let step = match (&self.code.steps[self.step as usize], &self.slots) {
            (&Step::Loop(head, _), Slots::Saved(_)) => self.code.body_from(head),
            _ => self.step,
        };
        let mut own = Vec::from_iter(self.code.scopes_at(step).filter_map(|scope| {
            let name = self.code.constant(scope.name);
            Some((scope.rank?, name, self.state(heap, scope, step)))
        }));
        own.sort_by_key(|&(rank, ..)| rank);
        let outer = self.code.outer_variables();
        let outer = outer.map(|(rank, name)| (rank, heap.symbol(name), State::Apart));
        let (mut variables, mut places) = (Vec::new(), FxHashMap::default());
        for (rank, name, state) in own.into_iter().chain(outer) {
            let (index, highest) = places.entry(name).or_insert_with(|| {
                variables.push((name, state));
                (variables.len() - 1, rank)
            });
            let known = &mut variables[*index].1;
            // One variable may have several scopes: a loop holds a copy of a free one, and one of a
            // `letrec` is in scope before it has a place.
            let is_news = matches!(known, State::Gone | State::Unset) && state != State::Apart;
            if rank > *highest || rank == *highest && is_news {
                (*known, *highest) = (state, rank);
            }
        }
        variables
    }

    fn state(&self, heap: &Heap, scope: &Scope, step: Target) -> State {
        let procedure = || self.slot(heap, 0)?.as_procedure();
        let value = match scope.storage {
            _ if self.code.may_have_replaced(scope, step) => None,
            Storage::Slot(slot) => self.slot(heap, slot),
            Storage::Free(index) => procedure().map(|procedure| procedure.free(index.into())),
            Storage::Constant(constant) => Some(self.code.constant(constant)),
            Storage::Nowhere => None,
            Storage::Loop => return State::Apart,
        };
        match value {
            Some(Value::UNBOUND) => State::Unset,
            Some(value) => State::Held(value),
            None => State::Gone,
        }
    }

    fn slot(&self, heap: &Heap, slot: Slot) -> Option<Value> {
        let (arity, index) = (self.code.arity, usize::from(slot));
        match self.slots {
            Slots::Saved(frame) => frame.slot(slot),
            Slots::Call(call) if index <= arity.least => Some(call[index].get()),
            Slots::Call(call) if index == arity.least + 1 && arity.passing == Passing::Rest => {
                Some(heap.list(&Vec::from_iter(call[index..].iter().map(Handle::get))))
            }
            Slots::Call(_) => None,
        }
    }
}
