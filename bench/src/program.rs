//! A folder's Scheme programs, each with the output that it must give.

use std::fs;
use std::path::PathBuf;

use crate::process::Finished;
use crate::scheme::Scheme;
use crate::{Result, Settings};

pub struct Program {
    pub name: String,
    path: PathBuf,
    expected: String,
}

impl Program {
    /// Fails unless the answer is right.
    pub fn run_in(&self, scheme: &Scheme) -> Result<Finished> {
        let run = scheme.run(&self.path)?;
        if run.stdout != self.expected {
            return Err(format!("wrong answer {:.200}", format!("{:?}", run.stdout)).into());
        }
        Ok(run)
    }
}

/// Those named, or else all in the folder.
pub fn programs(settings: &Settings, names: &[String]) -> Result<Vec<Program>> {
    let directory = &settings.directory;
    let mut names = names.to_vec();
    if names.is_empty() {
        let entries =
            fs::read_dir(directory).map_err(|error| format!("{}: {error}", directory.display()))?;
        let name = |entry: fs::DirEntry| {
            Some(entry.file_name().to_str()?.strip_suffix(".scm")?.to_owned())
        };
        names = entries.flatten().filter_map(name).collect();
        names.sort();
    }
    if names.is_empty() {
        return Err(format!("{} has no .scm files", directory.display()).into());
    }
    let load = |name: String| {
        let [path, answer] =
            ["scm", "out"].map(|extension| directory.join(format!("{name}.{extension}")));
        let read = |path: &PathBuf| {
            fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))
        };
        read(&path)?;
        Ok(Program {
            name,
            path,
            expected: read(&answer)?,
        })
    };
    names.into_iter().map(load).collect()
}
