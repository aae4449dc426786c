//! Closure types and calls.
//!
//! A closure of type `R mclosure (A)` becomes a pair whose first member has type `R (*)(void *, A)`,
//! and a pointer to the closure becomes a pointer to that member. The pointer so keeps its whole
//! signature, and a declarator needs only one more `*` and one more parameter.

use rustc_hash::FxHashSet;

use super::text::{At, Part, Section, Span};
use super::{Translator, print};
use crate::check::{Binding, CallMark, Mark};
use crate::diagnostics::Position;
use crate::typed::{Definition, GlobalId};
use crate::types::Type;

impl Translator<'_> {
    /// The words are keywords exactly where the parser was not given them.
    pub(super) fn drop_closure_keywords(&mut self, parsed: impl Iterator<Item = Position>) {
        let parsed: FxHashSet<At> = parsed
            .filter_map(|position| self.numbers.get(&position).copied())
            .collect();
        for at in 0..self.text.tokens.len() {
            let is_period = self.text.word(at) == "." && self.text.word(at + 1) == "(";
            if is_period
                || matches!(self.text.word(at), "mclosure" | "lightweight") && !parsed.contains(&at)
            {
                self.text.replace(at, "");
            }
        }
    }

    pub(super) fn all_marks(&self) -> Vec<(At, Mark)> {
        self.marks_in(Span {
            start: 0,
            end: self.text.tokens.len(),
        })
    }

    pub(super) fn rewrite_closure_types(&mut self) {
        let marks = self.all_marks();
        let named_lists: FxHashSet<At> = marks
            .iter()
            .filter_map(|&(at, _)| self.list_of(at))
            .collect();
        for (at, mark) in marks {
            match mark {
                Mark::ClosureTypeOf => self.text.append(at + 1, "*"),
                Mark::ClosureOperator => self.text.replace(at, ""),
                Mark::ClosureParameter
                    if self
                        .marks_at(at)
                        .iter()
                        .any(|it| matches!(it, Mark::Declares(_))) =>
                {
                    self.point_to_name(at)
                }
                Mark::ClosureParameter => self.text.append(at, " *"),
                Mark::ClosureList if !named_lists.contains(&at) => {
                    self.add_chain_parameter(at, None);
                    let previous = at
                        - 1
                        - usize::from(matches!(
                            self.text.word_before(at),
                            "." | "mclosure" | "lightweight"
                        ));
                    match self.text.word(previous) {
                        ")" => self.text.append(self.text.partner(previous), "*"),
                        _ => self.text.prepend(at, "(**)"),
                    }
                }
                Mark::Declares(binding) => self.rewrite_declaration(at, binding),
                _ => {}
            }
        }
    }

    fn point_to_name(&mut self, name: At) {
        self.text.prepend(name, "(*");
        self.text.append(name, ")");
    }

    fn rewrite_declaration(&mut self, name: At, binding: Binding) {
        let is_closure_list = |list: &At| {
            self.marks_at(*list)
                .iter()
                .any(|it| matches!(it, Mark::ClosureList))
        };
        match (binding, self.list_of(name).filter(is_closure_list)) {
            (Binding::Nested(_), _) => {}
            (Binding::Global(global), Some(list)) => {
                let is_definition = matches!(self.unit[global].definition,
                    Definition::Function(function) | Definition::InlineOnly(function) if self.definitions[&function].name == name);
                let chain = is_definition.then(|| self.helper("chain"));
                self.add_chain_parameter(list, chain.as_deref());
                if let Some(chain) = chain {
                    self.name_unused_chain(list, &chain);
                }
            }
            (Binding::Global(global), None) if self.unit.types.is_closure(self.unit[global].ty) => {
                self.refuse(
                    name,
                    "a closure is declared by a typedef name; write its parameter list",
                );
            }
            (_, Some(list)) => {
                self.point_to_name(name);
                self.add_chain_parameter(list, None);
            }
            _ => {}
        }
    }

    /// Keeps the other compiler from warning that the function defined with `list` ignores its chain.
    pub(super) fn name_unused_chain(&mut self, list: At, chain: &str) {
        if let Some(function) = self.function_at(list) {
            self.text
                .open_block_with(self.definitions[&function].body, &format!("(void){chain};"));
        }
    }

    /// Makes the chain the first parameter of a list. It has a name only in a definition.
    pub(super) fn add_chain_parameter(&mut self, list: At, name: Option<&str>) {
        let close = self.text.partner(list);
        let parameter = format!("void *{}", name.unwrap_or(""));
        let is_old_style = name.is_some_and(|_| {
            let declared_here = |at| {
                self.marks_at(at)
                    .iter()
                    .any(|it| matches!(it, Mark::Uses(_)))
            };
            matches!(self.text.word(list + 2), "," | ")")
                && self.text.word(list + 1) != "void"
                && !declared_here(list + 1)
        });
        match name {
            None if close == list + 1 => {}
            _ if close == list + 1 => self.text.append(list, &parameter),
            _ if close == list + 2 && self.text.word(list + 1) == "void" => {
                self.text.replace(list + 1, parameter)
            }
            Some(name) if is_old_style => {
                self.text.append(list, &format!("{name}, "));
                self.text.append(close, &format!(" {parameter};"));
            }
            _ => self.text.append(list, &format!("{parameter}, ")),
        }
    }

    /// The declaration of a pair named `name` for a closure of type `ty`.
    pub(super) fn pair_declaration(&mut self, ty: Type, name: &str, at: At) -> String {
        format!(
            "struct {{ {}; void *chain; }} {name}",
            self.spell(ty, "code", at)
        )
    }

    /// A pointer to the pair of a file-scope closure, which is made ahead of its first use.
    pub(super) fn static_closure(&mut self, global: GlobalId, at: At) -> String {
        if !self.hoisted.pairs.contains_key(&global) {
            let (function, ty) = (self.unit[global].name.clone(), self.unit[global].ty);
            let name = self.text.fresh_name(&format!("{function}_closure"));
            self.declare_ahead(global, at);
            let pair = format!(
                "static {} = {{{function}, 0}};",
                self.pair_declaration(ty, &name, at)
            );
            self.add_ahead(at, Section::Pairs, at, Part::New(pair));
            self.hoisted.pairs.insert(global, name);
        }
        format!("(&{}.code)", self.hoisted.pairs[&global])
    }

    /// The callee of the call that ends at `close`.
    pub(super) fn callee_of(&self, close: At, call: &CallMark) -> Span {
        let (open, mut start) = (self.text.partner(close), self.at(call.start));
        while self.text.parent(start) != self.text.parent(open) {
            start = self
                .text
                .parent(start)
                .expect("the callee is beside its arguments");
        }
        Span {
            start,
            end: open - 1,
        }
    }

    /// Inner calls end first, so a callee's own text is final by the time that it is copied.
    pub(super) fn rewrite_calls(&mut self) {
        for (close, mark) in self.all_marks() {
            let Mark::Call(call) = mark else { continue };
            let callee = self.callee_of(close, &call);
            let (code, chain) = match call.direct {
                Some(Binding::Nested(function)) => self.nested_call(function, callee.start),
                Some(Binding::Global(global)) => {
                    (self.unit[global].name.clone(), Some("0".to_owned()))
                }
                _ => self.indirect_call(callee, close, &call),
            };
            self.text.cut(callee, code);
            if let Some(chain) = chain {
                let separator = if close == callee.end + 2 { "" } else { ", " };
                self.text
                    .append(callee.end + 1, &format!("{chain}{separator}"));
            }
        }
    }

    /// The code and the chain of a call through a pointer, which is computed only once.
    fn indirect_call(
        &mut self,
        callee: Span,
        close: At,
        call: &CallMark,
    ) -> (String, Option<String>) {
        let (pointer, chain_of) = (
            print::excerpt(&self.text, callee),
            self.helper("CLOSURE_CHAIN"),
        );
        let is_constant = callee.start == callee.end
            && self.marks_at(callee.start).iter().any(
                |it| matches!(*it, Mark::Uses(Binding::Local(local)) if self.is_constant(local)),
            );
        let is_repeatable = is_constant || !call.callee_has_effects && !call.arguments_have_effects;
        let body = self
            .function_at(close)
            .map(|function| self.definitions[&function].body)
            .filter(|&body| body < close);
        let Some(body) = body.filter(|_| !is_repeatable) else {
            return (
                format!("(*{pointer})"),
                Some(format!("{chain_of}({pointer})")),
            );
        };
        let name = self
            .text
            .fresh_name_within("callee", self.function_at(close));
        let declaration = self.spell(call.callee, &name, close);
        self.text.open_block_with(body, &format!("{declaration};"));
        let keyword = (0..callee.start).rfind(|&at| self.text.word(at) != "(");
        let chain = Some(format!("{chain_of}({name})"));
        match keyword.and_then(|at| self.tail_calls.get(&at)).copied() {
            Some(attribute)
                if self
                    .text
                    .siblings_from(close)
                    .nth(1)
                    .is_none_or(|next| self.text.word(next) == ";") =>
            {
                self.text
                    .prepend(attribute, &format!("{{ {name} = {pointer}; "));
                self.text.append(self.text.statement_end(attribute), " }");
                (format!("(*{name})"), chain)
            }
            _ => {
                self.text.append(close, ")");
                (format!("({name} = {pointer}, (*{name})"), chain)
            }
        }
    }
}
