//! The `__atomic_*` builtins, and the older `__sync_*` ones.

use mclosure_jit::Target;

use super::Invocation;
use crate::check::nodes::Setup;
use crate::check::{Checked, Checker};
use crate::typed::{BinaryOp, Builtin, Expr, MemoryOrder, UnaryOp, has_side_effects};
use crate::types::{IntKind, Type};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Load,
    Store,
    Exchange,
    CompareExchange,
    /// `__sync_val_compare_and_swap` if `gives_old`, or else `__sync_bool_compare_and_swap`.
    CompareSwap {
        gives_old: bool,
    },
    /// `inverted` turns `and` into `nand`.
    Update {
        op: BinaryOp,
        inverted: bool,
        gives_old: bool,
    },
    TestAndSet,
    Clear,
    Release,
    Fence,
    SignalFence,
    IsLockFree,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Values are passed as they are, and memory orders follow them.
    Values,
    /// Values are passed by address, and memory orders follow them.
    Addresses,
    /// `__sync_*`: no memory orders.
    Sync,
}

#[derive(Clone, Copy)]
pub(super) struct Atomic(Operation, Style);

pub(super) fn recognize(name: &str) -> Option<Atomic> {
    use Operation::*;
    if let Some(name) = name.strip_prefix("__sync_") {
        let operation = match name {
            "val_compare_and_swap" => CompareSwap { gives_old: true },
            "bool_compare_and_swap" => CompareSwap { gives_old: false },
            "lock_test_and_set" => Exchange,
            "lock_release" => Release,
            "synchronize" => Fence,
            _ => recognize_update(name, "fetch_and_", "_and_fetch")?,
        };
        return Some(Atomic(operation, Style::Sync));
    }
    let name = name.strip_prefix("__atomic_")?;
    let (stem, style) = name
        .strip_suffix("_n")
        .map_or((name, Style::Addresses), |stem| (stem, Style::Values));
    let operation = match (stem, name) {
        ("load", _) => return Some(Atomic(Load, style)),
        ("store", _) => return Some(Atomic(Store, style)),
        ("exchange", _) => return Some(Atomic(Exchange, style)),
        ("compare_exchange", _) => return Some(Atomic(CompareExchange, style)),
        (_, "test_and_set") => TestAndSet,
        (_, "clear") => Clear,
        (_, "thread_fence") => Fence,
        (_, "signal_fence") => SignalFence,
        (_, "always_lock_free" | "is_lock_free") => IsLockFree,
        _ => recognize_update(name, "fetch_", "_fetch")?,
    };
    Some(Atomic(operation, Style::Values))
}

fn recognize_update(name: &str, gives_old: &str, gives_new: &str) -> Option<Operation> {
    let (word, gives_old) = name
        .strip_prefix(gives_old)
        .map(|it| (it, true))
        .or_else(|| Some((name.strip_suffix(gives_new)?, false)))?;
    let op = match word {
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Sub,
        "and" | "nand" => BinaryOp::And,
        "or" => BinaryOp::Or,
        "xor" => BinaryOp::Xor,
        _ => return None,
    };
    Some(Operation::Update {
        op,
        inverted: word == "nand",
        gives_old,
    })
}

impl Atomic {
    /// How many arguments come before the memory orders, and how many orders there are.
    fn arity(self) -> (usize, usize) {
        use Operation::*;
        let Atomic(operation, style) = self;
        let result = usize::from(style == Style::Addresses);
        let (operands, orders) = match operation {
            Fence | SignalFence => (0, 1),
            TestAndSet | Clear | Release => (1, 1),
            Load => (1 + result, 1),
            Store | Update { .. } => (2, 1),
            Exchange => (2 + result, 1),
            IsLockFree => (2, 0),
            CompareSwap { .. } => (3, 0),
            CompareExchange => (4, 2),
        };
        (operands, if style == Style::Sync { 0 } else { orders })
    }
}

/// The weakest order that is as strong as all of these. One that is not a constant could be any.
fn combined_order(orders: &[Expr]) -> MemoryOrder {
    let values: Vec<_> = orders
        .iter()
        .map(|order| order.as_int().map(|value| value & 0xffff))
        .collect();
    let acquires = values.iter().any(|value| matches!(value, Some(1 | 2 | 4)));
    let releases = values.iter().any(|value| matches!(value, Some(3 | 4)));
    match (acquires, releases) {
        _ if values.is_empty() || values.iter().any(|value| !matches!(value, Some(0..=4))) => {
            MemoryOrder::SequentiallyConsistent
        }
        (false, false) => MemoryOrder::Relaxed,
        (true, false) => MemoryOrder::Acquire,
        (false, true) => MemoryOrder::Release,
        (true, true) => MemoryOrder::AcquireRelease,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn atomic_builtin(
        &mut self,
        builtin: Atomic,
        call: Invocation<'a>,
    ) -> Checked<Expr> {
        let (Atomic(operation, style), (count, orders)) = (builtin, builtin.arity());
        let mut operands = self.values_of(call.arguments)?;
        // The `__sync` functions ignore further arguments.
        if operands.len() < count + orders
            || operands.len() > count + orders && style != Style::Sync
        {
            return Err(self.wrong_count(call, count + orders));
        }
        let mut setup = operands.split_off(count);
        let order = combined_order(&setup[..orders]);
        setup.retain(has_side_effects);
        let result = match operation {
            Operation::Fence => self.builtin_node(Builtin::Fence(order), Vec::new(), Type::VOID),
            Operation::SignalFence => self.builtin_node(Builtin::Barrier, Vec::new(), Type::VOID),
            Operation::IsLockFree => {
                let size = self.operand_as(call, 0, operands.remove(0), Type::ULONG)?;
                let size = self.reusable(&mut setup, size);
                let is = |bytes| {
                    self.unary(
                        UnaryOp::Not,
                        self.binary_with(BinaryOp::Xor, size.clone(), bytes),
                    )
                };
                self.cast_scalar(
                    self.or(self.or(is(1), is(2)), self.or(is(4), is(8))),
                    Type::BOOL,
                )
            }
            // AArch64's exclusive pair lets a later access pass its store; these may not.
            Operation::CompareSwap { .. } | Operation::Update { .. } | Operation::Exchange
                if style == Style::Sync && self.options.target == Target::Aarch64 =>
            {
                let result = self.atomic_access(builtin, call, operands, order, &mut setup)?;
                let result = self.reusable(&mut setup, result);
                setup.push(self.builtin_node(Builtin::Fence(order), Vec::new(), Type::VOID));
                result
            }
            _ => self.atomic_access(builtin, call, operands, order, &mut setup)?,
        };
        Ok(self.after(setup, result))
    }

    /// The type of the object that the first argument points to.
    fn atomic_object(
        &mut self,
        Atomic(operation, style): Atomic,
        call: Invocation,
        address: &Expr,
    ) -> Checked<Type> {
        match self.types.pointee(address.ty).map(Type::unqualified) {
            Some(_) if matches!(operation, Operation::TestAndSet | Operation::Clear) => {
                Ok(Type::int(IntKind::UChar))
            }
            Some(ty) if self.types.is_integer(ty) || self.types.is_pointer(ty) => Ok(ty),
            Some(ty)
                if style == Style::Addresses
                    && self.types.is_complete(ty)
                    && self.types.size_of(ty) > 0 =>
            {
                Ok(ty)
            }
            _ if style == Style::Addresses => {
                self.wrong_operand(call, 0, address, "a pointer to an object of constant size")
            }
            _ => self.wrong_operand(call, 0, address, "a pointer to an integer or to a pointer"),
        }
    }

    fn atomic_access(
        &mut self,
        builtin: Atomic,
        call: Invocation,
        operands: Vec<Expr>,
        order: MemoryOrder,
        setup: &mut Setup,
    ) -> Checked<Expr> {
        let Atomic(operation, style) = builtin;
        let ty = self.atomic_object(builtin, call, &operands[0])?;
        let operands: Vec<Expr> = operands
            .into_iter()
            .map(|operand| self.reusable(setup, operand))
            .collect();
        let address = operands[0].clone();
        let place = |this: &mut Self, index: usize| match this.types.pointee(operands[index].ty) {
            Some(it)
                if this.types.is_void(it) || this.types.size_of(it) == this.types.size_of(ty) =>
            {
                Ok(this.deref(operands[index].clone(), ty))
            }
            _ => this.wrong_operand(
                call,
                index,
                &operands[index],
                "a pointer to an object of the same size",
            ),
        };
        let value = |this: &mut Self, index: usize| match style {
            Style::Addresses => place(this, index).map(|place| this.load(place)),
            _ => this.cast(operands[index].clone(), ty),
        };
        // A load has no release half, and a store no acquire half.
        let only = |half| {
            if matches!(order, MemoryOrder::Relaxed) || order == half {
                order
            } else {
                MemoryOrder::SequentiallyConsistent
            }
        };
        let result = match operation {
            Operation::Load => self.atomic_load(address, ty, only(MemoryOrder::Acquire)),
            Operation::Store => {
                return value(self, 1)
                    .map(|value| self.atomic_store(address, value, only(MemoryOrder::Release)));
            }
            Operation::Exchange => {
                value(self, 1).map(|value| self.atomic_exchange(address, value, order))?
            }
            Operation::CompareExchange => {
                let (expected, desired) = (place(self, 1)?, value(self, 2)?);
                return Ok(self.atomic_compare_exchange(address, expected, desired, order));
            }
            Operation::CompareSwap { gives_old } => {
                let (expected, desired) = (value(self, 1)?, value(self, 2)?);
                let found = self.spill(setup, expected);
                let stored = self.atomic_compare_exchange(address, found.clone(), desired, order);
                if gives_old {
                    self.comma(stored, self.load(found))
                } else {
                    stored
                }
            }
            Operation::Update {
                op,
                inverted,
                gives_old,
            } => {
                let operand = value(self, 1)?;
                let operand = self.cast_scalar(
                    operand,
                    if self.types.is_pointer(ty) {
                        Type::ULONG
                    } else {
                        ty
                    },
                );
                if let Some(sum) = self.atomic_add(op, &address, ty, &operand, order, gives_old) {
                    return Ok(sum);
                }
                self.atomic_update(address, ty, order, gives_old, |this, old| {
                    let new = this.real_arithmetic(op, this.cast_scalar(old, operand.ty), operand);
                    Ok(this.cast_scalar(
                        if inverted {
                            this.unary(UnaryOp::Complement, new)
                        } else {
                            new
                        },
                        ty,
                    ))
                })?
            }
            Operation::TestAndSet => {
                let old = self.atomic_exchange(address, self.int(1, ty), order);
                self.cast_scalar(old, Type::BOOL)
            }
            _ => self.atomic_store(address, self.int(0, ty), only(MemoryOrder::Release)),
        };
        if style != Style::Addresses {
            return Ok(result);
        }
        let destination = place(self, operands.len() - 1)?;
        Ok(self.cast_scalar(self.store(destination, result), Type::VOID))
    }
}
