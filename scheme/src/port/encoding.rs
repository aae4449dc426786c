//! The encodings of text files, by their names in the WHATWG Encoding Standard, and R6RS's
//! transcoders, which add line endings and a way to treat errors.

use encoding_rs::{DecoderResult, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, mem};

use super::PortError;

/// Stands in decoded text for what could not be decoded. It is no part of any UTF-8.
const MALFORMED: u8 = 0xff;

#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    standard: &'static encoding_rs::Encoding,
    /// The name "utf-16" gives no byte order, so a file that is written starts with a mark.
    pub(super) writes_mark: bool,
    /// Whether each byte is its own code point, which the standard's "latin1" does not promise.
    is_latin_1: bool,
}

/// What becomes of bytes that are no character, and of characters that an encoding lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnError {
    Raise,
    Replace,
    Ignore,
    /// A byte is read as it would be in the name of a file.
    Escape,
}

#[derive(Clone, Copy)]
pub(crate) struct Transcoder {
    pub(crate) encoding: Encoding,
    /// What a line feed is written as. If there is one, every line ending is read as a line feed.
    pub(crate) line_ending: Option<&'static str>,
    pub(crate) on_error: OnError,
}

impl From<Encoding> for Transcoder {
    fn from(encoding: Encoding) -> Self {
        Self {
            encoding,
            line_ending: None,
            on_error: OnError::Raise,
        }
    }
}

impl Transcoder {
    pub(super) fn changes_output(self) -> bool {
        self.encoding.needs_conversion() || self.line_ending.is_some_and(|ending| ending != "\n")
    }

    /// Adds `text` to `bytes`, or some of it if that fails.
    pub(super) fn encode(self, text: &str, bytes: &mut Vec<u8>) -> Result<(), PortError> {
        let ending = (self.line_ending).filter(|&ending| ending != "\n" && text.contains('\n'));
        let ended = ending.map(|ending| text.replace('\n', ending));
        let (text, start) = (ended.as_deref().unwrap_or(text), bytes.len());
        match self.encoding.encode(text, bytes) {
            Err(_) if self.on_error != OnError::Raise => {
                let substitute = (self.on_error == OnError::Replace).then_some('?');
                let mended = (text.chars())
                    .filter_map(|c| (!self.encoding.lacks(c)).then_some(c).or(substitute));
                bytes.truncate(start);
                self.encoding.encode(&String::from_iter(mended), bytes)
            }
            result => result,
        }
    }
}

impl Encoding {
    pub(crate) const UTF_8: Self = Self {
        standard: UTF_8,
        writes_mark: false,
        is_latin_1: false,
    };

    /// Big-endian, unless a mark says not.
    pub(crate) const UTF_16: Self = Self {
        standard: UTF_16BE,
        writes_mark: true,
        is_latin_1: false,
    };

    pub(crate) const LATIN_1: Self = Self {
        standard: WINDOWS_1252,
        writes_mark: false,
        is_latin_1: true,
    };

    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(Self {
            standard: encoding_rs::Encoding::for_label_no_replacement(name.as_bytes())?,
            writes_mark: name.trim().eq_ignore_ascii_case("utf-16"),
            is_latin_1: false,
        })
    }

    /// The encoding whose byte order mark `bytes` start with, and the length of the mark.
    pub(super) fn of_mark(bytes: &[u8]) -> Option<(Self, usize)> {
        let (standard, length) = encoding_rs::Encoding::for_bom(bytes)?;
        let encoding = Self {
            standard,
            ..Self::UTF_8
        };
        Some((encoding, length))
    }

    /// Whether pieces of text can be encoded one by one, which a shift state rules out.
    pub(crate) fn is_writable(self) -> bool {
        self.standard != ISO_2022_JP
    }

    /// Whether text differs from the UTF-8 that buffers hold.
    pub(super) fn needs_conversion(self) -> bool {
        self.standard != UTF_8
    }

    pub(super) fn decoder(self) -> Option<Box<Decoder>> {
        self.needs_conversion().then(|| {
            Box::new(Decoder {
                inner: new_decoder(self.standard, true),
                is_latin_1: self.is_latin_1,
                held: 0,
            })
        })
    }

    fn lacks(self, c: char) -> bool {
        match self.is_latin_1 {
            true => c > '\u{ff}',
            false => self.standard.encode(c.encode_utf8(&mut [0; 4])).2,
        }
    }

    /// Adds `text` to `bytes`, or what comes before some character if that fails.
    #[inline]
    pub(super) fn encode(self, text: &str, bytes: &mut Vec<u8>) -> Result<(), PortError> {
        // encoding_rs reads UTF-16, but does not write it.
        if is_utf_16(self.standard) {
            for unit in text.encode_utf16() {
                bytes.extend(match self.standard == UTF_16LE {
                    true => unit.to_le_bytes(),
                    false => unit.to_be_bytes(),
                });
            }
        } else if self.is_latin_1 {
            for c in text.chars() {
                bytes.push(u8::try_from(c).map_err(|_| PortError::Unencodable(c, "Latin-1"))?);
            }
        } else if self.standard == UTF_8 || text.is_ascii() {
            bytes.extend_from_slice(text.as_bytes());
        } else {
            let (encoded, _, has_failed) = self.standard.encode(text);
            if has_failed && let Some(c) = text.chars().find(|&c| self.lacks(c)) {
                return Err(PortError::Unencodable(c, self.standard.name()));
            }
            bytes.extend_from_slice(&encoded);
        }
        Ok(())
    }
}

fn is_utf_16(standard: &encoding_rs::Encoding) -> bool {
    standard == UTF_16LE || standard == UTF_16BE
}

/// In an older encoding, the bytes of a mark are ordinary characters.
fn new_decoder(standard: &'static encoding_rs::Encoding, at_start: bool) -> encoding_rs::Decoder {
    match at_start && is_utf_16(standard) {
        true => standard.new_decoder(),
        false => standard.new_decoder_without_bom_handling(),
    }
}

/// How many characters some UTF-8 holds.
pub(super) fn count_chars(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| starts_char(byte)).count()
}

pub(super) fn starts_char(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

/// Turns a stream into UTF-8, piece by piece.
pub(super) struct Decoder {
    inner: encoding_rs::Decoder,
    is_latin_1: bool,
    /// The bytes of a UTF-16 surrogate whose partner is yet to come.
    held: usize,
}

impl Decoder {
    pub(super) fn name(&self) -> &'static str {
        self.inner.encoding().name()
    }

    /// Forgets what came before, for a stream that has been moved.
    pub(super) fn restart(&mut self, at_start: bool) {
        (self.inner, self.held) = (new_decoder(self.inner.encoding(), at_start), 0);
    }

    /// How many bytes of the stream the last of its output came from, unless that cannot be told.
    pub(super) fn source_length(&self, text: &[u8]) -> Option<usize> {
        let pairs = || {
            text.iter()
                .filter(|&&byte| (0xf0..MALFORMED).contains(&byte))
                .count()
        };
        match self.inner.encoding() {
            standard if is_utf_16(standard) => Some(2 * (count_chars(text) + pairs()) + self.held),
            standard => standard.is_single_byte().then(|| count_chars(text)),
        }
    }

    /// Converts the bytes from `start` on. A malformed sequence becomes one invalid byte, so that
    /// it is reported when the reader gets there.
    pub(super) fn convert(&mut self, buffer: &mut Vec<u8>, start: usize, is_last: bool) {
        let input = buffer.split_off(start);
        if self.is_latin_1 {
            return buffer.extend_from_slice(mem::decode_latin1(&input).as_bytes());
        }
        let (mut rest, mut piece) = (&input[..], [0; 4096]);
        loop {
            let (result, read, written) =
                (self.inner).decode_to_utf8_without_replacement(rest, &mut piece, is_last);
            rest = &rest[read..];
            buffer.extend_from_slice(&piece[..written]);
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => buffer.push(MALFORMED),
            }
        }
        let high = input
            .iter()
            .nth_back(usize::from(self.inner.encoding() == UTF_16BE));
        self.held = 2 * usize::from(high.is_some_and(|byte| byte & 0xfc == 0xd8));
        // A finished decoder takes no more, but a terminal or a growing file may have more.
        if is_last {
            self.restart(false);
        }
    }
}
