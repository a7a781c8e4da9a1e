//! What is worked out about a command once its verdict is out.

use std::time::Duration;

use alnico_ir::Note;
use alnico_kernel::Control;

use super::{Core, Discovery, cores, survey};
use crate::{Answer, Settings, Solver, Verdict};

/// What a survey is given when there is no time-out.
const SURVEY_TIME: Duration = Duration::from_secs(60);

/// What was worked out about a command after its verdict.
#[derive(Clone, Default)]
pub struct Remarks {
    /// Reasons to doubt the verdict's worth.
    pub notes: Vec<Note>,
    /// Why there is no instance, if that was asked.
    pub core: Option<Core>,
    /// What a survey of a statechart without commands came across, of which none is a failure, or the further
    /// branches of a CTL counterexample.
    pub findings: Vec<Discovery>,
}

impl Settings {
    /// The control for [`Settings::remark`], to which the time-out applies afresh.
    pub(crate) fn remarking(&self, control: &Control) -> Control {
        control.child(self.timeout)
    }

    /// The notes, the core and the findings that these settings ask for.
    pub(crate) fn remark(&self, solver: &Solver, answer: &Answer, control: &Control) -> Remarks {
        let (problem, options) = (solver.problem(), solver.options());
        let mut remarks = Remarks { notes: answer.notes.clone(), ..Remarks::default() };
        // What one share lacks says nothing about the model.
        if options.shard.is_some() {
            return remarks;
        }
        if let (Verdict::Sat, Some(decision)) = (answer.verdict, solver.decision()) {
            remarks.findings.clone_from(&decision.branches);
        } else if answer.verdict == Verdict::Sat && self.notes {
            let control = control.child(self.timeout.is_none().then_some(SURVEY_TIME));
            remarks.findings = survey::survey(problem, options, &control);
        }
        if answer.verdict == Verdict::Unsat && self.core {
            remarks.core = Some(cores::minimal(solver, options, control));
        }
        remarks
    }
}
