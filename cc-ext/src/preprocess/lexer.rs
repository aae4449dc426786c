//! Translation phase 3: text becomes preprocessing tokens (C11 6.4).
//!
//! The lexer reports nothing, because skipped groups may hold any text. What is malformed becomes
//! a [`Kind::Stray`] token, which is an error only if it reaches the parser.

use super::source::{Cleaned, raw_byte};
use super::token::{Kind, Marks, Token};
use crate::diagnostics::Position;
use crate::options::Options;

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The anchors not yet passed, and the last one that was.
    anchors: &'a [(usize, usize)],
    anchor: (usize, usize),
    start: Position,
    at_line_start: bool,
    /// Whether `1'000` and `u8'a'` are single tokens.
    is_c23: bool,
    /// Where a comment starts that the file does not close.
    pub(super) open_comment: Option<Position>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: Cleaned<'a>, start: Position) -> Self {
        Self {
            anchors: source.anchors,
            start,
            at_line_start: true,
            ..Self::fragment(source.text)
        }
    }

    /// A lexer for text that is part of no file.
    pub fn fragment(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            anchors: &[],
            anchor: (0, 0),
            start: Position::NONE,
            at_line_start: false,
            is_c23: false,
            open_comment: None,
        }
    }

    pub(super) fn in_dialect(self, options: &Options) -> Self {
        Self {
            is_c23: options.is_c23(),
            ..self
        }
    }

    /// The next token, on whichever line.
    pub(super) fn next_token(&mut self) -> Token<'a> {
        let mut follows_space = self.skip_space();
        while self.byte(self.at) == b'\n' {
            self.at += 1;
            self.at_line_start = true;
            follows_space = true;
            self.skip_space();
        }
        self.token(follows_space)
    }

    /// The next token, unless the line ends first.
    pub(super) fn next_in_line(&mut self) -> Option<Token<'a>> {
        let follows_space = self.skip_space();
        (self.at < self.text.len() && self.byte(self.at) != b'\n')
            .then(|| self.token(follows_space))
    }

    pub fn rest_of_line(&mut self) -> Vec<Token<'a>> {
        std::iter::from_fn(|| self.next_in_line()).collect()
    }

    /// Reads a `<header name>` or `"header name"`, in which nothing is a comment or an escape.
    pub(super) fn header_name(&mut self) -> Option<Token<'a>> {
        self.skip_space();
        let close = match self.byte(self.at) {
            b'<' => '>',
            b'"' => '"',
            _ => return None,
        };
        let rest = &self.text[self.at..];
        let name = &rest[..rest[1..].find([close, '\n'])? + 2];
        name.ends_with(close).then(|| {
            let token = Token::new(Kind::String, name, self.position());
            self.at += name.len();
            token
        })
    }

    /// The position of the next unread byte.
    pub(super) fn position(&mut self) -> Position {
        while let [next, rest @ ..] = self.anchors
            && next.0 <= self.at
        {
            (self.anchor, self.anchors) = (*next, rest);
        }
        self.start.advanced(self.anchor.1 + self.at - self.anchor.0)
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// Skips blanks and comments up to the end of the line, and says whether there were any.
    fn skip_space(&mut self) -> bool {
        let start = self.at;
        while self.at < self.text.len() {
            match (self.byte(self.at), self.byte(self.at + 1)) {
                (b' ' | b'\t' | b'\r' | 0x0B | 0x0C | 0, _) => self.at += 1,
                (b'/', b'/') => self.at = self.line_end(),
                (b'/', b'*') => self.skip_comment(),
                _ => break,
            }
        }
        self.at > start
    }

    fn skip_comment(&mut self) {
        let mut from = self.at + 2;
        while let Some(slash) = self.text[from..].find('/') {
            from += slash + 1;
            if slash > 0 && self.byte(from - 2) == b'*' {
                self.at = from;
                return;
            }
        }
        self.open_comment = Some(self.position());
        self.at = self.text.len();
    }

    fn line_end(&self) -> usize {
        self.text[self.at..]
            .find('\n')
            .map_or(self.text.len(), |length| self.at + length)
    }

    fn token(&mut self, follows_space: bool) -> Token<'a> {
        let position = self.position();
        let (kind, end) = self.measure();
        let starts_line = std::mem::take(&mut self.at_line_start);
        let text = &self.text[self.at..end];
        let mut token = Token {
            follows_space,
            starts_line,
            marks: Marks::default().with(Marks::OWN_SPACE, follows_space),
            ..Token::new(kind, text, position)
        };
        self.at = end;
        if starts_line && token.is_hash() {
            token.kind = Kind::Directive;
        }
        token
    }

    /// The kind and the end of the token that starts here.
    fn measure(&self) -> (Kind, usize) {
        let rest = &self.text.as_bytes()[self.at..];
        match rest {
            [] => (Kind::End, self.at),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, self.number_end()),
            [b'"' | b'\'', ..] => self.quotation(self.at),
            [b'L' | b'u' | b'U', b'"' | b'\'', ..] => self.quotation(self.at + 1),
            [b'u', b'8', b'"', ..] => self.quotation(self.at + 2),
            [b'u', b'8', b'\'', ..] if self.is_c23 => self.quotation(self.at + 2),
            _ => match (self.name_end(self.at), punctuator_length(rest)) {
                (end, _) if end > self.at => (Kind::Name, end),
                (_, 0) => (Kind::Stray, self.text.ceil_char_boundary(self.at + 1)),
                (_, length) => (Kind::Punctuator, self.at + length),
            },
        }
    }

    fn name_end(&self, mut at: usize) -> usize {
        loop {
            at += match self.byte(at) {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => 1,
                b'\\' => match universal_character(&self.text[at..]) {
                    Some((_, length)) => length,
                    None => return at,
                },
                0x80.. => match self.text[at..].chars().next() {
                    Some(c) if is_extended_letter(c) => c.len_utf8(),
                    _ => return at,
                },
                _ => return at,
            };
        }
    }

    fn number_end(&self) -> usize {
        let mut at = self.at;
        loop {
            at = self.name_end(at);
            match self.byte(at) {
                b'.' => at += 1,
                b'\'' if self.is_c23 && self.name_end(at + 1) > at + 1 => at += 1,
                b'+' | b'-' if matches!(self.byte(at - 1), b'e' | b'E' | b'p' | b'P') => at += 1,
                _ => return at,
            }
        }
    }

    fn quotation(&self, open: usize) -> (Kind, usize) {
        let quote = self.byte(open);
        let mut at = open + 1;
        while at < self.text.len() && self.byte(at) != b'\n' {
            match self.byte(at) {
                b'"' if quote == b'"' => return (Kind::String, at + 1),
                b'\'' if quote == b'\'' => return (Kind::Character, at + 1),
                b'\\' => at += 2,
                _ => at += 1,
            }
        }
        (Kind::Stray, self.line_end())
    }
}

/// Spaces and typographic quotes, pasted from a document, are better reported than made names of.
fn is_extended_letter(character: char) -> bool {
    let is_punctuation = matches!(character, '\u{2010}'..='\u{2029}' | '\u{2212}' | '\u{FEFF}');
    !is_punctuation && !character.is_whitespace() && raw_byte(character).is_none()
}

/// The character and the length of the `\uXXXX` or `\UXXXXXXXX` that starts `text`.
pub(super) fn universal_character(text: &str) -> Option<(char, usize)> {
    let length = match text.as_bytes() {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => return None,
    };
    let digits = text
        .get(2..length)
        .filter(|d| d.bytes().all(|b| b.is_ascii_hexdigit()))?;
    Some((
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)?,
        length,
    ))
}

/// The length of the longest punctuator that starts `text`, or 0.
pub(super) fn punctuator_length(text: &[u8]) -> usize {
    match text {
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>' | b'-', ..]
        | [b'+', b'+', ..]
        | [b'<', b'<' | b':' | b'%', ..]
        | [b'>' | b':', b'>', ..]
        | [b'%', b'>' | b':', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..]
        | [b'#', b'#', ..] => 2,
        [first, b'=', ..] if b"<>=!*/%+-&^|".contains(first) => 2,
        [b'@' | b'`' | b'\\', ..] => 0,
        [first, ..] if first.is_ascii_punctuation() => 1,
        _ => 0,
    }
}
