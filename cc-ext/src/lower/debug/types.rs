//! C's types, as the back end describes them to a debugger.
//!
//! A type is *local* if a block declares it or a part of it, or if it has a run-time size. That is
//! described in the scope that first needs it, and forgotten with the scope. Any other is described
//! once, at file scope. Structures can refer to one another without end, so they wait in a queue.

use mclosure_jit::ir::debug::{self, Derivation, Encoding, Formula, Member, Returns, Step, TypeId};

use super::Describer;
use crate::typed::LocalId;
use crate::types::{
    FunctionKind, HiddenLocal, IntKind, Kind, Length, Qualifiers, Record, RecordKind, Signature,
    Type,
};

/// Says where the variables are that hold run-time sizes.
pub(super) trait Frame {
    fn address(&self, local: LocalId) -> Option<Formula>;

    fn value(&self, hidden: HiddenLocal) -> Option<Formula> {
        Some([self.address(hidden.into())?, vec![Step::Load]].concat())
    }
}

pub(super) struct NoFrame;

impl Frame for NoFrame {
    fn address(&self, _: LocalId) -> Option<Formula> {
        None
    }
}

/// The types of an open scope.
#[derive(Default)]
pub(super) struct Level {
    ids: Vec<TypeId>,
    keys: Vec<Type>,
}

/// The outermost is first, as debuggers expect.
const QUALIFIERS: [(Qualifiers, Derivation); 4] = [
    (Qualifiers::ATOMIC, Derivation::Atomic),
    (Qualifiers::RESTRICT, Derivation::Restricted),
    (Qualifiers::VOLATILE, Derivation::Volatile),
    (Qualifiers::CONST, Derivation::Constant),
];

/// One request for a type, and the types that it has led to.
struct Job<'d, 'u> {
    describer: &'d mut Describer<'u>,
    frame: &'d dyn Frame,
    /// The index of the scope that the type being described is in.
    level: usize,
    waiting: Vec<(TypeId, Type, usize)>,
}

impl<'u> Describer<'u> {
    pub(super) fn open_level(&mut self) {
        self.levels.push(Level::default());
    }

    /// Ends the innermost scope, and gives its types.
    pub(super) fn close_level(&mut self) -> Vec<TypeId> {
        let level = self.levels.pop().expect("scopes are balanced");
        for key in level.keys {
            if let Some(places) = self.described.get_mut(&key) {
                places.retain(|&(level, _)| level < self.levels.len());
            }
        }
        level.ids
    }

    pub(super) fn type_id(&mut self, ty: Type, frame: &dyn Frame) -> Option<TypeId> {
        self.job(self.levels.len() - 1, frame, |job| job.id(ty))
    }

    /// The abstract entry of an inlined function is at file scope, so its result has to be.
    pub(super) fn returns_at_file_scope(&mut self, function: Type) -> Returns {
        let signature = self.unit.types.signature(function);
        let signature = signature.expect("a function has a function type");
        Returns {
            variadic: signature.variadic,
            ..self.job(0, &NoFrame, |job| job.returns(signature))
        }
    }

    fn job<T>(&mut self, level: usize, frame: &dyn Frame, start: impl FnOnce(&mut Job) -> T) -> T {
        let mut job = Job {
            describer: self,
            frame,
            level,
            waiting: Vec::new(),
        };
        let result = start(&mut job);
        while let Some((id, ty, level)) = job.waiting.pop() {
            job.level = level;
            job.describer.description.types[id] = job.describe(ty);
        }
        result
    }

    pub(super) fn is_local(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        match types.kind(ty) {
            _ if types.alias(ty).is_some() => types.is_from_block(ty),
            Kind::Record(_) | Kind::Enum(_) => types.is_from_block(ty),
            Kind::Array(_, Length::Variable(..)) => true,
            Kind::Pointer(inner) | Kind::Array(inner, _) => self.is_local(inner),
            _ => types.signature(ty).is_some_and(|signature| {
                let mut parts = signature.parameters.iter().chain([&signature.result]);
                parts.any(|&part| self.is_local(part))
            }),
        }
    }
}

impl Job<'_, '_> {
    fn id(&mut self, ty: Type) -> Option<TypeId> {
        let types = &self.describer.unit.types;
        let ty = types.as_written(ty);
        if ty == Type::VOID {
            return None;
        }
        let places = self.describer.described.get(&ty).into_iter().flatten();
        if let Some(&(_, id)) = places.rev().find(|&&(level, _)| level <= self.level) {
            return Some(id);
        }
        let is_local = self.level > 0 && self.describer.is_local(ty);
        let level = if is_local { self.level } else { 0 };
        let id = self.add(level, debug::Type::Derived(Derivation::Pointer, None));
        let places = self.describer.described.entry(ty).or_default();
        places.insert(places.partition_point(|it| it.0 < level), (level, id));
        self.describer.levels[level].keys.push(ty);
        self.waiting.push((id, ty, level));
        Some(id)
    }

    fn add(&mut self, level: usize, ty: debug::Type) -> TypeId {
        let id = self.describer.description.types.push(ty);
        self.describer.levels[level].ids.push(id);
        id
    }

    fn describe(&mut self, ty: Type) -> debug::Type {
        let types = &self.describer.unit.types;
        let alias = types.alias(ty);
        let implied = alias.map_or(Qualifiers::NONE, |alias| alias.qualifiers);
        let written = ty.qualifiers().without(implied);
        if let Some((qualifier, derivation)) =
            QUALIFIERS.into_iter().find(|it| written.contains(it.0))
        {
            return debug::Type::Derived(derivation, self.id(ty.without(qualifier)));
        }
        if let Some((name, meaning)) = alias.and_then(|it| it.name.clone().zip(it.meaning)) {
            return debug::Type::Derived(Derivation::Named(name), self.id(meaning));
        }
        let basic = |name: String, encoding| debug::Type::Basic {
            name,
            encoding,
            bytes: types.size_of(ty),
        };
        match types.kind(ty) {
            Kind::Void => unreachable!("void has no description"),
            Kind::Int(kind)
            | Kind::Narrow {
                container: kind, ..
            } => basic(
                types.declaration(Type::int(kind), ""),
                integer_encoding(kind, types.is_signed(ty)),
            ),
            Kind::Float(_) => basic(types.declaration(ty, ""), Encoding::Float),
            Kind::Complex(part) => basic(
                format!("complex {}", types.declaration(types.resolved(part), "")),
                match types.is_float(part) {
                    true => Encoding::ComplexFloat,
                    false => Encoding::ComplexInteger,
                },
            ),
            Kind::Pointer(pointee) => {
                let target = match types.function_kind(pointee) {
                    FunctionKind::Plain => self.id(pointee),
                    _ => self.closure(pointee),
                };
                debug::Type::Derived(Derivation::Pointer, target)
            }
            Kind::Array(element, length) => debug::Type::Array {
                element: self.id(element),
                count: self.count(element, length),
            },
            Kind::Record(id) => self.record(types.record(id), ty),
            Kind::Enum(id) => {
                let enumeration = types.enumeration(id);
                let holder = |kind: IntKind| Some((self.id(Type::int(kind))?, kind.size()));
                debug::Type::Enumeration {
                    name: enumeration.tag.clone(),
                    held_as: enumeration.underlying.and_then(holder),
                    values: enumeration.enumerators.clone(),
                }
            }
            Kind::Function(_) => {
                let signature = types.signature(ty).expect("it is a function");
                let parameters = signature.parameters.iter();
                debug::Type::Function {
                    returns: self.returns(signature),
                    parameters: parameters.filter_map(|&it| self.id(it)).collect(),
                }
            }
        }
    }

    fn returns(&mut self, signature: &Signature) -> Returns {
        Returns {
            result: self.id(signature.result),
            prototyped: signature.prototyped,
            variadic: signature.variadic || !signature.prototyped,
        }
    }

    /// What a pointer to a closure points to. An L-closure's has a number in it, and so is opaque.
    fn closure(&mut self, function: Type) -> Option<TypeId> {
        let mut members = Vec::new();
        let is_pair = self.describer.unit.types.function_kind(function) == FunctionKind::MClosure;
        if is_pair {
            for (name, pointee, offset) in [("code", function, 0), ("chain", Type::VOID, 8)] {
                let pointer = debug::Type::Derived(Derivation::Pointer, self.id(pointee));
                members.push(Member {
                    name: Some(name.into()),
                    ty: Some(self.add(self.level, pointer)),
                    offset: vec![Step::Constant(offset)],
                    bits: None,
                });
            }
        }
        let pair = debug::Type::Record {
            name: Some(if is_pair { "mclosure" } else { "lightweight" }.into()),
            is_union: false,
            bytes: is_pair.then(|| vec![Step::Constant(16)]),
            members,
        };
        Some(self.add(self.level, pair))
    }

    fn count(&self, element: Type, length: Length) -> Option<Formula> {
        match length {
            Length::Fixed(count) => Some(vec![Step::Constant(count)]),
            Length::Unknown | Length::Unspecified => None,
            Length::Variable(bytes, _) => {
                let each = self.bytes(element).filter(|it| it != &[Step::Constant(0)]);
                Some([self.frame.value(bytes)?, each?, vec![Step::Divide]].concat())
            }
        }
    }

    fn bytes(&self, ty: Type) -> Option<Formula> {
        let types = &self.describer.unit.types;
        match types.kind(ty) {
            _ if !types.is_complete(ty) => None,
            _ if !types.is_variable_size(ty) => Some(vec![Step::Constant(types.size_of(ty))]),
            Kind::Array(_, Length::Variable(bytes, _)) => self.frame.value(bytes),
            _ => self.frame.value(types.as_record(ty)?.variable_size?),
        }
    }

    fn record(&mut self, record: &Record, ty: Type) -> debug::Type {
        let fields = record.fields.iter();
        let fields = fields.filter(|field| field.name.is_some() || field.bits.is_none());
        let members = fields.filter_map(|field| {
            let mut offset = vec![Step::Constant(field.offset)];
            if let Some(start) = field.variable_offset {
                offset = [self.frame.value(start)?, offset, vec![Step::Add]].concat();
            }
            Some(Member {
                name: field.name.clone(),
                ty: self.id(field.ty),
                offset,
                bits: field.bits.map(|bits| (bits.shift, bits.width)),
            })
        });
        debug::Type::Record {
            name: record.tag.clone(),
            is_union: record.kind == RecordKind::Union,
            members: members.collect(),
            bytes: self.bytes(ty),
        }
    }
}

fn integer_encoding(kind: IntKind, is_signed: bool) -> Encoding {
    match (kind.size(), is_signed) {
        _ if kind == IntKind::Bool => Encoding::Boolean,
        (1, true) => Encoding::SignedCharacter,
        (1, false) => Encoding::UnsignedCharacter,
        (_, true) => Encoding::Signed,
        (_, false) => Encoding::Unsigned,
    }
}
