//! The preprocessor's part in `_FORTIFY_SOURCE`, whose checks lowering adds.
//!
//! The level is read when glibc's `<features.h>` reads it. The library's declarations then go between
//! `#pragma cc_ext fortify LEVEL` and `#pragma cc_ext fortify 0`, so that the text of `-E` says all that
//! later stages need, even without line markers. Text that has no such declarations has no pragma.

use std::path::{Path, PathBuf};

use mclosure_jit::Level;

use super::lexer::Lexer;
use super::token::{Kind, Token};
use super::{Fatal, Preprocessed, Preprocessor};

/// The pragma for each level.
const PRAGMAS: [&str; 4] = [
    "cc_ext fortify 0",
    "cc_ext fortify 1",
    "cc_ext fortify 2",
    "cc_ext fortify 3",
];

/// The macro by which `FD_SET` and its kin find their word, in a form that stops the program
/// rather than leave the set.
const CHECKED_ELEMENT: &str =
    "__FD_ELT(d) __extension__ ({ extern long __fdelt_chk(long); __fdelt_chk(d); })";

pub(super) struct Fortification {
    level: usize,
    /// Where the C library's headers are, which `-I` may have made other than system headers.
    directory: PathBuf,
}

impl<'a> Preprocessor<'a, '_> {
    /// Sees the `line` of each `#define`, and may replace it.
    pub(super) fn heed_for_fortification(
        &mut self,
        line: &mut Vec<Token<'a>>,
    ) -> Result<(), Fatal> {
        let Some(&name) = line.first() else {
            return Ok(());
        };
        let tokens = |text| {
            let mut tokens = Lexer::fragment(text).rest_of_line();
            (tokens.iter_mut()).for_each(|token| token.position = name.position);
            tokens
        };
        match name.text {
            "__USE_FORTIFY_LEVEL" if self.options.optimise.level > Level::O0 => {
                let level = self.value_of(name, &tokens("_FORTIFY_SOURCE + 0"))?;
                self.fortification = level.filter(|&level| level > 0).map(|level| Fortification {
                    level: level.min(3) as usize,
                    directory: self.file().directory().to_owned(),
                });
            }
            "__FD_ELT" if self.fortification.is_some() => *line = tokens(CHECKED_ELEMENT),
            _ => {}
        }
        Ok(())
    }

    /// Puts in the pragmas, if checks are wanted.
    pub(super) fn mark_fortified(&mut self) {
        let Some(Fortification { level, directory }) = self.fortification.take() else {
            return;
        };
        let sources = &self.diagnostics.sources;
        let (mut wanted, mut marked) = (0, 0);
        for token in std::mem::take(&mut self.output) {
            if matches!(token.kind, Kind::EnterFile | Kind::ResumeFile) {
                let file = sources
                    .location(token.position)
                    .map(|it| Path::new(it.file));
                let is_library = sources.in_system_header(token.position)
                    || file.is_some_and(|file| file.starts_with(&directory));
                wanted = if is_library { level } else { 0 };
            } else if wanted != marked {
                marked = wanted;
                (self.output).push(token.replaced(Kind::Pragma, PRAGMAS[marked]));
            }
            self.output.push(token);
        }
    }
}

impl Preprocessed<'_> {
    /// Takes the pragmas out, for text that goes to another compiler.
    pub fn leave_fortifying_to_headers(&mut self) {
        (self.tokens).retain(|token| token.kind != Kind::Pragma || !PRAGMAS.contains(&token.text));
    }
}
