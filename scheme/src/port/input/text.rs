//! Reading characters, lines and strings from an input port's buffer.
//!
//! Nothing waits for more input than its answer needs. A read of many characters that fails puts
//! back those that it took, so only an invalid byte itself is ever skipped.

use std::mem::take;

use super::InputPort;
use crate::port::{Encoding, OnError, PortError};
use crate::room::extend;

/// The least byte that a byte order mark starts with, and the length of the longest mark.
const LEAST_MARK_BYTE: u8 = 0xef;
const LONGEST_MARK: usize = 3;
const UTF_8_MARK: &str = "\u{feff}";

/// How many bytes of a line are looked at together.
const BLOCK: usize = 16;

const NEXT_LINE: char = '\u{85}';
const LINE_SEPARATOR: char = '\u{2028}';

#[derive(Clone, Copy, PartialEq)]
enum Request {
    /// Whether a carriage return ends it.
    Line(bool),
    Characters(usize),
}

/// What a read of many characters has taken so far.
struct Progress {
    request: Request,
    text: String,
    count: usize,
    start: (u32, u32),
}

/// A read that failed. The same request carries on from here, so that trying again after each of
/// many invalid bytes is not quadratic. The port's buffer is set aside with it, so that any other
/// request has to call `fill`, which puts the text back.
pub(super) struct Unfinished {
    progress: Progress,
    pub(super) buffer: Vec<u8>,
    pub(super) next: usize,
}

impl InputPort {
    /// Whether the next character can be read without waiting.
    pub(crate) fn is_char_ready(&mut self) -> Result<bool, PortError> {
        self.is_ready(|port| port.buffered_char().transpose().is_some())
    }

    /// The next character and its length, if all of it is in the buffer.
    fn buffered_char(&mut self) -> Result<Option<(char, usize)>, PortError> {
        if self.may_have_mark && self.next == 0 && !self.take_mark() {
            return Ok(None);
        }
        loop {
            let bytes = &self.buffered()[..self.buffered().len().min(4)];
            let Some(chunk) = bytes.utf8_chunks().next() else {
                return Ok(None);
            };
            let invalid = chunk.invalid().len();
            let is_cut = || str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none());
            match (chunk.valid().chars().next(), self.on_error) {
                (Some(c), _) => return Ok(Some((c, c.len_utf8()))),
                _ if is_cut() && !self.is_exhausted() => return Ok(None),
                (_, OnError::Replace) => return Ok(Some((char::REPLACEMENT_CHARACTER, invalid))),
                (_, OnError::Escape) => return Ok(Some((crate::posix::escape(bytes[0]), 1))),
                (_, OnError::Ignore) => self.next += invalid,
                (_, OnError::Raise) => {
                    let (byte, (line, column)) = (bytes[0], self.position());
                    return Err(PortError::InvalidText { byte, line, column });
                }
            }
        }
    }

    /// Skips any byte order mark, and obeys it unless a transcoder has named the encoding. Returns
    /// false if it is too early to tell.
    fn take_mark(&mut self) -> bool {
        if self.is_transcoded && self.buffer.starts_with(UTF_8_MARK.as_bytes()) {
            self.next = UTF_8_MARK.len();
        } else if !self.is_transcoded
            && let Some((encoding, length)) = Encoding::of_mark(&self.buffer)
        {
            self.buffer.drain(..length);
            self.decoder = encoding.decoder();
            if let Some(decoder) = &mut self.decoder {
                decoder.convert(&mut self.buffer, 0, self.at_end);
            }
        } else if self.buffer.len() < LONGEST_MARK
            && (self.buffer.first()).is_none_or(|&byte| byte >= LEAST_MARK_BYTE)
            && !self.is_exhausted()
        {
            return false;
        }
        // A read that starves is made again from its start.
        self.may_have_mark = self.next > 0;
        true
    }

    /// The next character, if it is ASCII and in the buffer.
    #[inline]
    pub(crate) fn peek_ascii(&self) -> Option<char> {
        let byte = *self.buffer.get(self.next)?;
        (byte.is_ascii() && byte != self.translated).then_some(byte.into())
    }

    /// Takes the next character, if it is ASCII and in the buffer.
    #[inline]
    pub(crate) fn read_ascii(&mut self) -> Option<char> {
        self.peek_ascii().inspect(|&c| self.pass(c, 1))
    }

    /// The next character, if it is beyond ASCII and in the buffer, and cannot be a mark or a line
    /// ending.
    #[inline(always)]
    pub(crate) fn peek_wide(&self) -> Option<char> {
        let buffered = self.buffered();
        let bytes = buffered.get(..buffered.first()?.leading_ones() as usize)?;
        let c = str::from_utf8(bytes).ok()?.chars().next()?;
        let may_be_mark = self.may_have_mark && self.next == 0;
        (!may_be_mark && c != NEXT_LINE && c != LINE_SEPARATOR).then_some(c)
    }

    /// Takes such a character.
    #[inline(always)]
    pub(crate) fn read_wide(&mut self) -> Option<char> {
        self.peek_wide().inspect(|&c| self.pass(c, c.len_utf8()))
    }

    /// Takes up to `limit` characters while they are ASCII, in the buffer, on this line and `wanted`.
    #[inline]
    pub(crate) fn read_run(&mut self, limit: usize, wanted: impl Fn(u8) -> bool) -> &str {
        self.read_blocks::<1>(limit, wanted)
    }

    #[inline]
    fn read_blocks<const BLOCK: usize>(
        &mut self,
        limit: usize,
        wanted: impl Fn(u8) -> bool,
    ) -> &str {
        let (bytes, translated) = (&self.buffer[self.next..], self.translated);
        let is_plain = |byte| (byte != b'\n') & (byte != translated);
        let run = crate::ascii::prefix::<BLOCK>(bytes, limit, |byte| is_plain(byte) & wanted(byte));
        self.next += run.len();
        self.column = self.column.saturating_add(run.len() as u32);
        run
    }

    /// Moves past `c`, which is the next character.
    #[inline]
    fn pass(&mut self, c: char, length: usize) {
        self.next += length;
        if c == '\n' {
            (self.line, self.column) = (self.line.saturating_add(1), 1);
        } else {
            self.column = self.column.saturating_add(1);
        }
    }

    /// The next character. An invalid byte is an error, and stays where it is.
    pub(crate) fn peek_char(&mut self) -> Result<Option<char>, PortError> {
        if let Some(c) = self.peek_ascii() {
            return Ok(Some(c));
        }
        Ok(self.await_char()?.map(|(c, _)| self.translate(c)))
    }

    fn translate(&self, c: char) -> char {
        match c {
            '\r' | NEXT_LINE | LINE_SEPARATOR if self.translated == b'\r' => '\n',
            _ => c,
        }
    }

    fn await_char(&mut self) -> Result<Option<(char, usize)>, PortError> {
        loop {
            let next = self.buffered_char()?;
            if next.is_some() || self.is_exhausted() {
                return Ok(next);
            }
            self.fill()?;
        }
    }

    /// Takes the next character. An invalid byte is an error, and is skipped.
    pub(crate) fn read_char(&mut self) -> Result<Option<char>, PortError> {
        let next = self.take_char()?;
        self.at_end &= next.is_some();
        Ok(next)
    }

    /// As `read_char`, but an end of file stays to be read.
    fn take_char(&mut self) -> Result<Option<char>, PortError> {
        if let Some(c) = self.read_ascii().or_else(|| self.read_wide()) {
            return Ok(Some(c));
        }
        let result = self.await_char();
        match result {
            Ok(Some((c, length))) => {
                self.pass(self.translate(c), length);
                self.is_after_return = c == '\r' && self.translate(c) != c;
                self.finish_line_ending();
            }
            Err(PortError::InvalidText { .. }) => {
                (self.next, self.column) = (self.next + 1, self.column.saturating_add(1))
            }
            _ => {}
        }
        Ok(result?.map(|(c, _)| self.translate(c)))
    }

    /// Reads up to `limit` characters, fewer only at the end of the file.
    pub(crate) fn read_text(&mut self, limit: usize) -> Result<String, PortError> {
        let text = self.gather(Request::Characters(limit), |port, taken| {
            loop {
                let run = port.read_blocks::<BLOCK>(limit - taken.count, |_| true);
                extend(&mut taken.text, run)?;
                taken.count += run.len();
                if taken.count == limit {
                    return Ok(true);
                }
                let Some(c) = port.take_char()? else {
                    return Ok(false);
                };
                taken.text.push(c);
                taken.count += 1;
            }
        });
        Ok(text?.unwrap_or_default())
    }

    /// Reads a line of at most `limit` bytes, without its ending: a line feed, a carriage return, or both.
    pub(crate) fn read_line(&mut self, limit: usize) -> Result<Option<String>, PortError> {
        self.read_to_ending(limit, true)
    }

    /// The same, but a carriage return is part of the line unless `takes_return`.
    pub(crate) fn read_to_ending(
        &mut self,
        limit: usize,
        takes_return: bool,
    ) -> Result<Option<String>, PortError> {
        self.gather(Request::Line(takes_return), |port, taken| {
            while taken.text.len() <= limit {
                let run = port.read_blocks::<BLOCK>(usize::MAX, |byte| byte != b'\r');
                extend(&mut taken.text, run)?;
                match port.take_char()? {
                    None => return Ok(false),
                    Some('\n') => return Ok(true),
                    Some('\r') if takes_return => {
                        port.is_after_return = true;
                        port.finish_line_ending();
                        return Ok(true);
                    }
                    Some(c) => taken.text.push(c),
                }
            }
            Err(PortError::OutOfMemory)
        })
    }

    /// Takes the line feed after a carriage return that ended a line, once the next byte is there.
    pub(super) fn finish_line_ending(&mut self) {
        if !self.is_after_return {
            return;
        }
        let translates = self.translated == b'\r';
        match *self.buffered() {
            [] => return,
            [0xc2] if translates && !self.at_end => return,
            [0xc2, 0x85, ..] if translates => self.next += NEXT_LINE.len_utf8(),
            [b'\n', ..] if translates => self.next += 1,
            [b'\n', ..] => self.pass('\n', 1),
            _ => {}
        }
        self.is_after_return = false;
    }

    /// The text that `read` takes, or `None` at the end of the file. `read` says whether it
    /// stopped before that end.
    #[inline]
    fn gather(
        &mut self,
        request: Request,
        read: impl FnOnce(&mut Self, &mut Progress) -> Result<bool, PortError>,
    ) -> Result<Option<String>, PortError> {
        let is_same = |earlier: &mut Box<Unfinished>| earlier.progress.request == request;
        let mut progress = match self.unfinished.take_if(is_same) {
            Some(earlier) => {
                (self.buffer, self.next) = (earlier.buffer, earlier.next);
                earlier.progress
            }
            None => {
                self.put_back();
                Progress {
                    request,
                    text: String::new(),
                    count: 0,
                    start: self.position(),
                }
            }
        };
        match read(self, &mut progress) {
            Ok(false) if progress.text.is_empty() => {
                self.at_end = false;
                Ok(None)
            }
            Ok(_) => Ok(Some(progress.text)),
            Err(error) => {
                if !progress.text.is_empty() && !matches!(error, PortError::OutOfMemory) {
                    self.unfinished = Some(Box::new(Unfinished {
                        progress,
                        buffer: take(&mut self.buffer),
                        next: take(&mut self.next),
                    }));
                    self.may_have_mark = false;
                }
                Err(error)
            }
        }
    }

    /// Returns the text of an unfinished read to the buffer, and says whether there was any.
    #[inline]
    pub(super) fn put_back(&mut self) -> bool {
        let Some(earlier) = self.unfinished.take() else {
            return false;
        };
        (self.line, self.column) = earlier.progress.start;
        self.buffer = earlier.progress.text.into_bytes();
        self.buffer.extend(&earlier.buffer[earlier.next..]);
        true
    }
}
