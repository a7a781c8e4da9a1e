//! Reasons to doubt a check that passed. Blocking is silent, so a check may pass because little or nothing runs.

use alnico_ir::{Command, CommandKind, Note, Question, Span, Term, TermId, Time};
use itertools::Itertools;

use crate::lower::{Execution, Unrolled};
use crate::program::{RoutineKind, Subject};
use crate::terms::{and, or, subterms};
use crate::{Loaded, Reading};

impl Loaded {
    /// The note that the text alone shows to apply to the command at `index`.
    pub fn evident_note(&self, index: usize) -> Option<Note> {
        let Subject::Routine { routine, .. } = self.commands[index].subject else { return None };
        let (routine, model) = (&self.routines[routine], &self.alloy.model);
        let RoutineKind::Assertion { post, .. } = routine.kind else { return None };
        let is_primed = |term: &Term| {
            matches!(term, Term::Prime(_)) || matches!(term, Term::Var(var) if routine.primed.contains(var))
        };
        let message = "the postcondition has no primed name, so it speaks only of the first state".to_owned();
        (!subterms(model, post).any(is_primed)).then(|| Note {
            code: "no-prime",
            message,
            span: model.terms.span(post),
        })
    }

    /// What to ask after the command at `index` found nothing within its bound, most telling first.
    pub fn questions(&self, index: usize, reading: Reading) -> Vec<Question> {
        match reading {
            Reading::Automaton => Vec::new(),
            _ => self.try_questions(index).unwrap_or_default(),
        }
    }

    fn try_questions(&self, index: usize) -> Option<Vec<Question>> {
        // Each question holds a model, and nobody reads this many notes.
        const MAX_LOOPS: usize = 16;
        let query = &self.commands[index];
        let Subject::Routine { scopes, lurs, .. } = &query.subject else { return None };
        let (model, flat) = self.flatten(index)?.ok()?;
        let mut execution = Execution::new(model, &flat, scopes, query.name.span).ok()?;
        let unrolled = Unrolled::new(&mut execution, *lurs).ok()?;
        let runs = execution.conclude([]);
        let mut model = execution.model;
        let mut asked: Vec<(TermId, bool, &'static str, String, Span)> = Vec::new();
        let bound = format!("`lurs {}{}`", if lurs.is_exact { "exactly " } else { "" }, lurs.count);
        let within = if flat.loops.is_empty() { String::new() } else { format!(" within {bound}") };
        let is_check = query.kind == CommandKind::Check;
        if is_check {
            let message = format!("no run from the precondition comes to the end{within}, so nothing was checked");
            asked.push((unrolled.completes(), false, "no-run", message, query.name.span));
        }
        // A loop that was inlined at several calls is one loop to the user.
        let by_place = flat.loops.iter().map(|(id, found)| (found.span, id)).into_group_map();
        for (span, copies) in by_place.into_iter().sorted().take(MAX_LOOPS) {
            let is_while = flat.loops[copies[0]].is_while;
            if is_check && lurs.count > 0 {
                let is_entered = or(&mut model, copies.iter().flat_map(|&id| unrolled.loops.entered[id].clone()));
                // Where every run enters the loop, this is the first question again.
                if model.terms[is_entered] != Term::Bool(true) {
                    let message = format!("no complete run{within} executes the body of this loop");
                    asked.push((
                        and(&mut model, [is_entered, unrolled.completes()]),
                        false,
                        "dead-loop",
                        message,
                        span,
                    ));
                }
            }
            if is_while {
                let is_cut = or(&mut model, copies.iter().flat_map(|&id| unrolled.loops.cut_off[id].clone()));
                asked.push((
                    is_cut,
                    true,
                    "cut-off",
                    format!("some runs of this `while` need more than {bound}, and were left out"),
                    span,
                ));
            }
        }
        let question = |(goal, applies_if_found, code, message, span)| {
            let mut model = model.clone();
            let formula = and(&mut model, [runs, goal]);
            let (name, scopes) = (query.name.clone(), scopes.clone());
            let command = Command { name, kind: CommandKind::Run, formula, scopes, time: Time::Static, expect: None };
            Question { model, command, applies_if_found, note: Note { code, message, span } }
        };
        Some(asked.into_iter().map(question).collect())
    }
}
