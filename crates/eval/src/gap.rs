//! Why a term comes to nothing.

/// Why a term has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Gap {
    /// See [`alnico_ir::IntMode::Exact`]. Also a prime in the last state of a finite trace, and a string that is no atom.
    #[error("undefined")]
    Undefined,
    /// It has one, but finding it is too much work: a higher-order quantifier that no witness settles, a huge
    /// product or number, or an interruption.
    #[error("cannot tell")]
    Unknown,
}

pub type Evaluated<T> = Result<T, Gap>;
