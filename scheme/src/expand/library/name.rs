//! The names of libraries, with R6RS's versions, and where a name is looked for.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::bundle::Bundle;
use crate::expand::syntax::Syntax;
use crate::expand::system::{built_in, index};
use crate::expand::{Result, SearchPath};

/// In the order of preference within one folder.
const EXTENSIONS: [&str; 3] = [".mscheme.sls", ".sld", ".sls"];

/// Those of Chez Scheme and Guile. Such a file may be a program, or need more of `(chezscheme)` than
/// there is, so it is the last resort.
const FOREIGN_EXTENSIONS: [&str; 3] = [".ss", ".scm", ".chezscheme.sls"];

/// The built-in libraries that only `-I` can replace. The others give way to a program's own
/// files, so that building a library in never changes a program that brings its own.
const CORE_STANDARD: &str = "base case-lambda char complex cxr eval file inexact lazy load \
                             process-context r5rs read repl time write";
const CORE_SRFIS: &str = "1 2 8 26 27 28 64 69 124 132 149 151";

pub(in crate::expand) enum Place {
    BuiltIn(&'static str),
    File(PathBuf),
}

/// The folders of installed packages, which are searched last.
fn installed() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let listed = variable("MSCHEME_LIBRARY_PATH").unwrap_or_default();
    let listed = std::env::split_paths(&listed).filter(|path| path != "");
    let data = variable("XDG_DATA_HOME").map(PathBuf::from);
    let in_home = || Some(PathBuf::from(variable("HOME")?).join(".local/share"));
    let data = data.filter(|path| path.is_absolute()).or_else(in_home);
    listed
        .chain(data.map(|data| data.join("mscheme/lib")))
        .collect()
}

/// Whether the first line of a file that starts with a parenthesis starts a library.
fn starts_with_library(path: &Path) -> bool {
    let bytes = std::fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    let first = lines.find_map(|line| {
        line.trim_start_matches("#!r6rs")
            .trim_start()
            .strip_prefix('(')
    });
    let word = first.and_then(|line| line.split([' ', '\t', '(']).next());
    matches!(word, Some("library" | "define-library"))
}

impl SearchPath {
    /// Adds the folder of a script's real file, if its path is a symbolic link.
    pub(crate) fn follow_link(&mut self, script: Option<&Path>) {
        let linked = script.filter(|path| path.is_symlink());
        let real = linked.and_then(|path| path.canonicalize().ok());
        let real = real.and_then(|path| Some(path.parent()?.to_owned()));
        self.after.extend(real);
    }

    /// A running bundle looks in no folder.
    pub(in crate::expand) fn find(&self, name: &Name, bundle: &Bundle) -> Option<Place> {
        let built_in = name.built_in().map(Place::BuiltIn);
        if bundle.is_running() {
            return (bundle.found("library", &name.key()).map(Place::File)).or(built_in);
        }
        let search_for = |files: &[String], folders: &[PathBuf], fits: fn(&Path) -> bool| {
            let mut paths = folders.iter().flat_map(|f| files.iter().map(|n| f.join(n)));
            let path = paths.find(|path| path.is_file() && fits(path))?;
            Some(Place::File(bundle.path("library", &name.key(), || path)))
        };
        let files = name.files(&EXTENSIONS);
        let search = |folders: &[PathBuf]| search_for(&files, folders, |_| true);
        search(&self.before)
            .or_else(|| (!name.is_core()).then(|| search(&self.after))?)
            .or(built_in)
            .or_else(|| search(&installed()))
            .or_else(|| {
                let files = name.files(&FOREIGN_EXTENSIONS);
                search_for(&files, &self.folders(), starts_with_library)
            })
    }

    pub(in crate::expand) fn folders(&self) -> Vec<PathBuf> {
        [&self.before[..], &self.after, &installed()].concat()
    }

    pub(in crate::expand) fn not_found(&self, name: &Name) -> String {
        let folders = self.folders();
        let folders = folders.iter().map(|folder| match folder.to_string_lossy() {
            name if name.is_empty() => ".".into(),
            name => name,
        });
        let files = name.files(&[&EXTENSIONS[..], &FOREIGN_EXTENSIONS].concat());
        let (key, files) = (name.key(), files.join(", "));
        let folders = folders.collect::<Vec<_>>().join(", ");
        format!(
            "import: there is no library {key}\nlooked for: {files}\n\
             in: {folders} (-I adds a folder)"
        )
    }
}

pub(in crate::expand) struct Name {
    parts: Vec<String>,
    /// The list that may end the name: a version, or in an import a condition on one.
    version: Option<Syntax>,
}

impl Name {
    pub(in crate::expand) fn parse(who: &str, syntax: &Syntax) -> Result<Name> {
        let part = |item: &Syntax| match item.spelling() {
            Some(spelling) => Some(spelling.to_owned()),
            None => Some(number(item)?.to_string()),
        };
        let (items, version) = match syntax.items().unwrap_or_default() {
            [items @ .., last] if accepts(last, &[]).is_some() => (items, Some(last.clone())),
            items => (items, None),
        };
        match items.iter().map(part).collect() {
            Some(parts) if !items.is_empty() => Ok(Name { parts, version }),
            _ => syntax.unexpected(who, "a library name such as (scheme base)"),
        }
    }

    pub(in crate::expand) fn key(&self) -> String {
        format!("({})", self.parts.join(" "))
    }

    /// The version in a library's own name.
    pub(in crate::expand) fn version(&self) -> Result<Vec<usize>> {
        let Some(version) = &self.version else {
            return Ok(Vec::new());
        };
        let numbers: Option<_> = version.parts().0.iter().map(number).collect();
        numbers.map_or_else(
            || version.unexpected("library", "a version such as (1 2)"),
            Ok,
        )
    }

    /// Whether an import of this name is content with a version.
    pub(in crate::expand) fn accepts(&self, version: &[usize]) -> bool {
        let reference = self.version.as_ref();
        reference.is_none_or(|reference| accepts(reference, version) == Some(true))
    }

    /// Whether it is a whole language, as opposed to an addition to one.
    pub(in crate::expand) fn is_language(&self) -> bool {
        let key = self.key();
        matches!(
            &*key,
            "(scheme base)" | "(scheme r5rs)" | "(rnrs)" | "(rnrs base)"
        )
    }

    pub(in crate::expand) fn is_chez(&self) -> bool {
        self.parts == ["chezscheme"]
    }

    pub(in crate::expand) fn is_r6rs(&self) -> bool {
        self.parts[0] == "rnrs"
    }

    fn is_core(&self) -> bool {
        let listed = |list: &str, part| list.split(' ').any(|word| word == part);
        match &self.parts[..] {
            [only] => only == "mscheme" || only == "jakld",
            [first, second] if first == "scheme" => listed(CORE_STANDARD, second),
            [first, second] => first == "srfi" && listed(CORE_SRFIS, second),
            _ => false,
        }
    }

    /// The built-in library of this name, if programs may import it.
    pub(super) fn built_in(&self) -> Option<&'static str> {
        let named = |name: &Name| match index::library(&name.key()) {
            Some(library) => (!library.is_private()).then(|| library.name()),
            None => (name.key() == built_in::EVERYTHING).then_some(built_in::EVERYTHING),
        };
        named(self).or_else(|| self.synonyms().iter().find_map(named))
    }

    /// What the other standard calls a SRFI. R6RS writes `(srfi 1)` as `(srfi :1)` or `(srfi :1 lists)`.
    pub(super) fn synonyms(&self) -> Vec<Name> {
        let (number, rest) = match &self.parts[..] {
            [srfi, number, rest @ ..] if srfi == "srfi" => (number, rest),
            _ => return Vec::new(),
        };
        let name = |number: &str, rest: &[String]| Name {
            parts: [&["srfi".into(), number.into()], rest].concat(),
            version: None,
        };
        match number.strip_prefix(':') {
            Some(number) => {
                let rests = [Some(rest), rest.get(1..)].into_iter().flatten();
                rests.map(|rest| name(number, rest)).collect()
            }
            None => vec![name(&format!(":{number}"), rest)],
        }
    }

    /// The paths that its file may have within a folder. R6RS systems write `:` as `%3a`.
    fn files(&self, extensions: &[&str]) -> Vec<String> {
        let plain = self.parts.join("/");
        let mut escaped = String::new();
        for byte in plain.bytes() {
            match byte.is_ascii_alphanumeric() || b"/-+._".contains(&byte) {
                true => escaped.push(byte.into()),
                false => _ = write!(escaped, "%{byte:02x}"),
            }
        }
        let mut stems = vec![plain, escaped];
        stems.dedup();
        let with = |extension| stems.iter().map(move |stem| format!("{stem}{extension}"));
        extensions.iter().flat_map(with).collect()
    }
}

fn number(syntax: &Syntax) -> Option<usize> {
    syntax.value()?.as_index()
}

/// Whether a version meets a reference (R6RS 7.1). `None` if the reference is malformed.
fn accepts(reference: &Syntax, version: &[usize]) -> Option<bool> {
    combined(reference, &|reference| {
        let items = reference.items()?;
        let mut all = items.len() <= version.len();
        for (index, item) in items.iter().enumerate() {
            let part = version.get(index).copied().unwrap_or_default();
            all &= combined(item, &|test| match test.items() {
                Some([sign, bound]) if sign.spelling()? == ">=" => Some(part >= number(bound)?),
                Some([sign, bound]) if sign.spelling()? == "<=" => Some(part <= number(bound)?),
                _ => Some(part == number(test)?),
            })?;
        }
        Some(all)
    })
}

/// Evaluates `and`, `or` and `not` over simpler tests.
fn combined(test: &Syntax, simple: &dyn Fn(&Syntax) -> Option<bool>) -> Option<bool> {
    const MAX_DEPTH: usize = 16;
    if test.depth() > MAX_DEPTH {
        return None;
    }
    let operands = || test.parts().0[1..].iter().map(|t| combined(t, simple));
    match (test.head().and_then(Syntax::spelling), test.items()) {
        (Some("and"), Some(_)) => operands().try_fold(true, |all, next| Some(all & next?)),
        (Some("or"), Some(_)) => operands().try_fold(false, |any, next| Some(any | next?)),
        (Some("not"), Some([_, inner])) => Some(!combined(inner, simple)?),
        _ => simple(test),
    }
}
