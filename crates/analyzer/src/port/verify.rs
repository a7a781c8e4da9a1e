//! Solves a command and its port, and has each retrace what the other found.

use std::cell::LazyCell;

use alnico_kernel::{Control, Move, Options};

use super::Port;
use super::pairs::Pairing;
use crate::{Answer, Fault, Finding, Instance, Problem, Settings, Solver, Spec, Verdict, with_large_stack};

/// How a command and its port came out.
pub struct Comparison {
    /// Of the original.
    pub original: Answer,
    /// Of the port.
    pub ported: Answer,
    /// The original's trace in the port, and the port's trace in the original. `None` where there is no trace.
    pub replays: [Option<Replay>; 2],
}

/// Whether a trace of one version is a trace of the other, with the same values and the same outcome.
#[derive(Clone, Debug)]
pub enum Replay {
    /// It is.
    Passed,
    /// It is not.
    Failed,
    /// That could not be found out.
    Undecided(Fault),
}

impl Comparison {
    /// `None` if a time-out or an error leaves it open.
    pub fn agrees(&self) -> Option<bool> {
        let verdicts = [self.original.verdict, self.ported.verdict];
        let replays = || self.replays.iter().flatten();
        let differs = verdicts.contains(&Verdict::Sat) && verdicts.contains(&Verdict::Unsat);
        if differs || replays().any(|replay| matches!(replay, Replay::Failed)) {
            return Some(false);
        }
        let is_decided = verdicts.iter().all(|verdict| verdict.is_decided());
        (is_decided && replays().all(|replay| matches!(replay, Replay::Passed))).then_some(true)
    }
}

impl Port {
    /// Compares the port's command at `index` with the one that it comes from. Each search gets the time-out anew.
    pub fn verify(&self, original: &Spec, index: usize, settings: &Settings, control: &Control) -> Comparison {
        let limited = || control.child(settings.timeout);
        let sides = [(original, self.origins[index]), (&self.spec, index)];
        let [(first, ours), (second, theirs)] =
            sides.map(|(spec, index)| solve(spec, index, &settings.options, &limited()));
        let pairing = LazyCell::new(|| Pairing::new(self, sides));
        let replays = [(0, ours), (1, theirs)].map(|(side, instance)| {
            let instance = instance?;
            let replay =
                || pairing.as_ref().map_err(Fault::clone)?.replay(side, &instance, &settings.options, &limited());
            Some(match with_large_stack(replay) {
                Ok(true) => Replay::Passed,
                Ok(false) => Replay::Failed,
                Err(fault) => Replay::Undecided(fault),
            })
        });
        Comparison { original: first, ported: second, replays }
    }
}

fn solve(spec: &Spec, index: usize, options: &Options, control: &Control) -> (Answer, Option<Instance>) {
    let (mut answer, started) = (Answer::pending(spec.commands()[index].clone()), std::time::Instant::now());
    let problem = match spec.frontend.ported_default() {
        Some(lowered) => Problem::new(answer.heading.clone(), lowered, options),
        None => spec.problem(index, options),
    };
    let found = problem.and_then(|problem| {
        let mut solver = Solver::new(problem, options.clone());
        let finding = solver.find(Move::Next, control)?;
        answer.record(&finding, &solver);
        Ok(if let Finding::Instance(instance) = finding { Some(instance) } else { None })
    });
    answer.elapsed = started.elapsed();
    let instance = found.map_err(|fault| answer.fail(fault)).ok().flatten();
    (answer, instance)
}
