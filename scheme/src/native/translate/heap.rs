//! Inline allocation and the write barrier. When either has no room, the code exits.

use std::mem::offset_of;

use mclosure_gc::Area;
use mclosure_jit::ir::{self, BinaryOp, Condition, UnaryOp};

use super::Translator;
use crate::heap::layout::{self, Kind};
use crate::machine::code::Words;

impl Translator<'_> {
    /// The address of new words, which must be filled before anything else can exit.
    pub(super) fn allocate(&mut self, words: usize) -> ir::Value {
        let next = self.read_register(offset_of!(Area, next));
        let end = self.ir.offset(next, 8 * words as i64);
        let limit = self.read_register(offset_of!(Area, limit));
        let fits = self.ir.compare(Condition::BelowEqual, end, limit);
        self.require_routinely(fits);
        let (registers, offset) = self.register(offset_of!(Area, next));
        self.ir.store(registers, offset, end);
        next
    }

    pub(super) fn header(&mut self, kind: Kind, length: usize) -> ir::Value {
        self.int(length << layout::LENGTH_SHIFT | kind.tag())
    }

    pub(super) fn flonum_box(&mut self, double: ir::Value) -> ir::Value {
        let (address, header) = (self.allocate(2), self.header(Kind::Flonum, 1));
        self.ir.store(address, 0, header);
        self.ir.store(address, 8, double);
        self.ir.offset(address, layout::TAG_OBJECT as i64)
    }

    /// Stores the contents of a slot at `address`, through the write barrier, as `store` of
    /// `runtime/value.h` does.
    pub(super) fn write(&mut self, address: ir::Value, slot: u16) {
        let word = self.word(slot);
        if self.type_of(slot).may_be_reference() {
            let store = self.block();
            let is_reference = self.ir.with(BinaryOp::And, word, 1);
            self.ir.continue_if(is_reference, store, false);
            let start = self.read_register(offset_of!(Area, young_start));
            let size = self.read_register(offset_of!(Area, young_size));
            let age = |this: &mut Self, address, condition| {
                let offset = this.ir.binary(BinaryOp::Sub, address, start);
                this.ir.compare(condition, offset, size)
            };
            let is_young = age(self, word, Condition::Below);
            self.ir.continue_if(is_young, store, false);
            let is_in_old = age(self, address, Condition::AboveEqual);
            self.ir.continue_if(is_in_old, store, false);
            let previous = self.load(address, 0);
            let was_young = age(self, previous, Condition::Below);
            let was_reference = self.ir.unary(UnaryOp::Truncate, ir::Type::I32, previous);
            let is_remembered = self.ir.binary(BinaryOp::And, was_young, was_reference);
            let is_new = self.ir.equals(is_remembered, 0);
            self.ir.continue_if(is_new, store, false);

            let next = self.read_register(offset_of!(Area, remembered_next));
            let limit = self.read_register(offset_of!(Area, remembered_limit));
            let has_room = self.ir.compare(Condition::NotEqual, next, limit);
            self.require_routinely(has_room);
            self.ir.store(next, 0, address);
            let next = self.ir.offset(next, 8);
            self.write_register(offset_of!(Area, remembered_next), next);
            self.ir.jump(store, &[]);
            self.ir.block = store;
        }
        self.ir.store(address, 0, word);
    }
}
