//! Finding, reading and opening files: `#include` and its kin.
//!
//! A path is read at most once per unit, and a header whose include guard is defined is not
//! opened again.

use std::cell::Cell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Lexer;
use super::source::{Cleaned, clean, is_utf16, with_line_feeds};
use super::token::{Kind, Token, spell_header};
use super::{Dependency, Fatal, Preprocessor};
use crate::diagnostics::Position;
use crate::input::read_file;
use crate::limits;
use crate::options::Options;

/// The directory that the headers inside this program seem to be in.
pub(crate) const EMBEDDED_DIRECTORY: &str = "<cc-ext>";

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../include/", $name)))),*] };
}

fn embedded_header(name: &Path) -> Option<&'static str> {
    let own = embedded!(
        "cpuid.h",
        "float.h",
        "immintrin.h",
        "iso646.h",
        "limits.h",
        "mclosure/restart.h",
        "stdalign.h",
        "stdarg.h",
        "stdatomic.h",
        "stdbit.h",
        "stdbool.h",
        "stdckdint.h",
        "stddef.h",
        "stdint.h",
        "stdnoreturn.h",
        "tgmath.h",
        "unwind.h",
        "x86intrin.h"
    );
    let mut headers = own
        .into_iter()
        .chain([("mclosure/gc.h", mclosure_gc::c::HEADER)]);
    headers
        .find(|(known, _)| name == Path::new(known))
        .map(|(_, text)| text)
}

/// The search path, and what has been read from it.
pub(super) struct Headers<'a> {
    /// Each directory, and whether it holds system headers.
    directories: Vec<(PathBuf, bool)>,
    /// Where in `directories` the search for a `<name>` starts.
    first_angled: usize,
    /// Every path tried so far.
    sources: FxHashMap<PathBuf, Option<Rc<Source<'a>>>>,
    /// The canonical paths of the files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    opened: usize,
    /// Whether each header is named as it is opened.
    pub is_tracing: bool,
    pub dependencies: Vec<Dependency>,
}

pub(super) struct Source<'a> {
    path: PathBuf,
    bytes: Arc<[u8]>,
    cleaned: Cleaned<'a>,
    /// The macro whose definition makes the whole file empty.
    pub guard: Cell<Option<&'a str>>,
    is_listed: Cell<bool>,
}

/// A file that a search found.
struct Found<'a> {
    source: Rc<Source<'a>>,
    is_system: bool,
    /// Where an `#include_next` in it goes on searching.
    next_directory: Option<usize>,
}

pub(super) struct OpenFile<'a> {
    pub source: Rc<Source<'a>>,
    /// How many conditionals were open when the file was.
    pub outer_conditionals: usize,
    lexer: Lexer<'a>,
    is_system: bool,
    next_directory: Option<usize>,
    /// The position of the second token, which names the directive that the file may start with.
    second_token: Position,
}

impl OpenFile<'_> {
    pub fn name(&self) -> String {
        self.source.path.display().to_string()
    }

    pub fn directory(&self) -> &Path {
        self.source.path.parent().unwrap_or(Path::new(""))
    }

    pub fn starts_with(&self, directive: Token) -> bool {
        self.second_token == directive.position
    }
}

impl Headers<'_> {
    pub fn new(options: &Options) -> Self {
        let mut system = options.system_directories.clone();
        if options.uses_standard_directories {
            system.push(EMBEDDED_DIRECTORY.into());
            system.extend(crate::toolchain::header_directories(options));
        }
        system.extend(options.last_directories.iter().cloned());

        let quoted = options
            .quote_directories
            .iter()
            .map(|path| (path.clone(), false));
        let mut directories: Vec<_> = quoted.collect();
        let first_angled = directories.len();
        // As in GCC, `-I` does not move a system directory forward.
        let user = options
            .include_directories
            .iter()
            .filter(|path| !system.contains(path));
        for entry in user
            .map(|path| (path, false))
            .chain(system.iter().map(|path| (path, true)))
        {
            if directories[first_angled..]
                .iter()
                .all(|(known, _)| known != entry.0)
            {
                directories.push((entry.0.clone(), entry.1));
            }
        }
        Self {
            directories,
            first_angled,
            sources: FxHashMap::default(),
            once: FxHashSet::default(),
            opened: 0,
            is_tracing: false,
            dependencies: Vec::new(),
        }
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn file(&mut self) -> &mut OpenFile<'a> {
        self.files
            .last_mut()
            .expect("tokens are read only while a file is open")
    }

    pub(super) fn lexer(&mut self) -> &mut Lexer<'a> {
        &mut self.file().lexer
    }

    /// Carries out `#include`, `#include_next` or `#import`.
    pub(super) fn include(&mut self, directive: Token<'a>) -> Result<(), Fatal> {
        let written = self.lexer().header_name();
        let line = self.lexer().rest_of_line();
        let operand = match written {
            Some(name) => vec![name],
            None => self.expand_all(&line)?,
        };
        let Some(found) = self.find(directive, &operand, directive.text == "include_next")? else {
            return self.missing(&spell_header(&operand), operand[0].position);
        };
        // The source map remembers the operand's position, which a macro may have made.
        if operand[0].position.is_expanded() {
            self.settle_records();
        }
        let Source { path, guard, .. } = &*found.source;
        let once = &mut self.headers.once;
        let is_import = directive.text == "import";
        if guard
            .get()
            .is_some_and(|guard| self.macros.contains_key(guard))
            || !once.is_empty() && once.contains(&canonical(path))
            || is_import && !once.insert(canonical(path))
        {
            return Ok(());
        }
        self.open_header(found, operand[0].position)
    }

    /// Reports a header that no search found, unless `make` is to be told to generate it.
    fn missing(&mut self, spelling: &str, at: Position) -> Result<(), Fatal> {
        if !self.options.headers_may_be_missing {
            return Err(self.fatal(at, format!("cannot find the header {spelling}")));
        }
        let (name, is_quoted) = self.unquoted(spelling, at)?;
        let is_system = !is_quoted || self.files.last().is_some_and(|file| file.is_system);
        let (path, listed) = (PathBuf::from(name), &mut self.headers.dependencies);
        if listed.iter().all(|it| it.path != path) {
            listed.push(Dependency { path, is_system });
        }
        Ok(())
    }

    pub(super) fn has_header(
        &mut self,
        operator: Token,
        operand: &[Token],
        is_next: bool,
    ) -> Result<bool, Fatal> {
        Ok(self.find(operator, operand, is_next)?.is_some())
    }

    /// The file that `#embed` means by a name, which it looks for as `#include` would.
    pub(super) fn find_resource(&mut self, name: &str, is_quoted: bool) -> Option<PathBuf> {
        let beside = self.file().directory().to_owned();
        let first = if is_quoted {
            0
        } else {
            self.headers.first_angled
        };
        let listed = self.headers.directories[first..].iter().map(|(it, _)| it);
        let directories = is_quoted.then_some(&beside).into_iter().chain(listed);
        let mut candidates = directories.map(|directory| directory.join(name));
        candidates.find(|path| !cfg!(fuzzing) && path.exists() && !path.is_dir())
    }

    pub(super) fn include_only_once(&mut self) {
        let path = canonical(&self.file().source.path);
        self.headers.once.insert(path);
    }

    /// Opens text that no search found.
    pub(super) fn open_text(
        &mut self,
        name: &str,
        text: &[u8],
        is_system: bool,
    ) -> Result<(), Fatal> {
        let source = self.source(name.into(), text);
        self.open(
            Found {
                source,
                is_system,
                next_directory: None,
            },
            Position::NONE,
        )
    }

    /// Opens the header in which the C library says which standards it follows, if there is one.
    pub(super) fn open_standard_predefinitions(&mut self) -> Result<(), Fatal> {
        let found = self.search("stdc-predef.h", self.headers.first_angled, Position::NONE)?;
        found.map_or(Ok(()), |found| self.open_header(found, Position::NONE))
    }

    /// Opens the file of an `-include` or `-imacros` flag.
    pub(super) fn open_forced_include(&mut self, name: &str) -> Result<(), Fatal> {
        let found = match self.load(name.into(), Position::NONE)? {
            Some(source) => Some(Found {
                source,
                is_system: false,
                next_directory: None,
            }),
            None => self.search(name, 0, Position::NONE)?,
        };
        match found {
            Some(found) => self.open_header(found, Position::NONE),
            None => self.missing(&format!("\"{name}\""), Position::NONE),
        }
    }

    pub(super) fn close_file(&mut self, end: Token<'a>) {
        let Some(file) = self.files.pop() else { return };
        if let Some(position) = file.lexer.open_comment {
            self.diagnostics
                .error(position, "the comment is not closed");
        }
        for conditional in self.conditionals.drain(file.outer_conditionals..) {
            let message = format!("'#{}' lacks its '#endif'", conditional.directive.text);
            self.diagnostics
                .error(conditional.directive.position, message);
        }
        if let Some(outer) = self.files.last_mut() {
            let position = outer.lexer.position();
            self.output.push(Token {
                position,
                ..end.replaced(Kind::ResumeFile, "")
            });
        }
    }

    /// What is inside `"name"` or `<name>`, and whether it was the first.
    pub(super) fn unquoted<'s>(
        &mut self,
        spelling: &'s str,
        at: Position,
    ) -> Result<(&'s str, bool), Fatal> {
        match spelling.as_bytes() {
            [b'"', _, .., b'"'] => Ok((&spelling[1..spelling.len() - 1], true)),
            [b'<', _, .., b'>'] => Ok((&spelling[1..spelling.len() - 1], false)),
            _ => Err(self.fatal(at, "expected a header name, as \"name\" or <name>")),
        }
    }

    fn find(
        &mut self,
        directive: Token,
        operand: &[Token],
        is_next: bool,
    ) -> Result<Option<Found<'a>>, Fatal> {
        let at = operand.first().unwrap_or(&directive).position;
        let spelling = spell_header(operand);
        let (name, is_quoted) = self.unquoted(&spelling, at)?;
        let file = self.file();
        if let Some(next) = file.next_directory.filter(|_| is_next) {
            return self.search(name, next, at);
        }
        if !is_quoted && !name.starts_with('/') {
            return self.search(name, self.headers.first_angled, at);
        }
        let is_system = file.is_system;
        let beside = file.directory().join(name);
        match self.load(beside, at)? {
            Some(source) => Ok(Some(Found {
                source,
                is_system,
                next_directory: Some(0),
            })),
            None => self.search(name, 0, at),
        }
    }

    fn search(
        &mut self,
        name: &str,
        first: usize,
        at: Position,
    ) -> Result<Option<Found<'a>>, Fatal> {
        for index in first..self.headers.directories.len() {
            let (ref directory, is_system) = self.headers.directories[index];
            if let Some(source) = self.load(directory.join(name), at)? {
                return Ok(Some(Found {
                    source,
                    is_system,
                    next_directory: Some(index + 1),
                }));
            }
        }
        Ok(None)
    }

    fn load(&mut self, path: PathBuf, at: Position) -> Result<Option<Rc<Source<'a>>>, Fatal> {
        if let Some(known) = self.headers.sources.get(&path) {
            return Ok(known.clone());
        }
        let absent = [
            ErrorKind::NotFound,
            ErrorKind::NotADirectory,
            ErrorKind::IsADirectory,
        ];
        let source = match path.strip_prefix(EMBEDDED_DIRECTORY) {
            Ok(name) => {
                let own = self.options.own_header.as_ref().filter(|own| own.0 == name);
                let text = embedded_header(name).or(own.map(|own| &*own.1));
                text.map(|text| self.source(path.clone(), text.as_bytes()))
            }
            Err(_) if cfg!(fuzzing) => None,
            Err(_) => match read_file(&path) {
                Ok(bytes) => Some(self.source(path.clone(), &bytes)),
                Err(error) if absent.contains(&error.kind()) => None,
                Err(error) => {
                    return Err(self.fatal(at, format!("cannot read {}: {error}", path.display())));
                }
            },
        };
        self.headers.sources.insert(path, source.clone());
        Ok(source)
    }

    fn source(&self, path: PathBuf, bytes: &[u8]) -> Rc<Source<'a>> {
        let bytes = with_line_feeds(bytes);
        Rc::new(Source {
            is_listed: Cell::new(path.starts_with(EMBEDDED_DIRECTORY)),
            path,
            cleaned: clean(&bytes, self.options.trigraphs, self.arena),
            bytes: bytes.into(),
            guard: Cell::new(None),
        })
    }

    fn open_header(&mut self, found: Found<'a>, from: Position) -> Result<(), Fatal> {
        if !found.source.is_listed.replace(true) {
            let path = found.source.path.clone();
            self.headers.dependencies.push(Dependency {
                path,
                is_system: found.is_system,
            });
        }
        if self.headers.is_tracing {
            let (depth, path) = (".".repeat(self.files.len()), found.source.path.display());
            self.diagnostics.remark(&format!("{depth} {path}"));
        }
        self.open(found, from)
    }

    fn open(&mut self, found: Found<'a>, from: Position) -> Result<(), Fatal> {
        let Found {
            source,
            is_system,
            next_directory,
        } = found;
        if self.files.len() > limits::INCLUDE_DEPTH {
            let message = format!(
                "'#include' is nested more than {} deep",
                limits::INCLUDE_DEPTH
            );
            return Err(self.fatal(from, message));
        }
        self.headers.opened += 1;
        if self.headers.opened > limits::INCLUDES {
            return Err(self.fatal(
                from,
                format!("more than {} files are included", limits::INCLUDES),
            ));
        }
        let name = source.path.display().to_string();
        if is_utf16(&source.bytes) {
            return Err(self.fatal(from, format!("{name} is in UTF-16; save it as UTF-8")));
        }
        let sources = &mut self.diagnostics.sources;
        let Some(id) = sources.add_file(name, Arc::clone(&source.bytes), from, is_system) else {
            let limit = limits::UNIT_BYTES >> 20;
            let message = format!("the included files come to more than {limit} MiB");
            return Err(self.fatal(from, message));
        };
        let lexer = Lexer::new(source.cleaned, sources.start(id)).in_dialect(self.options);
        self.output
            .push(Token::new(Kind::EnterFile, "", sources.start(id)));
        let mut ahead = lexer.clone();
        ahead.next_token();
        self.files.push(OpenFile {
            source,
            outer_conditionals: self.conditionals.len(),
            lexer,
            is_system,
            next_directory,
            second_token: ahead.next_token().position,
        });
        Ok(())
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
