//! The layouts as the collector sees them.

use mclosure_gc::{ObjectModel, Visitor, WORD, Word};

use super::Value;
use super::layout::{self, ChunkField, Kind};
use super::object::Header;

pub(crate) struct Model;

/// The Rust value behind a code object, whose last two words point to it.
pub(crate) trait CodeOwner {
    /// Shows the place of each value that the code keeps alive.
    fn trace(&self, show: &mut dyn FnMut(*mut Value));
    fn name(&self) -> Option<&str>;
    fn is_parameter(&self) -> bool;
}

/// # Safety
///
/// `fields` are the `length` words of a code object.
pub(super) unsafe fn owner_of(fields: *mut Word, length: usize) -> *const dyn CodeOwner {
    // SAFETY: the caller's promise.
    unsafe { *fields.add(length).cast::<*const dyn CodeOwner>().sub(1) }
}

/// How the site of a captured frame begins.
#[repr(C)]
pub(crate) struct SiteStart {
    pub(crate) code: Value,
    pub(crate) live_count: u16,
}

/// The header of the object at `object`, unless that is a pair.
///
/// # Safety
///
/// `object` is the first word of an object.
#[inline(always)]
unsafe fn header(object: *const Word) -> Option<Header> {
    // SAFETY: the caller's promise.
    let first = unsafe { *object };
    (first & layout::TAG_MASK == layout::TAG_HEADER).then_some(Header(first))
}

/// The places of the values that code keeps alive. They are listed, since a visitor whose address
/// is given to a call cannot stay in registers.
#[inline(never)]
fn places_in(owner: &dyn CodeOwner) -> Vec<*mut Value> {
    let mut places = Vec::with_capacity(64);
    owner.trace(&mut |place| places.push(place));
    places
}

/// Shows the references of captured frames: the older chunk, and each frame's code and slots.
///
/// # Safety
///
/// `fields` are the `length` words of such an object, after its header.
#[inline(always)]
unsafe fn scan_frames(fields: *mut Word, length: usize, visitor: &mut impl Visitor) {
    // SAFETY: each frame is a site and that many values. Code is freed only after the collection.
    unsafe {
        visitor.slot(fields.add(ChunkField::Older as usize));
        let mut index = ChunkField::Words as usize;
        let (mut previous, mut live_count) = (std::ptr::null_mut(), 0);
        while index < length {
            let site = *fields.add(index) as *mut SiteStart;
            if std::mem::replace(&mut previous, site) != site {
                visitor.slot((&raw mut (*site).code).cast());
                live_count = usize::from((*site).live_count);
            }
            let end = index + 1 + live_count;
            for slot in index + 1..end {
                visitor.slot(fields.add(slot));
            }
            index = end;
        }
    }
}

// SAFETY: sizes come from the headers that allocation used, and `scan` follows `layout::Kind`.
unsafe impl ObjectModel for Model {
    const FORWARDED: Word = 0xf8 | layout::TAG_HEADER;
    const BROKEN: Word = layout::BROKEN;

    #[inline(always)]
    fn is_reference(word: Word) -> bool {
        word & 1 != 0
    }

    #[inline(always)]
    fn object(reference: Word) -> *mut Word {
        (reference & !layout::TAG_MASK) as *mut Word
    }

    #[inline(always)]
    unsafe fn size(object: *const Word) -> usize {
        // SAFETY: the caller's promise.
        unsafe { header(object) }.map_or(2 * WORD, Header::size)
    }

    #[inline(always)]
    unsafe fn size_by_reference(reference: Word) -> usize {
        if reference & layout::TAG_MASK == layout::TAG_PAIR {
            return 2 * WORD;
        }
        // SAFETY: the caller's promise. Every object but a pair has a header.
        Header(unsafe { *Self::object(reference) }).size()
    }

    #[inline(always)]
    unsafe fn scan(object: *mut Word, visitor: &mut impl Visitor) -> usize {
        // SAFETY: every slot shown is within the object, by its header, or in code that it keeps
        // alive.
        unsafe {
            let Some(header) = header(object) else {
                visitor.slot(object);
                visitor.slot(object.add(1));
                return 2 * WORD;
            };
            let fields = object.add(1);
            match header.kind() {
                Kind::Frames => scan_frames(fields, header.length(), visitor),
                Kind::Code => {
                    for place in places_in(&*owner_of(fields, header.length())) {
                        visitor.slot(place.cast());
                    }
                }
                Kind::Symbol => visitor.slot(fields),
                Kind::Ephemeron => visitor.ephemeron(fields, fields.add(1)),
                kind if kind.tag() < Kind::Ephemeron.tag() => {
                    for index in 0..header.length() {
                        visitor.slot(fields.add(index));
                    }
                }
                _ => {}
            }
            header.size()
        }
    }

    unsafe fn describe(object: *const Word) -> String {
        // SAFETY: the caller's promise.
        let header = unsafe { header(object) };
        (header.map_or("a pair", |header| header.kind().description())).to_owned()
    }
}
