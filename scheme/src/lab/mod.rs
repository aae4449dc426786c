//! The collector's stress lab as Scheme users meet it: flags and a program fuzzer.

mod flags;
mod fuzz;
mod generate;

pub(crate) use flags::{arguments, fuzz, settings};
pub(crate) use fuzz::Fuzz;
