//! Conversions between data in the heap and syntax.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::identifier::{Identifier, Mark};
use super::limits::{DATUM, MAX_DEPTH, MAX_LIVE_ITEMS, stack_allows};
use super::syntax::{Elements, Form, Literal, Syntax};
use super::syntax_case::Object;
use super::{Expander, Handle, HasState, Machine, Result, footprint, site, syntax_error};
use crate::heap::{Heap, Symbol, Value};
use crate::read::{Located, Places};
use crate::source::Position;

/// Which identifiers the symbols in a macro's output stand for, where that is not their own.
#[derive(Default)]
pub(super) struct Aliases {
    pub(super) by_symbol: FxHashMap<Value, Identifier>,
    /// For the car of a pair. This comes first.
    pub(super) by_pair: FxHashMap<Value, Identifier>,
}

/// What the symbols in a datum become.
#[derive(Clone, Copy)]
pub(super) enum Symbols<'a> {
    Own(&'a Aliases),
    /// What they would be beside this identifier.
    Beside(&'a Identifier),
    /// An error, in the output of this macro use, which must have identifiers in their place.
    Refused(&'a Syntax),
}

/// Converts code to syntax.
///
/// What is circular, or deeper than code may be, stays in the heap as a constant, where it can
/// still be quoted.
pub(super) fn to_syntax(vm: &mut Machine, code: &Located, aliases: &Aliases) -> Result<Syntax> {
    convert(vm, code, Symbols::Own(aliases))
}

/// The same. Syntax objects in the code are taken as the output of the macro that is running.
pub(super) fn convert(vm: &mut Machine, code: &Located, symbols: Symbols) -> Result<Syntax> {
    Converter::new(vm, code, symbols).convert(code.datum, code.position, 0)
}

struct Converter<'a> {
    vm: &'a mut Machine,
    code: &'a Located,
    symbols: Symbols<'a>,
    /// For the syntax objects, and how often one has been met.
    mark: Option<Mark>,
    objects: usize,
    /// The lists and vectors met so far: nothing while one is still being converted.
    seen: FxHashMap<Value, Option<Form>>,
    /// The most that the [`footprint`] may come to.
    ceiling: Option<usize>,
}

impl<'a> Converter<'a> {
    fn new(vm: &'a mut Machine, code: &'a Located, symbols: Symbols<'a>) -> Self {
        Converter {
            vm,
            code,
            symbols,
            mark: None,
            objects: 0,
            seen: FxHashMap::default(),
            ceiling: None,
        }
    }

    fn identifier(&mut self, symbol: Symbol, position: Position) -> Result<Identifier> {
        match self.symbols {
            Symbols::Own(aliases) => {
                let alias = aliases.by_symbol.get(&symbol.into()).cloned();
                Ok(alias.unwrap_or_else(|| Identifier::of(self.vm, symbol)))
            }
            Symbols::Beside(model) => Ok(Identifier::of(self.vm, symbol).beside(model)),
            Symbols::Refused(form) => {
                let (who, name) = (form.head().unwrap_or(form), symbol.name(&self.vm.heap));
                let message = format!(
                    "{who}: the macro's output has the symbol {name} in place of an identifier\n\
                     #'{name} or datum->syntax makes one"
                );
                Err(syntax_error(position, message))
            }
        }
    }

    fn convert(&mut self, value: Value, position: Position, depth: usize) -> Result<Syntax> {
        if let Some(symbol) = value.as_symbol() {
            return Ok(Syntax::name(self.identifier(symbol, position)?, position));
        }
        if let Some(object) = value.as_foreign::<Object>(&self.vm.heap) {
            self.objects += 1;
            let mark = self.mark.get_or_insert_with(|| site::mark(self.vm));
            return object.as_output(self.vm, mark, position);
        }
        if value.is_nil() {
            return Ok(Syntax::list([], position));
        }
        let position = self.places(value).list.or(position);
        let is_compound = value.as_pair().is_some() || value.as_vector().is_some();
        let form = match self.seen.get(&value) {
            Some(known) => {
                self.objects += usize::from(self.objects > 0);
                known.clone()
            }
            None if is_compound && depth <= MAX_DEPTH + 1 && stack_allows(self.vm, depth) => {
                self.compound(value, position, depth)?
            }
            None => None,
        };
        let form = form.unwrap_or_else(|| Form::Constant(Literal::new(&self.vm.heap, value)));
        Ok(Syntax { form, position })
    }

    fn is_too_large(&self) -> bool {
        let table = self.seen.capacity() * size_of::<(Value, Option<Form>)>();
        footprint::exceeds(self.ceiling.map(|ceiling| ceiling.saturating_sub(table)))
    }

    fn places(&self, pair: Value) -> Places {
        self.code.places.get(&pair).copied().unwrap_or_default()
    }

    /// A list or a vector, unless it is a list without an end.
    fn compound(&mut self, value: Value, at: Position, depth: usize) -> Result<Option<Form>> {
        let vector = value
            .as_vector()
            .map(|vector| vector.items(&self.vm.heap).to_vec());
        let Some(length) = vector
            .as_ref()
            .map(Vec::len)
            .or_else(|| Some(value.measure()?.0))
        else {
            return Ok(None);
        };
        if self.vm.expander().live_items.get() + length > MAX_LIVE_ITEMS {
            let message = format!("this form has more than {MAX_LIVE_ITEMS} parts");
            return Err(syntax_error(at, message));
        }
        if self.is_too_large() {
            return Err(syntax_error(at, "macro expansion grows too large"));
        }
        if self.code.may_share {
            self.seen.insert(value, None);
        }
        let aliases = match self.symbols {
            Symbols::Own(aliases) => Some(aliases),
            _ => None,
        };
        let objects = self.objects;
        let mut items = Vec::with_capacity(length);
        for &item in vector.iter().flatten() {
            items.push(self.convert(item, at, depth + 1)?);
        }
        let mut rest = value;
        while let Some(pair) = rest.as_pair() {
            let position = self.places(rest).car.or(at);
            items.push(
                match aliases.and_then(|aliases| aliases.by_pair.get(&rest)) {
                    Some(name) if name.symbol().get() == pair.car() => {
                        Syntax::name(name.clone(), position)
                    }
                    _ => self.convert(pair.car(), position, depth + 1)?,
                },
            );
            rest = pair.cdr();
        }
        let has_tail = vector.is_none() && !rest.is_nil();
        let tail = has_tail.then(|| self.convert(rest, at, depth + 1));
        let is_quotable = self.code.may_share
            && self.objects == objects
            && aliases.is_none_or(|a| a.by_symbol.is_empty() && a.by_pair.is_empty());
        let original = is_quotable.then(|| self.vm.heap.root(value));
        let elements = Rc::new(match tail.transpose()? {
            // A syntax object in the tail may be a list.
            Some(Syntax {
                form: Form::List(rest),
                ..
            }) if self.objects > objects => Elements::joining(items, &rest, 0),
            tail => Elements::new(items, tail, original),
        });
        elements.items.count_in(&self.vm.expander().live_items);
        let form = match vector {
            Some(_) => Form::Vector(elements),
            None => Form::List(elements),
        };
        if self.code.may_share {
            self.seen.insert(value, Some(form.clone()));
        }
        Ok(Some(form))
    }
}

/// Decides how identifiers appear in a datum, and learns where its pairs came from.
pub(super) trait Rendering {
    /// Whether a list that was made from a datum may be replaced by that datum.
    const REUSES_ORIGINALS: bool;

    fn identifier(&mut self, expander: &mut Expander, name: &Identifier) -> Value;

    fn pair(
        &mut self,
        _: &mut Expander,
        _pair: Value,
        _car: &Syntax,
        _places: Places,
    ) -> Result<()> {
        Ok(())
    }
}

/// As `quote` sees syntax: an alias is the symbol that it was made from.
struct Stripped;

impl Rendering for Stripped {
    const REUSES_ORIGINALS: bool = true;

    fn identifier(&mut self, _: &mut Expander, name: &Identifier) -> Value {
        name.symbol().get()
    }
}

impl Expander<'_> {
    /// Converts what the procedure of a macro has returned.
    pub(super) fn convert_output(&mut self, code: &Located, symbols: Symbols) -> Result<Syntax> {
        let mut converter = Converter::new(self.vm, code, symbols);
        converter.ceiling = self.footprint_ceiling;
        let output = converter.convert(code.datum, code.position, 0);
        // The converter still holds what it has made, and this error names the macro.
        if converter.is_too_large() {
            return Err(self.runaway(code.position, "grows too large"));
        }
        output
    }

    pub(super) fn strip(&mut self, syntax: &Syntax) -> Result<Handle> {
        let value = self.render(syntax, &mut Stripped)?;
        Ok(self.vm.heap.root(value))
    }

    pub(super) fn render<R: Rendering>(&mut self, syntax: &Syntax, how: &mut R) -> Result<Value> {
        let elements = match &syntax.form {
            Form::Identifier(name) => return Ok(how.identifier(self, name)),
            Form::Constant(value) => return Ok(value.get()),
            Form::List(elements) | Form::Vector(elements) => elements,
        };
        if let Some(original) = elements.original.as_ref().filter(|_| R::REUSES_ORIGINALS) {
            return Ok(original.get());
        }
        self.spend(DATUM * elements.items.len(), syntax.position)?;
        if let Form::Vector(_) = syntax.form {
            let items = elements.items.iter().map(|item| self.render(item, how));
            let items = items.collect::<Result<Vec<_>>>()?;
            return Ok(self.vm.heap.vector(&items));
        }
        let tail = elements.tail.as_ref().map(|tail| self.render(tail, how));
        let mut list = tail.unwrap_or(Ok(Value::NIL))?;
        for item in elements.items.iter().rev() {
            let car = self.render(item, how)?;
            list = self.vm.heap.cons(car, list);
            let places = Places {
                list: syntax.position,
                car: item.position,
            };
            how.pair(self, list, item, places)?;
        }
        Ok(list)
    }

    pub(super) fn constant(&mut self, value: impl Into<Value>, position: Position) -> Syntax {
        let form = Form::Constant(Literal::new(&self.vm.heap, value.into()));
        Syntax { form, position }
    }

    /// Accounts for a walk of a whole tree, which sharing may have made enormous.
    pub(super) fn spend_on_tree(&mut self, syntax: &Syntax) -> Result<()> {
        let (Form::List(elements) | Form::Vector(elements)) = &syntax.form else {
            return Ok(());
        };
        self.spend(DATUM * elements.items.len(), syntax.position)?;
        let mut parts = elements.items.iter().chain(&elements.tail);
        parts.try_for_each(|part| self.spend_on_tree(part))
    }
}

impl Syntax {
    pub(super) fn value(&self) -> Option<Value> {
        match &self.form {
            Form::Constant(value) => Some(value.get()),
            _ => None,
        }
    }

    pub(super) fn string(&self, heap: &Heap) -> Option<String> {
        Some(self.value()?.as_string()?.text(heap))
    }
}

/// Whether two atoms are `equal?`.
pub(super) fn equal(heap: &Heap, a: Value, b: Value) -> bool {
    let strings = a.as_string().zip(b.as_string());
    let bytevectors = a.as_bytevector().zip(b.as_bytevector());
    a.eqv(b)
        || strings.is_some_and(|(a, b)| a.chars(heap) == b.chars(heap))
        || bytevectors.is_some_and(|(a, b)| a.bytes(heap) == b.bytes(heap))
}
