//! The pragmas that affect layout, symbols, checks, arithmetic and warnings. One that would change
//! the program in another way is refused; the rest are ignored, as the standard asks.

use mclosure_jit::ir::Visibility;

use super::{SymbolPragmas, WeakPragma};
use crate::diagnostics::{Diagnostics, Position, Severity};
use crate::options::{essential_option, visibility};
use crate::preprocess::{Lexer, Token};

/// What the pragmas read so far ask for.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub packing: Option<u32>,
    pub symbols: SymbolPragmas,
}

#[derive(Default)]
pub(super) struct Pragmas {
    pub weak: Vec<WeakPragma>,
    pub accesses_float_environment: bool,
    /// Each state, with the index of the first token under it.
    states: Vec<(usize, State)>,
    /// The packings that `push` saved, each with its label.
    packings: Vec<(String, Option<u32>)>,
    visibilities: Vec<Visibility>,
}

impl Pragmas {
    /// The state at the token of that `index`.
    pub fn at(&self, index: usize) -> State {
        let count = self.states.partition_point(|&(first, _)| first <= index);
        self.states[..count]
            .last()
            .map(|&(_, state)| state)
            .unwrap_or_default()
    }

    /// Reads the `pragma` that stands before the token of that `index`.
    pub fn read(&mut self, pragma: Token, index: usize, diagnostics: &mut Diagnostics) {
        let position = pragma.position;
        let line = Lexer::fragment(pragma.text).rest_of_line();
        let words: Vec<_> = line.iter().map(|token| token.text).collect();
        let mut state = self.at(index);
        let mut weak = |name: &str, target: Option<&str>| {
            self.weak.push(WeakPragma {
                name: name.into(),
                target: target.map(Into::into),
                position,
            });
            Some(())
        };
        let understood = match words[..] {
            ["weak", name] => weak(name, None),
            ["weak", name, "=", target] => weak(name, Some(target)),
            ["pack", "(", ref arguments @ .., ")"] => self.pack(arguments, &mut state.packing),
            ["GCC", "visibility", "push", "(", name, ")"] => {
                visibility(name).map(|named| self.visibilities.push(named))
            }
            ["GCC", "visibility", "pop"] => self.visibilities.pop().map(drop),
            ["GCC", "diagnostic", ref rest @ ..] => diagnostic(rest, position, diagnostics),
            ["cc_ext", "fortify", level @ ("0" | "1" | "2" | "3")] => {
                level.parse().ok().map(|it| state.symbols.fortify = it)
            }
            ["weak" | "pack" | "cc_ext", ..] | ["GCC", "visibility", ..] => None,
            ["STDC", "FENV_ACCESS", "ON"] => return self.accesses_float_environment = true,
            ["GCC", "optimize", ref rest @ ..] => {
                let mut options = rest.iter().map(|word| word.trim_matches('"'));
                if let Some(option) = options.find_map(essential_option) {
                    diagnostics.error(position, format!("'{option}' is not supported in a pragma"));
                }
                return;
            }
            ["STDC", "FENV_ROUND", "FE_DYNAMIC"] => return,
            ["STDC", "FENV_ROUND", ..]
            | ["STDC", "FLOAT_CONST_DECIMAL64", "ON"]
            | ["ms_struct", "on"]
            | ["scalar_storage_order" | "redefine_extname", ..] => {
                let name = words[usize::from(words[0] == "STDC")];
                return diagnostics.error(position, format!("'#pragma {name}' is not supported"));
            }
            _ => return,
        };
        if understood.is_none() {
            let message = format!("'#pragma {}' is malformed, and is ignored", pragma.text);
            diagnostics.warning(position, "pragmas", message);
        }
        state.symbols.visibility = self.visibilities.last().copied();
        self.states.push((index, state));
    }

    fn pack(&mut self, arguments: &[&str], packing: &mut Option<u32>) -> Option<()> {
        let alignment = |text: &str| match text.parse() {
            Ok(0) => Some(None),
            Ok(bytes @ (1 | 2 | 4 | 8 | 16)) => Some(Some(bytes)),
            _ => None,
        };
        let (label, new) = match *arguments {
            [] => (None, None),
            ["push"] => (Some(""), *packing),
            ["push", ",", word] => {
                alignment(word).map_or((Some(word), *packing), |n| (Some(""), n))
            }
            ["push", ",", label, ",", number] => (Some(label), alignment(number)?),
            ["pop"] => (None, self.packings.pop()?.1),
            ["pop", ",", label] => {
                let index = self
                    .packings
                    .iter()
                    .rposition(|(saved, _)| saved == label)?;
                (None, self.packings.drain(index..).next()?.1)
            }
            [number] => (None, alignment(number)?),
            _ => return None,
        };
        self.packings
            .extend(label.map(|label| (label.to_owned(), *packing)));
        *packing = new;
        Some(())
    }
}

/// Reads what follows `GCC diagnostic`.
fn diagnostic(words: &[&str], at: Position, diagnostics: &mut Diagnostics) -> Option<()> {
    let warnings = &mut diagnostics.warnings;
    match *words {
        ["push", ..] => warnings.push(),
        ["pop", ..] => warnings.pop(at),
        [action, flag, ..] => {
            let severity = match action {
                "ignored" => Severity::Ignored,
                "warning" => Severity::Warning,
                "error" => Severity::Error,
                _ => return None,
            };
            warnings.set(at, flag.trim_matches('"').strip_prefix("-W")?, severity);
        }
        _ => return None,
    }
    Some(())
}
