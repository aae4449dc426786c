//! How one translation unit is compiled. Every stage reads this, and it knows none of them.

mod announcements;
mod switches;
mod table;
mod warnings;

use std::ffi::OsString;
use std::path::PathBuf;

use mclosure_jit::ir::{Guard, TlsModel, Visibility};
use mclosure_jit::{CodeOptions, OptimiseOptions, Target};

pub(crate) use announcements::announcements;
pub(crate) use switches::{essential_option, listing};
pub(crate) use warnings::{WarningOptions, is_warning};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub target: Target,
    pub warnings: WarningOptions,

    /// `-iquote`, `-I`, `-isystem` and `-idirafter`
    pub quote_directories: Vec<PathBuf>,
    pub include_directories: Vec<PathBuf>,
    pub system_directories: Vec<PathBuf>,
    pub last_directories: Vec<PathBuf>,
    pub uses_standard_directories: bool,
    pub sysroot: Option<PathBuf>,
    /// `-D` and `-U`, as lines of directives.
    pub macro_directives: String,
    /// `-include`
    pub forced_includes: Vec<String>,
    /// `-imacros`
    pub macro_files: Vec<String>,
    /// `-undef`
    pub only_standard_macros: bool,
    /// `-dD`, under `-E`
    pub prints_definitions: bool,
    /// `-H`
    pub traces_headers: bool,
    /// `-MG`: a header that is not found is a dependency, and no error.
    pub headers_may_be_missing: bool,
    /// The name and the text of a header that the library's user adds to the compiler's own.
    pub own_header: Option<(PathBuf, String)>,

    /// `__STDC_VERSION__`, which C89 lacks.
    pub standard_version: Option<u32>,
    /// `-std=cNN` rather than `-std=gnuNN`.
    pub is_strict: bool,
    pub is_hosted: bool,
    pub trigraphs: bool,
    pub gnu89_inline: bool,
    /// `-fcommon`
    pub common: bool,
    /// `-fms-extensions`: a member that names only a structure or a union is an anonymous one.
    pub ms_extensions: bool,
    /// `-fsigned-char` or `-funsigned-char`
    pub signed_char: Option<bool>,

    pub lower: LowerOptions,
    pub optimise: OptimiseOptions,
    pub code: CodeOptions,
    /// `pac-ret+leaf`
    pub signs_leaves: bool,
    pub rounding_math: bool,
    pub signalling_nans: bool,
    /// For `__FILE__`, and for debug information.
    pub macro_paths: PathMap,
    pub debug_paths: PathMap,
    pub pic: bool,
    pub debug_info: bool,
    /// `-Wa,`, `-Xassembler`, and what says which instructions the processor has.
    pub assembler_flags: Vec<OsString>,
}

impl Options {
    pub fn is_c23(&self) -> bool {
        self.standard_version > Some(201710)
    }

    pub fn char_is_signed(&self) -> bool {
        self.signed_char.unwrap_or(self.target == Target::X86_64)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::HOST,
            warnings: WarningOptions::default(),
            quote_directories: Vec::new(),
            include_directories: Vec::new(),
            system_directories: Vec::new(),
            last_directories: Vec::new(),
            uses_standard_directories: true,
            sysroot: None,
            macro_directives: String::new(),
            forced_includes: Vec::new(),
            macro_files: Vec::new(),
            only_standard_macros: false,
            prints_definitions: false,
            traces_headers: false,
            headers_may_be_missing: false,
            own_header: None,
            standard_version: Some(201710),
            is_strict: false,
            is_hosted: true,
            trigraphs: false,
            gnu89_inline: false,
            common: false,
            ms_extensions: false,
            signed_char: None,
            lower: LowerOptions::default(),
            optimise: OptimiseOptions::default(),
            code: CodeOptions::default(),
            signs_leaves: false,
            rounding_math: false,
            signalling_nans: false,
            macro_paths: PathMap::default(),
            debug_paths: PathMap::default(),
            pic: false,
            debug_info: false,
            assembler_flags: Vec::new(),
        }
    }
}

/// The flags that change what is generated.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LowerOptions {
    /// `-finstrument-functions`
    pub instrument_functions: bool,
    /// `-fvisibility=`: for definitions that have no attribute.
    pub visibility: Visibility,
    pub trampolines: Trampolines,
    /// `-ftls-model=`: for variables that have no attribute.
    pub tls_model: TlsModel,
    /// `-falign-functions=`
    pub function_align: u32,
    /// `-O1` or more
    pub optimises: bool,
    /// `-fno-inline`
    pub inlines_only_on_demand: bool,
    /// `-fexceptions`
    pub exceptions: bool,
    /// `-fstack-protector` and its kin: for functions that have no attribute.
    pub guard: Option<Guard>,
    pub fill: Option<Fill>,
    /// The program may change the rounding mode, and test the floating-point flags.
    pub float_environment: bool,
    pub debugging: Debugging,
}

/// What `-g` asks of lowering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Debugging {
    #[default]
    None,
    /// A description of code that is to be optimised, and must not change.
    Passive,
    /// Every variable and every statement can be seen.
    Complete,
}

/// `-ftrivial-auto-var-init=`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Zero,
    Pattern,
}

/// What `-ffile-prefix-map=` and its kin put in place of the starts of paths.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathMap(Vec<(String, String)>);

impl PathMap {
    /// Takes `OLD=NEW`.
    fn add(&mut self, map: &str) -> Option<()> {
        let (old, new) = map.rsplit_once('=')?;
        self.0.push((old.into(), new.into()));
        Some(())
    }

    /// The last flag that fits decides.
    pub fn apply(&self, path: &str) -> String {
        let replace =
            |(old, new): &(String, String)| Some(format!("{new}{}", path.strip_prefix(old)?));
        let mapped = self.0.iter().rev().find_map(replace);
        mapped.unwrap_or_else(|| path.into())
    }
}

/// `-ftrampoline-impl=`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Trampolines {
    /// A stub in memory that is never writable and executable at once.
    #[default]
    Heap,
    /// A stub in the frame, which needs an executable stack.
    Stack,
    /// The pair's address, tagged. Every indirect call tests for the tag.
    Descriptor,
}

/// The visibility that a flag, a pragma or an attribute names.
pub(crate) fn visibility(name: &str) -> Option<Visibility> {
    match name {
        "default" => Some(Visibility::Default),
        "hidden" | "internal" => Some(Visibility::Hidden),
        "protected" => Some(Visibility::Protected),
        _ => None,
    }
}

/// The model of thread-local storage that a flag or an attribute names.
pub(crate) fn tls_model(name: &str) -> Option<TlsModel> {
    match name {
        "global-dynamic" | "local-dynamic" => Some(TlsModel::Dynamic),
        "initial-exec" => Some(TlsModel::InitialExec),
        "local-exec" => Some(TlsModel::LocalExec),
        _ => None,
    }
}
