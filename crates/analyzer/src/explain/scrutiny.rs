//! From a command's first finding to its verdict, with all that qualifies it.

use std::time::Instant;

use alnico_ir::CommandKind;
use alnico_kernel::{Control, Move, Options};

use super::inquiry::Inquiry;
use super::{dead_actions, hazards, vacuity, whole_graph, width};
use crate::{Answer, Caveat, Fault, Finding, Problem, Solver};

/// The first finding of a fresh `solver`, which is replaced if the command needs a larger bit width. Records it in
/// `answer`, with its caveats and, if `wants_notes`, its notes.
pub(crate) fn scrutinise(
    solver: &mut Solver,
    wants_notes: bool,
    control: &Control,
    answer: &mut Answer,
) -> Result<Finding, Fault> {
    if solver.problem().on_whole_graph().is_some() {
        return whole_graph::scrutinise(solver, wants_notes, control, answer);
    }
    let as_stated = solver.problem().clone();
    let mut finding = solver.find(Move::Next, control)?;
    let is_check = as_stated.command().kind == CommandKind::Check;
    let mut fit = hazards::Fit::Always;
    if is_check && !finding.has_instance() {
        let widened = width::widen(&as_stated, solver, finding, control);
        answer.record_width(solver.problem());
        (finding, fit) = widened?;
    }
    if is_check
        && !finding.has_instance()
        && let Some(instance) = hazards::undefined_on(solver, fit, control)?
    {
        let span = instance.listing().story.blame.map_or(answer.heading.span, |blame| blame.span);
        answer.undefined_on = Some(instance);
        return Err(Fault::Undefined(span));
    }
    answer.record(&finding, solver);

    let started = Instant::now();
    let mut inquiry = Inquiry::new(solver.problem(), solver.options(), control);
    inquiry.caveats.extend(fit.caveat());
    if !finding.has_instance() {
        hazards::recursion(&mut inquiry, solver.hazards());
    }
    // The shares of a command would all say the same.
    if wants_notes && solver.options().shard.is_none_or(|shard| shard.index == 0) {
        hazards::numbers(&mut inquiry, solver.hazards(), finding.has_instance(), fit);
        if !finding.has_instance() {
            vacuity::examine(&mut inquiry);
        }
        if is_check && !finding.has_instance() && inquiry.caveats.iter().all(|caveat| !caveat.is_of_vacuity()) {
            dead_actions::examine(&mut inquiry);
        }
    }
    if inquiry.caveats.contains(&Caveat::Vacuous) {
        inquiry.caveats.retain(|&caveat| caveat != Caveat::PerhapsVacuous);
    }
    answer.record_doubts(inquiry.notes, inquiry.caveats, started);
    Ok(finding)
}

/// Records whether a check that is proved for every scope is vacuous at its own.
pub(crate) fn doubt_proof(problem: &Problem, options: &Options, control: &Control, answer: &mut Answer) {
    let (started, mut inquiry) = (Instant::now(), Inquiry::new(problem, options, control));
    vacuity::examine_proved(&mut inquiry);
    answer.record_doubts(inquiry.notes, inquiry.caveats, started);
}
