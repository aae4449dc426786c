//! Input ports: a buffer of bytes, decoded as UTF-8 on demand.
//!
//! A text file may start with a byte order mark, which is dropped; after a UTF-16 mark the file is
//! converted as it is read. An end of file that was peeked at is also the next thing read, so
//! one Ctrl-D at a terminal is seen once.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;

use super::descriptor::Descriptor;
use super::{BUFFER_SIZE, Content, PortError};
use crate::machine::outside;

enum Encoding {
    /// Nothing has been read yet, so there may be a byte order mark.
    Unknown,
    /// UTF-8 or binary data: the bytes go into the buffer as they are.
    Plain,
    Utf16 {
        big_endian: bool,
        undecoded: Vec<u8>,
    },
}

pub(crate) struct InputPort {
    buffer: Vec<u8>,
    /// The index in `buffer` of the next byte.
    next: usize,
    source: Option<Descriptor>,
    encoding: Encoding,
    at_end: bool,
    line: u32,
    column: u32,
    open: bool,
    pub(crate) content: Content,
    /// The file's name, or a description such as "string".
    pub(crate) name: Cow<'static, str>,
    /// Whether `#!fold-case` is in force.
    pub(crate) fold_case: bool,
}

impl InputPort {
    /// A port that reads `bytes`, which are UTF-8 if the content is text.
    pub(crate) fn from_bytes(
        bytes: Vec<u8>,
        content: Content,
        name: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self {
            buffer: bytes,
            next: 0,
            source: None,
            encoding: Encoding::Plain,
            at_end: false,
            line: 1,
            column: 1,
            open: true,
            content,
            name: name.into(),
            fold_case: false,
        }
    }

    pub(crate) fn from_text(text: impl Into<String>) -> Self {
        Self::from_bytes(text.into().into_bytes(), Content::Text, "string")
    }

    pub(crate) fn from_file(file: File, content: Content, name: &str) -> Self {
        let encoding = if content == Content::Text {
            Encoding::Unknown
        } else {
            Encoding::Plain
        };
        Self {
            source: Some(Descriptor::File(file)),
            encoding,
            ..Self::from_bytes(Vec::new(), content, name.to_owned())
        }
    }

    pub(super) fn standard_input() -> Self {
        let source = Some(Descriptor::Standard(libc::STDIN_FILENO));
        Self {
            source,
            ..Self::from_bytes(Vec::new(), Content::Either, "standard input")
        }
    }

    /// Has the port look for a byte order mark, unless it has been read from already.
    pub(crate) fn expect_text(&mut self) {
        if self.buffer.is_empty() && self.position() == (1, 1) {
            self.encoding = Encoding::Unknown;
        }
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.open
    }

    pub(crate) fn close(&mut self) {
        (self.open, self.source, self.buffer, self.next) = (false, None, Vec::new(), 0);
    }

    /// The line and column of the next character, both counted from one.
    #[inline]
    pub(crate) fn position(&self) -> (u32, u32) {
        (self.line, self.column)
    }

    /// The bytes that can be had without asking the system.
    #[inline]
    pub(crate) fn buffered(&self) -> &[u8] {
        &self.buffer[self.next..]
    }

    /// Reads more into the buffer, keeping what is unread. Returns false at the end of the file.
    #[cold]
    fn fill(&mut self) -> Result<bool, PortError> {
        let Some(source) = self.source.as_mut().filter(|_| !self.at_end) else {
            return Ok(false);
        };
        self.buffer.drain(..self.next);
        self.next = 0;
        let kept = self.buffer.len();
        self.buffer.resize(kept + BUFFER_SIZE, 0);
        let result = source.read(&mut self.buffer[kept..]);
        self.buffer.truncate(kept + *result.as_ref().unwrap_or(&0));
        self.at_end = result? == 0;
        if let Encoding::Unknown = self.encoding {
            let utf16 = |big_endian| Encoding::Utf16 {
                big_endian,
                undecoded: Vec::new(),
            };
            let (encoding, mark) = match self.buffer[..] {
                [0xef, 0xbb, 0xbf, ..] => (Encoding::Plain, 3),
                [0xff, 0xfe, ..] => (utf16(false), 2),
                [0xfe, 0xff, ..] => (utf16(true), 2),
                _ => (Encoding::Plain, 0),
            };
            self.encoding = encoding;
            self.buffer.drain(..mark);
        }
        if let Encoding::Utf16 {
            big_endian,
            undecoded,
        } = &mut self.encoding
        {
            undecoded.extend(self.buffer.drain(kept..));
            convert_utf16(undecoded, *big_endian, self.at_end, &mut self.buffer);
        }
        Ok(!self.at_end || self.buffer.len() > kept)
    }

    /// Tries to have `count` bytes in the buffer, and says whether it does.
    fn ensure(&mut self, count: usize) -> Result<bool, PortError> {
        while self.buffered().len() < count {
            if !self.fill()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the next read would return without waiting.
    pub(crate) fn is_ready(&self) -> Result<bool, PortError> {
        match &self.source {
            Some(source) if self.buffered().is_empty() && !self.at_end => Ok(source.is_readable()?),
            _ => Ok(true),
        }
    }

    #[inline]
    pub(crate) fn peek_byte(&mut self) -> Result<Option<u8>, PortError> {
        match self.buffer.get(self.next) {
            Some(&byte) => Ok(Some(byte)),
            None => Ok(self.ensure(1)?.then(|| self.buffer[self.next])),
        }
    }

    #[inline]
    pub(crate) fn read_byte(&mut self) -> Result<Option<u8>, PortError> {
        let byte = self.peek_byte()?;
        match byte {
            Some(_) => self.next += 1,
            None => self.at_end = false,
        }
        Ok(byte)
    }

    /// Takes the next byte, if it is in the buffer.
    #[inline]
    pub(crate) fn read_buffered_byte(&mut self) -> Option<u8> {
        self.buffer
            .get(self.next)
            .copied()
            .inspect(|_| self.next += 1)
    }

    /// Reads up to `limit` bytes, fewer only at the end of the file.
    pub(crate) fn read_bytes(&mut self, limit: usize) -> Result<Vec<u8>, PortError> {
        let mut bytes = Vec::new();
        while bytes.len() < limit && self.ensure(1)? {
            let count = self.buffered().len().min(limit - bytes.len());
            super::reserve(&mut bytes, count)?;
            bytes.extend_from_slice(&self.buffered()[..count]);
            self.next += count;
        }
        self.at_end &= !bytes.is_empty() || limit == 0;
        Ok(bytes)
    }

    /// The next character, if it is ASCII and in the buffer.
    #[inline]
    pub(crate) fn peek_ascii(&self) -> Option<char> {
        let byte = *self.buffer.get(self.next)?;
        byte.is_ascii().then_some(byte.into())
    }

    /// Takes the next character, if it is ASCII and in the buffer.
    #[inline]
    pub(crate) fn read_ascii(&mut self) -> Option<char> {
        self.peek_ascii().inspect(|&c| self.pass(c))
    }

    /// Takes up to `limit` characters while they are ASCII, in the buffer, on this line and `wanted`.
    #[inline]
    pub(crate) fn read_run(&mut self, limit: usize, wanted: impl Fn(u8) -> bool) -> &str {
        let bytes = &self.buffer[self.next..];
        let run = crate::ascii::prefix(bytes, limit, |byte| byte != b'\n' && wanted(byte));
        self.next += run.len();
        self.column = self.column.saturating_add(run.len() as u32);
        run
    }

    /// Moves past `c`, which is the next character.
    #[inline]
    fn pass(&mut self, c: char) {
        self.next += c.len_utf8();
        if c == '\n' {
            (self.line, self.column) = (self.line.saturating_add(1), 1);
        } else {
            self.column = self.column.saturating_add(1);
        }
    }

    /// The next character. An invalid byte is an error, and stays where it is.
    pub(crate) fn peek_char(&mut self) -> Result<Option<char>, PortError> {
        match self.peek_byte()? {
            Some(byte) if !byte.is_ascii() => self.peek_wide_char(byte).map(Some),
            byte => Ok(byte.map(char::from)),
        }
    }

    fn peek_wide_char(&mut self, byte: u8) -> Result<char, PortError> {
        let length = (byte.leading_ones() as usize).min(4);
        self.ensure(length)?;
        let text = self
            .buffered()
            .get(..length)
            .and_then(|bytes| str::from_utf8(bytes).ok());
        let (line, column) = self.position();
        text.and_then(|text| text.chars().next())
            .ok_or(PortError::InvalidText { byte, line, column })
    }

    /// Takes the next character. An invalid byte is an error, and is skipped.
    pub(crate) fn read_char(&mut self) -> Result<Option<char>, PortError> {
        let result = self.peek_char();
        match result {
            Ok(Some(c)) => self.pass(c),
            Ok(None) => self.at_end = false,
            Err(PortError::InvalidText { .. }) => {
                (self.next, self.column) = (self.next + 1, self.column.saturating_add(1))
            }
            Err(_) => {}
        }
        result
    }

    /// Reads up to `limit` characters, fewer only at the end of the file.
    pub(crate) fn read_text(&mut self, limit: usize) -> Result<String, PortError> {
        let mut text = String::new();
        let mut left = limit;
        while left > 0 {
            let run = self.read_run(left, |_| true);
            left -= run.len();
            extend(&mut text, run)?;
            if left == 0 || !text.is_empty() && self.peek_byte()?.is_none() {
                break;
            }
            let Some(c) = self.read_char()? else { break };
            text.push(c);
            left -= 1;
        }
        Ok(text)
    }

    /// Reads a line of at most `limit` bytes, without its ending: a line feed, a carriage return, or both.
    pub(crate) fn read_line(&mut self, limit: usize) -> Result<Option<String>, PortError> {
        let mut line = String::new();
        while self.ensure(1)? {
            if line.len() > limit {
                return Err(PortError::OutOfMemory);
            }
            extend(&mut line, self.read_run(usize::MAX, |byte| byte != b'\r'))?;
            if self.buffered().is_empty() {
                continue;
            }
            match self.read_char()? {
                Some('\n') => return Ok(Some(line)),
                Some('\r') => {
                    if self.peek_byte()? == Some(b'\n') {
                        self.read_char()?;
                    }
                    return Ok(Some(line));
                }
                other => line.extend(other),
            }
        }
        self.at_end &= !line.is_empty();
        Ok(Some(line).filter(|line| !line.is_empty()))
    }
}

/// Adds `run` to `text`, and leaves room for one more character.
#[inline]
pub(crate) fn extend(text: &mut String, run: &str) -> Result<(), PortError> {
    if text.capacity() - text.len() < run.len() + 4 {
        outside::fallibly(|| text.try_reserve(run.len() + 4))
            .map_err(|_| PortError::OutOfMemory)?;
    }
    text.push_str(run);
    Ok(())
}

/// Moves the whole characters of `undecoded` to `output` as UTF-8. What is not valid UTF-16 becomes
/// a byte that is not valid UTF-8, so that it is reported when the reader gets there.
fn convert_utf16(undecoded: &mut Vec<u8>, big_endian: bool, at_end: bool, output: &mut Vec<u8>) {
    let unit = if big_endian {
        u16::from_be_bytes
    } else {
        u16::from_le_bytes
    };
    let mut units: Vec<u16> = undecoded
        .as_chunks()
        .0
        .iter()
        .map(|&pair| unit(pair))
        .collect();
    if !at_end {
        units.pop_if(|last| (0xd800..0xdc00).contains(last));
    }
    undecoded.drain(..units.len() * 2);
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(c) => output.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(_) => output.push(0xff),
        }
    }
    if at_end && undecoded.pop().is_some() {
        output.push(0xff);
    }
}
