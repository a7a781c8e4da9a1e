//! Proves a check for every size of every signature, every bit width and runs of any length.
//!
//! [`reading`] takes the check as a transition system and something that must never happen, and [`translate`] puts that in
//! first-order [`logic`]. [`infer`] looks for lemmas that make it inductive at small sizes. That is only a guess. The
//! proof is that [`decide`] refutes each of the [`conditions`] in all structures, given [`axioms`] that are true in the
//! finite ones.
//!
//! Nothing here finds a counterexample that anyone should believe: that is for the kernel.

#![allow(rustdoc::private_intra_doc_links)]

mod axioms;
mod conditions;
mod decide;
mod gates;
mod infer;
mod logic;
mod reading;
mod search;
mod system;
mod task;
mod translate;

pub use self::decide::SmtSolver;
pub use self::reading::{Breach, Reading};
pub use self::search::{Attempt, prove};
pub use self::task::{Obstacle, Subject, Task};
