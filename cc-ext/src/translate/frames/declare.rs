//! Writes the frames once their members are known: each structure's definition, and the owner's
//! statements that fill it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::{Capture, Frame, FrameId, Member};
use crate::check::Binding;
use crate::translate::Translator;
use crate::translate::text::{At, Part, Section};
use crate::types::Qualifiers;

impl Translator<'_> {
    pub fn declare_frames(&mut self) {
        let used: FxHashSet<FrameId> = self
            .frames
            .chain_users
            .iter()
            .map(|function| self.frames.homes[function])
            .collect();
        for id in self.frames.all.keys().copied().collect::<Vec<_>>() {
            if used.contains(&id) || !self.frames.all[&id].members.is_empty() {
                self.declare_frame(id);
            }
        }
    }

    fn declare_frame(&mut self, id: FrameId) {
        let Frame {
            scope,
            ref tag,
            ref variable,
            ref members,
            ..
        } = self.frames.all[&id];
        let (tag, variable, members) = (tag.clone(), variable.clone(), members.clone());
        let mut definition = format!("struct {tag} {{\n");
        // Each member's statement, by the token after which it can run.
        let mut fills: BTreeMap<At, String> = BTreeMap::new();
        for (member, name) in members.iter() {
            let (declaration, fill) =
                self.member_text(id, *member, name, &format!("{variable}.{name}"));
            definition += &format!("  {declaration};\n");
            let declared = match *member {
                Member::Variable(local) => self.declared_at(Binding::Local(local))[0],
                Member::Length(declared, _) => declared,
                // The `goto` after a `setjmp` may not enter the scope of a cleanup or of an array.
                Member::Label(label) => self.unit[label]
                    .guards
                    .last()
                    .map(|&guard| self.declared_at(Binding::Local(guard))[0])
                    .filter(|&at| self.text.block_around(at) == Some(id))
                    .unwrap_or(0),
                _ => 0,
            };
            let point = if declared > scope.start {
                self.fill_within_declaration(id, declared, &fill);
                self.declaration_of(declared).end
            } else {
                scope.start
            };
            *fills.entry(point).or_default() += &format!("\n{fill}\n");
        }
        definition += if members.is_empty() {
            "  char unused;\n};"
        } else {
            "};"
        };
        self.add_ahead(id, Section::Frames, scope.end, Part::New(definition));

        // A jump past the statements has to make up for them.
        let entries: BTreeSet<At> = self.entries(&self.frames.all[&id]).collect();
        for label in entries {
            let skipped = fills.range(..label).map(|(_, lines)| lines.as_str());
            self.add_after_label(label, &skipped.collect::<String>());
        }
        let first = fills.remove(&scope.start).unwrap_or_default();
        let after_label = if self.text.word_before(scope.start) == ":" {
            ";"
        } else {
            ""
        };
        if let Some((_, replacement)) = self.text.cuts.get_mut(&scope.start) {
            *replacement = format!("{after_label}\nstruct {tag} {variable};\n{first}");
        }
        fills
            .into_iter()
            .for_each(|(point, lines)| self.text.append(point, &lines));
    }

    /// A function that `auto` has declared may be called by a later initialiser of the declaration
    /// that holds `declared`. Then a declarator is added ahead of it, only to run `fill`.
    fn fill_within_declaration(&mut self, id: FrameId, declared: At, fill: &str) {
        let whole = self.declaration_of(declared);
        let is_awaited = |(function, &home): (_, &FrameId)| {
            home == id
                && self.declared_at(Binding::Nested(function))[0] < declared
                && self.definitions[&function].name > declared
        };
        let mut homes = self.frames.homes.iter().map(|(&it, home)| (it, home));
        let comma = (self
            .text
            .siblings_from(whole.start)
            .take_while(|&at| at < whole.end))
        .find(|&at| at > declared && self.text.word(at) == ",");
        let Some(comma) = comma.filter(|_| homes.any(is_awaited)) else {
            return;
        };
        if let Some(assignment) = fill.strip_suffix(';').filter(|it| !it.starts_with("if ("))
            && (comma..whole.end).any(|at| self.text.word(at) == "(")
            && self.text.word(whole.start) != "typedef"
        {
            let name = self.text.fresh_name("filled");
            let declarator = format!(" *{name} = ({assignment}, (void *)&{name}),");
            self.text.append(comma, &declarator);
        }
    }

    /// The declaration of a member, and the statements that fill `place`, which is that member.
    fn member_text(
        &mut self,
        id: FrameId,
        member: Member,
        name: &str,
        place: &str,
    ) -> (String, String) {
        let (owner, variable) = (
            self.frames.all[&id].owner,
            self.frames.all[&id].variable.clone(),
        );
        let pointer_to = |tag: &str| format!("struct {tag} *{name}");
        match member {
            Member::Pair(function) => {
                let fill = format!(
                    "{place}.code = {};\n{place}.chain = &{variable};",
                    self.frames.code_names[&function]
                );
                (
                    self.pair_declaration(self.unit[function].ty, name, id),
                    fill,
                )
            }
            Member::Up => (
                pointer_to(self.frames.tag_of(owner)),
                format!("{place} = {};", self.helper("frame")),
            ),
            Member::Frame(other) => (
                pointer_to(&self.frames.all[&other].tag),
                format!("{place} = &{};", self.frames.all[&other].variable),
            ),
            Member::Label(label) => {
                let target = self.unit[label].name.as_deref().unwrap_or_default();
                (
                    format!("jmp_buf {name}"),
                    format!("if (setjmp({place})) goto {target};"),
                )
            }
            Member::Length(declared, index) => {
                let lengths = self.variable_lengths(declared);
                (
                    format!("unsigned long {name}"),
                    format!("{place} = {};", lengths[index]),
                )
            }
            Member::Variable(local) => {
                let (source, ty) = (
                    self.unit[local].name.clone().unwrap_or_default(),
                    self.unit[local].ty,
                );
                if self.unit.types.is_variably_modified(ty) {
                    return (
                        format!("void *{name}"),
                        format!("{place} = (void *)&{source};"),
                    );
                }
                if self.frames.all[&id].captures[&local] == Capture::Pointer {
                    let pointer = self.unit.types.pointer_to(ty);
                    return (
                        self.spell(pointer, name, id),
                        format!("{place} = &{source};"),
                    );
                }
                // The member is assigned, so it cannot go by a typedef name that says `const`.
                let is_const_name = self
                    .unit
                    .types
                    .alias(ty)
                    .is_some_and(|alias| alias.qualifiers != Qualifiers::NONE);
                let ty = if is_const_name {
                    self.unit.types.resolved(ty)
                } else {
                    ty.unqualified()
                };
                (self.spell(ty, name, id), format!("{place} = {source};"))
            }
        }
    }

    /// Has the owner use the frame's copy of each borrowed variable, and take it back at every exit.
    pub fn lend_variables(&mut self) {
        for id in self.frames.all.keys().copied().collect::<Vec<_>>() {
            let frame = &self.frames.all[&id];
            let (scope, owner, mut give_back) = (frame.scope, frame.owner, String::new());
            for (member, name) in &frame.members {
                let Member::Variable(local) = *member else {
                    continue;
                };
                if frame.captures[&local] != Capture::Borrowed {
                    continue;
                }
                let place = format!("{}.{name}", frame.variable);
                let uses = self.uses[&Binding::Local(local)]
                    .iter()
                    .filter(|&&at| scope.contains(at) && self.function_at(at) == Some(owner));
                for at in uses.copied().collect::<Vec<_>>() {
                    self.text.replace(at, &place);
                }
                give_back += &format!(
                    "{} = {place}; ",
                    self.unit[local].name.as_deref().unwrap_or_default()
                );
            }
            if give_back.is_empty() {
                continue;
            }
            for (at, label) in self.jumps_of(owner) {
                if scope.contains(at) && !scope.contains(self.at(self.unit[label].position)) {
                    self.text.prepend(at, &format!("{{ {give_back}"));
                    self.text.append(self.text.statement_end(at), " }");
                }
            }
            self.text.prepend(
                scope.end,
                &format!("\n{}\n", give_back.trim_end().replace("; ", ";\n")),
            );
        }
    }
}
