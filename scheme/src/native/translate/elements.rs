//! Numbers in bytevectors, of each width and byte order.

use mclosure_jit::ir::{self, BinaryOp, Condition, UnaryOp};

use super::Translator;
use super::values::{Item, Type};
use crate::heap::Value;
use crate::heap::layout::{self, Kind, TAG_BITS, TAG_OBJECT};
use crate::machine::code::{Argument, Element, Words, field};

impl Translator<'_> {
    /// The address of a number in a bytevector, and whether its bytes are in reverse order.
    fn locate(
        &mut self,
        size: usize,
        bytes: u16,
        index: Argument,
        order: Option<&Argument>,
    ) -> Option<(ir::Value, bool)> {
        let is_named = |name| matches!(order, Some(Argument::Place(place)) if place.get().as_symbol().is_some_and(|s| s.is_named(name)));
        let index = self.second(index)?;
        if order.is_some() && !is_named("big") && !is_named("little") {
            return None;
        }
        let object = self.expect(bytes, Type::Kind(Kind::Bytevector.tag()));
        let index = self.expect_fixnum(index);
        if order.is_none() && size > 1 {
            let excess = self.ir.with(BinaryOp::And, index, (size - 1) << TAG_BITS);
            let is_aligned = self.ir.equals(excess, 0);
            self.require(is_aligned);
        }
        // A negative index becomes a very large one, to which the size can still be added.
        let start = self.ir.with(BinaryOp::UnsignedShiftRight, index, TAG_BITS);
        let (end, header) = (
            self.ir.offset(start, size as i64),
            self.load(object, field(TAG_OBJECT, -1)),
        );
        let length = self
            .ir
            .with(BinaryOp::UnsignedShiftRight, header, layout::LENGTH_SHIFT);
        let is_within = self.ir.compare(Condition::BelowEqual, end, length);
        self.require(is_within);
        let address = self.ir.binary(BinaryOp::Add, object, start);
        Some((
            self.ir.offset(address, field(TAG_OBJECT, 0)),
            is_named("big"),
        ))
    }

    /// The low `size` bytes of a word in reverse order, with zeros above them.
    fn reverse_bytes(&mut self, word: ir::Value, size: usize) -> ir::Value {
        let swapped = self.ir.unary(UnaryOp::SwapBytes, ir::Type::I64, word);
        self.ir
            .with(BinaryOp::UnsignedShiftRight, swapped, 64 - 8 * size)
    }

    pub(super) fn load_element(
        &mut self,
        element: Element,
        bytes: u16,
        index: Argument,
        order: Option<&Argument>,
    ) -> Option<Item> {
        let size = element.size();
        let (address, is_reversed) = self.locate(size, bytes, index, order)?;
        let mut bits = self.load_narrow(address, size as u8);
        if is_reversed {
            bits = self.reverse_bytes(bits, size);
        }
        let double = match element {
            Element::Float(4) => {
                let low = self.ir.unary(UnaryOp::Truncate, ir::Type::I32, bits);
                let single = self.ir.unary(UnaryOp::Bitcast, ir::Type::F32, low);
                self.ir.unary(UnaryOp::ConvertFloat, ir::Type::F64, single)
            }
            Element::Float(_) => self.ir.unary(UnaryOp::Bitcast, ir::Type::F64, bits),
            Element::Signed(..8) => {
                let n = (self.ir).unary(UnaryOp::SignExtend(size as u8), ir::Type::I64, bits);
                return Some(self.fixnum(n));
            }
            Element::Unsigned(..8) => return Some(self.fixnum(bits)),
            Element::Signed(_) | Element::Unsigned(_) => {
                self.require_width(
                    bits,
                    64 - TAG_BITS - usize::from(matches!(element, Element::Unsigned(_))),
                    element,
                );
                return Some(self.fixnum(bits));
            }
        };
        self.refuse_nan(double);
        Some(Item::double(double))
    }

    /// The integer must fit in `width` bits, which hold a sign if `element` has one.
    fn require_width(&mut self, n: ir::Value, width: usize, element: Element) {
        let biased = match element {
            Element::Signed(_) => self.ir.offset(n, 1 << (width - 1)),
            _ => n,
        };
        let fits = self.ir.compare_with(Condition::Below, biased, 1 << width);
        self.require(fits);
    }

    pub(super) fn store_element(
        &mut self,
        element: Element,
        bytes: u16,
        index: Argument,
        x: Argument,
        order: Option<&Argument>,
    ) -> Option<Item> {
        let size = element.size();
        let (address, is_reversed) = self.locate(size, bytes, index, order)?;
        let mut bits = match element {
            Element::Float(4) => {
                let double = self.ordinary_double(x)?;
                let single = self.ir.unary(UnaryOp::ConvertFloat, ir::Type::F32, double);
                let low = self.ir.unary(UnaryOp::Bitcast, ir::Type::I32, single);
                self.ir.unary(UnaryOp::ZeroExtend(4), ir::Type::I64, low)
            }
            Element::Float(_) => {
                let double = self.ordinary_double(x)?;
                self.ir.unary(UnaryOp::Bitcast, ir::Type::I64, double)
            }
            Element::Signed(_) | Element::Unsigned(_) => {
                let operand = self.second(x)?;
                let word = self.expect_fixnum(operand);
                let n = self.ir.with(BinaryOp::ShiftRight, word, TAG_BITS);
                self.require_width(n, (8 * size).min(64 - TAG_BITS), element);
                n
            }
        };
        if is_reversed {
            bits = self.reverse_bytes(bits, size);
        }
        self.store_narrow(address, size as u8, bits);
        Some(self.immediate(Value::UNSPECIFIED))
    }
}
