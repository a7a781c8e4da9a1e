//! The whole step of a system, compiled.

use itertools::Itertools;

use super::Cells;
use crate::circuit::{Circuit, Gate, Lit};
use crate::engines::explicit::actions::Splitter;
use crate::engines::explicit::compiled::MOST_WORK_TO_COMPILE;
use crate::engines::explicit::cycles::Running;
use crate::engines::explicit::program::{Machine, Program};
use crate::engines::explicit::slice::{Bits, Copier, Relation};
use crate::translate::system::System;
use crate::{Control, Limit};

pub struct Step {
    circuit: Circuit,
    bits: Bits,
    program: Program,
}

impl Step {
    /// `None` if that is too much work, or if the actions could not give exactly the system's steps.
    ///
    /// It is taken apart by the first of the `selectors` that is true in the next state.
    pub fn compile(
        system: &System,
        cells: &Cells,
        selectors: &[Lit],
        control: &Control,
    ) -> Result<Option<Step>, Limit> {
        let old = &system.circuit;
        let conjuncts = |list: &[Lit]| list.iter().flat_map(|&lit| old.conjuncts(lit)).unique().collect_vec();
        let (steps, invariants) = (conjuncts(&system.constraints.step), conjuncts(&system.constraints.invariant));
        let other_inputs = |constraints: &[Lit]| {
            let is_read = old.cone(constraints.iter().copied());
            let read = (0..old.len()).filter(|&gate| is_read[gate]).map(Lit::of_gate);
            read.filter(|&gate| old.gate(gate) == Gate::Input && cells.bit(gate).is_none()).collect_vec()
        };
        let choices = other_inputs(&steps);
        // An action chooses afresh in each step, and only for the step.
        if choices.iter().any(|&choice| old.is_frozen(choice)) || !other_inputs(&invariants).is_empty() {
            return Ok(None);
        }
        let bits = Bits { count: cells.inputs.len(), latches: cells.changing };
        let mut copier = Copier::new(old, bits, &cells.inputs, &choices);
        let (steps, invariants) = (copier.copy_all(&steps, false), copier.copy_all(&invariants, true));
        let selectors = copier.copy_all(selectors, true);
        let compiling = control.with_budget(MOST_WORK_TO_COMPILE);
        let mut splitter = Splitter::new(copier.circuit, bits, &compiling);
        let mut actions = Vec::new();
        for first in 0..=selectors.len() {
            let case = selectors[..first].iter().map(|&earlier| !earlier).chain(selectors.get(first).copied());
            let constraints = steps.iter().copied().chain(case).collect();
            match splitter.actions(&Relation { constraints, of_next_state: Some(invariants.clone()) }) {
                Err(Limit::Work) => return control.check().map(|()| None),
                more => actions.extend(more?),
            }
        }
        let circuit = splitter.into_circuit();
        Ok(Some(Step { program: Program::new(&circuit, bits, actions), circuit, bits }))
    }

    pub fn running(&self) -> Running<'_> {
        Running { machine: Machine::new(&self.circuit, self.bits), step: &self.program }
    }
}
