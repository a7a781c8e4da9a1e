//! Small models on which a shortcut of the translation would change the answer if it were taken too far.

use alnico_analyzer::{Answer, Caveat, Settings, Verdict};

fn check(text: &str) {
    crate::language::check_expectations("m.als", text);
}

fn answer(text: &str) -> Answer {
    crate::solve(&crate::load(text), &Settings::default()).1
}

#[track_caller]
fn assert_passes(text: &str, caveats: &[Caveat]) {
    let answer = answer(text);
    assert_eq!((answer.verdict, &answer.caveats[..]), (Verdict::Unsat, caveats), "{text}");
}

#[test]
fn a_join_with_a_transpose_keeps_the_order_of_its_columns() {
    check("sig A { r, s: set A } check { all a, b: A | a -> b in r.~s iff some a.r & b.s } for 2");
}

#[test]
fn only_a_join_distributes_over_a_reflexive_closure() {
    check("sig A { r: set A } check { no r - *r } for 2");
}

#[test]
fn many_atoms_may_lead_to_a_single_one() {
    check("sig A { r, s: set A } one sig X in A {} run { A in r.(s.X) and s.X not in A.r } for exactly 2 A expect 1");
}

#[test]
fn a_child_may_have_more_atoms_than_an_earlier_one() {
    check("abstract sig A {} sig B, C extends A {} run { #C > #B } for 4 but 2 B, 2 C expect 1");
}

#[test]
fn an_order_in_var_fields_may_change() {
    check(
        "sig S {} one sig O { var head: set S, var succ: S -> S } { pred/totalOrder[S, head, succ] }
        run { O.head' != O.head } for exactly 2 S expect 1",
    );
}

#[test]
fn a_wide_number_that_is_always_negative_keeps_its_sign() {
    check("one sig X, Y in Int {} run { minus[mul[X, Y], 1000] = -994 } for 5 Int expect 1");
}

#[test]
fn a_set_may_be_chosen_in_each_state_beside_a_variable_that_is_read_in_others() {
    check("var sig A {} run { always some s: set A | some s and all a: A | eventually a not in A } for 2 expect 1");
}

#[test]
fn the_width_holds_literals_behind_a_conjunct_that_is_false_for_the_width() {
    let answer =
        answer("one sig X, Y, Z in Int {} fact { X = 0 or X = 8 and Y = 16 and Z = 32 } check { X = 0 } for 4 Int");
    assert_eq!((answer.verdict, answer.bitwidth), (Verdict::Sat, Some(7)));
}

#[test]
fn a_number_that_fits_does_not_excuse_another_in_the_same_predicate() {
    let answer = answer(
        "one sig X, Y, Z in Int {} pred p { Z = rem[Y, 2] and (X = 0 or X > 7 and X = plus[Y, 1]) } fact { p } check { X = 0 }",
    );
    assert_eq!((answer.verdict, answer.bitwidth), (Verdict::Sat, Some(5)));
}

#[test]
fn a_misfit_in_a_premise_limits_a_pass_and_leaves_it_defined() {
    for assertion in ["some plus[X, 1] & Int implies X != max", "not some plus[X, 1] & Int or X != max"] {
        assert_passes(&format!("one sig X in Int {{}} check {{ {assertion} }}"), &[Caveat::LimitedByWidth]);
    }
}

#[test]
fn a_guard_under_a_temporal_operator_keeps_a_number_within_the_width() {
    assert_passes("var one sig X in Int {} check { always (X != max implies some plus[X, 1] & Int) }", &[]);
}

#[test]
fn a_division_by_zero_in_a_condition_is_no_limit_of_the_width() {
    assert_passes(
        "one sig X, Y, Z in Int {} fact { Y != max implies Z = plus[Y, 1] }
        fact { some (div[1, X] = 1 implies X else Y) } check { X != 0 }",
        &[],
    );
}
