//! Checks the calls whose buffers have become known by optimisation. Sizes and offsets that are not
//! constant count from level 3.

use std::sync::Arc;

use mclosure_jit::ir::{Args, BinaryOp, Call, Module, Op, SymbolId, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use super::table::{self, Check};
use crate::lower::deferred::{Editor, UNBOUNDED};

/// A tail call with more arguments than this may need stack that it does not have.
const ARGUMENT_REGISTERS: usize = 6;

pub(in crate::lower) struct Checks {
    /// For a function and for its checking form: the check, and the checking form.
    by_callee: FxHashMap<SymbolId, (Check, SymbolId)>,
    is_dynamic: bool,
}

impl Checks {
    pub fn of(module: &Module, level: u8) -> Self {
        let symbols = module.symbols.iter();
        let ids: FxHashMap<&str, SymbolId> =
            symbols.map(|(id, it)| (it.name.as_str(), id)).collect();
        let mut by_callee = FxHashMap::default();
        for (id, symbol) in module.symbols.iter() {
            if let Some((name, check)) = table::find(&symbol.name)
                && let Some(&checking) = ids.get(table::checking_name(name).as_str())
            {
                by_callee.extend([id, checking].map(|key| (key, (check, checking))));
            }
        }
        Self {
            by_callee,
            is_dynamic: level > 2,
        }
    }
}

impl Editor<'_> {
    pub fn fortify_call(&mut self, checks: &Checks, value: Value) {
        let node = &self.ir.function.nodes[value];
        if let Op::Call(call) = &node.op
            && let Some((call, operands)) = self.checked(checks, call.clone(), node.args.clone())
        {
            let node = &mut self.ir.function.nodes[value];
            (node.op, node.args) = (Op::Call(call), operands);
        }
    }

    pub fn fortify_tail_call(&mut self, checks: &Checks) {
        let block = self.ir.block;
        if let Terminator::TailCall(call, operands) = &self.ir.function.blocks[block].terminator
            && operands.len() <= ARGUMENT_REGISTERS
            && let Some((call, operands)) = self.checked(checks, call.clone(), operands.clone())
        {
            self.ir.function.blocks[block].terminator = Terminator::TailCall(call, operands);
        }
    }

    fn checked(
        &mut self,
        checks: &Checks,
        mut call: Arc<Call>,
        mut operands: Args,
    ) -> Option<(Arc<Call>, Args)> {
        let callee = self.callee(&operands)?;
        let &(check, checking) = checks.by_callee.get(&callee)?;
        let buffer = check.buffer.filter(|_| check.suits(&call))?;
        // Lowering has redirected the calls that take a flag, but may not have known the size.
        let size_index = 2 + check.at;
        let lacks_size = || {
            operands
                .get(size_index)
                .is_some_and(|&size| self.ir.function.as_int(size) == Some(UNBOUNDED))
        };
        if check.has_flag != (callee == checking) || (check.has_flag && !lacks_size()) {
            return None;
        }
        let room = self.room(operands[1 + buffer.argument], checks.is_dynamic)?;
        let size = match self.ir.function.as_int(room) {
            Some(room) if check.is_needless(&self.ir.function, &operands, room as u64) => {
                return None;
            }
            Some(room) => self.ir.int(Type::I64, (room as u64 / buffer.unit) as i64),
            None => self.ir.binary_with(
                BinaryOp::UnsignedShiftRight,
                room,
                buffer.unit.ilog2().into(),
            ),
        };
        if check.has_flag {
            operands[size_index] = size;
        } else {
            let checking = self.ir.symbol(checking);
            check.redirect(
                &self.ir.function,
                Arc::make_mut(&mut call),
                &mut operands,
                checking,
                &[size],
            );
        }
        Some((call, operands))
    }
}
