//! The comparison of closure mechanisms: each program built in each way, with its answer checked.

mod build;
mod columns;
mod interpreter;
mod lambdas;
mod programs;
mod report;

use std::fs;

use self::build::Builder;
use self::columns::{CC_EXT, COLUMNS, Column};
use self::programs::{Invocation, Program, QUEENS};
use self::report::Row;
use crate::process::in_turns;
use crate::table::{Table, cell};
use crate::workspace::{installed, scratch};
use crate::{Result, Settings};

/// The items that are named, or all of them. `scheme` also names each `scheme-...`.
fn choose<T>(mut all: Vec<T>, name_of: fn(&T) -> &str, names: &[String]) -> Result<Vec<T>> {
    let matches = |item: &T, name: &str| {
        name_of(item) == name || name_of(item).split('-').next() == Some(name)
    };
    for name in names {
        if !all.iter().any(|item| matches(item, name)) {
            let known: Vec<&str> = all.iter().map(name_of).collect();
            return Err(format!("{name} is not one of {}", known.join(", ")).into());
        }
    }
    all.retain(|item| names.is_empty() || names.iter().any(|name| matches(item, name)));
    Ok(all)
}

fn columns(names: &[String]) -> Result<Vec<&'static Column>> {
    let mut columns = choose(COLUMNS.iter().collect(), |column| column.name, names)?;
    columns.retain(|&&Column { name, compiler, .. }| {
        let is_there = compiler == CC_EXT || installed(compiler).is_some();
        if !is_there {
            eprintln!("skipped {name}: {compiler} is not installed");
        }
        is_there
    });
    Ok(columns)
}

/// Runs the columns in turns. One that fails is left out, and added to `failures`.
fn measure(
    builder: &mut Builder,
    program: &Program,
    columns: &[&'static Column],
    rounds: usize,
    failures: &mut Vec<String>,
) -> Row {
    let mut fail = |column: &Column, error| {
        failures.push(format!("{} in {}: {error}", program.name, column.name));
    };
    let mut jobs = Vec::new();
    for &column in columns {
        match builder.job(program, column) {
            Some(Ok(job)) => jobs.push((column, job)),
            Some(Err(error)) => fail(column, error),
            None => {}
        }
    }
    let all = in_turns(&mut jobs, rounds, |(_, job)| job.run());
    let times = jobs.iter().zip(all).filter_map(|(&(column, _), runs)| {
        let runs = runs.map_err(|error| fail(column, error)).ok()?;
        Some((column, runs.fastest().cpu_seconds))
    });
    Row {
        program: program.name,
        times: times.collect(),
    }
}

pub fn compare(settings: &Settings, names: &[String]) -> Result<()> {
    let programs = choose(programs::all(), |program| program.name, names)?;
    let columns = columns(&settings.columns)?;
    let folder = settings.out.clone().map_or_else(scratch, Ok)?;
    fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut builder = Builder::new(settings)?;

    println!("CPU milliseconds.\n");
    let width = programs.iter().map(|program| program.name.len()).max();
    let headings = columns.iter().map(|column| column.name.to_owned());
    let headings = ["program".to_owned()].into_iter().chain(headings);
    let table = Table::new(width.unwrap_or(0), headings);
    let (mut rows, mut failures) = (Vec::new(), Vec::new());
    for program in &programs {
        let row = measure(
            &mut builder,
            program,
            &columns,
            settings.rounds,
            &mut failures,
        );
        let milliseconds = |column: &&Column| cell(row.time(column.name).map(|s| s * 1e3), 0);
        table.row(program.name, columns.iter().map(milliseconds));
        rows.push(row);
    }

    for (extension, text) in [("csv", report::csv(&rows)), ("svg", report::svg(&rows))] {
        let path = folder.join("mechanisms").with_extension(extension);
        fs::write(&path, text).map_err(|error| format!("{}: {error}", path.display()))?;
        eprintln!("wrote {}", path.display());
    }
    if !failures.is_empty() {
        return Err(format!("some answers are missing\n{}", failures.join("\n")).into());
    }
    Ok(())
}

/// Builds mscheme for each column that has one, and prints the paths.
pub fn interpreters(settings: &Settings) -> Result<()> {
    let mut builder = Builder::new(settings)?;
    for column in columns(&settings.columns)? {
        if column.has_interpreter() {
            println!("{}", builder.interpreter(column)?.display());
        }
    }
    Ok(())
}

/// Elapsed time of 13 queens in plain C, and on one and two workers.
pub fn stealing(settings: &Settings) -> Result<()> {
    let mut names = settings.columns.clone();
    if names.is_empty() {
        names = vec!["m-closure".to_owned(), "l-closure".to_owned()];
    }
    let columns = columns(&names)?;
    let mut builder = Builder::new(settings)?;
    println!("Elapsed seconds for 13 queens. Two cores must be idle.\n");
    let headings = [
        "column",
        "plain",
        "1 worker",
        "2 workers",
        "1/plain",
        "speed-up",
    ];
    let table = Table::new(12, headings.map(String::from));
    for column in columns {
        let mut times = [f64::INFINITY; 3];
        for _ in 0..settings.rounds {
            for (best, arguments) in times.iter_mut().zip(["13 0", "13 1", "13 2"]) {
                let source = QUEENS;
                let mut job = builder.c_job(Invocation { source, arguments }, column, "73712")?;
                *best = best.min(job.run()?.elapsed_seconds);
            }
        }
        let [plain, one, two] = times;
        let seconds = times.map(|time| cell(Some(time), 3));
        let ratios = [one / plain, one / two].map(|ratio| cell(Some(ratio), 2));
        table.row(column.name, seconds.into_iter().chain(ratios));
    }
    Ok(())
}
