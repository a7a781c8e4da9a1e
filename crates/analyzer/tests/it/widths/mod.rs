//! Checks that would pass only because a number does not fit, or has no value.

mod counters;

use alnico_analyzer::ir::{IntMode, Semantics};
use alnico_analyzer::{Answer, Caveat, Fault, Options, Settings, Verdict};

use crate::{load, load_as, solve};

fn answer(path: &str, text: &str) -> (Answer, Vec<&'static str>) {
    let (_, answer, remarks) = solve(&load_as(path, text), &Settings::default());
    (answer, remarks.notes.iter().map(|note| note.code).collect())
}

#[track_caller]
fn assert_fails_at(bitwidth: u32, path: &str, text: &str) {
    let (answer, _) = answer(path, text);
    assert_eq!((answer.verdict, answer.bitwidth), (Verdict::Sat, Some(bitwidth)), "{text}");
}

#[track_caller]
fn assert_clean_pass(path: &str, text: &str) -> Answer {
    let (answer, notes) = answer(path, text);
    assert_eq!((answer.verdict, &answer.caveats[..], &notes[..]), (Verdict::Unsat, &[][..], &[][..]), "{text}");
    answer
}

/// A counter that starts at 0 and may idle.
fn counter(step: &str, assertion: &str) -> String {
    format!(
        "one sig C {{ var n: Int }} fact {{ C.n = 0 and always (({step}) or n' = n) }}
         check {{ always {assertion} }} for 1.. steps"
    )
}

#[test]
fn a_step_that_overflows_is_taken_at_a_larger_width() {
    for step in [
        "C.n' = plus[C.n, 1]",
        "plus[C.n, 1] in C.n'",
        "eq[C.n', plus[C.n, 1]]",
        "n' = C -> plus[C.n, 1]",
        "n' = n ++ C -> plus[C.n, 1]",
        "C.n' = plus[C.n, 1] and C.n' > C.n",
        "let m = plus[C.n, 1] | C.n' = m",
        "some m: Int | m = plus[C.n, 1] and C.n' = m",
        "some d: Int | d != 0 and C.n' = plus[C.n, d]",
        "some d: Int | n' = n ++ C -> plus[C.n, d]",
        "all c: C | c.n' = plus[c.n, 1]",
        "C.n' = (C.n = 2 implies 0 else plus[C.n, 3])",
        "once C.n = 0 and C.n' = plus[C.n, 1]",
        "C.n' = 12",
    ] {
        assert_fails_at(5, "m.als", &counter(step, "C.n < 10"));
    }
    assert_fails_at(5, "m.als", &counter("C.n' = minus[C.n, 1]", "C.n >= -8"));
}

#[test]
fn the_width_holds_the_literals_the_counts_and_the_number() {
    assert_fails_at(6, "m.als", &counter("C.n' = plus[C.n, 1]", "C.n <= 15"));
    assert_fails_at(9, "m.als", &counter("C.n' = plus[C.n, 70]", "C.n <= 100"));
    assert_fails_at(7, "m.als", &counter("C.n' = plus[mul[C.n, 7], 7]", "C.n <= 7"));
    assert_fails_at(6, "m.als", "sig A {} one sig B { size: Int } { size = #A } check { B.size < 8 } for 20");
}

#[test]
fn a_fact_or_a_premise_may_overflow_too() {
    let sums = "sig A { x, y, total: Int }";
    for model in [
        "fact { all a: A | a.total = plus[a.x, a.y] } check { all a: A | a.total < 8 }",
        "fact { all a: A | a.total > 7 and a.total = plus[a.x, a.y] } check { no A }",
        "check { all a: A | a.total = plus[a.x, a.y] implies a.total < 8 }",
        "check { no a: A | a.total = plus[a.x, a.y] and mul[a.total, 2] > 14 }",
        "sig B { z = plus[1, A.x] } check { one A implies all b: B | b.z < 8 }",
        "var sig V in A {} check { all a: A | always (a.total = plus[a.x, 1] implies a.total < 8) }",
    ] {
        let (answer, _) = answer("m.als", &format!("{sums} {model}"));
        assert_eq!((answer.verdict, answer.widened_from), (Verdict::Sat, Some(4)), "{model}");
    }
}

#[test]
fn a_number_that_fits_in_one_call_or_binding_may_not_fit_in_another() {
    for fact in ["follows[0] or X > 7 and follows[Y]", "some i: Int | (i = 0 or X > 7) and follows[i]"] {
        let follows = "one sig X, Y in Int {} pred follows[n: Int] { X = plus[n, 1] }";
        assert_fails_at(5, "m.als", &format!("{follows} fact {{ {fact} }} check {{ X = 1 }}"));
    }
}

#[test]
fn every_notation_widens() {
    let program =
        "assertCorrectness small[x: Int] { pre { x = 5 } program { repeat { x := add[x, 2] } } post { x' < 8 } }";
    assert_fails_at(5, "m.dals", &format!("{program} check small lurs 2"));
    let chart =
        "state S { n: one Int init { n = 5 } default state A { trans up { do n' = plus[n, 2] } trans stay {} } }";
    assert_fails_at(5, "m.dsh", &format!("{chart} check {{ always n < 8 }}"));
    assert_fails_at(
        5,
        "m.dsh",
        &format!("{chart} check {{ all s: DshSnapshot | s.S_n < 8 }} for exactly 4 DshSnapshot"),
    );
}

#[test]
fn a_guarded_counter_passes_as_stated() {
    for step in [
        "C.n < 7 and C.n' = plus[C.n, 1]",
        "(C.n < 7 implies C.n' = plus[C.n, 1]) and (C.n = 7 implies C.n' = 0)",
        "C.n < 7 implies n' = n ++ C -> plus[C.n, 1] else C.n' = 0",
        "C.n' = rem[plus[C.n, 1], 8]",
        "C.n != 3 and C.n' = plus[C.n, 1]",
        "some d: Int | d > 0 and C.n' = plus[C.n, d] and C.n' <= 5",
    ] {
        let answer = assert_clean_pass("m.als", &counter(step, "C.n < 10"));
        assert_eq!((answer.bitwidth, answer.is_complete), (Some(4), true), "{step}");
    }
    let program = "assertCorrectness ends[i, n: Int] {
        pre { i = 0 and n >= 0 } program { while (i < n) do { i := add[i, 1] } } post { i' = n } }";
    assert_eq!(assert_clean_pass("m.dals", &format!("{program} check ends lurs 8")).bitwidth, Some(4));
}

#[test]
fn a_guard_past_the_width_passes_at_a_larger_one() {
    let answer = assert_clean_pass("m.als", &counter("C.n < 12 and C.n' = plus[C.n, 1]", "C.n <= 12"));
    assert_eq!((answer.bitwidth, answer.widened_from), (Some(5), Some(4)));
}

#[test]
fn a_pass_that_the_width_still_limits_says_so() {
    let (answer, notes) = answer("m.als", &counter("C.n' = plus[C.n, 1]", "C.n >= 0"));
    assert_eq!((answer.verdict, &answer.caveats[..]), (Verdict::Unsat, &[Caveat::LimitedByWidth][..]));
    assert_eq!(notes, ["overflow"]);
}

#[test]
fn a_bounded_check_is_no_proof_where_longer_runs_overflow() {
    let text = counter("C.n' = plus[C.n, 1]", "C.n < 10").replace("1.. steps", "4 steps");
    // Without a head start for the search, the provers answer first.
    let levers = alnico_analyzer::Levers::ALL.without(alnico_analyzer::Levers::HEAD_START);
    let settings = Settings { options: Options { levers, ..Options::default() }, ..Settings::default() };
    let (_, answer, _) = solve(&load(&text), &settings);
    assert_eq!((answer.verdict, answer.is_complete, answer.bound), (Verdict::Unsat, false, Some(4)));
}

#[test]
fn wrapping_integers_stay_at_their_width() {
    let options = Options { semantics: Semantics { ints: IntMode::Wrap, unrolls: None }, ..Options::default() };
    let spec = load(&counter("C.n' = plus[C.n, 1]", "C.n <= 7"));
    let (_, answer, _) = solve(&spec, &Settings { options, ..Settings::default() });
    assert_eq!((answer.verdict, answer.bitwidth, answer.caveats), (Verdict::Unsat, Some(4), Vec::new()));
}

#[test]
fn a_width_past_the_limit_is_unknown() {
    assert_eq!(
        answer("m.als", &counter("C.n' = plus[C.n, 1]", "C.n < mul[100000, 100000]")).0.verdict,
        Verdict::Unknown
    );
}

#[test]
fn an_undefined_assertion_is_unknown_with_its_instance_and_place() {
    for (path, text, place) in [
        ("m.als", "sig A { n: Int } check { all a: A | a.n = 0 implies rem[1, a.n] = 5 }", "rem[1, a.n]"),
        ("m.als", "sig A { n: Int } check { all a: A | div[a.n, a.n] = 1 }", "div[a.n, a.n]"),
        ("m.als", "sig A { n: Int } check { all a: A | div[1, a.n] > 1 implies no A }", "div[1, a.n]"),
        ("m.als", "one sig A { n: Int } check { one plus[A.n, 1] & Int }", "plus[A.n, 1] & Int"),
        ("m.als", &counter("C.n < 3 and C.n' = plus[C.n, 1]", "div[6, minus[C.n, 2]] < 7"), "div[6, minus[C.n, 2]]"),
        (
            "m.dals",
            "assertCorrectness p[x: Int] { pre {} program { x := div[x, x] } post { x' = 1 } } check p",
            "div[x, x]",
        ),
    ] {
        let spec = load_as(path, text);
        let (_, answer, _) = solve(&spec, &Settings::default());
        let Some(Fault::Undefined(span)) = answer.fault else { panic!("{text}: {answer:?}") };
        assert_eq!((answer.verdict, spec.sources().snippet(span)), (Verdict::Unknown, place));
        assert!(answer.undefined_on.unwrap().listing().violation(spec.sources()).unwrap().contains("is undefined"));
    }
    assert_clean_pass("m.als", "sig A { n: Int } check { all a: A | a.n != 0 implies div[a.n, a.n] = 1 }");
    assert_clean_pass("m.als", "sig A { n: Int } fact { 0 not in A.n } check { all a: A | div[a.n, a.n] = 1 }");
}

#[test]
fn a_number_gets_a_note_only_where_it_can_fail_to_fit() {
    let reversed =
        |index| format!("sig E {{}} one sig A {{ s: seq E }} run {{ all i: A.s.inds | A.s[i] = A.s[{index}] }}");
    assert_eq!(answer("m.als", &reversed("minus[A.s.lastIdx, i]")).1, [""; 0]);
    assert_eq!(answer("m.als", &reversed("mul[8, i]")).1, ["overflow"]);
}

#[test]
fn a_pass_under_a_recursion_depth_is_complete_only_if_no_call_is_cut_off() {
    let options = Options { semantics: Semantics { ints: IntMode::Exact, unrolls: Some(2) }, ..Options::default() };
    let list = "sig N { link: lone N } fact { no iden & ^link } pred ends[n: N] { no n or ends[n.link] }";
    for (scope, is_cut_off) in [(2, false), (3, true)] {
        let spec = load(&format!("{list} check {{ all n: N | ends[n] implies #n.^link < 2 }} for {scope}"));
        let (_, answer, remarks) = solve(&spec, &Settings { options: options.clone(), ..Settings::default() });
        assert_eq!((answer.verdict, answer.is_complete), (Verdict::Unsat, !is_cut_off));
        assert_eq!(remarks.notes.iter().any(|note| note.code == "cut-off"), is_cut_off);
    }
}
