//! The ways in for the targets under `fuzz/`. They are public only under `--cfg fuzzing`, where
//! `#include` finds nothing but the embedded headers.

use mclosure_jit::Target;

use crate::input::Input;
use crate::options::{Debugging, Options};
use crate::pipeline::{Goal, to_bytes};

/// Preprocesses and parses `text`.
pub fn fuzz_syntax(text: &[u8]) {
    let (input, mut options) = unit(text);
    options.trigraphs = true;
    if reaches(&input, &options, Goal::Tokens { has_markers: true }) {
        reaches(&input, &options, Goal::Tree);
    }
}

/// Checks and lowers `text` with every warning on, and verifies the IR. If it may have inline
/// assembly it goes on through the back end, up to the assembler.
pub fn fuzz_checker(text: &[u8]) {
    let (input, mut options) = unit(text);
    options.optimise.verify = true;
    for group in ["all", "extra"] {
        options.warnings.is_on.insert(group.into(), true);
    }
    if text.len() & 4 != 0 {
        (options.debug_info, options.lower.debugging) = (true, Debugging::Complete);
    }
    let has_assembly = text.windows(3).any(|word| word == b"asm");
    reaches(
        &input,
        &options,
        if has_assembly { Goal::Elf } else { Goal::Ir },
    );
}

fn unit(text: &[u8]) -> (Input, Options) {
    let input = Input {
        name: "fuzz.c".into(),
        text: text.into(),
        // Defining the predefined macros would take most of each run.
        is_preprocessed: true,
    };
    let options = Options {
        target: [Target::X86_64, Target::Aarch64][text.len() % 2],
        standard_version: Some([201710, 202311][text.len() / 2 % 2]),
        ..Options::default()
    };
    (input, options)
}

fn reaches(input: &Input, options: &Options, goal: Goal) -> bool {
    let outcome = to_bytes(input, options, goal);
    let is_silent = outcome
        .as_ref()
        .is_err_and(|error| error.to_string().is_empty());
    assert!(!is_silent, "it failed without a message");
    outcome.is_ok()
}
