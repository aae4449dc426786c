//! Macro definitions: reading a `#define` into the form that expansion uses (C11 6.10.3).

use std::cell::Cell;

use super::builtin::Builtin;
use super::token::{Kind, Marks, Token, parenthesised, spell};
use crate::diagnostics::Position;
use crate::limits;

#[derive(Default)]
pub(super) struct Macro<'a> {
    pub position: Position,
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<&'a str>>,
    /// Whether the last parameter takes all remaining arguments.
    pub is_variadic: bool,
    pub body: Vec<Part<'a>>,
    /// The body as it was written.
    tokens: Vec<Token<'a>>,
    /// Set for a macro whose value the preprocessor works out.
    pub builtin: Option<Builtin>,
    /// Whether the macro's expansion is being rescanned.
    pub is_active: Cell<bool>,
}

/// One operand of a macro's body.
pub(super) struct Part<'a> {
    pub token: Token<'a>,
    pub role: Role<'a>,
    /// Whether `#` stands before it.
    pub is_stringified: bool,
    /// Whether `##` stands after it.
    pub pastes: bool,
}

pub(super) enum Role<'a> {
    Verbatim,
    Parameter(usize),
    /// `__VA_OPT__(...)`
    Optional(Vec<Part<'a>>),
}

/// A malformed definition: where, and why.
pub(super) type Malformed = (Position, String);

impl<'a> Macro<'a> {
    pub fn computed(builtin: Builtin) -> Self {
        Self {
            builtin: Some(builtin),
            ..Self::default()
        }
    }

    /// Reads the tokens that follow the `name` in a `#define`.
    pub fn parse(name: Token<'a>, mut tokens: Vec<Token<'a>>) -> Result<Self, Malformed> {
        let mut definition = Self {
            position: name.position,
            ..Self::default()
        };
        if tokens
            .first()
            .is_some_and(|open| open.text == "(" && !open.follows_space)
        {
            let close = tokens.iter().position(|token| token.text == ")");
            let close =
                close.ok_or_else(|| malformed(&tokens[0], "the parameter list lacks ')'"))?;
            definition.read_parameters(&tokens[..=close])?;
            tokens.drain(..=close);
        }
        if let Some(first) = tokens.first_mut() {
            first.marks = first.marks.with(Marks::OWN_SPACE, false);
        }
        definition.body = definition.parts(&tokens, false)?;
        definition.tokens = tokens;
        Ok(definition)
    }

    /// What follows the name in a `#define` of this macro, with its spacing made uniform.
    pub fn spelling(&self) -> String {
        let parameters = self.parameters.as_ref().map_or(String::new(), |names| {
            let names = names.join(",");
            if self.is_variadic {
                format!("({}...)", names.trim_end_matches("__VA_ARGS__"))
            } else {
                format!("({names})")
            }
        });
        format!("{parameters} {}", spell(&self.tokens))
    }

    /// Reads a parameter list, given with its parentheses.
    fn read_parameters(&mut self, list: &[Token<'a>]) -> Result<(), Malformed> {
        let mut names = Vec::new();
        let groups = list[1..].split_inclusive(|token| token.text == ",");
        for group in groups.filter(|_| list.len() > 2) {
            let name = match group {
                [dots, close] if dots.text == "..." && close.text == ")" => {
                    self.is_variadic = true;
                    "__VA_ARGS__"
                }
                [name, dots, close]
                    if name.kind == Kind::Name && dots.text == "..." && close.text == ")" =>
                {
                    self.is_variadic = true;
                    name.text
                }
                [name, _] if name.kind == Kind::Name => name.text,
                _ => {
                    return Err(malformed(
                        &group[0],
                        "expected a parameter name, then ',' or ')'",
                    ));
                }
            };
            if names.len() == limits::MACRO_PARAMETERS {
                let message = format!("a macro has more than {} parameters", names.len());
                return Err(malformed(&group[0], &message));
            }
            if names.contains(&name) {
                return Err(malformed(
                    &group[0],
                    &format!("duplicate macro parameter '{name}'"),
                ));
            }
            names.push(name);
        }
        self.parameters = Some(names);
        Ok(())
    }

    fn parts(&self, mut rest: &[Token<'a>], in_option: bool) -> Result<Vec<Part<'a>>, Malformed> {
        let mut parts: Vec<Part> = Vec::with_capacity(rest.len());
        while let Some(&first) = rest.split_off_first() {
            if first.is_paste() {
                match parts.last_mut() {
                    Some(left) if !rest.is_empty() => left.pastes = true,
                    _ => return Err(malformed(&first, "'##' needs an operand on each side")),
                }
                continue;
            }
            let is_stringified = first.is_hash() && self.parameters.is_some();
            let operand = if is_stringified {
                rest.split_off_first()
            } else {
                None
            };
            let role = self.role(operand.unwrap_or(&first), &mut rest, in_option)?;
            if is_stringified && matches!(role, Role::Verbatim) {
                return Err(malformed(
                    &first,
                    "'#' is not followed by a macro parameter",
                ));
            }
            parts.push(Part {
                token: first,
                role,
                is_stringified,
                pastes: false,
            });
        }
        Ok(parts)
    }

    fn role(
        &self,
        token: &Token<'a>,
        rest: &mut &[Token<'a>],
        in_option: bool,
    ) -> Result<Role<'a>, Malformed> {
        if !(self.is_variadic && token.text == "__VA_OPT__") {
            let index = self
                .parameters
                .iter()
                .flatten()
                .position(|&name| name == token.text);
            return Ok(index.map_or(Role::Verbatim, Role::Parameter));
        }
        if in_option {
            return Err(malformed(token, "'__VA_OPT__' may not be nested"));
        }
        let inside = parenthesised(rest)
            .ok_or_else(|| malformed(token, "'__VA_OPT__' needs parentheses"))?;
        let parts = self.parts(inside, true)?;
        Ok(Role::Optional(parts))
    }
}

fn malformed(token: &Token, message: &str) -> Malformed {
    (token.position, message.to_owned())
}
