//! The instructions of `codegen/one_pass/`.

use dynasmrt::DynasmApi;

use super::encode::{self, Alu, Flags, Second, Shift, Transfer};
use super::flags::integer_flags;
use super::{Aarch64, Emitter, SCRATCH, ZERO, a64, sized};
use crate::codegen::{Form, Instruction, OnePass, Test};
use crate::ir::{BinaryOp, Overflow};
use crate::object::Reference;

const SECOND_SCRATCH: u8 = SCRATCH + 1;

impl OnePass for Aarch64 {
    const REGISTERS: &'static [u8] = &[9, 10, 11, 12, 13, 14, 18, 8, 7, 6, 5, 4, 3, 2, 1, 0];
    const SCRATCH: u8 = SECOND_SCRATCH;

    fn constant(e: &mut Emitter, result: u8, bits: i64) {
        e.load_constant(true, result, bits);
    }

    fn address(e: &mut Emitter, result: u8, reference: Reference) {
        e.near_address(result, reference);
    }

    fn compute(e: &mut Emitter, it: Instruction<u8>, d: u8) {
        let wide = it.wide;
        match it.form {
            Form::Load(access, offset) => {
                let transfer = match access.signed {
                    true => Transfer::signed_load(wide, access.bytes),
                    false => Transfer::load(false, access.bytes),
                };
                reach(e, transfer, d, it.first, offset);
            }
            Form::Store(bytes, offset) => {
                let value = second_register(e, it);
                reach(e, Transfer::store(false, bytes), value, it.first, offset);
            }
            Form::Extend(bytes, signed) => {
                let a = it.left();
                match (bytes, signed) {
                    (1, true) => sized!(e, wide; sxtb R(d), W(a)),
                    (2, true) => sized!(e, wide; sxth R(d), W(a)),
                    (_, true) => a64!(e; sxtw X(d), W(a)),
                    (1, false) => a64!(e; uxtb W(d), W(a)),
                    (2, false) => a64!(e; uxth W(d), W(a)),
                    (_, false) => a64!(e; mov W(d), W(a)),
                }
            }
            Form::Binary(op) => binary(e, op, it, d),
            _ => unreachable!("it is a test"),
        }
    }

    fn test(e: &mut Emitter, mut it: Instruction<u8>) -> Test {
        let (op, flags) = match it.form {
            Form::Compare(condition) => (Alu::Subs, integer_flags(condition)),
            Form::Bits { addend, are_clear } => {
                if addend != 0 {
                    e.add_offset(SCRATCH, it.left(), addend.into());
                    it.first = Some(SCRATCH);
                }
                let equal = Flags::EQUAL;
                (Alu::Ands, if are_clear { equal } else { equal.negated() })
            }
            Form::Overflows(Overflow::Add) => (Alu::Adds, Flags::OVERFLOW),
            Form::Overflows(Overflow::Sub) => (Alu::Subs, Flags::OVERFLOW),
            Form::Overflows(_) => {
                // The product fits if its upper half is only the sign of its lower.
                let (a, b) = (it.left(), second_register(e, it));
                if it.wide {
                    a64!(e; mul x16, X(a), X(b); smulh x17, X(a), X(b));
                    let sign = Second::Shifted(SCRATCH, Shift::Right, 63);
                    e.alu(Alu::Subs, true, ZERO, SECOND_SCRATCH, sign);
                } else {
                    a64!(e; smull x16, W(a), W(b); sxtw x17, w16; cmp x16, x17);
                }
                return encode::if_flags(Flags::EQUAL.negated());
            }
            _ => unreachable!("it is no test"),
        };
        alu(e, op, it, ZERO);
        encode::if_flags(flags)
    }

    fn call(e: &mut Emitter, callee: Option<Reference>, is_tail: bool) {
        match callee {
            Some(symbol) => e.call_symbol(is_tail, symbol),
            // A marked entry takes jumps only by x16 or x17.
            None if is_tail => a64!(e; mov x17, x9; br x17),
            None => a64!(e; blr x9),
        }
    }

    fn leave(e: &mut Emitter) {
        a64!(e; ret);
    }

    fn trap(e: &mut Emitter) {
        a64!(e; brk 1000);
    }
}

fn second_register(e: &mut Emitter, it: Instruction<u8>) -> u8 {
    it.second.unwrap_or_else(|| {
        e.load_constant(true, SECOND_SCRATCH, it.immediate.into());
        SECOND_SCRATCH
    })
}

/// A load or a store at an offset from `base`, or else at that address.
fn reach(e: &mut Emitter, transfer: Transfer, register: u8, base: Option<u8>, offset: i32) {
    match base {
        Some(base) => e.access(transfer, register, base, offset.into()),
        None => {
            e.load_constant(true, SCRATCH, offset.into());
            e.access(transfer, register, SCRATCH, 0);
        }
    }
}

fn alu(e: &mut Emitter, op: Alu, it: Instruction<u8>, result: u8) {
    let immediate = Second::immediate(op, it.wide, it.immediate.into());
    let second = immediate.filter(|_| it.second.is_none());
    let second = second.unwrap_or_else(|| Second::register(second_register(e, it)));
    e.alu(op, it.wide, result, it.left(), second);
}

fn binary(e: &mut Emitter, op: BinaryOp, it: Instruction<u8>, d: u8) {
    let (wide, a) = (it.wide, it.left());
    let b = match op {
        // The first operand may be the stack pointer.
        BinaryOp::Add if wide && it.second.is_none() => {
            return e.add_offset(d, a, it.immediate.into());
        }
        BinaryOp::Add => return alu(e, Alu::Add, it, d),
        BinaryOp::Sub => return alu(e, Alu::Sub, it, d),
        BinaryOp::And => return alu(e, Alu::And, it, d),
        BinaryOp::Or => return alu(e, Alu::Orr, it, d),
        BinaryOp::Xor => return alu(e, Alu::Eor, it, d),
        _ => second_register(e, it),
    };
    match op {
        BinaryOp::Mul => sized!(e, wide; mul R(d), R(a), R(b)),
        BinaryOp::Div => sized!(e, wide; sdiv R(d), R(a), R(b)),
        BinaryOp::Rem => sized!(e, wide; sdiv R(16), R(a), R(b); msub R(d), R(16), R(b), R(a)),
        BinaryOp::ShiftLeft => sized!(e, wide; lslv R(d), R(a), R(b)),
        BinaryOp::ShiftRight => sized!(e, wide; asrv R(d), R(a), R(b)),
        BinaryOp::UnsignedShiftRight => sized!(e, wide; lsrv R(d), R(a), R(b)),
        _ => sized!(e, wide; neg w16, W(b); rorv R(d), R(a), R(16)),
    }
}
