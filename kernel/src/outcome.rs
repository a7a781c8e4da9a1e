//! What a search can come to.

use std::time::Duration;

use alnico_ir::{Span, Trace};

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
    #[error("cancelled")]
    Cancelled,
    /// The problem is past a stated size limit; the message names it.
    #[error("{message}")]
    Size { message: String, span: Span },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub translating: Duration,
    pub solving: Duration,
    pub variables: usize,
    pub clauses: usize,
}
