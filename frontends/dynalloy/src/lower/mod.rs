//! A command in, an IR model and command out.
//!
//! Both readings execute the flat program symbolically. [`unrolled`] follows the bounded weakest liberal precondition,
//! negated so that every choice is a free relation. [`automaton`] cuts the program at its loop heads.

mod automaton;
mod execution;
pub mod flat;
pub(crate) mod inline;
pub(crate) mod liveness;
mod unrolled;

use alnico_ir::{Command, CommandError, CommandKind, Model, Scopes, TermId, Time};

pub use self::execution::MAX_UNROLLED_TERMS;
pub(crate) use self::execution::{Event, Execution, unit};
pub use self::inline::{MAX_CALL_DEPTH, MAX_INLINED_STATEMENTS};
pub(crate) use self::unrolled::Unrolled;
use crate::flat::Flat;
use crate::lower::inline::flatten;
use crate::program::{Lurs, Query, Subject};
use crate::{Loaded, Narrator};

/// How to read a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// One static formula, with each loop unrolled to the command's bound.
    Unrolled,
    /// The same, with no freedom in the steps that a run does not take, so that no two instances are one run.
    Enumerable,
    /// [`Reading::Unrolled`] with this bound, or fewer iterations, in place of the command's.
    UnrolledTo(u32),
    /// A finite run of any length through the control-flow automaton. `lurs` is ignored.
    Automaton,
}

#[derive(Clone, Debug)]
pub struct Lowered {
    pub model: Model,
    pub command: Command,
    /// `None` for a plain Alloy command.
    pub narrator: Option<Narrator>,
    /// The bound on iterations that is built in, if there is a loop for it to bound.
    pub lurs: Option<Lurs>,
}

impl Loaded {
    /// The problem that the command at `index` poses.
    pub fn lower(&self, index: usize, reading: Reading) -> Result<Lowered, CommandError> {
        let query = &self.commands[index];
        let (scopes, lurs) = match &query.subject {
            Subject::Alloy(command) => {
                return Ok(Lowered {
                    model: self.alloy.model.clone(),
                    command: command.clone(),
                    narrator: None,
                    lurs: None,
                });
            }
            Subject::Routine { scopes, lurs, .. } => (scopes, *lurs),
        };
        let (model, flat) = self.flatten(index).expect("it names a routine")?;
        let mut execution = Execution::new(model, &flat, scopes, query.name.span)?;
        execution.is_enumerable = reading == Reading::Enumerable;
        let lurs = reading.bound(lurs);
        let (goal, time, narrator) = execute(&mut execution, lurs)?;
        let command = command(&mut execution.model, query, scopes, goal, time);
        let lurs = lurs.filter(|_| !flat.loops.is_empty());
        Ok(Lowered { model: execution.model, command, narrator: Some(narrator), lurs })
    }

    /// The program of the command at `index` with its calls inlined, and the model that holds its terms.
    /// `None` for a plain Alloy command.
    pub fn flatten(&self, index: usize) -> Option<Result<(Model, Flat), CommandError>> {
        let Subject::Routine { routine, .. } = self.commands[index].subject else { return None };
        let mut model = self.alloy.model.clone();
        Some(flatten(&mut model, &self.routines, routine).map(|flat| (model, flat)))
    }
}

/// The command of `query` that has an instance exactly where `goal` holds.
fn command(model: &mut Model, query: &Query, scopes: &Scopes, goal: TermId, time: Time) -> Command {
    let formula = if query.kind == CommandKind::Check { model.negation(goal) } else { goal };
    Command { name: query.name.clone(), kind: query.kind, formula, scopes: scopes.clone(), time, expect: query.expect }
}

impl Reading {
    /// The bound that it puts on a command whose own is `lurs`.
    pub(crate) fn bound(self, lurs: Lurs) -> Option<Lurs> {
        match self {
            Reading::Unrolled | Reading::Enumerable => Some(lurs),
            Reading::UnrolledTo(count) => Some(Lurs { count, is_exact: false }),
            Reading::Automaton => None,
        }
    }
}

/// The goal and the time whose traces are the complete runs within `lurs` that break the postcondition, if any.
pub(crate) fn execute(execution: &mut Execution, lurs: Option<Lurs>) -> Result<(TermId, Time, Narrator), CommandError> {
    let Some(lurs) = lurs else { return automaton::lower(execution) };
    let (goal, narrator) = Unrolled::new(execution, lurs)?.finish(execution);
    Ok((goal, Time::Static, narrator))
}
