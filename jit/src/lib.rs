//! An optimising SSA back end for x86-64 and aarch64 that knows about static chains.
//!
//! A front end builds an [`ir::Module`]. This crate knows neither C nor Scheme.

#[expect(
    clippy::useless_conversion,
    reason = "`dynasm!` converts each register number"
)]
mod aarch64;
mod abi;
mod analysis;
mod codegen;
pub mod ir;
mod object;
mod passes;
mod target;
mod x64;

pub use crate::object::{CodeSpace, Image, Object};
pub use codegen::{Error, Options, compile};
pub use passes::{Level, OptimiseOptions, optimise, optimise_quickly};
pub use target::Target;
