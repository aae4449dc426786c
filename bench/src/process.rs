//! Runs a process that has to succeed.

use std::process::Command;

pub use mclosure_measure::Finished;
use mclosure_measure::Limits;

use crate::Result;

/// The seconds of CPU time that a process gets, unless the settings say otherwise.
pub const CPU_LIMIT: u32 = 300;

pub fn run(command: &mut Command) -> Result<Finished> {
    run_within(command, CPU_LIMIT)
}

pub fn run_within(command: &mut Command, cpu_seconds: u32) -> Result<Finished> {
    let limits = Limits {
        cpu_seconds,
        address_space: None,
    };
    let finished = mclosure_measure::run(command, limits)?;
    if finished.ran_out_of_time {
        return Err(format!("not finished after {cpu_seconds} s").into());
    }
    if !finished.succeeded() {
        let lines = finished.stderr.lines().chain(finished.stdout.lines());
        let last_words: Vec<_> = lines.take(3).collect();
        return Err(format!("{}: {}", finished.status, last_words.join(" ")).into());
    }
    Ok(finished)
}

/// The run that takes the least CPU time.
pub fn fastest(rounds: usize, mut run: impl FnMut() -> Result<Finished>) -> Result<Finished> {
    (1..rounds).try_fold(run()?, |best, _| Ok(faster(best, run()?)))
}

pub fn faster(one: Finished, other: Finished) -> Finished {
    std::cmp::min_by(one, other, |a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds))
}

/// A time that the run reported as `--gc-stats` does, in microseconds after `label`.
pub fn reported_seconds(run: &Finished, label: &str) -> Option<f64> {
    let mut lines = run.stderr.lines();
    let micros = lines.find_map(|line| line.strip_prefix(label))?;
    Some(micros.parse::<f64>().ok()? / 1e6)
}
