//! Whether a check on paths of one length passes only because the paths that break it end sooner.

use alnico_ir::{
    Atom, AtomKind, Command, Model, Note, Relation, SigId, SigScope, Span, Term, TermId, Time, Trace, TupleSet,
};
use alnico_kernel::{Control, Move, Options, Pin};

use super::inquiry::{Inquiry, Reply};
use crate::Solver;

const QUESTION: &str = "whether a dead end hides a counterexample";

pub(super) fn examine(inquiry: &mut Inquiry, snapshots: SigId, step: TermId) {
    let (problem, budget) = (inquiry.problem, inquiry.budget());
    // A short path that breaks a safety property still does when it is padded, so one question settles most checks.
    let mut model = problem.model().clone();
    let time = Time::Path { snapshots, step: or_idle(&mut model, step) };
    if inquiry.ask_command(model, Command { time, ..problem.command().clone() }, &budget).is_no() {
        return;
    }
    let length = problem.sizes().sigs[snapshots].atoms;
    for size in 1..length {
        let mut command = problem.command().clone();
        command.keep_default_scopes();
        command.scopes.sigs.retain(|scope| scope.sig != snapshots);
        command.scopes.sigs.push(SigScope {
            sig: snapshots,
            size,
            is_exact: true,
            growth: None,
            span: Span::default(),
        });
        let goes_on = match inquiry.ask_command(problem.model().clone(), command, &budget) {
            Reply::Yes(short) => continuation(inquiry, short.trace(), snapshots, &budget),
            Reply::No => continue,
            Reply::Open => Reply::Open,
        };
        match goes_on {
            // The assertion waits for something, and a longer path has it.
            Reply::Yes(_) => {}
            Reply::No => {
                let message = format!(
                    "a path of {size} of the {length} snapshots breaks the assertion, but it reaches a dead end or \
                     breaks a fact; only paths of full length count"
                );
                return inquiry.find_vacuous(Note { code: "deadlock", message, span: problem.command().name.span });
            }
            Reply::Open => return inquiry.leave_vacuity_open(QUESTION),
        }
    }
}

/// `step`, or one that changes nothing.
fn or_idle(model: &mut Model, step: TermId) -> TermId {
    let changing: Vec<Relation> = model.relations().filter(|&relation| model.is_var(relation)).collect();
    let mut frames = Vec::new();
    for relation in changing {
        let now = model.relation_term(relation);
        let next = model.generate(Term::Prime(now));
        frames.push(model.equal(next, now));
    }
    let idle = model.conjoin(frames);
    model.disjoin(vec![step, idle])
}

/// Is there a path of full length that starts with `short`?
fn continuation(inquiry: &Inquiry, short: &Trace, snapshots: SigId, budget: &Control) -> Reply {
    let (problem, mut model) = (inquiry.problem, inquiry.problem.model().clone());
    // The full universe has more snapshots, which moves the atoms that come after them.
    let is_snapshot = |atom: Atom| short.universe[atom] == AtomKind::Object(snapshots);
    let last_snapshot = short.universe.ids().rfind(|&atom| is_snapshot(atom));
    let added = problem.sizes().sigs[snapshots].atoms - short.states.len() as u32;
    let moved = |atom: &Atom| if Some(*atom) > last_snapshot { Atom(atom.0 + u64::from(added)) } else { *atom };

    let may_hold_snapshots = |relation| {
        model.type_of(relation).products.concat().iter().any(|&column| column == snapshots || column == SigId::UNIV)
    };
    let mut values = Vec::new();
    for relation in model.relations().filter(|&relation| !model.is_defined(relation) && !may_hold_snapshots(relation)) {
        let count = if model.is_var(relation) { short.states.len() } else { 1 };
        for (state, value) in short.states.iter().map(|state| &state[relation]).take(count).enumerate() {
            values.push((
                relation,
                state,
                TupleSet::from_sorted(value.arity(), value.atoms().iter().map(moved).collect()),
            ));
        }
    }
    let like: Vec<_> =
        values.iter().map(|(relation, state, value)| Pin { relation: *relation, state: *state, value }).collect();
    let command = inquiry.run(model.conjoin(Vec::new()), problem.command().time);
    let options = Options { symmetry: 0, ..inquiry.options.clone() };
    let solver = problem.variant(model, command).map(|full| Solver::new(full, options).plain());
    Reply::of(solver.and_then(|mut solver| solver.find(Move::Fitting { like: &like, unlike: &[] }, budget)))
}
