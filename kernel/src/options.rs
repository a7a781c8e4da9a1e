//! How to search.

use std::sync::Arc;

use alnico_ir::Semantics;

use crate::ExternalSolver;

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
    /// The bounded search solves with this instead of CaDiCaL.
    pub solver: Option<Arc<dyn ExternalSolver>>,
    /// Look only at one share of the traces.
    pub shard: Option<Shard>,
}

/// Share `index`, from 0, of `count`. Between them the shares of a command hold a shortest trace if it has any,
/// provided that all are solved with the same options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            semantics: Semantics::default(),
            symmetry: 20,
            unbounded: false,
            jobs: 1,
            levers: Levers::ALL,
            solver: None,
            shard: None,
        }
    }
}

/// The optimisations that are on. None changes a verdict or the length of a shortest trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levers(u32);

impl Levers {
    pub const ALL: Levers = Levers(u32::MAX);
    pub const NONE: Levers = Levers(0);

    /// Facts that fix tuples are folded into the bounds.
    pub const PARTIAL_INSTANCES: Levers = Levers(1);
    /// Functions and single atoms are encoded as choices.
    pub const SHAPES: Levers = Levers(1 << 1);
    /// Quantifiers move inwards before they are grounded.
    pub const MINISCOPE: Levers = Levers(1 << 2);
    /// First-order existentials below the root get a skolem.
    pub const SKOLEMS: Levers = Levers(1 << 3);
    /// So do those that are chosen anew in each step.
    pub const STEP_SKOLEMS: Levers = Levers(1 << 4);
    /// A gate with one reader gets no variable.
    pub const COMPACT_CLAUSES: Levers = Levers(1 << 5);
    /// Once short lassos get costly, much longer ones are tried.
    pub const JUMP: Levers = Levers(1 << 6);
    /// A goal that must eventually hold is first sought on plain paths.
    pub const PREFIXES: Levers = Levers(1 << 7);
    /// The provers run beside the search for a bounded command too.
    pub const PROOFS: Levers = Levers(1 << 8);
    /// A lemma is tried for the atoms symmetric to its own.
    pub const SYMMETRIC_LEMMAS: Levers = Levers(1 << 9);
    /// PDR widens each state that it must block to those that take the same step.
    pub const LIFTING: Levers = Levers(1 << 10);
    /// A second search runs without symmetry breaking, which can hide the traces that are easy to find.
    pub const RIVAL: Levers = Levers(1 << 11);
    /// The static configurations are also solved one by one.
    pub const DECOMPOSITION: Levers = Levers(1 << 12);
    /// The bounded search starts at once and the other engines a little later. Without this they go first.
    pub const HEAD_START: Levers = Levers(1 << 13);
    /// Steps that change nothing are left out of the search for a shortest path.
    pub const NO_IDLING: Levers = Levers(1 << 14);
    /// Children whose scopes add up to no more than their parent's get atoms of their own.
    pub const ALLOTMENT: Levers = Levers(1 << 15);

    #[must_use]
    pub fn without(self, lever: Levers) -> Levers {
        Levers(self.0 & !lever.0)
    }

    pub(crate) fn has(self, lever: Levers) -> bool {
        self.0 & lever.0 != 0
    }

    /// Each bit switches one optimisation, so random bits give a random mix.
    pub fn from_bits(bits: u32) -> Levers {
        Levers(bits)
    }
}
