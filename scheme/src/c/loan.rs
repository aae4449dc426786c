//! What C is lent for the length of one call: memory, copies of strings, and procedures.

use std::rc::Rc;

use super::Bridge;
use super::callback::Thunk;
use super::convert::Keeper;
use super::memory::{self, Memory};
use super::pointer::{self, Pointer};
use super::types::Ty;
use crate::heap::{Handle, Heap, Result, Value};
use crate::machine::Machine;

#[derive(Default)]
pub(super) struct Lent {
    pub(super) is_used: bool,
    /// The owners of the memory that it has pointers into. Nothing is collected unless it calls
    /// back, so only then do they become roots.
    owners: Vec<Value>,
    roots: Vec<Handle>,
    texts: Vec<Rc<Memory>>,
    /// The objects of Scheme's in which C may store a pointer into one of those, each with the rank
    /// of its owner among the roots and then the owners.
    holders: Vec<(usize, Ty, usize)>,
    thunks: Vec<&'static Thunk>,
    block: Option<Memory>,
}

pub(super) struct Lender<'a>(pub(super) &'static Bridge, pub(super) &'a mut Lent);

impl Keeper for Lender<'_> {
    fn memory(&mut self, _: *mut u8, pointer: Pointer, _: Value) -> Result<()> {
        self.1.is_used = true;
        if pointer.to.can_be_given_pointers(pointer.is_const) && pointer.owner.as_pair().is_some() {
            let rank = self.1.roots.len() + self.1.owners.len();
            self.1.holders.push((pointer.address, pointer.to, rank));
        }
        self.1.owners.push(pointer.owner);
        Ok(())
    }

    fn copy(&mut self, _: &Heap, _: *mut u8, from: Pointer, _: usize) {
        self.1.is_used = true;
        self.1.owners.push(from.owner);
    }

    fn text(&mut self, _: &Heap, _: *mut u8, copy: Memory) {
        self.1.is_used = true;
        self.1.texts.push(copy.into());
    }

    fn procedure(&mut self, heap: &Heap, ty: Ty, procedure: Value) -> Result<usize> {
        let thunk = Thunk::take(self.0, ty, heap.root(procedure))?;
        self.1.is_used = true;
        self.1.thunks.push(thunk);
        Ok(thunk.address())
    }
}

impl Lent {
    /// Keeps the memory alive and where it is, through any collection.
    #[inline]
    pub(super) fn secure(&mut self, heap: &mut Heap) {
        for owner in self.owners.drain(..) {
            if owner.as_bytevector().is_some() {
                // SAFETY: it is a live object, and nothing is being collected.
                unsafe { heap.collector().pin(owner.bits()) };
            }
            self.roots.push(heap.root(owner));
        }
    }

    /// Room for arguments that are too large for the stack.
    pub(super) fn block(&mut self, size: usize, align: usize) -> Result<*mut u8> {
        self.is_used = true;
        Ok(self.block.insert(Memory::new(size, align)?).start())
    }

    /// Readies the copies of strings to be looked up, once C has returned.
    #[inline]
    pub(super) fn close(&mut self) {
        self.texts.sort_unstable_by_key(|copy| copy.start());
    }

    /// An owner for the copy of a string that has this address, so that it outlasts the call.
    fn owner_of_text(&self, heap: &Heap, address: usize) -> Option<Value> {
        let end = (self.texts).partition_point(|copy| copy.start() as usize <= address);
        let copy = self.texts[..end].last().filter(|copy| copy.has(address))?;
        Some(memory::adopt(heap, copy.clone()))
    }

    pub(super) fn owner_of(&self, heap: &Heap, address: usize) -> Value {
        let mut all = (self.owners.iter().copied()).chain(self.roots.iter().map(Handle::get));
        (all.find(|&owner| pointer::owns(heap, owner, address)))
            .or_else(|| self.owner_of_text(heap, address))
            .unwrap_or(Value::FALSE)
    }

    /// Has the objects that C was lent, and any that it has returned, keep the strings that they now
    /// point into. The program cannot, since it never sees the copies.
    #[inline]
    pub(super) fn pass_on_texts(
        &self,
        bridge: &Bridge,
        heap: &mut Heap,
        returned: Option<Value>,
    ) -> Result<()> {
        if self.texts.is_empty() {
            return Ok(());
        }
        for &(address, to, rank) in &self.holders {
            let holder = Pointer {
                to,
                is_const: false,
                address,
                owner: (self.roots.get(rank))
                    .map_or_else(|| self.owners[rank - self.roots.len()], Handle::get),
            };
            self.pass_on_to(bridge, heap, holder)?;
        }
        let returned = returned.map(|it| bridge.pointer(heap, it)).transpose()?;
        returned.map_or(Ok(()), |holder| self.pass_on_to(bridge, heap, holder))
    }

    fn pass_on_to(&self, bridge: &Bridge, heap: &mut Heap, holder: Pointer) -> Result<()> {
        // Memory that is C's own may have been freed by the call.
        let room = holder.room(heap).unwrap_or(0);
        for offset in (holder.to.pointer_offsets().iter()).filter(|&offset| offset + 8 <= room) {
            let address = holder.address + offset;
            // SAFETY: it is within the object.
            let held = unsafe { (address as *const usize).read_unaligned() };
            if let Some(owner) = self.owner_of_text(heap, held) {
                bridge.keep_at(heap, Pointer { address, ..holder }, 8, &[(0, owner)])?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn clear(&mut self, heap: &mut Heap) {
        if !std::mem::take(&mut self.is_used) {
            return;
        }
        while let Some(owner) = self.roots.pop() {
            if owner.get().as_bytevector().is_some() {
                heap.collector().unpin(owner.get().bits());
            }
        }
        while let Some(thunk) = self.thunks.pop() {
            thunk.give_back();
        }
        self.owners.clear();
        self.texts.clear();
        self.holders.clear();
        self.block = None;
    }
}

impl Bridge {
    /// Runs `action` on what the call in progress has been lent. Whatever Scheme code a call with a
    /// loan runs is in a deeper run, so there is one such call at each depth.
    #[inline]
    pub(super) fn with_lent<T>(
        &self,
        vm: &mut Machine,
        action: impl FnOnce(&mut Machine, &mut Lent) -> T,
    ) -> T {
        let (mut all, depth) = (self.lent.borrow_mut(), vm.depth_in_c());
        if all.len() <= depth {
            all.resize_with(depth + 1, Lent::default);
        }
        action(vm, &mut all[depth])
    }

    pub(super) fn take_back(&self, vm: &mut Machine) {
        self.with_lent(vm, |vm, lent| lent.clear(&mut vm.heap));
    }
}
