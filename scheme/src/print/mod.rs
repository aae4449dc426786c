//! The printer: `write` and its kin, a bounded form for messages, and a pretty printer.
//!
//! It keeps its own stack, so depth is bounded by memory alone, and hands over its text in pieces,
//! so that an endless `write-simple` runs in constant space and can be interrupted.

mod atom;
mod labels;
mod pretty;

use std::fmt::Write;

use self::labels::Labels;
pub(crate) use self::pretty::{pretty, pretty_after};
use crate::heap::{Error, Heap, NumericVector, Record, Result, Value, View};
use crate::port::{BUFFER_SIZE, OutputPort, PortError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Strings, characters and symbols as they are; labels for cycles.
    Display,
    /// Labels for cycles.
    Write,
    /// Labels for all that occurs twice.
    Shared,
    /// No labels.
    Simple,
}

/// The standards differ on bytevectors, the names of characters, and symbols that need escapes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    R6rs,
    R7rs,
}

pub(crate) fn print_to(
    heap: &Heap,
    port: &mut OutputPort,
    value: Value,
    style: Style,
) -> Result<()> {
    print_in(heap, port, value, style, Notation::R7rs)
}

pub(crate) fn print_in(
    heap: &Heap,
    port: &mut OutputPort,
    value: Value,
    style: Style,
    notation: Notation,
) -> Result<()> {
    let written = if let (Some(string), Style::Display) = (value.as_string(), style) {
        port.write_chars(string.chars(heap))
    } else if let Some(name) = value.as_symbol().map(|symbol| symbol.name(heap))
        && (style == Style::Display || atom::is_plain_symbol(name))
    {
        port.write_text(name)
    } else if let Some(n) = value.as_fixnum() {
        port.write_text(itoa::Buffer::new().format(n))
    } else {
        print_in_pieces(heap, port, value, style, notation)
    };
    written.map_err(|error| Error::writing(port, error))
}

fn print_in_pieces(
    heap: &Heap,
    port: &mut OutputPort,
    value: Value,
    style: Style,
    notation: Notation,
) -> std::result::Result<(), PortError> {
    let mut printer = Printer::new(heap, value, style, Labels::of(heap, value, style));
    printer.notation = notation;
    loop {
        let finished = printer.run(BUFFER_SIZE);
        port.write_text(&printer.text)?;
        if finished {
            return Ok(());
        } else if port
            .collected()
            .is_some_and(|held| !heap.has_room(held.len()))
        {
            return Err(PortError::OutOfMemory);
        } else if crate::interrupt::is_pending() {
            return Err(PortError::Interrupted);
        }
        printer.text.clear();
    }
}

/// What `write` prints for a value that is not a reference.
pub(crate) fn immediate(value: Value) -> String {
    let mut text = String::new();
    atom::plain(&mut text, value);
    text
}

/// What `write` prints, cut to about `limit` characters. The work is bounded too.
pub(crate) fn abbreviated(heap: &Heap, value: Value, limit: usize) -> String {
    abbreviated_as(heap, value, Style::Write, limit)
}

pub(crate) fn abbreviated_as(heap: &Heap, value: Value, style: Style, limit: usize) -> String {
    let mut printer = Printer::new(
        heap,
        value,
        style,
        Labels::of_cycles_within(heap, value, limit),
    );
    printer.longest_atom = limit;
    let finished = printer.run(limit.saturating_mul(4));
    let mut text = printer.text;
    let cut = text.char_indices().nth(limit).map(|(index, _)| index);
    if cut.is_some() || !finished {
        text.truncate(cut.unwrap_or(text.len()));
        text.push_str("...");
    }
    text
}

/// What remains to be printed.
enum Task<'a> {
    Value(Value),
    /// What follows an element of a list, up to and including the parenthesis.
    Tail(Value),
    /// Values with a space before each.
    Items(&'a [Value]),
    /// Bytes with a space after each but the last.
    Bytes(&'a [u8]),
    /// The elements from an index on.
    Numbers(NumericVector, usize),
    /// A record's remaining field names and their values.
    Fields(Value, &'a [Value]),
    Text(&'static str),
}

struct Printer<'a> {
    heap: &'a Heap,
    text: String,
    tasks: smallvec::SmallVec<[Task<'a>; 8]>,
    labels: Labels,
    is_display: bool,
    notation: Notation,
    /// Strings and numbers much longer than this need not be printed whole.
    longest_atom: usize,
}

impl<'a> Printer<'a> {
    fn new(heap: &'a Heap, value: Value, style: Style, labels: Labels) -> Self {
        let tasks = smallvec::smallvec![Task::Value(value)];
        Self {
            heap,
            text: String::with_capacity(64),
            tasks,
            labels,
            is_display: style == Style::Display,
            notation: Notation::R7rs,
            longest_atom: usize::MAX,
        }
    }

    /// Prints until the text is longer than `limit` bytes, and says whether that is all of it.
    fn run(&mut self, limit: usize) -> bool {
        while self.text.len() <= limit {
            match self.tasks.pop() {
                None => break,
                Some(Task::Value(value)) => self.value(value),
                Some(Task::Tail(tail)) => self.tail(tail),
                Some(Task::Items([first, rest @ ..])) => {
                    self.text.push(' ');
                    self.tasks.push(Task::Items(rest));
                    self.value(*first);
                }
                Some(Task::Fields(names, [first, rest @ ..])) => self.field(names, *first, rest),
                Some(Task::Bytes([first, rest @ ..])) => {
                    self.text.push_str(itoa::Buffer::new().format(*first));
                    self.text.push_str(if rest.is_empty() { "" } else { " " });
                    self.tasks.push(Task::Bytes(rest));
                }
                Some(Task::Numbers(vector, index)) => {
                    if let Some(number) = vector.get(self.heap, index) {
                        self.text.push_str(if index == 0 { "" } else { " " });
                        self.tasks.push(Task::Numbers(vector, index + 1));
                        self.value(number);
                    }
                }
                Some(Task::Items([]) | Task::Bytes([]) | Task::Fields(_, [])) => {}
                Some(Task::Text(text)) => self.text.push_str(text),
            }
        }
        self.tasks.is_empty()
    }

    /// Prints an atom, or the start of anything else.
    fn value(&mut self, value: Value) {
        if let Some((label, is_first)) = self.labels.take(value) {
            let _ = write!(self.text, "#{label}{}", if is_first { '=' } else { '#' });
            if !is_first {
                return;
            }
        }
        match value.view() {
            View::Pair(pair) => {
                self.text.push('(');
                self.tasks.push(Task::Tail(pair.cdr()));
                self.tasks.push(Task::Value(pair.car()));
            }
            View::Vector(vector) => {
                self.text.push_str("#(");
                self.tasks.push(Task::Text(")"));
                if let [first, rest @ ..] = vector.items(self.heap) {
                    self.tasks.extend([Task::Items(rest), Task::Value(*first)]);
                }
            }
            View::Bytevector(bytevector) => {
                self.text.push_str(if self.notation == Notation::R6rs {
                    "#vu8("
                } else {
                    "#u8("
                });
                self.tasks
                    .extend([Task::Text(")"), Task::Bytes(bytevector.bytes(self.heap))]);
            }
            View::Values(values) => {
                self.text.push_str("#<values");
                self.tasks
                    .extend([Task::Text(">"), Task::Items(values.items(self.heap))]);
            }
            View::Record(record) => {
                if let Some(vector) = value.as_numeric_vector(self.heap) {
                    let _ = write!(self.text, "#{}(", vector.of.name());
                    return (self.tasks).extend([Task::Text(")"), Task::Numbers(vector, 0)]);
                }
                let _ = write!(
                    self.text,
                    "#<{}",
                    atom::type_name(self.heap, record.record_type())
                );
                let fields = Task::Fields(
                    record.record_type().field_names(),
                    visible_fields(self.heap, record),
                );
                self.tasks.extend([Task::Text(">"), fields]);
            }
            View::Condition(condition) if condition.is_assembled() => {
                self.text.push_str("#<condition ");
                self.tasks.push(Task::Text(">"));
                self.tasks.extend(condition.components().map(Task::Value));
            }
            View::Condition(condition) => {
                self.text.push_str("#<error ");
                if let Some(who) = condition.who().as_symbol() {
                    let _ = write!(self.text, "{}: ", who.name(self.heap));
                }
                self.tasks.push(Task::Text(">"));
                if !condition.irritants().is_nil() {
                    self.tasks
                        .extend([Task::Value(condition.irritants()), Task::Text(" ")]);
                }
                self.tasks.push(Task::Value(condition.message()));
            }
            _ if self.notation == Notation::R6rs
                && !self.is_display
                && atom::print_as_r6rs(self.heap, &mut self.text, value) => {}
            _ => atom::print(
                self.heap,
                &mut self.text,
                value,
                self.is_display,
                self.longest_atom,
            ),
        }
    }

    fn tail(&mut self, tail: Value) {
        match tail.as_pair() {
            None if tail.is_nil() => self.text.push(')'),
            Some(pair) if !self.labels.contains(tail) => {
                self.text.push(' ');
                self.tasks.push(Task::Tail(pair.cdr()));
                self.value(pair.car());
            }
            _ => {
                self.text.push_str(" . ");
                self.tasks.extend([Task::Text(")"), Task::Value(tail)]);
            }
        }
    }

    fn field(&mut self, names: Value, value: Value, rest: &'a [Value]) {
        let Some(names) = names.as_pair() else { return };
        self.text.push(' ');
        if !is_shown(names.car()) {
            let name = names.car().as_symbol();
            let _ = write!(
                self.text,
                "{}: ",
                name.map_or("", |name| name.name(self.heap))
            );
        }
        self.tasks
            .extend([Task::Fields(names.cdr(), rest), Task::Value(value)]);
    }
}

/// A field of this name is printed without the name.
const SHOWN: &str = "%shown";

fn is_shown(field_name: Value) -> bool {
    (field_name.as_symbol()).is_some_and(|name| name.is_named(SHOWN))
}

/// The records of an opaque type, such as the system's own, keep their fields to themselves, but
/// for a first one that is named [`SHOWN`].
fn visible_fields(heap: &Heap, record: Record) -> &[Value] {
    let first = record.record_type().field_names().as_pair();
    match record.record_type().is_opaque() {
        true if first.is_some_and(|first| is_shown(first.car())) => &record.fields(heap)[..1],
        true => &[],
        false => record.fields(heap),
    }
}
