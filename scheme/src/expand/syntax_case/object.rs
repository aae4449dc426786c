//! Syntax objects: syntax in the hands of a program.
//!
//! An object wraps a whole tree, and its parts are wrapped only when a pattern takes them out. Pairs
//! and vectors of objects count as syntax too. Constants and the empty list need no wrapping.
//!
//! What a template inserts is not renamed until it is the output of a macro, since that is when the
//! use is known. Until then its [`Origin`] keeps it apart from the macro's input.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::expand::datum::Symbols;
use crate::expand::identifier::{Identifier, Mark};
use crate::expand::limits::{ITEM, MAX_LIVE_ITEMS};
use crate::expand::procedural::during_expansion_of;
use crate::expand::rib::Rib;
use crate::expand::scope::{Context, Level, Resolved};
use crate::expand::syntax::{Elements, Form, Syntax};
use crate::expand::{Expander, Handle, HasState, Machine, Result, footprint, site, syntax_error};
use crate::heap::{Foreign, Heap, Value, poll};
use crate::read::Located;
use crate::source::Position;

/// Where the identifiers of an object come from.
pub(super) struct Origin {
    context: Context,
    /// Whether they were the input of a macro, or else stand in a template.
    pub(super) is_input: bool,
    /// Those that are bound in the code around the template, whose scopes have closed by the time
    /// that it runs; each with the level and the name of its binding.
    locals: FxHashMap<Identifier, (Level, Identifier)>,
}

impl Origin {
    pub(super) fn of_input(context: Context) -> Rc<Origin> {
        Rc::new(Origin {
            context,
            is_input: true,
            locals: FxHashMap::default(),
        })
    }

    pub(super) fn of_template(
        context: Context,
        locals: FxHashMap<Identifier, (Level, Identifier)>,
    ) -> Rc<Origin> {
        Rc::new(Origin {
            context,
            is_input: false,
            locals,
        })
    }

    /// What an identifier of this origin refers to.
    pub(super) fn resolve(&self, vm: &Machine, name: &Identifier) -> Resolved {
        let resolved = site::resolve(vm, name, self.context);
        match self.locals.get(name) {
            Some((level, name)) if *level > resolved.level => Resolved {
                binding: None,
                name: name.clone(),
                level: *level,
                ..resolved
            },
            _ => resolved,
        }
    }
}

pub(in crate::expand) struct Object {
    pub(super) syntax: Syntax,
    pub(super) origin: Rc<Origin>,
    /// Only [`Object::new`] can make one, and so none escapes the [`footprint`].
    _is_counted: (),
}

impl Foreign for Object {
    fn type_name(&self) -> &'static str {
        "syntax"
    }

    fn contents(&self) -> Option<String> {
        Some(self.syntax.to_string())
    }
}

pub(super) fn wrap(heap: &Heap, syntax: &Syntax, origin: &Rc<Origin>) -> Value {
    match &syntax.form {
        Form::Constant(constant) if !syntax.is_unconverted() => constant.get(),
        Form::List(_) if syntax.head().is_none() => Value::NIL,
        _ => heap.foreign(Object::new(syntax.clone(), origin)),
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        footprint::shrink(Object::BYTES);
    }
}

impl Object {
    /// The collector needs about as much again, to drop it when it dies.
    const BYTES: usize = 2 * (footprint::COUNTS + size_of::<Object>());

    pub(super) fn new(syntax: Syntax, origin: &Rc<Origin>) -> Object {
        footprint::grow(Object::BYTES);
        let origin = origin.clone();
        Object {
            syntax,
            origin,
            _is_counted: (),
        }
    }

    /// The syntax that the object stands for in the output of the macro use at `position`.
    pub(in crate::expand) fn as_output(
        &self,
        vm: &Machine,
        mark: &Mark,
        position: Position,
    ) -> Result<Syntax> {
        let (context, here) = (self.origin.context, site::context(vm));
        if !self.origin.is_input {
            let rename = |name: &Identifier| name.rename(mark, context, position);
            return renamed(vm, &self.syntax, Some(position), &rename);
        }
        if context == here {
            return Ok(self.syntax.clone());
        }
        // It was kept from an earlier use, and its names must go on meaning what they did there.
        let rib = Rib::for_kept(context, here);
        let rename = |name: &Identifier| match site::resolve(vm, name, here)
            .matches(&site::resolve(vm, name, context))
        {
            true => Ok(name.clone()),
            false => Ok(name.within(&rib)),
        };
        renamed(vm, &self.syntax, None, &rename)
    }
}

/// A copy with other identifiers, and perhaps with another position.
fn renamed(
    vm: &Machine,
    syntax: &Syntax,
    position: Option<Position>,
    rename: &impl Fn(&Identifier) -> Result<Identifier>,
) -> Result<Syntax> {
    let copy = |elements: &Elements| {
        let tally = &vm.expander().live_items;
        if tally.get() > MAX_LIVE_ITEMS {
            let message = format!("this form has more than {MAX_LIVE_ITEMS} parts");
            return Err(syntax_error(site::position(vm), message));
        }
        poll()?;
        let part = |part| renamed(vm, part, position, rename);
        let items = elements.items.walk().map(part).collect::<Result<_>>()?;
        let tail = elements.tail.as_ref().map(part).transpose()?;
        let copy = Elements::new(items, tail, elements.original.clone());
        copy.items.count_in(tally);
        Ok(Rc::new(copy))
    };
    let form = match &syntax.form {
        Form::Identifier(name) => Form::Identifier(rename(name)?),
        Form::Constant(_) => syntax.form.clone(),
        Form::List(elements) => Form::List(copy(elements)?),
        Form::Vector(elements) => Form::Vector(copy(elements)?),
    };
    let position = position.unwrap_or(syntax.position);
    Ok(Syntax { form, position })
}

impl Expander<'_> {
    /// Expands the use of a macro whose procedure takes a syntax object.
    pub(in crate::expand) fn call_on_syntax(
        &mut self,
        procedure: &Handle,
        form: &Syntax,
    ) -> Result<Syntax> {
        let at = form.position;
        let input = wrap(&self.vm.heap, form, &Origin::of_input(self.context));
        let (output, made) = self.at_site(form, |this| -> Result<_> {
            let mut output = this.run_by(Machine::call_sealed, procedure.get(), &[input], at);
            // As in Chez Scheme and SRFI 213, a procedure asks for the means to look names up.
            if let Ok(receiver) = output
                && receiver.as_procedure().is_some()
            {
                let look_up = this.vm.primitive("%look-up").expect("it has a row");
                output = this.run_by(Machine::call_sealed, receiver, &[look_up], at);
            }
            let output = Located {
                position: at,
                ..Located::unplaced(output.map_err(|error| during_expansion_of(form, error))?)
            };
            let before = this.vm.expander().live_items.get();
            let output = this.convert_output(&output, Symbols::Refused(form))?;
            let after = this.vm.expander().live_items.get();
            Ok((output, after.saturating_sub(before)))
        })?;
        // Objects may hold the new items until they are collected.
        self.vm.heap.add_external(made * size_of::<Syntax>());
        self.spend(made * ITEM, at)?;
        Ok(output)
    }
}
