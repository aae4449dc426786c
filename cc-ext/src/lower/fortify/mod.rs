//! `_FORTIFY_SOURCE`: calls of the C library go to its checking forms, which are told the size of
//! the buffer and stop the program rather than overrun it.
//!
//! glibc's headers do this for GCC with inline wrappers, under `__OPTIMIZE__`. Here the compiler
//! does it, for the functions that the preprocessor has marked, in two steps: lowering knows the types,
//! and so the sizes of variables and members, and [`late`] sees where pointers lead once the
//! optimiser has run.

mod late;
mod table;

use mclosure_jit::ir;

use super::Lowerer;
use super::calls::Prepared;
use super::deferred::UNBOUNDED;
use crate::typed::{Call, Definition};
pub(super) use late::Checks;

impl Lowerer<'_, '_> {
    pub(super) fn fortify(&mut self, call: &Call, prepared: &mut Prepared) {
        let Some(callee) = call.callee.addressed_global() else {
            return;
        };
        // A program may have a `read` or a `poll` of its own, and then does not include the header.
        let callee = &self.unit[callee];
        let level = callee.attributes.fortify;
        if level == 0 || !matches!(callee.definition, Definition::Elsewhere) {
            return;
        }
        if let Some(name) = table::opener_without_mode(&callee.symbol, &call.arguments) {
            let checking = self.symbols.library(&name);
            prepared.operands[0] = self.ir.symbol(checking);
            return;
        }
        let Some((name, check)) = table::find(&callee.symbol) else {
            return;
        };
        let only_formats = check.has_flag && check.buffer.is_none();
        if !check.suits(&prepared.call) || (only_formats && level == 1) {
            return;
        }
        // The late step works on the functions whose checking forms the module names.
        let checking = self.symbols.library(&table::checking_name(name));
        let mut further = Vec::new();
        if check.has_flag {
            further.push(self.ir.int(ir::Type::I32, i64::from(level) - 1));
        }
        if let Some(buffer) = check.buffer {
            let room = self.unit.variables().room_at(
                &call.arguments[buffer.argument],
                buffer.is_text && level > 1,
            );
            let size = match room {
                Some(room) if check.is_needless(&self.ir.function, &prepared.operands, room) => {
                    return;
                }
                Some(room) => (room / buffer.unit) as i64,
                None if check.has_flag => UNBOUNDED,
                None => return,
            };
            further.push(self.ir.int(ir::Type::I64, size));
        }
        let checking = self.ir.symbol(checking);
        let Prepared { call, operands } = prepared;
        check.redirect(&self.ir.function, call, operands, checking, &further);
    }
}
