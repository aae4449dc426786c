//! The macros whose values the preprocessor works out, and the operators of `#if` that ask it things.

use std::rc::Rc;

use super::literal::escaped;
use super::macros::Macro;
use super::token::{Kind, Token};
use super::{Fatal, Preprocessor};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    HasAttribute,
    HasStandardAttribute,
    HasFunction,
}

pub(super) fn macros<'a>() -> impl Iterator<Item = (&'a str, Rc<Macro<'a>>)> {
    [
        ("__FILE__", Builtin::File),
        ("__FILE_NAME__", Builtin::FileName),
        ("__BASE_FILE__", Builtin::BaseFile),
        ("__LINE__", Builtin::Line),
        ("__COUNTER__", Builtin::Counter),
        ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
        ("__has_include", Builtin::HasInclude),
        ("__has_include_next", Builtin::HasIncludeNext),
        ("__has_attribute", Builtin::HasAttribute),
        ("__has_c_attribute", Builtin::HasStandardAttribute),
        ("__has_embed", Builtin::HasEmbed),
        ("__has_builtin", Builtin::HasFunction),
    ]
    .into_iter()
    .map(|(name, builtin)| (name, Rc::new(Macro::computed(builtin))))
}

impl<'a> Preprocessor<'a, '_> {
    /// The value of `defined NAME` or `defined(NAME)`.
    pub(super) fn defined(&mut self, operator: Token<'a>) -> Token<'a> {
        let open = self.next_if(|token| token.text == "(");
        let name = self.next_if(|token| token.kind == Kind::Name);
        if name.is_none() || open.is_some() && self.next_if(|token| token.text == ")").is_none() {
            let message = "expected 'defined NAME' or 'defined(NAME)'";
            self.diagnostics.error(operator.position, message);
        }
        truth(
            operator,
            name.is_some_and(|name| self.macros.contains_key(name.text)),
        )
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        name: Token<'a>,
    ) -> Result<Token<'a>, Fatal> {
        let location = self.diagnostics.sources.location(name.position);
        let (file, line) = location.map_or(("", 0), |at| (at.file, at.line));
        let string = |text: &str| (Kind::String, format!("\"{}\"", escaped(text)));
        let (kind, text) = match builtin {
            Builtin::File => string(&self.options.macro_paths.apply(file)),
            Builtin::FileName => string(file.rsplit('/').next().unwrap_or(file)),
            Builtin::BaseFile => string(&self.options.macro_paths.apply(&self.files[0].name())),
            Builtin::Line => (Kind::Number, line.to_string()),
            Builtin::IncludeLevel => (Kind::Number, (self.files.len() - 1).to_string()),
            Builtin::Counter => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            _ => (Kind::Number, self.query(builtin, name)?.to_string()),
        };
        Ok(name.replaced(kind, self.spelled(&text)?))
    }

    /// Answers `__has_include(...)` and its kin.
    fn query(&mut self, builtin: Builtin, name: Token<'a>) -> Result<u32, Fatal> {
        if self.next_if(|token| token.text == "(").is_none() {
            self.diagnostics
                .error(name.position, format!("expected '(' after '{}'", name.text));
            return Ok(0);
        }
        let mut operand = self.arguments(name, 1)?.concat();
        if operand
            .first()
            .is_some_and(|first| first.kind == Kind::Name)
        {
            operand = self.expand_all(&operand)?;
        }
        let holds = match (builtin, &operand[..]) {
            (Builtin::HasEmbed, _) => return self.has_resource(name, &operand),
            (Builtin::HasStandardAttribute, [word]) => {
                return Ok(standard_attribute_date(word.text));
            }
            (Builtin::HasInclude | Builtin::HasIncludeNext, _) => {
                self.has_header(name, &operand, builtin == Builtin::HasIncludeNext)?
            }
            (Builtin::HasFunction, [word]) => (self.vocabulary.has_builtin)(word.text),
            (Builtin::HasAttribute | Builtin::HasStandardAttribute, [.., word]) => {
                (self.vocabulary.has_attribute)(word.text)
            }
            _ => {
                self.diagnostics
                    .error(name.position, format!("'{}' takes one name", name.text));
                false
            }
        };
        Ok(holds.into())
    }
}

/// When an attribute that needs no `gnu::` entered the standard (C23 6.7.13), or else zero.
pub(crate) fn standard_attribute_date(name: &str) -> u32 {
    match name.trim_matches('_') {
        "deprecated" => 201904,
        "fallthrough" => 201910,
        "nodiscard" => 202003,
        "maybe_unused" => 202106,
        "noreturn" | "Noreturn" => 202202,
        "reproducible" | "unsequenced" => 202207,
        _ => 0,
    }
}

fn truth(place: Token, value: bool) -> Token {
    place.replaced(Kind::Number, if value { "1" } else { "0" })
}
