//! Declarations, their specifiers, and function definitions (C11 6.7, 6.9).

use super::super::keywords::Class;
use super::super::{FunctionKind, Place};
use super::attributes::Attributes;
use super::declarators::{Declarator, Naming};
use super::scopes::{self, AUTO_TYPE, INT128};
use super::{Parsed, Rewriter};
use crate::diagnostics::Position;
use crate::limits;
use crate::preprocess::Kind;

/// Where a list of specifiers stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    File,
    Block,
    /// After `for (`.
    For,
    /// A declaration of K&R parameters.
    OldStyle,
    Parameter,
    Member,
    TypeName,
    /// The type name in `typeof(...)`.
    TypeOf,
    /// The type name of a compound literal that has a storage class.
    Literal,
}

/// What the declarators need to know of the specifiers before them.
#[derive(Clone, Copy)]
pub(super) struct Specifiers {
    pub mark: usize,
    pub is_typedef: bool,
    /// An `mclosure` or `lightweight` among them.
    pub kind: Option<(FunctionKind, Position)>,
}

/// The type specifiers seen so far in one list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    Nothing,
    Arithmetic,
    Whole,
}

impl<'a> Rewriter<'a, '_> {
    pub(super) fn translation_unit(&mut self) -> Parsed {
        while self.token().kind != Kind::End {
            if !self.skip_unused_prototype() {
                self.recovering(Self::external_declaration)?;
            }
        }
        Ok(())
    }

    fn external_declaration(&mut self) -> Parsed {
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        match self.text() {
            ";" => self.skip_expected(";"),
            "_Static_assert" => self.static_assertion(),
            "__asm__" => self.outer_assembly(),
            text if self.starts_declaration(0)
                || self.is_identifier(0)
                || matches!(text, "*" | "(") =>
            {
                self.declaration(Context::File, attributes)
            }
            _ => Err(self.expected("a declaration")),
        }
    }

    pub(super) fn static_assertion(&mut self) -> Parsed {
        self.copy();
        self.copy_expected("(")?;
        self.constant_expression()?;
        if self.copy_if(",") {
            self.copy_literal(Kind::String)?;
        } else {
            self.emit(",");
            let number = self.emit("\"\"");
            self.out
                .tables
                .literals
                .insert(number, super::literal::decode(&[], self.diagnostics));
        }
        self.copy_expected(")")?;
        self.semicolon()
    }

    pub(super) fn starts_type_name(&self, ahead: usize) -> bool {
        match self.class_at(ahead) {
            Class::Qualifier | Class::Arithmetic | Class::TypeKeyword => true,
            Class::Identifier => {
                self.is_typedef_name(ahead)
                    || self.kind_keyword(ahead).is_some()
                        && self.kind_keyword(ahead + 1).is_none()
                        && self.starts_declaration(ahead + 1)
            }
            Class::Storage | Class::Other => false,
        }
    }

    pub(super) fn starts_declaration(&self, ahead: usize) -> bool {
        self.class_at(ahead) == Class::Storage || self.starts_type_name(ahead)
    }

    /// Whether the current identifier can only have been meant as a type, as in `foo x`.
    pub(super) fn is_unknown_type(&self, may_be_expression: bool) -> bool {
        let is_followed = match self.class_at(1) {
            Class::Identifier => self.kind_keyword(1).is_none() || self.text_at(2) != "(",
            Class::Qualifier => true,
            _ => self.text_at(1) == "*" && !may_be_expression,
        };
        self.is_identifier(0)
            && is_followed
            && !(may_be_expression && self.tokens[self.at + 1].starts_line)
    }

    /// Reads a declaration or a function definition, whose first `attributes` have been read.
    pub(super) fn declaration(&mut self, context: Context, attributes: Attributes<'a>) -> Parsed {
        let asked = self.pragmas.at(self.at).symbols;
        let specifiers = self.specifiers(context, attributes)?;
        let first = self.out.unit[specifiers.mark].number;
        if asked != Default::default() {
            self.out.tables.symbol_pragmas.insert(first, asked);
        }
        if self.copy_if(";") {
            return Ok(());
        }
        let mut may_define =
            matches!(context, Context::File | Context::Block) && !specifiers.is_typedef;
        loop {
            let mut declarator = self.declarator(Naming::Required, specifiers)?;
            self.trailing_attributes(&mut declarator.attributes)?;
            self.finish_declarator(&mut declarator, specifiers);
            let has_body =
                self.text() == "{" || declarator.has_name_list && self.starts_declaration(0);
            if may_define && declarator.is_function && has_body {
                return self.function_definition(context, specifiers, &declarator);
            }
            if self.text() == "=" && specifiers.is_typedef {
                return Err(self.fail("a typedef cannot have an initializer"));
            }
            if self.copy_if("=") {
                self.initializer()?;
            }
            if !self.copy_if(",") {
                return self.semicolon();
            }
            may_define = false;
        }
    }

    fn function_definition(
        &mut self,
        context: Context,
        specifiers: Specifiers,
        declarator: &Declarator<'a>,
    ) -> Parsed {
        self.scoped(|this| {
            for name in &declarator.hidden_types {
                this.scopes.declare(name, false);
            }
            while this.starts_declaration(0) {
                this.declaration(Context::OldStyle, Vec::new())?;
                while this.skip_if(";") {}
            }
            this.block()
        })?;
        if context == Context::Block {
            let first = self.out.unit[specifiers.mark].number;
            self.out
                .functions
                .extend(self.out.unit.drain(specifiers.mark..));
            let place = self.emit_at(";", self.out.tables.tokens[first as usize].0);
            self.out.function_places.push(place);
        }
        Ok(())
    }

    pub(super) fn specifiers(
        &mut self,
        context: Context,
        mut attributes: Attributes<'a>,
    ) -> Parsed<Specifiers> {
        let mut specifiers = Specifiers {
            mark: self.mark(),
            is_typedef: false,
            kind: None,
        };
        let mut seen = Seen::Nothing;
        let mut auto = None;
        if context == Context::TypeOf || context == Context::For && self.starts_type_name(0) {
            // Without it lang-c takes a typedef name here for a variable.
            self.emit("__attribute__ (( ))");
        }
        loop {
            match (self.class_at(0), self.text()) {
                _ if self.starts_attribute(0) => {
                    self.attribute_group(seen != Seen::Nothing, &mut attributes)?
                }
                (_, "_Alignas") => attributes.push(self.alignment_specifier()?),
                (Class::Storage, "constexpr")
                    if matches!(
                        context,
                        Context::File | Context::Block | Context::For | Context::Literal
                    ) =>
                {
                    attributes.push(self.keyword_attribute("_Constexpr"));
                }
                (_, "static") if context == Context::Literal => {
                    attributes.push(self.keyword_attribute("_Static"))
                }
                (_, "register") if context == Context::Literal => _ = self.skip(),
                (Class::Storage, text) => {
                    let is_misplaced = match context {
                        Context::Member
                        | Context::TypeName
                        | Context::TypeOf
                        | Context::Literal => true,
                        _ if text == "constexpr" => true,
                        _ => {
                            text == "typedef"
                                && (specifiers.is_typedef || context == Context::Parameter)
                        }
                    };
                    if is_misplaced {
                        return Err(self.fail(format!("'{text}' is not allowed here")));
                    }
                    specifiers.is_typedef |= text == "typedef";
                    auto = auto.or((text == "auto").then(|| self.mark()));
                    self.copy();
                }
                (Class::Qualifier, text) if text != "_Atomic" || self.text_at(1) != "(" => {
                    self.copy();
                }
                (Class::Identifier, _) if self.is_kind_specifier() => {
                    self.kind_specifier(&mut specifiers.kind)?;
                }
                (Class::Identifier, _) if seen != Seen::Nothing => break,
                (Class::Identifier, _) if self.is_typedef_name(0) => seen = self.typedef_name(),
                (Class::Identifier, name) if self.is_unknown_type(false) => {
                    self.fail(format!("unknown type name '{name}'"));
                    self.scopes.declare(name, true);
                }
                (Class::Identifier | Class::Other, _) => break,
                _ => seen = self.type_specifier(seen, context)?,
            }
        }
        match (seen, auto.filter(|_| self.is_c23)) {
            (Seen::Nothing, Some(auto)) => self.out.unit[auto].text = AUTO_TYPE,
            (Seen::Nothing, None) => self.implicit_int(context, self.mark() > specifiers.mark)?,
            _ => {}
        }
        self.attach(Place::Specifiers, specifiers.mark, attributes);
        Ok(specifiers)
    }

    fn implicit_int(&mut self, context: Context, has_specifiers: bool) -> Parsed {
        if !has_specifiers && !matches!(context, Context::File | Context::Block) {
            return Err(match self.text() {
                name if self.is_identifier(0) => self.fail(format!("unknown type name '{name}'")),
                _ => self.expected("a type"),
            });
        }
        self.diagnostics.warning(
            self.token().position,
            "implicit-int",
            "the type defaults to 'int'",
        );
        self.emit("int");
        Ok(())
    }

    fn typedef_name(&mut self) -> Seen {
        let words = scopes::expansion(self.text());
        if words.is_empty() {
            self.copy_word("t");
        } else {
            let position = self.skip().position;
            for word in words {
                self.emit_at(word, position);
            }
        }
        Seen::Whole
    }

    fn type_specifier(&mut self, seen: Seen, context: Context) -> Parsed<Seen> {
        let is_arithmetic = self.class_at(0) == Class::Arithmetic;
        let follows_body = self.out.unit.last().is_some_and(|last| last.text == "}");
        if seen == Seen::Whole && follows_body {
            return Err(self.missing(";"));
        }
        if seen == Seen::Whole || seen == Seen::Arithmetic && !is_arithmetic {
            let message = format!(
                "'{}' cannot be combined with the type before it",
                self.text()
            );
            return Err(self.fail(message));
        }
        match self.text() {
            "struct" | "union" | "enum" => self.tagged_type(context)?,
            "_Atomic" | "__typeof" | "__typeof_unqual__" => self.parenthesised_specifier()?,
            "_BitInt" => return Err(self.fail("'_BitInt' is not supported")),
            "_Imaginary" => return Err(self.fail("imaginary types are not supported")),
            "_Decimal32" | "_Decimal64" | "_Decimal128" => {
                return Err(self.fail("decimal floating types are not supported"));
            }
            text => {
                self.replace(match text {
                    "__int128" => INT128,
                    "__auto_type" => AUTO_TYPE,
                    _ => text,
                });
            }
        }
        Ok(if is_arithmetic {
            Seen::Arithmetic
        } else {
            Seen::Whole
        })
    }

    /// `_Atomic(T)`, `typeof(T)` or `typeof(e)`.
    fn parenthesised_specifier(&mut self) -> Parsed {
        let is_atomic = self.text() == "_Atomic";
        if self.text() == "__typeof_unqual__" {
            let keyword = self.replace("__typeof");
            self.out.tables.variants.insert(keyword);
        } else {
            self.copy();
        }
        self.copy_expected("(")?;
        if is_atomic {
            self.type_name()?;
        } else if self.starts_type_name(0) {
            self.type_name_in(Context::TypeOf)?;
        } else {
            self.expression()?;
        }
        self.copy_expected(")")
    }

    fn tagged_type(&mut self, context: Context) -> Parsed {
        let (mark, is_enum) = (self.mark(), self.text() == "enum");
        let keyword = self.copy();
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        // The colon of a bit-field or of a generic association is followed by an expression.
        let has_type = |this: &Self| is_enum && this.text() == ":" && this.starts_type_name(1);
        let has_tag = self.text() != "{" && !has_type(self);
        if has_tag {
            self.copy_name("a tag or '{'")?;
        }
        if has_type(self) {
            let mut underlying = self.keyword_attribute(":");
            underlying
                .arguments
                .push(self.detach(Self::type_as_expression)?);
            attributes.push(underlying);
            if self.text() != "{" && !(has_tag && self.text() == ";") {
                return Err(self.missing("{"));
            }
        }
        if self.text() == "{" {
            if is_enum {
                self.enumerators()?;
            } else {
                self.members(context)?;
            }
            let packing = self.pragmas.at(self.at - 1).packing;
            self.out
                .tables
                .packings
                .extend(packing.map(|bytes| (keyword, bytes)));
            // What follows in `[[...]]` is not about the definition.
            while self.text() == "__attribute__" {
                self.attribute_group(false, &mut attributes)?;
            }
        }
        self.attach(Place::Tag, mark, attributes);
        Ok(())
    }

    fn members(&mut self, context: Context) -> Parsed {
        self.nested(|this| {
            this.depth.types += 1;
            this.depth.records_in_parameters += usize::from(context == Context::Parameter);
            if this.depth.records_in_parameters > limits::RECORDS_IN_PARAMETERS {
                let limit = limits::RECORDS_IN_PARAMETERS;
                let message =
                    format!("structures in parameter lists are nested more than {limit} deep");
                return Err(this.too_much(message));
            }
            this.braced_items(Self::member)
        })
    }

    fn member(&mut self) -> Parsed {
        match self.text() {
            ";" => return self.skip_expected(";"),
            "_Static_assert" => return self.static_assertion(),
            _ => {}
        }
        let specifiers = self.specifiers(Context::Member, Vec::new())?;
        let mut has_more = !matches!(self.text(), ";" | "}");
        while has_more {
            let mut declarator = match self.text() {
                ":" => Declarator::absent(self.mark()),
                _ => self.declarator(Naming::Member, specifiers)?,
            };
            if self.copy_if(":") {
                self.constant_expression()?;
            }
            self.attributes(&mut declarator.attributes)?;
            self.finish_declarator(&mut declarator, specifiers);
            has_more = self.copy_if(",");
        }
        if self.text() == "}" {
            let message = "no ';' at the end of the last member";
            self.diagnostics
                .warning(self.token().position, "pedantic", message);
            self.emit(";");
            return Ok(());
        }
        self.semicolon()
    }

    fn enumerators(&mut self) -> Parsed {
        self.copy();
        loop {
            let (mark, name) = (self.mark(), self.text());
            self.copy_name("an enumerator")?;
            let mut attributes = Vec::new();
            self.attributes(&mut attributes)?;
            self.attach(Place::Enumerator, mark, attributes);
            if self.copy_if("=") {
                self.constant_expression()?;
            }
            self.scopes.declare(name, false);
            if !self.copy_if(",") || self.text() == "}" {
                return self.copy_expected("}");
            }
        }
    }
}
