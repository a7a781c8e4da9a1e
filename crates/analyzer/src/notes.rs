//! Reasons to doubt an answer, found by solving variants of the command.

use alnico_ir::{
    Behaviour, Command, CommandKind, Model, Name, Note, Paragraph, Quantifier, Reads, Span, Steps, TemporalOp, Term,
    TermId, Time,
};
use alnico_ir::{BinaryOp, CompareOp, IntMode, SigKind};
use alnico_kernel::{Control, Options, ProofSummary};
use itertools::Itertools;

use crate::Problem;
use crate::solver::has_instance;

/// How deep the search for an assertion's premise follows calls, which ends recursion.
const MAX_CALL_DEPTH: u32 = 8;

/// They all have one cure, so a few will do.
const MAX_MISFITS: usize = 3;

pub(crate) fn overflows(problem: &Problem, places: &[Span]) -> impl Iterator<Item = Note> {
    let integers = problem.sizes().integers();
    let range = match integers.is_empty() {
        true => "when there are no integer atoms".to_owned(),
        false => format!("outside {}..{}", integers.start, integers.end - 1),
    };
    let message = format!("a number here may divide by zero or be needed as an atom {range}; such cases are left out");
    places.iter().unique().map(move |&span| Note { code: "overflow", message: message.clone(), span })
}

/// Literals and counts that the bit width cannot hold, where that changes what the text seems to say.
pub(crate) fn misfits(problem: &Problem) -> Vec<Note> {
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
    terms.filter_map(misfit).sorted_by_key(|note| note.span).dedup().take(MAX_MISFITS).collect()
}

/// For a command without an instance.
pub(crate) fn doubts(problem: &Problem, options: &Options, control: &Control) -> Vec<Note> {
    let inquiry = Inquiry { problem, options, control };
    let mut notes: Vec<Note> =
        problem.lowered.has_plain_goal().then(|| inquiry.vacuity()).flatten().into_iter().collect();
    notes.extend(problem.lowered.evident_notes());
    for question in problem.lowered.questions() {
        // Where nothing runs, no loop does.
        let is_implied = question.note.code == "dead-loop" && notes.iter().any(|note| note.code == "no-run");
        if !is_implied
            && control.check().is_ok()
            && has_instance(problem.variant(question.model, question.command), options, control)
                == Some(question.applies_if_found)
        {
            notes.push(question.note);
        }
    }
    notes
}

/// For a check whose proof had to rule out paths that reach the goal, where no fairness could be what does that.
pub(crate) fn proved_by_deadlock(problem: &Problem, proof: &ProofSummary) -> Option<Note> {
    let command = problem.command();
    let is_unfair = || Behaviour::of_command(&mut problem.model().clone(), command).others.len() > 1;
    (proof.needs_liveness && command.kind == CommandKind::Check && command.is_lasso() && !is_unfair()).then(|| {
        let stuck = is_stuck(Steps { min: 1, max: None });
        Note {
            code: "deadlock",
            message: format!("the assertion can be broken, but every run that breaks it {stuck}"),
            span: command.name.span,
        }
    })
}

struct Inquiry<'a> {
    problem: &'a Problem,
    options: &'a Options,
    control: &'a Control,
}

impl Inquiry<'_> {
    fn vacuity(&self) -> Option<Note> {
        let command = self.problem.command();
        let mut model = self.problem.model().clone();
        let is_check = command.kind == CommandKind::Check;
        let mut place = None;
        let premise = is_check.then(|| premise(&mut model, command.formula, 0, &mut place)).flatten();
        // An instance of the premise is one of the facts too, so the usual case takes one question.
        let is_exercised = premise.and_then(|premise| self.ask(model.clone(), premise, command.time));
        if is_exercised != Some(true) {
            let anything = model.conjoin(Vec::new());
            if !self.ask(model.clone(), anything, command.time)? {
                return Some(self.explain_no_instance(model));
            }
        }
        let dead_end = (is_check && command.is_lasso()).then(|| self.dead_end(model)).flatten();
        dead_end.or_else(|| {
            let message = "the premise of the assertion never holds, so the check says nothing".to_owned();
            (is_exercised == Some(false)).then(|| Note { code: "premise", message, span: place.unwrap_or_default() })
        })
    }

    fn explain_no_instance(&self, mut model: Model) -> Note {
        let command = self.problem.command();
        let note = |code, message: String| Note { code, message, span: command.name.span };
        if let Time::Path { snapshots, .. } = command.time {
            let anything = model.conjoin(Vec::new());
            if self.ask(model.clone(), anything, Time::Path { snapshots, step: anything }) == Some(true) {
                let length = self.problem.sizes().sigs[snapshots].atoms;
                let cause = "reaches a dead end or breaks a fact before it has";
                return note("deadlock", format!("every path {cause} {length} snapshots, so every check passes"));
            }
        }
        let behaviour = Behaviour::of_facts(&mut model);
        if let (Time::Lasso(steps), false) = (command.time, behaviour.steps.is_empty()) {
            let anything = model.conjoin(Vec::new());
            let first_states = with_facts(&model, &behaviour, &[]);
            let safe_runs = with_facts(&model, &behaviour, &behaviour.steps);
            if self.ask(first_states, anything, command.time) == Some(true)
                && (behaviour.others.is_empty() || self.ask(safe_runs, anything, command.time) == Some(false))
            {
                return note("deadlock", format!("the facts allow a first state, but every run {}", is_stuck(steps)));
            }
        }
        note("no-instance", "the facts have no instance within the scope, whatever the command asks".to_owned())
    }

    /// Whether `always p` passes only because the states that break `p` lie on no infinite trace.
    fn dead_end(&self, mut model: Model) -> Option<Note> {
        let command = self.problem.command();
        let Time::Lasso(steps) = command.time else { return None };
        let mut behaviour = Behaviour::of_command(&mut model, command);
        let mut reads = Reads::default();
        let mut assertion = None;
        for &other in &behaviour.others {
            let Term::Not(always) = model.terms[other] else { continue };
            let Term::Temporal(TemporalOp::Always, invariant) = model.terms[always] else { continue };
            let usage = reads.of(&model, invariant);
            if !usage.is_temporal && usage.lookahead() == 0 {
                assertion = Some((other, invariant));
            }
        }
        let (violation, invariant) = assertion.filter(|_| !behaviour.steps.is_empty())?;
        let (fairness, frozen) = (behaviour.others.len() > 1, std::mem::take(&mut behaviour.frozen));
        let is_open = |term: &TermId| reads.of(&model, *term).has_free_variables();
        if behaviour.initial.iter().chain(&behaviour.invariants).chain(&behaviour.steps).any(is_open) {
            return None;
        }
        let exists = |model: &mut Model, body| match frozen.is_empty() {
            true => body,
            false => model.generate(Term::Quantified(Quantifier::Some, frozen.clone(), body)),
        };
        let mut bounds = frozen.iter().flat_map(|decl| decl.bound.terms());
        if !bounds.all(|bound| reads.of(&model, bound).is_static()) {
            return None;
        }

        let broken = model.generate(Term::Not(invariant));
        let (broken, violation) = (exists(&mut model, broken), exists(&mut model, violation));
        let states = model.conjoin(behaviour.invariants.clone());
        let step = model.conjoin([&behaviour.steps[..], &[states]].concat());
        let end = model.conjoin(vec![states, broken]);
        let start = model.conjoin(behaviour.initial.clone());
        let run = Time::Run { step, end, steps: Steps { min: 1, ..steps } };
        let is_reached = self.ask(Model { facts: Vec::new(), ..model.clone() }, start, run)?;
        // Fairness may rule the bad run out on purpose.
        let is_unfair =
            || self.ask(with_facts(&model, &behaviour, &behaviour.steps), violation, command.time) != Some(false);
        (is_reached && !(fairness && is_unfair())).then(|| Note {
            code: "deadlock",
            message: format!(
                "a state that breaks the assertion can be reached, but every run through it {}",
                is_stuck(steps)
            ),
            span: model.terms.span(invariant),
        })
    }

    fn ask(&self, model: Model, formula: TermId, time: Time) -> Option<bool> {
        let command = Command { kind: CommandKind::Run, formula, time, ..self.problem.command().clone() };
        has_instance(self.problem.variant(model, command), self.options, self.control)
    }
}

fn is_stuck(steps: Steps) -> String {
    match steps.max {
        Some(max) => format!("deadlocks or needs more than {max} steps to loop; only infinite runs count"),
        None => "deadlocks; only infinite runs count".to_owned(),
    }
}

/// The model whose facts are the initial condition, the invariants and `steps`.
fn with_facts(model: &Model, behaviour: &Behaviour, steps: &[TermId]) -> Model {
    let mut model = model.clone();
    let always = model.conjoin([&behaviour.invariants, steps].concat());
    let always = model.generate(Term::Temporal(TemporalOp::Always, always));
    let mut body = model.conjoin([&behaviour.initial[..], &[always]].concat());
    if !behaviour.frozen.is_empty() {
        body = model.generate(Term::Quantified(Quantifier::Some, behaviour.frozen.clone(), body));
    }
    Model { facts: vec![Paragraph { name: Name::new("", Span::default()), body }], ..model }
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
