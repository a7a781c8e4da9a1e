//! Each engine, made to answer first, against the plain bounded search, which brute force vouches for.

use alnico_analyzer::ir::{Command, Steps, Time};
use alnico_analyzer::{Control, Finding, Levers, Move, Options, Problem, Solver, Spec};
use fastrand::Rng;

use super::{Failure, Features, Judged, any_semantics, first_length, require, try_models};

/// A proof is put to the bounded search up to this length.
const FAR: u32 = 8;

#[test]
fn proofs_agree_with_the_bounded_search() {
    let tally = try_models(0..400, Features::of_seed, compare);
    tally.assert_common(
        &["trace", "proof by induction", "proof with lemmas", "proof by cases", "proof by visiting"],
        200,
    );
}

fn compare(spec: &Spec, rng: &mut Rng) -> Judged {
    let plain = Options { semantics: any_semantics(rng), symmetry: 0, levers: Levers::NONE, ..Options::default() };
    let problem = spec.problem(0, &plain)?;
    let Time::Lasso(steps) = problem.command().time else { return Ok(vec!["static"]) };
    let within = first_length(&problem, &plain)?;
    let far = first_length(&with_steps(&problem, Steps { min: 1, max: Some(FAR) }, &plain)?, &plain)?;

    let mut words = Vec::new();
    for engine in crate::ENGINES.into_iter().chain([Levers::RIVAL]) {
        for is_bounded in [true, false] {
            let levers = if rng.bool() { Levers::ALL } else { Levers::from_bits_truncate(rng.u32(..)) };
            let levers = crate::going_first(engine, levers);
            let options = Options { levers, symmetry: 20 * rng.u32(..2), jobs: rng.usize(1..=4), ..plain.clone() };
            let steps = if is_bounded { steps } else { Steps { min: 1, max: None } };
            let mut solver = Solver::new(with_steps(&problem, steps, &options)?, options.clone());
            let finding = solver.find(Move::Next, &Control::default())?;
            let (length, agrees) = match &finding {
                Finding::Instance(instance) => {
                    let length = instance.trace().states.len();
                    let expected = if is_bounded { within } else { far };
                    (Some(length), expected == Some(length) || expected.is_none() && length > FAR as usize)
                }
                Finding::None => (None, far.is_none()),
                Finding::NoneWithinBound(_) => (None, is_bounded && within.is_none()),
            };
            require(agrees, "the engines disagree", || {
                format!("{length:?} states in {steps:?}; alone, {within:?} and then {far:?}\n{options:?}")
            })?;
            words.push(match solver.proof() {
                None if length.is_some() => "trace",
                None => "no proof",
                Some(proof) if proof.states_visited.is_some() => "proof by visiting",
                Some(_) if is_bounded && engine == Levers::DECOMPOSITION => "proof by cases",
                Some(proof) if proof.lemmas.is_empty() => "proof by induction",
                Some(_) => "proof with lemmas",
            });
        }
    }
    Ok(words)
}

fn with_steps(problem: &Problem, steps: Steps, options: &Options) -> Result<Problem, Failure> {
    let command = Command { time: Time::Lasso(steps), ..problem.command().clone() };
    Ok(Problem::from_ir(problem.model().clone(), command, options)?)
}
