//! An optimising SSA back end for x86-64 and aarch64 that knows about static chains.
//!
//! Make an [`ir::Module`], with an [`ir::Builder`] or from [text](ir::parse). [`optimise`] it if
//! you like, and [`compile`] it to an [`Object`], which becomes an ELF file, a listing, or an
//! [`Image`] that runs in this process.
//!
//! ```
//! use mclosure_jit::ir::{self, BinaryOp, Builder, Function, Module, Signature, Type};
//! use mclosure_jit::{Image, Level, Options, compile, optimise};
//!
//! let signature = Signature::new(&[Type::I64], Some(Type::I64));
//! let mut builder = Builder::new(Function::new(signature));
//! let x = builder.function.params()[0];
//! let square = builder.binary(BinaryOp::Mul, x, x);
//! builder.return_value(Some(square));
//!
//! let mut module = Module::default();
//! let symbol = module.declare("square");
//! module.define(symbol, builder.function);
//! ir::verify(&module)?;
//! optimise(&mut module, &Level::O2.into());
//!
//! let image = Image::link(&[compile(&module, &Options::for_memory())?], |_| None)?;
//! let address = image.address("square").unwrap();
//! // SAFETY: this is the function's signature, and the image outlives the call.
//! let square: extern "C" fn(i64) -> i64 = unsafe { std::mem::transmute(address) };
//! assert_eq!(square(12), 144);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The builder makes functions of scalars. The text form also has data, aggregates, static chains,
//! tail calls and non-local jumps.
//!
//! # Stability
//!
//! What this documentation shows is stable. Items marked `#[doc(hidden)]` are there only for
//! `cc-ext` and `mscheme`, and may change in any release: the IR's representation (nodes,
//! terminators, symbols and their tables), `Target`, `CodeSpace`, `CodeOptions`, `optimise_quickly`,
//! `optimise_with`, inline assembly, descriptions for debuggers, and the operations `lend`,
//! `save_registers`, `catch`, `stack_guard` and `thread_pointer` of the text form.

#![warn(missing_docs)]
#![deny(unsafe_code)]

#[expect(
    clippy::useless_conversion,
    reason = "`dynasm!` converts each register number"
)]
mod aarch64;
mod abi;
mod analysis;
mod codegen;
mod compile;
mod error;
pub mod ir;
mod object;
mod options;
mod passes;
mod target;
mod x64;

pub use crate::object::{CodeSpace, Image, Object};
pub use codegen::{Assembler, AssemblySource, fits_one_pass};
pub use compile::{compile, compile_with};
pub use error::Error;
pub use options::{CodeOptions, Options};
pub use passes::{Level, OptimiseOptions, optimise, optimise_quickly, optimise_with};
pub use target::Target;
