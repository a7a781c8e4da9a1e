//! Which trace to look for next.

use alnico_ir::Trace;

/// Which trace to look for after the one last found. No move returns a trace that was found before.
#[derive(Clone, Copy, Debug)]
pub enum Move<'a> {
    /// Any other trace.
    Next,
    /// One whose static relations differ from those of every trace found so far.
    NewConfiguration,
    /// One that agrees with `from` on the static relations and before `state`, and there differs from every trace
    /// found so far that does too. At state 0 this is a new initial state.
    Fork { from: &'a Trace, state: usize },
    /// One that fits every pin of `like`, and misses at least one of each list in `unlike`. Symmetry breaking may hide
    /// it, so this move suits a search without.
    Fitting { like: &'a [Pin<'a>], unlike: &'a [Vec<Pin<'a>>] },
}

/// The value of a relation at a position of the unrolled trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin<'a> {
    pub relation: alnico_ir::Relation,
    pub state: usize,
    pub value: &'a alnico_ir::TupleSet,
}
