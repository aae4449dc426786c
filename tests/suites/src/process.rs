//! Running processes, several at a time, and saying why one failed.

use std::process::{Command, Stdio};
use std::sync::Mutex;

pub use mclosure_measure::Finished;
use mclosure_measure::Limits;

use crate::Result;

const MAX_MEMORY: u64 = 6 << 30;

pub fn has_panicked(finished: &Finished) -> bool {
    finished.stderr.contains("panicked at") || finished.stderr.contains("overflowed its stack")
}

/// One line on what went wrong.
pub fn complaint(finished: &Finished) -> String {
    let lines: Vec<_> = finished.stderr.lines().collect();
    let find = |text: &str| lines.iter().position(|line| line.contains(text));
    if let Some(index) = find("panicked at") {
        return lines[index..lines.len().min(index + 2)].join(" ");
    }
    match find("undefined reference").or(find("error: ")) {
        Some(index) => {
            let words: Vec<_> = lines[index].split(' ').map(file_name).collect();
            words.join(" ")
        }
        None if finished.ran_out_of_time => "it ran out of time".into(),
        None => finished.status.to_string(),
    }
}

fn file_name(word: &str) -> &str {
    word.rsplit('/')
        .next()
        .filter(|_| word.starts_with('/'))
        .unwrap_or(word)
}

/// Runs `command`, with no input, for at most so many seconds of CPU time.
pub fn run(command: &mut Command, cpu_seconds: u32) -> Result<Finished> {
    let limits = Limits {
        cpu_seconds,
        address_space: Some(MAX_MEMORY),
    };
    Ok(mclosure_measure::run(command.stdin(Stdio::null()), limits)?)
}

/// Runs a command that has to succeed.
pub fn require(command: &mut Command) -> Result<Finished> {
    let finished = run(command, 600)?;
    if finished.succeeded() {
        return Ok(finished);
    }
    Err(format!(
        "{command:?} failed ({})\n{:.2000}",
        finished.status, finished.stderr
    )
    .into())
}

/// Applies `work` to each item, on `jobs` threads, and keeps the order.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results: Vec<Option<Result<R>>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().ok()?.next();
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some((item, result)) = next() {
                    *result = Some(work(item));
                }
            });
        }
    });
    results.into_iter().flatten().collect()
}
