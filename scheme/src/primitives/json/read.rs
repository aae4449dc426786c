//! Reads JSON (RFC 8259) from a port, an event at a time and without recursion.
//!
//! It takes nothing beyond the end of a value, so a port may hold many.

use crate::heap::{Error, ErrorKind, Heap, Result, Value, poll};
use crate::port::{InputPort, PortError};
use crate::room::{extend, push};

/// How many events may pass between two looks at the heap's limit and for Ctrl-C.
const CHECK_PERIOD: usize = 1024;

/// The most bytes of one string or number, so that an endless one is an error.
const LONGEST_TOKEN: usize = 1 << 28;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) depth: usize,
    pub(super) characters: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Array,
    Object,
}

/// What has just been read.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    Opening,
    Key,
    Value,
}

enum Event {
    Start(Container),
    End(Container),
    /// Its text is in the reader.
    Key,
    Atom(Value),
    EndOfText,
}

type Place = (u32, u32);

pub(super) struct Reader {
    limits: Limits,
    /// Where in the whole text the port starts, if it holds only a piece.
    pub(super) origin: Option<Place>,
    open: Vec<Container>,
    after: After,
    taken: usize,
    text: String,
}

impl Reader {
    pub(super) fn new(limits: Limits) -> Reader {
        Reader {
            limits,
            origin: None,
            open: Vec::new(),
            after: After::Nothing,
            taken: 0,
            text: String::new(),
        }
    }

    /// A whole value, or the end-of-file object.
    pub(super) fn value(&mut self, heap: &Heap, port: &mut InputPort) -> Result {
        // The parts of all the open containers, and where those of each begin.
        let (mut parts, mut starts) = (Vec::with_capacity(64), Vec::new());
        let mut events = 0;
        loop {
            events += 1;
            if events % CHECK_PERIOD == 0 {
                poll()?;
                heap.ensure_room_now((1 << 16) + 2 * (parts.len() + starts.len()), 8)?;
            }
            let value = match self.next(heap, port)? {
                Event::Start(_) => {
                    push(&mut starts, parts.len()).map_err(|it| failure(port, it.into()))?;
                    continue;
                }
                Event::End(container) => {
                    let start = starts.pop().expect("it was started");
                    let value = build(heap, container, &parts[start..]);
                    parts.truncate(start);
                    value
                }
                Event::Key => heap.symbol(&self.text),
                Event::Atom(value) => value,
                Event::EndOfText => Value::EOF,
            };
            if starts.is_empty() {
                return Ok(value);
            }
            push(&mut parts, value).map_err(|it| failure(port, it.into()))?;
        }
    }

    /// The next event, as `json-generator` gives it.
    pub(super) fn event(&mut self, heap: &Heap, port: &mut InputPort) -> Result {
        // A custom port that runs dry has the event read again.
        let before = (self.after, self.taken);
        let event = (self.next(heap, port)).inspect_err(|_| (self.after, self.taken) = before)?;
        self.origin = self.origin.map(|_| self.place(port.position()));
        Ok(match event {
            Event::Start(Container::Array) => heap.symbol("array-start"),
            Event::Start(Container::Object) => heap.symbol("object-start"),
            Event::End(Container::Array) => heap.symbol("array-end"),
            Event::End(Container::Object) => heap.symbol("object-end"),
            Event::Key => self.string(heap)?,
            Event::Atom(value) => value,
            Event::EndOfText => Value::EOF,
        })
    }

    #[inline(always)]
    fn next(&mut self, heap: &Heap, port: &mut InputPort) -> Result<Event> {
        let container = self.open.last().copied();
        if container.is_none() && self.after == After::Value {
            return Ok(Event::EndOfText);
        }
        let next = self.significant(port)?;
        let (next, wants_key) = match (container, self.after, next) {
            (None, _, None) => {
                self.take(port)?;
                return Ok(Event::EndOfText);
            }
            (None, ..) => (next, false),
            (_, After::Key, Some(':')) => (self.after_separator(port)?, false),
            (_, After::Key, _) => return Err(self.unexpected(port, "a colon", next)),
            (Some(ended @ Container::Array), _, Some(']'))
            | (Some(ended @ Container::Object), _, Some('}')) => {
                self.take(port)?;
                self.open.pop();
                self.after = After::Value;
                return Ok(Event::End(ended));
            }
            (Some(within), After::Opening, _) => (next, within == Container::Object),
            (Some(within), _, Some(',')) => {
                (self.after_separator(port)?, within == Container::Object)
            }
            (Some(Container::Array), ..) => return Err(self.unexpected(port, ", or ]", next)),
            (Some(Container::Object), ..) => return Err(self.unexpected(port, ", or }", next)),
        };
        self.after = if wants_key { After::Key } else { After::Value };
        match next {
            Some('"') if wants_key => self.quoted(port).map(|()| Event::Key),
            _ if wants_key => Err(self.unexpected(port, "a key in double quotes", next)),
            Some('"') => self
                .quoted(port)
                .and_then(|()| self.string(heap).map(Event::Atom)),
            Some('[') => self.start(port, Container::Array),
            Some('{') => self.start(port, Container::Object),
            Some(c) if c.is_ascii() && is_in_word(c as u8) => {
                self.word(heap, port).map(Event::Atom)
            }
            _ => Err(self.unexpected(port, "a value", next)),
        }
    }

    fn start(&mut self, port: &mut InputPort, container: Container) -> Result<Event> {
        if self.open.len() >= self.limits.depth {
            let message = format!("the nesting is deeper than {}", self.limits.depth);
            return Err(self.fault(port, port.position(), &message));
        }
        self.take(port)?;
        push(&mut self.open, container).map_err(|it| failure(port, it.into()))?;
        self.after = After::Opening;
        Ok(Event::Start(container))
    }

    #[inline]
    fn string(&self, heap: &Heap) -> Result {
        heap.ensure_room_now(self.text.len(), size_of::<char>())?;
        Ok(heap.string(&self.text))
    }

    /// Reads a string into `text`.
    fn quoted(&mut self, port: &mut InputPort) -> Result<()> {
        let start = port.position();
        self.text.clear();
        self.take(port)?;
        loop {
            self.take_run(port, |byte| byte >= b' ' && byte != b'"' && byte != b'\\')?;
            let place = port.position();
            let c = match self.take(port)? {
                Some('"') => return Ok(()),
                Some('\\') => self.escape(port, place)?,
                Some(c @ ' '..) => c,
                Some(c) => {
                    let message = format!("a string holds {c:?} without an escape");
                    return Err(self.fault(port, place, &message));
                }
                None => return Err(self.fault(port, start, "a string is not closed")),
            };
            self.text.push(c);
        }
    }

    fn escape(&mut self, port: &mut InputPort, place: Place) -> Result<char> {
        let c = match self.take(port)? {
            Some(c @ ('"' | '\\' | '/')) => Some(c),
            Some('b') => Some('\x08'),
            Some('f') => Some('\x0c'),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('u') => {
                let (first, mut second) = (self.code_unit(port, place)?, 0);
                if (0xd800..0xdc00).contains(&first)
                    && self.take(port)? == Some('\\')
                    && self.take(port)? == Some('u')
                {
                    second = self.code_unit(port, place)?;
                }
                let c = char::decode_utf16([first, second]).flatten().next();
                let c = c.filter(|c| c.encode_utf16(&mut [0; 2])[0] == first);
                return c.ok_or_else(|| self.fault(port, place, "half a surrogate pair"));
            }
            _ => None,
        };
        c.ok_or_else(|| self.fault(port, place, "an unknown escape"))
    }

    fn code_unit(&mut self, port: &mut InputPort, place: Place) -> Result<u16> {
        let mut unit = 0;
        for _ in 0..4 {
            let digit = self.take(port)?.and_then(|c| c.to_digit(16));
            let fault = || self.fault(port, place, "expected four hexadecimal digits after \\u");
            unit = unit << 4 | digit.ok_or_else(fault)? as u16;
        }
        Ok(unit)
    }

    /// A number, `true`, `false` or `null`.
    fn word(&mut self, heap: &Heap, port: &mut InputPort) -> Result {
        let start = port.position();
        self.text.clear();
        while (self.peek(port)?).is_some_and(|c| c.is_ascii() && is_in_word(c as u8)) {
            self.take_run(port, is_in_word)?;
        }
        let next = self.peek(port)?;
        if self.open.is_empty() && next.is_some_and(|c| !" \t\n\r[]{},:\"".contains(c)) {
            return Err(self.unexpected(port, "the end of the value", next));
        }
        let text = self.text.as_str();
        let value = match (text, numeral(text.as_bytes())) {
            (_, Some(Numeral::Integer)) => heap.parse_number(text, 10).ok().flatten(),
            (_, Some(Numeral::Decimal)) => {
                let number = text.parse().ok().filter(|x: &f64| x.is_finite());
                number.map(|x| heap.flonum(x))
            }
            ("true", _) => Some(Value::TRUE),
            ("false", _) => Some(Value::FALSE),
            ("null", _) => Some(heap.symbol("null")),
            _ => return Err(self.fault(port, start, &format!("expected a value, got {text:.40}"))),
        };
        value.ok_or_else(|| self.fault(port, start, &format!("the number {text:.40} is too large")))
    }

    /// Skips white space, and gives the next character without taking it.
    #[inline(always)]
    fn significant(&mut self, port: &mut InputPort) -> Result<Option<char>> {
        loop {
            match self.peek(port)? {
                Some(' ' | '\t' | '\n' | '\r') => _ = self.take(port)?,
                next => return Ok(next),
            }
        }
    }

    #[inline(always)]
    fn after_separator(&mut self, port: &mut InputPort) -> Result<Option<char>> {
        self.take(port)?;
        self.significant(port)
    }

    #[inline(always)]
    fn peek(&self, port: &mut InputPort) -> Result<Option<char>> {
        match port.peek_ascii() {
            None => port.peek_char().map_err(|error| failure(port, error)),
            ascii => Ok(ascii),
        }
    }

    #[inline(always)]
    fn take(&mut self, port: &mut InputPort) -> Result<Option<char>> {
        let next = match port.read_ascii() {
            None => port.read_char().map_err(|error| failure(port, error))?,
            ascii => ascii,
        };
        self.count(port, next.is_some().into())?;
        Ok(next)
    }

    /// Adds to `text` the ASCII characters that are at hand and `wanted`.
    #[inline(always)]
    fn take_run(&mut self, port: &mut InputPort, wanted: impl Fn(u8) -> bool) -> Result<()> {
        let run = port.read_run(usize::MAX, wanted);
        let length = run.len();
        if extend(&mut self.text, run).is_err() || self.text.len() > LONGEST_TOKEN {
            return Err(failure(port, PortError::OutOfMemory));
        }
        self.count(port, length)
    }

    #[inline(always)]
    fn count(&mut self, port: &InputPort, characters: usize) -> Result<()> {
        self.taken += characters;
        match self.taken > self.limits.characters {
            true => Err(self.too_long(port)),
            false => Ok(()),
        }
    }

    #[cold]
    fn too_long(&self, port: &InputPort) -> Error {
        let limit = self.limits.characters;
        let message = format!("the text is longer than {limit} characters");
        self.fault(port, port.position(), &message)
    }

    #[cold]
    fn unexpected(&self, port: &InputPort, wanted: &str, got: Option<char>) -> Error {
        let got = got.map_or("the end of the text".to_owned(), |c| format!("{c:?}"));
        let message = format!("expected {wanted}, got {got}");
        self.fault(port, port.position(), &message)
    }

    fn place(&self, (line, column): Place) -> Place {
        match self.origin.unwrap_or((1, 1)) {
            (first, start) if line == 1 => (first, start.saturating_add(column - 1)),
            (first, _) => (first.saturating_add(line - 1), column),
        }
    }

    #[cold]
    fn fault(&self, port: &InputPort, place: Place, message: &str) -> Error {
        let (line, column) = self.place(place);
        let name = self.origin.map_or(&*port.name, |_| "the value");
        let message = format!("{message} at line {line}, column {column} of {name}");
        let error = Error::new(message, &[]).with_kind(ErrorKind::Read);
        error.with_who("json-read")
    }
}

#[cold]
fn failure(port: &InputPort, error: PortError) -> Error {
    Error::reading(port, error).with_who("json-read")
}

fn build(heap: &Heap, container: Container, parts: &[Value]) -> Value {
    let add = |rest, member: &[Value]| heap.cons(heap.cons(member[0], member[1]), rest);
    match container {
        Container::Array => heap.vector(parts),
        Container::Object => parts.rchunks_exact(2).fold(Value::NIL, add),
    }
}

#[inline]
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.')
}

enum Numeral {
    Integer,
    Decimal,
}

fn numeral(text: &[u8]) -> Option<Numeral> {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let mut rest = match text.strip_prefix(b"-").unwrap_or(text) {
        [b'0', rest @ ..] => rest,
        digits => after_digits(digits)?,
    };
    if rest.is_empty() {
        return Some(Numeral::Integer);
    }
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    if let [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] = rest {
        rest = after_digits(exponent)?;
    }
    rest.is_empty().then_some(Numeral::Decimal)
}
