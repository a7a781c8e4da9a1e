//! What follows from a command's scopes.

use alnico_analyzer::ir::SigKind;
use alnico_analyzer::{Options, Settings, Verdict};
use itertools::Itertools;

use crate::{load, solve};

/// `A=2` for an exact scope and `A:2` for a bound.
fn sizes(text: &str) -> String {
    let problem = match load(text).problem(0, &Options::default()) {
        Ok(problem) => problem,
        Err(fault) => return fault.to_string(),
    };
    let sigs = problem.model().sigs.iter().filter(|(_, sig)| sig.kind != SigKind::Builtin && !sig.name.is_private);
    let sizes = sigs.map(|(id, sig)| (&sig.name.text, problem.sizes().sigs[id]));
    sizes.map(|(name, size)| format!("{name}{}{}", if size.is_exact { '=' } else { ':' }, size.atoms)).join(" ")
}

#[test]
fn scopes_flow_through_the_hierarchy() {
    let fruit = "abstract sig Fruit {} sig Fig, Lime extends Fruit {}";
    for (declarations, scopes, expected) in [
        (fruit, "", "Fruit:3 Fig:3 Lime:3"),
        (fruit, "for 4 Fig, 1 Lime", "Fruit:5 Fig:4 Lime:1"),
        (fruit, "for 5 but 2 Lime", "Fruit:5 Fig:3 Lime:2"),
        (fruit, "for 1 but exactly 2 Lime", "Fruit:2 Fig:0 Lime=2"),
        (fruit, "for exactly 1 Fruit, exactly 2 Fig", "Fruit=2 Fig=2 Lime:0"),
        ("sig Pet {} sig Cat extends Pet {} sig Tabby extends Cat {}", "for 5 but 2 Cat", "Pet:5 Cat:2 Tabby:2"),
        (
            "sig Day {} one sig Mon, Tue extends Day {} lone sig Leap extends Day {}",
            "for 1",
            "Day:2 Mon=1 Tue=1 Leap:1",
        ),
        ("var one sig Key {}", "for 2", "Key:2"),
        ("open util/ordering[Rung] sig Bar {} sig Rung extends Bar {}", "for 2 but 4 Rung", "Bar:4 Rung=4"),
    ] {
        assert_eq!(sizes(&format!("{declarations} run {{}} {scopes}")), expected, "{declarations} {scopes}");
    }
}

#[test]
fn impossible_scopes_are_errors() {
    for (text, expected) in [
        ("sig A, B {} run {} for 1 A", "`B` has no scope"),
        ("sig A {} run {} for 1 A, 2 A", "already has a scope of 1"),
        ("sig A {} sig B in A {} run {} for 2 but 1 B", "subset signature"),
        ("enum E { a } run {} for 2 but 1 E", "is an enum"),
        ("one sig A {} run {} for 3 A", "must be 1"),
        ("lone sig A {} run {} for 3 A", "must be 0 or 1"),
        ("some sig A {} run {} for 0 A", "at least 1"),
        ("var sig A {} run {} for exactly 2 A", "cannot be exact"),
        ("var sig A {} var sig B extends A {} run {} for 2 but 1 B", "not top-level"),
        ("run {} for 1 but 1 String", "must be exact"),
        ("run {} for 33 Int", "at most 32"),
        ("run {} for 3 Int, 4 seq", "needs `4 Int`"),
    ] {
        assert!(sizes(text).contains(expected), "{text}: {}", sizes(text));
    }
}

#[test]
fn strings_are_the_literals_in_reach_and_padding() {
    let text = r#"pred used { some "u" } pred unused { some "n" } fact { some "String0" } run used for 1 but exactly 3 String"#;
    assert_eq!(load(text).problem(0, &Options::default()).unwrap().sizes().strings, ["String0", "u", "String1"]);
}

#[test]
fn a_growing_check_tries_each_size() {
    let verdict =
        |scope| solve(&load(&format!("sig A {{}} check {{ #A != 4 }} for {scope} A")), &Settings::default()).1.verdict;
    assert_eq!(["exactly 2..5", "exactly 1..5:2", "1..3"].map(verdict), [Verdict::Sat, Verdict::Unsat, Verdict::Unsat]);
}
