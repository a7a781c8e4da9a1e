//! Numbers that do not fit, divisions by zero and calls past the recursion depth: whether they really occur.

use std::sync::Arc;

use alnico_ir::{BinaryOp, CommandKind, CompareOp, IntMode, Note, SigKind, Span, Term, TermId, Time};
use alnico_kernel::{Cause, Control, Hazard, Hazards, Move, Outcome, Probe, Search};
use itertools::Itertools;

use super::inquiry::Inquiry;
use crate::solve::{MemoryWatch, guarded};
use crate::{Caveat, Fault, Instance, Problem, Solver};

/// They all have one cure, so a few will do.
const MAX_NOTES: usize = 3;

/// Whether a hazard can befall a command, at one place or at any.
#[derive(Clone, Copy)]
pub(super) struct Question {
    hazard: Hazard,
    place: Option<Span>,
    counts_skipped: bool,
}

/// The reply to a [`Question`]. Of several, the last listed here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Occurrence {
    Never,
    /// Not within the command's bound on the length of runs.
    NotWithinBound,
    Open,
    Possible,
}

/// Whether the numbers that a command computes fit the relations that should take them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Always,
    NotAlways,
    Open,
}

impl Fit {
    pub fn caveat(self) -> Option<Caveat> {
        match self {
            Fit::Always => None,
            Fit::NotAlways => Some(Caveat::LimitedByWidth),
            Fit::Open => Some(Caveat::PerhapsLimitedByWidth),
        }
    }
}

impl Question {
    pub fn of(hazard: Hazard) -> Question {
        Question { hazard, place: None, counts_skipped: hazard != Hazard::Misfit }
    }

    pub fn ask(self, inquiry: &Inquiry, budget: &Control) -> Occurrence {
        let in_a_run = self.probe(inquiry, false, budget);
        match inquiry.problem.command().time {
            Time::Path { .. } if in_a_run < Occurrence::Possible => in_a_run.max(self.probe(inquiry, true, budget)),
            _ => in_a_run,
        }
    }

    fn probe(self, inquiry: &Inquiry, is_whole: bool, budget: &Control) -> Occurrence {
        let (Question { hazard, place, counts_skipped }, problem) = (self, inquiry.problem);
        let probe = Some(Probe::Occurs { hazard, place, counts_skipped, is_whole });
        let outcome = guarded(problem.heading().span, &budget.watched_by(Arc::new(MemoryWatch::default())), |budget| {
            let search =
                Search::probing(problem.model(), problem.command(), problem.sizes(), &inquiry.options, probe, budget);
            Ok(search?.find(Move::Next, budget))
        });
        tracing::debug!(?hazard, is_found = matches!(outcome, Ok(Outcome::Found(_))), "probed");
        match outcome {
            Ok(Outcome::Found(_)) => Occurrence::Possible,
            Ok(Outcome::None) if !problem.has_built_in_bound() => Occurrence::Never,
            Ok(Outcome::None | Outcome::NoneWithin { .. }) => Occurrence::NotWithinBound,
            Ok(Outcome::Stopped(_)) | Err(_) => Occurrence::Open,
        }
    }

    /// A few of these places at which the hazard can occur, or is not known not to.
    fn places(self, inquiry: &Inquiry, candidates: Vec<Span>) -> Vec<(Span, Occurrence)> {
        let budget = inquiry.budget();
        let anywhere = if candidates.is_empty() { Occurrence::Never } else { self.ask(inquiry, &budget) };
        if anywhere < Occurrence::Open {
            return Vec::new();
        }
        let is_single = candidates.len() == 1;
        let at = |span| if is_single { anywhere } else { Question { place: Some(span), ..self }.ask(inquiry, &budget) };
        let replies = candidates.into_iter().map(|span| (span, at(span)));
        replies.filter(|&(_, occurrence)| occurrence >= Occurrence::Open).take(MAX_NOTES).collect()
    }
}

/// For a check that `solver` has found no counterexample to: an instance of the facts on which it has no value.
pub(super) fn undefined_on(solver: &Solver, fit: Fit, control: &Control) -> Result<Option<Instance>, Fault> {
    let (problem, hazards) = (solver.problem(), solver.hazards());
    // A misfit in a premise or a program's statement is a limit of the width, and leaves the assertion out of it.
    let cause = match fit {
        Fit::Always => Cause::Any,
        _ if problem.program().is_none() => Cause::NotAMisfitInAPremise,
        _ => Cause::ZeroDivisor,
    };
    let may_misfit = cause == Cause::NotAMisfitInAPremise && hazards.of(Hazard::Misfit).any(|site| !site.is_equation);
    let inquiry = Inquiry::new(problem, solver.options(), control);
    let may_divide = || {
        hazards.has(Hazard::ZeroDivisor)
            && Question::of(Hazard::ZeroDivisor).ask(&inquiry, &inquiry.budget()) >= Occurrence::Open
    };
    if !may_misfit && !may_divide() {
        return Ok(None);
    }
    let mut solver = Solver::new(Problem::clone(problem), solver.options().clone()).seeking_undefined(cause);
    // A share may come across the counterexample that another reports.
    Ok(solver.instance(control)?.filter(|instance| instance.problem().evaluator(instance.trace()).check().is_err()))
}

/// For a command without an instance.
pub(super) fn recursion(inquiry: &mut Inquiry, hazards: &Hazards) {
    let calls = hazards.of(Hazard::Recursion).map(|site| site.span).sorted().dedup().collect();
    let depth = inquiry.problem.semantics().unrolls.unwrap_or(0);
    let places = Question::of(Hazard::Recursion).places(inquiry, calls);
    inquiry.caveats.extend((!places.is_empty()).then_some(Caveat::CutOffRecursion));
    for (span, occurrence) in places {
        let can = occurrence.verb();
        let message = format!("this call {can} recur deeper than `--unrolls {depth}`, and is then false, 0 or empty");
        inquiry.note("cut-off", message, span);
    }
}

/// The `overflow` notes. `fit` is what is known of a check.
pub(super) fn numbers(inquiry: &mut Inquiry, hazards: &Hazards, has_instance: bool, fit: Fit) {
    let is_check = inquiry.problem.command().kind == CommandKind::Check;
    let evident = misfits(inquiry.problem);
    inquiry.notes.extend(evident.iter().cloned());
    // What was left out is of no account beside a counterexample.
    if is_check && has_instance {
        return;
    }
    let range = match inquiry.problem.sizes().integers() {
        integers if integers.is_empty() => "be needed as an atom, though there are none".to_owned(),
        integers => format!("be needed as an atom outside {}..{}", integers.start, integers.end - 1),
    };
    let counts_equations = if is_check { fit != Fit::Always } else { !has_instance && evident.is_empty() };
    for (hazard, harm) in [(Hazard::Misfit, range.as_str()), (Hazard::ZeroDivisor, "be zero where it divides")] {
        let sites = hazards.of(hazard).filter(|site| counts_equations || !site.is_equation);
        let question = Question { counts_skipped: true, ..Question::of(hazard) };
        for (span, occurrence) in question.places(inquiry, sites.map(|site| site.span).sorted().dedup().collect()) {
            let can = occurrence.verb();
            inquiry.note("overflow", format!("this number {can} {harm}; such cases are left out"), span);
        }
    }
}

impl Occurrence {
    fn verb(self) -> &'static str {
        if self == Occurrence::Possible { "can" } else { "may" }
    }
}

/// Literals and counts that the bit width cannot hold, where that changes what the text seems to say.
fn misfits(problem: &Problem) -> Vec<Note> {
    let (model, sizes) = (problem.model(), problem.sizes());
    let (integers, wraps) = (sizes.integers(), problem.semantics().ints == IntMode::Wrap);
    // The library's own literals are -1, 0 and 1.
    let literal = |term: TermId| match model.terms[term] {
        Term::Number(number) if !integers.contains(&number) && number.abs() > 1 => Some(number),
        _ => None,
    };
    let is_stored = |term: TermId| matches!(model.terms[term], Term::Binary(BinaryOp::Join, ..));
    let range = format!("{}..{}", integers.start, integers.end - 1);
    let misfit = |term: TermId| {
        let message = match model.terms[term] {
            Term::Number(_) if wraps => format!("{} is outside {range}, so it wraps around", literal(term)?),
            Term::Count(set) if wraps => {
                let Term::Sig(sig) = model.terms[set] else { return None };
                let is_scoped = matches!(model.sigs[sig].kind, SigKind::TopLevel | SigKind::Extends(_));
                (is_scoped && i64::from(sizes.sigs[sig].atoms) >= integers.end)
                    .then(|| format!("this count may be outside {range}, and then wraps around"))?
            }
            Term::Compare(CompareOp::Equal | CompareOp::In, a, b) if !wraps => {
                let number = [(a, b), (b, a)].into_iter().find_map(|(a, b)| literal(a).filter(|_| is_stored(b)))?;
                format!("{number} is outside {range}, so no field can hold it")
            }
            _ => return None,
        };
        Some(Note { code: "overflow", message, span: model.terms.span(term) })
    };
    let terms = model.reachable(model.constraints(problem.command())).into_iter().filter(|_| !integers.is_empty());
    terms.filter_map(misfit).sorted_by_key(|note| note.span).dedup().take(MAX_NOTES).collect()
}
