//! The Scheme reader and expander, as far as bytecode. The program is never run.

#![no_main]

mod pieces;

libfuzzer_sys::fuzz_target!(|_text: &[u8]| {
    #[cfg(fuzzing)]
    mscheme::fuzz_expander(_text);
});

const PHRASES: &str = "()|...|_|.|'|`|,|,@|#()|#0=|#0#|#;|else|=>|(begin)|(values)|lambda|define|set!|\
    let|letrec|do|case|define-values|define-syntax|syntax-rules|quote|(define x 1)|\"a\"|#\\a|#f";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, limit: usize, seed: u32| {
    pieces::mutate(data, size, limit, seed, PHRASES)
});
