//! Declaration specifiers (C11 6.7.1 to 6.7.5) and type names (6.7.7).

use lang_c::ast::{
    DeclarationSpecifier, FunctionSpecifier, SpecifierQualifier, StorageClassSpecifier as Storage,
    TypeName, TypeOf, TypeQualifier, TypeSpecifier,
};
use lang_c::span::Node;

use super::attribute::Attributes;
use crate::check::nodes::Setup;
use crate::check::scope::Binding;
use crate::check::{Checked, Checker, Mark, Reported};
use crate::syntax::{ExtendedSpecifier, Place, extended_specifier};
use crate::types::{IntKind, Qualifiers, Type};

#[derive(Default)]
pub(super) struct Specifiers<'a> {
    /// With its qualifiers. `None` for `__auto_type`.
    pub ty: Option<Type>,
    pub qualifiers: Qualifiers,
    pub storage: Option<Storage>,
    pub thread_local: bool,
    pub attributes: Attributes<'a>,
}

/// The type specifiers read so far, which may come in any order.
#[derive(Default)]
struct Words {
    /// A specifier that is a type by itself: `int`, a typedef name, a structure, ...
    base: Option<Type>,
    /// `base` is `char`, `int` or `__int128`, so `signed` and `unsigned` apply.
    takes_sign: bool,
    auto_type: bool,
    shorts: u8,
    longs: u8,
    signed: bool,
    unsigned: bool,
    complex: bool,
}

pub(super) fn qualifier(qualifier: &Node<TypeQualifier>) -> Qualifiers {
    match qualifier.node {
        TypeQualifier::Const => Qualifiers::CONST,
        TypeQualifier::Volatile => Qualifiers::VOLATILE,
        TypeQualifier::Restrict => Qualifiers::RESTRICT,
        TypeQualifier::Atomic => Qualifiers::ATOMIC,
        TypeQualifier::Nonnull | TypeQualifier::NullUnspecified | TypeQualifier::Nullable => {
            Qualifiers::NONE
        }
    }
}

impl<'a> Checker<'a> {
    /// `alone` says that no declarator follows, so that `struct s;` declares a new tag.
    pub(super) fn declaration_specifiers(
        &mut self,
        list: &'a [Node<DeclarationSpecifier>],
        alone: bool,
    ) -> Checked<Specifiers<'a>> {
        let (mut specifiers, mut words) = (Specifiers::default(), Words::default());
        for specifier in list {
            self.point_at(specifier);
            match &specifier.node {
                DeclarationSpecifier::StorageClass(class) if class.node == Storage::ThreadLocal => {
                    specifiers.thread_local = true
                }
                DeclarationSpecifier::StorageClass(class) => {
                    if specifiers.storage.replace(class.node.clone()).is_some() {
                        return self.fail("multiple storage classes in declaration specifiers");
                    }
                }
                DeclarationSpecifier::TypeSpecifier(word) => {
                    self.type_specifier(word, &mut words, alone)?
                }
                DeclarationSpecifier::TypeQualifier(it) => {
                    specifiers.qualifiers = specifiers.qualifiers | qualifier(it)
                }
                DeclarationSpecifier::Function(it) if it.node == FunctionSpecifier::Inline => {
                    specifiers.attributes.symbol.inline = true
                }
                DeclarationSpecifier::Function(_) => specifiers.attributes.symbol.noreturn = true,
                DeclarationSpecifier::Alignment(_) | DeclarationSpecifier::Extension(_) => {}
            }
        }
        self.finish_specifiers(
            specifiers,
            words,
            list.first().map(|first| first.span.start),
        )
    }

    pub(super) fn member_specifiers(
        &mut self,
        list: &'a [Node<SpecifierQualifier>],
    ) -> Checked<Specifiers<'a>> {
        let (mut specifiers, mut words) = (Specifiers::default(), Words::default());
        for specifier in list {
            self.point_at(specifier);
            match &specifier.node {
                SpecifierQualifier::TypeSpecifier(word) => {
                    self.type_specifier(word, &mut words, false)?
                }
                SpecifierQualifier::TypeQualifier(it) => {
                    specifiers.qualifiers = specifiers.qualifiers | qualifier(it)
                }
                SpecifierQualifier::Extension(_) => {}
            }
        }
        self.finish_specifiers(
            specifiers,
            words,
            list.first().map(|first| first.span.start),
        )
    }

    fn finish_specifiers(
        &mut self,
        mut specifiers: Specifiers<'a>,
        words: Words,
        start: Option<usize>,
    ) -> Checked<Specifiers<'a>> {
        if let Some(start) = start {
            self.at = self.syntax.position(start);
            let asked = self.syntax.symbol_pragmas(start);
            specifiers.attributes.symbol.fortify = asked.fortify;
            if !self.names.at_file_scope() || specifiers.storage != Some(Storage::Static) {
                specifiers.attributes.symbol.visibility = asked.visibility;
            }
            self.read_attributes(Place::Specifiers, start, &mut specifiers.attributes);
        }
        if !words.auto_type {
            let ty = self
                .combine(&words)
                .ok_or_else(|| self.error("invalid combination of type specifiers"))?;
            specifiers.ty = Some(self.qualify(ty, specifiers.qualifiers)?);
        }
        Ok(specifiers)
    }

    /// The specified type, where `__auto_type` is not allowed.
    pub(super) fn explicit_type(&mut self, specifiers: &Specifiers) -> Checked<Type> {
        specifiers
            .ty
            .ok_or_else(|| self.error("a type can be inferred only for an initialized variable"))
    }

    fn qualify(&mut self, ty: Type, qualifiers: Qualifiers) -> Checked<Type> {
        if qualifiers.contains(Qualifiers::ATOMIC)
            && (self.types.is_array(ty) || self.types.is_function(ty))
        {
            return self.fail(format!(
                "'_Atomic' cannot be applied to {}",
                self.quoted(ty)
            ));
        }
        if qualifiers.contains(Qualifiers::RESTRICT)
            && !self.types.is_pointer(self.types.innermost_element(ty))
        {
            return self.fail("invalid use of 'restrict'");
        }
        Ok(if self.types.is_function(ty) {
            ty
        } else {
            self.types.qualified(ty, qualifiers)
        })
    }

    fn type_specifier(
        &mut self,
        specifier: &'a Node<TypeSpecifier>,
        words: &mut Words,
        alone: bool,
    ) -> Checked<()> {
        let mut base = None;
        match &specifier.node {
            TypeSpecifier::Short => words.shorts = words.shorts.saturating_add(1),
            TypeSpecifier::Long => words.longs = words.longs.saturating_add(1),
            TypeSpecifier::Signed => words.signed = true,
            TypeSpecifier::Unsigned => words.unsigned = true,
            TypeSpecifier::Complex => words.complex = true,
            TypeSpecifier::Void => base = Some(Type::VOID),
            TypeSpecifier::Bool => base = Some(Type::BOOL),
            TypeSpecifier::Float => base = Some(Type::FLOAT),
            TypeSpecifier::Double => base = Some(Type::DOUBLE),
            TypeSpecifier::Char => (base, words.takes_sign) = (Some(Type::CHAR), true),
            TypeSpecifier::Int => (base, words.takes_sign) = (Some(Type::INT), true),
            TypeSpecifier::TS18661Float(float) => match extended_specifier(float) {
                Some(ExtendedSpecifier::Int128) => {
                    (base, words.takes_sign) = (Some(Type::int(IntKind::Int128)), true)
                }
                Some(ExtendedSpecifier::AutoType) => {
                    self.mark(self.at, Mark::InferredType);
                    (base, words.auto_type) = (Some(Type::VOID), true)
                }
                None => base = Some(Type::float(self.interchange_float(float)?)),
            },
            TypeSpecifier::Atomic(name) => {
                let ty = self.type_name(name)?;
                base = Some(self.qualify(ty, Qualifiers::ATOMIC)?);
            }
            TypeSpecifier::Struct(record) => base = Some(self.record_specifier(record, alone)?),
            TypeSpecifier::Enum(enumeration) => base = Some(self.enum_specifier(enumeration)?),
            TypeSpecifier::TypedefName(name) => {
                base = Some(self.typedef_name(self.syntax.name(name))?)
            }
            TypeSpecifier::TypeOf(operand) => {
                let mut ty = self.type_of(&operand.node)?;
                if self.syntax.drops_qualifiers(specifier.span.start) {
                    ty = self.types.wholly_unqualified(ty);
                    self.mark(self.position(specifier), Mark::Unqualified(ty));
                }
                base = Some(ty);
            }
        }
        if base.is_some() && words.base.is_some() {
            self.point_at(specifier);
            return self.fail("two or more data types in declaration specifiers");
        }
        words.base = words.base.or(base);
        Ok(())
    }

    fn typedef_name(&mut self, name: &str) -> Checked<Type> {
        match self.names.find(name) {
            Some(Binding::Typedef(ty))
                if self.vectors.contains(&ty)
                    && !self.diagnostics.sources.in_system_header(self.at) =>
            {
                self.fail("vector types are not supported")
            }
            Some(binding @ Binding::Typedef(ty)) => {
                self.mark(self.at, Mark::Uses(binding));
                self.note_use(name, binding);
                Ok(ty)
            }
            Some(Binding::Invalid) => Err(Reported),
            _ => self.fail(format!("unknown type name '{name}'")),
        }
    }

    /// The operand is evaluated only if its type has a run-time size in it.
    fn type_of(&mut self, operand: &'a TypeOf) -> Checked<Type> {
        let keyword = self.at;
        let expr = match operand {
            TypeOf::Type(name) => return self.type_name(name),
            TypeOf::Expression(expr) => self.skipped_if(true, |this| this.expression(expr))?,
        };
        let ty = expr.ty;
        if self.types.is_closure(ty) {
            self.mark(keyword, Mark::ClosureTypeOf);
        }
        if self.types.is_variably_modified(ty) {
            self.pending_sizes.push(self.evaluated_for_effect(expr));
        }
        Ok(ty)
    }

    /// C11 6.7.2p2
    fn combine(&mut self, words: &Words) -> Option<Type> {
        let has_sign = words.signed || words.unsigned;
        let is_bare = !has_sign && words.shorts == 0 && words.longs == 0;
        let base = words.base.unwrap_or(if words.complex && is_bare {
            Type::DOUBLE
        } else {
            Type::INT
        });
        if words.signed && words.unsigned || has_sign && words.base.is_some() && !words.takes_sign {
            return None;
        }
        let mut ty = match (base, words.shorts, words.longs) {
            (Type::CHAR, 0, 0) if words.signed => Type::int(IntKind::SChar),
            (_, 0, 0) => base,
            (Type::INT, 1, 0) => Type::int(IntKind::Short),
            (Type::INT, 0, 1) => Type::LONG,
            (Type::INT, 0, 2) => Type::int(IntKind::LongLong),
            (Type::DOUBLE, 0, 1) => Type::LONG_DOUBLE,
            _ => return None,
        };
        if words.unsigned {
            ty = Type::int(self.types.int_kind(ty)?.to_unsigned());
        }
        if words.complex {
            return (self.types.is_real(ty) && !self.types.is_bool(ty))
                .then(|| self.complex_of(ty));
        }
        Some(ty)
    }

    /// Leaves the run-time sizes in the type pending.
    pub(super) fn type_name(&mut self, name: &'a Node<TypeName>) -> Checked<Type> {
        let specifiers = self.member_specifiers(&name.node.specifiers)?;
        let base = self.explicit_type(&specifiers)?;
        let declared =
            self.declarator(base, name.node.declarator.as_ref(), specifiers.attributes)?;
        self.point_at(name);
        Ok(match declared.attributes.align {
            Some(align) => self
                .types
                .aliased(declared.ty, |alias| alias.align = Some(align)),
            None => declared.ty,
        })
    }

    /// A type name, and what computes the run-time sizes in it.
    pub fn type_name_with_sizes(&mut self, name: &'a Node<TypeName>) -> Checked<(Setup, Type)> {
        let mark = self.pending_sizes.len();
        let ty = self.type_name(name);
        Ok((self.pending_sizes.split_off(mark), ty?))
    }
}
