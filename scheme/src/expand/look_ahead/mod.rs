//! Finds what a file, and those that it loads, define under the names of the system's syntax.
//!
//! A program may define a variable `trace` or `time` below a procedure that uses it, knowing
//! nothing of our macros of those names. Such a macro is hidden inside procedures.

mod harmless;
mod plain;
mod trial;

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use self::plain::Found;
pub(super) use self::plain::starts_with;
use self::trial::{Trial, syntax_of};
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
    // A file is read where it is named, so that the trial has the forms in the order of the run.
    let (mut texts, mut seen) = (vec![text_of(vm, source)], FxHashSet::default());
    let mut trial = Trial::default();
    while let Some((source, text)) = texts.last_mut() {
        if is_script {
            vm.expander_mut().script_files.insert(*source);
        }
        let files = match read_form(vm, *source, text, &mut trial) {
            Ok(Some(files)) => files,
            ended => {
                tolerate(ended.map(drop))?;
                texts.pop();
                continue;
            }
        };
        // A file that is loaded is looked at then, and needs no second look at its own files.
        for path in files.iter().rev().filter(|_| is_script) {
            let key = path.as_os_str().as_encoded_bytes();
            let file = match vm.sources.bundle.get("file", key) {
                Some(_) => Some(path.clone()),
                None => path.canonicalize().ok().filter(|path| path.is_file()),
            };
            if file.is_some_and(|file| seen.insert(file)) {
                let opened = SourceText::open(&mut vm.ports, &mut vm.sources, path);
                texts.extend(opened.map(|text| text_of(vm, text.id)));
            }
        }
    }
    trial.run(vm)
}

fn text_of(vm: &Machine, source: SourceId) -> (SourceId, SourceText) {
    let mut text = SourceText::anonymous(vm.sources.text(source));
    text.port.fold_case = Some(vm.sources.folds_case);
    (source, text)
}

/// Looks at the next form, if there is one, and gives the files that it names.
fn read_form(
    vm: &mut Machine,
    source: SourceId,
    text: &mut SourceText,
    trial: &mut Trial,
) -> Result<Option<Vec<PathBuf>>> {
    let Some(code) = text.read(&mut vm.heap)? else {
        return Ok(None);
    };
    let found = Found::in_form(code.datum, |requirement| {
        let requirement = syntax_of(vm, requirement)?;
        Expander::new(vm, NamespaceId::PROGRAM).chooses(&requirement)
    })?;
    for &(name, is_procedure) in &found.names {
        if let Some(name) = name.as_symbol() {
            let name = Identifier::of(vm, name);
            hide(vm, &name, is_procedure);
            trial.add_variable(name);
        }
    }
    let files = found.files.iter().filter_map(|&(name, is_loaded)| {
        let locate = if is_loaded {
            include::locate_loaded
        } else {
            include::locate
        };
        Some(locate(vm, &name.as_string()?.text(&vm.heap), source))
    });
    let files = files.collect();
    for &form in &found.others {
        trial.add(vm, form)?;
    }
    vm.collect_if_due()?;
    Ok(Some(files))
}

impl Expander<'_> {
    /// Remembers a use of the system's syntax that a definition further down would have hidden.
    pub(super) fn note_unhidden(&mut self, name: &Identifier, position: Position) {
        if self.context.namespace == NamespaceId::PROGRAM
            && self.scopes.are_in_procedure
            && position.is_known()
            && is_hidden_by(name, false)
        {
            self.namespace().unhidden.insert(name.clone(), position);
        }
    }

    /// Refuses a definition that comes too late for a use in the same file, or in another of the script's.
    pub(super) fn check_foreseen(&mut self, name: &Syntax) -> Result<()> {
        let Some(used) =
            (name.identifier()).and_then(|name| self.namespace().unhidden.remove(name))
        else {
            return Ok(());
        };
        let is_file = !self.vm.sources.text(used.source()).is_empty();
        let (sources, script) = (
            [used.source(), name.position.source()],
            &self.vm.expander().script_files,
        );
        let are_together = sources[0] == sources[1] || sources.iter().all(|it| script.contains(it));
        if !is_file || !are_together {
            return Ok(());
        }
        let message = format!(
            "define: {name} has already been taken for the built-in syntax, on line {} of {}\n\
             move this definition above that use",
            used.line(),
            self.vm.sources.name(used.source()).unwrap_or_default(),
        );
        Err(syntax_error(name.position, message))
    }
}
