//! The primitives that have no opcode, but take only a few machine instructions in the common case.

use std::mem::offset_of;

use mclosure_jit::ir::{self, BinaryOp, Condition, UnaryOp};

use super::Translator;
use super::arithmetic::Second;
use super::values::{Item, Type};
use crate::heap::Value;
use crate::heap::layout::{self, CHAR_SHIFT, CHAR_TAG, Kind, TAG_BITS};
use crate::machine::code::Intrinsic::{self, *};
use crate::machine::code::{Argument, Op, Register, Relation, Rule, Test, Words};
use crate::machine::{ArgumentType, Registers};

const SHORT_VECTOR: usize = 12;

type FloatFunction = extern "C" fn(f64) -> f64;

impl Translator<'_> {
    /// Translates the call of a primitive if it is one of these, and returns whether it was.
    pub(super) fn primitive(&mut self) -> bool {
        let Some(primitive) = self.site().primitive() else {
            return false;
        };
        if primitive.is_predicate {
            self.site().is_polymorphic.set(true);
        }
        let takes = primitive.required.first().map(|parameter| parameter.1);
        let result = match (primitive.intrinsic, &self.site().arguments()[..]) {
            (Some(Read(register)), []) => Some(Item::word(
                self.read_register(offset_of_register(register)),
                Type::Any,
            )),
            (Some(Load(element)), &[Argument::Slot(bytes), index, ref order @ ..]) => {
                self.load_element(element, bytes, index, order.first())
            }
            (Some(Store(element)), &[Argument::Slot(bytes), index, x, ref order @ ..]) => {
                self.store_element(element, bytes, index, x, order.first())
            }
            // This is what other systems' expanders make of `case`.
            (Some(Member), &[Argument::Slot(key), list @ Argument::Place(_)]) => {
                Some(self.search_for_unique(key, list, false))
            }
            // These would take quick code longer to compile than they could save.
            (Some(Member | Associate | CharClass(_) | ChangeCase(_)), _)
                if self.plan.is_quick() =>
            {
                None
            }
            (Some(intrinsic @ (Member | Associate)), &[Argument::Slot(key), list]) => {
                Some(self.search_for_unique(key, list, matches!(intrinsic, Associate)))
            }
            (Some(CharClass(class)), &[Argument::Slot(x)]) => {
                self.test_class(x, class);
                return true;
            }
            (Some(ChangeCase(first)), &[Argument::Slot(x)]) => Some(self.change_case(x, first)),
            (Some(ShortVector), &[Argument::Place(length), ref fill @ ..]) => {
                self.short_vector(length.get(), fill.first())
            }
            (Some(IsList), &[Argument::Slot(x)]) => {
                self.is_list(x);
                return true;
            }
            (Some(intrinsic @ (ListTail | ListRef)), &[Argument::Slot(list), index]) => {
                let index = self.word_of_type(index, Type::Fixnum);
                Some(self.list_tail(list, index, matches!(intrinsic, ListRef)))
            }
            (None, &[x, y, z]) => return self.chain(primitive.rule(2), [x, y, z]).is_some(),
            // A primitive that takes only one kind of number needs no feedback.
            (Some(intrinsic), &[Argument::Slot(x)]) => match takes {
                Some(ArgumentType::Fixnum) => self.on_fixnum(intrinsic, x),
                Some(ArgumentType::Flonum) => self.on_flonum(intrinsic, self.place_of(x)),
                _ => self.unary(intrinsic, x),
            },
            (Some(Power), &[Argument::Place(base), exponent]) => self.power(base.get(), exponent),
            (Some(intrinsic), &[x, y]) if takes == Some(ArgumentType::Flonum) => {
                self.extreme_flonum(intrinsic, x, y)
            }
            (Some(intrinsic), &[x, y]) => return self.binary(intrinsic, x, y).is_some(),
            _ => None,
        };
        result.map(|result| self.yield_item(result)).is_some()
    }

    pub(super) fn argument(&mut self, argument: Argument) -> Item {
        match argument {
            Argument::Slot(slot) => self.item(slot),
            Argument::Place(place) => self.constant(place),
        }
    }

    fn short_vector(&mut self, length: Value, fill: Option<&Argument>) -> Option<Item> {
        let length = length
            .as_index()
            .filter(|length| (1..=SHORT_VECTOR).contains(length))?;
        let fill = match fill {
            Some(&fill) => self.argument(fill),
            None => self.immediate(Value::fixnum(0)),
        };
        Some(self.new_object(Some(Kind::Vector), Type::VECTOR, vec![fill; length]))
    }

    /// The word of an argument, which the instruction in hand needs to have this type.
    fn word_of_type(&mut self, argument: Argument, ty: Type) -> ir::Value {
        let constant = match argument {
            Argument::Slot(slot) => return self.expect(slot, ty),
            Argument::Place(place) => self.constant(place),
        };
        if constant.ty != ty {
            let never = self.ir.int(ir::Type::I32, 0);
            self.require(never);
        }
        self.word_of(constant)
    }

    /// A comparison of three fixnums or characters, as in `(<= 0 i n)`. `rule` is that for two.
    fn chain(&mut self, rule: Option<Rule>, arguments: [Argument; 3]) -> Option<()> {
        let (ty, relation) = match rule? {
            Rule::Test(Test::Compare(relation)) => (Type::Fixnum, relation),
            Rule::Test(Test::Checked {
                op: Op::CharLess,
                swap,
                negate,
            }) => {
                let relation = [Relation::Less, Relation::AtLeast][usize::from(negate)];
                (
                    Type::Char,
                    if swap { relation.mirrored() } else { relation },
                )
            }
            _ => return None,
        };
        let condition = match relation {
            Relation::Equal => Condition::Equal,
            Relation::Less => Condition::Less,
            Relation::AtMost => Condition::LessEqual,
            Relation::Greater => Condition::Greater,
            Relation::AtLeast => Condition::GreaterEqual,
        };
        let [x, y, z] = arguments.map(|argument| self.word_of_type(argument, ty));
        let both = [(x, y), (y, z)].map(|(left, right)| self.ir.compare(condition, left, right));
        self.yield_truth(&both);
        Some(())
    }

    fn unary(&mut self, intrinsic: Intrinsic, x: u16) -> Option<Item> {
        let ty = self.type_of(x);
        match intrinsic {
            Length => Some(self.list_length(x)),
            IsBoolean => {
                let word = self.word(x);
                let others = self
                    .ir
                    .with(BinaryOp::And, word, !(layout::TRUE ^ layout::FALSE));
                let is_boolean = self.ir.equals(others, layout::FALSE);
                let [yes, no] = [layout::TRUE, layout::FALSE].map(|bits| self.int(bits));
                Some(Item::word(
                    self.ir.select(is_boolean, yes, no),
                    Type::Immediate,
                ))
            }
            Swap(register) => {
                let (at, word) = (offset_of_register(register), self.word(x));
                let previous = self.read_register(at);
                self.write_register(at, word);
                Some(Item::word(previous, Type::Any))
            }
            _ if ty == Type::Flonum || ty != Type::Fixnum && self.site().saw_flonum() => {
                self.on_flonum(intrinsic, self.place_of(x))
            }
            _ => self.on_fixnum(intrinsic, x),
        }
    }

    fn on_flonum(&mut self, intrinsic: Intrinsic, place: usize) -> Option<Item> {
        let apply = |this: &mut Self, op| {
            let double = this.double_at(place);
            this.ir.unary(op, ir::Type::F64, double)
        };
        let double = match intrinsic {
            Inexact => self.double_at(place),
            Negate | Abs => {
                // Changing the sign of the one NaN would make a second.
                let double = self.double_at(place);
                self.refuse_nan(double);
                apply(
                    self,
                    if matches!(intrinsic, Negate) {
                        UnaryOp::Neg
                    } else {
                        UnaryOp::Abs
                    },
                )
            }
            Sqrt => {
                let (double, zero) = (self.double_at(place), self.ir.int(ir::Type::F64, 0));
                let is_real = self.ir.compare(Condition::GreaterEqual, double, zero);
                self.require(is_real);
                apply(self, UnaryOp::Sqrt)
            }
            Square => {
                let double = self.double_at(place);
                self.ir.binary(BinaryOp::Mul, double, double)
            }
            Exact => {
                let magnitude = apply(self, UnaryOp::Abs);
                let limit = self.ir.int(ir::Type::F64, 1e18_f64.to_bits() as i64);
                let fits = self.ir.compare(Condition::Less, magnitude, limit);
                self.require(fits);
                let double = self.double_at(place);
                let n = self.ir.unary(UnaryOp::ToSigned, ir::Type::I64, double);
                let back = self.ir.unary(UnaryOp::FromSigned, ir::Type::F64, n);
                let is_whole = self.ir.compare(Condition::Equal, back, double);
                self.require(is_whole);
                return Some(self.fixnum(n));
            }
            OnFlonum(function) | Round(function) => self.call_on_double(function, place),
            _ => return None,
        };
        Some(Item::double(double))
    }

    fn call_on_double(&mut self, function: FloatFunction, place: usize) -> ir::Value {
        let call = ir::Call {
            signature: ir::Signature {
                params: vec![ir::Param::Scalar(ir::Type::F64)],
                result: Some(ir::Type::F64),
                variadic: false,
            },
            returns_twice: false,
        };
        let operands = [self.int(function as usize), self.double_at(place)];
        self.ir.call(call, &operands)
    }

    fn on_fixnum(&mut self, intrinsic: Intrinsic, x: u16) -> Option<Item> {
        let operate: fn(&mut Self, ir::Value) -> Item = match intrinsic {
            Exact | Round(_) => |_, word| Item::word(word, Type::Fixnum),
            HoldsOfFixnums => |this, _| this.immediate(Value::TRUE),
            Negate => Self::negate,
            Abs => |this, word| {
                let negated = this.negate(word);
                let negated = this.word_of(negated);
                let is_negative = this.ir.compare_with(Condition::Less, word, 0);
                Item::word(this.ir.select(is_negative, negated, word), Type::Fixnum)
            },
            Square => |this, word| this.checked(BinaryOp::Mul, word, word),
            BitNot => |this, word| {
                Item::word(
                    this.ir.with(BinaryOp::Xor, word, !0 << TAG_BITS),
                    Type::Fixnum,
                )
            },
            Inexact => |this, word| Item::double(this.fixnum_to_double(word, true)),
            IntegerToChar => |this, word| {
                let surrogates = 0xd800 << TAG_BITS;
                let is_below = this.ir.compare_with(Condition::Below, word, surrogates);
                this.require(is_below);
                let shifted = this
                    .ir
                    .with(BinaryOp::ShiftLeft, word, CHAR_SHIFT - TAG_BITS);
                Item::word(this.ir.with(BinaryOp::Or, shifted, CHAR_TAG), Type::Char)
            },
            _ => return None,
        };
        let word = self.expect(x, Type::Fixnum);
        Some(operate(self, word))
    }

    fn negate(&mut self, word: ir::Value) -> Item {
        let zero = self.int(0);
        self.checked(BinaryOp::Sub, zero, word)
    }

    /// A slot, or a constant fixnum.
    pub(super) fn second(&mut self, source: Argument) -> Option<Second> {
        match source {
            Argument::Slot(slot) => Some(Second::Slot(slot)),
            Argument::Place(place) => place.get().as_fixnum().map(Second::Fixnum),
        }
    }

    fn binary(&mut self, intrinsic: Intrinsic, x: Argument, y: Argument) -> Option<()> {
        let operands = [self.second(x)?, self.second(y)?];
        let has_flonum = operands
            .iter()
            .any(|&operand| self.second_type(operand) == Type::Flonum);
        let operate: fn(&mut Self, ir::Value, ir::Value) -> ir::Value = match intrinsic {
            _ if has_flonum || self.site().saw_flonum() => return None,
            Min => |this, x, y| this.choose(Condition::Less, x, y),
            Max => |this, x, y| this.choose(Condition::Greater, x, y),
            Shift => |this, x, y| this.shift(x, y, 63),
            _ => return None,
        };
        let [x, y] = operands.map(|operand| self.expect_fixnum(operand));
        let result = operate(self, x, y);
        self.yield_item(Item::word(result, Type::Fixnum));
        Some(())
    }

    /// A power of two.
    fn power(&mut self, base: Value, exponent: Argument) -> Option<Item> {
        match (base.as_fixnum()?, self.second(exponent)?) {
            (2, Second::Slot(slot)) if !self.site().saw_flonum() => {
                let exponent = self.expect(slot, Type::Fixnum);
                let count = self.ir.with(BinaryOp::ShiftRight, exponent, TAG_BITS);
                let highest = i64::from(Value::FIXNUM_MAX.ilog2());
                let fits = self.ir.compare_with(Condition::BelowEqual, count, highest);
                self.require(fits);
                let one = self.int(Value::fixnum(1).bits());
                let power = self.ir.binary(BinaryOp::ShiftLeft, one, count);
                Some(Item::word(power, Type::Fixnum))
            }
            _ => None,
        }
    }

    /// A slot, or a constant flonum, unless it is a NaN: there is only one, and memory may hold any.
    pub(super) fn ordinary_double(&mut self, source: Argument) -> Option<ir::Value> {
        let double = match source {
            Argument::Slot(slot) => self.double_at(self.place_of(slot)),
            Argument::Place(place) => self.constant(place).double?,
        };
        self.refuse_nan(double);
        Some(double)
    }

    pub(super) fn refuse_nan(&mut self, double: ir::Value) {
        let is_number = self.ir.compare(Condition::Equal, double, double);
        self.require(is_number);
    }

    fn extreme_flonum(&mut self, intrinsic: Intrinsic, x: Argument, y: Argument) -> Option<Item> {
        let condition = match intrinsic {
            Min => Condition::Less,
            Max => Condition::Greater,
            _ => return None,
        };
        let (x, y) = (self.ordinary_double(x)?, self.ordinary_double(y)?);
        let is_first = self.ir.compare(condition, x, y);
        let [x, y] = [x, y].map(|double| self.ir.unary(UnaryOp::Bitcast, ir::Type::I64, double));
        let bits = self.ir.select(is_first, x, y);
        Some(Item::double(self.ir.unary(
            UnaryOp::Bitcast,
            ir::Type::F64,
            bits,
        )))
    }

    fn choose(&mut self, condition: Condition, x: ir::Value, y: ir::Value) -> ir::Value {
        let is_first = self.ir.compare(condition, x, y);
        self.ir.select(is_first, x, y)
    }

    /// Shifts left by the positive part of the amount, and right by the negative part.
    pub(super) fn shift(&mut self, word: ir::Value, amount: ir::Value, furthest: i64) -> ir::Value {
        let (amount, zero) = (
            self.ir.with(BinaryOp::ShiftRight, amount, TAG_BITS),
            self.int(0),
        );
        let biased = self.ir.offset(amount, furthest);
        let is_small = self
            .ir
            .compare_with(Condition::BelowEqual, biased, 2 * furthest);
        self.require(is_small);
        let left = self.choose(Condition::Greater, amount, zero);
        let right = self.ir.binary(BinaryOp::Sub, left, amount);
        let raised = self.shift_left(word, left);
        let lowered = self.ir.binary(BinaryOp::ShiftRight, raised, right);
        self.ir.with(BinaryOp::And, lowered, !layout::TAG_MASK)
    }
}

fn offset_of_register(register: Register) -> usize {
    match register {
        Register::Winds => offset_of!(Registers, winds),
        Register::Handlers => offset_of!(Registers, handlers),
    }
}
