//! Traversal for those who change a finished tree. It does not enter nested functions.
//!
//! `visit` gets each outermost expression, and whether it is the call of a `musttail` return, after
//! which nothing may be done.

use super::{Block, Expr, ExprKind, Initializer, Stmt, StmtKind};

type Visit<'v> = &'v mut dyn FnMut(&mut Expr, bool);

fn each<'e>(parts: impl IntoIterator<Item = &'e mut Expr>, visit: Visit) {
    parts.into_iter().for_each(|part| visit(part, false));
}

fn values(initializer: &mut Initializer) -> impl Iterator<Item = &mut Expr> {
    initializer.items.iter_mut().map(|item| &mut item.value)
}

impl Block {
    pub fn edit(&mut self, visit: Visit) {
        self.statements.iter_mut().for_each(|it| it.edit(visit));
    }
}

impl Stmt {
    fn edit(&mut self, visit: Visit) {
        match &mut self.kind {
            StmtKind::NestedFunction(_) | StmtKind::Label(_) | StmtKind::Goto(_) => {}
            StmtKind::Expr(expr) | StmtKind::ComputedGoto(expr) => visit(expr, false),
            StmtKind::Return { value, must_tail } => {
                value.iter_mut().for_each(|it| visit(it, *must_tail));
            }
            StmtKind::Block(block) => block.edit(visit),
            StmtKind::Declare(declaration) => {
                each(&mut declaration.size, visit);
                each(declaration.initializer.iter_mut().flat_map(values), visit);
                each(&mut declaration.cleanup, visit);
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                visit(condition, false);
                then.edit(visit);
                otherwise.edit(visit);
            }
            StmtKind::Loop(repeat) => {
                each(repeat.condition.iter_mut().chain(&mut repeat.step), visit);
                repeat.body.edit(visit);
            }
            StmtKind::Switch(switch) => {
                visit(&mut switch.value, false);
                switch.body.edit(visit);
            }
        }
    }
}

impl Expr {
    pub fn edit_operands(&mut self, visit: Visit) {
        use ExprKind::*;
        match &mut self.kind {
            Local(_) | Global(_) | Nested(_) | Int(_) | Float(_) | LabelAddress(_) | Current => {}
            Deref(a)
            | Member { base: a, .. }
            | Load(a)
            | AddressOf(a)
            | Convert(a)
            | Unary(_, a) => visit(a, false),
            Complex(a, b)
            | Binary(_, a, b)
            | Compare(_, a, b)
            | Logical(_, a, b)
            | PointerAdd(a, b)
            | Comma(a, b)
            | Assign(a, b)
            | Modify {
                place: a,
                update: b,
                ..
            } => each([&mut **a, b], visit),
            Conditional(a, b, c) => each([&mut **a, b, c], visit),
            CompoundLiteral(_, initializer) => each(values(initializer), visit),
            Call(call) => {
                visit(&mut call.callee, false);
                each(call.arguments.iter_mut().chain(&mut call.chain), visit);
            }
            Builtin(_, arguments) => each(arguments, visit),
            Statements(block, value) => {
                block.edit(visit);
                each(value.as_deref_mut(), visit);
            }
        }
    }
}
