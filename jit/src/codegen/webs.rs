//! How long values live. A web is the virtual registers that jumps join together, which the
//! allocator tries to keep in one place.

use regalloc2::{Operand, OperandConstraint, OperandKind, VReg};

use super::Machine;
use super::code::Code;

/// What is known about the virtual registers that jumps join together.
#[derive(Clone, Copy, Default)]
pub(super) struct Web {
    /// It is defined outside the cold blocks.
    pub hot: bool,
    /// It is live from one block of a loop to another.
    pub loops: bool,
    /// It is live across a call that is not cold, or is lent to one.
    pub outlives_call: bool,
}

pub(super) struct Webs {
    parents: Vec<u32>,
    facts: Vec<Web>,
}

impl Webs {
    fn root(&mut self, register: VReg) -> usize {
        let mut index = register.vreg();
        while self.parents[index] as usize != index {
            self.parents[index] = self.parents[self.parents[index] as usize];
            index = self.parents[index] as usize;
        }
        index
    }

    pub fn of(&mut self, register: VReg) -> &mut Web {
        let root = self.root(register);
        &mut self.facts[root]
    }

    pub fn new<M: Machine>(code: &Code<M>) -> Webs {
        let mut webs = Webs {
            parents: (0..code.registers as u32).collect(),
            facts: vec![Web::default(); code.registers],
        };
        for block in code
            .blocks
            .iter()
            .filter(|block| !block.arguments.is_empty())
        {
            let params = &code.blocks[block.successors[0].index()].params;
            for (&argument, &param) in block.arguments.iter().zip(params) {
                let (from, to) = (webs.root(argument), webs.root(param));
                webs.parents[from] = to as u32;
            }
        }

        // Each register's block, and the first instruction during which it is live.
        let mut born = vec![(0, 0); code.registers];
        // How many calls that are not cold come before each instruction.
        let mut calls = vec![0u32];
        let mut uses = Vec::new();
        for (index, block) in code.blocks.iter().enumerate() {
            for param in &block.params {
                born[param.vreg()] = (index, block.instructions.start);
                webs.of(*param).hot |= !block.cold;
            }
            for at in block.instructions.clone() {
                let is_call = code.instructions[at].is_call() && !block.cold;
                calls.push(calls[at] + u32::from(is_call));
                for operand in code.operands_of(at) {
                    match operand.kind() {
                        OperandKind::Use if is_call && names_saved::<M>(operand) => {
                            webs.of(operand.vreg()).outlives_call = true;
                        }
                        OperandKind::Use => uses.push((operand.vreg(), index, at)),
                        OperandKind::Def => {
                            born[operand.vreg().vreg()] = (index, at + 1);
                            webs.of(operand.vreg()).hot |= !block.cold;
                        }
                    }
                }
            }
            uses.extend(
                block
                    .arguments
                    .iter()
                    .map(|&argument| (argument, index, block.instructions.end)),
            );
        }

        // Follow each use back to the definition.

        uses.sort_unstable_by_key(|&(register, ..)| register);
        let mut live_out = vec![VReg::invalid(); code.blocks.len()];
        let mut pending = Vec::new();
        for (register, index, end) in uses {
            let (web, (home, birth)) = (webs.of(register), born[register.vreg()]);
            pending.clear();
            pending.push((index, end));
            while let Some((index, end)) = pending.pop().filter(|_| !web.outlives_call) {
                let block = &code.blocks[index];
                let start = if index == home {
                    birth
                } else {
                    block.instructions.start
                };
                let passes_through = start == block.instructions.start;
                web.outlives_call = calls[start] != calls[end];
                web.loops |= block.in_loop && passes_through;
                for source in block
                    .predecessors
                    .iter()
                    .filter(|_| index != home)
                    .map(|source| source.index())
                {
                    if std::mem::replace(&mut live_out[source], register) != register {
                        pending.push((source, code.blocks[source].instructions.end));
                    }
                }
            }
        }
        webs
    }
}

/// Whether the operand has to be in one particular callee-saved register.
pub(super) fn names_saved<M: Machine>(operand: &Operand) -> bool {
    matches!(operand.constraint(), OperandConstraint::FixedReg(r) if M::CALLEE_SAVED.contains(r))
}
