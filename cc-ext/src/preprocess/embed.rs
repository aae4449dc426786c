//! `#embed` and `__has_embed` (C23 6.10.4): the bytes of a file, as a list of integers.

use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::token::{Kind, Token, parenthesised, spell_header};
use super::{Dependency, Fatal, Preprocessor};
use crate::limits;

/// Each byte takes a number and a comma.
const MOST_BYTES: u64 = limits::UNIT_TOKENS as u64 / 2;

/// The values of `__STDC_EMBED_NOT_FOUND__` and its kin.
const NOT_FOUND: u32 = 0;
const FOUND: u32 = 1;
const EMPTY: u32 = 2;

/// The operand of either.
#[derive(Default)]
struct Request<'a> {
    spelling: String,
    path: Option<PathBuf>,
    limit: Option<u64>,
    prefix: Vec<Token<'a>>,
    suffix: Vec<Token<'a>>,
    if_empty: Vec<Token<'a>>,
    /// The first parameter that means nothing to us.
    unknown: Option<Token<'a>>,
}

impl<'a> Preprocessor<'a, '_> {
    /// Carries out `#embed`. Its tokens are the next to be read, even among a macro's arguments.
    pub(super) fn embed(&mut self, directive: Token<'a>) -> Result<(), Fatal> {
        let written = self.lexer().header_name();
        let line = self.lexer().rest_of_line();
        let operand = match written {
            Some(name) => [vec![name], line].concat(),
            None => self.expand_all(&line)?,
        };
        let request = self.request(directive, &operand)?;
        if let Some(name) = request.unknown {
            let message = format!("'#embed' has no parameter '{}'", name.text);
            return Err(self.fatal(name.position, message));
        }
        let Some(path) = request.path else {
            let message = format!("cannot find the file {}", request.spelling);
            return Err(self.fatal(directive.position, message));
        };
        let bytes = self.read_resource(directive, &path, request.limit.unwrap_or(u64::MAX))?;
        self.headers.dependencies.push(Dependency {
            path,
            is_system: false,
        });
        if bytes.is_empty() {
            self.put_back_all(&request.if_empty);
            return Ok(());
        }
        let numbers: Vec<_> = (0..=u8::MAX)
            .map(|byte| directive.replaced(Kind::Number, self.arena.alloc_str(&byte.to_string())))
            .collect();
        self.put_back_all(&request.suffix);
        for (index, &byte) in bytes.iter().enumerate().rev() {
            self.put_back(numbers[usize::from(byte)]);
            if index > 0 {
                self.put_back(directive.replaced(Kind::Punctuator, ","));
            }
        }
        self.put_back_all(&request.prefix);
        Ok(())
    }

    /// The value of `__has_embed`.
    pub(super) fn has_resource(
        &mut self,
        operator: Token<'a>,
        operand: &[Token<'a>],
    ) -> Result<u32, Fatal> {
        let request = self.request(operator, operand)?;
        let (Some(path), None) = (request.path, request.unknown) else {
            return Ok(NOT_FOUND);
        };
        let first = self.read_resource(operator, &path, request.limit.unwrap_or(1).min(1))?;
        Ok(if first.is_empty() { EMPTY } else { FOUND })
    }

    fn put_back_all(&mut self, tokens: &[Token<'a>]) {
        tokens.iter().rev().for_each(|&token| self.put_back(token));
    }

    fn read_resource(&mut self, at: Token, path: &Path, limit: u64) -> Result<Vec<u8>, Fatal> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(limit.min(MOST_BYTES + 1)).read_to_end(&mut bytes));
        let fault = match read {
            Ok(count) if count as u64 <= MOST_BYTES => return Ok(bytes),
            Ok(_) => format!("it is larger than {MOST_BYTES} bytes"),
            Err(error) => error.to_string(),
        };
        Err(self.fatal(
            at.position,
            format!("cannot embed {}: {fault}", path.display()),
        ))
    }

    fn request(&mut self, at: Token<'a>, operand: &[Token<'a>]) -> Result<Request<'a>, Fatal> {
        let length = match operand {
            [first, ..] if first.text == "<" => operand
                .iter()
                .position(|it| it.text == ">")
                .map_or(1, |close| close + 1),
            _ => operand.len().min(1),
        };
        let (name, mut rest) = operand.split_at(length);
        let spelling = spell_header(name);
        let (name, is_quoted) = self.unquoted(&spelling, at.position)?;
        let mut request = Request {
            path: self.find_resource(name, is_quoted),
            spelling,
            ..Request::default()
        };
        let mut seen = FxHashSet::default();
        while let Some(&name) = rest.split_off_first() {
            let has_vendor = matches!(rest, [a, b, _, ..] if (a.text, b.text) == (":", ":"));
            rest = &rest[if has_vendor { 3 } else { 0 }..];
            let word = name.text.trim_matches('_');
            if name.kind != Kind::Name || !has_vendor && seen.contains(&word) {
                let message = format!("expected a new parameter before '{}'", name.text);
                return Err(self.fatal(name.position, message));
            }
            seen.insert(word);
            match (word, parenthesised(&mut rest)) {
                ("limit", Some(tokens)) => {
                    let limit = self.value_of(name, tokens)?.ok_or(Fatal)?;
                    let limit = u64::try_from(limit)
                        .map_err(|_| self.fatal(name.position, "the limit is negative"));
                    request.limit = Some(limit?);
                }
                ("prefix", Some(tokens)) => request.prefix = tokens.to_vec(),
                ("suffix", Some(tokens)) => request.suffix = tokens.to_vec(),
                ("if_empty", Some(tokens)) => request.if_empty = tokens.to_vec(),
                ("limit" | "prefix" | "suffix" | "if_empty", None) => {
                    let message = format!("'{word}' needs an operand in parentheses");
                    return Err(self.fatal(name.position, message));
                }
                _ => request.unknown = request.unknown.or(Some(name)),
            }
        }
        Ok(request)
    }
}
