//! What to find out about each command.

use std::time::Duration;

use alnico_kernel::{Control, Options};

use crate::explain::cores;
use crate::{Answer, Fault, Remarks, Solver, Spec, Verdict};

/// What a survey is given when there is no time-out.
const SURVEY_TIME: Duration = Duration::from_secs(60);

/// What to find out about each command.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How to search. Its `jobs` are shared among the commands.
    pub options: Options,
    /// For each command.
    pub timeout: Option<Duration>,
    /// The most instances to find for each command.
    pub repeat: usize,
    /// Find one instance of each isomorphism class.
    pub distinct: bool,
    /// Ask the side questions behind [`Remarks::notes`], which include whether a pass is vacuous.
    pub notes: bool,
    /// Find [`Remarks::core`].
    pub core: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { options: Options::default(), timeout: None, repeat: 1, distinct: false, notes: true, core: false }
    }
}

impl Settings {
    pub(crate) fn solver(&self, spec: &Spec, index: usize, options: &Options) -> Result<Solver, Fault> {
        let solver = spec.solver(index, options)?;
        Ok(if self.distinct { solver.distinct() } else { solver })
    }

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
        if answer.verdict == Verdict::Sat && self.notes {
            let control = control.child(self.timeout.is_none().then_some(SURVEY_TIME));
            remarks.findings = problem.lowered.survey(problem, options, &control);
        }
        if answer.verdict == Verdict::Unsat && self.core {
            remarks.core = Some(cores::minimal(problem, options, control));
        }
        remarks
    }
}
