//! Variables, pairs, vectors, strings and records: the same fast paths as `runtime/` has.

use mclosure_jit::ir::{self, BinaryOp, Condition};

use super::Translator;
use super::values::{Item, Type, record_type_at};
use crate::heap::Value;
use crate::heap::layout::{self, Kind, TAG_BITS, TAG_OBJECT, TAG_PAIR, TAG_PROCEDURE, TAG_VECTOR};
use crate::machine::code::Operation::{self, *};
use crate::machine::code::{Op, Place, Slot, Words, field};

const STRING: Type = Type::Kind(Kind::String.tag());
const BYTEVECTOR: Type = Type::Kind(Kind::Bytevector.tag());

/// The offset from a pair of its car, for 0, or of its cdr, for 1.
pub(super) fn half(which: usize) -> i64 {
    8 * which as i64 - TAG_PAIR as i64
}

impl Translator<'_> {
    /// Translates the instruction if it is one of these, and returns whether it was.
    pub(super) fn data(&mut self, operation: &Operation) -> bool {
        if let Some(result) = self.read(operation).or_else(|| self.make(operation)) {
            self.yield_item(result);
        } else if self.mutate(operation) {
            let result = self.immediate(Value::UNSPECIFIED);
            self.yield_item(result);
        } else if self.variable_effect(operation) {
            self.next();
        } else {
            return false;
        }
        true
    }

    fn fetch(&mut self, object: ir::Value, offset: i64) -> Item {
        Item::word(self.load(object, offset), Type::Any)
    }

    /// What the instruction reads, if that is a field of an unmade object.
    fn unmade_field(&mut self, operation: &Operation) -> Option<Item> {
        match *operation {
            Unbox { container, .. } => self.field_in(container, Kind::Box, 0),
            VectorRefAt { vector, index, .. } => self.field_in(vector, Kind::Vector, index),
            RecordRef {
                record, index, of, ..
            } if self.type_of(record).implies(record_type_at(of)) => {
                self.field_in(record, Kind::Record, 1 + index)
            }
            _ => None,
        }
    }

    fn read(&mut self, operation: &Operation) -> Option<Item> {
        if let Some(field) = self.unmade_field(operation) {
            return Some(field);
        }
        Some(match *operation {
            Move { from, .. } => self.item(from),
            Immediate { value, .. } => self.immediate(value),
            Constant { place, .. } => self.contents(place),
            Global { place, .. } => {
                let contents = self.contents(place);
                if (self.at.code.cell_at(place)).is_none_or(|cell| cell.get().is_none()) {
                    let word = self.word_of(contents);
                    self.require_bound(word);
                }
                contents
            }
            Unbox { container, .. } => {
                let container = self.word(container);
                self.fetch(container, field(TAG_OBJECT, 0))
            }
            Free { index, .. } => self.free(index),
            Car { pair, .. } => self.path(pair, &[0]),
            Cdr { pair, .. } => self.path(pair, &[1]),
            Cxxr {
                pair,
                first,
                second,
                ..
            } => self.path(pair, &[first, second]),
            Cxr { pair, path, .. } => self.path(
                pair,
                &Vec::from_iter((0..path.ilog2()).map(|bit| path >> bit & 1)),
            ),
            Memq { key, list, .. } => self.search_by_eq(key, list, false),
            Assq { key, list, .. } => self.search_by_eq(key, list, true),
            VectorLength { vector, .. } => self.length(vector, Type::VECTOR),
            Length { object, kind, .. } => self.length(object, Type::Kind(kind)),
            VectorRef { vector, index, .. } => {
                let address = self.element(vector, Type::VECTOR, index, 3);
                self.fetch(address, 0)
            }
            VectorRefAt { vector, index, .. } => {
                let address = self.vector_element(vector, index);
                self.fetch(address, 0)
            }
            StringRef { string, index, .. } => {
                let address = self.element(string, STRING, index, 2);
                let code = self.load_narrow(address, 4);
                let shifted = self.ir.with(BinaryOp::ShiftLeft, code, layout::CHAR_SHIFT);
                Item::word(
                    self.ir.with(BinaryOp::Or, shifted, layout::CHAR_TAG),
                    Type::Char,
                )
            }
            BytevectorRef { bytes, index, .. } => {
                let address = self.element(bytes, BYTEVECTOR, index, 0);
                let byte = self.load_narrow(address, 1);
                self.fixnum(byte)
            }
            CharToInteger { from, .. } => {
                let word = self.expect(from, Type::Char);
                let code = self
                    .ir
                    .with(BinaryOp::UnsignedShiftRight, word, layout::CHAR_SHIFT);
                self.fixnum(code)
            }
            RecordRef {
                record, index, of, ..
            } => {
                let address = self.record_field(record, of, index);
                self.fetch(address, 0)
            }
            _ => return None,
        })
    }

    fn make(&mut self, operation: &Operation) -> Option<Item> {
        let (kind, ty, first, rest) = match *operation {
            Cons { car, cdr, .. } | ConsAndReturn { car, cdr } => {
                let halves = self.listed(&[car, cdr]);
                return Some(self.new_object(None, Type::PAIR, halves));
            }
            List { ref items, .. } => {
                let items = self.listed(items);
                return Some(self.new_list(&items));
            }
            MakeBox { ref from, .. } => (Kind::Box, Type::Any, None, std::slice::from_ref(from)),
            Procedure { code, ref free, .. } => (
                Kind::Procedure,
                Type::Procedure(code),
                Some(self.immediate(code)),
                &free[..],
            ),
            MakeRecord { of, ref fields, .. } => (
                Kind::Record,
                record_type_at(of),
                Some(self.constant(of)),
                &fields[..],
            ),
            Construct {
                tag: TAG_VECTOR,
                ref items,
                ..
            } => (Kind::Vector, Type::VECTOR, None, &items[..]),
            Construct { ref items, .. } => (Kind::Values, Type::Any, None, &items[..]),
            _ => return None,
        };
        let mut fields = Vec::from_iter(first);
        fields.extend(self.listed(rest));
        Some(self.new_object(Some(kind), ty, fields))
    }

    /// Translates a store whose result is unspecified.
    fn mutate(&mut self, operation: &Operation) -> bool {
        match *operation {
            SetCar { pair, from } | SetCdr { pair, from } => {
                let (pair, is_cdr) = (
                    self.expect(pair, Type::PAIR),
                    self.in_hand().op == Op::SetCdr,
                );
                let address = self.ir.offset(pair, half(is_cdr.into()));
                self.write(address, from);
            }
            VectorSet {
                vector,
                index,
                from,
            } => {
                let address = self.element(vector, Type::VECTOR, index, 3);
                self.write(address, from);
            }
            VectorSetAt {
                vector,
                index,
                from,
            } => {
                let address = self.vector_element(vector, index);
                self.write(address, from);
            }
            RecordSet {
                record,
                index,
                from,
                of,
            } => {
                let address = self.record_field(record, of, index);
                self.write(address, from);
            }
            StringSet {
                string,
                index,
                from,
            } => {
                let (address, string) = (self.element(string, STRING, index, 2), self.word(string));
                let header = self.load(string, field(TAG_OBJECT, -1));
                let flag = self.ir.with(BinaryOp::And, header, layout::FLAG);
                let is_mutable = self.ir.equals(flag, 0);
                self.require(is_mutable);
                let word = self.expect(from, Type::Char);
                let code = self
                    .ir
                    .with(BinaryOp::UnsignedShiftRight, word, layout::CHAR_SHIFT);
                self.store_narrow(address, 4, code);
            }
            BytevectorSet { bytes, index, from } => {
                let (address, word) = (self.element(bytes, BYTEVECTOR, index, 0), self.word(from));
                let excess = self.ir.with(BinaryOp::And, word, !(255 << TAG_BITS));
                let is_byte = self.ir.equals(excess, 0);
                self.require(is_byte);
                let byte = self.ir.with(BinaryOp::UnsignedShiftRight, word, TAG_BITS);
                self.store_narrow(address, 1, byte);
            }
            _ => return false,
        }
        true
    }

    /// Translates an instruction on variables that has no result.
    fn variable_effect(&mut self, operation: &Operation) -> bool {
        match *operation {
            SetGlobal { place, from } => {
                let place = self.int(place.address());
                let contents = self.load(place, 0);
                self.require_bound(contents);
                let state = self.load(place, 8 * (layout::CELL_STATE - layout::CELL_VALUE) as i64);
                let is_free =
                    (self.ir).compare_with(Condition::NotEqual, state, layout::CELL_INLINED as i64);
                self.require_routinely(is_free);
                self.write(place, from);
            }
            CheckBound { slot } => {
                let contents = self.word(slot);
                self.require_bound(contents);
            }
            SetBox { container, from } => {
                let container = self.word(container);
                let address = self.ir.offset(container, field(TAG_OBJECT, 0));
                self.write(address, from);
            }
            SetFree {
                procedure,
                index,
                from,
            } => {
                let procedure = self.word(procedure);
                let address = (self.ir).offset(procedure, field(TAG_PROCEDURE, 1 + index as i64));
                self.write(address, from);
            }
            Receive { first, count, from } => self.receive(from, count, first),
            _ => return false,
        }
        true
    }

    fn require_bound(&mut self, word: ir::Value) {
        let is_bound = (self.ir).compare_with(Condition::NotEqual, word, layout::UNBOUND as i64);
        self.require_routinely(is_bound);
    }

    pub(super) fn fixnum(&mut self, n: ir::Value) -> Item {
        Item::word(self.ir.with(BinaryOp::ShiftLeft, n, TAG_BITS), Type::Fixnum)
    }

    /// The contents of these slots or free variables.
    fn listed(&mut self, operands: &[Slot]) -> Vec<Item> {
        let operand = |&operand: &u16| match operand.checked_sub(layout::FREE_OPERAND as u16) {
            Some(index) => self.free(index.into()),
            None => self.item(operand),
        };
        operands.iter().map(operand).collect()
    }

    fn path(&mut self, slot: u16, halves: &[usize]) -> Item {
        if self.type_of(slot) != Type::PAIR {
            self.expect(slot, Type::PAIR);
        }
        let start = self.item(slot);
        halves.iter().fold(start, |item, &which| {
            if let Some(fields) = self.fields_of(item, None) {
                return fields[which];
            }
            let word = self.word_of(item);
            if item.ty != Type::PAIR {
                let is_pair = self.ir.has_tag(word, TAG_PAIR);
                self.require(is_pair);
            }
            self.fetch(word, half(which))
        })
    }

    /// The object in a slot, its tag, and its length.
    fn sequence(&mut self, slot: u16, ty: Type) -> (ir::Value, usize, ir::Value) {
        let tag = if ty == Type::VECTOR {
            TAG_VECTOR
        } else {
            TAG_OBJECT
        };
        let object = self.expect(slot, ty);
        let header = self.load(object, field(tag, -1));
        (
            object,
            tag,
            self.ir
                .with(BinaryOp::UnsignedShiftRight, header, layout::LENGTH_SHIFT),
        )
    }

    fn length(&mut self, slot: u16, ty: Type) -> Item {
        let (.., length) = self.sequence(slot, ty);
        self.fixnum(length)
    }

    /// The address of an element of `1 << scale` bytes.
    fn element(&mut self, slot: u16, ty: Type, index: u16, scale: usize) -> ir::Value {
        let (object, tag, length) = self.sequence(slot, ty);
        let index = self.expect(index, Type::Fixnum);
        let untagged = self.ir.with(BinaryOp::UnsignedShiftRight, index, TAG_BITS);
        let is_within = self.ir.compare(Condition::Below, untagged, length);
        self.require(is_within);
        let offset = match scale {
            TAG_BITS => index,
            _ => self.ir.with(BinaryOp::ShiftLeft, untagged, scale),
        };
        let address = self.ir.binary(BinaryOp::Add, object, offset);
        self.ir.offset(address, field(tag, 0))
    }

    fn vector_element(&mut self, slot: u16, index: usize) -> ir::Value {
        let (vector, tag, length) = self.sequence(slot, Type::VECTOR);
        let is_within = self.ir.compare_with(Condition::Above, length, index as i64);
        self.require(is_within);
        self.ir.offset(vector, field(tag, index as i64))
    }

    fn record_field(&mut self, slot: Slot, of: Place, index: usize) -> ir::Value {
        let miss = self.miss();
        self.narrow_to_record(slot, of, miss, true);
        let record = self.word(slot);
        self.ir.offset(record, field(TAG_OBJECT, 1 + index as i64))
    }
}
