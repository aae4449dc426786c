//! Copies of frames, for the debugger to look at and to go on from.
//!
//! A snapshot is what the closures show: for each frame a site and the values of its live slots.
//! That is also all there is to a captured frame, so a snapshot can become a continuation.

use rustc_hash::FxHashSet;

use super::Machine;
use super::code::{Code, Constant, Site, Slot, live_slots};
use super::frames::Frame;
use crate::heap::layout::Kind;
use crate::heap::{Failure, Handle, Heap, Result, Value};

/// How many frames and values a snapshot holds. Older frames are left out.
const MOST_WORDS: usize = 500_000;

/// How many failures have their snapshots kept: an `after` thunk may fail during another failure.
const FAILURES_KEPT: usize = 4;

#[derive(Clone)]
pub(crate) struct SavedFrame {
    site: *const Site,
    /// It owns the site.
    _code: Handle,
    values: Vec<Handle>,
}

impl SavedFrame {
    /// A frame at `site`, unless `slot` has no value for one that is live there.
    pub(crate) fn at(
        heap: &Heap,
        site: &Site,
        slot: impl Fn(Slot) -> Option<Value>,
    ) -> Option<SavedFrame> {
        let values = live_slots(site).map(|live| Some(heap.root(slot(live as Slot)?)));
        Some(SavedFrame::new(heap, site, values.collect::<Option<_>>()?))
    }

    fn new(heap: &Heap, site: &Site, values: Vec<Handle>) -> SavedFrame {
        SavedFrame {
            site,
            _code: heap.root(site.head.code),
            values,
        }
    }

    pub(crate) fn site(&self) -> &Site {
        // SAFETY: a site lasts as long as its code, which the handle keeps alive.
        unsafe { &*self.site }
    }

    /// The value in a slot, if that is live.
    pub(crate) fn slot(&self, slot: Slot) -> Option<Value> {
        let rank = live_slots(self.site()).position(|live| live == usize::from(slot))?;
        Some(self.values[rank].get())
    }
}

pub(crate) struct Snapshot {
    /// The newest first.
    pub(crate) frames: Vec<SavedFrame>,
    /// The procedure and the arguments of a call that an interrupt has held up.
    pub(crate) call: Vec<Handle>,
    /// The boxes of assigned variables, each with its value, if an `after` thunk is yet to run.
    pub(crate) boxes: Vec<(Handle, Handle)>,
    pub(crate) winds: Handle,
    pub(crate) handlers: Handle,
    /// How many runs that Rust had begun were in progress.
    pub(crate) runs: usize,
    /// Whether older frames were left out.
    pub(crate) is_cut: bool,
    /// Whether Rust code lay among the frames, to which they can no longer return.
    pub(crate) is_nested: bool,
    /// Whether it was [`Machine::call_form`] that failed, and not the expansion of a form.
    pub(crate) is_of_a_form: bool,
}

/// The snapshots of the latest failures, each with what was raised: nothing, for an interrupt.
#[derive(Default)]
pub(super) struct Failures(Vec<(Option<Handle>, Snapshot)>);

impl Failures {
    fn take(&mut self, failure: &Failure) -> Option<Snapshot> {
        let is_it = |(payload, _): &(Option<Handle>, _)| match (payload, failure) {
            (None, Failure::Interrupt) => true,
            (Some(payload), Failure::Uncaught(uncaught)) => payload.get() == uncaught.payload.get(),
            _ => false,
        };
        let index = self.0.iter().rposition(is_it)?;
        Some(self.0.remove(index).1)
    }
}

impl Machine {
    /// The frames of this run, and those of the runs in which C has called it.
    pub(crate) fn snapshot(&self) -> Snapshot {
        self.snapshot_by(|copy| self.walk_through_c(copy))
    }

    fn snapshot_by(&self, walk: impl FnOnce(&mut dyn FnMut(&Frame) -> bool)) -> Snapshot {
        let (mut frames, mut words) = (Vec::new(), 0);
        walk(&mut |frame| {
            let values = frame.live_values().map(|(_, value)| self.heap.root(value));
            frames.push(SavedFrame::new(&self.heap, frame.site, values.collect()));
            words += 1 + usize::from(frame.site.head.live_count);
            words <= MOST_WORDS
        });
        Snapshot {
            frames,
            call: Vec::new(),
            boxes: Vec::new(),
            winds: self.heap.root(self.registers().winds),
            handlers: self.heap.root(self.registers().handlers),
            runs: self.run_count(),
            is_cut: words > MOST_WORDS,
            is_nested: !self.is_at_top_level(),
            is_of_a_form: false,
        }
    }

    /// Keeps the frames of a run that `failure` is about to end, beneath those of any inner run
    /// that it has ended already.
    pub(super) fn save_frames(&mut self, failure: &Failure) {
        let (payload, may_be_passing) = match failure {
            Failure::Interrupt => (None, true),
            Failure::Uncaught(uncaught) => {
                let payload = uncaught.payload.clone();
                (Some(payload), !uncaught.backtrace.is_empty())
            }
            _ => return,
        };
        let mut snapshot = self.snapshot_by(|copy| self.walk(copy));
        if !self.registers().winds.is_nil() {
            snapshot.boxes = self.boxes_in(&snapshot.frames);
        }
        let inner = self.debugging.failures.take(failure);
        if let Some(mut inner) = inner.filter(|inner| may_be_passing && inner.is_nested) {
            inner.boxes.append(&mut snapshot.boxes);
            if !inner.is_cut {
                inner.frames.append(&mut snapshot.frames);
                inner.is_cut = snapshot.is_cut || inner.frames.len() > MOST_WORDS;
            }
            snapshot = inner;
        } else if payload.is_none() {
            let call = self.buffered_call().iter();
            snapshot.call = call.map(|&value| self.heap.root(value)).collect();
        }
        let kept = &mut self.debugging.failures.0;
        if kept.len() == FAILURES_KEPT {
            kept.remove(0);
        }
        kept.push((payload, snapshot));
    }

    /// The boxes in the frames' slots and among their free variables, with what they hold.
    fn boxes_in(&self, frames: &[SavedFrame]) -> Vec<(Handle, Handle)> {
        let procedures = frames.iter().filter_map(|frame| frame.slot(0));
        let procedures = FxHashSet::from_iter(procedures).into_iter();
        let free = procedures
            .filter_map(|value| value.as_object(Kind::Procedure))
            .flat_map(|procedure| (1..procedure.len()).map(move |index| procedure.field(index)));
        let own = frames
            .iter()
            .flat_map(|frame| frame.values.iter().map(Handle::get));
        let pair = |value: Value| {
            let contents = value.as_object(Kind::Box)?.field(0);
            Some((self.heap.root(value), self.heap.root(contents)))
        };
        own.chain(free).filter_map(pair).collect()
    }

    /// As [`call`](Self::call), for the code of a top-level form or a continuation of that: after a
    /// failure, nothing but the frames is needed to finish it.
    pub(crate) fn call_form(&mut self, procedure: Value, arguments: &[Value]) -> Result {
        let outcome = self.call(procedure, arguments);
        for (_, snapshot) in &mut self.debugging.failures.0 {
            snapshot.is_of_a_form = true;
        }
        outcome
    }

    /// The frames that there were at a failure, if they were kept. Any others are forgotten.
    pub(crate) fn frames_at(&mut self, failure: &Failure) -> Option<Snapshot> {
        std::mem::take(&mut self.debugging.failures).take(failure)
    }

    /// A continuation that returns to `frames`, which are those of a top-level form.
    pub(crate) fn continuation_of(
        &mut self,
        frames: &[SavedFrame],
        winds: Value,
        handlers: Value,
    ) -> Value {
        let (mut chunk, start, mut weight) = (Value::NIL, Value::fixnum(0), 0);
        for frame in frames.iter().rev() {
            // SAFETY: the collector reads this word of a chunk as a site, never as a value.
            let mut words = vec![chunk, start, unsafe {
                Value::from_bits(frame.site as usize)
            }];
            words.extend(frame.values.iter().map(Handle::get));
            chunk = self.heap.object(Kind::Frames, &words);
            // SAFETY: the frame keeps the code that owns its site.
            weight += usize::from(unsafe { &*frame.site }.head.weight);
        }
        let call_cc = self.primitive("call-with-current-continuation");
        let call_cc = call_cc.and_then(Value::as_procedure).expect("it exists");
        let code = Code::of_procedure(call_cc).constant(Constant(0));
        let run = super::run::TOP_LEVEL.into();
        let fields = [code, run, chunk, start, weight.into(), winds, handlers];
        self.heap.object(Kind::Procedure, &fields)
    }
}
