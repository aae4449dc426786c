//! Input ports: a buffer of bytes, and reading bytes from it. `text` reads characters.
//!
//! UTF-8 and binary data enter the buffer as they are, so the console can give both; any other
//! encoding is converted to UTF-8 on its way in. An end of file that was peeked at is also the
//! next thing read, so one Ctrl-D at a terminal is seen once.
//!
//! A custom port gets its bytes from the program. A read that needs more fails as
//! [`Starved`](PortError::Starved), having taken nothing, and is made again after [`InputPort::supply`].

mod position;
mod text;

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::mem::{swap, take};

use super::descriptor::{Descriptor, Interruption};
use super::encoding::Decoder;
use super::{BUFFER_SIZE, Content, Encoding, OnError, PortError, Transcoder};
use crate::room;

/// Where more bytes come from.
enum Source {
    /// The buffer has had them all from the start.
    None,
    File(Descriptor),
    /// A bytevector that needs decoding.
    Bytes(Cursor<Vec<u8>>),
    Program,
}

/// No ASCII character.
const NO_BYTE: u8 = 0x80;

pub(crate) struct InputPort {
    buffer: Vec<u8>,
    /// The index in `buffer` of the next byte.
    next: usize,
    source: Source,
    decoder: Option<Box<Decoder>>,
    pub(crate) on_error: OnError,
    /// A carriage return if every line ending is read as a line feed, and otherwise [`NO_BYTE`].
    translated: u8,
    /// Whether it is a textual port on top of a binary one.
    is_transcoded: bool,
    /// For a string: an index in the buffer, and how many characters come before it.
    counted: (usize, usize),
    is_starved: bool,
    /// Whether it is a custom port that the program can move.
    pub(crate) is_seekable: bool,
    /// Whether the buffer starts where the stream does, and no mark has been looked for.
    may_have_mark: bool,
    /// Whether a line has ended in a carriage return, and the byte after it is yet to come.
    is_after_return: bool,
    unfinished: Option<Box<text::Unfinished>>,
    at_end: bool,
    line: u32,
    column: u32,
    open: bool,
    pub(crate) content: Content,
    /// The file's name, or a description such as "string".
    pub(crate) name: Cow<'static, str>,
    /// Whether `#!fold-case` is in force.
    pub(crate) fold_case: Option<bool>,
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
            source: Source::None,
            decoder: None,
            on_error: OnError::Raise,
            translated: NO_BYTE,
            is_transcoded: false,
            counted: (0, 0),
            is_starved: false,
            is_seekable: false,
            may_have_mark: false,
            is_after_return: false,
            unfinished: None,
            at_end: false,
            line: 1,
            column: 1,
            open: true,
            content,
            name: name.into(),
            fold_case: None,
        }
    }

    pub(crate) fn from_text(text: impl Into<String>) -> Self {
        Self::from_bytes(text.into().into_bytes(), Content::Text, "string")
    }

    pub(crate) fn from_file(
        file: Descriptor,
        content: Content,
        encoding: Encoding,
        name: &str,
    ) -> Self {
        Self {
            source: Source::File(file),
            decoder: encoding.decoder(),
            may_have_mark: !encoding.needs_conversion(),
            ..Self::from_bytes(Vec::new(), content, name.to_owned())
        }
    }

    pub(crate) fn custom(content: Content, name: &str) -> Self {
        Self {
            source: Source::Program,
            ..Self::from_bytes(Vec::new(), content, name.to_owned())
        }
    }

    /// Makes a binary port a textual one, from where it stands.
    pub(crate) fn transcode(&mut self, transcoder: Transcoder) {
        (self.content, self.is_transcoded) = (Content::Text, true);
        self.translated = transcoder.line_ending.map_or(NO_BYTE, |_| b'\r');
        (self.decoder, self.on_error) = (transcoder.encoding.decoder(), transcoder.on_error);
        match (&mut self.decoder, &self.source) {
            (None, _) => self.may_have_mark = self.next == 0,
            (Some(_), Source::None) => {
                let mut bytes = Cursor::new(take(&mut self.buffer));
                bytes.set_position(take(&mut self.next) as u64);
                self.source = Source::Bytes(bytes);
            }
            (Some(decoder), _) => decoder.convert(&mut self.buffer, self.next, self.at_end),
        }
        self.may_have_mark &= self.decoder.is_none();
    }

    /// Whether its lines may end as those of any system do, since no program has said how they end.
    pub(crate) fn is_plain_file(&self) -> bool {
        matches!(self.source, Source::File(_)) && !self.is_transcoded
    }

    pub(super) fn standard_input(is_interrupted: Interruption) -> Self {
        let source = Descriptor::standard(libc::STDIN_FILENO, is_interrupted);
        Self::from_file(source, Content::Either, Encoding::UTF_8, "standard input")
    }

    pub(super) fn descriptor(&self) -> Option<&Descriptor> {
        match &self.source {
            Source::File(file) => Some(file),
            _ => None,
        }
    }

    /// The name of the encoding, unless it is UTF-8.
    pub(crate) fn converts_from(&self) -> Option<&'static str> {
        self.decoder.as_deref().map(Decoder::name)
    }

    /// The memory that closing the port gives back.
    pub(super) fn size(&self) -> usize {
        match &self.source {
            Source::None => self.buffer.len(),
            Source::Bytes(bytes) => bytes.get_ref().len(),
            Source::File(_) | Source::Program => BUFFER_SIZE,
        }
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.open
    }

    pub(crate) fn close(&mut self) {
        (self.open, self.source, self.buffer, self.next) = (false, Source::None, Vec::new(), 0);
        self.unfinished = None;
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

    /// Whether the buffer has all that is left of the file.
    fn is_exhausted(&self) -> bool {
        (self.at_end || matches!(self.source, Source::None)) && self.unfinished.is_none()
    }

    /// Asks once for more, keeping what is unread.
    #[cold]
    fn fill(&mut self) -> Result<(), PortError> {
        if self.put_back() || matches!(self.source, Source::None) {
            return Ok(());
        } else if matches!(self.source, Source::Program) {
            return Err(self.starve());
        }
        let kept = self.drop_what_is_read();
        self.buffer.resize(kept + self.size().min(BUFFER_SIZE), 0);
        let result = match &mut self.source {
            Source::File(file) => file.read(&mut self.buffer[kept..]),
            Source::Bytes(bytes) => bytes.read(&mut self.buffer[kept..]),
            Source::None | Source::Program => Ok(0),
        };
        self.buffer.truncate(kept + *result.as_ref().unwrap_or(&0));
        result?;
        self.accept(kept);
        Ok(())
    }

    fn starve(&mut self) -> PortError {
        self.is_starved = true;
        PortError::Starved
    }

    /// Whether a read has starved since this was last asked.
    pub(crate) fn take_starved(&mut self) -> bool {
        take(&mut self.is_starved)
    }

    /// Gives a custom port more bytes, or with none the end of the file.
    pub(crate) fn supply(&mut self, bytes: &[u8]) -> Result<(), PortError> {
        let exchange = |port: &mut Self| {
            if let Some(earlier) = &mut port.unfinished {
                swap(&mut port.buffer, &mut earlier.buffer);
                swap(&mut port.next, &mut earlier.next);
            }
        };
        exchange(self);
        let kept = self.drop_what_is_read();
        let result = room::reserve(&mut self.buffer, bytes.len());
        if result.is_ok() && self.open {
            self.buffer.extend_from_slice(bytes);
            self.accept(kept);
        }
        exchange(self);
        Ok(result?)
    }

    /// Gives the length of what is left.
    fn drop_what_is_read(&mut self) -> usize {
        self.may_have_mark &= self.next == 0;
        self.buffer.drain(..take(&mut self.next));
        self.buffer.len()
    }

    /// Takes in the bytes that have been added after the first `kept`.
    fn accept(&mut self, kept: usize) {
        self.at_end = self.buffer.len() == kept;
        if let Some(decoder) = &mut self.decoder {
            decoder.convert(&mut self.buffer, kept, self.at_end);
        }
        self.finish_line_ending();
    }

    /// Waits for a byte to be in the buffer. Returns false at the end of the file.
    pub(crate) fn await_byte(&mut self) -> Result<bool, PortError> {
        while self.buffered().is_empty() && !self.is_exhausted() {
            self.fill()?;
        }
        Ok(!self.buffered().is_empty())
    }

    /// Whether the buffer can be filled until it `suffices`, or the file ends, without waiting.
    fn is_ready(&mut self, suffices: impl Fn(&mut Self) -> bool) -> Result<bool, PortError> {
        self.put_back();
        while !suffices(self) && !self.is_exhausted() {
            match &self.source {
                Source::File(file) if !file.is_readable()? => return Ok(false),
                // Nothing tells whether the program's procedure would wait.
                Source::Program => return Ok(true),
                _ => self.fill()?,
            }
        }
        Ok(true)
    }

    /// Whether the next byte can be read without waiting.
    pub(crate) fn is_byte_ready(&mut self) -> Result<bool, PortError> {
        self.is_ready(|port| !port.buffered().is_empty())
    }

    #[inline]
    pub(crate) fn peek_byte(&mut self) -> Result<Option<u8>, PortError> {
        match self.buffer.get(self.next) {
            Some(&byte) => Ok(Some(byte)),
            None => Ok(self.await_byte()?.then(|| self.buffer[self.next])),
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
        if matches!(self.source, Source::Program) && self.buffered().len() < limit && !self.at_end {
            return Err(self.starve());
        }
        let mut bytes = Vec::new();
        while bytes.len() < limit && self.await_byte()? {
            let count = self.buffered().len().min(limit - bytes.len());
            room::reserve(&mut bytes, count)?;
            bytes.extend_from_slice(&self.buffered()[..count]);
            self.next += count;
        }
        self.at_end &= !bytes.is_empty() || limit == 0;
        Ok(bytes)
    }
}
