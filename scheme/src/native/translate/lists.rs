//! Short loops along lists. A list that is long, and so perhaps circular, is left to Rust.

use mclosure_jit::ir::{self, BinaryOp, Condition};

use super::Translator;
use super::data::half;
use super::values::{Item, Type};
use crate::heap::Value;
use crate::heap::layout::{FALSE, Kind, NIL, SHORT_LIST, TAG_BITS, TAG_PAIR};
use crate::machine::code::{Argument, Slot, Words};

const ONE: i64 = 1 << TAG_BITS;
const LIMIT: i64 = SHORT_LIST as i64 * ONE;

impl Translator<'_> {
    /// Begins a loop along `list` with a fixnum, and returns its head and those two.
    fn walk(&mut self, list: ir::Value, count: ir::Value) -> (ir::Block, [ir::Value; 2]) {
        let head = self.block();
        let variables = [(); 2].map(|()| self.ir.function.add_param(head, ir::Type::I64));
        self.ir.jump(head, &[list, count]);
        self.ir.block = head;
        (head, variables)
    }

    /// The number of pairs in a list as a fixnum, and whether it ends in the empty list.
    fn measure(&mut self, list: Slot) -> (ir::Value, ir::Value) {
        let (list, zero, end) = (self.word(list), self.int(0), self.block());
        let (head, [rest, count]) = self.walk(list, zero);
        let is_pair = self.ir.has_tag(rest, TAG_PAIR);
        self.ir.continue_if(is_pair, end, false);
        let is_short = self.ir.compare_with(Condition::Below, count, LIMIT);
        self.require(is_short);
        let next = [self.load(rest, half(1)), self.ir.offset(count, ONE)];
        self.ir.jump(head, &next);
        self.ir.block = end;
        (count, self.ir.equals(rest, NIL))
    }

    fn unmade_length(&mut self, list: Slot) -> Option<usize> {
        let list = self.item(list);
        Some(self.elements_of(list)?.len())
    }

    pub(super) fn list_length(&mut self, list: Slot) -> Item {
        if let Some(length) = self.unmade_length(list) {
            return self.immediate(length.into());
        }
        let (count, is_proper) = self.measure(list);
        self.require(is_proper);
        Item::word(count, Type::Fixnum)
    }

    /// Ends the instruction in hand with `list?` of a slot.
    pub(super) fn is_list(&mut self, list: Slot) {
        if self.unmade_length(list).is_some() {
            return self.yield_truth(&[]);
        }
        let (_, is_proper) = self.measure(list);
        self.yield_truth(&[is_proper]);
    }

    /// Ends the instruction in hand with whether all the conditions hold. Each outcome goes its own
    /// way, past any test of it.
    pub(super) fn yield_truth(&mut self, conditions: &[ir::Value]) {
        let no = (!conditions.is_empty()).then(|| (self.block(), self.state.clone()));
        if let Some((block, _)) = no {
            (conditions.iter()).for_each(|&holds| self.ir.continue_if(holds, block, false));
        }
        let yes = self.immediate(Value::TRUE);
        self.yield_item(yes);
        if let Some(way) = no {
            (self.ir.block, self.state) = way;
            let no = self.immediate(Value::FALSE);
            self.yield_item(no);
        }
    }

    /// What follows so many pairs of a list, or with `takes_car` the first element of that.
    pub(super) fn list_tail(&mut self, list: Slot, index: ir::Value, takes_car: bool) -> Item {
        let (list, end) = (self.word(list), self.block());
        let is_short = self.ir.compare_with(Condition::Below, index, LIMIT);
        self.require(is_short);
        let (head, [rest, left]) = self.walk(list, index);
        self.ir.continue_if(left, end, false);
        let next = [self.half_of(rest, 1), self.ir.offset(left, -ONE)];
        self.ir.jump(head, &next);
        self.ir.block = end;
        Item::word(
            if takes_car {
                self.half_of(rest, 0)
            } else {
                rest
            },
            Type::Any,
        )
    }

    /// `memq`, or with `in_entries` `assq`.
    pub(super) fn search_by_eq(&mut self, key: Slot, list: Slot, in_entries: bool) -> Item {
        self.refuse_boxed_flonum(key);
        let (key, list) = (self.word(key), self.word(list));
        self.search(key, list, in_entries)
    }

    /// The same for any equivalence, if the key is a symbol or no reference. Rust takes other keys.
    pub(super) fn search_for_unique(
        &mut self,
        key: Slot,
        list: Argument,
        in_entries: bool,
    ) -> Item {
        self.site().is_polymorphic.set(true);
        let (word, list) = (self.word(key), self.argument(list));
        let list = self.word_of(list);
        if self.type_of(key).may_be_reference() {
            let (unique, miss) = (self.block(), self.miss());
            let is_reference = self.ir.with(BinaryOp::And, word, 1);
            self.ir.continue_if(is_reference, unique, false);
            let is_symbol = self.has_kind(word, Kind::Symbol.tag(), miss, false);
            self.ir.branch(is_symbol, unique, miss);
            self.ir.block = unique;
        }
        self.search(word, list, in_entries)
    }

    fn search(&mut self, key: ir::Value, list: ir::Value, in_entries: bool) -> Item {
        let limit = self.int(SHORT_LIST);
        let [head, end, found, done] = [(); 4].map(|()| self.block());
        let [rest, left] = [(); 2].map(|()| self.ir.function.add_param(head, ir::Type::I64));
        let result = self.ir.function.add_param(done, ir::Type::I64);
        self.ir.jump(head, &[list, limit]);

        self.ir.block = head;
        let is_pair = self.ir.has_tag(rest, TAG_PAIR);
        self.ir.continue_if(is_pair, end, false);
        let (mut holder, mut candidate) = (rest, self.load(rest, half(0)));
        if in_entries {
            let is_entry = self.ir.has_tag(candidate, TAG_PAIR);
            self.require(is_entry);
            (holder, candidate) = (candidate, self.load(candidate, half(0)));
        }
        let differs = self.ir.compare(Condition::NotEqual, candidate, key);
        self.ir.continue_if(differs, found, false);
        let (next, left) = (self.load(rest, half(1)), self.ir.offset(left, -1));
        self.require(left);
        self.ir.jump(head, &[next, left]);

        self.ir.block = found;
        self.ir.jump(done, &[holder]);
        self.ir.block = end;
        let (is_proper, none) = (self.ir.equals(rest, NIL), self.int(FALSE));
        self.require(is_proper);
        self.ir.jump(done, &[none]);
        self.ir.block = done;
        Item::word(result, Type::Any)
    }

    fn half_of(&mut self, pair: ir::Value, which: usize) -> ir::Value {
        let is_pair = self.ir.has_tag(pair, TAG_PAIR);
        self.require(is_pair);
        self.load(pair, half(which))
    }
}
