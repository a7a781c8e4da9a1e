//! One command, translated once and asked for any number of traces.

use alnico_ir::{Command, CommandError, Model, Sizes, Span};

use crate::{Control, Limit, Options, Outcome, Statistics};

/// Why a command could not be translated.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Error(#[from] CommandError),
    #[error(transparent)]
    Stopped(#[from] Limit),
}

/// Which trace to look for after the one last found. No move returns a trace that was found before.
#[derive(Clone, Copy, Debug)]
pub enum Move<'a> {
    /// Any other trace.
    Next,
    /// One whose static relations differ from those of every trace found so far.
    NewConfiguration,
    /// One that agrees with `from` on the static relations and before `state`, and there differs from every trace
    /// found so far that does too. At state 0 this is a new initial state.
    Fork { from: &'a alnico_ir::Trace, state: usize },
}

pub struct Search {}

impl Search {
    pub fn new(_: &Model, _: &Command, _: &Sizes, _: &Options, _: &Control) -> Result<Search, Failure> {
        todo!()
    }

    /// The first call should be [`Move::Next`].
    pub fn find(&mut self, _: Move, _: &Control) -> Outcome {
        todo!()
    }

    pub fn statistics(&self) -> Statistics {
        todo!()
    }

    /// The places where a number may fail to fit the bit width, or a division may be by zero.
    pub fn overflows(&self) -> &[Span] {
        todo!()
    }
}
