//! The C preprocessor, its printer, and the rewrite pass as far as lang-c's tree.

#![no_main]

mod pieces;

libfuzzer_sys::fuzz_target!(|_text: &[u8]| {
    #[cfg(fuzzing)]
    cc_ext::fuzz_syntax(_text);
});

const PHRASES: &str = "#|##|...|__VA_ARGS__|__VA_OPT__(,)|defined|_Pragma(\"pack(1)\")|__has_include|\
    __LINE__|\n#if |\n#else\n|\n#endif\n|\n#define |\n#line |mclosure|typedef|__label__|\
    __attribute__((packed))|__typeof(int)|({})|int f(){}|L'a'|u8\"a\"";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, limit: usize, seed: u32| {
    pieces::mutate(data, size, limit, seed, PHRASES)
});
