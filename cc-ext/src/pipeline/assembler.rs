//! Runs the system's assembler on a unit's inline assembly, and finds the source of its messages.

use std::fs::{self, File};
use std::path::Path;

use mclosure_jit::AssemblySource;
use mclosure_jit::ir::Location;

use crate::diagnostics::{Diagnostics, MAX_WARNINGS_SHOWN, Position};
use crate::error::Error;
use crate::options::Options;
use crate::toolchain;

pub(super) struct Message {
    is_error: bool,
    text: String,
    pub location: Location,
}

impl Message {
    pub fn report(self, position: Position, diagnostics: &mut Diagnostics) {
        match self.is_error {
            true => diagnostics.error(position, self.text),
            false => diagnostics.warning(position, "inline-asm", self.text),
        }
    }
}

/// Returns the contents of an object file. Otherwise there is an error among the `messages`.
pub(super) fn assemble(
    source: &AssemblySource,
    options: &Options,
    messages: &mut Vec<Message>,
) -> Option<Vec<u8>> {
    let mut printed = String::new();
    let outcome = run(&source.text, options, &mut printed);
    // Finding a line takes time, so those that could not be shown are dropped.
    *messages = [&[" Warning: ", " warning: "], &[" Error: ", " error: "]]
        .into_iter()
        .flat_map(|kinds| {
            let found = printed.lines().filter_map(|it| message(it, kinds, source));
            found.take(MAX_WARNINGS_SHOWN + 1)
        })
        .collect();
    if let Err(error) = &outcome
        && !messages.iter().any(|it| it.is_error)
    {
        messages.push(Message {
            is_error: true,
            text: format!("{}\n{printed}", error.cause()).trim_end().into(),
            location: source.first_location(),
        });
    }
    outcome.ok()
}

fn run(text: &str, options: &Options, printed: &mut String) -> Result<Vec<u8>, Error> {
    if cfg!(fuzzing) {
        return Err(Error::new("the assembler could open any file"));
    }
    let directory = tempfile::tempdir().map_err(Error::new)?;
    let [input, output, log] = ["asm.s", "asm.o", "log"].map(|name| directory.path().join(name));
    fs::write(&input, text).map_err(Error::new)?;
    let mut command = toolchain::system_compiler(options);
    command.arg("-c").arg(&input).arg("-o").arg(&output);
    // These are for `.include` and `.incbin`.
    let directories = options.include_directories.iter();
    command.args(directories.flat_map(|directory| [Path::new("-I"), directory]));
    command.args(&options.assembler_flags).env("LC_ALL", "C");
    command.stderr(File::create(&log).map_err(Error::new)?);
    let outcome = toolchain::run(&mut command, "inline assembly", false);
    *printed = String::from_utf8_lossy(&fs::read(log).map_err(Error::new)?).into_owned();
    outcome?;
    fs::read(output).map_err(Error::new)
}

/// Reads `FILE:LINE: Error: TEXT` and its kin.
fn message(line: &str, kinds: &[&str; 2], source: &AssemblySource) -> Option<Message> {
    let (kind, (place, text)) = kinds
        .iter()
        .find_map(|kind| Some((kind, line.split_once(kind)?)))?;
    let number = place
        .split_once("asm.s:")
        .and_then(|(_, rest)| rest.split(':').next());
    let origin = number.and_then(|number| source.line(number.parse().ok()?));
    let instruction = origin.map(|(line, _)| format!("; the line is `{line}`"));
    Some(Message {
        is_error: kind.ends_with("rror: "),
        text: format!("in 'asm': {text}{}", instruction.unwrap_or_default()),
        location: origin.map_or(source.first_location(), |(_, location)| location),
    })
}
