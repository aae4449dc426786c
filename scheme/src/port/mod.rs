//! Ports, independent of the heap: buffers, UTF-8, files and the console.
//!
//! A Scheme port object holds a [`Lease`] on a [`PortId`]; the state is in the [`Ports`] table, which is
//! what lets every way out of the program flush everything. Text is UTF-8 in every buffer.

#[allow(unsafe_code)]
mod descriptor;
mod input;
mod output;
mod table;

use std::{fmt, io};

use crate::machine::outside;

pub(crate) use input::{InputPort, extend};
pub(crate) use output::OutputPort;
pub(crate) use table::{Lease, Port, PortId, Ports};

/// How many bytes a file port reads or writes at a time.
pub(crate) const BUFFER_SIZE: usize = 32 * 1024;

/// Spares a short string port from growing several times.
const LEAST_GROWTH: usize = 56;

/// What a port carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Text,
    Bytes,
    /// The console's ports take both, so that a script can be a binary filter.
    Either,
}

/// Why reading or writing failed.
#[derive(Debug)]
pub(crate) enum PortError {
    Io(io::Error),
    /// A byte that is not part of any character. Lines and columns count from one.
    InvalidText {
        byte: u8,
        line: u32,
        column: u32,
    },
    /// A signal arrived while the port was waiting for input.
    Interrupted,
    /// A line or a string port outgrew the memory that there is.
    OutOfMemory,
}

impl PortError {
    /// Whether the reader of a pipe has gone, which ends a program quietly.
    pub(crate) fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl From<io::Error> for PortError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::Interrupted {
            Self::Interrupted
        } else {
            Self::Io(error)
        }
    }
}

impl fmt::Display for PortError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => f.write_str(&describe(error)),
            Self::InvalidText { byte, line, column } => {
                write!(
                    f,
                    "invalid UTF-8 (byte #x{byte:02x}) at line {line}, column {column}"
                )
            }
            Self::Interrupted => f.write_str("interrupted"),
            Self::OutOfMemory => f.write_str("out of memory"),
        }
    }
}

/// Makes room in a buffer whose size a program controls.
#[inline]
fn reserve(bytes: &mut Vec<u8>, room: usize) -> Result<(), PortError> {
    if bytes.capacity() - bytes.len() >= room {
        return Ok(());
    }
    outside::fallibly(|| bytes.try_reserve(room.max(LEAST_GROWTH)))
        .map_err(|_| PortError::OutOfMemory)
}

/// The system's message for `error`, without its number.
pub(crate) fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error")
        .next()
        .unwrap_or_default()
        .to_owned()
}
