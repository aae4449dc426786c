//! The scripts of `examples/scripts/` beside the same ones in Python, and the start-up of a bundle.

mod input;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{self, Finished, fastest};
use crate::scheme::Scheme;
use crate::table::{Table, cell};
use crate::{Result, Settings, resource, workspace};
use input::{RULES, generate, prepare_build};

/// The output goes to a file, since it may be large.
fn run_script(
    program: &Path,
    script: PathBuf,
    arguments: &[&str],
    output: &str,
) -> Result<Finished> {
    let mut command = Command::new("sh");
    command.args(["-c", r#"exec "$@" > "$0""#, output]);
    command.arg(program).arg(script).args(arguments);
    process::run(
        command
            .current_dir(workspace::scratch()?)
            .env("PYTHONUTF8", "1"),
    )
}

pub fn compare(settings: &Settings) -> Result<()> {
    let ours = Scheme::ours(settings)?.executable;
    let python = workspace::installed("python3").ok_or("python3 is not installed")?;
    let scratch = workspace::scratch()?;
    let headings = [
        "script",
        "mscheme s",
        "Python s",
        "ratio",
        "mscheme MB",
        "Python MB",
    ];
    let table = Table::new(32, headings.map(String::from));
    for (name, input, megabytes) in [
        ("log-report", "access.log", 10),
        ("log-report", "access.log", 100),
        ("invoices", "orders.jsonl", 10),
        ("invoices", "orders.jsonl", 100),
        ("invoices", "orders.json", 100),
        ("build", "", 0),
    ] {
        let (label, arguments) = match input {
            "" => (format!("{RULES} rules"), vec!["-j", "2", "-C", "build"]),
            _ => (format!("{megabytes} MB of {input}"), vec![input]),
        };
        if !input.is_empty() {
            generate(&scratch.join(input), megabytes)?;
        }
        let measure = |program: &Path, script: String, output| {
            fastest(settings.rounds, || {
                if input.is_empty() {
                    prepare_build(&scratch.join("build"))?;
                }
                run_script(program, resource(&script), &arguments, output)
            })
        };
        let mine = measure(&ours, format!("../examples/scripts/{name}.scm"), "ours.out")?;
        let theirs = measure(&python, format!("scripts/{name}.py"), "python.out")?;
        let mut same = Command::new("cmp");
        process::run(same.args(["ours.out", "python.out"]).current_dir(&scratch))?;
        let cells = [
            (mine.cpu_seconds, 2),
            (theirs.cpu_seconds, 2),
            (mine.cpu_seconds / theirs.cpu_seconds, 2),
            (mine.peak_megabytes, 0),
            (theirs.peak_megabytes, 0),
        ];
        table.row(
            &format!("{name}, {label}"),
            cells.map(|(x, places)| cell(Some(x), places)),
        );
    }
    for name in [
        "access.log",
        "orders.jsonl",
        "orders.json",
        "ours.out",
        "python.out",
    ] {
        fs::remove_file(scratch.join(name))?;
    }
    bundle_startup(&ours, &scratch, 20 * settings.rounds)
}

fn bundle_startup(mscheme: &Path, scratch: &Path, rounds: usize) -> Result<()> {
    let (script, bundle) = (scratch.join("hello.scm"), scratch.join("hello"));
    fs::write(&script, "(import (scheme base)) (write-string \"hello\")")?;
    process::run(
        Command::new(mscheme)
            .arg("--bundle")
            .args([&bundle, &script]),
    )?;
    println!();
    let table = Table::new(8, ["start-up", "CPU ms"].map(String::from));
    for (label, program) in [("script", mscheme), ("bundle", &bundle)] {
        let run = fastest(rounds, || process::run(Command::new(program).arg(&script)))?;
        table.row(label, [cell(Some(run.cpu_seconds * 1e3), 2)]);
    }
    Ok(())
}
