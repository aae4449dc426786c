//! The templates of `syntax-rules` and `syntax`, compiled. [`walk`](super::walk) fills them in.
//!
//! Each ellipsis of a template is a loop with an index, and each occurrence of a pattern variable
//! is subscripted by some of the loops around it. If it has more of those than it needs, [`Spare`]
//! says which it takes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Vocabulary;
use super::pattern::{Variable, Variables};
use crate::expand::identifier::Identifier;
use crate::expand::limits::too_deep;
use crate::expand::syntax::{Form, Syntax};
use crate::expand::{Result, syntax_error};
use crate::heap::Value;
use crate::source::Position;

/// Which of the loops around a variable merely repeat it, when there are too many.
#[derive(Clone, Copy)]
pub(in crate::expand) enum Spare {
    /// As SRFI 149 says; but as R6RS systems have it where that would leave a loop with nothing to
    /// run over, as in `((a b ...) ...)` for two lists `a` and `b`.
    Inner,
    /// As in R6RS systems.
    Outer,
}

pub(in crate::expand) struct Template {
    pub(super) root: Node,
    /// The identifiers that the template inserts.
    pub(in crate::expand) names: Vec<Identifier>,
    pub(super) occurrences: Vec<Occurrence>,
    /// For each loop, the occurrences that it subscripts.
    pub(super) drivers: Vec<Vec<usize>>,
}

pub(super) enum Node {
    Occurrence(usize),
    Name(usize),
    Constant(Form),
    List(Vec<Item>, Option<Box<Node>>),
    Vector(Vec<Item>),
}

/// A node, and the loops of the ellipses after it, outermost first.
pub(super) struct Item(pub(super) Node, pub(super) Vec<usize>);

pub(super) struct Occurrence {
    pub(super) variable: usize,
    pub(super) subscripts: Vec<usize>,
}

struct Compiler<'a> {
    vocabulary: &'a Vocabulary<'a>,
    variables: &'a Variables,
    names: Vec<Identifier>,
    name_indices: FxHashMap<usize, usize>,
    /// Each variable that occurs, with all the loops around it.
    occurrences: Vec<(Variable, Vec<usize>)>,
    /// What each loop repeats.
    loops: Vec<&'a Syntax>,
    enclosing: Vec<usize>,
}

impl<'a> Compiler<'a> {
    /// An `escaped` template is inside `(... template)`.
    fn node(&mut self, source: &'a Syntax, escaped: bool) -> Result<Node> {
        let who = self.vocabulary.who;
        let is_ellipsis = |syntax| !escaped && self.vocabulary.is_ellipsis(syntax);
        match (&source.form, source.items()) {
            (Form::Constant(value), _) if self.hides_variable(value.get()) => {
                Err(too_deep(source.position))
            }
            (Form::Constant(_), _) => Ok(Node::Constant(source.form.clone())),
            (Form::Identifier(_), _) if is_ellipsis(source) => {
                let message = format!("{who}: {source} must follow a template");
                Err(syntax_error(source.position, message))
            }
            (Form::Identifier(name), _) => self.identifier(name, source.position),
            (_, Some([escape, inner])) if is_ellipsis(escape) => self.node(inner, true),
            (Form::Vector(vector), _) => Ok(Node::Vector(self.items(&vector.items, escaped)?)),
            (Form::List(list), _) => {
                let items = self.items(&list.items, escaped)?;
                let tail = list.tail.as_ref().map(|tail| self.node(tail, escaped));
                Ok(Node::List(items, tail.transpose()?.map(Box::new)))
            }
        }
    }

    /// Whether a constant, which may be circular or too deep to be syntax, has a variable to replace.
    fn hides_variable(&self, constant: Value) -> bool {
        if constant.as_pair().is_none() && constant.as_vector().is_none() {
            return false;
        }
        let symbols: FxHashSet<_> = self
            .variables
            .keys()
            .map(|name| name.symbol().get())
            .collect();
        let (mut parts, mut seen) = (vec![constant], FxHashSet::default());
        while let Some(part) = parts.pop() {
            if seen.insert(part) {
                parts.extend(
                    part.as_pair()
                        .into_iter()
                        .flat_map(|pair| [pair.car(), pair.cdr()]),
                );
                parts.extend(
                    part.as_vector()
                        .into_iter()
                        .flat_map(|vector| vector.items(&self.vocabulary.expander.vm.heap)),
                );
            }
        }
        !seen.is_disjoint(&symbols)
    }

    fn identifier(&mut self, name: &Identifier, position: Position) -> Result<Node> {
        let Some(&variable) = self.variables.get(name) else {
            return Ok(Node::Name(
                *self.name_indices.entry(name.address()).or_insert_with(|| {
                    self.names.push(name.clone());
                    self.names.len() - 1
                }),
            ));
        };
        if variable.depth > self.enclosing.len() {
            let (who, name) = (self.vocabulary.who, name.spelling());
            let message = format!("{who}: {name} needs as many ellipses as in the pattern");
            return Err(syntax_error(position, message));
        }
        self.occurrences.push((variable, self.enclosing.clone()));
        Ok(Node::Occurrence(self.occurrences.len() - 1))
    }

    fn items(&mut self, sources: &'a [Syntax], escaped: bool) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        let mut sources = sources.iter().peekable();
        while let Some(source) = sources.next() {
            let outer = self.enclosing.len();
            while (sources.next_if(|next| !escaped && self.vocabulary.is_ellipsis(next))).is_some()
            {
                self.enclosing.push(self.loops.len());
                self.loops.push(source);
            }
            let node = self.node(source, escaped)?;
            items.push(Item(node, self.enclosing.split_off(outer)));
        }
        Ok(items)
    }
}

impl Template {
    pub(in crate::expand) fn compile(
        vocabulary: &Vocabulary,
        source: &Syntax,
        variables: &Variables,
        spare: Spare,
    ) -> Result<Template> {
        let mut compiler = Compiler {
            vocabulary,
            variables,
            names: Vec::new(),
            name_indices: FxHashMap::default(),
            occurrences: Vec::new(),
            loops: Vec::new(),
            enclosing: Vec::new(),
        };
        let root = compiler.node(source, false)?;
        let subscripted = |(variable, loops): &(Variable, Vec<usize>)| Occurrence {
            variable: variable.index,
            subscripts: match spare {
                Spare::Inner => loops[..variable.depth].to_vec(),
                Spare::Outer => loops[loops.len() - variable.depth..].to_vec(),
            },
        };
        let mut occurrences: Vec<_> = compiler.occurrences.iter().map(subscripted).collect();
        loop {
            let mut drivers = vec![Vec::new(); compiler.loops.len()];
            for (index, occurrence) in occurrences.iter().enumerate() {
                for &subscript in &occurrence.subscripts {
                    drivers[subscript].push(index);
                }
            }
            let Some(idle) = drivers.iter().rposition(Vec::is_empty) else {
                return Ok(Template {
                    root,
                    names: compiler.names,
                    occurrences,
                    drivers,
                });
            };
            let mut changed = false;
            for (occurrence, (_, loops)) in occurrences.iter_mut().zip(&compiler.occurrences) {
                let innermost = &loops[loops.len() - occurrence.subscripts.len()..];
                if innermost.contains(&idle) {
                    occurrence.subscripts = innermost.to_vec();
                    changed = true;
                }
            }
            if !changed {
                let (who, repeated) = (vocabulary.who, compiler.loops[idle]);
                let message = format!("{who}: nothing in {repeated} repeats in the pattern");
                return Err(syntax_error(repeated.position, message));
            }
        }
    }
}
