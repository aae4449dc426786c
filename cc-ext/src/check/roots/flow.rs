//! One function as a graph of what it does to references.
//!
//! Where C leaves the order of operands open, every order has to be safe: a variable may be read
//! after a neighbouring call, and a reference may be computed before it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::closures::Closures;
use super::references::{Access, Cell, References};
use super::{is_scanner, named_place, scanners, variable_of};
use crate::diagnostics::Position;
use crate::typed::{
    Block, Builtin, Call, Expr, ExprKind, FunctionId, Initializer, LabelId, LocalId, Loop, Node,
    Stmt, StmtKind, Unit,
};

/// An index into [`Flow::points`].
pub(super) type Point = usize;

pub(super) const ENTRY: Point = 0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Event {
    Nothing,
    /// The variable comes into being, without a value.
    Declare(LocalId),
    /// With whether the value may be a reference.
    Write(Cell, bool),
    /// Its address is taken, so it may get a value.
    Expose(Cell),
    /// An index into [`Flow::sites`].
    Collect(usize),
}

/// A call that may collect.
pub(super) struct Site<'u> {
    pub call: &'u Call,
    pub position: Position,
    /// The references among the operands around it, which may have been computed already.
    pub temporaries: Vec<&'u Expr>,
    pub point: Point,
}

/// A plain store of a reference into the object that a variable points to.
pub(super) struct Store {
    pub object: LocalId,
    pub position: Position,
    pub point: Point,
}

pub(super) struct Flow<'u> {
    pub unit: &'u Unit,
    pub references: &'u References<'u>,
    pub closures: &'u Closures<'u>,
    pub function: FunctionId,
    pub stores: Vec<Store>,
    pub sites: Vec<Site<'u>>,
    /// Each event, with the points that can come just before it.
    pub points: Vec<(Event, Vec<Point>)>,
    current: Point,
    /// The points just after which each reference is read.
    pub reads: BTreeMap<Cell, Vec<Point>>,
    labels: FxHashMap<LabelId, Point>,
    /// The expressions that have a call that may collect somewhere in them.
    collecting: FxHashSet<*const Expr>,
    /// A point that every computed `goto` leads to, and one for every call, which may leave by a
    /// non-local `goto`.
    after_computed_goto: Point,
    after_any_call: Point,
}

impl<'u> Flow<'u> {
    pub fn of(
        unit: &'u Unit,
        references: &'u References<'u>,
        closures: &'u Closures<'u>,
        function: FunctionId,
    ) -> Self {
        let mut flow = Flow {
            unit,
            references,
            closures,
            stores: Vec::new(),
            function,
            sites: Vec::new(),
            points: vec![(Event::Nothing, Vec::new()); 3],
            current: ENTRY,
            reads: BTreeMap::new(),
            labels: FxHashMap::default(),
            collecting: FxHashSet::default(),
            after_computed_goto: 1,
            after_any_call: 2,
        };
        for node in unit[function].body.nodes() {
            flow.find_collecting(node);
        }
        flow.block(&unit[function].body);
        flow
    }

    fn point(&mut self, event: Event, predecessors: Vec<Point>) -> Point {
        self.points.push((event, predecessors));
        self.points.len() - 1
    }

    fn emit(&mut self, event: Event) {
        self.current = self.point(event, vec![self.current]);
    }

    fn edge(&mut self, from: Point, to: Point) {
        self.points[to].1.push(from);
    }

    /// What follows cannot be reached from here.
    fn stop(&mut self) {
        self.current = self.point(Event::Nothing, Vec::new());
    }

    fn label(&mut self, label: LabelId) -> Point {
        let point = self
            .labels
            .get(&label)
            .copied()
            .unwrap_or_else(|| self.point(Event::Nothing, Vec::new()));
        self.labels.insert(label, point);
        point
    }

    fn branch_to(&mut self, label: LabelId) {
        let target = self.label(label);
        self.edge(self.current, target);
    }

    fn enter(&mut self, label: LabelId) {
        self.branch_to(label);
        self.current = self.label(label);
    }

    fn read(&mut self, cell: Cell) {
        if !self.unit[cell.local].gc_unscanned {
            self.reads.entry(cell).or_default().push(self.current);
        }
    }

    fn block(&mut self, block: &'u Block) {
        block
            .statements
            .iter()
            .for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &'u Stmt) {
        match &stmt.kind {
            StmtKind::Expr(expr) => self.expression(expr),
            StmtKind::Block(block) => self.block(block),
            StmtKind::NestedFunction(function) => self.allow_non_local_jumps(*function),
            StmtKind::Declare(declaration) => {
                self.emit(Event::Declare(declaration.local));
                if let Some(initializer) = &declaration.initializer {
                    self.initializer(initializer);
                    let carries =
                        (initializer.items.iter()).any(|it| self.references.carries(&it.value));
                    self.emit(Event::Write(Cell::whole(declaration.local), carries));
                }
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => self.choice(
                condition,
                |flow| flow.block(then),
                |flow| flow.block(otherwise),
            ),
            StmtKind::Loop(repeat) => self.repeat(repeat),
            StmtKind::Switch(switch) => {
                self.expression(&switch.value);
                switch
                    .cases
                    .iter()
                    .for_each(|case| self.branch_to(case.label));
                self.branch_to(switch.default.unwrap_or(switch.exit));
                self.stop();
                self.block(&switch.body);
                self.enter(switch.exit);
            }
            StmtKind::Label(label) => {
                self.enter(*label);
                if self.unit[*label].address_taken {
                    self.edge(self.after_computed_goto, self.current);
                }
            }
            StmtKind::Goto(label) => {
                self.branch_to(*label);
                self.stop();
            }
            StmtKind::ComputedGoto(target) => {
                self.expression(target);
                self.edge(self.current, self.after_computed_goto);
                self.stop();
            }
            StmtKind::Return { value, .. } => {
                value.iter().for_each(|value| self.expression(value));
                self.stop();
            }
        }
    }

    /// Any call may end at a label that the nested function, or one within it, jumps to.
    fn allow_non_local_jumps(&mut self, nested: FunctionId) {
        self.unit[nested].body.walk(&mut |node| match node {
            Node::Stmt(&Stmt {
                kind: StmtKind::NestedFunction(inner),
                ..
            }) => self.allow_non_local_jumps(inner),
            Node::Stmt(&Stmt {
                kind: StmtKind::Goto(label),
                ..
            }) if self.unit[label].owner == self.function => {
                let target = self.label(label);
                self.edge(self.after_any_call, target);
            }
            _ => {}
        });
    }

    fn choice(
        &mut self,
        condition: &'u Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.expression(condition);
        let (fork, known) = (self.current, condition.as_int().map(|value| value != 0));
        self.current = self.point(
            Event::Nothing,
            (known != Some(false)).then_some(fork).into_iter().collect(),
        );
        then(self);
        let first_end = self.current;
        self.current = self.point(
            Event::Nothing,
            (known != Some(true)).then_some(fork).into_iter().collect(),
        );
        otherwise(self);
        self.current = self.point(Event::Nothing, vec![first_end, self.current]);
    }

    fn repeat(&mut self, repeat: &'u Loop) {
        let test = |flow: &mut Self| {
            let leave = |flow: &mut Self| {
                flow.branch_to(repeat.exit);
                flow.stop();
            };
            repeat
                .condition
                .iter()
                .for_each(|condition| flow.choice(condition, |_| {}, leave));
        };
        self.emit(Event::Nothing);
        let top = self.current;
        if repeat.test_first {
            test(self);
        }
        self.block(&repeat.body);
        self.enter(repeat.next);
        repeat.step.iter().for_each(|step| self.expression(step));
        if !repeat.test_first {
            test(self);
        }
        self.edge(self.current, top);
        self.current = self.label(repeat.exit);
    }

    fn initializer(&mut self, initializer: &'u Initializer) {
        self.unordered(initializer.items.iter().map(|item| &item.value).collect());
    }

    fn expression(&mut self, expr: &'u Expr) {
        let Some(Access { cell, operands, .. }) = self.references.access(expr) else {
            return self.operation(expr);
        };
        self.unordered(operands);
        let Some(cell) = cell else { return };
        match &expr.kind {
            ExprKind::Assign(_, value) => {
                self.emit(Event::Write(cell, self.references.carries(value)))
            }
            ExprKind::AddressOf(_) => {
                // An array is read by way of its address; a lone reference is more often filled.
                if !self.unit.types.is_scalar(self.unit[cell.local].ty) {
                    self.read(cell);
                }
                self.emit(Event::Expose(cell));
            }
            _ => self.read(cell),
        }
    }

    fn operation(&mut self, expr: &'u Expr) {
        match &expr.kind {
            // What a scanner reads, it reads on the collector's behalf and not the program's.
            &ExprKind::Nested(function) if !is_scanner(&self.unit.types, expr.ty) => {
                self.read_through(function)
            }
            ExprKind::Comma(first, second) => {
                self.expression(first);
                self.expression(second);
            }
            ExprKind::Logical(_, first, second) => {
                self.expression(first);
                let skipped = self.current;
                self.expression(second);
                self.current = self.point(Event::Nothing, vec![skipped, self.current]);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.choice(
                    condition,
                    |flow| flow.expression(then),
                    |flow| flow.expression(otherwise),
                );
            }
            ExprKind::Statements(block, value) => {
                self.block(block);
                value.iter().for_each(|value| self.expression(value));
            }
            _ => {
                let mut operands = Vec::new();
                Node::Expr(expr).for_each_child(&mut |child| {
                    if let Node::Expr(operand) = child {
                        operands.push(operand);
                    }
                });
                self.unordered(operands);
                match &expr.kind {
                    ExprKind::Call(call) => self.call(call, expr.position),
                    ExprKind::Assign(place, value) => self.store(place, value, expr.position),
                    ExprKind::Builtin(
                        Builtin::Trap | Builtin::Unreachable | Builtin::LongJump,
                        _,
                    ) => self.stop(),
                    _ => {}
                }
            }
        }
    }

    fn read_through(&mut self, function: FunctionId) {
        for cell in self.closures.read_by(function) {
            let mut enclosing =
                std::iter::successors(self.unit[function].parent(), |&it| self.unit[it].parent());
            if enclosing.any(|it| it == self.unit[cell.local].owner) && function != self.function {
                self.read(cell);
            }
        }
    }

    /// Operands in no particular order. Those that may collect are taken first, which makes the
    /// most variables live, and they find the others' references already computed.
    fn unordered(&mut self, operands: Vec<&'u Expr>) {
        if let [only] = operands[..] {
            return self.expression(only);
        }
        let held: Vec<_> = operands
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, self.references.held_in(it)?)))
            .collect();
        let (collecting, quiet): (Vec<_>, Vec<_>) = operands
            .into_iter()
            .enumerate()
            .partition(|(_, it)| self.may_collect(it));
        for (index, operand) in collecting.into_iter().chain(quiet) {
            let first_site = self.sites.len();
            self.expression(operand);
            for site in &mut self.sites[first_site..] {
                site.temporaries.extend(
                    held.iter()
                        .filter(|(other, _)| *other != index)
                        .map(|&(_, reference)| reference),
                );
            }
        }
    }

    /// Fills in `collecting`, and says whether the node may collect.
    fn find_collecting(&mut self, node: Node<'u>) -> bool {
        let mut found = false;
        node.for_each_child(&mut |child| found |= self.find_collecting(child));
        if let Node::Expr(expr) = node {
            found |= matches!(&expr.kind, ExprKind::Call(call) if scanners(self.unit, call).next().is_some());
            self.collecting
                .extend(found.then_some(std::ptr::from_ref(expr)));
        }
        found
    }

    fn may_collect(&self, expr: &'u Expr) -> bool {
        self.collecting.contains(&std::ptr::from_ref(expr))
    }

    fn store(&mut self, place: &'u Expr, value: &'u Expr, position: Position) {
        // A value that collects is reported as a temporary.
        if let Some(object) = self.references.held_in(place).and_then(variable_of)
            && self.references.carries(value)
            && !self.may_collect(value)
        {
            let point = self.current;
            self.stores.push(Store {
                object,
                position,
                point,
            });
        }
    }

    fn call(&mut self, call: &'u Call, position: Position) {
        let attributes = match named_place(&call.callee).kind {
            ExprKind::Global(global) => Some(&self.unit[global].attributes),
            ExprKind::Nested(function) => {
                self.read_through(function);
                Some(self.unit.attributes_of(function))
            }
            _ => None,
        };
        if scanners(self.unit, call).next().is_some() {
            self.emit(Event::Collect(self.sites.len()));
            self.sites.push(Site {
                call,
                position,
                temporaries: Vec::new(),
                point: self.current,
            });
        }
        self.edge(self.current, self.after_any_call);
        if attributes.is_some_and(|it| it.noreturn) {
            self.stop();
        }
    }
}
