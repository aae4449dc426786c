//! What the functions that nest, or are nested, say about each other's variables, labels and
//! functions. It is the input of [`super::captures`].

use rustc_hash::{FxHashMap, FxHashSet};

use crate::typed::{Builtin, Expr, ExprKind, FunctionId, LabelId, LocalId, Node, StmtKind, Unit};
use crate::types::{Kind, Length};

const TURNS_OF_A_LOOP: u64 = 8;
const MOST_TURNS: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) enum Mention {
    Variable(LocalId),
    Goto(LabelId),
    Call(FunctionId),
    Address(FunctionId),
}

#[derive(Default)]
pub(super) struct Mentions {
    /// Each mention with the function that makes it, but for a function's own variables and labels.
    pub all: Vec<(FunctionId, Mention)>,
    /// How often each variable's owner mentions it. A loop counts as several turns.
    pub own_uses: FxHashMap<LocalId, u64>,
    /// The variables that their owners mention in a loop that makes a call.
    pub in_calling_loops: FxHashSet<LocalId>,
    pub address_taken: FxHashSet<LocalId>,
    /// The functions in which control may pass by a definition, or call ahead of one.
    pub out_of_order: FxHashSet<FunctionId>,
    /// The functions that a non-local jump or a second return may re-enter.
    pub reentered: FxHashSet<FunctionId>,
}

impl Mentions {
    pub fn of(unit: &Unit) -> Mentions {
        let mut involved = vec![false; unit.functions.len()];
        for (index, function) in unit.functions.iter().enumerate() {
            if let Some(parent) = function.parent() {
                (involved[index], involved[parent.index()]) = (true, true);
            }
        }
        let mut mentions = Mentions::default();
        for (_, index) in involved.iter().zip(0..).filter(|(involved, _)| **involved) {
            let function = FunctionId(index);
            mentions.scan(unit, function);
            for node in unit[function].body.nodes() {
                mentions.weigh(unit, function, node, 1, false);
            }
        }
        mentions
    }

    /// Makes a mention of an array one of its run-time sizes too, for a debugger to find.
    pub fn add_sizes(&mut self, unit: &Unit) {
        for (user, mention) in self.all.clone() {
            let Mention::Variable(local) = mention else {
                continue;
            };
            let mut kind = unit.types.kind(unit[local].ty);
            while let Kind::Array(inner, _) | Kind::Pointer(inner) = kind {
                if let Kind::Array(_, Length::Variable(size, _)) = kind {
                    self.all.push((user, Mention::Variable(size.into())));
                }
                kind = unit.types.kind(inner);
            }
        }
    }

    fn scan(&mut self, unit: &Unit, user: FunctionId) {
        let mut callees: FxHashSet<*const Expr> = FxHashSet::default();
        let mut declared = FxHashSet::default();
        unit[user].body.walk(&mut |node| match node {
            Node::Expr(expr) if callees.contains(&std::ptr::from_ref(expr)) => {}
            Node::Expr(expr) => {
                if let ExprKind::Call(call) = &expr.kind
                    && let Some(callee) = call.callee.addressed_nested()
                {
                    self.all.push((user, Mention::Call(callee)));
                    callees.insert(&call.callee);
                }
                self.expression(unit, user, expr);
            }
            Node::Stmt(statement) => match statement.kind {
                StmtKind::Goto(label) if unit[label].owner != user => {
                    self.all.push((user, Mention::Goto(label)));
                    self.reentered.insert(unit[label].owner);
                }
                StmtKind::Label(_) => _ = self.out_of_order.insert(user),
                StmtKind::NestedFunction(function) if !declared.insert(function) => {
                    self.out_of_order.insert(user);
                }
                _ => {}
            },
        });
    }

    fn weigh(&mut self, unit: &Unit, user: FunctionId, node: Node, turns: u64, calling: bool) {
        let (mut turns, mut calling) = (turns, calling);
        match node {
            Node::Stmt(statement) if matches!(statement.kind, StmtKind::Loop(_)) => {
                turns = MOST_TURNS.min(turns * TURNS_OF_A_LOOP);
                calling = node.any(&mut |node| {
                    matches!(node, Node::Expr(expr) if matches!(expr.kind, ExprKind::Call(_)))
                });
            }
            Node::Expr(&Expr {
                kind: ExprKind::Local(local),
                ..
            }) if unit[local].owner == user => {
                *self.own_uses.entry(local).or_default() += turns;
                self.in_calling_loops.extend(calling.then_some(local));
            }
            _ => {}
        }
        node.for_each_child(&mut |child| self.weigh(unit, user, child, turns, calling));
    }

    fn expression(&mut self, unit: &Unit, user: FunctionId, expr: &Expr) {
        match &expr.kind {
            &ExprKind::Local(local) if unit[local].owner != user => {
                self.all.push((user, Mention::Variable(local)))
            }
            ExprKind::AddressOf(place) => match place.kind {
                ExprKind::Local(local) => _ = self.address_taken.insert(local),
                ExprKind::Nested(function) => self.all.push((user, Mention::Address(function))),
                ExprKind::Global(global) if unit[global].attributes.returns_twice => {
                    _ = self.reentered.insert(user)
                }
                _ => {}
            },
            ExprKind::Builtin(Builtin::SetJump, _) => _ = self.reentered.insert(user),
            _ => {}
        }
    }
}
