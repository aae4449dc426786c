//! The bytes and relocations of an object of static storage.

use super::evaluate::Value;
use crate::check::{Checked, Checker};
use crate::limits;
use crate::typed::{Data, Expr, ExprKind, Initializer, Node, Relocation};
use crate::types::BitField;

impl Checker<'_> {
    /// Evaluates the initialiser of an object that takes `size` bytes.
    pub fn static_data(&mut self, initializer: &Initializer, size: u64) -> Checked<Data> {
        let mut data = Data {
            size,
            ..Data::default()
        };
        self.write_all(&mut data, 0, initializer)?;
        data.relocations.sort_by_key(|relocation| relocation.offset);
        data.bytes.truncate(
            data.bytes
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1),
        );
        Ok(data)
    }

    fn write_all(&mut self, data: &mut Data, base: u64, initializer: &Initializer) -> Checked<()> {
        // Only a part of a record that was copied whole can still be overridden.
        let mut copied = 0..0;
        for item in &initializer.items {
            self.at = item.value.position;
            let (offset, size) = (base + item.offset, self.types.size_of(item.value.ty));
            if offset.saturating_add(size) > limits::DATA_BYTES {
                let limit = limits::DATA_BYTES >> 20;
                return self.fail(format!("the initializer reaches beyond {limit} MiB"));
            }
            if copied.contains(&offset) && item.bits.is_none() {
                data.relocations
                    .retain(|relocation| !(offset..offset + size).contains(&relocation.offset));
            } else if self.types.as_record(item.value.ty).is_some() {
                copied = if copied.is_empty() {
                    offset
                } else {
                    copied.start.min(offset)
                }..copied.end.max(offset + size);
            }
            self.write(data, offset, item.bits, &item.value)?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        data: &mut Data,
        offset: u64,
        bits: Option<BitField>,
        value: &Expr,
    ) -> Checked<()> {
        let size = self.types.size_of(value.ty);
        let is_scalar = self.types.is_real(value.ty) || self.types.is_pointer(value.ty);
        let number = match is_scalar.then(|| self.evaluate(value)).flatten() {
            Some(Value::Number(Expr {
                kind: ExprKind::Int(n),
                ..
            })) => n as u128,
            Some(Value::Number(Expr {
                kind: ExprKind::Float(x),
                ..
            })) => x,
            Some(Value::Address(target, addend)) if bits.is_none() => {
                data.relocations.push(Relocation {
                    offset,
                    target,
                    addend,
                });
                0
            }
            _ if bits.is_none() => return self.write_aggregate(data, offset, value),
            _ => return self.not_constant(value),
        };
        match bits {
            Some(bits) => write_bits(span(data, offset, bits.bytes.into()), bits, number),
            None if number == 0 && offset >= data.bytes.len() as u64 => {}
            None => {
                span(data, offset, size).copy_from_slice(&number.to_le_bytes()[..size as usize])
            }
        }
        Ok(())
    }

    fn write_aggregate(&mut self, data: &mut Data, offset: u64, value: &Expr) -> Checked<()> {
        let size = self.types.size_of(value.ty);
        match &value.kind {
            ExprKind::Complex(real, imaginary) => {
                self.write(data, offset, None, real)?;
                return self.write(data, offset + size / 2, None, imaginary);
            }
            ExprKind::Load(place) => {
                if let ExprKind::CompoundLiteral(_, initializer) = &place.kind {
                    return self.write_all(data, offset, initializer);
                }
                if let Some((source, start)) = self.constant_storage(place) {
                    copy(data, offset, source, start, size);
                    return Ok(());
                }
            }
            _ => {}
        }
        self.not_constant(value)
    }

    /// GCC folds more calls of the library than are folded here, so the message names such a call.
    fn not_constant(&mut self, value: &Expr) -> Checked<()> {
        let mut reason = String::new();
        Node::Expr(value).walk(&mut |node| {
            if let Node::Expr(Expr {
                kind: ExprKind::Call(call),
                ..
            }) = node
                && let Some(callee) = call.callee.addressed_global()
            {
                let name = &self.globals[callee].name;
                reason = format!(": this call of '{name}' can be made only at run time");
            }
        });
        self.fail(format!("initializer element is not constant{reason}"))
    }
}

fn span(data: &mut Data, offset: u64, size: u64) -> &mut [u8] {
    let (start, end) = (offset as usize, (offset + size) as usize);
    if data.bytes.len() < end {
        data.bytes.resize(end, 0);
    }
    &mut data.bytes[start..end]
}

fn write_bits(bytes: &mut [u8], field: BitField, value: u128) {
    for bit in 0..usize::from(field.width) {
        let at = usize::from(field.shift) + bit;
        bytes[at / 8] = bytes[at / 8] & !(1 << (at % 8)) | ((value >> bit) as u8 & 1) << (at % 8);
    }
}

fn copy(data: &mut Data, offset: u64, source: &Data, start: u64, size: u64) {
    let bytes = source
        .bytes
        .iter()
        .skip(start as usize)
        .copied()
        .chain(std::iter::repeat(0));
    span(data, offset, size)
        .iter_mut()
        .zip(bytes)
        .for_each(|(to, from)| *to = from);
    let within = source
        .relocations
        .iter()
        .filter(|it| (start..start + size).contains(&it.offset));
    data.relocations.extend(within.map(|it| Relocation {
        offset: it.offset - start + offset,
        ..*it
    }));
}
