//! Covers, colourings and rosters over given atoms: each engine for them, made to answer first, against the plain search.

use alnico_analyzer::{Levers, Options, Spec};
use fastrand::Rng;
use itertools::Itertools;

fn ones(prefix: &str, count: usize) -> String {
    format!("one sig {} extends {prefix} {{}}", (0..count).map(|it| format!("{prefix}{it}")).join(", "))
}

fn some_of(prefix: &str, count: usize, rng: &mut Rng) -> String {
    (0..count).filter(|_| rng.u8(..5) < 2).map(|it| format!("{prefix}{it}")).chain(["none".into()]).join(" + ")
}

fn assignment(rng: &mut Rng) -> String {
    let (jobs, workers) = (rng.usize(3..8), rng.usize(3..6));
    let data = (0..jobs).map(|job| format!("J{job}.rivals = {} - J{job}", some_of("J", jobs, rng))).join("\n");
    let rules = [
        "all j: J | one j.staff".to_owned(),
        "all j: J | some j.staff".to_owned(),
        format!("all j: J | #j.staff >= {}", rng.u8(1..4)),
        format!("all w: W | #staff.w <= {}", rng.u8(1..4)),
        "all w: W | lone staff.w".to_owned(),
        "all a: J, b: a.rivals | no a.staff & b.staff".to_owned(),
        format!("all j: J | some j.staff & ({})", some_of("W", workers, rng)),
        format!("#staff.(W{}) > #J0.staff", rng.usize(..workers)),
        format!("#staff = {}", rng.u8(2..12)),
        format!("not #Lead >= {} and J in Lead + Lead.rivals", rng.u8(2..5)),
        format!("some w: {} | J in staff.w", some_of("W", workers, rng)),
        "all j: J | j in Lead iff W1 in j.staff".to_owned(),
    ];
    let rules = (0..rng.usize(2..5)).map(|_| &rules[rng.usize(..rules.len())]).join("\n");
    format!(
        "abstract sig W {{}} abstract sig J {{ rivals: set J, staff: set W }} sig Lead in J {{}} {} {}
         fact {{ {data} }} run {{ {rules} }} for 6 Int",
        ones("J", jobs),
        ones("W", workers)
    )
}

/// Whether there is an instance, and whether that was settled before the bounded search began.
fn first(spec: &Spec, levers: Levers, jobs: usize) -> (bool, bool) {
    let mut solver = spec.solver(0, &Options { levers, jobs, ..Options::default() }).unwrap();
    (solver.next_instance().unwrap().is_some(), solver.statistics().variables == 0)
}

#[test]
fn each_engine_agrees_with_the_plain_search() {
    let mut answers = [[0; 2]; 3];
    for seed in crate::seeds(0..300) {
        let text = assignment(&mut Rng::with_seed(seed));
        let spec = crate::load(&text);
        let expected = first(&spec, Levers::NONE, 1).0;
        for (engine, answers) in crate::STATIC_ENGINES.into_iter().zip(&mut answers) {
            let (has_instance, is_first) = first(&spec, crate::going_first(engine, Levers::ALL), 1);
            assert_eq!(has_instance, expected, "{engine:?}\n{text}");
            answers[usize::from(expected)] += usize::from(is_first);
        }
        let cubes = crate::going_first(Levers::CUBES, Levers::ALL);
        assert_eq!(first(&spec, cubes, 2 + seed as usize % 2).0, expected, "{text}");
    }
    let [relaxation, [_, repaired], renamer] = answers;
    assert!(relaxation.into_iter().chain(renamer).chain([repaired]).all(|count| count >= 10), "{answers:?}");
}

#[test]
fn pigeons_that_are_given_do_not_fit_fewer_holes() {
    let pigeons = |holes, rule| {
        let sigs = format!("abstract sig H {{}} abstract sig P {{ hole: H }} {} {}", ones("P", 30), ones("H", holes));
        crate::load(&format!("{sigs} run {{ {rule} }}"))
    };
    for (engine, rule) in [
        (Levers::RELAXATION, "all h: H | lone hole.h"),
        (Levers::GIVEN_SYMMETRY, "all disj a, b: P | a.hole != b.hole"),
    ] {
        assert!(!first(&pigeons(29, rule), crate::going_first(engine, Levers::ALL), 1).0);
        assert!(first(&pigeons(30, rule), Levers::ALL, 1).0);
    }
}

#[test]
fn given_atoms_are_not_renamed_in_a_listing() {
    let spec = crate::load("enum C { R, G, B } one sig X, Y { c: C } run { X.(X <: c) != Y.(Y <: c) }");
    let levers = crate::going_first(Levers::GIVEN_SYMMETRY, Levers::ALL);
    let mut solver = spec.solver(0, &Options { levers, ..Options::default() }).unwrap();
    assert_eq!(std::iter::from_fn(|| solver.next_instance().unwrap()).count(), 6);
}
