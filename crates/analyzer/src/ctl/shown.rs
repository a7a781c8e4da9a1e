//! A branch of the evidence as an instance: a run of the statechart, which the evaluator has checked.

use std::sync::Arc;

use alnico_dash::System;
use alnico_dash::ctl::Runs;
use alnico_eval::{Evaluator, Gap};
use alnico_ir::{Blame, Command, CommandKind, Model, NamedValue, Retelling, Trace, TupleSet, Type};
use alnico_kernel::{Control, StateGraph};
use alnico_syntax::{Diagnostic, Sources};

use super::evidence::{Branch, Claim};
use crate::notations::{Expression, Lowered};
use crate::{Fault, Instance, Problem};

/// The paths of a statechart, or its lassos.
struct Shown {
    runs: Arc<Runs>,
    is_lasso: bool,
    blame: Option<Blame>,
}

/// The problem whose instances are all the paths from an initial snapshot. `asked` is the user's.
pub(super) fn paths(asked: &Problem, runs: &Arc<Runs>) -> Result<Problem, Fault> {
    asked.lowered_anew(Arc::new(Shown { runs: Arc::clone(runs), is_lasso: false, blame: None }))
}

pub(super) fn instance(
    asked: &Problem,
    runs: &Arc<Runs>,
    graph: &StateGraph,
    branch: &Branch,
    control: &Control,
) -> Result<Instance, Fault> {
    let claim = branch.claim.as_ref().filter(|_| asked.command().kind == CommandKind::Check);
    let blame = claim.map(|claim| blame(runs.system.model(), claim));
    let problem =
        asked.lowered_anew(Arc::new(Shown { runs: Arc::clone(runs), is_lasso: branch.loop_to.is_some(), blame }))?;
    let mut trace = graph.trace(&branch.states, branch.loop_to);
    let should_stop = || control.check().is_err();
    let mut evaluator = problem.evaluator(&trace).stop_when(&should_stop);
    if let Err(violation) = evaluator.check() {
        control.check()?;
        if violation.gap == Some(Gap::Unknown) {
            let message = format!("a path was found, but {violation} on it");
            return Err(alnico_kernel::Limit::Size { message, span: violation.span }.into());
        }
        return Err(Fault::internal(&format!("a path of the graph failed its re-check: {violation}"), violation.span));
    }
    let defined = problem.defined_values(&mut evaluator, trace.states.len());
    for (field, state, value) in defined {
        trace.states[state].fields[field] = value;
    }
    let mut instance = Instance::new(Arc::new(problem), trace);
    instance.may_be_shortened = branch.may_be_shortened();
    Ok(instance)
}

fn blame(model: &Model, claim: &Claim) -> Blame {
    let named = |&(var, atom)| NamedValue { name: model.vars[var].name.clone(), value: TupleSet::singleton(atom) };
    let bindings = claim.bindings.iter().map(named).collect();
    Blame { span: claim.span, is_true: claim.value, is_undefined: false, moment: claim.position, bindings }
}

impl Shown {
    fn system(&self) -> &System {
        &self.runs.system
    }
}

impl Lowered for Shown {
    fn model(&self) -> &Model {
        self.system().model()
    }

    fn command(&self) -> &Command {
        if self.is_lasso { &self.runs.lassos } else { &self.runs.paths }
    }

    fn retell(&self, trace: &Trace, evaluator: &mut Evaluator) -> Option<Retelling> {
        let mut story = Retelling { blame: self.blame.clone(), ..self.system().retell(trace, evaluator) };
        // A path that went another way would show nothing about the formula.
        for moment in &mut story.moments {
            moment.choices.clear();
        }
        Some(story)
    }

    fn expression(
        &self,
        text: &str,
        names: &[(String, Type)],
        sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        Expression::checked_by(self.system().checked.clone(), names, |checked, names| {
            self.system().check_expression(checked, text, names, sources)
        })
    }
}
