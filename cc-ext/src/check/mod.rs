//! The type checker: from the syntax tree to the typed tree, in one pass.
//!
//! | Folder | Job |
//! |---|---|
//! | `declare/` | specifiers, declarators, tags, attributes, linkage, initialisers, function definitions |
//! | `expr/` | operators, conversions, calls, complex and atomic arithmetic |
//! | `stmt/` | statements, labels and the rules for jumps |
//! | `builtin/` | `__builtin_*`, `__atomic_*` and `__sync_*`, and the library functions that we know |
//! | `constant/` | folding, and the evaluation of static initialisers |
//! | `roots/` | `-Wunscanned-root`, an analysis of the finished tree |
//!
//! An error abandons the statement or declaration that it is in, and checking goes on with the
//! next. What GCC 12 accepts with a warning is accepted with a warning.

mod builtin;
mod constant;
mod declare;
mod declared;
mod expr;
mod lint;
mod nodes;
mod outline;
mod roots;
mod scope;
mod stmt;

use std::sync::Arc;

use lang_c::ast::ExternalDeclaration;
use lang_c::span::Node;
use mclosure_jit::ir::Assembly;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use builtin::is_builtin;
pub(crate) use declare::{Export, Wanted, exports, is_attribute};
pub(crate) use outline::{CallMark, Mark, Outline};
pub(crate) use scope::Binding;

use crate::diagnostics::{Diagnostics, Position};
use crate::options::Options;
use crate::syntax::Syntax;
use crate::typed::{Expr, Function, FunctionId, Global, GlobalId, Label, LabelId, Local, Unit};
use crate::types::{Type, Types};
use declare::{Constancy, History};
use lint::Lints;
use scope::Scoped;
use stmt::{Frame, LabelState};

/// Checks a translation unit. There is no result if it has errors.
pub(crate) fn check(
    syntax: &Syntax,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Unit> {
    let (unit, _) = Checker::new(syntax, options, diagnostics).unit()?;
    analyse(unit, diagnostics)
}

/// Does what needs the finished tree.
fn analyse(mut unit: Unit, diagnostics: &mut Diagnostics) -> Option<Unit> {
    let is_wanted = |name| matches!(name, "unscanned-root" | "all");
    if unit.types.has_gc_ref() && diagnostics.warnings.requested().any(is_wanted) {
        roots::report_unscanned_roots(&unit, diagnostics);
    }
    roots::narrate_walks(&mut unit, &diagnostics.sources);
    (!diagnostics.has_errors()).then_some(unit)
}

/// Like [`check`], and also says what each token meant.
pub(crate) fn outline(
    syntax: &Syntax,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<(Unit, Outline)> {
    Checker {
        outline: Some(Vec::new()),
        ..Checker::new(syntax, options, diagnostics)
    }
    .unit()
}

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

struct Checker<'a> {
    syntax: &'a Syntax,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    /// The position of the construct being checked, which new nodes and messages take.
    at: Position,

    types: Types,
    globals: Vec<Global>,
    functions: Vec<Function>,
    locals: Vec<Local>,
    labels: Vec<Label>,
    assemblies: Vec<Arc<Assembly>>,
    /// Beside `globals`.
    histories: Vec<History>,
    /// Beside `labels`.
    label_states: Vec<LabelState>,

    names: Scoped<'a, Binding>,
    tags: Scoped<'a, Type>,
    /// Those declared by `__label__`.
    local_labels: Scoped<'a, LabelId>,
    /// The globals that have linkage, in whatever scope they were declared.
    linked: FxHashMap<String, GlobalId>,
    strings: FxHashMap<(Type, Vec<u8>), GlobalId>,
    /// Nested functions declared with `auto` and not yet defined.
    promised: FxHashSet<FunctionId>,
    /// The structures and unions whose closing brace is still to come.
    open_records: Vec<Type>,
    /// In C23, the different structures and unions that have been defined with each tag.
    defined_records: FxHashMap<&'a str, Vec<Type>>,
    /// The vector types that system headers have named.
    vectors: Vec<Type>,

    /// How many times a name has been sought for "did you mean".
    suggestions: usize,
    /// How many declarations the nested functions so far have had around them.
    surroundings: usize,
    /// How many stores range designators have added.
    repeated_stores: u64,

    /// What is asked of the initialiser or expression being checked.
    constancy: Constancy,
    frame: Frame<'a>,
    /// Assignments that compute the run-time sizes in the types just read, waiting for the
    /// declaration or expression that must evaluate them.
    pending_sizes: Vec<Expr>,

    outline: Option<Outline>,
    lints: Lints<'a>,

    void_pointer: Type,
    va_list: Type,
}

impl<'a> Checker<'a> {
    fn new(syntax: &'a Syntax, options: &'a Options, diagnostics: &'a mut Diagnostics) -> Self {
        let mut types = Types::new(options.target, options.char_is_signed());
        let void_pointer = types.pointer_to(Type::VOID);
        let va_list = builtin::define_va_list(&mut types);
        let mut names = Scoped::new();
        names.bind(
            "__builtin_va_list",
            Binding::Typedef(va_list),
            Position::NONE,
        );
        if options.is_c23() {
            for (name, value, ty) in [
                ("false", 0, Type::BOOL),
                ("true", 1, Type::BOOL),
                ("nullptr", 0, Type::NULLPTR),
            ] {
                names.bind(name, Binding::Enumerator(value, ty), Position::NONE);
            }
        }
        let lints = Lints::new(diagnostics.warnings.requested().next().is_some());
        Checker {
            lints,
            syntax,
            options,
            diagnostics,
            at: Position::NONE,
            types,
            globals: Vec::new(),
            functions: Vec::new(),
            locals: Vec::new(),
            labels: Vec::new(),
            assemblies: Vec::new(),
            histories: Vec::new(),
            label_states: Vec::new(),
            names,
            tags: Scoped::new(),
            local_labels: Scoped::new(),
            linked: FxHashMap::default(),
            strings: FxHashMap::default(),
            promised: FxHashSet::default(),
            open_records: Vec::new(),
            defined_records: FxHashMap::default(),
            constancy: Constancy::Free,
            suggestions: 0,
            surroundings: 0,
            repeated_stores: 0,
            vectors: Vec::new(),
            frame: Frame::default(),
            pending_sizes: Vec::new(),
            outline: None,
            void_pointer,
            va_list,
        }
    }

    fn unit(mut self) -> Option<(Unit, Outline)> {
        self.items()?;
        self.finish_unit()
    }

    fn items(&mut self) -> Option<()> {
        for item in &self.syntax.unit.0 {
            if self.diagnostics.is_full() {
                return None;
            }
            self.external_declaration(item);
        }
        Some(())
    }

    fn finish_unit(mut self) -> Option<(Unit, Outline)> {
        self.lint_globals();
        self.finish_globals();
        let outer_assembly = self.outer_assembly();
        let declared = self.declared_here();
        let Checker {
            types,
            globals,
            functions,
            locals,
            labels,
            assemblies,
            ..
        } = self;
        let unit = Unit {
            types,
            globals,
            functions,
            locals,
            labels,
            assemblies,
            outer_assembly,
            declared,
        };
        (!self.diagnostics.has_errors()).then(|| (unit, self.outline.unwrap_or_default()))
    }

    fn external_declaration(&mut self, item: &'a Node<ExternalDeclaration>) {
        let (functions, locals, labels) =
            (self.functions.len(), self.locals.len(), self.labels.len());
        let _ = match &item.node {
            ExternalDeclaration::Declaration(declaration) => {
                self.declaration(declaration, &mut Vec::new())
            }
            ExternalDeclaration::StaticAssert(assertion) => self.static_assertion(assertion),
            ExternalDeclaration::FunctionDefinition(definition) => {
                self.function_definition(definition, &mut Vec::new())
            }
        };
        self.pending_sizes.clear();
        // The parameters of prototypes and the temporaries of unevaluated operands have no owner.
        if self.functions.len() == functions
            && self.outline.is_none()
            && !self.diagnostics.has_errors()
        {
            self.locals.truncate(locals);
            self.labels.truncate(labels);
            self.label_states.truncate(labels);
        }
    }

    fn position<T>(&self, node: &Node<T>) -> Position {
        self.syntax.position(node.span.start)
    }

    /// Makes `node` the construct being checked.
    fn point_at<T>(&mut self, node: &Node<T>) {
        self.at = self.position(node);
    }

    fn error(&mut self, message: impl AsRef<str>) -> Reported {
        self.diagnostics.error(self.at, message);
        Reported
    }

    fn fail<T>(&mut self, message: impl AsRef<str>) -> Checked<T> {
        Err(self.error(message))
    }

    /// Fails with a note that points at the earlier declaration which is in the way.
    fn conflict<T>(
        &mut self,
        message: impl AsRef<str>,
        earlier: Position,
        note: impl AsRef<str>,
    ) -> Checked<T> {
        let reported = self.error(message);
        if earlier != Position::NONE {
            self.diagnostics.note(earlier, note);
        }
        Err(reported)
    }

    fn warn(&mut self, name: &str, message: impl AsRef<str>) {
        self.diagnostics.warning(self.at, name, message);
    }

    fn quoted(&self, ty: Type) -> String {
        self.types.quoted(ty)
    }
}
