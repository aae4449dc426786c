//! Finds what a file, and those that it loads, define under the names of the system's syntax.
//!
//! A program may define a variable `trace` or `time` below a procedure that uses it, knowing
//! nothing of our macros of those names. Such a macro is hidden inside procedures.

mod plain;
mod trial;

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use self::plain::Found;
pub(super) use self::plain::starts_with;
use self::trial::Trial;
use super::identifier::Identifier;
use super::syntax::Syntax;
use super::system::Item;
use super::{Expander, HasState, Machine, NamespaceId, Result, include, syntax_error};
use crate::heap::Failure;
use crate::read::SourceText;
use crate::source::{Position, SourceId};

/// The macros of R7RS. A program knows them, and may use one before it gives the name to its data.
const STANDARD: [&str; 4] = ["delay", "delay-force", "guard", "parameterize"];

/// Whether a definition further down, of a procedure or of anything else, hides the system's syntax.
fn is_hidden_by(name: &Identifier, is_procedure: bool) -> bool {
    match name.system_item() {
        Some(Item::Macro(_)) => is_procedure || !STANDARD.contains(&name.spelling()),
        Some(Item::Keyword(keyword)) => keyword.is_borrowed(),
        _ => false,
    }
}

fn hide(vm: &mut Machine, name: &Identifier, is_procedure: bool) {
    if is_hidden_by(name, is_procedure) {
        let program = &mut vm.expander_mut().namespaces[NamespaceId::PROGRAM];
        program.later_variables.insert(name.clone());
    }
}

/// Prepares the program's namespace for a file that is about to be run, form by form. It may collect.
pub(crate) fn look_ahead(vm: &mut Machine, source: SourceId, is_script: bool) {
    let program = &mut vm.expander_mut().namespaces[NamespaceId::PROGRAM];
    program.unhidden.retain(|_, used| used.source() != source);
    if hide_syntax(vm, source, is_script).is_err() {
        vm.interrupter().interrupt();
    }
    vm.expander_mut().namespaces[NamespaceId::PROGRAM].in_preamble = is_script;
}

/// Keeps only an interrupt. Any other failure is met again when the run gets that far.
fn tolerate(outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(error) if matches!(*error.0, Failure::Interrupt) => Err(error),
        _ => Ok(()),
    }
}

fn hide_syntax(vm: &mut Machine, source: SourceId, is_script: bool) -> Result<()> {
    let (mut sources, mut seen) = (vec![source], FxHashSet::default());
    let mut trial = Trial::default();
    while let Some(source) = sources.pop() {
        let mut files = Vec::new();
        tolerate(read_through(vm, source, &mut files, &mut trial))?;
        // A file that is loaded is looked at then, and needs no second look at its own files.
        for path in files.iter().filter(|_| is_script) {
            let key = path.as_os_str().as_encoded_bytes();
            let file = match vm.sources.bundle.get("file", key) {
                Some(_) => Some(path.clone()),
                None => path.canonicalize().ok().filter(|path| path.is_file()),
            };
            if file.is_some_and(|file| seen.insert(file)) {
                let opened = SourceText::open(&mut vm.ports, &mut vm.sources, path);
                sources.extend(opened.map(|text| text.id));
            }
        }
    }
    trial.run(vm)
}

fn read_through(
    vm: &mut Machine,
    source: SourceId,
    files: &mut Vec<PathBuf>,
    trial: &mut Trial,
) -> Result<()> {
    let mut text = SourceText::anonymous(vm.sources.text(source));
    text.port.fold_case = Some(vm.sources.folds_case);
    while let Some(code) = text.read(&mut vm.heap)? {
        let found = Found::in_form(code.datum);
        for &(name, is_procedure) in &found.names {
            if let Some(name) = name.as_symbol() {
                let name = Identifier::of(vm, name);
                hide(vm, &name, is_procedure);
            }
        }
        for &(name, is_loaded) in &found.files {
            let locate = if is_loaded {
                include::locate_loaded
            } else {
                include::locate
            };
            files.extend((name.as_string()).map(|name| locate(vm, &name.text(&vm.heap), source)));
        }
        trial.add(vm, &found)?;
        vm.collect_if_due()?;
    }
    Ok(())
}

impl Expander<'_> {
    /// Remembers a use of the system's syntax that a definition further down would have hidden.
    pub(super) fn note_unhidden(&mut self, name: &Identifier, position: Position) {
        if self.context.namespace == NamespaceId::PROGRAM
            && self.context.level > 0
            && position.is_known()
            && is_hidden_by(name, false)
        {
            self.namespace().unhidden.insert(name.clone(), position);
        }
    }

    /// Refuses a definition that comes too late for a use in the same file.
    pub(super) fn check_foreseen(&mut self, name: &Syntax) -> Result<()> {
        let Some(used) =
            (name.identifier()).and_then(|name| self.namespace().unhidden.remove(name))
        else {
            return Ok(());
        };
        let is_file = !self.vm.sources.text(used.source()).is_empty();
        if !is_file || used.source() != name.position.source() {
            return Ok(());
        }
        let message = format!(
            "define: {name} has already been taken for the built-in syntax, on line {}\n\
             move this definition above that use",
            used.line()
        );
        Err(syntax_error(name.position, message))
    }
}
