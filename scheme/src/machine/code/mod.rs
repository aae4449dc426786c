//! Code objects. Each is one clause of a procedure: a pinned object, which the evaluator reads, and
//! a [`Code`] that it owns.
//!
//! Instructions hold no reference that can move, only the addresses of constants and of cells. So
//! the collector needs to see nothing but the constants, and those never change.

mod builtin;
mod in_line;
mod opcodes;
mod operation;
mod probes;
mod rules;
mod site;
mod steps;
mod tiers;
mod variables;
mod version;
mod words;

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::{cell, ptr};

use mclosure_gc::WORD;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::builtin::{Builtin, Builtins, Parameter, RECORD_TYPE, RecordOperation};
pub(crate) use self::in_line::{Finish, InLine, Written};
pub(crate) use self::opcodes::{Op, VARIANTS, snake_case};
pub(crate) use self::operation::{
    Argument, Branch, Decoded, Label, Lists, Operation, Place, Slots,
};
pub(crate) use self::probes::Probes;
pub(crate) use self::rules::{Element, Intrinsic, Register, Relation, Rule, Test, float};
pub(crate) use self::site::{Action, Site, Source, live_slots};
pub(crate) use self::steps::{Call, Callee, Constant, Operand, Operands, Slot, Step, Target};
pub(crate) use self::variables::{Declared, Provenance, Scope, Storage};
use self::version::instruction;
pub(crate) use self::version::{Version, with_small};
pub(crate) use self::words::{Words, field};
use crate::heap::layout::{FRAME_SLOTS, Kind};
use crate::heap::{Cell, CellState, CodeOwner, Procedure, Value};
use crate::machine::{Clause, Instruction, Machine, ms_call_interpreted};

/// How many arguments a clause takes, and how it gets them.
#[derive(Clone, Copy)]
pub(crate) struct Arity {
    pub(crate) least: usize,
    pub(crate) most: usize,
    pub(crate) passing: Passing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    Fixed,
    /// Those after the first `least` come as a list.
    Rest,
    /// They stay in the machine's buffer.
    Buffered,
}

impl Arity {
    /// For a `case-lambda` without clauses.
    pub(crate) const NONE: Arity = Arity::buffered(1, 0);

    pub(crate) const fn buffered(least: usize, most: usize) -> Arity {
        let passing = Passing::Buffered;
        Arity {
            least,
            most,
            passing,
        }
    }

    pub(crate) fn exactly(count: usize) -> Arity {
        Arity {
            passing: Passing::Fixed,
            ..Arity::buffered(count, count)
        }
    }

    pub(crate) fn with_rest(least: usize) -> Arity {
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

/// What a code object is made from.
pub(crate) struct Blueprint {
    /// None for a top-level form.
    pub(crate) name: Option<Box<str>>,
    pub(crate) arity: Arity,
    /// The code of the next clause, or `#f`.
    pub(crate) next: Value,
    pub(crate) steps: Vec<Step>,
    pub(crate) constants: Vec<Value>,
    pub(crate) slots: Slot,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) provenance: Provenance,
    pub(crate) origin: Origin,
    pub(crate) builtin: Option<Builtin>,
}

impl Blueprint {
    pub(crate) fn new(name: &str, arity: Arity) -> Blueprint {
        Blueprint {
            name: Some(name.into()),
            arity,
            next: Value::FALSE,
            steps: Vec::new(),
            constants: Vec::new(),
            slots: arity.slots() as Slot + 1,
            scopes: Vec::new(),
            provenance: Provenance::default(),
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
    pub(crate) steps: Vec<Step>,
    pub(crate) frame_size: Slot,
    pub(crate) builtin: Option<Builtin>,
    /// The pinned object that owns this.
    pub(crate) object: Value,
    /// The last is current. Frames may still be suspended in the others.
    pub(crate) versions: RefCell<Vec<Version>>,
    next: Value,
    /// Whether it is the `next` of another clause.
    pub(crate) is_later: cell::Cell<bool>,
    constants: Box<[cell::Cell<Value>]>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) provenance: Provenance,
    /// The body until the first call, and once it has machine code.
    pub(crate) stub: cell::Cell<Instruction>,
    /// The global variables whose values either tier has inlined.
    relied_on: RefCell<Vec<Cell>>,
    /// The code objects that its machine code refers to.
    pub(crate) kept: RefCell<Vec<Value>>,
    /// What the native tier has of it.
    pub(crate) tier: OnceCell<Box<dyn Any>>,
    pub(crate) in_line: OnceCell<&'static dyn InLine>,
}

/// What is known of the live code objects. Each withdraws when it dies.
#[derive(Default)]
pub(crate) struct Registry {
    /// For the address of each global variable, the code that has inlined its value.
    dependents: FxHashMap<usize, FxHashSet<*const Code>>,
    /// The bits of those that have been called; with a debugger, of the others too.
    known: FxHashSet<usize>,
}

fn clause_of(object: Value) -> *mut Clause {
    let object = object.as_object(Kind::Code).expect("a code object");
    object.payload()
}

impl Machine {
    pub(crate) fn code(&mut self, plan: Blueprint) -> Value {
        // SAFETY: the clause is written below.
        let object = unsafe {
            self.heap
                .pinned(Kind::Code, &[0; size_of::<Clause>() / WORD])
        };
        let size = plan.steps.len() * size_of::<Step>() + plan.constants.len() * WORD;
        self.heap.add_external(size_of::<Code>() + size);
        let arity = plan.arity;
        if plan.next.is_true() {
            Code::of(plan.next).is_later.set(true);
        }
        for step in &plan.steps {
            if let Step::Assign(cell, ..) = step {
                (plan.constants[cell.0 as usize].as_cell()).inspect(|cell| cell.note_assignment());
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
            provenance: plan.provenance,
            stub: instruction(Op::Assemble, 0, [0; 4], object.bits()).into(),
            relied_on: RefCell::default(),
            kept: RefCell::default(),
            tier: OnceCell::new(),
            in_line: OnceCell::new(),
        }));
        let is_buffered = arity.passing == Passing::Buffered || arity.slots() > FRAME_SLOTS;
        let is_regular = arity.passing == Passing::Fixed && !is_buffered;
        let registry = Rc::clone(&self.registry);
        if self.debugging.is_on {
            registry.borrow_mut().known.insert(object.bits());
        }
        // SAFETY: the object has the size of a clause. It is the only owner of the box, which is
        // freed when the object has died.
        unsafe {
            clause_of(object).write(Clause {
                regular_count: if is_regular { arity.least } else { usize::MAX },
                body: (*owner).stub.as_ptr(),
                native: ms_call_interpreted as *const () as usize,
                heat: isize::MAX,
                vm: self.file.registers.as_ptr(),
                exit_generation: 0,
                receptions: 0,
                least: arity.least,
                most: arity.most,
                next: plan.next,
                has_rest: arity.passing == Passing::Rest,
                is_buffered,
                owner,
            });
            let release = move || Box::from_raw(owner).withdraw_from(&mut registry.borrow_mut());
            self.heap.collector().on_death(object.bits(), release);
        }
        object
    }

    /// Makes `version` the instructions of a clause, in the frames that wait in it too.
    pub(crate) fn add_version(&mut self, code: &Code, version: Version) {
        let mut versions = code.versions.borrow_mut();
        match versions.last_mut() {
            Some(previous) => previous.forward_to(&version),
            None => (version.assumed.iter()).for_each(|&cell| self.rely_on(cell, code)),
        }
        self.heap.add_external(version.size());
        versions.push(version);
        (self.registry.borrow_mut().known).insert(code.object.bits());
    }

    /// The code object with these bits, if there is one and it has been called.
    pub(crate) fn live_code<'a>(&self, bits: usize) -> Option<&'a Code> {
        let is_live = self.registry.borrow().known.contains(&bits);
        // SAFETY: the bits are those of an object that has not died.
        let code = is_live.then(|| Code::of(unsafe { Value::from_bits(bits) }));
        code.filter(|code| !code.instructions().is_empty())
    }

    /// The code that has been called, and with a debugger all other code too.
    pub(crate) fn all_code<'a>(&self) -> Vec<&'a Code> {
        // SAFETY: as above.
        let code = |&bits: &usize| Code::of(unsafe { Value::from_bits(bits) });
        self.registry.borrow().known.iter().map(code).collect()
    }

    /// Has `code` compiled again when the value of `cell` changes.
    pub(crate) fn rely_on(&mut self, cell: Cell, code: &Code) {
        cell.set_state(&self.heap, CellState::Inlined);
        let dependents = &mut self.registry.borrow_mut().dependents;
        if (dependents.entry(cell.place() as usize).or_default()).insert(code) {
            code.relied_on.borrow_mut().push(cell);
        }
    }

    /// Sets a global variable. Code that has inlined the old value stops, in running frames too.
    pub(crate) fn assign(&mut self, cell: Cell, value: Value) {
        if cell.state() == CellState::Inlined && cell.get() != Some(value) {
            cell.set_state(&self.heap, CellState::Plain);
            let key = cell.place() as usize;
            let dependents = self.registry.borrow_mut().dependents.remove(&key);
            for code in dependents.into_iter().flatten() {
                // SAFETY: code withdraws from the table when it dies.
                (self.compilers).assumption_fails(self, unsafe { &*code }, cell);
            }
        }
        cell.store(&self.heap, value);
    }
}

impl Code {
    /// Like any value, the result is good until Scheme code next runs.
    pub(crate) fn of<'a>(object: Value) -> &'a Code {
        // SAFETY: a live code object owns its `Code`.
        unsafe { &*(*clause_of(object)).owner.cast() }
    }

    /// The first clause of a procedure.
    pub(crate) fn of_procedure<'a>(procedure: Procedure) -> &'a Code {
        Code::of(procedure.code_object())
    }

    fn withdraw_from(&self, registry: &mut Registry) {
        registry.known.remove(&self.object.bits());
        let dependents = &mut registry.dependents;
        for cell in self.relied_on.take() {
            let key = cell.place() as usize;
            if let Some(codes) = dependents.get_mut(&key) {
                codes.remove(&ptr::from_ref(self));
                if codes.is_empty() {
                    dependents.remove(&key);
                }
            }
        }
    }

    pub(crate) fn constant(&self, constant: Constant) -> Value {
        self.constants[constant.0 as usize].get()
    }

    pub(crate) fn constants(&self) -> impl Iterator<Item = Value> {
        self.constants.iter().map(cell::Cell::get)
    }

    pub(crate) fn place(&self, constant: Constant) -> *const Value {
        self.constants[constant.0 as usize].as_ptr()
    }

    pub(crate) fn cell(&self, constant: Constant) -> Cell {
        let cell = self.constant(constant).as_cell();
        cell.expect("a global variable is a cell")
    }

    /// The name of the variable in a slot at a step.
    pub(crate) fn variable_name(&self, slot: Slot, step: Target) -> Option<Value> {
        let holds = |scope: &&Scope| scope.storage == Storage::Slot(slot);
        Some(self.constant(self.scopes_at(step).find(holds)?.name))
    }

    /// The first clause from this one on that takes so many arguments.
    pub(crate) fn accepting(&self, count: usize) -> Option<&Code> {
        (self.clauses()).find(|code| (code.arity.least..=code.arity.most).contains(&count))
    }

    /// This clause and those after it.
    pub(crate) fn clauses(&self) -> impl Iterator<Item = &Code> {
        let next = |code: &&Code| code.next.is_true().then(|| Code::of(code.next));
        std::iter::successors(Some(self), next)
    }
}

impl CodeOwner for Code {
    fn trace(&self, show: &mut dyn FnMut(*mut Value)) {
        // SAFETY: the object is alive and pinned.
        show(unsafe { &raw mut (*clause_of(self.object)).next });
        (self.constants.iter()).for_each(|constant| show(constant.as_ptr()));
        (self.kept.borrow_mut().iter_mut()).for_each(|kept| show(kept));
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn is_parameter(&self) -> bool {
        matches!(self.builtin, Some(Builtin::Parameter))
    }
}
