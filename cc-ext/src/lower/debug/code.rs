//! What lowering does for a debugger while it goes: it notes the scope of all code, and at `-O0`
//! adds the few instructions that stepping and nested functions need.

use mclosure_jit::ir::{self, Op, Value};

use crate::lower::Lowerer;
use crate::lower::captures::Item;
use crate::options::Debugging;
use crate::typed::{Declared, FunctionId};

/// The scope of the parameters, and that of the code after they have been put in place. What the
/// body declares belongs to the first, as in C.
pub(super) const HEAD: u32 = 0;
const BODY: u32 = 1;

pub(super) struct NotedScope<'u> {
    pub parent: u32,
    pub declared: &'u [Declared],
}

/// What has been noted of one function.
#[derive(Default)]
pub(in crate::lower) struct Notes<'u> {
    /// In the order in which they open. Empty without `-g`.
    pub(super) scopes: Vec<NotedScope<'u>>,
    /// For functions around this one, the slots that hold the addresses of their frame records.
    pub(super) records: Vec<(FunctionId, Value)>,
}

impl<'u> Lowerer<'u, '_> {
    /// Whether the code is still that of the function's heading.
    pub(in crate::lower) fn is_in_head(&self) -> bool {
        self.notes.scopes.len() == 1
    }

    pub(in crate::lower) fn enter_head(&mut self) {
        if self.options.debugging != Debugging::None {
            self.notes.scopes.push(NotedScope {
                parent: HEAD,
                declared: &self.unit[self.id].body.declared,
            });
        }
    }

    /// Ends the head, in which a debugger never stops.
    pub(in crate::lower) fn enter_body(&mut self) {
        if self.options.debugging == Debugging::Complete {
            self.save_records();
        }
        if self.is_in_head() {
            self.open_scope(&[]);
        }
    }

    /// Enters a block, and gives the scope to go back to.
    pub(in crate::lower) fn enter_scope(&mut self, declared: &'u [Declared]) -> u32 {
        let outer = self.ir.location.scope;
        if !declared.is_empty() && !self.is_in_head() {
            self.open_scope(declared);
        }
        outer
    }

    fn open_scope(&mut self, declared: &'u [Declared]) {
        let index = self.notes.scopes.len() as u32;
        let parent = std::mem::replace(&mut self.ir.location.scope, index);
        self.notes.scopes.push(NotedScope { parent, declared });
    }

    /// The static chain is in a register, and what an L-closure's leads to may be used again.
    fn save_records(&mut self) {
        let (mut inner, mut chain) = (self.id, self.chain);
        while let (Some(link), Some(owner)) = (chain, self.unit[inner].parent()) {
            let (record, slot) = (self.follow(inner, link), self.allocate(8, 8));
            self.ir.store(slot, 0, record);
            self.notes.records.push((owner, slot));
            let next = self.captures.offset(Item::Chain(owner));
            chain = next.map(|offset| self.ir.load(ir::Type::I64, record, offset as i64));
            inner = owner;
        }
    }

    /// Gives a debugger an instruction to stop at, in a statement that may come to none.
    pub(in crate::lower) fn mark_stop(&mut self) {
        if self.options.debugging == Debugging::Complete {
            let zero = self.ir.int(ir::Type::I32, 0);
            self.ir.push(Op::Opaque, Some(ir::Type::I32), &[zero]);
        }
    }

    /// Puts a return at the closing brace, where every `return` stops on its way out.
    pub(in crate::lower) fn locate_return(&mut self) -> ir::Location {
        let statement = self.ir.location;
        if self.options.debugging == Debugging::Complete {
            self.locate(self.unit[self.id].end);
            self.ir.location.scope = BODY;
        }
        statement
    }
}
