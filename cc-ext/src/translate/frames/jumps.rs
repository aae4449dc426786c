//! A non-local `goto` becomes a `longjmp`, which may undo changes to variables in registers. So the
//! owner lets the addresses of its variables escape, and the other compiler keeps them in memory.

use std::collections::{BTreeMap, BTreeSet};

use super::{Capture, Frame, Member};
use crate::check::{Binding, Mark};
use crate::translate::Translator;
use crate::translate::text::{At, Span};
use crate::typed::{FunctionId, LabelId, LocalId, Node, StmtKind};

/// A label that a nested function jumps to.
struct Arrival {
    label: At,
    buffer: String,
    /// The declarations between the `setjmp` and the label, which the way from there bypasses.
    bypassed: Vec<At>,
}

impl Translator<'_> {
    pub fn keep_variables_in_memory(&mut self) {
        let mut escaping: BTreeMap<FunctionId, BTreeSet<At>> = BTreeMap::new();
        let mut arrivals = Vec::new();
        for frame in self.frames.all.values() {
            for (member, buffer) in &frame.members {
                let Member::Label(label) = *member else {
                    continue;
                };
                let mut arrival = Arrival {
                    label: self.at(self.unit[label].position),
                    buffer: format!("{}.{buffer}", frame.variable),
                    bypassed: Vec::new(),
                };
                // Even one that never changes may be the only way to memory that does.
                for (at, local) in self.alive_at(label) {
                    let is_late = frame.scope.contains(at);
                    if is_late || !points_to(frame, local) {
                        escaping.entry(frame.owner).or_default().insert(at);
                    }
                    if is_late && at < arrival.label {
                        arrival.bypassed.push(at);
                    }
                }
                arrivals.push(arrival);
            }
        }
        for (owner, variables) in escaping {
            let (body, sink) = (self.definitions[&owner].body, self.helper("in_memory"));
            let lines = format!("const volatile void *volatile {sink} = 0;\n(void){sink};");
            self.text.open_block_with(body, &lines);
            for &declared in &variables {
                self.escape_when_declared(declared, body);
            }
            self.escape_after_jumps(owner, &variables);
        }
        for arrival in arrivals.iter().filter(|it| !it.bypassed.is_empty()) {
            // Without a second `setjmp` the bypassed variables would count as having no value.
            let escapes = self.escapes_at(arrival.label, &arrival.bypassed);
            let lines = format!("{escapes}(void)setjmp({});\n", arrival.buffer);
            self.add_after_label(arrival.label, &lines);
        }
    }

    /// An ordinary jump past a declaration passes its escape too.
    fn escape_after_jumps(&mut self, owner: FunctionId, variables: &BTreeSet<At>) {
        let mut bypassed: BTreeMap<At, BTreeSet<At>> = BTreeMap::new();
        for (from, label) in self.jumps_of(owner) {
            let to = self.at(self.unit[label].position);
            if self.unit[label].owner != owner || self.unit[label].name.is_none() && to <= from {
                continue;
            }
            for &declared in variables.range(self.definitions[&owner].body..to) {
                let scope = self.scope_of(declared);
                if scope.contains(to) && !scope.contains(from) {
                    bypassed.entry(to).or_default().insert(declared);
                }
            }
        }
        for (label, variables) in bypassed {
            let escapes = self.escapes_at(label, &Vec::from_iter(variables));
            self.add_after_label(label, &escapes);
        }
    }

    fn escapes_at(&mut self, label: At, variables: &[At]) -> String {
        let mut lines = String::from("\n");
        for &declared in variables {
            if self.is_hidden(declared, label) {
                let name = self.text.word(declared);
                let message = format!(
                    "another '{name}' hides this one at a label, in a function that a nested one \
                     jumps to; rename it"
                );
                self.refuse(declared, message);
            }
            lines += &format!("{};\n", self.escape(declared));
        }
        lines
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

    /// A function's parameters and variables, each with the place of its declaration. The parameters
    /// of a prototype are locals too, but are not among these.
    fn variables_of(&self, function: FunctionId) -> BTreeMap<At, LocalId> {
        let mut locals = self.unit[function].parameters.clone();
        self.unit[function].body.walk(&mut |node| {
            if let Node::Stmt(statement) = node
                && let StmtKind::Declare(declaration) = &statement.kind
            {
                locals.push(declaration.local);
            }
        });
        let named = |local| Some((*self.declared_at(Binding::Local(local)).first()?, local));
        locals.into_iter().filter_map(named).collect()
    }

    /// The variables whose lives take in the label.
    fn alive_at(&self, label: LabelId) -> BTreeMap<At, LocalId> {
        let (owner, arrival) = (self.unit[label].owner, self.at(self.unit[label].position));
        let mut variables = self.variables_of(owner);
        variables.retain(|&at, _| {
            at < self.definitions[&owner].body || self.life_of(at).contains(arrival)
        });
        variables
    }

    /// Whether the name that is declared at `declared` means something else at `place`.
    fn is_hidden(&self, declared: At, place: At) -> bool {
        let mut between = self.marks_in(Span {
            start: declared + 1,
            end: place,
        });
        between.retain(|&(at, _)| self.text.word(at) == self.text.word(declared));
        between.into_iter().any(|(at, mark)| {
            let start = match mark {
                Mark::Declares(Binding::Local(local)) => {
                    let owner = self.unit[local].owner;
                    let is_in_body = at > self.definitions[&owner].body;
                    (is_in_body && self.variables_of(owner).contains_key(&at)).then_some(at)
                }
                Mark::Declares(Binding::Enumerator(..)) => self.text.block_around(at),
                Mark::Declares(_) => Some(at),
                _ => None,
            };
            start.is_some_and(|start| self.scope_of(start).contains(place))
        })
    }

    /// The block or the `for` that declares the name at `at`.
    fn life_of(&self, at: At) -> Span {
        match self.for_around(at) {
            Some(open) => Span {
                start: open,
                end: self.text.compound_end(open - 1),
            },
            None => (self.text).group(self.text.block_around(at).expect("it is local")),
        }
    }

    fn scope_of(&self, at: At) -> Span {
        Span {
            start: at,
            end: self.life_of(at).end,
        }
    }

    /// The `(` of the `for` whose first clause declares the name at `at`.
    fn for_around(&self, at: At) -> Option<At> {
        let groups = std::iter::successors(self.text.parent(at), |&open| self.text.parent(open));
        let mut brackets = groups.take_while(|&open| self.text.word(open) != "{");
        brackets.find(|&open| self.text.word_before(open) == "for")
    }

    /// Makes statements run on arrival at a label, even if it labels the body of an `if` or a loop.
    pub(super) fn add_after_label(&mut self, label: At, lines: &str) {
        let (colon, mut first) = (self.text.colon_of(label), label);
        while self.text.word_before(first) == ":" {
            first = self.text.label_ending_at(first - 1);
        }
        let is_body = matches!(self.text.word_before(first), ")" | "else" | "do");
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
