//! An R7RS Scheme whose collector and call/cc reach the stack only through M-closures.
//!
//! Besides the `mscheme` command there is this library, to run Scheme within a Rust program:
//!
//! ```
//! use mscheme::{Scheme, Value};
//!
//! let mut scheme = Scheme::new()?;
//! scheme.define_function("shout", 1..=1, |arguments| match arguments {
//!     [Value::String(text)] => Ok(Value::String(text.to_uppercase())),
//!     _ => Err("expected a string".into()),
//! })?;
//! let greet = scheme.eval(r#"(lambda (name) (string-append "Hello, " (shout name)))"#)?;
//! let greeting = scheme.call(&greet, &[Value::String("world".into())])?;
//! assert_eq!(greeting, Value::String("Hello, WORLD".into()));
//!
//! let error = scheme.eval("(shout 5)").unwrap_err();
//! assert!(error.to_string().starts_with("eval:1:1: error: shout: expected a string"));
//! # Ok::<(), mscheme::Error>(())
//! ```
//!
//! A form passes through `read`, `expand` (which gives the `core` tree) and `bytecode`, and is run
//! by the evaluator in `runtime/`, which is extended C. `machine` joins that to Rust, `heap` has
//! the values, and `primitives` and `lib/` have the standard procedures.

#![warn(missing_docs, unreachable_pub)]
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod ascii;
mod bundle;
mod bytecode;
#[allow(unsafe_code)]
mod c;
mod core;
mod debug;
mod embed;
mod expand;
#[cfg_attr(not(fuzzing), expect(dead_code, unreachable_pub))]
mod fuzzing;
#[allow(unsafe_code)]
mod heap;
#[allow(unsafe_code)]
mod interrupt;
mod lab;
#[allow(unsafe_code)]
mod machine;
#[allow(unsafe_code)]
mod native;
mod number;
#[allow(unsafe_code)]
mod os;
mod port;
mod posix;
mod primitives;
mod print;
mod process;
mod program;
mod read;
mod regex;
mod room;
mod source;
mod system;
mod unicode;

pub use embed::{Caller, Error, Interrupter, Limits, Object, Scheme, Value};
#[cfg(fuzzing)]
pub use fuzzing::fuzz_expander;

/// What `main.rs` is made of. It is no part of the library's interface.
#[doc(hidden)]
pub mod __command {
    pub use crate::program::{Allocator, main};
}
