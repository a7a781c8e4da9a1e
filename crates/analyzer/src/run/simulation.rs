//! Runs of a model that test a command on the way.

use std::sync::Arc;
use std::time::Instant;

use alnico_ir::{Command, Note, Relation, SigKind, Steps, Time};
use alnico_kernel::{Census, Control, Move, Options, Pin, Run, Runner, Sampling, Tally};
use indexmap::IndexMap;
use itertools::Itertools;

use super::cover;
use super::machinery::Machinery;
use crate::solve::{MemoryWatch, guarded};
use crate::{Answer, Fault, Finding, Instance, Settings, Solver, Spec, Verdict};

/// How many states a run to the goal may take to close its loop, and the work of finding them.
const CLOSING_STATES: u32 = 16;
const WORK_TO_CLOSE: u64 = 800_000;

/// After this many runs to the goal that start no trace, the command is no longer tested.
const MOST_FALSE_ALARMS: usize = 20;

/// Which runs to take.
#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    /// Random ones. The same seed gives the same runs.
    Random(Sampling),
    /// One to every reachable state.
    All,
    /// A few that together take every action that can be taken.
    Cover,
}

/// What the runs came to.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// Its verdict is [`Verdict::Unknown`], with no fault, if the runs settle nothing.
    pub answer: Answer,
    /// The instance or counterexample that they met, if any.
    pub found: Option<Instance>,
    /// For each action, how often it was taken.
    pub coverage: IndexMap<String, usize>,
    /// How many runs were taken.
    pub traces: usize,
    /// With [`Strategy::All`], how many states were visited.
    pub distinct_states: Option<usize>,
    /// What the runs left out.
    pub notes: Vec<Note>,
}

/// Asks the solver whether a run to the goal starts a trace, which must go on for ever and meet every fact.
struct Referee<'a> {
    machinery: &'a Machinery,
    options: &'a Options,
    control: &'a Control,
    found: Option<Instance>,
    false_alarms: usize,
}

impl Spec {
    /// Runs the model at the scope of a command. Unless that meets an instance of the command, `show` gets the runs that
    /// the strategy keeps.
    ///
    /// # Panics
    ///
    /// If there is no command at `index`.
    pub fn simulate(
        &self,
        index: usize,
        strategy: Strategy,
        settings: &Settings,
        control: &Control,
        show: &mut dyn FnMut(Instance),
    ) -> Simulation {
        let (started, answer) = (Instant::now(), Answer::pending(self.commands()[index].clone()));
        let mut simulation = Simulation {
            answer,
            found: None,
            coverage: IndexMap::new(),
            traces: 0,
            distinct_states: None,
            notes: Vec::new(),
        };
        let control = control.child(settings.timeout).watched_by(Arc::new(MemoryWatch::default()));
        let outcome = guarded(simulation.answer.heading.span, &control, |control| {
            let machinery = Machinery::of(self.problem(index, &settings.options)?)?;
            simulation.run(&machinery, strategy, &settings.options, control, show)
        });
        if let Err(fault) = outcome {
            simulation.answer.fail(fault);
        }
        simulation.answer.record_work(None, started);
        simulation
    }
}

impl Simulation {
    /// Whether nothing went against the hopes of the command's author, and the runs were not cut short.
    pub fn is_expected(&self) -> bool {
        if self.answer.verdict.is_decided() { self.answer.is_expected() } else { self.answer.fault.is_none() }
    }

    fn run(
        &mut self,
        machinery: &Machinery,
        strategy: Strategy,
        options: &Options,
        control: &Control,
        show: &mut dyn FnMut(Instance),
    ) -> Result<(), Fault> {
        self.answer.record_width(&machinery.original);
        self.answer.is_temporal = true;
        self.notes.clone_from(&machinery.notes);
        self.count(machinery, &vec![0; machinery.actions.len()]);
        let sampling = match strategy {
            Strategy::Random(sampling) => Some(sampling),
            Strategy::All => None,
            Strategy::Cover => {
                for run in cover::runs(machinery, options, control, &mut self.notes)? {
                    let taken = (0..machinery.actions.len())
                        .map(|action| run.actions.iter().filter(|&&it| it == action).count());
                    self.count(machinery, &taken.collect_vec());
                    self.traces += 1;
                    show(run);
                }
                return Ok(());
            }
        };
        let mut runner = machinery.runner(false, options, control)?.0;
        let (mut referee, mut kept) =
            (Referee { machinery, options, control, found: None, false_alarms: 0 }, Vec::new());
        let mut arrive = |runner: &Runner, run: &Run| referee.judge(runner, run);
        let (outcome, has_states) = if let Some(sampling) = sampling {
            let mut tally = Tally::default();
            let outcome =
                runner.sample(sampling, &mut tally, &mut |_, run| kept.push(run.clone()), &mut arrive, control);
            self.count(machinery, &tally.taken);
            self.traces = tally.runs;
            (outcome, tally.runs > 0)
        } else {
            let mut census = Census::default();
            let outcome = runner.visit_all(&mut census, &mut arrive, control);
            self.count(machinery, &census.taken);
            self.distinct_states = Some(census.states);
            (outcome, census.states > 0)
        };
        let is_exhaustive = sampling.is_none() && outcome.is_ok();
        self.conclude(referee, &runner, has_states || outcome.is_err(), is_exhaustive);
        outcome?;
        for run in kept.iter().filter(|_| self.found.is_none()) {
            show(machinery.instance(&runner, run, control)?);
        }
        Ok(())
    }

    /// One predicate may be several of the actions.
    fn count(&mut self, machinery: &Machinery, taken: &[usize]) {
        for (action, taken) in machinery.actions.iter().zip(taken) {
            *self.coverage.entry(action.name.text.clone()).or_default() += taken;
        }
    }

    fn conclude(&mut self, referee: Referee, runner: &Runner, has_states: bool, is_exhaustive: bool) {
        let (answer, Referee { machinery, found, false_alarms, .. }) = (&mut self.answer, referee);
        let mut note =
            |code, message: &str| self.notes.push(Note { code, message: message.into(), span: answer.heading.span });
        if let Some(found) = found {
            (answer.verdict, answer.is_complete, answer.count) = (Verdict::Sat, true, 1);
            (answer.states, answer.is_shortest) = (Some(found.trace().states.len()), Some(false));
            self.found = Some(found);
        } else if !has_states {
            note("no-instance", "the facts allow no first state within the scope");
        } else if machinery.goal.is_none() {
            note(
                "untested",
                "runs test only a goal of the form `always P` or `eventually P`, where `P` reads one step at most",
            );
        } else if false_alarms > 0 {
            note(
                "undecided",
                "a run met the goal, but was not found to go on for ever within the facts; `exec` decides",
            );
        } else if is_exhaustive && !runner.hazards().sites.is_empty() {
            note("undecided", "no state meets the goal, but a number may not fit or be undefined; `exec` decides");
        } else if is_exhaustive {
            (answer.verdict, answer.is_complete) = (Verdict::Unsat, true);
        }
    }
}

impl Referee<'_> {
    /// Says whether it has a trace now.
    fn judge(&mut self, runner: &Runner, run: &Run) -> bool {
        if self.false_alarms < MOST_FALSE_ALARMS {
            self.found = self.trace_along(runner, run);
            self.false_alarms += usize::from(self.found.is_none());
        }
        self.found.is_some()
    }

    fn trace_along(&self, runner: &Runner, run: &Run) -> Option<Instance> {
        let (original, trace) = (&self.machinery.original, runner.trace(&run.states));
        let time = Time::Lasso(Steps { min: 1, max: Some(trace.states.len() as u32 + CLOSING_STATES) });
        let problem = original.rescoped(Command { time, ..original.command().clone() }).ok()?;
        let model = original.model();
        let is_stored = |&relation: &Relation| match relation {
            Relation::Sig(sig) => model.sigs[sig].kind != SigKind::Builtin,
            Relation::Field(_) => !model.is_defined(relation),
        };
        let places = model.relations().filter(is_stored).cartesian_product(0..trace.states.len());
        let places = places.filter(|&(relation, state)| state == 0 || model.is_var(relation));
        let like = places
            .map(|(relation, state)| Pin { relation, state, value: &trace.states[state][relation] })
            .collect_vec();
        let mut solver =
            Solver::new(problem, Options { symmetry: 0, unbounded: false, ..self.options.clone() }).plain();
        match solver.find(Move::Fitting { like: &like, unlike: &[] }, &self.control.with_budget(WORK_TO_CLOSE)) {
            Ok(Finding::Instance(mut instance)) => {
                instance.may_be_shortened = true;
                Some(instance)
            }
            _ => None,
        }
    }
}
