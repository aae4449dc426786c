//! Runs mscheme beside the installed Schemes, checks their answers and compares their CPU time.
//! Does the same for the closure mechanisms.

mod compare;
mod figures;
mod foreign;
mod large;
mod libgc;
mod mechanisms;
mod process;
mod program;
mod scheme;
mod scripts;
mod table;
mod workspace;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo run --release -p mclosure-bench -- [OPTIONS] [PROGRAM... | FIGURE]
       cargo run --release -p mclosure-bench -- large --dir DIR [OPTIONS] [PROGRAM...]
       cargo run --release -p mclosure-bench -- mechanisms [OPTIONS] [PROGRAM...]

Compares the programs named, or all of them. A figure is one of:
  collector   time in the collector, peak memory, scaling, and a million evals
  libgc       the collector in C programs, beside libgc
  startup     CPU time and memory of an empty program
  scripts     the example scripts beside Python, and the start-up of a bundle
  generator   the cost of a yield, deep and shallow
  c           the cost of calls to and from C, and of reading a header
  stealing    the overhead and speed-up of work stealing

Options:
  --peers LIST     some of chez,petite,guile,guile-nojit,gsi,jit-off,profile,debug, or none (default: installed Schemes)
  --rounds N       runs of each program, of which the fastest counts (default: 3)
  --cpu-limit N    give up on a Scheme's run after N seconds (default: 300)
  --dir DIR        take NAME.scm, NAME.out and any NAME.in from DIR, and run there
  --mscheme PATH   measure this executable, and build nothing
  --flags FLAGS    pass these flags to mscheme, such as \"--gc=semispace\"

`large` compares time and peak memory with Chez's, both without its compile time and with it.

`mechanisms` compares the ways to make and call a closure. It takes --rounds, and:
  --columns LIST   some of the table's columns, such as plain,m-closure,gcc-nested
  --out DIR        write mechanisms.csv and mechanisms.svg there (default: target/bench)
  --cc-ext PATH    build the C programs with this compiler

`interpreters` only builds mscheme with each of those mechanisms, and prints the paths.";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What the command line asks for.
struct Settings {
    names: Vec<String>,
    peers: Option<Vec<String>>,
    rounds: usize,
    cpu_limit: u32,
    directory: PathBuf,
    mscheme: Option<PathBuf>,
    flags: Vec<String>,
    columns: Vec<String>,
    out: Option<PathBuf>,
    cc_ext: Option<PathBuf>,
}

/// A file or folder of this crate.
fn resource(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn positive(option: &str, value: &str) -> Result<u32> {
    let number = value.parse().ok().filter(|&number| number > 0);
    Ok(number.ok_or(format!("{option} takes a positive number"))?)
}

/// The settings, or `None` if help was asked for.
fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Option<Settings>> {
    let mut settings = Settings {
        names: Vec::new(),
        peers: None,
        rounds: 3,
        cpu_limit: process::CPU_LIMIT,
        directory: resource("programs"),
        mscheme: None,
        flags: Vec::new(),
        columns: Vec::new(),
        out: None,
        cc_ext: None,
    };
    while let Some(argument) = arguments.next() {
        let (option, attached) = match argument.split_once('=') {
            Some((option, value)) => (option, Some(value.to_owned())),
            None => (argument.as_str(), None),
        };
        let value = || {
            attached
                .or_else(|| arguments.next())
                .ok_or(format!("{option} needs a value"))
        };
        match option {
            "-h" | "--help" => return Ok(None),
            "--peers" => {
                settings.peers = Some(
                    value()?
                        .split(',')
                        .filter(|&peer| peer != "none")
                        .map(String::from)
                        .collect(),
                );
            }
            "--rounds" => settings.rounds = positive(option, &value()?)? as usize,
            "--cpu-limit" => settings.cpu_limit = positive(option, &value()?)?,
            "--dir" => settings.directory = std::path::absolute(value()?)?,
            "--mscheme" => settings.mscheme = Some(std::path::absolute(value()?)?),
            "--columns" => settings.columns = value()?.split(',').map(String::from).collect(),
            "--out" => settings.out = Some(value()?.into()),
            "--cc-ext" => settings.cc_ext = Some(std::path::absolute(value()?)?),
            "--flags" => settings
                .flags
                .extend(value()?.split_whitespace().map(String::from)),
            _ if option.starts_with('-') => {
                return Err(format!("unknown option {option}; try --help").into());
            }
            _ => settings.names.push(argument),
        }
    }
    Ok(Some(settings))
}

fn run() -> Result<()> {
    let Some(settings) = parse(std::env::args().skip(1))? else {
        println!("{USAGE}");
        return Ok(());
    };
    match settings
        .names
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()[..]
    {
        ["collector"] => figures::collector(&settings),
        ["libgc"] => libgc::compare(&settings),
        ["startup"] => figures::startup(&settings),
        ["scripts"] => scripts::compare(&settings),
        ["generator"] => figures::generator(&settings),
        ["c"] => foreign::compare(&settings),
        ["stealing"] => mechanisms::stealing(&settings),
        ["interpreters"] => mechanisms::interpreters(&settings),
        ["large", ..] => large::compare(&settings, &settings.names[1..]),
        ["mechanisms", ..] => mechanisms::compare(&settings, &settings.names[1..]),
        _ => compare::run(&settings),
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("mclosure-bench: {error}");
            ExitCode::FAILURE
        }
    }
}
