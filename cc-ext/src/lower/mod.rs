//! Lowering: from the typed tree to the IR.
//!
//! Every variable lives in memory here, and it is the optimiser that moves it to a register.
//! [`captures`] works out what nested functions share and [`closures`] builds it, with
//! [`trampolines`] and [`lightweight`] for the other two kinds of pointer; the other modules each
//! translate one kind of node. Only what the unit exports, and what that refers to, is lowered.
//! [`deferred`] has what must wait for the optimiser.

mod arithmetic;
mod assembly;
mod bit_fields;
mod builtins;
mod calls;
mod captures;
mod closures;
mod debug;
mod deferred;
mod expressions;
mod fortify;
mod functions;
mod jumps;
mod lending;
mod lightweight;
mod mentions;
mod packs;
mod places;
mod reentry;
mod signatures;
mod statements;
mod symbols;
mod tail_calls;
mod trampolines;
mod unwinding;
mod wide;

use mclosure_jit::ir::{self, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostics::{Diagnostics, Position};
use crate::options::{Debugging, LowerOptions};
use crate::typed::{Call, FunctionId, LabelId, LocalId, Unit};
use crate::types::{Type, Types};
use captures::Captures;
use debug::Describer;
pub(crate) use deferred::Deferred;
use jumps::Guard;
pub(crate) use lightweight::{INVOCATION_BYTES, LIGHTWEIGHT_PREFIX};
pub(crate) use signatures::Shapes;
use symbols::Symbols;
pub(crate) use trampolines::{HEAP_TRAMPOLINE, STACK_TRAMPOLINE};
pub(crate) use unwinding::PERSONALITY;

/// Translates a unit. The module is usable only if no error was reported.
pub(crate) fn lower(
    unit: &Unit,
    main_file: &str,
    options: LowerOptions,
    diagnostics: &mut Diagnostics,
) -> (ir::Module, Deferred) {
    let captures = Captures::of(unit, options);
    let mut symbols = Symbols::new(unit, main_file, options);
    let assembly = assembly::outer_assembly(unit, &mut symbols, diagnostics);
    let mut describer = (options.debugging != Debugging::None)
        .then(|| Describer::new(unit, options.debugging, &mut symbols));
    while let Some((symbol, id, pack)) = symbols.next_function(diagnostics) {
        if let Some((position, message)) = &unit[id].refusal {
            diagnostics.error(*position, message);
            continue;
        }
        let lowerer = Lowerer::new(
            unit,
            &captures,
            &mut symbols,
            diagnostics,
            options,
            id,
            pack,
        );
        let function = match unit.attributes_of(id).naked {
            true => lowerer.run_naked(),
            false => lowerer.run(describer.as_mut()),
        };
        symbols.define(symbol, ir::Definition::Function(Box::new(function)));
    }
    let description = describer.map(|it| Box::new(it.finish(&mut symbols, diagnostics)));
    let (mut module, deferred) = symbols.finish();
    assembly::refuse_lightweight_calls(unit, &module, diagnostics);
    (module.assembly, module.description) = (assembly, description);
    (module, deferred)
}

/// A C value, as the IR holds it.
#[derive(Clone, Copy, Debug)]
enum Operand {
    Void,
    /// An integer narrower than `int` is always extended to 32 bits as its type says.
    Scalar(Value),
    /// A 128-bit integer.
    Wide(wide::Halves),
    /// An aggregate: the address of its bytes, which are to be used before they next change.
    Memory(Value),
}

impl Operand {
    /// The scalar, or the address of the aggregate.
    fn value(self) -> Value {
        match self {
            Operand::Scalar(value) | Operand::Memory(value) => value,
            Operand::Void | Operand::Wide(_) => unreachable!("the checker allows only one word"),
        }
    }
}

/// The state of lowering one function.
struct Lowerer<'u, 's> {
    unit: &'u Unit,
    types: &'u Types,
    captures: &'u Captures,
    symbols: &'s mut Symbols<'u>,
    diagnostics: &'s mut Diagnostics,
    options: LowerOptions,
    id: FunctionId,
    ir: ir::Builder,
    /// The address of the frame record, which holds what nested functions reach.
    record: Option<Value>,
    /// The address of the parent's frame record.
    chain: Option<Value>,
    /// The unnamed arguments, if this is a copy of the function for one list of their types.
    pack: Option<Vec<(Operand, Type)>>,
    /// Where an aggregate result goes.
    result: Option<Value>,
    /// The slots of the variables and closures that are not in the frame record.
    slots: FxHashMap<captures::Item, Value>,
    labels: FxHashMap<LabelId, ir::Block>,
    /// The block that every computed `goto` goes through.
    dispatch: Option<ir::Block>,
    /// What leaving the present scopes has to undo, outermost first.
    guards: Vec<Guard<'u>>,
    /// The cleanups that are to run if an unwinder passes this frame.
    unwinding: unwinding::Cleanups<'u>,
    /// The value that the innermost compound assignment has read.
    current: Operand,
    /// How many loops surround the code being lowered.
    loop_depth: u32,
    /// The calls that are the last act of this L-closure.
    final_calls: FxHashSet<*const Call>,
    /// Blocks that call a `cold` function.
    cold: FxHashSet<ir::Block>,
    /// Control may come back at a checkpoint.
    reentered: bool,
    /// The variables that may hold an address in this frame; found at the first `musttail`.
    frame_pointers: Option<FxHashSet<LocalId>>,
    notes: debug::Notes<'u>,
}

impl Lowerer<'_, '_> {
    /// Attributes the code that follows to a place in the source.
    fn locate(&mut self, position: Position) {
        if let Some(location) = self.diagnostics.sources.location(position)
            && !self.is_in_head()
        {
            self.ir.location = ir::Location {
                scope: self.ir.location.scope,
                ..self.symbols.location(location.file, location.line)
            };
        }
    }

    /// Ends the current block. What follows is unreachable until a label is placed.
    fn stop(&mut self, terminator: ir::Terminator) {
        self.ir.terminate(terminator);
        self.ir.block = self.ir.function.add_block();
    }

    /// Falls through into `block`, and carries on there.
    fn enter(&mut self, block: ir::Block) {
        self.ir.jump(block, &[]);
        self.ir.block = block;
    }

    fn new_blocks<const N: usize>(&mut self) -> [ir::Block; N] {
        std::array::from_fn(|_| self.ir.function.add_block())
    }
}
