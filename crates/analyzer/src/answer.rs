//! How a command came out.

use std::time::Duration;

use alnico_ir::{Note, Time};
use alnico_kernel::{Limit, Statistics};

use crate::{Core, Fault, Finding, Heading, Instance, Solver};

/// Whether a command has an instance or counterexample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has.
    Sat,
    /// It has none within its bounds.
    Unsat,
    /// The search was cut short.
    Unknown,
    /// The command cannot be answered.
    Error,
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
    /// The number of states in the first trace.
    pub states: Option<usize>,
    /// The number of instances found.
    pub count: usize,
    /// The kernel's share of the work.
    pub statistics: Statistics,
    /// From lowering to the last instance.
    pub elapsed: Duration,
}

/// What was worked out about a command after its verdict.
#[derive(Clone, Default)]
pub struct Remarks {
    /// Reasons to doubt the verdict's worth.
    pub notes: Vec<Note>,
    /// Why there is no instance, if that was asked.
    pub core: Option<Core>,
    /// What a survey of a statechart without commands came across. None of it is a failure.
    pub findings: Vec<Discovery>,
}

/// A state or transition that is never reached, or a dead end.
#[derive(Clone)]
pub struct Discovery {
    /// What it is, and where.
    pub note: Note,
    /// The run that leads there.
    pub run: Option<Instance>,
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
            states: None,
            count: 0,
            statistics: Statistics::default(),
            elapsed: Duration::ZERO,
        }
    }

    /// Takes in what `solver` has just found.
    pub(crate) fn record(&mut self, finding: &Finding, solver: &Solver) {
        let problem = solver.problem();
        self.is_temporal = problem.command().time != Time::Static || problem.lowered.is_bounded();
        match finding {
            Finding::Instance(instance) => {
                (self.verdict, self.is_complete) = (Verdict::Sat, true);
                self.states.get_or_insert(instance.trace().states.len());
                self.count += 1;
            }
            _ if self.count > 0 => {}
            Finding::None => (self.verdict, self.is_complete) = (Verdict::Unsat, true),
            Finding::NoneWithinBound(bound) => (self.verdict, self.bound) = (Verdict::Unsat, *bound),
        }
    }

    /// Takes in why the search ended early.
    pub(crate) fn fail(&mut self, fault: Fault) {
        if matches!(fault, Fault::Error(_) | Fault::Stopped(Limit::Solver(_))) {
            (self.verdict, self.is_complete) = (Verdict::Error, false);
        }
        self.fault = Some(fault);
    }

    /// Whether the verdict is the one that the command's author hopes for.
    pub fn is_expected(&self) -> bool {
        self.verdict == if self.heading.expects_instance() { Verdict::Sat } else { Verdict::Unsat }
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
