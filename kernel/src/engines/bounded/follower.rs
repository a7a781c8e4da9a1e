//! Makes a trace of the path that another engine has found.

use std::sync::Arc;
use std::time::Instant;

use super::{Floor, Lengths};
use crate::circuit::Lit;
use crate::engines::engine::Found;
use crate::sat::{Sat, Tuning};
use crate::translate::ground::Matrix;
use crate::translate::system::{Goal, System};
use crate::{Control, Limit, Options};

#[derive(Clone)]
pub struct Follower {
    system: Arc<System>,
    options: Options,
    floor: Floor,
    /// When the race began.
    started: Instant,
}

/// Where a path ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// At the [target](System::target).
    Target,
    /// In the last state of a trace.
    Last,
}

impl Follower {
    /// `None` for a shard, since the path may lie in another share.
    pub fn new(system: &Arc<System>, options: &Options, floor: &Floor) -> Option<Follower> {
        // The path need not be the one of its orbit that symmetry breaking keeps.
        let options = Options { symmetry: 0, ..options.clone() };
        let (system, floor) = (Arc::clone(system), floor.clone());
        options.shard.is_none().then(|| Follower { system, options, floor, started: Instant::now() })
    }

    /// Given if every trace has at least the states of a shortest path to the target.
    pub fn floor(&self) -> Option<&Floor> {
        self.system.target().is_some_and(|target| target.is_local).then_some(&self.floor)
    }

    /// `path` has some true inputs for each state. If a trace starts with it and ends soon after, gives that or a shorter.
    pub fn follow(&self, mut path: Vec<Vec<Lit>>, ending: Ending, control: &Control) -> Result<Option<Found>, Limit> {
        let Follower { system, options, floor, started } = self;
        let end = match (ending, system.target()) {
            _ if system.goal.lengths().1.is_some_and(|longest| path.len() > longest) => return Ok(None),
            (Ending::Target, Some(target)) if !target.is_local => return Ok(None),
            (Ending::Target, Some(target)) if matches!(system.goal, Goal::Lasso(_)) => target.reached,
            _ => Lit::TRUE,
        };
        // How the path tracks the formula may not suit a loop.
        let is_cell =
            system.circuit.cone(system.layout.relations().chain(system.layout.skolems()).flat_map(Matrix::lits));
        for state in &mut path {
            state.retain(|input| is_cell.get(input.gate()) == Some(&true));
        }
        let (sat, control) = (Sat::new(Tuning::for_search(system.circuit.len())), control.unwatched());
        Lengths::new(Arc::clone(system), sat, options, floor, &control)?.along(&path, end, *started, &control)
    }
}
