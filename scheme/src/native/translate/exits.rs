//! What happens when a check fails: an exit to the interpreter, or the general case done by Rust.
//!
//! Either starts from the state before the instruction, so an instruction makes all its checks
//! before it has any effect.

use std::mem::offset_of;

use mclosure_jit::ir::{self, Block, Condition};

use super::Translator;
use super::stretches::StretchId;
use super::unmade::Recipe;
use super::values::{Item, Type};
use crate::heap::layout;
use crate::machine::code::{Argument, Op, Site, Words};
use crate::machine::evaluator::{
    ms_finish_primitive, ms_finish_test, ms_leave_frame, ms_leave_procedure, ms_perform_for_native,
};
use crate::machine::{FrameMap, Instruction, Level, Registers};
use crate::native::Tier;

/// Why native code leaves for the interpreter.
#[derive(Clone, Copy)]
pub(in crate::native) enum Cause {
    /// A full nursery, Ctrl-C, or something else that says nothing against the code.
    Routine,
    Operands(*const Site),
    LoopTypes,
    /// An instruction that had never run, or any check of a stretch.
    Unknown,
}

/// Describes a native frame at a call, or the spilled slots at an exit.
#[repr(C)]
pub(crate) struct Map {
    pub(in crate::native) head: FrameMap,
    levels: Vec<Level>,
    pub(in crate::native) generation: u32,
    pub(in crate::native) is_quick: bool,
    pub(in crate::native) cause: Cause,
    /// The spilled slots that hold bare doubles.
    pub(in crate::native) flonums: Vec<usize>,
    /// The objects that are yet to be made, each after its parts.
    pub(in crate::native) objects: Vec<Recipe>,
}

/// The blocks that failed checks go to, made when they are first needed.
#[derive(Default)]
pub(super) struct Guards {
    miss: Option<Block>,
    routine: Option<Block>,
    /// The stretch whose exit serves for both.
    shared: Option<StretchId>,
}

/// Where the interpreter goes on after an exit: its frames, and the instruction of the newest.
pub(super) struct Resumption {
    levels: Vec<Level>,
    instruction: *const Instruction,
}

impl Translator<'_> {
    /// Runs `work`, whose checks fall back on the instruction `resume` in the present state.
    pub(super) fn guarded(&mut self, resume: usize, work: impl FnOnce(&mut Self)) {
        self.guarded_for(resume, None, work);
    }

    /// `cause` is that of a miss, if it is not the operands of the instruction in hand.
    pub(super) fn guarded_for(
        &mut self,
        resume: usize,
        cause: Option<Cause>,
        work: impl FnOnce(&mut Self),
    ) {
        let outer = std::mem::take(&mut self.guards);
        self.guards.shared =
            (self.state.stretch).filter(|_| cause.is_none() && !self.expects_misses());
        if self.guards.shared.is_some() {
            work(self);
            self.guards = outer;
            return;
        }
        let before = self.state.clone();
        work(self);
        let after = (self.ir.block, std::mem::take(&mut self.state));
        if let Some(block) = self.guards.miss.take() {
            (self.ir.block, self.state) = (block, before.clone());
            match cause {
                Some(cause) => self.exit(resume, cause),
                None if self.expects_misses() => self.general_case(),
                None => self.exit(resume, Cause::Operands(self.site())),
            }
        }
        if let Some(block) = self.guards.routine {
            (self.ir.block, self.state) = (block, before);
            self.exit(resume, Cause::Routine);
        }
        (self.ir.block, self.state) = after;
        self.guards = outer;
    }

    fn expects_misses(&self) -> bool {
        self.in_hand()
            .site
            .is_some_and(|site| match self.in_hand().op {
                // The interpreter always leaves this one to Rust, which therefore says nothing.
                Op::Perform => {
                    site.is_polymorphic.get() || site.primitive().is_some_and(|it| it.is_predicate)
                }
                _ => site.was_performed.get(),
            })
    }

    /// Where to go if the operands are not what the fast path handles.
    pub(super) fn miss(&mut self) -> Block {
        if let Some(stretch) = self.guards.shared {
            return self.exit_of(stretch);
        }
        *(self.guards.miss).get_or_insert_with(|| self.ir.function.add_block())
    }

    pub(super) fn routine_exit(&mut self) -> Block {
        if let Some(stretch) = self.guards.shared {
            return self.exit_of(stretch);
        }
        *(self.guards.routine).get_or_insert_with(|| self.ir.function.add_block())
    }

    pub(super) fn require(&mut self, condition: ir::Value) {
        let miss = self.miss();
        self.ir.continue_if(condition, miss, true);
    }

    pub(super) fn require_routinely(&mut self, condition: ir::Value) {
        let exit = self.routine_exit();
        self.ir.continue_if(condition, exit, true);
    }

    /// The activation in hand as a level of a map.
    pub(super) fn level(&self, at: *const Site) -> Level {
        Level {
            at,
            base: self.at.base,
            size: self.at.code.frame_size.into(),
        }
    }

    /// The address of a new map, and the map.
    pub(super) fn map(&mut self, levels: Vec<Level>) -> (ir::Value, &mut Map) {
        let head = FrameMap {
            levels: levels.as_ptr(),
            count: levels.len(),
            resume: std::ptr::null(),
            finish: 0,
            host: self.host.object,
        };
        let map = Box::new(Map {
            head,
            levels,
            generation: Tier::history(self.host).generation.get(),
            is_quick: self.plan.is_quick(),
            cause: Cause::Routine,
            flonums: Vec::new(),
            objects: Vec::new(),
        });
        let address = self.int(&raw const *map as usize);
        let index = self.made.maps.len();
        self.made.maps.push(map);
        (address, &mut self.made.maps[index])
    }

    fn exit(&mut self, resume: usize, cause: Cause) {
        self.exit_to(self.resumption(resume), cause, 0);
    }

    /// At an instruction of the activation in hand.
    pub(super) fn resumption(&self, index: usize) -> Resumption {
        Resumption {
            levels: [&self.at.callers[..], &[self.level(std::ptr::null())]].concat(),
            instruction: &raw const self.at.code.instructions()[index],
        }
    }

    /// `finish` is the handler that takes the place of the instruction's own, if there is one.
    pub(super) fn exit_to(&mut self, resume: Resumption, cause: Cause, finish: usize) {
        let (objects, mut flonums) = (self.spill_unmade(), Vec::new());
        for place in 0..self.state.items.len() {
            let contents = match self.state.items[place] {
                None => continue,
                Some(item) if item.is_stored && self.plan.is_quick() => continue,
                Some(Item {
                    word: None,
                    double: Some(double),
                    ..
                }) => {
                    flonums.push(place);
                    double
                }
                Some(_) => self.word_at(place),
            };
            match self.plan.is_quick() {
                true => self.store_slot(place, contents),
                false => self.write_register(offset_of!(Registers, spill) + 8 * place, contents),
            }
        }

        let (address, map) = self.map(resume.levels);
        (map.head.resume, map.cause, map.flonums) = (resume.instruction, cause, flonums);
        (map.head.finish, map.objects) = (finish, objects);
        if self.plan.is_quick() {
            let spiller = self.spiller();
            return self.ir.jump(spiller, &[address]);
        }
        self.leave_with(address);
    }

    /// Hands the spilled slots to the interpreter, with the address of their map.
    pub(super) fn leave_with(&mut self, address: ir::Value) {
        let operands = match self.borrowed_slots {
            Some(slots) => vec![
                self.int(ms_leave_frame as *const () as usize),
                self.register(0).0,
                address,
                slots,
                self.older(),
            ],
            None => vec![
                self.int(ms_leave_procedure as *const () as usize),
                self.older(),
                address,
            ],
        };
        self.tail_call(&operands);
    }

    /// Has Rust do the instruction in hand, as `op_perform` and `perform_test` do.
    pub(super) fn general_case(&mut self) {
        let (is_test, arguments) = (self.in_hand().branch.is_some(), self.site().arguments());
        let result = match (self.site().primitive()).and_then(|it| it.leaf(arguments.len())) {
            Some(leaf) => self.call_primitive(leaf, &arguments, is_test),
            None => self.perform(),
        };
        if is_test {
            let is_false = self.ir.equals(result, layout::FALSE);
            self.branch_on(is_false, !self.branch().if_primitive_is);
        } else {
            self.yield_item(Item::word(result, Type::Any));
        }
    }

    /// The slots stay in registers, since nothing looks at the frame. If the primitive fails, or a
    /// collection is due after it, the interpreter sees to that.
    fn call_primitive(&mut self, leaf: usize, arguments: &[Argument], is_test: bool) -> ir::Value {
        let mut operands = vec![
            self.int(leaf),
            self.read_register(offset_of!(Registers, machine)),
            self.int(arguments.len()),
        ];
        for &source in arguments {
            let item = self.argument(source);
            operands.push(self.word_of(item));
        }
        let (result, unfinished) = (self.call_leaf(&operands), self.block());
        let is_finished =
            (self.ir).compare_with(Condition::NotEqual, result, layout::FAILED as i64);
        self.ir.continue_if(is_finished, unfinished, true);
        let finished = (self.ir.block, self.state.clone());
        self.ir.block = unfinished;
        let finish = match is_test {
            true => ms_finish_test as *const (),
            false => ms_finish_primitive as *const (),
        };
        self.exit_to(
            self.resumption(self.at.index),
            Cause::Routine,
            finish as usize,
        );
        (self.ir.block, self.state) = finished;
        result
    }

    fn perform(&mut self) -> ir::Value {
        let site = self.site();
        self.keep_only(site.live());
        let levels = [&self.at.callers[..], &[self.level(site)]].concat();
        self.suspend(levels);
        let slots = self.frame_slot(self.at.base);
        let perform = self.int(ms_perform_for_native as *const () as usize);
        let site = self.int(std::ptr::from_ref(site) as usize);
        let operands = [perform, self.register(0).0, site, slots, self.frame];
        self.call(&operands)
    }
}
