//! Where control meets: the joins of branches, and the heads of loops.

use mclosure_jit::ir::{self, Block};

use super::values::{Item, Type};
use super::{Cause, State, Translator, has};
use crate::machine::code::{Decoded, Op, Operation, Words};
use crate::native::Tier;

/// A block that is still open, and the state at its end.
pub(super) struct Edge {
    block: Block,
    state: State,
}

/// What the translator guesses to hold of a slot at the head of a loop, however it gets there.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    ty: Type,
    is_stored: bool,
    /// Whether the type may yet be narrowed, by a check on the way in.
    is_open: bool,
    home: Home,
}

/// Where a slot is at the head of a loop. A wrong guess moves on to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    /// Where it was before the loop, which neither changes it nor makes a call.
    Unmoved,
    /// Only in the frame, so that a call need not store it, nor the way back load it.
    Frame,
    Parameter,
}

#[derive(Clone)]
pub(super) struct Head {
    block: Block,
    /// Its index among the shapes.
    number: usize,
    /// The live slots, as they are at its top.
    items: Vec<(usize, Item)>,
    has_closure: bool,
}

impl Translator<'_> {
    /// Leaves the block in hand open, with the state.
    pub(super) fn edge(&mut self) -> Edge {
        Edge {
            block: self.ir.block,
            state: std::mem::take(&mut self.state),
        }
    }

    /// Goes on from where an edge was left.
    pub(super) fn follow(&mut self, edge: Edge) {
        (self.ir.block, self.state) = (edge.block, edge.state);
    }

    /// Forgets the slots of the activation in hand that are not in `live`.
    pub(super) fn keep_only(&mut self, live: &[u64]) {
        let items = self.state.items[self.at.base..].iter_mut().enumerate();
        (items.filter(|&(slot, _)| !has(live, slot))).for_each(|(_, item)| *item = None);
    }

    pub(super) fn forget_dead(&mut self, index: usize) {
        if let Some(live) = self.at.live[index].take() {
            self.keep_only(&live);
            self.at.live[index] = Some(live);
        }
    }

    /// Goes to an instruction that is yet to be translated, or past it if its outcome is
    /// known on this way to it.
    pub(super) fn go(&mut self, mut index: usize) {
        while self.at.restart != Some(index)
            && let Some(next) = (self.foregone_successor(index))
                .or_else(|| self.receive_unmade(index).then_some(index + 1))
        {
            index = next;
        }
        let edge = self.edge();
        self.at.pending.entry(index).or_default().push(edge);
    }

    /// Goes to the branch's target if the truth of `condition` is `sense`, and otherwise on.
    pub(super) fn branch_on(&mut self, condition: ir::Value, sense: bool) {
        let no = self.block();
        let before = self.state.clone();
        self.ir.continue_if(condition, no, false);
        self.part(no, before, sense);
    }

    /// Ends a branch whose predicate holds in the block in hand, and fails in the block `no`.
    pub(super) fn part(&mut self, no: Block, state_if_no: State, sense: bool) {
        let target = self.branch().target.0;
        let [if_yes, if_no] = match sense {
            true => [target, self.at.index + 1],
            false => [self.at.index + 1, target],
        };
        self.go(if_yes);
        (self.ir.block, self.state) = (no, state_if_no);
        self.go(if_no);
    }

    /// Makes the block and the state for the instruction in hand from all the ways to it.
    pub(super) fn join(&mut self, mut edges: Vec<Edge>) {
        let index = self.at.index;
        for edge in &mut edges {
            std::mem::swap(&mut self.state, &mut edge.state);
            self.forget_dead(index);
            std::mem::swap(&mut self.state, &mut edge.state);
        }
        if let [_] = edges[..] {
            return self.follow(edges.remove(0));
        }

        while self.make_what_differs(&mut edges) {}
        let block = self.block();
        let mut passed = Vec::new();
        let mut merge = |place: usize| {
            let items = edges.iter().map(|edge| edge.state.items[place]);
            let items: Vec<Item> = items.collect::<Option<_>>()?;
            let mut merged = common(&items);
            if merged.double.is_none() && items.iter().all(|item| item.double.is_some()) {
                merged.double = Some(self.ir.function.add_param(block, ir::Type::F64));
                passed.push((place, true));
            } else if merged.is_nowhere() {
                merged.word = Some(self.ir.function.add_param(block, ir::Type::I64));
                passed.push((place, false));
            }
            Some(merged)
        };
        let mut made = edges[0].state.made.clone();
        made.retain(|object| edges.iter().all(|edge| edge.state.made.contains(object)));
        let merged = State {
            made,
            items: (0..edges[0].state.items.len()).map(&mut merge).collect(),
            stretch: (edges[0].state.stretch)
                .filter(|&id| edges.iter().all(|edge| edge.state.stretch == Some(id))),
            has_closure: edges.iter().all(|edge| edge.state.has_closure),
            holds_older: edges.iter().any(|edge| edge.state.holds_older),
        };
        for edge in edges {
            self.follow(edge);
            if merged.holds_older {
                self.keep_older();
            }
            self.guarded(index, |this| this.pass(block, &passed));
        }
        (self.ir.block, self.state) = (block, merged);
    }

    /// Makes the objects that are not unmade alike on all the edges. Returns whether there were any.
    fn make_what_differs(&mut self, edges: &mut [Edge]) -> bool {
        let mut has_made = false;
        for number in 0..edges.len() {
            let own = &edges[number].state;
            let differing = |(place, item): (usize, &Option<Item>)| {
                let id = item.as_ref()?.unmade?;
                let others = edges
                    .iter()
                    .map(|edge| Some(edge.state.items[place]?.unmade));
                let is_shared = others
                    .collect::<Option<Vec<_>>>()?
                    .iter()
                    .all(|&it| it == Some(id));
                let is_alike = |edge: &Edge| self.is_alike_in(id, own, &edge.state);
                (!is_shared || !edges.iter().all(is_alike)).then_some(id)
            };
            let objects = Vec::from_iter(own.items.iter().enumerate().filter_map(differing));
            if !objects.is_empty() {
                let edge = &mut edges[number];
                (self.ir.block, self.state) = (edge.block, std::mem::take(&mut edge.state));
                self.guarded(self.at.index, |this| this.make_objects(objects));
                (*edge, has_made) = (self.edge(), true);
            }
        }
        has_made
    }

    /// Jumps to a block with these slots, each as a double or as a word.
    fn pass(&mut self, block: Block, places: &[(usize, bool)]) {
        let arguments = self.arguments(places);
        self.ir.jump(block, &arguments);
    }

    fn arguments(&mut self, places: &[(usize, bool)]) -> Vec<ir::Value> {
        let argument = |&(place, is_double): &(usize, bool)| match is_double {
            true => self.double_at(place),
            false => self.word_at(place),
        };
        places.iter().map(argument).collect()
    }

    /// Makes the instruction in hand the head of a loop, with a parameter for each slot that it changes.
    /// `is_marked` says that it is the instruction by which the interpreter enters native loops.
    pub(super) fn open_loop(&mut self, is_marked: bool) {
        let number = self.heads_met;
        self.heads_met += 1;
        let may_check = self.may_guess && !Tier::history(self.host).has_misjudged_loop.get();
        self.shapes
            .resize(self.shapes.len().max(number + 1), Vec::new());
        let mut shapes = std::mem::take(&mut self.shapes[number]);
        let changed = self.changed_by_loop(is_marked);
        for (place, item) in self.state.items.iter().enumerate() {
            let (ty, is_stored) = item.map_or((Type::Any, false), |item| (item.ty, item.is_stored));
            if place == shapes.len() {
                let is_open = may_check && ty == Type::Any;
                shapes.push(Shape {
                    ty,
                    is_stored,
                    is_open,
                    home: Home::Unmoved,
                });
            }
            let shape = &mut shapes[place];
            shape.is_stored &= is_stored && self.may_guess;
            let can_be_checked = may_check && ty == Type::Any && is_checkable(shape.ty);
            if !self.may_guess || shape.ty != ty && !can_be_checked {
                (shape.ty, shape.is_open) = (Type::Any, false);
            }
            if !self.may_guess || ty == Type::Flonum || shape.ty == Type::Flonum || changed[place] {
                shape.home = Home::Parameter;
            }
        }

        let block = self.block();
        let places: Vec<usize> = (0..shapes.len().min(self.state.items.len()))
            .filter(|&place| self.state.items[place].is_some())
            .collect();
        let resume = self.at.index + usize::from(is_marked);
        self.keep_older();
        self.guarded_for(resume, Some(Cause::LoopTypes), |this| {
            for &place in &places {
                let ty = shapes[place].ty;
                if this.held(place).ty != ty && ty != Type::Any && ty != Type::Flonum {
                    let miss = this.miss();
                    this.narrow(place, ty, miss, true);
                }
            }
            this.make_everything(&[]);
            let arguments = this.arguments(&parameters(places.iter().copied(), &shapes));
            // Nothing may exit once a slot of the frame has been overwritten.
            for &place in &places {
                if shapes[place].home == Home::Frame {
                    this.leave_in_frame(place);
                }
            }
            this.ir.jump(block, &arguments);
        });

        self.ir.block = block;
        let mut items = Vec::with_capacity(places.len());
        for place in places {
            let Shape {
                ty,
                is_stored,
                home,
                ..
            } = shapes[place];
            let mut parameter = |of| self.ir.function.add_param(block, of);
            let item = match (home, ty) {
                (Home::Parameter, Type::Flonum) => Item {
                    is_stored,
                    ..Item::double(parameter(ir::Type::F64))
                },
                (Home::Parameter, _) => Item {
                    is_stored,
                    ..Item::word(parameter(ir::Type::I64), ty)
                },
                _ => Item {
                    ty,
                    ..*self.held(place)
                },
            };
            self.state.items[place] = Some(item);
            items.push((place, item));
        }
        self.shapes[number] = shapes;
        self.end_stretch();
        self.state.made.clear();
        let has_closure = self.state.has_closure;
        let head = Head {
            block,
            number,
            items,
            has_closure,
        };
        self.at.heads.insert(self.at.index, head);
    }

    /// For each place, whether the loop that begins here seems to write it. `go_back` makes sure.
    fn changed_by_loop(&self, is_marked: bool) -> Vec<bool> {
        let mut changed = vec![false; self.state.items.len()];
        let (own, rest) = (
            &mut changed[self.at.base..],
            &self.at.instructions[self.at.index..],
        );
        if !is_marked || self.at.restart == Some(self.at.index) {
            own.fill(true);
            return changed;
        }
        let goes_back = |it: &Decoded| matches!(it.operation, Operation::Loop { head, .. } if head.0 == self.at.index);
        let end = rest.iter().rposition(goes_back).unwrap_or(0);
        // Slot 0 holds the procedure, and is the result of whatever has none.
        let mut write = |slot: u16| {
            if let Some(is_changed) = own.get_mut(usize::from(slot)) {
                *is_changed = slot != 0;
            }
        };
        for instruction in rest[..=end].iter().filter(|it| it.branch.is_none()) {
            match (&instruction.operation, instruction.site) {
                (Operation::Loop { moves, .. }, _) if goes_back(instruction) => {
                    moves.chunks(2).for_each(|pair| write(pair[0]));
                }
                (Operation::Call { .. } | Operation::CallSlot { .. }, Some(site)) => {
                    write(site.head.result);
                }
                _ if matches!(
                    instruction.op,
                    Op::LoopHead | Op::Loop | Op::TailCall | Op::TailCallSlot
                ) => {}
                _ => write(instruction.result),
            }
        }
        changed
    }

    /// Keeps a slot that holds a word only in the frame, and readies that for calls.
    fn leave_in_frame(&mut self, place: usize) {
        if !self.held(place).is_stored {
            let word = self.word_at(place);
            self.store_slot(place, word);
        }
        let item = self.held(place);
        (item.word, item.is_stored) = (None, true);
        self.make_closure();
    }

    /// Jumps back to the head of a loop, and corrects the guess about it if need be.
    pub(super) fn go_back(&mut self, index: usize) {
        // Code that was entered at an inner loop has yet to meet the heads of the outer ones.
        let Some(head) = self.at.heads.get(&index).cloned() else {
            return self.go(index);
        };
        for &(place, at_head) in &head.items {
            let item = *self.held(place);
            let shape = &mut self.shapes[head.number][place];
            let before = (shape.ty, shape.is_stored, shape.home);
            let is_in_place = at_head.word.is_none_or(|word| item.word == Some(word))
                && (item.is_stored || !at_head.is_stored);
            match shape.home {
                Home::Parameter => shape.is_stored &= item.is_stored,
                _ if is_in_place => {}
                Home::Unmoved => shape.home = Home::Frame,
                Home::Frame => (shape.home, shape.is_stored) = (Home::Parameter, false),
            }
            if shape.is_open && is_checkable(item.ty) {
                shape.ty = item.ty;
            } else if !item.ty.implies(shape.ty) {
                shape.ty = Type::Any;
            }
            shape.is_open = false;
            self.guessed_wrong |= before != (shape.ty, shape.is_stored, shape.home);
        }
        if !self.guessed_wrong {
            self.forget_dead(index);
            let places = head.items.iter().map(|&(place, _)| place);
            let places = parameters(places, &self.shapes[head.number]);
            self.guarded(index, |this| {
                if head.has_closure {
                    this.make_closure();
                }
                this.make_everything(&[]);
                this.pass(head.block, &places);
            });
        }
    }
}

/// What holds of all the items.
fn common(items: &[Item]) -> Item {
    items.iter().fold(items[0], |known, item| Item {
        word: known.word.filter(|_| known.word == item.word),
        double: known.double.filter(|_| known.double == item.double),
        is_stored: known.is_stored && item.is_stored,
        unmade: known.unmade.filter(|_| known.unmade == item.unmade),
        origin: known.origin.filter(|_| known.origin == item.origin),
        ty: if known.ty == item.ty {
            known.ty
        } else {
            Type::Any
        },
    })
}

/// Whether it pays to check for this type before a loop whose every turn leaves it.
fn is_checkable(ty: Type) -> bool {
    matches!(
        ty,
        Type::Fixnum | Type::Flonum | Type::VECTOR | Type::Kind(_)
    )
}

/// The places that are passed to the head of a loop, and whether as doubles.
fn parameters(places: impl Iterator<Item = usize>, shapes: &[Shape]) -> Vec<(usize, bool)> {
    let passed = places.filter(|&place| shapes[place].home == Home::Parameter);
    Vec::from_iter(passed.map(|place| (place, shapes[place].ty == Type::Flonum)))
}
