//! The collector beside the Boehm-Demers-Weiser collector, on the C workloads in `collector/`.

use std::process::Command;

use crate::process::{self, Finished};
use crate::table::{Table, cell};
use crate::{Result, Settings, resource, workspace};

/// Each workload, with the megabytes that it keeps alive.
const WORKLOADS: [(&str, u32); 5] = [
    ("trees", 16),
    ("mutation", 64),
    ("large", 64),
    ("forest", 50),
    ("forest", 500),
];

pub fn compare(settings: &Settings) -> Result<()> {
    let cc_ext = workspace::cc_ext(settings)?;
    let folder = workspace::scratch()?;
    let programs = [folder.join("workloads"), folder.join("workloads-libgc")];
    for (program, flags) in programs.iter().zip([&[][..], &["-DLIBGC", "-lgc"]]) {
        let mut compiler = Command::new(&cc_ext);
        compiler.args(["-O2", "-o"]).arg(program);
        process::run(compiler.arg(resource("collector/workloads.c")).args(flags))
            .map_err(|error| format!("{error}\nThe comparison needs Debian's libgc-dev."))?;
    }

    let headings = [
        "workload",
        "live MB",
        "CPU s",
        "libgc s",
        "ratio",
        "peak/live",
        "libgc peak/live",
        "longest pause ms",
    ];
    let table = Table::new(0, headings.map(String::from));
    for (name, live) in WORKLOADS {
        let mut runs = process::in_turns(&programs, settings.rounds, |program| {
            let mut command = Command::new(program);
            let flags = format!("--gc-stats {}", settings.flags.join(" "));
            command.args([name, &live.to_string()]);
            process::run(command.env("MCLOSURE_GC", flags))
        });
        let (ours, theirs) = (runs.remove(0)?, runs.remove(0)?);
        let pause = ours.0.iter().filter_map(longest_pause).reduce(f64::min);
        let (ours, theirs) = (ours.fastest(), theirs.fastest());
        if ours.stdout != theirs.stdout {
            return Err(format!("{name}: the two checksums differ").into());
        }
        let figures = [
            ours.cpu_seconds,
            theirs.cpu_seconds,
            ours.cpu_seconds / theirs.cpu_seconds,
            ours.peak_megabytes / f64::from(live),
            theirs.peak_megabytes / f64::from(live),
        ];
        let cells = [live.to_string()]
            .into_iter()
            .chain(figures.map(|it| cell(Some(it), 2)));
        table.row(name, cells.chain([cell(pause, 0)]));
    }
    Ok(())
}

/// In milliseconds.
fn longest_pause(run: &Finished) -> Option<f64> {
    Some(process::reported_seconds(run, "pause max us: ")? * 1e3)
}
