//! Reading the command line, in the manner of `cc`.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use mclosure_jit::Target;

use super::{collector, compile_flags, make_rule};
use crate::error::Error;
use crate::options::Options;
use crate::pipeline::Goal;

/// Flags that have a value, attached or in the next word. Of two with one prefix, the longer is first.
const WITH_VALUE: [&str; 30] = [
    "-include",
    "-iquote",
    "-isystem",
    "-idirafter",
    "-MF",
    "-MT",
    "-MQ",
    "-Xlinker",
    "-Xassembler",
    "-Xpreprocessor",
    "--sysroot",
    "--walk-view",
    "--export-collector",
    "--target",
    "-target",
    "--param",
    "-imacros",
    "-isysroot",
    "-o",
    "-I",
    "-D",
    "-U",
    "-L",
    "-l",
    "-x",
    "-T",
    "-B",
    "-u",
    "-z",
    "-e",
];
/// Flags without a value that only the linker needs.
const FOR_LINKER: [&str; 16] = [
    "-shared",
    "-static",
    "-static-pie",
    "-static-libgcc",
    "-shared-libgcc",
    "-pie",
    "-no-pie",
    "-rdynamic",
    "-export-dynamic",
    "-s",
    "-r",
    "-nostdlib",
    "-nostartfiles",
    "-nodefaultlibs",
    "-nolibc",
    "-symbolic",
];
/// Response files may name response files, but not for ever.
const MAX_RESPONSE_FILES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Preprocessed,
    Assembly,
    AssemblyWithMacros,
}

/// A word whose place among its fellows matters to the linker.
#[derive(Debug)]
pub(super) enum Item {
    Source(PathBuf, Language),
    /// An object file or a library.
    Binary(PathBuf),
    Flag(OsString),
}

/// Something to print in place of compiling.
#[derive(Debug)]
pub(super) enum Question {
    Help,
    Flags,
    Version,
    GccVersion,
    Machine,
    /// The collector's header and library, to be written under this folder.
    Collector(PathBuf),
    /// `-print-file-name=` and its kin, which concern the linker.
    ForSystemCompiler(String),
}

/// Where `-save-temps` puts its files.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    BesideOutput,
    WorkingDirectory,
}

/// All that a command line asks for.
#[derive(Debug, Default)]
pub(super) struct Invocation {
    pub options: Options,
    pub items: Vec<Item>,
    /// Where to stop with each source. `None` goes on to link.
    pub goal: Option<Goal>,
    pub output: Option<PathBuf>,
    /// Whether a listing goes to `NAME.s` unless `-o` says otherwise.
    pub names_listing: bool,
    /// The `argv` of the program to run.
    pub run: Option<Vec<OsString>>,
    pub rule: make_rule::Options,
    pub keeps_temporaries: Option<Place>,
    pub question: Option<Question>,
    pub is_verbose: bool,
}

#[derive(Default)]
struct Reader {
    invocation: Invocation,
    words: VecDeque<OsString>,
    /// Set by `-x`.
    language: Option<Language>,
    preprocesses: bool,
    omits_markers: bool,
    lists_macros: bool,
    keeps_definitions: bool,
    response_files: usize,
    /// The `-f` and `-m` flags.
    switches: Vec<String>,
}

pub(super) fn read(words: Vec<OsString>) -> Result<Invocation, Error> {
    let mut reader = Reader {
        words: words.into(),
        ..Reader::default()
    };
    while let Some(word) = reader.words.pop_front() {
        match word.as_bytes() {
            [b'@', path @ ..] => reader.response_file(Path::new(OsStr::from_bytes(path)))?,
            [b'-', _, ..] => reader.flag(&word)?,
            _ => reader.file(word.into())?,
        }
    }
    let Reader {
        mut invocation,
        preprocesses,
        omits_markers,
        lists_macros,
        keeps_definitions,
        switches,
        ..
    } = reader;
    if preprocesses && invocation.goal != Some(Goal::Dependencies) {
        let tokens = Goal::Tokens {
            has_markers: !omits_markers,
        };
        invocation.goal = Some(if lists_macros {
            Goal::Definitions
        } else {
            tokens
        });
    }
    invocation.options.prints_definitions =
        keeps_definitions && matches!(invocation.goal, Some(Goal::Tokens { .. }));
    if invocation.options.headers_may_be_missing && invocation.goal != Some(Goal::Dependencies) {
        return Err(Error::new("'-MG' needs '-M' or '-MM'"));
    }
    if invocation.run.is_some() {
        collector::heed_environment(&mut invocation.options);
    }
    compile_flags::finish(&switches, &mut invocation.options)?;
    Ok(invocation)
}

impl Reader {
    fn file(&mut self, path: PathBuf) -> Result<(), Error> {
        let language = match path.extension().and_then(OsStr::to_str) {
            _ if self.language.is_some() => self.language,
            _ if path == Path::new("-") || self.invocation.run.is_some() => Some(Language::C),
            Some("c") => Some(Language::C),
            Some("h") if self.preprocesses || self.words.iter().any(|word| word == "-E") => {
                Some(Language::C)
            }
            Some("i") => Some(Language::Preprocessed),
            Some("s") => Some(Language::Assembly),
            Some("S" | "sx") => Some(Language::AssemblyWithMacros),
            Some("h") => {
                return Err(Error::new(format!(
                    "{} is a header; put '-x c' before it to compile it",
                    path.display()
                )));
            }
            Some("cc" | "cpp" | "cxx" | "c++" | "C" | "m" | "mm" | "f" | "f90") => {
                return Err(Error::new(format!("{} is not C", path.display())));
            }
            _ => None,
        };
        if let Some(argv) = &mut self.invocation.run {
            argv.push(path.clone().into());
            argv.extend(self.words.drain(..));
        }
        self.invocation.items.push(match language {
            Some(language) => Item::Source(path, language),
            None => Item::Binary(path),
        });
        Ok(())
    }

    fn flag(&mut self, word: &OsStr) -> Result<(), Error> {
        let text = word.to_string_lossy();
        if self.plain_flag(&text)? {
            return Ok(());
        }
        if let Some(name) = WITH_VALUE.into_iter().find(|name| text.starts_with(name)) {
            let value = match &word.as_bytes()[name.len()..] {
                [] => self.words.pop_front(),
                [b'=', value @ ..] if name.starts_with("--") => {
                    Some(OsStr::from_bytes(value).into())
                }
                value => Some(OsStr::from_bytes(value).into()),
            };
            let value = value.ok_or_else(|| Error::new(format!("'{name}' needs a value")))?;
            return self.flag_with_value(name, value);
        }
        if text.starts_with("-f") || text.starts_with("-m") {
            self.switches.push(text.into());
            return Ok(());
        }
        compile_flags::read(&text, &mut self.invocation.options)
    }

    /// Reads `flag` if it is one of the driver's own that take no separate value.
    fn plain_flag(&mut self, flag: &str) -> Result<bool, Error> {
        let invocation = &mut self.invocation;
        match flag {
            "-c" => invocation.goal = invocation.goal.or(Some(Goal::Elf)),
            "-S" => (invocation.goal, invocation.names_listing) = (Some(Goal::Listing), true),
            "--emit=asm" => invocation.goal = Some(Goal::Listing),
            "--emit=c" => invocation.goal = Some(Goal::C),
            "--emit=ir" => invocation.goal = Some(Goal::Ir),
            "-fsyntax-only" => invocation.goal = Some(Goal::Messages),
            "-E" => self.preprocesses = true,
            "-P" => self.omits_markers = true,
            "-dM" => self.lists_macros = true,
            "-dD" => self.keeps_definitions = true,
            "--run" => invocation.run = Some(Vec::new()),
            "-M" | "-MM" | "-MD" | "-MMD" => {
                invocation.rule.is_wanted = true;
                invocation.rule.omits_system = flag.starts_with("-MM");
                if !flag.ends_with('D') {
                    invocation.goal = Some(Goal::Dependencies);
                }
            }
            "-MG" => invocation.options.headers_may_be_missing = true,
            "-MP" => invocation.rule.has_phony_targets = true,
            "-save-temps" | "--save-temps" => {
                invocation
                    .keeps_temporaries
                    .get_or_insert(Place::BesideOutput);
            }
            "-save-temps=obj" => invocation.keeps_temporaries = Some(Place::BesideOutput),
            "-save-temps=cwd" => invocation.keeps_temporaries = Some(Place::WorkingDirectory),
            "-v" => invocation.is_verbose = true,
            "--help" | "-h" => invocation.question = Some(Question::Help),
            "--help=flags" => invocation.question = Some(Question::Flags),
            "--version" => invocation.question = Some(Question::Version),
            "-dumpversion" | "-dumpfullversion" => invocation.question = Some(Question::GccVersion),
            "-dumpmachine" => invocation.question = Some(Question::Machine),
            // It only looks like `-u` with a value.
            "-undef" => compile_flags::read(flag, &mut invocation.options)?,
            "-pthread" => {
                invocation.options.macro_directives += "#define _REENTRANT 1\n";
                invocation.items.push(Item::Flag(flag.into()));
            }
            _ if FOR_LINKER.contains(&flag)
                || flag.starts_with("-Wl,")
                || flag.starts_with("-fuse-ld=") =>
            {
                invocation.items.push(Item::Flag(flag.into()));
            }
            _ if flag.starts_with("-Wa,") => invocation.options.assembler_flags.push(flag.into()),
            _ if flag.starts_with("-Wp,") => {
                self.for_preprocessor(flag.split(',').skip(1).map(Into::into).collect());
            }
            _ if flag.starts_with("-print-") || flag.starts_with("--print-") => {
                invocation.question = Some(Question::ForSystemCompiler(flag.into()));
            }
            _ if flag.starts_with("--emit") => {
                return Err(Error::new(format!(
                    "unknown flag '{flag}': write --emit=ir, --emit=asm or --emit=c"
                )));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn flag_with_value(&mut self, name: &str, value: OsString) -> Result<(), Error> {
        let Invocation {
            options,
            items,
            rule,
            output,
            question,
            ..
        } = &mut self.invocation;
        let text = value.to_string_lossy().into_owned();
        match name {
            "-o" => *output = Some(value.into()),
            "-I" => options.include_directories.push(value.into()),
            "-iquote" => options.quote_directories.push(value.into()),
            "-isystem" => options.system_directories.push(value.into()),
            "-idirafter" => options.last_directories.push(value.into()),
            "--sysroot" | "-isysroot" => options.sysroot = Some(value.into()),
            "--walk-view" | "--export-collector" if text.is_empty() || text.starts_with('-') => {
                return Err(Error::new(format!("'{name}' needs a path after '='")));
            }
            "--walk-view" => collector::view_walks(value.as_bytes(), options),
            "--export-collector" => *question = Some(Question::Collector(value.into())),
            "-include" => options.forced_includes.push(text),
            "-imacros" => options.macro_files.push(text),
            "-Xpreprocessor" => {
                // A flag's value comes after an `-Xpreprocessor` of its own.
                let mut words = vec![value];
                while self.words.len() > 1 && self.words[0] == name {
                    words.extend(self.words.drain(..2).nth(1));
                }
                self.for_preprocessor(words);
            }
            "-D" => {
                let line = text.lines().next().unwrap_or_default();
                let (name, body) = line.split_once('=').unwrap_or((line, "1"));
                // The blank line keeps a final backslash from joining two definitions.
                options.macro_directives += &format!("#define {name} {body}\n\n");
            }
            "-U" => options.macro_directives += &format!("#undef {text}\n"),
            "--target" | "-target" => {
                options.target = Target::from_triple(&text).ok_or_else(|| {
                    Error::new(format!(
                        "unknown target '{text}': use x86_64-linux-gnu or aarch64-linux-gnu"
                    ))
                })?;
            }
            "-x" => self.language = language(&text)?,
            "-MF" => rule.file = Some(value.into()),
            "-MT" => rule.targets.push(text),
            "-MQ" => rule.targets.push(make_rule::quoted(Path::new(&value))),
            "--param" => {}
            "-Xassembler" => options.assembler_flags.extend([name.into(), value]),
            "-l" | "-L" => items.push(Item::Flag([name.into(), value].into_iter().collect())),
            _ => items.extend([Item::Flag(name.into()), Item::Flag(value)]),
        }
        Ok(())
    }

    /// Reads next the words of `-Wp,` or `-Xpreprocessor`, among which `-MD` takes a file.
    fn for_preprocessor(&mut self, mut words: Vec<OsString>) {
        let takes_file = |pair: &[OsString]| {
            (pair[0] == "-MD" || pair[0] == "-MMD") && !pair[1].as_bytes().starts_with(b"-")
        };
        if let Some(index) = words.windows(2).position(takes_file) {
            words.insert(index + 1, "-MF".into());
        }
        self.push_front(words);
    }

    fn response_file(&mut self, path: &Path) -> Result<(), Error> {
        self.response_files += 1;
        if self.response_files > MAX_RESPONSE_FILES {
            return Err(Error::new(format!(
                "response files are nested without end at {}",
                path.display()
            )));
        }
        let bytes = crate::input::read_file(path);
        let bytes =
            bytes.map_err(|e| Error::new(format!("cannot read {}: {e}", path.display())))?;
        self.push_front(split_words(&bytes));
        Ok(())
    }

    fn push_front(&mut self, words: Vec<OsString>) {
        words
            .into_iter()
            .rev()
            .for_each(|word| self.words.push_front(word));
    }
}

fn language(name: &str) -> Result<Option<Language>, Error> {
    Ok(Some(match name {
        "none" => return Ok(None),
        "c" | "c-header" => Language::C,
        "cpp-output" => Language::Preprocessed,
        "assembler" => Language::Assembly,
        "assembler-with-cpp" => Language::AssemblyWithMacros,
        _ => {
            return Err(Error::new(format!(
                "the language '{name}' is not supported"
            )));
        }
    }))
}

/// Splits at blanks, except within quotes or after a backslash.
fn split_words(bytes: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = bytes.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if byte.is_ascii_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words
        .into_iter()
        .chain(word)
        .map(|word| OsStr::from_bytes(&word).into())
        .collect()
}
