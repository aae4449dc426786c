//! The lines that start with `#`, and the skipping of conditional groups (C11 6.10).

use std::rc::Rc;

use super::budget::weight;
use super::lexer::Lexer;
use super::literal::unescaped;
use super::macros::Macro;
use super::token::{Kind, Token, spell};
use super::{Fatal, Preprocessor, condition};
use crate::diagnostics::Position;

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional<'a> {
    pub directive: Token<'a>,
    has_taken_group: bool,
    has_else: bool,
    /// The macro of an `#ifndef` that starts its file, and so may be an include guard.
    guard: Option<&'a str>,
}

impl<'a> Preprocessor<'a, '_> {
    /// Carries out the directive whose `#` was just read.
    pub(super) fn directive(&mut self) -> Result<(), Fatal> {
        let Some(name) = self.lexer().next_in_line() else {
            return Ok(());
        };
        if matches!(name.text, "include" | "include_next" | "import") {
            return self.include(name);
        }
        if name.text == "embed" {
            return self.embed(name);
        }
        let mut line = self.lexer().rest_of_line();
        match name.text {
            "define" => {
                self.heed_for_fortification(&mut line)?;
                self.define(name, line);
            }
            "undef" => self.undefine(name, &line),
            "if" | "ifdef" | "ifndef" => self.open_conditional(name, &line)?,
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if !self.next_group(name, &line)? {
                    self.skip_groups()?;
                }
            }
            "line" => {
                let line = self.expand_all(&line)?;
                self.keep(weight(&line))?;
                self.renumber(name, &line);
            }
            _ if name.kind == Kind::Number => {
                line.insert(0, name);
                self.renumber(name, &line);
            }
            "error" => self
                .diagnostics
                .error(name.position, format!("#error {}", spell(&line))),
            "warning" => {
                let message = format!("#warning {}", spell(&line));
                self.diagnostics.warning(name.position, "cpp", message);
            }
            "pragma" => self.pragma(name, &line),
            "ident" | "sccs" => {}
            other => self
                .diagnostics
                .error(name.position, format!("unknown directive '#{other}'")),
        }
        Ok(())
    }

    fn macro_name(&mut self, directive: Token, line: &[Token<'a>]) -> Option<Token<'a>> {
        let name = line
            .first()
            .filter(|name| name.kind == Kind::Name && name.text != "defined");
        if name.is_none() {
            let message = format!("expected a macro name after '#{}'", directive.text);
            self.diagnostics
                .error(line.first().unwrap_or(&directive).position, message);
        }
        name.copied()
    }

    fn define(&mut self, directive: Token, mut line: Vec<Token<'a>>) {
        let Some(name) = self.macro_name(directive, &line) else {
            return;
        };
        line.remove(0);
        let definition = match Macro::parse(name, line) {
            Ok(definition) => Rc::new(definition),
            Err((position, message)) => return self.diagnostics.error(position, message),
        };
        self.echo(name, || {
            format!("#define {}{}", name.text, definition.spelling())
        });
        if let Some(old) = self.macros.insert(name.text, Rc::clone(&definition))
            && old.spelling() != definition.spelling()
        {
            let message = format!("'{}' is redefined", name.text);
            self.diagnostics
                .warning(name.position, "macro-redefined", message);
            self.diagnostics
                .note(old.position, "the previous definition is here");
        }
    }

    fn undefine(&mut self, directive: Token, line: &[Token<'a>]) {
        let Some(name) = self.macro_name(directive, line) else {
            return;
        };
        self.echo(name, || format!("#undef {}", name.text));
        if let Some(definition) = self.macros.remove(name.text)
            && !self.diagnostics.sources.in_system_header(name.position)
        {
            self.undefined.entry(name.text).or_insert(definition);
        }
    }

    /// Puts a directive about the macro `name` in the output, if `-dD` asks for that.
    fn echo(&mut self, name: Token, line: impl FnOnce() -> String) {
        if self.options.prints_definitions {
            let text = self.arena.alloc_str(&line());
            self.output
                .push(Token::new(Kind::Directive, text, name.position));
        }
    }

    fn open_conditional(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Result<(), Fatal> {
        let may_guard = directive.text == "ifndef" && self.file().starts_with(directive);
        let guard = line.first().filter(|_| may_guard).map(|name| name.text);
        let has_taken_group = self.test(directive, line)?;
        self.conditionals.push(Conditional {
            directive,
            has_taken_group,
            has_else: false,
            guard,
        });
        if has_taken_group {
            Ok(())
        } else {
            self.skip_groups()
        }
    }

    /// Handles an `#elif`, `#else` or `#endif`, and says whether the lines after it are wanted.
    fn next_group(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Result<bool, Fatal> {
        let is_open = self.conditionals.len() > self.file().outer_conditionals;
        let Some(mut conditional) = self.conditionals.pop_if(|_| is_open) else {
            let message = format!("'#{}' without '#if'", directive.text);
            self.diagnostics.error(directive.position, message);
            return Ok(true);
        };
        if directive.text == "endif" {
            if conditional.guard.is_some() && self.lexer().clone().next_token().kind == Kind::End {
                self.file().source.guard.set(conditional.guard);
            }
            return Ok(true);
        }
        if conditional.has_else {
            let message = format!("'#{}' after '#else'", directive.text);
            self.diagnostics.error(directive.position, message);
        }
        let is_taken = !conditional.has_taken_group && self.test(directive, line)?;
        conditional.has_taken_group |= is_taken;
        conditional.has_else |= directive.text == "else";
        conditional.guard = None;
        self.conditionals.push(conditional);
        Ok(is_taken)
    }

    fn test(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Result<bool, Fatal> {
        if directive.text == "else" {
            return Ok(true);
        }
        if directive.text.ends_with("def") {
            let name = self.macro_name(directive, line);
            let is_defined = name.is_some_and(|name| self.macros.contains_key(name.text));
            return Ok(is_defined != directive.text.ends_with("ndef"));
        }
        Ok(self
            .value_of(directive, line)?
            .is_some_and(|value| value != 0))
    }

    /// Expands and evaluates a constant expression. A malformed one is reported, and has no value.
    pub(super) fn value_of(
        &mut self,
        directive: Token<'a>,
        line: &[Token<'a>],
    ) -> Result<Option<i128>, Fatal> {
        let errors = self.diagnostics.error_count();
        let outer = std::mem::replace(&mut self.expansion.in_condition, true);
        let line = self.expand_all(line)?;
        self.expansion.in_condition = outer;
        if self.diagnostics.error_count() > errors {
            return Ok(None);
        }
        Ok(condition::evaluate(
            directive,
            &line,
            self.options,
            self.diagnostics,
        ))
    }

    /// Skips to the next wanted group of the innermost conditional, or past its end.
    fn skip_groups(&mut self) -> Result<(), Fatal> {
        let mut depth = 0;
        loop {
            match self.lexer().next_token().kind {
                Kind::End => return Ok(()),
                Kind::Directive => {}
                _ => continue,
            }
            let Some(name) = self.lexer().next_in_line() else {
                continue;
            };
            match name.text {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    let line = self.lexer().rest_of_line();
                    if self.next_group(name, &line)? {
                        return Ok(());
                    }
                }
                _ => {}
            }
        }
    }

    /// `#line 7 "file"`, or the line marker `# 7 "file" 3` that preprocessors write.
    fn renumber(&mut self, directive: Token, line: &[Token]) {
        let number = line
            .first()
            .and_then(|number| number.text.replace('\'', "").parse().ok());
        let end = self.lexer().position();
        let sources = &self.diagnostics.sources;
        let name = match line.get(1) {
            Some(name) => (name.kind == Kind::String).then(|| unescaped(name.text)),
            None => sources.location(end).map(|here| here.file.to_owned()),
        };
        let is_system = match directive.kind {
            Kind::Number => line.iter().skip(2).any(|flag| flag.text == "3"),
            _ => sources.in_system_header(end),
        };
        if let (Some(number), Some(name)) = (number, name) {
            self.diagnostics
                .sources
                .renumber(end, number, name, is_system);
        } else {
            let message = "expected a line number, and perhaps a file name in quotes";
            self.diagnostics.error(directive.position, message);
        }
    }

    /// `_Pragma("...")`, whose name was just read.
    pub(super) fn pragma_operator(&mut self, operator: Token<'a>) -> Result<(), Fatal> {
        let mut operand = "\"\"";
        for wanted in [Some("("), None, Some(")")] {
            let token = self.next_expanded()?;
            if wanted.is_none() && token.kind == Kind::String {
                if self.expansion.is_in_macro() {
                    // The text is kept twice: unescaped, and as the pragma.
                    self.keep(token.text.len() / 2)?;
                }
                operand = token.text;
            } else if wanted != Some(token.text) {
                let message = "'_Pragma' takes a string in parentheses";
                self.diagnostics.error(operator.position, message);
                self.put_back(token);
                return Ok(());
            }
        }
        let line = Lexer::fragment(self.arena.alloc_str(&unescaped(operand))).rest_of_line();
        self.pragma(operator, &line);
        Ok(())
    }

    /// Carries out a pragma that concerns the preprocessor, and passes any other on.
    fn pragma(&mut self, directive: Token<'a>, line: &[Token<'a>]) {
        let at = directive.position;
        let is_plain_string = |it: &Token| it.kind == Kind::String && it.text.starts_with('"');
        match line.iter().map(|token| token.text).collect::<Vec<_>>()[..] {
            ["once"] => self.include_only_once(),
            ["push_macro", "(", name, ")"] => {
                let name = name.trim_matches('"');
                self.saved_macros
                    .entry(name)
                    .or_default()
                    .push(self.macros.get(name).cloned());
            }
            ["pop_macro", "(", name, ")"] => {
                let name = name.trim_matches('"');
                match self.saved_macros.get_mut(name).and_then(Vec::pop) {
                    Some(Some(saved)) => drop(self.macros.insert(name, saved)),
                    Some(None) => drop(self.macros.remove(name)),
                    None => {}
                }
            }
            ["GCC", "system_header"] => {
                let sources = &mut self.diagnostics.sources;
                if let Some(here) = sources.location(at).filter(|_| self.files.len() > 1) {
                    sources.renumber(at, here.line.saturating_add(1), here.file.to_owned(), true);
                }
            }
            ["GCC", "error", text, ..] => self.diagnostics.error(at, text.trim_matches('"')),
            ["GCC", "warning", text, ..] => {
                self.diagnostics.warning(at, "cpp", text.trim_matches('"'))
            }
            ["GCC", "diagnostic", action, ref strings @ ..]
                if strings.len() > 1 && line[3..].iter().all(is_plain_string) =>
            {
                let flag: String = strings.iter().map(|it| &it[1..it.len() - 1]).collect();
                self.pass_on(&format!("GCC diagnostic {action} \"{flag}\""), at);
            }
            _ => self.pass_on(&spell(line), at),
        }
    }

    fn pass_on(&mut self, pragma: &str, at: Position) {
        let text = self.arena.alloc_str(pragma);
        self.output.push(Token::new(Kind::Pragma, text, at));
    }
}
