//! What a top-level form does, as far as that shows without expanding it.

use rustc_hash::FxHashSet;

use crate::heap::{Result, Value};

pub(super) fn head(form: Value) -> Option<Value> {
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
    /// The other parts in their order, which may define or use macros.
    pub(super) others: Vec<Value>,
}

impl Found {
    /// The form may be circular. `is_met` judges a requirement of `cond-expand`.
    pub(super) fn in_form(
        form: Value,
        mut is_met: impl FnMut(Value) -> Result<bool>,
    ) -> Result<Found> {
        let (mut found, mut forms, mut seen) = (Found::default(), vec![form], FxHashSet::default());
        while let Some(form) = forms.pop() {
            let is = |keyword| starts_with(form, &[keyword]);
            let items = form.list_to_vec().filter(|_| seen.insert(form));
            let procedure = |name| (name, true);
            match &items.unwrap_or_default()[..] {
                [_, body @ ..] if is("begin") => forms.extend(body.iter().rev()),
                [_, clauses @ ..] if is("cond-expand") => {
                    for clause in clauses.iter().filter_map(|clause| clause.list_to_vec()) {
                        if let [requirement, body @ ..] = &clause[..]
                            && is_met(*requirement)?
                        {
                            forms.extend(body.iter().rev());
                            break;
                        }
                    }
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
                [_, _, ..] => found.others.push(form),
                _ => {}
            }
        }
        Ok(found)
    }
}
