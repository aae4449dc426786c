//! What is known of a slot, and the conversions and checks that use and add to that knowledge.

use mclosure_jit::ir::{self, BinaryOp, Block};

use super::Translator;
use super::closures::Origin;
use super::frame::FRAME_HEADER;
use super::unmade::ObjectId;
use crate::heap::layout::{self, Kind};
use crate::heap::{RecordType, Value};
use crate::machine::code::{Place, Words, field};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Any,
    Fixnum,
    /// Boxed or not.
    Flonum,
    Char,
    /// Some other value that is not a reference.
    Immediate,
    /// A reference with this tag.
    Tagged(usize),
    /// An object whose header has this low byte.
    Kind(usize),
    /// A record of this type, or of a descendant. It is valid until the next collection.
    Record(RecordType),
    /// A procedure whose first clause is this code.
    Procedure(Value),
}

impl Type {
    pub(super) const PAIR: Type = Type::Tagged(layout::TAG_PAIR);
    pub(super) const VECTOR: Type = Type::Tagged(layout::TAG_VECTOR);
    pub(super) const PROCEDURE: Type = Type::Tagged(layout::TAG_PROCEDURE);

    pub(super) fn may_be_reference(self) -> bool {
        !matches!(self, Type::Fixnum | Type::Char | Type::Immediate)
    }

    /// The type without what tells one record type or procedure from another.
    fn broadly(self) -> Type {
        match self {
            Type::Record(_) => Type::Kind(Kind::Record.tag()),
            Type::Procedure(_) => Type::PROCEDURE,
            _ => self,
        }
    }

    pub(super) fn implies(self, other: Type) -> bool {
        match (self, other) {
            (Type::Record(own), Type::Record(wanted)) => own.extends(wanted),
            _ => self == other || self.broadly() == other,
        }
    }

    /// Whether no value has both types.
    pub(super) fn excludes(self, other: Type) -> bool {
        self != Type::Any && other != Type::Any && self.broadly() != other.broadly()
    }
}

/// The contents of a slot, which are an unmade object or are in at least one of three places.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Item {
    pub(super) word: Option<ir::Value>,
    pub(super) double: Option<ir::Value>,
    /// Whether the slot of the native frame holds it.
    pub(super) is_stored: bool,
    pub(super) unmade: Option<ObjectId>,
    pub(super) origin: Option<Origin>,
    pub(super) ty: Type,
}

impl Item {
    pub(super) fn word(word: ir::Value, ty: Type) -> Item {
        Item {
            word: Some(word),
            double: None,
            is_stored: false,
            unmade: None,
            origin: None,
            ty,
        }
    }

    pub(super) fn double(double: ir::Value) -> Item {
        Item {
            word: None,
            double: Some(double),
            is_stored: false,
            unmade: None,
            origin: None,
            ty: Type::Flonum,
        }
    }

    pub(super) fn unmade(id: ObjectId, ty: Type) -> Item {
        Item {
            word: None,
            double: None,
            is_stored: false,
            unmade: Some(id),
            origin: matches!(ty, Type::Procedure(_)).then_some(Origin::Made(id)),
            ty,
        }
    }

    pub(super) fn is_nowhere(self) -> bool {
        self.word.is_none() && self.double.is_none() && self.unmade.is_none() && !self.is_stored
    }

    /// The same contents for another slot.
    pub(super) fn moved(self) -> Item {
        Item {
            is_stored: false,
            ..self
        }
    }
}

impl Translator<'_> {
    pub(super) fn int(&mut self, bits: usize) -> ir::Value {
        self.ir.int(ir::Type::I64, bits as i64)
    }

    pub(super) fn load(&mut self, address: ir::Value, offset: i64) -> ir::Value {
        self.ir.load(ir::Type::I64, address, offset)
    }

    pub(super) fn load_narrow(&mut self, address: ir::Value, bytes: u8) -> ir::Value {
        (self.ir).push(ir::Op::Load(narrow(bytes)), Some(ir::Type::I64), &[address])
    }

    pub(super) fn store_narrow(&mut self, address: ir::Value, bytes: u8, value: ir::Value) {
        (self.ir).push(ir::Op::Store(narrow(bytes)), None, &[address, value]);
    }

    /// The bits of an IR constant.
    pub(super) fn known_bits(&self, value: ir::Value) -> Option<usize> {
        match self.ir.function.nodes[value].op {
            ir::Op::Const(bits) => Some(bits as usize),
            _ => None,
        }
    }

    pub(super) fn block(&mut self) -> Block {
        self.ir.function.add_block()
    }

    pub(super) fn place_of(&self, slot: u16) -> usize {
        self.at.base + usize::from(slot)
    }

    pub(super) fn held(&mut self, place: usize) -> &mut Item {
        let item = self.state.items[place].as_mut();
        item.expect("a slot that is read is live")
    }

    pub(super) fn type_of(&mut self, slot: u16) -> Type {
        self.held(self.place_of(slot)).ty
    }

    /// The contents of a slot, out of the frame.
    pub(super) fn item(&mut self, slot: u16) -> Item {
        let place = self.place_of(slot);
        if self.held(place).double.is_none() && self.held(place).unmade.is_none() {
            self.word_at(place);
        }
        self.held(place).moved()
    }

    pub(super) fn set(&mut self, slot: u16, item: Item) {
        let place = self.place_of(slot);
        self.state.items[place] = Some(self.state.current(item).moved());
    }

    pub(super) fn word(&mut self, slot: u16) -> ir::Value {
        self.word_at(self.place_of(slot))
    }

    pub(super) fn word_at(&mut self, place: usize) -> ir::Value {
        let item = *self.held(place);
        let word = match item.word {
            None if item.is_stored => self.load(self.frame, FRAME_HEADER + 8 * place as i64),
            _ => self.word_of(item),
        };
        self.held(place).word = Some(word);
        word
    }

    /// The tagged word for an item that is not only in the frame.
    pub(super) fn word_of(&mut self, item: Item) -> ir::Value {
        self.make_objects(item.unmade);
        let item = self.state.current(item);
        match (item.word, item.double) {
            (Some(word), _) => word,
            (None, Some(double)) => self.flonum(double),
            (None, None) => unreachable!("the item is out of the frame"),
        }
    }

    /// Records the type of a slot, and of any other that holds the same word.
    pub(super) fn learn(&mut self, place: usize, ty: Type) {
        let word = self.held(place).word;
        self.held(place).ty = ty;
        for item in self.state.items.iter_mut().flatten() {
            if word.is_some() && item.word == word {
                item.ty = ty;
            }
        }
    }

    /// Goes on if the slot has the type, and otherwise to `other`. Flonums and records have
    /// functions of their own.
    pub(super) fn narrow(&mut self, place: usize, ty: Type, other: Block, is_cold: bool) {
        let word = self.word_at(place);
        let condition = match ty {
            _ if self.held(place).ty.implies(ty) => return,
            Type::Fixnum => self.ir.has_tag(word, layout::TAG_FIXNUM),
            Type::Tagged(tag) => self.ir.has_tag(word, tag),
            Type::Char => {
                let low = self.ir.with(BinaryOp::And, word, 0xff);
                self.ir.equals(low, layout::CHAR_TAG)
            }
            Type::Kind(kind) => self.has_kind(word, kind, other, is_cold),
            _ => unreachable!("there is no plain test for this type"),
        };
        self.ir.continue_if(condition, other, is_cold);
        self.learn(place, ty);
    }

    /// Goes to `other` unless the word is a headed object, and returns whether it is of this kind.
    pub(super) fn has_kind(
        &mut self,
        word: ir::Value,
        kind: usize,
        other: Block,
        cold: bool,
    ) -> ir::Value {
        let is_object = self.ir.has_tag(word, layout::TAG_OBJECT);
        self.ir.continue_if(is_object, other, cold);
        let header = self.ir.offset(word, -(layout::TAG_OBJECT as i64));
        let low = self.load_narrow(header, 1);
        self.ir.equals(low, kind)
    }

    /// The word in a slot, which the instruction in hand needs to have this type.
    pub(super) fn expect(&mut self, slot: u16, ty: Type) -> ir::Value {
        if !self.type_of(slot).implies(ty) {
            let miss = self.miss();
            self.narrow(self.place_of(slot), ty, miss, true);
        }
        self.word(slot)
    }

    /// The double in a slot, which must be a flonum.
    pub(super) fn double_at(&mut self, place: usize) -> ir::Value {
        if let Some(double) = self.held(place).double {
            return double;
        }
        let word = self.word_at(place);
        let (boxed, done) = (self.block(), self.block());
        let double = self.ir.function.add_param(done, ir::Type::F64);
        let is_unboxed = self.ir.has_tag(word, layout::TAG_FLONUM);
        self.ir.continue_if(is_unboxed, boxed, true);
        let unboxed = self.ir.double_in(word);
        self.ir.jump(done, &[unboxed]);

        self.ir.block = boxed;
        if self.held(place).ty != Type::Flonum {
            let miss = self.miss();
            let is_flonum = self.has_kind(word, Kind::Flonum.tag(), miss, true);
            self.require(is_flonum);
        }
        let loaded = self
            .ir
            .load(ir::Type::F64, word, field(layout::TAG_OBJECT, 0));
        self.ir.jump(done, &[loaded]);

        self.ir.block = done;
        self.learn(place, Type::Flonum);
        self.held(place).double = Some(double);
        double
    }

    fn flonum(&mut self, double: ir::Value) -> ir::Value {
        let (boxed, done) = (self.block(), self.block());
        let word = self.ir.function.add_param(done, ir::Type::I64);
        let unboxed = self.ir.word_for(double);
        let fits = self.ir.has_tag(unboxed, layout::TAG_FLONUM);
        self.ir.continue_if(fits, boxed, true);
        self.ir.jump(done, &[unboxed]);

        self.ir.block = boxed;
        let object = self.flonum_box(double);
        self.ir.jump(done, &[object]);
        self.ir.block = done;
        word
    }
}

/// The type of the records whose record type is at a place that an instruction names.
pub(super) fn record_type_at(place: Place) -> Type {
    Type::Record(place.get().as_record_type().expect("it is a record type"))
}

fn narrow(bytes: u8) -> ir::Access {
    ir::Access {
        bytes,
        ..ir::Access::of(ir::Type::I64)
    }
}
