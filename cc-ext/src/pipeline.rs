//! One translation unit's way through the compiler, from source text to machine code.

mod assembler;
mod interface;

use bumpalo::Bump;
use mclosure_jit::{Object, ir};

use crate::diagnostics::{Diagnostics, Position};
use crate::error::Error;
use crate::input::Input;
use crate::lower::Deferred;
use crate::options::Options;
use crate::preprocess::{Dependency, Preprocessed, Vocabulary, preprocess, print};
use crate::syntax::Declarations;
use crate::{check, limits, lower, support, syntax, typed};
pub(crate) use interface::to_interface;

/// How far to go, and what to give back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Tokens {
        has_markers: bool,
    },
    Definitions,
    /// Nothing but the dependencies.
    Dependencies,
    /// Nothing but the messages of the stages before the checker.
    Tree,
    /// Nothing but the messages.
    Messages,
    /// C without the extensions for closures.
    C,
    Ir,
    Listing,
    Elf,
}

impl Goal {
    pub fn only_preprocesses(self) -> bool {
        matches!(
            self,
            Goal::Tokens { .. } | Goal::Definitions | Goal::Dependencies
        )
    }
}

/// What a unit without errors gave.
pub(crate) struct Translated<T> {
    pub product: T,
    pub warnings: String,
    pub dependencies: Vec<Dependency>,
}

/// Translates `input` into the contents of an output file.
pub(crate) fn to_bytes(
    input: &Input,
    options: &Options,
    goal: Goal,
) -> Result<Translated<Vec<u8>>, Error> {
    translate(input, options, |unit| match goal {
        Goal::Tokens { .. } | Goal::Definitions | Goal::Dependencies => unit.preprocessed(goal),
        Goal::Tree => unit.parsed().map(|_| Vec::new()),
        Goal::Messages => unit.lowered().map(|_| Vec::new()),
        Goal::C => unit.in_plain_c(),
        Goal::Ir => unit
            .optimised()
            .map(|module| module.to_string().into_bytes()),
        Goal::Listing => unit
            .compiled(false)
            .map(|object| object.listing().into_bytes()),
        Goal::Elf => unit.compiled(false).map(|object| object.to_elf()),
    })
}

/// Translates `input` into code that is to be linked.
pub(crate) fn to_object(input: &Input, options: &Options) -> Result<Translated<Object>, Error> {
    translate(input, options, |unit| unit.compiled(false))
}

/// Translates `input` into code that is to be loaded into this process.
pub(crate) fn to_loadable(input: &Input, options: &Options) -> Result<Translated<Object>, Error> {
    translate(input, options, |unit| unit.compiled(true))
}

/// Runs `stages` on a stack that is deep enough for the deepest tree that the limits allow.
fn translate<T: Send>(
    input: &Input,
    options: &Options,
    stages: impl FnOnce(&mut Unit) -> Option<T> + Send,
) -> Result<Translated<T>, Error> {
    let stack_bytes = limits::stack_bytes();
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("cc-ext".into());
        let thread = builder.stack_size(stack_bytes).spawn_scoped(scope, || {
            limits::fit_depths_to(stack_bytes);
            run(input, options, stages)
        });
        let thread =
            thread.map_err(|e| Error::new(format!("cannot reserve the compiler's stack: {e}")))?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn run<T>(
    input: &Input,
    options: &Options,
    stages: impl FnOnce(&mut Unit) -> Option<T>,
) -> Result<Translated<T>, Error> {
    let mut unit = Unit {
        input,
        options,
        diagnostics: Diagnostics::new(options.warnings.clone()),
        dependencies: Vec::new(),
        reserved: 0,
    };
    let product = stages(&mut unit).filter(|_| !unit.diagnostics.has_errors());
    let text = unit.diagnostics.take_text();
    match product {
        Some(product) => Ok(Translated {
            product,
            warnings: text,
            dependencies: unit.dependencies,
        }),
        None => Err(Error::rendered(text)),
    }
}

/// A unit under way. A stage gives `None` when it, or one before it, reported an error.
struct Unit<'a> {
    input: &'a Input,
    options: &'a Options,
    diagnostics: Diagnostics,
    dependencies: Vec<Dependency>,
    /// The registers of the source's global register variables.
    reserved: ir::RegisterMask,
}

impl Unit<'_> {
    fn unless_failed<T>(&self, value: T) -> Option<T> {
        (!self.diagnostics.has_errors()).then_some(value)
    }

    fn preprocess<'a>(&mut self, arena: &'a Bump) -> Preprocessed<'a> {
        let vocabulary = Vocabulary {
            has_builtin: check::is_builtin,
            has_attribute: check::is_attribute,
        };
        preprocess(
            self.input,
            self.options,
            vocabulary,
            arena,
            &mut self.diagnostics,
        )
    }

    fn preprocessed(&mut self, goal: Goal) -> Option<Vec<u8>> {
        let arena = Bump::new();
        let unit = self.preprocess(&arena);
        let text = match goal {
            Goal::Tokens { has_markers } => {
                print::tokens(&unit, &self.diagnostics.sources, has_markers)
            }
            Goal::Definitions => print::definitions(&unit),
            _ => Vec::new(),
        };
        self.dependencies = unit.dependencies;
        self.unless_failed(text)
    }

    fn parsed(&mut self) -> Option<syntax::Syntax> {
        let arena = Bump::new();
        let unit = self.preprocess(&arena);
        self.dependencies = unit.dependencies;
        syntax::parse(
            self.unless_failed(unit.tokens)?,
            Declarations::Needed,
            self.options,
            &mut self.diagnostics,
        )
    }

    fn in_plain_c(&mut self) -> Option<Vec<u8>> {
        let arena = Bump::new();
        let mut unit = self.preprocess(&arena);
        unit.leave_fortifying_to_headers();
        let syntax = syntax::parse(
            self.unless_failed(unit.tokens.clone())?,
            Declarations::All,
            self.options,
            &mut self.diagnostics,
        )?;
        self.check_and_lower(syntax)?;
        let text = crate::translate::translate(&unit, self.options, &mut self.diagnostics);
        self.dependencies = unit.dependencies;
        self.unless_failed(text)
    }

    fn lowered(&mut self) -> Option<(ir::Module, Deferred)> {
        let syntax = self.parsed()?;
        self.check_and_lower(syntax)
    }

    fn check_and_lower(&mut self, syntax: syntax::Syntax) -> Option<(ir::Module, Deferred)> {
        let unit = check::check(&syntax, self.options, &mut self.diagnostics)?;
        let accesses_float_environment = syntax.accesses_float_environment;
        drop(syntax);
        self.lower(&unit, accesses_float_environment)
    }

    fn lower(
        &mut self,
        unit: &typed::Unit,
        accesses_float_environment: bool,
    ) -> Option<(ir::Module, Deferred)> {
        let mut options = self.options.lower;
        options.float_environment |= accesses_float_environment;
        self.reserved = unit.reserved_registers();
        let lowered = lower::lower(unit, &self.input.name, options, &mut self.diagnostics);
        self.unless_failed(lowered)
    }

    fn optimised(&mut self) -> Option<ir::Module> {
        let lowered = self.lowered()?;
        self.optimise(lowered)
    }

    fn optimise(&mut self, (mut module, deferred): (ir::Module, Deferred)) -> Option<ir::Module> {
        mclosure_jit::optimise_with(&mut module, &self.options.optimise, |module| {
            deferred.settle_sizes(module);
        });
        deferred.complain(&mut module, &mut self.diagnostics);
        deferred.fortify(&mut module);
        self.unless_failed(module)
    }

    fn compiled(&mut self, in_memory: bool) -> Option<Object> {
        let module = self.optimised()?;
        self.generate(module, in_memory)
    }

    fn generate(&mut self, mut module: ir::Module, in_memory: bool) -> Option<Object> {
        let executable_stack = support::needs_executable_stack(&module);
        for input in support::needed_by(&module) {
            let options = support::options(self.options, in_memory);
            let routines = run(&input, &options, |unit| unit.optimised());
            module.absorb(routines.expect("the support routines compile").product);
        }
        let mut options = mclosure_jit::Options::default();
        options.target = self.options.target;
        options.pic = self.options.pic;
        options.debug_info = self.options.debug_info;
        options.in_memory = in_memory;
        options.executable_stack = executable_stack;
        options.check_allocation = self.options.optimise.verify;
        options.code = self.options.code;
        options.code.reserved = self.reserved;
        let paths = module.files.clone();
        if options.debug_info {
            let map = &self.options.debug_paths;
            let directory = std::env::current_dir().ok();
            options.directory = directory.map(|path| map.apply(&path.to_string_lossy()));
            module.files = paths.iter().map(|path| map.apply(path)).collect();
        }
        let mut messages = Vec::new();
        let object = mclosure_jit::compile_with(&module, &options, &mut |source| {
            assembler::assemble(source, self.options, &mut messages)
        });
        for message in messages {
            let position = self.position_of(message.location, &paths);
            message.report(position, &mut self.diagnostics);
        }
        if let (Err(error), false) = (&object, self.diagnostics.has_errors()) {
            let position = self.position_of(error.location, &paths);
            self.diagnostics.error(position, &error.message);
        }
        object.ok()
    }

    fn position_of(&self, location: ir::Location, paths: &[String]) -> Position {
        let (file, sources) = (paths.get(location.file as usize), &self.diagnostics.sources);
        let position = file.and_then(|file| sources.line_start(file, location.line));
        position.unwrap_or(Position::NONE)
    }
}
