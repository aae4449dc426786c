//! mscheme's regular expressions, from the string syntax through an SRE to each of the engines,
//! beside `regex-lite`. The input's first line is a pattern, and the rest is a text to search.

#![no_main]

mod pieces;
mod procedure;

use mscheme::Value;
use procedure::Procedure;
use regex_lite::Regex;

/// The number, start and end of each submatch that is found; or `#f` if the pattern is refused.
const SEARCH: &str = r#"
(import (mscheme regex))
(lambda (pattern text)
  (let* ((re (guard (problem ((error-object? problem) #f)) (string->regexp pattern)))
         (m (and re (regexp-search re text))))
    (define (place k)
      (let ((start (regexp-match-submatch-start m k)))
        (if start (list k start (regexp-match-submatch-end m k)) '())))
    (and re (if m (append-map place (iota (+ (regexp-match-count m) 1))) '()))))"#;

thread_local! {
    static OURS: Procedure = Procedure::new(SEARCH);
}

/// The peer knows no Unicode, and no lines that end in a return. This takes the place of such
/// characters, and is in no class.
const ARROW: &str = "→";

/// Ways to write a set whose other cases the peer gets wrong.
const BEYOND_THE_PEER: [&str; 4] = ["\\u", "\\U", "\\x{", "[:^"];

/// Makes a text so long that a DFA seeks the end of the match.
const PADDING: usize = 520;

/// Repetitions within repetitions would spend the run on a few huge patterns.
const MOST_DIGITS: usize = 4;

fn found(regex: &Regex, text: &str) -> Value {
    let index = |offset: usize| text[..offset].chars().count();
    let captures = regex.captures(text);
    let numbers = (captures.iter().flat_map(|all| all.iter()).enumerate())
        .filter_map(|(k, it)| Some([k, index(it?.start()), index(it?.end())]));
    let integer = |n: usize| Value::Integer(n as i64);
    Value::List(numbers.flatten().map(integer).collect())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let (pattern, text) = input.split_once('\n').unwrap_or((&input, ""));
    let counts = (pattern.split('{').skip(1)).filter_map(|rest| rest.split('}').next());
    if counts
        .flat_map(str::bytes)
        .filter(u8::is_ascii_digit)
        .count()
        > MOST_DIGITS
    {
        return;
    }
    let is_plain = pattern.is_ascii() && !BEYOND_THE_PEER.iter().any(|it| pattern.contains(it));
    let peer = Regex::new(pattern).ok().filter(|_| is_plain);
    let text = text.replace(|c: char| c == '\r' || !c.is_ascii(), ARROW);
    for text in [text.clone(), text + &" ".repeat(PADDING)] {
        let ours = OURS.with(|ours| ours.call(&[pattern, &text]));
        if let (Value::List(_), Some(peer)) = (&ours, &peer) {
            assert_eq!(ours, found(peer, &text));
        }
    }
});

const PHRASES: &str = "a|.|*|+|?|*?|{2}|{1,3}|^|$|\\b|\\B|\\<|\\d|\\w|\\W|\\s|\\pL|[a-z]|[^a]|\
    [[:alpha:]]|(a)|(?:a)|(?<n>a)|(?i)|(?m)|(?s)|(?U)|(?-u)|&&|--|~~";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, limit: usize, seed: u32| {
    pieces::mutate(data, size, limit, seed, PHRASES)
});
