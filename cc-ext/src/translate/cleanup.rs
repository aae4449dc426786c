//! A `cleanup` function gets only its variable's address. If it needs a chain too, the attribute
//! moves to a new variable that holds both, and names a function that passes them on.

use super::Translator;
use super::text::{At, Part, Section, Span};
use crate::check::Binding;
use crate::typed::{ExprKind, LocalId, Node, Stmt, StmtKind};

/// A cleanup by a nested function or a closure.
pub(super) struct Cleanup {
    /// The attribute's argument.
    pub name: At,
    function: Binding,
    variable: LocalId,
}

impl Translator<'_> {
    pub(super) fn cleanups(&self) -> Vec<Cleanup> {
        let mut cleanups = Vec::new();
        for function in &self.unit.functions {
            function.body.walk(&mut |node| {
                if let Node::Stmt(Stmt {
                    kind: StmtKind::Declare(declaration),
                    ..
                }) = node
                    && let Some(ExprKind::Call(call)) =
                        declaration.cleanup.as_ref().map(|call| &call.kind)
                    && let ExprKind::AddressOf(callee) = &call.callee.kind
                {
                    let function = match callee.kind {
                        ExprKind::Nested(function) => Binding::Nested(function),
                        ExprKind::Global(global) if self.unit.types.is_closure(callee.ty) => {
                            Binding::Global(global)
                        }
                        _ => return,
                    };
                    cleanups.push(Cleanup {
                        name: self.at(callee.position),
                        function,
                        variable: declaration.local,
                    });
                }
            });
        }
        cleanups
    }

    pub(super) fn rewrite_cleanups(&mut self) {
        for Cleanup {
            name,
            function,
            variable,
        } in self.cleanups()
        {
            let (code, chain) = match function {
                Binding::Nested(function) => self.nested_call(function, name),
                _ => (self.text.word(name).to_owned(), Some("0".to_owned())),
            };
            let Some(chain) = chain else {
                self.text.replace(name, code);
                continue;
            };
            let declared = self.declared_at(Binding::Local(variable))[0];
            if self
                .text
                .parent(declared)
                .is_some_and(|open| self.text.word_before(open) == "for")
            {
                self.refuse(
                    name,
                    "the variable of a 'for' has a cleanup that needs a chain",
                );
            }
            match function {
                Binding::Nested(function) => self.add_prototype(function, name),
                Binding::Global(global) => self.declare_ahead(global, name),
                _ => {}
            }
            let variable = self.text.word(declared);
            let relay = self.qualified_name(&format!("{variable}_cleanup"), name);
            let definition = format!(
                "static void {relay}(void *(*saved)[2]) {{ {code}((*saved)[0], (*saved)[1]); }}"
            );
            self.add_ahead(name, Section::Pairs, name, Part::New(definition));
            let guard = self
                .text
                .fresh_name_within(&format!("{variable}_guard"), self.function_at(name));
            let line = format!(
                "\nvoid *{guard}[2] __attribute__((cleanup({relay}))) = {{{chain}, (void *)&{variable}}};\n"
            );
            self.text.append(self.declaration_of(declared).end, &line);
            self.text.cut(
                Span {
                    start: name - 2,
                    end: name + 1,
                },
                "unused",
            );
        }
    }
}
