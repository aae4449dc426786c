//! The optimiser: passes from IR to IR, and the order in which they run.
//!
//! Functions are taken callees first. Each is cleaned, has calls inlined, and is cleaned again.
//! What would hinder further inlining waits until the whole module has been through that.

mod alias;
mod dead_code;
mod dead_stores;
mod duplicate;
mod early_exit;
mod edit;
mod hoist;
mod if_convert;
mod inline;
mod promote;
mod reentry;
mod rotate;
mod simplify;
mod sink;
mod split;
mod symbols;
mod tables;
mod tags;
mod tail_calls;
mod thread;
mod tidy;

use crate::ir::{
    Definition, Function, Linkage, Module, Printer, SymbolId, Visibility, verify, verify_function,
};
use inline::Inliner;
pub(crate) use promote::promote_slots;

type Pass = (&'static str, fn(&mut Function, &Context));

/// All that is done at `O0`.
const MINIMAL: &[Pass] = &[("prune", tidy::prune)];

/// Runs before inlining, and again after each round of it.
const CLEAN: &[Pass] = &[
    ("pin", reentry::pin),
    ("tidy", tidy::run),
    ("split", split::run),
    ("promote", promote::run),
    ("simplify", simplify::run),
    ("dead-stores", dead_stores::run),
    ("dead-code", dead_code::run),
    ("tidy", tidy::run),
    ("thread", thread::run),
    ("tidy", tidy::run),
];

/// Runs once on each function that is still needed after inlining.
const FINISH: &[Pass] = &[
    ("pin", reentry::pin),
    ("split", split::run),
    ("promote", promote::run),
    ("thread", thread::run),
    ("tidy", tidy::run),
    ("tags", tags::run),
    ("if-convert", if_convert::run),
    ("rotate", rotate::run),
    ("tidy", tidy::run),
    ("simplify", simplify::run),
    ("dead-stores", dead_stores::run),
    ("dead-code", dead_code::run),
    ("tidy", tidy::run),
    ("early-exit", early_exit::run),
    ("sink", sink::run),
    ("hoist", hoist::run),
    ("tail-calls", tail_calls::run),
];

/// For code that is compiled while its program waits.
const QUICK: &[Pass] = &[
    ("pin", reentry::pin),
    ("tidy", tidy::run),
    ("thread", thread::run),
    ("simplify", simplify::run),
    ("dead-code", dead_code::run),
    ("tidy", tidy::run),
    ("tags", tags::run),
    ("if-convert", if_convert::run),
    ("rotate", rotate::run),
    ("simplify", simplify::run),
    ("dead-stores", dead_stores::run),
    ("dead-code", dead_code::run),
    ("tidy", tidy::run),
    ("sink", sink::run),
    ("hoist", hoist::run),
];

/// Inlining can make an indirect call direct, and so call for another round.
const INLINING_ROUNDS: usize = 3;

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Only what the source demands: forced inlining, and dropping what cannot be reached.
    #[default]
    O0,
    /// Everything that keeps each call a call, or inlines it.
    O1,
    /// Also turns calls into jumps, and inlines more.
    O2,
}

/// What [`optimise`] may do, and what it reports.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OptimiseOptions {
    /// `O0` by default. A [`Level`] also converts into options.
    pub level: Level,
    /// Another module's definition may replace a global one of default visibility (`-fPIC`).
    pub interposable: bool,
    /// Runs the verifier on the input and after each pass, and panics if it objects.
    pub verify: bool,
    /// Prints each function on standard error after the pass of this name, or after `all`.
    #[doc(hidden)]
    pub dump_after: Option<String>,
    /// No function is taken for the C library's by its name.
    #[doc(hidden)]
    pub no_builtins: bool,
    /// The names that are not taken for the C library's in any case.
    #[doc(hidden)]
    pub not_builtin: Vec<String>,
    /// Whether final calls become jumps, where that is not left to the level.
    #[doc(hidden)]
    pub sibling_calls: Option<bool>,
}

impl OptimiseOptions {
    /// Whether an external function of this name may be taken for the C library's.
    #[doc(hidden)]
    pub fn is_builtin(&self, name: &str) -> bool {
        !self.no_builtins && !self.not_builtin.iter().any(|other| other == name)
    }

    /// The passes that `dump_after` can name, in alphabetical order.
    #[doc(hidden)]
    pub fn pass_names() -> Vec<&'static str> {
        let listed = [MINIMAL, CLEAN, FINISH].into_iter().flatten();
        let mut names: Vec<_> = listed.map(|&(name, _)| name).collect();
        names.extend(["input", "inline", "tables"]);
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl From<Level> for OptimiseOptions {
    fn from(level: Level) -> OptimiseOptions {
        OptimiseOptions {
            level,
            ..OptimiseOptions::default()
        }
    }
}

/// Optimises a module in place. Symbols keep their ids: one whose definition is dropped becomes
/// external, and nothing refers to it.
///
/// # Panics
/// It may, if the module does not pass [`verify`].
pub fn optimise(module: &mut Module, options: &OptimiseOptions) {
    optimise_with(module, options, |_| {});
}

/// Like [`optimise`], and lets the front end change the module once inlining is over.
#[doc(hidden)]
pub fn optimise_with(
    module: &mut Module,
    options: &OptimiseOptions,
    after_inlining: impl FnOnce(&mut Module),
) {
    if options.verify
        && let Err(error) = verify(module)
    {
        panic!("the optimiser was given invalid IR: {error}");
    }
    let graph = symbols::Graph::new(module);
    let mut inliner = Inliner::new(module, graph.mentions);
    for &symbol in &graph.order {
        with_function(module, symbol, |function, module| {
            let context = &Context::new(module, symbol, options);
            let mut budget = inliner.begin(symbol, function, module);
            let clean_after = |inlined: bool, function: &mut Function| {
                if inlined {
                    context.report("inline", function);
                    context.run(CLEAN, function);
                }
                inlined
            };
            inliner.cut_dead_ends(function, context);
            context.run(CLEAN, function);
            for _ in 0..INLINING_ROUNDS {
                if !clean_after(inliner.run(function, context, &mut budget), function) {
                    break;
                }
            }
            clean_after(inliner.unroll_recursion(function, context), function);
            inliner.finish(symbol, function, budget);
        });
    }
    symbols::drop_unneeded(module);
    after_inlining(module);
    if options.level == Level::O0 {
        return;
    }
    for &symbol in &graph.order {
        with_function(module, symbol, |function, module| {
            Context::new(module, symbol, options).run(FINISH, function);
            tables::run(function, module);
            Context::new(module, symbol, options).report("tables", function);
        });
    }
    symbols::drop_unneeded(module);
}

/// Like [`optimise`], in two thirds of the time, for a front end that does its own inlining and
/// keeps its variables out of memory.
#[doc(hidden)]
pub fn optimise_quickly(module: &mut Module, options: &OptimiseOptions) {
    for symbol in module.symbols.ids() {
        with_function(module, symbol, |function, module| {
            let context = Context::new(module, symbol, options);
            context.report("input", function);
            context.run(QUICK, function);
        });
    }
}

/// Takes the function out of the module, if `symbol` names one, so that `work` can have both.
fn with_function(
    module: &mut Module,
    symbol: SymbolId,
    work: impl FnOnce(&mut Function, &mut Module),
) {
    let slot = &mut module.symbols[symbol].definition;
    if !matches!(slot, Definition::Function(_)) {
        return;
    }
    let mut definition = std::mem::replace(slot, Definition::External);
    if let Definition::Function(function) = &mut definition {
        work(function, module);
    }
    module.symbols[symbol].definition = definition;
}

/// The surroundings of the function that a pass works on.
struct Context<'a> {
    module: &'a Module,
    /// The function's own symbol, which looks external for the time being.
    symbol: SymbolId,
    options: &'a OptimiseOptions,
}

impl<'a> Context<'a> {
    fn new(module: &'a Module, symbol: SymbolId, options: &'a OptimiseOptions) -> Self {
        Context {
            module,
            symbol,
            options,
        }
    }

    fn run(&self, passes: &[Pass], function: &mut Function) {
        let minimal = self.options.level == Level::O0;
        for (name, pass) in if minimal { MINIMAL } else { passes } {
            pass(function, self);
            self.report(name, function);
        }
    }

    fn report(&self, pass: &str, function: &Function) {
        if self
            .options
            .dump_after
            .as_deref()
            .is_some_and(|name| name == pass || name == "all")
        {
            let name = &self.module.symbols[self.symbol].name;
            eprintln!(
                "; after {pass}\n@{name} = {}",
                Printer::new(self.module, function)
            );
        }
        if self.options.verify
            && let Err(error) = verify_function(self.module, self.symbol, function)
        {
            panic!("the pass `{pass}` left invalid IR: {error}");
        }
    }

    /// Whether the program is sure to use this module's definition of the symbol, or an equal one.
    fn is_final(&self, id: SymbolId) -> bool {
        let symbol = &self.module.symbols[id];
        match symbol.linkage {
            Linkage::Local | Linkage::InlineOnly => true,
            Linkage::Weak | Linkage::Common => false,
            Linkage::Global => {
                !self.options.interposable || symbol.visibility != Visibility::Default
            }
        }
    }
}
