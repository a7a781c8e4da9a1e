//! Side questions about one command, each within a budget of work.

use alnico_ir::{Command, CommandKind, Model, Note, Span, TermId, Time};
use alnico_kernel::{Control, Move, Options};

use crate::{Caveat, Fault, Finding, Instance, Problem, Solver};

/// What one line of inquiry may take: one to a few seconds. See [`Control::with_budget`].
const WORK: u64 = 800_000;

/// Asks about a command, and keeps what there is to say of it.
pub(super) struct Inquiry<'a> {
    pub problem: &'a Problem,
    /// The command's own, but for one thread, the built-in solver and every share.
    pub options: Options,
    control: &'a Control,
    pub notes: Vec<Note>,
    pub caveats: Vec<Caveat>,
}

pub(super) enum Reply {
    Yes(Instance),
    No,
    /// The work or the time ran out.
    Open,
}

impl<'a> Inquiry<'a> {
    pub fn new(problem: &'a Problem, options: &Options, control: &'a Control) -> Inquiry<'a> {
        let options = Options {
            jobs: 1,
            solver: None,
            certifier: None,
            shard: None,
            unbounded: false,
            shortest: false,
            ..options.clone()
        };
        Inquiry { problem, options, control, notes: Vec::new(), caveats: Vec::new() }
    }

    pub fn control(&self) -> &'a Control {
        self.control
    }

    /// A fresh budget, for one question or for a few that belong together.
    pub fn budget(&self) -> Control {
        self.control.with_budget(WORK)
    }

    /// Is there a trace of `model` on which `formula` holds?
    pub fn ask(&self, model: Model, formula: TermId, time: Time, budget: &Control) -> Reply {
        self.ask_command(model, self.run(formula, time), budget)
    }

    pub fn ask_command(&self, model: Model, command: Command, budget: &Control) -> Reply {
        Reply::of(self.solver(model, command).and_then(|mut solver| solver.find(Move::Next, budget)))
    }

    pub fn solver(&self, model: Model, command: Command) -> Result<Solver, Fault> {
        Ok(Solver::new(self.problem.variant(model, command)?, self.options.clone()).plain())
    }

    /// A `run` at the scopes of the command.
    pub fn run(&self, formula: TermId, time: Time) -> Command {
        Command { kind: CommandKind::Run, formula, time, ..self.problem.command().clone() }
    }

    pub fn note(&mut self, code: &'static str, message: impl Into<String>, span: Span) {
        self.notes.push(Note { code, message: message.into(), span });
    }

    /// Notes that `question`, which starts with "whether", has no answer.
    pub fn leave_open(&mut self, question: &str, span: Span) {
        self.note("undecided", format!("the question {question} is left open"), span);
    }

    /// A reason why the command says nothing.
    pub fn find_vacuous(&mut self, note: Note) {
        self.notes.push(note);
        self.doubt(Caveat::Vacuous);
    }

    /// [`Inquiry::leave_open`], where the answer might have made the command vacuous.
    pub fn leave_vacuity_open(&mut self, question: &str) {
        self.leave_open(question, self.problem.command().name.span);
        self.doubt(Caveat::PerhapsVacuous);
    }

    /// Only a check can pass for the wrong reason.
    fn doubt(&mut self, caveat: Caveat) {
        if self.problem.command().kind == CommandKind::Check && !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }
}

impl Reply {
    pub fn of(finding: Result<Finding, Fault>) -> Reply {
        match finding {
            Ok(Finding::Instance(instance)) => Reply::Yes(instance),
            Ok(Finding::None | Finding::NoneWithinBound(_)) => Reply::No,
            Err(fault) => {
                tracing::debug!("a side question has no answer: {fault}");
                Reply::Open
            }
        }
    }

    pub fn is_yes(&self) -> bool {
        matches!(self, Reply::Yes(_))
    }

    pub fn is_no(&self) -> bool {
        matches!(self, Reply::No)
    }
}
