//! The builtins that have an IR operation of their own.

use mclosure_jit::ir::{self, Op, Overflow, Param, Terminator, UnaryOp, Value};

use super::places::Place;
use super::signatures::scalar_type;
use super::wide::Halves;
use super::{Lowerer, Operand};
use crate::typed::{AtomicOp, Builtin, Expr, MemoryOrder, OverflowOp};
use crate::types::Type;

impl<'u> Lowerer<'u, '_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &'u [Expr],
        whole: &Expr,
    ) -> Operand {
        let ty = whole.ty;
        let operands: Vec<Operand> = arguments
            .iter()
            .map(|argument| self.expression(argument))
            .collect();
        let words: Vec<Value> = operands
            .iter()
            .flat_map(|&operand| words(operand))
            .collect();
        let result = scalar_type(self.types.repr(ty));
        let op = match builtin {
            Builtin::Expect { .. } => return operands[0],
            Builtin::VaArg => return self.next_variadic(words[0], ty),
            Builtin::Alloca { align } => return Operand::Scalar(self.alloca(words[0], align)),
            Builtin::Overflow(op) => {
                return Operand::Scalar(self.checked(op, &words, arguments[0].ty));
            }
            Builtin::ObjectSize { is_dynamic } => {
                return Operand::Scalar(self.object_size(words[0], is_dynamic));
            }
            Builtin::SetJump => return Operand::Scalar(self.set_jump(words[0])),
            Builtin::Trap => return self.never_returns(Terminator::Trap),
            Builtin::Unreachable => return self.never_returns(Terminator::Unreachable),
            Builtin::LongJump => return self.never_returns(Terminator::Unwind(words[0])),
            // Frames need not be linked, so, as GCC's manual allows, the callers' are unknown.
            Builtin::FrameAddress(1..) | Builtin::ReturnAddress(1..) => return self.integer(0, ty),
            Builtin::Assembly(index) => {
                self.assembly(index, &words);
                return Operand::Void;
            }
            Builtin::AtomicStore(order) => {
                self.atomic_store(&words, arguments[1].ty, order);
                return Operand::Void;
            }
            Builtin::VaStart if self.pack.is_none() => Op::VaStart,
            Builtin::VaStart | Builtin::Pack | Builtin::PackLength => {
                return self.pack_builtin(builtin, whole);
            }
            Builtin::Barrier | Builtin::Fence(MemoryOrder::Relaxed) => Op::Opaque,
            Builtin::Fence(_) => Op::Fence,
            Builtin::FrameAddress(0) => Op::FrameAddress,
            Builtin::ReturnAddress(0) => Op::ReturnAddress,
            Builtin::ThreadPointer => Op::ThreadPointer,
            Builtin::SaveRegisters => Op::SaveRegisters,
            Builtin::LeadingZeros => Op::Unary(UnaryOp::LeadingZeros),
            Builtin::TrailingZeros => Op::Unary(UnaryOp::TrailingZeros),
            Builtin::PopCount => Op::Unary(UnaryOp::CountOnes),
            Builtin::ByteSwap => Op::Unary(UnaryOp::SwapBytes),
            Builtin::Fabs => Op::Unary(UnaryOp::Abs),
            Builtin::Sqrt => {
                let square = self.pinned(words[0], true);
                let root = self.ir.push(Op::Unary(UnaryOp::Sqrt), result, &[square]);
                return Operand::Scalar(self.pinned(root, true));
            }
            Builtin::Reinterpret => Op::Unary(UnaryOp::Bitcast),
            Builtin::AtomicLoad(_) => self.atomic(ir::AtomicOp::Load, ty),
            Builtin::AtomicModify(AtomicOp::Exchange, _) => self.atomic(ir::AtomicOp::Swap, ty),
            Builtin::AtomicModify(AtomicOp::Add, _) => self.atomic(ir::AtomicOp::Add, ty),
            Builtin::AtomicCompareSwap(_) => self.atomic(ir::AtomicOp::CompareSwap, ty),
        };
        let value = self.ir.push(op, result, &words);
        result.map_or(Operand::Void, |_| {
            Operand::Scalar(self.normalise(value, ty))
        })
    }

    fn never_returns(&mut self, terminator: Terminator) -> Operand {
        self.stop(terminator);
        Operand::Void
    }

    fn next_variadic(&mut self, list: Value, ty: Type) -> Operand {
        match self.symbols.shapes.param(self.types, ty) {
            Param::Scalar(scalar) => {
                let value = self
                    .ir
                    .push(Op::VaArg(Param::Scalar(scalar)), Some(scalar), &[list]);
                Operand::Scalar(self.normalise(value, ty))
            }
            aggregate => {
                let place = self.temporary(ty);
                self.ir
                    .push(Op::VaArg(aggregate), None, &[list, place.address]);
                self.load(place)
            }
        }
    }

    /// Stores the wrapped result through the third word, and tells whether it overflowed.
    fn checked(&mut self, op: OverflowOp, words: &[Value], ty: Type) -> Value {
        let (operation, signed, unsigned) = match op {
            OverflowOp::Add => (ir::BinaryOp::Add, Overflow::Add, Overflow::UnsignedAdd),
            OverflowOp::Sub => (ir::BinaryOp::Sub, Overflow::Sub, Overflow::UnsignedSub),
            OverflowOp::Mul => (ir::BinaryOp::Mul, Overflow::Mul, Overflow::UnsignedMul),
        };
        let test = if self.is_unsigned(ty) {
            unsigned
        } else {
            signed
        };
        let wrapped = self.ir.binary(operation, words[0], words[1]);
        let overflowed = self
            .ir
            .push(Op::Overflows(test), Some(ir::Type::I32), &words[..2]);
        self.ir.store(words[2], 0, wrapped);
        overflowed
    }

    fn set_jump(&mut self, buffer: Value) -> Value {
        let landing = self.checkpoint(buffer);
        let [join] = self.new_blocks();
        for (block, result) in [(self.ir.block, 0), (landing, 1)] {
            self.ir.block = block;
            let result = self.ir.int(ir::Type::I32, result);
            self.ir.jump(join, &[result]);
        }
        self.ir.block = join;
        self.ir.function.add_param(join, ir::Type::I32)
    }

    fn atomic(&self, op: ir::AtomicOp, ty: Type) -> Op {
        Op::Atomic(op, self.types.size_of(ty) as u8)
    }

    fn atomic_store(&mut self, words: &[Value], ty: Type, order: MemoryOrder) {
        if order == MemoryOrder::Relaxed {
            self.store(
                Place::at(words[0], ty.volatile()),
                Operand::Scalar(words[1]),
            );
        } else {
            let old = self.ir.function.type_of(words[1]);
            self.ir
                .push(self.atomic(ir::AtomicOp::Swap, ty), Some(old), words);
        }
    }
}

fn words(operand: Operand) -> Vec<Value> {
    match operand {
        Operand::Void => Vec::new(),
        Operand::Wide(Halves { low, high }) => vec![low, high],
        Operand::Scalar(value) | Operand::Memory(value) => vec![value],
    }
}
