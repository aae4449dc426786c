//! Classes and cases of characters. Those beyond ASCII are left to Rust.

use mclosure_jit::ir::{self, BinaryOp, Condition};

use super::Translator;
use super::values::{Item, Type};
use crate::heap::layout::CHAR_SHIFT;
use crate::machine::code::{Slot, Words};

impl Translator<'_> {
    /// The code of the character in a slot.
    fn ascii_code(&mut self, slot: Slot) -> ir::Value {
        let word = self.expect(slot, Type::Char);
        let code = self.ir.with(BinaryOp::UnsignedShiftRight, word, CHAR_SHIFT);
        let is_ascii = self.ir.compare_with(Condition::Below, code, 128);
        self.require(is_ascii);
        code
    }

    /// Ends the instruction in hand with whether the character in a slot is of a class.
    pub(super) fn test_class(&mut self, slot: Slot, class: fn(char) -> bool) {
        let code = self.ascii_code(slot);
        let [low, high] = [0, 64].map(|first| {
            let members = (0..64).filter(|bit| class(char::from(first + bit)));
            self.int(members.map(|bit| 1 << bit).sum())
        });
        let is_low = self.ir.compare_with(Condition::Below, code, 64);
        let set = self.ir.select(is_low, low, high);
        let index = self.ir.with(BinaryOp::And, code, 63);
        let shifted = self.ir.binary(BinaryOp::UnsignedShiftRight, set, index);
        let is_member = self.ir.with(BinaryOp::And, shifted, 1);
        self.yield_truth(&[is_member]);
    }

    /// The character in a slot, in its other case if it is in the alphabet that begins with `first`.
    pub(super) fn change_case(&mut self, slot: Slot, first: char) -> Item {
        let (code, word) = (self.ascii_code(slot), self.word(slot));
        let place = self.ir.offset(code, -(first as i64));
        let is_letter = self.ir.compare_with(Condition::Below, place, 26);
        let changed = self
            .ir
            .with(BinaryOp::Xor, word, usize::from(b'a' ^ b'A') << CHAR_SHIFT);
        Item::word(self.ir.select(is_letter, changed, word), Type::Char)
    }
}
