//! Nested functions become static functions ahead of the one that held them, and each mention of
//! something outside them is redirected through their chain.

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{At, Part, Section, Span};
use super::{Definition, Translator};
use crate::check::{Binding, Mark};
use crate::typed::{ExprKind, FunctionId, LabelId, Node, StmtKind};

impl Translator<'_> {
    fn nested_functions(&self) -> Vec<FunctionId> {
        let all = (0..self.unit.functions.len() as u32).map(FunctionId);
        all.filter(|&function| self.unit[function].parent().is_some())
            .collect()
    }

    /// The `goto`s, `break`s and `continue`s of a function, and the labels they go to.
    pub(super) fn jumps_of(&self, function: FunctionId) -> Vec<(At, LabelId)> {
        let mut jumps = Vec::new();
        self.unit[function].body.walk(&mut |node| {
            let Node::Stmt(stmt) = node else { return };
            let at = self.at(stmt.position);
            match &stmt.kind {
                StmtKind::Goto(label) => jumps.push((at, *label)),
                StmtKind::Switch(switch) => jumps.extend(
                    switch
                        .cases
                        .iter()
                        .map(|case| case.label)
                        .chain(switch.default)
                        .map(|label| (at, label)),
                ),
                _ => {}
            }
        });
        jumps
    }

    pub(super) fn lift_nested_functions(&mut self) {
        let nested = self.nested_functions();
        self.find_chain_users(&nested);
        for &function in &nested {
            let name = self.qualified_name(
                &self.unit[function].name.clone(),
                self.definitions[&function].name,
            );
            self.frames.code_names.insert(function, name);
            self.assign_frame(function);
        }
        for &function in &nested {
            self.lift(function);
            self.redirect_jumps(function);
        }
        let owners: FxHashSet<FunctionId> = nested
            .iter()
            .filter_map(|&function| self.unit[function].parent())
            .collect();
        owners.into_iter().for_each(|owner| self.tidy_owner(owner));
    }

    /// The names of the functions that are called directly, or as cleanups that take a chain.
    fn direct_callees(&self) -> FxHashSet<At> {
        let callees = self
            .all_marks()
            .into_iter()
            .filter_map(|(close, mark)| match mark {
                Mark::Call(call) if call.direct.is_some() => Some(self.callee_of(close, &call)),
                _ => None,
            });
        let cleanups = self.cleanups().into_iter().map(|cleanup| cleanup.name);
        callees
            .flat_map(|callee| callee.start..=callee.end)
            .chain(cleanups)
            .collect()
    }

    /// A function uses its chain if it, or one within it, needs the frame of one around it.
    fn find_chain_users(&mut self, nested: &[FunctionId]) {
        let direct = self.direct_callees();
        let mut needs = Vec::new();
        // A direct call needs the callee's frame only if the callee turns out to use it.
        let mut callers: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
        for &function in nested {
            needs.extend(
                self.jumps_of(function)
                    .into_iter()
                    .map(|(_, label)| (function, self.unit[label].owner)),
            );
        }
        for (at, mark) in self.all_marks() {
            let Mark::Uses(
                binding @ (Binding::Local(_) | Binding::Nested(_) | Binding::Typedef(_)),
            ) = mark
            else {
                continue;
            };
            match (binding, self.function_at(at)) {
                (Binding::Local(local), Some(user)) => needs.push((user, self.unit[local].owner)),
                (Binding::Typedef(ty), Some(user)) if self.unit.types.is_variably_modified(ty) => {
                    needs.extend(
                        self.function_at(self.declared_at(binding)[0])
                            .map(|owner| (user, owner)),
                    );
                }
                (Binding::Nested(callee), Some(user))
                    if direct.contains(&at)
                        || !self.unit.types.is_closure(self.unit[callee].ty) =>
                {
                    callers.entry(callee).or_default().push(user);
                }
                (Binding::Nested(closure), Some(user)) => {
                    needs.extend(self.unit[closure].parent().map(|owner| (user, owner)))
                }
                _ => {}
            }
        }
        while let Some((mut user, owner)) = needs.pop() {
            while let Some(parent) = self.unit[user].parent().filter(|_| user != owner) {
                if self.frames.chain_users.insert(user) {
                    needs.extend(
                        callers
                            .remove(&user)
                            .into_iter()
                            .flatten()
                            .map(|caller| (caller, parent)),
                    );
                }
                user = parent;
            }
        }
    }

    pub(super) fn takes_chain(&self, function: FunctionId) -> bool {
        self.frames.chain_users.contains(&function)
            || self.unit.types.is_closure(self.unit[function].ty)
    }

    fn lift(&mut self, function: FunctionId) {
        let Definition {
            whole,
            name,
            list,
            body,
        } = self.definitions[&function];
        self.text
            .replace(name, self.frames.code_names[&function].clone());
        if self.takes_chain(function) {
            let chain = self.helper("chain");
            self.add_chain_parameter(list, Some(&chain));
            if self.frames.chain_users.contains(&function) {
                let frame = self.helper("frame");
                let line = format!(
                    "struct {} *{frame} = {chain};",
                    self.frames.tag_of(function)
                );
                self.text.open_block_with(body, &line);
            } else {
                self.name_unused_chain(list, &chain);
            }
        }
        for at in whole.start..name {
            if self.text.word(at) == "auto" {
                self.text.replace(at, "");
            }
        }
        for declared in self.declared_at(Binding::Nested(function)).to_vec() {
            let span = if declared == name {
                whole
            } else {
                self.declaration_of(declared)
            };
            let is_variable =
                |&(_, mark): &(At, Mark)| matches!(mark, Mark::Declares(Binding::Local(_)));
            if declared != name
                && self.marks_in(span).iter().any(|it| {
                    is_variable(it) && self.text.parent(it.0) == self.text.parent(span.start)
                })
            {
                self.refuse(
                    declared,
                    "one 'auto' declaration has both a function and a variable",
                );
            }
            self.text.cut(span, "");
        }
        self.add_ahead(
            name,
            Section::Functions,
            whole.end,
            Part::Moved("static ", whole, ""),
        );
    }

    fn redirect_jumps(&mut self, function: FunctionId) {
        for (at, label) in self.jumps_of(function) {
            if self.unit[label].owner != function {
                let buffer = self.jump_buffer(label, function, at);
                self.text.cut(
                    Span {
                        start: at,
                        end: at + 1,
                    },
                    format!("longjmp({buffer}, 1)"),
                );
            }
        }
        let mut foreign = Vec::new();
        self.unit[function].body.walk(&mut |node| match node {
            Node::Expr(expr) if matches!(expr.kind, ExprKind::LabelAddress(label) if self.unit[label].owner != function) => foreign.push(expr.position),
            _ => {}
        });
        for position in foreign {
            self.refuse(
                self.at(position),
                "a nested function takes the address of a label outside it",
            );
        }
    }

    /// Drops `register`, since a frame may take the address, and the `__label__`s that were there
    /// only for the nested functions. Spells out `__func__`, whose text may leave its function.
    fn tidy_owner(&mut self, owner: FunctionId) {
        let whole = self.definitions[&owner].whole;
        let mut definitions: FxHashMap<&str, usize> = FxHashMap::default();
        for at in (whole.start..whole.end).filter(|&at| self.text.word(at + 1) == ":") {
            *definitions.entry(self.text.word(at)).or_default() += 1;
        }
        for at in whole.start..whole.end {
            let declaration = || at..=self.text.statement_end(at);
            match self.text.word(at) {
                "register"
                    if !declaration().any(|at| self.text.word(at).trim_matches('_') == "asm") =>
                {
                    let stands_for_int = self.is_only_specifier(at);
                    self.text
                        .replace(at, if stands_for_int { "int" } else { "" })
                }
                _ if self.text.is_pragma(at, "pack") => self.refuse(
                    at,
                    "'#pragma pack' is inside a function that has nested ones; move it out, or use \
                     the attribute 'packed'",
                ),
                "__label__"
                    if declaration().all(|at| {
                        definitions
                            .get(self.text.word(at))
                            .is_none_or(|&count| count == 1)
                    }) =>
                {
                    declaration().for_each(|at| self.text.replace(at, ""));
                }
                "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                    let name = &self.unit[self.function_at(at).unwrap_or(owner)].name;
                    self.text.replace(at, format!("\"{name}\""));
                }
                _ => {}
            }
        }
    }

    fn is_only_specifier(&self, at: At) -> bool {
        let name = (at + 1..).find(|&next| self.text.word(next) != "*");
        let mut marks = name.into_iter().flat_map(|name| self.marks_at(name));
        matches!(self.text.word_before(at), ";" | "{" | "}" | "(" | ")" | ",")
            && marks.any(|mark| matches!(mark, Mark::Declares(_)))
    }

    pub(super) fn rewrite_uses(&mut self) {
        let direct = self.direct_callees();
        for (at, mark) in self.all_marks() {
            if !matches!(mark, Mark::Uses(_) | Mark::Tag(_)) || self.hoisted.moved.contains(&at) {
                continue;
            }
            let function = self.function_at(at);
            let lifted = function
                .filter(|&it| self.unit[it].parent().is_some())
                .map(|it| self.definitions[&it].whole);
            match (mark, lifted) {
                (_, Some(home)) if direct.contains(&at) => self.bring_along(at, mark, home),
                _ if direct.contains(&at) => {}
                (_, Some(home)) => self.rewrite_use(at, mark, home, function),
                _ => self.rewrite_name(at, mark, function),
            }
        }
    }

    /// Rewrites a token of `home`, which moves to file scope and is the function `user` if any.
    pub(super) fn rewrite_use(&mut self, at: At, mark: Mark, home: Span, user: Option<FunctionId>) {
        self.bring_along(at, mark, home);
        self.rewrite_name(at, mark, user);
    }

    fn rewrite_name(&mut self, at: At, mark: Mark, user: Option<FunctionId>) {
        let replacement = match (mark, user) {
            (Mark::Uses(Binding::Global(global)), _)
                if self.unit.types.is_closure(self.unit[global].ty) =>
            {
                self.static_closure(global, at)
            }
            (Mark::Uses(Binding::Local(local)), Some(user)) if self.unit[local].owner != user => {
                self.captured_variable(local, user, at)
            }
            (Mark::Uses(Binding::Nested(function)), Some(user))
                if self.unit.types.is_closure(self.unit[function].ty) =>
            {
                self.closure_pointer(function, user, at)
            }
            (Mark::Uses(Binding::Nested(function)), _) if self.takes_chain(function) => {
                let name = &self.unit[function].name;
                return self.refuse(
                    at,
                    format!(
                        "a plain pointer to '{name}' needs a trampoline; declare it with 'mclosure'"
                    ),
                );
            }
            (Mark::Uses(Binding::Nested(function)), _) => self.code_of(function, user, at),
            _ => return,
        };
        self.text.replace(at, replacement);
    }

    /// The name of a nested function's code. Functions are written in the order in which they end,
    /// so it needs a prototype if its user ends first.
    fn code_of(&mut self, function: FunctionId, user: Option<FunctionId>, at: At) -> String {
        let end = |function| self.definitions[&function].whole.end;
        if user.is_none_or(|user| end(user) < end(function)) {
            self.add_prototype(function, at);
        }
        self.frames.code_names[&function].clone()
    }

    pub(super) fn add_prototype(&mut self, function: FunctionId, at: At) {
        if self.frames.prototyped.insert(function) {
            let name = self.frames.code_names[&function].clone();
            let prototype = self.prototype(
                self.unit[function].ty,
                &name,
                self.takes_chain(function),
                at,
            );
            self.add_ahead(
                at,
                Section::Prototypes,
                at,
                Part::New(format!("static {prototype};")),
            );
        }
    }

    /// The code and the chain of a direct call.
    pub(super) fn nested_call(&mut self, function: FunctionId, at: At) -> (String, Option<String>) {
        let user = self
            .function_at(at)
            .filter(|_| !self.hoisted.moved.contains(&at));
        let chain = match user {
            Some(user) if self.frames.chain_users.contains(&function) => {
                Some(self.frame_pointer(function, user, at))
            }
            _ => self.takes_chain(function).then(|| "0".to_owned()),
        };
        (self.code_of(function, user, at), chain)
    }
}
