//! What happened between the states of an instance.

use alnico_eval::Env;
use alnico_ir::{CommandKind, Retelling, Step};

use super::Narrator;
use crate::Instance;

/// Its outermost steps lead from each moment to the next without a gap.
pub(super) fn story(instance: &Instance) -> Retelling {
    let mut story = instance.retell().unwrap_or_else(|| retell_plainly(instance));
    fill_gaps(&mut story, instance.problem().command().is_lasso());
    story
}

fn retell_plainly(instance: &Instance) -> Retelling {
    let (problem, trace) = (instance.problem(), instance.trace());
    let mut story = Retelling::plain(trace);
    if let Some(narrator) = problem.narrator.get_or_init(|| Narrator::new(problem.model(), problem.command())) {
        story.steps = narrator.steps(problem.command(), problem.sizes(), problem.semantics(), trace, &instance.actions);
    }
    if problem.command().kind == CommandKind::Check {
        let blame = problem.evaluator(trace).blame(problem.command().formula, &Env::default(), 0);
        story.blame = Some(blame).filter(|blame| !blame.span.is_generated());
    }
    story
}

fn fill_gaps(story: &mut Retelling, is_lasso: bool) {
    let end = story.moments.len() - usize::from(!is_lasso);
    let unnamed = |from| Step { from, to: from + 1, ..Step::default() };
    let (mut steps, mut reached) = (Vec::new(), 0);
    for step in std::mem::take(&mut story.steps) {
        steps.extend((reached..step.from).map(unnamed));
        reached = reached.max(step.to);
        steps.push(step);
    }
    steps.extend((reached..end).map(unnamed));
    story.steps = steps;
}
