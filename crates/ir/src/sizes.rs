//! The size of every signature, derived from a command's scopes.

use crate::{Arena, Command, Model, SigId, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// Meaningful for top-level and `extends` signatures.
    pub sigs: Arena<SigId, Size>,
    pub bitwidth: u32,
    pub max_seq: u32,
    /// The atoms of `String`, without quotes: the reachable literals and any padding.
    pub strings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub atoms: u32,
    pub is_exact: bool,
}

/// Why a command cannot be answered, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CommandError {
    pub message: String,
    pub span: Span,
}

impl Sizes {
    /// Takes a growing scope at its first size.
    pub fn derive(_model: &Model, _command: &Command) -> Result<Sizes, CommandError> {
        todo!()
    }

    /// The integers that exist as atoms; empty at bit width 0.
    pub fn integers(&self) -> std::ops::Range<i64> {
        let half = (1i64 << self.bitwidth) / 2;
        -half..half
    }
}
