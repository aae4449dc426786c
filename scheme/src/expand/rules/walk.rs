//! The walk that fills in a template, whether with syntax or with values in the heap.

use std::vec::Drain;

use super::template::{Item, Node, Template};
use crate::expand::syntax::Form;
use crate::expand::{Error, Result};

/// Few templates have more in their unfinished lists.
const USUAL_ITEMS: usize = 32;

/// What a template is filled from, and with.
pub(in crate::expand) trait Filler {
    /// What a variable stands for: a sequence for each ellipsis, and a part at the bottom.
    type Matched: Copy;
    type Part;

    fn variable(&self, index: usize) -> Self::Matched;
    fn length(&self, sequence: Self::Matched) -> usize;
    fn item(&self, sequence: Self::Matched, index: usize) -> Self::Matched;
    fn leaf(&self, matched: Self::Matched) -> Self::Part;

    /// A sequence of parts as one list that the output may share, if there is one at hand.
    fn whole(&self, sequence: Self::Matched) -> Option<Self::Part>;

    fn name(&mut self, index: usize) -> Result<Self::Part>;
    fn constant(&self, constant: &Form) -> Self::Part;
    fn list(&mut self, items: Drain<Self::Part>, tail: Option<Self::Part>) -> Result<Self::Part>;
    fn vector(&mut self, items: Drain<Self::Part>) -> Self::Part;

    /// Accounts for `count` repetitions, where unfinished lists have `held` items already.
    fn allow(&mut self, count: usize, held: usize) -> Result<()>;
    fn fault(&self, message: &str) -> Error;
}

pub(in crate::expand) fn fill<F: Filler>(template: &Template, filler: &mut F) -> Result<F::Part> {
    let mut walk = Walk {
        template,
        filler,
        indices: smallvec::smallvec![0; template.drivers.len()],
        stack: Vec::new(),
    };
    walk.node(&template.root)
}

struct Walk<'a, F: Filler> {
    template: &'a Template,
    filler: &'a mut F,
    indices: smallvec::SmallVec<[usize; 8]>,
    /// The items of the unfinished lists and vectors.
    stack: Vec<F::Part>,
}

impl<F: Filler> Walk<'_, F> {
    /// An occurrence's value under its subscripts, as far as the loop `until`.
    fn select(&self, occurrence: usize, until: Option<usize>) -> F::Matched {
        let occurrence = &self.template.occurrences[occurrence];
        let subscripts = occurrence.subscripts.iter();
        let subscripts = subscripts.take_while(|&&subscript| Some(subscript) != until);
        let variable = self.filler.variable(occurrence.variable);
        subscripts.fold(variable, |matched, &subscript| {
            self.filler.item(matched, self.indices[subscript])
        })
    }

    /// The list that an item such as `rest ...` would copy, if it is at hand.
    fn whole_rest(&self, Item(node, loops): &Item) -> Option<F::Part> {
        let (&Node::Occurrence(occurrence), &[only]) = (node, &loops[..]) else {
            return None;
        };
        self.filler.whole(self.select(occurrence, Some(only)))
    }

    fn node(&mut self, node: &Node) -> Result<F::Part> {
        let first = self.stack.len();
        match node {
            Node::Occurrence(occurrence) => Ok(self.filler.leaf(self.select(*occurrence, None))),
            Node::Name(index) => self.filler.name(*index),
            Node::Constant(constant) => Ok(self.filler.constant(constant)),
            Node::List(items, tail) => {
                let last = items.last().filter(|_| tail.is_none());
                let rest = last.and_then(|last| self.whole_rest(last));
                self.items(&items[..items.len() - usize::from(rest.is_some())])?;
                let tail = tail.as_ref().map(|tail| self.node(tail)).transpose()?;
                self.filler.list(self.stack.drain(first..), tail.or(rest))
            }
            Node::Vector(items) => {
                self.items(items)?;
                Ok(self.filler.vector(self.stack.drain(first..)))
            }
        }
    }

    fn items(&mut self, items: &[Item]) -> Result<()> {
        if self.stack.capacity() == 0 {
            self.stack.reserve(USUAL_ITEMS);
        }
        (items.iter()).try_for_each(|Item(node, loops)| self.repeat(node, loops))
    }

    fn repeat(&mut self, node: &Node, loops: &[usize]) -> Result<()> {
        let Some((&outer, inner)) = loops.split_first() else {
            let part = self.node(node)?;
            self.stack.push(part);
            return Ok(());
        };
        let length = |&driver| self.filler.length(self.select(driver, Some(outer)));
        let mut lengths = self.template.drivers[outer].iter().map(length);
        let count = lengths.next().expect("every loop has a driver");
        if let Some(other) = lengths.find(|&length| length != count) {
            let message = format!("parts that repeat together have {count} and {other} items");
            return Err(self.filler.fault(&message));
        }
        self.filler.allow(count, self.stack.len())?;
        self.stack.reserve(count);
        for index in 0..count {
            self.indices[outer] = index;
            self.repeat(node, inner)?;
        }
        Ok(())
    }
}
