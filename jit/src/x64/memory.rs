//! Addresses, loads, stores and atomic operations.

use dynasmrt::DynasmApi;
use object::elf;

use super::encode::{Alu, LEA, MOV_FROM_RM, MOV_TO_RM, MOVUPS_FROM_RM, MOVUPS_TO_RM, PLAIN, Rm};
use super::float::scalar;
use super::integer::alu_for;
use super::operand::Operand;
use super::{Emitter, RAX, Selector, x64};
use crate::abi::integer_register;
use crate::codegen::{CallSite, Integers, LARGEST_SYMBOL_OFFSET, Memory, Storage};
use crate::ir::{Access, AtomicOp, Op, SymbolId, TlsModel, Type, Value};
use crate::object::Reference;

const LOCK: u8 = 0xf0;
const MOVAPS: u32 = 0x0f_28;

impl Memory for Selector<'_, '_> {
    fn address_constant(&mut self, result: Value, constant: Value, offset: i64) {
        let Op::Symbol(symbol, addend) = *self.op(constant) else {
            let address = self.based(constant, None, offset);
            return self.load_address(result, address);
        };
        let (near, reference) = (self.symbols.is_near(symbol), Reference::to(symbol));
        if near && addend.unsigned_abs() < LARGEST_SYMBOL_OFFSET {
            return self.load_address(result, Operand::Near(reference.plus(addend)));
        }
        let base = if addend == 0 {
            result
        } else {
            self.fresh(Type::I64)
        };
        let register = self.write(base);
        self.emit(move |e| match near {
            true => e.op_on(8, LEA, register, Operand::Near(reference)),
            false => e.op(
                8,
                MOV_FROM_RM,
                e.register(register),
                Rm::Relative(elf::R_X86_64_REX_GOTPCRELX, reference),
            ),
        });
        if addend == 0 {
            return;
        }
        if let Ok(offset) = i32::try_from(addend) {
            let address = self.based(base, None, offset.into());
            self.load_address(result, address);
        } else {
            let far = self.fresh(Type::I64);
            self.integer_constant(far, addend);
            self.two_address(Alu::Add, result, base, far);
        }
    }

    fn thread_local(&mut self, result: Value, symbol: SymbolId) {
        let (model, reference) = (self.symbols.tls_model(symbol), Reference::to(symbol));
        if model == TlsModel::Dynamic {
            let callee = Reference::to(self.symbols.library("__tls_get_addr"));
            let mut site = CallSite::default();
            site.results.push((result, integer_register(RAX)));
            self.bind_call(&[], &site, false);
            // The linker recognises exactly these bytes, idle prefixes and all.
            return self.emit(move |e| {
                e.push(0x66);
                e.op(8, LEA, 7, Rm::Relative(elf::R_X86_64_TLSGD, reference));
                e.extend([0x66, 0x66, 0x48]);
                e.call_symbol(false, callee);
            });
        }
        let result = self.write(result);
        self.emit(move |e| {
            let result = e.register(result);
            e.load_thread_word(result, 0);
            if model == TlsModel::InitialExec {
                e.alu(
                    Alu::Add,
                    8,
                    result,
                    Rm::Relative(elf::R_X86_64_GOTTPOFF, reference),
                );
            } else {
                e.op(8, 0x81, Alu::Add as u8, Rm::Register(result));
                e.relocate(elf::R_X86_64_TPOFF32, reference);
                e.push_i32(0);
            }
        });
    }

    fn thread_pointer(&mut self, result: Value) {
        let result = self.write(result);
        self.emit(move |e| e.load_thread_word(e.register(result), 0));
    }

    fn stack_guard(&mut self, result: Value) {
        let result = self.write(result);
        self.emit(move |e| e.load_thread_word(e.register(result), 0x28));
    }

    fn load(&mut self, result: Value, access: Access, address: Value) {
        let (ty, size) = (self.ty(result), self.size(result));
        let (source, result) = (self.memory(address), self.write(result));
        self.emit(move |e| {
            let (source, result) = (e.resolve(source), e.register(result));
            if ty.is_float() {
                e.op(PLAIN, scalar(ty, MOVUPS_FROM_RM), result, source);
            } else {
                e.extend_into(size, result, source, access.bytes, access.signed);
            }
        });
    }

    fn store(&mut self, access: Access, address: Value, value: Value) {
        let (size, value) = (access.bytes, self.low_bytes(value, access.bytes));
        let ty = self.ty(value);
        let immediate = match *self.op(value) {
            Op::Const(bits) if size <= 4 => Some(bits as i32),
            Op::Const(bits) if size == 8 => i32::try_from(bits).ok(),
            _ => None,
        };
        if let Some(immediate) = immediate {
            let destination = self.memory(address);
            self.emit(move |e| {
                let destination = e.resolve(destination);
                e.sized_op_with(size, 0xc7, 0, destination, immediate);
            });
        } else if let Some((op, operand)) = self.as_update(access, address, value) {
            self.update_memory(op, size, address, operand);
        } else {
            let (value, destination) = (self.read(value), self.memory(address));
            self.emit(move |e| {
                let (value, destination) = (e.register(value), e.resolve(destination));
                if ty.is_float() {
                    e.op(PLAIN, scalar(ty, MOVUPS_TO_RM), value, destination);
                } else {
                    e.sized_op(size, MOV_TO_RM, value, destination);
                }
            });
        }
    }

    fn atomic(&mut self, op: AtomicOp, bytes: u8, result: Value, args: &[Value]) {
        if op == AtomicOp::Load {
            let access = Access {
                bytes,
                ..Access::of(self.ty(result))
            };
            return self.load(result, access, args[0]);
        }
        let (size, place) = (self.size(result), self.memory(args[0]));
        let (operand, old) = if op == AtomicOp::CompareSwap {
            let rax = integer_register(RAX);
            self.read_from(args[1], rax);
            (self.read(args[2]), self.write_to(result, rax))
        } else {
            let both = self.update(result, args[1]);
            (both, both)
        };
        self.emit(move |e| {
            let opcode = match op {
                AtomicOp::Add => 0x0f_c1,
                AtomicOp::CompareSwap => 0x0f_b1,
                _ => 0x87,
            };
            if op != AtomicOp::Swap {
                e.push(LOCK);
            }
            let place = e.resolve(place);
            e.sized_op(bytes, opcode, e.register(operand), place);
            if bytes < size {
                e.extend_into(size, e.register(old), e.direct(old), bytes, false);
            }
        });
    }

    fn fence(&mut self) {
        self.emit(|e| x64!(e; mfence));
    }
}

impl Selector<'_, '_> {
    /// The operation and its other operand, if `value` is computed from what is at `address`.
    fn as_update(&self, access: Access, address: Value, value: Value) -> Option<(Alu, Value)> {
        let Op::Binary(op) = *self.op(value) else {
            return None;
        };
        if access.volatile || self.ty(value).is_float() || !self.is_private(value) {
            return None;
        }
        let (op, left, right) = (alu_for(op)?, self.arg(value, 0), self.arg(value, 1));
        let is_old = |operand| self.foldable(operand, access.bytes) == Some(address);
        if is_old(left) {
            Some((op, right))
        } else {
            (op != Alu::Sub && is_old(right)).then_some((op, left))
        }
    }

    fn update_memory(&mut self, op: Alu, size: u8, address: Value, operand: Value) {
        let destination = self.memory(address);
        let operand = self.immediate(operand).ok_or_else(|| self.read(operand));
        self.emit(move |e| {
            let destination = e.resolve(destination);
            match operand {
                Ok(immediate) => e.alu_with(op, size, destination, immediate),
                Err(register) => e.alu_into(op, size, destination, e.register(register)),
            }
        });
    }
}

impl Emitter<'_> {
    pub(super) fn transfer(&mut self, float: bool, from: Storage, to: Storage) {
        let spilled = if self.frame.wide_floats {
            Type::F128
        } else {
            Type::F64
        };
        match (from, to, float) {
            (Storage::Register(from), Storage::Register(to), true) => {
                self.op(PLAIN, MOVAPS, to, Rm::Register(from))
            }
            (_, Storage::Register(to), true) => {
                self.op(PLAIN, scalar(spilled, MOVUPS_FROM_RM), to, from.into())
            }
            (_, Storage::Register(to), false) => self.op(8, MOV_FROM_RM, to, from.into()),
            (Storage::Register(from), _, true) => {
                self.op(PLAIN, scalar(spilled, MOVUPS_TO_RM), from, to.into())
            }
            (Storage::Register(from), _, false) => self.op(8, MOV_TO_RM, from, to.into()),
            _ => unreachable!("the allocator does not move from memory to memory"),
        }
    }

    /// Loads from the thread's control block, which starts with its own address.
    fn load_thread_word(&mut self, result: u8, offset: i32) {
        self.push(0x64); // fs:
        let word = Rm::Memory {
            base: None,
            index: None,
            offset,
        };
        self.op(8, MOV_FROM_RM, result, word);
    }
}
