//! What one translation unit is compiled from, and how.

use std::io;
use std::path::{Path, PathBuf};

use mclosure_jit::ir::Visibility;
use mclosure_jit::{OptimiseOptions, Target};

use crate::diagnostics::WarningOptions;
use crate::preprocess::read_limited;
use crate::{Error, check, lower};

/// The main file of a translation unit.
pub(crate) struct Input {
    pub name: String,
    pub text: Vec<u8>,
    pub is_preprocessed: bool,
}

impl Input {
    pub fn text(name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            is_preprocessed: false,
        }
    }

    pub fn file(path: &Path) -> Result<Self, Error> {
        Self::read(&path.to_string_lossy(), std::fs::File::open(path))
    }

    /// A source on the command line, where `-` is standard input.
    pub fn argument(path: &Path, is_preprocessed: bool) -> Result<Self, Error> {
        let input = if path == Path::new("-") {
            Self::read("<stdin>", Ok(io::stdin()))?
        } else {
            Self::file(path)?
        };
        Ok(Self {
            is_preprocessed,
            ..input
        })
    }

    fn read(name: &str, reader: io::Result<impl io::Read>) -> Result<Self, Error> {
        match reader.and_then(read_limited) {
            Ok(text) => Ok(Self::text(name, text)),
            Err(error) => Err(Error::new(format!("cannot read {name}: {error}"))),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub target: Target,
    pub warnings: WarningOptions,

    /// `-iquote`, `-I`, `-isystem` and `-idirafter`
    pub quote_directories: Vec<PathBuf>,
    pub include_directories: Vec<PathBuf>,
    pub system_directories: Vec<PathBuf>,
    pub last_directories: Vec<PathBuf>,
    pub uses_standard_directories: bool,
    pub sysroot: Option<PathBuf>,
    /// `-D` and `-U`, as lines of directives.
    pub macro_directives: String,
    /// `-include`
    pub forced_includes: Vec<String>,

    /// `__STDC_VERSION__`, which C89 lacks.
    pub standard_version: Option<u32>,
    /// `-std=cNN` rather than `-std=gnuNN`.
    pub is_strict: bool,
    pub is_hosted: bool,
    pub trigraphs: bool,
    pub gnu89_inline: bool,
    /// `-fcommon`
    pub common: bool,
    /// What `-fsigned-char` or `-funsigned-char` asked for, which must be how the target has it.
    pub char_is_signed: Option<bool>,
    /// `-Wunscanned-root`
    pub unscanned_root: bool,

    pub lower: lower::Options,
    pub optimise: OptimiseOptions,
    pub pic: bool,
    pub debug_info: bool,
}

impl Options {
    pub fn check(&self) -> check::Options {
        check::Options {
            target: self.target,
            gnu89_inline: self.gnu89_inline,
            common: self.common,
            unscanned_root: self.unscanned_root,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::HOST,
            warnings: WarningOptions::default(),
            quote_directories: Vec::new(),
            include_directories: Vec::new(),
            system_directories: Vec::new(),
            last_directories: Vec::new(),
            uses_standard_directories: true,
            sysroot: None,
            macro_directives: String::new(),
            forced_includes: Vec::new(),
            standard_version: Some(201710),
            is_strict: false,
            is_hosted: true,
            trigraphs: false,
            gnu89_inline: false,
            common: false,
            char_is_signed: None,
            unscanned_root: false,
            lower: lower::Options::default(),
            optimise: OptimiseOptions::default(),
            pic: false,
            debug_info: false,
        }
    }
}

/// The visibility that a flag, a pragma or an attribute names.
pub(crate) fn visibility(name: &str) -> Option<Visibility> {
    match name {
        "default" => Some(Visibility::Default),
        "hidden" | "internal" => Some(Visibility::Hidden),
        "protected" => Some(Visibility::Protected),
        _ => None,
    }
}
