//! The one-word flags that say how to compile: `-O`, `-std=`, `-g` and `-W`. The `-f` and `-m`
//! flags have a table in `options/`, and are read last, since they depend on the target.

use std::path::PathBuf;

use mclosure_jit::{Level, OptimiseOptions, Target};

use crate::error::Error;
use crate::options::{Debugging, Options, announcements};

const UNSUPPORTED: [&str; 3] = ["--coverage", "-pg", "-gsplit-dwarf"];
/// These concern only messages, comments and how GCC runs its parts.
const IGNORED: &[&str] = &[
    "-pipe",
    "-pedantic",
    "-pedantic-errors",
    "--pedantic",
    "-C",
    "-CC",
    "-no-canonical-prefixes",
];

fn unsupported(flag: &str) -> Error {
    Error::new(format!("'{flag}' is not supported"))
}

pub(super) fn read(flag: &str, options: &mut Options) -> Result<(), Error> {
    let (name, value) = flag.split_at(flag.find('=').map_or(flag.len(), |equals| equals + 1));
    match name {
        "-O0" => options.optimise.level = Level::O0,
        "-O" | "-O1" | "-Og" => options.optimise.level = Level::O1,
        "-Os" | "-Oz" | "-Ofast" => options.optimise.level = Level::O2,
        _ if flag
            .strip_prefix("-O")
            .is_some_and(|level| level.parse::<u8>().is_ok()) =>
        {
            options.optimise.level = Level::O2;
        }
        "--verify-ir" => options.optimise.verify = true,
        "--dump-after=" => options.optimise.dump_after = Some(pass(value)?),
        "-std=" | "--std=" => standard(value, options)?,
        "-ansi" => standard("c89", options)?,
        "-trigraphs" => options.trigraphs = true,
        "-undef" => options.only_standard_macros = true,
        "-H" => options.traces_headers = true,
        "-nostdinc" => options.uses_standard_directories = false,
        "-w" => options.warnings.silent = true,
        _ if UNSUPPORTED.contains(&flag) => return Err(unsupported(flag)),
        _ if flag.starts_with("-W") => options.warnings.read(flag).map_err(Error::new)?,
        _ if flag.starts_with("-gno-") => {}
        _ if flag.starts_with("-g") => options.debug_info = !flag.ends_with('0'),
        _ if IGNORED.contains(&flag) => {}
        _ => return Err(Error::new(format!("unknown flag '{flag}'; see --help"))),
    }
    Ok(())
}

/// Settles what depends on several flags, or on the environment.
pub(super) fn finish(switches: &[String], options: &mut Options) -> Result<(), Error> {
    options.optimise.interposable = true;
    for flag in switches {
        options.switch(flag).map_err(Error::new)?;
        // Unlike x86-64's, this assembler takes only the instructions that it has been told of.
        if options.target == Target::Aarch64
            && ["-march=", "-mcpu="].iter().any(|it| flag.starts_with(it))
        {
            options.assembler_flags.push(flag.into());
        }
    }
    options.trigraphs |= options.is_strict && !options.is_c23();
    options.gnu89_inline |= options.standard_version < Some(199901);
    options.optimise.interposable &= options.pic;
    options.lower.float_environment = options.rounding_math || options.signalling_nans;
    options.lower.optimises = options.optimise.level > Level::O0;
    options.lower.debugging = match (options.debug_info, options.optimise.level) {
        (false, _) => Debugging::None,
        (true, Level::O0) => Debugging::Complete,
        (true, _) => Debugging::Passive,
    };
    // Only a function that saves its return address signs it.
    options.code.frame_pointers |= options.signs_leaves;
    if !options.only_standard_macros {
        options
            .macro_directives
            .insert_str(0, &announcements(options));
    }
    let directories = |variable| -> Vec<PathBuf> {
        let list = std::env::var_os(variable).filter(|list| !list.is_empty());
        list.iter().flat_map(std::env::split_paths).collect()
    };
    options.include_directories.extend(directories("CPATH"));
    options
        .system_directories
        .extend(directories("C_INCLUDE_PATH"));
    Ok(())
}

fn pass(name: &str) -> Result<String, Error> {
    let known = OptimiseOptions::pass_names();
    if name == "all" || known.contains(&name) {
        return Ok(name.into());
    }
    Err(Error::new(format!(
        "unknown pass '{name}'; choose all, {}",
        known.join(", ")
    )))
}

fn standard(name: &str, options: &mut Options) -> Result<(), Error> {
    let year = ["gnu", "c", "iso9899:"]
        .iter()
        .find_map(|family| name.strip_prefix(family));
    options.standard_version = match year.unwrap_or_default() {
        "89" | "90" | "1990" => None,
        "199409" => Some(199409),
        "99" | "9x" | "1999" => Some(199901),
        "11" | "1x" | "2011" => Some(201112),
        "17" | "18" | "2017" | "2018" => Some(201710),
        "2x" => Some(202000),
        "23" | "2024" => Some(202311),
        _ => return Err(Error::new(format!("unknown language standard '{name}'"))),
    };
    options.is_strict = !name.starts_with("gnu");
    Ok(())
}
