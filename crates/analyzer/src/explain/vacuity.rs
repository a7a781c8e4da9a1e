//! Whether a command has no instance for a reason that its author did not mean.

use alnico_ir::{Behaviour, CommandKind, Model, Note, Quantifier, Span, TemporalOp, Term, TermId, Time};

use super::assumptions::{assemble, with_only_fact};
use super::inquiry::{Inquiry, Reply};
use super::{dead_ends, short_paths};
use crate::notations::Program;

/// How deep the search for an assertion's premise follows calls, which ends recursion.
const MAX_CALL_DEPTH: u32 = 8;

/// For a command without an instance.
pub(super) fn examine(inquiry: &mut Inquiry) {
    match inquiry.problem.program() {
        Some(program) => examine_program(inquiry, program),
        None => examine_facts_and_goal(inquiry, true),
    }
}

/// For a check whose assertion holds in every state that can be reached, dead ends included.
pub(super) fn examine_proved(inquiry: &mut Inquiry) {
    match inquiry.problem.program() {
        Some(program) => examine_program(inquiry, program),
        None => examine_facts_and_goal(inquiry, false),
    }
}

fn examine_program(inquiry: &mut Inquiry, program: &Program) {
    inquiry.notes.extend(program.evident_note());
    let budget = inquiry.budget();
    for question in program.questions() {
        let is_of_vacuity = question.note.code == "no-run";
        // Where nothing runs, no loop does.
        if question.note.code == "dead-loop" && inquiry.notes.iter().any(|note| note.code == "no-run") {
            continue;
        }
        let budget = if is_of_vacuity { inquiry.budget() } else { budget.clone() };
        match inquiry.ask_command(question.model, question.command, &budget) {
            Reply::Open if is_of_vacuity => inquiry.leave_vacuity_open("whether any run comes to the end"),
            Reply::Open => {
                inquiry.leave_open(&format!("whether `{}` applies here", question.note.code), question.note.span);
            }
            reply if reply.is_yes() != question.applies_if_found => {}
            _ if is_of_vacuity => inquiry.find_vacuous(question.note),
            _ => inquiry.notes.push(question.note),
        }
    }
}

fn examine_facts_and_goal(inquiry: &mut Inquiry, may_hide_violation: bool) {
    let (command, mut model) = (inquiry.problem.command(), inquiry.problem.model().clone());
    let is_check = command.kind == CommandKind::Check;
    let mut place = None;
    let premise = is_check.then(|| premise(&mut model, command.formula, 0, &mut place)).flatten();
    // An instance of the premise is one of the facts too, so the usual case takes one question.
    let is_exercised = premise.map(|premise| inquiry.ask(model.clone(), premise, command.time, &inquiry.budget()));
    if !is_exercised.as_ref().is_some_and(Reply::is_yes) {
        let anything = model.conjoin(Vec::new());
        match inquiry.ask(model.clone(), anything, command.time, &inquiry.budget()) {
            Reply::Yes(_) => {}
            Reply::No => return inquiry.find_vacuous(why_no_instance(inquiry, model)),
            Reply::Open => return inquiry.leave_vacuity_open("whether the facts have any instance"),
        }
    }
    match command.time {
        _ if !may_hide_violation => {}
        Time::Lasso(steps) if is_check => dead_ends::examine(inquiry, steps),
        Time::Path { snapshots, step } if is_check => short_paths::examine(inquiry, snapshots, step),
        _ => {}
    }
    let place = place.unwrap_or_default();
    match is_exercised {
        _ if inquiry.notes.iter().any(|note| note.code == "deadlock") => {}
        Some(Reply::No) => {
            inquiry.note("premise", "the premise of the assertion never holds, so the check says nothing", place);
        }
        Some(Reply::Open) => inquiry.leave_open("whether the premise of the assertion ever holds", place),
        Some(Reply::Yes(_)) | None => {}
    }
}

fn why_no_instance(inquiry: &Inquiry, mut model: Model) -> Note {
    let (command, budget) = (inquiry.problem.command(), inquiry.budget());
    let note = |code, message: String| Note { code, message, span: command.name.span };
    let anything = model.conjoin(Vec::new());
    if let Time::Path { snapshots, .. } = command.time
        && inquiry.ask(model.clone(), anything, Time::Path { snapshots, step: anything }, &budget).is_yes()
    {
        let length = inquiry.problem.sizes().sigs[snapshots].atoms;
        let cause = "reaches a dead end or breaks a fact before it has";
        return note("deadlock", format!("every path {cause} {length} snapshots, so every check passes"));
    }
    let behaviour = Behaviour::of_facts(&mut model);
    if let (Time::Lasso(steps), false) = (command.time, behaviour.steps.is_empty()) {
        let ask = |steps: &[TermId]| {
            let mut model = model.clone();
            let fact = assemble(&mut model, &behaviour, &[&behaviour.invariants, steps].concat(), &[]);
            inquiry.ask(with_only_fact(model, fact), anything, command.time, &budget)
        };
        if ask(&[]).is_yes() && (behaviour.others.is_empty() || ask(&behaviour.steps).is_no()) {
            let ending = dead_ends::how_it_ends(steps);
            return note("deadlock", format!("the facts allow a first state, but every run {ending}"));
        }
    }
    note("no-instance", "the facts have no instance within the scope, whatever the command asks".to_owned())
}

/// A formula that holds wherever `assertion` is put to the test; `None` if it always is.
///
/// `place` becomes the innermost premise on the way, or else the outermost bound.
fn premise(model: &mut Model, assertion: TermId, depth: u32, place: &mut Option<Span>) -> Option<TermId> {
    let term = match model.terms[assertion].clone() {
        Term::Implies(condition, conclusion) => {
            *place = Some(model.terms.span(condition));
            let mut inner_place = None;
            // `all` in a conclusion may well range over nothing.
            let is_chained =
                matches!(model.terms[conclusion], Term::Implies(..) | Term::Temporal(TemporalOp::Always, _));
            let inner = is_chained.then(|| premise(model, conclusion, depth, &mut inner_place)).flatten();
            *place = inner_place.or(*place);
            Term::And([condition].into_iter().chain(inner).collect())
        }
        Term::Quantified(Quantifier::All, decls, body) => {
            place.get_or_insert(model.terms.span(decls.first()?.bound.terms()[0]));
            let inner = premise(model, body, depth, place).unwrap_or_else(|| model.conjoin(Vec::new()));
            Term::Quantified(Quantifier::Some, decls, inner)
        }
        Term::Temporal(TemporalOp::Always, operand) => {
            Term::Temporal(TemporalOp::Eventually, premise(model, operand, depth, place)?)
        }
        Term::And(parts) if !parts.is_empty() => {
            Term::Or(parts.into_iter().map(|part| premise(model, part, depth, place)).collect::<Option<_>>()?)
        }
        Term::Call(..) | Term::Let(..) if depth < MAX_CALL_DEPTH => {
            let body = model.unfold(assertion);
            return premise(model, body, depth + 1, place);
        }
        _ => return None,
    };
    Some(model.generate(term))
}
