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
    let mut counts = [0; 2];
    let shown = printed.lines().filter_map(Printed::read).filter(|it| {
        let count = &mut counts[usize::from(it.is_error)];
        *count += 1;
        *count <= MAX_WARNINGS_SHOWN + 1
    });
    *messages = shown.map(|it| it.locate(source)).collect();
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

/// A line of the assembler's: `FILE:LINE: Error: TEXT` or its kin.
struct Printed<'a> {
    place: &'a str,
    is_error: bool,
    text: &'a str,
}

impl<'a> Printed<'a> {
    /// The first word for a kind counts, since the text may have more.
    fn read(line: &'a str) -> Option<Self> {
        line.match_indices(": ").find_map(|(at, separator)| {
            let (place, kind) = line[..at].rsplit_once(' ')?;
            let is_error = kind.eq_ignore_ascii_case("error");
            (is_error || kind.eq_ignore_ascii_case("warning")).then_some(Printed {
                place,
                is_error,
                text: &line[at + separator.len()..],
            })
        })
    }

    fn locate(self, source: &AssemblySource) -> Message {
        let number = (self.place.split_once("asm.s:")).and_then(|(_, rest)| rest.split(':').next());
        let origin = number.and_then(|number| source.line(number.parse().ok()?));
        let instruction = origin.map(|(line, _)| format!("; the line is `{line}`"));
        Message {
            is_error: self.is_error,
            text: format!("in 'asm': {}{}", self.text, instruction.unwrap_or_default()),
            location: origin.map_or(source.first_location(), |(_, location)| location),
        }
    }
}
