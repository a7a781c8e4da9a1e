//! How to search.

use alnico_ir::Semantics;

#[derive(Clone, Debug)]
pub struct Options {
    pub semantics: Semantics,
    /// The length of each symmetry-breaking predicate. With 0 every labelled instance is found.
    pub symmetry: u32,
    /// Ignore the command's `steps`.
    pub unbounded: bool,
    /// Threads for this command. With one, the same instances come in the same order every time.
    pub jobs: usize,
    pub levers: Levers,
}

impl Default for Options {
    fn default() -> Options {
        Options { semantics: Semantics::default(), symmetry: 20, unbounded: false, jobs: 1, levers: Levers::ALL }
    }
}

/// The optimisations that are on. None changes a verdict or the length of a shortest trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levers(u32);

impl Levers {
    pub const ALL: Levers = Levers(u32::MAX);
    pub const NONE: Levers = Levers(0);

    /// Each bit switches one optimisation, so random bits give a random mix.
    pub fn from_bits(bits: u32) -> Levers {
        Levers(bits)
    }
}
