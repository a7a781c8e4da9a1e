//! An instance or counterexample.

use std::sync::Arc;
use std::time::Instant;

use alnico_eval::Gap;
use alnico_ir::{Retelling, Trace};
use alnico_kernel::{Control, Limit};

use crate::{Fault, Problem};

/// A trace that has passed the evaluator, with the command it answers. Cheap to clone.
#[derive(Clone)]
pub struct Instance {
    problem: Arc<Problem>,
    trace: Arc<Trace>,
    pub(crate) may_be_shortened: bool,
    /// For a run that was simulated, the action of each step, if that is known.
    pub(crate) actions: Arc<[usize]>,
    pub(crate) scope: Option<String>,
}

impl Instance {
    pub(crate) fn new(problem: Arc<Problem>, trace: Trace) -> Instance {
        Instance { problem, trace: Arc::new(trace), may_be_shortened: false, scope: None, actions: Arc::default() }
    }

    /// Passes the trace through the evaluator, which also fills in its defined fields. It may fail only by `expected_gap`.
    pub(crate) fn checked(
        problem: &Arc<Problem>,
        mut trace: Trace,
        expected_gap: Option<Gap>,
        control: &Control,
    ) -> Result<Instance, Fault> {
        let started = Instant::now();
        let should_stop = || control.check().is_err();
        let mut evaluator = problem.evaluator(&trace).stop_when(&should_stop);
        if let Err(violation) = evaluator.check()
            && (expected_gap.is_none() || violation.gap != expected_gap)
        {
            if violation.gap == Some(Gap::Unknown) {
                control.check()?;
                if trace.universe.unlisted() > 0 {
                    let message =
                        "there may be an instance, but checking it would take trying every integer".to_owned();
                    return Err(Limit::Size { message, span: violation.span }.into());
                }
            }
            let what = format!("the solver's instance failed its re-check: {violation}");
            return Err(Fault::internal(&what, violation.span));
        }
        for (field, state, value) in problem.defined_values(&mut evaluator, trace.states.len()) {
            trace.states[state].fields[field] = value;
        }
        tracing::debug!(elapsed = ?started.elapsed(), "re-checked");
        Ok(Instance::new(Arc::clone(problem), trace))
    }

    /// The command that it answers.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The values of the IR's relations. A static instance has one state.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// Whether the search for a shorter trace was given up; see [`crate::Options::shortest`].
    pub fn may_be_shortened(&self) -> bool {
        self.may_be_shortened
    }

    /// The scope that it was found at, as the text after `for`, if that is not the command's.
    pub fn scope(&self) -> Option<&str> {
        self.scope.as_deref()
    }

    /// The trace in the notation's own terms, if it has any.
    pub(crate) fn retell(&self) -> Option<Retelling> {
        self.problem.lowered.retell(&self.trace, &mut self.problem.evaluator(&self.trace))
    }

    /// The same infinite trace, written with more laps before its loop.
    pub(crate) fn unrolled(&self, laps: usize) -> Instance {
        let Some(head) = self.trace.loop_to.filter(|_| laps > 0) else { return self.clone() };
        let mut trace = Trace::clone(&self.trace);
        let lap = &self.trace.states[head..];
        trace.states.extend(lap.iter().cycle().take(laps * lap.len()).cloned());
        trace.loop_to = Some(head + laps * lap.len());
        Instance::new(Arc::clone(&self.problem), trace)
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Instance").field("trace", &self.trace).finish_non_exhaustive()
    }
}
