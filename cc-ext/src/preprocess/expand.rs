//! Macro expansion (C11 6.10.3).
//!
//! A macro's replacement is pushed onto a stack of pending tokens, which is read before the file.
//! The macro is active until a token below its replacement is read; meanwhile its own name is
//! painted and never replaced. That gives the standard's hide sets without storing any.

use std::rc::Rc;

use super::budget::weight;
use super::lexer::Lexer;
use super::literal::escaped;
use super::macros::{Macro, Part, Role};
use super::print::LineStart;
use super::token::{Kind, Marks, Token};
use super::{Fatal, Preprocessor};
use crate::limits;

#[derive(Default)]
pub(super) struct State<'a> {
    /// Tokens to read before the file, the next one last.
    pending: Vec<Token<'a>>,
    /// The active macros, each with the number of pending tokens below its replacement.
    active: Vec<(Rc<Macro<'a>>, usize)>,
    /// How many token lists are being expanded on their own, one inside another.
    depth: usize,
    /// Whether `defined` is an operator.
    pub in_condition: bool,
    /// The start of the latest line of the file.
    pub line_start: LineStart,
}

impl State<'_> {
    /// How many of the pending tokens are from macros, and not from `#embed`.
    pub fn pending_count(&self) -> usize {
        let first = self.active.first();
        first.map_or(0, |(_, below)| self.pending.len().saturating_sub(*below))
    }

    /// Whether the latest token was read from a macro's replacement.
    pub fn is_in_macro(&self) -> bool {
        !self.active.is_empty()
    }

    fn is_outermost(&self) -> bool {
        self.active.is_empty() && self.depth == 0
    }

    /// Whether the next token comes from the file.
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }
}

/// One use of a macro.
struct Call<'a, 'm> {
    name: Token<'a>,
    definition: &'m Macro<'a>,
    arguments: Vec<Vec<Token<'a>>>,
    /// Each argument is expanded when it is first needed, and only once.
    expanded: Vec<Option<Vec<Token<'a>>>>,
    /// Whether the variable arguments were left out, comma and all.
    lacks_rest: bool,
}

/// Whether a replacement has a placemarker at either end. Those of `__VA_OPT__` take part in the
/// pasting around it, in the place of its first and last tokens (C23 6.10.5.1p7).
#[derive(Clone, Copy, Default)]
struct Placemarkers {
    first: bool,
    last: bool,
    last_follows_space: bool,
}

impl<'a> Preprocessor<'a, '_> {
    /// The next token that is not a macro's name.
    pub(super) fn next_expanded(&mut self) -> Result<Token<'a>, Fatal> {
        let (mut follows_space, mut starts_line) = (false, false);
        loop {
            let mut token = self.next_raw();
            if token.starts_line && !token.position.is_expanded() {
                self.expansion.line_start = LineStart::at(token.position);
            } else if starts_line {
                self.expansion.line_start.has_gap |= token.follows_space;
            }
            token.follows_space |= follows_space;
            token.starts_line |= starts_line;
            if token.kind != Kind::Name || token.marks.has(Marks::PAINTED) {
                return Ok(token);
            }
            if self.expansion.in_condition && token.text == "defined" {
                return Ok(self.defined(token));
            }
            let Some(definition) = self.macros.get(token.text) else {
                return Ok(token);
            };
            if definition.is_active.get() {
                token.marks = token.marks.with(Marks::PAINTED, true);
                return Ok(token);
            }
            let definition = Rc::clone(definition);
            if self.expansion.is_outermost() {
                self.begin_use(token.position);
            }
            let held = self.budget.held;
            if let Some(builtin) = definition.builtin {
                token.marks = Marks::default();
                let value = self.builtin(builtin, token);
                self.budget.held = held;
                return value;
            }
            let is_replaced = self.replace(token, definition)?;
            self.budget.held = held;
            if !is_replaced {
                return Ok(token);
            }
            (follows_space, starts_line) = (token.follows_space, token.starts_line);
        }
    }

    /// Expands `tokens` as if nothing followed them.
    pub(super) fn expand_all(&mut self, tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>, Fatal> {
        let Some(last) = tokens.last() else {
            return Ok(Vec::new());
        };
        if self.expansion.is_outermost() {
            self.begin_use(tokens[0].position);
        }
        let held = self.budget.held;
        self.expansion.pending.push(last.replaced(Kind::End, ""));
        self.expansion.pending.extend(tokens.iter().rev());
        self.nested(last, |this| {
            let mut expanded = Vec::with_capacity(tokens.len());
            loop {
                let token = this.next_expanded()?;
                if token.kind == Kind::End {
                    this.budget.held = held;
                    return Ok(expanded);
                }
                // The limits are checked at the next replacement; until then this only moves tokens.
                this.budget.held += weight(&[token]);
                expanded.push(token);
            }
        })
    }

    fn nested<T>(
        &mut self,
        token: &Token,
        body: impl FnOnce(&mut Self) -> Result<T, Fatal>,
    ) -> Result<T, Fatal> {
        if self.expansion.depth == limits::MACRO_ARGUMENT_DEPTH {
            let limit = limits::MACRO_ARGUMENT_DEPTH;
            let message = format!("macro arguments are nested more than {limit} deep");
            return Err(self.fatal(token.position, message));
        }
        self.expansion.depth += 1;
        let result = body(self);
        self.expansion.depth -= 1;
        result
    }

    fn next_raw(&mut self) -> Token<'a> {
        let State {
            pending, active, ..
        } = &mut self.expansion;
        while let Some((finished, _)) = active.pop_if(|(_, below)| pending.len() <= *below) {
            finished.is_active.set(false);
        }
        pending.pop().unwrap_or_else(|| self.lexer().next_token())
    }

    /// Reads the next token if it is `wanted`.
    pub(super) fn next_if(&mut self, wanted: impl Fn(&Token) -> bool) -> Option<Token<'a>> {
        let token = self.next_raw();
        if wanted(&token) {
            return Some(token);
        }
        self.put_back(token);
        None
    }

    pub(super) fn put_back(&mut self, token: Token<'a>) {
        self.expansion.pending.push(token);
    }

    /// Pushes the replacement of a macro, unless it is function-like and no `(` follows.
    fn replace(&mut self, name: Token<'a>, definition: Rc<Macro<'a>>) -> Result<bool, Fatal> {
        let mut call = Call {
            name,
            definition: &definition,
            arguments: Vec::new(),
            expanded: Vec::new(),
            lacks_rest: false,
        };
        if let Some(parameters) = &definition.parameters {
            if self.next_if(|token| token.text == "(").is_none() {
                return Ok(false);
            }
            let most = if definition.is_variadic {
                parameters.len()
            } else {
                usize::MAX
            };
            call.arguments = self.arguments(name, most)?;
            if !self.match_arguments(&mut call, parameters.len()) {
                return Ok(true);
            }
        }
        let (mut replacement, _) = self.substitute(&definition.body, &mut call)?;
        if let Some(first) = replacement.first_mut() {
            first.follows_space = false;
        }
        definition.is_active.set(true);
        self.expansion
            .active
            .push((definition, self.expansion.pending.len()));
        self.expansion.pending.extend(replacement.iter().rev());
        Ok(true)
    }

    /// Reads up to the `)` that ends a use of `name`. The last of `most` arguments keeps its commas.
    pub(super) fn arguments(
        &mut self,
        name: Token<'a>,
        most: usize,
    ) -> Result<Vec<Vec<Token<'a>>>, Fatal> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let mut token = self.next_raw();
            match (token.kind, token.text) {
                (Kind::End, _) => {
                    let message = format!("the arguments of macro '{}' lack ')'", name.text);
                    return Err(self.fatal(name.position, message));
                }
                (Kind::Directive, _) => {
                    self.nested(&token, Self::directive)?;
                    continue;
                }
                (Kind::Name, text) if !self.expansion.active.is_empty() => {
                    let is_painted = token.marks.has(Marks::PAINTED)
                        || self.macros.get(text).is_some_and(|m| m.is_active.get());
                    token.marks = token.marks.with(Marks::PAINTED, is_painted);
                }
                (_, ")") if depth == 0 => break,
                (_, ",") if depth == 0 && arguments.len() + 1 < most => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                (_, "(") => depth += 1,
                (_, ")") => depth -= 1,
                _ => {}
            }
            argument.push(Token {
                starts_line: false,
                ..token
            });
        }
        arguments.push(argument);
        self.hold(arguments.iter().map(Vec::len).sum())?;
        Ok(arguments)
    }

    /// Gives each of `wanted` parameters an argument, or reports that it cannot.
    fn match_arguments(&mut self, call: &mut Call<'a, '_>, wanted: usize) -> bool {
        let is_variadic = call.definition.is_variadic;
        if wanted <= usize::from(is_variadic) && matches!(&call.arguments[..], [a] if a.is_empty())
        {
            call.arguments.clear();
        }
        let given = call.arguments.len();
        call.lacks_rest = is_variadic && given + 1 == wanted;
        if given != wanted && !call.lacks_rest {
            let least = if is_variadic { "at least " } else { "" };
            let (name, wanted) = (call.name.text, wanted - usize::from(is_variadic));
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!(
                "macro '{name}' takes {least}{wanted} argument{plural}, but is given {given}"
            );
            self.diagnostics.error(call.name.position, message);
            self.diagnostics
                .note(call.definition.position, "it is defined here");
            return false;
        }
        call.arguments.resize(wanted, Vec::new());
        call.expanded.resize(wanted, None);
        true
    }

    /// The replacement for `parts`, with `#` and `##` carried out.
    fn substitute(
        &mut self,
        parts: &[Part<'a>],
        call: &mut Call<'a, '_>,
    ) -> Result<(Vec<Token<'a>>, Placemarkers), Fatal> {
        let mut out: Vec<Token> = Vec::with_capacity(parts.len());
        let mut left: Option<&Part> = None;
        // Where the operands that are being pasted together start in `out`.
        let mut chain_start = 0;
        let mut follows_space = false;
        let mut starts_empty = None;
        for part in parts {
            let start = out.len();
            let inner = self.operand(part, left.is_some() || part.pastes, call, &mut out)?;
            self.hold(weight(&out[start..]).max(1))?;
            if left.is_none() {
                chain_start = start;
                follows_space |= part.token.follows_space;
            }
            let is_rest = call.definition.is_variadic
                && matches!(part.role, Role::Parameter(index) if index + 1 == call.arguments.len());
            if is_rest && left.is_some_and(|left| left.token.text == ",") {
                // GNU's `, ## __VA_ARGS__` pastes nothing, and drops a comma that nothing follows.
                if call.lacks_rest && !part.is_stringified {
                    out.pop();
                }
            } else if let Some(first) = out.get_mut(start) {
                first.follows_space =
                    std::mem::take(&mut follows_space) || inner.first && first.follows_space;
                if start > chain_start && !inner.first && self.paste(&mut out[start - 1..=start])? {
                    out.remove(start);
                }
            }
            if inner.last && out.len() > start {
                (chain_start, follows_space) = (out.len(), inner.last_follows_space);
            }
            if !part.pastes {
                starts_empty.get_or_insert(out.is_empty());
            }
            left = part.pastes.then_some(part);
        }
        let placemarkers = Placemarkers {
            first: starts_empty == Some(true),
            last: chain_start == out.len(),
            last_follows_space: follows_space,
        };
        Ok((out, placemarkers))
    }

    fn operand(
        &mut self,
        part: &Part<'a>,
        is_pasted: bool,
        call: &mut Call<'a, '_>,
        out: &mut Vec<Token<'a>>,
    ) -> Result<Placemarkers, Fatal> {
        let (start, mut placemarkers) = (out.len(), Placemarkers::default());
        match &part.role {
            Role::Verbatim => out.push(self.copied(part.token, call)),
            &Role::Parameter(index) if is_pasted || part.is_stringified => {
                out.extend(&call.arguments[index]);
            }
            &Role::Parameter(index) => out.extend(self.expanded_argument(call, index)?),
            Role::Optional(parts) => {
                if !self
                    .expanded_argument(call, call.arguments.len() - 1)?
                    .is_empty()
                {
                    let (tokens, edges) = self.substitute(parts, call)?;
                    out.extend(tokens);
                    placemarkers = edges;
                }
            }
        }
        if part.is_stringified {
            let text = self.spelled(&stringified(&out[start..]))?;
            out.truncate(start);
            out.push(self.copied(part.token.replaced(Kind::String, text), call));
            return Ok(Placemarkers::default());
        }
        Ok(placemarkers)
    }

    fn copied(&mut self, token: Token<'a>, call: &Call) -> Token<'a> {
        let position = self
            .diagnostics
            .sources
            .add_expansion(token.position, call.name.position);
        Token { position, ..token }
    }

    fn expanded_argument<'c>(
        &mut self,
        call: &'c mut Call<'a, '_>,
        index: usize,
    ) -> Result<&'c [Token<'a>], Fatal> {
        if call.expanded[index].is_none() {
            // Only what comes out of the whole expansion can be the operator `defined`.
            let in_condition = std::mem::take(&mut self.expansion.in_condition);
            let expanded = self.expand_all(&call.arguments[index])?;
            self.budget.held += expanded.len();
            call.expanded[index] = Some(expanded);
            self.expansion.in_condition = in_condition;
        }
        Ok(call.expanded[index].as_deref().unwrap_or_default())
    }

    /// Puts the pasting of a pair of tokens in the place of the first, if it is a valid token.
    fn paste(&mut self, pair: &mut [Token<'a>]) -> Result<bool, Fatal> {
        let (left, right) = (pair[0].text, pair[1].text);
        let text = self.spelled(&[left, right].concat())?;
        match Lexer::fragment(text)
            .in_dialect(self.options)
            .next_in_line()
        {
            Some(pasted) if pasted.text.len() == text.len() => {
                pair[0] = pair[0].replaced(pasted.kind, text);
                Ok(true)
            }
            _ => {
                let message = format!("pasting '{left}' and '{right}' does not give a valid token");
                self.diagnostics.error(pair[0].position, message);
                Ok(false)
            }
        }
    }
}

/// The string literal that `#` makes of `tokens` (C11 6.10.3.2).
fn stringified(tokens: &[Token]) -> String {
    let mut text = String::from('"');
    for (index, token) in tokens.iter().enumerate() {
        if token.follows_space && index > 0 {
            text.push(' ');
        }
        match token.kind {
            Kind::String | Kind::Character => text.push_str(&escaped(token.text)),
            _ => text.push_str(token.text),
        }
    }
    // A last, lone backslash would escape the closing quote.
    if (text.len() - text.trim_end_matches('\\').len()) % 2 == 1 {
        text.pop();
    }
    text + "\""
}
