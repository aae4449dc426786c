//! What lowering leaves until the optimiser has run: the sizes of objects, the attributes `error` and
//! `warning`, and some of the checks of `_FORTIFY_SOURCE`.
//!
//! A question is left in the code as a *mark*: an `Opaque` whose last argument is a symbol made for the
//! purpose. The optimiser copies it with the code around it, and drops it only with that code. No
//! mark is left for the back end.

mod extent;

use mclosure_jit::ir::{self, Builder, Definition, Module, Op, SymbolId, Value};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::fortify::Checks;
use crate::diagnostics::{Diagnostics, Position};
use crate::typed::{self, Call, Unit};
use extent::Allocators;

/// The size that stands for "unknown".
pub(super) const UNBOUNDED: i64 = -1;

pub(crate) struct Deferred {
    allocators: Allocators,
    /// The highest level of `_FORTIFY_SOURCE` that any declaration has.
    fortify: u8,
    /// For each mark that yields the size of an object, whether that may be worked out at run time.
    sizes: FxHashMap<SymbolId, bool>,
    /// The marks that stand before calls.
    complaints: FxHashMap<SymbolId, Complaint>,
}

struct Complaint {
    position: Position,
    is_error: bool,
    message: String,
    /// The function in whose text the call is.
    caller: SymbolId,
}

/// A function of an optimised module, whose blocks are being filled again.
pub(super) struct Editor<'m> {
    module: &'m Module,
    allocators: &'m Allocators,
    symbol: SymbolId,
    pub ir: Builder,
}

/// A place in a block at which an [`Editor`] may add code.
enum Step {
    /// Before this node, which is then kept unless it is a mark that has no more use.
    Node(Value),
    Terminator,
}

impl Lowerer<'_, '_> {
    pub(super) fn object_size(&mut self, pointer: Value, is_dynamic: bool) -> Value {
        let mark = self.symbols.mark();
        self.symbols.deferred.sizes.insert(mark, is_dynamic);
        let operands = [pointer, self.ir.symbol(mark)];
        self.ir.push(Op::Opaque, Some(ir::Type::I64), &operands)
    }

    /// Marks a call that is about to be made, if its callee has the attribute `error` or `warning`.
    pub(super) fn mark_complaint(&mut self, call: &Call, position: Position) {
        let Some(callee) = call.callee.addressed_global().map(|it| &self.unit[it]) else {
            return;
        };
        let Some(typed::Complaint { is_error, text }) = &callee.attributes.complaint else {
            return;
        };
        // GCC says nothing of a call that it inlines, and its choice need not be ours.
        let has_body = !matches!(callee.definition, typed::Definition::Elsewhere);
        let is_optimised = self.options.optimises && !callee.attributes.noinline;
        if has_body && (is_optimised || callee.attributes.always_inline) {
            return;
        }
        let (name, attribute) = (&callee.name, if *is_error { "error" } else { "warning" });
        let complaint = Complaint {
            position,
            is_error: *is_error,
            message: format!(
                "call to '{name}' declared with attribute {attribute}: {}",
                text.replace(char::is_control, " ")
            ),
            caller: self.symbols.function(self.id),
        };
        let mark = self.symbols.mark();
        self.symbols.deferred.complaints.insert(mark, complaint);
        let mark = self.ir.symbol(mark);
        self.ir.push(Op::Opaque, None, &[mark]);
    }
}

impl Deferred {
    pub(super) fn new(unit: &Unit) -> Self {
        let levels = unit.globals.iter().map(|it| it.attributes.fortify);
        Self {
            allocators: Allocators::of(unit),
            fortify: levels.max().unwrap_or(0),
            sizes: FxHashMap::default(),
            complaints: FxHashMap::default(),
        }
    }

    /// For the time after inlining, while the branches that test a size can still be removed.
    pub fn settle_sizes(&self, module: &mut Module) {
        if self.sizes.is_empty() {
            return;
        }
        self.edit(module, |editor, step| {
            if let Step::Node(value) = step
                && let Some(&is_dynamic) = editor.marked(value, &self.sizes)
            {
                let room = editor.room(editor.ir.function.nodes[value].args[0], is_dynamic);
                let room = room.unwrap_or_else(|| editor.ir.int(ir::Type::I64, UNBOUNDED));
                let zero = editor.ir.int(ir::Type::I64, 0);
                let node = &mut editor.ir.function.nodes[value];
                node.op = Op::Binary(ir::BinaryOp::Add);
                node.args.copy_from_slice(&[room, zero]);
            }
            true
        });
    }

    /// Reports the marked calls that are left in the optimised module.
    pub fn complain(&self, module: &mut Module, diagnostics: &mut Diagnostics) {
        if self.complaints.is_empty() {
            return;
        }
        self.edit(module, |editor, step| {
            let Step::Node(value) = step else { return true };
            let complaint = editor.marked(value, &self.complaints);
            complaint
                .inspect(|it| it.report(editor, diagnostics))
                .is_none()
        });
    }

    pub fn fortify(&self, module: &mut Module) {
        if self.fortify == 0 {
            return;
        }
        let checks = Checks::of(module, self.fortify);
        self.edit(module, |editor, step| {
            match step {
                Step::Node(value) => editor.fortify_call(&checks, value),
                Step::Terminator => editor.fortify_tail_call(&checks),
            }
            true
        });
    }

    /// Goes through all the code that can be reached. `visit` says whether a node is to stay.
    fn edit(&self, module: &mut Module, mut visit: impl FnMut(&mut Editor, Step) -> bool) {
        for symbol in module.symbols.ids() {
            let Definition::Function(function) = &mut module.symbols[symbol].definition else {
                continue;
            };
            let empty = ir::Function::new(ir::Signature::default());
            let mut editor = Editor {
                ir: Builder::new(std::mem::replace(&mut **function, empty)),
                module,
                allocators: &self.allocators,
                symbol,
            };
            editor.run(&mut visit);
            module.define(symbol, editor.ir.function);
        }
    }
}

impl Complaint {
    fn report(&self, editor: &Editor, diagnostics: &mut Diagnostics) {
        let mut message = self.message.clone();
        if self.caller != editor.symbol {
            message += &format!(
                " (inlined into '{}')",
                editor.module.symbols[editor.symbol].name
            );
        }
        let position = diagnostics.sources.outside_system_macros(self.position);
        match self.is_error {
            true => diagnostics.error(position, message),
            false => diagnostics.warning(position, "attribute-warning", message),
        }
    }
}

impl Editor<'_> {
    fn run(&mut self, visit: &mut impl FnMut(&mut Self, Step) -> bool) {
        // A block that is not reached may still list nodes that have moved to another.
        for block in self.ir.function.reachable_blocks() {
            self.ir.block = block;
            for value in std::mem::take(&mut self.ir.function.blocks[block].body) {
                self.ir.location = self.ir.function.nodes[value].location;
                if visit(self, Step::Node(value)) {
                    self.ir.function.blocks[block].body.push(value);
                }
            }
            visit(self, Step::Terminator);
        }
    }

    /// What `marks` has for a node, if that is one of them.
    fn marked<'t, T>(&self, value: Value, marks: &'t FxHashMap<SymbolId, T>) -> Option<&'t T> {
        let nodes = &self.ir.function.nodes;
        match (&nodes[value].op, &nodes[*nodes[value].args.last()?].op) {
            (Op::Opaque, Op::Symbol(mark, _)) => marks.get(mark),
            _ => None,
        }
    }
}
