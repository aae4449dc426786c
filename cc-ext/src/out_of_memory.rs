//! The program's allocator: the system's, but running out is an error like any other, where Rust
//! would abort.

use std::alloc::{GlobalAlloc, Layout, System};

struct ExitWhenFull;

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull;

fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        let message = b"cc-ext: error: out of memory\n";
        // SAFETY: the pointer and the length are those of `message`. Neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }
    block
}

// SAFETY: every block comes from `System`, and goes back to it.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller makes the same promises to us.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller makes the same promises to us.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller makes the same promises to us.
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller makes the same promises to us.
        unsafe { System.dealloc(block, layout) }
    }
}
