//! The graph of all reachable states, and the fair cycles in it.

use std::ops::Range;

use super::breadth::{MOST_BYTES, apply};
use super::compiled::Compiled;
use super::digraph::{Digraph, STEPS_PER_WORK};
use super::program::{LANES, Machine, Program};
use super::states::{State, States, bit};
use crate::{Control, Limit};

/// Bits of a state.
pub struct Fairness {
    /// Each is set in some state of a fair cycle.
    pub recurring: Vec<usize>,
    /// Set in all of them.
    pub persistent: usize,
}

/// Its states are numbered breadth first.
pub struct Graph {
    pub states: States,
    pub steps: Digraph,
}

/// The part of a graph that has been found.
pub struct Exploration {
    pub states: States,
    /// Sorted and distinct.
    steps: Vec<(u32, u32)>,
}

/// A way to find the steps from a state.
pub trait Successors {
    /// Adds the successors of at most [`LANES`] states, and gives the two ends of each step.
    fn of(&mut self, batch: Range<usize>, states: &mut States, control: &Control) -> Result<Vec<(u32, u32)>, Limit>;
}

/// Finds them by running a compiled step.
pub struct Running<'a> {
    pub machine: Machine<'a>,
    pub step: &'a Program,
}

impl Successors for Running<'_> {
    fn of(&mut self, batch: Range<usize>, states: &mut States, control: &Control) -> Result<Vec<(u32, u32)>, Limit> {
        self.machine.load(batch.clone().map(|state| states.words(state)));
        let mut steps = Vec::new();
        let reach = |lane, difference: &mut [u64]| {
            let from = batch.start + lane;
            // One batch can have more steps than there is room for. The graph is then given up.
            if has_room(states, steps.len()) {
                apply(difference, states.words(from));
                steps.push((from as u32, states.add(difference, Some(from)) as u32));
            }
        };
        self.machine.steps(self.step, true, reach, control)?;
        Ok(steps)
    }
}

impl Exploration {
    pub fn new(initial: States) -> Exploration {
        Exploration { states: initial, steps: Vec::new() }
    }

    /// Adds all that can be reached, and says whether there was room for it.
    pub fn run(&mut self, successors: &mut dyn Successors, control: &Control) -> Result<bool, Limit> {
        let mut visited = 0;
        while visited < self.states.len() {
            let batch = visited..self.states.len().min(visited + LANES);
            visited = batch.end;
            let mut steps = successors.of(batch, &mut self.states, control)?;
            control.spend(steps.len() / STEPS_PER_WORK)?;
            control.report(|progress| progress.states = self.states.len());
            if !has_room(&self.states, self.steps.len() + steps.len()) {
                return Ok(false);
            }
            steps.sort_unstable();
            steps.dedup();
            self.steps.append(&mut steps);
        }
        Ok(true)
    }

    pub fn into_graph(self) -> Graph {
        Graph { steps: Digraph::new(self.states.len(), &self.steps), states: self.states }
    }
}

impl Graph {
    /// `None` if it is too large.
    pub fn of(compiled: &Compiled, control: &Control) -> Result<Option<Graph>, Limit> {
        let mut exploration = Exploration::new(compiled.initial.clone());
        let is_whole = exploration.run(&mut Running { machine: compiled.machine(), step: &compiled.step }, control)?;
        Ok(is_whole.then(|| exploration.into_graph()))
    }

    /// A path from an initial state whose last state steps back to one of its own, round a fair cycle.
    pub fn fair_lasso(&self, fairness: &Fairness, control: &Control) -> Result<Option<Vec<State>>, Limit> {
        let having = |&mark: &usize| (0..self.states.len()).map(|state| bit(self.states.words(state), mark)).collect();
        let conditions: Vec<Vec<bool>> = fairness.recurring.iter().chain([&fairness.persistent]).map(having).collect();
        let fair = self.steps.fair(having(&fairness.persistent), &conditions, control)?;
        let Some(nearest) = fair.iter().position(|&is_fair| is_fair) else { return Ok(None) };
        let mut path = self.states.path_to(nearest);
        let lasso = self.steps.lasso(nearest as u32, &fair, &conditions, control)?;
        path.extend(lasso.states[1..].iter().map(|&state| state as usize));
        Ok(Some(path.into_iter().map(|state| self.states.words(state).to_vec()).collect()))
    }
}

/// Each step is stored as a pair, and then once in each direction.
fn has_room(states: &States, steps: usize) -> bool {
    states.bytes() + 2 * size_of::<(u32, u32)>() * steps <= MOST_BYTES
}
