//! Translation phases 1 and 2: a file's bytes become the text that the lexer reads.
//!
//! That text is UTF-8, without a byte-order mark or spliced lines. A byte that is not UTF-8, as in
//! a Latin-1 string, travels as a private-use character and becomes the same byte on the way out.

use std::borrow::Cow;

use bumpalo::Bump;

/// The characters from here on stand for the bytes 0x80 to 0xFF.
const RAW_BYTES: u32 = 0x10_FF80;

/// A file's text, ready for the lexer.
#[derive(Clone, Copy)]
pub(super) struct Cleaned<'a> {
    pub text: &'a str,
    /// Pairs of offsets, in `text` and in the file, wherever the two change their distance.
    pub anchors: &'a [(usize, usize)],
}

/// Whether a file starts with UTF-16's byte-order mark, or with two of its ASCII characters.
pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    match *bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => true,
        [first, 0, second, 0, ..] | [0, first, 0, second, ..] => first != 0 && second != 0,
        _ => false,
    }
}

/// A carriage return on its own ends a line too, and becomes a line feed.
pub(super) fn with_line_feeds(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') {
        return Cow::Borrowed(bytes);
    }
    let ends_line = |at: usize| bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    (0..bytes.len())
        .map(|at| if ends_line(at) { b'\n' } else { bytes[at] })
        .collect()
}

pub(super) fn clean<'a>(bytes: &[u8], trigraphs: bool, arena: &'a Bump) -> Cleaned<'a> {
    let mut text = String::with_capacity(bytes.len());
    let mut anchors = Vec::new();
    let body = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let mut offset = bytes.len() - body.len();
    anchors.push((0, offset));
    // Nearly every file is valid, and `from_utf8` sees that much faster than `utf8_chunks` does.
    let whole = str::from_utf8(body).ok().map(|text| (text, &[][..]));
    let chunks = if whole.is_some() { &[] } else { body }.utf8_chunks();
    for (mut rest, invalid) in chunks
        .map(|chunk| (chunk.valid(), chunk.invalid()))
        .chain(whole)
    {
        offset += rest.len();
        while let Some(at) = if trigraphs {
            rest.find(['\\', '?'])
        } else {
            rest.find('\\')
        } {
            text.push_str(&rest[..at]);
            let (character, after) =
                trigraph(&rest[at..]).unwrap_or((char::from(rest.as_bytes()[at]), &rest[at + 1..]));
            let next_line = after
                .trim_start_matches([' ', '\t', '\r'])
                .strip_prefix('\n');
            let consumed_from = rest.len() - at;
            rest = next_line.filter(|_| character == '\\').unwrap_or_else(|| {
                text.push(character);
                after
            });
            if consumed_from - rest.len() > 1 {
                anchors.push((text.len(), offset - rest.len()));
            }
        }
        text.push_str(rest);
        for &byte in invalid {
            text.extend(char::from_u32(RAW_BYTES + u32::from(byte & 0x7F)));
            offset += 1;
            anchors.push((text.len(), offset));
        }
    }
    Cleaned {
        text: arena.alloc_str(&text),
        anchors: arena.alloc_slice_copy(&anchors),
    }
}

fn trigraph(text: &str) -> Option<(char, &str)> {
    let index = "=(/)'<!>-".find(text.strip_prefix("??")?.chars().next()?)?;
    Some((char::from(b"#[\\]^{|}~"[index]), &text[3..]))
}

/// The byte that `character` stands for, if the source was not UTF-8 there.
pub(crate) fn raw_byte(character: char) -> Option<u8> {
    u32::from(character)
        .checked_sub(RAW_BYTES)
        .map(|low| low as u8 | 0x80)
}

/// Appends `text` as the bytes that the source had.
pub(crate) fn restore(text: &str, out: &mut Vec<u8>) {
    if text.is_ascii() {
        return out.extend_from_slice(text.as_bytes());
    }
    for character in text.chars() {
        match raw_byte(character) {
            Some(byte) => out.push(byte),
            None => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
}
