//! From the usual string syntax, as `regex-syntax` parses it, to an SRE.

use regex_syntax::ast::{self, Ast, ClassSet, ClassSetItem, Flag, Span};

use crate::heap::{Error, Heap, Result, Value};
use crate::regex::MAX_SIZE;
use crate::regex::classes::{self, Set};

/// It leaves room, within the limit on SREs, for the forms that each level turns into.
const MAX_NESTING: u32 = 80;

pub(super) fn translate(heap: &Heap, text: &str) -> Result {
    if text.len() > MAX_SIZE {
        return Err(Error::new("the pattern is too large", &[]));
    }
    let mut translator = Translator {
        heap,
        text,
        modes: Modes::default(),
        ranges: 0,
    };
    let mut parser = ast::parse::ParserBuilder::new();
    let tree = parser.nest_limit(MAX_NESTING).build().parse(text);
    let tree = tree.map_err(|error| translator.fault(error.kind(), error.span()))?;
    translator.pattern(&tree)
}

/// The flags, which hold to the end of their group.
#[derive(Clone, Copy, Default)]
struct Modes {
    ignores_case: bool,
    has_lines: bool,
    dot_is_any: bool,
    dot_avoids_return: bool,
    swaps_greed: bool,
    is_ascii: bool,
}

impl Modes {
    fn set(&mut self, flags: &ast::Flags) {
        let state = |flag, old| flags.flag_state(flag).unwrap_or(old);
        *self = Modes {
            ignores_case: state(Flag::CaseInsensitive, self.ignores_case),
            has_lines: state(Flag::MultiLine, self.has_lines),
            dot_is_any: state(Flag::DotMatchesNewLine, self.dot_is_any),
            dot_avoids_return: state(Flag::CRLF, self.dot_avoids_return),
            swaps_greed: state(Flag::SwapGreed, self.swaps_greed),
            is_ascii: !state(Flag::Unicode, !self.is_ascii),
        };
    }
}

struct Translator<'a> {
    heap: &'a Heap,
    text: &'a str,
    modes: Modes,
    /// How many have been written out.
    ranges: usize,
}

impl Translator<'_> {
    fn fault(&self, what: impl std::fmt::Display, span: &Span) -> Error {
        let index = self.text[..span.start.offset].chars().count();
        let message = format!("{what}, at index {index} of");
        Error::new(message, &[self.heap.string(self.text)])
    }

    fn form(&self, operator: &str, operands: &[Value]) -> Value {
        (self.heap).cons(self.heap.symbol(operator), self.heap.list(operands))
    }

    fn under(&self, is_wanted: bool, operator: &str, sre: Value) -> Value {
        match is_wanted {
            true => self.form(operator, &[sre]),
            false => sre,
        }
    }

    fn cased(&self, sre: Value) -> Value {
        self.under(self.modes.ignores_case, "w/nocase", sre)
    }

    fn narrowed(&self, sre: Value) -> Value {
        self.under(self.modes.is_ascii, "w/ascii", sre)
    }

    fn patterns(&mut self, operator: &str, trees: &[Ast]) -> Result {
        let sres: Result<Vec<_>> = trees.iter().map(|tree| self.pattern(tree)).collect();
        Ok(self.form(operator, &sres?))
    }

    fn pattern(&mut self, tree: &Ast) -> Result {
        let heap = self.heap;
        Ok(match tree {
            Ast::Empty(_) => self.form(":", &[]),
            Ast::Flags(flags) => {
                self.modes.set(&flags.flags);
                self.form(":", &[])
            }
            Ast::Literal(literal) => self.cased(literal.c.into()),
            Ast::Dot(_) if self.modes.dot_is_any => heap.symbol("any"),
            Ast::Dot(_) if self.modes.dot_avoids_return => heap.symbol("nonl"),
            Ast::Dot(_) => self.form("~", &['\n'.into()]),
            Ast::Assertion(assertion) => self.assertion(assertion)?,
            Ast::ClassUnicode(class) => {
                let sre = self.property(class)?;
                self.cased(sre)
            }
            Ast::ClassPerl(class) => self.shorthand(class)?,
            Ast::ClassBracketed(class) => {
                let sre = self.bracketed(class)?;
                self.cased(sre)
            }
            Ast::Repetition(repetition) => self.repetition(repetition)?,
            Ast::Group(group) => self.group(group)?,
            Ast::Alternation(choices) => self.patterns("or", &choices.asts)?,
            Ast::Concat(parts) => self.patterns(":", &parts.asts)?,
        })
    }

    fn assertion(&self, assertion: &ast::Assertion) -> Result {
        use ast::AssertionKind::*;
        let name = |name| self.heap.symbol(name);
        Ok(match assertion.kind {
            StartLine if self.modes.has_lines => name("bol"),
            EndLine if self.modes.has_lines => name("eol"),
            StartLine | StartText => name("bos"),
            EndLine | EndText => name("eos"),
            WordBoundary => self.narrowed(self.form("or", &[name("bow"), name("eow")])),
            NotWordBoundary => self.narrowed(name("nwb")),
            WordBoundaryStart | WordBoundaryStartAngle => self.narrowed(name("bow")),
            WordBoundaryEnd | WordBoundaryEndAngle => self.narrowed(name("eow")),
            WordBoundaryStartHalf | WordBoundaryEndHalf => {
                return Err(self.fault("half boundaries are not supported", &assertion.span));
            }
        })
    }

    fn repetition(&mut self, repetition: &ast::Repetition) -> Result {
        use ast::{RepetitionKind::*, RepetitionRange::*};
        let (min, max) = match repetition.op.kind {
            ZeroOrOne => (0, Some(1)),
            ZeroOrMore => (0, None),
            OneOrMore => (1, None),
            Range(Exactly(count)) => (count, Some(count)),
            Range(AtLeast(min)) => (min, None),
            Range(Bounded(min, max)) => (min, Some(max)),
        };
        // Elsewhere `a++` is possessive, which would not mean the same here.
        if let Ast::Repetition(_) = *repetition.ast {
            let what = "possessive or doubled repetition is not supported";
            return Err(self.fault(what, &repetition.op.span));
        }
        let body = self.pattern(&repetition.ast)?;
        let count = |count: u32| Value::fixnum(count.into());
        Ok(match (repetition.greedy != self.modes.swaps_greed, max) {
            (true, None) => self.form(">=", &[count(min), body]),
            (true, Some(max)) => self.form("**", &[count(min), count(max), body]),
            (false, _) => self.form("**?", &[count(min), max.map_or(Value::FALSE, count), body]),
        })
    }

    fn group(&mut self, group: &ast::Group) -> Result {
        let outer = self.modes;
        group.flags().inspect(|flags| self.modes.set(flags));
        let body = self.pattern(&group.ast)?;
        self.modes = outer;
        Ok(match &group.kind {
            ast::GroupKind::CaptureIndex(_) => self.form("$", &[body]),
            ast::GroupKind::CaptureName { name, .. } => {
                self.form("->", &[self.heap.symbol(&name.name), body])
            }
            ast::GroupKind::NonCapturing(_) => body,
        })
    }

    fn listed(&mut self, set: &Set) -> Result {
        self.ranges += set.ranges().len();
        if self.ranges > MAX_SIZE {
            return Err(Error::new("the pattern is too large", &[]));
        }
        let ends = Vec::from_iter(set.iter().flat_map(|range| [range.start(), range.end()]));
        Ok(self.form("/", &[self.heap.string_from_chars(&ends)]))
    }

    fn property(&mut self, class: &ast::ClassUnicode) -> Result {
        use ast::ClassUnicodeKind::*;
        let set = match &class.kind {
            OneLetter(letter) => classes::of_property(None, &letter.to_string()),
            Named(name) => classes::of_property(None, name),
            NamedValue { name, value, .. } => classes::of_property(Some(name), value),
        };
        let set = set.ok_or_else(|| self.fault("unknown Unicode property", &class.span))?;
        let sre = self.listed(&set)?;
        Ok(self.under(class.is_negated(), "~", sre))
    }

    fn shorthand(&mut self, class: &ast::ClassPerl) -> Result {
        let sre = match class.kind {
            ast::ClassPerlKind::Digit => self.narrowed(self.heap.symbol("numeric")),
            ast::ClassPerlKind::Space if self.modes.is_ascii => self.ranges("\t\r  "),
            ast::ClassPerlKind::Space => self.heap.symbol("whitespace"),
            ast::ClassPerlKind::Word if self.modes.is_ascii => self.ranges("09AZ__az"),
            ast::ClassPerlKind::Word => self.listed(&classes::word())?,
        };
        Ok(self.under(class.negated, "~", sre))
    }

    fn ranges(&self, ends: &str) -> Value {
        self.form("/", &[self.heap.string(ends)])
    }

    fn bracketed(&mut self, class: &ast::ClassBracketed) -> Result {
        let sre = self.set(&class.kind)?;
        Ok(self.under(class.negated, "~", sre))
    }

    fn set(&mut self, set: &ClassSet) -> Result {
        use ast::ClassSetBinaryOpKind::*;
        let operation = match set {
            ClassSet::Item(item) => return self.item(item),
            ClassSet::BinaryOp(operation) => operation,
        };
        let both = [self.set(&operation.lhs)?, self.set(&operation.rhs)?];
        Ok(match operation.kind {
            Intersection => self.form("and", &both),
            Difference => self.form("-", &both),
            // An SRE for it has each operand twice, so a chain of them would double at each step.
            SymmetricDifference => {
                let [left, right] = both.map(|sre| super::sre::set(self.heap, self.cased(sre)));
                let mut set = left?;
                set.symmetric_difference(&right?);
                self.listed(&set)?
            }
        })
    }

    fn item(&mut self, item: &ClassSetItem) -> Result {
        Ok(match item {
            ClassSetItem::Empty(_) => self.form("or", &[]),
            ClassSetItem::Literal(literal) => literal.c.into(),
            ClassSetItem::Range(range) => {
                self.form("/", &[range.start.c.into(), range.end.c.into()])
            }
            ClassSetItem::Ascii(class) => {
                self.under(class.negated, "~", self.ranges(posix_ranges(&class.kind)))
            }
            ClassSetItem::Unicode(class) => self.property(class)?,
            ClassSetItem::Perl(class) => self.shorthand(class)?,
            ClassSetItem::Bracketed(class) => self.bracketed(class)?,
            ClassSetItem::Union(union) => {
                let sres: Result<Vec<_>> = union.items.iter().map(|item| self.item(item)).collect();
                self.form("or", &sres?)
            }
        })
    }
}

/// The ends of the ranges of a class such as `[:alpha:]`.
fn posix_ranges(class: &ast::ClassAsciiKind) -> &'static str {
    use ast::ClassAsciiKind::*;
    match class {
        Alnum => "09AZaz",
        Alpha => "AZaz",
        Ascii => "\0\x7f",
        Blank => "\t\t  ",
        Cntrl => "\0\x1f\x7f\x7f",
        Digit => "09",
        Graph => "!~",
        Lower => "az",
        Print => " ~",
        Punct => "!/:@[`{~",
        Space => "\t\r  ",
        Upper => "AZ",
        Word => "09AZ__az",
        Xdigit => "09AFaf",
    }
}
