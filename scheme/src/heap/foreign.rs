//! Objects that own a Rust value, such as a port or an environment.

use std::any::{Any, TypeId};

use super::layout::Kind;
use super::{Object, Value};

/// A Rust value that a Scheme object can own, and that is dropped when the object is collected.
/// It is shared, so what changes goes in a `RefCell`. It may hold handles, but no bare values.
pub(crate) trait Foreign: Any {
    /// What the printer calls it, such as "input-port".
    fn type_name(&self) -> &'static str;
}

/// The payload of a foreign object. The type is recorded so that checking it takes no call.
#[derive(Clone, Copy)]
pub(super) struct Owned {
    pub(super) address: *mut dyn Foreign,
    pub(super) type_id: TypeId,
}

impl Owned {
    #[inline]
    pub(super) fn contents<'a>(self) -> &'a dyn Foreign {
        // SAFETY: `Machine::foreign` stored this address, and frees it only when the object dies.
        unsafe { &*self.address }
    }
}

#[inline]
pub(super) fn owned(object: Object) -> Owned {
    assert!(object.value().is_among(&[Kind::Foreign]));
    // SAFETY: that is what a foreign object holds.
    unsafe { object.read() }
}

impl Value {
    /// The Rust value inside an object made by `Machine::foreign`.
    #[inline]
    pub(crate) fn as_foreign<'a, T: Foreign>(self) -> Option<&'a T> {
        let owned = owned(self.as_object(Kind::Foreign)?);
        let contents = std::ptr::from_ref(owned.contents()).cast::<T>();
        // SAFETY: the contents have the type that is recorded beside them.
        (owned.type_id == TypeId::of::<T>()).then(|| unsafe { &*contents })
    }
}
