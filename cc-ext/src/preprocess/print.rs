//! The preprocessor's results as text, for `-E`, `-dD` and `-dM`.

use super::Preprocessed;
use super::lexer::punctuator_length;
use super::literal::escaped;
use super::source::restore;
use super::token::{Kind, Token};
use crate::diagnostics::{Position, SourceMap};

/// Up to this many blank lines are written in place of a line marker.
const MAX_BLANK_LINES: u32 = 8;

/// Where a line's first token stood before macros were replaced. The token that takes its place
/// may be an argument from further on, even from a later line.
#[derive(Clone, Copy, Default)]
pub(super) struct LineStart {
    position: Position,
    /// Whether a macro there came to nothing, and a blank follows it.
    pub has_gap: bool,
}

impl LineStart {
    pub fn at(position: Position) -> Self {
        Self {
            position,
            has_gap: false,
        }
    }
}

/// The unit's tokens, each line of the source on a line of its own.
pub(crate) fn tokens(unit: &Preprocessed, sources: &SourceMap, has_markers: bool) -> Vec<u8> {
    let mut printer = Printer {
        sources,
        has_markers,
        out: Vec::new(),
        file: "",
        line: 0,
        is_system: false,
    };
    // Tools take the first marker for the name of the main file.
    let is_main = |token: &&Token| {
        let file = sources
            .file_of(token.position)
            .filter(|_| token.kind == Kind::EnterFile);
        file.is_some_and(|file| sources.included_from(file) == Position::NONE)
    };
    if let Some(main) = unit.tokens.iter().rfind(is_main) {
        printer.mark(main.position, 0, "");
    }
    let mut previous: Option<&Token> = None;
    let mut line_starts = unit.line_starts.iter().copied();
    for token in &unit.tokens {
        match token.kind {
            Kind::EnterFile => {
                printer.mark(token.position, 0, if is_main(&token) { "" } else { " 1" });
            }
            Kind::ResumeFile => printer.mark(token.position, 1, " 2"),
            Kind::Pragma => printer.directive(&format!("#pragma {}", token.text), token.position),
            Kind::Directive => printer.directive(token.text, token.position),
            _ if token.starts_line => printer.token(token, line_starts.next(), previous),
            _ => printer.token(token, None, previous),
        }
        previous = Some(token);
    }
    printer.end_line();
    printer.out
}

/// A `#define` for each macro that is defined at the end of the unit.
pub(crate) fn definitions(unit: &Preprocessed) -> Vec<u8> {
    let macros = unit
        .macros
        .iter()
        .filter(|(_, definition)| definition.builtin.is_none());
    let mut lines: Vec<_> = macros
        .map(|(name, body)| format!("#define {name}{}\n", body.spelling()))
        .collect();
    lines.sort();
    let mut out = Vec::new();
    restore(&lines.concat(), &mut out);
    out
}

struct Printer<'s> {
    sources: &'s SourceMap,
    has_markers: bool,
    out: Vec<u8>,
    /// Where a reader of the output believes itself to be.
    file: &'s str,
    line: u32,
    is_system: bool,
}

impl Printer<'_> {
    fn token(&mut self, token: &Token, start: Option<LineStart>, previous: Option<&Token>) {
        // Warnings spare what the system's macros spell, wherever they are used. Scripts count on
        // `version __GNUC__` staying on one line, as it does with GCC.
        if self.has_markers
            && self.sources.in_system_header(token.position) != self.is_system
            && !self.sources.is_predefined(token.position)
        {
            self.mark(token.position, 0, "");
        }
        if start.is_some() || self.is_at_line_start() {
            let start = start.unwrap_or(LineStart::at(token.position));
            let column = self.go_to(start.position);
            // A `#` in the first column would be read as a directive.
            let indent = if token.is_hash() || start.has_gap {
                column.max(2)
            } else {
                column
            } - 1;
            self.out
                .extend(std::iter::repeat_n(b' ', indent.min(80) as usize));
        } else if token.follows_space || previous.is_some_and(|left| would_merge(left, token)) {
            self.out.push(b' ');
        }
        restore(token.text, &mut self.out);
    }

    fn directive(&mut self, line: &str, position: Position) {
        self.go_to(position);
        restore(line, &mut self.out);
        self.end_line();
    }

    fn is_at_line_start(&self) -> bool {
        self.out.last().is_none_or(|&last| last == b'\n')
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.out.push(b'\n');
            self.line = self.line.saturating_add(1);
        }
    }

    /// Starts the line of `position`, and gives its column.
    fn go_to(&mut self, position: Position) -> u32 {
        self.end_line();
        let Some(at) = self.sources.location(position) else {
            return 1;
        };
        match at.line.checked_sub(self.line) {
            Some(gap @ ..=MAX_BLANK_LINES) if at.file == self.file && self.has_markers => {
                self.out.extend(std::iter::repeat_n(b'\n', gap as usize));
                self.line = at.line;
            }
            _ => self.mark(position, 0, ""),
        }
        at.column
    }

    /// Writes a marker for the line that is `lines_on` after `position`.
    fn mark(&mut self, position: Position, lines_on: u32, flag: &str) {
        self.end_line();
        if let Some(at) = self.sources.location(position).filter(|_| self.has_markers) {
            (self.file, self.line) = (at.file, at.line.saturating_add(lines_on));
            self.is_system = self.sources.in_system_header(position);
            let system = if self.is_system { " 3" } else { "" };
            let marker = format!("# {} \"{}\"{flag}{system}\n", self.line, escaped(at.file));
            self.out.extend(marker.bytes());
        }
    }
}

/// Whether two tokens, written with nothing between them, might be read as something else.
pub(crate) fn would_merge(left: &Token, right: &Token) -> bool {
    match (left.kind, right.kind) {
        (Kind::Name | Kind::Number, Kind::Name | Kind::Number) => true,
        (Kind::Name, Kind::String | Kind::Character) => matches!(left.text, "L" | "u" | "U" | "u8"),
        (Kind::Number, Kind::Character) => true,
        (Kind::Name | Kind::Number, _) if right.text.starts_with(['L', 'u', 'U']) => true,
        (Kind::Number, Kind::Punctuator) => {
            right.text.starts_with('.')
                || right.text.starts_with(['+', '-']) && left.text.ends_with(['e', 'E', 'p', 'P'])
        }
        (Kind::Punctuator, Kind::Number) => left.text == ".",
        (Kind::Punctuator, Kind::Punctuator) => {
            let joined = [left.text, right.text].concat();
            punctuator_length(joined.as_bytes()) > left.text.len()
                || ["//", "/*", ".."]
                    .iter()
                    .any(|start| joined.starts_with(start))
        }
        _ => false,
    }
}
