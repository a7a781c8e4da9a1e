//! What a search can come to.

use std::time::Duration;

use alnico_ir::{CommandError, Span, Trace};

#[derive(Clone, Debug)]
pub enum Outcome {
    /// A trace within the bounds that satisfies the goal. The first one found is a shortest.
    Found(Trace),
    /// No (further) such trace has `steps` states or fewer. Says nothing about longer ones.
    NoneWithin { steps: u32 },
    /// There is no (further) such trace of any length within the scope.
    None,
    /// The search was cut short, so nothing is known.
    Stopped(Limit),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("timed out")]
    Timeout,
    /// See [`crate::Control::with_budget`].
    #[error("ran out of its budget of work")]
    Work,
    #[error("cancelled")]
    Cancelled,
    #[error("reached the memory limit of {megabytes} MB")]
    Memory { megabytes: u64 },
    /// An external solver gave no answer; the message says why.
    #[error("{0}")]
    Solver(String),
    /// An external solver answered that it does not know, as it does at a limit of its own.
    #[error("the solver `{solver}` answered UNKNOWN")]
    GaveUp { solver: String },
    /// The problem is past a stated size limit; the message names it.
    #[error("{message}")]
    Size { message: String, span: Span },
}

/// Why a command could not be translated.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Error(#[from] CommandError),
    #[error(transparent)]
    Stopped(#[from] Limit),
}

/// A proof that a command has no trace of any length. One by induction has passed a check on a fresh solver.
#[derive(Clone, Debug, Default)]
pub struct ProofSummary {
    /// Clauses over the model's relations and atoms that hold in every reachable state, up to a renaming of atoms.
    /// `$aux` names a bit that tracks the temporal formula.
    pub lemmas: Vec<String>,
    /// Given the lemmas, the goal is never reached after this many steps that missed it.
    pub depth: usize,
    /// A path can reach the goal, but none that does goes on for ever and meets the rest of the command.
    pub needs_liveness: bool,
    /// For a proof that visits every reachable state of what the goal depends on: how many there are.
    pub states_visited: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub translating: Duration,
    pub solving: Duration,
    pub variables: usize,
    pub clauses: usize,
}
