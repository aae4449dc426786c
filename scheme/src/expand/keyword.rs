//! The syntactic keywords that the expander itself implements.

use super::Result;
use super::syntax::Syntax;

macro_rules! keywords {
    ($($variant:ident $name:literal $operands:literal $purpose:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Keyword { $($variant),* }

        impl Keyword {
            pub(super) const NAMES: &[&str] = &[$($name),*];

            pub(super) fn named(name: &str) -> Option<Keyword> {
                match name {
                    $($name => Some(Keyword::$variant),)*
                    _ => None,
                }
            }

            /// What follows the keyword in a correct use.
            pub(super) fn usage(self) -> &'static str {
                match self { $(Keyword::$variant => $operands),* }
            }

            pub(super) fn documentation(self) -> &'static str {
                match self { $(Keyword::$variant => $purpose),* }
            }
        }
    };
}

keywords! {
    Quote "quote" "datum"
        "The datum itself, unevaluated."
    Quasiquote "quasiquote" "template"
        "The template as a datum, with the parts after commas evaluated."
    Lambda "lambda" "parameters body ..."
        "A procedure."
    CaseLambda "case-lambda" "(parameters body ...) ..."
        "A procedure that runs the first clause that fits its arguments."
    If "if" "test consequent [alternative]"
        "The consequent, unless test gives #f."
    Set "set!" "name expression"
        "Assigns a variable."
    ForcedSet "%set!" "name expression"
        "Assigns a variable, even an imported one."
    Begin "begin" "form ..."
        "Runs the forms in order, and gives the values of the last."
    And "and" "test ..."
        "The first false value, or else the last."
    Or "or" "test ..."
        "The first true value, or else #f."
    When "when" "test expression ..."
        "Runs the expressions if test is true."
    Unless "unless" "test expression ..."
        "Runs the expressions if test is false."
    Cond "cond" "(test expression ...) ..."
        "Runs the first clause whose test is true."
    Case "case" "key ((datum ...) expression ...) ..."
        "Runs the first clause that lists a datum eqv? to key."
    Let "let" "[name] ((name init) ...) body ..."
        "Binds variables; with a name, also a procedure that runs the body again."
    LetStar "let*" "((name init) ...) body ..."
        "Binds variables one after another."
    Letrec "letrec" "((name init) ...) body ..."
        "Binds variables whose inits may refer to them all."
    LetrecStar "letrec*" "((name init) ...) body ..."
        "As letrec, with the inits evaluated in order."
    LetValues "let-values" "((names init) ...) body ..."
        "Binds variables to multiple values."
    LetStarValues "let*-values" "((names init) ...) body ..."
        "As let-values, one binding after another."
    Do "do" "((name init [step]) ...) (test result ...) command ..."
        "Runs the commands and steps the variables until test is true."
    Define "define" "name expression) or (define (name parameter ...) body ..."
        "Defines a variable or a procedure."
    DefineValues "define-values" "names expression"
        "Defines variables for multiple values."
    DefineRecordType "define-record-type" "name (constructor field ...) predicate (field accessor [modifier]) ..."
        "Defines a type of record, and its procedures."
    RecordTypeDescriptor "%record-type-descriptor" "name"
        "The descriptor of a type of record."
    RecordConstructorDescriptor "%record-constructor-descriptor" "name"
        "The descriptor of the constructor of a type of record."
    DefineSyntax "define-syntax" "name transformer"
        "Defines a macro."
    DefineMacro "define-macro" "(name parameter ...) body ..."
        "Defines a macro that is not hygienic, whose body computes a form."
    LetSyntax "let-syntax" "((name transformer) ...) body ..."
        "Binds macros."
    LetrecSyntax "letrec-syntax" "((name transformer) ...) body ..."
        "Binds macros that may use one another."
    SyntaxRules "syntax-rules" "[ellipsis] (literal ...) (pattern template) ..."
        "A transformer that rewrites by the first pattern that matches."
    ErMacroTransformer "er-macro-transformer" "procedure"
        "A transformer whose procedure takes the form, rename and compare."
    SplicingLetSyntax "%let-syntax" "((name transformer) ...) form ..."
        "Binds macros for forms that join those around it."
    SplicingLetrecSyntax "%letrec-syntax" "((name transformer) ...) form ..."
        "As let-syntax, with macros that may use one another."
    SyntaxCase "syntax-case" "expression (literal ...) (pattern [fender] expression) ..."
        "Takes a syntax object apart by the first pattern that matches."
    Syntax "syntax" "template"
        "A syntax object, with the pattern variables filled in."
    Quasisyntax "quasisyntax" "template"
        "As syntax, with the parts after #, evaluated."
    Unsyntax "unsyntax" "expression ..."
        "Marks what quasisyntax evaluates."
    UnsyntaxSplicing "unsyntax-splicing" "expression ..."
        "Marks a list that quasisyntax splices in."
    WithSyntax "with-syntax" "((pattern expression) ...) body ..."
        "Binds pattern variables."
    SyntaxParameterize "syntax-parameterize" "((keyword transformer) ...) body ..."
        "Gives macros other meanings within the body."
    Module "%module" "(name ...) form ..."
        "Definitions of which only the listed names are seen outside."
    DefineProperty "%define-property" "name key expression"
        "Attaches a value, under a key, to a name, for macros to look up."
    Program "%program" "form ..."
        "The forms of an R6RS program, which see all their definitions."
    SyntaxError "syntax-error" "message irritant ..."
        "Fails when it is expanded."
    CondExpand "cond-expand" "(requirement form ...) ..."
        "The forms of the first clause whose features or libraries are present."
    Include "include" "file ..."
        "The forms in the files."
    IncludeCi "include-ci" "file ..."
        "The forms in the files, read with their names in lower case."
    Import "import" "import-set ..."
        "Makes the names that libraries export visible."
    DefineLibrary "define-library" "(name ...) declaration ..."
        "Declares a library, whose body runs at its first import."
    Else "else" ""
        "Marks the last clause of cond, case or guard."
    Arrow "=>" ""
        "Passes the value of a clause's test to a procedure."
    Unquote "unquote" "expression"
        "Marks what quasiquote evaluates."
    UnquoteSplicing "unquote-splicing" "expression"
        "Marks a list that quasiquote splices in."
    Ellipsis "..." ""
        "Repeats part of a pattern or a template."
    Underscore "_" ""
        "Matches anything in a pattern."
    Slot "<>" ""
        "Stands for an argument in cut and cute."
    RestSlot "<...>" ""
        "Stands for the remaining arguments in cut and cute."
}

impl Keyword {
    pub(super) fn name(self) -> &'static str {
        Keyword::NAMES[self as usize].trim_start_matches('%')
    }

    /// Whether it comes from `syntax-case`, so that a program in R7RS may use its name for anything.
    pub(super) fn is_borrowed(self) -> bool {
        use Keyword::*;
        matches!(
            self,
            Syntax
                | SyntaxCase
                | SyntaxParameterize
                | WithSyntax
                | Quasisyntax
                | Unsyntax
                | UnsyntaxSplicing
        )
    }

    pub(super) fn binds_macros(self) -> bool {
        self.splices() || matches!(self, Keyword::LetSyntax | Keyword::LetrecSyntax)
    }

    /// Whether it is R6RS's `let-syntax` or `letrec-syntax`, whose forms are never a body.
    pub(super) fn splices(self) -> bool {
        matches!(
            self,
            Keyword::SplicingLetSyntax | Keyword::SplicingLetrecSyntax
        )
    }

    pub(super) fn binds_recursively(self) -> bool {
        matches!(self, Keyword::LetrecSyntax | Keyword::SplicingLetrecSyntax)
    }
}

/// A list that starts with a keyword.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub(super) keyword: Keyword,
    pub(super) form: &'a Syntax,
}

impl<'a> Use<'a> {
    pub(super) fn who(self) -> &'static str {
        self.keyword.name()
    }

    pub(super) fn operands(self) -> Result<&'a [Syntax]> {
        match self.form.items() {
            Some([_, operands @ ..]) => Ok(operands),
            _ => self.malformed(),
        }
    }

    pub(super) fn malformed<T>(self) -> Result<T> {
        let expected = format!("({} {})", self.who(), self.keyword.usage());
        self.form.unexpected(self.who(), &expected)
    }
}
