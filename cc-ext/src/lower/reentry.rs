//! Functions that control re-enters from the side: by a non-local `goto` or `__builtin_longjmp`.
//!
//! Registers and spill slots mean nothing after that. Variables are in memory already; this moves
//! there the intermediate values too, as in `a + ({ ...; label: ...; })`. The back end does the same
//! for a call that returns twice.

use mclosure_jit::ir::{Block, Builder, Table, Value};
use rustc_hash::FxHashMap;

/// Passes through a stack slot every value that is used outside the block that computes it.
pub(super) fn keep_values_in_memory(ir: &mut Builder) {
    let function = &mut ir.function;
    let mut home: Table<Value, Option<Block>> = Table::filled(function.nodes.len(), None);
    for (block, data) in function.blocks.iter() {
        for &value in data.params.iter().chain(&data.body) {
            home[value] = Some(block);
        }
    }
    let is_foreign = |value: Value, block: Block| home[value].is_some_and(|home| home != block);

    let mut slots: FxHashMap<Value, Value> = FxHashMap::default();
    for block in function.blocks.ids() {
        let data = &function.blocks[block];
        let arguments = data
            .body
            .iter()
            .flat_map(|&node| &function.nodes[node].args);
        let uses: Vec<Value> = arguments.copied().chain(data.terminator.uses()).collect();
        for value in uses.into_iter().filter(|&value| is_foreign(value, block)) {
            let bytes = function.type_of(value).bytes();
            slots
                .entry(value)
                .or_insert_with(|| function.add_slot(bytes, bytes));
        }
    }

    let save = |ir: &mut Builder, value: Value| {
        if let Some(&slot) = slots.get(&value) {
            ir.store(slot, 0, value);
        }
    };
    let reload = |ir: &mut Builder, value: &mut Value| {
        if is_foreign(*value, ir.block) {
            *value = ir.load(ir.function.type_of(*value), slots[value], 0);
        }
    };
    for block in ir.function.blocks.ids() {
        ir.block = block;
        let data = &mut ir.function.blocks[block];
        let body = std::mem::take(&mut data.body);
        let mut terminator = data.terminator.clone();
        ir.location = body
            .first()
            .map_or(data.location, |&node| ir.function.nodes[node].location);
        for param in data.params.clone() {
            save(ir, param);
        }
        for node in body {
            ir.location = ir.function.nodes[node].location;
            let mut args = std::mem::take(&mut ir.function.nodes[node].args);
            args.iter_mut().for_each(|value| reload(ir, value));
            ir.function.nodes[node].args = args;
            ir.function.blocks[block].body.push(node);
            save(ir, node);
        }
        terminator.uses_mut().for_each(|value| reload(ir, value));
        ir.function.blocks[block].terminator = terminator;
    }
}
