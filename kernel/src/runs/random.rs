//! Seeded random runs.

use fastrand::Rng;
use itertools::Itertools;

use super::{Arrival, Run, Runner, Snapshot};
use crate::engines::explicit::compiled::Compiled;
use crate::engines::explicit::program::LANES;
use crate::engines::explicit::states::States;
use crate::engines::explicit::walks::{Walk, Walks};
use crate::{Control, Limit};

/// The runs start from at most this many different states, and from fewer once this many draws in a row are not new.
const MOST_FIRST_STATES: usize = 1000;
const MOST_REPEATS: usize = 30;

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub runs: usize,
    /// The most that a run takes.
    pub steps: usize,
    pub seed: u64,
    /// How many of the runs to hand out, from the first.
    pub kept: usize,
}

/// What some runs came to. It stays true if they are cut short.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub runs: usize,
    /// For each action, how often it was taken.
    pub taken: Vec<usize>,
}

/// Hears of each run that is kept.
type Keeper<'a> = dyn FnMut(&Runner, &Run) + 'a;

impl Runner {
    /// Hands each run that is kept to `keep`. It ends early if `arrive` wants no more.
    pub fn sample(
        &mut self,
        sampling: Sampling,
        tally: &mut Tally,
        keep: &mut Keeper,
        arrive: &mut Arrival,
        control: &Control,
    ) -> Result<(), Limit> {
        let (mut rng, mut initial, mut repeats) = (Rng::with_seed(sampling.seed), States::new(self.inputs.len()), 0);
        tally.taken = vec![0; self.switches.len()];
        while initial.len() < MOST_FIRST_STATES.min(sampling.runs) && repeats < MOST_REPEATS {
            let Some(state) = self.first.sample(Vec::new(), &mut rng, control)? else { return Ok(()) };
            let known = initial.len();
            repeats = if initial.add(&state.0, None) < known { repeats + 1 } else { 0 };
        }
        if let Some((mut compiled, labels)) = self.compiled(control)? {
            compiled.initial = initial;
            return self.walk((&compiled, &labels), sampling, tally, (keep, arrive), control);
        }
        while tally.runs < sampling.runs {
            let first = Snapshot(initial.words(rng.usize(..initial.len())).to_vec());
            let (run, has_arrived) = self.solve_run(first, sampling.steps, &mut rng, control)?;
            tally.runs += 1;
            for &action in &run.actions {
                tally.taken[action] += 1;
            }
            if has_arrived && arrive(self, &run) {
                break;
            }
            if tally.runs <= sampling.kept {
                keep(self, &run);
            }
        }
        Ok(())
    }

    /// Also says whether the run ends because it meets the goal.
    fn solve_run(
        &mut self,
        first: Snapshot,
        steps: usize,
        rng: &mut Rng,
        control: &Control,
    ) -> Result<(Run, bool), Limit> {
        let (mut run, mut order) =
            (Run { states: vec![first], actions: Vec::new() }, (0..self.switches.len()).collect_vec());
        loop {
            let (last, length) = (run.states[run.actions.len()].clone(), run.states.len());
            if self.meets_goal(&last, control)? {
                return Ok((run, true));
            }
            rng.shuffle(&mut order);
            for &action in order.iter().filter(|_| length <= steps) {
                let assumptions = self.leaving(&last, &[action]);
                if let Some(next) = self.step.sample(assumptions, rng, control)? {
                    run.states.push(next);
                    run.actions.push(action);
                    break;
                }
            }
            if run.states.len() == length {
                return Ok((run, false));
            }
        }
    }

    fn walk(
        &self,
        (compiled, labels): (&Compiled, &[usize]),
        sampling: Sampling,
        tally: &mut Tally,
        (keep, arrive): (&mut Keeper, &mut Arrival),
        control: &Control,
    ) -> Result<(), Limit> {
        let Compiled { goal, step, initial, .. } = compiled;
        let walks = Walks::new(goal, step, initial.clone(), &compiled.relations(&self.system), None);
        let (mut walks, mut machine) = (walks.faithful(labels.to_vec(), sampling.seed), compiled.machine());
        let run = |walk: Walk| Run {
            states: walk.states.into_iter().map(Snapshot).collect(),
            actions: walk.actions.iter().map(|&action| labels[action]).collect(),
        };
        while tally.runs < sampling.runs {
            let count = LANES.min(sampling.runs - tally.runs);
            let kept = count.min(sampling.kept.saturating_sub(tally.runs));
            let record = walks.batch(&mut machine, count, sampling.steps, control)?;
            tally.runs += count;
            for &(action, lanes) in record.taken.iter().flatten() {
                tally.taken[labels[action]] += lanes.count_ones() as usize;
            }
            if walks.arrival(&record, &mut machine, control)?.is_some_and(|walk| arrive(self, &run(walk))) {
                break;
            }
            for lane in 0..kept {
                keep(self, &run(record.walk(lane)));
            }
            control.report(|progress| progress.walks = tally.runs);
            control.check()?;
        }
        Ok(())
    }
}
