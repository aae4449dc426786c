//! From IR to machine code: everything that does not depend on the instruction set.
//!
//! [`compile_function`] is the pipeline. A target supplies a [`Machine`], which chooses and encodes
//! instructions.

mod allocate;
mod buffer;
mod code;
mod dispatch;
mod early_exits;
mod emit;
mod facts;
mod frame;
mod idle_moves;
mod instructions;
mod isolate;
mod layout;
mod legalise;
mod machine;
mod merge_saved;
mod patterns;
mod route;
mod schedule;
mod select;
mod shrink_wrap;
mod symbols;
mod webs;

use std::fmt;

pub(crate) use buffer::{Label, Test};
pub(crate) use code::{Exit, Handle};
pub(crate) use emit::Emitter;
pub(crate) use frame::Frame;
pub(crate) use instructions::{Conditions, Control, Floats, Instructions, Integers, Memory, Stack};
pub(crate) use legalise::CallSite;
pub(crate) use machine::{Machine, PROBE_INTERVAL, Storage, register_set};
pub(crate) use select::Selector;
pub(crate) use symbols::{LARGEST_SYMBOL_OFFSET, TlsModel};

use crate::Target;
use crate::aarch64::Aarch64;
use crate::ir::{Definition, Function, Linkage, Location, Module, SymbolId};
use crate::object::Object;
use crate::x64::X64;
use layout::Layout;
use symbols::Symbols;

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
        }
    }
}

/// Why a module could not be compiled or linked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// One line, without a position.
    pub message: String,
    /// [`Location::NONE`] if the cause has no one place.
    #[doc(hidden)]
    pub location: Location,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error {
            message: message.into(),
            location: Location::NONE,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Generates code and data for a module, optimised or not.
///
/// # Panics
/// It may, if the module does not pass [`verify`](crate::ir::verify).
pub fn compile(module: &Module, options: &Options) -> Result<Object, Error> {
    let mut unit = Unit {
        options,
        symbols: Symbols::new(module, options),
        object: Object::with_data(module, options)?,
        allocator: regalloc2::Ctx::default(),
    };
    for (id, symbol) in module.symbols.iter() {
        match &symbol.definition {
            Definition::Function(function) if symbol.linkage != Linkage::InlineOnly => {
                match options.target {
                    Target::X86_64 => compile_function::<X64>(&mut unit, id, function)?,
                    Target::Aarch64 => compile_function::<Aarch64>(&mut unit, id, function)?,
                }
            }
            _ => {}
        }
    }
    let mut object = unit.object;
    object.finish(module, unit.symbols.added(), options)?;
    Ok(object)
}

/// What lasts from one function to the next.
struct Unit<'a> {
    options: &'a Options,
    symbols: Symbols<'a>,
    object: Object,
    allocator: regalloc2::Ctx,
}

fn compile_function<M: Machine>(
    unit: &mut Unit,
    id: SymbolId,
    source: &Function,
) -> Result<(), Error> {
    let (mut function, interface) = legalise::legalise(source, unit.options, &mut unit.symbols)?;
    let layout = Layout::new(&function);
    let fused = schedule::schedule(&mut function, &layout);
    let mut code = select::select::<M>(function, &interface, &layout, fused, &mut unit.symbols);
    early_exits::spare(&mut code);
    isolate::isolate(&mut code);
    let allocation = allocate::allocate(&code, &interface, unit.options, &mut unit.allocator);
    let frame = Frame::new(&code, allocation, &interface).ok_or_else(|| Error {
        message: "the function's stack frame is larger than 1 GiB".into(),
        location: source.location,
    })?;
    let wrapping = shrink_wrap::place_frame(&code, allocation, &frame);
    let section = unit.symbols.section(id);
    let routine = emit::emit(&code, allocation, &frame, &wrapping, &mut unit.object);
    unit.object
        .add_function(id, section, source, interface.table, routine)
}
