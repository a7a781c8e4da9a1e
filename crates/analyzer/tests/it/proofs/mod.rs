//! Verdicts for traces of any length, against an explicit-state checker and against ABC.

pub mod systems;
mod tableau;

use std::time::Duration;

use alnico_analyzer::{Control, ExportFormat, Levers, Options, Settings, Shard, Verdict};
use fastrand::Rng;

use self::systems::system;
use self::tableau::has_trace;
use crate::tools::{ABC, abc_reaches_the_output, is_installed};
use crate::{load, solve};

fn settings(options: Options) -> Settings {
    Settings { options, notes: false, timeout: Some(Duration::from_secs(60)), ..Settings::default() }
}

#[test]
fn random_systems_agree_with_an_explicit_state_checker() {
    let mut verdicts = [0, 0];
    for seed in crate::seeds(0..300) {
        let mut rng = Rng::with_seed(seed);
        let system = system(&mut rng, false);
        let (expected, text) = (has_trace(&system), system.text("1.."));
        let (mixed, explicit) =
            (Levers::from_bits_truncate(rng.u32(..)), crate::going_first(Levers::EXPLICIT, Levers::ALL));
        for (symmetry, levers) in [(20, Levers::ALL), (rng.u32(..2) * 20, mixed), (20, explicit)] {
            let options = Options { symmetry, levers, jobs: rng.usize(1..=2), ..Options::default() };
            let (_, answer, _) = solve(&load(&text), &settings(options.clone()));
            let verdict = if expected { Verdict::Sat } else { Verdict::Unsat };
            assert_eq!(
                (answer.verdict, answer.is_complete),
                (verdict, true),
                "seed {seed}: {:?}\n{options:?}\n{text}",
                answer.fault
            );
        }
        // A short bound may hide a trace, but then the answer must not claim to be complete.
        let (_, answer, _) = solve(&load(&system.text("2")), &settings(Options { jobs: 2, ..Options::default() }));
        assert!(!answer.is_complete || (answer.verdict == Verdict::Sat) == expected, "seed {seed}, at 2 steps\n{text}");
        verdicts[usize::from(expected)] += 1;
    }
    assert!(verdicts[0] < 4 * verdicts[1] && verdicts[1] < 4 * verdicts[0], "{verdicts:?}");
}

#[test]
fn the_shares_of_a_command_hold_a_shortest_trace_between_them() {
    for seed in crate::seeds(0..100) {
        let text = system(&mut Rng::with_seed(seed), seed % 2 == 0).text("6");
        let (spec, count) = (load(&text), 2 + seed as u32 % 3);
        let states = |shard| solve(&spec, &settings(Options { shard, ..Options::default() })).1.states;
        assert_eq!(
            (0..count).filter_map(|index| states(Some(Shard { index, count }))).min(),
            states(None),
            "seed {seed}\n{text}"
        );
    }
}

#[test]
fn abc_agrees_on_exported_circuits() {
    if !is_installed(ABC) {
        return;
    }
    for seed in crate::seeds(0..40) {
        let is_safety = seed % 2 == 0;
        let system = system(&mut Rng::with_seed(seed), is_safety);
        let (text, options) = (system.text("1.."), Options::default());
        let format = if is_safety { ExportFormat::Aiger } else { ExportFormat::AigerLasso };
        let circuit = load(&text).problem(0, &options).unwrap().export(format, &options, &Control::default()).unwrap();
        assert_eq!(abc_reaches_the_output(&circuit), has_trace(&system), "seed {seed}\n{text}");
    }
}

#[test]
fn a_goal_that_spans_states_is_exported_as_a_lasso() {
    let spec = load("var lone sig A {} check { always (some A implies always some A) } for 1 but 1.. steps");
    let options = Options::default();
    let export = |format| spec.problem(0, &options).unwrap().export(format, &options, &Control::default()).unwrap();
    assert_eq!(export(ExportFormat::Aiger), export(ExportFormat::AigerLasso));
}

#[test]
fn a_proof_that_rests_on_a_deadlock_says_so() {
    let notes = |more: &str| {
        let text = format!("one sig C {{ var n: Int }} fact {{ C.n = 0 and always (C.n = 0 and C.n' in 0 + 1 or C.n = 1 and C.n' = 2 {more}) }}
            check {{ always (C.n = 1 implies after C.n = 1) }} for 1.. steps");
        let (_, answer, remarks) = solve(&load(&text), &Settings::default());
        (answer.verdict, remarks.notes.iter().map(|note| note.code).collect::<Vec<_>>())
    };
    assert_eq!(notes("or C.n = 1 and C.n' = 1"), (Verdict::Unsat, vec!["deadlock"]));
    assert_eq!(notes("or C.n = 2 and C.n' = 2"), (Verdict::Sat, vec![]));
}
