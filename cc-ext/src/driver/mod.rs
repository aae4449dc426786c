//! The `cc`-like command line: which files to compile, where the results go, and linking.
//!
//! A step that fails leaves no output file, so that `make` never mistakes one for up to date.

mod assemble;
mod collector;
mod compile_flags;
mod flags;
mod libraries;
mod make_rule;
#[allow(unsafe_code)]
mod run;
mod temporaries;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::error::Error;
use crate::input::Input;
use crate::options::Options;
use crate::pipeline::Goal;
use crate::preprocess::Dependency;
use crate::toolchain;
use flags::{Invocation, Item, Language, Question};
pub(crate) use libraries::Search;
pub(crate) use run::{link_in_memory, require_host};

const VERSION: &str = concat!("cc-ext ", env!("CARGO_PKG_VERSION"), "\n");
/// Build systems look for these words before they pass GCC's flags.
const DIALECT: &str = "It follows the C dialect and the flags of the Free Software Foundation's \
    compiler,\nversion 12.2.0, and is no part of it.\n";
/// Stands for standard output where a path is expected.
const STANDARD_OUTPUT: &str = "-";

/// The whole `cc-ext` program, given the words after its name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    match flags::read(arguments).and_then(|invocation| invocation.carry_out()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&format!("{error}\n"));
            ExitCode::FAILURE
        }
    }
}

/// Reads flags that may say only how to compile.
pub(crate) fn compile_options(flags: Vec<OsString>) -> Result<Options, Error> {
    let Invocation {
        options,
        items,
        goal,
        output,
        run,
        rule,
        question,
        keeps_temporaries,
        ..
    } = flags::read(flags)?;
    let has_files = items
        .iter()
        .any(|item| !matches!(item, Item::Flag(flag) if flag == "-pthread"));
    let has_outputs =
        goal.is_some() || output.is_some() || rule.is_wanted || keeps_temporaries.is_some();
    if has_files || has_outputs || run.is_some() || question.is_some() {
        return Err(Error::new(
            "a Compiler takes no flags about inputs, outputs or linking",
        ));
    }
    Ok(options)
}

/// Prints messages. If standard error is closed there is nobody to tell.
fn report(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// A compiler frees whole trees of small blocks, which glibc's fast bins only make it visit twice,
/// and grows its heap steadily, which by default takes a system call every few pages.
#[allow(unsafe_code)]
fn tune_allocator() {
    #[cfg(target_env = "gnu")]
    // SAFETY: `mallopt` may be called at any time, with any value.
    unsafe {
        libc::mallopt(libc::M_MXFAST, 0);
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
    }
}

impl Invocation {
    fn carry_out(&self) -> Result<(), Error> {
        if let Some(question) = &self.question {
            return self.answer(question);
        }
        if self.is_verbose {
            report(&format!(
                "{VERSION}Target: {}\n",
                self.options.target.triple()
            ));
            if self.items.is_empty() {
                return Ok(());
            }
            if self.sources().next().is_some() {
                report(&self.header_search());
            }
        }
        if self.run.is_none() {
            tune_allocator();
        }
        match (&self.run, self.goal) {
            (Some(argv), None) if self.output.is_none() => match run::run(self, argv)? {},
            (Some(_), _) => Err(Error::new(
                "'--run' writes no output: leave out -o, -c, -E or --emit",
            )),
            (None, Some(goal)) => self.translate_each(goal),
            (None, None) => self.link(),
        }
    }

    /// Where headers are sought, in the words that CMake and Meson look for.
    fn header_search(&self) -> String {
        let options = &self.options;
        let list = |directories: &[PathBuf]| -> String {
            let existing = directories.iter().filter(|path| path.is_dir());
            existing
                .map(|path| format!(" {}\n", path.display()))
                .collect()
        };
        let mut standard = toolchain::header_directories(options);
        standard.retain(|_| options.uses_standard_directories);
        let angled = [
            &options.include_directories,
            &options.system_directories,
            &standard,
            &options.last_directories,
        ];
        format!(
            "#include \"...\" search starts here:\n{}#include <...> search starts here:\n{}End of search list.\n",
            list(&options.quote_directories),
            angled.map(|directories| list(directories)).concat(),
        )
    }

    fn answer(&self, question: &Question) -> Result<(), Error> {
        let text = match question {
            Question::Help => include_str!("help.txt").to_owned(),
            Question::Flags => crate::options::listing(),
            Question::Version => format!("{VERSION}{DIALECT}"),
            Question::GccVersion => "12.2.0\n".to_owned(),
            Question::Machine => format!("{}\n", self.options.target.triple()),
            Question::Collector(folder) => return collector::export(folder, self.options.target),
            Question::ForSystemCompiler(flag) => {
                let mut command = toolchain::system_compiler(&self.options);
                return toolchain::run(command.arg(flag), flag, false);
            }
        };
        write(Path::new(STANDARD_OUTPUT), text.as_bytes())
    }

    fn sources(&self) -> impl Iterator<Item = (&Path, Language)> {
        self.items.iter().filter_map(|item| match item {
            Item::Source(path, language) => Some((path.as_path(), *language)),
            _ => None,
        })
    }

    /// Makes an output of each source, and does not link.
    fn translate_each(&self, goal: Goal) -> Result<(), Error> {
        let mut has_binaries = false;
        for item in &self.items {
            if let Item::Binary(path) = item {
                let name = path.display();
                path.metadata()
                    .map_err(|e| Error::new(format!("cannot read {name}: {e}")))?;
                report(&format!(
                    "cc-ext: warning: {name} is for the linker, and is not used since nothing is linked\n"
                ));
                has_binaries = true;
            }
        }
        match self.sources().count() {
            0 if !has_binaries => return Err(Error::new("no source files")),
            2.. if self.output.is_some() && goal != Goal::Messages => {
                return Err(Error::new(
                    "'-o' names one output, but there are several sources",
                ));
            }
            _ => {}
        }
        all(self.sources().map(|(source, language)| {
            let output = match (goal, &self.output) {
                (Goal::Messages, _) => STANDARD_OUTPUT.into(),
                (_, Some(output)) => output.clone(),
                (Goal::Elf, None) => renamed(source, "o"),
                (Goal::Listing, None) if self.names_listing => renamed(source, "s"),
                _ => STANDARD_OUTPUT.into(),
            };
            self.making(&output, || self.translate(source, language, goal, &output))
        }))
    }

    fn link(&self) -> Result<(), Error> {
        if self
            .items
            .iter()
            .all(|item| matches!(item, Item::Flag(flag) if !is_linker_input(flag)))
        {
            return Err(Error::new("no input files; see --help"));
        }
        let output = self.output.as_deref().unwrap_or(Path::new("a.out"));
        let directory = tempfile::Builder::new().prefix("cc-ext").tempdir();
        let directory =
            directory.map_err(|e| Error::new(format!("cannot make a temporary directory: {e}")))?;
        let mut command = toolchain::system_compiler(&self.options);
        // CMake learns the directories of libraries from the linker's command line.
        command.args(self.is_verbose.then_some("-v"));
        self.making(output, || {
            all(self.items.iter().enumerate().map(|(index, item)| {
                match item {
                    Item::Flag(flag) => command.arg(flag),
                    Item::Binary(path) => command.arg(path),
                    Item::Source(source, language) => {
                        // The linker's messages name the object, so it is named after its source.
                        let name = format!("{index}-{}", renamed(source, "o").display());
                        let object = directory.path().join(name);
                        self.translate(source, *language, Goal::Elf, &object)?;
                        self.keep_object(source, &object)?;
                        command.arg(object)
                    }
                };
                Ok(())
            }))?;

            let target = self.options.target;
            collector::add_library(&mut command, target, directory.path())?;
            toolchain::run(command.arg("-o").arg(output), "linking", self.is_verbose)
                .map_err(|error| collector::explain(error, &command, target))
        })
    }

    /// Runs `make`, unless it would overwrite an input, and removes `output` if it fails.
    fn making(&self, output: &Path, make: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let identity = |path: &Path| {
            let file = path.metadata().ok().filter(|file| file.is_file());
            file.map(|file| (file.dev(), file.ino()))
                .filter(|_| path != Path::new(STANDARD_OUTPUT))
        };
        for item in &self.items {
            let (Item::Source(input, _) | Item::Binary(input)) = item else {
                continue;
            };
            if input != Path::new("-") {
                // A forgotten output name, as in `-o a.c a`, must not cost the file after `-o`.
                input
                    .metadata()
                    .map_err(|e| Error::new(format!("cannot read {}: {e}", input.display())))?;
            }
            if identity(input).is_some() && identity(input) == identity(output) {
                return Err(Error::new(format!(
                    "the output {} is also an input",
                    output.display()
                )));
            }
        }
        make().inspect_err(|_| {
            if identity(output).is_some() && !output.is_symlink() {
                _ = std::fs::remove_file(output);
            }
        })
    }

    fn translate(
        &self,
        source: &Path,
        language: Language,
        goal: Goal,
        output: &Path,
    ) -> Result<(), Error> {
        if matches!(language, Language::Assembly | Language::AssemblyWithMacros) {
            return self.assemble(source, language, goal, output);
        }
        let input = Input::argument(source, language == Language::Preprocessed)?;
        let unit = self.translate_and_keep(source, &input, goal)?;
        report(&unit.warnings);
        self.write_rule(source, goal, output, &unit.dependencies)?;
        if goal == Goal::Dependencies {
            Ok(())
        } else {
            write(output, &unit.product)
        }
    }

    /// Writes the rule for `make`, if one is wanted.
    fn write_rule(
        &self,
        source: &Path,
        goal: Goal,
        output: &Path,
        headers: &[Dependency],
    ) -> Result<(), Error> {
        if !self.rule.is_wanted {
            return Ok(());
        }
        let object = self
            .output
            .clone()
            .filter(|_| goal == Goal::Elf)
            .unwrap_or(renamed(source, "o"));
        let file = match (&self.rule.file, goal) {
            (Some(file), _) => file.clone(),
            (None, Goal::Dependencies) => output.to_owned(),
            (None, _) => self.output.as_ref().unwrap_or(&object).with_extension("d"),
        };
        let text = make_rule::text(&self.rule, &object, source, headers);
        write(&file, text.as_bytes())
    }
}

fn is_linker_input(flag: &OsString) -> bool {
    ["-l", "-Wl,", "-Xlinker"]
        .iter()
        .any(|start| flag.to_string_lossy().starts_with(start))
}

/// Carries out every step, even after one has failed, and joins their errors.
fn all(steps: impl Iterator<Item = Result<(), Error>>) -> Result<(), Error> {
    let mut errors: Vec<_> = steps
        .filter_map(Result::err)
        .map(|error| error.to_string())
        .collect();
    errors.dedup();
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Error::rendered(errors.join("\n")))
    }
}

/// The name of `source`, without its directory and with another extension.
fn renamed(source: &Path, extension: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(extension)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let result = if path == Path::new(STANDARD_OUTPUT) {
        let mut out = std::io::stdout();
        out.write_all(bytes).and_then(|()| out.flush())
    } else {
        std::fs::write(path, bytes)
    };
    match result {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|e| Error::new(format!("cannot write {}: {e}", path.display()))),
    }
}
