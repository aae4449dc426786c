//! The programs directly in GCC's `gcc.c-torture/execute`, built with plain `-w -lm`.
//!
//! The suite passes if the compiler never crashes and every failure is a known one.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::process::{self, require};
use crate::settings::{Configuration, Settings};

const KNOWN_FAILURES: &str = include_str!("../torture-failures.txt");
const PACKAGE: &str = "gcc-12-source";
const ARCHIVE_DIRECTORY: &str = "usr/src/gcc-12";
const RUN_SECONDS: u32 = 20;

pub fn run(settings: &Settings) -> Result<bool> {
    let directory = sources(settings)?;
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(&directory)? {
        let file = entry?.file_name().display().to_string();
        names.extend(
            file.strip_suffix(".c")
                .filter(|name| settings.selects(name))
                .map(String::from),
        );
    }
    if names.is_empty() {
        return Err("no test has such a name".into());
    }
    let mut passed = true;
    for configuration in settings.configurations(&[0, 2]) {
        passed &= run_configuration(settings, configuration, &directory, &names)?;
    }
    Ok(passed)
}

fn run_configuration(
    settings: &Settings,
    configuration: Configuration,
    directory: &Path,
    names: &BTreeSet<String>,
) -> Result<bool> {
    let record = settings
        .directory("torture")?
        .join(format!("failed-{configuration}"));
    let mut failed: BTreeSet<String> = fs::read_to_string(&record)
        .unwrap_or_default()
        .lines()
        .map(String::from)
        .collect();
    let names: Vec<_> = names
        .iter()
        .filter(|name| !settings.only_failed || failed.contains(*name))
        .collect();
    let verdicts = process::map(&names, settings.jobs, |name| {
        let source = directory.join(format!("{name}.c"));
        let is_known = is_known_failure(name, configuration);
        let (verdict, finished) =
            match settings.build_and_run(configuration, &source, &["-w", "-lm"], RUN_SECONDS)? {
                Ok(run) if run.succeeded() => {
                    if is_known {
                        println!("{configuration} {name}: passes, but is listed as failing");
                    }
                    return Ok((true, true));
                }
                Ok(run) => ("fails", run),
                Err(build) if build.status.code() == Some(1) => ("is refused", build),
                Err(build) => ("CRASHES THE COMPILER", build),
            };
        let is_expected = is_known && !verdict.starts_with("CRASHES");
        if !is_expected || !settings.names.is_empty() {
            println!(
                "{configuration} {name}: {verdict}: {:.200}",
                process::complaint(&finished)
            );
        }
        Ok((false, is_expected))
    })?;
    for (name, &(has_passed, _)) in names.iter().zip(&verdicts) {
        if has_passed {
            failed.remove(*name);
        } else {
            failed.insert((*name).clone());
        }
    }
    fs::write(
        &record,
        failed
            .into_iter()
            .map(|name| name + "\n")
            .collect::<String>(),
    )?;
    let passes = verdicts
        .iter()
        .filter(|(has_passed, _)| *has_passed)
        .count();
    let surprises = verdicts
        .iter()
        .filter(|(_, is_expected)| !is_expected)
        .count();
    println!(
        "torture {configuration}: {passes} of {} pass; {surprises} unexpected failures",
        names.len()
    );
    Ok(surprises == 0)
}

/// A word in the list is `NAME`, or `NAME@WHERE` if it fails only where the configuration's name
/// contains `WHERE`.
fn is_known_failure(name: &str, configuration: Configuration) -> bool {
    let lines = KNOWN_FAILURES.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).any(|word| {
        let (known, only) = word.split_once('@').unwrap_or((word, ""));
        known == name && configuration.to_string().contains(only)
    })
}

/// Unpacks the tests, from the installed package or else from a download of it.
fn sources(settings: &Settings) -> Result<PathBuf> {
    let directory = settings.directory("torture")?;
    let tests = directory.join("execute");
    if tests.is_dir() {
        return Ok(tests);
    }
    let scratch = tempfile::tempdir_in(&directory)?;
    let mut archives = Path::new("/").join(ARCHIVE_DIRECTORY);
    if !archives.is_dir() {
        require(
            Command::new("apt-get")
                .args(["download", PACKAGE])
                .current_dir(&scratch),
        )?;
        let package = file_starting(scratch.path(), PACKAGE)?;
        require(
            Command::new("dpkg-deb")
                .arg("-x")
                .arg(package)
                .arg(scratch.path()),
        )?;
        archives = scratch.path().join(ARCHIVE_DIRECTORY);
    }
    let mut tar = Command::new("tar");
    tar.arg("-xf")
        .arg(file_starting(&archives, "gcc-12")?)
        .current_dir(&scratch);
    // A few tests include files of gcc.dg, as ../../gcc.dg/NAME.
    tar.args([
        "--strip-components=3",
        "--wildcards",
        "*/gcc.c-torture/execute",
        "*/gcc/testsuite/gcc.dg",
    ]);
    require(&mut tar)?;
    fs::rename(
        scratch.path().join("gcc.dg"),
        directory.with_file_name("gcc.dg"),
    )?;
    fs::rename(scratch.path().join("gcc.c-torture/execute"), &tests)?;
    Ok(tests)
}

fn file_starting(directory: &Path, prefix: &str) -> Result<PathBuf> {
    let mut entries = fs::read_dir(directory)?.flatten();
    let entry = entries.find(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    Ok(entry
        .ok_or(format!("no {prefix}* in {}", directory.display()))?
        .path())
}
