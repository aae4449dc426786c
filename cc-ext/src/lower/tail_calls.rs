//! `musttail`: a call that replaces the frame, or an error that says why it cannot.
//!
//! The function's variables and closures end before the callee starts. Passing on the address of
//! one is refused, whether directly or by way of other variables; an address that was stored
//! anywhere else is the program's own affair, as it is at any `return`.

use std::sync::Arc;

use mclosure_jit::ir::Terminator;
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::captures::{Captures, kind_of, parent};
use crate::diagnostics::Position;
use crate::typed::{
    Builtin, Call, Expr, ExprKind, FunctionId, Initializer, LocalId, Node, Stmt, StmtKind, Unit,
};
use crate::types::FunctionKind;

impl<'u> Lowerer<'u, '_> {
    pub(super) fn tail_call(&mut self, call: &'u Call, whole: &'u Expr) {
        if let Some((position, reason)) = self.obstacle(call, whole) {
            self.diagnostics.error(
                position,
                format!("cannot make this 'musttail' call: {reason}"),
            );
        }
        let mut prepared = self.prepare_call(call, whole);
        if let Some(result) = self.result {
            prepared.operands.insert(1, result);
        }
        self.instrument("__cyg_profile_func_exit");
        self.stop(Terminator::TailCall(
            Arc::new(prepared.call),
            prepared.operands,
        ));
    }

    fn obstacle(&mut self, call: &Call, whole: &Expr) -> Option<(Position, String)> {
        let (unit, captures, id) = (self.unit, self.captures, self.id);
        let name = &unit[id].name;
        if let Some(guard) = self.guards.iter().find(|guard| guard.cleanup.is_some()) {
            let variable = unit[guard.local].name.as_deref().unwrap_or_default();
            return Some((
                whole.position,
                format!("the cleanup of '{variable}' has to run after it"),
            ));
        }
        if matches!(self.classify(call), (FunctionKind::Lightweight, None))
            && !self.reuses_invocation(call)
        {
            let reason = "only an L-closure without nested functions can invoke one in this way";
            return Some((whole.position, reason.into()));
        }
        if let Some(callee) = call.callee.addressed_nested()
            && parent(unit, callee) == id
            && self.captures.frame(callee).needs_chain
        {
            let reason = format!("'{}' uses the frame of '{name}'", unit[callee].name);
            return Some((whole.position, reason));
        }
        let pointers = self
            .frame_pointers
            .get_or_insert_with(|| frame_pointers(unit, captures, id));
        let frame = Frame {
            unit,
            captures,
            id,
            pointers,
        };
        let callee = call
            .callee
            .addressed_nested()
            .is_none()
            .then_some(&call.callee);
        let mut passed = callee.into_iter().chain(&call.arguments).chain(&call.chain);
        let culprit = passed.find(|operand| frame.is_pointed_into_by(operand))?;
        Some((
            culprit.position,
            format!("this points into the frame of '{name}', which the call replaces"),
        ))
    }
}

/// The variables that some assignment in the function gives an address in its frame.
fn frame_pointers(unit: &Unit, captures: &Captures, id: FunctionId) -> FxHashSet<LocalId> {
    let mut assignments: Vec<(LocalId, &Expr)> = Vec::new();
    unit[id].body.walk(&mut |node| match node {
        Node::Stmt(Stmt {
            kind: StmtKind::Declare(declaration),
            ..
        }) => {
            let values = declaration.initializer.iter().flat_map(values);
            assignments.extend(values.map(|value| (declaration.local, value)));
        }
        Node::Expr(Expr {
            kind: ExprKind::Assign(place, value),
            ..
        }) => {
            if let Some(local) = place.variable() {
                assignments.push((local, value));
            }
        }
        _ => {}
    });
    let mut pointers = FxHashSet::default();
    loop {
        let before = pointers.len();
        for &(local, value) in &assignments {
            if (Frame {
                unit,
                captures,
                id,
                pointers: &pointers,
            })
            .is_pointed_into_by(value)
            {
                pointers.insert(local);
            }
        }
        if pointers.len() == before {
            return pointers;
        }
    }
}

struct Frame<'a> {
    unit: &'a Unit,
    captures: &'a Captures,
    id: FunctionId,
    pointers: &'a FxHashSet<LocalId>,
}

impl Frame<'_> {
    fn is_pointed_into_by(&self, value: &Expr) -> bool {
        let unit = self.unit;
        match &value.kind {
            ExprKind::AddressOf(place) => match &place.whole_object().kind {
                ExprKind::Local(local) | ExprKind::CompoundLiteral(local, _) => {
                    unit[*local].owner == self.id
                }
                ExprKind::Nested(function) => {
                    parent(unit, *function) == self.id
                        && (kind_of(unit, *function) != FunctionKind::Plain
                            || self.captures.frame(*function).needs_chain)
                }
                ExprKind::Deref(pointer) => self.is_pointed_into_by(pointer),
                _ => false,
            },
            ExprKind::Load(place) if self.can_hold_address(value) => {
                match &place.whole_object().kind {
                    ExprKind::Local(local) => self.pointers.contains(local),
                    ExprKind::CompoundLiteral(_, initializer) => {
                        values(initializer).any(|value| self.is_pointed_into_by(value))
                    }
                    _ => false,
                }
            }
            ExprKind::Convert(inner) if self.can_hold_address(value) => {
                self.is_pointed_into_by(inner)
            }
            ExprKind::PointerAdd(inner, _)
            | ExprKind::Comma(_, inner)
            | ExprKind::Assign(_, inner)
            | ExprKind::Statements(_, Some(inner)) => self.is_pointed_into_by(inner),
            ExprKind::Conditional(_, a, b) => {
                self.is_pointed_into_by(a) || self.is_pointed_into_by(b)
            }
            ExprKind::Builtin(Builtin::Alloca { .. }, _) => true,
            _ => false,
        }
    }

    fn can_hold_address(&self, value: &Expr) -> bool {
        let types = &self.unit.types;
        types.is_pointer(value.ty) || types.as_record(value.ty).is_some()
    }
}

fn values(initializer: &Initializer) -> impl Iterator<Item = &Expr> {
    initializer.items.iter().map(|item| &item.value)
}
