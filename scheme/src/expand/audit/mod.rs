//! `--check`: what can be found wrong with a program by [rehearsing](super::rehearsal) it.
//!
//! Each unit is looked at as it is compiled. What it does with global variables is judged at the
//! end, when all the definitions are known.

mod imports;
mod unit;

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use self::imports::Imports;
use super::library::Library;
use super::library::name::Name;
use super::{
    Expander, Handle, HasState, Machine, NamespaceId, Result, rehearse_source, unbound_hint,
};
use crate::heap::Cell;
use crate::machine::code::Code;
use crate::machine::describe_counts;
use crate::read::SourceText;
use crate::source::Position;

/// How many unbound variables get advice, which takes a search of all names.
const MOST_HINTS: usize = 100;

pub(crate) struct Finding {
    pub(crate) position: Position,
    pub(crate) is_error: bool,
    pub(crate) message: String,
}

/// The least and the most arguments of each clause of a procedure.
type Counts = Vec<(usize, usize)>;

/// What the program does with one global variable.
struct Variable {
    cell: Handle,
    /// For each definition and assignment, the counts if the value is plainly a procedure.
    values: Vec<Option<Counts>>,
    is_defined: bool,
    uses: Vec<Position>,
    /// Each with its number of arguments.
    calls: Vec<(Position, usize)>,
}

#[derive(Default)]
pub(super) struct Audit {
    /// By the address of the cell.
    globals: FxHashMap<usize, Variable>,
    /// By the place that binds it, its name and whether it is used. A macro may copy a binding.
    locals: FxHashMap<Position, (String, bool)>,
    pub(super) imports: Imports,
    /// The names that quoted definitions give, perhaps to `eval`.
    quoted_definitions: FxHashSet<String>,
    /// Whether there is a `load` that a rehearsal does not follow.
    loads_the_unknown: bool,
    findings: Vec<Finding>,
}

/// The findings, in the order of the source, and the error at which the search had to end, if any.
/// Warnings are about `source` alone.
pub(crate) fn check_source(vm: &mut Machine, source: SourceText) -> (Vec<Finding>, Result<()>) {
    let id = source.id;
    vm.expander_mut().audit = Some(Box::default());
    let outcome = rehearse_source(vm, source).and_then(|()| rehearse_declared_libraries(vm));
    let mut audit = vm.expander_mut().audit.take().unwrap_or_default();
    let mut findings = take(&mut audit.findings);
    if outcome.is_ok() {
        let mut variables = Vec::from_iter(audit.globals.values());
        variables.sort_by_cached_key(|it| it.uses.iter().map(|at| at.to_bits()).min());
        let mut unbound = 0;
        for variable in variables {
            audit.judge(vm, variable, &mut unbound, &mut findings);
        }
        let unused = audit
            .locals
            .iter()
            .filter(|(at, (name, is_used))| !is_used && is_spelt_at(vm, name, **at));
        let unused = unused.map(|(&at, (name, _))| (at, format!("unused variable: {name}")));
        let own = (unused.chain(audit.imports.unused())).filter(|(at, _)| at.source() == id);
        findings.extend(own.map(|(position, message)| Finding {
            position,
            is_error: false,
            message,
        }));
    }
    let key = |finding: &Finding| (finding.position.to_bits(), finding.message.clone());
    findings.sort_by_key(key);
    findings.dedup_by_key(|finding| key(finding));
    (findings, outcome)
}

/// Goes through the libraries that the program defines but does not import.
fn rehearse_declared_libraries(vm: &mut Machine) -> Result<()> {
    let libraries = vm.expander().libraries.values();
    let mut names = Vec::from_iter(libraries.filter_map(|library| match library {
        Library::Declared(form) => form.parts().0.get(1).cloned(),
        _ => None,
    }));
    names.sort_by_key(|name| name.position.to_bits());
    for syntax in &names {
        let name = Name::parse("define-library", syntax)?;
        Expander::new(vm, NamespaceId::PROGRAM).instance_of(&name, syntax)?;
    }
    Ok(())
}

impl Audit {
    fn judge(
        &self,
        vm: &Machine,
        variable: &Variable,
        unbound: &mut usize,
        findings: &mut Vec<Finding>,
    ) {
        let cell = variable.cell.get().as_cell().expect("it is a cell");
        let name = vm.sketch(cell.name());
        if !variable.is_defined && cell.get().is_none() {
            if self.quoted_definitions.contains(&name) {
                return;
            }
            *unbound += 1;
            let advice = match self.loads_the_unknown {
                true => Some("a file that is loaded may define it".into()),
                false if *unbound > MOST_HINTS => None,
                false => hint(vm, cell),
            };
            let advice = advice
                .map(|advice| format!("; {advice}"))
                .unwrap_or_default();
            findings.extend(variable.uses.iter().map(|&position| Finding {
                position,
                is_error: !self.loads_the_unknown,
                message: format!("unbound variable: {name}{advice}"),
            }));
            return;
        }
        // A built-in value serves until the program replaces it.
        let present = cell.get().map(|value| {
            let clauses = Code::of_procedure(value.as_procedure()?).clauses();
            Some(Counts::from_iter(
                clauses.map(|code| (code.arity.least, code.arity.most)),
            ))
        });
        let values: Option<Vec<Counts>> = variable.values.iter().cloned().chain(present).collect();
        if let Some(counts) = values.map(|values| values.concat()) {
            let calls = variable.calls.iter();
            findings.extend(calls.filter_map(|&(at, count)| miscount(&name, &counts, count, at)));
        }
    }
}

/// Not so for a name that a macro has made with `datum->syntax`, whether it is wanted or not.
fn is_spelt_at(vm: &Machine, name: &str, at: Position) -> bool {
    let line = vm.sources.line(at).unwrap_or_default().chars();
    let written = line
        .skip(at.column().saturating_sub(1) as usize)
        .filter(|&c| c != '|');
    let written = String::from_iter(written.take(name.chars().count()));
    written.to_lowercase() == name.to_lowercase()
}

fn hint(vm: &Machine, cell: Cell) -> Option<String> {
    unbound_hint(vm, cell.name().as_symbol()?.name(&vm.heap))
}

fn miscount(name: &str, counts: &Counts, count: usize, position: Position) -> Option<Finding> {
    let is_accepted = (counts.iter()).any(|&(least, most)| (least..=most).contains(&count));
    (!is_accepted).then(|| Finding {
        position,
        is_error: true,
        message: format!(
            "{name}: expected {}, got {count}",
            describe_counts(counts.clone())
        ),
    })
}
