//! Integer constants and arithmetic.

use dynasmrt::DynasmApi;

use super::encode::{Alu, Extension, Second, Shift};
use super::{Selector, a64, sized};
use crate::codegen::{Handle, Integers, Memory};
use crate::ir::{BinaryOp, Op, Type, UnaryOp, Value};

impl Integers for Selector<'_, '_> {
    fn integer_constant(&mut self, result: Value, bits: i64) {
        let (wide, result) = (self.is_wide(result), self.write(result));
        self.emit(move |e| e.load_constant(wide, e.register(result), bits));
    }

    fn unary(&mut self, op: UnaryOp, result: Value, value: Value) {
        let wide = self.is_wide(result);
        if let (UnaryOp::SignExtend(bytes), Some((mut access, address))) =
            (op, self.private_load(value))
            && (access.bytes >= bytes || access.signed)
        {
            (access.bytes, access.signed) = (access.bytes.min(bytes), true);
            return self.load(result, access, address);
        }
        if op == UnaryOp::CountOnes {
            let vector = self.fresh(Type::F64);
            self.on_registers(vector, [value], move |e, d, [a]| {
                sized!(e, wide; fmov F(d), R(a));
                a64!(e; cnt V(d).B8, V(d).B8; addv B(d), V(d).B8);
            });
            return self.on_registers(result, [vector], |e, d, [a]| a64!(e; fmov W(d), S(a)));
        }
        self.on_registers(result, [value], move |e, d, [a]| match op {
            UnaryOp::Neg => sized!(e, wide; neg R(d), R(a)),
            UnaryOp::Not => sized!(e, wide; mvn R(d), R(a)),
            UnaryOp::LeadingZeros => sized!(e, wide; clz R(d), R(a)),
            UnaryOp::TrailingZeros => sized!(e, wide; rbit R(d), R(a); clz R(d), R(d)),
            UnaryOp::SwapBytes => sized!(e, wide; rev R(d), R(a)),
            UnaryOp::SignExtend(1) => sized!(e, wide; sxtb R(d), W(a)),
            UnaryOp::SignExtend(2) => sized!(e, wide; sxth R(d), W(a)),
            UnaryOp::SignExtend(_) => a64!(e; sxtw X(d), W(a)),
            UnaryOp::ZeroExtend(1) => a64!(e; uxtb W(d), W(a)),
            UnaryOp::ZeroExtend(2) => a64!(e; uxth W(d), W(a)),
            UnaryOp::ZeroExtend(_) => a64!(e; mov W(d), W(a)),
            _ => unreachable!("{op:?} is not legal on integers"),
        });
    }

    fn binary(&mut self, op: BinaryOp, result: Value, left: Value, right: Value) {
        use BinaryOp::*;
        let wide = self.is_wide(result);
        let product = |value| self.private_binary(value, Mul);
        match (op, product(left), product(right)) {
            (Add, _, Some((a, b))) => self.multiply_add(false, result, [a, b, left]),
            (Add, Some((a, b)), _) if self.as_int(right).is_none() => {
                self.multiply_add(false, result, [a, b, right])
            }
            (Sub, _, Some((a, b))) => self.multiply_add(true, result, [a, b, left]),
            (Add, ..) => self.alu(Alu::Add, Some(result), left, right),
            (Sub, ..) => self.alu(Alu::Sub, Some(result), left, right),
            (And, ..) => self.and(result, left, right),
            (Or, ..) => self.alu(Alu::Orr, Some(result), left, right),
            (Xor, ..) => self.alu(Alu::Eor, Some(result), left, right),
            (ShiftLeft | ShiftRight | UnsignedShiftRight | RotateLeft, ..) => {
                self.shift(op, result, left, right)
            }
            _ => self.on_registers(result, [left, right], move |e, d, [a, b]| match op {
                Mul => sized!(e, wide; mul R(d), R(a), R(b)),
                Div => sized!(e, wide; sdiv R(d), R(a), R(b)),
                UnsignedDiv => sized!(e, wide; udiv R(d), R(a), R(b)),
                Rem => sized!(e, wide; sdiv R(16), R(a), R(b); msub R(d), R(16), R(b), R(a)),
                UnsignedRem => {
                    sized!(e, wide; udiv R(16), R(a), R(b); msub R(d), R(16), R(b), R(a))
                }
                MulHigh => a64!(e; smulh X(d), X(a), X(b)),
                _ => a64!(e; umulh X(d), X(a), X(b)),
            }),
        }
    }
}

impl Selector<'_, '_> {
    pub(super) fn is_wide(&self, value: Value) -> bool {
        self.ty(value).bytes() == 8
    }

    /// The word of which a private value is the extension; otherwise the value, whole.
    pub(super) fn unextended(&self, value: Value) -> (Value, Extension) {
        match *self.op(value) {
            _ if !self.is_private(value) => (value, Extension::Whole),
            Op::Unary(UnaryOp::SignExtend(4)) => (self.arg(value, 0), Extension::SignedWord),
            Op::Unary(UnaryOp::ZeroExtend(4)) => (self.arg(value, 0), Extension::UnsignedWord),
            _ => (value, Extension::Whole),
        }
    }

    /// A value as a second operand, with as much as possible folded in.
    fn as_second(&self, op: Alu, value: Value) -> Second<Value> {
        let immediate = |constant| Second::immediate(op, self.is_wide(value), constant);
        if let Some(immediate) = self.as_int(value).and_then(immediate) {
            return immediate;
        }
        let (shifted, amount) = self.private_shift(value).unwrap_or((value, 0));
        match self.unextended(shifted) {
            (word, how) if how != Extension::Whole && amount <= 4 && !op.is_logical() => {
                return Second::Extended(word, how, amount);
            }
            _ => {}
        }
        for (op, shift) in [
            (BinaryOp::UnsignedShiftRight, Shift::UnsignedRight),
            (BinaryOp::ShiftRight, Shift::Right),
        ] {
            if let Some((shifted, count)) = self.private_binary(value, op)
                && let Some(amount) = self.shift_count(self.ty(value), count)
            {
                return Second::Shifted(shifted, shift, amount);
            }
        }
        Second::Shifted(shifted, Shift::Left, amount)
    }

    /// Reads both operands, exchanged if that is allowed and folds more.
    fn operands(&mut self, op: Alu, left: Value, right: Value) -> (Handle, Second<Handle>) {
        let is_plain = |second| matches!(second, Second::Shifted(_, Shift::Left, 0));
        let (mut first, mut second) = (left, self.as_second(op, right));
        if !matches!(op, Alu::Sub | Alu::Subs)
            && is_plain(second)
            && !is_plain(self.as_second(op, left))
        {
            (first, second) = (right, self.as_second(op, left));
        }
        (self.read(first), second.map(|value| self.read(value)))
    }

    /// `result = left op right`. Without a result only the flags are kept.
    pub(super) fn alu(&mut self, op: Alu, result: Option<Value>, left: Value, right: Value) {
        let (wide, (first, second)) = (self.is_wide(left), self.operands(op, left, right));
        let result = result.map(|result| self.write(result));
        self.emit(move |e| {
            let result = result.map_or(super::ZERO, |result| e.register(result));
            e.alu(
                op,
                wide,
                result,
                e.register(first),
                second.map(|handle| e.register(handle)),
            );
        });
    }

    /// An instruction whose operands are all registers. `encode` gets the result's first.
    pub(super) fn on_registers<const N: usize>(
        &mut self,
        result: Value,
        inputs: [Value; N],
        encode: impl Fn(&mut super::Emitter, u8, [u8; N]) + 'static,
    ) {
        let (inputs, result) = (inputs.map(|input| self.read(input)), self.write(result));
        self.emit(move |e| {
            let (result, inputs) = (e.register(result), inputs.map(|input| e.register(input)));
            encode(e, result, inputs);
        });
    }

    fn multiply_add(&mut self, subtract: bool, result: Value, inputs: [Value; 3]) {
        let wide = self.is_wide(result);
        self.on_registers(result, inputs, move |e, d, [a, b, c]| match subtract {
            true => sized!(e, wide; msub R(d), R(a), R(b), R(c)),
            false => sized!(e, wide; madd R(d), R(a), R(b), R(c)),
        });
    }

    /// A mask of the low bits of a right shift extracts a field.
    fn and(&mut self, result: Value, left: Value, right: Value) {
        let (ty, wide) = (self.ty(result), self.is_wide(result));
        if let Some(mask @ 1..) = self.as_int(right)
            && mask.trailing_ones() == mask.count_ones()
            && let Some((value, count)) = self.private_binary(left, BinaryOp::UnsignedShiftRight)
            && let Some(low) = self.shift_count(ty, count).map(u32::from)
            && low + mask.count_ones() <= ty.bytes() * 8
        {
            let width = mask.count_ones();
            return self.on_registers(
                result,
                [value],
                move |e, d, [a]| sized!(e, wide; ubfx R(d), R(a), low, width),
            );
        }
        self.alu(Alu::And, Some(result), left, right);
    }

    fn shift(&mut self, op: BinaryOp, result: Value, value: Value, count: Value) {
        let (ty, wide) = (self.ty(result), self.is_wide(result));
        let Some(count) = self.shift_count(ty, count).map(u32::from) else {
            let count = self.low_bytes(count, 1);
            return self.on_registers(result, [value, count], move |e, d, [a, b]| match op {
                BinaryOp::ShiftLeft => sized!(e, wide; lslv R(d), R(a), R(b)),
                BinaryOp::ShiftRight => sized!(e, wide; asrv R(d), R(a), R(b)),
                BinaryOp::UnsignedShiftRight => sized!(e, wide; lsrv R(d), R(a), R(b)),
                _ => sized!(e, wide; neg w16, W(b); rorv R(d), R(a), R(16)),
            });
        };
        let back = count.wrapping_neg() % (ty.bytes() * 8);
        self.on_registers(result, [value], move |e, d, [a]| match op {
            BinaryOp::ShiftLeft => sized!(e, wide; lsl R(d), R(a), count),
            BinaryOp::ShiftRight => sized!(e, wide; asr R(d), R(a), count),
            BinaryOp::UnsignedShiftRight => sized!(e, wide; lsr R(d), R(a), count),
            _ => sized!(e, wide; extr R(d), R(a), R(a), back),
        });
    }
}
