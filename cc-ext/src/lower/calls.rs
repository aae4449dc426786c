//! Calls: direct, through a pointer, through a closure, and of the support library.

use mclosure_jit::Target;
use mclosure_jit::ir::{self, Args, Param, Terminator, Value};

use super::places::Place;
use super::{Lowerer, Operand};
use crate::typed::{Call, Expr, ExprKind, SymbolAttributes};
use crate::types::{FunctionKind, Type};

/// A call whose callee and arguments have been evaluated.
pub(super) struct Prepared {
    pub call: ir::Call,
    /// The code, then the arguments, but not yet the address for an aggregate result.
    pub operands: Args,
}

impl Prepared {
    pub fn pass_chain(&mut self, chain: Value) {
        self.call.signature.params.push(Param::Chain);
        self.operands.push(chain);
    }

    pub fn returns_aggregate(&self) -> bool {
        matches!(self.call.signature.params.first(), Some(Param::Result(_)))
    }
}

impl<'u> Lowerer<'u, '_> {
    pub(super) fn call(&mut self, call: &'u Call, whole: &'u Expr) -> Operand {
        let attributes = self.callee_attributes(call);
        let mut prepared = self.prepare_call(call, whole);
        self.fortify(call, &mut prepared);
        let result = self.complete_call(prepared, whole.ty);
        if let Some(attributes) = attributes {
            if attributes.cold {
                self.cold.insert(self.ir.block);
            }
            if attributes.noreturn {
                self.stop(Terminator::Unreachable);
            }
        }
        result
    }

    pub(super) fn call_library(
        &mut self,
        name: &'static str,
        arguments: &[(Operand, Type)],
        result: Type,
    ) -> Operand {
        let symbol = self.symbols.library(name);
        let code = self.ir.symbol(symbol);
        let prepared = self.arrange(code, arguments, result);
        self.complete_call(prepared, result)
    }

    pub(super) fn prepare_call(&mut self, call: &'u Call, whole: &'u Expr) -> Prepared {
        // The order is unspecified, but programs that come from GCC may depend on its choice.
        let backwards = self.types.target() == Target::X86_64;
        let written =
            &call.arguments[..call.arguments.len() - usize::from(self.expands_pack(call))];
        let mut arguments: Vec<_> = written
            .iter()
            .map(|argument| (Operand::Void, argument.ty))
            .collect();
        let (kind, direct) = self.classify(call);
        let pointer = direct.is_none().then(|| self.scalar(&call.callee));
        for step in 0..arguments.len() {
            let index = if backwards {
                arguments.len() - 1 - step
            } else {
                step
            };
            arguments[index].0 = self.expression(&written[index]);
        }
        if written.len() < call.arguments.len() {
            arguments.extend(self.pack.iter().flatten());
        }
        let given_chain = call.chain.as_ref().map(|chain| self.scalar(chain));
        self.locate(whole.position);
        self.mark_complaint(call, whole.position);
        let copy = self.copy_for(call, &arguments, whole.position);
        let (code, chain) = match (direct, pointer) {
            (Some(&ExprKind::Nested(function)), _) => {
                (self.code_of(function), self.chain_for(function))
            }
            (Some(&ExprKind::Global(global)), _) => {
                let symbol = copy.unwrap_or_else(|| self.symbols.global(global));
                (self.ir.symbol(symbol), None)
            }
            (_, pointer) => {
                self.open_pointer(pointer.expect("the callee has been evaluated"), kind)
            }
        };

        let mut prepared = self.arrange(code, &arguments, whole.ty);
        prepared.call.returns_twice = self
            .callee_attributes(call)
            .is_some_and(|callee| callee.returns_twice);
        prepared.call.signature.variadic = call.variadic && copy.is_none();
        if let Some(chain) = given_chain.or(chain) {
            prepared.pass_chain(chain);
        }
        if kind == FunctionKind::Lightweight && direct.is_none() {
            return self.invoke(call, prepared);
        }
        prepared
    }

    /// The kind of function that is called, and the function itself if its code can be called
    /// directly. A nested L-closure's cannot, because only an invocation finds its variables.
    pub(super) fn classify<'c>(&self, call: &'c Call) -> (FunctionKind, Option<&'c ExprKind>) {
        let pointee = self.types.pointee(call.callee.ty);
        let kind = pointee.map_or(FunctionKind::Plain, |ty| self.unit.types.function_kind(ty));
        let needs_invocation = |callee: &ExprKind| {
            kind == FunctionKind::Lightweight && matches!(callee, ExprKind::Nested(_))
        };
        (
            kind,
            direct_callee(call).filter(|callee| !needs_invocation(callee)),
        )
    }

    /// The code that a pointer leads to, and the static chain that it expects.
    fn open_pointer(&mut self, pointer: Value, kind: FunctionKind) -> (Value, Option<Value>) {
        match kind {
            FunctionKind::Plain => self.open_plain_pointer(pointer),
            FunctionKind::MClosure => {
                let (code, chain) = self.open_pair(pointer);
                (code, Some(chain))
            }
            FunctionKind::Lightweight => (pointer, None),
        }
    }

    fn arrange(&mut self, code: Value, arguments: &[(Operand, Type)], result: Type) -> Prepared {
        let types = arguments.iter().map(|&(_, ty)| ty);
        let signature = self
            .symbols
            .shapes
            .signature(self.types, result, types, false);
        let mut operands = Args::from_slice(&[code]);
        for &(operand, ty) in arguments {
            operands.push(match operand {
                Operand::Wide(_) => self.spill(operand, ty),
                _ => operand.value(),
            });
        }
        Prepared {
            call: ir::Call {
                signature,
                returns_twice: false,
            },
            operands,
        }
    }

    fn complete_call(&mut self, mut prepared: Prepared, ty: Type) -> Operand {
        let destination: Option<Place> = prepared.returns_aggregate().then(|| self.temporary(ty));
        if let Some(place) = destination {
            prepared.operands.insert(1, place.address);
        }
        self.note_cleanups();
        let value = self.ir.call(prepared.call, &prepared.operands);
        match destination {
            Some(place) => self.load(place),
            None if self.types.is_void(ty) => Operand::Void,
            None => Operand::Scalar(self.normalise(value, ty)),
        }
    }

    fn callee_attributes(&self, call: &Call) -> Option<&'u SymbolAttributes> {
        match *direct_callee(call)? {
            ExprKind::Nested(function) => Some(self.unit.attributes_of(function)),
            ExprKind::Global(global) => Some(&self.unit[global].attributes),
            _ => None,
        }
    }
}

/// The function that a call names, as a `Global` or a `Nested`.
fn direct_callee(call: &Call) -> Option<&ExprKind> {
    call.callee
        .addressed()
        .filter(|place| matches!(place, ExprKind::Global(_) | ExprKind::Nested(_)))
}
