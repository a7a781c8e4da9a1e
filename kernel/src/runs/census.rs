//! A visit to every reachable state.

use super::{Arrival, Run, Runner, Snapshot};
use crate::engines::explicit::breadth::{Breadth, Visit};
use crate::engines::explicit::compiled::{Compiled, list_initial};
use crate::engines::explicit::program::Program;
use crate::engines::explicit::renaming::Renamings;
use crate::engines::explicit::states::States;
use crate::{Control, Limit};

/// What has been visited. It stays true if the visit is cut short.
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// With symmetry, one stands for most of its renamings.
    pub states: usize,
    /// For each action, how many steps take it.
    pub taken: Vec<usize>,
}

impl Runner {
    /// `arrive` hears of a shortest run to the end of the command, if there is one. The visit goes on after it.
    pub fn visit_all(&mut self, census: &mut Census, arrive: &mut Arrival, control: &Control) -> Result<(), Limit> {
        let mut initial = States::new(self.inputs.len());
        census.taken = vec![0; self.switches.len()];
        list_initial(&self.system, &self.inputs, self.symmetry, &mut initial, control)?;
        // Only cells can be renamed.
        let is_cell = self.system.circuit.cone(self.system.layout.relations().flat_map(|relation| relation.lits()));
        let renames = self.symmetry > 0 && self.inputs.iter().all(|input| is_cell[input.gate()]);
        let renamings = if renames { Renamings::of(&self.system, &self.inputs) } else { Renamings::default() };
        match self.compiled(control)? {
            Some((compiled, labels)) => {
                self.run_all((&compiled, &labels), Breadth::new(initial, renamings), census, arrive, control)
            }
            None => self.solve_all(initial, census, arrive, control),
        }
    }

    fn run_all(
        &self,
        (compiled, labels): (&Compiled, &[usize]),
        mut breadth: Breadth,
        census: &mut Census,
        arrive: &mut Arrival,
        control: &Control,
    ) -> Result<(), Limit> {
        let (mut machine, never) = (compiled.machine(), Program::default());
        let mut goal = &compiled.goal;
        loop {
            let visit = breadth.advance(&mut machine, goal, &compiled.step, control)?;
            census.states = breadth.states.len();
            for (&label, taken) in labels.iter().zip(machine.taken.drain(..)) {
                census.taken[label] += taken;
            }
            control.report(|progress| (progress.depth, progress.states) = (breadth.length, census.states));
            match visit {
                Visit::Goal(last) => {
                    let path = breadth.path_to(last, &mut compiled.machine(), &compiled.step, control)?;
                    arrive(self, &Run { states: path.into_iter().map(Snapshot).collect(), actions: Vec::new() });
                    goal = &never;
                }
                Visit::Exhausted => return Ok(()),
                // Nothing else wants the memory, so only the limit on it counts.
                Visit::TooMany | Visit::Unfinished => {}
            }
        }
    }

    fn solve_all(
        &mut self,
        mut states: States,
        census: &mut Census,
        arrive: &mut Arrival,
        control: &Control,
    ) -> Result<(), Limit> {
        let (mut visited, mut has_arrived) = (0, false);
        while visited < states.len() {
            let state = Snapshot(states.words(visited).to_vec());
            if !has_arrived && self.meets_goal(&state, control)? {
                let path = states.path_to(visited).into_iter().map(|state| Snapshot(states.words(state).to_vec()));
                arrive(self, &Run { states: path.collect(), actions: Vec::new() });
                has_arrived = true;
            }
            for action in 0..self.switches.len() {
                for next in self.successors(&state, &[action], &[], usize::MAX, control)? {
                    states.add(&next.0, Some(visited));
                    census.taken[action] += 1;
                }
            }
            (visited, census.states) = (visited + 1, states.len());
            control.report(|progress| progress.states = states.len());
        }
        Ok(())
    }
}
