//! The IR's parser and verifier. What passes both must print as text that does, and is the same.

#![no_main]

mod pieces;

use mclosure_jit::ir;

fn reprinted(text: &str) -> Result<String, String> {
    let module = ir::parse(text).map_err(|error| error.to_string())?;
    ir::verify(&module).map_err(|error| error.to_string())?;
    Ok(module.to_string())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = reprinted(&String::from_utf8_lossy(bytes)) {
        assert_eq!(reprinted(&text), Ok(text));
    }
});

const PHRASES: &str = "i32|i64|f32|f64|0L|1.5|cold|local|\"\\00\"|[]|()|{}";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, limit: usize, seed: u32| {
    pieces::mutate(data, size, limit, seed, PHRASES)
});
