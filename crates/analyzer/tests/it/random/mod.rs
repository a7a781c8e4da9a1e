//! Seeded random models, answered by the kernel and by brute force through the evaluator.
//!
//! `ALNICO_SEEDS=1000..5000` tries other seeds than the usual ones.

mod brute_force;
pub mod generator;

use std::collections::BTreeSet;

use alnico_analyzer::ir::{CommandKind, Env, Gap, IntMode, Quantifier, Semantics, Term};
use alnico_analyzer::{Fault, Instance, Levers, Options, Spec};
use fastrand::Rng;

use self::brute_force::{Key, key, traces};
use self::generator::{Features, model};

/// More instances than this are not enumerated.
const MAX_COUNT: usize = 150;

#[test]
fn relational_models() {
    compare(Features::default());
}

#[test]
fn integer_models() {
    compare(Features { integers: true, ..Features::default() });
}

#[test]
fn higher_order_models() {
    compare(Features { higher_order: true, ..Features::default() });
}

#[test]
fn future_models() {
    compare(Features { future: true, ..Features::default() });
}

#[test]
fn past_models() {
    compare(Features { future: true, past: true, ..Features::default() });
}

#[test]
fn transition_systems() {
    compare(Features { future: true, machine: true, ..Features::default() });
}

#[test]
fn models_with_everything() {
    compare(Features { integers: true, higher_order: true, future: true, past: true, machine: false });
}

fn compare(features: Features) {
    let (mut verdicts, mut failures) = ([0, 0], Vec::new());
    for seed in crate::seeds(0..60) {
        let mut rng = Rng::with_seed(seed);
        let text = model(&mut rng, features);
        let spec = crate::load(&text);
        let semantics = Semantics { ints: if rng.bool() { IntMode::Exact } else { IntMode::Wrap }, unrolls: None };
        let Some(expected) = instances_by_brute_force(&spec, semantics) else { continue };
        verdicts[usize::from(expected.is_empty())] += 1;
        for (symmetry, levers) in
            [(20, Levers::ALL), (0, Levers::ALL), (0, Levers::NONE), (20, Levers::from_bits(rng.u32(..)))]
        {
            let options = Options { semantics, symmetry, levers, jobs: rng.usize(1..=2), ..Options::default() };
            if let Err(fault) = agrees(&spec, &options, &expected) {
                failures.push(format!("seed {seed}: {fault}\n{options:?}\n{text}"));
                break;
            }
        }
    }
    failures.sort_by_key(String::len);
    assert!(
        failures.is_empty(),
        "{} disagree; the shortest:\n{}",
        failures.len(),
        failures[..failures.len().min(3)].join("\n\n")
    );
    assert!(verdicts.iter().all(|&count| count * 8 > verdicts[0] + verdicts[1]), "lopsided verdicts: {verdicts:?}");
}

/// `None` if there are too many traces to try, or the evaluator cannot tell.
fn instances_by_brute_force(spec: &Spec, semantics: Semantics) -> Option<BTreeSet<Key>> {
    let problem = spec.problem(0, &Options { semantics, ..Options::default() }).unwrap();
    let mut instances = BTreeSet::new();
    for trace in traces(&problem)? {
        match problem.evaluator(&trace).check() {
            Ok(()) => drop(instances.insert(key(problem.model(), &trace))),
            Err(violation) if violation.gap == Some(Gap::Unknown) => return None,
            Err(_) => {}
        }
    }
    Some(instances)
}

/// Compares the verdict and the shortest length, and without symmetry breaking the whole set of instances.
fn agrees(spec: &Spec, options: &Options, expected: &BTreeSet<Key>) -> Result<(), String> {
    let mut solver = spec.solver(0, options).unwrap();
    let mut next = || solver.next_instance().map_err(|fault: Fault| fault.to_string());
    let first = next()?;
    if first.as_ref().is_some_and(|instance| !shows_true_witnesses(instance)) {
        return Err("the witnesses that are shown do not satisfy the goal".to_owned());
    }
    let (length, shortest) = (first.as_ref().map(|it| it.trace().states.len()), expected.iter().map(Key::len).min());
    if length != shortest {
        return Err(format!("the first trace has {length:?} states, but the shortest has {shortest:?}"));
    }
    // An exact child owns its atoms, which leaves fewer labellings than brute force tries.
    let has_exact_child = spec.sources().iter().any(|(_, file)| file.text.contains("one sig O extends"));
    let is_comparable = options.symmetry == 0 && expected.len() <= MAX_COUNT && !has_exact_child;
    let (mut found, mut instance) = (BTreeSet::new(), first.filter(|_| is_comparable));
    while let Some(it) = instance {
        let witnesses = it.trace().witnesses.iter().filter(|witness| witness.label.is_some());
        let witnesses: Vec<_> = witnesses.map(|witness| witness.value.clone()).collect();
        if !found.insert((key(it.problem().model(), it.trace()), witnesses)) {
            return Err(format!("an instance came twice: {:?}", it.trace().states));
        }
        instance = next()?;
    }
    let found: BTreeSet<Key> = found.into_iter().map(|(key, _)| key).collect();
    if is_comparable && found != *expected {
        return Err(format!("{} instances were found, but there are {}", found.len(), expected.len()));
    }
    Ok(())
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
