//! The search for a shortest trace, and then for others, on one incremental solver.

mod encoding;
mod floor;
mod follower;
mod leader;
mod lengths;
pub mod pins;
mod shard;
mod solution;

use std::sync::Arc;

pub use self::encoding::{Encoding, first_states};
pub use self::floor::Floor;
pub use self::follower::{Ending, Follower};
use self::leader::leader;
use self::lengths::Lengths;
pub use self::solution::Cells;
use super::engine::{Conclusion, Engine, Found};
use crate::circuit::Lit;
use crate::sat::{Board, Sat, Tuning};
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
    board: Option<Arc<Board>>,
    floor: Floor,
}

impl Bounded {
    pub fn new(system: Arc<System>, options: Options) -> Bounded {
        Bounded { system, options, lengths: None, adopted: None, board: None, floor: Floor::default() }
    }

    /// Posts its questions there, if it has not begun.
    pub fn post_on(&mut self, board: &Arc<Board>) {
        self.board = Some(Arc::clone(board));
    }

    pub fn floor(&self) -> &Floor {
        &self.floor
    }

    /// A shortest trace of at most `longest` states that makes the move and was not found before.
    pub fn find(&mut self, wanted: Move, longest: Option<usize>, control: &Control) -> Result<Option<Found>, Limit> {
        if !self.system.layout.choices.is_empty() {
            Arc::make_mut(&mut self.system).layout.choices.clear();
            self.lengths = None;
        }
        self.search(wanted, longest, control)
    }

    fn search(&mut self, wanted: Move, longest: Option<usize>, control: &Control) -> Result<Option<Found>, Limit> {
        let lengths = self.lengths(control)?;
        let mut query = lengths.pose(wanted, control)?;
        lengths.answer(&mut query, longest, control)
    }

    fn lengths(&mut self, control: &Control) -> Result<&mut Lengths, Limit> {
        let lengths = match &mut self.lengths {
            Some(lengths) => lengths,
            empty => {
                let tuning = Tuning::for_search(self.system.circuit.len());
                let sat = match (&self.options.solver, self.board.take()) {
                    (Some(solver), _) => Sat::recording(Some(Arc::clone(solver))),
                    (None, Some(board)) => Sat::posting(tuning, board),
                    (None, None) => Sat::certified_by(self.options.certifier.as_ref(), tuning),
                };
                empty.insert(Lengths::new(Arc::clone(&self.system), sat, &self.options, &self.floor, control)?)
            }
        };
        if let Some(found) = self.adopted.take() {
            lengths.adopt(&found);
        }
        Ok(lengths)
    }

    /// Counts a trace from another engine as found, and gives it with the atoms that this one would choose.
    pub fn adopt(&mut self, found: Found) -> Found {
        self.adopted.insert(Found { trace: leader(&self.system, found.trace), ..found }).clone()
    }

    /// If no trace within the bound has all these cells true, the positions of some that suffice for that.
    pub fn refute(&mut self, cells: &[Lit], control: &Control) -> Result<Option<Vec<usize>>, Limit> {
        self.lengths(control)?.refute(cells, control)
    }

    pub fn sat(&self) -> Option<&Sat> {
        self.lengths.as_ref().map(|lengths| &lengths.encoding.unrolling.sat)
    }
}

impl Engine for Bounded {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let mut found = self.search(Move::Next, self.system.goal.lengths().1, control)?;
        // The search for others starts afresh, without the choices.
        if !self.system.layout.choices.is_empty() {
            found = found.map(|found| self.adopt(found));
        }
        Ok(Some(found.map_or(Conclusion::NoneWithinBound, Conclusion::Trace)))
    }
}
