//! Breadth-first search of the reachable states, on a step that is compiled to bit operations.
//!
//! It searches a [`Slice`], which has every path of the system and perhaps more. So a goal that is out of its reach is out
//! of the system's, and a path to the goal is only a guide: the bounded search makes a trace of it, or does not.

mod actions;
mod program;
mod slice;
mod states;
mod unknowns;

use std::sync::Arc;

use self::actions::Splitter;
use self::program::{LANES, Machine, Program};
use self::slice::Slice;
use self::states::States;
use super::bounded::{Bounded, first_states};
use super::engine::{Conclusion, Engine};
use crate::circuit::Lit;
use crate::translate::ground::Matrix;
use crate::translate::system::{Goal, System};
use crate::{Control, Limit, Options};

/// The work that compiling may take, some two seconds, and then listing the initial states.
const MOST_WORK_TO_START: u64 = 700_000;

/// Past this, the command is left to the other engines.
const MOST_BYTES: usize = 256 << 20;

pub struct Explicit {
    system: Arc<System>,
    options: Options,
    goal: Lit,
    /// Whether a path to the goal is of use: a trace is wanted, and has at least the states of the shortest.
    seeks_trace: bool,
}

enum Finding {
    /// The index of a nearest state that meets the goal.
    Goal(usize),
    NoneWithinBound,
    Exhausted,
    TooMany,
}

impl Explicit {
    /// `None` unless every trace must reach some state or step.
    pub fn new(system: &Arc<System>, options: &Options) -> Option<Explicit> {
        let (goal, seeks_trace) = match system.goal {
            Goal::Path(_) => return None,
            Goal::Reach(end, _) => (end, true),
            Goal::Lasso(_) => system.constraints.milestone.map(|milestone| (milestone.reached, milestone.is_local))?,
        };
        // The path may lie in another share.
        let seeks_trace = seeks_trace && options.shard.is_none();
        Some(Explicit { system: Arc::clone(system), options: options.clone(), goal, seeks_trace })
    }

    /// One that concludes only if the goal is out of reach.
    pub fn proving(system: &Arc<System>, options: &Options) -> Option<Explicit> {
        Explicit::new(system, options).map(|explicit| Explicit { seeks_trace: false, ..explicit })
    }

    fn initial_states(&self, inputs: &[Lit], control: &Control) -> Result<States, Limit> {
        let (mut sat, variables) = first_states(&self.system, self.options.symmetry, inputs, control)?;
        let mut states = States::new(inputs.len());
        while sat.solve(&[], control)? {
            let values: Vec<_> = variables.iter().map(|&variable| sat.value(variable)).collect();
            states.add_initial(&values);
            sat.rule_out(&variables, &values);
            control.spend(variables.len() + states.len() / 16)?;
        }
        Ok(states)
    }

    fn search(
        &self,
        machine: &mut Machine,
        [goal, step]: &[Program; 2],
        states: &mut States,
        control: &Control,
    ) -> Result<Finding, Limit> {
        let longest = self.system.goal.lengths().1.filter(|_| self.seeks_trace);
        let (mut level, mut length) = (0..states.len(), 1);
        while !level.is_empty() {
            if longest.is_some_and(|longest| length > longest) {
                return Ok(Finding::NoneWithinBound);
            }
            for first in level.clone().step_by(LANES) {
                machine.load(states, first..level.end.min(first + LANES));
                if let Some(found) = machine.first_enabled(goal, control)? {
                    return Ok(Finding::Goal(found));
                }
                machine.add_successors(step, states, control)?;
                if states.bytes() > MOST_BYTES {
                    return Ok(Finding::TooMany);
                }
            }
            tracing::trace!(length, states = states.len(), "level");
            control.check_room(states.bytes() as u64)?;
            (level, length) = (level.end..states.len(), length + 1);
        }
        Ok(Finding::Exhausted)
    }

    /// For each state up to `last`, what it says of the model's relations. How it tracks the formula may not suit a loop.
    fn path_to(&self, last: usize, states: &States, inputs: &[Lit]) -> Vec<Vec<Lit>> {
        let is_cell = self.system.circuit.cone(self.system.layout.relations().flat_map(Matrix::lits));
        let cells = |state| {
            let bits = inputs.iter().enumerate().filter(|(_, input)| is_cell[input.gate()]);
            bits.map(|(bit, input)| input.negated_if(!states.bit(state, bit))).collect()
        };
        states.path_to(last).into_iter().map(cells).collect()
    }
}

impl Engine for Explicit {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let Slice { circuit, bits, inputs, goal, step } = Slice::new(&self.system, self.goal, control)?;
        let mut states = self.initial_states(&inputs, &control.with_budget(MOST_WORK_TO_START))?;
        let compiling = control.with_budget(MOST_WORK_TO_START);
        let mut splitter = Splitter::new(circuit, bits, &compiling);
        let actions = [splitter.actions(&goal)?, splitter.actions(&step)?];
        let circuit = splitter.into_circuit();
        let picks: usize = actions[1].iter().map(|action| action.picks.len()).sum();
        tracing::debug!(bits = inputs.len(), initial = states.len(), actions = actions[1].len(), picks, "compiled");

        let programs = actions.map(|actions| Program::new(&circuit, bits, actions));
        let finding = self.search(&mut Machine::new(&circuit, bits), &programs, &mut states, control)?;
        tracing::debug!(states = states.len(), "visited");
        Ok(match finding {
            Finding::Exhausted => Some(Conclusion::Exhausted { states: states.len() }),
            Finding::NoneWithinBound => Some(Conclusion::NoneWithinBound),
            Finding::Goal(last) if self.seeks_trace => {
                let path = self.path_to(last, &states, &inputs);
                drop(states);
                Bounded::along(&self.system, &self.options, &path, control)?.map(Conclusion::Trace)
            }
            Finding::Goal(_) | Finding::TooMany => None,
        })
    }
}
