//! Calls, returns, and jumps to computed addresses.

use dynasmrt::DynasmApi;
use object::elf;
use regalloc2::PReg;

use super::encode::BRANCH;
use super::{Aarch64, Emitter, SCRATCH, Selector, a64};
use crate::abi::integer_register;
use crate::codegen::{Arrival, CallSite, Control, Machine};
use crate::ir::{Op, Value};
use crate::object::Reference;

const BRANCH_AND_LINK: u32 = 0x9400_0000;

impl Emitter<'_> {
    /// Before a tail call the frame must have been closed.
    pub(super) fn call_symbol(&mut self, tail: bool, callee: Reference) {
        let (kind, bits) = match tail {
            true => (elf::R_AARCH64_JUMP26, BRANCH),
            false => (elf::R_AARCH64_CALL26, BRANCH_AND_LINK),
        };
        self.relocate(kind, callee);
        self.push_u32(bits);
    }
}

impl Control for Selector<'_, '_> {
    fn call(&mut self, operands: &[Value], site: &CallSite, tail: bool) {
        let returns_twice = site.returns_twice;
        if let Op::Symbol(symbol, 0) = *self.op(operands[0]) {
            self.bind_call(&operands[1..], site, tail);
            return self.emit(move |e| {
                if tail {
                    e.set_frame(false);
                }
                e.call_symbol(tail, Reference::to(symbol));
                if returns_twice {
                    e.mark_target(Arrival::Jump);
                }
            });
        }
        let callee = self.read(operands[0]);
        self.bind_call(&operands[1..], site, tail);
        self.emit(move |e| {
            let mut callee = e.register(callee);
            if !tail {
                a64!(e; blr X(callee));
                if returns_twice {
                    e.mark_target(Arrival::Jump);
                }
                return;
            }
            if e.marks_targets() || Aarch64::CALLEE_SAVED.contains(integer_register(callee)) {
                // A marked entry takes jumps only by x16 or x17, and the epilogue may need x16.
                a64!(e; mov x17, X(callee));
                callee = SCRATCH + 1;
            }
            e.set_frame(false);
            a64!(e; br X(callee));
        });
    }

    fn return_values(&mut self, _: &[(Value, PReg)]) {
        self.emit(|e| {
            e.set_frame(false);
            a64!(e; ret);
        });
    }

    fn switch(&mut self, index: Value, cases: Vec<(i64, usize)>) {
        let index = self.read(index);
        self.emit(move |e| {
            let (table, index) = (e.jump_table(&cases), e.register(index));
            e.near_address(SCRATCH, table);
            a64!(e
                ; ldrsw x17, [x16, X(index), LSL 2]
                ; add x16, x16, x17
                ; br x16
            );
        });
    }

    fn indirect_jump(&mut self, address: Value) {
        let address = self.read(address);
        self.emit(move |e| {
            let address = e.register(address);
            a64!(e; br X(address));
        });
    }

    fn checkpoint(&mut self, address: Value) {
        let address = self.read(address);
        self.emit(move |e| {
            let address = e.register(address);
            e.near_address(SCRATCH, e.address_of(e.successor(1)));
            a64!(e
                ; mov x17, sp
                ; stp x29, x16, [XSP(address)]
                ; str x17, [XSP(address), 16]
            );
            e.go_to(e.successor(0));
        });
    }

    fn unwind(&mut self, address: Value) {
        let address = self.read(address);
        self.emit(move |e| {
            let address = e.register(address);
            a64!(e
                ; ldr x17, [XSP(address), 16]
                ; ldp x29, x16, [XSP(address)]
                ; mov sp, x17
                ; br x16
            );
        });
    }

    fn trap(&mut self) {
        self.emit(|e| a64!(e; brk 1000));
    }
}
