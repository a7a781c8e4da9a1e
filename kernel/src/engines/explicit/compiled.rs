//! A slice that is ready to run, with its first states.

use std::sync::Arc;

use super::actions::Splitter;
use super::program::{Machine, Program};
use super::slice::{Bits, Hidden, Relation, Slice};
use super::states::{State, States, bit, packed};
use crate::circuit::{Circuit, Lit};
use crate::engines::bounded::first_states;
use crate::translate::system::System;
use crate::{Control, Limit};

/// The work that compiling may take, some two seconds, and then listing the first states.
pub const MOST_WORK_TO_COMPILE: u64 = 700_000;
const MOST_WORK_TO_LIST: u64 = 300_000;

pub struct Compiled {
    circuit: Circuit,
    bits: Bits,
    /// For each bit of a state, the system's input.
    pub inputs: Vec<Lit>,
    pub goal: Program,
    pub step: Program,
    /// One of each orbit at least, if `has_all_initial`.
    pub initial: States,
    pub has_all_initial: bool,
}

impl Compiled {
    pub fn new(
        system: &Arc<System>,
        goal: Lit,
        hidden: Hidden,
        symmetry: u32,
        control: &Control,
    ) -> Result<Compiled, Limit> {
        let Slice { circuit, bits, inputs, goal, step } = Slice::new(system, goal, hidden, control)?;
        let compiling = control.with_budget(MOST_WORK_TO_COMPILE);
        let mut splitter = Splitter::new(circuit, bits, &compiling);
        let actions = [splitter.actions(&goal)?, splitter.actions(&step)?];
        let circuit = splitter.into_circuit();
        let [goal, step] = actions.map(|actions| Program::new(&circuit, bits, actions));

        let mut initial = States::new(inputs.len());
        let listed = list_initial(system, &inputs, symmetry, &mut initial, &control.with_budget(MOST_WORK_TO_LIST));
        control.check()?;
        let (actions, picks) = (step.actions().len(), step.actions().map(|it| it.picks.len()).sum::<usize>());
        tracing::debug!(bits = inputs.len(), initial = initial.len(), actions, picks, "compiled");
        Ok(Compiled { circuit, bits, inputs, goal, step, initial, has_all_initial: listed.is_ok() })
    }

    /// All of a system, whose step is the one action that has its switch on. It has no initial states yet.
    ///
    /// Also gives the switch behind each action of its step.
    pub fn whole(
        system: &System,
        goal: Lit,
        inputs: &[Lit],
        switches: &[Lit],
        control: &Control,
    ) -> Result<(Compiled, Vec<usize>), Limit> {
        let (Slice { circuit, bits, inputs, goal, step }, switches) = Slice::whole(system, goal, inputs, switches);
        let compiling = control.with_budget(MOST_WORK_TO_COMPILE);
        let mut splitter = Splitter::new(circuit, bits, &compiling);
        let (goal, mut actions, mut labels) = (splitter.actions(&goal)?, Vec::new(), Vec::new());
        for label in 0..switches.len() {
            let settings = switches.iter().zip(0..).map(|(switch, other)| switch.negated_if(other != label));
            let constraints = step.constraints.iter().copied().chain(settings).collect();
            actions.extend(splitter.actions(&Relation { constraints, of_next_state: step.of_next_state.clone() })?);
            labels.resize(actions.len(), label);
        }
        let circuit = splitter.into_circuit();
        let [goal, step] = [goal, actions].map(|actions| Program::new(&circuit, bits, actions));
        let initial = States::new(inputs.len());
        Ok((Compiled { circuit, bits, inputs, goal, step, initial, has_all_initial: false }, labels))
    }

    pub fn machine(&self) -> Machine<'_> {
        Machine::new(&self.circuit, self.bits)
    }

    /// The true inputs of each state.
    pub fn decoded(&self, path: &[State]) -> Vec<Vec<Lit>> {
        let inputs =
            |state: &State| self.inputs.iter().zip(0..).map(|(input, at)| input.negated_if(!bit(state, at))).collect();
        path.iter().map(inputs).collect()
    }

    /// For each bit of a state, a number that it shares with the others of its relation.
    pub fn relations(&self, system: &System) -> Vec<usize> {
        let mut of_gate = vec![0; system.circuit.len()];
        for (relation, number) in system.layout.relations().zip(1..) {
            for cell in relation.lits() {
                of_gate[cell.gate()] = number;
            }
        }
        self.inputs.iter().map(|input| of_gate[input.gate()]).collect()
    }
}

pub fn list_initial(
    system: &Arc<System>,
    inputs: &[Lit],
    symmetry: u32,
    states: &mut States,
    control: &Control,
) -> Result<(), Limit> {
    let (mut sat, variables) = first_states(system, symmetry, inputs, control)?;
    while sat.solve(&[], control)? {
        let values: Vec<_> = variables.iter().map(|&variable| sat.value(variable)).collect();
        states.add(&packed(&values), None);
        sat.rule_out(&variables, &values);
        control.spend(variables.len() + states.len() / 16)?;
    }
    Ok(())
}
