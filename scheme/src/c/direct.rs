//! Machine code for a C function that is called often, and that takes and gives only scalars.
//!
//! It checks the commonest kinds of argument and calls C with them in registers. Any other is left
//! to `ms_call_c`, so it never has an error of its own. The function gets it as a native procedure,
//! and the native tier may also write it in line, for as long as C has no callback.

use std::mem::offset_of;
use std::ptr;
use std::sync::Arc;

use mclosure_jit::ir::{
    self, BinaryOp, Block, Builder, Condition, Param, Signature, Terminator, UnaryOp,
};

use super::call::{Function, TARGET};
use super::pointer::{ADDRESS, CONSTANT, OWNER, TARGET_TYPE};
use super::stubs::{self, constant};
use super::text;
use super::types::{Kind, Ty, Type};
use crate::heap::Value;
use crate::heap::layout::{self, Kind::Bytevector, Kind::Record, REGISTER_SLOTS, TAG_OBJECT};
use crate::machine::Registers;
use crate::machine::code::{Code, Finish, InLine, Passing, Words, Written, field};
use crate::machine::evaluator::{ms_call_c, ms_return_from_c};

const WORD: ir::Type = ir::Type::I64;

struct Direct<'a> {
    function: &'a Function,
    ir: &'a mut Builder,
    /// Where an argument or a result that is not of a common kind goes.
    general: Block,
}

/// Gives a function such code, if it can have it.
pub(super) fn install(function: &'static Function) {
    let ty = function.ty;
    let is_scalar = |ty: Ty| match *ty.kind() {
        Kind::Void | Kind::Boolean | Kind::Value => true,
        Kind::Integer { .. } | Kind::Float(_) => ty.size <= Some(8),
        Kind::Pointer { to, .. } => to.as_function().is_none(),
        _ => false,
    };
    let is_simple = (ty.parameters.iter().map(|it| it.0).chain([ty.result])).all(is_scalar)
        && function.arity.passing == Passing::Fixed
        && !ty.is_closure()
        && !function.prints.get();
    if is_simple && let Ok(address) = stubs::install(function.bridge, procedure(function)) {
        let code = Code::of(function.code.get());
        code.enter_natively(address);
        if function.declared.address.is_some() {
            _ = code.in_line.set(function);
        }
    }
}

fn words(count: usize) -> Signature {
    Signature::new(&vec![WORD; count], Some(WORD))
}

fn procedure(function: &Function) -> ir::Function {
    let count = 1 + REGISTER_SLOTS.min(function.arity.slots());
    let mut builder = Builder::new(ir::Function::new(words(count)));
    let ir = &mut builder;
    let (received, other) = (ir.function.params().to_vec(), ir.function.add_block());
    let mut this = Direct {
        function,
        ir,
        general: other,
    };
    let target = this.declared_target().unwrap_or_else(|| {
        let held = (this.ir).load(
            WORD,
            received[1],
            field(layout::TAG_PROCEDURE, 1 + TARGET as i64),
        );
        this.fixnum(held)
    });
    let argument = |index: usize| {
        received.get(2 + index).copied().unwrap_or_else(|| {
            let (registers, offset) = this.register(offset_of!(Registers, arguments));
            let buffer = this.ir.load(WORD, registers, offset);
            this.ir.load(WORD, buffer, 8 * (1 + index) as i64)
        })
    };
    let arguments = Vec::from_iter((0..function.ty.parameters.len()).map(argument));
    let operands = this.operands(target, &arguments);

    let site = constant(this.ir, function.site);
    this.set_register(offset_of!(Registers, frames), received[0]);
    this.set_register(offset_of!(Registers, c_site), site);
    let (result, finish) = this.call(&operands);
    // A callback may have left the older frames to be captured, or the profiler want to see them.
    let (registers, offset) = this.register(offset_of!(Registers, capture_wanted));
    let flag = this.ir.offset(registers, offset);
    let byte = ir::Access {
        bytes: 1,
        ..ir::Access::of(WORD)
    };
    let wanted = this.ir.push(ir::Op::Load(byte), Some(WORD), &[flag]);
    let requests = (this.ir).load(WORD, registers, offset_of!(Registers, interrupted) as i64);
    let wanted = this.ir.binary(BinaryOp::Or, wanted, requests);
    let is_quiet = this.ir.equals(wanted, 0);
    this.require(is_quiet);
    let value = this.immediate(result);
    this.save_errno();
    let none = this.ir.int(WORD, 0);
    this.set_register(offset_of!(Registers, c_site), none);
    this.ir.return_value(Some(value));

    this.ir.block = finish.block;
    this.tail_call(finish.function, &[&received[..1], &finish.words].concat());
    this.ir.block = other;
    let general = constant(this.ir, ms_call_c as *const ());
    this.tail_call(general, &received);
    builder.function
}

impl InLine for Function {
    fn is_likely(&self) -> bool {
        self.bridge.callbacks.get() == 0 && !self.prints.get()
    }

    fn takes_double(&self, index: usize) -> bool {
        matches!(self.ty.parameters[index].0.kind(), Kind::Float(_))
    }

    fn may_finish_elsewhere(&self) -> bool {
        let ty = self.ty.result;
        ty.size == Some(8) && matches!(ty.kind(), Kind::Integer { .. } | Kind::Pointer { .. })
    }

    fn write(&self, ir: &mut Builder, arguments: &[ir::Value], other: Block) -> Written {
        let mut this = Direct {
            function: self,
            ir,
            general: other,
        };
        this.require_no_callback();
        let target = this.declared_target().expect("`install` has looked");
        let operands = this.operands(target, arguments);
        let (result, finish) = this.call(&operands);
        let result = match self.ty.result.kind() {
            Kind::Float(_) => this.number(result),
            _ => this.immediate(result),
        };
        this.save_errno();
        let finish = self.may_finish_elsewhere().then_some(finish);
        Written { result, finish }
    }
}

impl Direct<'_> {
    fn declared_target(&mut self) -> Option<ir::Value> {
        let address = self.function.declared.address?;
        Some(self.ir.int(WORD, address as i64))
    }

    fn signature(&self) -> Signature {
        let signature = self.function.ty.signature();
        signature.ok().cloned().expect("a function has one")
    }

    /// The target, and then the arguments as C has them.
    fn operands(&mut self, target: ir::Value, arguments: &[ir::Value]) -> Vec<ir::Value> {
        let mut operands = vec![target];
        for (index, (&word, param)) in arguments.iter().zip(self.signature().params).enumerate() {
            let argument = self.argument(index, word);
            operands.push(match param {
                Param::Scalar(ir::Type::I32) => {
                    self.ir.unary(UnaryOp::Truncate, ir::Type::I32, argument)
                }
                _ => argument,
            });
        }
        operands
    }

    fn register(&mut self, offset: usize) -> (ir::Value, i64) {
        let registers = constant(self.ir, self.function.bridge.registers);
        (registers, offset as i64)
    }

    fn set_register(&mut self, offset: usize, value: ir::Value) {
        let (registers, offset) = self.register(offset);
        self.ir.store(registers, offset, value);
    }

    fn read<T>(&mut self, address: *const T) -> ir::Value {
        let address = constant(self.ir, address);
        self.ir.load(WORD, address, 0)
    }

    fn tail_call(&mut self, function: ir::Value, arguments: &[ir::Value]) {
        let operands = [&[function], arguments].concat();
        let call = Arc::new(words(arguments.len()).into());
        (self.ir).terminate(Terminator::TailCall(call, operands.into()));
    }

    /// Goes on in a new block if `condition` holds, and otherwise to `other`.
    fn continue_if(&mut self, condition: ir::Value, other: Block) {
        self.ir.continue_if(condition, other, other == self.general);
    }

    fn require(&mut self, condition: ir::Value) {
        self.continue_if(condition, self.general);
    }

    fn fixnum(&mut self, word: ir::Value) -> ir::Value {
        let is_fixnum = self.ir.has_tag(word, layout::TAG_FIXNUM);
        self.require(is_fixnum);
        self.ir.with(BinaryOp::ShiftRight, word, layout::TAG_BITS)
    }

    /// A number as C has it. An integer is a word as yet.
    fn argument(&mut self, index: usize, word: ir::Value) -> ir::Value {
        let ty = self.function.ty.parameters[index].0;
        match *ty.kind() {
            Kind::Integer { is_signed, .. } => {
                let (n, width) = (self.fixnum(word), 8 * ty.size.unwrap_or(8));
                let fits = match (width, is_signed) {
                    (64, true) => return n,
                    (64, false) => self.ir.compare_with(Condition::GreaterEqual, n, 0),
                    _ => {
                        let raised = self.ir.offset(n, i64::from(is_signed) << (width - 1));
                        let excess = self.ir.with(BinaryOp::ShiftRight, raised, width);
                        self.ir.equals(excess, 0)
                    }
                };
                self.require(fits);
                n
            }
            Kind::Boolean => {
                let others = self
                    .ir
                    .with(BinaryOp::And, word, !(layout::TRUE ^ layout::FALSE));
                let is_boolean = self.ir.equals(others, layout::FALSE);
                self.require(is_boolean);
                let bit = (layout::TRUE ^ layout::FALSE).trailing_zeros();
                self.ir.with(BinaryOp::ShiftRight, word, bit as usize)
            }
            Kind::Float(ir::Type::F32) => {
                let double = self.double(word);
                self.ir.unary(UnaryOp::ConvertFloat, ir::Type::F32, double)
            }
            Kind::Float(_) => self.double(word),
            Kind::Pointer { to, is_const } => {
                if self.function.refuses_null(index) {
                    let is_given =
                        (self.ir).compare_with(Condition::NotEqual, word, layout::FALSE as i64);
                    self.require(is_given);
                }
                self.address(index, (to, is_const), word)
            }
            _ => word,
        }
    }

    fn double(&mut self, word: ir::Value) -> ir::Value {
        if self.ir.function.type_of(word) == ir::Type::F64 {
            return word;
        }
        let [exact, done] = [(); 2].map(|()| self.ir.function.add_block());
        let double = self.ir.function.add_param(done, ir::Type::F64);
        let is_unboxed = self.ir.has_tag(word, layout::TAG_FLONUM);
        self.continue_if(is_unboxed, exact);
        let unboxed = self.ir.double_in(word);
        self.ir.jump(done, &[unboxed]);

        self.ir.block = exact;
        let n = self.fixnum(word);
        let converted = self.ir.unary(UnaryOp::FromSigned, ir::Type::F64, n);
        self.ir.jump(done, &[converted]);
        self.ir.block = done;
        double
    }

    fn require_no_callback(&mut self) {
        let callbacks = self.read(self.function.bridge.callbacks.as_ptr());
        let has_none = self.ir.equals(callbacks, 0);
        self.require(has_none);
    }

    /// Memory that Scheme owns needs no loan if nothing can collect, and no result can point into it.
    fn require_no_loan(&mut self) {
        match self.function.ty.result.kind() {
            Kind::Pointer { to, .. } if !to.is_char() => {
                let never = self.ir.int(ir::Type::I32, 0);
                self.require(never);
            }
            _ => self.require_no_callback(),
        }
    }

    /// Copies a string to room of this parameter's own. With no callbacks, only one call is using it.
    fn text(&mut self, index: usize, word: ir::Value) -> ir::Value {
        self.require_no_loan();
        let mut rooms = self.function.rooms.borrow_mut();
        let room = *(rooms.entry(index)).or_insert_with(|| Box::into_raw(Box::new([0; _])));
        let operands = [
            constant(self.ir, text::copy_to as *const ()),
            self.register(0).0,
            word,
            constant(self.ir, room),
        ];
        let is_copied = (self.ir).call(Signature::new(&[WORD; 3], Some(ir::Type::I32)), &operands);
        self.require(is_copied);
        operands[3]
    }

    fn address(&mut self, index: usize, (to, is_const): (Ty, bool), word: ir::Value) -> ir::Value {
        let [null, record, own, done] = [(); 4].map(|()| self.ir.function.add_block());
        let address = self.ir.function.add_param(done, WORD);
        let is_object = self.ir.has_tag(word, TAG_OBJECT);
        self.continue_if(is_object, null);
        let header = self.ir.load(WORD, word, -(TAG_OBJECT as i64));
        let kind = self.ir.with(BinaryOp::And, header, 0xff);
        let is_bytevector = self.ir.equals(kind, Bytevector.tag());
        self.continue_if(is_bytevector, record);
        if !to.is_void() {
            let length = self
                .ir
                .with(BinaryOp::ShiftRight, header, layout::LENGTH_SHIFT);
            let least = to.size.map_or(i64::MAX, |size| size as i64);
            let is_enough = self.ir.compare_with(Condition::GreaterEqual, length, least);
            self.require(is_enough);
        }
        self.require_no_loan();
        let bytes = self.ir.offset(word, field(TAG_OBJECT, 0));
        self.ir.jump(done, &[bytes]);

        self.ir.block = null;
        let is_false = self.ir.equals(word, layout::FALSE);
        self.require(is_false);
        let zero = self.ir.int(WORD, 0);
        self.ir.jump(done, &[zero]);

        self.ir.block = record;
        if is_const && to.is_char() {
            let other = self.ir.function.add_block();
            let is_string = self.ir.equals(kind, layout::Kind::String.tag());
            self.continue_if(is_string, other);
            let copy = self.text(index, word);
            self.ir.jump(done, &[copy]);
            self.ir.block = other;
        }
        let is_record = self.ir.equals(kind, Record.tag());
        self.require(is_record);
        let wanted = self.read(self.function.bridge.pointer_type.as_ptr());
        let record_type = self.ir.load(WORD, word, field(TAG_OBJECT, 0));
        let is_pointer = self.ir.compare(Condition::Equal, record_type, wanted);
        self.require(is_pointer);
        let [held, target, owner] = [ADDRESS, TARGET_TYPE, OWNER].map(|index| {
            self.ir
                .load(WORD, word, field(TAG_OBJECT, 1 + index as i64))
        });
        if !to.is_void() {
            let target = self.ir.with(BinaryOp::And, target, !CONSTANT);
            let class = self.ir.load(WORD, target, offset_of!(Type, class) as i64);
            let is_same = self.ir.equals(class, to.class.get() as usize);
            self.require(is_same);
        }
        let held = self.fixnum(held);
        let is_unowned = self.ir.equals(owner, layout::FALSE);
        // An object of Scheme's may have to keep the copy of a string.
        let has_text = (self.function.ty.parameters.iter()).any(|it| it.0.takes_text());
        if has_text && to.can_be_given_pointers(is_const) {
            self.require(is_unowned);
        }
        self.continue_if(is_unowned, own);
        self.ir.jump(done, &[held]);

        self.ir.block = own;
        let is_pair = self.ir.has_tag(owner, layout::TAG_PAIR);
        self.require(is_pair);
        let block = self.ir.load(WORD, owner, -(layout::TAG_PAIR as i64));
        let is_live = (self.ir).compare_with(Condition::NotEqual, block, layout::FALSE as i64);
        self.require(is_live);
        self.require_no_loan();
        self.ir.jump(done, &[held]);
        self.ir.block = done;
        address
    }

    /// Makes the call. It gives the result, with an integer extended to a word, and the way to have Rust
    /// convert that, which is the general one from here on.
    fn call(&mut self, operands: &[ir::Value]) -> (ir::Value, Finish) {
        let (ty, signature) = (self.function.ty.result, self.signature());
        let errno = constant(self.ir, self.function.bridge.errno_place);
        let zero = self.ir.int(ir::Type::I32, 0);
        self.ir.store(errno, 0, zero);
        let (held, result) = (signature.result, self.ir.call(signature, operands));
        let result = match held {
            None => self.ir.int(WORD, 0),
            Some(ir::Type::I32) => {
                let bytes = ty.size.unwrap_or(4) as u8;
                let extend = match ty.kind() {
                    Kind::Integer {
                        is_signed: true, ..
                    } => UnaryOp::SignExtend(bytes),
                    _ => UnaryOp::ZeroExtend(bytes),
                };
                self.ir.unary(extend, WORD, result)
            }
            Some(_) => result,
        };
        // The result as it would lie in a block.
        let bits = match held {
            Some(ir::Type::F64) => self.ir.unary(UnaryOp::Bitcast, WORD, result),
            Some(ir::Type::F32) => {
                let bits = self.ir.unary(UnaryOp::Bitcast, ir::Type::I32, result);
                self.ir.unary(UnaryOp::ZeroExtend(4), WORD, bits)
            }
            _ => result,
        };
        self.general = self.ir.function.add_block();
        let function = constant(self.ir, ptr::from_ref(self.function));
        let finish = Finish {
            block: self.general,
            function: constant(self.ir, ms_return_from_c as *const ()),
            words: [self.register(0).0, function, bits],
        };
        (result, finish)
    }

    fn save_errno(&mut self) {
        let bridge = self.function.bridge;
        let [errno, saved] = [bridge.errno_place, bridge.errno.as_ptr()];
        let [errno, saved] = [errno, saved].map(|address| constant(self.ir, address));
        let errno = self.ir.load(ir::Type::I32, errno, 0);
        self.ir.store(saved, 0, errno);
    }

    /// A floating result as a double. A NaN becomes the only one that values may hold.
    fn number(&mut self, result: ir::Value) -> ir::Value {
        let double = match self.ir.function.type_of(result) {
            ir::Type::F64 => result,
            _ => self.ir.unary(UnaryOp::ConvertFloat, ir::Type::F64, result),
        };
        let [other, done] = [(); 2].map(|()| self.ir.function.add_block());
        let number = self.ir.function.add_param(done, ir::Type::F64);
        let is_number = self.ir.compare(Condition::Equal, double, double);
        self.ir.continue_if(is_number, other, true);
        self.ir.jump(done, &[double]);
        self.ir.block = other;
        let bits = self
            .ir
            .int(WORD, Value::with_one_nan(f64::NAN).to_bits() as i64);
        let nan = self.ir.unary(UnaryOp::Bitcast, ir::Type::F64, bits);
        self.ir.jump(done, &[nan]);
        self.ir.block = done;
        number
    }

    /// The value for a result, if that needs no room in the heap.
    fn immediate(&mut self, bits: ir::Value) -> ir::Value {
        let ty = self.function.ty.result;
        match *ty.kind() {
            Kind::Integer { is_signed, .. } => {
                if ty.size == Some(8) {
                    let raised = self.ir.offset(bits, i64::from(is_signed) << 60);
                    let width = 60 + usize::from(is_signed);
                    let excess = self.ir.with(BinaryOp::ShiftRight, raised, width);
                    let fits = self.ir.equals(excess, 0);
                    self.require(fits);
                }
                self.ir.with(BinaryOp::ShiftLeft, bits, layout::TAG_BITS)
            }
            Kind::Boolean => {
                let [yes, no] =
                    [layout::TRUE, layout::FALSE].map(|it| self.ir.int(WORD, it as i64));
                self.ir.select(bits, yes, no)
            }
            Kind::Float(_) => {
                let double = self.number(bits);
                let unboxed = self.ir.word_for(double);
                let fits = self.ir.has_tag(unboxed, layout::TAG_FLONUM);
                self.require(fits);
                unboxed
            }
            Kind::Pointer { .. } => {
                let is_null = self.ir.equals(bits, 0);
                self.require(is_null);
                self.ir.int(WORD, layout::FALSE as i64)
            }
            Kind::Value => bits,
            _ => self.ir.int(WORD, layout::UNSPECIFIED as i64),
        }
    }
}
