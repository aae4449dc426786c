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

/// The runs of one program, of which there is at least one.
pub struct Runs(pub Vec<Finished>);

impl Runs {
    /// The run that took the least CPU time.
    pub fn fastest(self) -> Finished {
        let runs = self.0.into_iter();
        let fastest = runs.min_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        fastest.expect("there is at least one round")
    }
}

pub fn fastest(rounds: usize, mut run: impl FnMut() -> Result<Finished>) -> Result<Finished> {
    let runs = (0..rounds).map(|_| run()).collect::<Result<_>>()?;
    Ok(Runs(runs).fastest())
}

/// Runs the contenders in turns, so that a change in the machine's load falls on them all. Gives
/// each one's runs, or the failure after which it was left out.
pub fn in_turns<T>(
    contenders: impl IntoIterator<Item = T>,
    rounds: usize,
    mut run: impl FnMut(&mut T) -> Result<Finished>,
) -> Vec<Result<Runs>> {
    let mut contenders = Vec::from_iter(contenders);
    let mut all: Vec<_> = contenders.iter().map(|_| Ok(Runs(Vec::new()))).collect();
    for _ in 0..rounds {
        for (contender, outcome) in contenders.iter_mut().zip(&mut all) {
            if let Ok(Runs(runs)) = outcome
                && let Err(error) = run(contender).map(|run| runs.push(run))
            {
                *outcome = Err(error);
            }
        }
    }
    all
}

/// A time that the run reported as `--gc-stats` does, in microseconds after `label`.
pub fn reported_seconds(run: &Finished, label: &str) -> Option<f64> {
    let mut lines = run.stderr.lines();
    let micros = lines.find_map(|line| line.strip_prefix(label))?;
    Some(micros.parse::<f64>().ok()? / 1e6)
}
