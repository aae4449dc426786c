//! Function calls (C11 6.5.2.2).

use lang_c::ast::{CallExpression, Expression};
use lang_c::span::Node;

use super::Purpose;
use crate::check::scope::Binding;
use crate::check::{CallMark, Checked, Checker, Mark, Reported};
use crate::diagnostics::Position;
use crate::typed::{Builtin, Call, Expr, ExprKind, has_side_effects};
use crate::types::{FunctionKind, Signature, Type};

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, node: &'a Node<CallExpression>) -> Checked<Expr> {
        let call = &node.node;
        let name = self.as_name(&call.callee);
        if let Some(name) = name {
            let binding = self.names.find(name);
            if matches!(binding, None | Some(Binding::Global(_)))
                && let Some(result) = self.skipped_if(name == "__builtin_choose_expr", |this| {
                    this.builtin_call(name, &call.arguments)
                })
            {
                return result;
            }
            if binding.is_none() && !name.starts_with("__builtin_") {
                self.declare_implicitly(name)?;
            }
        }
        let callee = self.value_of(&call.callee);
        let arguments: Vec<_> = call
            .arguments
            .iter()
            .map(|argument| self.argument(argument))
            .collect();
        self.point_at(&call.callee);
        let call = self.checked_call(
            callee?,
            arguments.into_iter().collect::<Checked<_>>()?,
            name,
        )?;
        self.lint_call(&node.node, &call);
        if self.outline.is_some() {
            self.mark_call(node, &call);
        }
        Ok(self.expand_library_call(
            call,
            name.is_some_and(|name| name.starts_with("__builtin_")),
        ))
    }

    fn mark_call(&mut self, node: &Node<CallExpression>, call: &Expr) {
        let ExprKind::Call(call) = &call.kind else {
            return;
        };
        let direct = (call.callee.addressed_global().map(Binding::Global))
            .or(call.callee.addressed_nested().map(Binding::Nested));
        let is_closure = self
            .types
            .pointee(call.callee.ty)
            .is_some_and(|it| self.types.is_closure(it));
        if is_closure || matches!(direct, Some(Binding::Nested(_))) {
            let mark = CallMark {
                start: self.position(&node.node.callee),
                callee: call.callee.ty,
                direct,
                callee_has_effects: has_side_effects(&call.callee),
                arguments_have_effects: call.arguments.iter().any(has_side_effects),
            };
            self.mark(self.syntax.position(node.span.end - 1), Mark::Call(mark));
        }
    }

    /// A record of run-time size is passed as the address of a copy, as GCC passes it.
    fn argument(&mut self, argument: &'a Node<Expression>) -> Checked<Expr> {
        let argument = self.expression(argument)?;
        let ty = argument.ty;
        if self.types.is_array(ty) || !self.types.is_variable_size(ty) {
            return self.value(argument);
        }
        let space = self.space_for(ty);
        Ok(self.copy_variable_size(space, argument))
    }

    fn space_for(&mut self, ty: Type) -> Expr {
        let alloca = Builtin::Alloca {
            align: self.types.align_of(ty).max(16),
        };
        self.builtin_node(alloca, vec![self.size_expr(ty)], self.void_pointer)
    }

    pub fn checked_call(
        &mut self,
        callee: Expr,
        mut arguments: Vec<Expr>,
        name: Option<&str>,
    ) -> Checked<Expr> {
        let described = || name.map_or(String::new(), |name| format!(" '{name}'"));
        let Some(signature) = self.types.callee_signature(callee.ty).cloned() else {
            let ty = self.quoted(callee.ty);
            return self.fail(format!(
                "called object{} of type {ty} is not a function or function pointer",
                described()
            ));
        };
        let (expected, given) = (signature.parameters.len(), arguments.len());
        let variadic = signature.variadic || !signature.prototyped;
        if given < expected || given > expected && !variadic {
            let quantity = if given < expected { "few" } else { "many" };
            let at_least = if variadic { "at least " } else { "" };
            let name = described();
            let message = format!(
                "too {quantity} arguments to function{name}; expected {at_least}{expected}, have {given}"
            );
            return self.conflict(message, self.declaration_of(&callee), "declared here");
        }
        if !self.types.is_void(signature.result) && !self.types.is_complete(signature.result) {
            return self.fail(format!(
                "call of a function that returns incomplete type {}",
                self.quoted(signature.result)
            ));
        }
        if !signature.prototyped {
            arguments = self.with_library_parameter_types(&callee, arguments);
        }
        let arguments = self.converted_arguments(&signature, arguments, name)?;
        let mut call = Call {
            callee,
            arguments,
            variadic,
            chain: None,
        };
        // The address of a result of run-time size is the first argument, and comes back.
        if self.types.is_variable_size(signature.result) {
            call.arguments.insert(0, self.space_for(signature.result));
            let address = self.node(ExprKind::Call(Box::new(call)), self.void_pointer);
            return Ok(self.deref(address, signature.result));
        }
        Ok(self.node(ExprKind::Call(Box::new(call)), signature.result))
    }

    fn converted_arguments(
        &mut self,
        signature: &Signature,
        arguments: Vec<Expr>,
        name: Option<&str>,
    ) -> Checked<Vec<Expr>> {
        let (at, count) = (self.at, arguments.len());
        let mut converted = Vec::with_capacity(count);
        for (index, argument) in arguments.into_iter().enumerate() {
            self.at = argument.position;
            let ty = match signature.parameters.get(index) {
                Some(&ty) if self.types.is_variable_size(ty) => self.void_pointer,
                Some(&ty) => ty,
                None => self.promoted_argument(argument.ty),
            };
            converted.extend(self.assignment_conversion(
                argument,
                ty,
                Purpose::Argument(index, name),
            ));
        }
        self.at = at;
        if converted.len() == count {
            Ok(converted)
        } else {
            Err(Reported)
        }
    }

    fn declaration_of(&self, callee: &Expr) -> Position {
        match callee.addressed() {
            Some(&ExprKind::Global(global)) if !self.histories[global.index()].implicit => {
                self.globals[global].position
            }
            Some(&ExprKind::Nested(function)) => self.functions[function].position,
            _ => Position::NONE,
        }
    }

    /// Calls a function of the C library, libgcc or libatomic, with arguments of the right types.
    pub fn call_runtime(&mut self, name: &str, arguments: Vec<Expr>, result: Type) -> Expr {
        let parameters = arguments.iter().map(|argument| argument.ty).collect();
        let signature = Signature {
            kind: FunctionKind::Plain,
            result,
            parameters,
            variadic: false,
            prototyped: true,
        };
        let ty = self.types.function(signature);
        let (global, pointer) = (self.external_function(name, ty), self.types.pointer_to(ty));
        let callee = self.address(self.node(ExprKind::Global(global), ty), pointer);
        self.node(
            ExprKind::Call(Box::new(Call {
                callee,
                arguments,
                variadic: false,
                chain: None,
            })),
            result,
        )
    }
}
