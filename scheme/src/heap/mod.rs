//! Scheme values, and the objects in the heap that they refer to.
//!
//! **Rust never collects.** Allocation from Rust moves nothing; the evaluator collects afterwards
//! if need be. So a [`Value`], a typed view such as [`Pair`], and a slice borrowed from one all
//! stay valid until Scheme code next runs, through [`Machine::call`](crate::machine::Machine::call)
//! or because the primitive returns. Whatever must last longer goes in a [`Handle`]. The safety of
//! this module rests on that rule, which is why none of it is public.
//!
//! To look at a value, use `value.as_pair()` and its kin, or `value.view()`. To make one, use the
//! methods of `Machine` in [`allocate`].

mod allocate;
mod cell;
mod foreign;
mod handle;
pub(crate) mod layout;
mod list;
mod model;
mod object;
mod value;
mod views;

pub(crate) use cell::CellState;
pub(crate) use foreign::Foreign;
pub(crate) use handle::{Handle, Handles};
pub(crate) use list::pairs;
pub(crate) use model::Model;
pub(crate) use object::Object;
pub(crate) use value::{Value, View};
pub(crate) use views::*;
