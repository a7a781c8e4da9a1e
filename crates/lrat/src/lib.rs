//! Checks a SAT solver's proof that some clauses have no solution. It shares no code with the solver or the kernel.
//!
//! The proofs are LRAT (Cruz-Filipe, Heule, Hunt, Kaufmann and Schneider-Kamp, CADE 2017), with only those steps that
//! unit propagation justifies. So every clause of a proof follows from the given ones, and more may be given later.

#![warn(missing_docs)]

mod checker;
mod record;
mod text;

pub use self::checker::{Checker, Flaw};
pub use self::record::Record;
pub use self::text::Refutation;

/// A variable from 1, or its negation.
pub type Literal = i32;

/// Names a clause. Those of one proof should be dense.
pub type ClauseId = i64;
