//! A solver for the first state of a system, or for one step from any state.

use std::sync::Arc;

use fastrand::Rng;

use super::Snapshot;
use crate::circuit::Lit;
use crate::engines::explicit::states::{State, packed};
use crate::sat::unrolling::Unrolling;
use crate::sat::{Sat, SatLit, Tuning};
use crate::translate::system::System;
use crate::{Control, Limit};

/// Each state that is listed leaves a clause behind, so the solver is replaced after this many.
const STATES_PER_SOLVER: usize = 2000;

pub struct Questions {
    pub unrolling: Unrolling,
    /// Asks that there be the state that is wanted. A last state may have no successor.
    pub is_reached: SatLit,
    /// Its variables.
    wanted: Vec<SatLit>,
    listed: usize,
}

impl Questions {
    /// It wants nothing yet.
    pub fn of_any_state(system: &Arc<System>, control: &Control) -> Result<Questions, Limit> {
        let mut unrolling = Unrolling::new(Arc::clone(system), Sat::new(Tuning::Queries));
        unrolling.require(&[], &system.constraints.frozen, 0, control)?;
        unrolling.require(&[], &system.constraints.invariant, 0, control)?;
        Ok(Questions { is_reached: unrolling.sat.fresh(), unrolling, wanted: Vec::new(), listed: 0 })
    }

    /// Of the first state if `state` is 0, and of a successor if it is 1.
    pub fn new(system: &Arc<System>, inputs: &[Lit], state: usize, control: &Control) -> Result<Questions, Limit> {
        let (mut questions, constraints) = (Questions::of_any_state(system, control)?, &system.constraints);
        let (unrolling, unless) = (&mut questions.unrolling, [-questions.is_reached]);
        if state == 0 {
            unrolling.require(&[], &constraints.initial, 0, control)?;
        } else {
            unrolling.require(&unless, &constraints.step, 0, control)?;
            unrolling.require(&unless, &constraints.invariant, 1, control)?;
        }
        questions.wanted = inputs.iter().map(|&input| unrolling.implying(input, state)).collect();
        Ok(questions)
    }

    pub fn renew(&mut self, inputs: &[Lit], state: usize, control: &Control) -> Result<(), Limit> {
        if self.listed > STATES_PER_SOLVER {
            *self = Questions::new(&Arc::clone(&self.unrolling.system), inputs, state, control)?;
        }
        Ok(())
    }

    /// Each literal comes with its state.
    pub fn assuming(&mut self, lits: impl Iterator<Item = (Lit, usize)>) -> Vec<SatLit> {
        lits.map(|(lit, state)| self.unrolling.implying(lit, state)).collect()
    }

    /// All the wanted states, or `most` of them and one more.
    pub fn list(&mut self, assumptions: Vec<SatLit>, most: usize, control: &Control) -> Result<Vec<Snapshot>, Limit> {
        Ok(self.list_values(&self.wanted.clone(), assumptions, most, control)?.into_iter().map(Snapshot).collect())
    }

    /// The same for the values of any variables.
    pub fn list_values(
        &mut self,
        variables: &[SatLit],
        mut assumptions: Vec<SatLit>,
        most: usize,
        control: &Control,
    ) -> Result<Vec<State>, Limit> {
        let (sat, mut found, mut guard) = (&mut self.unrolling.sat, Vec::new(), None);
        assumptions.push(self.is_reached);
        while sat.solve(&assumptions, control)? {
            let values: Vec<_> = variables.iter().map(|&variable| sat.value(variable)).collect();
            found.push(packed(&values));
            if found.len() > most {
                break;
            }
            let guard = *guard.get_or_insert_with(|| *assumptions.push_mut(sat.fresh()));
            sat.rule_out(&[variables, &[guard]].concat(), &[&values[..], &[true]].concat());
            self.listed += 1;
        }
        if let Some(guard) = guard {
            sat.add(&[-guard]);
        }
        Ok(found)
    }

    /// One of the wanted states: each bit gets a random value, unless that takes part in a conflict.
    pub fn sample(
        &mut self,
        mut assumptions: Vec<SatLit>,
        rng: &mut Rng,
        control: &Control,
    ) -> Result<Option<Snapshot>, Limit> {
        let sat = &mut self.unrolling.sat;
        assumptions.push(self.is_reached);
        let mut wishes: Vec<_> = self.wanted.iter().map(|&bit| if rng.bool() { bit } else { -bit }).collect();
        rng.shuffle(&mut wishes);
        while let Some(core) = sat.refute(&[&assumptions[..], &wishes].concat(), None, control)? {
            let Some(last) = core.last().and_then(|last| last.checked_sub(assumptions.len())) else { return Ok(None) };
            wishes.remove(last);
        }
        Ok(Some(Snapshot(packed(&self.wanted.iter().map(|&bit| sat.value(bit)).collect::<Vec<_>>()))))
    }
}
