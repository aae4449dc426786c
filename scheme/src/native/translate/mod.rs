//! From instructions to IR.
//!
//! The translator runs through the instructions with a [`State`]: what it knows of each slot, and
//! where the value is. It takes them in order, so that all the ways to one are known when it gets
//! there, except for the jumps back to a loop. About those it makes a guess, and if the guess is
//! wrong it starts again.

#![deny(unsafe_code)]

mod arithmetic;
mod calls;
mod characters;
mod closures;
mod constants;
mod data;
mod elements;
mod exits;
mod foreign;
mod frame;
mod globals;
mod heap;
mod inline;
mod joins;
mod lists;
mod predicates;
mod primitives;
mod spread;
mod stretches;
mod switch;
mod unmade;
mod values;

use std::collections::BTreeMap;
use std::mem::offset_of;

use mclosure_jit::ir::{self, Builder, Definition, Function, Linkage, Module, Symbol, SymbolId};
use rustc_hash::FxHashMap;

pub(super) use self::exits::Cause;
use self::exits::Guards;
pub(crate) use self::exits::Map;
use self::joins::{Edge, Head, Shape};
use self::stretches::{Stretch, StretchId};
use self::unmade::{ObjectId, Unmade};
use self::values::Item;
use crate::bytecode::live_before_instructions;
use crate::heap::layout::{FRAME_SLOTS, REGISTER_SLOTS, SPILL_SLOTS};
use crate::heap::{Cell, Procedure, Value};
use crate::machine::code::{Branch, Code, Decoded, Op, Operation, Site, Words};
use crate::machine::{Level, Machine, Registers};

/// The symbol of the compiled function.
pub(super) const ENTRY: &str = "procedure";

/// Larger procedures stay interpreted.
const MOST_INSTRUCTIONS: usize = 20_000;

/// After this many wrong guesses about loops, the translator assumes nothing about them.
const GUESSES: usize = 10;

/// Where machine code is entered.
#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    Procedure,
    /// The head of a loop, by its index, with the interpreter's frame.
    Loop(usize),
    /// The return from a call in a frame that was captured.
    Resumption(&'a Site),
}

/// How a clause is to be translated.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) most_nodes: usize,
    /// For quick code, the address of the number that it counts down. It exits below zero.
    pub(super) fuel: Option<usize>,
    /// See `stretches`.
    pub(super) shares_exits: bool,
    /// Whether the instructions that have never run are left to the interpreter.
    pub(super) has_gaps: bool,
}

impl Plan {
    pub(super) fn is_quick(&self) -> bool {
        self.fuel.is_some()
    }
}

/// Why there is no machine code.
pub(super) enum Refusal {
    /// It would take too long to compile, so far.
    ForNow,
    ForGood,
}

/// What machine code needs for as long as it exists.
#[derive(Default)]
pub(super) struct Translation {
    #[expect(clippy::vec_box, reason = "the code holds their addresses")]
    maps: Vec<Box<Map>>,
    /// The code objects that it calls directly or has inlined.
    pub(super) kept: Vec<Value>,
    pub(super) assumed: Vec<Cell>,
    /// The size of its IR.
    pub(super) nodes: usize,
}

#[derive(Clone, Default)]
struct State {
    /// The slots of the procedure, then those of each call that is being inlined.
    items: Vec<Option<Item>>,
    /// Whether the frame's closure has been made.
    has_closure: bool,
    /// Whether the frame holds the caller's closure, which then needs no register.
    holds_older: bool,
    stretch: Option<StretchId>,
    /// The objects that have been made since the last call. Unmade ones may refer to them.
    made: Vec<(ObjectId, ir::Value)>,
}

/// One run through the instructions of a clause: the one being compiled, or one that is inlined.
struct Activation<'a> {
    code: &'a Code,
    instructions: Vec<Decoded<'a>>,
    /// The live slots before each instruction that begins a step.
    live: Vec<Option<Vec<u64>>>,
    /// Where its slots begin.
    base: usize,
    /// The calls that it is inlined into, outermost first.
    callers: Vec<Level>,
    /// The slot of the last of those that takes its result.
    result: usize,
    /// How many values that call receives, if they could come in registers.
    values_wanted: Option<usize>,
    /// Where a tail call of the clause itself goes, if it has one.
    restart: Option<usize>,
    /// The instruction in hand.
    index: usize,
    /// The ways to instructions that are yet to be translated.
    pending: BTreeMap<usize, Vec<Edge>>,
    heads: FxHashMap<usize, Head>,
    /// The ways back to the caller, if it is inlined.
    returns: Vec<Edge>,
}

struct Translator<'a> {
    vm: &'a Machine,
    host: &'a Code,
    ir: Builder,
    /// The function being built, unless it takes over a frame, and the code of its closure.
    itself: Option<SymbolId>,
    scanner: SymbolId,
    /// The address of the native frame, and how many slots it needs.
    frame: ir::Value,
    frame_slots: usize,
    older: ir::Value,
    /// The interpreter's slots, if the function takes over its frame.
    borrowed_slots: Option<ir::Value>,
    at: Activation<'a>,
    /// The clauses whose activations are in progress.
    inlining: Vec<&'a Code>,
    inlined_instructions: usize,
    plan: Plan,
    /// Whether the call has yet to be counted.
    is_uncounted: bool,
    stretches: Vec<Stretch>,
    spiller: Option<ir::Block>,
    state: State,
    objects: Vec<Unmade>,
    /// The closures that exist already, and that the code treats as constants.
    closures: Vec<Procedure>,
    guards: Guards,
    /// The guess for each loop head, in the order in which they are met.
    shapes: Vec<Vec<Shape>>,
    heads_met: usize,
    may_guess: bool,
    guessed_wrong: bool,
    made: Translation,
}

/// Translates all of a clause that can be reached from an entry, if that takes no more IR than
/// the plan allows.
pub(super) fn translate(
    vm: &Machine,
    code: &Code,
    start: Entry,
    plan: Plan,
) -> Result<(Module, Translation), Refusal> {
    let is_too_large = code.instructions().len() > MOST_INSTRUCTIONS
        || usize::from(code.frame_size) > SPILL_SLOTS / 2
        || code.arity.slots() > FRAME_SLOTS;
    if is_too_large || !is_translatable(code) {
        return Err(Refusal::ForGood);
    }
    let (mut shapes, mut attempts) = (Vec::new(), 0);
    loop {
        let mut module = Module::default();
        let entry = module.symbols.push(Symbol::new(ENTRY, Linkage::Global));
        let scanner = module.symbols.push(Symbol::new("closure", Linkage::Local));
        let itself = matches!(start, Entry::Procedure).then_some(entry);
        let mut translator = Translator::new(vm, code, plan, itself, scanner);
        translator.shapes = shapes;
        translator.may_guess = attempts < GUESSES;
        translator.is_uncounted = !matches!(start, Entry::Loop(_));
        if plan.is_quick() {
            translator.keep_older();
        }
        match start {
            Entry::Procedure => translator.enter_procedure(),
            Entry::Loop(head) => translator.enter_loop(head),
            Entry::Resumption(site) => translator.enter_resumption(site),
        }
        translator.run();
        if translator.is_too_long() {
            return Err(Refusal::ForNow);
        }
        if translator.guessed_wrong {
            (shapes, attempts) = (translator.shapes, attempts + 1);
            continue;
        }
        let (function, made) = translator.finish();
        module.symbols[entry].definition = Definition::Function(Box::new(function));
        module.symbols[scanner].definition = Definition::Function(Box::new(frame::scanner()));
        return Ok((module, made));
    }
}

/// The bodies of `call/cc`, `apply` and their like work on the interpreter's own state.
fn is_translatable(code: &Code) -> bool {
    use Op::{Apply, ApplyValues, CallCc, Continue, PerformBuffered};
    !code.instructions().is_empty()
        && !code.has_any_of(&[Apply, ApplyValues, CallCc, Continue, PerformBuffered])
}

/// A function of this many words, which returns one.
fn signature(parameters: usize) -> ir::Signature {
    ir::Signature {
        params: vec![ir::Param::Scalar(ir::Type::I64); parameters],
        result: Some(ir::Type::I64),
        variadic: false,
    }
}

impl<'a> Activation<'a> {
    fn new(code: &'a Code, base: usize, callers: Vec<Level>) -> Activation<'a> {
        Activation {
            code,
            instructions: code.decoded(),
            live: live_before_instructions(code),
            base,
            callers,
            result: 0,
            values_wanted: None,
            restart: None,
            index: 0,
            pending: BTreeMap::new(),
            heads: FxHashMap::default(),
            returns: Vec::new(),
        }
    }
}

impl<'a> Translator<'a> {
    fn new(
        vm: &'a Machine,
        host: &'a Code,
        plan: Plan,
        itself: Option<SymbolId>,
        scanner: SymbolId,
    ) -> Self {
        // The parameters of a function that takes over a frame end with `slots` and `older`.
        let count = itself.map_or(4, |_| 1 + REGISTER_SLOTS.min(host.arity.slots()));
        let mut function = Function::new(signature(count));
        let parameters = function.blocks[function.entry()].params.clone();
        let frame = function.add_slot(0, 8);
        Translator {
            vm,
            host,
            ir: Builder::new(function),
            itself,
            scanner,
            frame,
            frame_slots: 0,
            older: parameters[if itself.is_some() { 0 } else { 3 }],
            borrowed_slots: itself.is_none().then(|| parameters[2]),
            at: Activation::new(host, 0, Vec::new()),
            inlining: vec![host],
            inlined_instructions: 0,
            plan,
            is_uncounted: false,
            stretches: Vec::new(),
            spiller: None,
            state: State::default(),
            objects: Vec::new(),
            closures: Vec::new(),
            guards: Guards::default(),
            shapes: Vec::new(),
            heads_met: 0,
            may_guess: true,
            guessed_wrong: false,
            made: Translation::default(),
        }
    }

    fn finish(mut self) -> (Function, Translation) {
        self.finish_exits();
        self.made.nodes = self.ir.function.nodes.len();
        let size = frame::FRAME_HEADER as usize + 8 * self.frame_slots;
        (self.ir.function.slots.values_mut()).for_each(|slot| slot.size = size as u32);
        (self.ir.function, self.made)
    }

    /// Begins the activation in hand with the procedure and its arguments.
    fn begin(&mut self, operands: Vec<Item>) {
        let start = usize::from(self.at.instructions[0].op == Op::Widen);
        self.at.restart = self.calls_itself_last().then_some(start);
        self.replace_slots(operands);
        self.go(start);
    }

    fn replace_slots(&mut self, operands: Vec<Item>) {
        let items = &mut self.state.items;
        items.resize(self.at.base, None);
        items.extend(operands.into_iter().map(|item| Some(item.moved())));
        items.resize(self.at.base + usize::from(self.at.code.frame_size), None);
    }

    fn is_too_long(&self) -> bool {
        self.ir.function.nodes.len() > self.plan.most_nodes
    }

    /// Translates all that the activation in hand can reach.
    fn run(&mut self) {
        while !self.is_too_long()
            && let Some((index, edges)) = self.at.pending.pop_first()
        {
            self.at.index = index;
            if self.plan.has_gaps && !self.in_hand().has_run {
                for edge in edges {
                    self.follow(edge);
                    self.forget_dead(index);
                    self.leave_for_unvisited();
                }
                continue;
            }
            self.join(edges);
            if std::mem::take(&mut self.is_uncounted) && self.plan.is_quick() {
                self.enter_stretch();
                self.guarded(index, Self::count);
            }
            let op = self.in_hand().op;
            if op == Op::LoopHead || self.at.restart == Some(index) {
                self.open_loop(op == Op::LoopHead);
            } else if op == Op::Poll {
                // The sample belongs to this place, and not to where the stretch began.
                self.end_stretch();
            }
            self.enter_stretch();
            self.guarded(index, |this| {
                this.end_stretch_at_effect();
                this.instruction();
            });
        }
    }

    /// Translates one instruction, and ends the block or leaves it to an edge.
    fn instruction(&mut self) {
        match self.in_hand().operation.clone() {
            Operation::LoopHead {} => self.next(),
            Operation::Poll {} => {
                self.poll();
                self.next();
            }
            Operation::Jump { target } => self.go(target.0),
            Operation::Loop { moves, head } => {
                self.count();
                self.poll();
                for pair in moves.chunks(2) {
                    let item = self.item(pair[1]);
                    self.set(pair[0], item);
                }
                self.go_back(head.0);
            }
            Operation::Return { from } => {
                let result = self.item(from);
                self.return_item(result);
            }
            Operation::ReturnImmediate { value } => {
                let result = self.immediate(value);
                self.return_item(result);
            }
            Operation::Call {
                callee, arguments, ..
            } => self.call_place(callee, &arguments, false),
            Operation::TailCall { callee, arguments } => self.call_place(callee, &arguments, true),
            Operation::CallSlot {
                callee, arguments, ..
            } => self.call_slot(callee, &arguments, false),
            Operation::TailCallSlot { callee, arguments } => {
                self.call_slot(callee, &arguments, true)
            }
            Operation::CallMany { operands, .. } => {
                self.call_slot(operands[0], &operands[1..], false)
            }
            Operation::TailCallMany { operands } => {
                self.call_slot(operands[0], &operands[1..], true)
            }
            test if self.in_hand().branch.is_some() => self.predicate(&test),
            other => {
                if self.fold().is_none() && !self.arithmetic(&other) && !self.data(&other) {
                    self.general_case();
                }
            }
        }
    }

    fn in_hand(&self) -> &Decoded<'a> {
        &self.at.instructions[self.at.index]
    }

    fn site(&self) -> &'a Site {
        self.in_hand().site.expect("the instruction has a site")
    }

    fn branch(&self) -> Branch {
        self.in_hand().branch.expect("the instruction is a branch")
    }

    fn next(&mut self) {
        self.go(self.at.index + 1);
    }

    /// Stores the result of the instruction in hand, and goes on.
    fn yield_item(&mut self, result: Item) {
        self.set(self.in_hand().result, result);
        self.next();
    }

    /// The address of a field of the machine's registers.
    fn register(&mut self, offset: usize) -> (ir::Value, i64) {
        let registers = std::ptr::from_ref(self.vm.registers());
        (self.int(registers as usize), offset as i64)
    }

    fn read_register(&mut self, offset: usize) -> ir::Value {
        let (base, offset) = self.register(offset);
        self.load(base, offset)
    }

    fn write_register(&mut self, offset: usize, value: ir::Value) {
        let (base, offset) = self.register(offset);
        self.ir.store(base, offset, value);
        self.end_stretch();
    }

    /// Reads a register that the signal handler writes.
    fn read_volatile(&mut self, offset: usize) -> ir::Value {
        let (base, offset) = self.register(offset);
        let address = self.ir.offset(base, offset);
        let access = ir::Access {
            volatile: true,
            ..ir::Access::of(ir::Type::I64)
        };
        (self.ir).push(ir::Op::Load(access), Some(ir::Type::I64), &[address])
    }

    /// In quick code, counts a call or a turn, and exits if that makes it worth optimising.
    fn count(&mut self) {
        if let Some(address) = self.plan.fuel {
            let address = self.int(address);
            let fuel = self.load(address, 0);
            let left = self.ir.offset(fuel, -1);
            self.ir.store(address, 0, left);
            let is_left = self.ir.compare_with(ir::Condition::GreaterEqual, left, 0);
            self.require_routinely(is_left);
        }
    }

    fn poll(&mut self) {
        let interrupted = self.read_volatile(offset_of!(Registers, interrupted));
        let is_quiet = self.ir.equals(interrupted, 0);
        self.require_routinely(is_quiet);
    }
}

fn has(mask: &[u64], slot: usize) -> bool {
    mask[slot / 64] >> (slot % 64) & 1 != 0
}
