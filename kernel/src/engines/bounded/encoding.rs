//! Traces of any length in one incremental solver.
//!
//! A lasso of `k` states has a state `k` that equals the head of its loop, by way of one copy of the latches. That
//! keeps the encoding linear, and independent of `k` but for a few clauses. Past operators get a copy of their
//! latches for each lap (Biere, Heljanko, Junttila, Latvala and Schuppan, LMCS 2006).

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::circuit::Lit;
use crate::sat::symmetry::SymmetryBreaker;
use crate::sat::unrolling::{Moment, Unrolling};
use crate::sat::{Sat, SatLit, Tuning};
use crate::translate::system::{Goal, System};
use crate::{Control, Limit};

pub struct Encoding {
    pub unrolling: Unrolling,
    symmetry: SymmetryBreaker,
    /// The states that have their invariants. Each but the last has a step to the next.
    states: usize,
    /// For a finite run, which may end anywhere: the literal under which each state is entered.
    entered: Vec<SatLit>,
    /// For each latch and lap, its value at the head of the loop.
    loop_head: Vec<Vec<SatLit>>,
    loop_states: Vec<LoopState>,
    ends: FxHashMap<usize, SatLit>,
}

struct LoopState {
    is_head: SatLit,
    in_loop: SatLit,
    /// For each fairness constraint, that it is met in the loop by now.
    met: Vec<SatLit>,
}

impl Encoding {
    pub fn new(system: Arc<System>, sat: Sat, symmetry: u32, control: &Control) -> Result<Encoding, Limit> {
        let mut unrolling = Unrolling::new(Arc::clone(&system), sat);
        let constraints = &system.constraints;
        for lits in [&constraints.frozen, &constraints.initial, &constraints.invariant] {
            unrolling.require(&[], lits, 0, control)?;
        }
        let mut symmetry = SymmetryBreaker::new(&mut unrolling, symmetry);
        symmetry.extend(&mut unrolling, 0);
        let entered = vec![Sat::TRUE];
        Ok(Encoding {
            unrolling,
            symmetry,
            states: 1,
            entered,
            loop_head: Vec::new(),
            loop_states: Vec::new(),
            ends: FxHashMap::default(),
        })
    }

    /// Gives the literal to assume for a path of this many states.
    pub fn path(&mut self, states: usize, control: &Control) -> Result<SatLit, Limit> {
        let system = Arc::clone(&self.unrolling.system);
        while self.states < states {
            // Every lasso goes on for ever, so only a finite run needs its later steps to be optional.
            let mut unless = Vec::new();
            let mut entered = Sat::TRUE;
            if let Goal::Reach(..) = system.goal {
                entered = self.unrolling.sat.fresh();
                self.unrolling.sat.add(&[-entered, self.entered[self.states - 1]]);
                unless.push(-entered);
            }
            self.unrolling.require(&unless, &system.constraints.step, self.states - 1, control)?;
            self.unrolling.require(&unless, &system.constraints.invariant, self.states, control)?;
            self.symmetry.extend(&mut self.unrolling, self.states);
            self.entered.push(entered);
            self.states += 1;
        }
        Ok(self.entered[states - 1])
    }

    /// Gives the literal to assume for a trace of exactly this many states that meets the goal.
    pub fn trace(&mut self, states: usize, control: &Control) -> Result<SatLit, Limit> {
        if let Some(&known) = self.ends.get(&states) {
            return Ok(known);
        }
        let end = match self.unrolling.system.goal {
            Goal::Path(_) => self.path(states, control)?,
            Goal::Reach(goal, _) => {
                let entered = self.path(states, control)?;
                let reached = self.unrolling.implying(goal, states - 1);
                let end = self.unrolling.sat.fresh();
                self.unrolling.sat.add(&[-end, entered]);
                self.unrolling.sat.add(&[-end, reached]);
                end
            }
            Goal::Lasso(_) => self.lasso(states, control)?,
        };
        self.ends.insert(states, end);
        Ok(end)
    }

    /// In a lasso: that the last state steps to `state`.
    pub fn loops_to(&self, state: usize) -> SatLit {
        self.loop_states[state].is_head
    }

    fn lasso(&mut self, states: usize, control: &Control) -> Result<SatLit, Limit> {
        let system = Arc::clone(&self.unrolling.system);
        self.path(states + 1, control)?;
        if self.loop_states.is_empty() {
            let copies = |&latch: &Lit| (0..=system.last_lap(latch)).map(|_| self.unrolling.sat.fresh()).collect();
            self.loop_head = system.latches.iter().map(copies).collect();
        }
        while self.loop_states.len() < states {
            self.add_loop_state(&system, control)?;
        }
        let (end, last) = (self.unrolling.sat.fresh(), &self.loop_states[states - 1]);
        for &lit in last.met.iter().chain([&last.in_loop]) {
            self.unrolling.sat.add(&[-end, lit]);
        }
        for (&latch, head) in system.latches.iter().zip(&self.loop_head) {
            for lap in 0..head.len() {
                let value = self.unrolling.exactly(latch, Moment { state: states, lap });
                equate(&mut self.unrolling.sat, end, value, head[(lap + 1).min(head.len() - 1)]);
            }
        }
        Ok(end)
    }

    fn add_loop_state(&mut self, system: &System, control: &Control) -> Result<(), Limit> {
        let (state, unrolling) = (self.loop_states.len(), &mut self.unrolling);
        let previous = self.loop_states.last();
        let (is_head, in_loop) = (unrolling.sat.fresh(), unrolling.sat.fresh());
        let was_in_loop = previous.map_or(-Sat::TRUE, |previous| previous.in_loop);
        for clause in [
            &[-in_loop, was_in_loop, is_head][..],
            &[-is_head, in_loop],
            &[-was_in_loop, in_loop],
            &[-is_head, -was_in_loop],
        ] {
            unrolling.sat.add(clause);
        }
        for (&latch, head) in system.latches.iter().zip(&self.loop_head) {
            // The first lap enters the loop from the stem, and is never returned to unless it is also the last.
            for (lap, &copy) in head.iter().enumerate().skip((head.len() > 1).into()) {
                let value = unrolling.exactly(latch, Moment { state, lap });
                equate(&mut unrolling.sat, is_head, value, copy);
            }
        }
        for &constraint in &system.constraints.step {
            for lap in 1..=system.last_lap(constraint) {
                unrolling.require(&[-in_loop], &[constraint], Moment { state, lap }, control)?;
            }
        }
        let for_good = Moment { state, lap: usize::MAX };
        unrolling.require(&[-in_loop], &system.constraints.persistent, for_good, control)?;
        let mut met = Vec::new();
        for (position, &fair) in system.constraints.fair.iter().enumerate() {
            let (by_now, before) =
                (unrolling.sat.fresh(), previous.map_or(-Sat::TRUE, |previous| previous.met[position]));
            unrolling.sat.add(&[-by_now, in_loop]);
            unrolling.require(&[-by_now, before], &[fair], for_good, control)?;
            met.push(by_now);
        }
        self.loop_states.push(LoopState { is_head, in_loop, met });
        Ok(())
    }
}

/// A fresh solver for the first states, and its variables for these inputs.
pub fn first_states(
    system: &Arc<System>,
    symmetry: u32,
    inputs: &[Lit],
    control: &Control,
) -> Result<(Sat, Vec<SatLit>), Limit> {
    let mut unrolling = Encoding::new(Arc::clone(system), Sat::new(Tuning::Queries), symmetry, control)?.unrolling;
    let variables = inputs.iter().map(|&input| unrolling.implying(input, 0)).collect();
    Ok((unrolling.sat, variables))
}

pub fn equate(sat: &mut Sat, condition: SatLit, a: SatLit, b: SatLit) {
    sat.add(&[-condition, -a, b]);
    sat.add(&[-condition, a, -b]);
}
