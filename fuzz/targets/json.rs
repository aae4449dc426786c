//! mscheme's reader and writer of JSON, beside `serde_json`. They accept the same texts, and what
//! mscheme writes means what it has read.

#![no_main]

mod pieces;
mod procedure;

use mscheme::Value;
use procedure::Procedure;
use serde_json::Value as Json;

/// The text written again, or `#f` if it is not just one value. The reader has a second way in, for
/// generators.
const REWRITE: &str = r#"
(import (srfi 180) (only (srfi 158) string->generator))
(define (rewritten source)
  (guard (problem ((json-error? problem) #f))
    (let ((value (json-read source)) (text (open-output-string)))
      (json-write value text)
      (get-output-string text))))
(lambda (text)
  (let* ((port (open-input-string text)) (result (rewritten port)))
    (let rest ((c (read-char port)))
      (cond ((memv c '(#\space #\tab #\newline #\return)) (rest (read-char port)))
            ((or (not result) (char? c)) #f)
            ((equal? result (rewritten (string->generator text))) result)
            (else (error "a generator gives another value than" result))))))"#;

thread_local! {
    static OURS: Procedure = Procedure::new(REWRITE);
}

/// mscheme reads `-0` as an exact integer, which has no sign.
fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_same(a, b))
        }
        _ => a == b || [a, b].map(Json::as_f64) == [Some(0.0); 2],
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let theirs = serde_json::from_str::<Json>(&text);
    match (OURS.with(|ours| ours.call(&[&text])), theirs) {
        (Value::String(written), Ok(expected)) => {
            let again = serde_json::from_str(&written).expect("what is written is JSON");
            assert!(is_same(&again, &expected), "{written}");
        }
        (Value::String(_), Err(error)) => {
            let (error, its_limits) = (error.to_string(), ["recursion", "number out of range"]);
            let is_limit = its_limits.iter().any(|limit| error.starts_with(limit));
            assert!(is_limit, "accepted in spite of: {error}");
        }
        (_, theirs) => assert!(theirs.is_err(), "refused"),
    }
});

const PHRASES: &str =
    r#"[]|{}|null|true|false|-0|0.1e-7|1E+2|""|"a":|,|{"a":1}|[1,2]|\u00e9|\ud83d\ude00|\n|é"#;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, limit: usize, seed: u32| {
    pieces::mutate(data, size, limit, seed, PHRASES)
});
