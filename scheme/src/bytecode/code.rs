//! Code objects. Each is one clause of a procedure: a pinned object, which the evaluator reads, and
//! a [`Code`] that it owns.
//!
//! Instructions hold no reference that can move, only the addresses of constants and of cells. So
//! the collector needs to see nothing but the constants, and those never change.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::{cell, ptr};

use mclosure_gc::{Visitor, WORD};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assemble::{Version, instruction};
use super::builtin::Builtin;
use super::opcodes::Op;
use super::select;
use super::steps::{Constant, Slot, Step, Target};
use crate::heap::layout::{FRAME_SLOTS, Kind};
use crate::heap::{Cell, CellState, Procedure, Value};
use crate::machine::{Clause, Instruction, Machine, ms_call_interpreted};
use crate::native::Tier;

/// How many arguments a clause takes, and how it gets them.
#[derive(Clone, Copy)]
pub(crate) struct Arity {
    pub(crate) least: usize,
    pub(crate) most: usize,
    pub(super) passing: Passing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    Fixed,
    /// Those after the first `least` come as a list.
    Rest,
    /// They stay in the machine's buffer.
    Buffered,
}

impl Arity {
    /// For a `case-lambda` without clauses.
    pub(super) const NONE: Arity = Arity::buffered(1, 0);

    pub(super) const fn buffered(least: usize, most: usize) -> Arity {
        let passing = Passing::Buffered;
        Arity {
            least,
            most,
            passing,
        }
    }

    pub(super) fn exactly(count: usize) -> Arity {
        Arity {
            passing: Passing::Fixed,
            ..Arity::buffered(count, count)
        }
    }

    pub(super) fn with_rest(least: usize) -> Arity {
        Arity {
            passing: Passing::Rest,
            ..Arity::buffered(least, usize::MAX)
        }
    }

    /// How many slots the procedure and its parameters take.
    pub(crate) fn slots(self) -> usize {
        match self.passing {
            Passing::Fixed => 1 + self.least,
            Passing::Rest => 2 + self.least,
            Passing::Buffered => 1,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Program,
    /// A procedure of the system that programs know by name.
    Exported,
    Internal,
}

/// The steps during which a slot holds a variable.
pub(super) struct Scope {
    pub(super) slot: Slot,
    pub(super) name: Constant,
    pub(super) steps: Range<Target>,
}

/// What a code object is made from.
pub(super) struct Blueprint {
    /// None for a top-level form.
    pub(super) name: Option<Box<str>>,
    pub(super) arity: Arity,
    /// The code of the next clause, or `#f`.
    pub(super) next: Value,
    pub(super) steps: Vec<Step>,
    pub(super) constants: Vec<Value>,
    pub(super) slots: Slot,
    pub(super) scopes: Vec<Scope>,
    pub(super) origin: Origin,
    pub(super) builtin: Option<Builtin>,
}

impl Blueprint {
    pub(super) fn new(name: &str, arity: Arity) -> Blueprint {
        Blueprint {
            name: Some(name.into()),
            arity,
            next: Value::FALSE,
            steps: Vec::new(),
            constants: Vec::new(),
            slots: arity.slots() as Slot + 1,
            scopes: Vec::new(),
            origin: if name.starts_with('%') {
                Origin::Internal
            } else {
                Origin::Exported
            },
            builtin: None,
        }
    }
}

pub(crate) struct Code {
    pub(crate) name: Option<Box<str>>,
    pub(crate) arity: Arity,
    pub(crate) origin: Origin,
    pub(super) steps: Vec<Step>,
    pub(crate) frame_size: Slot,
    pub(super) builtin: Option<Builtin>,
    /// The pinned object that owns this.
    pub(crate) object: Value,
    /// The last is current. Frames may still be suspended in the others.
    pub(super) versions: RefCell<Vec<Version>>,
    next: Value,
    /// Whether it is the `next` of another clause.
    pub(super) is_later: cell::Cell<bool>,
    constants: Box<[cell::Cell<Value>]>,
    scopes: Vec<Scope>,
    /// The body until the first call, and once it has machine code.
    pub(super) stub: cell::Cell<Instruction>,
    pub(crate) tier: Tier,
}

/// What is known of the live code objects. Each withdraws when it dies.
#[derive(Default)]
pub(crate) struct Registry {
    /// For the address of each global variable, the code that has inlined its value.
    dependents: FxHashMap<usize, FxHashSet<*const Code>>,
    /// The bits of those that have been called.
    assembled: FxHashSet<usize>,
}

pub(super) fn clause_of(object: Value) -> *mut Clause {
    let object = object.as_object(Kind::Code).expect("a code object");
    object.payload()
}

impl Machine {
    pub(super) fn code(&mut self, plan: Blueprint) -> Value {
        let object = self.pinned(Kind::Code, &[0; size_of::<Clause>() / WORD]);
        let size = plan.steps.len() * size_of::<Step>() + plan.constants.len() * WORD;
        self.heap.add_external(size_of::<Code>() + size);
        let arity = plan.arity;
        if plan.next.is_true() {
            Code::of(plan.next).is_later.set(true);
        }
        for step in &plan.steps {
            if let Step::Assign(cell, ..) = step {
                self.native.note_assignment(plan.constants[cell.0 as usize]);
            }
        }
        let owner = Box::into_raw(Box::new(Code {
            name: plan.name,
            arity,
            origin: plan.origin,
            steps: plan.steps,
            frame_size: plan.slots,
            builtin: plan.builtin,
            object,
            versions: RefCell::default(),
            next: plan.next,
            is_later: false.into(),
            constants: plan.constants.into_iter().map(cell::Cell::new).collect(),
            scopes: plan.scopes,
            stub: instruction(Op::Assemble, 0, [0; 4], object.bits()).into(),
            tier: Tier::default(),
        }));
        let is_buffered = arity.passing == Passing::Buffered || arity.slots() > FRAME_SLOTS;
        let is_regular = arity.passing == Passing::Fixed && !is_buffered;
        let registry = Rc::clone(&self.registry);
        // SAFETY: the object has the size of a clause. It is the only owner of the box, which is
        // freed when the object has died.
        unsafe {
            clause_of(object).write(Clause {
                regular_count: if is_regular { arity.least } else { usize::MAX },
                body: (*owner).stub.as_ptr(),
                native: ms_call_interpreted as *const () as usize,
                heat: isize::MAX,
                registers: self.registers(),
                least: arity.least,
                most: arity.most,
                next: plan.next,
                has_rest: arity.passing == Passing::Rest,
                is_buffered,
                owner,
            });
            let release = move || Box::from_raw(owner).withdraw_from(&mut registry.borrow_mut());
            self.heap.on_death(object.bits(), release);
        }
        object
    }

    /// Chooses instructions for a clause, and returns the first. `changed` is a variable that an
    /// earlier choice has inlined, and this one must not.
    pub(crate) fn assemble(&mut self, code: &Code, changed: Option<Cell>) -> *const Instruction {
        let heat = self.native.initial_heat(code);
        let mut versions = code.versions.borrow_mut();
        let version = select::select(code, versions.last(), changed, heat);
        match versions.last_mut() {
            Some(previous) => previous.forward_to(&version),
            None => (version.assumed.iter()).for_each(|&cell| self.rely_on(cell, code)),
        }
        self.heap.add_external(version.size());
        versions.push(version);
        drop(versions);
        self.registry
            .borrow_mut()
            .assembled
            .insert(code.object.bits());
        code.interpret(heat)
    }

    /// The code object with these bits, if there is one and it has been called.
    pub(crate) fn live_code<'a>(&self, bits: usize) -> Option<&'a Code> {
        let is_live = self.registry.borrow().assembled.contains(&bits);
        // SAFETY: the bits are those of an object that has not died.
        is_live.then(|| Code::of(unsafe { Value::from_bits(bits) }))
    }

    /// Has `code` compiled again when the value of `cell` changes.
    pub(crate) fn rely_on(&mut self, cell: Cell, code: &Code) {
        cell.set_state(self, CellState::Inlined);
        let dependents = &mut self.registry.borrow_mut().dependents;
        (dependents.entry(cell.place() as usize).or_default()).insert(code);
    }

    /// Makes all code that has inlined the value of `cell` call it instead, in running frames too.
    pub(crate) fn forget_inlined(&mut self, cell: Cell) {
        let key = cell.place() as usize;
        let dependents = self.registry.borrow_mut().dependents.remove(&key);
        for code in dependents.into_iter().flatten() {
            // SAFETY: code withdraws from the table when it dies.
            let code = unsafe { &*code };
            self.invalidate(code, cell);
            if code.assumed().contains(&cell) {
                self.assemble(code, Some(cell));
            }
        }
    }
}

impl Code {
    /// Like any value, the result is good until Scheme code next runs.
    pub(crate) fn of<'a>(object: Value) -> &'a Code {
        // SAFETY: a live code object owns its `Code`.
        unsafe { &*(*clause_of(object)).owner }
    }

    /// Shows the collector what a code object refers to.
    ///
    /// # Safety
    ///
    /// `clause` is the payload of a live code object.
    pub(crate) unsafe fn scan(clause: *mut Clause, visitor: &mut impl Visitor) {
        // SAFETY: the slots belong to the object, or to the `Code` that it owns.
        unsafe {
            visitor.slot((&raw mut (*clause).next).cast());
            for constant in &(*(*clause).owner).constants {
                visitor.slot(constant.as_ptr().cast());
            }
            ((*(*clause).owner).tier).for_each_reference(|place| visitor.slot(place.cast()));
        }
    }

    fn withdraw_from(&self, registry: &mut Registry) {
        registry.assembled.remove(&self.object.bits());
        let dependents = &mut registry.dependents;
        let mut assumed = self.tier.assumed();
        assumed.extend((self.versions.borrow().first().iter()).flat_map(|first| &first.assumed));
        for cell in assumed {
            let key = cell.place() as usize;
            if let Some(codes) = dependents.get_mut(&key) {
                codes.remove(&ptr::from_ref(self));
                if codes.is_empty() {
                    dependents.remove(&key);
                }
            }
        }
    }

    pub(super) fn constant(&self, constant: Constant) -> Value {
        self.constants[constant.0 as usize].get()
    }

    pub(super) fn constants(&self) -> impl Iterator<Item = Value> {
        self.constants.iter().map(cell::Cell::get)
    }

    pub(super) fn place(&self, constant: Constant) -> *const Value {
        self.constants[constant.0 as usize].as_ptr()
    }

    pub(super) fn cell(&self, constant: Constant) -> Cell {
        let cell = self.constant(constant).as_cell();
        cell.expect("a global variable is a cell")
    }

    /// The name of the variable in a slot at a step.
    pub(super) fn variable_name(&self, slot: Slot, step: Target) -> Option<Value> {
        let holds = |scope: &&Scope| scope.slot == slot && scope.steps.contains(&step);
        Some(self.constant(self.scopes.iter().find(holds)?.name))
    }

    /// This clause and those after it.
    pub(crate) fn clauses(&self) -> impl Iterator<Item = &Code> {
        let next = |code: &&Code| code.next.is_true().then(|| Code::of(code.next));
        std::iter::successors(Some(self), next)
    }
}

impl Procedure {
    /// Its first clause.
    pub(crate) fn code<'a>(self) -> &'a Code {
        Code::of(self.code_object())
    }

    /// None if it is anonymous.
    pub(crate) fn name(self) -> Option<String> {
        let name = self.code().name.as_deref();
        name.filter(|&name| name != "lambda").map(str::to_owned)
    }
}
