//! Compatible and composite types (C11 6.2.7).

use super::{FloatKind, IntKind, Kind, Length, Qualifiers, Record, Signature, Type, Types};

impl Types {
    /// Whether two types, with their qualifiers, may be those of one object or function.
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        if a == b {
            return true;
        }
        if a.qualifiers() != b.qualifiers() {
            return false;
        }
        match (self.kind(a), self.kind(b)) {
            (Kind::Enum(id), Kind::Int(kind)) | (Kind::Int(kind), Kind::Enum(id)) => {
                self.enumeration(id).underlying == Some(kind)
            }
            (Kind::Pointer(a), Kind::Pointer(b)) | (Kind::Complex(a), Kind::Complex(b)) => {
                self.compatible(a, b)
            }
            (Kind::Array(a, m), Kind::Array(b, n)) => m.agrees_with(n) && self.compatible(a, b),
            (a_kind, b_kind) => match (self.signature(a), self.signature(b)) {
                (Some(a), Some(b)) => self.compatible_signatures(a, b),
                _ => a_kind == b_kind,
            },
        }
    }

    /// Whether two types are compatible but for their outermost qualifiers (an array's elements').
    pub fn compatible_unqualified(&self, a: Type, b: Type) -> bool {
        match (self.kind(a), self.kind(b)) {
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                m.agrees_with(n) && self.compatible_unqualified(a, b)
            }
            _ => self.compatible(a.unqualified(), b.unqualified()),
        }
    }

    /// Makes a structure or union that has just been defined another name for an `earlier` one with
    /// its tag, if their members agree (C23 6.2.7p1). Says whether they did.
    pub fn unify_records(&mut self, new: Type, earlier: Type) -> bool {
        let (own @ Kind::Record(a), other @ Kind::Record(b)) = (self.kind(new), self.kind(earlier))
        else {
            return false;
        };
        // Members that point to their own structure agree only on the assumption that the two do.
        self.entries[new.index as usize].kind = other;
        let agree = self.records_agree(self.record(a), self.record(b));
        if !agree {
            self.entries[new.index as usize].kind = own;
        }
        agree
    }

    fn records_agree(&self, a: &Record, b: &Record) -> bool {
        let types_agree = |a: Type, b: Type| {
            let untagged = |ty| {
                self.as_record(ty)
                    .filter(|it| it.tag.is_none() && self.alias(ty).is_none())
            };
            let inner = untagged(a).zip(untagged(b));
            self.compatible(a, b) || inner.is_some_and(|(a, b)| self.records_agree(a, b))
        };
        (a.kind, a.size, a.align, a.fields.len()) == (b.kind, b.size, b.align, b.fields.len())
            && a.variable_size.or(b.variable_size).is_none()
            && a.fields.iter().zip(&b.fields).all(|(a, b)| {
                (&a.name, a.offset, a.bits) == (&b.name, b.offset, b.bits)
                    && types_agree(a.ty, b.ty)
            })
    }

    /// C11 6.7.6.3p15, and the rule that closures and plain functions never mix.
    fn compatible_signatures(&self, a: &Signature, b: &Signature) -> bool {
        if a.kind != b.kind || !self.compatible(a.result, b.result) {
            return false;
        }
        if a.prototyped && b.prototyped {
            return a.variadic == b.variadic
                && a.parameters.len() == b.parameters.len()
                && a.parameters
                    .iter()
                    .zip(&b.parameters)
                    .all(|(&a, &b)| self.compatible_parameters(a, b));
        }
        let prototype = if a.prototyped { a } else { b };
        !prototype.variadic
            && prototype
                .parameters
                .iter()
                .all(|&ty| self.survives_promotion(ty))
    }

    /// A transparent union also agrees with each of its members.
    fn compatible_parameters(&self, a: Type, b: Type) -> bool {
        let is_member = |union: Type, member: Type| {
            self.as_record(union).is_some_and(|record| {
                record.transparent
                    && record
                        .fields
                        .iter()
                        .any(|field| self.compatible_unqualified(field.ty, member))
            })
        };
        self.compatible(a, b) || is_member(a, b) || is_member(b, a)
    }

    fn survives_promotion(&self, ty: Type) -> bool {
        self.kind(ty) != Kind::Float(FloatKind::Float)
            && self.int_kind(ty).is_none_or(|kind| kind >= IntKind::Int)
    }

    /// The type without its qualifiers, or those of its elements, as `typeof_unqual` gives it.
    pub fn wholly_unqualified(&mut self, ty: Type) -> Type {
        match self.kind(ty) {
            Kind::Array(element, length) => {
                let element = self.wholly_unqualified(element);
                self.array_of(element, length)
            }
            _ if self
                .alias(ty)
                .is_some_and(|alias| alias.qualifiers != Qualifiers::NONE) =>
            {
                self.resolved(ty)
            }
            _ => ty.unqualified(),
        }
    }

    /// The type that says all that two compatible types say.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        if a == b {
            return a;
        }
        match (self.kind(a), self.kind(b)) {
            (Kind::Pointer(a_pointee), Kind::Pointer(b_pointee)) => {
                let pointee = self.composite(a_pointee, b_pointee);
                if pointee == a_pointee {
                    return a;
                }
                let pointer = self.pointer_to(pointee);
                self.qualified(pointer, a.qualifiers())
            }
            (Kind::Array(a_element, m), Kind::Array(b_element, n)) => {
                let element = self.composite(a_element, b_element);
                let length = match (m, n) {
                    (Length::Unknown, _)
                    | (_, Length::Fixed(_))
                    | (Length::Unspecified, Length::Variable(..)) => n,
                    _ => m,
                };
                if (element, length) == (a_element, m) {
                    a
                } else {
                    self.array_of(element, length)
                }
            }
            _ => match (self.signature(a).cloned(), self.signature(b).cloned()) {
                (Some(a), Some(b)) => self.composite_function(a, b),
                _ => a,
            },
        }
    }

    fn composite_function(&mut self, a: Signature, b: Signature) -> Type {
        let result = self.composite(a.result, b.result);
        let (mut merged, other) = if a.prototyped { (a, b) } else { (b, a) };
        for (parameter, other) in merged.parameters.iter_mut().zip(other.parameters) {
            *parameter = self.composite(*parameter, other);
        }
        self.function(Signature { result, ..merged })
    }
}
