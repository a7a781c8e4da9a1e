//! Faults that were reported against Alloy and Electrum. The right results are model-labelled, from the semantics.

use std::collections::BTreeSet;

use alnico_analyzer::ir::{IntMode, Semantics};
use alnico_analyzer::{Control, Finding, LoadOptions, Memory, Move, Options, Reading, Settings, Spec, Verdict};

use crate::language::check_expectations;
use crate::{first_instance, load, solve};

fn check(text: &str) {
    check_expectations("m.als", text);
}

fn verdict(text: &str, ints: IntMode) -> Verdict {
    let options = Options { semantics: Semantics { ints, unrolls: None }, ..Options::default() };
    solve(&load(text), &Settings { options, ..Settings::default() }).1.verdict
}

/// The value of `query` in the first instance, at each of the first `times` times.
fn readings(text: &str, query: &str, times: usize) -> Vec<Reading> {
    let spec = load(text);
    let listing = first_instance(&spec).listing();
    (0..times)
        .map(|time| listing.evaluate(query, time, &mut spec.sources().clone(), &Control::default()).unwrap())
        .collect()
}

#[test]
fn one_step_means_one_state() {
    check(
        "var sig Lamp {} fact { no Lamp } check { always no Lamp } for 1 but 1 steps check { always no Lamp } for 1 but 2 steps expect 1",
    );
}

#[test]
fn overflow_does_not_falsify_a_tautology() {
    let text = "run { some n: Int | (plus[n, 1] >= 0 or plus[n, 1] < 0) implies some none }";
    assert_eq!([IntMode::Exact, IntMode::Wrap].map(|ints| verdict(text, ints)), [Verdict::Unsat; 2]);
}

#[test]
fn a_count_is_never_negative() {
    let text = "sig Page {} check { #Page >= 0 } for 12";
    // The wrapped counterexample has passed the evaluator, or the verdict would be an error.
    assert_eq!([IntMode::Exact, IntMode::Wrap].map(|ints| verdict(text, ints)), [Verdict::Unsat, Verdict::Sat]);
    assert_eq!(readings("sig Page {} run { #Page = 12 } for 12", "#Page", 1), [Reading::Number(12)]);
}

#[test]
fn a_subset_of_int_has_atoms() {
    check("sig Small in Int {} run { some Small } for 3 Int");
}

#[test]
fn a_function_with_a_prime_has_a_value_in_each_state() {
    let text = "var sig Job {} fun arrived: set Job { Job' - Job } run { eventually some arrived }";
    let listing = first_instance(&load(text)).listing();
    let row = listing.rows.iter().find(|row| row.name.ends_with("arrived")).unwrap();
    let mut sizes: Vec<bool> =
        (0..listing.story.moments.len()).map(|moment| row.at(moment).unwrap().is_empty()).collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [false, true]);
}

#[test]
fn the_past_differs_on_later_laps() {
    let text =
        "one sig Bell {} var sig On in Bell {} fun fresh: set Bell { { b: Bell | not before some Bell } } run {}";
    assert_eq!(readings(text, "fresh = Bell", 3), [true, false, false].map(Reading::Truth));
}

#[test]
fn an_existential_relation_under_or_is_skolemized() {
    check("sig N {} run { no N or some e: N -> N | N.e = N } run { some N and (no N or some e: N -> N | N.e = N) }");
}

#[test]
fn a_quantifier_over_meta_fields() {
    check("sig Box { next: lone Box } run { all m: field$ | some m.value }");
}

#[test]
fn integers_with_unbounded_steps() {
    check("sig Meter { var level: one Int } run {} for 1 but 1.. steps");
}

#[test]
fn new_initial_states_are_all_found_once() {
    let spec = load("var sig Car {} var sig Taxi extends Car {} run {} for 2");
    let (mut solver, control) =
        (spec.solver(0, &Options { symmetry: 0, ..Options::default() }).unwrap(), Control::default());
    let first = solver.next_instance().unwrap().unwrap();
    let mut seen = BTreeSet::from([Vec::from_iter(first.trace().states[0].sigs.values().cloned())]);
    while let Finding::Instance(next) = solver.find(Move::Fork { from: first.trace(), state: 0 }, &control).unwrap() {
        assert!(seen.insert(next.trace().states[0].sigs.values().cloned().collect()));
    }
    // Each of two atoms is absent, a plain car or a taxi.
    assert_eq!(seen.len(), 3 * 3);
}

#[test]
fn markdown_opens_markdown() {
    let files = [
        ("guide.md", "---\n---\n```alloy\nopen shapes\nrun { some Shape }\n```"),
        ("shapes.md", "---\n---\n```alloy\nsig Shape {}\n```"),
    ];
    let spec = Spec::load(&["guide.md".into()], &Memory(&files), &LoadOptions::default()).unwrap();
    assert_eq!(solve(&spec, &Settings::default()).1.verdict, Verdict::Sat);
}

#[test]
fn a_huge_field_is_solved_or_named() {
    let spec =
        load("sig Row {} one sig Grid { cell: Row -> Row -> Row -> Row -> Row } fact { no Grid.cell } run {} for 40");
    let (_, answer, _) = solve(&spec, &Settings::default());
    assert!(answer.verdict == Verdict::Sat || answer.fault.is_some_and(|fault| fault.to_string().contains("cell")));
}

#[test]
fn a_number_that_does_not_fit_the_bit_width_gets_a_note() {
    let notes = |goal: &str, ints| {
        let options = Options { semantics: Semantics { ints, unrolls: None }, ..Options::default() };
        let spec = load(&format!("sig A {{ n: Int }} run {{ {goal} }} for 10"));
        let notes = solve(&spec, &Settings { options, ..Settings::default() }).2.notes;
        notes.into_iter().map(|note| note.message).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(notes("#A = 9", IntMode::Exact), "");
    assert_eq!(notes("A.n = 9", IntMode::Exact), "9 is outside -8..7, so no field can hold it");
    assert_eq!(
        notes("#A = 9", IntMode::Wrap),
        "this count may be outside -8..7, and then wraps around; 9 is outside -8..7, so it wraps around"
    );
}

#[test]
fn a_witness_may_differ_by_lap_when_its_range_looks_back() {
    let spec = crate::load(
        "abstract sig A {} one sig B, C extends A {} var sig S in A {}
         run { always some x: (before some A) => B else C | x in S } for 1 steps",
    );
    assert_eq!(crate::first_instance(&spec).trace().states.len(), 1);
}

#[test]
fn past_operators_may_nest_hundreds_deep() {
    let past = "before ".repeat(300);
    let spec = crate::load(&format!("var one sig A {{}} run {{ eventually {past} some A }} for 1 but 1 steps"));
    assert_eq!(crate::first_instance(&spec).trace().states.len(), 1);
}
