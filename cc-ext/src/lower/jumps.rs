//! Labels and jumps, and what leaving a scope undoes: cleanups run, and arrays of run-time size
//! are freed.

use mclosure_jit::ir::{self, Op, Terminator, Type, Value};

use super::Lowerer;
use super::captures::Item;
use crate::typed::{Declaration, Expr, LabelId, LocalId};

/// A variable in scope whose end takes some work.
#[derive(Clone, Copy)]
pub(super) struct Guard<'u> {
    pub local: LocalId,
    pub cleanup: Option<&'u Expr>,
    /// The slot that holds the stack pointer to go back to.
    saved_stack: Option<Value>,
}

impl<'u> Lowerer<'u, '_> {
    pub(super) fn declare(&mut self, declaration: &'u Declaration) {
        let local = declaration.local;
        let saved_stack = declaration
            .size
            .as_ref()
            .map(|size| self.allocate_variable(local, size));
        if let Some(initializer) = &declaration.initializer {
            self.initialise(local, initializer);
        }
        let cleanup = declaration.cleanup.as_ref();
        if saved_stack.is_some() || cleanup.is_some() {
            self.guards.push(Guard {
                local,
                cleanup,
                saved_stack,
            });
        }
    }

    /// Allocates a variable of run-time size, and returns the slot of the stack pointer before it.
    fn allocate_variable(&mut self, local: LocalId, size: &'u Expr) -> Value {
        let size = self.scalar(size);
        let saved = self.allocate(8, 8);
        self.save_stack(saved);
        let address = self.allocate_dynamic(size, self.unit[local].align);
        let pointer = self.address_of_item(Item::Variable(local));
        self.ir.store(pointer, 0, address);
        let unit = self.unit;
        self.extend_checkpoints(|label| unit[label].guards.binary_search(&local).is_ok());
        saved
    }

    /// `alloca`, whose memory no jump and no end of a scope may free.
    pub(super) fn alloca(&mut self, size: Value, align: u64) -> Value {
        let address = self.allocate_dynamic(size, align);
        for saved in self
            .guards
            .clone()
            .into_iter()
            .filter_map(|guard| guard.saved_stack)
        {
            self.save_stack(saved);
        }
        self.extend_checkpoints(|_| true);
        address
    }

    pub(super) fn save_stack(&mut self, address: Value) {
        let stack = self.ir.push(Op::SaveStack, Some(Type::I64), &[]);
        self.ir.store(address, 0, stack);
    }

    /// Ends the variables declared since there were `outer` guards.
    pub(super) fn close_guards(&mut self, outer: usize) {
        for guard in self.guards.split_off(outer).into_iter().rev() {
            self.undo(guard);
        }
    }

    /// Ends, on the way to a jump, the variables that it leaves behind.
    pub(super) fn undo_guards(&mut self, is_left: impl Fn(LocalId) -> bool) {
        for guard in self
            .guards
            .clone()
            .into_iter()
            .rev()
            .filter(|guard| is_left(guard.local))
        {
            self.undo(guard);
        }
    }

    fn undo(&mut self, guard: Guard<'u>) {
        if let Some(cleanup) = guard.cleanup {
            self.expression(cleanup);
        }
        if let Some(saved) = guard.saved_stack {
            let stack = self.ir.load(Type::I64, saved, 0);
            self.ir.push(Op::RestoreStack, None, &[stack]);
        }
    }

    pub(super) fn label_block(&mut self, label: LabelId) -> ir::Block {
        *self
            .labels
            .entry(label)
            .or_insert_with(|| self.ir.function.add_block())
    }

    pub(super) fn place_label(&mut self, label: LabelId) {
        let block = self.label_block(label);
        self.enter(block);
    }

    pub(super) fn goto(&mut self, id: LabelId) {
        let label = &self.unit[id];
        self.undo_guards(|local| label.guards.binary_search(&local).is_err());
        if label.owner == self.id {
            let target = self.label_block(id);
            self.stop(Terminator::Jump(target.into()));
        } else {
            self.nonlocal_goto(id);
        }
    }

    /// All computed jumps share one block, so that the edges are as many as the labels and not
    /// their square.
    pub(super) fn computed_goto(&mut self, pointer: &'u Expr) {
        let address = self.scalar(pointer);
        let dispatch = *self
            .dispatch
            .get_or_insert_with(|| self.ir.function.add_block());
        self.ir.jump(dispatch, &[address]);
        self.ir.block = self.ir.function.add_block();
    }

    /// Fills in that block. It also gives the labels their addresses.
    pub(super) fn close_dispatch(&mut self) {
        let targets = &self.captures.frame(self.id).indirect_labels;
        if targets.is_empty() && self.dispatch.is_none() {
            return;
        }
        self.ir.block = self.dispatch.unwrap_or(self.ir.block);
        let address = self.ir.function.add_param(self.ir.block, Type::I64);
        let labels = targets
            .iter()
            .map(|&label| self.symbols.label(label))
            .collect();
        let edges = targets
            .iter()
            .map(|&label| self.label_block(label).into())
            .collect();
        self.ir.terminate(match targets[..] {
            [] => Terminator::Trap,
            _ => Terminator::IndirectJump {
                address,
                labels,
                edges,
            },
        });
        self.ir.function.inlining = ir::Inlining::Never;
    }
}
