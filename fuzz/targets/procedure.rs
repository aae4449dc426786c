//! A Scheme procedure of strings, which a target calls on each input.

use std::cell::RefCell;

use mscheme::{Limits, Scheme, Value};

/// Well within what libFuzzer allows the process.
const HEAP_BYTES: usize = 256 << 20;

pub struct Procedure {
    value: Value,
    scheme: RefCell<Scheme>,
}

impl Procedure {
    /// The procedure is the value of the last form of `source`.
    pub fn new(source: &str) -> Procedure {
        let mut scheme = Scheme::with_limits(Limits::default().heap_bytes(HEAP_BYTES)).unwrap();
        Procedure {
            value: scheme.eval(source).unwrap(),
            scheme: scheme.into(),
        }
    }

    /// An error that the procedure does not handle is a finding.
    pub fn call(&self, texts: &[&str]) -> Value {
        let arguments = Vec::from_iter(texts.iter().map(|&text| Value::String(text.into())));
        let result = self.scheme.borrow_mut().call(&self.value, &arguments);
        result.unwrap()
    }
}
