//! Calls and returns. A call is inlined, direct or dispatched, by what is known of its callee.

use std::mem::offset_of;
use std::ptr;

use mclosure_jit::ir::{self, Condition, Terminator};

use super::Translator;
use super::values::{Item, Type};
use crate::heap::layout::{self, REGISTER_SLOTS};
use crate::machine::code::{Code, Decoded, Operation, Place, Site, Slot, Words, field};
use crate::machine::evaluator::{ms_call_interpreted, ms_call_irregular};
use crate::machine::{Clause, Level, Registers};
use crate::native::Native;

fn clause_field(offset: usize) -> i64 {
    field(layout::TAG_OBJECT, 0) + offset as i64
}

/// The first clause of the procedure at a place.
fn procedure_at(place: Place<'_>) -> Option<&Code> {
    Some(Code::of_procedure(place.get().as_procedure()?))
}

impl<'a> Translator<'a> {
    pub(super) fn return_item(&mut self, result: Item) {
        let Some(&caller) = self.at.callers.last() else {
            self.offer_values(result);
            let word = self.word_of(result);
            return self.ir.terminate(Terminator::Return(Some(word)));
        };
        self.state.items.truncate(self.at.base);
        self.state.items.resize(caller.base + caller.size, None);
        self.state.items[self.at.result] = Some(result.moved());
        let edge = self.edge();
        self.at.returns.push(edge);
    }

    pub(super) fn calls_itself_last(&self) -> bool {
        let code = self.at.code;
        let unstable = &Native::of(self.vm).unstable;
        let is_such_a_call = |instruction: &Decoded| match instruction.operation {
            Operation::TailCall {
                callee,
                ref arguments,
            } => {
                arguments.len() == code.arity.least
                    && !unstable.contains(&callee.address())
                    && procedure_at(callee).is_some_and(|callee| ptr::eq(callee, code))
            }
            _ => false,
        };
        code.is_regular() && self.at.instructions.iter().any(is_such_a_call)
    }

    pub(super) fn call_place(&mut self, callee: Place<'a>, arguments: &[Slot], is_tail: bool) {
        let mut operands = vec![self.callee(callee)];
        operands.extend(arguments.iter().map(|&slot| self.item(slot)));
        self.make_call(&operands, procedure_at(callee), is_tail);
    }

    pub(super) fn call_slot(&mut self, callee: Slot, arguments: &[Slot], is_tail: bool) {
        let mut operands = vec![self.item(callee)];
        operands.extend(arguments.iter().map(|&slot| self.item(slot)));
        self.make_call(&operands, self.only_callee(), is_tail);
    }

    /// The first clause of every procedure that the interpreter has called here, if it was the same.
    fn only_callee(&self) -> Option<&'a Code> {
        self.vm.live_code(self.site().head.callee.get())
    }

    /// A callee that is `likely`, and worth inlining or slow to dispatch, is tested for.
    fn make_call(&mut self, operands: &[Item], likely: Option<&'a Code>, is_tail: bool) {
        if let Type::Procedure(code) = operands[0].ty {
            return self.call_known(Code::of(code), operands, is_tail);
        }
        let is_worthwhile = |first: &&'a Code| {
            let clause = first.clause_for(operands.len() - 1);
            clause.is_some_and(|clause| {
                !(ptr::eq(clause, *first) && clause.is_regular())
                    || self.should_inline(clause, operands, is_tail)
            })
        };
        let Some(first) = likely.filter(is_worthwhile) else {
            return self.call_unknown(operands, is_tail);
        };
        let (other, before) = (self.block(), self.state.clone());
        let code = self.code_of(operands[0], other);
        let is_expected = self.ir.equals(code, first.object.bits());
        self.ir.continue_if(is_expected, other, true);
        let mut known = operands.to_vec();
        (known[0].ty, known[0].origin) = (Type::Procedure(first.object), None);
        self.call_known(first, &known, is_tail);
        (self.ir.block, self.state) = (other, before);
        self.call_unknown(operands, is_tail);
    }

    /// The code of a procedure. Anything else goes to `other`.
    pub(super) fn code_of(&mut self, callee: Item, other: ir::Block) -> ir::Value {
        let word = self.word_of(callee);
        if !callee.ty.implies(Type::PROCEDURE) {
            let is_procedure = self.ir.has_tag(word, layout::TAG_PROCEDURE);
            self.ir.continue_if(is_procedure, other, true);
        }
        self.load(word, field(layout::TAG_PROCEDURE, 0))
    }

    /// The Scheme frames that the native one stands for during the call in hand.
    fn levels(&self, is_tail: bool) -> Vec<Level> {
        let own = (!is_tail).then(|| self.level(self.site()));
        self.at.callers.iter().copied().chain(own).collect()
    }

    /// Forgets the slots that are not needed after the call in hand.
    fn prepare_call(&mut self, is_tail: bool) -> Vec<Level> {
        if is_tail {
            self.state.items.truncate(self.at.base);
        } else {
            self.keep_only(self.site().live());
        }
        self.levels(is_tail)
    }

    pub(super) fn call_known(&mut self, first: &'a Code, operands: &[Item], is_tail: bool) {
        self.made.kept.push(first.object);
        let operands = &Vec::from_iter(operands.iter().map(|&item| self.state.current(item)));
        if self.spreading_call(first, operands, is_tail) {
            return;
        }
        let Some(clause) = first.clause_for(operands.len() - 1) else {
            return self.call_unknown(operands, is_tail);
        };
        if let Some(&callee) = (clause.in_line.get()).filter(|it| !is_tail && it.is_likely()) {
            self.call_in_line(callee, &operands[1..]);
        }
        if let Some(restart) = self
            .at
            .restart
            .filter(|_| is_tail && ptr::eq(clause, self.at.code))
        {
            self.count();
            self.poll();
            self.replace_slots(operands.to_vec());
            return self.go_back(restart);
        }
        if self.should_inline(clause, operands, is_tail) {
            let parameters = self.parameters(clause, operands);
            let levels = self.prepare_call(is_tail);
            return self.inline(clause, parameters, levels, is_tail);
        }
        if ptr::eq(clause, first) && clause.is_regular() {
            return self.transfer(operands, is_tail, |this, _| this.entry_of(clause));
        }

        // Only the interpreter's general call finds such a clause, or moves a full stack for it.
        let (other, before) = (self.block(), self.state.clone());
        let entry = self.entry_of(clause);
        let interpreter = ms_call_interpreted as *const () as i64;
        let is_compiled = (self.ir).compare_with(Condition::NotEqual, entry, interpreter);
        self.ir.continue_if(is_compiled, other, true);
        let closure = self.closure_for_callee(is_tail && self.at.callers.is_empty());
        let is_within = self.is_within_stack(closure);
        self.ir.continue_if(is_within, other, true);
        let parameters = self.parameters(clause, operands);
        self.transfer(&parameters, is_tail, |_, _| entry);
        (self.ir.block, self.state) = (other, before);
        self.call_unknown(operands, is_tail);
    }

    /// The operands as a clause takes them, with any rest list made.
    fn parameters(&mut self, clause: &Code, operands: &[Item]) -> Vec<Item> {
        let (required, rest) = operands.split_at(1 + clause.arity.least);
        let mut parameters = required.to_vec();
        if clause.arity.slots() > required.len() {
            parameters.push(self.new_list(rest));
        }
        (parameters.into_iter().map(|item| self.state.current(item))).collect()
    }

    fn entry_of(&mut self, code: &Code) -> ir::Value {
        match self.itself {
            Some(symbol) if ptr::eq(code, self.host) => self.ir.symbol(symbol),
            _ => {
                let object = self.int(code.object.bits());
                self.load(object, clause_field(offset_of!(Clause, native)))
            }
        }
    }

    fn call_unknown(&mut self, operands: &[Item], is_tail: bool) {
        let site = ptr::from_ref(self.site());
        self.transfer(operands, is_tail, |this, words| {
            let count = this.int(operands.len() - 1);
            this.dispatch(&mut words[0], operands[0].ty, count, site)
        });
    }

    /// Makes a real call. `choose` finds the function to call, and may change the words that it
    /// takes in registers, of which the first is the callee.
    pub(super) fn transfer(
        &mut self,
        operands: &[Item],
        is_tail: bool,
        choose: impl FnOnce(&mut Self, &mut Vec<ir::Value>) -> ir::Value,
    ) {
        let levels = self.prepare_call(is_tail);
        self.make_everything(operands);
        let mut words: Vec<ir::Value> = operands.iter().map(|&item| self.word_of(item)).collect();
        let is_last = levels.is_empty();
        if !is_last {
            self.suspend(levels);
        }
        if words.len() > REGISTER_SLOTS {
            let buffer = self.read_register(offset_of!(Registers, arguments));
            for (slot, &word) in words.iter().enumerate().skip(REGISTER_SLOTS) {
                self.ir.store(buffer, 8 * slot as i64, word);
            }
        }
        words.truncate(REGISTER_SLOTS);
        let mut call = vec![choose(self, &mut words), self.closure_for_callee(is_last)];
        call.extend(words);
        if is_last {
            return self.tail_call(&call);
        }
        let deliver = |this: &mut Self, result| match is_tail {
            true => this.return_item(result),
            false => {
                this.set(this.site().head.result, result);
                this.next();
            }
        };
        if let Some(count) = self.values_wanted(is_tail) {
            return self.call_for_values(&call, count, deliver);
        }
        let result = Item::word(self.call(&call), Type::Any);
        deliver(self, result);
    }

    /// Begins a call of `count` arguments in the machine's buffer. The function that is called adds
    /// the arguments. `caller` is the site that an error names, or null.
    pub(super) fn buffer_callee(
        &mut self,
        callee: ir::Value,
        count: ir::Value,
        caller: *const Site,
    ) {
        let buffer = self.read_register(offset_of!(Registers, arguments));
        self.ir.store(buffer, 0, callee);
        let (count, caller) = (self.ir.offset(count, 1), self.int(caller as usize));
        self.write_register(offset_of!(Registers, argument_count), count);
        self.write_register(offset_of!(Registers, caller), caller);
    }

    /// The function to call for an unknown `callee`, which becomes what that takes after the closure.
    pub(super) fn dispatch(
        &mut self,
        callee: &mut ir::Value,
        ty: Type,
        count: ir::Value,
        caller: *const Site,
    ) -> ir::Value {
        let (irregular, done) = (self.block(), self.block());
        let [entry, first] = [(); 2].map(|()| self.ir.function.add_param(done, ir::Type::I64));
        let code = self.code_of(Item::word(*callee, ty), irregular);
        let takes = self.load(code, clause_field(offset_of!(Clause, regular_count)));
        let is_regular = self.ir.compare(Condition::Equal, takes, count);
        self.ir.continue_if(is_regular, irregular, true);
        let native = self.load(code, clause_field(offset_of!(Clause, native)));
        self.ir.jump(done, &[native, *callee]);

        self.ir.block = irregular;
        self.buffer_callee(*callee, count, caller);
        let operands = [
            self.int(ms_call_irregular as *const () as usize),
            self.register(0).0,
        ];
        self.ir.jump(done, &operands);
        (self.ir.block, *callee) = (done, first);
        entry
    }
}
