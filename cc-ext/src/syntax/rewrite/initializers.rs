//! Initialisers (C11 6.7.9).
//!
//! Generated files hold megabytes of data as lists of numbers. Those bypass lang-c, whose tree
//! would take hundreds of bytes for each.

use super::super::ExpressionForm;
use super::{Form, Parsed, Rewriter};
use crate::preprocess::Kind;

/// Fewer integers in a row than this are parsed like any other items.
const SHORTEST_RUN: usize = 32;

impl Rewriter<'_, '_> {
    pub(super) fn initializer(&mut self) -> Parsed {
        if !self.copy_if("{") {
            return self.assignment_expression();
        }
        while self.text() != "}" {
            if !self.run_of_integers() {
                self.nested(|this| {
                    this.designation()?;
                    this.initializer()
                })?;
            }
            if !self.copy_if(",") {
                break;
            }
        }
        self.copy_expected("}")
    }

    /// Reads a long run of items that are plain integers, if one starts here, but not its last comma.
    fn run_of_integers(&mut self) -> bool {
        let (mut run, mut next) = (Vec::new(), 0);
        loop {
            let is_negated = self.text_at(next) == "-";
            let number = next + usize::from(is_negated);
            let after = self.text_at(number + 1);
            if !matches!(after, "," | "}") {
                break;
            }
            let token = self.tokens[self.at + number];
            let value = (token.kind == Kind::Number).then(|| plain_integer(token.text, is_negated));
            let Some(value) = value.flatten() else { break };
            run.push((token.position, value));
            next = number + 2;
            if after == "}" {
                break;
            }
        }
        if run.len() < SHORTEST_RUN {
            return false;
        }
        self.emit_form(
            "x",
            self.token().position,
            Form::Whole(ExpressionForm::Integers(run)),
        );
        self.at += next - 1;
        true
    }

    fn designation(&mut self) -> Parsed {
        if self.is_identifier(0) && self.text_at(1) == ":" {
            self.emit(".");
            self.copy_word("x");
            self.replace("=");
            return Ok(());
        }
        let mut count = 0;
        loop {
            if self.copy_if(".") {
                self.copy_name("a member name")?;
            } else if self.copy_if("[") {
                self.constant_or_range()?;
                self.copy_expected("]")?;
            } else {
                break;
            }
            count += 1;
        }
        // GNU C once let `[2] 3` do without the `=`.
        if count == 1 && self.text() != "=" && self.tokens[self.at - 1].text == "]" {
            self.emit("=");
        } else if count > 0 {
            self.copy_expected("=")?;
        }
        self.add_height(count)
    }
}

/// The value of a constant, unless it depends on the constant's type, as that of `-1u` does.
fn plain_integer(text: &str, is_negated: bool) -> Option<i64> {
    let number = text
        .strip_suffix(['u', 'U'])
        .filter(|_| !is_negated)
        .unwrap_or(text);
    let value = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&number[2..], 16),
        [b'0', ..] => i64::from_str_radix(number, 8),
        _ => number.parse(),
    }
    .ok()?;
    if is_negated {
        (value <= i32::MAX.into()).then_some(-value)
    } else {
        Some(value)
    }
}
