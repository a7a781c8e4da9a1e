//! The search for a shortest trace, and then for others, on one incremental solver.

mod encoding;
mod leader;
mod lengths;
mod pins;
mod shard;
mod solution;

use std::sync::Arc;

pub use self::encoding::{Encoding, first_states};
use self::leader::leader;
use self::lengths::Lengths;
pub use self::solution::Cells;
use super::engine::{Conclusion, Engine, Found};
use crate::circuit::Lit;
use crate::sat::{Sat, Tuning};
use crate::translate::system::System;
use crate::{Control, Limit, Move, Options};

/// The one engine that outlives the race, since every trace after the first comes from it.
pub struct Bounded {
    system: Arc<System>,
    options: Options,
    /// Made when it is first needed.
    lengths: Option<Lengths>,
    /// A trace from another engine, which `lengths` has yet to hear of.
    adopted: Option<Found>,
}

impl Bounded {
    pub fn new(system: Arc<System>, options: Options) -> Bounded {
        Bounded { system, options, lengths: None, adopted: None }
    }

    /// A shortest trace of at most `longest` states that makes the move and was not found before.
    pub fn find(&mut self, wanted: Move, longest: Option<usize>, control: &Control) -> Result<Option<Found>, Limit> {
        let lengths = match &mut self.lengths {
            Some(lengths) => lengths,
            empty => {
                let sat = match &self.options.solver {
                    Some(solver) => Sat::recording(Some(Arc::clone(solver))),
                    None => Sat::new(Tuning::for_search(self.system.circuit.len())),
                };
                empty.insert(Lengths::new(Arc::clone(&self.system), sat, &self.options, control)?)
            }
        };
        if let Some(found) = self.adopted.take() {
            lengths.adopt(&found);
        }
        let mut query = lengths.pose(wanted, control)?;
        lengths.answer(&mut query, longest, control)
    }

    /// A shortest trace, given that none has fewer states than `path`, which has the true cells of each. `None` if no
    /// trace starts with the path and ends soon after.
    pub fn along(
        system: &Arc<System>,
        options: &Options,
        path: &[Vec<Lit>],
        control: &Control,
    ) -> Result<Option<Found>, Limit> {
        // The path need not be the one of its orbit that symmetry breaking keeps.
        let options = Options { symmetry: 0, ..options.clone() };
        Lengths::new(Arc::clone(system), Sat::new(Tuning::for_search(system.circuit.len())), &options, control)?
            .along(path, control)
    }

    /// Counts a trace from another engine as found, and gives it with the atoms that this one would choose.
    pub fn adopt(&mut self, found: Found) -> Found {
        self.adopted.insert(Found { trace: leader(&self.system, found.trace), ..found }).clone()
    }

    /// There is no trace of this many states or fewer.
    pub fn states_ruled_out(&self) -> usize {
        self.lengths.as_ref().map_or(0, Lengths::states_ruled_out)
    }

    pub fn sat(&self) -> Option<&Sat> {
        self.lengths.as_ref().map(|lengths| &lengths.encoding.unrolling.sat)
    }
}

impl Engine for Bounded {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let trace = self.find(Move::Next, self.system.goal.lengths().1, control)?;
        Ok(Some(trace.map_or(Conclusion::NoneWithinBound, Conclusion::Trace)))
    }
}
