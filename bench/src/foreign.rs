//! The cost of calls between Scheme and C, beside Chez, and of a `define-c` that reads a real header.

use std::fs;
use std::process::Command;

use crate::process;
use crate::scheme::Scheme;
use crate::table::{Table, cell};
use crate::{Result, Settings, resource, workspace};

/// The procedures of `c/loops.scm`, and how many calls each is to make.
const LOOPS: [(&str, u32); 5] = [
    ("integers", 100_000_000),
    ("doubles", 100_000_000),
    ("bytes", 100_000_000),
    ("strings", 10_000_000),
    ("callbacks", 10_000_000),
];

const ZLIB: &str = r##"(import (scheme base) (scheme write) (mscheme c))
(define-c (crc32 Z_BEST_COMPRESSION) "#include <zlib.h>" "-lz")
(write (crc32 0 (bytevector 97) 1))
"##;

/// The CPU seconds of the fastest run of a program, which must print `answer`.
fn seconds(scheme: &Scheme, text: &str, name: &str, answer: u32, rounds: usize) -> Result<f64> {
    let name = format!("c-{}-{name}", scheme.name);
    let run = scheme.run_text(&name, text, &answer.to_string(), rounds)?;
    Ok(run.cpu_seconds)
}

pub fn compare(settings: &Settings) -> Result<()> {
    let mut peers = Scheme::peers(settings, Some(&["chez"]))?;
    peers.retain(|peer| matches!(peer.name, "chez" | "jit-off"));
    let ours = Scheme::ours(settings)?;
    let library = workspace::scratch()?.join("functions.so");
    let mut build = Command::new("cc");
    build.args(["-O2", "-shared", "-fPIC", "-o"]).arg(library);
    process::run(build.arg(resource("c/functions.c")))?;

    let loops = fs::read_to_string(resource("c/loops.scm"))?;
    let headings = ["ns per call"].into_iter().chain(LOOPS.map(|it| it.0));
    let table = Table::new(0, headings.map(String::from));
    for scheme in [&ours].into_iter().chain(&peers) {
        let bindings = if scheme.name == "chez" {
            "chez"
        } else {
            "mscheme"
        };
        let bindings = fs::read_to_string(resource(&format!("c/{bindings}.scm")))?;
        let cost = |(name, calls): (&str, u32)| -> Result<String> {
            let [none, all] = [0, calls].map(|calls| {
                let text = format!("{bindings}{loops}(write ({name} {calls}))\n");
                seconds(
                    scheme,
                    &text,
                    &format!("{name}-{calls}"),
                    calls,
                    settings.rounds,
                )
            });
            Ok(cell(Some((all? - none?) / f64::from(calls) * 1e9), 1))
        };
        let cells = LOOPS.map(cost).into_iter().collect::<Result<Vec<_>>>()?;
        table.row(scheme.name, cells);
    }

    let rounds = 5 * settings.rounds;
    let zlib = seconds(&ours, ZLIB, "zlib", 0xe8b7_be43, rounds)?;
    let milliseconds = (zlib - ours.idle(rounds)?.cpu_seconds) * 1e3;
    println!("\ndefine-c with <zlib.h>, and one call: {milliseconds:.1} ms");
    Ok(())
}
