//! Frame structures: one for each block that defines nested functions, and their chain.
//!
//! A frame holds the block's pairs, and a way to each thing of its owner's that those functions use.
//! It is declared where the first of them was, so it ends with their block. That, and not taking
//! addresses needlessly, is what lets the other compiler make the tail calls after the block.

mod declare;
mod jumps;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::text::{At, Part, Section, Span, fresh_among};
use crate::check::{Binding, Mark};
use crate::typed::{FunctionId, LabelId, LocalId, Node, StmtKind};
use crate::types::{Kind, Length, Type};

/// A frame is known by the `{` of its block.
type FrameId = At;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Member {
    Pair(FunctionId),
    /// The chain of the owner, if that is nested too.
    Up,
    /// Another frame of the owner's.
    Frame(FrameId),
    Variable(LocalId),
    /// One of the variable lengths in the type of the variable or typedef that is declared there.
    Length(At, usize),
    /// The `jmp_buf` for a label.
    Label(LabelId),
}

/// How a frame holds a variable.
#[derive(Clone, Copy, PartialEq)]
enum Capture {
    /// It never changes, so a copy will do.
    Copy,
    /// It lives in the frame while the block runs, and is copied back when the block is left.
    Borrowed,
    Pointer,
}

struct Frame {
    owner: FunctionId,
    /// From the first declaration of a nested function to the `}`.
    scope: Span,
    tag: String,
    variable: String,
    members: BTreeMap<Member, String>,
    names: FxHashSet<String>,
    captures: FxHashMap<LocalId, Capture>,
}

#[derive(Default)]
pub(super) struct Frames {
    pub code_names: FxHashMap<FunctionId, String>,
    pub chain_users: FxHashSet<FunctionId>,
    pub prototyped: FxHashSet<FunctionId>,
    all: BTreeMap<FrameId, Frame>,
    homes: FxHashMap<FunctionId, FrameId>,
    pub includes_setjmp: bool,
}

impl Frames {
    pub fn tag_of(&self, function: FunctionId) -> &str {
        &self.all[&self.homes[&function]].tag
    }

    /// The name of a member, which is added if it is new.
    fn member(&mut self, frame: FrameId, member: Member, wanted: &str) -> String {
        let Frame { members, names, .. } = self
            .all
            .get_mut(&frame)
            .expect("every block with a function has one");
        members
            .entry(member)
            .or_insert_with(|| fresh_among(names, wanted))
            .clone()
    }
}

impl Translator<'_> {
    /// Functions come in the order of their first declarations.
    pub(super) fn assign_frame(&mut self, function: FunctionId) {
        let start = self
            .declaration_of(self.declared_at(Binding::Nested(function))[0])
            .start;
        let block = self.text.block_around(start).expect("it is nested");
        self.frames.homes.insert(function, block);
        if !self.frames.all.contains_key(&block) {
            let frame = Frame {
                owner: self.unit[function].parent().expect("it is nested"),
                scope: Span {
                    start,
                    end: self.text.partner(block),
                },
                tag: self
                    .text
                    .fresh_name(&format!("{}_frame", self.frames.code_names[&function])),
                variable: self.text.fresh_name_within(
                    &format!("{}_frame", self.unit[function].name),
                    self.unit[function].parent(),
                ),
                members: BTreeMap::new(),
                names: FxHashSet::default(),
                captures: FxHashMap::default(),
            };
            self.frames.all.insert(block, frame);
        }
    }

    /// The way from within `user` to the frame through which it sees `owner`, and that frame.
    fn path(&mut self, mut user: FunctionId, owner: FunctionId, at: At) -> (String, FrameId) {
        let mut path = match at < self.definitions[&user].body {
            true => format!(
                "((struct {} *){})",
                self.frames.tag_of(user).to_owned(),
                self.helper("chain")
            ),
            false => self.helper("frame"),
        };
        while let Some(parent) = self.unit[user].parent().filter(|&parent| parent != owner) {
            path = format!(
                "{path}->{}",
                self.frames
                    .member(self.frames.homes[&user], Member::Up, "up")
            );
            user = parent;
        }
        (path, self.frames.homes[&user])
    }

    /// The chain of `function`, as `user` finds it.
    pub(super) fn frame_pointer(
        &mut self,
        function: FunctionId,
        user: FunctionId,
        at: At,
    ) -> String {
        let target = self.frames.homes[&function];
        let (owner, variable) = (
            self.frames.all[&target].owner,
            self.frames.all[&target].variable.clone(),
        );
        if owner == user {
            return format!("&{variable}");
        }
        match self.path(user, owner, at) {
            (path, frame) if frame == target => path,
            (path, frame) => format!(
                "{path}->{}",
                self.frames.member(frame, Member::Frame(target), &variable)
            ),
        }
    }

    pub(super) fn closure_pointer(
        &mut self,
        function: FunctionId,
        user: FunctionId,
        at: At,
    ) -> String {
        let pair = self.frames.member(
            self.frames.homes[&function],
            Member::Pair(function),
            &self.unit[function].name,
        );
        let frame = self.frame_pointer(function, user, at);
        match frame.strip_prefix('&') {
            Some(variable) => format!("(&{variable}.{pair}.code)"),
            None => format!("(&{frame}->{pair}.code)"),
        }
    }

    pub(super) fn jump_buffer(&mut self, label: LabelId, user: FunctionId, at: At) -> String {
        if !std::mem::replace(&mut self.frames.includes_setjmp, true) {
            self.add_ahead(
                at,
                Section::Tags,
                0,
                Part::New("#include <setjmp.h>".to_owned()),
            );
        }
        let (path, frame) = self.path(user, self.unit[label].owner, at);
        format!(
            "{path}->{}",
            self.frames.member(
                frame,
                Member::Label(label),
                self.unit[label].name.as_deref().unwrap_or("label")
            )
        )
    }

    /// Whether the variable may get its first value after the frame's `setjmp`, which is a change.
    fn starts_after_setjmp(&self, frame: FrameId, local: LocalId) -> bool {
        let frame = &self.frames.all[&frame];
        self.declared_at(Binding::Local(local))[0] > frame.scope.start
            && self.has_local_labels(frame.owner)
    }

    /// Whether a jump can go back to before a declaration in the frame's own block. The closures
    /// outlive that jump, and must see the value that the variable is then given.
    fn may_start_again(&self, frame: FrameId, declared: At) -> bool {
        let is_before = |at: At| frame < at && at < declared;
        let mut labels = self.unit.labels.iter().filter(|label| label.name.is_some());
        labels.any(|label| {
            self.numbers
                .get(&label.position)
                .is_some_and(|&at| is_before(at))
        }) || (frame..declared).any(|at| {
            ["setjmp", "getcontext"]
                .iter()
                .any(|it| self.text.word(at).ends_with(it))
        })
    }

    fn has_local_labels(&self, function: FunctionId) -> bool {
        let body = self.text.group(self.definitions[&function].body);
        (body.start..body.end).any(|at| self.text.word(at) == "__label__")
    }

    fn capture(&mut self, frame: FrameId, local: LocalId, name: &str) -> (String, Capture) {
        let known = self.frames.all[&frame].captures.get(&local).copied();
        let capture = known.unwrap_or_else(|| self.choose_capture(frame, local));
        if let Some(frame) = self.frames.all.get_mut(&frame) {
            frame.captures.insert(local, capture);
        }
        (
            self.frames.member(frame, Member::Variable(local), name),
            capture,
        )
    }

    fn choose_capture(&self, frame: FrameId, local: LocalId) -> Capture {
        let (ty, scope) = (self.unit[local].ty, self.frames.all[&frame].scope);
        let declared = self.declared_at(Binding::Local(local))[0];
        let is_parameter = declared < self.definitions[&self.unit[local].owner].body;
        let is_being_initialized =
            !is_parameter && self.declaration_of(declared).contains(scope.start);
        let types = &self.unit.types;
        if !types.is_scalar(ty)
            || types.is_variably_modified(ty)
            || ty.is_volatile()
            || ty.is_atomic()
            || is_being_initialized
            || self.starts_after_setjmp(frame, local)
            || self.may_start_again(frame, declared)
        {
            Capture::Pointer
        } else if self.is_constant(local) {
            Capture::Copy
        } else if declared < frame
            && !self.addressed.contains(&local)
            && self.can_borrow(frame, local)
        {
            Capture::Borrowed
        } else {
            Capture::Pointer
        }
    }

    /// Borrowing pays only if a tail call follows the block. It needs a block that is entered at its
    /// top and left by plain jumps, and no other frame in being at the same time.
    fn can_borrow(&self, id: FrameId, local: LocalId) -> bool {
        let (frame, block) = (&self.frames.all[&id], self.text.group(id));
        let body = self.text.group(self.definitions[&frame.owner].body);
        let has_tail_call = (body.start..body.end)
            .any(|at| !block.contains(at) && self.tail_calls.contains_key(&at));
        let mut others = self
            .frames
            .all
            .range(body.start..body.end)
            .filter(|&(&other, it)| other != id && it.owner == frame.owner);
        let overlaps = others.any(|(&other, it)| it.scope.contains(id) || block.contains(other));
        let is_shadowed = self.marks_in(block).iter().any(|&(at, mark)| {
            matches!(mark, Mark::Declares(_))
                && Some(self.text.word(at)) == self.unit[local].name.as_deref()
        });
        let jumps_in = self.entries(frame).next().is_some();
        let has_computed_goto = self.unit[frame.owner].body.nodes().any(|it| it.any(&mut |node| matches!(node, Node::Stmt(it) if matches!(it.kind, StmtKind::ComputedGoto(_)))));
        let has_local_labels = self.has_local_labels(frame.owner);
        has_tail_call
            && !(overlaps || is_shadowed || jumps_in || has_computed_goto || has_local_labels)
            && self.text.word_before(id) != "("
    }

    /// The labels by which a frame's scope is entered from outside it.
    fn entries(&self, frame: &Frame) -> impl Iterator<Item = At> {
        let scope = frame.scope;
        let jumps = self
            .jumps_of(frame.owner)
            .into_iter()
            .filter(move |&(from, _)| !scope.contains(from));
        jumps
            .map(|(_, label)| self.at(self.unit[label].position))
            .filter(move |&to| scope.contains(to))
    }

    /// The expressions for the variable lengths in the type of a variable or a typedef, outermost first.
    fn variable_lengths(&self, declared: At) -> Vec<String> {
        let name = self.text.word(declared);
        let named = self.marks_at(declared).iter().find_map(|mark| match *mark {
            Mark::Declares(Binding::Local(local)) => Some((self.unit[local].ty, name.to_owned())),
            Mark::Declares(Binding::Typedef(ty)) => Some((ty, format!("*({name} *)0"))),
            _ => None,
        });
        let ((mut ty, mut path), mut lengths) =
            (named.expect("only these have variable lengths"), Vec::new());
        while let kind @ (Kind::Pointer(inner) | Kind::Array(inner, _)) = self.unit.types.kind(ty) {
            if let Kind::Array(_, Length::Variable(..)) = kind {
                lengths.push(format!("sizeof {path} / sizeof *{path}"));
            }
            (ty, path) = (inner, format!("*{path}"));
        }
        lengths
    }

    /// A variable of an enclosing function, as `user` finds it.
    pub(super) fn captured_variable(&mut self, local: LocalId, user: FunctionId, at: At) -> String {
        let (name, ty) = (self.text.word(at), self.unit[local].ty);
        let (path, frame) = self.path(user, self.unit[local].owner, at);
        let (member, capture) = self.capture(frame, local, name);
        if capture != Capture::Pointer {
            return format!("{path}->{member}");
        }
        if !self.unit.types.is_variably_modified(ty) {
            return format!("(*{path}->{member})");
        }
        let pointer = self.unit.types.pointer_to(ty);
        let cast = self.spell_with_lengths(
            pointer,
            self.declared_at(Binding::Local(local))[0],
            user,
            at,
        );
        format!("(*({cast}){path}->{member})")
    }

    /// A type name for `ty`, in which `user` finds the variable lengths of the name at `declared`.
    pub(super) fn spell_with_lengths(
        &mut self,
        ty: Type,
        declared: At,
        user: FunctionId,
        at: At,
    ) -> String {
        let mut spelling = self.spell(ty, "", at);
        let (path, frame) = self.path(user, self.function_at(declared).expect("it is local"), at);
        for index in 0..self.variable_lengths(declared).len() {
            let length = self.frames.member(
                frame,
                Member::Length(declared, index),
                &format!("{}_length", self.text.word(declared)),
            );
            spelling = spelling.replacen("[*]", &format!("[{path}->{length}]"), 1);
        }
        spelling
    }
}
