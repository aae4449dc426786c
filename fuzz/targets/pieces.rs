//! A mutator for all the targets. Changing bytes mostly makes syntax errors, so it usually changes
//! whole pieces instead: words, numbers, operators, and brackets with all that they hold.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

const EDGES: &str = "0 1 -1 3 63 64 65 128 256 65536 2147483647 2147483648 4294967296 \
                     1152921504606846976 9223372036854775807 18446744073709551615 1.5 1e999";

/// What sort of piece a byte starts.
fn sort(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => b'0',
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => b'a',
        _ if b"+-*/%<>=!&|^~".contains(&byte) => b'+',
        _ => byte,
    }
}

fn pieces(text: &[u8]) -> Vec<Range<usize>> {
    let (mut pieces, mut open, mut end) = (Vec::new(), Vec::new(), 0);
    let continues = |&a: &u8, &b: &u8| {
        matches!(
            [sort(a), sort(b)],
            [b'a' | b'0', b'a' | b'0'] | [b'+', b'+']
        )
    };
    for token in text.chunk_by(continues) {
        let start = end;
        end += token.len();
        match sort(token[0]) {
            b'(' | b'[' | b'{' => open.push(start),
            b')' | b']' | b'}' => pieces.extend(open.pop().map(|start| start..end)),
            b'a' | b'0' | b'+' => pieces.push(start..end),
            _ => {}
        }
    }
    pieces
}

/// Mutates the first `size` bytes of `data`, and returns their new number. `phrases` has, between
/// bars, pieces that are at home almost anywhere in the language.
pub fn mutate(data: &mut [u8], size: usize, limit: usize, seed: u32, phrases: &str) -> usize {
    let mut draws = 0;
    let mut below = |bound: usize| {
        draws += 1;
        BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, draws)) as usize % bound
    };
    let text = &data[..size];
    let pieces = pieces(text);
    if pieces.is_empty() || below(4) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, limit);
    }
    let old = pieces[below(pieces.len())].clone();
    let old_sort = sort(text[old.start]);
    let others = pieces.iter().map(|piece| &text[piece.clone()]);
    let choices: Vec<&[u8]> = match below(8) {
        0 => vec![b""],
        1 => others.collect(),
        2 | 3 => phrases.split('|').map(str::as_bytes).collect(),
        4..=6 if old_sort == b'0' => EDGES.split(' ').map(str::as_bytes).collect(),
        _ => others.filter(|other| sort(other[0]) == old_sort).collect(),
    };
    let new = choices[below(choices.len())];
    let mutant = match below(4) {
        0 => [&text[..old.start], new, b" ", &text[old.start..]].concat(),
        _ => [&text[..old.start], new, &text[old.end..]].concat(),
    };
    let size = mutant.len().min(limit);
    data[..size].copy_from_slice(&mutant[..size]);
    size
}
