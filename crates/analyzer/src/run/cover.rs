//! A few runs that together take every action that can be taken.

use std::cmp::Reverse;

use alnico_eval::Env;
use alnico_ir::{Command, Note, TemporalOp, Term, Time, Trace};
use alnico_kernel::{Control, Limit, Move, Options};
use itertools::Itertools;

use super::machinery::{ANY_LENGTH, Machinery, is_set};
use crate::explain::flag;
use crate::{Fault, Finding, Instance, Solver};

/// What the search for one action may take, some ten seconds.
const WORK_PER_ACTION: u64 = 4_000_000;

/// Each run knows its actions. An action that none takes gets a note.
pub(super) fn runs(
    machinery: &Machinery,
    options: &Options,
    control: &Control,
    notes: &mut Vec<Note>,
) -> Result<Vec<Instance>, Fault> {
    let (mut runs, mut is_taken, mut missed) = (Vec::new(), vec![false; machinery.actions.len()], Vec::new());
    // Later actions tend to lie deeper, so the runs to them take the earlier ones on the way.
    for action in (0..machinery.actions.len()).rev() {
        if is_taken[action] {
            continue;
        }
        match run_to(machinery, action, options, &control.with_budget(WORK_PER_ACTION)) {
            Ok(Some(trace)) => runs.push(labelled(machinery, trace, action, &mut is_taken, control)?),
            Ok(None) => missed.push((action, "dead-action", "can never happen within the scope")),
            Err(Fault::Stopped(Limit::Work)) => {
                missed.push((action, "undecided", "may be possible, but no run to it was found"))
            }
            Err(fault) => return Err(fault),
        }
    }
    for (action, code, words) in missed.into_iter().rev() {
        let name = &machinery.actions[action].name;
        // One predicate may be several of the actions.
        if machinery.actions.iter().zip(&is_taken).all(|(other, is_taken)| other.name.text != name.text || !is_taken) {
            notes.push(Note { code, message: format!("the action `{}` {words}", name.text), span: name.span });
        }
    }
    runs.sort_by_key(|run| Reverse(run.actions.len()));
    for position in (0..runs.len()).rev() {
        let is_elsewhere =
            |action| runs.iter().enumerate().any(|(other, run)| other != position && run.actions.contains(action));
        if runs[position].actions.iter().all(is_elsewhere) {
            runs.remove(position);
        }
    }
    Ok(runs)
}

/// A run whose last step takes the action.
fn run_to(machinery: &Machinery, action: usize, options: &Options, control: &Control) -> Result<Option<Trace>, Fault> {
    let (mut model, command) = (machinery.runs.model().clone(), machinery.runs.command());
    let Time::Run { step, .. } = command.time else { unreachable!("the machinery makes runs") };
    let (fields, is_done) = (model.fields.len(), flag(&mut model, machinery.runs.sizes(), true));
    let end = is_set(&mut model, is_done);
    let is_last = model.generate(Term::Temporal(TemporalOp::After, end));
    let takes_it = model.generate(Term::Implies(is_last, machinery.takes[action]));
    let time = Time::Run { step: model.conjoin(vec![step, takes_it]), end, steps: ANY_LENGTH };
    let command = Command { formula: model.negation(end), time, ..command.clone() };
    let mut solver =
        Solver::new(machinery.runs.variant(model, command)?, Options { shortest: false, ..options.clone() });
    let Finding::Instance(run) = solver.find(Move::Next, control)? else { return Ok(None) };
    let mut trace = run.trace().clone();
    for state in &mut trace.states {
        state.fields = state.fields.values().take(fields).cloned().collect();
    }
    Ok(Some(trace))
}

/// A step that several actions explain counts for one that no other step has.
fn labelled(
    machinery: &Machinery,
    trace: Trace,
    last: usize,
    is_taken: &mut [bool],
    control: &Control,
) -> Result<Instance, Fault> {
    let mut run = Instance::checked(&machinery.runs, trace, None, control)?;
    let (mut evaluator, mut actions) = (machinery.runs.evaluator(run.trace()), Vec::new());
    is_taken[last] = true;
    for step in 0..run.trace().states.len() - 2 {
        let mut candidates = (0..is_taken.len()).sorted_by_key(|&action| is_taken[action]);
        let action =
            candidates.find(|&action| evaluator.holds(machinery.takes[action], &Env::default(), step) == Ok(true));
        let action =
            action.ok_or_else(|| Fault::internal("no action explains a step", machinery.runs.heading().span))?;
        is_taken[action] = true;
        actions.push(action);
    }
    drop(evaluator);
    run.actions = actions.into_iter().chain([last]).collect();
    Ok(run)
}
