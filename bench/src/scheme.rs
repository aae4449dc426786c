//! The implementations under comparison, and how each is made to run a program.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::process::{self, Finished, fastest};
use crate::workspace::{self, installed, scratch};
use crate::{Result, Settings, resource};

const PEERS: [&str; 5] = ["chez", "petite", "guile", "guile-nojit", "gsi"];

/// mscheme with a flag, as a peer of itself.
const VARIANTS: [(&str, &str); 3] = [
    ("jit-off", "--jit=off"),
    ("profile", "--profile"),
    ("debug", "--debug"),
];

/// An error in the time of start-up is in every row, so it is measured often.
pub const IDLE_ROUNDS: usize = 40;

#[derive(Clone)]
pub struct Scheme {
    pub name: &'static str,
    pub executable: PathBuf,
    /// What comes before the program's path.
    pub arguments: Vec<OsString>,
    cpu_limit: u32,
    /// Whether a peer may keep what it has compiled for the next run.
    has_cache: bool,
}

impl Scheme {
    /// Builds mscheme, unless the settings name one.
    pub fn ours(settings: &Settings) -> Result<Scheme> {
        let build = || workspace::build("mscheme", "mscheme");
        let executable = settings.mscheme.clone().map_or_else(build, Ok)?;
        Ok(Scheme {
            name: "mscheme",
            executable,
            arguments: settings.flags.iter().map(Into::into).collect(),
            cpu_limit: settings.cpu_limit,
            has_cache: true,
        })
    }

    /// The peers that the settings name, or else those of `usual` that are installed.
    pub fn peers(settings: &Settings, usual: Option<&[&str]>) -> Result<Vec<Scheme>> {
        let Some(names) = &settings.peers else {
            let find = |name: &&str| {
                Scheme::peer(settings, name)
                    .inspect_err(|error| eprintln!("{error}"))
                    .ok()
            };
            return Ok(usual.unwrap_or(&PEERS).iter().filter_map(find).collect());
        };
        let named = |name: &String| match VARIANTS.into_iter().find(|it| it.0 == name) {
            Some(variant) => Scheme::variant(settings, variant),
            None => Scheme::peer(settings, name),
        };
        names.iter().map(named).collect()
    }

    fn variant(settings: &Settings, (name, flag): (&'static str, &str)) -> Result<Scheme> {
        Ok(Scheme {
            name,
            arguments: vec![flag.into()],
            ..Scheme::ours(settings)?
        })
    }

    pub fn without_cache(mut self) -> Scheme {
        self.has_cache = false;
        self
    }

    pub fn peer(settings: &Settings, name: &str) -> Result<Scheme> {
        let known = PEERS.into_iter().find(|&peer| peer == name);
        let name = known.ok_or(format!(
            "no peer is called {name}; there are {}, {}",
            PEERS.join(", "),
            VARIANTS.map(|(name, _)| name).join(", ")
        ))?;
        let chez = || vec!["--script".into(), resource("peers/chez.ss").into()];
        let (executables, arguments): (&[&str], _) = match name {
            "chez" => (&["chezscheme", "chez"], chez()),
            "petite" => (&["petite"], chez()),
            "gsi" => (
                &["gsi"],
                vec!["-:f8,-8".into(), resource("peers/gambit.scm").into()],
            ),
            _ => (&["guile-3.0", "guile"], vec!["--r7rs".into(), "-s".into()]),
        };
        let executable = executables
            .iter()
            .find_map(|executable| installed(executable));
        Ok(Scheme {
            name,
            executable: executable.ok_or(format!("{name} is not installed"))?,
            arguments,
            cpu_limit: settings.cpu_limit,
            has_cache: true,
        })
    }

    /// Runs `program` in its own folder, with the `.in` file beside it as input.
    pub fn run(&self, program: &Path) -> Result<Finished> {
        let input = || File::open(program.with_extension("in")).map_or(Stdio::null(), Stdio::from);
        let mut command = Command::new(&self.executable);
        command
            .args(&self.arguments)
            .arg(program)
            .current_dir(program.parent().unwrap_or(program));
        command
            .env("LC_ALL", "C.UTF-8")
            .env("XDG_CACHE_HOME", scratch()?);
        if !self.has_cache {
            command.env_remove("XDG_CACHE_HOME");
        }
        if self.name == "guile-nojit" {
            command.env("GUILE_JIT_THRESHOLD", "-1");
        }
        let mut once = || process::run_within(command.stdin(input()), self.cpu_limit);
        let run = once()?;
        // Guile and Chez compile a program to the cache the first time that they see it.
        if run.stderr.contains(";;; compiling") {
            return once();
        }
        Ok(run)
    }

    /// The fastest of `rounds` runs of `text`, which must print `answer`.
    pub fn run_text(
        &self,
        name: &str,
        text: &str,
        answer: &str,
        rounds: usize,
    ) -> Result<Finished> {
        let program = generate(name, text)?;
        let run = fastest(rounds, || self.run(&program))
            .map_err(|error| format!("{name} in {}: {error}", self.name))?;
        if run.stdout != answer {
            return Err(format!("{name} in {}: wrong answer {:?}", self.name, run.stdout).into());
        }
        Ok(run)
    }

    /// The fastest of `rounds` runs of a program that does nothing.
    pub fn idle(&self, rounds: usize) -> Result<Finished> {
        let program = generate("idle", "(import (scheme base))\n1\n")?;
        fastest(rounds, || self.run(&program))
            .map_err(|error| format!("{}: {error}", self.name).into())
    }
}

/// Writes a program to the scratch folder.
fn generate(name: &str, text: &str) -> Result<PathBuf> {
    let path = scratch()?.join(name).with_extension("scm");
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::write(&path, text)?;
    }
    Ok(path)
}
