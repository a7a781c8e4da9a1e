//! Which engines run beside the bounded search, and from when.

use std::sync::Arc;
use std::time::Duration;

use alnico_ir::{Command, Model, Sizes, Trace};

use crate::engines::bounded::{BoundedSearch, leader};
use crate::engines::cases::Cases;
use crate::engines::prove::{Proof, prove};
use crate::schedule::race::Race;
use crate::schedule::turns::Pace;
use crate::translate::system::{Goal, System};
use crate::{Control, Levers, Options};

/// A larger circuit is solved once only, to save memory.
const RIVAL_GATES: usize = 2_000_000;

/// A command that has a trace whenever the one being solved does, and suits the provers better.
pub type Abstraction = Arc<(Model, Command, Sizes)>;

pub enum Conclusion {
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
) -> (Race<Conclusion>, Control) {
    let (is_bounded, has_time) = (system.goal.lengths().1.is_some(), !matches!(system.goal, Goal::Path(_)));
    let (race, main_control) = Race::new(options.jobs, if is_bounded { 4 } else { 1 }, control);
    let uses = |lever| options.levers.has(lever) && (options.solver.is_none() || !is_bounded);
    let (has_head_start, symmetry) = (options.levers.has(Levers::HEAD_START), options.symmetry);
    let after = |millis| Duration::from_millis(if has_head_start { millis } else { 0 });
    let proved = |proof: Option<Proof>| proof.map(|proof| Conclusion::Proved(vec![proof]));

    if has_time && (uses(Levers::PROOFS) || !is_bounded) {
        let system = Arc::clone(system);
        race.spawn("prover", Pace::Time(2), after(1), move |control| prove(&system, symmetry, control).map(proved));
    }
    if let Some(abstraction) = abstraction.filter(|_| uses(Levers::PROOFS)) {
        let options = options.clone();
        race.spawn("prover", Pace::Time(4), after(1), move |control| {
            let (model, command, sizes) = &*abstraction;
            let Ok(system) = System::translate(model, command, sizes, &options, None, control) else { return Ok(None) };
            prove(&system, symmetry, control).map(proved)
        });
    }
    if has_time && uses(Levers::DECOMPOSITION) {
        let cases = Arc::new(Cases::new(Arc::clone(system), symmetry));
        // One core is the bounded search's, and one the undivided prover's.
        for _ in 0..options.jobs.saturating_sub(2).max(1) {
            let cases = Arc::clone(&cases);
            race.spawn("cases", Pace::Time(2), after(20), move |control| {
                Ok(cases.work(control)?.map(Conclusion::Proved))
            });
        }
    }
    let has_symmetry = symmetry > 0 && !system.layout.classes.is_empty();
    if !has_time && uses(Levers::RIVAL) && has_symmetry && options.shard.is_none() && system.circuit.len() < RIVAL_GATES
    {
        let (system, options) = (Arc::clone(system), Options { symmetry: 0, ..options.clone() });
        race.spawn("rival", Pace::Work(1), after(5), move |control| {
            let trace = BoundedSearch::first(Arc::clone(&system), &options, control)?;
            Ok(Some(trace.map_or(Conclusion::NoneWithinBound, |trace| Conclusion::Trace(leader(&system, trace)))))
        });
    }
    if !has_head_start {
        race.let_others_go_first(&main_control);
    }
    (race, main_control)
}
