//! What kind of code to generate.

use crate::ir::RegisterMask;
use crate::target::Target;

/// What kind of code to generate. The default is an object file for the host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The host, by default.
    #[doc(hidden)]
    pub target: Target,
    /// Code for a shared object. Otherwise it suits an executable, position-independent or not.
    pub pic: bool,
    /// Line tables and function names for a debugger. Unwind tables are always written.
    pub debug_info: bool,
    /// The object is for an [`Image`](crate::Image), which keeps thread-locals in its own way.
    pub in_memory: bool,
    /// The code writes instructions on the stack, and the object says so to the linker.
    #[doc(hidden)]
    pub executable_stack: bool,
    /// Runs the register allocator's checker on every function, which is slow.
    #[doc(hidden)]
    pub check_allocation: bool,
    /// Generates plainer code in a fraction of the time. The module must
    /// [fit](crate::fits_one_pass).
    #[doc(hidden)]
    pub one_pass: bool,
    #[doc(hidden)]
    pub code: CodeOptions,
    /// The directory that debug information names, where it is not the current one.
    #[doc(hidden)]
    pub directory: Option<String>,
}

/// What tools and protections ask of the code. Each costs something, and is off by default.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct CodeOptions {
    /// Every function keeps a frame pointer.
    pub frame_pointers: bool,
    /// Each function has a section of its own, which the linker may drop.
    pub function_sections: bool,
    /// Each variable has a section of its own.
    pub data_sections: bool,
    /// The places that an indirect call or jump may reach start with `endbr64` or `bti`.
    pub marks_targets: bool,
    /// On aarch64 a return address is signed while it is in the frame. On x86-64 the object says
    /// that it suits a shadow stack, if it does.
    pub protects_returns: bool,
    /// The callee-saved registers that only inline assembly touches. They are neither allocated
    /// nor saved, and no function may lend slots.
    pub reserved: RegisterMask,
}

impl Options {
    /// Code that is to run in this process, in an [`Image`](crate::Image).
    pub fn for_memory() -> Options {
        Options {
            in_memory: true,
            ..Options::default()
        }
    }

    /// An object file for `x86_64-linux-gnu` or `aarch64-linux-gnu`; `None` for any other target.
    pub fn for_target(triple: &str) -> Option<Options> {
        Some(Options {
            target: Target::from_triple(triple)?,
            ..Options::default()
        })
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            target: Target::HOST,
            pic: false,
            debug_info: false,
            in_memory: false,
            executable_stack: false,
            check_allocation: false,
            one_pass: false,
            code: CodeOptions::default(),
            directory: None,
        }
    }
}
