//! How a command came out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use alnico_ir::{Note, Time};
use alnico_kernel::{Limit, Refutation, Statistics};

use crate::{Fault, Finding, Generality, Graphs, Heading, Instance, Problem, Solver};

/// Whether a command has an instance or counterexample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has.
    Sat,
    /// It has none within its bounds.
    Unsat,
    /// The search was cut short, or the assertion is undefined.
    Unknown,
    /// The command cannot be answered.
    Error,
}

/// Why the lack of an instance says less than it seems to. Each belongs on the line of the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The check would pass whatever it asserted, or a deadlock hides a counterexample.
    Vacuous,
    /// Whether it is vacuous could not be found out.
    PerhapsVacuous,
    /// Some runs or instances were left out, because a number does not fit even [`Answer::bitwidth`].
    LimitedByWidth,
    /// Whether a number can fail to fit could not be found out.
    PerhapsLimitedByWidth,
    /// A call can go past the recursion depth.
    CutOffRecursion,
}

/// The result of one command.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The command.
    pub heading: Heading,
    /// Whether it has an instance.
    pub verdict: Verdict,
    /// Why there is no verdict or, with [`Verdict::Sat`], why there are fewer instances than were asked for.
    pub fault: Option<Fault>,
    /// Whether the verdict holds for runs of any length within the scope.
    pub is_complete: bool,
    /// Whether its instances have more than one state, or could have.
    pub is_temporal: bool,
    /// The number of states up to which there is no instance, for an `unsat` that is not complete.
    pub bound: Option<u32>,
    /// The bit width at which the answer was found, if the command got as far as having one.
    pub bitwidth: Option<u32>,
    /// The bit width that the command states, if that is a smaller one.
    pub widened_from: Option<u32>,
    /// For a `tcmc` command with a verdict, the graphs that it speaks of.
    pub graphs: Option<Graphs>,
    /// For [`Verdict::Unsat`].
    pub caveats: Vec<Caveat>,
    /// With [`Fault::Undefined`], the instance of the facts on which the assertion has no value.
    pub undefined_on: Option<Instance>,
    /// With a [`crate::Certifier`]: whether the verdict is `unsat`, and so rests on checked refutations.
    pub is_certified: Option<bool>,
    /// Those that the certifier kept.
    pub refutations: Arc<[Refutation]>,
    /// For an answer from [`crate::Spec::prove`].
    pub generality: Option<Generality>,
    /// Those of [`crate::Remarks::notes`] that the caveats rest on, and so are known this early.
    pub(crate) notes: Vec<Note>,
    /// The number of states in the first trace.
    pub states: Option<usize>,
    /// Whether the first trace is known to be a shortest one.
    pub is_shortest: Option<bool>,
    /// For a search that was cut short: there is no trace of this many states or fewer.
    pub checked_steps: Option<u32>,
    /// The number of instances found.
    pub count: usize,
    /// The kernel's share of the work.
    pub statistics: Statistics,
    /// From lowering to the last instance, less the questions behind the notes.
    pub elapsed: Duration,
    /// What those questions took.
    questioning: Duration,
}

impl Answer {
    /// The answer to a command of which nothing is known yet.
    pub(crate) fn pending(heading: Heading) -> Answer {
        Answer {
            heading,
            verdict: Verdict::Unknown,
            fault: None,
            is_complete: false,
            is_temporal: false,
            bound: None,
            bitwidth: None,
            widened_from: None,
            graphs: None,
            caveats: Vec::new(),
            undefined_on: None,
            is_certified: None,
            refutations: Arc::default(),
            generality: None,
            notes: Vec::new(),
            states: None,
            is_shortest: None,
            checked_steps: None,
            count: 0,
            statistics: Statistics::default(),
            elapsed: Duration::ZERO,
            questioning: Duration::ZERO,
        }
    }

    /// Takes in what `solver` has just found.
    pub(crate) fn record(&mut self, finding: &Finding, solver: &Solver) {
        let problem = solver.problem();
        self.record_width(problem);
        self.is_temporal = problem.command().time != Time::Static || problem.has_built_in_bound();
        self.graphs = problem.graphs();
        self.is_temporal |= self.graphs == Some(Graphs::Whole);
        match finding {
            Finding::Instance(instance) => self.record_instance(instance),
            _ if self.count > 0 => {}
            Finding::None => (self.verdict, self.is_complete) = (Verdict::Unsat, true),
            Finding::NoneWithinBound(bound) => (self.verdict, self.bound) = (Verdict::Unsat, *bound),
        }
    }

    pub(crate) fn record_instance(&mut self, instance: &Instance) {
        self.bitwidth.get_or_insert(instance.problem().sizes().bitwidth);
        (self.verdict, self.is_complete) = (Verdict::Sat, true);
        self.states.get_or_insert(instance.trace().states.len());
        self.is_shortest.get_or_insert(!instance.may_be_shortened());
        self.count += 1;
    }

    pub(crate) fn record_width(&mut self, problem: &Problem) {
        (self.bitwidth, self.widened_from) = (Some(problem.sizes().bitwidth), problem.widened_from());
    }

    /// Takes in what side questions came to, in the time since `started`.
    pub(crate) fn record_doubts(&mut self, notes: Vec<Note>, caveats: Vec<Caveat>, started: Instant) {
        self.is_complete &= !caveats.contains(&Caveat::CutOffRecursion);
        (self.notes, self.caveats, self.questioning) = (notes, caveats, started.elapsed());
    }

    /// Takes in the work done since `started`.
    pub(crate) fn record_work(&mut self, solver: Option<&Solver>, started: Instant) {
        self.statistics = solver.map(Solver::statistics).unwrap_or_default();
        if self.verdict == Verdict::Unknown && matches!(self.fault, Some(Fault::Stopped(_))) {
            self.checked_steps = solver.and_then(Solver::checked_steps);
        }
        if let Some(certifier) = solver.and_then(|solver| solver.options().certifier.as_ref()) {
            self.is_certified = Some(self.verdict == Verdict::Unsat);
            self.refutations = certifier.take_refutations().into();
        }
        self.elapsed = started.elapsed().saturating_sub(self.questioning);
    }

    /// Takes in why the search ended early.
    pub(crate) fn fail(&mut self, fault: Fault) {
        if matches!(fault, Fault::Error(_) | Fault::Stopped(Limit::Solver(_))) {
            (self.verdict, self.is_complete) = (Verdict::Error, false);
        }
        self.fault = Some(fault);
    }

    /// The instance that shows why there is no verdict, if one does.
    pub fn illustration(&self) -> Option<&Instance> {
        self.undefined_on.as_ref().or_else(|| Some(&self.generality.as_ref()?.stumble.as_ref()?.instance))
    }

    /// Whether the verdict is the one that the command's author hopes for. Only an `expect` hopes for a vacuous pass.
    pub fn is_expected(&self) -> bool {
        let hoped_for = if self.heading.expects_instance() { Verdict::Sat } else { Verdict::Unsat };
        self.verdict == hoped_for && (self.heading.expect.is_some() || !self.caveats.contains(&Caveat::Vacuous))
    }
}

impl Caveat {
    /// `vacuous`, `perhaps-vacuous`, `limited-by-width`, `perhaps-limited-by-width` or `cut-off-recursion`.
    pub fn name(self) -> &'static str {
        match self {
            Caveat::Vacuous => "vacuous",
            Caveat::PerhapsVacuous => "perhaps-vacuous",
            Caveat::LimitedByWidth => "limited-by-width",
            Caveat::PerhapsLimitedByWidth => "perhaps-limited-by-width",
            Caveat::CutOffRecursion => "cut-off-recursion",
        }
    }

    pub(crate) fn is_of_vacuity(self) -> bool {
        matches!(self, Caveat::Vacuous | Caveat::PerhapsVacuous)
    }
}

impl Verdict {
    /// Whether it says if there is an instance.
    pub fn is_decided(self) -> bool {
        matches!(self, Verdict::Sat | Verdict::Unsat)
    }

    /// `sat`, `unsat`, `unknown` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Sat => "sat",
            Verdict::Unsat => "unsat",
            Verdict::Unknown => "unknown",
            Verdict::Error => "error",
        }
    }
}
