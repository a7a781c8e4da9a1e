//! Which engines run beside the bounded search, from when, and with what share of a core.

use std::sync::Arc;
use std::time::Duration;

use super::bounded::Bounded;
use super::cases::Cases;
use super::engine::{Conclusion, Engine};
use super::explicit::Explicit;
use super::provers::{Abstraction, OnAbstraction, Prover};
use crate::schedule::agenda::Start;
use crate::schedule::pool::{Pool, Seat};
use crate::schedule::race::{Entrant, Race, Rules};
use crate::translate::system::{Goal, System};
use crate::{Control, Levers, Limit, Options};

/// A larger circuit is solved once only, to save memory.
const RIVAL_GATES: usize = 2_000_000;

/// The conclusion of whichever engine is quickest. `bounded` can go on from it to further traces.
pub fn settle(
    bounded: &mut Bounded,
    system: &Arc<System>,
    abstraction: Option<&Arc<Abstraction>>,
    options: &Options,
    control: &Control,
) -> Result<Conclusion, Limit> {
    if let Some(work) = control.work_left() {
        return within_budget(bounded, system, options, work, control);
    }
    let mut run = |seat: &Seat| {
        let rules = Rules {
            // Without a bound the search can only find a trace, and most are short.
            lead_weight: if is_bounded(system) { 4 } else { 1 },
            has_head_start: options.levers.has(Levers::HEAD_START),
            counts_work: options.solver.is_none(),
        };
        race(bounded, entrants(system, abstraction, options, seat.cores()), rules, seat, control)
    };
    match control.seat() {
        Some(seat) => run(seat),
        None => Pool::new(options.jobs).with_core(run),
    }
}

fn entrants(
    system: &Arc<System>,
    abstraction: Option<&Arc<Abstraction>>,
    options: &Options,
    cores: usize,
) -> Vec<Entrant<Conclusion>> {
    let uses = |lever| options.levers.has(lever) && (options.solver.is_none() || !is_bounded(system));
    let after = |millis| Start::After(Duration::from_millis(millis));
    let symmetry = options.symmetry;
    let mut entrants = Vec::new();
    if has_time(system) && (uses(Levers::PROOFS) || !is_bounded(system)) {
        entrants.push(entrant("prover", 2, after(1), Prover::new(system, options)));
    }
    if let Some(abstraction) = abstraction.filter(|_| uses(Levers::PROOFS)) {
        let engine = |system: &_, options: &_| Some(Prover::new(system, options));
        let prover = OnAbstraction { abstraction: Arc::clone(abstraction), options: options.clone(), engine };
        entrants.push(entrant("prover", 4, after(1), prover));
    }
    if let Some(abstraction) = abstraction.filter(|_| uses(Levers::EXPLICIT)) {
        let engine = Explicit::proving;
        let explicit = OnAbstraction { abstraction: Arc::clone(abstraction), options: options.clone(), engine };
        entrants.push(entrant("explicit", 1, after(200), explicit));
    }
    if let Some(explicit) = Explicit::new(system, options).filter(|_| uses(Levers::EXPLICIT)) {
        entrants.push(entrant("explicit", 1, after(200), explicit));
    }
    if has_time(system) && uses(Levers::DECOMPOSITION) {
        let cases = Arc::new(Cases::new(Arc::clone(system), symmetry));
        entrants.push(entrant("cases", 2, after(20), Arc::clone(&cases)));
        // Four cores are for the bounded search, the prover, the explicit search and the first thread of cases.
        for _ in 4..cores {
            entrants.push(entrant("cases", 2, Start::OnIdleCore(Duration::from_millis(20)), Arc::clone(&cases)));
        }
    }
    let has_symmetry = symmetry > 0 && !system.layout.classes.is_empty();
    let can_be_doubled = options.shard.is_none() && system.circuit.len() < RIVAL_GATES;
    if !has_time(system) && uses(Levers::RIVAL) && has_symmetry && can_be_doubled {
        let rival = Bounded::new(Arc::clone(system), Options { symmetry: 0, ..options.clone() });
        entrants.push(entrant("rival", 1, after(5), rival));
    }
    entrants
}

fn entrant(name: &'static str, weight: u32, start: Start, mut engine: impl Engine + 'static) -> Entrant<Conclusion> {
    Entrant { name, weight, start, run: Box::new(move |control| engine.run(control)) }
}

fn race(
    bounded: &mut Bounded,
    entrants: Vec<Entrant<Conclusion>>,
    rules: Rules,
    seat: &Seat,
    control: &Control,
) -> Result<Conclusion, Limit> {
    let race = Race::start(entrants, rules, seat, control);
    let limit = match conclude(bounded, race.lead()) {
        Ok(conclusion) => return Ok(conclusion),
        Err(limit) => limit,
    };
    match race.winner().ok_or(limit)? {
        Conclusion::Trace(found) => Ok(Conclusion::Trace(bounded.adopt(found))),
        conclusion => Ok(conclusion),
    }
}

/// One thread gives each engine a share of the work, so every run ends alike on any number of cores.
fn within_budget(
    bounded: &mut Bounded,
    system: &Arc<System>,
    options: &Options,
    work: u64,
    control: &Control,
) -> Result<Conclusion, Limit> {
    if has_time(system) {
        let mut prover = Prover::new(system, options);
        let mut explicit = Explicit::new(system, options).filter(|_| options.levers.has(Levers::EXPLICIT));
        let first_share = work / if is_bounded(system) { 8 } else { 256 };
        let mut shares: Vec<(&mut dyn Engine, u64)> = vec![(bounded, first_share), (&mut prover, work / 2)];
        shares.extend(explicit.as_mut().map(|explicit| (explicit as &mut dyn Engine, work / 8)));
        for (engine, share) in shares {
            match engine.run(&control.with_budget(share)) {
                Ok(Some(conclusion)) => return Ok(conclusion),
                Ok(None) | Err(Limit::Work) => {}
                Err(limit) => return Err(limit),
            }
        }
    }
    conclude(bounded, control)
}

fn conclude(bounded: &mut Bounded, control: &Control) -> Result<Conclusion, Limit> {
    Ok(bounded.run(control)?.expect("the bounded search never leaves a command to others"))
}

fn is_bounded(system: &System) -> bool {
    system.goal.lengths().1.is_some()
}

fn has_time(system: &System) -> bool {
    !matches!(system.goal, Goal::Path(_))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::Move;
    use crate::samples::shift_register;

    #[test]
    fn the_search_goes_on_from_the_trace_of_another_engine() {
        let (system, control) = (Arc::new(shift_register(true)), Control::default());
        let [mut bounded, other] = [(); 2].map(|()| Bounded::new(Arc::clone(&system), Options::default()));
        let entrants = vec![entrant("other", 1, Start::After(Duration::ZERO), other)];
        let rules = Rules { lead_weight: 1, has_head_start: false, counts_work: true };
        let conclusion = Pool::new(1).with_core(|seat| race(&mut bounded, entrants, rules, seat, &control));
        let Ok(Conclusion::Trace(first)) = conclusion else { panic!("the last latch can be set") };
        assert!(bounded.sat().is_none(), "the other engine won");

        let further = std::iter::from_fn(|| bounded.find(Move::Next, Some(3), &control).unwrap());
        let traces: Vec<_> = further.chain([first]).map(|found| format!("{:?}", found.trace.states)).collect();
        assert_eq!(traces.len(), 4, "one for each configuration");
        assert!(traces.iter().all_unique());
    }
}
