//! How Rust code fails: with an error that Scheme can catch, or by leaving the program.

use std::borrow::Cow;
use std::io;

use super::{Cell, Handle, Value};
use crate::number::ArithmeticError;
use crate::port::{self, InputPort, OutputPort, PortError};
use crate::source::Position;

/// The status of a process that SIGPIPE ended, which is what a shell expects of a closed pipe.
const BROKEN_PIPE_STATUS: i32 = 128 + libc::SIGPIPE;

const DECODING: &str = "&i/o-decoding";
const ENCODING: &str = "&i/o-encoding";

pub(crate) type Result<T = Value> = std::result::Result<T, Error>;

/// One word, so that a primitive's result comes back in registers. A primitive that gets one from
/// a call of Scheme code passes it on with `?`, whatever it is.
#[derive(Debug)]
pub(crate) struct Error(pub(crate) Box<Failure>);

#[derive(Debug)]
pub(crate) enum Failure {
    /// An error that is yet to become an error object and be raised.
    Complaint(Complaint),
    /// The heap has no room. The evaluator collects and tries the primitive again, once.
    HeapExhausted,
    /// The same to a program, but no collection could make the room.
    LargerThanHeap,
    /// Something was raised, and nothing handled it.
    Uncaught(Uncaught),
    /// The process should end with this status.
    Exit(i32),
    /// Ctrl-C.
    Interrupt,
    /// A continuation from outside a nested call was invoked inside it: it and its result, as a pair.
    Escape(Handle),
}

/// It reads `who: message irritant ...`. The irritants are valid until Scheme code next runs.
#[derive(Debug)]
pub(crate) struct Complaint {
    pub(crate) kind: ErrorKind,
    /// If there is none, the evaluator supplies the primitive's name, except for read and syntax
    /// errors.
    pub(crate) who: Option<Cow<'static, str>>,
    pub(crate) message: Cow<'static, str>,
    pub(crate) irritants: Vec<Value>,
    /// If it is unknown, the evaluator supplies that of the call.
    pub(crate) position: Position,
    /// The name and the fields of its R6RS condition type, unless its kind tells that.
    pub(crate) named_type: Option<(&'static str, Vec<Value>)>,
    pub(crate) errno: Option<i32>,
    /// A call, as a list. The evaluator makes it instead of raising the error, and then runs the
    /// primitive again.
    pub(crate) errand: Option<Handle>,
}

#[derive(Clone, Debug)]
pub(crate) struct Uncaught {
    /// What was raised: an error object or any other value.
    pub(crate) payload: Handle,
    pub(crate) backtrace: Vec<TraceLine>,
}

/// A line of a backtrace. The newest frame comes first, and `%` procedures are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TraceLine {
    /// A procedure (none for a top-level form), and the place that it has reached.
    Frame(Option<String>, Position),
    /// The last `frames` lines occur `times` more times.
    Repeat { frames: usize, times: usize },
    /// This many frames are not shown.
    Omitted(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    General,
    Read,
    File,
    Syntax,
    /// An unbound global variable, whose name is the only irritant.
    Unbound,
    /// A recursion that has passed the limit on pending calls.
    Runaway,
}

impl ErrorKind {
    pub(crate) const ALL: [ErrorKind; 6] = {
        use ErrorKind::{File, General, Read, Runaway, Syntax, Unbound};
        [General, Read, File, Syntax, Unbound, Runaway]
    };
}

impl From<Failure> for Error {
    #[cold]
    fn from(failure: Failure) -> Error {
        Error(Box::new(failure))
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Into<Cow<'static, str>>, irritants: &[Value]) -> Error {
        Error::from(Failure::Complaint(Complaint {
            kind: ErrorKind::General,
            who: None,
            message: message.into(),
            irritants: irritants.to_vec(),
            position: Position::UNKNOWN,
            named_type: None,
            errno: None,
            errand: None,
        }))
    }

    /// `Error::expected("a pair", x)` reads "car: expected a pair, got 5".
    #[cold]
    pub(crate) fn expected(what: &str, got: Value) -> Error {
        Error::new(format!("expected {what}, got"), &[got])
    }

    #[cold]
    pub(crate) fn heap_exhausted() -> Error {
        Failure::HeapExhausted.into()
    }

    pub(crate) fn unbound(cell: Cell) -> Error {
        Error::new("unbound variable:", &[cell.name()]).with_kind(ErrorKind::Unbound)
    }

    pub(crate) fn errand(call: Handle) -> Error {
        let error = Error::new("a custom port cannot be used here", &[]);
        error.amend(|complaint| complaint.errand = Some(call))
    }

    /// A failure of the system. The first irritant, if there is one, names the file.
    pub(crate) fn file(cause: &io::Error, irritants: &[Value]) -> Error {
        let name = match cause.kind() {
            _ if irritants.is_empty() => "&i/o",
            io::ErrorKind::NotFound => "&i/o-file-does-not-exist",
            io::ErrorKind::AlreadyExists => "&i/o-file-already-exists",
            io::ErrorKind::PermissionDenied => "&i/o-file-protection",
            io::ErrorKind::ReadOnlyFilesystem => "&i/o-file-is-read-only",
            _ => "&i/o-filename",
        };
        Error::new(format!("{}:", port::describe(cause)), irritants)
            .with_kind(ErrorKind::File)
            .of_type(name, irritants)
            .amend(|complaint| complaint.errno = cause.raw_os_error())
    }

    /// Names its R6RS condition type. Fields that the type lacks are dropped.
    pub(crate) fn of_type(self, name: &'static str, fields: &[Value]) -> Error {
        self.amend(|complaint| complaint.named_type = Some((name, fields.to_vec())))
    }

    /// Makes it tell of a limit of the system, not of a mistake in the program.
    pub(crate) fn restriction(self) -> Error {
        self.of_type("&implementation-restriction", &[])
    }

    /// Gives an error of encoding or decoding the object of its port.
    pub(crate) fn about_port(self, port: Value) -> Error {
        self.amend(|complaint| {
            if let Some((DECODING | ENCODING, fields)) = &mut complaint.named_type {
                fields[0] = port;
            }
        })
    }

    pub(crate) fn reading(port: &InputPort, error: PortError) -> Error {
        if let PortError::InvalidText { line, column, .. } = error
            && let Some(encoding) = port.converts_from()
        {
            let place = format!("line {line}, column {column} of {}", port.name);
            return Error::new(format!("invalid {encoding} at {place}"), &[])
                .with_kind(ErrorKind::Read)
                .of_type(DECODING, &[Value::FALSE]);
        }
        port_failure(error, "read from", "&i/o-read", &port.name)
    }

    pub(crate) fn writing(port: &OutputPort, error: PortError) -> Error {
        if error.is_broken_pipe() && port.is_standard() {
            return Failure::Exit(BROKEN_PIPE_STATUS).into();
        }
        port_failure(error, "write to", "&i/o-write", &port.name)
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Error {
        self.amend(|complaint| complaint.kind = kind)
    }

    /// Names the procedure, unless one is named already.
    pub(crate) fn with_who(self, who: impl Into<Cow<'static, str>>) -> Error {
        self.amend(|complaint| _ = complaint.who.get_or_insert(who.into()))
    }

    /// Gives the position, unless one is known already.
    pub(crate) fn at(self, position: Position) -> Error {
        self.amend(|complaint| complaint.position = complaint.position.or(position))
    }

    fn amend(mut self, change: impl FnOnce(&mut Complaint)) -> Error {
        if let Failure::Complaint(complaint) = &mut *self.0 {
            change(complaint);
        }
        self
    }
}

fn port_failure(error: PortError, verb: &str, of_type: &'static str, name: &str) -> Error {
    let failed =
        Error::new(format!("cannot {verb} {name}: {error}"), &[]).with_kind(ErrorKind::File);
    match error {
        PortError::Interrupted => Failure::Interrupt.into(),
        PortError::InvalidText { .. } => Error::new(format!("{error} of {name}"), &[])
            .with_kind(ErrorKind::Read)
            .of_type(DECODING, &[Value::FALSE]),
        PortError::Unencodable(c, _) => failed.of_type(ENCODING, &[Value::FALSE, c.into()]),
        PortError::Io(cause) => {
            (failed.of_type(of_type, &[])).amend(|complaint| complaint.errno = cause.raw_os_error())
        }
        _ => failed.of_type(of_type, &[]),
    }
}

impl From<ArithmeticError> for Error {
    fn from(error: ArithmeticError) -> Error {
        match error {
            ArithmeticError::Interrupted => Failure::Interrupt.into(),
            ArithmeticError::TooLarge | ArithmeticError::NotFinite => {
                Error::new(error.to_string(), &[]).restriction()
            }
            _ => Error::new(error.to_string(), &[]),
        }
    }
}

/// Fails if an interrupt is pending. Long loops in Rust call it now and then.
#[inline]
pub(crate) fn poll() -> Result<()> {
    match crate::interrupt::is_pending() {
        true => Err(Failure::Interrupt.into()),
        false => Ok(()),
    }
}
