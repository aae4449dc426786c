//! Expressions, for their value or as the condition of a branch.

use mclosure_jit::ir::{self, Condition, Edge, Terminator, Value};

use super::places::Place;
use super::signatures::scalar_type;
use super::wide::Halves;
use super::{Lowerer, Operand};
use crate::typed::{
    BinaryOp, Builtin, CompareOp, Expr, ExprKind, LogicalOp, UnaryOp, has_side_effects,
};
use crate::types::{Repr, Type};

impl<'u> Lowerer<'u, '_> {
    pub(super) fn scalar(&mut self, expr: &'u Expr) -> Value {
        self.expression(expr).value()
    }

    pub(super) fn expression(&mut self, expr: &'u Expr) -> Operand {
        match &expr.kind {
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Nested(_)
            | ExprKind::Deref(_)
            | ExprKind::Member { .. }
            | ExprKind::CompoundLiteral(..) => self.read(expr),
            ExprKind::Load(place) => self.read(place),
            ExprKind::Int(value) => self.integer(*value, expr.ty),
            ExprKind::Float(bits) => Operand::Scalar(self.float(*bits, expr.ty)),
            ExprKind::Complex(real, imaginary) => self.complex(real, imaginary, expr.ty),
            ExprKind::AddressOf(place) => Operand::Scalar(self.place(place).address),
            ExprKind::LabelAddress(label) => {
                let symbol = self.symbols.label(*label);
                Operand::Scalar(self.ir.symbol(symbol))
            }
            // As in GCC, `(void)(1 / 0)` does not trap. Macros write that to draw a warning.
            ExprKind::Convert(inner) if self.types.is_void(expr.ty) && !has_side_effects(inner) => {
                Operand::Void
            }
            ExprKind::Convert(inner) => {
                let operand = self.expression(inner);
                self.convert(operand, inner.ty, expr.ty)
            }
            ExprKind::Unary(op, inner) => self.unary(*op, inner, expr.ty),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.expression(left), self.expression(right));
                self.binary(*op, left, right, expr.ty)
            }
            ExprKind::Compare(op, left, right) => {
                let (a, b) = (self.expression(left), self.expression(right));
                let truth = self.compare(*op, a, b, left.ty);
                self.truth_as(truth, expr.ty)
            }
            ExprKind::Logical(..) => self.choose(expr, expr.ty, |this, holds| {
                this.integer(holds.into(), expr.ty)
            }),
            ExprKind::Conditional(test, then, otherwise) => {
                self.choose(test, expr.ty, |this, holds| {
                    this.expression(if holds { then } else { otherwise })
                })
            }
            ExprKind::PointerAdd(pointer, bytes) => {
                let (pointer, bytes) = (self.scalar(pointer), self.scalar(bytes));
                Operand::Scalar(self.ir.binary(ir::BinaryOp::Add, pointer, bytes))
            }
            ExprKind::Comma(first, second) => {
                self.expression(first);
                self.expression(second)
            }
            // The value comes first: if computing it moves the object, `p->field = f()` still works.
            ExprKind::Assign(place, value) => {
                let value = self.expression(value);
                let place = self.place(place);
                self.store(place, value)
            }
            ExprKind::Modify {
                place,
                update,
                gives_old,
            } => self.modify(place, update, *gives_old),
            ExprKind::Current => self.current,
            ExprKind::Call(call) => self.call(call, expr),
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, expr),
            ExprKind::Statements(block, value) => self.scope(block, value.as_deref()),
        }
    }

    fn read(&mut self, place: &'u Expr) -> Operand {
        let place = self.place(place);
        self.load(place)
    }

    fn complex(&mut self, real: &'u Expr, imaginary: &'u Expr, ty: Type) -> Operand {
        let halves = [self.expression(real), self.expression(imaginary)];
        let whole = self.temporary(ty).address;
        for (half, offset) in halves.into_iter().zip([0, self.types.size_of(real.ty)]) {
            let address = self.ir.offset(whole, offset as i64);
            self.store(Place::at(address, real.ty), half);
        }
        Operand::Memory(whole)
    }

    fn unary(&mut self, op: UnaryOp, inner: &'u Expr, ty: Type) -> Operand {
        match (op, self.expression(inner)) {
            (UnaryOp::Not, operand) => {
                let word = self.nonzero_word(operand);
                let truth = self.ir.compare_with(Condition::Equal, word, 0);
                self.truth_as(truth, ty)
            }
            // -x is 0 - x, and ~x is -1 - x.
            (_, operand @ Operand::Wide(_)) => {
                let from = self.integer(if op == UnaryOp::Negate { 0 } else { -1 }, ty);
                self.binary(BinaryOp::Sub, from, operand, ty)
            }
            (_, operand) => {
                let op = if op == UnaryOp::Negate {
                    ir::UnaryOp::Neg
                } else {
                    ir::UnaryOp::Not
                };
                let value = operand.value();
                Operand::Scalar(self.ir.unary(op, self.ir.function.type_of(value), value))
            }
        }
    }

    fn modify(&mut self, place: &'u Expr, update: &'u Expr, gives_old: bool) -> Operand {
        let place = self.place(place);
        let old = match self.load(place) {
            operand @ Operand::Memory(_) => Operand::Memory(self.spill(operand, place.ty)),
            operand => operand,
        };
        let outer = std::mem::replace(&mut self.current, old);
        let new = self.expression(update);
        self.current = outer;
        let new = self.store(place, new);
        if gives_old { old } else { new }
    }

    /// The value, of type `ty`, of whichever arm `test` selects.
    fn choose(
        &mut self,
        test: &'u Expr,
        ty: Type,
        mut arm: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let [then, otherwise, join] = self.new_blocks();
        let repr = self.types.repr(ty);
        // Copying an aggregate in each arm leaves the addresses of both for the optimiser to see.
        let temporary = (repr == Repr::Aggregate).then(|| self.temporary(ty));
        self.branch(test, then.into(), otherwise.into());
        for (block, holds) in [(then, true), (otherwise, false)] {
            self.ir.block = block;
            match (arm(self, holds), temporary) {
                (operand, Some(place)) => {
                    self.store(place, operand);
                    self.ir.jump(join, &[]);
                }
                _ if repr == Repr::Void => self.ir.jump(join, &[]),
                (Operand::Wide(Halves { low, high }), _) => self.ir.jump(join, &[low, high]),
                (operand, _) => self.ir.jump(join, &[operand.value()]),
            }
        }
        self.ir.block = join;
        let mut param = |ty: ir::Type| self.ir.function.add_param(join, ty);
        match (temporary, scalar_type(repr)) {
            (Some(place), _) => Operand::Memory(place.address),
            (_, Some(scalar)) => Operand::Scalar(param(scalar)),
            _ if repr == Repr::Void => Operand::Void,
            _ => Operand::Wide(Halves {
                low: param(ir::Type::I64),
                high: param(ir::Type::I64),
            }),
        }
    }

    /// Ends the current block with a jump along `yes` if the condition holds, else along `no`.
    pub(super) fn branch(&mut self, test: &'u Expr, mut yes: Edge, mut no: Edge) {
        match &test.kind {
            ExprKind::Int(value) => {
                self.ir
                    .terminate(Terminator::Jump(if *value != 0 { yes } else { no }))
            }
            ExprKind::Unary(UnaryOp::Not, inner) => self.branch(inner, no, yes),
            ExprKind::Compare(CompareOp::Ne, inner, zero) if zero.as_int() == Some(0) => {
                self.branch(inner, yes, no)
            }
            ExprKind::Compare(CompareOp::Eq, inner, zero) if zero.as_int() == Some(0) => {
                self.branch(inner, no, yes)
            }
            ExprKind::Convert(inner) if self.keeps_truth(inner.ty, test.ty) => {
                self.branch(inner, yes, no)
            }
            ExprKind::Comma(first, second) => {
                self.expression(first);
                self.branch(second, yes, no);
            }
            ExprKind::Builtin(Builtin::Expect { likely }, arguments) => {
                (yes.cold, no.cold) = (yes.cold || !likely, no.cold || *likely);
                self.branch(&arguments[0], yes, no);
            }
            ExprKind::Logical(op, left, right) => {
                let [second] = self.new_blocks();
                match op {
                    LogicalOp::And => self.branch(left, second.into(), no.clone()),
                    LogicalOp::Or => self.branch(left, yes.clone(), second.into()),
                }
                self.ir.block = second;
                self.branch(right, yes, no);
            }
            _ => {
                let operand = self.expression(test);
                let word = self.nonzero_word(operand);
                self.ir.terminate(Terminator::Branch(word, [yes, no]));
            }
        }
    }

    /// Whether a conversion gives zero only for zero.
    fn keeps_truth(&self, from: Type, to: Type) -> bool {
        matches!(
            (self.types.repr(from), self.types.repr(to)),
            (Repr::Int { bytes: narrow, .. }, Repr::Int { bytes: wide, .. }) if narrow <= wide
        )
    }
}
