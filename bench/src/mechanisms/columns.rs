//! The columns of the comparison: each is a way to build a program.

pub struct Column {
    pub name: &'static str,
    /// `cc-ext`, or a program on the path.
    pub compiler: &'static str,
    pub flags: &'static [&'static str],
    pub form: Form,
}

/// What the compiler is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// C with no stack access.
    Plain,
    /// The source as it is written.
    Extended,
    /// The output of `cc-ext --emit=c`.
    Translated,
    Lambdas,
}

impl Column {
    /// The evaluator needs closures, and is in a C that only cc-ext reads.
    pub fn has_interpreter(&self) -> bool {
        self.form == Form::Translated || (self.form == Form::Extended && self.compiler == CC_EXT)
    }
}

pub const CC_EXT: &str = "cc-ext";

const fn column(
    name: &'static str,
    compiler: &'static str,
    form: Form,
    flags: &'static [&'static str],
) -> Column {
    Column {
        name,
        compiler,
        flags,
        form,
    }
}

#[rustfmt::skip]
pub static COLUMNS: [Column; 12] = [
    column("plain",        CC_EXT,  Form::Plain,      &["-DPLAIN"]),
    column("m-closure",    CC_EXT,  Form::Extended,   &[]),
    column("l-closure",    CC_EXT,  Form::Extended,   &["-Dmclosure=lightweight"]),
    column("heap",         CC_EXT,  Form::Extended,   &["-Dmclosure="]),
    column("stack",        CC_EXT,  Form::Extended,   &["-Dmclosure=", "-ftrampoline-impl=stack"]),
    column("descriptor",   CC_EXT,  Form::Extended,   &["-Dmclosure=", "-ftrampoline-impl=descriptor"]),
    column("gcc-plain",    "gcc",   Form::Plain,      &["-DPLAIN", "-Dmclosure="]),
    column("gcc-nested",   "gcc",   Form::Extended,   &["-Dmclosure="]),
    column("to-gcc",       "gcc",   Form::Translated, &[]),
    column("to-clang",     "clang", Form::Translated, &[]),
    column("std-function", "g++",   Form::Lambdas,    &["-DSTD_FUNCTION"]),
    column("lambda-ref",   "g++",   Form::Lambdas,    &[]),
];
