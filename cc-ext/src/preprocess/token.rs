//! Preprocessing tokens.

use crate::diagnostics::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An identifier or a keyword.
    Name,
    Number,
    Character,
    String,
    Punctuator,
    /// A character that starts no token, or a quotation that its line does not close.
    Stray,
    /// A `#` that starts a line. Only `-dD` puts one in the output, with the whole line as its text.
    Directive,
    /// A whole pragma that is for a later stage; the text lacks the word `pragma`.
    Pragma,
    /// The start of a file.
    EnterFile,
    /// The return to an including file, at the line after the `#include`.
    ResumeFile,
    /// The end of a file, of a directive's line, or of a macro's argument.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub position: Position,
    pub kind: Kind,
    pub follows_space: bool,
    pub starts_line: bool,
    pub marks: Marks,
}

/// What only the preprocessor asks of a token. They share a byte, which keeps a token at 24.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks(u8);

impl Marks {
    /// The name was met within its own macro's expansion, and is never replaced (C11 6.10.3.4).
    pub(super) const PAINTED: Self = Self(1);
    /// A blank was written before the token itself, and not before a macro or parameter that it
    /// stands for.
    pub(super) const OWN_SPACE: Self = Self(2);

    pub(super) fn has(self, mark: Self) -> bool {
        self.0 & mark.0 != 0
    }

    pub(super) fn with(self, mark: Self, is_on: bool) -> Self {
        Self(self.0 & !mark.0 | if is_on { mark.0 } else { 0 })
    }
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, position: Position) -> Self {
        Self {
            text,
            position,
            kind,
            follows_space: false,
            starts_line: false,
            marks: Marks::default(),
        }
    }

    /// Another token in the place of this one.
    pub fn replaced(self, kind: Kind, text: &'a str) -> Self {
        Self {
            kind,
            text,
            marks: self.marks.with(Marks::PAINTED, false),
            ..self
        }
    }

    pub fn is_hash(&self) -> bool {
        matches!(self.text, "#" | "%:")
    }

    pub fn is_paste(&self) -> bool {
        matches!(self.text, "##" | "%:%:")
    }
}

/// The tokens' spellings, with one space wherever the source had any.
pub(super) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}

/// The header name that `tokens` make. How they are joined is left to the compiler (C11 6.10.2p4),
/// and GCC keeps only the blanks that were written directly before a token of the name.
pub(super) fn spell_header(tokens: &[Token]) -> String {
    let respaced = |(index, token): (usize, &Token<'_>)| {
        let is_close = index + 1 == tokens.len() && token.text == ">";
        let has_space = index > 0 && !is_close && token.marks.has(Marks::OWN_SPACE);
        [if has_space { " " } else { "" }, token.text].concat()
    };
    tokens.iter().enumerate().map(respaced).collect()
}

/// Takes a group in parentheses off the front of `rest`, if one is there, and gives its inside.
pub(super) fn parenthesised<'t, 'a>(rest: &mut &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let mut depth = 0;
    let close = rest.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth <= 0
    });
    let group = rest.split_off(..=close.filter(|&close| close > 0)?)?;
    Some(&group[1..group.len() - 1])
}
