//! Designators: `.member`, `[index]`, and GNU's `[low ... high]`.

use lang_c::ast::{Designator, Expression};
use lang_c::span::Node;

use super::stores::span;
use super::{Cursor, Part, Progress};
use crate::check::declare::declarator::MAX_OBJECT_SIZE;
use crate::check::nodes::is_constant;
use crate::check::{Checked, Checker};
use crate::limits;
use crate::typed::InitializerItem;
use crate::types::{Kind, Length, Type};

/// `[low ... high]`: the value given for element `high` is repeated in the `count` before it.
pub(super) struct Repeat {
    count: u64,
    stride: u64,
}

impl<'a> Checker<'a> {
    /// Moves the cursors to the designated part.
    pub(super) fn designate(
        &mut self,
        progress: &mut Progress,
        cursors: &mut Vec<Cursor>,
        designation: &'a [Node<Designator>],
    ) -> Checked<Vec<Repeat>> {
        let mut whole = cursors[0].whole;
        let mut repeats = Vec::new();
        cursors.clear();
        for designator in designation {
            self.point_at(designator);
            loop {
                let (index, is_found) = match &designator.node {
                    Designator::Index(index) => (self.array_index(whole.ty, index)?, true),
                    Designator::Range(range) => {
                        let (low, high) = (
                            self.array_index(whole.ty, &range.node.from)?,
                            self.array_index(whole.ty, &range.node.to)?,
                        );
                        let count = high
                            .checked_sub(low)
                            .ok_or_else(|| self.error("empty index range in initializer"))?;
                        let Kind::Array(element, _) = self.types.kind(whole.ty) else {
                            unreachable!("it was indexed")
                        };
                        repeats.push(Repeat {
                            count,
                            stride: self.types.size_of(element),
                        });
                        (high, true)
                    }
                    Designator::Member(name) => {
                        let index = self.find_field(whole.ty, self.syntax.name(name))?;
                        (
                            index as u64,
                            self.types
                                .as_record(whole.ty)
                                .is_some_and(|it| it.fields[index].name.is_some()),
                        )
                    }
                };
                let mut cursor = Cursor { whole, index };
                whole = self
                    .part_at(progress, &mut cursor)
                    .expect("the index is in range");
                cursors.push(cursor);
                // A name may be inside an anonymous member.
                if is_found {
                    break;
                }
            }
        }
        Ok(repeats)
    }

    fn array_index(&mut self, array: Type, index: &'a Node<Expression>) -> Checked<u64> {
        let limit = match self.types.kind(array) {
            Kind::Array(_, Length::Fixed(length)) => length,
            Kind::Array(element, _) => MAX_OBJECT_SIZE / 2 / self.types.size_of(element).max(1),
            _ => {
                return self.fail(format!(
                    "array index in initializer of {}, which is not an array",
                    self.quoted(array)
                ));
            }
        };
        let (index, _) = self.integer_constant(index, "array index in initializer")?;
        u64::try_from(index)
            .ok()
            .filter(|&index| index < limit)
            .ok_or_else(|| self.error("array index in initializer exceeds array bounds"))
    }

    /// Gives the earlier elements of the ranges what the stores from `first` on gave to `part`.
    pub(super) fn repeat(
        &mut self,
        progress: &mut Progress,
        part: Part,
        first: usize,
        repeats: &[Repeat],
    ) -> Checked<()> {
        let copies = self.repeatable_stores(progress, first);
        if copies.is_empty() && first == 0 {
            return Ok(());
        }
        let elements = repeats
            .iter()
            .fold(1, |product: u64, it| product.saturating_mul(it.count + 1));
        let cost = (elements - 1).saturating_mul(copies.len().max(1) as u64);
        if cost > limits::REPEATED_STORES - self.repeated_stores {
            let limit = limits::REPEATED_STORES;
            return self.fail(format!(
                "the index ranges of this file's initializers repeat more than {limit} values"
            ));
        }
        self.repeated_stores += cost;
        let size = self.types.size_of(part.ty);
        for mut number in (1..elements).rev() {
            let mut back = 0;
            for Repeat { count, stride } in repeats.iter().rev() {
                back += number % (count + 1) * stride;
                number /= count + 1;
            }
            progress
                .stores
                .clear(span(part.offset - back, size, part.bits));
            for copy in &copies {
                let item = InitializerItem {
                    offset: copy.offset - back,
                    ..copy.clone()
                };
                progress
                    .stores
                    .push(item, self.types.size_of(copy.value.ty));
            }
        }
        Ok(())
    }

    /// Copies of the stores from `first` on, which do not compute their values again.
    fn repeatable_stores(&mut self, progress: &mut Progress, first: usize) -> Vec<InitializerItem> {
        let mut copies = Vec::new();
        for number in first..progress.stores.len() {
            let Some(item) = progress.stores.get_mut(number) else {
                continue;
            };
            let mut copy = item.clone();
            if !progress.is_static
                && !is_constant(&item.value)
                && !self.types.is_array(item.value.ty)
            {
                let temporary = self.temporary(item.value.ty);
                item.value = self.store(temporary.clone(), copy.value);
                copy.value = self.load(temporary);
            }
            copies.push(copy);
        }
        copies
    }
}
