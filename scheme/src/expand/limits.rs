//! The bounds that turn runaway macros and absurd nesting into prompt errors.

use super::{Error, Expander, HasState, Machine, Result, footprint, syntax_error};
use crate::source::Position;

/// How deeply expressions may nest. Expansions that run inside a macro's code share the allowance.
pub(super) const MAX_DEPTH: usize = 10_000;

/// How deep a macro's output may be. It has room for quoted data beneath the deepest code.
pub(super) const MAX_SYNTAX_DEPTH: usize = 2 * MAX_DEPTH;

/// The stack that must stay free, which matters on a host program's thread. Later passes recurse
/// over the same levels, and may need more for each.
const STACK_MARGIN: usize = 128 << 10;
const STACK_PER_LEVEL: usize = 2 << 10;

/// How many list items may exist as syntax at one time.
pub(super) const MAX_LIVE_ITEMS: usize = 8_000_000;

/// How many bytes of syntax the macros of one top-level form may have made and kept. Under `ulimit -v`
/// there is room for three times that, which the allocator and a macro's last step may need.
pub(super) fn max_growth(vm: &Machine) -> usize {
    (vm.heap.limit() / 8).max(192 << 20)
}

/// What it costs in depth to run Scheme code, which has a stack of its own, during an expansion.
pub(super) const NESTED_RUN: usize = 100;

/// How many pairs a procedural macro may be given, or syntax objects take out of its input at once.
pub(super) const MAX_MACRO_INPUT: usize = 2_000_000;

/// The work allowed for one top-level form. Copying a list item is one unit. A fuzzer makes
/// endless macros all the time, and cannot wait for each.
pub(super) const MAX_WORK: usize = 200_000_000 / if cfg!(fuzzing) { 500 } else { 1 };

/// Allows two million macro uses.
pub(super) const MACRO_USE: usize = 100;

/// Allows two million expressions, which bounds the size of the output.
pub(super) const EXPRESSION: usize = 100;

/// For each item that a pattern matches or a template repeats.
pub(super) const ITEM: usize = 2;

/// Allows ten million quoted pairs.
pub(super) const DATUM: usize = 20;

/// Allows a hundred thousand forms to be compiled ahead of procedural macros.
pub(super) const COMPILED_FORM: usize = 2000;

/// Allows `define-record-type` and `define-values` to make four hundred thousand definitions.
pub(super) const DERIVED_DEFINITION: usize = 400;
/// Allows ten million imported names.
pub(super) const IMPORTED_NAME: usize = 20;
/// Allows twenty thousand included files.
pub(super) const FILE: usize = 10_000;

pub(super) fn stack_allows(vm: &Machine, depth: usize) -> bool {
    vm.stack_room() > STACK_MARGIN + depth * STACK_PER_LEVEL
}

pub(super) fn too_deep(position: Position) -> Error {
    let message = format!("code is circular, or nested more than {MAX_DEPTH} deep");
    syntax_error(position, message)
}

impl Expander<'_> {
    /// Accounts for work, and notices Ctrl-C.
    pub(super) fn spend(&mut self, work: usize, position: Position) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(self.runaway(position, "does not end"));
        }
        if self.vm.expander().live_items.get() > MAX_LIVE_ITEMS
            || footprint::exceeds(self.footprint_ceiling)
        {
            return Err(self.runaway(position, "grows too large"));
        }
        self.vm.poll()
    }

    pub(super) fn runaway(&self, position: Position, fault: &str) -> Error {
        let message = match &self.latest_macro {
            Some(name) => format!("{}: macro expansion {fault}", name.spelling()),
            None => "this form is too large to compile".to_owned(),
        };
        syntax_error(position, message)
    }

    /// Runs `inner` for something that lies `levels` deeper in the output.
    pub(super) fn nested<T>(
        &mut self,
        levels: usize,
        position: Position,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.spend(EXPRESSION, position)?;
        if self.vm.expander().depth + levels > MAX_DEPTH {
            return Err(too_deep(position));
        }
        if !stack_allows(self.vm, self.vm.expander().depth) {
            let message = "code is nested too deeply for this thread's stack";
            return Err(syntax_error(position, message));
        }
        self.vm.expander_mut().depth += levels;
        let result = inner(self);
        self.vm.expander_mut().depth -= levels;
        result
    }
}
