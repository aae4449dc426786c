//! Makes the JSON text of a value, without recursion.

use std::fmt::Write;

use crate::heap::{Error, Heap, Result, Value, poll};
use crate::number::format_float;
use crate::room::{self, Refused};

/// The most bytes that one text may have.
const LONGEST_TEXT: usize = 1 << 30;

/// More than the punctuation, the escape or the small atom that may come between two calls of [`make_room`].
const SLACK: usize = 64;

/// What is left of an array or an object.
enum Rest<'a> {
    Items(&'a [Value]),
    Members(Value),
}

pub(super) fn text(heap: &Heap, value: Value) -> Result<String> {
    let mut text = String::with_capacity(256);
    write(heap, value, &mut text).map_err(|error| error.with_who("json-write"))?;
    Ok(text)
}

fn write(heap: &Heap, mut value: Value, text: &mut String) -> Result<()> {
    let mut open: Vec<(Value, Rest)> = Vec::new();
    loop {
        poll()?;
        if text.len() > LONGEST_TEXT {
            return Err(Error::new("the text would be longer than 1 GB", &[]));
        }
        let mut is_first = true;
        if let Some(vector) = value.as_vector() {
            text.push('[');
            room::push(&mut open, (value, Rest::Items(vector.items(heap)))).map_err(refusal)?;
        } else if value.measure().is_some_and(|(_, end)| end.is_nil()) {
            text.push('{');
            room::push(&mut open, (value, Rest::Members(value))).map_err(refusal)?;
        } else {
            atom(heap, value, text)?;
            is_first = false;
        }
        // Brent's method: in a cycle, what was opened at some power of two comes round again.
        if is_first && open.len() > 1 && open[(1 << (open.len() - 1).ilog2()) - 1].0 == value {
            return Err(Error::new("JSON has no cycles:", &[value]));
        }
        value = loop {
            let Some((_, rest)) = open.last_mut() else {
                return Ok(());
            };
            match next(heap, rest, is_first, text)? {
                Some(value) => break value,
                None => _ = open.pop(),
            }
            is_first = false;
        };
    }
}

/// Writes what comes before the next part of a container, or else its end.
#[inline]
fn next(heap: &Heap, rest: &mut Rest, is_first: bool, text: &mut String) -> Result<Option<Value>> {
    make_room(text, 0)?;
    let (part, end) = match rest {
        Rest::Items(items) => (items.split_off_first().copied(), ']'),
        Rest::Members(members) => {
            let pair = members.as_pair().inspect(|pair| *members = pair.cdr());
            (pair.map(|pair| pair.car()), '}')
        }
    };
    let Some(part) = part else {
        text.push(end);
        return Ok(None);
    };
    if !is_first {
        text.push(',');
    }
    if end == ']' {
        return Ok(Some(part));
    }
    let member = part.as_pair();
    let Some((key, value)) = member.and_then(|pair| Some((pair.car().as_symbol()?, pair.cdr())))
    else {
        return Err(Error::expected("a pair of a symbol and a value", part));
    };
    quoted(key.name(heap), text)?;
    text.push(':');
    Ok(Some(value))
}

fn atom(heap: &Heap, value: Value, text: &mut String) -> Result<()> {
    if value.as_string().is_some() {
        crate::primitives::argument::with_text(heap, value, |string| quoted(string, text))??;
    } else if let Some(n) = value.as_fixnum() {
        text.push_str(itoa::Buffer::new().format(n));
    } else if let Some(x) = value.as_flonum().filter(|x| x.is_finite()) {
        format_float(text, x);
    } else if let Some(truth) = value.as_bool() {
        text.push_str(if truth { "true" } else { "false" });
    } else if value.as_symbol().is_some_and(|name| name.is_named("null")) {
        text.push_str("null");
    } else if let Some(n) = value.to_integer().filter(|_| value.is_exact_integer()) {
        let digits = n.to_string();
        make_room(text, digits.len())?;
        text.push_str(&digits);
    } else {
        return Err(Error::new("JSON has nothing for", &[value]));
    }
    Ok(())
}

/// How a character of Unicode's last plane starts. Those that stand for the stray bytes of a name
/// are there, and the console would write them as those bytes.
const LAST_PLANE: u8 = 0xf4;

fn quoted(mut rest: &str, text: &mut String) -> Result<()> {
    text.push('"');
    let needs_escape = |byte| matches!(byte, ..b' ' | b'"' | b'\\' | LAST_PLANE);
    while let Some(index) = rest.bytes().position(needs_escape) {
        make_room(text, index)?;
        text.push_str(&rest[..index]);
        let c = rest[index..].chars().next().expect("it has been found");
        _ = match c {
            '\n' => text.write_str("\\n"),
            '\r' => text.write_str("\\r"),
            '\t' => text.write_str("\\t"),
            '"' | '\\' => write!(text, "\\{c}"),
            _ => (c.encode_utf16(&mut [0; 2]).iter())
                .try_for_each(|unit| write!(text, "\\u{unit:04x}")),
        };
        rest = &rest[index + c.len_utf8()..];
    }
    make_room(text, rest.len())?;
    text.push_str(rest);
    text.push('"');
    Ok(())
}

#[inline]
fn make_room(text: &mut String, bytes: usize) -> Result<()> {
    room::reserve_text(text, bytes + SLACK).map_err(refusal)
}

#[cold]
fn refusal(_: Refused) -> Error {
    Error::new("out of memory", &[])
}
