//! Chooses the captured variables that stay in registers: words that only L-closures capture, and
//! that their owner uses often enough to deserve one.
//!
//! A lent variable holds a callee-saved register at every call. If the owner's loops have busier
//! variables than there are such registers, lending one more would spill one of those, which costs
//! more than leaving the captured variable in the frame.

use std::cmp::Reverse;

use mclosure_jit::Target;
use mclosure_jit::ir::MOST_LENT;
use rustc_hash::FxHashMap;

use super::captures::{is_indirect, kind_of, parent};
use super::mentions::{Mention, Mentions};
use crate::typed::{FunctionId, LocalId, Unit};
use crate::types::{FunctionKind, Repr};

/// The lent variables of each owner, the busiest first.
pub(super) fn choose(unit: &Unit, mentions: &Mentions) -> FxHashMap<FunctionId, Vec<LocalId>> {
    // For each captured variable, whether only L-closures capture it.
    let mut captured: FxHashMap<LocalId, bool> = FxHashMap::default();
    for &(user, mention) in &mentions.all {
        if let Mention::Variable(local) = mention {
            let mut child = user;
            while parent(unit, child) != unit[local].owner {
                child = parent(unit, child);
            }
            *captured.entry(local).or_insert(true) &=
                kind_of(unit, child) == FunctionKind::Lightweight;
        }
    }
    let wants_register = |&local: &LocalId| {
        let variable = &unit[local];
        let Repr::Int { bytes, .. } = unit.types.repr(variable.ty) else {
            return false;
        };
        let can_have_one = match captured.get(&local) {
            Some(&lendable) => lendable && matches!(bytes, 4 | 8),
            None => mentions.in_calling_loops.contains(&local),
        };
        can_have_one
            && !variable.ty.is_volatile()
            && !is_indirect(unit, local)
            && !mentions.address_taken.contains(&local)
            && !mentions.reentered.contains(&variable.owner)
    };
    let mut ranked: Vec<_> = mentions.own_uses.keys().copied().collect();
    ranked.retain(wants_register);
    ranked.sort_by_key(|local| {
        let (owner, uses) = (unit[*local].owner, mentions.own_uses[local]);
        (
            owner.index(),
            Reverse(uses),
            captured.contains_key(local),
            *local,
        )
    });

    // All the callee-saved registers but one, which is left for what is hoisted out of the loops.
    let registers = match unit.types.target() {
        Target::X86_64 => 5,
        Target::Aarch64 => 9,
    };
    let lent = |variables: &[LocalId]| {
        let winners = variables.iter().copied().take(registers);
        let lent = winners.filter(|local| captured.contains_key(local));
        (unit[variables[0]].owner, lent.take(MOST_LENT).collect())
    };
    let owners = ranked.chunk_by(|&a, &b| unit[a].owner == unit[b].owner);
    owners.map(lent).collect()
}
