//! The lexical syntax of R7RS section 7.1.1, with that of R6RS and `#!` lines.
//!
//! A bad token is consumed whole, so that reading can go on after it. Nothing is taken from the
//! port beyond a token's last character.

use crate::heap::NumericType;
use crate::port::{InputPort, PortError};
use crate::room;

/// A line and a column.
pub(super) type Place = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    /// Holds the bracket that will close it.
    List(char),
    Vector,
    Bytevector,
    NumericVector(NumericType),
    Close(char),
    Dot,
    /// `'`, `` ` ``, `,` or `,@`, perhaps after `#`, with the name that it stands for.
    Abbreviation(&'static str),
    DatumComment,
    Label(u64),
    Reference(u64),
    /// The line `#lang sicp`, which stands for an import.
    Sicp,
    Boolean(bool),
    Char(char),
    /// This and the next two leave their characters in [`Lexer::text`].
    String,
    /// A symbol between vertical lines.
    Symbol,
    /// A number or a symbol.
    Word,
    /// Stands for a token whose fault is in [`Lexer::fault`].
    Bad,
    End,
}

pub(super) struct Lexer<'a> {
    pub(super) port: &'a mut InputPort,
    /// Receives every character that is consumed.
    pub(super) transcript: Option<&'a mut String>,
    pub(super) text: String,
    /// Where the latest token starts.
    pub(super) start: Place,
    /// The first fault found.
    pub(super) fault: Option<(Place, String)>,
    /// Whether `#!r6rs` has been passed.
    pub(super) is_r6rs: bool,
}

#[inline]
fn is_punctuation(c: char) -> bool {
    matches!(c, '(' | ')' | '[' | ']' | '"' | ';' | '|')
}

#[inline]
fn is_delimiter(c: char) -> bool {
    is_punctuation(c) || is_blank(c)
}

/// A byte order mark in the middle of a text is what joining two files leaves behind.
#[inline]
fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

impl<'a> Lexer<'a> {
    pub(super) fn new(port: &'a mut InputPort) -> Self {
        Lexer {
            port,
            transcript: None,
            text: String::with_capacity(32),
            start: (0, 0),
            fault: None,
            is_r6rs: false,
        }
    }

    pub(super) fn report(&mut self, place: Place, message: impl Into<String>) -> Token {
        self.fault.get_or_insert_with(|| (place, message.into()));
        Token::Bad
    }

    fn bad(&mut self, message: impl Into<String>) -> Token {
        self.report(self.start, message)
    }

    #[inline]
    fn peek(&mut self) -> Result<Option<char>, PortError> {
        if let Some(c) = self.port.peek_ascii() {
            return Ok(Some(c));
        }
        match self.port.peek_char() {
            Err(PortError::InvalidText { .. }) => Ok(Some(char::REPLACEMENT_CHARACTER)),
            other => other,
        }
    }

    /// The next character. Only a comment may hold bytes that are not UTF-8.
    #[inline]
    fn advance(&mut self, in_comment: bool) -> Result<Option<char>, PortError> {
        if self.transcript.is_none()
            && let Some(c) = self.port.read_ascii()
        {
            return Ok(Some(c));
        }
        self.advance_in_general(in_comment)
    }

    #[inline(never)]
    fn advance_in_general(&mut self, in_comment: bool) -> Result<Option<char>, PortError> {
        let next = match self.port.read_char() {
            Err(PortError::InvalidText { byte, line, column }) => {
                if !in_comment {
                    let message = format!("invalid text (byte #x{byte:02x}): expected UTF-8");
                    self.report((line, column), message);
                }
                Some(char::REPLACEMENT_CHARACTER)
            }
            other => other?,
        };
        if let Some(transcript) = &mut self.transcript {
            transcript.extend(next);
        }
        Ok(next)
    }

    #[inline]
    fn take(&mut self) -> Result<Option<char>, PortError> {
        self.advance(false)
    }

    #[inline]
    fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Result<Option<char>, PortError> {
        match self.peek()? {
            Some(c) if wanted(c) => self.take(),
            _ => Ok(None),
        }
    }

    /// Takes at once what [`InputPort::read_run`] can, and adds it to the text if it is to be kept.
    #[inline(always)]
    fn take_run(&mut self, keep: bool, wanted: impl Fn(u8) -> bool) -> Result<(), PortError> {
        let run = self.port.read_run(usize::MAX, wanted);
        if let Some(transcript) = &mut self.transcript {
            transcript.push_str(run);
        }
        if keep {
            Ok(room::extend(&mut self.text, run)?)
        } else {
            Ok(())
        }
    }

    fn push(&mut self, c: char) -> Result<(), PortError> {
        Ok(room::extend(&mut self.text, c.encode_utf8(&mut [0; 4]))?)
    }

    pub(super) fn next(&mut self) -> Result<Token, PortError> {
        loop {
            self.take_run(false, |byte| byte == b' ' || byte == b'\t')?;
            self.start = self.port.position();
            self.text.clear();
            let Some(c) = self.take()? else {
                return Ok(Token::End);
            };
            return Ok(match c {
                '(' => Token::List(')'),
                '[' => Token::List(']'),
                ')' | ']' => Token::Close(c),
                '\'' => Token::Abbreviation("quote"),
                '`' => Token::Abbreviation("quasiquote"),
                ',' if self.take_if(|c| c == '@')?.is_some() => {
                    Token::Abbreviation("unquote-splicing")
                }
                ',' => Token::Abbreviation("unquote"),
                '"' => self.quoted('"', Token::String)?,
                '|' => self.quoted('|', Token::Symbol)?,
                ';' => {
                    self.skip_line()?;
                    continue;
                }
                '#' => match self.after_hash()? {
                    Some(token) => token,
                    None => continue,
                },
                // Ctrl-Z ends the text files of some old editors.
                c if is_blank(c) || c == '\x1a' => continue,
                c => self.word(c)?,
            });
        }
    }

    fn skip_line(&mut self) -> Result<(), PortError> {
        while self.peek()?.is_some_and(|c| c != '\n' && c != '\r') {
            self.advance(true)?;
            self.take_run(false, |byte| byte != b'\r')?;
        }
        Ok(())
    }

    /// Adds to the text up to the next delimiter.
    fn finish_word(&mut self) -> Result<(), PortError> {
        self.take_word(|_| true)
    }

    /// The same for a boolean or a character, which in R6RS also ends at a `#`.
    fn finish_constant(&mut self) -> Result<(), PortError> {
        self.take_word(|c| c != '#')
    }

    fn take_word(&mut self, wanted: impl Fn(char) -> bool) -> Result<(), PortError> {
        self.take_run(true, |byte| {
            byte.is_ascii_graphic() && !is_punctuation(byte.into()) && wanted(byte.into())
        })?;
        while let Some(c) = self.take_if(|c| !is_delimiter(c) && !c.is_control() && wanted(c))? {
            self.push(c)?;
        }
        Ok(())
    }

    fn word(&mut self, first: char) -> Result<Token, PortError> {
        if first.is_control() {
            let code = u32::from(first);
            let hint = match first {
                '\0' => " (is the file binary, or UTF-16 without a byte order mark?)",
                _ => "",
            };
            return Ok(self.bad(format!("unexpected control character #\\x{code:x}{hint}")));
        }
        self.text.push(first);
        self.finish_word()?;
        if self.text == "." {
            return Ok(Token::Dot);
        }
        self.rest_of_r6rs_word()
    }

    /// Goes on with a word that seems to have ended at the `;` of `a\x20;b` or the `|` of `1.5|53`.
    fn rest_of_r6rs_word(&mut self) -> Result<Token, PortError> {
        let (mut token, mut decoded) = (Token::Word, 0);
        loop {
            match self.peek()? {
                Some(';') => {
                    let escape = self.text[decoded..].rsplit_once("\\x");
                    let Some((before, digits)) = escape.filter(|(_, digits)| is_hex(digits)) else {
                        return Ok(token);
                    };
                    let (length, c) = (decoded + before.len(), from_hex(digits));
                    if c.is_none() {
                        self.bad(format!("there is no character \\x{digits:.40};"));
                    }
                    self.take()?;
                    self.text.truncate(length);
                    self.push(c.unwrap_or_default())?;
                    (token, decoded) = (Token::Symbol, self.text.len());
                }
                Some('|') if token == Token::Word && self.has_mantissa_width() => {
                    self.take()?;
                    self.push('|')?;
                }
                _ => return Ok(token),
            }
            self.finish_word()?;
        }
    }

    fn has_mantissa_width(&self) -> bool {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let unsigned = self.text.trim_start_matches(['+', '-']);
        (unsigned.starts_with(is_numeric) || unsigned.starts_with('#'))
            && self.text.ends_with(is_numeric)
            && self.port.buffered().get(1).is_none_or(u8::is_ascii_digit)
    }

    /// The token that starts with `#`, or nothing for a comment or a directive.
    fn after_hash(&mut self) -> Result<Option<Token>, PortError> {
        let token = match self.take_if(|c| "(;|\\!'`,".contains(c) || c.is_ascii_digit())? {
            Some('(') => Token::Vector,
            Some(';') => Token::DatumComment,
            Some('|') => return self.block_comment(),
            Some('\\') => self.character()?,
            Some('!') => return self.directive(),
            Some('\'') => Token::Abbreviation("syntax"),
            Some('`') => Token::Abbreviation("quasisyntax"),
            Some(',') if self.take_if(|c| c == '@')?.is_some() => {
                Token::Abbreviation("unsyntax-splicing")
            }
            Some(',') => Token::Abbreviation("unsyntax"),
            Some(digit) => self.label(digit)?,
            None => {
                self.text.push('#');
                self.finish_constant()?;
                match self.text.to_ascii_lowercase().as_str() {
                    "#t" | "#true" => Token::Boolean(true),
                    "#f" | "#false" => Token::Boolean(false),
                    "#u8" | "#vu8" if self.take_if(|c| c == '(')?.is_some() => Token::Bytevector,
                    "#lang" => return self.language(),
                    word => match NumericType::named(&word[1..]) {
                        Some(of) if self.take_if(|c| c == '(')?.is_some() => {
                            Token::NumericVector(of)
                        }
                        _ => {
                            // A number may have a second prefix.
                            self.finish_word()?;
                            self.rest_of_r6rs_word()?
                        }
                    },
                }
            }
        };
        Ok(Some(token))
    }

    fn block_comment(&mut self) -> Result<Option<Token>, PortError> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.advance(true)? {
                None => return Ok(Some(self.bad("this #| comment is never closed"))),
                Some('|') if self.take_if(|c| c == '#')?.is_some() => depth -= 1,
                Some('#') if self.take_if(|c| c == '|')?.is_some() => depth += 1,
                Some(_) => {}
            }
        }
        Ok(None)
    }

    fn directive(&mut self) -> Result<Option<Token>, PortError> {
        if self.start.1 == 1 && matches!(self.peek()?, Some('/' | ' ')) {
            self.skip_line()?;
            return Ok(None);
        }
        self.finish_word()?;
        match self.text.to_ascii_lowercase().as_str() {
            "fold-case" => self.port.fold_case = Some(true),
            "no-fold-case" => self.port.fold_case = Some(false),
            "r6rs" => (self.port.fold_case, self.is_r6rs) = (Some(false), true),
            "r7rs" | "chezscheme" => {}
            name => return Ok(Some(self.bad(format!("unknown directive #!{name:.40}")))),
        }
        Ok(None)
    }

    /// What follows `#lang`, with which DrRacket starts a file.
    fn language(&mut self) -> Result<Option<Token>, PortError> {
        self.text.clear();
        self.take_run(false, |byte| byte == b' ')?;
        self.finish_word()?;
        Ok(match self.text.as_str() {
            "sicp" => Some(Token::Sicp),
            "r5rs" | "r6rs" | "r7rs" => None,
            name => {
                let message = format!("#lang: expected sicp, r5rs, r6rs or r7rs, got {name:.40}");
                Some(self.bad(message))
            }
        })
    }

    fn label(&mut self, first: char) -> Result<Token, PortError> {
        self.text.push(first);
        while let Some(digit) = self.take_if(|c| c.is_ascii_digit())? {
            self.push(digit)?;
        }
        let mark = self.take_if(|c| c == '=' || c == '#')?;
        Ok(match (self.text.parse(), mark) {
            (Ok(number), Some('=')) => Token::Label(number),
            (Ok(number), Some(_)) => Token::Reference(number),
            (Ok(number), None) => self.bad(format!("expected = or # after #{number}")),
            (Err(_), _) => self.bad("this datum label is too large"),
        })
    }

    fn character(&mut self) -> Result<Token, PortError> {
        let Some(first) = self.take()? else {
            return Ok(self.bad("expected a character after #\\"));
        };
        self.text.push(first);
        if !is_delimiter(first) {
            self.finish_constant()?;
        }
        if self.text.len() == first.len_utf8() {
            return Ok(Token::Char(first));
        }
        let name = self.text.to_ascii_lowercase();
        let named = match name.as_str() {
            "alarm" => Some('\x07'),
            "backspace" => Some('\x08'),
            "delete" | "rubout" => Some('\x7f'),
            "escape" | "esc" | "altmode" => Some('\x1b'),
            "newline" | "linefeed" => Some('\n'),
            "null" | "nul" => Some('\0'),
            "page" => Some('\x0c'),
            "return" => Some('\r'),
            "space" => Some(' '),
            "tab" => Some('\t'),
            "vtab" => Some('\x0b'),
            _ => name.strip_prefix('x').and_then(from_hex),
        };
        Ok(match named {
            Some(c) => Token::Char(c),
            None => self.bad(format!("unknown character #\\{:.40}", self.text)),
        })
    }

    /// The rest of a string, or of a symbol between vertical lines.
    fn quoted(&mut self, quote: char, token: Token) -> Result<Token, PortError> {
        loop {
            self.take_run(true, |byte| {
                byte != quote as u8 && byte != b'\\' && byte != b'\r'
            })?;
            let place = self.port.position();
            match self.take()? {
                None if quote == '"' => return Ok(self.bad("this string is never closed")),
                None => return Ok(self.bad("this |symbol| is never closed")),
                Some(c) if c == quote => return Ok(token),
                Some('\\') => self.escape(place)?,
                Some('\r') if quote == '"' => {
                    self.take_if(|c| c == '\n')?;
                    self.push('\n')?;
                }
                Some(c) => self.push(c)?,
            }
        }
    }

    fn escape(&mut self, place: Place) -> Result<(), PortError> {
        let c = match self.take()? {
            None => return Ok(()),
            Some('a') => '\x07',
            Some('b') => '\x08',
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('v') => '\x0b',
            Some('f') => '\x0c',
            Some(c @ ('"' | '\\' | '|' | '\'')) => c,
            Some('x' | 'X') => {
                let mut digits = String::new();
                while let Some(digit) = self.take_if(|c| c.is_ascii_hexdigit())? {
                    digits.push(digit);
                }
                match self.take_if(|c| c == ';')?.and(from_hex(&digits)) {
                    Some(c) => c,
                    None => {
                        self.report(place, "expected a character's code and ; as in \\x3bb;");
                        return Ok(());
                    }
                }
            }
            Some(c @ (' ' | '\t' | '\r' | '\n')) => return self.continue_line(c, place),
            Some(c) => {
                self.report(place, format!("unknown escape \\{c}: a backslash is \\\\"));
                return Ok(());
            }
        };
        self.push(c)
    }

    /// Skips the end of a line after a backslash, and the next line's indentation.
    fn continue_line(&mut self, first: char, place: Place) -> Result<(), PortError> {
        let mut last = first;
        while last != '\n' && (last != '\r' || self.peek()? == Some('\n')) {
            match self.take_if(|c| matches!(c, ' ' | '\t' | '\r' | '\n'))? {
                Some(c) => last = c,
                None => {
                    self.report(place, "expected the line to end after this backslash");
                    return Ok(());
                }
            }
        }
        while self.take_if(|c| c == ' ' || c == '\t')?.is_some() {}
        Ok(())
    }
}

fn is_hex(digits: &str) -> bool {
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn from_hex(digits: &str) -> Option<char> {
    let code = u32::from_str_radix(digits, 16).ok()?;
    char::from_u32(code).filter(|_| !digits.starts_with('+'))
}
