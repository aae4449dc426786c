//! Generic traversal of statements and expressions. It does not enter nested functions.

use super::{Block, Expr, ExprKind, Initializer, Stmt, StmtKind};

/// A statement or an expression.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

impl<'a> Node<'a> {
    /// Visits the direct children, in the order of the source.
    pub fn for_each_child(self, visit: &mut impl FnMut(Node<'a>)) {
        match self {
            Node::Stmt(stmt) => statement_children(stmt, visit),
            Node::Expr(expr) => expression_children(expr, visit),
        }
    }

    /// Visits this node and then everything below it.
    pub fn walk(self, visit: &mut impl FnMut(Node<'a>)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }

    /// Whether `test` holds for this node or for any below it.
    pub fn any(self, test: &mut impl FnMut(Node<'a>) -> bool) -> bool {
        let mut found = test(self);
        if !found {
            self.for_each_child(&mut |child| found = found || child.any(test));
        }
        found
    }
}

impl Block {
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.statements.iter().map(Node::Stmt)
    }

    /// Visits every statement and expression in the block, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(Node<'a>)) {
        self.nodes().for_each(|node| node.walk(visit));
    }
}

impl Initializer {
    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.items.iter().map(|item| Node::Expr(&item.value))
    }
}

fn statement_children<'a>(stmt: &'a Stmt, visit: &mut impl FnMut(Node<'a>)) {
    let optional = |expr: &'a Option<Expr>| expr.iter().map(Node::Expr);
    match &stmt.kind {
        StmtKind::NestedFunction(_) | StmtKind::Label(_) | StmtKind::Goto(_) => {}
        StmtKind::Expr(expr) | StmtKind::ComputedGoto(expr) => visit(Node::Expr(expr)),
        StmtKind::Return { value, .. } => optional(value).for_each(visit),
        StmtKind::Block(block) => block.nodes().for_each(visit),
        StmtKind::Declare(declaration) => optional(&declaration.size)
            .chain(declaration.initializer.iter().flat_map(Initializer::nodes))
            .chain(optional(&declaration.cleanup))
            .for_each(visit),
        StmtKind::If {
            condition,
            then,
            otherwise,
        } => {
            visit(Node::Expr(condition));
            then.nodes().chain(otherwise.nodes()).for_each(visit);
        }
        StmtKind::Loop(repeat) => {
            optional(&repeat.condition)
                .chain(repeat.body.nodes())
                .chain(optional(&repeat.step))
                .for_each(visit);
        }
        StmtKind::Switch(switch) => {
            visit(Node::Expr(&switch.value));
            switch.body.nodes().for_each(visit);
        }
    }
}

fn expression_children<'a>(expr: &'a Expr, visit: &mut impl FnMut(Node<'a>)) {
    use ExprKind::*;
    match &expr.kind {
        Local(_) | Global(_) | Nested(_) | Int(_) | Float(_) | LabelAddress(_) | Current => {}
        Deref(a) | Member { base: a, .. } | Load(a) | AddressOf(a) | Convert(a) | Unary(_, a) => {
            visit(Node::Expr(a))
        }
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
        } => {
            visit(Node::Expr(a));
            visit(Node::Expr(b));
        }
        Conditional(a, b, c) => [a, b, c]
            .into_iter()
            .for_each(|child| visit(Node::Expr(child))),
        CompoundLiteral(_, initializer) => initializer.nodes().for_each(visit),
        Call(call) => {
            std::iter::once(&call.callee)
                .chain(&call.arguments)
                .chain(&call.chain)
                .map(Node::Expr)
                .for_each(visit);
        }
        Builtin(_, arguments) => arguments.iter().map(Node::Expr).for_each(visit),
        Statements(block, value) => block
            .nodes()
            .chain(value.as_deref().map(Node::Expr))
            .for_each(visit),
    }
}

pub(crate) fn has_side_effects(expr: &Expr) -> bool {
    Node::Expr(expr).any(&mut |node| match node {
        Node::Stmt(_) => true,
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Load(place) => place.ty.is_volatile() || place.ty.is_atomic(),
            ExprKind::Assign(..)
            | ExprKind::Modify { .. }
            | ExprKind::Call(_)
            | ExprKind::Builtin(..) => true,
            _ => false,
        },
    })
}
