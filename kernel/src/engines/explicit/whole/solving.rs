//! States that the solver lists: the initial ones, and the successors where the step is not compiled.

use std::ops::Range;
use std::sync::Arc;

use super::Cells;
use crate::engines::bounded::first_states;
use crate::engines::explicit::cycles::Successors;
use crate::engines::explicit::states::{States, bit, packed};
use crate::sat::unrolling::Unrolling;
use crate::sat::{Sat, SatLit, Tuning};
use crate::translate::system::System;
use crate::{Control, Limit};

/// Each state leaves a variable and some clauses behind, so a solver is replaced after this many.
const STATES_PER_SOLVER: usize = 1000;

/// This many solutions that are ruled out add one unit of work to finding the next.
const CLAUSES_PER_WORK: usize = 100;

pub struct Solving<'a> {
    system: &'a Arc<System>,
    cells: &'a Cells,
    sat: Sat,
    /// The bits of the state before a step, and after it.
    now: Vec<SatLit>,
    next: Vec<SatLit>,
    states_asked: usize,
}

pub fn add_initial_states(
    states: &mut States,
    system: &Arc<System>,
    cells: &Cells,
    symmetry: u32,
    control: &Control,
) -> Result<(), Limit> {
    let (mut sat, variables) = first_states(system, symmetry, &cells.inputs, control)?;
    let add = |state: &[u64]| {
        states.add(state, None);
    };
    list(&mut sat, Vec::new(), &variables, add, control)
}

impl<'a> Solving<'a> {
    pub fn new(system: &'a Arc<System>, cells: &'a Cells, control: &Control) -> Result<Solving<'a>, Limit> {
        let mut unrolling = Unrolling::new(Arc::clone(system), Sat::new(Tuning::Queries));
        let constraints = &system.constraints;
        for lits in [&constraints.frozen, &constraints.invariant, &constraints.step] {
            unrolling.require(&[], lits, 0, control)?;
        }
        unrolling.require(&[], &constraints.invariant, 1, control)?;
        let [now, next] =
            [0, 1].map(|state| cells.inputs.iter().map(|&input| unrolling.exactly(input, state)).collect());
        Ok(Solving { system, cells, sat: unrolling.sat, now, next, states_asked: 0 })
    }
}

impl Successors for Solving<'_> {
    fn of(&mut self, batch: Range<usize>, states: &mut States, control: &Control) -> Result<Vec<(u32, u32)>, Limit> {
        if self.states_asked > STATES_PER_SOLVER {
            *self = Solving::new(self.system, self.cells, control)?;
        }
        self.states_asked += batch.len();
        let mut steps = Vec::new();
        for from in batch {
            let signed = |(&variable, at): (&SatLit, _)| if bit(states.words(from), at) { variable } else { -variable };
            let assumptions = self.now.iter().zip(0..).map(signed).collect();
            let reach = |next: &[u64]| steps.push((from as u32, states.add(next, Some(from)) as u32));
            list(&mut self.sat, assumptions, &self.next, reach, control)?;
        }
        Ok(steps)
    }
}

/// Tells `found` of all the values that the variables can have under the assumptions.
fn list(
    sat: &mut Sat,
    mut assumptions: Vec<SatLit>,
    variables: &[SatLit],
    mut found: impl FnMut(&[u64]),
    control: &Control,
) -> Result<(), Limit> {
    let is_listing = sat.fresh();
    assumptions.push(is_listing);
    let (ruled_out, mut count) = ([variables, &[is_listing]].concat(), 0);
    while sat.solve(&assumptions, control)? {
        let values: Vec<_> = ruled_out.iter().map(|&variable| sat.value(variable)).collect();
        found(&packed(&values[..variables.len()]));
        sat.rule_out(&ruled_out, &values);
        count += 1;
        control.spend(variables.len() / 8 + count / CLAUSES_PER_WORK)?;
    }
    sat.add(&[-is_listing]);
    Ok(())
}
