//! Functions that control re-enters from the side: by a non-local `goto` or `__builtin_longjmp`.
//!
//! Only constants may be live at such a re-entry. Variables are in memory already; this moves there
//! the intermediate values too, as in `a + ({ ...; label: ...; })`.

use mclosure_jit::ir::{Block, Function, Table, Value};

/// Passes through a stack slot every value that is used outside the block that computes it.
pub(super) fn keep_values_in_memory(function: &mut Function) {
    let mut home: Table<Value, Option<Block>> = Table::filled(function.nodes.len(), None);
    for (block, data) in function.blocks.iter() {
        for &value in data.params.iter().chain(&data.body) {
            home[value] = Some(block);
        }
    }
    let mut crossing = Vec::new();
    for (block, data) in function.blocks.iter() {
        let arguments = (data.body.iter()).flat_map(|&node| &function.nodes[node].args);
        let uses = arguments.copied().chain(data.terminator.uses());
        crossing.extend(uses.filter(|&value| home[value].is_some_and(|home| home != block)));
    }
    let blocks: Vec<Block> = function.blocks.ids().collect();
    function.spill(&crossing, &blocks, false);
}
