//! The reachable blocks in reverse post-order, and the edges that lead to each.

use super::{Block, Edge, Function, Id, Table};

const UNREACHED: u32 = u32::MAX;

/// An edge, named by its source: `block`'s terminator's `edges()[index]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Predecessor {
    pub block: Block,
    pub index: u32,
}

impl Predecessor {
    pub fn edge(self, function: &Function) -> &Edge {
        &function.blocks[self.block].terminator.edges()[self.index as usize]
    }

    pub fn edge_mut(self, function: &mut Function) -> &mut Edge {
        &mut function.blocks[self.block].terminator.edges_mut()[self.index as usize]
    }
}

impl Function {
    /// The blocks that control can reach, each after its dominators.
    #[doc(hidden)]
    pub fn reachable_blocks(&self) -> Vec<Block> {
        Cfg::new(self).order
    }
}

/// The control-flow graph.
pub(crate) struct Cfg {
    order: Vec<Block>,
    position: Table<Block, u32>,
    /// The depth-first tree in pre-order: each block, and the index here of its parent.
    pub(super) tree: Vec<(Block, u32)>,
    /// Block `b`'s predecessors are `predecessors[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    predecessors: Vec<Predecessor>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let count = function.blocks.len();
        let edges = |block: Block| function.blocks[block].terminator.edges();
        let entry = function.entry();

        let mut position = Table::filled(count, UNREACHED);
        let mut starts = vec![0u32; count + 2];
        let mut order = Vec::with_capacity(count);
        let mut tree = Vec::with_capacity(count);
        tree.push((entry, 0));
        position[entry] = 0;
        // Edges are followed last to first, which puts the first successor first in the order.
        let mut stack = vec![(0u32, edges(entry))];
        while let Some((index, pending)) = stack.last_mut() {
            let Some((edge, rest)) = pending.split_last() else {
                order.push(tree[*index as usize].0);
                stack.pop();
                continue;
            };
            *pending = rest;
            starts[edge.target.index() + 2] += 1;
            if position[edge.target] == UNREACHED {
                position[edge.target] = 0;
                tree.push((edge.target, *index));
                stack.push((tree.len() as u32 - 1, edges(edge.target)));
            }
        }
        order.reverse();

        for i in 2..starts.len() {
            starts[i] += starts[i - 1];
        }
        let blank = Predecessor {
            block: entry,
            index: 0,
        };
        let mut predecessors = vec![blank; starts[count + 1] as usize];
        for (at, &block) in (0..).zip(&order) {
            position[block] = at;
            for (index, edge) in (0..).zip(edges(block)) {
                let next = &mut starts[edge.target.index() + 1];
                predecessors[*next as usize] = Predecessor { block, index };
                *next += 1;
            }
        }
        Cfg {
            order,
            position,
            tree,
            starts,
            predecessors,
        }
    }

    /// The reachable blocks in reverse post-order: each comes after its dominators.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// Where a reachable block stands in [`Cfg::order`].
    pub fn position(&self, block: Block) -> usize {
        self.position[block] as usize
    }

    /// One entry for each edge into `block`, in the order of their sources.
    pub fn predecessors(&self, block: Block) -> &[Predecessor] {
        let (start, end) = (self.starts[block.index()], self.starts[block.index() + 1]);
        &self.predecessors[start as usize..end as usize]
    }
}
