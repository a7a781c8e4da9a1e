//! Which engines run beside the bounded search, from when, and with what share of a core.

use std::sync::Arc;
use std::time::Duration;

use super::bounded::{Bounded, Follower};
use super::cases::Cases;
use super::engine::{Conclusion, Engine};
use super::explicit::Explicit;
use super::linear::{Counting, Method};
use super::partners::{Cubes, Renamer, Rival, Sliced};
use super::provers::{Abstraction, OnAbstraction, Prover};
use crate::sat::Board;
use crate::schedule::agenda::Start;
use crate::schedule::pool::{Pool, Seat};
use crate::schedule::race::{Entrant, Race, Rules};
use crate::schedule::turn::Share;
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
            lead: Share { weight: if is_bounded(system) { 4 } else { 2 }, keeps_core: is_bounded(system) },
            has_head_start: options.levers.has(Levers::HEAD_START),
            counts_work: options.solver.is_none(),
        };
        let lineup = Lineup { system, options, cores: seat.cores(), entrants: Vec::new() };
        let board = Arc::new(Board::new(rules.has_head_start));
        let entrants = lineup.entrants(bounded, abstraction, &board);
        let conclusion = race(bounded, entrants, rules, seat, control);
        board.close();
        conclusion
    };
    match control.seat() {
        Some(seat) => run(seat),
        None => Pool::new(options.jobs).with_core(run),
    }
}

struct Lineup<'a> {
    system: &'a Arc<System>,
    options: &'a Options,
    cores: usize,
    entrants: Vec<Entrant<Conclusion>>,
}

impl Lineup<'_> {
    fn entrants(
        mut self,
        bounded: &mut Bounded,
        abstraction: Option<&Arc<Abstraction>>,
        board: &Arc<Board>,
    ) -> Vec<Entrant<Conclusion>> {
        let follower = Follower::new(self.system, self.options, bounded.floor());
        if has_time(self.system) {
            self.add_for_time(follower);
        } else {
            self.add_for_fixed_length(follower);
        }
        if let Some(abstraction) = abstraction {
            self.add_on(abstraction);
        }
        // Without a bound the search refutes nothing, and the provers have better use for the cores.
        if self.uses(Levers::CUBES) && is_bounded(self.system) && self.can_be_doubled() && self.cores > 1 {
            bounded.post_on(board);
            // A proof, where there is one, tends to come early and to beat any number of solvers.
            let start = Duration::from_millis(if has_time(self.system) || abstraction.is_some() { 400 } else { 20 });
            self.add("cubes", 3, Start::Helping(start), Cubes(Arc::clone(board)));
            for _ in (2..self.cores).filter(|_| self.options.levers.has(Levers::HEAD_START)) {
                self.add("cubes", 1, on_idle_core(100), Cubes(Arc::clone(board)));
            }
        }
        self.entrants
    }

    fn add_for_time(&mut self, follower: Option<Follower>) {
        let Lineup { system, options, .. } = *self;
        if self.uses(Levers::PROOFS) || !is_bounded(system) {
            self.add(
                "prover",
                if is_bounded(system) { 3 } else { 6 },
                after(1),
                Prover::new(system, options, follower.clone()),
            );
        }
        if self.uses(Levers::EXPLICIT) {
            self.add("explicit", 2, after(150), Explicit::new(system, options, follower));
        }
        if self.uses(Levers::RIVAL | Levers::INFLUENCE) && is_bounded(system) && self.can_be_doubled() {
            self.add("slice", 3, after(10), Sliced { system: Arc::clone(system), options: options.clone() });
        }
        if self.uses(Levers::DECOMPOSITION) {
            let cases = Arc::new(Cases::new(Arc::clone(system), options.symmetry));
            self.add("cases", 3, after(20), Arc::clone(&cases));
            // Four cores are for the bounded search, the prover, the explicit search and the first thread of cases.
            for _ in 4..self.cores {
                self.add("cases", 2, on_idle_core(20), Arc::clone(&cases));
            }
        }
    }

    fn add_for_fixed_length(&mut self, follower: Option<Follower>) {
        let Lineup { system, options, .. } = *self;
        let has_symmetry = options.symmetry > 0 && !system.layout.classes.is_empty();
        if self.uses(Levers::RIVAL) && has_symmetry && self.can_be_doubled() {
            let rival = Rival(Bounded::new(Arc::clone(system), Options { symmetry: 0, ..options.clone() }));
            self.add("rival", 1, after(5), rival);
        }
        if self.uses(Levers::GIVEN_SYMMETRY) && system.layout.given.is_some() && self.can_be_doubled() {
            self.add("renamer", 2, after(20), Renamer { system: Arc::clone(system), options: options.clone() });
        }
        for (lever, name, method) in
            [(Levers::RELAXATION, "relaxation", Method::Relaxation), (Levers::REPAIR, "repair", Method::Repair)]
        {
            if self.uses(lever) && matches!(system.goal, Goal::Path(1)) {
                self.add(
                    name,
                    2,
                    after(250),
                    Counting { system: Arc::clone(system), follower: follower.clone(), method },
                );
            }
        }
    }

    fn add_on(&mut self, abstraction: &Arc<Abstraction>) {
        if self.uses(Levers::PROOFS) {
            let engine = Prover::new;
            let prover = OnAbstraction { abstraction: Arc::clone(abstraction), options: self.options.clone(), engine };
            self.add("prover", 4, after(1), prover);
        }
        if self.uses(Levers::EXPLICIT) {
            let engine = Explicit::new;
            let explicit =
                OnAbstraction { abstraction: Arc::clone(abstraction), options: self.options.clone(), engine };
            self.add("explicit", 1, after(200), explicit);
        }
    }

    /// An external solver is left to answer whatever it can.
    fn uses(&self, lever: Levers) -> bool {
        self.options.levers.has(lever) && (self.options.solver.is_none() || !is_bounded(self.system))
    }

    fn can_be_doubled(&self) -> bool {
        self.options.shard.is_none() && self.system.circuit.len() < RIVAL_GATES
    }

    fn add(&mut self, name: &'static str, weight: u32, start: Start, engine: impl Engine + 'static) {
        self.entrants.push(entrant(name, weight, start, engine));
    }
}

fn after(millis: u64) -> Start {
    Start::After(Duration::from_millis(millis))
}

fn on_idle_core(millis: u64) -> Start {
    Start::OnIdleCore(Duration::from_millis(millis))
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
        let follower = Follower::new(system, options, bounded.floor());
        let explicit = || Box::new(Explicit::new(system, options, follower.clone()));
        let uses_explicit = options.levers.has(Levers::EXPLICIT);
        // In sixteenths. Without a bound, the bounded search has little use for what is left.
        let shares: [(Box<dyn Engine>, u64); 3] = [
            (explicit(), if uses_explicit { 1 } else { 0 }),
            (Box::new(Prover::new(system, options, follower.clone())), 7),
            (explicit(), if uses_explicit && !is_bounded(system) { 7 } else { 0 }),
        ];
        let first_share = work / if is_bounded(system) { 8 } else { 256 };
        let first = std::iter::once(bounded.run(&control.with_budget(first_share)));
        let others = shares.into_iter().filter(|share| share.1 > 0);
        for result in first.chain(others.map(|(mut engine, share)| engine.run(&control.with_budget(work / 16 * share))))
        {
            match result {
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
        let rules = Rules { lead: Share { weight: 1, keeps_core: true }, has_head_start: false, counts_work: true };
        let conclusion = Pool::new(1).with_core(|seat| race(&mut bounded, entrants, rules, seat, &control));
        let Ok(Conclusion::Trace(first)) = conclusion else { panic!("the last latch can be set") };
        assert!(bounded.sat().is_none(), "the other engine won");

        let further = std::iter::from_fn(|| bounded.find(Move::Next, Some(3), &control).unwrap());
        let traces: Vec<_> = further.chain([first]).map(|found| format!("{:?}", found.trace.states)).collect();
        assert_eq!(traces.len(), 4, "one for each configuration");
        assert!(traces.iter().all_unique());
    }
}
