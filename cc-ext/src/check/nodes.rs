//! Constructors for typed nodes. They check nothing, and take the current position.
//!
//! Those that can fold constants are in [`super::constant`].

use super::Checker;
use crate::typed::{Builtin, Expr, ExprKind, FunctionId, GlobalId, Local, LocalId, Stmt, StmtKind};
use crate::types::{Kind, Length, Type};

/// Expressions to evaluate, in order, before some result: see [`Checker::after`].
pub(super) type Setup = Vec<Expr>;

impl Checker<'_> {
    pub fn node(&self, kind: ExprKind, ty: Type) -> Expr {
        Expr {
            kind,
            ty,
            position: self.at,
        }
    }

    pub fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt {
            kind,
            position: self.at,
        }
    }

    /// An expression of type `void` that does nothing.
    pub fn nothing(&self) -> Expr {
        self.cast_scalar(self.int(0, Type::INT), Type::VOID)
    }

    pub fn size(&self, bytes: u64) -> Expr {
        self.int(bytes.into(), Type::ULONG)
    }

    pub fn local(&self, local: LocalId) -> Expr {
        self.node(ExprKind::Local(local), self.locals[local].ty)
    }

    pub fn global(&self, global: GlobalId) -> Expr {
        self.node(ExprKind::Global(global), self.globals[global].ty)
    }

    pub fn load(&self, place: Expr) -> Expr {
        Expr {
            ty: place.ty.unqualified(),
            position: place.position,
            kind: ExprKind::Load(Box::new(place)),
        }
    }

    pub fn store(&self, place: Expr, value: Expr) -> Expr {
        let ty = place.ty.unqualified();
        self.node(ExprKind::Assign(Box::new(place), Box::new(value)), ty)
    }

    /// The object of type `ty` that `pointer` points to.
    pub fn deref(&self, pointer: Expr, ty: Type) -> Expr {
        self.node(ExprKind::Deref(Box::new(pointer)), ty)
    }

    /// The object of type `ty` at `offset` bytes into an aggregate.
    pub fn part(&self, base: Expr, offset: u64, ty: Type) -> Expr {
        self.node(
            ExprKind::Member {
                base: Box::new(base),
                offset,
                bits: None,
            },
            ty,
        )
    }

    /// The address of a place, as a pointer of type `ty`.
    pub fn address(&self, place: Expr, ty: Type) -> Expr {
        match place.kind {
            ExprKind::Deref(pointer) => self.cast_scalar(*pointer, ty),
            _ => match absolute_address(&place) {
                Some(address) => self.int(address, ty),
                None => Expr {
                    position: place.position,
                    kind: ExprKind::AddressOf(Box::new(place)),
                    ty,
                },
            },
        }
    }

    pub fn untyped_address(&self, place: Expr) -> Expr {
        self.address(place, self.void_pointer)
    }

    pub fn builtin_node(&self, builtin: Builtin, arguments: Vec<Expr>, ty: Type) -> Expr {
        self.node(ExprKind::Builtin(builtin, arguments), ty)
    }

    pub fn comma(&self, first: Expr, second: Expr) -> Expr {
        let ty = second.ty;
        self.node(ExprKind::Comma(Box::new(first), Box::new(second)), ty)
    }

    /// The value `result`, computed after `setup`.
    pub fn after(&self, setup: Setup, result: Expr) -> Expr {
        setup
            .into_iter()
            .rfold(result, |result, step| self.comma(step, result))
    }

    /// The function that owns a new local or label. What is made outside any body is either
    /// dropped or belongs to the function that comes next.
    pub fn owner(&self) -> FunctionId {
        self.frame
            .function
            .unwrap_or(FunctionId(self.functions.len() as u32))
    }

    pub fn new_local(&mut self, name: Option<&str>, ty: Type) -> LocalId {
        self.locals.push(Local {
            name: name.map(str::to_owned),
            ty,
            owner: self.owner(),
            position: self.at,
            align: self.types.align_of(ty),
            register: false,
            named_register: None,
            gc_unscanned: false,
        });
        LocalId(self.locals.len() as u32 - 1)
    }

    /// A new temporary, as a place.
    pub fn temporary(&mut self, ty: Type) -> Expr {
        let local = self.new_local(None, ty.unqualified());
        self.local(local)
    }

    /// Adds to `setup` the store of `value` in a new temporary, which it returns as a place.
    pub fn spill(&mut self, setup: &mut Setup, value: Expr) -> Expr {
        let temporary = self.temporary(value.ty);
        setup.push(self.store(temporary.clone(), value));
        temporary
    }

    /// Evaluates `value` once, in `setup`, and returns an expression for it that may be repeated.
    pub fn reusable(&mut self, setup: &mut Setup, value: Expr) -> Expr {
        if is_constant(&value) {
            return value;
        }
        let temporary = self.spill(setup, value);
        self.load(temporary)
    }

    /// Finds a place once, in `setup`, and returns an expression for it that may be repeated.
    pub fn reusable_place(&mut self, setup: &mut Setup, place: Expr) -> Expr {
        let kind = match place.kind {
            ExprKind::Local(_) | ExprKind::Global(_) => return place,
            ExprKind::Member { base, offset, bits } => ExprKind::Member {
                base: Box::new(self.reusable_place(setup, *base)),
                offset,
                bits,
            },
            kind => {
                let address = self.untyped_address(Expr { kind, ..place });
                ExprKind::Deref(Box::new(self.reusable(setup, address)))
            }
        };
        Expr { kind, ..place }
    }

    /// The size of a type in bytes, as a `size_t`.
    pub fn size_expr(&self, ty: Type) -> Expr {
        let hidden = match self.types.kind(ty) {
            Kind::Array(_, Length::Variable(size, _)) => Some(size.into()),
            Kind::Record(id) => self.types.record(id).variable_size.map(LocalId::from),
            _ => None,
        };
        hidden.map_or_else(
            || self.size(self.types.size_of(ty)),
            |size| self.hidden_size(size),
        )
    }

    /// The value of a local that holds a run-time size or offset.
    pub fn hidden_size(&self, local: LocalId) -> Expr {
        self.load(self.node(ExprKind::Local(local), Type::ULONG))
    }

    /// Has the current declaration or type name compute `bytes`, into the local that is returned.
    pub fn pending_size(&mut self, bytes: Expr) -> LocalId {
        let local = self.new_local(None, Type::ULONG);
        self.pending_sizes
            .push(self.store(self.local(local), bytes));
        local
    }
}

/// The address of a place that is reached from a constant pointer, as in `&((T *)0)->member`.
fn absolute_address(place: &Expr) -> Option<i128> {
    match &place.kind {
        ExprKind::Deref(pointer) => pointer.as_int(),
        ExprKind::Member { base, offset, .. } => {
            Some(absolute_address(base)? + i128::from(*offset))
        }
        _ => None,
    }
}

/// Whether the expression is a folded number.
pub(super) fn is_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Int(_) | ExprKind::Float(_) => true,
        ExprKind::Complex(real, imaginary) => is_constant(real) && is_constant(imaginary),
        _ => false,
    }
}
