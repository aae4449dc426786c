//! The compiler from the core language to the evaluator's instructions.
//!
//! | When | Modules | Result |
//! |---|---|---|
//! | a form is evaluated | `analysis`, `closures`, `generate`, `flow` | a `code` object of `steps` for each clause |
//! | a clause is first called | `rules`, `select`, `assemble` | instructions, and a site for each that needs one |
//!
//! Only the second half looks at the values of global variables, and it runs again for any clause
//! that has inlined one which then changes.

mod analysis;
#[allow(unsafe_code)]
mod assemble;
mod builtin;
mod closures;
#[allow(unsafe_code)]
mod code;
#[allow(unsafe_code)]
mod disassemble;
mod flow;
mod generate;
pub(crate) mod opcodes;
mod rules;
mod select;
#[allow(unsafe_code)]
mod site;
mod steps;
#[allow(unsafe_code)]
mod tiers;

pub(crate) use assemble::decode;
pub(crate) use builtin::{Builtins, Parameter, RecordOperation};
pub(crate) use code::{Code, Origin, Registry};
pub(crate) use site::{Site, Source, live_slots};

use crate::core::Unit;
use crate::machine::{Machine, Result};

impl Machine {
    /// Compiles a top-level form to a procedure of no arguments. No Scheme code runs.
    pub(crate) fn compile(&mut self, unit: &Unit) -> Result {
        generate::generate(self, unit, &analysis::Analysis::of(unit))
    }
}
