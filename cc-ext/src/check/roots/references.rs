//! Which variables hold references, and what an expression does to them.
//!
//! Three kinds are tracked: variables of a reference type; arrays and structures that contain
//! such types, element by element where the index is constant; and other pointers that are
//! somewhere given a reference or an address inside its object.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_reference;
use crate::typed::{Expr, ExprKind, LocalId, Node, StmtKind, Unit};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Part {
    Whole,
    /// The reference at this offset.
    At(u64),
    Unknown,
}

/// A variable, or a part of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Cell {
    pub local: LocalId,
    pub part: Part,
}

impl Cell {
    pub fn whole(local: LocalId) -> Cell {
        Cell {
            local,
            part: Part::Whole,
        }
    }

    /// Whether writing this certainly replaces `other`.
    pub fn covers(self, other: Cell) -> bool {
        self == Cell::whole(other.local) || self == other && self.part != Part::Unknown
    }

    pub fn may_overlap(self, other: Cell) -> bool {
        let are_apart = matches!((self.part, other.part), (Part::At(a), Part::At(b)) if a != b);
        self.local == other.local && !are_apart
    }
}

/// A load, a store or the taking of an address, of a place in a tracked variable.
pub(super) struct Access<'u> {
    pub local: LocalId,
    /// `None` if the place holds no reference.
    pub cell: Option<Cell>,
    /// The indices, and the value that is stored.
    pub operands: Vec<&'u Expr>,
}

pub(super) struct References<'u> {
    unit: &'u Unit,
    /// The pointers of the third kind.
    derived: FxHashSet<LocalId>,
    /// The answers of [`Self::are_in`], since a structure may be in another many times over.
    containers: RefCell<FxHashMap<Type, bool>>,
}

impl<'u> References<'u> {
    pub fn of(unit: &'u Unit) -> Self {
        let mut assignments = Vec::new();
        for function in &unit.functions {
            function.body.walk(&mut |node| match node {
                Node::Expr(Expr {
                    kind: ExprKind::Assign(place, value),
                    ..
                }) => {
                    assignments.extend(place.variable().map(|local| (local, &**value)));
                }
                Node::Stmt(stmt) => {
                    if let StmtKind::Declare(declaration) = &stmt.kind {
                        let items = declaration.initializer.iter().flat_map(|it| &it.items);
                        assignments.extend(items.map(|item| (declaration.local, &item.value)));
                    }
                }
                Node::Expr(_) => {}
            });
        }
        let types = &unit.types;
        assignments.retain(|&(local, _)| {
            types.is_pointer(unit[local].ty) && !is_reference(types, unit[local].ty)
        });
        let mut references = References {
            unit,
            derived: FxHashSet::default(),
            containers: RefCell::default(),
        };
        loop {
            let known = references.derived.len();
            for &(local, value) in &assignments {
                let is_exempt =
                    |held| super::variable_of(held).is_some_and(|it| unit[it].gc_unscanned);
                if references
                    .held_in(value)
                    .is_some_and(|held| !is_exempt(held))
                {
                    references.derived.insert(local);
                }
            }
            if references.derived.len() == known {
                return references;
            }
        }
    }

    /// Whether an object of this type is or contains a reference.
    fn are_in(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        let ty = types.innermost_element(ty);
        if let Some(&known) = self.containers.borrow().get(&ty) {
            return known;
        }
        let fields = types.as_record(ty).map_or(&[][..], |record| &record.fields);
        let found = is_reference(types, ty) || fields.iter().any(|it| self.are_in(it.ty));
        self.containers.borrow_mut().insert(ty, found);
        found
    }

    pub fn is_derived(&self, local: LocalId) -> bool {
        self.derived.contains(&local)
    }

    pub fn access(&self, expr: &'u Expr) -> Option<Access<'u>> {
        use ExprKind::*;
        let (place, mut operands) = match &expr.kind {
            Load(place) | AddressOf(place) => (place, Vec::new()),
            Assign(place, value)
            | Modify {
                place,
                update: value,
                ..
            } => (place, vec![&**value]),
            _ => return None,
        };
        let (local, offset) = locate(place, &mut operands)?;
        let types = &self.unit.types;
        let part = match offset {
            _ if self.is_derived(local) => Some(Part::Whole),
            _ if !self.are_in(self.unit[local].ty) => return None,
            _ if matches!(place.kind, Local(_)) => Some(Part::Whole),
            _ if !self.are_in(place.ty) => None,
            // The address of one element leads to the others.
            Some(offset) if is_reference(types, place.ty) && expr.addressed().is_none() => {
                Some(Part::At(offset))
            }
            _ => Some(Part::Unknown),
        };
        let cell = part.map(|part| Cell { local, part });
        Some(Access {
            local,
            cell,
            operands,
        })
    }

    /// The reference that an operand is, or that it is a place or a pointer inside of.
    pub fn held_in(&self, operand: &'u Expr) -> Option<&'u Expr> {
        let types = &self.unit.types;
        let is_plain_pointer = types.is_pointer(operand.ty) && !is_reference(types, operand.ty);
        match &operand.kind {
            ExprKind::Int(_) => None,
            ExprKind::Deref(inner)
            | ExprKind::Member { base: inner, .. }
            | ExprKind::AddressOf(inner)
            | ExprKind::PointerAdd(inner, _) => self.held_in(inner),
            ExprKind::Convert(inner) if is_plain_pointer => self.held_in(inner),
            ExprKind::Conditional(_, then, otherwise) if is_plain_pointer => {
                self.held_in(then).or_else(|| self.held_in(otherwise))
            }
            ExprKind::Load(place) if place.variable().is_some_and(|it| self.is_derived(it)) => {
                Some(operand)
            }
            _ => (!operand.is_place() && is_reference(types, operand.ty)).then_some(operand),
        }
    }

    /// Whether a value may be, contain or point into a reference. A constant or a converted
    /// integer is not one.
    pub fn carries(&self, value: &'u Expr) -> bool {
        let types = &self.unit.types;
        match &value.kind {
            ExprKind::Convert(inner) => self.carries(inner),
            _ if types.is_scalar(value.ty) => self.held_in(value).is_some(),
            _ => self.are_in(value.ty),
        }
    }
}

/// The variable that a place is in, and its offset there if that is constant.
fn locate<'u>(place: &'u Expr, indices: &mut Vec<&'u Expr>) -> Option<(LocalId, Option<u64>)> {
    let (inner, step) = match &place.kind {
        ExprKind::Local(local) => return Some((*local, Some(0))),
        ExprKind::Deref(inner) | ExprKind::AddressOf(inner) => (inner, Some(0)),
        ExprKind::Member { base, offset, .. } => (base, Some(*offset)),
        ExprKind::PointerAdd(inner, bytes) => {
            indices.push(bytes);
            (inner, bytes.as_int().map(|bytes| bytes as u64))
        }
        _ => return None,
    };
    let (local, offset) = locate(inner, indices)?;
    Some((local, offset.zip(step).map(|(a, b)| a.wrapping_add(b))))
}
