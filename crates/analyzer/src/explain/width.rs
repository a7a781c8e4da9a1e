//! Solves a check again with more integers, if it may have passed only because a number did not fit.

use alnico_ir::{Command, Steps, Time};
use alnico_kernel::{Control, Hazard, Move};

use super::hazards::{Fit, Occurrence, Question};
use super::inquiry::Inquiry;
use crate::notations::Program;
use crate::{Fault, Finding, Problem, Solver};

/// `solver` has found nothing for the check `as_stated`. Gives what it finds at the width that it ends with.
///
/// The width grows to hold the literals and counts and the next numbers after them, whatever that costs. From there it
/// grows towards the largest number that one step could compute, for as long as a budget lasts.
pub(super) fn widen(
    as_stated: &Problem,
    solver: &mut Solver,
    mut finding: Finding,
    control: &Control,
) -> Result<(Finding, Fit), Fault> {
    let given = solver.hazards().given_width;
    let required = given.max(as_stated.sizes().bitwidth) + 1;
    let (mut desired, mut spare) = (None, None);
    loop {
        let width = solver.problem().sizes().bitwidth;
        if finding.has_instance() || !solver.hazards().has(Hazard::Misfit) {
            return Ok((finding, Fit::Always));
        }
        let inquiry = Inquiry::new(solver.problem(), solver.options(), control);
        let fit = match Question::of(Hazard::Misfit).ask(&inquiry, &inquiry.budget()) {
            Occurrence::Never => return Ok((finding, Fit::Always)),
            Occurrence::NotWithinBound => return Ok((within_what_fits(finding, &inquiry), Fit::Always)),
            Occurrence::Possible => Fit::NotAlways,
            // Without its bound a program is a transition system, which suits the provers better.
            Occurrence::Open if inquiry.problem.program().is_some() && fits_in_every_run(&inquiry) => {
                return Ok((finding, Fit::Always));
            }
            Occurrence::Open => Fit::Open,
        };
        if width >= given {
            desired.get_or_insert(solver.hazards().computed_width);
        }
        if width < required {
            *solver = solver.restarted(as_stated.widened(given.max(width + 1))?);
            finding = solver.find(Move::Next, control)?;
            continue;
        }
        let spare = spare.get_or_insert_with(|| inquiry.budget());
        let wider = as_stated.widened(width + 1).ok().filter(|_| desired > Some(width));
        let wider = wider.map(|problem| solver.restarted(problem));
        match wider.and_then(|mut wider| Some((wider.find(Move::Next, spare).ok()?, wider))) {
            Some(found) => (finding, *solver) = found,
            None => return Ok((finding, fit)),
        }
    }
}

/// Every number fits within the command's bound. A proof may speak of longer runs only if they fit there too.
fn within_what_fits(finding: Finding, inquiry: &Inquiry) -> Finding {
    match (&finding, inquiry.problem.command().time) {
        (Finding::None, Time::Lasso(steps)) if !fits_in_every_run(inquiry) => Finding::NoneWithinBound(steps.max),
        (Finding::None, Time::Static) if inquiry.problem.has_built_in_bound() && !fits_in_every_run(inquiry) => {
            Finding::NoneWithinBound(None)
        }
        _ => finding,
    }
}

/// Whether every number is shown to fit in the runs of any length.
fn fits_in_every_run(inquiry: &Inquiry) -> bool {
    let problem = inquiry.problem;
    let (model, command) = match problem.command().time {
        Time::Lasso(_) => {
            let time = Time::Lasso(Steps { min: 1, max: None });
            (problem.model().clone(), Command { time, ..problem.command().clone() })
        }
        _ if let Some((model, command)) = problem.program().and_then(Program::unbounded) => {
            (model, Command { scopes: problem.command().scopes.clone(), ..command })
        }
        _ => return false,
    };
    problem.variant(model, command).is_ok_and(|unbounded| {
        let inquiry = Inquiry::new(&unbounded, &inquiry.options, inquiry.control());
        matches!(Question::of(Hazard::Misfit).ask(&inquiry, &inquiry.budget()), Occurrence::Never)
    })
}
