//! Runs the files under `tests/ir`, each of which carries its own expectation.
//!
//! A file is a module, then a line `; expect:`, then in comments what comes of the module: its
//! text, or the parser's or verifier's error. A line `; run: O2` (or `O2 pic`) has it optimised
//! first. `MCLOSURE_REFRESH=1` rewrites the expectations; read the difference before committing.

use std::fs;
use std::path::{Path, PathBuf};

use mclosure_jit::{Level, OptimiseOptions, ir, optimise};

const MARKER: &str = "; expect:\n";

fn files(topic: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../tests/ir")
        .join(topic);
    let paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!paths.is_empty());
    paths
}

fn options(source: &str) -> Option<OptimiseOptions> {
    let line = source
        .lines()
        .find_map(|line| line.strip_prefix("; run: "))?;
    let level = match line.trim_end_matches(" pic") {
        "O0" => Level::O0,
        "O1" => Level::O1,
        "O2" => Level::O2,
        other => panic!("unknown level {other}"),
    };
    let mut options = OptimiseOptions::from(level);
    options.interposable = line.ends_with(" pic");
    options.verify = true;
    Some(options)
}

fn outcome(source: &str) -> Result<String, Box<dyn std::error::Error>> {
    let mut module = ir::parse(source)?;
    ir::verify(&module)?;
    if let Some(options) = options(source) {
        optimise(&mut module, &options);
    }
    let text = module.to_string();
    assert_eq!(
        ir::parse(&text).unwrap().to_string(),
        text,
        "the text does not round-trip"
    );
    Ok(text)
}

fn check(topic: &str) {
    let mut failures = String::new();
    for path in files(topic) {
        let text = fs::read_to_string(&path).unwrap();
        let (source, expected) = text.split_once(MARKER).unwrap_or((&text, ""));
        let outcome = outcome(source).unwrap_or_else(|error| format!("error: {error}"));
        let comment = |line| format!("; {line}").trim_end().to_owned() + "\n";
        let actual: String = outcome.lines().map(comment).collect();
        if std::env::var_os("MCLOSURE_REFRESH").is_some() {
            fs::write(&path, [source, MARKER, &actual].concat()).unwrap();
        } else if actual != expected {
            failures += &format!("{} now gives:\n{actual}\n", path.display());
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn text() {
    check("text");
}

#[test]
fn errors() {
    check("errors");
}

#[test]
fn passes() {
    check("passes");
}

#[test]
fn damaged_text_never_panics() {
    for path in files("text") {
        let text = fs::read_to_string(path).unwrap();
        let source = text.split(MARKER).next().unwrap();
        for (start, word) in source.match_indices(' ').zip(source.split(' ').skip(1)) {
            let (before, after) = (&source[..start.0], &source[start.0 + 1 + word.len()..]);
            let _ = outcome(before);
            let _ = outcome(&[before, after].concat());
        }
    }
}
