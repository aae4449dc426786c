//! Attributes, `_Alignas` and asm labels, which all leave the text for the side tables.

use super::super::Place;
use super::super::keywords::attribute_name;
use super::{Parsed, Part, Rewriter};
use crate::diagnostics::Position;
use crate::preprocess::{Kind, standard_attribute_date};

/// An attribute whose arguments are yet to be parsed.
pub(in crate::syntax) struct WrittenAttribute<'a> {
    pub name: &'a str,
    pub position: Position,
    pub arguments: Vec<Part>,
}

pub(super) type Attributes<'a> = Vec<WrittenAttribute<'a>>;

impl<'a> Rewriter<'a, '_> {
    pub(super) fn starts_attribute(&self, ahead: usize) -> bool {
        match self.text_at(ahead) {
            "[" => self.text_at(ahead + 1) == "[",
            text => text == "__attribute__",
        }
    }

    /// Reads any number of `__attribute__((...))` and `[[...]]`.
    pub(super) fn attributes(&mut self, found: &mut Attributes<'a>) -> Parsed {
        while self.starts_attribute(0) {
            self.attribute_group(false, found)?;
        }
        Ok(())
    }

    /// Reads one of them. After a type, `[[...]]` is about that use of it, which cannot be packed.
    pub(super) fn attribute_group(
        &mut self,
        follows_type: bool,
        found: &mut Attributes<'a>,
    ) -> Parsed {
        let is_standard = !self.skip_if("__attribute__");
        let (open, close) = if is_standard { ("[", "]") } else { ("(", ")") };
        self.skip_expected(open)?;
        self.skip_expected(open)?;
        loop {
            if is_standard && self.starts_foreign_attribute() {
                self.skip_foreign_attribute()?;
            } else if self.token().kind == Kind::Name {
                let attribute = self.attribute()?;
                if is_standard && follows_type && attribute.name == "packed" {
                    let message = "attribute 'packed' ignored after a type";
                    (self.diagnostics).warning(attribute.position, "attributes", message);
                } else {
                    found.push(attribute);
                }
            }
            if !self.skip_if(",") {
                break;
            }
        }
        self.skip_expected(close)?;
        self.skip_expected(close)
    }

    fn has_prefix(&self) -> bool {
        [self.text_at(1), self.text_at(2)] == [":", ":"]
    }

    /// Whether it is one that GCC ignores between `[[` and `]]`.
    fn starts_foreign_attribute(&self) -> bool {
        let is_known = match attribute_name(self.text()) {
            name if !self.has_prefix() => standard_attribute_date(name) != 0,
            "clang" | "_Clang" => {
                matches!(attribute_name(self.text_at(3)), "musttail" | "fallthrough")
            }
            prefix => prefix == "gnu",
        };
        self.token().kind == Kind::Name && !is_known
    }

    /// Another compiler's attribute may have any balanced tokens for arguments (C23 6.7.13.2).
    fn skip_foreign_attribute(&mut self) -> Parsed {
        let (position, tokens) = (self.token().position, if self.has_prefix() { 4 } else { 1 });
        let name = String::from_iter((0..tokens).map(|_| self.skip().text));
        let message = format!("unknown attribute '{name}' ignored");
        self.diagnostics.warning(position, "attributes", message);
        let mut depth = usize::from(self.skip_if("("));
        while depth > 0 {
            if self.token().kind == Kind::End {
                return Err(self.missing(")"));
            }
            depth = depth + usize::from(self.text() == "(") - usize::from(self.text() == ")");
            self.skip();
        }
        Ok(())
    }

    fn attribute(&mut self) -> Parsed<WrittenAttribute<'a>> {
        if self.has_prefix() {
            self.at += 3;
        }
        let name = self.skip();
        let mut arguments = Vec::new();
        if self.skip_if("(") && !self.skip_if(")") {
            loop {
                arguments.push(self.detach(Self::attribute_argument)?);
                if !self.skip_if(",") {
                    break;
                }
            }
            self.skip_expected(")")?;
        }
        Ok(WrittenAttribute {
            name: attribute_name(name.text),
            position: name.position,
            arguments,
        })
    }

    fn attribute_argument(&mut self) -> Parsed {
        if self.token().kind == Kind::Name && matches!(self.text_at(1), "," | ")") {
            self.copy_word("x");
            return Ok(());
        }
        self.assignment_expression()
    }

    pub(super) fn alignment_specifier(&mut self) -> Parsed<WrittenAttribute<'a>> {
        self.pseudo_attribute("_Alignas", |this| {
            if this.starts_type_name(0) {
                this.type_as_expression()
            } else {
                this.constant_expression()
            }
        })
    }

    /// Reads the attributes and the asm label that may follow a declarator.
    pub(super) fn trailing_attributes(&mut self, found: &mut Attributes<'a>) -> Parsed {
        self.attributes(found)?;
        if self.text() == "__asm__" {
            found.push(self.pseudo_attribute("asm", |this| this.copy_literal(Kind::String))?);
        }
        self.attributes(found)
    }

    /// Takes the current token, which lang-c would not understand, as an attribute.
    pub(super) fn keyword_attribute(&mut self, name: &'a str) -> WrittenAttribute<'a> {
        WrittenAttribute {
            name,
            position: self.skip().position,
            arguments: Vec::new(),
        }
    }

    fn pseudo_attribute(
        &mut self,
        name: &'a str,
        argument: fn(&mut Self) -> Parsed,
    ) -> Parsed<WrittenAttribute<'a>> {
        let mut attribute = self.keyword_attribute(name);
        self.skip_expected("(")?;
        attribute.arguments.push(self.detach(argument)?);
        self.skip_expected(")")?;
        Ok(attribute)
    }

    /// Attaches `attributes` to the node that was emitted from `mark` on.
    pub(super) fn attach(&mut self, place: Place, mark: usize, attributes: Attributes<'a>) {
        let key = (place, self.out.unit[mark].number);
        self.out
            .attributes
            .extend(attributes.into_iter().map(|attribute| (key, attribute)));
    }
}
