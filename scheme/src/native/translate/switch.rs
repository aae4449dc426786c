//! A run of tests of one slot against constants, as `case` makes, becomes a table or a search.

use std::collections::BTreeMap;

use mclosure_jit::ir::{self, BinaryOp, Block, Condition, Terminator};

use super::Translator;
use crate::heap::Symbol;
use crate::heap::layout::{CHAR_SHIFT, CHAR_TAG, Kind, TAG_BITS, TAG_OBJECT};
use crate::machine::code::{Operation, Place, Slot, Words, field};

/// Shorter runs are faster as they are.
const FEWEST_IMMEDIATES: usize = 5;
const FEWEST_SYMBOLS: usize = 8;

#[derive(Clone, Copy)]
enum Key<'a> {
    Fixnum(usize),
    Char(usize),
    /// Symbols move, so the table goes by their hashes.
    Symbol(Place<'a>, u64),
}

impl Key<'_> {
    /// Each sort has a table of its own.
    fn sort(self) -> usize {
        match self {
            Key::Fixnum(_) => 0,
            Key::Char(_) => 1,
            Key::Symbol(..) => 2,
        }
    }
}

fn tested_key<'a>(operation: &Operation<'a>) -> Option<(Slot, Key<'a>)> {
    match *operation {
        Operation::SameImmediate { x, y } if y.as_fixnum().is_some() => {
            Some((x, Key::Fixnum(y.bits())))
        }
        Operation::SameImmediate { x, y } if y.as_char().is_some() => {
            Some((x, Key::Char(y.bits())))
        }
        Operation::SameConstant { x, y } => Some((x, Key::Symbol(y, y.get().as_symbol()?.hash()))),
        _ => None,
    }
}

/// The shift after which the bits of `mask` tell the most of these hashes apart.
fn best_shift(hashes: &[u64], mask: u64) -> usize {
    let distinct = |shift: &usize| {
        let mut buckets = Vec::from_iter(hashes.iter().map(|hash| hash >> shift & mask));
        buckets.sort_unstable();
        buckets.dedup();
        buckets.len()
    };
    (0..48).step_by(4).max_by_key(distinct).unwrap_or(0)
}

impl<'a> Translator<'a> {
    /// The tests from the one in hand on that have its slot, each with the instruction that it
    /// leads to; and the instruction that follows if they all fail.
    fn run_of_tests(&self, slot: Slot) -> (Vec<(Key<'a>, usize)>, usize) {
        let (mut cases, mut index) = (Vec::new(), self.at.index);
        loop {
            let instruction = &self.at.instructions[index];
            match (tested_key(&instruction.operation), instruction.branch) {
                (Some((x, key)), Some(branch)) if x == slot => {
                    let ways = [index + 1, branch.target.0];
                    cases.push((key, ways[usize::from(branch.if_test_is)]));
                    index = ways[usize::from(!branch.if_test_is)];
                }
                _ => return (cases, index),
            }
        }
    }

    /// Translates the test in hand with those that follow it, and returns whether it has.
    pub(super) fn switch(&mut self) -> bool {
        let Some((slot, _)) = tested_key(&self.in_hand().operation) else {
            return false;
        };
        let (mut cases, otherwise) = self.run_of_tests(slot);
        let has_symbols = cases.iter().any(|case| matches!(case.0, Key::Symbol(..)));
        if cases.len() < [FEWEST_IMMEDIATES, FEWEST_SYMBOLS][usize::from(has_symbols)] {
            return false;
        }
        let word = self.word(slot);
        cases.sort_by_key(|case| case.0.sort());
        let mut ways = BTreeMap::new();
        let mut way_to = |index| *ways.entry(index).or_insert_with(|| self.block());
        let cases = Vec::from_iter(cases.into_iter().map(|(key, index)| (key, way_to(index))));
        let otherwise = way_to(otherwise);
        for table in cases.chunk_by(|one, other| one.0.sort() == other.0.sort()) {
            let next = self.block();
            match table[0].0 {
                Key::Symbol(..) => self.switch_on_symbol(word, table, next),
                _ => self.switch_on_immediate(word, table, next),
            }
            self.ir.block = next;
        }
        self.ir.jump(otherwise, &[]);
        let before = std::mem::take(&mut self.state);
        for (index, block) in ways {
            (self.ir.block, self.state) = (block, before.clone());
            self.go(index);
        }
        true
    }

    /// A rotation makes neighbouring keys consecutive, and any value of another type enormous.
    fn switch_on_immediate(&mut self, word: ir::Value, cases: &[(Key, Block)], otherwise: Block) {
        let (tag, shift) = match cases[0].0 {
            Key::Char(_) => (CHAR_TAG, CHAR_SHIFT),
            _ => (0, TAG_BITS),
        };
        let untagged = self.ir.offset(word, -(tag as i64));
        let value = self.ir.with(BinaryOp::RotateLeft, untagged, 64 - shift);
        let number = |&(key, block): &(Key, Block)| match key {
            Key::Fixnum(bits) | Key::Char(bits) => Some((((bits - tag) >> shift) as i64, block)),
            Key::Symbol(..) => None,
        };
        self.jump_by(value, cases.iter().filter_map(number).collect(), otherwise);
    }

    fn switch_on_symbol(&mut self, word: ir::Value, cases: &[(Key, Block)], otherwise: Block) {
        let symbol = |&(key, block): &(Key<'_>, Block)| match key {
            Key::Symbol(place, hash) => Some((hash, place.address(), block)),
            _ => None,
        };
        let mut cases = Vec::from_iter(cases.iter().filter_map(symbol));
        let mask = (2 * cases.len() as u64).next_power_of_two() - 1;
        let shift = best_shift(&Vec::from_iter(cases.iter().map(|case| case.0)), mask);
        cases.iter_mut().for_each(|it| it.0 = it.0 >> shift & mask);
        cases.sort_by_key(|case| case.0);

        let is_symbol = self.has_kind(word, Kind::Symbol.tag(), otherwise, false);
        self.ir.continue_if(is_symbol, otherwise, false);
        let hash = self.load(word, field(TAG_OBJECT, 0) + Symbol::HASH_OFFSET as i64);
        let shifted = self.ir.with(BinaryOp::UnsignedShiftRight, hash, shift);
        let (bucket, start) = (
            self.ir.with(BinaryOp::And, shifted, mask as usize),
            self.ir.block,
        );
        let mut buckets = Vec::new();
        for candidates in cases.chunk_by(|one, other| one.0 == other.0) {
            self.ir.block = self.block();
            buckets.push((candidates[0].0 as i64, self.ir.block));
            for &(_, place, block) in candidates {
                let place = self.int(place);
                let candidate = self.load(place, 0);
                let differs = self.ir.compare(Condition::NotEqual, word, candidate);
                self.ir.continue_if(differs, block, false);
            }
            self.ir.jump(otherwise, &[]);
        }
        self.ir.block = start;
        self.jump_by(bucket, buckets, otherwise);
    }

    /// Of equal keys, the first counts.
    fn jump_by(&mut self, value: ir::Value, mut keys: Vec<(i64, Block)>, otherwise: Block) {
        keys.sort_by_key(|&(key, _)| key);
        keys.dedup_by_key(|&mut (key, _)| key);
        let blocks = [otherwise].into_iter().chain(keys.iter().map(|key| key.1));
        self.ir.terminate(Terminator::Switch {
            value,
            cases: keys.iter().map(|key| key.0).zip(1..).collect(),
            edges: blocks.map(ir::Edge::from).collect(),
        });
    }
}
