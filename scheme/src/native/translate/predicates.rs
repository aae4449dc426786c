//! Branches. A test of a type adds to what is known where it holds.

use mclosure_jit::ir::{self, BinaryOp, Block, Condition};

use super::Translator;
use super::arithmetic::Second;
use super::values::{Type, record_type_at};
use crate::heap::RecordType;
use crate::heap::layout::{self, Kind};
use crate::machine::code::{Op, Operation, Place, Slot, Words, field};

/// Whether the bits are those of a value of [`Type::Immediate`].
fn is_special(bits: usize) -> bool {
    bits & 0xff == layout::TAG_IMMEDIATE
}

/// The slot and the type that an instruction tests it for, if that is all that it does.
fn tested_type(test: &Operation) -> Option<(Slot, Type)> {
    match *test {
        Operation::Pair { x } => Some((x, Type::PAIR)),
        Operation::Tag {
            x,
            tag: layout::TAG_FIXNUM,
        } => Some((x, Type::Fixnum)),
        Operation::Flonum { x } => Some((x, Type::Flonum)),
        Operation::Tag { x, tag } => Some((x, Type::Tagged(tag))),
        Operation::Kind { x, kind } => Some((x, Type::Kind(kind))),
        Operation::Char { x } => Some((x, Type::Char)),
        _ => None,
    }
}

impl Translator<'_> {
    /// Where the instruction at `index` goes, if it is a test that the present state decides.
    pub(super) fn foregone_successor(&self, index: usize) -> Option<usize> {
        let instruction = &self.at.instructions[index];
        let (branch, item) = (instruction.branch?, |x| self.state.items[self.place_of(x)]);
        let holds = if let Operation::SameImmediate { x, y } = instruction.operation {
            let item = item(x)?;
            match item.word.and_then(|word| self.known_bits(word)) {
                Some(bits) => bits == y.bits(),
                None if is_special(y.bits()) && item.ty.excludes(Type::Immediate) => false,
                None => return None,
            }
        } else if let Operation::Record { x, of } = instruction.operation {
            item(x)?.ty.implies(record_type_at(of)).then_some(true)?
        } else {
            let (x, wanted) = tested_type(&instruction.operation)?;
            let ty = item(x)?.ty;
            Some(ty.implies(wanted)).filter(|&holds| holds || ty.excludes(wanted))?
        };
        Some(match holds == branch.if_test_is {
            true => branch.target.0,
            false => index + 1,
        })
    }

    pub(super) fn predicate(&mut self, test: &Operation) {
        use Operation::*;
        let small = |y: i32| Second::Fixnum(y.into());
        let (condition, x, y) = match *test {
            NumericallyEqual { x, y } => (Condition::Equal, x, Second::Slot(y)),
            Less { x, y } => (Condition::Less, x, Second::Slot(y)),
            AtMost { x, y } => (Condition::LessEqual, x, Second::Slot(y)),
            EqualSmall { x, y } => (Condition::Equal, x, small(y)),
            LessSmall { x, y } => (Condition::Less, x, small(y)),
            AtMostSmall { x, y } => (Condition::LessEqual, x, small(y)),
            GreaterSmall { x, y } => (Condition::Greater, x, small(y)),
            AtLeastSmall { x, y } => (Condition::GreaterEqual, x, small(y)),
            _ if self.switch() => return,
            _ => return self.other_predicate(test),
        };
        self.comparison(condition, x, y, self.branch().if_test_is);
    }

    fn other_predicate(&mut self, test: &Operation) {
        use Operation::*;
        if let Flonum { x } = *test {
            return self.test_flonum(x);
        } else if let Some((x, ty)) = tested_type(test) {
            return self.fork(&[x], |this, no| {
                this.narrow(this.place_of(x), ty, no, false)
            });
        }
        let small = |y: i32| Second::Fixnum(y.into());
        let holds = match *test {
            Record { x, of } => {
                return self.fork(&[x], |this, no| this.narrow_to_record(x, of, no, false));
            }
            Same { x, y } if self.may_be_flonum(x) && self.may_be_flonum(y) => {
                let words = [x, y].map(|slot| self.word(slot));
                return self.fork(&[], |this, no| this.same_or_copies(words[0], words[1], no));
            }
            Same { x, y } => {
                let (x, y) = (self.word(x), self.word(y));
                self.ir.compare(Condition::Equal, x, y)
            }
            SameImmediate { x, y } => {
                let x = self.word(x);
                self.ir.equals(x, y.bits())
            }
            SameConstant { x, y } => {
                let constant = self.constant(y);
                let (x, y) = (self.word(x), self.word_of(constant));
                self.ir.compare(Condition::Equal, x, y)
            }
            Number { x } => return self.test_number(x),
            Eqv { x, y } | Equal { x, y } => self.equivalent(self.in_hand().op, x, y),
            Even { x } => {
                let word = self.expect(x, Type::Fixnum);
                let low = self.ir.with(BinaryOp::And, word, 1 << layout::TAG_BITS);
                self.ir.equals(low, 0)
            }
            CharEqual { x, y } => self.compare_characters(Condition::Equal, x, y),
            CharLess { x, y } => self.compare_characters(Condition::Less, x, y),
            FixnumEqual { x, y } => self.compare_fixnums(Condition::Equal, x, Second::Slot(y)),
            FixnumLess { x, y } => self.compare_fixnums(Condition::Less, x, Second::Slot(y)),
            FixnumEqualSmall { x, y } => self.compare_fixnums(Condition::Equal, x, small(y)),
            FixnumLessSmall { x, y } => self.compare_fixnums(Condition::Less, x, small(y)),
            FlonumEqual { x, y } => self.compare_flonums(Condition::Equal, x, Some(y)),
            FlonumLess { x, y } => self.compare_flonums(Condition::Less, x, Some(y)),
            FlonumAtMost { x, y } => self.compare_flonums(Condition::LessEqual, x, Some(y)),
            FlonumZero { x } => self.compare_flonums(Condition::Equal, x, None),
            FlonumPositive { x } => self.compare_flonums(Condition::Greater, x, None),
            FlonumNegative { x } => self.compare_flonums(Condition::Less, x, None),
            _ => return self.general_case(),
        };
        self.branch_on(holds, self.branch().if_test_is);
    }

    /// Ends the branch in hand with `test`, which reads these slots. It goes on where the predicate
    /// holds, and otherwise to the block that it is given.
    fn fork(&mut self, slots: &[Slot], test: impl FnOnce(&mut Self, Block)) {
        slots.iter().for_each(|&slot| _ = self.word(slot));
        let (no, before) = (self.block(), self.state.clone());
        self.always_branch(no);
        test(self, no);
        self.part(no, before, self.branch().if_test_is);
    }

    /// A double that is in a register needs no word for this.
    fn test_flonum(&mut self, x: Slot) {
        if self.type_of(x) == Type::Flonum {
            return self.fork(&[], |_, _| {});
        }
        self.fork(&[x], |this, no| {
            let (word, boxed, yes) = (this.word(x), this.block(), this.block());
            let is_unboxed = this.ir.has_tag(word, layout::TAG_FLONUM);
            this.ir.branch(is_unboxed, yes, boxed);
            this.ir.block = boxed;
            let is_box = this.has_kind(word, Kind::Flonum.tag(), no, false);
            this.ir.branch(is_box, yes, no);
            this.ir.block = yes;
            this.learn(this.place_of(x), Type::Flonum);
        });
    }

    fn compare_characters(&mut self, condition: Condition, x: Slot, y: Slot) -> ir::Value {
        let (x, y) = (self.expect(x, Type::Char), self.expect(y, Type::Char));
        self.ir.compare(condition, x, y)
    }

    fn may_be_flonum(&mut self, slot: u16) -> bool {
        !self.type_of(slot).excludes(Type::Flonum)
    }

    /// Goes on if two words are the same or are boxes of one flonum, and otherwise to `no`.
    fn same_or_copies(&mut self, x: ir::Value, y: ir::Value, no: Block) {
        let yes = self.block();
        let differ = self.ir.compare(Condition::NotEqual, x, y);
        self.ir.continue_if(differ, yes, false);
        // The second is more often the same from one turn of a loop to the next, and so in the cache.
        let [left, right] = [y, x].map(|word| {
            let is_box = self.has_kind(word, Kind::Flonum.tag(), no, false);
            let next = self.block();
            let mut edges: [ir::Edge; 2] = [next.into(), no.into()];
            edges[0].cold = true;
            self.ir.terminate(ir::Terminator::Branch(is_box, edges));
            self.ir.block = next;
            self.load(word, field(layout::TAG_OBJECT, 0))
        });
        let is_same = self.ir.compare(Condition::Equal, left, right);
        self.ir.continue_if(is_same, no, false);
        self.ir.jump(yes, &[]);
        self.ir.block = yes;
    }

    /// Leaves the instruction in hand to the interpreter if the slot holds a boxed flonum.
    pub(super) fn refuse_boxed_flonum(&mut self, slot: u16) {
        if self.may_be_flonum(slot) {
            let (word, done) = (self.word(slot), self.block());
            let is_box = self.has_kind(word, Kind::Flonum.tag(), done, false);
            let is_other = self.ir.compare_with(Condition::Equal, is_box, 0);
            self.require(is_other);
            self.ir.jump(done, &[]);
            self.ir.block = done;
        }
    }

    /// Keeps `no` in the graph even if the test turns out to need no code.
    fn always_branch(&mut self, no: Block) {
        let always = self.ir.int(ir::Type::I32, 1);
        self.ir.continue_if(always, no, false);
    }

    /// Goes on if the slot holds a record of the type at `place` or a descendant, and otherwise to `other`.
    pub(super) fn narrow_to_record(&mut self, slot: u16, place: Place, other: Block, cold: bool) {
        let ty = record_type_at(place);
        let word = self.word(slot);
        if !self.type_of(slot).implies(ty) {
            let is_record = self.has_kind(word, Kind::Record.tag(), other, cold);
            self.ir.continue_if(is_record, other, cold);
            let actual = self.load(word, field(layout::TAG_OBJECT, 0));
            let wanted = self.constant(place);
            let wanted = self.word_of(wanted);
            let of = place.get().as_record_type().expect("it is a record type");
            let candidate = match of.is_sealed() {
                true => actual,
                false => self.ancestor(actual, of, other, cold),
            };
            let is_same = self.ir.compare(Condition::Equal, candidate, wanted);
            self.ir.continue_if(is_same, other, cold);
            self.learn(self.place_of(slot), ty);
        }
    }

    /// What a record type has where `peer` has itself. If it has too few ancestors, goes to `other`.
    fn ancestor(&mut self, of: ir::Value, peer: RecordType, other: Block, cold: bool) -> ir::Value {
        let index = peer.lineage_index();
        if peer.parent().is_some() {
            let header = self.load(of, field(layout::TAG_OBJECT, -1));
            let least = ((index + 1) << layout::LENGTH_SHIFT) as i64;
            let is_deep = (self.ir).compare_with(Condition::GreaterEqual, header, least);
            self.ir.continue_if(is_deep, other, cold);
        }
        self.load(of, field(layout::TAG_OBJECT, index as i64))
    }

    /// The truth of `then` on the low byte of the header if `word` is a headed object, and of
    /// `otherwise` if it is not.
    fn by_header(
        &mut self,
        word: ir::Value,
        otherwise: ir::Value,
        then: impl FnOnce(&mut Self, ir::Value) -> ir::Value,
    ) -> ir::Value {
        let (other, done) = (self.block(), self.block());
        let truth = self.ir.function.add_param(done, ir::Type::I32);
        let is_object = self.ir.has_tag(word, layout::TAG_OBJECT);
        self.ir.continue_if(is_object, other, false);
        let header = self.ir.offset(word, field(layout::TAG_OBJECT, -1));
        let kind = self.load_narrow(header, 1);
        let found = then(self, kind);
        self.ir.jump(done, &[found]);
        self.ir.block = other;
        self.ir.jump(done, &[otherwise]);
        self.ir.block = done;
        truth
    }

    fn is_number_kind(&mut self, kind: ir::Value) -> ir::Value {
        let kinds = [Kind::Flonum, Kind::Bignum, Kind::Ratnum, Kind::Compnum];
        let set = self.int(kinds.iter().map(|&kind| 1 << kind as usize).sum());
        let index = self
            .ir
            .with(BinaryOp::UnsignedShiftRight, kind, layout::TAG_BITS);
        let shifted = self.ir.binary(BinaryOp::UnsignedShiftRight, set, index);
        let bit = self.ir.with(BinaryOp::And, shifted, 1);
        self.ir.compare_with(Condition::NotEqual, bit, 0)
    }

    fn test_number(&mut self, x: Slot) {
        self.fork(&[x], |this, no| {
            if matches!(this.type_of(x), Type::Fixnum | Type::Flonum) {
                return;
            }
            let (word, boxed, yes) = (this.word(x), this.block(), this.block());
            let others = this
                .ir
                .with(BinaryOp::And, word, layout::TAG_MASK & !layout::TAG_FLONUM);
            let is_unboxed = this.ir.equals(others, 0);
            this.ir.branch(is_unboxed, yes, boxed);
            this.ir.block = boxed;
            let is_object = this.ir.has_tag(word, layout::TAG_OBJECT);
            this.ir.continue_if(is_object, no, false);
            let header = this.ir.offset(word, field(layout::TAG_OBJECT, -1));
            let kind = this.load_narrow(header, 1);
            let is_number = this.is_number_kind(kind);
            this.ir.branch(is_number, yes, no);
            this.ir.block = yes;
        });
    }

    /// `eqv?` or `equal?`, where that is `eq?`.
    fn equivalent(&mut self, op: Op, b: u16, c: u16) -> ir::Value {
        let (x, y) = (self.word(b), self.word(c));
        let is_same = self.ir.compare(Condition::Equal, x, y);
        if !self.type_of(b).may_be_reference() || !self.type_of(c).may_be_reference() {
            return is_same;
        }
        let (differs, done) = (self.block(), self.block());
        self.ir.branch(is_same, done, differs);
        self.ir.block = differs;
        let is_settled = if op == Op::Eqv {
            let yes = self.ir.int(ir::Type::I32, 1);
            self.by_header(x, yes, |this, kind| {
                let is_number = this.is_number_kind(kind);
                this.ir.equals(is_number, 0)
            })
        } else {
            let both = self.ir.binary(BinaryOp::And, x, y);
            let are_references = self.ir.with(BinaryOp::And, both, 1);
            self.ir.continue_if(are_references, done, false);
            let difference = self.ir.binary(BinaryOp::Xor, x, y);
            let have_one_tag = self.ir.has_tag(difference, 0);
            self.ir.continue_if(have_one_tag, done, false);
            let miss = self.miss();
            self.has_kind(x, Kind::Symbol.tag(), miss, false)
        };
        self.require(is_settled);
        self.ir.jump(done, &[]);
        self.ir.block = done;
        is_same
    }
}
