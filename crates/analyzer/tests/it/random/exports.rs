//! What CaDiCaL and ABC make of an export, against the verdict of the command.

use alnico_analyzer::{Control, ExportFormat, Levers, Options};
use fastrand::Rng;

use super::{Features, any_semantics, first_length, require, try_models};
use crate::tools::{ABC, CADICAL, abc_reaches_the_output, cadical_satisfies, is_installed};

#[test]
fn dimacs_is_satisfiable_when_there_is_an_instance() {
    if !is_installed(CADICAL) {
        return;
    }
    let tally = try_models(0..300, Features::of_seed, |spec, rng| {
        let options = any_options(rng);
        let problem = spec.problem(0, &options)?;
        let has_instance = first_length(&problem, &options)?.is_some();
        let clauses = problem.export(ExportFormat::Dimacs, &options, &Control::default())?;
        require(cadical_satisfies(&clauses) == has_instance, "CaDiCaL disagrees", || format!("{options:?}"))?;
        Ok(vec![if has_instance { "sat" } else { "unsat" }])
    });
    tally.assert_common(&["sat", "unsat"], 5);
}

#[test]
fn aiger_reaches_its_output_when_there_is_a_trace_of_any_length() {
    if !is_installed(ABC) {
        return;
    }
    let tally = try_models(0..60, Features::of_seed, |spec, rng| {
        let options = Options { unbounded: true, ..any_options(rng) };
        let problem = spec.problem(0, &options)?;
        let has_trace = first_length(&problem, &options)?.is_some();
        let lasso = problem.export(ExportFormat::AigerLasso, &options, &Control::default())?;
        require(abc_reaches_the_output(&lasso) == has_trace, "ABC disagrees", || format!("{options:?}"))?;
        // The plain format also counts a path that cannot go on, so only a trace says what ABC must find.
        let plain = problem.export(ExportFormat::Aiger, &options, &Control::default())?;
        if has_trace && plain != lasso {
            require(abc_reaches_the_output(&plain), "ABC misses a path", || format!("{options:?}"))?;
        }
        Ok(vec![if has_trace { "sat" } else { "unsat" }])
    });
    tally.assert_common(&["sat", "unsat"], 8);
}

fn any_options(rng: &mut Rng) -> Options {
    let levers = if rng.bool() { Levers::ALL } else { Levers::from_bits_truncate(rng.u32(..)) };
    Options { semantics: any_semantics(rng), symmetry: 20 * rng.u32(..2), levers, ..Options::default() }
}
