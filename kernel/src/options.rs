//! How to search.

use std::sync::Arc;

use alnico_ir::Semantics;
use bitflags::bitflags;

use crate::{Certifier, ExternalSolver};

#[derive(Clone, Debug)]
pub struct Options {
    pub semantics: Semantics,
    /// The length of each symmetry-breaking predicate. With 0 every labelled instance is found.
    pub symmetry: u32,
    /// Ignore the command's `steps`.
    pub unbounded: bool,
    /// Go on until a trace is known to be a shortest one. Otherwise it is shortened for as long as it took to find, and
    /// for two seconds at least.
    pub shortest: bool,
    /// How many threads may run at once, unless the control is [seated](crate::Control::seated) in a pool that says so.
    /// With one, every run gives the same answers in the same order.
    pub jobs: usize,
    pub levers: Levers,
    /// The bounded search solves with this instead of CaDiCaL.
    pub solver: Option<Arc<dyn ExternalSolver>>,
    /// Look only at one share of the traces.
    pub shard: Option<Shard>,
    /// With this, only checked refutations show that there is no trace. It overrides `solver`, and most engines' levers.
    pub certifier: Option<Certifier>,
}

impl Options {
    /// The same, without what its certifier could not check.
    pub(crate) fn certifiable(&self) -> Options {
        match self.certifier {
            Some(_) => Options { levers: self.levers & Levers::CERTIFIABLE, solver: None, ..self.clone() },
            None => self.clone(),
        }
    }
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
            shortest: true,
            jobs: 1,
            levers: Levers::ALL,
            solver: None,
            shard: None,
            certifier: None,
        }
    }
}

bitflags! {
    /// The optimisations that are on. None changes a verdict or the length of a shortest trace.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Levers: u32 {
        /// Facts that fix tuples are folded into the bounds.
        const PARTIAL_INSTANCES = 1;
        /// Functions and single atoms are encoded as choices.
        const SHAPES = 1 << 1;
        /// Quantifiers move inwards before they are grounded.
        const MINISCOPE = 1 << 2;
        /// First-order existentials below the root get a skolem.
        const SKOLEMS = 1 << 3;
        /// So do those that are chosen anew in each step.
        const STEP_SKOLEMS = 1 << 4;
        /// A gate with one reader gets no variable.
        const COMPACT_CLAUSES = 1 << 5;
        /// Once short lassos get costly, much longer ones are tried.
        const JUMP = 1 << 6;
        /// A goal that must eventually hold is first sought on plain paths.
        const PREFIXES = 1 << 7;
        /// The provers run beside the search for a bounded command too.
        const PROOFS = 1 << 8;
        /// A lemma is tried for the atoms symmetric to its own.
        const SYMMETRIC_LEMMAS = 1 << 9;
        /// PDR widens each state that it must block to those that take the same step.
        const LIFTING = 1 << 10;
        /// A second search runs: on the cone of influence, or for a static command without symmetry breaking, which can
        /// hide the instances that are easy to find.
        const RIVAL = 1 << 11;
        /// The static configurations are also solved one by one.
        const DECOMPOSITION = 1 << 12;
        /// The bounded search starts at once and the other engines a little later. Without this they go first.
        const HEAD_START = 1 << 13;
        /// Steps that change nothing are left out of the search for a shortest path.
        const NO_IDLING = 1 << 14;
        /// Children whose scopes add up to no more than their parent's get atoms of their own.
        const ALLOTMENT = 1 << 15;
        /// Narrow integers are atoms. Without this they are words, as wide ones always are.
        const NARROW_ATOMS = 1 << 16;
        /// The reachable states are also visited one by one.
        const EXPLICIT = 1 << 17;
        /// A closure that is only followed from a few sets, or searched for a cycle, is not built whole.
        const PARTIAL_CLOSURES = 1 << 18;
        /// The closure of a relation with a link added is made from that of the relation.
        const LINKED_CLOSURES = 1 << 19;
        /// The atoms of a heap are numbered by a walk from its roots.
        const CANONICAL_HEAPS = 1 << 20;
        /// It visits one state for many that differ in the names of their atoms.
        const RENAMED_STATES = 1 << 21;
        /// It also takes random walks.
        const WALKS = 1 << 22;
        /// The clauses and counts of a static command are also added up.
        const RELAXATION = 1 << 23;
        /// Their solutions are also sought by local search.
        const REPAIR = 1 << 24;
        /// Further cores split a hard question of the bounded search into cubes.
        const CUBES = 1 << 25;
        /// A second search also renames the given atoms that nothing tells apart.
        const GIVEN_SYMMETRY = 1 << 26;
        /// What the goal cannot depend on is first left out.
        const INFLUENCE = 1 << 27;
        /// Until the first trace, the atoms that the command's own existentials choose are numbered first.
        const WITNESSES_FIRST = 1 << 28;
        /// The explicit search also looks for fair cycles.
        const CYCLES = 1 << 29;
        /// A path that PDR finds guides a search for a trace.
        const PROVERS_PATHS = 1 << 30;
    }
}

impl Levers {
    pub const ALL: Levers = Levers::all();
    pub const NONE: Levers = Levers::empty();
    /// Those that leave a [`Certifier`] every refutation to check. A new one is off there until it is listed here.
    pub const CERTIFIABLE: Levers = Levers::PARTIAL_INSTANCES
        .union(Levers::SHAPES)
        .union(Levers::MINISCOPE)
        .union(Levers::SKOLEMS)
        .union(Levers::STEP_SKOLEMS)
        .union(Levers::COMPACT_CLAUSES)
        .union(Levers::JUMP)
        .union(Levers::PREFIXES)
        .union(Levers::PROOFS)
        .union(Levers::SYMMETRIC_LEMMAS)
        .union(Levers::LIFTING)
        .union(Levers::RIVAL)
        .union(Levers::HEAD_START)
        .union(Levers::NO_IDLING)
        .union(Levers::ALLOTMENT)
        .union(Levers::NARROW_ATOMS)
        .union(Levers::PARTIAL_CLOSURES)
        .union(Levers::LINKED_CLOSURES)
        .union(Levers::CANONICAL_HEAPS)
        .union(Levers::GIVEN_SYMMETRY)
        .union(Levers::INFLUENCE)
        .union(Levers::WITNESSES_FIRST);

    #[must_use]
    pub fn without(self, lever: Levers) -> Levers {
        self.difference(lever)
    }

    pub(crate) fn has(self, lever: Levers) -> bool {
        self.contains(lever)
    }
}
