//! How many bytes lie after a pointer, as far as the expression itself tells.

use super::{Definition, Expr, ExprKind, Global, Local, Unit};
use crate::types::{Kind, RecordKind, Type, Types};

/// The parts of a unit, finished or not, that give the sizes of its variables.
pub(crate) struct Variables<'a> {
    pub types: &'a Types,
    pub locals: &'a [Local],
    pub globals: &'a [Global],
}

impl Unit {
    pub fn variables(&self) -> Variables<'_> {
        Variables {
            types: &self.types,
            locals: &self.locals,
            globals: &self.globals,
        }
    }
}

impl Variables<'_> {
    /// The bytes from a pointer to the end of its variable, or of the member that it names.
    pub fn room_at(&self, pointer: &Expr, by_member: bool) -> Option<u64> {
        match &pointer.kind {
            ExprKind::Convert(inner) if self.types.is_pointer(inner.ty) => {
                self.room_at(inner, by_member)
            }
            ExprKind::PointerAdd(base, bytes) => {
                let bytes = u64::try_from(bytes.as_int()?).ok()?;
                Some(self.room_at(base, by_member)?.saturating_sub(bytes))
            }
            ExprKind::AddressOf(place) => self.room_in(place, by_member),
            _ => None,
        }
    }

    /// The bytes to the end of the row, for a pointer to an element of an array of arrays. The tree
    /// does not tell `&a[1][0]` from `a[1]`, so this serves only as a lower bound.
    pub fn room_in_row(&self, pointer: &Expr) -> Option<u64> {
        let types = self.types;
        let (mut ty, mut row) = (self.addressed(pointer)?.ty, None);
        while let Kind::Array(element, _) = types.kind(ty)
            && types.is_array(element)
        {
            (ty, row) = (element, self.size(element));
        }
        Some(self.room_at(pointer, true)?.checked_sub(1)? % row? + 1)
    }

    fn room_in(&self, place: &Expr, by_member: bool) -> Option<u64> {
        match &place.kind {
            ExprKind::Deref(pointer) => self.room_at(pointer, by_member),
            ExprKind::Local(local) | ExprKind::CompoundLiteral(local, _) => {
                self.size(self.locals[local.index()].ty)
            }
            ExprKind::Global(global) => {
                let Global { definition, ty, .. } = &self.globals[global.index()];
                match definition {
                    Definition::Data(data) => Some(data.size),
                    // Its initialiser may give a flexible array some elements.
                    _ => self
                        .size(*ty)
                        .filter(|_| self.types.is_complete(self.last_part(*ty))),
                }
            }
            ExprKind::Member { base, offset, .. } => {
                if by_member && self.has_declared_size(place, base) {
                    return Some(self.types.size_of(place.ty));
                }
                Some(self.room_in(base, false)?.saturating_sub(*offset))
            }
            _ => None,
        }
    }

    /// Whether GCC 12 holds a member of `base` to the size of its type.
    fn has_declared_size(&self, member: &Expr, base: &Expr) -> bool {
        let types = self.types;
        let may_run_on = types.is_array(member.ty) && self.ends_pointee(member, 1);
        let is_held = !may_run_on && !self.overlays_static(base);
        is_held && types.is_complete(member.ty) && !types.is_variable_size(base.ty)
    }

    /// Whether a place is the last part of what some pointer leads to, by way of any unions and no more
    /// than so many `structures`. An array there is often allocated longer than it is declared.
    fn ends_pointee(&self, place: &Expr, structures: u32) -> bool {
        let types = self.types;
        let (base, offset) = match &place.kind {
            ExprKind::Member { base, offset, .. } => (base, offset),
            ExprKind::Deref(pointer) => {
                return match &pointer.kind {
                    ExprKind::AddressOf(object)
                        if types.compatible_unqualified(object.ty, place.ty) =>
                    {
                        self.ends_pointee(object, structures)
                    }
                    _ => self.array_of(place).is_none(),
                };
            }
            _ => return false,
        };
        match types.as_record(base.ty) {
            Some(record) if record.kind == RecordKind::Struct => {
                let is_last = record.fields.last().is_some_and(|last| {
                    last.offset == *offset && self.size(last.ty) == self.size(place.ty)
                });
                is_last && structures > 0 && self.ends_pointee(base, structures - 1)
            }
            _ => self.ends_pointee(base, structures),
        }
    }

    /// Whether a place is reached by casting the address of a static variable, as in
    /// `((struct packet *)buffer)->body`. GCC folds that to an offset, and forgets the members.
    fn overlays_static(&self, place: &Expr) -> bool {
        match (&place.kind, self.array_of(place)) {
            (_, Some(array)) => self.overlays_static(array),
            (ExprKind::Member { base, .. }, _) => self.overlays_static(base),
            (ExprKind::Deref(pointer), _) => self.addressed(pointer).is_some_and(|object| {
                matches!(object.whole_object().kind, ExprKind::Global(_))
                    && !self.types.compatible_unqualified(object.ty, place.ty)
            }),
            _ => false,
        }
    }

    /// The array of which a place is an element, if the expression names it.
    fn array_of<'e>(&self, place: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Deref(pointer) = &place.kind else {
            return None;
        };
        let array = self.addressed(pointer)?;
        let mut ty = array.ty;
        while let Kind::Array(element, _) = self.types.kind(ty) {
            ty = element;
        }
        (ty != array.ty && self.types.compatible_unqualified(ty, place.ty)).then_some(array)
    }

    /// The place from whose address a pointer is made, by casts and additions.
    fn addressed<'e>(&self, pointer: &'e Expr) -> Option<&'e Expr> {
        match &pointer.kind {
            ExprKind::Convert(inner) if self.types.is_pointer(inner.ty) => self.addressed(inner),
            ExprKind::PointerAdd(base, _) => self.addressed(base),
            ExprKind::AddressOf(place) => Some(place),
            _ => None,
        }
    }

    /// The size of an object's type, if that is a constant other than zero.
    fn size(&self, ty: Type) -> Option<u64> {
        let types = self.types;
        let has_size = !(types.is_void(ty) || types.is_function(ty) || types.is_variable_size(ty));
        has_size.then(|| types.size_of(ty)).filter(|&size| size > 0)
    }

    /// The type that ends a structure, at any depth. A union is not looked into.
    fn last_part(&self, ty: Type) -> Type {
        let record = self.types.as_record(ty);
        let structure = record.filter(|it| it.kind == RecordKind::Struct);
        let last = structure.and_then(|it| it.fields.last());
        last.map_or(ty, |last| self.last_part(last.ty))
    }
}
