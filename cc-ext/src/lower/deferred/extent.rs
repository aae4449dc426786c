//! The object that a pointer leads into, once inlining and promotion have shown it: a slot, a variable,
//! or a block from `malloc` or its kin.

use mclosure_jit::ir::{BinaryOp, Condition, Definition, Linkage, Op, SymbolId, Type, Value};
use rustc_hash::FxHashMap;

use super::Editor;
use crate::typed::{Global, Unit};

/// How many additions are followed back from a pointer.
const DEEPEST_SEARCH: u32 = 8;

/// The functions that have the attribute `alloc_size`, by their symbols, with its arguments.
#[derive(Default)]
pub(super) struct Allocators(FxHashMap<String, Vec<usize>>);

impl Allocators {
    pub fn of(unit: &Unit) -> Self {
        let entry = |global: &Global| {
            let factors = &global.attributes.size_factors;
            (!factors.is_empty()).then(|| (global.symbol.clone(), factors.clone()))
        };
        Self(unit.globals.iter().filter_map(entry).collect())
    }
}

/// An object that a pointer leads into.
struct Extent {
    start: Value,
    /// The size is their product.
    factors: [Value; 2],
    /// The pointer's distance from the start, if that is a constant.
    offset: Option<i64>,
}

impl Editor<'_> {
    pub fn callee(&self, operands: &[Value]) -> Option<SymbolId> {
        match self.ir.function.nodes[operands[0]].op {
            Op::Symbol(id, 0) => Some(id),
            _ => None,
        }
    }

    /// The most bytes that lie after `pointer` in its object. Code that works them out goes at the
    /// end of the current block, and is made only if `is_dynamic`.
    pub fn room(&mut self, pointer: Value, is_dynamic: bool) -> Option<Value> {
        let Extent {
            start,
            factors,
            offset,
        } = self.extent(pointer, DEEPEST_SEARCH)?;
        let b = &mut self.ir;
        match (factors.map(|it| b.function.as_int(it)), offset) {
            ([Some(count), Some(each)], _) if offset.is_some() || !is_dynamic => {
                let size = (count as u64).checked_mul(each as u64)?;
                Some(b.int(
                    Type::I64,
                    size.saturating_sub(offset.unwrap_or(0) as u64) as i64,
                ))
            }
            _ if is_dynamic => {
                let size = b.binary(BinaryOp::Mul, factors[0], factors[1]);
                let used = b.binary(BinaryOp::Sub, pointer, start);
                let (left, none) = (b.binary(BinaryOp::Sub, size, used), b.int(Type::I64, 0));
                let is_inside = b.compare(Condition::BelowEqual, used, size);
                Some(b.select(is_inside, left, none))
            }
            _ => None,
        }
    }

    fn extent(&mut self, pointer: Value, depth: u32) -> Option<Extent> {
        let node = self.ir.function.nodes[pointer].clone();
        let one = self.ir.int(Type::I64, 1);
        let (mut start, mut offset) = (pointer, 0);
        let factors = match (&node.op, &node.args[..]) {
            (&Op::Slot(slot), _) => [
                self.ir
                    .int(Type::I64, self.ir.function.slots[slot].size.into()),
                one,
            ],
            (&Op::Symbol(id, addend), _) => {
                let symbol = &self.module.symbols[id];
                let (Definition::Data(data), Linkage::Local | Linkage::Global) =
                    (&symbol.definition, symbol.linkage)
                else {
                    return None;
                };
                (start, offset) = (self.ir.symbol(id), addend);
                [self.ir.int(Type::I64, data.size as i64), one]
            }
            (Op::Alloca, &[size]) => [size, one],
            (Op::Call(_), operands) => {
                let callee = &self.module.symbols[self.callee(operands)?];
                let argument = |index: usize| operands[1..].get(index).copied();
                match self.allocators.0.get(&callee.name)?[..] {
                    [size] => [argument(size)?, one],
                    [count, each] => [argument(count)?, argument(each)?],
                    _ => return None,
                }
            }
            (Op::Binary(BinaryOp::Add), &[left, right]) => {
                let inner = self.extent(left, depth.checked_sub(1)?);
                let (inner, step) = match inner {
                    Some(inner) => (inner, self.ir.function.as_int(right)),
                    None => (self.extent(right, depth - 1)?, None),
                };
                let offset = inner
                    .offset
                    .zip(step)
                    .map(|(at, step)| at.wrapping_add(step));
                return Some(Extent { offset, ..inner });
            }
            _ => return None,
        };
        let are_sizes = factors
            .iter()
            .all(|&it| self.ir.function.type_of(it) == Type::I64);
        are_sizes.then_some(Extent {
            start,
            factors,
            offset: Some(offset),
        })
    }
}
