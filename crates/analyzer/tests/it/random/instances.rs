//! The kernel against brute force: the verdict, the shortest length, and the whole set of instances.

use std::collections::BTreeSet;

use alnico_analyzer::ir::{CommandKind, Env, Model, Quantifier, SigKind, Term, Trace};
use alnico_analyzer::{Instance, Levers, Options, Problem, Solver, Spec};
use fastrand::Rng;

use super::brute_force::{instances, ordered_by};
use super::keys::{Key, class, key};
use super::{Failure, Features, Judged, any_semantics, require, try_models};

/// More instances than this are not enumerated. Those that differ only in their witnesses count too.
const MAX_COUNT: usize = 150;

#[test]
fn the_kernel_agrees_with_brute_force() {
    let tally = try_models(0..1000, Features::of_seed, compare);
    tally.assert_common(&["sat", "unsat", "enumerated"], 5);
}

#[test]
fn an_undefined_range_counts_even_where_the_body_is_false() {
    let range = "(div[1, 0] = 0 implies A else none)";
    for goal in [format!("no a: A, b: {range} | no A"), format!("let R = {range} | no a: A, b: R | no A")] {
        let spec = crate::load(&format!("one sig A {{}} run {{ {goal} }} for 2 Int"));
        let problem = spec.problem(0, &Options::default()).unwrap();
        assert_eq!(instances(&problem), Some(Vec::new()), "{goal}");
    }
}

fn compare(spec: &Spec, rng: &mut Rng) -> Judged {
    let semantics = any_semantics(rng);
    let problem = spec.problem(0, &Options { semantics, ..Options::default() })?;
    let Some(expected) = instances(&problem) else { return Ok(vec!["too large"]) };
    let mut words = vec![if expected.is_empty() { "unsat" } else { "sat" }];
    for (symmetry, levers) in
        [(20, Levers::ALL), (0, Levers::NONE), (20 * rng.u32(..2), Levers::from_bits_truncate(rng.u32(..)))]
    {
        let options = Options { semantics, symmetry, levers, jobs: rng.usize(1..=2), ..Options::default() };
        let is_enumerated = agrees(&problem, &options, &expected)
            .map_err(|failure| Failure { details: format!("{}\n{options:?}", failure.details), ..failure })?;
        words.extend((is_enumerated && levers == Levers::NONE).then_some("enumerated"));
    }
    Ok(words)
}

/// Says whether the sets of instances were compared too.
fn agrees(problem: &Problem, options: &Options, expected: &[Trace]) -> Result<bool, Failure> {
    let mut solver = Solver::new(problem.clone(), options.clone());
    let first = solver.next_instance()?;
    let [length, shortest] = [first.as_ref().map(Instance::trace), expected.first()].map(|it| Some(it?.states.len()));
    require(length == shortest, "the kernel and brute force disagree", || {
        format!("the first trace has {length:?} states, but the shortest has {shortest:?}")
    })?;
    let Some(first) = first else { return Ok(false) };
    require(shows_true_witnesses(&first), "the witnesses that are shown do not satisfy the goal", String::new)?;
    if expected.len() > MAX_COUNT {
        return Ok(false);
    }
    let Some(found) = enumerate(first, &mut solver)? else { return Ok(false) };

    let identify: fn(&Model, &Trace) -> Key = if options.symmetry == 0 && !fixes_atoms(problem) { key } else { class };
    let [found, expected] = [&found[..], expected]
        .map(|traces| traces.iter().map(|trace| identify(problem.model(), trace)).collect::<BTreeSet<_>>());
    require(found == expected, "the kernel and brute force disagree", || {
        format!("{} instances were found, but there are {}", found.len(), expected.len())
    })?;
    Ok(true)
}

/// `None` if there are too many.
fn enumerate(first: Instance, solver: &mut Solver) -> Result<Option<Vec<Trace>>, Failure> {
    let (mut seen, mut traces, mut next) = (BTreeSet::new(), Vec::new(), Some(first));
    while let Some(instance) = next {
        let trace = instance.trace();
        let shown = trace.witnesses.iter().filter(|witness| witness.label.is_some());
        let witnesses: Vec<_> = shown.map(|witness| witness.value.clone()).collect();
        let is_new = seen.insert((key(instance.problem().model(), trace), witnesses));
        require(is_new, "an instance came twice", || format!("{:?}", trace.states))?;
        traces.push(trace.clone());
        if traces.len() > MAX_COUNT {
            return Ok(None);
        }
        next = solver.next_instance()?;
    }
    Ok(Some(traces))
}

/// An exact child owns its atoms and an ordering may come in one order, so not every labelling is an instance.
fn fixes_atoms(problem: &Problem) -> bool {
    let model = problem.model();
    model.sigs.iter().any(|(id, sig)| matches!(sig.kind, SigKind::Extends(_)) && problem.sizes().sigs[id].is_exact)
        || model.fields.ids().any(|field| ordered_by(model, field).is_some())
}

/// The evaluator takes witnesses as mere candidates, so those of an outermost existential are tried here.
fn shows_true_witnesses(instance: &Instance) -> bool {
    let (problem, trace) = (instance.problem(), instance.trace());
    let is_run = problem.command().kind == CommandKind::Run;
    let Term::Quantified(quantifier, decls, body) = &problem.model().terms[problem.command().formula] else {
        return true;
    };
    let shown = |var| trace.witnesses.iter().find(|witness| witness.var == var && witness.label.is_some());
    let mut vars = decls.iter().flat_map(|decl| &decl.vars);
    let env = vars.try_fold(Env::default(), |env, &var| Some(env.with(var, shown(var)?.value.clone())));
    let is_existential = *quantifier == if is_run { Quantifier::Some } else { Quantifier::All };
    !is_existential || env.is_some_and(|env| problem.evaluator(trace).holds(*body, &env, 0) == Ok(is_run))
}
