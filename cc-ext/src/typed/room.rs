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

/// Where the room after a pointer ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Variable,
    /// With the member that it names, unless that may be longer than it is declared.
    Member,
    DeclaredMember,
}

impl Variables<'_> {
    /// The bytes from a pointer to the end of its variable, or of the member that it names.
    pub fn room_at(&self, pointer: &Expr, by_member: bool) -> Option<u64> {
        self.room_to(
            pointer,
            if by_member {
                End::Member
            } else {
                End::Variable
            },
        )
    }

    /// The same for a lower bound, which takes every member to be as long as it is declared.
    pub fn declared_room_at(&self, pointer: &Expr) -> Option<u64> {
        self.room_to(pointer, End::DeclaredMember)
    }

    fn room_to(&self, pointer: &Expr, end: End) -> Option<u64> {
        match &pointer.kind {
            ExprKind::Convert(inner) if self.types.is_pointer(inner.ty) => self.room_to(inner, end),
            ExprKind::PointerAdd(base, bytes) => {
                let bytes = u64::try_from(bytes.as_int()?).ok()?;
                Some(self.room_to(base, end)?.saturating_sub(bytes))
            }
            ExprKind::AddressOf(place) => self.room_in(place, end),
            _ => None,
        }
    }

    fn room_in(&self, place: &Expr, end: End) -> Option<u64> {
        match &place.kind {
            ExprKind::Deref(pointer) => self.room_to(pointer, end),
            ExprKind::Local(local) | ExprKind::CompoundLiteral(local, _) => {
                self.size(self.locals[local.index()].ty)
            }
            ExprKind::Global(global) => {
                let Global { definition, ty, .. } = &self.globals[global.index()];
                match definition {
                    Definition::Data(data) => Some(data.size),
                    // Its initialiser may give a flexible array some elements.
                    _ => self.size(self.last_part(*ty)).and(self.size(*ty)),
                }
            }
            ExprKind::Member { base, offset, .. } => {
                let record = self.types.as_record(base.ty)?;
                // An array at the end of a structure is often allocated longer than it is declared.
                let mut fields = record.fields.iter();
                let member = self
                    .size(place.ty)
                    .filter(|_| end != End::Variable && !self.types.is_variable_size(base.ty))
                    .filter(|size| {
                        end == End::DeclaredMember
                            || !matches!(
                                self.types.kind(self.last_part(place.ty)),
                                Kind::Array(..) | Kind::Record(_)
                            )
                            || fields.any(|field| field.offset >= offset + size)
                    });
                member.or_else(|| Some(self.room_in(base, End::Variable)?.saturating_sub(*offset)))
            }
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
