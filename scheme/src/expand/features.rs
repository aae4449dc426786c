//! `cond-expand`, and the features that it tests.

use super::keyword::Use;
use super::syntax::Syntax;
use super::{Expander, Result};

const FIXED: [&str; 15] = [
    "r7rs",
    "exact-closed",
    "exact-complex",
    "ieee-float",
    "full-unicode",
    "ratios",
    "posix",
    "unix",
    "gnu-linux",
    "linux",
    "lp64",
    "little-endian",
    "mscheme",
    "regexp-non-greedy",
    "regexp-unicode",
];

/// The feature identifiers, among them `srfi-N` for each built-in SRFI.
pub(super) fn features() -> impl Iterator<Item = String> {
    let version = concat!("mscheme-", env!("CARGO_PKG_VERSION"));
    let processor = std::env::consts::ARCH.replace('_', "-");
    let srfis = super::system::index::libraries()
        .iter()
        .filter_map(|library| {
            let number = library.name().strip_prefix("(srfi ")?.strip_suffix(')')?;
            (!number.contains(' ')).then(|| format!("srfi-{number}"))
        });
    let fixed = FIXED.into_iter().chain([version]).map(String::from);
    fixed.chain([processor]).chain(srfis)
}

impl Expander<'_> {
    /// The forms of the first clause whose requirement is met.
    pub(super) fn cond_expand<'a>(&mut self, form: Use<'a>) -> Result<&'a [Syntax]> {
        self.is_conditional = true;
        for clause in form.operands()? {
            let Some([requirement, forms @ ..]) = clause.items() else {
                return clause.unexpected(form.who(), "a clause (requirement form ...)");
            };
            if self.chooses(requirement)? {
                return Ok(forms);
            }
        }
        Ok(&[])
    }

    /// Whether a clause with this requirement is chosen, unless an earlier one is.
    pub(super) fn chooses(&mut self, requirement: &Syntax) -> Result<bool> {
        self.spend_on_tree(requirement)?;
        Ok(requirement.spelling() == Some("else") || self.is_met(requirement)?)
    }

    fn is_met(&self, requirement: &Syntax) -> Result<bool> {
        if let Some(name) = requirement.spelling() {
            return Ok(features().any(|feature| feature == name));
        }
        let operator = requirement.head().and_then(Syntax::spelling);
        match (operator, requirement.items()) {
            (Some("library"), Some([_, name])) => self.library_exists(name),
            (Some("not"), Some([_, inner])) => Ok(!self.is_met(inner)?),
            (Some(operator @ ("and" | "or")), Some([_, operands @ ..])) => {
                let decisive = operator == "or";
                for operand in operands {
                    if self.is_met(operand)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            _ => requirement.unexpected("cond-expand", "a feature, or and, or, not or library"),
        }
    }
}
