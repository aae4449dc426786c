//! Large programs beside Chez: with Chez's compile time left out, and as a user runs them.

use crate::compare::{RESOLUTION, geometric_mean};
use crate::process::{Finished, in_turns};
use crate::program::{Program, programs};
use crate::scheme::{IDLE_ROUNDS, Scheme};
use crate::table::{Table, cell};
use crate::{Result, Settings};

const HEADINGS: [&str; 8] = [
    "program",
    "mscheme",
    "compiled",
    "source",
    "/compiled",
    "/source",
    "MB",
    "Chez's MB",
];
const DECIMALS: [usize; 7] = [3, 3, 3, 2, 2, 0, 0];

/// Each Scheme's fastest run.
fn measure(program: &Program, schemes: &[Scheme; 3], rounds: usize) -> Result<Vec<Finished>> {
    let all = in_turns(schemes, rounds, |scheme| {
        let run = program.run_in(scheme);
        run.map_err(|error| format!("{} in {}: {error}", program.name, scheme.name).into())
    });
    all.into_iter().map(|runs| Ok(runs?.fastest())).collect()
}

pub fn compare(settings: &Settings, names: &[String]) -> Result<()> {
    let programs = programs(settings, names)?;
    let (ours, chez) = (Scheme::ours(settings)?, Scheme::peer(settings, "chez")?);
    let idle = [
        ours.idle(IDLE_ROUNDS)?.cpu_seconds,
        chez.idle(IDLE_ROUNDS)?.cpu_seconds,
    ];
    let schemes = [ours, chez.clone(), chez.without_cache()];

    println!(
        "CPU seconds of mscheme, of Chez running a compiled file, and of Chez running the source;"
    );
    println!("then mscheme's time over each. Only the first ratio leaves out start-up.\n");
    let table = Table::new(14, HEADINGS.map(String::from));
    let print = |label: &str, row: &[Option<f64>]| {
        table.row(
            label,
            row.iter()
                .zip(DECIMALS)
                .map(|(&number, decimals)| cell(number, decimals)),
        );
    };
    let mut rows = Vec::new();
    for program in &programs {
        let runs = measure(program, &schemes, settings.rounds)?;
        let [own, compiled, source] = [0, 1, 2].map(|index| runs[index].cpu_seconds);
        let running = [own - idle[0], compiled - idle[1]].map(|time| time.max(RESOLUTION));
        let (ratios, peaks) = (
            [running[0] / running[1], own / source],
            [0, 1].map(|index| runs[index].peak_megabytes),
        );
        let row = [
            own, compiled, source, ratios[0], ratios[1], peaks[0], peaks[1],
        ];
        print(&program.name, &row.map(Some));
        rows.push(row);
    }
    let mean = |column: usize| geometric_mean(rows.iter().map(|row| row[column]));
    print(
        "geometric mean",
        &Vec::from_iter((0..DECIMALS.len()).map(mean)),
    );
    let most = |column: usize| rows.iter().map(|row| row[column]).reduce(f64::max);
    print("worst", &Vec::from_iter((0..DECIMALS.len()).map(most)));
    Ok(())
}
