//! An instance or counterexample.

use std::sync::Arc;

use alnico_ir::{Retelling, Trace};

use crate::Problem;

/// A trace that has passed the evaluator, with the command it answers. Cheap to clone.
#[derive(Clone)]
pub struct Instance {
    problem: Arc<Problem>,
    trace: Arc<Trace>,
    pub(crate) may_be_shortened: bool,
    pub(crate) scope: Option<String>,
}

impl Instance {
    pub(crate) fn new(problem: Arc<Problem>, trace: Trace) -> Instance {
        Instance { problem, trace: Arc::new(trace), may_be_shortened: false, scope: None }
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
