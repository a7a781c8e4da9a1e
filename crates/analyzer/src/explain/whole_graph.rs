//! What qualifies a verdict on the graph of all reachable snapshots.
//!
//! A step whose number does not fit is missing from the graph. That can hide a path, and so it can also make up a
//! counterexample that rests on there being none.

use std::time::Instant;

use alnico_kernel::{Control, Hazard, Limit, Move};

use super::hazards::{self, Fit, Occurrence, Question};
use super::inquiry::Inquiry;
use crate::ctl::Decision;
use crate::{Answer, Fault, Finding, Solver};

/// As [`super::scrutinise`].
pub(super) fn scrutinise(
    solver: &mut Solver,
    wants_notes: bool,
    control: &Control,
    answer: &mut Answer,
) -> Result<Finding, Fault> {
    let (finding, fit) = widen(solver, control, answer)?;
    let (decision, has_instance) = (decision(solver), finding.has_instance());
    if has_instance && fit != Fit::Always {
        let message =
            "this number may not fit the bit width, and the answer depends on the steps that are left out for that";
        let span = decision.hazards.of(Hazard::Misfit).map(|site| site.span).find(|span| !span.is_generated());
        return Err(Limit::Size { message: message.to_owned(), span: span.unwrap_or(answer.heading.span) }.into());
    }
    if !has_instance && solver.options().certifier.is_some() {
        let message = "a verdict on all reachable snapshots rests on no refutation that could be certified".to_owned();
        return Err(Limit::Size { message, span: answer.heading.span }.into());
    }
    answer.record(&finding, solver);

    let started = Instant::now();
    let mut steps = Inquiry::new(&decision.paths, solver.options(), control);
    let mut inquiry = Inquiry::new(solver.problem(), solver.options(), control);
    if !(has_instance && decision.is_existential) {
        hazards::recursion(&mut steps, &decision.hazards);
        if wants_notes {
            hazards::numbers(&mut steps, &decision.hazards, fit == Fit::Always, fit);
        }
    }
    inquiry.caveats.extend(fit.caveat().into_iter().chain(steps.caveats));
    inquiry.notes.extend(steps.notes);
    if wants_notes {
        inquiry.notes.extend(decision.doubt.clone());
        if let Some(note) = decision.vacuity.clone() {
            inquiry.find_vacuous(note);
        }
    }
    answer.record_doubts(inquiry.notes, inquiry.caveats, started);
    Ok(finding)
}

/// Decides the command again with more integers while a step may be missing, up to those that hold its literals and counts
/// and the next numbers after them.
fn widen(solver: &mut Solver, control: &Control, answer: &mut Answer) -> Result<(Finding, Fit), Fault> {
    let (as_stated, mut required) = (solver.problem().clone(), None);
    loop {
        answer.record_width(solver.problem());
        let finding = solver.find(Move::Next, control)?;
        let (decision, width) = (decision(solver), solver.problem().sizes().bitwidth);
        if finding.has_instance() && decision.is_existential || !decision.hazards.has(Hazard::Misfit) {
            return Ok((finding, Fit::Always));
        }
        let inquiry = Inquiry::new(&decision.paths, solver.options(), control);
        let fit = match Question::of(Hazard::Misfit).ask(&inquiry, &inquiry.budget()) {
            Occurrence::Never => return Ok((finding, Fit::Always)),
            Occurrence::Possible => Fit::NotAlways,
            Occurrence::Open | Occurrence::NotWithinBound => Fit::Open,
        };
        let given = decision.hazards.given_width;
        if width >= *required.get_or_insert(given.max(width) + 1) {
            return Ok((finding, fit));
        }
        *solver = solver.restarted(as_stated.widened(given.max(width + 1))?);
    }
}

fn decision(solver: &Solver) -> &Decision {
    solver.decision().expect("it has a finding")
}
