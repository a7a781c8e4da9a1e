//! Which engines run beside the bounded search, and from when.

use std::sync::Arc;
use std::time::Duration;

use alnico_ir::{Command, Model, Sizes, Trace};

use crate::bounded::{BoundedSearch, leader};
use crate::decomposed::Cases;
use crate::prove::{Liveness, Proof, prove};
use crate::race::Race;
use crate::system::{Goal, System};
use crate::turns::Pace;
use crate::{Control, Levers, Options, knob};

/// A command that has a trace whenever the one being solved does, and suits the provers better.
pub type Abstraction = Arc<(Model, Command, Sizes)>;

pub enum Finding {
    /// A shortest one.
    Trace(Trace),
    NoneWithinBound,
    /// One proof for each case that the command was split into.
    Proved(Vec<Proof>),
}

/// Gives the race, and the control for the bounded search.
pub fn start(
    system: &Arc<System>,
    abstraction: Option<Abstraction>,
    options: &Options,
    control: &Control,
) -> (Race<Finding>, Control) {
    let is_bounded = system.goal.lengths().1.is_some();
    let (race, main_control) = Race::new(options.jobs, if is_bounded { 4 } else { 1 }, control);
    let uses = |lever| options.levers.has(lever) && (options.solver.is_none() || !is_bounded);
    let (millis, symmetry) = (|name, default| Duration::from_millis(knob(name, default) as u64), options.symmetry);
    let has_time = !matches!(system.goal, Goal::Path(_));

    let prover = |name, liveness, delay| {
        let system = Arc::clone(system);
        race.spawn(name, Pace::Time(2), delay, move |control| {
            Ok(prove(&system, symmetry, liveness, control)?.map(|proof| Finding::Proved(vec![proof])))
        });
    };
    if has_time && (uses(Levers::PROOFS) || !is_bounded) {
        prover("prover", if knob("L2S", 1) == 1 { Liveness::Loops } else { Liveness::Rounds }, millis("D1", 2));
    }
    if !is_bounded
        && matches!(system.goal, Goal::Lasso(_))
        && system.constraints.milestone.is_none()
        && uses(Levers::ROUNDS)
    {
        prover("rounds", Liveness::Rounds, millis("D4", 1000));
    }
    if let Some(abstraction) = abstraction.filter(|_| uses(Levers::PROOFS)) {
        let options = options.clone();
        race.spawn("prover", Pace::Time(4), millis("D1", 2), move |control| {
            let (model, command, sizes) = &*abstraction;
            let Ok(system) = System::translate(model, command, sizes, &options, control) else { return Ok(None) };
            Ok(prove(&Arc::new(system), symmetry, Liveness::Loops, control)?.map(|proof| Finding::Proved(vec![proof])))
        });
    }
    if has_time && uses(Levers::DECOMPOSITION) {
        let cases = Arc::new(Cases::new(Arc::clone(system), symmetry));
        for _ in 0..options.jobs.saturating_sub(2).max(1) {
            let cases = Arc::clone(&cases);
            race.spawn("cases", Pace::Time(2), millis("D2", 30), move |control| {
                Ok(cases.work(control)?.map(Finding::Proved))
            });
        }
    }
    if uses(Levers::RIVAL) && symmetry > 0 && options.shard.is_none() && !has_time {
        let (system, options) = (Arc::clone(system), Options { symmetry: 0, ..options.clone() });
        race.spawn("rival", Pace::Work(1), millis("D3", 5), move |control| {
            let trace = BoundedSearch::first(Arc::clone(&system), &options, control)?;
            Ok(Some(trace.map_or(Finding::NoneWithinBound, |trace| Finding::Trace(leader(&system, trace)))))
        });
    }
    (race, main_control)
}
