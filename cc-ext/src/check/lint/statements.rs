//! Statements that do nothing, or that leave something out.

use lang_c::ast::{BinaryOperator, Expression, IfStatement, Statement};
use lang_c::span::Node;

use super::operators::is_comparison;
use crate::check::{Binding, Checker};
use crate::diagnostics::MAX_WARNINGS_SHOWN;
use crate::typed::{Expr, ExprKind, Switch, has_side_effects};
use crate::types::{Kind, Type};

impl<'a> Checker<'a> {
    /// Looks at an expression whose value is dropped.
    pub fn lint_discarded(&mut self, written: &'a Node<Expression>, value: &Expr) {
        if let ExprKind::Call(call) = &value.kind
            && let Some(global) = call.callee.addressed_global()
            && let Some(attribute) = self.notes(Binding::Global(global)).must_use
            && !self.types.is_void(value.ty)
        {
            let (name, reason) = (&self.globals[global].name, self.reason(attribute));
            let message = format!(
                "ignoring return value of '{name}', declared with attribute '{}'{reason}",
                attribute.name
            );
            self.diagnostics
                .warning(value.position, "unused-result", message);
        }
        if !self.lints.are_on || self.types.is_void(value.ty) {
            return;
        }
        let (position, is_test) = match &written.node {
            Expression::BinaryOperator(binary) => {
                let operator = &binary.node.operator;
                match operator.node {
                    BinaryOperator::Assign => return self.note_store(&binary.node.lhs),
                    BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr => return,
                    _ => (self.position(operator), is_comparison(&operator.node)),
                }
            }
            Expression::Identifier(_)
            | Expression::Constant(_)
            | Expression::Member(_)
            | Expression::UnaryOperator(_) => (self.position(written), false),
            _ => return,
        };
        // A macro may have a value that only some of its users want.
        if position.is_expanded() || self.position(written).is_expanded() {
            return;
        }
        if !has_side_effects(value) {
            self.lint(position, "unused-value", "statement with no effect");
        } else if is_test {
            self.lint(position, "unused-value", "value computed is not used");
        }
    }

    pub fn lint_if(&mut self, outer: &IfStatement) {
        if self.lints.are_on
            && outer.else_statement.is_none()
            && matches!(&outer.then_statement.node, Statement::If(inner) if inner.node.else_statement.is_some())
        {
            self.lint(
                self.at,
                "dangling-else",
                "suggest explicit braces to avoid ambiguous 'else'",
            );
        }
    }

    /// Compares the cases with the enumerators of `ty`, the type of the value before its promotion.
    pub fn lint_switch(&mut self, switch: &Switch, ty: Type) {
        let (Kind::Enum(id), true, None) = (
            self.types.kind(ty),
            self.lints.are_on,
            switch.value.as_int(),
        ) else {
            return;
        };
        let (enumerators, cases) = (&self.types.enumeration(id).enumerators, &switch.cases);
        let is_missing = |(_, value): &&(_, i128)| {
            let next = cases.get(cases.partition_point(|case| case.high < *value));
            next.is_none_or(|case| case.low > *value)
        };
        let mut complaints = Vec::new();
        if switch.default.is_none() {
            for (name, _) in enumerators
                .iter()
                .filter(is_missing)
                .take(MAX_WARNINGS_SHOWN + 1)
            {
                let message = format!("enumeration value '{name}' not handled in switch");
                complaints.push((switch.value.position, message));
            }
        }
        let values = self.lints.enumerated.entry(id);
        values.or_insert_with(|| enumerators.iter().map(|&(_, value)| value).collect());
        let values = &self.lints.enumerated[&id];
        for case in cases.iter().filter(|case| !values.contains(&case.low)) {
            let message = format!(
                "case value {} not in enumerated type {}",
                case.low,
                self.quoted(ty)
            );
            complaints.push((self.labels[case.label].position, message));
        }
        for (position, message) in complaints {
            self.lint(position, "switch", message);
        }
    }
}
