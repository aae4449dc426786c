//! Integer arithmetic on constants. Programs spell masks and limits as `(- (expt 2 64) 1)`, in their
//! innermost loops.
//!
//! A result past the fixnums is an unmade bignum: it costs nothing if it only leads to another
//! constant, and is otherwise a new object each time, as it is in the interpreter.

use super::Translator;
use super::values::{Item, Type};
use crate::heap::Value;
use crate::heap::layout::{Kind, TAG_BITS};
use crate::machine::code::{Argument, Intrinsic, Op, Rule};

type Operation = fn(i128, i128) -> Option<i128>;

fn power(base: i128, exponent: i128) -> Option<i128> {
    base.checked_pow(exponent.try_into().ok()?)
}

impl Translator<'_> {
    /// Ends the instruction in hand with its result, if that is known.
    pub(super) fn fold(&mut self) -> Option<()> {
        let site = self.in_hand().site?;
        let may_be_large = self.in_hand().op == Op::Perform
            || site.was_performed.get()
            || self.state.unmade().next().is_some();
        let primitive = site.primitive().filter(|_| may_be_large)?;
        let operate: Operation = match (primitive.rule(2), primitive.intrinsic) {
            (Some(Rule::Fold(Op::Add)), _) => i128::checked_add,
            (Some(Rule::Fold(Op::Subtract)), _) => i128::checked_sub,
            (Some(Rule::Fold(Op::Multiply)), _) => i128::checked_mul,
            (_, Some(Intrinsic::Power)) => power,
            (_, Some(Intrinsic::Shift)) => |n, k| n.checked_mul(power(2, k)?),
            _ => return None,
        };
        let result = match (&site.arguments()[..], primitive.intrinsic) {
            (&[x, y], _) => operate(self.known_integer(x)?, self.known_integer(y)?)?,
            (&[x], Some(Intrinsic::Negate)) => -self.known_integer(x)?,
            _ => return None,
        };
        let result = self.integer(result)?;
        self.yield_item(result);
        Some(())
    }

    fn known_integer(&mut self, argument: Argument) -> Option<i128> {
        let item = match argument {
            Argument::Slot(slot) => *self.held(self.place_of(slot)),
            Argument::Place(place) => return place.get().as_fixnum().map(i128::from),
        };
        match self.fields_of(item, Some(Kind::Bignum)) {
            Some(limbs) => (limbs.iter().rev()).try_fold(0, |high: i128, limb| {
                Some(high << 64 | self.known_bits(limb.word?)? as i128)
            }),
            None if item.ty == Type::Fixnum => {
                Some((self.known_bits(item.word?)? as i64 >> TAG_BITS).into())
            }
            None => None,
        }
    }

    /// An unmade object has no room for a sign.
    fn integer(&mut self, n: i128) -> Option<Item> {
        if let Some(fixnum) = i64::try_from(n).ok().and_then(Value::try_fixnum) {
            return Some(self.immediate(fixnum));
        }
        let n = u128::try_from(n).ok()?;
        let limbs = &[n as usize, (n >> 64) as usize][..1 + usize::from(n >> 64 != 0)];
        let limb = |&bits: &usize| Item::word(self.int(bits), Type::Immediate);
        let limbs = limbs.iter().map(limb).collect();
        Some(self.new_object(Some(Kind::Bignum), Type::Any, limbs))
    }
}
