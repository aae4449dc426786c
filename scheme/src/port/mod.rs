//! Ports, independent of the heap: buffers, UTF-8, files and the console.
//!
//! A Scheme port object holds a [`Lease`] on a [`PortId`]; the state is in the [`Ports`] table, which is
//! what lets every way out of the program flush everything.
//! Nothing here knows of the heap or the machine.

#[allow(unsafe_code)]
mod descriptor;
mod encoding;
mod input;
mod output;
mod table;

use std::{fmt, io};

pub(crate) use descriptor::Descriptor;
pub(crate) use encoding::{Encoding, OnError, Transcoder};
pub(crate) use input::InputPort;
pub(crate) use output::{Buffering, OutputPort, Sharer};
pub(crate) use table::{Lease, Port, PortId, Ports};

/// How many bytes a file port reads or writes at a time.
pub(crate) const BUFFER_SIZE: usize = 32 * 1024;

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
    /// A character that the named encoding lacks.
    Unencodable(char, &'static str),
    /// The program was asked to stop while the port was waiting.
    Interrupted,
    /// A line or a string port outgrew the memory that there is.
    OutOfMemory,
    /// A custom port needs more from the program before the read can be tried again.
    Starved,
    /// A pipe, a terminal or an encoding of varying width.
    NoPosition,
    InvalidPosition,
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
            Self::Unencodable(c, encoding) => {
                write!(f, "{encoding} has no character U+{:04X}", u32::from(*c))
            }
            Self::Interrupted => f.write_str("interrupted"),
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::Starved => f.write_str("this procedure takes no custom port"),
            Self::NoPosition => f.write_str("it has no position"),
            Self::InvalidPosition => f.write_str("it has no such position"),
        }
    }
}

/// The system's message for `error`, without its number.
pub(crate) fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error")
        .next()
        .unwrap_or_default()
        .to_owned()
}

impl From<crate::room::Refused> for PortError {
    fn from(_: crate::room::Refused) -> PortError {
        PortError::OutOfMemory
    }
}
