//! `prove`, and the evidence that `export` and `--certify` leave.

use serde_json::json;

use crate::{Desk, LAMP, has_tool};

const KEY: &str = "sig Guest {}
var sig Inside, Holder in Guest {}
pred take[g: Guest] { no Holder and Holder' = g and Inside' = Inside }
pred enter[g: Holder] { g in Holder and Inside' = Inside + g and Holder' = Holder }
pred leave { no Holder' and no Inside' }
fact { no Inside + Holder and always (leave or some g: Guest | take[g] or enter[g]) }
pred Keyed { Inside in Holder and lone Holder }
run Busy { eventually some Inside }
check Alone { always lone Inside }
check Small { #Guest < 5 }
";

#[test]
fn each_check_is_proved_or_refuted_at_a_scope() {
    let outcome = Desk::with(KEY).run("prove m.als -t json --smt none");
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    assert_eq!(outcome.column("verdict"), json!(["unsat", "sat"]));
    assert_eq!(outcome.column("every_scope"), json!([true, false]));
    assert_eq!(outcome.column("scope"), json!([null, "5 but 1 steps"]));
    assert_eq!(outcome.json()[0]["invariant"][0], "lone Inside");
}

#[test]
fn one_thread_gives_the_same() {
    let desk = Desk::with(KEY);
    assert_eq!(desk.run("prove m.als -j 1").stdout, desk.run("prove m.als -j 2").stdout);
}

#[test]
fn induction_shows_its_counterexample_in_any_format() {
    let desk = Desk::with(KEY);
    let outcome = desk.run("prove m.als -c Alone --induction -t json");
    let line = &outcome.json()[0];
    assert_eq!((outcome.status, &line["verdict"], &line["not_inductive"]), (3, &json!("unknown"), &json!("Alone")));
    assert_eq!(line["instances"][0]["states"].as_array().unwrap().len(), 2);
    assert_eq!(line["instances"][0]["steps"][0]["name"], "enter");
    assert!(desk.run("prove m.als -c Alone --induction -t svg").stdout.contains("enter"));
    assert_eq!(desk.run("prove m.als -c Alone --induction --lemma Keyed").status, 0);
}

#[test]
fn bad_requests_are_errors() {
    let desk = Desk::with(KEY);
    for (arguments, complaint) in [
        ("prove m.als -c Busy", "only a `check`"),
        ("prove m.als -c Alone --lemma Nothing", "no predicate or assertion `Nothing`"),
        ("prove m.als -c Alone --keep Inside", "`Inside` has no scope"),
        ("export m.als -c Alone --to dimacs --induction", "only to `--to smt`"),
    ] {
        let outcome = desk.run(arguments);
        assert!(outcome.status == 2 && outcome.stderr.contains(complaint), "{arguments}: {}", outcome.stderr);
    }
}

#[test]
fn arithmetic_is_unknown_without_a_solver_and_an_error_with_a_broken_one() {
    let desk = Desk::with("one sig C { n: one Int } check { plus[C.n, 1] > C.n }");
    let line = desk.run("prove m.als --smt none --timeout 1 -t json").json().remove(0);
    assert!(line["verdict"] == "unknown" && line["reason"].as_str().unwrap().contains("install z3"), "{line}");
    assert_eq!(desk.run("prove m.als --smt no-such-solver").status, 2);
}

#[test]
fn z3_reads_the_export() {
    let desk = Desk::with(KEY);
    assert_eq!(desk.run("export m.als -c Alone --to smt -o proof.smt2").status, 0);
    if has_tool("z3") {
        let answers = crate::Outcome::from(desk.command_of("z3", &["proof.smt2"]).output().unwrap()).stdout;
        assert!(answers.lines().count() > 3 && answers.lines().all(|answer| answer == "unsat"), "{answers}");
    }
}

#[test]
fn certify_marks_an_unsat_and_keeps_its_proofs() {
    let desk = Desk::with(LAMP);
    assert_eq!(desk.run("m.als --certify -t json").column("certified"), json!([false, false, true]));
    assert_eq!(desk.run("m.als -t json").column("certified"), json!([null, null, null]));
    desk.run("m.als --certify -o out");
    let read = |name| std::fs::read_to_string(desk.0.path().join("out").join(name)).unwrap();
    let refutation =
        alnico_analyzer::Refutation { dimacs: read("AtMostOne-proof-0.cnf"), lrat: read("AtMostOne-proof-0.lrat") };
    assert_eq!(refutation.check(), Ok(()));
    assert!(!desk.0.path().join("out/StaysDark-proof-0.cnf").exists());
}
