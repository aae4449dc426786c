//! The library behind `<mclosure/gc.h>`, which documents each function.
//!
//! C programs link with this crate's static library. A compiler that runs them in its own process
//! uses [`HEADER`] and [`symbol`].

mod model;
mod thread;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};

use crate::lab::{fail, say};
use crate::{Area, Kind, MAX_RESERVE, ObjectModel, WORD, Word};
use model::Pointers;
use thread::with_heap;

/// The text of `mclosure/gc.h`.
pub const HEADER: &str = include_str!("../../include/mclosure/gc.h");

/// The address of the function that the header declares as `name`.
pub fn symbol(name: &str) -> Option<*const u8> {
    macro_rules! table {
        ($($function:ident)*) => { [$((stringify!($function), $function as *const u8)),*] };
    }
    let table = table!(
        gc_length gc_on_death gc_hash gc_configure gc_stat
        gc_thread_area_ gc_reserve_ gc_allocate_reserved_ gc_remember_ gc_begin_ gc_move_ gc_finish_
    );
    table
        .into_iter()
        .find(|&(known, _)| known == name)
        .map(|(_, address)| address)
}

/// Like `with_heap`, for the functions that a scanner may not call.
fn between_collections<T>(action: impl FnOnce(&mut crate::Heap<Pointers>) -> T) -> T {
    with_heap(|heap| {
        if heap.is_collecting() {
            fail(
                "a scanner allocated, collected, or left by a jump: it may only call the mover and other scanners",
            );
        }
        action(heap)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_length(object: Word) -> usize {
    // SAFETY: the client passes a reference to an object.
    unsafe { model::length(object) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_on_death(
    object: Word,
    finalise: unsafe extern "C" fn(*mut c_void),
    data: *mut c_void,
) {
    // SAFETY: the client passes a valid reference, and a function that takes `data`.
    between_collections(|heap| unsafe { heap.on_death(object, move || finalise(data)) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_hash(object: Word) -> u64 {
    // SAFETY: the client passes a valid reference.
    between_collections(|heap| unsafe { heap.identity_hash(object) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_configure(flags: *const c_char) -> *const c_char {
    thread_local!(static MESSAGE: RefCell<CString> = RefCell::default());
    // SAFETY: the client passes null or a C string.
    let flags = (!flags.is_null()).then(|| unsafe { CStr::from_ptr(flags) });
    match thread::configure(&flags.unwrap_or_default().to_string_lossy()) {
        Ok(()) => std::ptr::null(),
        Err(error) => MESSAGE.with_borrow_mut(|message| {
            *message = CString::new(error.to_string()).unwrap_or_default();
            message.as_ptr()
        }),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_stat(name: *const c_char) -> i64 {
    // SAFETY: the client passes a C string.
    let name = unsafe { CStr::from_ptr(name) }
        .to_string_lossy()
        .replace(' ', "-");
    let entries = with_heap(|heap| heap.stats()).entries();
    entries
        .into_iter()
        .find(|&(known, _)| known == name)
        .map_or(-1, |(_, value)| value as i64)
}

#[unsafe(no_mangle)]
extern "C" fn gc_thread_area_() -> *mut Area {
    thread::area().as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn gc_reserve_(size: usize) -> c_int {
    between_collections(|heap| {
        if size <= MAX_RESERVE {
            heap.reserve(size)
        } else {
            heap.reserve_large(size)
        }
    })
    .into()
}

#[unsafe(no_mangle)]
extern "C" fn gc_allocate_reserved_(header: Word, size: usize) -> Word {
    let object = with_heap(|heap| {
        if size <= MAX_RESERVE {
            Some(heap.allocate(size))
        } else {
            heap.allocate_large(size)
        }
    });
    object.map_or(0, |object| {
        // SAFETY: `size` bytes have just been allocated.
        unsafe {
            object.write_bytes(0, size / WORD);
            object.write(header);
        }
        object as Word + WORD
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_remember_(field: *mut Word) {
    // SAFETY: the client passes a field of an object.
    with_heap(|heap| unsafe { heap.remember(field) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_begin_(major: c_int) {
    let kind = if major == 0 { Kind::Minor } else { Kind::Major };
    between_collections(|heap| {
        // SAFETY: allocation zeroes every object, and `gc_run_` goes on to move the roots.
        unsafe { heap.begin(kind) };
        // `GC_WRITE` may have been given a variable, which is a root if it still exists.
        heap.forget_outside_slots();
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_move_(reference: Word) -> Word {
    with_heap(|heap| {
        if !heap.is_collecting() {
            fail("the mover was called outside a collection");
        }
        // SAFETY: the client passes a valid reference; one that has moved is to a whole copy.
        unsafe {
            let moved = heap.forward(reference);
            match (heap.options().trace_walk, moved == reference) {
                (false, _) => {}
                (true, true) => say(format_args!("  root {reference:#x} stays")),
                (true, false) => {
                    let what = Pointers::describe(Pointers::object(moved));
                    say(format_args!("  root {reference:#x} -> {moved:#x}, {what}"));
                }
            }
            moved
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gc_finish_() -> c_int {
    // SAFETY: `gc_run_` has called the scanners.
    with_heap(|heap| unsafe { heap.finish() }).is_ok().into()
}
