//! What can be said of a statechart without commands.

use std::sync::Arc;

use alnico_dash::Reply;
use alnico_ir::{Command, Model, Note};
use alnico_kernel::{Control, Move, Options};

use crate::{Finding, Instance, Problem, Solver};

/// A state or transition that is never reached, a dead end, or a further branch of a CTL counterexample.
#[derive(Clone)]
pub struct Discovery {
    /// What it is, and where.
    pub note: Note,
    /// The run that leads there.
    pub run: Option<Instance>,
}

/// Nothing, unless the problem stands in for the commands that a statechart lacks.
pub(super) fn survey(problem: &Arc<Problem>, options: &Options, control: &Control) -> Vec<Discovery> {
    let Some(system) = problem.lowered.surveyed() else { return Vec::new() };
    let mut oracle = |model: &Model, command: &Command| {
        let question = problem.variant(model.clone(), command.clone());
        match question.and_then(|question| Solver::new(question, options.clone()).find(Move::Next, control)) {
            Ok(Finding::Instance(instance)) => Reply::Found(instance.trace().clone()),
            Ok(Finding::None) => Reply::Never,
            Ok(Finding::NoneWithinBound(_)) => Reply::NotWithinBound,
            Err(fault) => {
                tracing::debug!("a question of the survey has no answer: {fault}");
                Reply::Unknown
            }
        }
    };
    let found = system.survey(problem.command(), problem.sizes(), problem.semantics(), &mut oracle);
    let run = |trace| Instance::new(Arc::clone(problem), trace);
    found.into_iter().map(|found| Discovery { note: found.note, run: found.trace.map(run) }).collect()
}
