//! Questions of the form "can this bad step happen?", whose answer "no" rules out every trace of a system.

use std::sync::Arc;

use crate::circuit::{Gate, Lit};
use crate::sat::Sat;
use crate::sat::symmetry::SymmetryBreaker;
use crate::sat::unrolling::Unrolling;
use crate::translate::system::{Goal, System};
use crate::{Control, Limit};

/// Only `system`'s frozen, initial, invariant and step constraints count, and every state must have a step.
#[derive(Clone)]
pub struct Safety {
    pub system: Arc<System>,
    /// Of a step.
    pub bad: Lit,
    /// The effort spent on breaking the symmetry of the frozen inputs.
    pub symmetry: u32,
}

impl Safety {
    /// The end of a finite run, or the milestone that every fair path passes. Reaching a milestone does not make
    /// a trace: the path may lead nowhere, or not be fair.
    pub fn direct(system: &System, symmetry: u32) -> Option<Safety> {
        match system.goal {
            Goal::Reach(end, _) => {
                let mut system = system.clone();
                for step in &mut system.constraints.step {
                    *step = system.circuit.or(end, *step);
                }
                Some(Safety::of(system, end, symmetry))
            }
            _ => system.constraints.milestone.map(|milestone| Safety::of(system.clone(), milestone.reached, symmetry)),
        }
    }

    /// That a path comes back to a state, having met every fairness constraint since it left (Biere, Artho and
    /// Schuppan, FMICS 2002). This happens exactly when there is a fair lasso.
    pub fn fair_loop(system: &System, symmetry: u32) -> Safety {
        let mut monitor = Monitor { system: system.clone() };
        let (saves, has_saved) = (monitor.system.circuit.input(true), monitor.latch());
        let in_loop = monitor.system.circuit.or(has_saved, saves);
        monitor.update(has_saved, in_loop);
        let mut closes = monitor.fairness_since(in_loop);
        closes.push(in_loop);
        for &latch in &system.latches {
            let copy = monitor.latch();
            let saved = monitor.system.circuit.ite(has_saved, copy, latch);
            let kept = monitor.system.circuit.and(in_loop, saved);
            monitor.update(copy, kept);
            let next = monitor.system.circuit.next(latch);
            closes.push(monitor.system.circuit.iff(saved, next));
        }
        let bad = monitor.system.circuit.all(closes);
        Safety::of(monitor.system, bad, symmetry)
    }

    fn of(mut system: System, bad: Lit, symmetry: u32) -> Safety {
        system.ask_only_for(bad);
        Safety { system: Arc::new(system), bad, symmetry }
    }

    /// The inputs that a state is made of: the latches, the frozen inputs that a step reads, and whatever the
    /// initial condition ties to those.
    pub fn state_inputs(&self) -> Vec<Lit> {
        let (circuit, constraints) = (&self.system.circuit, &self.system.constraints);
        let is_read = circuit.cone(
            [&constraints.initial, &constraints.invariant, &constraints.step]
                .into_iter()
                .flatten()
                .copied()
                .chain([self.bad]),
        );
        let is_initialised = circuit.cone(constraints.initial.iter().copied());
        let inputs =
            (0..circuit.len()).map(Lit::of_gate).filter(|&lit| circuit.gate(lit) == Gate::Input && is_read[lit.gate()]);
        inputs
            .filter(|input| {
                circuit.is_frozen(*input)
                    || is_initialised[input.gate()]
                    || self.system.latches.binary_search(input).is_ok()
            })
            .collect()
    }

    /// Any path of this many steps, from any state.
    pub fn paths(&self, steps: usize, sat: Sat, control: &Control) -> Result<Unrolling, Limit> {
        let mut unrolling = Unrolling::new(Arc::clone(&self.system), sat);
        unrolling.require(&[], &self.system.constraints.frozen, 0, control)?;
        unrolling.require(&[], &self.system.constraints.invariant, 0, control)?;
        SymmetryBreaker::new(&mut unrolling, self.symmetry);
        for state in 0..steps {
            self.add_step(&mut unrolling, state, control)?;
        }
        Ok(unrolling)
    }

    pub fn add_step(&self, unrolling: &mut Unrolling, from: usize, control: &Control) -> Result<(), Limit> {
        unrolling.require(&[], &self.system.constraints.step, from, control)?;
        unrolling.require(&[], &self.system.constraints.invariant, from + 1, control)
    }

    pub fn initial_states(&self, sat: Sat, control: &Control) -> Result<Unrolling, Limit> {
        let mut unrolling = self.paths(0, sat, control)?;
        unrolling.require(&[], &self.system.constraints.initial, 0, control)?;
        Ok(unrolling)
    }
}

/// Adds latches that watch a system without changing what it does.
struct Monitor {
    system: System,
}

impl Monitor {
    /// It starts false.
    fn latch(&mut self) -> Lit {
        let latch = self.system.circuit.input(true);
        self.system.constraints.initial.push(!latch);
        latch
    }

    fn update(&mut self, latch: Lit, value: Lit) {
        let next = self.system.circuit.next(latch);
        self.system.constraints.step.push(self.system.circuit.iff(next, value));
    }

    /// Requires the persistent constraints while `watching`. Gives, for each fairness constraint, that it has been
    /// met while watching.
    fn fairness_since(&mut self, watching: Lit) -> Vec<Lit> {
        for persistent in self.system.constraints.persistent.clone() {
            self.system.constraints.step.push(self.system.circuit.implies(watching, persistent));
        }
        let fair = self.system.constraints.fair.clone();
        let track = |fair: Lit| {
            let was_met = self.latch();
            let is_met = self.system.circuit.and(watching, fair);
            let met = self.system.circuit.or(was_met, is_met);
            self.update(was_met, met);
            met
        };
        fair.into_iter().map(track).collect()
    }
}
