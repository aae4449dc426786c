//! The expander: from data to the core language, by way of hygienic macros and libraries.
//!
//! A datum becomes a [`syntax`] tree outside the heap, so that it is safe to run Scheme code (a
//! procedural macro, a library's body, a definition of the system library) in the middle of an
//! expansion. [`scope`] explains how hygiene works, [`namespace`] how global names do, and
//! [`system`] how the system library is compiled on demand. [`top_level`] has the entry points.

mod audit;
mod body;
mod conditional;
mod datum;
mod expression;
mod extensions;
mod features;
mod footprint;
mod identifier;
mod import;
mod include;
mod interactive;
mod items;
mod keyword;
mod let_forms;
mod library;
mod limits;
mod look_ahead;
mod macro_scopes;
mod macros;
mod meaning;
mod namespace;
mod primitives;
mod procedural;
mod quasiquote;
mod record;
mod rehearsal;
mod rib;
mod rules;
mod scope;
mod site;
mod suggest;
mod syntax;
mod syntax_case;
mod system;
mod top_level;
mod unexpand;
mod unhygienic;
mod unit;

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::audit::check_source;
use self::identifier::{Identifier, Interner};
pub(crate) use self::interactive::{compile_among, compile_typed, namespace_of};
pub(crate) use self::library::reload::{Workplace, enter_library, reload_library};
pub(crate) use self::look_ahead::look_ahead;
pub(crate) use self::meaning::{Home, Meaning, is_bound, meaning_of, names_with};
pub(crate) use self::namespace::NamespaceId;
use self::namespace::Namespaces;
pub(crate) use self::primitives::PRIMITIVES;
pub(crate) use self::rehearsal::rehearse_source;
use self::scope::{Context, Scopes};
pub(crate) use self::suggest::{unbound_hint, visible_names};
use self::syntax::Syntax;
pub(crate) use self::syntax_case::PRIMITIVES as SYNTAX_PRIMITIVES;
pub(crate) use self::system::system_value;
pub(crate) use self::top_level::{compile_form, define_global, next_form};
pub(crate) use self::unexpand::expansion_of;
use self::unit::UnitBuilder;
use crate::heap::{Error, ErrorKind, Handle, Result};
use crate::machine::Machine;
use crate::source::{Position, SourceId};

/// What the expander remembers from one top-level form to the next.
#[derive(Default)]
pub(crate) struct State {
    pub(crate) search_path: SearchPath,
    interner: Interner,
    namespaces: Namespaces,
    system: system::Loaded,
    libraries: library::Registry,
    /// The library that was last imported while it was still loading.
    reentered: Option<String>,
    /// In the REPL, the libraries that have been declared again since they were loaded.
    superseded: FxHashMap<String, library::Instance>,
    audit: Option<Box<audit::Audit>>,
    /// The procedural macros that are running, innermost last.
    macro_calls: Vec<procedural::Call>,
    /// Where the code of macros is running, innermost last.
    sites: Vec<site::Site>,
    /// Those that have been defined at a top level, oldest first.
    properties: Vec<extensions::Property>,
    /// The level of the scope that was opened last.
    latest_level: scope::Level,
    /// How deeply the expansions in progress are nested, all together.
    depth: usize,
    live_items: items::Tally,
    rehearsal: Option<rehearsal::Rehearsal>,
    /// The script, and the files that it plainly loads or includes.
    script_files: FxHashSet<SourceId>,
}

/// The folders that are searched for `.sld` files, before and after the built-in libraries.
#[derive(Default)]
pub(crate) struct SearchPath {
    pub(crate) before: Vec<PathBuf>,
    pub(crate) after: Vec<PathBuf>,
}

/// Short ways to the state, which the machine holds.
trait HasState {
    fn expander(&self) -> &State;
    fn expander_mut(&mut self) -> &mut State;
}

impl HasState for Machine {
    fn expander(&self) -> &State {
        self.parts.get()
    }

    fn expander_mut(&mut self) -> &mut State {
        self.parts.get_mut()
    }
}

/// The expansion of one top-level form, or of one library.
struct Expander<'vm> {
    vm: &'vm mut Machine,
    context: Context,
    scopes: Scopes,
    unit: UnitBuilder,
    /// Zero for the program, and one more inside the code of each procedural macro.
    phase: u32,
    /// Top-level forms that have been scanned but not expanded.
    pending: Vec<top_level::Pending>,
    /// Top-level forms that have been compiled but not run.
    ready: Vec<Handle>,
    /// How many of those come up to the last definition among them.
    due: usize,
    /// For each included file, the file that included it.
    includers: FxHashMap<SourceId, SourceId>,
    /// What `syntax-parameterize` has put in the place of macros, innermost last.
    overrides: Vec<(Rc<macros::Macro>, Rc<macros::Macro>)>,
    /// Whether the code of a macro has mentioned a variable that this namespace may have yet to define.
    mentions_definitions: bool,
    /// The most that the [`footprint`] may come to. It is set when the first macro is used.
    footprint_ceiling: Option<usize>,
    /// Whether its forms are part of a [`rehearsal`] of the program.
    is_rehearsed: bool,
    /// While it looks ahead, whether the procedures of macros may run.
    trial_runs_procedures: Option<bool>,
    /// Whether a `cond-expand` has been met.
    is_conditional: bool,
    work: usize,
    latest_macro: Option<Identifier>,
    /// How many references there have been to names not yet defined, operators apart.
    unbound_operands: usize,
}

impl<'vm> Expander<'vm> {
    fn new(vm: &'vm mut Machine, namespace: NamespaceId) -> Self {
        Expander {
            vm,
            context: Context {
                namespace,
                level: 0,
            },
            scopes: Scopes::default(),
            unit: UnitBuilder::default(),
            phase: 0,
            pending: Vec::new(),
            ready: Vec::new(),
            due: 0,
            includers: FxHashMap::default(),
            overrides: Vec::new(),
            mentions_definitions: false,
            footprint_ceiling: None,
            is_rehearsed: false,
            trial_runs_procedures: None,
            is_conditional: false,
            work: 0,
            latest_macro: None,
            unbound_operands: 0,
        }
    }

    fn symbol(&mut self, name: &str) -> Identifier {
        Identifier::named(self.vm, name)
    }

    /// An identifier that means what the system means by `name`, for building code.
    fn system_name(&mut self, name: &str, position: Position) -> Syntax {
        Syntax::name(self.symbol(name).alias_in(Context::SYSTEM), position)
    }

    /// A list of one of the system's names and its operands.
    fn system_form<const N: usize>(
        &mut self,
        head: &str,
        operands: [Syntax; N],
        position: Position,
    ) -> Syntax {
        let mut items = vec![self.system_name(head, position)];
        items.extend(operands);
        Syntax::list(items, position)
    }
}

fn syntax_error(position: Position, message: impl Into<String>) -> Error {
    let error = Error::new(message.into(), &[]);
    error.with_kind(ErrorKind::Syntax).at(position)
}
