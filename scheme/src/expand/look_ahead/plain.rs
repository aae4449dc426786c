//! What a top-level form does, as far as that shows without expanding it.

use rustc_hash::FxHashSet;

use crate::heap::Value;

fn head(form: Value) -> Option<Value> {
    form.as_pair().map(|pair| pair.car())
}

pub(in crate::expand) fn starts_with(form: Value, keywords: &[&str]) -> bool {
    (head(form).and_then(Value::as_symbol))
        .is_some_and(|head| keywords.iter().any(|keyword| head.is_named(keyword)))
}

/// What a top-level form plainly does.
#[derive(Default)]
pub(super) struct Found {
    /// What it defines, and whether as a procedure.
    pub(super) names: Vec<(Value, bool)>,
    /// The files that it names, and whether with `load` or else with `include`.
    pub(super) files: Vec<(Value, bool)>,
    /// The parts of it that define macros.
    pub(super) macros: Vec<Value>,
    /// The other parts, which may be uses of macros.
    pub(super) others: Vec<Value>,
}

impl Found {
    /// The form may be circular.
    pub(super) fn in_form(form: Value) -> Found {
        let (mut found, mut forms, mut seen) = (Found::default(), vec![form], FxHashSet::default());
        while let Some(form) = forms.pop() {
            let is = |keyword| starts_with(form, &[keyword]);
            let items = form.list_to_vec().filter(|_| seen.insert(form));
            let procedure = |name| (name, true);
            match &items.unwrap_or_default()[..] {
                [_, body @ ..] if is("begin") => forms.extend(body),
                [_, clauses @ ..] if is("cond-expand") => {
                    forms.extend(clauses.iter().filter_map(|c| c.list_to_vec()).flatten());
                }
                [_, files @ ..] if is("load") || is("include") => found
                    .files
                    .extend(files.iter().map(|&file| (file, is("load")))),
                [_, target, ..] if is("define") && target.as_pair().is_some() => {
                    let heads = std::iter::successors(Some(*target), |&target| head(target));
                    let heads = heads.take_while(|&it| seen.insert(it) || head(it).is_none());
                    found.names.extend(heads.last().map(procedure));
                }
                [_, name, value @ ..] if is("define") => {
                    let is_lambda = |value: &Value| starts_with(*value, &["lambda", "case-lambda"]);
                    found.names.push((*name, value.iter().any(is_lambda)));
                }
                [_, names, _] if is("define-values") => {
                    let names = names.list_to_vec().unwrap_or_default().into_iter();
                    found.names.extend(names.map(|name| (name, false)));
                }
                [_, name, constructor, predicate, fields @ ..] if is("define-record-type") => {
                    let makers = [head(*constructor).unwrap_or(*constructor), *predicate];
                    let fields = fields.iter().filter_map(|field| field.list_to_vec());
                    let accessors = fields.flat_map(|field| field.into_iter().skip(1));
                    (found.names).extend(makers.into_iter().chain(accessors).map(procedure));
                    found.names.push((*name, false));
                }
                [_, _, ..] if is("define-syntax") || is("define-macro") => found.macros.push(form),
                [_, _, ..] => found.others.push(form),
                _ => {}
            }
        }
        found
    }
}
