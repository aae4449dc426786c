//! Brings source text, as editors save it, to one form: UTF-8 without a byte order mark, in which
//! every line ends in a line feed. Bytes that are not UTF-8 stay, for the reader to judge.

use std::path::Path;

use super::token::Lexer;
use super::{Located, Reader};
use crate::heap::{Error, ErrorKind, Heap, Result, poll};
use crate::port::{Content, Encoding, InputPort, PortError, PortId, Ports};
use crate::source::{SourceId, SourceMap};

/// The largest source file, in bytes.
const MAX_SOURCE_SIZE: usize = 256 << 20;

/// What ends a line, besides a line feed. An ending comes before those that are its prefixes.
const R7RS_ENDINGS: &[&str] = &["\r\n", "\r"];
const R6RS_ENDINGS: &[&str] = &["\r\n", "\r\u{85}", "\r", "\u{85}", "\u{2028}"];

/// Source text that is ready to be read.
pub(crate) struct SourceText {
    pub(crate) port: InputPort,
    pub(crate) id: SourceId,
}

fn contents(port: &mut InputPort) -> std::result::Result<Vec<u8>, PortError> {
    // A look at the first character makes the port obey a byte order mark.
    match port.peek_char() {
        Ok(_) | Err(PortError::InvalidText { .. }) => port.read_bytes(MAX_SOURCE_SIZE + 1),
        Err(error) => Err(error),
    }
}

fn with_line_feeds(mut rest: &[u8], endings: &[&str]) -> Vec<u8> {
    let mut text = Vec::with_capacity(rest.len());
    while let Some(&byte) = rest.first() {
        // After `#\`, U+0085 and U+2028 stand for themselves.
        let may_end = byte == b'\r' || !(byte.is_ascii() || text.ends_with(br"#\"));
        let is_next = |ending: &&&str| may_end && rest.starts_with(ending.as_bytes());
        let ending = endings.iter().find(is_next);
        text.push(if ending.is_some() { b'\n' } else { byte });
        rest = &rest[ending.map_or(1, |ending| ending.len())..];
    }
    text
}

/// Whether `#!r6rs` comes before the first token.
fn starts_with_r6rs(bytes: Vec<u8>) -> bool {
    let mut port = InputPort::from_bytes(bytes, Content::Text, String::new());
    let mut lexer = Lexer::new(&mut port);
    lexer.next().is_ok() && lexer.is_r6rs
}

impl SourceText {
    pub(crate) fn open(
        ports: &mut Ports,
        sources: &mut SourceMap,
        path: &Path,
    ) -> Result<SourceText> {
        let name = path.to_string_lossy();
        if cfg!(fuzzing) {
            return Err(Error::new("a fuzzed program has no files", &[]));
        }
        Self::load(sources, path, || {
            let file = ports.open_briefly(path)?;
            let mut port = InputPort::from_file(file, Content::Text, Encoding::UTF_8, &name);
            contents(&mut port)
        })
    }

    /// All of standard input, under the name `-`.
    pub(crate) fn standard_input(ports: &mut Ports, sources: &mut SourceMap) -> Result<SourceText> {
        Self::load(sources, "-".as_ref(), || {
            contents(ports.input(PortId::STANDARD_INPUT))
        })
    }

    fn load(
        sources: &mut SourceMap,
        path: &Path,
        read: impl FnOnce() -> std::result::Result<Vec<u8>, PortError>,
    ) -> Result<SourceText> {
        let key = path.as_os_str().as_encoded_bytes();
        let name = crate::posix::text_of(key);
        let bundled = sources.bundle.get("file", key);
        let fault = match bundled.map_or_else(read, |bytes| Ok(bytes.to_vec())) {
            Ok(bytes) if bytes.len() <= MAX_SOURCE_SIZE => {
                sources.bundle.put("file", key, &bytes);
                return Ok(Self::new(sources, &name, bytes));
            }
            Ok(_) => format!("it is larger than {} MB", MAX_SOURCE_SIZE >> 20),
            Err(error) => error.to_string(),
        };
        poll()?;
        let message = format!("cannot read {name:?}: {fault}");
        Err(Error::new(message, &[]).with_kind(ErrorKind::File))
    }

    /// Text whose positions are not recorded.
    pub(crate) fn anonymous(text: &str) -> SourceText {
        SourceText {
            port: InputPort::from_text(text),
            id: SourceId::NONE,
        }
    }

    /// The next form, unless the text is at its end.
    pub(crate) fn read(&mut self, heap: &mut Heap) -> Result<Option<Located>> {
        Reader::new(heap, &mut self.port, self.id).read()
    }

    /// Text that replaces any earlier one of this name.
    pub(crate) fn new(sources: &mut SourceMap, name: &str, bytes: Vec<u8>) -> SourceText {
        Self::recorded(sources, name, bytes, SourceMap::add_file)
    }

    /// One of many texts of this name.
    pub(crate) fn snippet(sources: &mut SourceMap, name: &str, bytes: Vec<u8>) -> SourceText {
        Self::recorded(sources, name, bytes, SourceMap::add_snippet)
    }

    fn recorded(
        sources: &mut SourceMap,
        name: &str,
        mut bytes: Vec<u8>,
        record: fn(&mut SourceMap, &str, String) -> SourceId,
    ) -> SourceText {
        if !bytes.is_ascii() && String::from_utf8_lossy(&bytes).contains(['\u{85}', '\u{2028}']) {
            // A comment before `#!r6rs` may end in one of them.
            let translated = with_line_feeds(&bytes, R6RS_ENDINGS);
            if starts_with_r6rs(translated.clone()) {
                bytes = translated;
            }
        }
        if bytes.contains(&b'\r') {
            bytes = with_line_feeds(&bytes, R7RS_ENDINGS);
        }
        let id = record(sources, name, String::from_utf8_lossy(&bytes).into_owned());
        let mut port = InputPort::from_bytes(bytes, Content::Text, name.to_owned());
        port.fold_case = Some(sources.folds_case);
        SourceText { port, id }
    }
}
