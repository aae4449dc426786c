//! Macros that are Scheme procedures.
//!
//! One that is written with [`syntax_case`](super::syntax_case) sees syntax objects. That of
//! `define-macro` or `er-macro-transformer` sees plain data. An alias appears to it as an uninterned
//! symbol of the same spelling, or as [`unhygienic`](super::unhygienic) decides, and turns back into
//! the alias in its output. Pairs of the input that reach the output keep their positions and their
//! identifiers.

use rustc_hash::FxHashMap;

use super::datum::{Aliases, Rendering, Symbols};
use super::identifier::Identifier;
use super::limits::{DATUM, MAX_MACRO_INPUT, NESTED_RUN};
use super::scope::Context;
use super::site;
use super::syntax::Syntax;
use super::syntax_case::mark_outputs;
use super::unhygienic::Owners;
use super::{Error, Expander, Handle, HasState, Machine, Result, system_value};
use crate::heap::{Failure, Foreign, Heap, TraceLine, Value};
use crate::read::{Located, Places};
use crate::source::Position;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// The procedure takes the operands.
    Unhygienic,
    /// The procedure takes the form, `rename` and `compare`.
    ExplicitRenaming,
    /// The procedure takes a syntax object, which may be the macro's name alone.
    Syntax,
    /// The same, and it may be an assignment to the name.
    Variable,
    /// It is no procedure, but a value for other macros to look up.
    Value,
}

pub(super) struct Procedure {
    pub(super) style: Style,
    pub(super) value: Handle,
    /// Whether its code mentions variables of its own namespace, whose definitions must run first.
    needs_definitions: bool,
    /// Whether it was made for a trial, and so can have no effect on the program.
    is_on_trial: bool,
}

/// What a program has in its hands as a transformer, when that is no plain procedure.
struct Styled(Style, Handle);

impl Foreign for Styled {
    fn type_name(&self) -> &'static str {
        "transformer"
    }
}

pub(super) fn styled(heap: &Heap, style: Style, procedure: Value) -> Result {
    if procedure.as_procedure().is_none() && style != Style::Value {
        return Err(Error::expected("a procedure", procedure));
    }
    Ok(heap.foreign(Styled(style, heap.root(procedure))))
}

/// A use of a macro that sees plain data, whose procedure is running.
pub(super) struct Call {
    defined_in: Context,
    /// The uninterned symbols that stand for identifiers.
    symbols: FxHashMap<Identifier, Handle>,
    /// The same the other way round, as of that many collections, which move symbols.
    by_symbol: Option<(u64, FxHashMap<Value, Identifier>)>,
    pairs: Vec<(Handle, Places)>,
    owners: Owners,
    /// The pairs whose car is a symbol that otherwise stands for another identifier.
    namesakes: Vec<(Handle, Identifier)>,
}

impl Call {
    fn symbol_for(&mut self, vm: &mut Machine, name: &Identifier) -> Value {
        if name.is_plain() {
            return name.symbol().get();
        }
        self.stand_in(vm, name)
    }

    fn stand_in(&mut self, vm: &mut Machine, name: &Identifier) -> Value {
        let symbol = self.symbols.entry(name.clone()).or_insert_with(|| {
            let symbol = vm.heap.uninterned_symbol(name.spelling());
            if let Some((_, by_symbol)) = &mut self.by_symbol {
                by_symbol.insert(symbol, name.clone());
            }
            vm.heap.root(symbol)
        });
        symbol.get()
    }

    fn identifier_for(&mut self, vm: &mut Machine, value: Value) -> Option<Identifier> {
        let symbol = value.as_symbol()?;
        if symbol.is_interned() {
            return Some(Identifier::of(vm, symbol));
        }
        let now = vm.heap.stats().collections;
        self.by_symbol.take_if(|(then, _)| *then != now);
        let (_, by_symbol) = self.by_symbol.get_or_insert_with(|| {
            let entries = (self.symbols.iter()).map(|(name, symbol)| (symbol.get(), name.clone()));
            (now, entries.collect())
        });
        let alias = by_symbol.get(&value).cloned();
        Some(alias.unwrap_or_else(|| Identifier::of(vm, symbol)))
    }
}

impl Rendering for Call {
    const REUSES_ORIGINALS: bool = false;

    fn identifier(&mut self, expander: &mut Expander, name: &Identifier) -> Value {
        match self.owners.get(name.base()) {
            Some(owner) if expander.shares_symbol(name, owner) => name.symbol().get(),
            Some(_) => self.stand_in(expander.vm, name),
            None => self.symbol_for(expander.vm, name),
        }
    }

    fn pair(
        &mut self,
        expander: &mut Expander,
        pair: Value,
        car: &Syntax,
        places: Places,
    ) -> Result<()> {
        if self.pairs.len() == MAX_MACRO_INPUT {
            return Err(expander.runaway(places.list, "grows too large"));
        }
        if let Some(name) = car.identifier()
            && (self.owners.get(name.base())).is_some_and(|owner| owner != name)
        {
            self.namesakes
                .push((expander.vm.heap.root(pair), name.clone()));
        }
        self.pairs.push((expander.vm.heap.root(pair), places));
        Ok(())
    }
}

impl Expander<'_> {
    /// Runs Scheme code in the middle of an expansion.
    pub(super) fn run(&mut self, procedure: Value, arguments: &[Value], at: Position) -> Result {
        self.run_by(Machine::call, procedure, arguments, at)
    }

    pub(super) fn run_by(
        &mut self,
        call: fn(&mut Machine, Value, &[Value]) -> Result,
        procedure: Value,
        arguments: &[Value],
        at: Position,
    ) -> Result {
        if cfg!(fuzzing) {
            // Fuzzed code must not run. A macro gives its last operand, and a thunk a procedure.
            let last = arguments.last().copied();
            return last.map_or_else(|| system_value(self.vm, "values"), Ok);
        }
        self.nested(NESTED_RUN, at, |this| call(this.vm, procedure, arguments))
    }

    /// The value of an expression of the next phase, and whether it mentions definitions of this one.
    pub(super) fn evaluate_now(&mut self, name: &Syntax, code: &Syntax) -> Result<(Handle, bool)> {
        self.evaluate(name, code, false)
    }

    /// `is_transformer` says that a plain procedure will be given syntax objects by the expander alone.
    fn evaluate(
        &mut self,
        name: &Syntax,
        code: &Syntax,
        is_transformer: bool,
    ) -> Result<(Handle, bool)> {
        self.check_trial(false, code)?;
        let outer = std::mem::take(&mut self.mentions_definitions);
        self.phase += 1;
        let thunk = self.thunk(|this| {
            let expr = this.named_expression(name, code)?;
            if is_transformer {
                mark_outputs(this, &expr);
            }
            Ok(expr)
        });
        self.phase -= 1;
        let needs_definitions = std::mem::replace(&mut self.mentions_definitions, outer);
        let thunk = thunk?;
        self.check_trial(needs_definitions, code)?;
        if needs_definitions {
            self.catch_up()?;
        }
        self.run_wanted()?;
        let value = self.at_site(code, |this| this.run(thunk.get(), &[], code.position))?;
        Ok((self.vm.heap.root(value), needs_definitions))
    }

    /// Evaluates a transformer, which has the given style if it is a plain procedure.
    pub(super) fn evaluate_transformer(
        &mut self,
        style: Style,
        name: &Syntax,
        code: &Syntax,
    ) -> Result<Procedure> {
        let (value, needs_definitions) = self.evaluate(name, code, style == Style::Syntax)?;
        let (style, value) = match value.get().as_foreign(&self.vm.heap) {
            Some(Styled(style, procedure)) => (*style, procedure.clone()),
            None if value.get().as_procedure().is_some() => (style, value),
            None => {
                let expected = "a procedure as the macro's transformer";
                return code.unexpected(&name.to_string(), expected);
            }
        };
        Ok(Procedure {
            style,
            value,
            needs_definitions,
            is_on_trial: self.trial_runs_procedures.is_some(),
        })
    }

    pub(super) fn call_transformer(
        &mut self,
        procedure: &Procedure,
        defined_in: Context,
        form: &Syntax,
    ) -> Result<Syntax> {
        let is_built_in = self.vm.expander().namespaces[defined_in.namespace].is_built_in;
        let is_harmless = procedure.is_on_trial || is_built_in;
        self.check_trial(procedure.needs_definitions || !is_harmless, form)?;
        // Pending forms may use macros that are yet to be defined, so they wait if they can.
        let is_local = defined_in.namespace == self.context.namespace;
        if (is_local && procedure.needs_definitions) || procedure.style == Style::Unhygienic {
            self.catch_up()?;
        }
        match procedure.style {
            Style::Syntax | Style::Variable => self.call_on_syntax(&procedure.value, form),
            Style::Value => {
                let name = form.head().unwrap_or(form);
                let message = format!("{name} is a value for macros, not a macro or a procedure");
                Err(super::syntax_error(form.position, message))
            }
            style => self.call_on_data(style, &procedure.value, defined_in, form),
        }
    }

    fn call_on_data(
        &mut self,
        style: Style,
        procedure: &Handle,
        defined_in: Context,
        form: &Syntax,
    ) -> Result<Syntax> {
        let mut call = Call {
            defined_in,
            symbols: FxHashMap::default(),
            by_symbol: None,
            pairs: Vec::new(),
            owners: Owners::default(),
            namesakes: Vec::new(),
        };
        let arguments = match style {
            // Primitives load without running anything, so the values stay valid.
            Style::ExplicitRenaming => vec![
                self.render(form, &mut call)?,
                system_value(self.vm, "%rename")?,
                system_value(self.vm, "%compare")?,
            ],
            _ => {
                let who = form.parts().0[0].to_string();
                let operands = &form.expect_items(&who, "a form without a dot")?[1..];
                self.spend(DATUM * operands.len(), form.position)?;
                for operand in operands {
                    self.choose_owners(operand, &mut call.owners)?;
                }
                let operands = operands.iter().map(|item| self.render(item, &mut call));
                operands.collect::<Result<_>>()?
            }
        };
        self.vm.expander_mut().macro_calls.push(call);
        let output = self.at_site(form, |this| {
            let (procedure, at) = (procedure.get(), form.position);
            this.run_by(Machine::call_sealed, procedure, &arguments, at)
        });
        let call = self.vm.expander_mut().macro_calls.pop();
        let call = call.expect("it was pushed");

        let output = Located {
            datum: output.map_err(|error| during_expansion_of(form, error))?,
            position: form.position,
            places: (call.pairs.iter().map(|(pair, at)| (pair.get(), *at))).collect(),
            may_share: true,
        };
        let hidden = (call.symbols.into_iter()).map(|(alias, symbol)| (symbol.get(), alias));
        let owners = (call.owners.into_values()).filter(|owner| !owner.is_plain());
        let owners = owners.map(|owner| (owner.symbol().get(), owner));
        let namesakes = (call.namesakes.into_iter()).map(|(pair, name)| (pair.get(), name));
        let aliases = Aliases {
            by_symbol: hidden.chain(owners).collect(),
            by_pair: namesakes.collect(),
        };
        self.convert_output(&output, Symbols::Own(&aliases))
    }
}

/// Adds the macro's use to the backtrace of an error in its procedure.
pub(super) fn during_expansion_of(form: &Syntax, mut error: Error) -> Error {
    if let Failure::Uncaught(uncaught) = &mut *error.0
        && form.position.is_known()
    {
        let name = format!("the use of {}", form.head().unwrap_or(form));
        let line = TraceLine::Frame(Some(name), form.position);
        uncaught.backtrace.push(line);
    }
    error
}

/// Runs `action` on the innermost macro call.
fn with_call(
    vm: &mut Machine,
    who: &'static str,
    action: impl FnOnce(&mut Machine, &mut Call) -> Result,
) -> Result {
    let Some(mut call) = vm.expander_mut().macro_calls.pop() else {
        return Err(Error::new("called after its macro has returned", &[]).with_who(who));
    };
    let result = action(vm, &mut call);
    vm.expander_mut().macro_calls.push(call);
    result.map_err(|error| error.with_who(who))
}

pub(super) fn rename(vm: &mut Machine, arguments: &[Value]) -> Result {
    with_call(vm, "rename", |vm, call| {
        let name = call.identifier_for(vm, arguments[0]);
        let name = name.ok_or_else(|| Error::expected("a symbol", arguments[0]))?;
        let alias = name.rename(&site::mark(vm), call.defined_in, Position::UNKNOWN)?;
        Ok(call.symbol_for(vm, &alias))
    })
}

pub(super) fn compare(vm: &mut Machine, arguments: &[Value]) -> Result {
    with_call(vm, "compare", |vm, call| {
        let [a, b] = [0, 1].map(|index| call.identifier_for(vm, arguments[index]));
        let Some((a, b)) = a.zip(b) else {
            return Ok(arguments[0].eqv(arguments[1]).into());
        };
        let [a, b] = [a, b].map(|name| site::resolve(vm, &name, site::context(vm)));
        Ok(a.matches(&b).into())
    })
}
