//! Runs the programs under `tests/scheme/`, plainly and under the modes of the collector's lab.
//!
//! `NAME.scm` must print `NAME.out`, and on standard error `NAME.err` or nothing. It reads
//! `NAME.in` if there is one. It runs in its own folder, where it must not write: `TMPDIR` names an
//! empty one. Folders called `support` hold what the tests load. Comments at the top may say:
//!
//! | Line | Meaning |
//! |---|---|
//! | `;; flags: -I support` | options for `mscheme` |
//! | `;; args: a b` | arguments for the program |
//! | `;; status: 70` | the exit status, if it is not 0, or 70 after an error in the REPL |
//! | `;; stress: 1000` | the period for `--gc-stress`; `off` runs the test plainly only |
//! | `;; mode: repl` | pipe the file into the REPL, which prints values and survives errors |
//!
//! `ONLY=text` selects the tests whose path contains the text, and `EXCEPT="a b"` leaves out those
//! whose path contains one of the words. `BLESS=1` rewrites expectations.
//! `MSCHEME_FLAGS` adds options to every run. The `every_mode` test, which is ignored by default,
//! runs all programs under all modes, or with `MODES=text` under those that contain the text.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::harness;

/// `{}` stands for the test's stress period.
const LAB_MODES: [&str; 5] = [
    "--gc=semispace",
    "--gc=semispace --gc-stress={}",
    "--gc-verify --gc-stress={}",
    "--gc-stress=random:7",
    "--capture-stress",
];

const TIER_MODES: [&str; 7] = [
    "--jit=off",
    "--jit=always",
    "--jit=always --gc-stress={}",
    "--jit=always --capture-stress",
    "--jit=eager",
    "--jit=eager --gc-stress={}",
    "--jit=eager --capture-stress",
];

/// Of the programs, one in this many runs under each lab mode in the quick test.
const QUICK_SHARE: usize = 12;

struct Program {
    path: PathBuf,
    source: Vec<u8>,
}

impl Program {
    fn header(&self, key: &str) -> Option<String> {
        String::from_utf8_lossy(&self.source)
            .lines()
            .take_while(|line| line.starts_with([';', '#']))
            .find_map(|line| line.strip_prefix(&format!(";; {key}:")))
            .map(|value| value.trim().to_owned())
    }

    /// The options for a mode, unless the program is too large for it.
    fn flags(&self, mode: &str) -> Option<String> {
        let mode = match self.header("stress").as_deref() {
            None => mode.replace("{}", "1"),
            Some("off") if !mode.is_empty() => return None,
            Some(_) if mode.contains("stress") && !mode.contains("{}") => return None,
            Some(period) => mode.replace("{}", period),
        };
        let own = self.header("flags").unwrap_or_default();
        let common = env::var("MSCHEME_FLAGS").unwrap_or_default();
        Some(format!("{mode} {own} {common}"))
    }

    fn check(&self, mode: &str) -> Result<(), String> {
        let Some(flags) = self.flags(mode) else {
            return Ok(());
        };
        let scratch = tempfile::tempdir().unwrap();
        let mut command = harness::mscheme();
        command
            .current_dir(self.path.parent().unwrap())
            .env("TMPDIR", scratch.path())
            .args(flags.split_whitespace());
        let stdin = if self.header("mode").as_deref() == Some("repl") {
            self.source.clone()
        } else {
            command.arg(self.path.file_name().unwrap());
            command.args(self.header("args").unwrap_or_default().split_whitespace());
            fs::read(self.path.with_extension("in")).unwrap_or_default()
        };
        let outcome = harness::run(&mut command, &stdin);

        let bless = mode.is_empty() && env::var_os("BLESS").is_some();
        let mut faults = String::new();
        for (extension, actual) in [("out", &outcome.stdout), ("err", &outcome.stderr)] {
            let path = self.path.with_extension(extension);
            if bless && (path.exists() || !actual.is_empty()) {
                fs::write(&path, actual).unwrap();
            }
            let expected = fs::read_to_string(path).unwrap_or_default();
            faults += &difference(extension, &expected, actual);
        }
        let has_failed_form = !stdin.is_empty() && outcome.stderr.contains("error: ");
        let usual = if has_failed_form { 70 } else { 0 };
        let status = self.header("status").map_or(usual, |n| n.parse().unwrap());
        if outcome.status != Some(status) {
            faults += &format!("  status {:?}, expected {status}\n", outcome.status);
        }
        if faults.is_empty() {
            return Ok(());
        }
        Err(format!("{} {flags}\n{faults}", self.path.display()))
    }
}

/// The first few lines that differ.
fn difference(stream: &str, expected: &str, actual: &str) -> String {
    let [expected, actual] = [expected, actual].map(|text| text.split('\n').collect::<Vec<_>>());
    let show = |lines: &[&str], n: usize| format!("{:.200}", lines.get(n).unwrap_or(&"(nothing)"));
    (0..expected.len().max(actual.len()))
        .filter(|&n| expected.get(n) != actual.get(n))
        .take(5)
        .map(|n| {
            let (expected, actual) = (show(&expected, n), show(&actual, n));
            format!(
                "  .{stream}:{}: expected {expected}\n  got {actual}\n",
                n + 1
            )
        })
        .collect()
}

fn find(folder: &Path, programs: &mut Vec<Program>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("support") {
            find(&path, programs);
        } else if path.extension().is_some_and(|e| e == "scm") {
            let source = fs::read(&path).unwrap();
            programs.push(Program { path, source });
        }
    }
}

fn programs() -> Vec<Program> {
    let mut programs = Vec::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folder = root.join("tests/scheme");
    find(&folder, &mut programs);
    let [only, except] = ["ONLY", "EXCEPT"].map(|name| env::var(name).unwrap_or_default());
    programs.retain(|program| {
        let path = program
            .path
            .strip_prefix(&folder)
            .unwrap()
            .to_string_lossy();
        path.contains(&only) && !except.split_whitespace().any(|word| path.contains(word))
    });
    programs.sort_by(|a, b| a.path.cmp(&b.path));
    assert!(!programs.is_empty(), "no test matches {only:?}");
    programs
}

fn assert_all(results: impl Iterator<Item = Result<(), String>>) {
    let failures: Vec<String> = results.filter_map(Result::err).collect();
    let count = failures.len();
    assert!(count == 0, "{count} failed:\n{}", failures.join("\n"));
}

#[test]
fn plain() {
    assert_all(programs().iter().map(|program| program.check("")));
}

#[test]
fn gc_stress() {
    let programs = programs();
    assert_all(programs.iter().map(|p| p.check("--gc-stress={}")));
}

#[test]
fn some_under_lab_modes() {
    let programs = programs();
    assert_all(LAB_MODES.iter().enumerate().flat_map(|(offset, mode)| {
        let share = programs.iter().skip(offset).step_by(QUICK_SHARE);
        share.map(|program| program.check(mode))
    }));
}

/// Compiling everything is slow in a build for debugging, so the programs take the modes in turn.
#[test]
fn some_under_tier_modes() {
    let programs = programs();
    let is_about_tiers = |program: &&Program| {
        let folder = program.path.parent().unwrap();
        folder.ends_with("native") || folder.ends_with("evaluator")
    };
    let modes = TIER_MODES[1..].iter().cycle();
    let chosen = programs.iter().filter(is_about_tiers).zip(modes);
    assert_all(chosen.map(|(program, mode)| program.check(mode)));
}

#[test]
#[ignore = "takes minutes"]
fn every_mode() {
    let programs = programs();
    let under = |mode| programs.iter().map(move |program| program.check(mode));
    let wanted = env::var("MODES").unwrap_or_default();
    let modes = LAB_MODES.into_iter().chain(TIER_MODES);
    let modes = Vec::from_iter(modes.filter(|mode| mode.contains(&wanted)));
    assert!(!modes.is_empty(), "no mode matches {wanted:?}");
    assert_all(modes.into_iter().flat_map(under));
}
