//! What the prover proves for every scope, against the bounded search at growing ones.

use std::time::Duration;

use alnico_analyzer::ir::{Command, CommandKind, Scopes, Steps, Time};
use alnico_analyzer::{Control, Fault, Finding, Limit, Move, Options, Problem, Solver, SolverCommand, Spec};
use alnico_prover::{Obstacle, Task};
use fastrand::Rng;

use super::{Features, Judged, any_semantics, require, try_models};
use crate::tools::{Z3, is_installed};

const PROVING_TIME: Duration = Duration::from_millis(250);
/// For each scope. A search that takes more is counted, and left.
const SEARCH_WORK: u64 = 100_000;
const LARGEST_SCOPE: u32 = 6;
const STATES: u32 = 6;

#[test]
fn no_proof_has_a_counterexample() {
    let z3 = is_installed(Z3).then(|| Z3.parse().unwrap());
    let tally = try_models(0..300, Features::of_seed, |spec, rng| compare(spec, rng, z3.as_ref()));
    tally.assert_common(&["static proof", "temporal proof", "no proof"], 50);
}

fn compare(spec: &Spec, rng: &mut Rng, z3: Option<&SolverCommand>) -> Judged {
    let options = Options { semantics: any_semantics(rng), ..Options::default() };
    let problem = spec.problem(0, &options)?;
    let (mut model, stated) = (problem.model().clone(), problem.command());
    let formula = if stated.kind == CommandKind::Run { model.negation(stated.formula) } else { stated.formula };
    let command = Command { kind: CommandKind::Check, formula, ..stated.clone() };
    let task = Task {
        model: &model,
        command: &command,
        sizes: problem.sizes(),
        semantics: options.semantics,
        kept: &[],
        lemmas: &[],
        choices: &[],
        infers: true,
        solver: z3.map(|z3| z3 as _),
        wants_script: false,
    };
    let attempt = alnico_prover::prove(&task, &Control::default().child(Some(PROVING_TIME)));
    match attempt.obstacle {
        None => {}
        Some(Obstacle::Stopped(limit @ Limit::Solver(_))) => return Err(Fault::from(limit).into()),
        Some(_) => return Ok(vec!["no proof"]),
    }

    let mut words = vec![if command.time == Time::Static { "static proof" } else { "temporal proof" }];
    words.extend((!attempt.lemmas.is_empty()).then_some("with lemmas"));
    words.extend(attempt.needs_solver.then_some("by the SMT solver"));
    let empty = stated.scopes.sigs.iter().filter(|scope| task.leaves_empty(scope.sig)).cloned().collect::<Vec<_>>();
    let grown = (1..=LARGEST_SCOPE).map(|size| {
        let width = problem.sizes().bitwidth;
        let bitwidth = Some(if width > 0 && size % 2 == 0 { width + 1 } else { width });
        let max_seq = stated.scopes.max_seq.filter(|&length| length == 0);
        Scopes { overall: Some(size), sigs: empty.clone(), bitwidth, max_seq, ..stated.scopes.clone() }
    });
    for scopes in [stated.scopes.clone()].into_iter().chain(grown) {
        let time = if command.is_lasso() { Time::Lasso(Steps { min: 1, max: Some(STATES) }) } else { command.time };
        let bounded =
            Problem::from_ir(model.clone(), Command { scopes: scopes.clone(), time, ..command.clone() }, &options)?;
        match Solver::new(bounded, options.clone()).find(Move::Next, &Control::default().with_budget(SEARCH_WORK)) {
            Err(Fault::Stopped(_)) => return Ok([words, vec!["a scope left open"]].concat()),
            finding => require(!matches!(finding?, Finding::Instance(_)), "a proof is false", || {
                format!("{scopes:?}\n{:?}", options.semantics)
            })?,
        }
    }
    Ok(words)
}
