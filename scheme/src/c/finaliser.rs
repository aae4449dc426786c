//! Finalisers. The block of an owner holds them, and they are due when that dies or is released.

use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use super::memory::{Memory, block_of, ensure_kept, is_released, new_owner, own_extent};
use super::pointer::{OWNER, Pointer};
use super::types::Kind;
use super::{Bridge, call, stubs};
use crate::heap::{Error, Handle, Result, Value};
use crate::machine::Machine;

/// What a finaliser is taken to free, so that making many brings on a collection.
const FINALISER_BYTES: usize = 4096;

/// A procedure, and all that is needed to make its pointer again after that has died.
pub(super) struct Finaliser {
    bridge: &'static Bridge,
    procedure: Handle,
    /// The stub and the address of a C function that can be called with no help from the machine.
    plain: Option<(usize, usize)>,
    /// Its owner is `#f`.
    pointer: Pointer,
    start: usize,
    memory: Option<Rc<Memory>>,
    kept: Handle,
}

/// The block of such a function.
const PLAIN_BLOCK: [usize; 2] = [0; 2];

impl Finaliser {
    /// No Scheme can run during a collection, so nor can C while it has a callback.
    pub(super) fn run_or_wait(self) {
        let bridge = self.bridge;
        let Some((stub, target)) = self.plain.filter(|_| bridge.callbacks.get() == 0) else {
            return bridge.due.borrow_mut().push_back(self);
        };
        let mut block = [PLAIN_BLOCK[0], self.pointer.address];
        let was_open = bridge.is_open.swap(false, Relaxed);
        // SAFETY: the function takes one pointer, and the program has asked for this call.
        unsafe { stubs::run(stub, target, block.as_mut_ptr().cast()) };
        bridge.is_open.store(was_open, Relaxed);
    }
}

/// What calls `procedure` with `pointer`, if it is a C function of one such pointer.
fn plain_call(
    bridge: &Bridge,
    procedure: Value,
    pointer: Pointer,
) -> Result<Option<(usize, usize)>> {
    let Some((function, target)) = call::function_of(procedure) else {
        return Ok(None);
    };
    let takes = |to: super::Ty| to.admits(pointer.to) && to.as_function().is_none();
    match function.ty.parameters[..] {
        [(ty, _)] if matches!(*ty.kind(), Kind::Pointer { to, .. } if takes(to)) => {
            let is_plain =
                function.ty.block_size == size_of_val(&PLAIN_BLOCK) && !function.prints.get();
            let stub = stubs::caller(bridge, function.ty, &[])?;
            Ok(is_plain.then_some((stub, target)))
        }
        _ if function.ty.takes_scanner() => Ok(None),
        _ => {
            let what = format!("a procedure that takes {}", pointer.to.pointer_name(false));
            Err(Error::expected(&what, procedure))
        }
    }
}

/// The pointer in a record, which is given an owner if it has none.
fn owned(vm: &mut Machine, value: Value) -> Result<Pointer> {
    let mut pointer = Bridge::of(vm).pointer(&vm.heap, value)?;
    if pointer.owner.as_bytevector().is_some() {
        return Err(Error::expected(
            "a pointer that is not into a bytevector",
            value,
        ));
    }
    if let Some(record) = value.as_record().filter(|_| !pointer.owner.is_true()) {
        pointer.owner = new_owner(&vm.heap, pointer.address, None, Value::FALSE);
        record.set(&mut vm.heap, OWNER, pointer.owner);
    }
    Ok(pointer)
}

pub(super) fn finalise(vm: &mut Machine, arguments: &[Value]) -> Result {
    let (bridge, procedure) = (Bridge::of(vm), arguments[1]);
    let pointer = owned(vm, arguments[0])?;
    if procedure.as_procedure().is_none() {
        return Err(Error::expected("a procedure", procedure));
    }
    let heap = &vm.heap;
    let kept = match own_extent(heap, pointer.owner) {
        Some(range) => ensure_kept(heap, pointer.owner, range.len())?.into(),
        None => Value::FALSE,
    };
    let block = block_of(heap, pointer.owner).expect("it has not been released");
    block.finalisers.borrow_mut().push(Finaliser {
        bridge,
        procedure: heap.root(procedure),
        plain: plain_call(bridge, procedure, pointer)?,
        pointer: Pointer {
            owner: Value::FALSE,
            ..pointer
        },
        start: block.address,
        memory: block.memory.clone(),
        kept: heap.root(kept),
    });
    heap.add_external(FINALISER_BYTES);
    Ok(arguments[0])
}

pub(super) fn release(vm: &mut Machine, value: Value) -> Result {
    let bridge = Bridge::of(vm);
    let record = (value.as_record().filter(|_| bridge.is_pointer(value)))
        .ok_or_else(|| Error::expected("a C pointer or a callback", value))?;
    if is_released(record.get(OWNER)) {
        return Ok(Value::UNSPECIFIED);
    }
    let (owner, heap) = (owned(vm, value)?.owner, &vm.heap);
    if let Some((block, pair)) = block_of(heap, owner).zip(owner.as_pair()) {
        (bridge.due.borrow_mut()).extend(block.finalisers.take().into_iter().rev());
        // A call that is in progress may still be using the memory.
        pair.set_cdr(heap, heap.cons(pair.car(), pair.cdr()));
        pair.set_car(heap, Value::FALSE);
    }
    Ok(Value::UNSPECIFIED)
}

pub(super) fn take_due(vm: &mut Machine, _: &[Value]) -> Result {
    let bridge = Bridge::of(vm);
    let Some(due) = bridge.due.borrow_mut().pop_front() else {
        return Ok(Value::FALSE);
    };
    let heap = &vm.heap;
    let pointer = Pointer {
        owner: new_owner(heap, due.start, due.memory, due.kept.get()),
        ..due.pointer
    };
    Ok(heap.cons(due.procedure.get(), bridge.pointer_value(heap, pointer)))
}
