//! Output ports: a buffer that grows in memory, drains into a descriptor, or, for a custom port, is
//! emptied by the program.
//!
//! Bytes that could not be written are dropped when the failure is reported, so that a full disk is
//! reported once and not again on every later flush. An interrupted flush drops nothing.

use std::borrow::Cow;
use std::io::{self, IsTerminal, SeekFrom};

use super::descriptor::{Descriptor, Interruption};
use super::encoding::{count_chars, starts_char};
use super::{BUFFER_SIZE, Content, Encoding, PortError, Transcoder};
use crate::room;

/// A port in memory counts as an ordinary small object up to this size.
const SMALL: usize = 256;

/// How much a custom port gathers before the program is asked to take it.
const CUSTOM_BUFFER: usize = 1024;

/// The most bytes that a character takes in any encoding that can be written.
const LONGEST_CHARACTER: usize = 4;

/// When what is written is passed on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Buffering {
    None,
    Line,
    Block,
}

/// What followed the position to which a port in memory was moved back.
struct Overwritten {
    start: usize,
    bytes: Vec<u8>,
}

/// Another buffer for the same descriptor, as C's standard output is.
pub(crate) struct Sharer {
    pub(crate) has_text: fn() -> bool,
    pub(crate) flush: fn(),
}

pub(crate) struct OutputPort {
    buffer: Vec<u8>,
    sink: Option<Descriptor>,
    /// The buffer is flushed when it grows to this length.
    threshold: usize,
    flush_lines: bool,
    /// How text becomes bytes, unless they are just its UTF-8.
    transcoder: Option<Transcoder>,
    /// Whether a byte order mark is to come before the first text.
    owes_mark: bool,
    /// Whether it is a textual port on top of a binary one.
    is_transcoded: bool,
    is_custom: bool,
    /// Whether a name that is not UTF-8 is written as the bytes that it came from.
    pub(crate) restores_names: bool,
    overwritten: Option<Box<Overwritten>>,
    /// Each write looks at it, so whatever it holds is newer than all of this port's.
    pub(crate) sharer: Option<&'static Sharer>,
    /// The length of a port in memory when it was last held against the heap's limit.
    checked: usize,
    /// How much of the buffer's capacity the collector has been told of.
    accounted: usize,
    last_byte: u8,
    open: bool,
    has_lost_output: bool,
    pub(crate) content: Content,
    /// The file's name, or a description such as "string".
    pub(crate) name: Cow<'static, str>,
}

impl OutputPort {
    /// A port that collects what is written to it.
    pub(crate) fn in_memory(content: Content) -> Self {
        Self {
            buffer: Vec::new(),
            sink: None,
            threshold: usize::MAX,
            flush_lines: false,
            transcoder: None,
            owes_mark: false,
            is_transcoded: false,
            is_custom: false,
            restores_names: false,
            overwritten: None,
            sharer: None,
            checked: 2048,
            accounted: SMALL,
            last_byte: b'\n',
            open: true,
            has_lost_output: false,
            content,
            name: if content == Content::Bytes {
                "bytevector"
            } else {
                "string"
            }
            .into(),
        }
    }

    /// A port whose bytes the program takes.
    pub(crate) fn custom(content: Content, name: &str) -> Self {
        let mut port = Self::in_memory(content);
        (port.is_custom, port.name) = (true, name.to_owned().into());
        port
    }

    fn draining_into(sink: Descriptor, content: Content, name: &str) -> Self {
        let mut port = Self::in_memory(content);
        (port.sink, port.threshold, port.name) = (Some(sink), BUFFER_SIZE, name.to_owned().into());
        port.accounted = usize::MAX;
        port
    }

    pub(crate) fn to_file(
        file: Descriptor,
        content: Content,
        encoding: Encoding,
        name: &str,
    ) -> Self {
        let mut port = Self::draining_into(file, content, name);
        port.transcoder = encoding.needs_conversion().then_some(encoding.into());
        if encoding.writes_mark && !matches!(port.offset(), Ok(1..)) {
            _ = encoding.encode("\u{feff}", &mut port.buffer);
        }
        port
    }

    pub(super) fn standard_output(is_interrupted: Interruption) -> Self {
        let mut port = Self::draining_into(
            Descriptor::standard(libc::STDOUT_FILENO, is_interrupted),
            Content::Either,
            "standard output",
        );
        (port.flush_lines, port.restores_names) = (io::stdout().is_terminal(), true);
        port
    }

    pub(super) fn standard_error(is_interrupted: Interruption) -> Self {
        let mut port = Self::draining_into(
            Descriptor::standard(libc::STDERR_FILENO, is_interrupted),
            Content::Either,
            "standard error",
        );
        (port.threshold, port.restores_names) = (0, true);
        port
    }

    /// Makes a binary port a textual one.
    pub(crate) fn transcode(&mut self, transcoder: Transcoder) {
        (self.content, self.is_transcoded) = (Content::Text, true);
        self.transcoder = transcoder.changes_output().then_some(transcoder);
        self.owes_mark = transcoder.encoding.writes_mark;
    }

    /// Whether what it holds is the UTF-8 of a string, and not the bytes of a file.
    pub(crate) fn holds_string(&self) -> bool {
        self.content == Content::Text && !self.is_transcoded && self.sink.is_none()
    }

    pub(super) fn descriptor(&self) -> Option<&Descriptor> {
        self.sink.as_ref()
    }

    pub(super) fn converts(&self) -> bool {
        self.transcoder.is_some()
    }

    pub(crate) fn is_standard(&self) -> bool {
        self.sink.as_ref().is_some_and(Descriptor::is_standard)
    }

    pub(crate) fn buffering(&self) -> Buffering {
        match (self.threshold, self.flush_lines) {
            (0, _) => Buffering::None,
            (_, true) => Buffering::Line,
            (_, false) => Buffering::Block,
        }
    }

    /// It matters only to a port with a descriptor.
    pub(crate) fn set_buffering(&mut self, mode: Buffering) {
        if self.sink.is_some() {
            self.threshold = if mode == Buffering::None {
                0
            } else {
                BUFFER_SIZE
            };
            self.flush_lines = mode == Buffering::Line;
        }
    }

    /// Whether it is a custom port that holds anything, or else as much as it should.
    #[inline]
    pub(crate) fn awaits_program(&self, if_anything: bool) -> bool {
        self.is_custom && self.buffer.len() > if if_anything { 0 } else { CUSTOM_BUFFER }
    }

    /// The position: in characters for a string, and otherwise in bytes.
    pub(crate) fn offset(&self) -> Result<u64, PortError> {
        Ok(match &self.sink {
            Some(sink) => {
                sink.offset().map_err(|_| PortError::NoPosition)? + self.buffer.len() as u64
            }
            None if self.holds_string() => count_chars(&self.buffer) as u64,
            None => self.buffer.len() as u64,
        })
    }

    pub(crate) fn set_offset(&mut self, offset: u64) -> Result<(), PortError> {
        self.offset()?;
        self.flush()?;
        if let Some(sink) = &self.sink {
            let moved = sink.seek(SeekFrom::Start(offset));
            return moved.map(drop).map_err(|_| PortError::InvalidPosition);
        }
        let here = self.buffer.len();
        self.restore_overwritten();
        let found = self.index_of(&self.buffer, offset as usize);
        let start = found.unwrap_or(here);
        let bytes = self.buffer.split_off(start);
        self.overwritten = Some(Box::new(Overwritten { start, bytes }));
        found.map(drop).ok_or(PortError::InvalidPosition)
    }

    /// The index in `bytes` that is this many units of position from their start.
    fn index_of(&self, bytes: &[u8], units: usize) -> Option<usize> {
        match self.holds_string() {
            true => (0..=bytes.len())
                .filter(|&index| bytes.get(index).is_none_or(|&byte| starts_char(byte)))
                .nth(units),
            false => (units <= bytes.len()).then_some(units),
        }
    }

    /// Puts back what has not been written over since the port was moved, and goes to the end.
    fn restore_overwritten(&mut self) {
        if let Some(old) = self.overwritten.take() {
            let new = &self.buffer[old.start..];
            let units = if self.holds_string() {
                count_chars(new)
            } else {
                new.len()
            };
            let kept = self.index_of(&old.bytes, units).unwrap_or(old.bytes.len());
            self.buffer.extend_from_slice(&old.bytes[kept..]);
        }
    }

    /// Lends all that a port in memory holds, and leaves its position as it is.
    pub(crate) fn with_contents<T>(&mut self, action: impl FnOnce(&[u8]) -> T) -> T {
        let (start, was_moved) = (self.buffer.len(), self.overwritten.is_some());
        self.restore_overwritten();
        let result = action(&self.buffer);
        if was_moved {
            let bytes = self.buffer.split_off(start);
            self.overwritten = Some(Box::new(Overwritten { start, bytes }));
        }
        result
    }

    /// Empties a port in memory.
    pub(crate) fn clear(&mut self) {
        self.buffer.clear();
        (self.overwritten, self.last_byte) = (None, b'\n');
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.open
    }

    /// Whether a flush has ever failed.
    pub(crate) fn has_lost_output(&self) -> bool {
        self.has_lost_output
    }

    /// Whether nothing has been written since the last line feed.
    pub(crate) fn at_line_start(&self) -> bool {
        self.last_byte == b'\n'
    }

    /// Notes that something else, such as the line editor, has ended the line.
    pub(crate) fn assume_line_start(&mut self) {
        self.last_byte = b'\n';
    }

    /// What has been written up to the position, if this is a string or bytevector port.
    pub(crate) fn collected(&self) -> Option<&[u8]> {
        (self.threshold == usize::MAX && !self.is_custom).then_some(&self.buffer)
    }

    /// The memory that closing the port gives back. A port in memory keeps its contents.
    pub(super) fn size(&self) -> usize {
        self.sink.as_ref().map_or(0, |_| BUFFER_SIZE)
    }

    /// The length of a port in memory, if it has doubled since [`check`](Self::check) was called.
    #[inline]
    pub(crate) fn unchecked_length(&self) -> Option<usize> {
        Some(self.buffer.len())
            .filter(|&length| length / 2 > self.checked && self.threshold == usize::MAX)
    }

    pub(crate) fn check(&mut self) {
        self.checked = self.buffer.len();
    }

    /// How much a port in memory has grown since this was last asked.
    #[inline]
    pub(crate) fn take_growth(&mut self) -> usize {
        let growth = self.buffer.capacity().saturating_sub(self.accounted);
        self.accounted += growth;
        growth
    }

    /// Whether adding so many bytes calls for nothing else, such as a flush or more memory.
    #[inline]
    fn simply_takes(&self, count: usize) -> bool {
        self.open
            && self.sharer.is_none_or(|sharer| !(sharer.has_text)())
            && self.buffer.len() + count <= self.buffer.capacity()
            && self.buffer.len() + count < self.threshold
    }

    /// Adds a byte if that is simple, and says whether it did.
    #[inline]
    pub(crate) fn put(&mut self, byte: u8) -> bool {
        let is_simple = self.transcoder.is_none()
            && self.simply_takes(1)
            && !(self.flush_lines && byte == b'\n');
        if is_simple {
            self.buffer.push(byte);
            self.last_byte = byte;
        }
        is_simple
    }

    /// The same for a character that needs encoding.
    #[inline]
    pub(crate) fn put_encoded(&mut self, c: char) -> bool {
        let encoding = match self.transcoder {
            Some(transcoder) => transcoder.encoding,
            None if self.restores_names => return false,
            None => Encoding::UTF_8,
        };
        let mut utf_8 = [0; LONGEST_CHARACTER];
        let is_simple = c != '\n'
            && !self.owes_mark
            && self.simply_takes(LONGEST_CHARACTER)
            && (encoding.encode(c.encode_utf8(&mut utf_8), &mut self.buffer)).is_ok();
        if is_simple {
            self.last_byte = utf_8[0];
        }
        is_simple
    }

    /// Lets `extend` add up to `room` bytes to the buffer, and flushes if that is due.
    #[inline]
    fn append(&mut self, room: usize, extend: impl FnOnce(&mut Vec<u8>)) -> Result<(), PortError> {
        if let Some(sharer) = self.sharer.filter(|sharer| (sharer.has_text)()) {
            self.flush()?;
            (sharer.flush)();
        }
        let start = self.buffer.len();
        room::reserve(&mut self.buffer, room)?;
        extend(&mut self.buffer);
        let last_byte = self.buffer[start..].last().copied();
        let ends_line = self.flush_lines && self.buffer[start..].contains(&b'\n');
        if let Some(transcoder) = self.transcoder {
            self.encode_from(start, transcoder)?;
        }
        self.last_byte = last_byte.unwrap_or(self.last_byte);
        if self.buffer.len() >= self.threshold || ends_line {
            self.flush()?;
        }
        Ok(())
    }

    /// Converts the text at the end of the buffer, or removes it if it cannot be converted.
    #[cold]
    fn encode_from(&mut self, start: usize, transcoder: Transcoder) -> Result<(), PortError> {
        let text = self.buffer.split_off(start);
        let text = str::from_utf8(&text).expect("a textual port is given UTF-8");
        if !text.is_empty()
            && std::mem::take(&mut self.owes_mark)
            && !matches!(self.offset(), Ok(1..))
        {
            transcoder.encode("\u{feff}", &mut self.buffer)?;
        }
        (transcoder.encode(text, &mut self.buffer)).inspect_err(|_| self.buffer.truncate(start))
    }

    #[inline]
    pub(crate) fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), PortError> {
        self.append(bytes.len(), |buffer| buffer.extend_from_slice(bytes))
    }

    pub(crate) fn write_chars(&mut self, chars: &[char]) -> Result<(), PortError> {
        if crate::unicode::is_ascii(chars) {
            self.append(chars.len(), |buffer| {
                buffer.extend(chars.iter().map(|&c| c as u8))
            })
        } else {
            self.write_text(&String::from_iter(chars))
        }
    }

    #[inline]
    pub(crate) fn write_text(&mut self, text: &str) -> Result<(), PortError> {
        match self.restores_names && self.transcoder.is_none() {
            true => self.write_bytes(&crate::posix::with_names_restored(text)),
            false => self.write_bytes(text.as_bytes()),
        }
    }

    #[inline]
    pub(crate) fn write_char(&mut self, c: char) -> Result<(), PortError> {
        if c.is_ascii() {
            self.write_bytes(&[c as u8])
        } else {
            self.write_text(c.encode_utf8(&mut [0; 4]))
        }
    }

    /// Writes as much as can be written, and keeps the rest. It allocates nothing.
    fn drain(&mut self) -> io::Result<()> {
        let Some(sink) = &self.sink else {
            return Ok(());
        };
        // While the buffer is out, a signal handler that salvages output cannot write it twice.
        let mut buffer = std::mem::take(&mut self.buffer);
        let mut rest = &buffer[..];
        let result = sink.write(&mut rest);
        let written = buffer.len() - rest.len();
        buffer.drain(..written);
        self.buffer = buffer;
        result
    }

    pub(crate) fn flush(&mut self) -> Result<(), PortError> {
        let result = self.drain().map_err(PortError::from);
        if self.sink.is_some() && !matches!(result, Err(PortError::Interrupted)) {
            self.has_lost_output |= result.is_err();
            self.buffer.clear();
            self.buffer.shrink_to(2 * BUFFER_SIZE);
        }
        result
    }

    /// Flushes on behalf of another port. A failure is left for the next write or flush to meet.
    pub(super) fn flush_quietly(&mut self) {
        if (self.drain()).is_err_and(|error| error.kind() != io::ErrorKind::Interrupted) {
            self.threshold = 0;
        }
    }

    /// From now on, a flush gives up on a pipe that stays full.
    pub(super) fn hurry(&mut self) {
        if let Some(sink) = &mut self.sink {
            sink.is_interrupted = || true;
        }
    }

    /// Flushes and closes. The port is closed even if that fails, unless it is interrupted.
    pub(crate) fn close(&mut self) -> Result<(), PortError> {
        let flushed = self.flush();
        if let Err(PortError::Interrupted) = flushed {
            return flushed;
        }
        self.open = false;
        if self.sink.is_some() {
            self.buffer = Vec::new();
        }
        let closed = self.sink.take().map_or(Ok(()), Descriptor::close);
        flushed.and(closed.map_err(PortError::Io))
    }
}

impl Drop for OutputPort {
    /// The last resort, for a panic or an embedder: orderly exits flush first, and report failure.
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
