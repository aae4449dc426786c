//! Arithmetic and comparisons, for the kinds of number that each instruction has met.

use mclosure_jit::ir::{self, BinaryOp, Condition, Overflow, UnaryOp};

use super::Translator;
use super::values::{Item, Type};
use crate::heap::layout::{TAG_BITS, TAG_FIXNUM, TAG_MASK};
use crate::machine::code::{Op, Operation, Words};

/// The second operand: a slot, or a fixnum in the instruction.
#[derive(Clone, Copy)]
pub(super) enum Second {
    Slot(u16),
    Fixnum(i64),
}

impl Translator<'_> {
    /// Translates the instruction if it is arithmetic, and returns whether it was.
    pub(super) fn arithmetic(&mut self, operation: &Operation) -> bool {
        use Operation::*;
        match *operation {
            Add { x, y, .. } | AddAndReturn { x, y } => {
                self.operator(BinaryOp::Add, x, Second::Slot(y))
            }
            AddImmediate { x, y, .. } => {
                let addend = Second::Fixnum(y.bits() as i64 >> TAG_BITS);
                self.operator(BinaryOp::Add, x, addend);
            }
            Subtract { x, y, .. } => self.operator(BinaryOp::Sub, x, Second::Slot(y)),
            Multiply { x, y, .. } => self.operator(BinaryOp::Mul, x, Second::Slot(y)),
            Divide { x, y, .. } => self.operator(BinaryOp::Div, x, Second::Slot(y)),
            Quotient { x, y, .. }
            | Remainder { x, y, .. }
            | Modulo { x, y, .. }
            | FloorQuotient { x, y, .. } => {
                self.divide(self.in_hand().op, x, y);
            }
            BitAnd { x, y, .. } => self.bitwise(BinaryOp::And, x, y),
            BitOr { x, y, .. } => self.bitwise(BinaryOp::Or, x, y),
            BitXor { x, y, .. } => self.bitwise(BinaryOp::Xor, x, y),
            ShiftLeft { x, y, .. } | ShiftRight { x, y, .. } | Shift { x, y, .. } => {
                self.shift_fixnum(self.in_hand().op, x, y);
            }
            FixnumAdd { x, y, .. } => self.on_fixnums(BinaryOp::Add, x, Second::Slot(y)),
            FixnumAddImmediate { x, y, .. } => {
                let addend = Second::Fixnum(y.bits() as i64 >> TAG_BITS);
                self.on_fixnums(BinaryOp::Add, x, addend);
            }
            FixnumSubtract { x, y, .. } => self.on_fixnums(BinaryOp::Sub, x, Second::Slot(y)),
            FixnumMultiply { x, y, .. } => self.on_fixnums(BinaryOp::Mul, x, Second::Slot(y)),
            FlonumAdd { x, y, .. } => self.on_flonums(BinaryOp::Add, x, y),
            FlonumSubtract { x, y, .. } => self.on_flonums(BinaryOp::Sub, x, y),
            FlonumMultiply { x, y, .. } => self.on_flonums(BinaryOp::Mul, x, y),
            FlonumDivide { x, y, .. } => self.on_flonums(BinaryOp::Div, x, y),
            Perform { .. } => return self.primitive(),
            _ => return false,
        }
        true
    }

    /// Runs `exact` on two fixnums and `inexact` on two doubles, each where it may be needed.
    /// `takes_zero` says whether an exact zero may be treated as an inexact one.
    fn by_kind(
        &mut self,
        (x, y): (u16, Second),
        takes_zero: bool,
        exact: impl FnOnce(&mut Self, ir::Value, ir::Value),
        inexact: impl FnOnce(&mut Self, ir::Value, ir::Value),
    ) {
        let site = self.site();
        let types = [self.type_of(x), self.second_type(y)];
        let is_mixed = site.is_polymorphic.get() || site.was_performed.get();
        let has_flonum = types.contains(&Type::Flonum);
        let may_be_inexact = (has_flonum || site.saw_flonum()) && types != [Type::Fixnum; 2];

        if !has_flonum && (is_mixed || !may_be_inexact) {
            let (left, right) = (self.word(x), self.second_word(y));
            let before = self.state.clone();
            let other = if may_be_inexact {
                self.block()
            } else {
                self.miss()
            };
            self.narrow(self.place_of(x), Type::Fixnum, other, !may_be_inexact);
            if let Second::Slot(slot) = y {
                self.narrow(self.place_of(slot), Type::Fixnum, other, !may_be_inexact);
            }
            exact(self, left, right);
            if !may_be_inexact {
                return;
            }
            (self.ir.block, self.state) = (other, before);
        }
        let left = self.as_double(Second::Slot(x), is_mixed, takes_zero);
        let right = self.as_double(y, is_mixed, takes_zero);
        inexact(self, left, right);
    }

    pub(super) fn second_type(&mut self, second: Second) -> Type {
        match second {
            Second::Slot(slot) => self.type_of(slot),
            Second::Fixnum(_) => Type::Fixnum,
        }
    }

    pub(super) fn second_word(&mut self, second: Second) -> ir::Value {
        match second {
            Second::Slot(slot) => self.word(slot),
            Second::Fixnum(n) => self.int((n << TAG_BITS) as usize),
        }
    }

    pub(super) fn expect_fixnum(&mut self, operand: Second) -> ir::Value {
        match operand {
            Second::Slot(slot) => self.expect(slot, Type::Fixnum),
            Second::Fixnum(_) => self.second_word(operand),
        }
    }

    fn on_fixnums(&mut self, op: BinaryOp, x: u16, y: Second) {
        let (left, right) = (self.expect(x, Type::Fixnum), self.expect_fixnum(y));
        let result = self.checked(op, left, right);
        self.yield_item(result);
    }

    fn on_flonums(&mut self, op: BinaryOp, x: u16, y: u16) {
        let [left, right] = [x, y].map(|slot| self.double_at(self.place_of(slot)));
        let result = self.ir.binary(op, left, right);
        self.yield_item(Item::double(result));
    }

    pub(super) fn compare_fixnums(&mut self, condition: Condition, x: u16, y: Second) -> ir::Value {
        let (left, right) = (self.expect(x, Type::Fixnum), self.expect_fixnum(y));
        self.ir.compare(condition, left, right)
    }

    /// With no second slot, against zero.
    pub(super) fn compare_flonums(
        &mut self,
        condition: Condition,
        x: u16,
        y: Option<u16>,
    ) -> ir::Value {
        let left = self.double_at(self.place_of(x));
        let right = match y {
            Some(slot) => self.double_at(self.place_of(slot)),
            None => self.ir.int(ir::Type::F64, 0),
        };
        self.ir.compare(condition, left, right)
    }

    fn shift_fixnum(&mut self, op: Op, x: u16, y: u16) {
        const FURTHEST: i64 = 63 - TAG_BITS as i64;
        let (word, amount) = (self.expect(x, Type::Fixnum), self.expect(y, Type::Fixnum));
        if op == Op::Shift {
            let result = self.shift(word, amount, FURTHEST);
            return self.yield_item(Item::word(result, Type::Fixnum));
        }
        let count = match self.known_bits(amount).map(|bits| bits >> TAG_BITS) {
            Some(count) if count <= FURTHEST as usize => self.int(count),
            _ => {
                let count = self.ir.with(BinaryOp::ShiftRight, amount, TAG_BITS);
                let is_small = self.ir.compare_with(Condition::BelowEqual, count, FURTHEST);
                self.require(is_small);
                count
            }
        };
        let result = if op == Op::ShiftLeft {
            self.shift_left(word, count)
        } else {
            let lowered = self.ir.binary(BinaryOp::ShiftRight, word, count);
            self.ir.with(BinaryOp::And, lowered, !TAG_MASK)
        };
        self.yield_item(Item::word(result, Type::Fixnum));
    }

    /// No bit may be lost.
    pub(super) fn shift_left(&mut self, word: ir::Value, count: ir::Value) -> ir::Value {
        let raised = self.ir.binary(BinaryOp::ShiftLeft, word, count);
        let restored = self.ir.binary(BinaryOp::ShiftRight, raised, count);
        let fits = self.ir.compare(Condition::Equal, restored, word);
        self.require(fits);
        raised
    }

    fn as_double(&mut self, operand: Second, may_be_fixnum: bool, takes_zero: bool) -> ir::Value {
        let (Second::Slot(slot), false) = (operand, self.second_type(operand) == Type::Fixnum)
        else {
            let word = self.second_word(operand);
            return self.fixnum_to_double(word, takes_zero);
        };
        let place = self.place_of(slot);
        if !may_be_fixnum || self.type_of(slot) == Type::Flonum {
            return self.double_at(place);
        }
        let (flonum, done) = (self.block(), self.block());
        let double = self.ir.function.add_param(done, ir::Type::F64);
        let word = self.word(slot);
        let before = self.state.clone();
        let is_fixnum = self.ir.has_tag(word, TAG_FIXNUM);
        self.ir.continue_if(is_fixnum, flonum, false);
        let converted = self.fixnum_to_double(word, takes_zero);
        self.ir.jump(done, &[converted]);
        self.ir.block = flonum;
        let unboxed = self.double_at(place);
        self.ir.jump(done, &[unboxed]);
        (self.ir.block, self.state) = (done, before);
        double
    }

    /// Only a fixnum that a double holds exactly is converted.
    pub(super) fn fixnum_to_double(&mut self, word: ir::Value, takes_zero: bool) -> ir::Value {
        let n = self.ir.with(BinaryOp::ShiftRight, word, TAG_BITS);
        let shifted = self.ir.with(BinaryOp::Add, n, 1 << 53);
        let fits = self
            .ir
            .compare_with(Condition::BelowEqual, shifted, 1 << 54);
        self.require(fits);
        if !takes_zero {
            self.require(word);
        }
        self.ir.unary(UnaryOp::FromSigned, ir::Type::F64, n)
    }

    pub(super) fn checked(&mut self, op: BinaryOp, mut left: ir::Value, right: ir::Value) -> Item {
        let overflow = match op {
            BinaryOp::Add => Overflow::Add,
            BinaryOp::Sub => Overflow::Sub,
            _ => {
                left = self.ir.with(BinaryOp::ShiftRight, left, TAG_BITS);
                Overflow::Mul
            }
        };
        let result = self.ir.binary(op, left, right);
        let overflows = (self.ir).push(
            ir::Op::Overflows(overflow),
            Some(ir::Type::I32),
            &[left, right],
        );
        let (miss, next) = (self.miss(), self.block());
        let mut edges: [ir::Edge; 2] = [miss.into(), next.into()];
        edges[0].cold = true;
        self.ir.terminate(ir::Terminator::Branch(overflows, edges));
        self.ir.block = next;
        Item::word(result, Type::Fixnum)
    }

    fn operator(&mut self, op: BinaryOp, x: u16, y: Second) {
        let exact = |this: &mut Self, left, right| {
            let result = match op {
                BinaryOp::Div => this.whole_quotient(left, right),
                _ => this.checked(op, left, right),
            };
            this.yield_item(result);
        };
        self.by_kind((x, y), false, exact, |this, left, right| {
            let result = this.ir.binary(op, left, right);
            this.yield_item(Item::double(result));
        });
    }

    fn whole_quotient(&mut self, left: ir::Value, right: ir::Value) -> Item {
        let is_positive = self.ir.compare_with(Condition::Greater, right, 0);
        self.require(is_positive);
        let quotient = self.ir.binary(BinaryOp::Div, left, right);
        let product = self.ir.binary(BinaryOp::Mul, quotient, right);
        let is_whole = self.ir.compare(Condition::Equal, product, left);
        self.require(is_whole);
        self.fixnum(quotient)
    }

    pub(super) fn comparison(&mut self, condition: Condition, x: u16, y: Second, sense: bool) {
        let compare = |this: &mut Self, left, right| {
            let holds = this.ir.compare(condition, left, right);
            this.branch_on(holds, sense);
        };
        self.by_kind((x, y), true, compare, compare);
    }

    fn divide(&mut self, op: Op, x: u16, y: u16) {
        let (left, right) = (self.expect(x, Type::Fixnum), self.expect(y, Type::Fixnum));
        let is_positive = self.ir.compare_with(Condition::Greater, right, 0);
        self.require(is_positive);
        let result = if op == Op::Quotient {
            let quotient = self.ir.binary(BinaryOp::Div, left, right);
            self.ir.with(BinaryOp::ShiftLeft, quotient, TAG_BITS)
        } else if op == Op::FloorQuotient {
            // For a negative x, floor(x / y) is the complement of (the complement of x) / y.
            let sign = self.ir.with(BinaryOp::ShiftRight, left, 63);
            let positive = self.ir.binary(BinaryOp::Xor, left, sign);
            let quotient = self.ir.binary(BinaryOp::Div, positive, right);
            let floored = self.ir.binary(BinaryOp::Xor, quotient, sign);
            self.ir.with(BinaryOp::ShiftLeft, floored, TAG_BITS)
        } else {
            self.ir.binary(BinaryOp::Rem, left, right)
        };
        let result = if op == Op::Modulo {
            let sign = self.ir.with(BinaryOp::ShiftRight, result, 63);
            let correction = self.ir.binary(BinaryOp::And, sign, right);
            self.ir.binary(BinaryOp::Add, result, correction)
        } else {
            result
        };
        self.yield_item(Item::word(result, Type::Fixnum));
    }

    fn bitwise(&mut self, op: BinaryOp, x: u16, y: u16) {
        let (left, right) = (self.expect(x, Type::Fixnum), self.expect(y, Type::Fixnum));
        let result = self.ir.binary(op, left, right);
        self.yield_item(Item::word(result, Type::Fixnum));
    }
}
