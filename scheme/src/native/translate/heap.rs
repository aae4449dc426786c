//! Inline allocation and the write barrier. When either has no room, the code exits.

use std::mem::offset_of;

use mclosure_gc::Area;
use mclosure_jit::ir::{self, BinaryOp, Condition, UnaryOp};

use super::Translator;
use super::values::{Item, Type};
use crate::heap::layout::{self, Kind, TAG_PAIR};

impl Translator<'_> {
    /// The address of new words, which must be filled before anything else can exit.
    fn allocate(&mut self, words: usize) -> ir::Value {
        let next = self.read_register(offset_of!(Area, next));
        let end = self.ir.offset(next, 8 * words as i64);
        let limit = self.read_register(offset_of!(Area, limit));
        let fits = self.ir.compare(Condition::BelowEqual, end, limit);
        self.require_routinely(fits);
        self.write_register(offset_of!(Area, next), end);
        next
    }

    pub(super) fn object(&mut self, kind: Kind, fields: &[ir::Value]) -> ir::Value {
        let address = self.allocate(1 + fields.len());
        let header = self.int(fields.len() << layout::LENGTH_SHIFT | kind.tag());
        for (&word, index) in [header].iter().chain(fields).zip(0..) {
            self.ir.store(address, 8 * index, word);
        }
        self.ir.offset(address, kind.reference_tag() as i64)
    }

    pub(super) fn list(&mut self, items: &[ir::Value]) -> Item {
        let nil = self.int(layout::NIL);
        match items {
            [] => Item::word(nil, Type::Immediate),
            _ => self.pairs(items, nil),
        }
    }

    /// A list of the items in front of `rest`.
    pub(super) fn pairs(&mut self, items: &[ir::Value], mut rest: ir::Value) -> Item {
        let pairs = self.allocate(2 * items.len());
        for (index, &item) in items.iter().enumerate().rev() {
            let offset = 16 * index as i64;
            self.ir.store(pairs, offset, item);
            self.ir.store(pairs, offset + 8, rest);
            rest = self.ir.offset(pairs, offset + TAG_PAIR as i64);
        }
        Item::word(rest, Type::PAIR)
    }

    /// Stores the contents of a slot at `address`, through the write barrier, as `store` of
    /// `runtime/value.h` does.
    pub(super) fn write(&mut self, address: ir::Value, slot: u16) {
        let word = self.word(slot);
        if self.type_of(slot).may_be_reference() {
            let store = self.block();
            let is_reference = self.with(BinaryOp::And, word, 1);
            self.continue_if(is_reference, store, false);
            let start = self.read_register(offset_of!(Area, young_start));
            let size = self.read_register(offset_of!(Area, young_size));
            let age = |this: &mut Self, address, condition| {
                let offset = this.ir.binary(BinaryOp::Sub, address, start);
                this.ir.compare(condition, offset, size)
            };
            let is_young = age(self, word, Condition::Below);
            self.continue_if(is_young, store, false);
            let is_in_old = age(self, address, Condition::AboveEqual);
            self.continue_if(is_in_old, store, false);
            let previous = self.load(address, 0);
            let was_young = age(self, previous, Condition::Below);
            let was_reference = self.ir.unary(UnaryOp::Truncate, ir::Type::I32, previous);
            let is_remembered = self.ir.binary(BinaryOp::And, was_young, was_reference);
            let is_new = self.equals(is_remembered, 0);
            self.continue_if(is_new, store, false);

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
