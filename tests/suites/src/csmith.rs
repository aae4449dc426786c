//! Csmith's random programs, each of which must print the checksum that gcc's build prints.
//!
//! A program that gcc's build does not finish within a second is passed over.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::process::{self, require};
use crate::settings::{Configuration, Settings, Target};

const FLAGS: [&str; 2] = ["-w", "-I/usr/include/csmith"];
const GCC_SECONDS: u32 = 1;
const OUR_SECONDS: u32 = 20;

pub fn run(settings: &Settings) -> Result<bool> {
    let directory = settings.directory("csmith")?;
    let mut passed = true;
    for configurations in settings
        .configurations(&[0, 2])
        .chunk_by(|a, b| a.target == b.target)
    {
        let target = configurations[0].target;
        let verdicts = process::map(&seeds(settings, target)?, settings.jobs, |&seed| {
            try_seed(settings, &directory, seed, configurations)
        })?;
        let count = |wanted| {
            verdicts
                .iter()
                .filter(|&&verdict| verdict == wanted)
                .count()
        };
        let (agreed, differed, skipped) = (count(Some(true)), count(Some(false)), count(None));
        println!(
            "csmith {target}: {agreed} agree with gcc, {differed} differ, {skipped} run too long"
        );
        passed &= differed == 0 && agreed > 0;
    }
    Ok(passed)
}

/// By default, enough seeds that 2,000 programs finish for the host and 500 for the other target.
fn seeds(settings: &Settings, target: Target) -> Result<Vec<u32>> {
    if settings.names.is_empty() {
        return Ok((1..=if target == Target::HOST { 2400 } else { 600 }).collect());
    }
    let mut seeds = Vec::new();
    for name in &settings.names {
        let (first, last) = name.split_once("..").unwrap_or((name, name));
        seeds.extend(first.parse::<u32>()?..=last.parse()?);
    }
    Ok(seeds)
}

/// Whether every configuration agrees with gcc, if gcc's build gave an answer.
fn try_seed(
    settings: &Settings,
    directory: &Path,
    seed: u32,
    configurations: &[Configuration],
) -> Result<Option<bool>> {
    let source = directory.join(format!("{seed}.c"));
    if !source.exists() {
        let program = require(
            Command::new("csmith")
                .args(["--seed", &seed.to_string()])
                .current_dir(directory),
        )?;
        fs::write(&source, program.stdout)?;
    }
    let expected = gcc_answer(&source, Target::HOST)?;
    if expected.is_empty() {
        return Ok(None);
    }
    let mut agrees = true;
    for &configuration in configurations {
        let complaint = match settings.build_and_run(configuration, &source, &FLAGS, OUR_SECONDS)? {
            Ok(run) if run.succeeded() && run.stdout == expected => continue,
            // Few answers depend on the target, so the cross gcc is asked only now.
            Ok(run)
                if run.succeeded()
                    && run.stdout == gcc_answer(&source, configuration.target)?
                    && !run.stdout.is_empty() =>
            {
                continue;
            }
            Ok(run) if run.succeeded() => {
                format!("{}, but gcc has {}", run.stdout.trim(), expected.trim())
            }
            Ok(failed) | Err(failed) => process::complaint(&failed),
        };
        println!("{configuration} {}: {complaint:.200}", source.display());
        agrees = false;
    }
    Ok(Some(agrees))
}

/// What gcc's build for `target` prints; nothing if it does not finish.
fn gcc_answer(source: &Path, target: Target) -> Result<String> {
    let cache = source.with_extension(target.0);
    if let Ok(answer) = fs::read_to_string(&cache) {
        return Ok(answer);
    }
    let scratch = tempfile::tempdir()?;
    let program = scratch.path().join("program");
    require(target.gcc().args(FLAGS).arg(source).arg("-o").arg(&program))?;
    let run = process::run(&mut target.runner(&program), GCC_SECONDS)?;
    let answer = if run.succeeded() {
        run.stdout
    } else {
        String::new()
    };
    fs::write(cache, &answer)?;
    Ok(answer)
}
