//! The preprocessor: translation phases 1 to 4, from a file to a list of tokens.
//!
//! Tokens borrow their spellings from an arena. Each has a position from which the source map
//! tells its file, the `#include` that brought that file in, and the macros that it came through.

mod budget;
mod builtin;
mod condition;
mod directives;
mod embed;
mod expand;
mod fortify;
mod include;
mod lexer;
pub(crate) mod literal;
mod macros;
mod predefined;
pub(crate) mod print;
mod source;
mod token;

use std::path::PathBuf;
use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::diagnostics::{Diagnostics, Position, SourceMap};
use crate::input::Input;
use crate::limits;
use crate::options::Options;
use budget::{Budget, weight};
pub(crate) use builtin::standard_attribute_date;
use directives::Conditional;
use fortify::Fortification;
pub(crate) use include::EMBEDDED_DIRECTORY;
use include::{Headers, OpenFile};
pub(crate) use lexer::Lexer;
use macros::{Macro, Part};
use print::LineStart;
pub(crate) use source::{raw_byte, restore};
pub(crate) use token::{Kind, Token};

/// A preprocessed translation unit.
pub(crate) struct Preprocessed<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The files that were read, in order.
    pub dependencies: Vec<Dependency>,
    /// One for each token of the program that starts a line.
    line_starts: Vec<LineStart>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    undefined: FxHashMap<&'a str, Rc<Macro<'a>>>,
}

impl Preprocessed<'_> {
    pub fn macro_names(&self) -> impl Iterator<Item = &str> {
        self.macros.keys().chain(self.undefined.keys()).copied()
    }

    /// The macros such as `st_mtime`, each with the members that it stands for: `st_mtim.tv_sec`.
    pub fn member_macros(&self) -> Vec<(String, String)> {
        let is_step = |step: &[Part]| step[0].token.text == "." && step[1].token.kind == Kind::Name;
        let is_path = |body: &[Part]| {
            body.len() > 1 && body.len() % 2 == 1 && body[1..].chunks(2).all(is_step)
        };
        let path = |body: &[Part]| body.iter().map(|part| part.token.text).collect();
        (self.macros.iter())
            .filter(|(_, it)| it.parameters.is_none() && is_path(&it.body))
            .map(|(&name, it)| (name.to_owned(), path(&it.body)))
            .collect()
    }

    /// Whether a name in the output would be replaced if it were read again after the system headers.
    pub fn would_expand_again(&self, name: &str, is_called: bool, sources: &SourceMap) -> bool {
        let mut definitions = self
            .macros
            .get(name)
            .into_iter()
            .chain(self.undefined.get(name));
        definitions.any(|it| {
            sources.in_system_header(it.position)
                && (is_called || it.parameters.is_none())
                && it.spelling().trim() != name
        })
    }

    /// The macros that choose what the C library's headers declare, and their definitions.
    pub fn feature_macros(&self, sources: &SourceMap) -> Vec<(&str, String)> {
        let is_feature = |name: &str| {
            let is_reserved = name.starts_with('_');
            is_reserved
                && (name.contains("_SOURCE")
                    || name.ends_with("_BITS")
                    || name.starts_with("__STDC_WANT_"))
        };
        // The library assumes this one unless the dialect is strict, which another compiler's may be.
        let is_assumed =
            |name: &str| name == "_DEFAULT_SOURCE" && !self.macros.contains_key("_GNU_SOURCE");
        let chosen = self.macros.iter().filter(|(name, it)| {
            is_assumed(name) || is_feature(name) && !sources.in_system_header(it.position)
        });
        let mut chosen: Vec<_> = chosen.map(|(&name, it)| (name, it.spelling())).collect();
        chosen.sort();
        chosen
    }
}

/// A file that a translation unit depends on.
pub(crate) struct Dependency {
    pub path: PathBuf,
    pub is_system: bool,
}

/// The names that the rest of the compiler understands, for `__has_builtin` and `__has_attribute`.
#[derive(Clone, Copy)]
pub(crate) struct Vocabulary {
    pub has_builtin: fn(&str) -> bool,
    pub has_attribute: fn(&str) -> bool,
}

/// An error after which preprocessing cannot go on. It has been reported.
struct Fatal;

struct Preprocessor<'a, 'd> {
    arena: &'a Bump,
    options: &'d Options,
    vocabulary: Vocabulary,
    diagnostics: &'d mut Diagnostics,
    headers: Headers<'a>,
    /// The file being read, above those that included it.
    files: Vec<OpenFile<'a>>,
    conditionals: Vec<Conditional<'a>>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// The first definition of each macro that the program itself has undefined.
    undefined: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// What `#pragma push_macro` saved.
    saved_macros: FxHashMap<&'a str, Vec<Option<Rc<Macro<'a>>>>>,
    expansion: expand::State<'a>,
    budget: Budget<'a>,
    /// The next value of `__COUNTER__`.
    counter: u64,
    fortification: Option<Fortification>,
    output: Vec<Token<'a>>,
    line_starts: Vec<LineStart>,
}

/// Preprocesses `input`. The tokens are of use only if `diagnostics` has no errors afterwards.
pub(crate) fn preprocess<'a>(
    input: &Input,
    options: &Options,
    vocabulary: Vocabulary,
    arena: &'a Bump,
    diagnostics: &mut Diagnostics,
) -> Preprocessed<'a> {
    let mut preprocessor = Preprocessor {
        arena,
        options,
        vocabulary,
        diagnostics,
        headers: Headers::new(options),
        files: Vec::new(),
        conditionals: Vec::new(),
        macros: builtin::macros().collect(),
        undefined: FxHashMap::default(),
        saved_macros: FxHashMap::default(),
        expansion: expand::State::default(),
        budget: Budget::default(),
        counter: 0,
        fortification: None,
        output: Vec::new(),
        line_starts: Vec::new(),
    };
    if let Err(Fatal) = preprocessor.unit(input) {
        preprocessor.output.clear();
    }
    preprocessor.mark_fortified();
    Preprocessed {
        tokens: preprocessor.output,
        dependencies: preprocessor.headers.dependencies,
        line_starts: preprocessor.line_starts,
        macros: preprocessor.macros,
        undefined: preprocessor.undefined,
    }
}

impl Preprocessor<'_, '_> {
    fn unit(&mut self, input: &Input) -> Result<(), Fatal> {
        // What was preprocessed once must not have `linux` replaced a second time.
        if !input.is_preprocessed {
            self.open_text(
                SourceMap::PREDEFINED,
                predefined::text(self.options).as_bytes(),
                true,
            )?;
            self.drain()?;
            self.open_text(
                "<command-line>",
                self.options.macro_directives.as_bytes(),
                false,
            )?;
            self.drain()?;
            for name in &self.options.macro_files {
                self.open_forced_include(name)?;
                self.drain()?;
            }
            self.output.retain(|token| token.kind == Kind::Directive);
            self.line_starts.clear();
            self.settle_records();
            self.open_standard_predefinitions()?;
            self.drain()?;
            for name in &self.options.forced_includes {
                self.open_forced_include(name)?;
                self.drain()?;
            }
        }
        self.headers.is_tracing = self.options.traces_headers;
        self.open_text(&input.name, &input.text, false)?;
        self.drain()
    }

    /// Reads until every open file is at its end.
    fn drain(&mut self) -> Result<(), Fatal> {
        while !self.files.is_empty() {
            if self.diagnostics.is_full() {
                return Err(Fatal);
            }
            if self.expansion.is_idle() {
                self.drop_unused_records();
            }
            let token = self.next_expanded()?;
            if self.expansion.is_in_macro() {
                self.keep(weight(&[token]))?;
            }
            if self.output.len() > limits::UNIT_TOKENS {
                let message = format!("the file comes to more than {} tokens", limits::UNIT_TOKENS);
                return Err(self.fatal(token.position, message));
            }
            match token.kind {
                Kind::Directive => self.directive()?,
                Kind::End => self.close_file(token),
                Kind::Name if token.text == "_Pragma" => self.pragma_operator(token)?,
                _ => {
                    let start = token.starts_line.then_some(self.expansion.line_start);
                    self.line_starts.extend(start);
                    self.output.push(token);
                }
            }
        }
        Ok(())
    }

    fn fatal(&mut self, position: Position, message: impl AsRef<str>) -> Fatal {
        self.diagnostics.error(position, message);
        Fatal
    }
}
