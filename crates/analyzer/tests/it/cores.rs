//! Minimal sets of constraints that leave no instance.

use alnico_analyzer::{LoadOptions, Memory, Options, Settings, Solver, Span, Spec};

use crate::solve;

fn check(text: &str, expected: &[&str]) {
    check_in("m.als", text, expected);
}

/// Also checks that the core has no instance, and that dropping any member gives one.
fn check_in(file: &str, text: &str, expected: &[&str]) {
    let spec = Spec::load(&[file.into()], &Memory(&[(file, text)]), &LoadOptions::default()).unwrap();
    let core = solve(&spec, &Settings { core: true, ..Settings::default() }).2.core.expect("no instance");
    assert_eq!(core.members.iter().map(|&span| spec.sources().snippet(span)).collect::<Vec<_>>(), expected);
    assert!(core.is_minimal);

    let problem = spec.problem(0, &Options::default()).unwrap();
    let has_instance = |kept: &[Span]| {
        Solver::new(problem.keeping(kept).unwrap(), Options::default()).next_instance().unwrap().is_some()
    };
    assert!(!has_instance(&core.members));
    for dropped in &core.members {
        assert!(has_instance(&core.members.iter().copied().filter(|it| it != dropped).collect::<Vec<_>>()));
    }
}

#[test]
fn only_the_clashing_facts() {
    check("sig A, B {} fact { some B  some A } fact { lone B } run { no A }", &["some A", "no A"]);
}

#[test]
fn declarations_and_signature_facts() {
    check(
        "sig A { r: one A, q: lone A } { r != this } fact { lone A } run { some A }",
        &["r", "r != this", "lone A", "some A"],
    );
}

#[test]
fn inside_predicates_and_quantifiers() {
    let text =
        "sig A { r: set A } pred ok[a: A] { some a.r  lone r.a } fact { all a: A | ok[a] } run { some A and no r }";
    check(text, &["some a.r", "some A", "no r"]);
}

#[test]
fn the_parts_of_actions_that_keep_an_invariant() {
    let text = "sig A {} var sig S, T in A {}
        pred grow { T in T'  S' = S }
        pred shrink { S' in S  T' = T }
        fact { no S  no T  always (grow or shrink) }
        check { always no S }";
    check(text, &["S' = S", "S' in S", "no S", "always no S"]);
}

#[test]
fn nothing_when_the_scope_is_to_blame() {
    check("some sig A {} fact { lone A } run {} for 0", &[]);
}

#[test]
fn the_parts_of_a_program_that_keep_its_promise() {
    let text = "sig A {}
        act grow[s, t: set A] { pre { some A } post { s in s' and t' = t } }
        assertCorrectness Kept[s, t: set A] { pre { some s and no t } program { grow[s, t]* } post { some s' } }
        check Kept lurs 3";
    check_in("m.dals", text, &["s in s'", "some s", "some s'"]);
}

#[test]
fn the_parts_of_a_statechart_that_keep_an_invariant() {
    let text = "sig A {}
        state Box {
            s, t: set A
            init { some s  no t }
            default state Open { trans fill { when lone A do { s in s'  t' = s } } }
        }
        check { always some s } for 2 but 4 steps";
    check_in("m.dsh", text, &["some s", "s in s'", "always some s"]);
}
