//! An image's dealings with the process: the libraries that it uses, and its constructors.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::OnceLock;

unsafe extern "C" {
    fn at_quick_exit(function: extern "C" fn()) -> c_int;
}

/// The address of a function or a variable of the running process.
pub(super) fn find(name: &str) -> Option<usize> {
    // glibc links these statically into each program, so `dlsym` does not know them.
    let linked = match name {
        "atexit" => libc::atexit as *const (),
        "at_quick_exit" => at_quick_exit as *const (),
        "pthread_atfork" => libc::pthread_atfork as *const (),
        _ => std::ptr::null(),
    };
    if !linked.is_null() {
        return Some(linked as usize);
    }
    let name = CString::new(name).ok()?;
    let in_library = |handle: usize| {
        // SAFETY: the handle is `RTLD_DEFAULT` or came from `dlopen`, and the name ends in a null.
        let address = unsafe { libc::dlsym(handle as *mut c_void, name.as_ptr()) };
        (!address.is_null()).then_some(address as usize)
    };
    in_library(libc::RTLD_DEFAULT as usize)
        .or_else(|| usual_libraries().iter().copied().find_map(in_library))
}

/// The libraries that a C program expects, and this process may not have loaded.
fn usual_libraries() -> &'static [usize] {
    static HANDLES: OnceLock<Vec<usize>> = OnceLock::new();
    let open = |name: &CStr| {
        // SAFETY: the name ends in a null, and these libraries may be loaded at any time.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW) };
        (!handle.is_null()).then_some(handle as usize)
    };
    HANDLES.get_or_init(|| {
        [c"libm.so.6", c"libgcc_s.so.1"]
            .into_iter()
            .filter_map(open)
            .collect()
    })
}

/// Runs `constructors`, and has `exit` run `destructors`, last first.
///
/// # Safety
/// They are the addresses of functions that are safe to run, and the destructors stay mapped.
pub(super) unsafe fn initialise(constructors: &[usize], destructors: &[usize]) {
    for &address in destructors {
        // SAFETY: the caller's promise.
        unsafe { libc::atexit(std::mem::transmute::<usize, extern "C" fn()>(address)) };
    }
    // glibc passes a constructor the arguments of `main`; here there are none.
    type Constructor = extern "C" fn(c_int, *const *const c_char, *const *const c_char);
    let nothing = [std::ptr::null()];
    for &address in constructors {
        // SAFETY: the caller's promise.
        let constructor = unsafe { std::mem::transmute::<usize, Constructor>(address) };
        constructor(0, nothing.as_ptr(), nothing.as_ptr());
    }
}
