//! The runs that fit some observations, where they reach too many states to list.
//!
//! Observations are only noted down. They reach the solver when a question comes, which is when a guessed run gets stuck.

use itertools::Itertools;

use super::questions::Questions;
use super::{Runner, Snapshot};
use crate::circuit::Lit;
use crate::engines::bounded::pins;
use crate::sat::SatLit;
use crate::{Control, Limit, Pin};

/// An action that a step may take, and what is then known of its state 0 and its state 1.
pub struct Way<'a> {
    pub action: usize,
    pub pins: Vec<Pin<'a>>,
}

/// Alternatives, each a conjunction of literals with their states.
type Observation = Vec<Vec<(Lit, usize)>>;

pub struct Trail {
    questions: Questions,
    /// The steps that the solver has.
    unrolled: usize,
    pending: Vec<Observation>,
}

impl Trail {
    /// From the first states that fit the pins.
    pub fn from_start(runner: &Runner, pins: &[Pin], control: &Control) -> Result<Trail, Limit> {
        let questions = Questions::new(&runner.system, &[], 0, control)?;
        Ok(Trail::new(questions, vec![pins::cells(&runner.system, pins).collect()]))
    }

    pub fn from_states(runner: &Runner, states: &[Snapshot], control: &Control) -> Result<Trail, Limit> {
        let questions = Questions::of_any_state(&runner.system, control)?;
        Ok(Trail::new(questions, states.iter().map(|state| runner.being(state).collect()).collect()))
    }

    fn new(questions: Questions, start: Observation) -> Trail {
        let mut trail = Trail { questions, unrolled: 0, pending: Vec::new() };
        trail.observe(&[], &start);
        trail
    }

    pub fn steps(&self) -> usize {
        self.unrolled + self.pending.len()
    }

    pub fn extend(&mut self, runner: &Runner, ways: &[Way]) {
        self.pending.push(observation(runner, ways));
    }

    /// The states that it can end in, or `most` of them and one more. With `ways`, those that can go on by one.
    pub fn ends(
        &mut self,
        runner: &Runner,
        ways: Option<&[Way]>,
        most: usize,
        control: &Control,
    ) -> Result<Vec<Snapshot>, Limit> {
        for step in std::mem::take(&mut self.pending) {
            self.require_step(&[], runner, &step, control)?;
            self.unrolled += 1;
        }
        let is_asked = self.questions.unrolling.sat.fresh();
        if let Some(ways) = ways {
            self.require_step(&[-is_asked], runner, &observation(runner, ways), control)?;
        }
        let wanted = self.questions.assuming(runner.inputs.iter().map(|&input| (input, self.unrolled)));
        let ends = self.questions.list_values(&wanted, vec![is_asked], most, control)?;
        self.questions.unrolling.sat.add(&[-is_asked]);
        Ok(ends.into_iter().map(Snapshot).collect())
    }

    fn require_step(
        &mut self,
        unless: &[SatLit],
        runner: &Runner,
        step: &Observation,
        control: &Control,
    ) -> Result<(), Limit> {
        let (unrolling, constraints) = (&mut self.questions.unrolling, &runner.system.constraints);
        unrolling.require(unless, &constraints.step, self.unrolled, control)?;
        unrolling.require(unless, &constraints.invariant, self.unrolled + 1, control)?;
        self.observe(unless, step);
        Ok(())
    }

    fn observe(&mut self, unless: &[SatLit], observation: &Observation) {
        let mut some = unless.to_vec();
        for alternative in observation {
            let lits = self.questions.assuming(alternative.iter().map(|&(lit, state)| (lit, self.unrolled + state)));
            let sat = &mut self.questions.unrolling.sat;
            let is_it = *some.push_mut(sat.fresh());
            lits.into_iter().for_each(|lit| sat.add(&[-is_it, lit]));
        }
        self.questions.unrolling.sat.add(&some);
    }
}

fn observation(runner: &Runner, ways: &[Way]) -> Observation {
    let lits = |way: &Way| runner.taking(&[way.action]).chain(pins::cells(&runner.system, &way.pins)).collect_vec();
    ways.iter().map(lits).collect()
}
