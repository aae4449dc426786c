//! Holds each crate to the order of modules that `docs/architecture.md` draws.
//!
//! A top-level module may name only modules of a lower rank, and may add methods only to its own
//! types: a method is used without naming its module, so it could hide a dependency. Unit tests are
//! exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

type Ranks = BTreeMap<String, usize>;

/// What the source of one top-level module says.
#[derive(Default)]
struct Facts {
    /// The names that it reaches through the crate's root.
    uses: BTreeSet<String>,
    defines: BTreeSet<String>,
    /// The words of each `type` and of each `use`.
    aliases: Vec<Vec<String>>,
    imports: Vec<Vec<String>>,
    /// The names that it gives to macros that are used as items, which may make types of them.
    may_define: BTreeSet<String>,
    /// The types that it gives inherent methods.
    extends: BTreeSet<String>,
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// For each crate's folder, the rank of each module. A line or a `<` begins a higher rank, and a
/// capitalised word is a label.
fn drawn_order() -> BTreeMap<String, Ranks> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let section = page.split_once("\n## Layers").expect("a section").1;
    let drawing = section.split("```").nth(1).expect("a drawing");
    let (mut crates, mut folder, mut rank) = (BTreeMap::<_, Ranks>::new(), "", 0);
    for group in drawing.lines().skip(1).flat_map(|line| line.split('<')) {
        rank += 1;
        for word in group.split_whitespace() {
            if let Some(name) = word.strip_suffix('/') {
                folder = name;
            } else if word.starts_with(char::is_lowercase) {
                let ranks = crates.entry(folder.to_owned()).or_default();
                ranks.insert(word.to_owned(), rank);
            }
        }
    }
    crates
}

fn tokens(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn word(token: Option<&TokenTree>) -> String {
    match token {
        None | Some(TokenTree::Group(_)) => String::new(),
        Some(token) => token.to_string(),
    }
}

/// Those before the first semicolon, however they are bracketed.
fn words_of_item(rest: &[TokenTree]) -> Vec<String> {
    let item = rest.iter().take_while(|token| word(Some(token)) != ";");
    let text = TokenStream::from_iter(item.cloned()).to_string();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

fn is_body(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

impl Facts {
    /// `path` is a file or a folder, `depth` modules below the root.
    fn read(&mut self, path: &Path, depth: usize) {
        if path.is_dir() {
            for entry in fs::read_dir(path).unwrap() {
                let inner = entry.unwrap().path();
                self.read(&inner, depth + usize::from(!inner.ends_with("mod.rs")));
            }
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
            self.scan(fs::read_to_string(path).unwrap().parse().unwrap(), depth);
        }
    }

    fn scan(&mut self, stream: TokenStream, depth: usize) {
        let all = tokens(stream);
        for (at, token) in all.iter().enumerate() {
            let behind = |count: usize| word(at.checked_sub(count).map(|index| &all[index]));
            match token {
                TokenTree::Group(_) if behind(2) == "mod" && behind(1) == "tests" => {}
                TokenTree::Group(group) if behind(1) == "!" && is_body(token) => {
                    let names = tokens(group.stream());
                    self.may_define
                        .extend(names.iter().map(|it| word(Some(it))));
                    self.scan(group.stream(), depth);
                }
                TokenTree::Group(group) => {
                    self.scan(group.stream(), depth + usize::from(behind(2) == "mod"));
                }
                TokenTree::Ident(name) => match name.to_string().as_str() {
                    "crate" => self.follow(&all[at..], 1),
                    "super" if behind(3) != "super" => self.follow(&all[at..], depth),
                    "struct" | "enum" | "union" | "trait" => {
                        self.defines.insert(word(all.get(at + 1)));
                    }
                    "type" => self.aliases.push(words_of_item(&all[at + 1..])),
                    "use" => self.imports.push(words_of_item(&all[at + 1..])),
                    "impl" if at == 0 || matches!(behind(1).as_str(), "" | ";") => {
                        self.note_impl(&all[at + 1..]);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// An alias is the module's own only if it is made of a type that is, as `Selector<X64>` is. A
    /// name that it gives to a macro is, unless it imports that from elsewhere.
    fn owns(&self, module: &str, name: &str) -> bool {
        let has = |words: &[String], wanted: &str| words.iter().any(|word| word == wanted);
        let is_own_alias = |words: &Vec<String>| {
            words.first().is_some_and(|first| first == name)
                && words.iter().any(|word| self.defines.contains(word))
        };
        let brings_it_in =
            |words: &Vec<String>| has(words, "crate") && has(words, name) && !has(words, module);
        self.defines.contains(name)
            || self.aliases.iter().any(is_own_alias)
            || self.may_define.contains(name) && !self.imports.iter().any(brings_it_in)
    }

    /// Notes where a path leads if its first `steps` segments reach the root.
    fn follow(&mut self, path: &[TokenTree], steps: usize) {
        let climbs = |step: usize| {
            matches!(word(path.get(3 * step)).as_str(), "crate" | "super")
                && word(path.get(3 * step + 1)) == ":"
        };
        match path.get(3 * steps).filter(|_| (0..steps).all(climbs)) {
            Some(TokenTree::Group(list)) => {
                let list = tokens(list.stream());
                let paths = list.split(|token| word(Some(token)) == ",");
                self.uses.extend(paths.map(|path| word(path.first())));
            }
            name => _ = self.uses.insert(word(name)),
        }
        self.uses.remove("");
    }

    fn note_impl(&mut self, rest: &[TokenTree]) {
        let header = rest.iter().take_while(|token| !is_body(token));
        let (mut nesting, mut name) = (0, String::new());
        for word in header.map(|token| word(Some(token))) {
            match word.as_str() {
                "for" | "$" if nesting == 0 => return,
                "where" => break,
                "<" => nesting += 1,
                ">" => nesting -= 1,
                _ if nesting == 0 => name = word,
                _ => {}
            }
        }
        self.extends.insert(name);
    }
}

/// For each name that the root imports from one of its modules, that module.
fn reexports(root: &Path) -> BTreeMap<String, String> {
    let all = tokens(fs::read_to_string(root).unwrap().parse().unwrap());
    let mut origins = BTreeMap::new();
    for item in all.split(|token| word(Some(token)) == ";") {
        if let Some(start) = item.iter().position(|token| word(Some(token)) == "use") {
            let mut words = words_of_item(&item[start + 1..])
                .into_iter()
                .filter(|word| !matches!(&**word, "self" | "crate"));
            let module = words.next().unwrap_or_default();
            origins.extend(words.map(|name| (name, module.clone())));
        }
    }
    origins
}

fn faults(source: &Path, ranks: &Ranks) -> Vec<String> {
    let mut modules = BTreeMap::<String, Facts>::new();
    for entry in fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if !matches!(name, "lib" | "main") {
            modules.entry(name.to_owned()).or_default().read(&path, 1);
        }
    }
    if !modules.keys().eq(ranks.keys()) {
        return vec![format!("the drawing should have {:?}", modules.keys())];
    }
    let origins = reexports(&source.join("lib.rs"));
    let mut faults = Vec::new();
    for (module, facts) in &modules {
        for name in &facts.uses {
            let origin = origins.get(name).filter(|_| !ranks.contains_key(name));
            let used = origin.unwrap_or(name);
            if used != module && ranks.get(used).is_none_or(|rank| *rank >= ranks[module]) {
                faults.push(format!("{module} uses {name}, which is not below it"));
            }
        }
        for name in facts
            .extends
            .iter()
            .filter(|name| !facts.owns(module, name))
        {
            faults.push(format!("{module} adds methods to {name}"));
        }
    }
    faults
}

#[test]
fn modules_depend_one_way() {
    let order = drawn_order();
    assert!(order.keys().eq(["cc-ext", "gc", "jit", "scheme"]));
    let mut found = Vec::new();
    for (folder, ranks) in &order {
        let faults = faults(&repository().join(folder).join("src"), ranks);
        found.extend(faults.iter().map(|fault| format!("{folder}: {fault}")));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn every_way_upwards_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path();
    fs::create_dir(source.join("low")).unwrap();
    fs::write(source.join("lib.rs"), "pub use high::Thing;").unwrap();
    fs::write(source.join("high.rs"), "use crate::low; struct Thing;").unwrap();
    let ranks = Ranks::from([("low".into(), 1), ("high".into(), 2)]);
    for (text, count) in [
        ("use super::high; mod tests { use crate::high; }", 0),
        ("use crate::{low, high::Thing};", 1),
        ("fn f() { super::super::high::g() }", 1),
        ("type T = crate::Thing;", 1),
        ("impl<T> Thing<T> {}", 1),
        ("type Alias = Thing; impl Alias {}", 1),
        ("use other::Thing as Alias; impl Alias {}", 1),
        ("struct Own; type Alias = Thing<Own>; impl Alias {}", 0),
        ("use crate::Thing; rows! { Thing } impl Thing {}", 2),
        ("ids! { Own } impl Own {}", 0),
        ("impl Trait for Thing {}", 0),
    ] {
        fs::write(source.join("low/inner.rs"), text).unwrap();
        assert_eq!(faults(source, &ranks).len(), count, "{text}");
    }
}
