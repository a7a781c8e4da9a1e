//! What the kernel needs of a SAT solver.

use std::any::Any;

use crate::{Control, Limit};

/// A variable from 1, or its negation.
pub type SatLit = i32;

pub trait Backend: Any + Send {
    fn add(&mut self, clause: &[SatLit]);

    /// Whether the clauses and the assumptions can all hold; `None` if the conflicts ran out.
    fn solve(&mut self, call: Call, control: &Control) -> Result<Option<bool>, Limit>;

    /// After a satisfiable call, and before the next clause. `None` for a variable that it has not seen.
    fn value(&self, lit: SatLit) -> Option<bool>;

    /// After an unsatisfiable call: whether the refutation may rest on this assumption.
    fn needed(&mut self, assumption: SatLit) -> bool;

    /// Whether it keeps what it learns from one call for the next.
    fn is_incremental(&self) -> bool;
}

/// One question to a solver.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// How many there are so far, whether or not a clause has them.
    pub variables: usize,
    pub assumptions: &'a [SatLit],
    /// The solver may give up after this many.
    pub conflicts: Option<u32>,
}
