//! The system's names as text. They are bytes, which need not be UTF-8.

use std::borrow::Cow;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A byte that is not UTF-8 becomes this code point plus the byte, which is one for private use.
const ESCAPE: u32 = 0x10_ff00;

/// Until a byte has been escaped, such a character can only be meant as itself.
static HAS_ESCAPED: AtomicBool = AtomicBool::new(false);

/// The character that stands for a byte that is not ASCII.
pub(crate) fn escape(byte: u8) -> char {
    HAS_ESCAPED.store(true, Relaxed);
    char::from_u32(ESCAPE + u32::from(byte)).expect("it is within the last plane")
}

fn escaped_byte(c: char) -> Option<u8> {
    let byte = u32::from(c).checked_sub(ESCAPE)? as u8;
    (!byte.is_ascii()).then_some(byte)
}

/// The text for a name, from which [`name_of`] gives the very same bytes.
pub(crate) fn text_of(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            match escaped_byte(c) {
                Some(_) => text.extend(c.to_string().bytes().map(escape)),
                None => text.push(c),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(escape));
    }
    text
}

pub(crate) fn name_of(text: &[char]) -> OsString {
    let mut bytes = Vec::with_capacity(text.len());
    for &c in text {
        match escaped_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    OsString::from_vec(bytes)
}

pub(crate) fn path_of(text: &str) -> PathBuf {
    name_of(&Vec::from_iter(text.chars())).into()
}

/// The bytes of a text that may have names in it.
#[inline]
pub(crate) fn with_names_restored(text: &str) -> Cow<'_, [u8]> {
    match HAS_ESCAPED.load(Relaxed) && !text.is_ascii() {
        true => name_of(&Vec::from_iter(text.chars())).into_vec().into(),
        false => text.as_bytes().into(),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn every_name_survives_a_round_trip() {
        let pieces: [&[u8]; 7] = [
            b"a",
            b"\xff",
            b"\xc3",
            b"\xa9",
            b"\xf4\x8f",
            b"\xbf\xbf",
            b"\xed\xa0\x80",
        ];
        for number in 0..7_usize.pow(4) {
            let name = [1, 7, 49, 343]
                .map(|unit| pieces[number / unit % 7])
                .concat();
            let name = OsString::from_vec(name);
            assert_eq!(
                name_of(&Vec::from_iter(text_of(name.as_bytes()).chars())),
                name
            );
        }
        assert_eq!(text_of("é€😀".as_bytes()), "é€😀");
    }
}
