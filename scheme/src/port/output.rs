//! Output ports: a buffer that either grows in memory or drains into a descriptor.
//!
//! Bytes that could not be written are dropped when the failure is reported, so that a full disk is
//! reported once and not again on every later flush.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal, Write};

use super::descriptor::Descriptor;
use super::{BUFFER_SIZE, Content, PortError};

pub(crate) struct OutputPort {
    buffer: Vec<u8>,
    sink: Option<Descriptor>,
    /// The buffer is flushed when it grows to this length.
    threshold: usize,
    flush_lines: bool,
    /// The size of a port in memory when the collector was last told of it.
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
            accounted: 2048,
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

    fn draining_into(sink: Descriptor, content: Content, name: &str) -> Self {
        let mut port = Self::in_memory(content);
        (port.sink, port.threshold, port.name) = (Some(sink), BUFFER_SIZE, name.to_owned().into());
        port
    }

    pub(crate) fn to_file(file: File, content: Content, name: &str) -> Self {
        Self::draining_into(Descriptor::File(file), content, name)
    }

    pub(super) fn standard_output() -> Self {
        let mut port = Self::draining_into(
            Descriptor::Standard(libc::STDOUT_FILENO),
            Content::Either,
            "standard output",
        );
        port.flush_lines = io::stdout().is_terminal();
        port
    }

    pub(super) fn standard_error() -> Self {
        let mut port = Self::draining_into(
            Descriptor::Standard(libc::STDERR_FILENO),
            Content::Either,
            "standard error",
        );
        port.threshold = 0;
        port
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

    /// All that has been written, if this is a string or bytevector port.
    pub(crate) fn collected(&mut self) -> Option<&mut Vec<u8>> {
        (self.threshold == usize::MAX).then_some(&mut self.buffer)
    }

    /// The size of a port in memory, if it has doubled since [`account`](Self::account) was called.
    #[inline]
    pub(crate) fn unaccounted_size(&self) -> Option<usize> {
        Some(self.buffer.len())
            .filter(|&size| size / 2 > self.accounted && self.threshold == usize::MAX)
    }

    pub(crate) fn account(&mut self) {
        self.accounted = self.buffer.len();
    }

    /// Adds a byte if that calls for nothing else, such as a flush or more memory, and says whether
    /// it did.
    #[inline]
    pub(crate) fn put(&mut self, byte: u8) -> bool {
        let length = self.buffer.len();
        let is_simple = self.open
            && length < self.buffer.capacity()
            && length + 1 < self.threshold
            && !(self.flush_lines && byte == b'\n');
        if is_simple {
            self.buffer.push(byte);
            self.last_byte = byte;
        }
        is_simple
    }

    /// Lets `extend` add up to `room` bytes to the buffer, and flushes if that is due.
    #[inline]
    fn append(&mut self, room: usize, extend: impl FnOnce(&mut Vec<u8>)) -> Result<(), PortError> {
        let start = self.buffer.len();
        super::reserve(&mut self.buffer, room)?;
        extend(&mut self.buffer);
        let added = &self.buffer[start..];
        self.last_byte = added.last().copied().unwrap_or(self.last_byte);
        if self.buffer.len() >= self.threshold || (self.flush_lines && added.contains(&b'\n')) {
            self.flush()?;
        }
        Ok(())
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
        self.write_bytes(text.as_bytes())
    }

    #[inline]
    pub(crate) fn write_char(&mut self, c: char) -> Result<(), PortError> {
        if c.is_ascii() {
            self.write_bytes(&[c as u8])
        } else {
            self.write_text(c.encode_utf8(&mut [0; 4]))
        }
    }

    pub(crate) fn flush(&mut self) -> Result<(), PortError> {
        let Some(sink) = &mut self.sink else {
            return Ok(());
        };
        let result = sink.write_all(&self.buffer);
        self.has_lost_output |= result.is_err();
        self.buffer.clear();
        self.buffer.shrink_to(2 * BUFFER_SIZE);
        Ok(result?)
    }

    /// Flushes on behalf of another port. A failure is left for the next write or flush to meet.
    pub(super) fn flush_quietly(&mut self) {
        let Some(sink) = &mut self.sink else { return };
        while let Ok(count @ 1..) = if self.buffer.is_empty() {
            Ok(0)
        } else {
            sink.write(&self.buffer)
        } {
            self.buffer.drain(..count);
        }
        if !self.buffer.is_empty() {
            self.threshold = 0;
        }
    }

    /// Flushes and closes. The port is closed even if that fails.
    pub(crate) fn close(&mut self) -> Result<(), PortError> {
        let flushed = self.flush();
        self.open = false;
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
