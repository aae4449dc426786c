//! A non-local `goto` becomes a `longjmp`, which may undo changes to variables in registers. So the
//! owner lets the addresses of its variables escape, and the other compiler keeps them in memory.

use std::collections::{BTreeMap, BTreeSet};

use super::{Capture, Frame, Member};
use crate::check::{Binding, Mark};
use crate::translate::Translator;
use crate::translate::text::{At, Span};
use crate::typed::{LabelId, LocalId, Node, Stmt, StmtKind};

impl Translator<'_> {
    pub fn keep_variables_in_memory(&mut self) {
        let mut escaping: BTreeSet<(At, At)> = BTreeSet::new();
        let mut arrivals = Vec::new();
        for frame in self.frames.all.values() {
            for (member, buffer) in &frame.members {
                let Member::Label(label) = *member else {
                    continue;
                };
                let arrival = self.at(self.unit[label].position);
                // Of the variables that are declared after the `setjmp`, those in sight.
                let mut late = BTreeMap::new();
                for (at, local) in self.alive_at(label) {
                    let is_late = frame.scope.contains(at);
                    if is_late || !(self.is_constant(local) || points_to(frame, local)) {
                        escaping.insert((self.definitions[&frame.owner].body, at));
                    }
                    if is_late && at < arrival {
                        late.insert(self.text.word(at), at);
                    }
                }
                if !late.is_empty() {
                    arrivals.push((arrival, late, format!("{}.{buffer}", frame.variable)));
                }
            }
        }
        let mut last_body = None;
        for (body, declared) in escaping {
            if last_body.replace(body) != Some(body) {
                let sink = self.helper("in_memory");
                let lines = format!("const volatile void *volatile {sink} = 0;\n(void){sink};");
                self.text.open_block_with(body, &lines);
            }
            self.escape_when_declared(declared, body);
        }
        // The way from the first `setjmp` bypasses these, so they would count as having no value.
        for (label, late, buffer) in arrivals {
            let escapes = late.into_values().map(|at| self.escape(at) + ";\n");
            let escapes: String = escapes.collect();
            self.add_after_label(label, &format!("\n{escapes}(void)setjmp({buffer});\n"));
        }
    }

    fn escape(&mut self, declared: At) -> String {
        let name = self.text.word(declared);
        format!("{} = &{name}", self.helper("in_memory"))
    }

    fn escape_when_declared(&mut self, declared: At, body: At) {
        let escape = self.escape(declared);
        if declared < body {
            self.text.open_block_with(body, &format!("{escape};"));
        } else if let Some(open) = self.for_around(declared) {
            let end = self.text.statement_end(open + 1);
            let is_endless = self.text.word(end + 1) == ";";
            let condition = if is_endless { "1" } else { "" };
            self.text.append(end, &format!(" {escape}, {condition}"));
        } else {
            let end = self.declaration_of(declared).end;
            self.text.append(end, &format!("\n{escape};\n"));
        }
    }

    /// The variables whose lives take in the label, each with the place of its declaration.
    fn alive_at(&self, label: LabelId) -> Vec<(At, LocalId)> {
        let (owner, arrival) = (self.unit[label].owner, self.at(self.unit[label].position));
        let definition = self.definitions[&owner];
        let marks = self.marks_in(Span {
            start: definition.list,
            end: definition.whole.end,
        });
        let declarations = marks.into_iter().filter_map(|(at, mark)| match mark {
            Mark::Declares(Binding::Local(local)) if self.unit[local].owner == owner => {
                Some((at, local))
            }
            _ => None,
        });
        let is_alive = |&(at, local): &(At, LocalId)| match self.text.block_around(at) {
            _ if at < definition.body => self.unit[owner].parameters.contains(&local),
            _ if self.for_around(at).is_some() => self.is_in_loop_of(label, local),
            block => block.is_some_and(|block| self.text.group(block).contains(arrival)),
        };
        declarations.filter(is_alive).collect()
    }

    /// Whether the label is in the `for` that declares the variable.
    fn is_in_loop_of(&self, label: LabelId, local: LocalId) -> bool {
        let declares =
            |it: &Stmt| matches!(&it.kind, StmtKind::Declare(declared) if declared.local == local);
        let mut is_label = |node| matches!(node, Node::Stmt(&Stmt { kind: StmtKind::Label(it), .. }) if it == label);
        let mut is_that_loop = |node| {
            matches!(node, Node::Stmt(Stmt { kind: StmtKind::Block(block), .. })
                if block.statements.iter().any(declares) && node.any(&mut is_label))
        };
        let mut nodes = self.unit[self.unit[label].owner].body.nodes();
        nodes.any(|node| node.any(&mut is_that_loop))
    }

    /// The `(` of the `for` whose first clause declares the name at `at`.
    fn for_around(&self, at: At) -> Option<At> {
        let groups = std::iter::successors(self.text.parent(at), |&open| self.text.parent(open));
        let mut brackets = groups.take_while(|&open| self.text.word(open) != "{");
        brackets.find(|&open| self.text.word_before(open) == "for")
    }

    /// Makes statements run on arrival at a label, even if it labels the body of an `if` or a loop.
    pub(super) fn add_after_label(&mut self, label: At, lines: &str) {
        let colon = (self.text.siblings_from(label))
            .find(|&at| self.text.word(at) == ":")
            .unwrap_or(label);
        let is_body = matches!(self.text.word_before(label), ")" | "else" | "do");
        if !is_body {
            return self.text.append(colon, lines);
        }
        let onward = self.text.fresh_name("onward");
        let detour = format!(" if (1) {{{lines}goto {onward};\n}} else {onward}:");
        self.text.append(colon, &detour);
    }
}

fn points_to(frame: &Frame, local: LocalId) -> bool {
    frame.captures.get(&local) == Some(&Capture::Pointer)
}
