//! A precise copying collector whose stack roots come from a chain of M-closures.
//!
//! The crate knows no language. A client describes its objects with an [`ObjectModel`], allocates
//! from a [`Heap`], and collects in three steps: [`Heap::begin`], [`Heap::forward`] on every root,
//! [`Heap::finish`]. The middle step is where a C client calls its closures, so no Rust frame is
//! ever on the stack above one. Nothing else moves an object.
//!
//! - [`collector`] has the trait that a collector implements, and the two that come with it.
//! - [`store`] has the memory that collectors are built from.
//! - The crate is also the static library behind `<mclosure/gc.h>`, for C programs.
//! - [`Options`] turns on the stress lab, which works with any collector.
//!
//! ```
//! use mclosure_gc::{Heap, Kind, ObjectModel, Options, Visitor, Word};
//!
//! /// Every object is a pair. A reference is its address plus one; even words are numbers.
//! struct Pairs;
//!
//! unsafe impl ObjectModel for Pairs {
//!     const FORWARDED: Word = Word::MAX;
//!     const BROKEN: Word = 0;
//!     fn is_reference(word: Word) -> bool { word % 2 == 1 }
//!     fn object(reference: Word) -> *mut Word { (reference - 1) as *mut Word }
//!     unsafe fn size(_: *const Word) -> usize { 16 }
//!     unsafe fn describe(_: *const Word) -> String { "a pair".to_owned() }
//!     unsafe fn scan(pair: *mut Word, visitor: &mut impl Visitor) -> usize {
//!         unsafe { visitor.slot(pair) };
//!         unsafe { visitor.slot(pair.add(1)) };
//!         16
//!     }
//! }
//!
//! let mut heap = Heap::<Pairs>::new(&Options::default())?;
//! let mut cons = |car, cdr| {
//!     let pair = heap.allocate(16);
//!     unsafe { pair.cast::<[Word; 2]>().write([car, cdr]) };
//!     pair as Word + 1
//! };
//! let kept = cons(42, 0);
//! cons(2, kept);
//! unsafe {
//!     heap.begin(Kind::Major);
//!     let kept = heap.forward(kept);
//!     heap.finish()?;
//!     assert_eq!(*Pairs::object(kept), 42);
//! }
//! assert_eq!(heap.stats().bytes_in_use, 16);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Stability
//!
//! What this documentation shows is stable, and so are the names in `<mclosure/gc.h>` that do not
//! end in `_`. Items marked `#[doc(hidden)]` are there only for `cc-ext` and `mscheme`, and may
//! change in any release: the module `c`, the table of flags, interning, serial numbers, `prefetch`,
//! and the counts of frames and captures.

#![warn(missing_docs)]

mod area;
#[doc(hidden)]
pub mod c;
pub mod collector;
mod error;
mod hash;
mod heap;
mod lab;
mod model;
mod options;
pub mod store;
mod system;

pub use area::{Area, MAX_RESERVE};
pub use collector::Kind;
pub use error::{Error, Exhausted};
pub use heap::Heap;
pub use lab::stats::Stats;
pub use lab::view;
pub use model::{MIN_OBJECT, ObjectModel, Visitor, WORD, Word};
pub use options::{Flag, Options};
#[doc(hidden)]
pub use system::prefetch;
