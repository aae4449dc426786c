//! Finds and builds what the benchmarks run, and gives them a folder to work in.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::{Result, Settings, resource};

/// Cargo's target folder, found from this executable's place in it.
fn target() -> Result<PathBuf> {
    Ok(env::current_exe()?
        .ancestors()
        .nth(2)
        .ok_or("cannot find the target folder")?
        .to_owned())
}

pub fn scratch() -> Result<PathBuf> {
    let folder = target()?.join("bench");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The command that builds a package for release.
pub fn cargo(package: &str) -> Result<Command> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .args(["build", "--release", "--package", package, "--target-dir"])
        .arg(target()?)
        .current_dir(resource(""));
    Ok(cargo)
}

/// The path of something that a build for release makes.
pub fn product(name: &str) -> Result<PathBuf> {
    Ok(target()?.join("release").join(name))
}

/// Builds a package, and gives the path of one of its products.
pub fn build(package: &str, name: &str) -> Result<PathBuf> {
    if !cargo(package)?.status()?.success() {
        return Err(format!("{package} did not build").into());
    }
    product(name)
}

/// The compiler that the settings name, or else a fresh build of it.
pub fn cc_ext(settings: &Settings) -> Result<PathBuf> {
    match &settings.cc_ext {
        Some(path) => Ok(path.clone()),
        None => build("cc-ext", "cc-ext"),
    }
}

pub fn installed(executable: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(executable))
        .find(|path| path.is_file())
}
