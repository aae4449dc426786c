//! A native frame: its closure, its slots, and the way into it.
//!
//! The frame is a [`NativeFrame`]. Before a call, whatever is live goes to its
//! slot there, unless it is there already; afterwards it is loaded again when it is needed, since
//! the collector may have changed it.

use std::mem::offset_of;
use std::sync::Arc;

use mclosure_jit::ir::{self, Builder, Condition, Function, Terminator};

use super::values::{Item, Type};
use super::{Translator, has, signature};
use crate::machine::code::{Site, Words, live_slots};
use crate::machine::evaluator::{ms_call_interpreted, ms_show_native};
use crate::machine::{Level, NativeFrame, Registers};

const FRAME_OLDER: i64 = offset_of!(NativeFrame, older) as i64;
const FRAME_MAP: i64 = offset_of!(NativeFrame, map) as i64;
pub(super) const FRAME_HEADER: i64 = offset_of!(NativeFrame, slots) as i64;

fn call_of(operands: &[ir::Value]) -> ir::Call {
    ir::Call {
        signature: signature(operands.len() - 1),
        returns_twice: false,
    }
}

/// The code of a native frame's closure. Its static chain is the frame.
pub(super) fn scanner() -> Function {
    let mut takes = signature(1);
    takes.params.push(ir::Param::Chain);
    let mut ir = Builder::new(Function::new(takes));
    let mut operands = vec![ir.int(ir::Type::I64, ms_show_native as *const () as i64)];
    operands.extend(&ir.function.blocks[ir.block].params);
    ir.terminate(Terminator::TailCall(
        Arc::new(call_of(&operands)),
        operands.into(),
    ));
    ir.function
}

impl Translator<'_> {
    /// Calls `operands[0]`, which neither looks at the frame nor collects.
    pub(super) fn call_leaf(&mut self, operands: &[ir::Value]) -> ir::Value {
        self.end_stretch();
        self.ir.call(call_of(operands), operands)
    }

    /// Calls `operands[0]`, which may look at the frame.
    pub(super) fn call(&mut self, operands: &[ir::Value]) -> ir::Value {
        let result = self.call_leaf(operands);
        self.state.made.clear();
        for item in self.state.items.iter_mut().flatten() {
            let is_constant = |value: &ir::Value| self.ir.function.nodes[*value].op.is_constant();
            (item.word, item.double) = (
                item.word.filter(is_constant),
                item.double.filter(is_constant),
            );
        }
        result
    }

    pub(super) fn tail_call(&mut self, operands: &[ir::Value]) {
        let call = Arc::new(call_of(operands));
        (self.ir).terminate(Terminator::TailCall(call, operands.into()));
    }

    pub(super) fn frame_slot(&mut self, place: usize) -> ir::Value {
        self.ir.offset(self.frame, FRAME_HEADER + 8 * place as i64)
    }

    pub(super) fn make_closure(&mut self) {
        if !std::mem::replace(&mut self.state.has_closure, true) {
            let code = self.ir.symbol(self.scanner);
            self.ir.store(self.frame, 0, code);
            self.ir.store(self.frame, 8, self.frame);
            self.keep_older();
        }
    }

    pub(super) fn keep_older(&mut self) {
        if !std::mem::replace(&mut self.state.holds_older, true) {
            self.ir.store(self.frame, FRAME_OLDER, self.older);
        }
    }

    /// The caller's closure.
    pub(super) fn older(&mut self) -> ir::Value {
        match self.state.holds_older {
            true => self.load(self.frame, FRAME_OLDER),
            false => self.older,
        }
    }

    /// The closure that a callee gets. The last call of all leaves no frame.
    pub(super) fn closure_for_callee(&mut self, is_last: bool) -> ir::Value {
        if is_last { self.older() } else { self.frame }
    }

    pub(super) fn store_slot(&mut self, place: usize, contents: ir::Value) {
        let address = self.frame_slot(place);
        self.ir.store(address, 0, contents);
        self.frame_slots = self.frame_slots.max(place + 1);
    }

    /// Readies the frame for a call, during which it stands at `levels`.
    pub(super) fn suspend(&mut self, levels: Vec<Level>) {
        self.make_everything(&[]);
        // Boxing a flonum may exit, which needs the frame as it was at the start of the stretch.
        for must_store in [false, true] {
            for place in 0..self.state.items.len() {
                if self.state.items[place].is_some_and(|item| !item.is_stored) {
                    let word = self.word_at(place);
                    if must_store {
                        self.store_slot(place, word);
                        self.held(place).is_stored = true;
                    }
                }
            }
        }
        self.end_stretch();
        self.make_closure();
        let (map, _) = self.map(levels);
        self.ir.store(self.frame, FRAME_MAP, map);
    }

    pub(super) fn enter_procedure(&mut self) {
        let parameters = self.ir.function.blocks[self.ir.block].params.clone();
        if self.host.is_regular() && self.host.is_first_clause() {
            self.check_stack(&parameters);
        }
        let count = self.host.arity.slots();
        let mut operand = |slot: usize| match parameters.get(1 + slot) {
            Some(&word) => word,
            None => {
                let buffer = self.read_register(offset_of!(Registers, arguments));
                self.load(buffer, 8 * slot as i64)
            }
        };
        let operands = (0..count).map(|slot| Item::word(operand(slot), Type::Any));
        let mut operands: Vec<Item> = operands.collect();
        if self.host.is_first_clause() {
            operands[0].ty = Type::Procedure(self.host.object);
        }
        self.begin(operands);
    }

    pub(super) fn enter_loop(&mut self, head: usize) {
        let (Some(slots), Some(live)) = (self.borrowed_slots, self.at.live[head].clone()) else {
            unreachable!("a loop's head begins a step");
        };
        let size = usize::from(self.host.frame_size);
        let mut load = |slot: usize| Item::word(self.load(slots, 8 * slot as i64), Type::Any);
        let items = (0..size).map(|slot| has(&live, slot).then(|| load(slot)));
        self.state.items = items.collect();
        self.go(head);
    }

    pub(super) fn enter_resumption(&mut self, site: &Site) {
        let parameters = self.ir.function.blocks[self.ir.block].params.clone();
        let (result, saved) = (parameters[0], parameters[1]);
        self.state.items = vec![None; self.host.frame_size.into()];
        for (slot, index) in live_slots(site).zip(0..) {
            self.state.items[slot] = Some(Item::word(self.load(saved, 8 * index), Type::Any));
        }
        self.set(site.head.result, Item::word(result, Type::Any));
        let resume = self.host.index_of(site.head.resume);
        self.go(resume.expect("the site is a current one"));
    }

    /// Whether a call from the frame with this closure is neither too deep nor interrupted.
    pub(super) fn is_within_stack(&mut self, closure: ir::Value) -> ir::Value {
        let limit = self.read_volatile(offset_of!(Registers, stack_limit));
        self.ir.compare(Condition::AboveEqual, closure, limit)
    }

    /// Past the limit the interpreter takes the call, unless the stack is empty. Only a regular
    /// first clause checks for itself: any other has been chosen by its caller, which checks.
    fn check_stack(&mut self, parameters: &[ir::Value]) {
        let (past, body) = (self.block(), self.block());
        let is_within = self.is_within_stack(self.older);
        self.ir.continue_if(is_within, past, true);
        self.ir.jump(body, &[]);

        self.ir.block = past;
        let bottom = self.read_register(offset_of!(Registers, bottom));
        let depth = self.ir.binary(ir::BinaryOp::Xor, bottom, self.older);
        let interrupted = self.read_volatile(offset_of!(Registers, interrupted));
        let must_stop = self.ir.binary(ir::BinaryOp::Or, depth, interrupted);
        self.ir.continue_if(must_stop, body, false);
        let interpreter = self.int(ms_call_interpreted as *const () as usize);
        self.tail_call(&[&[interpreter], parameters].concat());
        self.ir.block = body;
    }
}
