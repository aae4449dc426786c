//! Capture analysis: what each function shares with the functions nested in it.
//!
//! The shared items are laid out in one *frame record* per activation. A nested function's static
//! chain is the address of its parent's record, and a record holds its own function's chain when
//! something further in has to reach further out. Everything else stays private to its function,
//! where the optimiser is free to keep it in a register.

use rustc_hash::FxHashMap;

use super::lending;
use super::mentions::{Mention, Mentions};
use super::trampolines::TRAMPOLINE_BYTES;
use super::unwinding::has_cleanups;
use crate::options::{Debugging, LowerOptions};
use crate::typed::{FunctionId, LabelId, LocalId, Unit};
use crate::types::FunctionKind;

/// The strictest alignment that the stack gives by itself.
pub(super) const STACK_ALIGN: u64 = 16;

/// Something that takes room in a function's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// A variable or, if [`is_indirect`], a pointer to it.
    Variable(LocalId),
    /// The `{code, static chain}` pair of a nested function, with its trampoline if it is plain.
    Pair(FunctionId),
    /// The checkpoint through which a non-local `goto` reaches a label.
    Checkpoint(LabelId),
    /// The function's own static chain.
    Chain(FunctionId),
}

impl Item {
    /// The function in whose frame the item lives.
    pub fn owner(self, unit: &Unit) -> FunctionId {
        match self {
            Item::Variable(local) => unit[local].owner,
            Item::Pair(function) => parent(unit, function),
            Item::Checkpoint(label) => unit[label].owner,
            Item::Chain(function) => function,
        }
    }

    /// The item's size and alignment.
    pub fn extent(self, unit: &Unit) -> (u64, u64) {
        match self {
            Item::Variable(local) if !is_indirect(unit, local) => {
                let (types, ty) = (&unit.types, unit[local].ty);
                (
                    types.size_of(ty),
                    unit[local].align.max(types.variable_align_of(ty)).max(1),
                )
            }
            Item::Variable(_) | Item::Chain(_) => (8, 8),
            Item::Pair(function) if kind_of(unit, function) == FunctionKind::Plain => {
                (TRAMPOLINE_BYTES, STACK_ALIGN)
            }
            Item::Pair(_) => (16, 8),
            Item::Checkpoint(_) => (24, 8),
        }
    }
}

/// Whether a variable's address is known only at run time.
pub(super) fn is_indirect(unit: &Unit, local: LocalId) -> bool {
    unit.types.is_variable_size(unit[local].ty) || unit[local].align > STACK_ALIGN
}

pub(super) fn parent(unit: &Unit, function: FunctionId) -> FunctionId {
    unit[function].parent().expect("the function is nested")
}

pub(super) fn kind_of(unit: &Unit, function: FunctionId) -> FunctionKind {
    unit.types.function_kind(unit[function].ty)
}

/// What lowering has to know about one function before it starts.
#[derive(Debug, Default)]
pub(super) struct Frame {
    pub locals: Vec<LocalId>,
    /// The labels whose address is taken.
    pub indirect_labels: Vec<LabelId>,
    /// The labels that nested functions jump to.
    pub nonlocal_labels: Vec<LabelId>,
    /// The nested functions that need a pair.
    pub closures: Vec<FunctionId>,
    /// Control may pass by a definition, or call ahead of one, so pairs are filled in on entry.
    pub eager_closures: bool,
    /// The nested functions that are L-closures, in the order of their numbers.
    pub lightweights: Vec<FunctionId>,
    /// The variables that those find in registers, and not in the record.
    pub lent: Vec<LocalId>,
    pub has_children: bool,
    pub needs_chain: bool,
    pub record_size: u64,
    pub record_align: u64,
}

/// The frames of all the functions of a unit.
#[derive(Debug)]
pub(super) struct Captures {
    frames: Vec<Frame>,
    /// Where each shared item is in its owner's record.
    offsets: FxHashMap<Item, u64>,
}

impl Captures {
    pub fn of(unit: &Unit, options: LowerOptions) -> Captures {
        let mut captures = Captures {
            frames: unit.functions.iter().map(|_| Frame::default()).collect(),
            offsets: FxHashMap::default(),
        };
        for (local, index) in unit.locals.iter().zip(0..) {
            captures.frames[local.owner.index()]
                .locals
                .push(LocalId(index));
        }
        for (label, index) in unit.labels.iter().zip(0..) {
            if label.address_taken {
                let frame = &mut captures.frames[label.owner.index()];
                frame.indirect_labels.push(LabelId(index));
            }
        }

        for parent in unit
            .functions
            .iter()
            .filter_map(|function| function.parent())
        {
            captures.frames[parent.index()].has_children = true;
        }

        let mut mentions = Mentions::of(unit);
        let all = (0..unit.functions.len() as u32).map(FunctionId);
        mentions
            .reentered
            .extend(all.filter(|&id| options.exceptions && has_cleanups(&unit[id])));
        for function in &mentions.out_of_order {
            captures.frames[function.index()].eager_closures = true;
        }
        if options.debugging != Debugging::Complete && unit.reserved_registers() == 0 {
            for (owner, lent) in lending::choose(unit, &mentions) {
                captures.frames[owner.index()].lent = lent;
            }
        }
        if options.debugging == Debugging::Complete {
            mentions.add_sizes(unit);
        }
        // Serving one mention can give a function a chain, and so give work for others.
        let mut waiting = mentions.all;
        loop {
            let before = waiting.len();
            waiting.retain(|&(user, mention)| !captures.serve(unit, user, mention));
            if waiting.len() == before {
                return captures;
            }
        }
    }

    pub fn frame(&self, function: FunctionId) -> &Frame {
        &self.frames[function.index()]
    }

    /// The item's offset in its owner's record, if nested functions reach it.
    pub fn offset(&self, item: Item) -> Option<u64> {
        self.offsets.get(&item).copied()
    }

    /// Provides what a mention needs. Returns false if that is nothing for now, because it is of a
    /// function that has no chain so far.
    fn serve(&mut self, unit: &Unit, user: FunctionId, mention: Mention) -> bool {
        match mention {
            Mention::Variable(local) if self.frame(unit[local].owner).lent.contains(&local) => {
                self.reach(unit, user, unit[local].owner);
            }
            Mention::Variable(local) => self.refer(unit, user, Item::Variable(local)),
            Mention::Goto(label) => self.refer(unit, user, Item::Checkpoint(label)),
            Mention::Call(function) | Mention::Address(function)
                if kind_of(unit, function) == FunctionKind::Lightweight =>
            {
                self.frames[function.index()].needs_chain = true;
                let frame = &mut self.frames[parent(unit, function).index()];
                frame.record_align = frame.record_align.max(STACK_ALIGN);
                add_once(&mut frame.lightweights, function);
                self.reach(unit, user, parent(unit, function));
            }
            Mention::Address(function)
                if self.frame(function).needs_chain
                    || kind_of(unit, function) == FunctionKind::MClosure =>
            {
                add_once(
                    &mut self.frames[parent(unit, function).index()].closures,
                    function,
                );
                self.refer(unit, user, Item::Pair(function));
            }
            Mention::Call(function) if self.frame(function).needs_chain => {
                self.reach(unit, user, parent(unit, function))
            }
            Mention::Call(_) | Mention::Address(_) => return false,
        }
        true
    }

    fn refer(&mut self, unit: &Unit, user: FunctionId, item: Item) {
        let owner = item.owner(unit);
        if owner != user {
            self.share(unit, item);
            self.reach(unit, user, owner);
        }
    }

    /// Moves an item into its owner's record.
    fn share(&mut self, unit: &Unit, item: Item) {
        if self.offsets.contains_key(&item) {
            return;
        }
        let (size, align) = item.extent(unit);
        let frame = &mut self.frames[item.owner(unit).index()];
        let offset = frame.record_size.next_multiple_of(align);
        // The bound keeps sums from overflowing; a frame that large is refused later.
        frame.record_size = offset.saturating_add(size).min(u32::MAX.into());
        frame.record_align = frame.record_align.max(align);
        if let Item::Checkpoint(label) = item {
            frame.nonlocal_labels.push(label);
        }
        self.offsets.insert(item, offset);
    }

    /// Links the records between `user` and its ancestor `owner`.
    fn reach(&mut self, unit: &Unit, user: FunctionId, owner: FunctionId) {
        let mut function = user;
        while function != owner {
            self.frames[function.index()].needs_chain = true;
            if function != user {
                self.share(unit, Item::Chain(function));
            }
            function = parent(unit, function);
        }
    }
}

fn add_once(functions: &mut Vec<FunctionId>, function: FunctionId) {
    if !functions.contains(&function) {
        functions.push(function);
    }
}
