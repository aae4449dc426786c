//! The objects of `<mclosure/gc.h>`: plain pointers, each just past a hidden header word.
//!
//! The header is the address of a `gc_layout`, or else a length times eight plus a kind.

use std::ffi::{CStr, c_char};

use crate::system::is_mapped;
use crate::{MIN_OBJECT, ObjectModel, Visitor, WORD, Word};

const STRUCT: Word = 0;
const ARRAY: Word = 1;
const BYTES: Word = 2;
/// The whole header of an ephemeron.
const EPHEMERON: Word = 3;

/// `gc_layout`.
#[repr(C)]
struct Layout {
    name: *const c_char,
    size: usize,
    references: u64,
}

enum Shape<'a> {
    Struct(&'a Layout),
    Array(usize),
    Bytes(usize),
    Ephemeron,
}

impl Shape<'_> {
    /// `object` must be initialised.
    #[inline(always)]
    unsafe fn of(object: *const Word) -> Self {
        // SAFETY: the caller's promise; a layout outlives its objects.
        unsafe {
            match *object % 8 {
                STRUCT => Shape::Struct(&*(*object as *const Layout)),
                ARRAY => Shape::Array(*object / 8),
                BYTES => Shape::Bytes(*object / 8),
                _ => Shape::Ephemeron,
            }
        }
    }

    #[inline(always)]
    fn payload(&self) -> usize {
        match *self {
            Shape::Struct(layout) => layout.size,
            Shape::Array(length) => length * WORD,
            Shape::Bytes(length) => length,
            Shape::Ephemeron => 2 * WORD,
        }
    }

    #[inline(always)]
    fn size(&self) -> usize {
        ((self.payload() + 2 * WORD - 1) & !(WORD - 1)).max(MIN_OBJECT)
    }
}

/// `gc_length` of a valid reference.
pub(super) unsafe fn length(reference: Word) -> usize {
    // SAFETY: the caller's promise.
    match unsafe { Shape::of(Pointers::object(reference)) } {
        Shape::Array(length) => length,
        shape => shape.payload(),
    }
}

pub(super) struct Pointers;

// SAFETY: sizes are computed as `gc_object_` computes them, and the C client vouches for its
// layouts.
unsafe impl ObjectModel for Pointers {
    const FORWARDED: Word = 7;
    const BROKEN: Word = 0;

    #[inline(always)]
    fn is_reference(word: Word) -> bool {
        word != 0
    }

    #[inline(always)]
    fn object(reference: Word) -> *mut Word {
        reference.wrapping_sub(WORD) as *mut Word
    }

    #[inline(always)]
    unsafe fn size(object: *const Word) -> usize {
        // SAFETY: the caller's promise.
        unsafe { Shape::of(object) }.size()
    }

    #[inline(always)]
    unsafe fn scan(object: *mut Word, visitor: &mut impl Visitor) -> usize {
        // SAFETY: the shape says which of the object's words are references.
        unsafe {
            let shape = Shape::of(object);
            let fields = object.add(1);
            match shape {
                Shape::Struct(layout) => {
                    let mut references = layout.references;
                    while references != 0 {
                        visitor.slot(fields.add(references.trailing_zeros() as usize));
                        references &= references - 1;
                    }
                }
                Shape::Array(length) => {
                    for index in 0..length {
                        visitor.slot(fields.add(index));
                    }
                }
                Shape::Bytes(_) => {}
                Shape::Ephemeron => visitor.ephemeron(fields, fields.add(1)),
            }
            shape.size()
        }
    }

    fn can_begin_object(header: Word) -> bool {
        match header % 8 {
            STRUCT => is_mapped(header),
            ARRAY | BYTES => header <= isize::MAX as usize,
            _ => header == EPHEMERON,
        }
    }

    unsafe fn describe(object: *const Word) -> String {
        // SAFETY: the caller's promise; a layout's name is null or a C string.
        unsafe {
            match Shape::of(object) {
                Shape::Struct(layout) if layout.name.is_null() => "a struct".to_owned(),
                Shape::Struct(layout) => {
                    format!("a `{}`", CStr::from_ptr(layout.name).to_string_lossy())
                }
                Shape::Array(length) => format!("an array of {length} references"),
                Shape::Bytes(length) => format!("an array of {length} bytes"),
                Shape::Ephemeron => "an ephemeron".to_owned(),
            }
        }
    }
}
