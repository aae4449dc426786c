//! Floating point: SSE2 for `F32` and `F64`, and the x87 for `F80`.
//!
//! An `F80` lives in a vector register like any other float. For each operation it goes through
//! the red zone below the stack pointer to the x87's stack, which is otherwise empty.

use dynasmrt::DynasmApi;

use super::encode::{MOV_FROM_RM, MOV_TO_RM, MOVUPS_FROM_RM, MOVUPS_TO_RM, PLAIN, Rm};
use super::flags::{ABOVE, ABOVE_EQUAL, FLOAT_EQUAL, FLOAT_UNEQUAL};
use super::operand::Operand;
use super::{Emitter, RSP, Selector, x64};
use crate::codegen::{Floats, Handle, Test};
use crate::ir::{BinaryOp, Condition, Type, UnaryOp, Value};

const ANDPS: u32 = 0x0f_54;
const XORPS: u32 = 0x0f_57;

/// The form of an SSE instruction for one float of this type.
pub(super) fn scalar(ty: Type, opcode: u32) -> u32 {
    match ty {
        Type::F32 => 0xf3_00_00 | opcode,
        Type::F64 => 0xf2_00_00 | opcode,
        _ => opcode,
    }
}

/// An operand of the x87: in a register, or at an address from which it can load by itself.
#[derive(Clone, Copy)]
enum X87Source {
    Register(Type, Handle),
    Memory(Type, Operand),
}

impl Floats for Selector<'_, '_> {
    fn float_constant(&mut self, result: Value, bits: i64) {
        let (ty, result) = (self.ty(result), self.write(result));
        self.emit(move |e| match bits {
            0 => e.clear_float(result),
            _ => e.op_on(
                PLAIN,
                scalar(ty, MOVUPS_FROM_RM),
                result,
                Operand::Literal(bits as u64, ty.bytes() as u8),
            ),
        });
    }

    fn float_unary(&mut self, op: UnaryOp, result: Value, value: Value) {
        let (ty, from) = (self.ty(result), self.ty(value));
        if ty == Type::F80 || from == Type::F80 {
            let (value, result) = (self.x87_source(value), self.write(result));
            return self.emit(move |e| {
                e.x87_load(value);
                match op {
                    UnaryOp::Neg => x64!(e; fchs),
                    UnaryOp::Abs => x64!(e; fabs),
                    _ => {}
                }
                e.x87_pop(ty, e.register(result));
            });
        }
        let (size, from_size) = (self.size(result), self.size(value));
        let sign = 1 << (size * 8 - 1);
        match op {
            UnaryOp::Neg | UnaryOp::Abs => {
                let (opcode, mask) = if op == UnaryOp::Neg {
                    (XORPS, sign)
                } else {
                    (ANDPS, sign - 1)
                };
                let result = self.update(result, value);
                self.emit(move |e| e.op_on(PLAIN, opcode, result, Operand::Literal(mask, 16)));
            }
            // These keep the rest of their destination. Working in place, or on a cleared
            // register, spares them a wait for whatever wrote it last.
            UnaryOp::Sqrt | UnaryOp::ConvertFloat => {
                let opcode = scalar(
                    from,
                    if op == UnaryOp::Sqrt {
                        0x0f_51
                    } else {
                        0x0f_5a
                    },
                );
                let result = self.update(result, value);
                self.emit(move |e| {
                    if op == UnaryOp::Sqrt || ty != from {
                        e.op(PLAIN, opcode, e.register(result), e.direct(result));
                    }
                });
            }
            UnaryOp::FromSigned => {
                let (value, result) = (self.source_operand(value), self.write(result));
                self.emit(move |e| {
                    e.clear_float(result);
                    e.op_on(from_size, scalar(ty, 0x0f_2a), result, value);
                });
            }
            UnaryOp::ToSigned => {
                let (value, result) = (self.source_operand(value), self.write(result));
                self.emit(move |e| e.op_on(size, scalar(from, 0x0f_2c), result, value));
            }
            UnaryOp::Bitcast => {
                let (value, result) = (self.read(value), self.write(result));
                self.emit(move |e| match ty.is_float() {
                    true => e.op(size, 0x66_0f_6e, e.register(result), e.direct(value)),
                    false => e.op(size, 0x66_0f_7e, e.register(value), e.direct(result)),
                });
            }
            _ => unreachable!("{op:?} is not legal on floats"),
        }
    }

    fn float_binary(&mut self, op: BinaryOp, result: Value, left: Value, right: Value) {
        let ty = self.ty(result);
        if ty == Type::F80 {
            let (left, right, result) = (
                self.x87_source(left),
                self.x87_source(right),
                self.write(result),
            );
            return self.emit(move |e| {
                e.x87_load(left);
                e.x87_load(right);
                match op {
                    BinaryOp::Add => x64!(e; faddp st1, st0),
                    BinaryOp::Sub => x64!(e; fsubp st1, st0),
                    BinaryOp::Mul => x64!(e; fmulp st1, st0),
                    _ => x64!(e; fdivp st1, st0),
                }
                e.x87_pop(ty, e.register(result));
            });
        }
        let (opcode, (left, right)) = match op {
            BinaryOp::Add => (0x0f_58, self.commute(result, left, right)),
            BinaryOp::Mul => (0x0f_59, self.commute(result, left, right)),
            BinaryOp::Sub => (0x0f_5c, (left, right)),
            _ => (0x0f_5e, (left, right)),
        };
        let (right, result) = (self.source_operand(right), self.update(result, left));
        self.emit(move |e| e.op_on(PLAIN, scalar(ty, opcode), result, right));
    }
}

impl Selector<'_, '_> {
    pub(super) fn compare_floats(
        &mut self,
        condition: Condition,
        left: Value,
        right: Value,
    ) -> Test {
        // A NaN sets the flags as "below" does, so only "above" may be asked.
        let test = match condition {
            Condition::Equal => FLOAT_EQUAL,
            Condition::NotEqual => FLOAT_UNEQUAL,
            Condition::Greater => ABOVE,
            Condition::GreaterEqual => ABOVE_EQUAL,
            _ => return self.compare_floats(condition.swapped(), right, left),
        };
        let ty = self.ty(left);
        if ty == Type::F80 {
            let (left, right) = (self.x87_source(left), self.x87_source(right));
            self.emit(move |e| {
                e.x87_load(right);
                e.x87_load(left);
                x64!(e; fucomip st0, st1; fstp st0);
            });
        } else {
            let opcode = if ty == Type::F32 { 0x0f_2e } else { 0x66_0f_2e }; // ucomiss, ucomisd
            let (left, right) = (self.read(left), self.source_operand(right));
            self.emit(move |e| e.op_on(PLAIN, opcode, left, right));
        }
        test
    }

    fn x87_source(&mut self, value: Value) -> X87Source {
        let ty = self.ty(value);
        match self.foldable(value, self.size(value)) {
            Some(address) => X87Source::Memory(ty, self.memory(address)),
            None => X87Source::Register(ty, self.read(value)),
        }
    }
}

impl Emitter<'_> {
    fn clear_float(&mut self, register: Handle) {
        self.op(PLAIN, XORPS, self.register(register), self.direct(register));
    }

    fn x87_load(&mut self, source: X87Source) {
        match source {
            X87Source::Register(ty, handle) => self.x87_push(ty, self.register(handle)),
            X87Source::Memory(ty, operand) => {
                let place = self.resolve(operand);
                self.x87_push_from(ty, place);
            }
        }
    }

    /// Pushes a register's value, of any type, on the x87's stack.
    pub(super) fn x87_push(&mut self, ty: Type, register: u8) {
        let place = Rm::at(RSP, -16);
        if ty.is_float() {
            self.op(PLAIN, scalar(ty, MOVUPS_TO_RM), register, place);
        } else {
            self.op(8, MOV_TO_RM, register, place);
        }
        self.x87_push_from(ty, place);
    }

    fn x87_push_from(&mut self, ty: Type, place: Rm) {
        let (opcode, extension) = match ty {
            Type::I32 => (0xdb, 0),
            Type::I64 => (0xdf, 5),
            Type::F32 => (0xd9, 0),
            Type::F64 => (0xdd, 0),
            _ => (0xdb, 5),
        };
        self.op(PLAIN, opcode, extension, place);
    }

    /// Pops the x87's stack into a register, as a value of this type.
    pub(super) fn x87_pop(&mut self, ty: Type, register: u8) {
        let e = self;
        match ty {
            Type::F32 => x64!(e; fstp DWORD [rsp - 16]),
            Type::F64 => x64!(e; fstp QWORD [rsp - 16]),
            // The six bytes of padding are cleared, so that equal values have equal bytes.
            Type::F80 | Type::F128 => x64!(e; mov QWORD [rsp - 8], 0; fstp TWORD [rsp - 16]),
            // The rounding mode is "towards zero" for the length of one store.
            Type::I32 | Type::I64 => x64!(e
                ; fnstcw [rsp - 18]
                ; fnstcw [rsp - 20]
                ; or BYTE [rsp - 19], 0x0c
                ; fldcw [rsp - 20]
                ; fistp QWORD [rsp - 16]
                ; fldcw [rsp - 18]
            ),
        }
        let place = Rm::at(RSP, -16);
        if ty.is_float() {
            e.op(PLAIN, scalar(ty, MOVUPS_FROM_RM), register, place);
        } else {
            e.op(ty.bytes() as u8, MOV_FROM_RM, register, place);
        }
    }
}
