//! What can go wrong in making a heap, and in using one.

use std::path::PathBuf;
use std::{fmt, io};

/// A heap could not be configured or made.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// No flag has this name.
    UnknownFlag(String),
    /// A flag's value is missing or malformed.
    #[non_exhaustive]
    BadValue {
        /// The flag's name, without dashes.
        flag: &'static str,
        /// What was given.
        value: Option<String>,
        /// What the flag takes.
        expected: &'static str,
    },
    /// The log or the plot could not be written.
    File(PathBuf, io::Error),
    /// The system gave no address space.
    Reserve(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::UnknownFlag(name) => write!(f, "unknown collector flag `--{name}`"),
            Error::BadValue {
                flag,
                value: Some(value),
                expected,
            } => {
                write!(f, "--{flag} takes {expected}, not `{value}`")
            }
            Error::BadValue {
                flag,
                value: None,
                expected,
            } => write!(f, "--{flag} takes {expected}"),
            Error::File(path, error) => write!(f, "cannot write {}: {error}", path.display()),
            Error::Reserve(error) => write!(f, "cannot reserve memory for the heap: {error}"),
        }
    }
}

impl std::error::Error for Error {}

/// The heap limit was reached, or `--gc-fail-at` made an allocation fail. The heap is intact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exhausted;

impl fmt::Display for Exhausted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("heap exhausted")
    }
}

impl std::error::Error for Exhausted {}
