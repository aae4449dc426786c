//! Links mscheme with another build of its evaluator.
//!
//! Only the C differs between the columns, so Cargo builds the Rust once, as it usually does.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, str};

use crate::{Result, process, resource, workspace};

pub const EVALUATOR: &str = "../scheme/runtime/evaluator.c";

/// mscheme's library, built for release.
pub struct Library {
    archive: PathBuf,
    /// The folder of the headers that its build script generated.
    pub headers: PathBuf,
}

impl Library {
    pub fn build() -> Result<Library> {
        let mut cargo = workspace::cargo("mscheme")?;
        cargo.arg("--message-format=json-render-diagnostics");
        let output = cargo.stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err("mscheme did not build".into());
        }
        let headers = (str::from_utf8(&output.stdout)?.split("\"out_dir\":\""))
            .filter_map(|rest| Some(Path::new(rest.split_once('"')?.0)))
            .find(|folder| folder.join("handlers.h").exists());
        Ok(Library {
            archive: workspace::product("libmscheme.rlib")?,
            headers: headers.ok_or("Cargo did not name the headers")?.to_owned(),
        })
    }

    /// The object comes ahead of the library's own evaluator, and the first definitions win.
    pub fn link(&self, object: &Path, executable_stack: bool, executable: &Path) -> Result<()> {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        let folder = object.parent().expect("the object is in a folder");
        let name = object.file_name().expect("the object has a name");
        rustc
            .current_dir(resource(""))
            .args(["--edition=2024", "-O", "../scheme/src/main.rs", "-o"])
            .arg(executable)
            .arg(format!("--extern=mscheme={}", self.archive.display()))
            .arg(format!("-L{}", workspace::product("deps")?.display()))
            .arg(format!("-L{}", folder.display()))
            .arg(format!("-lstatic:+verbatim={}", name.display()))
            .arg("-Clink-arg=-Wl,--allow-multiple-definition");
        if executable_stack {
            rustc.arg("-Clink-arg=-Wl,-z,execstack");
        }
        process::run(&mut rustc).map(drop)
    }
}
