//! What R7RS needs from Unicode and the standard library lacks: simple case mappings, case folding
//! and decimal digits. The mappings are derived from the standard library's full ones.

/// The zero of every run of ten decimal digits (general category Nd).
const ZEROS: &[u32] = &[
    0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66,
    0xde6, 0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
    0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    0x104a0, 0x10d30, 0x10d40, 0x11066, 0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0,
    0x11650, 0x116c0, 0x116d0, 0x116da, 0x11730, 0x118e0, 0x11950, 0x11bf0, 0x11c50, 0x11d50,
    0x11da0, 0x11de0, 0x11f50, 0x16130, 0x16a60, 0x16ac0, 0x16b50, 0x16d70, 0x1ccf0, 0x1d7ce,
    0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e4f0, 0x1e5f1, 0x1e950, 0x1fbf0,
];

#[inline]
pub(crate) fn digit_value(c: char) -> Option<u32> {
    if c.is_ascii() {
        return c.to_digit(10);
    }
    let zero = ZEROS[ZEROS.partition_point(|&zero| zero <= c as u32) - 1];
    Some(c as u32 - zero).filter(|&value| value < 10)
}

/// Looks at every character, since a loop without an exit is vectorised.
#[inline]
pub(crate) fn is_ascii(chars: &[char]) -> bool {
    chars.iter().fold(0, |bits, &c| bits | c as u32) < 0x80
}

/// The characters as UTF-8.
pub(crate) fn encode(chars: &[char]) -> String {
    if !is_ascii(chars) {
        return String::from_iter(chars);
    }
    let bytes = chars.iter().map(|&c| c as u8).collect();
    String::from_utf8(bytes).expect("ASCII")
}

fn only(mut chars: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if chars.len() == 1 { chars.next() } else { None }
}

#[inline]
pub(crate) fn upcase(c: char) -> char {
    if c.is_ascii() {
        c.to_ascii_uppercase()
    } else {
        upcase_beyond_ascii(c)
    }
}

fn upcase_beyond_ascii(c: char) -> char {
    let offset = match c as u32 {
        // Greek with an iota below has a one-character capital as well as its full, longer one.
        0x1f80..=0x1f87 | 0x1f90..=0x1f97 | 0x1fa0..=0x1fa7 => 8,
        0x1fb3 | 0x1fc3 | 0x1ff3 => 9,
        _ => return only(c.to_uppercase()).unwrap_or(c),
    };
    char::from_u32(c as u32 + offset).unwrap_or(c)
}

#[inline]
pub(crate) fn downcase(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    c.to_lowercase().next().unwrap_or(c)
}

#[inline]
pub(crate) fn fold_char(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        // The Turkish i's fold only in Turkish.
        'İ' | 'ı' => c,
        // Cherokee folds to its capitals, which were encoded first.
        '\u{13a0}'..='\u{13fd}' | '\u{ab70}'..='\u{abbf}' => upcase(c),
        _ => downcase(upcase(c)),
    }
}

/// Full case folding, in which one character may become several.
pub(crate) fn fold_chars(chars: impl Iterator<Item = char>) -> String {
    let mut folded = String::new();
    for c in chars.map(fold_char) {
        match c {
            _ if c.is_ascii() => folded.push(c),
            'İ' => folded.extend(c.to_lowercase()),
            _ if c.to_uppercase().len() > 1 => folded.extend(c.to_uppercase().map(fold_char)),
            _ => folded.push(c),
        }
    }
    folded
}

pub(crate) fn fold_case(text: &str) -> String {
    fold_chars(text.chars())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_digits_are_sorted_and_known_to_the_standard_library() {
        assert!(super::ZEROS.is_sorted());
        for code in super::ZEROS.iter().flat_map(|&zero| zero..zero + 10) {
            assert!(
                char::from_u32(code).is_some_and(char::is_numeric),
                "{code:#x}"
            );
        }
    }
}
