//! What one translation unit is compiled from.

use std::io::{self, Read};
use std::path::Path;

use crate::error::Error;
use crate::limits;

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
        Self::read(&path.to_string_lossy(), read_file(path))
    }

    /// A source on the command line, where `-` is standard input.
    pub fn argument(path: &Path, is_preprocessed: bool) -> Result<Self, Error> {
        let input = if path == Path::new("-") {
            Self::read("<stdin>", read_limited(io::stdin(), 0))?
        } else {
            Self::file(path)?
        };
        Ok(Self {
            is_preprocessed,
            ..input
        })
    }

    fn read(name: &str, text: io::Result<Vec<u8>>) -> Result<Self, Error> {
        match text {
            Ok(text) => Ok(Self::text(name, text)),
            Err(error) => Err(Error::new(format!("cannot read {name}: {error}"))),
        }
    }
}

/// Reads a source file, or refuses one that is too large, as `/dev/zero` is.
pub(crate) fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    read_limited(&file, file.metadata()?.len())
}

fn read_limited(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected.min(limits::FILE_BYTES) as usize);
    reader
        .take(limits::FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        let message = format!("it is larger than {} MiB", limits::FILE_BYTES >> 20);
        return Err(io::Error::other(message));
    }
    Ok(bytes)
}
