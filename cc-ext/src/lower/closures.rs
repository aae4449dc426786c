//! M-closures and non-local `goto`: frame records, static chains and pairs.
//!
//! Making a closure is two stores into the owner's frame; calling one is two loads and an indirect
//! call. [`super::captures`] has decided what goes where.

use mclosure_jit::ir::{self, Terminator, Type, Value};

use super::Lowerer;
use super::captures::{Item, kind_of, parent};
use crate::typed::{FunctionId, LabelId};
use crate::types::FunctionKind;

/// The offsets of the words of a pair.
const CODE: i64 = 0;
const CHAIN: i64 = 8;

/// The offset of the stack pointer in a checkpoint.
const STACK_POINTER: i64 = 16;

impl Lowerer<'_, '_> {
    /// The address of an item in this function's frame or in an ancestor's.
    pub(super) fn address_of_item(&mut self, item: Item) -> Value {
        let owner = item.owner(self.unit);
        if let Some(offset) = self.captures.offset(item) {
            let record = self.record_of(owner);
            return self.ir.offset(record, offset as i64);
        }
        if owner != self.id {
            let mut lent = self.captures.frame(owner).lent.iter();
            let number = lent.position(|&local| item == Item::Variable(local));
            let (_, invocation) = self.chain_below(owner);
            return self.invoked_home(invocation, number.expect("what is not shared is lent"));
        }
        if let Some(&slot) = self.slots.get(&item) {
            return slot;
        }
        let (size, align) = item.extent(self.unit);
        let slot = self.allocate(size, align);
        self.slots.insert(item, slot);
        slot
    }

    /// The frame record of this function or of an ancestor.
    pub(super) fn record_of(&mut self, owner: FunctionId) -> Value {
        if owner == self.id {
            return self.own_record();
        }
        let (child, chain) = self.chain_below(owner);
        self.follow(child, chain)
    }

    /// The child of an ancestor that this function is or lies in, and that child's static chain.
    fn chain_below(&mut self, ancestor: FunctionId) -> (FunctionId, Value) {
        let mut function = self.id;
        let mut chain = self.chain.expect("a function that captures has a chain");
        while parent(self.unit, function) != ancestor {
            let record = self.follow(function, chain);
            function = parent(self.unit, function);
            let link = self.captures.offset(Item::Chain(function));
            let link = link.expect("the records between a user and an owner are linked");
            chain = self.ir.load(Type::I64, record, link as i64);
        }
        (function, chain)
    }

    /// The record of a function's parent, given the function's static chain.
    pub(super) fn follow(&mut self, function: FunctionId, chain: Value) -> Value {
        match kind_of(self.unit, function) {
            FunctionKind::Lightweight => self.invoked_record(chain),
            _ => chain,
        }
    }

    fn own_record(&mut self) -> Value {
        let frame = self.captures.frame(self.id);
        let record = match self.record {
            Some(record) => record,
            None => self.allocate(frame.record_size, frame.record_align),
        };
        *self.record.insert(record)
    }

    /// The static chain to call a nested function with, if it uses one.
    pub(super) fn chain_for(&mut self, function: FunctionId) -> Option<Value> {
        let needed = self.captures.frame(function).needs_chain;
        needed.then(|| self.record_of(parent(self.unit, function)))
    }

    /// Prepares, on entry, what nested functions will look for in this frame.
    pub(super) fn open_record(&mut self) {
        let frame = self.captures.frame(self.id);
        if let (Some(chain), Some(_)) = (self.chain, self.captures.offset(Item::Chain(self.id))) {
            let link = self.address_of_item(Item::Chain(self.id));
            self.ir.store(link, 0, chain);
        }
        if frame.eager_closures {
            for &function in &frame.closures {
                self.fill_pair(function);
            }
        }
        for &label in &frame.nonlocal_labels {
            let checkpoint = self.address_of_item(Item::Checkpoint(label));
            let landing = self.checkpoint(checkpoint);
            let target = self.label_block(label);
            self.ir.function.blocks[landing].terminator = Terminator::Jump(target.into());
        }
    }

    /// Makes the closure of a nested function where it comes into scope.
    pub(super) fn declare_nested(&mut self, function: FunctionId) {
        let frame = self.captures.frame(self.id);
        if !frame.eager_closures && frame.closures.contains(&function) {
            self.fill_pair(function);
        }
    }

    fn fill_pair(&mut self, function: FunctionId) {
        let pair = self.address_of_item(Item::Pair(function));
        let code = self.code_of(function);
        let chain = self.chain_for(function);
        let chain = chain.unwrap_or_else(|| self.ir.int(Type::I64, 0));
        self.ir.store(pair, CODE, code);
        self.ir.store(pair, CHAIN, chain);
        if kind_of(self.unit, function) == FunctionKind::Plain {
            self.make_trampoline(pair);
        }
    }

    /// The code and the static chain that a closure pointer leads to.
    pub(super) fn open_pair(&mut self, pair: Value) -> (Value, Value) {
        let chain = self.ir.load(Type::I64, pair, CHAIN);
        (self.ir.load(Type::I64, pair, CODE), chain)
    }

    pub(super) fn code_of(&mut self, function: FunctionId) -> Value {
        let symbol = self.symbols.function(function);
        self.ir.symbol(symbol)
    }

    /// A pointer to a nested function.
    pub(super) fn nested_pointer(&mut self, function: FunctionId) -> Value {
        match kind_of(self.unit, function) {
            FunctionKind::MClosure => self.address_of_item(Item::Pair(function)),
            FunctionKind::Lightweight => self.lightweight_pointer(function),
            FunctionKind::Plain if self.captures.frame(function).needs_chain => {
                let pair = self.address_of_item(Item::Pair(function));
                self.trampoline(pair)
            }
            FunctionKind::Plain => self.code_of(function),
        }
    }

    /// Fills in the checkpoint at `address`, and returns the block where a jump to it arrives.
    pub(super) fn checkpoint(&mut self, address: Value) -> ir::Block {
        let [next, landing] = self.new_blocks();
        let edges = [next.into(), landing.into()];
        self.ir.terminate(Terminator::Checkpoint(address, edges));
        self.ir.block = next;
        self.reentered = true;
        landing
    }

    pub(super) fn nonlocal_goto(&mut self, label: LabelId) {
        let checkpoint = self.address_of_item(Item::Checkpoint(label));
        self.stop(Terminator::Unwind(checkpoint));
    }

    /// Makes what was just allocated on the stack survive non-local jumps to the chosen labels.
    pub(super) fn extend_checkpoints(&mut self, chosen: impl Fn(LabelId) -> bool) {
        for &label in &self.captures.frame(self.id).nonlocal_labels {
            if chosen(label) {
                let checkpoint = self.address_of_item(Item::Checkpoint(label));
                let word = self.ir.offset(checkpoint, STACK_POINTER);
                self.save_stack(word);
            }
        }
    }
}
