//! Sizes, alignments, and the placement of fields as the System V and AAPCS64 ABIs have it.

use mclosure_jit::Target;
use rustc_hash::FxHashMap;

use super::{HiddenLocal, Kind, Length, Qualifiers, RecordId, Repr, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Struct,
    Union,
}

/// A structure or a union.
#[derive(Debug)]
pub(crate) struct Record {
    pub kind: RecordKind,
    pub tag: Option<String>,
    pub complete: bool,
    /// In order of declaration, with unnamed bit-fields and anonymous members.
    pub fields: Vec<Field>,
    pub size: u64,
    pub align: u64,
    /// An argument may be given as any of this union's members.
    pub transparent: bool,
    /// With a member of variable length (a GNU extension), the hidden local that holds the size.
    /// The checker turns every use of such a record into operations on addresses.
    pub variable_size: Option<HiddenLocal>,
    /// Those that any member has, at any depth.
    pub(super) member_qualifiers: Qualifiers,
    /// For each name, the field that has it or the anonymous member that contains it.
    by_name: FxHashMap<String, usize>,
}

/// A member of a record, placed.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: Option<String>,
    pub ty: Type,
    /// In bytes; for a bit-field, that of the integer that [`BitField`] describes.
    pub offset: u64,
    pub bits: Option<BitField>,
    pub align: u64,
    /// After a member of variable length, the hidden local that is added to `offset`.
    pub variable_offset: Option<HiddenLocal>,
}

/// Bits `shift..shift + width` of a little-endian integer that is `bytes` long.
///
/// The integer never overlaps a member that is not a bit-field, so it may be read and written back
/// whole. `bytes` is a power of two where that is possible, and otherwise anything up to 17. The
/// field's declared type says whether it is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BitField {
    pub bytes: u8,
    pub shift: u8,
    pub width: u8,
}

/// A member of a record as it was declared.
#[derive(Debug)]
pub(crate) struct Member {
    pub name: Option<String>,
    pub ty: Type,
    pub width: Option<u8>,
    /// From `aligned` or `_Alignas`.
    pub align: Option<u64>,
    pub packed: bool,
}

/// What attributes and pragmas say about a whole record.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RecordRules {
    pub packed: bool,
    pub align: Option<u64>,
    /// The limit on members' alignment from `#pragma pack`.
    pub pack: Option<u64>,
}

impl Record {
    pub(super) fn incomplete(kind: RecordKind, tag: Option<&str>) -> Record {
        Record {
            kind,
            tag: tag.map(str::to_owned),
            complete: false,
            fields: Vec::new(),
            size: 0,
            align: 1,
            transparent: false,
            variable_size: None,
            member_qualifiers: Qualifiers::NONE,
            by_name: FxHashMap::default(),
        }
    }

    /// The index of the field called `name`, or of the anonymous member that has such a field.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// Every name that `.` can select.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }
}

impl Types {
    /// The size in bytes: 1 for `void` and functions, as in GNU C, and 0 where it is not a constant.
    pub fn size_of(&self, ty: Type) -> u64 {
        match (self.kind(ty), self.repr(ty)) {
            (Kind::Complex(part), _) => 2 * self.size_of(part),
            (Kind::Array(element, Length::Fixed(length)), _) => {
                self.size_of(element).saturating_mul(length)
            }
            (Kind::Record(id), _) => self.record(id).size,
            (_, Repr::Int { bytes, .. }) => bytes.into(),
            (_, Repr::Float(format)) => format.size(),
            (_, Repr::Void) => 1,
            (_, Repr::Aggregate) => 0,
        }
    }

    pub fn align_of(&self, ty: Type) -> u64 {
        if let Some(align) = self.alias(ty).and_then(|alias| alias.align) {
            return align;
        }
        let atomic_size = ty.is_atomic().then(|| self.size_of(ty));
        atomic_size
            .filter(|size| size.is_power_of_two() && *size <= 16)
            .unwrap_or_else(|| self.natural_align_of(ty))
    }

    /// Where a variable of this type is put. The x86-64 psABI (3.1.2) puts an array of 16 bytes or
    /// more at a multiple of 16, and other compilers' code and assembly rely on that.
    pub fn variable_align_of(&self, ty: Type) -> u64 {
        let is_large_array = self.is_array(ty) && self.is_complete(ty) && self.size_of(ty) >= 16;
        match self.target {
            Target::X86_64 if is_large_array => self.align_of(ty).max(16),
            _ => self.align_of(ty),
        }
    }

    /// The alignment without what a typedef or `_Atomic` adds.
    pub fn natural_align_of(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            Kind::Complex(element) | Kind::Array(element, _) => self.align_of(element),
            Kind::Record(id) => self.record(id).align,
            _ => self.size_of(ty),
        }
    }

    /// The alignment by which an argument is placed. AAPCS64 looks only at a record's members.
    pub fn argument_align_of(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            Kind::Record(id) if self.target == Target::Aarch64 => {
                let fields = self.record(id).fields.iter();
                fields.map(|field| field.align).max().unwrap_or(1)
            }
            _ => self.natural_align_of(ty),
        }
    }

    /// Places the members of a record, which completes it.
    pub fn lay_out(&mut self, id: RecordId, members: Vec<Member>, rules: RecordRules) {
        let is_union = self.record(id).kind == RecordKind::Union;
        let mut fields = Vec::with_capacity(members.len());
        let mut align = rules.align.unwrap_or(1);
        // In bits, which do not fit 64 bits for the largest objects.
        let mut end = 0u128;
        for member in members {
            let free = if is_union { 0 } else { end };
            let whole_integer = whole_integer_size(&member, free, rules);
            let member_align = self.member_align(&member, rules).max(
                whole_integer
                    .unwrap_or(1)
                    .min(rules.pack.unwrap_or(u64::MAX)),
            );
            let (start, length) = match member.width {
                Some(width) => (
                    self.place_bit_field(&member, width, free, rules),
                    width.into(),
                ),
                None => (
                    round_up(free, member_align),
                    u128::from(self.size_of(member.ty)) * 8,
                ),
            };
            end = end.max(start + length);
            let is_padding = member.width.is_some() && member.name.is_none();
            if !is_padding || self.target == Target::Aarch64 {
                align = align.max(member_align);
            }
            let shift = (start % 8) as u8;
            fields.push(Field {
                name: member.name,
                ty: member.ty,
                offset: saturate(start / 8),
                bits: member.width.map(|width| BitField {
                    bytes: (shift + width).div_ceil(8),
                    shift,
                    width,
                }),
                align: member_align,
                variable_offset: None,
            });
        }
        let size = saturate(round_up(end, align) / 8);
        self.widen_bit_field_accesses(&mut fields, size, is_union);
        let by_name = self.index_names(&fields);
        let qualifiers = fields.iter().fold(Qualifiers::NONE, |all, field| {
            all | self.qualifiers_within(field.ty)
        });
        let record = self.record_mut(id);
        record.member_qualifiers = qualifiers;
        (record.fields, record.by_name) = (fields, by_name);
        (record.size, record.align, record.complete) = (size, align, true);
    }

    fn member_align(&self, member: &Member, rules: RecordRules) -> u64 {
        let natural = self.align_of(member.ty);
        if member.width == Some(0) {
            return natural;
        }
        // Under `#pragma pack`, GCC lets the type of a packed bit-field align the record.
        let pragma_decides = member.width.is_some() && rules.pack.is_some();
        let base = if (member.packed || rules.packed) && !pragma_decides {
            1
        } else {
            natural
        };
        base.max(member.align.unwrap_or(1))
            .min(rules.pack.unwrap_or(u64::MAX))
    }

    /// The first bit of a bit-field: `free`, unless it would then straddle a unit of its type.
    fn place_bit_field(&self, member: &Member, width: u8, free: u128, rules: RecordRules) -> u128 {
        let unit = self.align_of(member.ty);
        if width == 0 {
            return round_up(free, unit);
        }
        let start = member.align.map_or(free, |align| {
            round_up(free, align.min(rules.pack.unwrap_or(align)))
        });
        let may_straddle = member.packed
            || rules.packed
            || rules.pack.is_some()
            || whole_integer_size(member, free, rules).is_some();
        let unit_bits = u128::from(unit) * 8;
        let units_touched = (start % unit_bits + u128::from(width)).div_ceil(unit_bits);
        if !may_straddle && units_touched > u128::from(self.size_of(member.ty) / unit) {
            return round_up(start, unit);
        }
        start
    }

    /// Gives each bit-field the smallest machine-sized access that stays within its run of
    /// adjacent bit-fields and the padding after it, which is one memory location (C11 3.14).
    fn widen_bit_field_accesses(&self, fields: &mut [Field], size: u64, is_union: bool) {
        let in_run = |field: &Field| field.bits.is_some_and(|bits| bits.width > 0);
        let mut limit = size;
        for run in fields.chunk_by_mut(|a, b| in_run(a) && in_run(b)).rev() {
            let first = run[0].offset;
            for field in run {
                let Some(bits) = &mut field.bits else {
                    continue;
                };
                let (needed, bytes) = (
                    u64::from(bits.bytes),
                    u64::from(bits.bytes).next_power_of_two(),
                );
                if bits.width == 0 || bytes > 16 || first.saturating_add(bytes) > limit {
                    continue;
                }
                let aligned = field.offset / bytes * bytes;
                let covers = aligned >= first && aligned + bytes >= field.offset + needed;
                let start = if covers { aligned } else { field.offset }.min(limit - bytes);
                bits.shift += ((field.offset - start) * 8) as u8;
                bits.bytes = bytes as u8;
                field.offset = start;
            }
            if !is_union {
                limit = first;
            }
        }
    }

    fn index_names(&self, fields: &[Field]) -> FxHashMap<String, usize> {
        let mut by_name = FxHashMap::default();
        for (index, field) in fields.iter().enumerate() {
            match (&field.name, self.as_record(field.ty)) {
                (Some(name), _) => drop(by_name.insert(name.clone(), index)),
                (None, Some(inner)) => {
                    by_name.extend(inner.names().map(|name| (name.to_owned(), index)))
                }
                (None, None) => {}
            }
        }
        by_name
    }
}

/// GCC treats a bit-field that could be an aligned integer as one. That shows only where a typedef
/// has changed the alignment of the field's type.
fn whole_integer_size(member: &Member, free: u128, rules: RecordRules) -> Option<u64> {
    let width = member
        .width
        .filter(|width| *width >= 8 && width.is_power_of_two())?;
    let is_packed = member.packed || rules.packed;
    (!is_packed && free.is_multiple_of(width.into())).then_some(u64::from(width / 8))
}

/// Rounds a number of bits up to a multiple of `align` bytes.
fn round_up(bits: u128, align: u64) -> u128 {
    bits.next_multiple_of(u128::from(align) * 8)
}

fn saturate(bytes: u128) -> u64 {
    u64::try_from(bytes).unwrap_or(u64::MAX)
}
