//! Fills in a template of `syntax-rules`, making syntax.

use std::vec::Drain;

use super::pattern::Matched;
use super::template::Template;
use super::walk;
use crate::expand::identifier::{Identifier, Mark};
use crate::expand::limits::{ITEM, MAX_LIVE_ITEMS};
use crate::expand::scope::Context;
use crate::expand::syntax::{Form, Syntax};
use crate::expand::{Error, Expander, HasState, Result, syntax_error};

/// Builds the output for a use of a macro that was defined in `context`. What the template
/// inserts gets the position of the use, so that errors point into the user's source.
pub(super) fn fill(
    template: &Template,
    expander: &mut Expander,
    context: Context,
    matched: &[Matched],
    form: &Syntax,
) -> Result<Syntax> {
    let mut filler = Filler {
        names: &template.names,
        expander,
        context,
        matched,
        form,
        mark: Mark::default(),
        aliases: vec![None; template.names.len()],
    };
    walk::fill(template, &mut filler)
}

struct Filler<'a, 'vm> {
    names: &'a [Identifier],
    expander: &'a mut Expander<'vm>,
    context: Context,
    matched: &'a [Matched],
    form: &'a Syntax,
    mark: Mark,
    aliases: Vec<Option<Identifier>>,
}

impl<'a> walk::Filler for Filler<'a, '_> {
    type Matched = &'a Matched;
    type Part = Syntax;

    fn variable(&self, index: usize) -> &'a Matched {
        &self.matched[index]
    }

    fn length(&self, sequence: &Matched) -> usize {
        many(sequence).len()
    }

    fn item(&self, sequence: &'a Matched, index: usize) -> &'a Matched {
        &many(sequence)[index]
    }

    fn leaf(&self, matched: &Matched) -> Syntax {
        match matched {
            Matched::One(syntax) => syntax.clone(),
            _ => unreachable!("a variable has a subscript for each ellipsis"),
        }
    }

    fn whole(&self, sequence: &Matched) -> Option<Syntax> {
        match sequence {
            Matched::Rest(list, _) => Some(self.constant(&list.form)),
            _ => None,
        }
    }

    fn name(&mut self, index: usize) -> Result<Syntax> {
        let position = self.form.position;
        let alias = match self.aliases[index].take() {
            Some(alias) => alias,
            None => self.names[index].rename(&self.mark, self.context, position)?,
        };
        let alias = self.aliases[index].insert(alias);
        Ok(Syntax::name(alias.clone(), position))
    }

    fn constant(&self, constant: &Form) -> Syntax {
        Syntax {
            form: constant.clone(),
            position: self.form.position,
        }
    }

    fn list(&mut self, items: Drain<Syntax>, tail: Option<Syntax>) -> Result<Syntax> {
        self.expander.spend(items.len(), self.form.position)?;
        let list = Syntax::dotted(exactly(items), tail, self.form.position);
        Ok(list.counted_in(&self.expander.vm.expander().live_items))
    }

    fn vector(&mut self, items: Drain<Syntax>) -> Syntax {
        let vector = Syntax::vector(exactly(items), self.form.position);
        vector.counted_in(&self.expander.vm.expander().live_items)
    }

    fn allow(&mut self, count: usize, held: usize) -> Result<()> {
        self.expander.spend(count * ITEM, self.form.position)?;
        if held + count > MAX_LIVE_ITEMS / 2 {
            return Err(self.expander.runaway(self.form.position, "grows too large"));
        }
        Ok(())
    }

    fn fault(&self, message: &str) -> Error {
        let who = self.form.head().unwrap_or(self.form);
        syntax_error(self.form.position, format!("{who}: {message}"))
    }
}

/// `collect` would leave a short list spare room, to be given back by a second allocation.
fn exactly(items: Drain<Syntax>) -> Vec<Syntax> {
    let mut all = Vec::with_capacity(items.len());
    all.extend(items);
    all
}

fn many(matched: &Matched) -> &[Matched] {
    match matched {
        Matched::Many(items) => items,
        Matched::Rest(list, items) => {
            items.get_or_init(|| list.parts().0.iter().cloned().map(Matched::One).collect())
        }
        Matched::One(_) => unreachable!("a variable has no more subscripts than ellipses"),
    }
}
