//! Measurements of single costs: the collector, start-up and generators.

use std::fs;
use std::process::{Command, Stdio};

use crate::process::{self, Finished, fastest, reported_seconds};
use crate::scheme::{IDLE_ROUNDS, Scheme};
use crate::table::{Table, cell};
use crate::{Result, Settings, resource};

/// Makes Chez report its time in the collector as `--gc-stats` does.
const CHEZ_STATS: &str = r#"(let ((time (sstats-gc-cpu (statistics))))
  (fprintf (console-error-port) "collector cpu us: ~a~%"
           (+ (* (time-second time) 1000000) (quotient (time-nanosecond time) 1000))))
"#;

/// As in `figures/yields.scm`.
const YIELDS: f64 = 2e6;

/// Runs a program of `figures/`, which checks its own result, with `size` defined.
fn run_sized(scheme: &Scheme, name: &str, size: u32, rounds: usize) -> Result<Finished> {
    let body = fs::read_to_string(resource(&format!("figures/{name}.scm")))?;
    let epilogue = if matches!(scheme.name, "chez" | "petite") {
        CHEZ_STATS
    } else {
        ""
    };
    let imports = "(import (scheme base) (scheme eval) (scheme repl) (scheme write))";
    let text = format!("{imports}\n(define size {size})\n{body}{epilogue}");
    scheme.run_text(name, &text, "#t\n", rounds)
}

fn table<const N: usize>(headings: [&str; N]) -> Table {
    Table::new(0, headings.map(String::from))
}

pub fn collector(settings: &Settings) -> Result<()> {
    let peers = Scheme::peers(settings, Some(&["chez"]))?;
    let mut ours = Scheme::ours(settings)?;
    ours.arguments.push("--gc-stats".into());

    let trees = table([
        "trees      ",
        "live MB",
        "CPU s",
        "collector s",
        "peak MB",
        "peak/live",
        "longest pause s",
    ]);
    for live in [50, 500] {
        for scheme in [&ours].into_iter().chain(&peers) {
            let run = run_sized(scheme, "trees", live, settings.rounds)?;
            let collector = reported_seconds(&run, "collector cpu us: ");
            let cells = [
                live.to_string(),
                cell(Some(run.cpu_seconds), 3),
                cell(collector, 3),
                cell(Some(run.peak_megabytes), 0),
                cell(Some(run.peak_megabytes / f64::from(live)), 2),
                cell(reported_seconds(&run, "pause max us: "), 3),
            ];
            trees.row(scheme.name, cells);
        }
    }

    println!();
    let evals = table(["evals  ", "CPU s", "peak MB"]);
    for count in [100_000, 1_000_000] {
        let run = run_sized(&ours, "evals", count, 1)?;
        evals.row(
            &count.to_string(),
            [
                cell(Some(run.cpu_seconds), 3),
                cell(Some(run.peak_megabytes), 1),
            ],
        );
    }
    Ok(())
}

pub fn startup(settings: &Settings) -> Result<()> {
    let peers = Scheme::peers(settings, Some(&["gsi"]))?;
    let ours = Scheme::ours(settings)?;
    let rounds = 20 * settings.rounds;
    let table = table(["start-up                         ", "CPU ms", "peak MB"]);
    for scheme in [&ours].into_iter().chain(&peers) {
        let print = |what: &str, run: Finished| {
            let cells = [
                cell(Some(run.cpu_seconds * 1e3), 2),
                cell(Some(run.peak_megabytes), 1),
            ];
            table.row(&format!("{} {what}", scheme.name), cells);
        };
        if matches!(scheme.name, "mscheme" | "gsi") {
            let mut command = Command::new(&scheme.executable);
            command.args(["-e", "1"]).stdin(Stdio::null());
            print("-e 1", fastest(rounds, || process::run(&mut command))?);
        }
        print("importing (scheme base)", scheme.idle(rounds)?);
    }
    Ok(())
}

pub fn generator(settings: &Settings) -> Result<()> {
    let peers = Scheme::peers(settings, Some(&["chez"]))?;
    let ours = Scheme::ours(settings)?;
    let table = table(["ns per yield", "depth 10", "depth 10,000", "deep/shallow"]);
    for scheme in [&ours].into_iter().chain(&peers) {
        let idle = scheme.idle(IDLE_ROUNDS)?.cpu_seconds;
        let cost = |depth| {
            run_sized(scheme, "yields", depth, settings.rounds)
                .map(|run| (run.cpu_seconds - idle) / YIELDS * 1e9)
        };
        let (shallow, deep) = (cost(10)?, cost(10_000)?);
        table.row(
            scheme.name,
            [
                cell(Some(shallow), 1),
                cell(Some(deep), 1),
                cell(Some(deep / shallow), 2),
            ],
        );
    }
    Ok(())
}
