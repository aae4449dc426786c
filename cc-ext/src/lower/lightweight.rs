//! L-closures: nothing to make, and an unwinding to invoke.
//!
//! A pointer to one is the address of its owner's frame record, with the function's number in the
//! bits that such an address leaves free. The owner lends its busiest captured variables to its
//! callees in registers. An invocation goes through a stub that saves those registers and has
//! `support/lightweight.c` find where the owner's now are; the body's static chain is the result.

use mclosure_jit::ir::{self, Op, Param, Terminator, Type, Value};
use rustc_hash::FxHashSet;

use super::calls::Prepared;
use super::captures::{Item, kind_of, parent};
use super::{Lowerer, Operand};
use crate::typed::{Block, Call, Expr, ExprKind, FunctionId, StmtKind};
use crate::types::{self, FunctionKind};

/// How the names of the support routines start.
pub(crate) const LIGHTWEIGHT_PREFIX: &str = "__cc_ext_lightweight_";
pub(super) const OPEN: &str = "__cc_ext_lightweight_open";
const AIM: &str = "__cc_ext_lightweight_aim";

/// The size of the support library's `invocation`, and the offsets of its first members.
pub(crate) const INVOCATION_BYTES: u32 = 128;
const RECORD: i64 = 0;
const CODE: i64 = 8;
const BASE: i64 = 16;
const HOMES: i64 = 24;

/// The low four bits of a pointer hold a number below this, or this for a file-scope function.
pub(super) const FILE_SCOPE_TAG: i64 = 15;

impl<'u> Lowerer<'u, '_> {
    /// Tells the back end, on entry, what this function's L-closures will look for.
    pub(super) fn lend_variables(&mut self) {
        let frame = self.captures.frame(self.id);
        if frame.lightweights.is_empty() {
            return;
        }
        let table = self.symbols.lightweight_table(self.id, &frame.lightweights);
        let mut operands = vec![self.ir.symbol(table)];
        operands.extend(
            frame
                .lent
                .iter()
                .map(|&local| self.address_of_item(Item::Variable(local))),
        );
        self.ir.push(Op::Lend, None, &operands);
        self.ir.function.inlining = ir::Inlining::Never;
    }

    pub(super) fn lightweight_pointer(&mut self, function: FunctionId) -> Value {
        let owner = parent(self.unit, function);
        let siblings = &self.captures.frame(owner).lightweights;
        let number = siblings.iter().position(|&sibling| sibling == function);
        let number = number.expect("every L-closure that is mentioned has a number") as i64;
        let record = self.record_of(owner);
        self.ir.offset(
            record,
            number % FILE_SCOPE_TAG + ((number / FILE_SCOPE_TAG) << 48),
        )
    }

    /// The owner's frame record, given an L-closure's static chain.
    pub(super) fn invoked_record(&mut self, invocation: Value) -> Value {
        self.ir.load(Type::I64, invocation, RECORD)
    }

    /// Where the owner's lent variable of that number has been saved.
    pub(super) fn invoked_home(&mut self, invocation: Value, number: usize) -> Value {
        self.ir
            .load(Type::I64, invocation, HOMES + 8 * number as i64)
    }

    /// Whether the call can take over the invocation that is running this function: it is the last
    /// thing that an L-closure does, and nothing else can still need the static chain.
    pub(super) fn reuses_invocation(&self, call: &Call) -> bool {
        self.final_calls.contains(&std::ptr::from_ref(call)) && self.guards.is_empty()
    }

    /// Turns a call whose callee operand is an L-closure pointer into a call of code.
    pub(super) fn invoke(&mut self, call: &Call, mut prepared: Prepared) -> Prepared {
        let closure = prepared.operands[0];
        if let (true, Some(invocation)) = (self.reuses_invocation(call), self.chain) {
            let arguments =
                [invocation, closure].map(|word| (Operand::Scalar(word), types::Type::ULONG));
            self.call_library(AIM, &arguments, types::Type::VOID);
            prepared.operands[0] = self.ir.load(Type::I64, invocation, CODE);
            prepared.pass_chain(invocation);
            return prepared;
        }
        let kept = self.loop_depth > 0;
        let stub = self.symbols.invoking_stub(&prepared.call.signature, kept);
        prepared.operands[0] = self.ir.symbol(stub);
        prepared.call.signature.variadic = false;
        if kept {
            let invocation = self.kept_invocation();
            prepared
                .call
                .signature
                .params
                .push(Param::Scalar(Type::I64));
            prepared.operands.push(invocation);
        }
        prepared.pass_chain(closure);
        prepared
    }

    /// Room in this frame for an invocation that lasts from one turn of a loop to the next.
    fn kept_invocation(&mut self) -> Value {
        let invocation = self.ir.function.add_slot(INVOCATION_BYTES, 8);
        let here = std::mem::replace(&mut self.ir.block, self.ir.function.entry());
        let zero = self.ir.int(Type::I64, 0);
        self.ir.store(invocation, BASE, zero);
        self.ir.block = here;
        invocation
    }

    /// Finds the calls after which this function only returns, if it is an L-closure that has no
    /// nested functions of its own.
    pub(super) fn find_final_calls(&mut self) {
        let source = &self.unit[self.id];
        let is_lightweight = kind_of(self.unit, self.id) == FunctionKind::Lightweight;
        if is_lightweight && source.parent().is_some() && !self.captures.frame(self.id).has_children
        {
            final_calls(&source.body, true, &mut self.final_calls);
        }
    }
}

fn final_calls(block: &Block, ends_function: bool, found: &mut FxHashSet<*const Call>) {
    for (index, statement) in block.statements.iter().enumerate() {
        let is_last = ends_function && index + 1 == block.statements.len();
        match &statement.kind {
            StmtKind::Return {
                value:
                    Some(Expr {
                        kind: ExprKind::Call(call),
                        ..
                    }),
                ..
            } => _ = found.insert(&**call),
            StmtKind::Expr(Expr {
                kind: ExprKind::Call(call),
                ..
            }) if is_last => _ = found.insert(&**call),
            StmtKind::Block(inner) => final_calls(inner, is_last, found),
            StmtKind::If {
                then, otherwise, ..
            } => {
                final_calls(then, is_last, found);
                final_calls(otherwise, is_last, found);
            }
            _ => {}
        }
    }
}

/// The function through which L-closures of one signature are invoked. It takes their arguments,
/// then the invocation if the caller has `kept` one, and the closure as its static chain.
pub(super) fn invoking_stub(
    target: &ir::Signature,
    kept: bool,
    open: ir::SymbolId,
    empty_table: ir::SymbolId,
) -> ir::Function {
    let mut signature = ir::Signature {
        variadic: false,
        ..target.clone()
    };
    signature
        .params
        .extend(kept.then_some(Param::Scalar(Type::I64)));
    signature.params.push(Param::Chain);
    let mut b = ir::Builder::new(ir::Function::new(signature));
    b.function.inlining = ir::Inlining::Never;
    let mut operands = b.function.blocks[b.block].params.clone();
    let closure = operands.pop().expect("the chain is a parameter");
    let invocation = operands.pop_if(|_| kept).unwrap_or_else(|| {
        let (fresh, zero) = (
            b.function.add_slot(INVOCATION_BYTES, 8),
            b.int(Type::I64, 0),
        );
        b.store(fresh, BASE, zero);
        fresh
    });

    // Younger invocations find this one as they would any lent variable.
    let (table, lent) = (b.symbol(empty_table), b.function.add_slot(8, 8));
    b.push(Op::Lend, None, &[table, lent]);
    b.push(Op::SaveRegisters, None, &[]);
    b.store(lent, 0, invocation);

    let (open, base) = (
        b.symbol(open),
        b.push(Op::FrameAddress, Some(Type::I64), &[]),
    );
    let words = ir::Signature {
        params: vec![Param::Scalar(Type::I64); 3],
        ..Default::default()
    };
    b.call(
        ir::Call {
            signature: words,
            returns_twice: false,
        },
        &[open, invocation, closure, base],
    );
    let invocation = b.load(Type::I64, lent, 0);
    operands.insert(0, b.load(Type::I64, invocation, CODE));
    operands.push(invocation);
    let mut signature = target.clone();
    signature.params.push(Param::Chain);
    let result = b.call(
        ir::Call {
            signature,
            returns_twice: false,
        },
        &operands,
    );
    b.terminate(Terminator::Return(target.result.map(|_| result)));
    b.function
}
