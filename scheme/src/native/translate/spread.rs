//! `apply` and multiple values. Where the list or the values are unmade, they are plain arguments.
//!
//! Values that a real call returns travel in the machine's registers, if both sides are native. The
//! caller names its frame and the count in `receiver` for the length of the call. A procedure that
//! is about to return so many to that frame leaves them in `returned`.

use std::mem::offset_of;
use std::ptr;

use mclosure_jit::ir::{self, Condition, Terminator};

use super::Translator;
use super::data::half;
use super::values::{Item, Type};
use crate::heap::layout::{self, Kind, REGISTER_SLOTS, RETURNED_VALUES, TAG_OBJECT};
use crate::machine::Registers;
use crate::machine::code::{Code, Op, Operation, Slot, Step, Words, field};
use crate::machine::evaluator::{ms_apply_directly, ms_apply_values_directly};

fn returned(index: usize) -> usize {
    offset_of!(Registers, returned) + 8 * index
}

impl Translator<'_> {
    /// Translates the call of `callee` if that spreads its last argument, and returns whether so.
    pub(super) fn spreading_call(
        &mut self,
        callee: &Code,
        operands: &[Item],
        is_tail: bool,
    ) -> bool {
        let ([Step::Control(op, ..)], [_, procedure, leading @ .., last]) =
            (&callee.steps[..], operands)
        else {
            return false;
        };
        let (spread, function) = match op {
            Op::Apply => (self.elements_of(*last), ms_apply_directly as *const ()),
            Op::ApplyValues if leading.is_empty() => {
                let values = self.fields_of(*last, Some(Kind::Values));
                let values = values.or((last.ty != Type::Any).then(|| vec![*last]));
                (values, ms_apply_values_directly as *const ())
            }
            _ => return false,
        };
        let is_procedure = !procedure.ty.excludes(Type::PROCEDURE);
        let fits = |spread: &Vec<Item>| leading.len() + spread.len() < layout::MAX_OPERANDS;
        if let Some(spread) = spread.filter(|spread| is_procedure && fits(spread)) {
            self.call_spread(&[&[*procedure], leading, &spread].concat(), is_tail);
            return true;
        }
        if *op == Op::ApplyValues {
            self.pass_values(*procedure, *last, is_tail);
        }
        let may_be_short = *op == Op::Apply && operands.len() <= REGISTER_SLOTS;
        self.transfer(operands, is_tail, |this, words| {
            if may_be_short && !this.plan.is_quick() {
                this.spread_in_registers(words, function)
            } else {
                this.spread_in_buffer(words, operands.len() - 1, function)
            }
        });
        true
    }

    /// Calls a known consumer if `values` holds as many as that takes, and otherwise goes on.
    fn pass_values(&mut self, consumer: Item, values: Item, is_tail: bool) {
        let Type::Procedure(code) = consumer.ty else {
            return;
        };
        let (code, Some(word)) = (Code::of(code), values.word) else {
            return;
        };
        let count = code.arity.least;
        if !code.is_regular() || !(2..=RETURNED_VALUES).contains(&count) {
            return;
        }
        let (other, before) = (self.block(), self.state.clone());
        let mut call = vec![consumer];
        call.extend(self.values_in(word, count, other, false));
        self.call_known(code, &call, is_tail);
        (self.ir.block, self.state) = (other, before);
    }

    /// The values in a word, if it holds `count` of them. Anything else goes to `other`.
    fn values_in(
        &mut self,
        word: ir::Value,
        count: usize,
        other: ir::Block,
        is_cold: bool,
    ) -> Vec<Item> {
        let is_object = self.ir.has_tag(word, TAG_OBJECT);
        self.ir.continue_if(is_object, other, is_cold);
        let header = self.load(word, field(TAG_OBJECT, -1));
        let fits = self
            .ir
            .equals(header, count << layout::LENGTH_SHIFT | Kind::Values.tag());
        self.ir.continue_if(fits, other, is_cold);
        let value = |index| Item::word(self.load(word, field(TAG_OBJECT, index)), Type::Any);
        (0..count as i64).map(value).collect()
    }

    /// A call whose arguments have been spread already. As in the interpreter, no site is blamed for
    /// a wrong number of them, and it is `apply` that reports what is not a procedure.
    fn call_spread(&mut self, call: &[Item], is_tail: bool) {
        if let Type::Procedure(code) = call[0].ty
            && Code::of(code).clause_for(call.len() - 1).is_some()
        {
            return self.call_known(Code::of(code), call, is_tail);
        }
        let exit = self.routine_exit();
        self.code_of(call[0], exit);
        self.transfer(call, is_tail, |this, words| {
            let count = this.int(call.len() - 1);
            this.dispatch(&mut words[0], Type::PROCEDURE, count, ptr::null())
        });
    }

    /// Leaves a call of `count` arguments to `function`, which spreads the last of them.
    fn spread_in_buffer(
        &mut self,
        words: &mut [ir::Value],
        count: usize,
        function: *const (),
    ) -> ir::Value {
        let count = self.int(count);
        self.buffer_callee(words[0], count, self.site());
        words[0] = self.register(0).0;
        self.int(function as usize)
    }

    /// For the words of a call of `apply`: spreads the list here, if all the arguments then fit in
    /// registers, and otherwise leaves that to `function`.
    fn spread_in_registers(
        &mut self,
        words: &mut Vec<ir::Value>,
        function: *const (),
    ) -> ir::Value {
        let [spread, other, done] = [(); 3].map(|()| self.block());
        let mut parameters = |block| {
            [(); 1 + REGISTER_SLOTS].map(|()| self.ir.function.add_param(block, ir::Type::I64))
        };
        let (mut call, chosen, zero) = (parameters(spread), parameters(done), self.int(0));
        let jump = |this: &mut Self, block, first, words: &[ir::Value]| {
            let mut all = [&[first], words].concat();
            all.resize(1 + REGISTER_SLOTS, zero);
            this.ir.jump(block, &all);
        };

        let (mut taken, mut rest) = (words[1..words.len() - 1].to_vec(), words[words.len() - 1]);
        let is_procedure = self.ir.has_tag(taken[0], layout::TAG_PROCEDURE);
        self.ir.continue_if(is_procedure, other, true);
        loop {
            let is_full = taken.len() == REGISTER_SLOTS;
            let longer = if is_full { other } else { self.block() };
            let has_ended = self.ir.equals(rest, layout::NIL);
            self.ir.continue_if(has_ended, longer, false);
            let count = self.int(taken.len() - 1);
            jump(self, spread, count, &taken);
            self.ir.block = longer;
            if is_full {
                break;
            }
            let is_pair = self.ir.has_tag(rest, layout::TAG_PAIR);
            self.ir.continue_if(is_pair, other, true);
            taken.push(self.load(rest, half(0)));
            rest = self.load(rest, half(1));
        }
        let count = words.len() - 1;
        let entry = self.spread_in_buffer(words, count, function);
        jump(self, done, entry, words);

        self.ir.block = spread;
        let count = call[0];
        let entry = self.dispatch(&mut call[1], Type::PROCEDURE, count, ptr::null());
        jump(self, done, entry, &call[1..]);
        (self.ir.block, *words) = (done, chosen[1..].to_vec());
        chosen[0]
    }

    /// Does the instruction at `index` if it receives unmade values, and returns whether it has.
    /// Each way to the instruction does so for itself, since a join would have to make them.
    pub(super) fn receive_unmade(&mut self, index: usize) -> bool {
        let Operation::Receive { first, count, from } = self.at.instructions[index].operation
        else {
            return false;
        };
        let item = *self.held(self.place_of(from));
        let values = self.fields_of(item, Some(Kind::Values));
        let Some(values) = values.filter(|values| values.len() == count) else {
            return false;
        };
        (values.into_iter().zip(first..)).for_each(|(value, slot)| self.set(slot, value));
        true
    }

    /// How many values the call in hand is expected to return, if they could come in registers.
    pub(super) fn values_wanted(&self, is_tail: bool) -> Option<usize> {
        if is_tail {
            return self.at.values_wanted;
        }
        match self.at.instructions[self.at.index + 1].operation {
            Operation::Receive { count, from, .. } if from == self.site().head.result => {
                Some(count).filter(|count| (2..=RETURNED_VALUES).contains(count))
            }
            _ => None,
        }
    }

    /// Makes a call that wants `count` values, and gives `deliver` each form in which they may come.
    pub(super) fn call_for_values(
        &mut self,
        call: &[ir::Value],
        count: usize,
        deliver: impl Fn(&mut Self, Item),
    ) {
        let outer = self.read_register(offset_of!(Registers, receiver));
        let own = self.ir.offset(self.frame, count as i64);
        self.write_register(offset_of!(Registers, receiver), own);
        let result = self.call(call);
        self.write_register(offset_of!(Registers, receiver), outer);

        let (other, before) = (self.block(), self.state.clone());
        let are_in_registers = self.ir.equals(result, layout::IN_REGISTERS);
        self.ir.continue_if(are_in_registers, other, false);
        let value = |index| Item::word(self.read_register(returned(index)), Type::Any);
        let values = (0..count).map(value).collect();
        // Nothing else is unmade after a call, so these are not allocated, and nothing exits.
        let values = self.new_object(Some(Kind::Values), Type::Any, values);
        deliver(self, values);
        (self.ir.block, self.state) = (other, before);
        deliver(self, Item::word(result, Type::Any));
    }

    /// Returns unmade values in registers if the caller waits for them, and otherwise goes on.
    pub(super) fn offer_values(&mut self, result: Item) {
        let values = self.fields_of(result, Some(Kind::Values));
        let Some(values) = values.filter(|values| values.len() <= RETURNED_VALUES) else {
            return;
        };
        self.make_objects(values.iter().filter_map(|value| value.unmade));
        let (other, before) = (self.block(), self.state.clone());
        let receiver = self.read_register(offset_of!(Registers, receiver));
        let older = self.older();
        let caller = self.ir.offset(older, values.len() as i64);
        let is_waiting = self.ir.compare(Condition::Equal, receiver, caller);
        self.ir.continue_if(is_waiting, other, false);
        for (index, &value) in values.iter().enumerate() {
            let word = self.word_of(value);
            self.write_register(returned(index), word);
        }
        let sign = self.int(layout::IN_REGISTERS);
        self.ir.terminate(Terminator::Return(Some(sign)));
        (self.ir.block, self.state) = (other, before);
    }

    /// The interpreter reports a wrong number of values.
    pub(super) fn receive(&mut self, from: Slot, count: usize, first: Slot) {
        let (word, exit) = (self.word(from), self.routine_exit());
        if count == 1 {
            let done = self.block();
            let is_several = self.has_kind(word, Kind::Values.tag(), done, false);
            self.ir.branch(is_several, exit, done);
            self.ir.block = done;
            return;
        }
        let values = self.values_in(word, count, exit, true);
        (values.into_iter().zip(first..)).for_each(|(value, slot)| self.set(slot, value));
    }
}
