//! Where each token came from.
//!
//! Every inclusion of a file takes a range of positions, one for each byte and one for its end.
//! A token copied from a macro's body gets a position of its own, which remembers both where it
//! was spelled and where the macro was used. A macro's arguments keep their positions.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::limits;

/// Set in positions that index [`SourceMap::expansions`].
const EXPANDED: u32 = 1 << 31;
const _: () = assert!(limits::UNIT_BYTES < EXPANDED as usize);

/// A place in the source, with its macro and include context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Position(u32);

impl Position {
    /// No place at all. It is the default.
    pub const NONE: Self = Self(0);

    /// Whether the token comes from the body of a macro.
    pub fn is_expanded(self) -> bool {
        self.0 & EXPANDED != 0
    }

    /// The position `bytes` further on in the same file.
    pub fn advanced(self, bytes: usize) -> Self {
        if self == Self::NONE || self.is_expanded() {
            return self;
        }
        Self(self.0 + bytes as u32)
    }
}

/// One inclusion of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(u32);

/// A position as people and debuggers name it, after `#line`. Lines and columns start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

struct File {
    name: String,
    text: Arc<[u8]>,
    start: Position,
    included_from: Position,
    is_system: bool,
    line_starts: OnceCell<Vec<u32>>,
    renumberings: Vec<Renumbering>,
}

/// The effect of a `#line` directive on the lines from `first_index` on.
struct Renumbering {
    first_index: usize,
    line: u32,
    name: String,
    is_system: bool,
}

/// A token that a macro produced.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    /// The token in the macro's definition.
    pub spelling: Position,
    /// The macro's name, where it was used.
    pub invocation: Position,
}

#[derive(Default)]
pub(crate) struct SourceMap {
    files: Vec<File>,
    expansions: Vec<Expansion>,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = self
                .text
                .iter()
                .enumerate()
                .filter(|(_, byte)| **byte == b'\n');
            std::iter::once(0)
                .chain(breaks.map(|(at, _)| at as u32 + 1))
                .collect()
        })
    }

    /// The physical line of `position` and its byte within that line, both from 0.
    fn line_and_byte(&self, position: Position) -> (usize, usize) {
        let offset = (position.0 - self.start.0).min(self.text.len() as u32);
        let starts = self.line_starts();
        let index = starts.partition_point(|&start| start <= offset) - 1;
        (index, (offset - starts[index]) as usize)
    }

    /// The index of the line that goes by this name and number.
    fn index_of_line(&self, name: &str, line: u32) -> Option<usize> {
        let named = self.renumberings.iter().filter(|it| it.name == name);
        let mut indices = named.filter_map(|it| {
            let index = it.first_index + line.checked_sub(it.line)? as usize;
            (self.renumbering(index)?.first_index == it.first_index).then_some(index)
        });
        let plain = (line as usize).checked_sub(1).filter(|_| self.name == name);
        indices.next().or(plain)
    }

    fn renumbering(&self, line_index: usize) -> Option<&Renumbering> {
        let count = self
            .renumberings
            .partition_point(|r| r.first_index <= line_index);
        self.renumberings[..count].last()
    }
}

impl SourceMap {
    /// The name of the text that defines the compiler's own macros.
    pub const PREDEFINED: &str = "<built-in>";

    /// Records an inclusion, or gives `None` if that makes too much text.
    pub fn add_file(
        &mut self,
        name: String,
        text: Arc<[u8]>,
        included_from: Position,
        is_system: bool,
    ) -> Option<FileId> {
        let start = self
            .files
            .last()
            .map_or(1, |last| last.start.0 as usize + last.text.len() + 1);
        if start + text.len() > limits::UNIT_BYTES {
            return None;
        }
        self.files.push(File {
            name,
            text,
            start: Position(start as u32),
            included_from,
            is_system,
            line_starts: OnceCell::new(),
            renumberings: Vec::new(),
        });
        Some(FileId(self.files.len() as u32 - 1))
    }

    /// The position of a token spelled at `spelling`, in a macro used at `invocation`.
    pub fn add_expansion(&mut self, spelling: Position, invocation: Position) -> Position {
        self.expansions.push(Expansion {
            spelling,
            invocation,
        });
        Position((self.expansions.len() as u32 - 1) | EXPANDED)
    }

    pub fn expansion_count(&self) -> usize {
        self.expansions.len()
    }

    /// Of the expansions from the `first` on, keeps those that `users` need, in the same order, and
    /// gives the users their new positions. Any other position among those expansions is then void.
    pub fn retain_expansions<T>(
        &mut self,
        first: usize,
        users: &mut [T],
        position_of: impl Fn(&mut T) -> &mut Position,
    ) {
        let slot =
            |position: Position| (position.0 as usize).checked_sub(EXPANDED as usize + first);
        // Each needed expansion has its old position here, and then its new one.
        let mut moved = vec![Position::NONE; self.expansions.len() - first];
        for user in &mut *users {
            let mut position = *position_of(user);
            while let Some(index) = slot(position).filter(|&index| moved[index] == Position::NONE) {
                moved[index] = position;
                position = self.expansions[first + index].invocation;
            }
        }
        let mut count = first;
        for index in 0..moved.len() {
            if moved[index] != Position::NONE {
                // A macro's name is older than its replacement, and so has moved already.
                let mut expansion = self.expansions[first + index];
                if let Some(name) = slot(expansion.invocation) {
                    expansion.invocation = moved[name];
                }
                self.expansions[count] = expansion;
                moved[index] = Position(count as u32 | EXPANDED);
                count += 1;
            }
        }
        self.expansions.truncate(count);
        for position in users.iter_mut().map(position_of) {
            *position = slot(*position).map_or(*position, |index| moved[index]);
        }
    }

    /// Numbers the line after the one that holds `position` as `line` of the file `name`.
    pub fn renumber(&mut self, position: Position, line: u32, name: String, is_system: bool) {
        if let Some(id) = self.file_of(position) {
            let file = &mut self.files[id.0 as usize];
            let first_index = file.line_and_byte(position).0 + 1;
            file.renumberings.push(Renumbering {
                first_index,
                line,
                name,
                is_system,
            });
        }
    }

    /// The position of a file's first byte.
    pub fn start(&self, file: FileId) -> Position {
        self.files[file.0 as usize].start
    }

    /// The `#include` that brought `file` in; `Position::NONE` for the main file.
    pub fn included_from(&self, file: FileId) -> Position {
        self.files[file.0 as usize].included_from
    }

    /// The inclusion that holds `position`, or that used the macro which produced it.
    pub fn file_of(&self, position: Position) -> Option<FileId> {
        let position = self.outermost_use(position);
        let count = self
            .files
            .partition_point(|file| file.start.0 <= position.0);
        count.checked_sub(1).map(|index| FileId(index as u32))
    }

    /// The file, line and column of `position`. A macro's tokens stand where the macro was used.
    pub fn location(&self, position: Position) -> Option<Location<'_>> {
        let position = self.outermost_use(position);
        let file = self.file(position)?;
        let (index, byte) = file.line_and_byte(position);
        let (name, line) = match file.renumbering(index) {
            Some(r) => (
                &r.name,
                r.line.saturating_add((index - r.first_index) as u32),
            ),
            None => (&file.name, index as u32 + 1),
        };
        Some(Location {
            file: name,
            line,
            column: byte as u32 + 1,
        })
    }

    /// A key by which positions sort as the preprocessor met them.
    pub(super) fn order(&self, position: Position) -> Vec<u32> {
        let includer = |&inner: &Position| Some(self.included_from(self.file_of(inner)?));
        let chain = std::iter::successors(Some(position), includer);
        let mut key: Vec<_> = chain.map(|at| self.outermost_use(at).0).collect();
        key.reverse();
        key.push(position.0);
        key
    }

    /// The first token of a line, for a message from a stage that knows no more than that.
    pub fn line_start(&self, name: &str, line: u32) -> Option<Position> {
        let (file, index) =
            (self.files.iter()).find_map(|file| Some((file, file.index_of_line(name, line)?)))?;
        let start = *file.line_starts().get(index)? as usize;
        let indent = file.text[start..]
            .iter()
            .take_while(|b| matches!(b, b' ' | b'\t'))
            .count();
        Some(file.start.advanced(start + indent))
    }

    /// Whether the token at `position` was spelled in a system header.
    pub fn in_system_header(&self, position: Position) -> bool {
        let position = self.expansion(position).map_or(position, |e| e.spelling);
        self.file(position).is_some_and(|file| {
            if file.renumberings.is_empty() {
                return file.is_system;
            }
            let line = file.line_and_byte(self.outermost_use(position)).0;
            file.renumbering(line)
                .map_or(file.is_system, |r| r.is_system)
        })
    }

    /// Whether the token at `position` was spelled by one of the compiler's own macros.
    pub fn is_predefined(&self, position: Position) -> bool {
        let file = self
            .expansion(position)
            .and_then(|it| self.file(it.spelling));
        file.is_some_and(|file| file.name == Self::PREDEFINED)
    }

    /// Where the program uses the system's macro that spells the token at `position`, if one does.
    pub fn outside_system_macros(&self, mut position: Position) -> Position {
        while self.in_system_header(position)
            && let Some(expansion) = self.expansion(position)
        {
            position = expansion.invocation;
        }
        position
    }

    /// The line that holds `position`, and the index of its byte in that line.
    pub(super) fn line_text(&self, position: Position) -> Option<(&[u8], usize)> {
        let position = self.outermost_use(position);
        let file = self.file(position)?;
        let (index, byte) = file.line_and_byte(position);
        let rest = &file.text[file.line_starts()[index] as usize..];
        let line = rest.split(|&b| b == b'\n').next().unwrap_or(rest);
        Some((line.strip_suffix(b"\r").unwrap_or(line), byte))
    }

    pub(super) fn expansion(&self, position: Position) -> Option<Expansion> {
        position
            .is_expanded()
            .then(|| self.expansions[(position.0 & !EXPANDED) as usize])
    }

    fn outermost_use(&self, mut position: Position) -> Position {
        while let Some(expansion) = self.expansion(position) {
            position = expansion.invocation;
        }
        position
    }

    fn file(&self, position: Position) -> Option<&File> {
        self.file_of(position).map(|id| &self.files[id.0 as usize])
    }
}
