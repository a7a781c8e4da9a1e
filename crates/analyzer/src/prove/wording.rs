//! The invariant in the model's notation, and why there is no proof.

use alnico_alloy::print::{Printer, Style};
use alnico_ir::{Span, Time};
use alnico_kernel::Limit;
use alnico_prover::{Attempt, Obstacle, Subject};
use itertools::Itertools;

use super::Inputs;
use crate::Fault;

/// Wider than any formula, so that each has one line.
const WIDTH: usize = 1 << 20;

/// The assertion, the given lemmas and the inferred ones. A static check has none.
pub(super) fn invariant(attempt: &mut Attempt, inputs: &Inputs) -> Vec<String> {
    // The end of a program is no formula that a user wrote.
    let is_program = matches!(inputs.problem.command().time, Time::Run { .. });
    let stated = attempt.claims.iter().rev().filter(|(subject, _)| !is_program || *subject != Subject::Assertion);
    let terms = stated.map(|&(_, term)| term).chain(attempt.lemmas.iter().copied()).collect_vec();
    let terms = terms.into_iter().flat_map(|term| attempt.model.conjuncts(term, |_, _| false)).collect_vec();
    let mut printer = Printer::new(&mut attempt.model, Style { is_excerpt: true, ..Style::default() }, terms.clone());
    terms
        .into_iter()
        .map(|term| printer.term(term).pretty(WIDTH).to_string().lines().map(str::trim).join(" "))
        .collect()
}

/// Comments for the top of an SMT-LIB script.
pub(super) fn preamble(attempt: &mut Attempt, inputs: &Inputs) -> String {
    let mut lines =
        vec![format!("{} holds at every scope if each check-sat below is unsat.", inputs.problem.heading())];
    let invariant = invariant(attempt, inputs);
    lines.extend((!invariant.is_empty()).then(|| "The invariant:".to_owned()));
    lines.extend(invariant.iter().map(|formula| format!("  {formula}")));
    lines.iter().map(|line| format!("; {}\n", line.replace(char::is_control, " "))).collect()
}

/// Its name and its place.
pub(super) fn subject(subject: Subject, inputs: &Inputs) -> (String, Span) {
    match subject {
        Subject::Lemma(position) => (inputs.proving.lemmas[position].clone(), inputs.places[position]),
        Subject::Assertion | Subject::Inferred(_) => (inputs.problem.heading().name.clone(), Span::default()),
    }
}

pub(super) fn fault(obstacle: Obstacle, inputs: &Inputs) -> Fault {
    let about = |which, words: &str| {
        let (name, span) = subject(which, inputs);
        (format!("`{name}` {words}"), span)
    };
    let anywhere = |words: &str| (words.to_owned(), Span::default());
    let (message, span) = match obstacle {
        Obstacle::Error(error) => return error.into(),
        Obstacle::Stopped(Limit::Work) | Obstacle::NoInvariant => {
            anywhere("no inductive invariant was found; help it with --lemma")
        }
        Obstacle::Stopped(limit) => return limit.into(),
        Obstacle::Untranslatable { what, span } => (format!("a proof for every scope cannot cover {what}"), span),
        Obstacle::Liveness => anywhere("a proof for every scope covers only safety, and this is liveness"),
        Obstacle::NeedsSolver => {
            anywhere("the proof needs an SMT solver; install z3 or cvc5, as with `apt install z3` or `brew install z3`")
        }
        Obstacle::Broken(which) => {
            about(which, "seems false in a state that can be reached, though perhaps only on the way to a deadlock")
        }
        Obstacle::NotInductive(which) if inputs.problem.command().time == Time::Static => {
            about(which, "seems false at some scope")
        }
        Obstacle::NotInductive(which) => about(which, "is not inductive"),
        Obstacle::Undecided(which) => about(which, "has a condition that could be neither proved nor refuted"),
    };
    Fault::Unproved { message, span }
}
