//! Long runs of plain integers. In a static array they go straight to bytes, like a string.

use lang_c::ast::{self, Expression};

use super::{Cursor, Part, Progress};
use crate::check::{Checked, Checker};
use crate::diagnostics::Position;
use crate::syntax::ExpressionForm;
use crate::typed::{Data, InitializerItem};
use crate::types::{Kind, Length, Type};

type Run = [(Position, i64)];

/// An array's elements are stored one by one if there are fewer than this.
const FEWEST_PACKED: usize = 16;

impl<'a> Checker<'a> {
    pub(super) fn as_run(&self, item: &ast::Initializer) -> Option<&'a Run> {
        if let ast::Initializer::Expression(expr) = item
            && let Expression::Identifier(identifier) = &expr.node
            && let Some(ExpressionForm::Integers(run)) = self.syntax.expression_form(identifier)
        {
            return Some(run);
        }
        None
    }

    pub(super) fn store_run(
        &mut self,
        progress: &mut Progress,
        cursors: &mut Vec<Cursor>,
        mut run: &Run,
    ) -> Checked<()> {
        while let Some(&(position, value)) = run.first() {
            self.at = position;
            let fits_int = i32::try_from(value).is_ok();
            let value = self.int(value.into(), if fits_int { Type::INT } else { Type::LONG });
            let part = self.part_for(progress, cursors, &value);
            let whole = cursors[0].whole.ty;
            let cursor = cursors.last_mut().expect("the braces have a cursor");
            let packed = part.and_then(|part| self.pack(progress, cursor, part, run));
            match (packed, part) {
                (Some(_), _) => {}
                (None, Some(part)) => self.store_part(progress, part, value)?,
                (None, None) => self.warn_of_excess(whole),
            }
            self.advance(cursor);
            run = &run[packed.unwrap_or(1)..];
        }
        Ok(())
    }

    /// Stores as much of `run` as the cursor's array has room for, from `first` on, and says how
    /// much that was. The cursor is left at the last element stored.
    fn pack(
        &mut self,
        progress: &mut Progress,
        cursor: &mut Cursor,
        first: Part,
        run: &Run,
    ) -> Option<usize> {
        let count = match self.types.kind(cursor.whole.ty) {
            Kind::Array(_, Length::Fixed(length)) => {
                run.len().min((length - cursor.index) as usize)
            }
            Kind::Array(..) => run.len(),
            _ => return None,
        };
        let holds_integers = self.types.is_integer(first.ty) && !self.types.is_bool(first.ty);
        if !progress.is_static || !holds_integers || count < FEWEST_PACKED {
            return None;
        }
        let width = self.types.size_of(first.ty) as usize;
        let mut bytes = Vec::with_capacity(count * width);
        for &(_, value) in &run[..count] {
            bytes.extend_from_slice(&i128::from(value).to_le_bytes()[..width]);
        }
        let ty = self.types.array_of(first.ty, Length::Fixed(count as u64));
        let size = self.types.size_of(ty);
        let literal = self.new_literal(
            "run",
            ty,
            Data {
                size,
                bytes,
                ..Data::default()
            },
        );
        let item = InitializerItem {
            offset: first.offset,
            bits: None,
            value: self.load(self.global(literal)),
        };
        progress.stores.push(item, size);
        cursor.index += count as u64 - 1;
        self.extend_open_array(progress, cursor.whole, cursor.index + 1);
        Some(count)
    }
}
