//! A command in, an IR model and command out.
//!
//! Both readings execute the flat program symbolically. [`unrolled`] follows the bounded weakest liberal precondition,
//! negated so that every choice is a free relation. [`automaton`] cuts the program at its loop heads.

mod automaton;
mod execution;
mod liveness;
mod unrolled;

use alnico_ir::{Command, CommandError, CommandKind, Model, Scopes, Steps, TermId, Time};

pub use self::execution::MAX_UNROLLED_TERMS;
pub(crate) use self::execution::{Event, Execution};
pub(crate) use self::unrolled::Unrolled;
use crate::flat::Flat;
use crate::inline::flatten;
use crate::program::{Lurs, Query, Subject};
use crate::terms::not;
use crate::{Loaded, Narrator};

/// How to read a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The automaton with a bound on its steps where that means the same as `lurs`, and otherwise unrolled.
    Fastest,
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
        let lurs = if let Reading::UnrolledTo(count) = reading { Lurs { count, is_exact: false } } else { lurs };
        let steps = match reading {
            Reading::Automaton => Some(Steps { min: 1, max: None }),
            Reading::Fastest => automaton::steps_for(&flat, lurs),
            _ => None,
        };
        let (goal, time, narrator) = match steps {
            Some(steps) => automaton::lower(&mut execution, steps)?,
            None => {
                let (goal, narrator) = Unrolled::new(&mut execution, lurs)?.finish(&mut execution);
                (goal, Time::Static, narrator)
            }
        };
        let command = command(&mut execution.model, query, scopes, goal, time);
        let lurs = (reading != Reading::Automaton && !flat.loops.is_empty()).then_some(lurs);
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
    let formula = if query.kind == CommandKind::Check { not(model, goal) } else { goal };
    Command { name: query.name.clone(), kind: query.kind, formula, scopes: scopes.clone(), time, expect: query.expect }
}
