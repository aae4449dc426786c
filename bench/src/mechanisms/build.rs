//! Builds a program for a column, and says how to run it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::columns::{CC_EXT, Column, Form};
use super::interpreter::{EVALUATOR, Library};
use super::lambdas;
use super::programs::{CProgram, Invocation, Kind, Program, TREE_TO_LIST};
use crate::process::{self, Finished};
use crate::{Result, Settings, resource, workspace};

/// A built program, and the answer that it must give.
pub struct Job {
    pub command: Command,
    pub answer: String,
}

impl Job {
    pub fn run(&mut self) -> Result<Finished> {
        let run = process::run(&mut self.command)?;
        if run.stdout.trim_end() != self.answer.trim_end() {
            return Err(format!("wrong answer {:.200}", format!("{:?}", run.stdout)).into());
        }
        Ok(run)
    }
}

pub struct Builder {
    cc_ext: PathBuf,
    collector: Option<PathBuf>,
    scheme: Option<Library>,
    folder: PathBuf,
    /// The executables made in this run. Several rows share one.
    built: HashSet<PathBuf>,
}

impl Builder {
    pub fn new(settings: &Settings) -> Result<Builder> {
        let folder = workspace::scratch()?.join("mechanisms");
        fs::create_dir_all(&folder)?;
        Ok(Builder {
            cc_ext: workspace::cc_ext(settings)?,
            collector: None,
            scheme: None,
            folder,
            built: HashSet::new(),
        })
    }

    /// `None` if the program has no form for this column.
    pub fn job(&mut self, program: &Program, column: &Column) -> Option<Result<Job>> {
        match &program.kind {
            Kind::C(program) => {
                let invocation = invocation(program, column.form)?;
                Some(self.c_job(invocation, column, program.answer))
            }
            Kind::Interpreter(name) => column
                .has_interpreter()
                .then(|| self.scheme_job(name, column)),
        }
    }

    pub fn c_job(&mut self, what: Invocation, column: &Column, answer: &str) -> Result<Job> {
        let source = resource(what.source);
        let stem = source.file_stem().unwrap_or_default().display();
        let executable = self.folder.join(format!("{stem}-{}", column.name));
        if !self.built.contains(&executable) {
            let mut compiler = self.compiler(&source, &[], column, &executable)?;
            if what.source == TREE_TO_LIST && column.form != Form::Plain {
                compiler.arg(self.collector()?);
            }
            process::run(&mut compiler)?;
            self.built.insert(executable.clone());
        }
        let mut command = Command::new(executable);
        command
            .args(what.arguments.split_whitespace())
            .current_dir(&self.folder);
        let answer = answer.to_owned();
        Ok(Job { command, answer })
    }

    /// Puts the source in the column's form, and gives the command that compiles that. The
    /// `flags` are for cc-ext's reading of the source.
    fn compiler(
        &self,
        source: &Path,
        flags: &[&str],
        column: &Column,
        output: &Path,
    ) -> Result<Command> {
        let mut compiler = match column.compiler {
            CC_EXT => Command::new(&self.cc_ext),
            other => Command::new(other),
        };
        compiler.args(["-O2", "-pthread"]).args(column.flags);
        match column.form {
            Form::Plain | Form::Extended => {
                let headers = resource("../gc/include");
                compiler.args(flags).arg("-I").arg(headers).arg(source);
            }
            Form::Translated => {
                let translated = output.with_extension("c");
                let mut translator = Command::new(&self.cc_ext);
                translator.args(["-O2", "--emit=c", "-DTRANSLATED"]);
                translator.args(flags).arg(source);
                process::run(translator.arg("-o").arg(&translated))?;
                compiler.arg(translated);
            }
            Form::Lambdas => {
                let rewritten = output.with_extension("cpp");
                fs::write(&rewritten, lambdas::rewrite_file(source)?)?;
                let closures = resource("mechanisms/closure.hpp");
                compiler.arg("-include").arg(closures).arg(rewritten);
            }
        }
        compiler.arg("-o").arg(output);
        Ok(compiler)
    }

    fn collector(&mut self) -> Result<&Path> {
        Ok(match &mut self.collector {
            Some(archive) => archive,
            none => none.insert(workspace::build("mclosure-gc", "libmclosure_gc.a")?),
        })
    }

    /// mscheme, with its evaluator built in the column's way.
    pub fn interpreter(&mut self, column: &Column) -> Result<PathBuf> {
        let executable = self.folder.join(format!("mscheme-{}", column.name));
        if self.built.contains(&executable) {
            return Ok(executable);
        }
        let library = self.scheme.take().map_or_else(Library::build, Ok)?;
        let headers = format!("-I{}", library.headers.display());
        self.scheme = Some(library);
        let object = executable.with_extension("o");
        let mut compiler = self.compiler(&resource(EVALUATOR), &[&headers], column, &object)?;
        // As scheme/build.rs has them.
        compiler.args(["-c", "-fPIC", "-fvisibility=hidden"]);
        process::run(compiler.args(["-fwrapv", "-fno-strict-aliasing"]))?;
        let executable_stack = column.flags.contains(&"-ftrampoline-impl=stack");
        let library = self.scheme.as_ref().expect("it was built above");
        library.link(&object, executable_stack, &executable)?;
        self.built.insert(executable.clone());
        Ok(executable)
    }

    fn scheme_job(&mut self, name: &str, column: &Column) -> Result<Job> {
        let executable = self.interpreter(column)?;
        let program = resource(&format!("programs/{name}.scm"));
        let answer = fs::read_to_string(program.with_extension("out"))?;
        let mut command = Command::new(executable);
        command.arg("--jit=off").arg(program);
        Ok(Job { command, answer })
    }
}

fn invocation(program: &CProgram, form: Form) -> Option<Invocation> {
    match form {
        Form::Plain => program.plain,
        Form::Extended | Form::Translated => Some(program.with_closures),
        Form::Lambdas => program.cpp.map(|source| Invocation {
            source,
            ..program.with_closures
        }),
    }
}
