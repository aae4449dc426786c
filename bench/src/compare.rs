//! The main comparison: each program in each Scheme, in turns, with its answer checked.

use crate::process::in_turns;
use crate::program::{Program, programs};
use crate::scheme::{IDLE_ROUNDS, Scheme};
use crate::table::{Table, cell};
use crate::{Result, Settings};

/// Times are taken to be at least this, so that a ratio is never one of two roundings.
pub const RESOLUTION: f64 = 0.001;
const MEAN: &str = "geometric mean";

/// Each Scheme's least CPU time on `program`, or why it has none.
fn measure(program: &Program, schemes: &[Scheme], rounds: usize) -> Vec<Result<f64>> {
    let all = in_turns(schemes, rounds, |scheme| program.run_in(scheme));
    Vec::from_iter(all.into_iter().map(|runs| Ok(runs?.fastest().cpu_seconds)))
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| {
        (sum + value.ln(), count + 1.0)
    });
    (count > 0.0).then(|| (sum / count).exp())
}

pub fn run(settings: &Settings) -> Result<()> {
    let programs = programs(settings, &settings.names)?;
    let peers = Scheme::peers(settings, None)?;
    let schemes = [vec![Scheme::ours(settings)?], peers.clone()].concat();
    let idle = schemes
        .iter()
        .map(|scheme| Ok(scheme.idle(IDLE_ROUNDS)?.cpu_seconds))
        .collect::<Result<Vec<_>>>()?;

    println!("CPU seconds without start-up, then mscheme's time over each peer's.\n");
    let headings = ["program".to_owned()]
        .into_iter()
        .chain(schemes.iter().map(|scheme| scheme.name.to_owned()))
        .chain(peers.iter().map(|peer| format!("/{}", peer.name)));
    let width = programs
        .iter()
        .map(|program| program.name.len())
        .fold(MEAN.len(), usize::max);
    let table = Table::new(width, headings);
    table.row(
        "(start-up)",
        idle.iter()
            .map(|&time| cell(Some(time), 3))
            .chain(peers.iter().map(|_| String::new())),
    );
    let print = |label: &str, row: &[Option<f64>]| {
        let decimals = |column| if column < schemes.len() { 3 } else { 2 };
        table.row(
            label,
            row.iter()
                .enumerate()
                .map(|(column, &number)| cell(number, decimals(column))),
        );
    };

    let mut rows = Vec::new();
    let mut failures = Vec::new();
    for program in &programs {
        let mut row = Vec::new();
        for ((time, scheme), idle) in measure(program, &schemes, settings.rounds)
            .into_iter()
            .zip(&schemes)
            .zip(&idle)
        {
            let time = time.map_err(|error| {
                failures.push(format!("{} in {}: {error}", program.name, scheme.name))
            });
            row.push(time.ok().map(|time| (time - idle).max(RESOLUTION)));
        }
        let ratios: Vec<_> = row[1..].iter().map(|&peer| Some(row[0]? / peer?)).collect();
        row.extend(ratios);
        print(&program.name, &row);
        rows.push(row);
    }
    let mean = |column: usize| geometric_mean(rows.iter().filter_map(|row| row[column]));
    print(MEAN, &(0..rows[0].len()).map(mean).collect::<Vec<_>>());

    for failure in failures {
        eprintln!("{failure}");
    }
    if rows.iter().any(|row| row[0].is_none()) {
        return Err("mscheme did not give every answer".into());
    }
    Ok(())
}
