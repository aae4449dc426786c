//! The layout of values, as IR. Both the native tier and the C interface write machine code.

use mclosure_jit::ir::{self, BinaryOp, Block, Builder, Condition, Terminator, UnaryOp};

use crate::heap::layout;

/// The offset of a field from a reference with this tag. Field -1 is the header.
pub(crate) fn field(tag: usize, index: i64) -> i64 {
    8 + 8 * index - tag as i64
}

pub(crate) trait Words {
    fn with(&mut self, op: BinaryOp, left: ir::Value, right: usize) -> ir::Value;
    fn equals(&mut self, left: ir::Value, right: usize) -> ir::Value;
    fn has_tag(&mut self, word: ir::Value, tag: usize) -> ir::Value;
    /// Goes on in a new block if `condition` holds, and otherwise to `other`.
    fn continue_if(&mut self, condition: ir::Value, other: Block, is_cold: bool);
    /// The double in a word that has the tag of flonums.
    fn double_in(&mut self, word: ir::Value) -> ir::Value;
    /// The word for a double. If that lacks the tag of flonums, the double needs a box instead.
    fn word_for(&mut self, double: ir::Value) -> ir::Value;
}

impl Words for Builder {
    fn with(&mut self, op: BinaryOp, left: ir::Value, right: usize) -> ir::Value {
        self.binary_with(op, left, right as i64)
    }

    fn equals(&mut self, left: ir::Value, right: usize) -> ir::Value {
        self.compare_with(Condition::Equal, left, right as i64)
    }

    fn has_tag(&mut self, word: ir::Value, tag: usize) -> ir::Value {
        let untagged = self.offset(word, -(tag as i64));
        let bits = self.with(BinaryOp::And, untagged, layout::TAG_MASK);
        self.equals(bits, 0)
    }

    fn continue_if(&mut self, condition: ir::Value, other: Block, is_cold: bool) {
        let next = self.function.add_block();
        let mut edges: [ir::Edge; 2] = [next.into(), other.into()];
        edges[1].cold = is_cold;
        self.terminate(Terminator::Branch(condition, edges));
        self.block = next;
    }

    fn double_in(&mut self, word: ir::Value) -> ir::Value {
        let biased = self.with(BinaryOp::RotateLeft, word, 64 - layout::FLONUM_ROTATION);
        let bits = self.with(BinaryOp::Sub, biased, layout::FLONUM_BIAS);
        self.unary(UnaryOp::Bitcast, ir::Type::F64, bits)
    }

    fn word_for(&mut self, double: ir::Value) -> ir::Value {
        let bits = self.unary(UnaryOp::Bitcast, ir::Type::I64, double);
        let biased = self.with(BinaryOp::Add, bits, layout::FLONUM_BIAS);
        self.with(BinaryOp::RotateLeft, biased, layout::FLONUM_ROTATION)
    }
}
