//! Calls: inlined if the callee is known to be a builtin, and otherwise made.

use super::Selector;
use crate::bytecode::flow;
use crate::heap::CellState;
use crate::machine::code::{Action, Call, Callee, Code, Op, Operand, Origin, Slot, VARIANTS};

impl<'a> Selector<'a> {
    pub(super) fn call(&mut self, call: &'a Call) {
        self.spare = call.spare;
        let known = self.known_callee(self.step, call);
        if let Some(callee) = known.filter(|code| code.inlines_with(call.arguments.len())) {
            if call.is_tail {
                self.poll();
            }
            self.assume(self.step, call);
            return self.inline(callee, call);
        }
        self.poll();
        let keeps_caller = |callee: &Code| {
            callee.is_c_function()
                || callee.origin == Origin::Exported
                    && callee.name.as_deref().is_some_and(self::keeps_caller)
        };
        if call.is_tail
            && self.code.origin == Origin::Program
            && (known.is_some_and(keeps_caller) || self.fails_in_sight(call, known))
        {
            self.assume(self.step, call);
            self.make_call(call, false);
            return self.finish(call);
        } else if call.is_tail && self.hands_over_to_helper(call) {
            self.make_call(call, false);
            return self.finish(call);
        }
        self.make_call(call, call.is_tail);
        if !call.is_tail {
            self.out.may_resume(self.next);
        }
    }

    /// What the call at `step` would call now, if this version may depend on that.
    pub(super) fn known_callee(&self, step: usize, call: &Call) -> Option<&'a Code> {
        if self.previous.is_some_and(|version| !version.inlined[step]) {
            return None;
        }
        match call.callee {
            _ if self.code.builtin.is_some() => Some(self.code),
            Callee::Global(cell) if Some(self.code.cell(cell)) == self.changed => None,
            _ => self.present_callee(call),
        }
    }

    /// The same, whether or not this version may depend on it.
    pub(super) fn present_callee(&self, call: &Call) -> Option<&'a Code> {
        let value = match call.callee {
            Callee::Operand(operand) => self.constant(operand)?,
            Callee::Global(cell) => self.code.cell(cell).get()?,
        };
        Some(Code::of_procedure(value.as_procedure()?))
    }

    /// Records that the instructions depend on the callee at `step`.
    pub(super) fn assume(&mut self, step: usize, call: &Call) {
        let version = &mut self.out.version;
        version.inlined[step] = true;
        if let Callee::Global(cell) = call.callee {
            let cell = self.code.cell(cell);
            if cell.state() != CellState::Sealed && !version.assumed.contains(&cell) {
                version.assumed.push(cell);
            }
        }
    }

    /// Returns the result of a tail call that was not made as one.
    pub(super) fn finish(&mut self, call: &Call) {
        if call.is_tail {
            self.poll_after_primitive();
            self.emit(Op::Return, [0, call.result, 0, 0], 0);
        }
    }

    fn make_call(&mut self, call: &Call, is_tail: bool) {
        let arguments = self.slots(&call.arguments);
        let mut operands = Vec::new();
        if let Some(packed) = pack(call.result, &arguments) {
            let code = self.code;
            let (ops, first) = match call.callee {
                Callee::Global(cell) => {
                    ([Op::Call, Op::TailCall], code.cell(cell).place() as usize)
                }
                Callee::Operand(Operand::Constant(constant)) => {
                    ([Op::Call, Op::TailCall], code.place(constant) as usize)
                }
                Callee::Operand(Operand::Slot(slot)) => {
                    ([Op::CallSlot, Op::TailCallSlot], usize::from(slot))
                }
            };
            let op = ops[usize::from(is_tail)];
            (self.out.version).push(op, arguments.len(), packed, [first, 0]);
        } else {
            operands.push(self.callee_slot(call.callee));
            operands.extend(arguments);
            let op = [Op::CallMany, Op::TailCallMany][usize::from(is_tail)];
            self.emit(op, [call.result, 0, 0, 0], 0);
        }

        if call.is_tail {
            self.live.fill(0);
        } else {
            self.live.copy_from_slice(self.liveness.before(self.next));
            flow::remove(&mut self.live, call.result);
        }
        if !is_tail {
            self.keep_variables();
        }
        self.site_with(Action::Step, &[], 0, &operands);
    }

    /// An unbound variable is loaded as it is, and the call reports it.
    fn callee_slot(&mut self, callee: Callee) -> Slot {
        match callee {
            Callee::Operand(operand) => self.slot(operand),
            Callee::Global(cell) => {
                let (slot, place) = (self.take_spare(), self.code.cell(cell).place());
                self.emit(Op::Constant, [slot, 0, 0, 0], place as usize);
                slot
            }
        }
    }
}

/// The slots of the result and the arguments as bytes, if they fit.
fn pack(result: Slot, arguments: &[Slot]) -> Option<[u16; 4]> {
    let mut bytes = [0; VARIANTS];
    for (index, &slot) in [result].iter().chain(arguments).enumerate() {
        *bytes.get_mut(index)? = u8::try_from(slot).ok()?;
    }
    Some([0, 2, 4, 6].map(|i| u16::from_ne_bytes([bytes[i], bytes[i + 1]])))
}

/// Procedures of the system library that never end with a tail call which a program could rely on,
/// and that report errors. A tail call of one keeps the caller's frame, and so its position.
fn keeps_caller(name: &str) -> bool {
    matches!(
        name,
        "error"
            | "raise"
            | "map"
            | "for-each"
            | "vector-map"
            | "vector-for-each"
            | "string-map"
            | "string-for-each"
            | "member"
            | "assoc"
            | "dynamic-wind"
            | "with-exception-handler"
            | "break"
            | "show-stack"
    )
}
