//! Inlining: which calls, and the translation of a callee within its caller.

use std::ptr;

use super::closures::Origin;
use super::unmade::UNMADE_WORDS;
use super::values::{Item, Type};
use super::{Activation, Translator, is_translatable};
use crate::heap::layout::{FRAME_SLOTS, SPILL_SLOTS};
use crate::machine::Level;
use crate::machine::code::{Code, live_slots};
use crate::native::Native;

/// The longest clause that is inlined, and the most instructions inlined into one procedure.
/// Both are doubled for a call that spares a closure, or shows the callee which procedure it is given.
const INLINE_SIZE: usize = 32;
const INLINE_BUDGET: usize = 96;

/// The longest that quick code inlines.
const QUICK_INLINE_SIZE: usize = 12;

/// A clause this short is inlined even when the budget is spent, or it has seldom been called.
const TRIVIAL_SIZE: usize = 6;
const INLINE_DEPTH: usize = 4;

/// How much deeper a closure is inlined that the same code has made. Those of one `lambda` are often
/// nested in one another, with no recursion.
const CLOSURE_NESTING: usize = 3;

/// The same for a short procedure that recurs by one call. The processor predicts only the newest
/// few returns, so a deep recursion pays for each machine frame.
const UNROLLING: usize = 2;

impl<'a> Translator<'a> {
    /// Where the slots of the callee in hand begin: right after the last that its caller keeps.
    fn callee_base(&self, is_tail: bool) -> usize {
        let last = live_slots(self.site()).last().filter(|_| !is_tail);
        self.at.base + last.map_or(0, |slot| slot + 1)
    }

    pub(super) fn should_inline(&self, code: &Code, operands: &[Item], is_tail: bool) -> bool {
        let size = code.size();
        let is_active = |outer: &&&Code| ptr::eq(**outer, code);
        let is_known = |item: &Item| matches!(item.ty, Type::Procedure(_));
        let is_new = matches!(operands[0].origin, Some(Origin::Made(_)));
        let (longest, budget) = if self.plan.is_quick() {
            (QUICK_INLINE_SIZE, INLINE_BUDGET)
        } else if is_new || operands[1..].iter().any(is_known) {
            (2 * INLINE_SIZE, 2 * INLINE_BUDGET)
        } else {
            (INLINE_SIZE, INLINE_BUDGET)
        };
        let is_same_call = |caller: &Level| ptr::eq(caller.at, self.site());
        let unrolls = size <= INLINE_SIZE / 2 && self.at.callers.last().is_some_and(is_same_call);
        let nesting = match self.plan.is_quick() {
            false if is_new => CLOSURE_NESTING,
            false if unrolls => UNROLLING,
            _ => 0,
        };
        let fits = size <= longest && self.inlined_instructions + size <= budget;
        (size <= TRIVIAL_SIZE || fits && Native::of(self.vm).is_warm(code))
            && self.inlining.len() <= INLINE_DEPTH + nesting
            && self.inlining.iter().filter(is_active).count() < 2 + nesting
            && usize::from(code.frame_size) <= FRAME_SLOTS
            && self.callee_base(is_tail) + FRAME_SLOTS + UNMADE_WORDS <= SPILL_SLOTS
            && is_translatable(code)
    }

    pub(super) fn inline(
        &mut self,
        code: &'a Code,
        operands: Vec<Item>,
        levels: Vec<Level>,
        is_tail: bool,
    ) {
        (code.assumed().into_iter()).for_each(|cell| self.assume(cell));
        self.inlined_instructions += code.size();
        let mut callee = Activation::new(code, self.callee_base(is_tail), levels);
        callee.result = match is_tail {
            true => self.at.result,
            false => self.place_of(self.site().head.result),
        };
        callee.values_wanted = self.values_wanted(is_tail);
        let caller = std::mem::replace(&mut self.at, callee);
        self.inlining.push(code);
        self.begin(operands);
        self.run();
        self.inlining.pop();
        let mut returns = std::mem::replace(&mut self.at, caller).returns;
        if is_tail {
            return self.at.returns.append(&mut returns);
        }
        for edge in returns {
            self.follow(edge);
            self.next();
        }
    }
}
