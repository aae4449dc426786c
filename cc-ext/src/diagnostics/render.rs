//! The text of a message: include context, `file:line:column: severity: ...`, the source line
//! with a caret, and the macros that the token came through.

use super::{Position, SourceMap};

/// Longer chains of includes or macros lose their middle.
const MAX_CONTEXT: usize = 6;
/// A long source line is cut to this many bytes on each side of the caret.
const MAX_EXCERPT: usize = 100;
/// A longer message, as of a huge name or type, loses its middle.
const MAX_MESSAGE: usize = 1000;

pub(super) fn message(
    out: &mut String,
    sources: &SourceMap,
    position: Position,
    severity: &str,
    message: &str,
) {
    if severity != "note" {
        includes(out, sources, position);
    }
    headline(out, sources, position, severity, message);
    let expansions = std::iter::successors(sources.expansion(position), |inner| {
        sources.expansion(inner.invocation)
    });
    for expansion in abridged(expansions.collect()).into_iter().rev() {
        let invocation = expansion.invocation;
        let name = word_at(
            sources,
            sources
                .expansion(invocation)
                .map_or(invocation, |e| e.spelling),
        );
        let note = format!("in expansion of macro '{name}'");
        headline(out, sources, expansion.spelling, "note", &note);
    }
}

fn includes(out: &mut String, sources: &SourceMap, position: Position) {
    let includer = |&inner: &Position| Some(sources.included_from(sources.file_of(inner)?));
    let chain = std::iter::successors(includer(&position), includer);
    let chain = abridged(chain.take_while(|&at| at != Position::NONE).collect());
    let chain: Vec<_> = chain
        .iter()
        .filter_map(|&at| sources.location(at))
        .collect();
    for (index, at) in chain.iter().enumerate() {
        let lead = if index == 0 {
            "In file included from"
        } else {
            "                 from"
        };
        let end = if index + 1 == chain.len() { ':' } else { ',' };
        out.push_str(&format!("{lead} {}:{}{end}\n", at.file, at.line));
    }
}

fn abridged<T>(mut chain: Vec<T>) -> Vec<T> {
    if chain.len() > MAX_CONTEXT {
        chain.drain(MAX_CONTEXT / 2..chain.len() - MAX_CONTEXT / 2);
    }
    chain
}

fn shortened(message: &str) -> String {
    if message.len() <= MAX_MESSAGE {
        return message.to_owned();
    }
    let head = message.floor_char_boundary(MAX_MESSAGE / 2);
    let tail = message.ceil_char_boundary(message.len() - MAX_MESSAGE / 2);
    format!("{} ... {}", &message[..head], &message[tail..])
}

fn word_at(sources: &SourceMap, position: Position) -> String {
    let (line, byte) = sources.line_text(position).unwrap_or_default();
    let in_word = |b: &u8| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'$' | 0x80..);
    let word = line
        .iter()
        .skip(byte)
        .copied()
        .take_while(in_word)
        .collect::<Vec<_>>();
    String::from_utf8_lossy(&word).into_owned()
}

fn headline(out: &mut String, sources: &SourceMap, at: Position, severity: &str, message: &str) {
    let message = shortened(message);
    let (Some(location), Some((line, byte))) = (sources.location(at), sources.line_text(at)) else {
        out.push_str(&format!("cc-ext: {severity}: {message}\n"));
        return;
    };
    let (file, number, column) = (location.file, location.line, location.column);
    out.push_str(&format!(
        "{file}:{number}:{column}: {severity}: {message}\n"
    ));

    let (before, after) = line.split_at(byte.min(line.len()));
    let cut = |bytes: &[u8]| if bytes.len() > MAX_EXCERPT { "..." } else { "" };
    let shown_before = printable(&before[before.len().saturating_sub(MAX_EXCERPT)..]);
    let shown_before = format!("{}{shown_before}", cut(before));
    let shown_after = printable(&after[..after.len().min(MAX_EXCERPT)]);
    let indent: String = shown_before
        .chars()
        .map(|c| if c == '\t' { c } else { ' ' })
        .collect();
    let number = format!("{number:5}");
    out.push_str(&format!(
        "{number} | {shown_before}{shown_after}{}\n",
        cut(after)
    ));
    out.push_str(&format!("{} | {indent}^\n", " ".repeat(number.len())));
}

fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}
