//! Declarators (C11 6.7.6): pointers, arrays and parameter lists.

use std::ops::Range;

use lang_c::ast::{
    ArraySize, Declarator, DeclaratorKind, DerivedDeclarator, Ellipsis, Expression,
    FunctionDeclarator, Identifier, ParameterDeclaration, PointerQualifier,
    StorageClassSpecifier as Storage,
};
use lang_c::span::Node;

use super::Entity;
use super::attribute::Attributes;
use super::specifiers::{Specifiers, qualifier};
use crate::check::nodes::Setup;
use crate::check::scope::{Binding, Entry};
use crate::check::{Checked, Checker, Mark};
use crate::diagnostics::Position;
use crate::limits;
use crate::syntax::Place;
use crate::typed::{BinaryOp, LocalId};
use crate::types::{IntKind, Kind, Length, Qualifiers, Signature, Type};

/// No object may be larger than a `ptrdiff_t` can measure.
pub(super) const MAX_OBJECT_SIZE: u64 = i64::MAX as u64;

/// What a declarator makes of a base type.
pub(super) struct Declared<'a> {
    pub name: Option<&'a str>,
    pub position: Position,
    pub ty: Type,
    pub attributes: Attributes<'a>,
    /// If it declares a function.
    pub parameters: Option<Parameters<'a>>,
    /// Those of `int a[const]`, which a parameter's pointer takes.
    array_qualifiers: Qualifiers,
}

/// A parameter list, kept in case a body follows.
#[derive(Default)]
pub(super) struct Parameters<'a> {
    pub locals: Vec<LocalId>,
    /// The names of an old-style list.
    pub identifiers: &'a [Node<Identifier>],
    /// What the list declared, which the body sees again.
    pub names: Vec<Entry<'a, Binding>>,
    pub tags: Vec<Entry<'a, Type>>,
    /// What computes the run-time sizes in the parameters' types.
    pub sizes: Setup,
    /// All the locals made for the list, the hidden ones included.
    pub created: Range<usize>,
}

impl<'a> Checker<'a> {
    pub(super) fn declared_name(&self, declarator: &'a Node<Declarator>) -> Option<&'a str> {
        match &declarator.node.kind.node {
            DeclaratorKind::Abstract => None,
            DeclaratorKind::Identifier(name) => Some(self.syntax.name(name)),
            DeclaratorKind::Declarator(inner) => self.declared_name(inner),
        }
    }

    /// Checks a declarator that names something, and points at the name.
    pub(super) fn entity(
        &mut self,
        specifiers: &Specifiers<'a>,
        base: Type,
        declarator: &'a Node<Declarator>,
    ) -> Checked<(Entity<'a>, Option<Parameters<'a>>)> {
        let declared = self.declarator(base, Some(declarator), specifiers.attributes.clone())?;
        let Declared {
            name,
            position,
            ty,
            attributes,
            parameters,
            ..
        } = declared;
        let name = name.ok_or_else(|| self.error("expected a name to declare"))?;
        let (storage, thread_local) = (specifiers.storage.clone(), specifiers.thread_local);
        Ok((
            Entity {
                name,
                position,
                ty,
                storage,
                thread_local,
                attributes,
            },
            parameters,
        ))
    }

    pub(super) fn declarator(
        &mut self,
        base: Type,
        declarator: Option<&'a Node<Declarator>>,
        mut attributes: Attributes<'a>,
    ) -> Checked<Declared<'a>> {
        if let Some(declarator) = declarator {
            self.point_at(declarator);
            self.read_attributes(Place::Declarator, declarator.span.start, &mut attributes);
        }
        let mut declared = Declared {
            name: None,
            position: self.at,
            ty: base,
            attributes,
            parameters: None,
            array_qualifiers: Qualifiers::NONE,
        };
        let (mut next, mut last_step) = (declarator, self.at);
        while let Some(Node {
            node: Declarator { kind, derived, .. },
            ..
        }) = next.take()
        {
            // In `*a[2][3]` the pointer applies first, then `[3]`, then `[2]`.
            let pointers = derived
                .iter()
                .take_while(|it| matches!(it.node, DerivedDeclarator::Pointer(_)))
                .count();
            for step in derived[..pointers]
                .iter()
                .chain(derived[pointers..].iter().rev())
            {
                self.derive(&mut declared, step)?;
                self.limit_complexity(declared.ty)?;
                last_step = self.position(step);
                if self.types.is_closure(declared.ty) {
                    self.mark(last_step, Mark::ClosureList);
                }
            }
            match &kind.node {
                DeclaratorKind::Abstract => {}
                DeclaratorKind::Identifier(name) => {
                    (declared.name, declared.position) =
                        (Some(self.syntax.name(name)), self.position(name))
                }
                DeclaratorKind::Declarator(inner) => next = Some(inner),
            }
        }
        self.at = declared.position;
        self.limit_complexity(declared.ty)?;
        if declared.name.is_some() && declared.parameters.is_some() {
            self.mark(self.at, Mark::HasList(last_step));
        }
        declared.ty = self.with_mode(declared.ty, declared.attributes.mode)?;
        if declared.attributes.symbol.noreturn
            && let Some(function) = self.types.pointee(declared.ty)
        {
            self.lints.noreturn_types.insert(self.types.kind(function));
        }
        if let Some(bytes) = declared.attributes.vector_bytes {
            // Bytes give the structures of <link.h> their layout. Nothing else may name the type.
            declared.ty = self
                .types
                .array_of(Type::int(IntKind::UChar), Length::Fixed(bytes));
        }
        Ok(declared)
    }

    /// Typedef names can build, a line at a time, a type that no stage could walk.
    fn limit_complexity(&mut self, ty: Type) -> Checked<()> {
        let complexity = self.types.complexity(ty);
        if complexity.depth > limits::NESTING {
            return self.fail(format!(
                "the type is nested more than {} deep",
                limits::NESTING
            ));
        }
        if complexity.parts > limits::TYPE_PARTS {
            return self.fail(format!(
                "the type has more than {} parts",
                limits::TYPE_PARTS
            ));
        }
        Ok(())
    }

    fn derive(
        &mut self,
        declared: &mut Declared<'a>,
        step: &'a Node<DerivedDeclarator>,
    ) -> Checked<()> {
        self.point_at(step);
        (declared.parameters, declared.array_qualifiers) = (None, Qualifiers::NONE);
        declared.ty = match &step.node {
            DerivedDeclarator::Pointer(qualifiers) => {
                let pointer = self.types.pointer_to(declared.ty);
                qualifiers.iter().fold(pointer, |ty, it| match &it.node {
                    PointerQualifier::TypeQualifier(it) => self.types.qualified(ty, qualifier(it)),
                    PointerQualifier::Extension(_) => ty,
                })
            }
            DerivedDeclarator::Array(array) => {
                declared.array_qualifiers = array
                    .node
                    .qualifiers
                    .iter()
                    .fold(Qualifiers::NONE, |all, it| all | qualifier(it));
                self.array_type(declared.ty, &array.node.size)?
            }
            DerivedDeclarator::Function(function) => {
                let mut signature = self.signature_returning(declared.ty, step)?;
                declared.parameters = Some(self.parameter_list(&function.node, &mut signature)?);
                signature.variadic |= self.syntax.is_only_ellipsis(step.span.start);
                signature.prototyped |= self.options.is_c23();
                self.types.function(signature)
            }
            DerivedDeclarator::KRFunction(identifiers) => {
                let mut signature = self.signature_returning(declared.ty, step)?;
                // In C23 `f()` is `f(void)`.
                signature.prototyped = identifiers.is_empty() && self.options.is_c23();
                declared.parameters = Some(Parameters {
                    identifiers,
                    ..Parameters::default()
                });
                self.types.function(signature)
            }
            DerivedDeclarator::Block(_) => return self.fail("blocks are not supported"),
        };
        Ok(())
    }

    fn array_type(&mut self, element: Type, size: &'a ArraySize) -> Checked<Type> {
        if self.types.is_function(element) {
            return self.fail("declaration of an array of functions");
        }
        if !self.types.is_complete(element) {
            return self.fail(format!(
                "array type has incomplete element type {}",
                self.quoted(element)
            ));
        }
        if !self
            .types
            .size_of(element)
            .is_multiple_of(self.types.align_of(element))
            && !self.types.is_variable_size(element)
        {
            return self.fail("alignment of array elements is greater than element size");
        }
        let length = match size {
            ArraySize::Unknown => Length::Unknown,
            ArraySize::VariableUnknown => Length::Unspecified,
            ArraySize::VariableExpression(count) | ArraySize::StaticExpression(count) => {
                self.array_length(element, count)?
            }
        };
        Ok(self.types.array_of(element, length))
    }

    fn array_length(&mut self, element: Type, count: &'a Node<Expression>) -> Checked<Length> {
        let value = self.value_of(count)?;
        self.point_at(count);
        if !self.types.is_integer(value.ty) {
            return self.fail(format!(
                "size of array has non-integer type {}",
                self.quoted(value.ty)
            ));
        }
        let constant = if self.names.at_file_scope() {
            self.evaluate_integer(&value)
        } else {
            value.as_int()
        };
        if constant.is_some_and(|count| count < 0) {
            return self.fail("size of array is negative");
        }
        match constant {
            Some(count)
                if count > (MAX_OBJECT_SIZE / self.types.size_of(element).max(1)).into() =>
            {
                self.fail("size of array is too large")
            }
            Some(count) if !self.types.is_variable_size(element) => Ok(Length::Fixed(count as u64)),
            _ => {
                let bytes = self.binary(
                    BinaryOp::Mul,
                    self.cast_scalar(value, Type::ULONG),
                    self.size_expr(element),
                );
                let count = constant.map(|count| count as u64);
                Ok(Length::Variable(self.pending_size(bytes).into(), count))
            }
        }
    }

    /// The signature, as yet without parameters, of the function declarator `step`.
    fn signature_returning(
        &mut self,
        result: Type,
        step: &Node<DerivedDeclarator>,
    ) -> Checked<Signature> {
        if self.types.is_array(result) || self.types.is_function(result) {
            return self.fail(format!("a function cannot return {}", self.quoted(result)));
        }
        let kind = self.syntax.function_kind(step.span.start);
        Ok(Signature {
            kind,
            result: result.unqualified(),
            parameters: Vec::new(),
            variadic: false,
            prototyped: false,
        })
    }

    fn parameter_list(
        &mut self,
        function: &'a FunctionDeclarator,
        signature: &mut Signature,
    ) -> Checked<Parameters<'a>> {
        let (first_local, mark) = (self.locals.len(), self.pending_sizes.len());
        self.names.enter();
        self.tags.enter();
        let locals: Checked<Vec<LocalId>> = function
            .parameters
            .iter()
            .map(|it| self.parameter(it))
            .collect();
        let (names, tags, sizes) = (
            self.names.leave(),
            self.tags.leave(),
            self.pending_sizes.split_off(mark),
        );
        let mut locals = locals?;
        signature.variadic = function.ellipsis == Ellipsis::Some;
        signature.prototyped = !locals.is_empty() || signature.variadic;
        if let Some(&void) = locals
            .iter()
            .find(|&&local| self.types.is_void(self.locals[local].ty))
        {
            if locals.len() > 1 || signature.variadic || self.locals[void].name.is_some() {
                self.at = self.locals[void].position;
                return self.fail("'void' must be the only parameter, and have no name");
            }
            locals.clear();
        }
        signature.parameters = locals
            .iter()
            .map(|&local| self.locals[local].ty.unqualified())
            .collect();
        Ok(Parameters {
            locals,
            identifiers: &[],
            names,
            tags,
            sizes,
            created: first_local..self.locals.len(),
        })
    }

    fn parameter(&mut self, parameter: &'a Node<ParameterDeclaration>) -> Checked<LocalId> {
        let specifiers = self.declaration_specifiers(&parameter.node.specifiers, false)?;
        if parameter.node.declarator.is_none()
            && specifiers.ty.is_some_and(|ty| self.types.is_closure(ty))
        {
            parameter
                .node
                .specifiers
                .last()
                .inspect(|last| self.mark(self.position(last), Mark::ClosureParameter));
        }
        self.declare_parameter(&specifiers, parameter.node.declarator.as_ref())
    }

    /// Declares a parameter, with an array or a function adjusted to a pointer (C11 6.7.6.3p7, p8).
    pub(super) fn declare_parameter(
        &mut self,
        specifiers: &Specifiers<'a>,
        declarator: Option<&'a Node<Declarator>>,
    ) -> Checked<LocalId> {
        let base = self.explicit_type(specifiers)?;
        let declared = self.declarator(base, declarator, specifiers.attributes.clone())?;
        if !matches!(specifiers.storage, None | Some(Storage::Register)) {
            return self.fail("storage class specified for a parameter");
        }
        if declared.name.is_some() && self.types.is_closure(declared.ty) {
            self.mark(declared.position, Mark::ClosureParameter);
        }
        let ty = match self.types.kind(declared.ty) {
            Kind::Array(element, _) => self.types.pointer_to(element),
            Kind::Function(_) => self.types.pointer_to(declared.ty),
            _ => declared.ty,
        };
        let ty = self.types.qualified(ty, declared.array_qualifiers);
        let Declared {
            name,
            position,
            attributes,
            ..
        } = declared;
        let storage = specifiers.storage.clone();
        self.declare_local(&Entity {
            name: name.unwrap_or(""),
            position,
            ty,
            storage,
            thread_local: false,
            attributes,
        })
    }
}
