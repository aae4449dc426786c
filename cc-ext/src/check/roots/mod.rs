//! `-Wunscanned-root`: references that a moving collector would miss.
//!
//! A *reference* is a variable or a temporary whose typedef has the attribute `gc_ref`. A call
//! *may collect* if it is passed a closure with a reference somewhere in its signature. A
//! reference that is live across such a call must be one that the closure updates.
//!
//! `flow` reduces a function to a graph of reads, writes and calls, and finds what is live where.
//! `closures` works out what a closure can update.

mod closures;
mod flow;

use crate::diagnostics::Diagnostics;
use crate::typed::{Call, Expr, ExprKind, FunctionId, LocalId, Unit};
use crate::types::{Kind, Type, Types};
use closures::Closures;
use flow::Flow;

pub(super) fn report_unscanned_roots(unit: &Unit, diagnostics: &mut Diagnostics) {
    let closures = Closures::of(unit);
    for function in (0..unit.functions.len() as u32).map(FunctionId) {
        let flow = Flow::of(unit, &closures, function);
        let live = flow.live_across_calls();
        for (site, live) in flow.sites.iter().zip(live) {
            let callee = name_of(unit, &site.call.callee).map_or("this call".to_owned(), |name| {
                format!("the call to '{name}'")
            });
            let closure = match scanners(unit, site.call)
                .next()
                .and_then(|closure| name_of(unit, closure))
            {
                Some(name) => format!("its closure '{name}'"),
                None => "its closure".to_owned(),
            };
            let updated = closures.updated_by(site.call);
            let missed: Vec<LocalId> = live
                .into_iter()
                .filter(|it| !updated.contains(it) && flow.may_be_set(*it, site))
                .collect();
            let mut warn = |message: String, at, note: &str| {
                diagnostics.warning(site.position, "unscanned-root", message);
                diagnostics.note(at, note);
            };
            for &local in &missed {
                let name = unit[local]
                    .name
                    .as_ref()
                    .map_or("a temporary".to_owned(), |name| format!("'{name}'"));
                warn(
                    format!("{name} is live across {callee}, but {closure} does not update it"),
                    unit[local].position,
                    "declared here",
                );
            }
            for &temporary in &site.temporaries {
                let variable = variable_of(temporary);
                if variable.is_some_and(|local| missed.contains(&local) || unit[local].gc_unscanned)
                {
                    continue;
                }
                let copy = variable
                    .and_then(|local| unit[local].name.as_ref())
                    .map_or(String::new(), |name| format!(" copy of '{name}'"));
                let message = format!(
                    "a temporary{copy} may be live across {callee}, and no closure can update it"
                );
                warn(
                    message,
                    temporary.position,
                    "it may be computed first; make the call in a statement of its own",
                );
            }
        }
    }
}

fn is_reference(types: &Types, ty: Type) -> bool {
    types.alias(ty).is_some_and(|alias| alias.gc_ref)
}

/// The reference variable that an expression reads, writes or takes the address of.
fn accessed_reference(unit: &Unit, expr: &Expr) -> Option<LocalId> {
    use ExprKind::*;
    let (Load(place) | AddressOf(place) | Assign(place, _) | Modify { place, .. }) = &expr.kind
    else {
        return None;
    };
    match place.kind {
        Local(local) if is_reference(&unit.types, unit[local].ty) => Some(local),
        _ => None,
    }
}

fn mentions_reference(types: &Types, ty: Type) -> bool {
    is_reference(types, ty)
        || match (types.kind(ty), types.signature(ty)) {
            (Kind::Pointer(inner) | Kind::Array(inner, _), _) => mentions_reference(types, inner),
            (_, Some(it)) => it
                .parameters
                .iter()
                .chain([&it.result])
                .any(|&part| mentions_reference(types, part)),
            _ => false,
        }
}

/// Whether a function type is that of a closure through which references could be updated.
fn is_scanner(types: &Types, function: Type) -> bool {
    types.is_closure(function) && mentions_reference(types, function)
}

/// The arguments that make a call one that may collect.
fn scanners<'u>(unit: &'u Unit, call: &'u Call) -> impl Iterator<Item = &'u Expr> {
    let types = &unit.types;
    call.arguments.iter().filter(|it| {
        it.as_int().is_none() && types.pointee(it.ty).is_some_and(|it| is_scanner(types, it))
    })
}

/// The place that an expression merely reads or takes the address of.
fn named_place(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Load(inner) | ExprKind::AddressOf(inner) | ExprKind::Convert(inner) => {
            named_place(inner)
        }
        _ => expr,
    }
}

fn variable_of(expr: &Expr) -> Option<LocalId> {
    match named_place(expr).kind {
        ExprKind::Local(local) => Some(local),
        _ => None,
    }
}

fn name_of<'u>(unit: &'u Unit, expr: &Expr) -> Option<&'u str> {
    match named_place(expr).kind {
        ExprKind::Local(local) => unit[local].name.as_deref(),
        ExprKind::Global(global) => Some(&unit[global].name),
        ExprKind::Nested(function) => Some(&unit[function].name),
        _ => None,
    }
}
