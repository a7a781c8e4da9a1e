//! Passes that mean less than they seem to, and actions that say too little.

use alnico_analyzer::Settings;

use crate::{load, solve};

fn notes(text: &str) -> Vec<&'static str> {
    solve(&load(text), &Settings::default()).2.notes.iter().map(|note| note.code).collect()
}

#[test]
fn a_sound_pass_has_no_note() {
    assert_eq!(notes("sig A { r: lone A } check { all a: A | some a.r implies one a.r }"), [""; 0]);
    assert_eq!(notes("var sig A {} fact { no A and always A' = A } check { always no A }"), [""; 0]);
}

#[test]
fn contradictory_facts() {
    assert_eq!(notes("sig A {} fact { some A and no A } check { one A }"), ["no-instance"]);
    assert_eq!(
        notes("var sig A {} fact { no A and always A' = A and eventually some A } check { one A }"),
        ["no-instance"]
    );
}

#[test]
fn every_run_deadlocks() {
    assert_eq!(notes("var sig A {} fact { no A and always (no A and some A') } check { always no A }"), ["deadlock"]);
}

#[test]
fn the_bad_state_is_a_dead_end() {
    let model = "sig A {} var sig S in A {} pred idle { no S and no S' } pred start { no S and some S' }";
    assert_eq!(
        notes(&format!("{model} fact {{ no S and always (idle or start) }} check {{ always no S }}")),
        ["deadlock"]
    );
    assert_eq!(
        notes(&format!("{model} check {{ no S and always (idle or start) implies always no S }}")),
        ["deadlock"]
    );
}

#[test]
fn the_premise_never_holds() {
    assert_eq!(notes("sig A { r: lone A } check { all a: A | #a.r = 2 implies no a.r }"), ["premise"]);
    assert_eq!(notes("sig A {} fact { no A } check { all a: A | a != a }"), ["premise"]);
    assert_eq!(
        notes("var sig A {} fact { always lone A } pred p { always (#A = 2 implies after no A) } check { p }"),
        ["premise"]
    );
}

#[test]
fn a_number_that_may_not_fit() {
    assert_eq!(notes("sig A { n: Int } run { some a: A | some plus[a.n, 1] & A.n }"), ["overflow"]);
    assert_eq!(notes("sig A { n: Int } run { some a: A | plus[a.n, 1] > 7 }"), [""; 0]);
}

#[test]
fn notes_can_be_skipped() {
    let spec = load("sig A {} fact { some A and no A } check { one A }");
    assert!(solve(&spec, &Settings { notes: false, ..Settings::default() }).2.notes.is_empty());
}

fn warnings(actions: &str) -> Vec<String> {
    let text =
        format!("sig A {{}} var sig S, T in A {{}} {actions} fact {{ always (idle or some a: A | add[a]) }} run {{}}");
    load(&text).frame_warnings(&[0]).into_iter().map(|warning| warning.message).collect()
}

#[test]
fn a_missing_frame_condition_is_named() {
    let idle = "pred idle { S' = S and T' = T }";
    assert_eq!(
        warnings(&format!("{idle} pred add[a: A] {{ S' = S + a }}")),
        ["the action `add` leaves `T` free to change"]
    );
    assert_eq!(
        warnings(&format!("{idle} pred same[x: set A] {{ x' = x }} pred add[a: A] {{ S' = S + a and same[T] }}")),
        [""; 0]
    );
    assert_eq!(warnings("pred idle { S' = S } pred add[a: A] { S' = S + a } fact { always T = A - S }"), [""; 0]);
    assert_eq!(
        warnings("pred idle { S' = S } pred add[a: A] { S' = S + a } fact { always T = { a: A | once a in S } }"),
        [""; 0]
    );
    assert_eq!(warnings("pred idle { S' = S } pred add[a: A] { a in T and S' = S + a }"), [""; 0]);
    assert_eq!(warnings("pred idle { S' = S } pred add[a: A] { S' = S + a }").len(), 2);
}

#[test]
fn the_suggested_frame_condition_can_be_pasted() {
    let model = |frames: &str| {
        format!(
            "sig A {{ var f, next: set A }} sig B {{ var f: set A }} var sig S in A {{}}
             pred all_of_it {{ some (A<:f)' + (A<:next)' and some (B<:f)' and S' = S }} pred act {{ S' = A {frames} }}
             fact {{ always (all_of_it or act) }} run {{}}"
        )
    };
    let help = load(&model("")).frame_warnings(&[0]).remove(0).help.unwrap();
    assert!(load(&model(help.split('`').nth(1).unwrap())).frame_warnings(&[0]).is_empty());
}
