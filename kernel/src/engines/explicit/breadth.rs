//! Visits the reachable states, the nearest first, up to a renaming of atoms.

use std::ops::Range;

use super::program::{LANES, Machine, Program, ones};
use super::renaming::Renamings;
use super::states::{State, States};
use crate::{Control, Limit};

/// Past this, the search gives up.
pub const MOST_BYTES: usize = 256 << 20;

pub struct Breadth {
    pub states: States,
    renamings: Renamings,
    /// The states of the present level that are yet to be visited.
    level: Range<usize>,
    /// How many states a path to one of them has.
    pub length: usize,
}

pub enum Visit {
    Unfinished,
    /// The number of a nearest state that meets the goal.
    Goal(usize),
    Exhausted,
    TooMany,
}

impl Breadth {
    pub fn new(initial: States, renamings: Renamings) -> Breadth {
        Breadth { level: 0..initial.len(), states: initial, renamings, length: 1 }
    }

    /// Visits a batch of states.
    pub fn advance(
        &mut self,
        machine: &mut Machine,
        goal: &Program,
        step: &Program,
        control: &Control,
    ) -> Result<Visit, Limit> {
        let batch = self.level.start..self.level.end.min(self.level.start + LANES);
        machine.load(batch.clone().map(|state| self.states.words(state)));
        if let Some(lane) = ones(machine.enabled(goal, control)?).next() {
            return Ok(Visit::Goal(batch.start + lane));
        }
        let mut successors = 0;
        let reach = |lane, difference: &mut [u64]| {
            apply(difference, self.states.words(batch.start + lane));
            self.renamings.sort(difference, |_| {});
            self.states.add(difference, Some(batch.start + lane));
            successors += 1;
        };
        machine.steps(step, false, reach, control)?;
        machine.spend(successors * self.renamings.cost(), control)?;
        self.level.start = batch.end;
        if self.level.is_empty() {
            tracing::trace!(length = self.length, states = self.states.len(), "level");
            control.check_room(self.states.bytes() as u64)?;
            (self.level, self.length) = (self.level.end..self.states.len(), self.length + 1);
        }
        Ok(match self.level.is_empty() {
            true => Visit::Exhausted,
            false if self.states.bytes() > MOST_BYTES => Visit::TooMany,
            false => Visit::Unfinished,
        })
    }

    /// Each state was renamed as it was reached, so those before it are renamed with it.
    pub fn path_to(
        &self,
        last: usize,
        machine: &mut Machine,
        step: &Program,
        control: &Control,
    ) -> Result<Vec<State>, Limit> {
        let mut path: Vec<State> = Vec::new();
        for state in self.states.path_to(last).into_iter().map(|state| self.states.words(state)) {
            let mut swaps = Vec::new();
            if let Some(previous) = path.last() {
                let reach = |_, successor: &mut [u64]| {
                    let mut made = Vec::new();
                    apply(successor, previous);
                    self.renamings.sort(successor, |swap| made.push(swap));
                    if successor == state {
                        swaps = made;
                    }
                };
                machine.load([&previous[..]].into_iter());
                machine.steps(step, false, reach, control)?;
            }
            for swap in swaps {
                for earlier in &mut path {
                    self.renamings.exchange(swap, earlier);
                }
            }
            path.push(state.to_vec());
        }
        Ok(path)
    }
}

/// Turns the bits that a step flips into the state that it leads to.
pub fn apply(difference: &mut [u64], from: &[u64]) {
    for (word, before) in difference.iter_mut().zip(from) {
        *word ^= before;
    }
}
