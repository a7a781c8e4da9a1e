//! Choosing commands, their options, and the exit status.

use serde_json::json;

use crate::{Desk, LAMP, hard};

#[test]
fn commands_are_listed_with_their_indices() {
    assert_eq!(
        Desk::with(LAMP).run("commands m.als").stdout,
        "0  run Blinks\n1  check StaysDark\n2  check AtMostOne\n"
    );
}

#[test]
fn a_command_is_chosen_by_index_name_or_glob() {
    let desk = Desk::with(LAMP);
    for (choice, indices) in
        [("2", json!([2])), ("Blinks", json!([0])), ("*t*", json!([1, 2])), ("2 -c 0", json!([0, 2]))]
    {
        assert_eq!(desk.run(&format!("exec m.als -t json -c {choice}")).column("index"), indices);
    }
    let missing = desk.run("m.als -c 3");
    assert!(missing.status == 2 && missing.stderr.contains("1  check StaysDark"), "{}", missing.stderr);
}

#[test]
fn the_status_says_how_the_commands_came_out() {
    for (commands, status) in [
        ("run { some A } check { A = A }", 0),
        ("run { A != A } expect 0 check { no A } expect 1", 0),
        ("run { some A } check { no A }", 1),
        ("run { A != A }", 1),
        ("check { no A } run {} for 2 A, 3 A", 2),
        ("run { some B }", 2),
    ] {
        assert_eq!(Desk::with(&format!("sig A {{}} {commands}")).run("m.als").status, status, "{commands}");
    }
}

#[test]
fn an_error_or_a_time_out_does_not_stop_the_other_commands() {
    let erring = Desk::with("sig A {} run { all s: set A | s = s.iden } for 30 run {}").run("m.als -t json");
    assert_eq!((erring.status, erring.column("verdict")), (2, json!(["error", "sat"])));
    let slow = Desk::with(&(hard() + " run {}")).run("m.als -t json --timeout 2");
    assert_eq!((slow.status, slow.column("verdict")), (3, json!(["sat", "unknown", "sat"])));
    assert_eq!(slow.json()[1]["reason"], "timed out");
}

#[test]
fn results_come_in_source_order_on_any_number_of_threads() {
    let desk = Desk::with(&format!("sig A {{ r: set A }} {}", "run { #r = 20 } for 6 run { no A } ".repeat(6)));
    assert_eq!(desk.run("m.als -t json -j 4").column("index"), json!((0..12).collect::<Vec<_>>()));
    assert_eq!(desk.run("m.als -j 1 -r 3").stdout, desk.run("m.als -j 1 -r 3").stdout);
}

#[test]
fn instances_are_counted() {
    let desk = Desk::with("sig A {} run {} for 3");
    for (flags, count) in [("", 1), ("-r 2", 2), ("-r 0 -y 0", 8), ("-r 0 -y 0 --distinct", 4)] {
        let line = &desk.run(&format!("m.als -t json {flags}")).json()[0];
        assert_eq!((&line["count"], line["instances"].as_array().unwrap().len()), (&json!(count), count), "{flags}");
    }
}

#[test]
fn alloys_flags_are_understood() {
    let desk = Desk::with("check { plus[7, 1] > 7 }");
    for (flags, status) in [("--ints wrap", 1), ("-n", 0), ("-s sat4j -d 2 --ymmetry 5 -u -1 -q -t TABLE -o -", 0)] {
        assert_eq!(desk.run(&format!("exec {flags} m.als")).status, status, "{flags}");
    }
    let desk = Desk::with(
        "sig A { r: lone A } pred ends[a: A] { no a.r or ends[a.r] } run { some a: A | ends[a] and some a.r.r }",
    );
    assert_eq!(["", "-u 1", "-u 2"].map(|flags| desk.run(&format!("m.als {flags}")).status), [2, 1, 0]);
}

#[test]
fn colour_follows_the_environment() {
    let desk = Desk::with(LAMP);
    let is_coloured = |variables: &[&str]| {
        let output = desk.command(&["m.als"]).envs(variables.iter().map(|name| (name, "1"))).output().unwrap();
        output.stdout.contains(&0x1b)
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured), [false, true, false]);
}

#[test]
fn shells_get_completions() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Desk::with("").run(&format!("completions {shell}")).stdout.contains("no-notes"), "{shell}");
    }
}

#[test]
fn alloys_patterns_pick_commands() {
    let desk = Desk::with("run a {} run b {} run ab {} run c1 {} run {}");
    for (pattern, indices) in [
        ("{a,b}", json!([0, 1])),
        ("a|c?", json!([0, 3])),
        ("a{,b}", json!([0, 2])),
        ("[b-c]*", json!([1, 3])),
        ("run$*", json!([4])),
        ("{a,b", json!([])),
        ("a)|(b", json!([])),
    ] {
        assert_eq!(desk.run(&format!("m.als -t json -c {pattern}")).column("index"), indices, "{pattern}");
    }
}

#[test]
fn alloys_other_verbs_answer_or_say_what_to_use() {
    let desk = Desk::with(LAMP);
    assert_eq!(desk.run("version").stdout, concat!("alnico ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(desk.run("solvers").stdout.contains("--solver-command"));
    for arguments in ["gui", "gui m.als"] {
        let outcome = desk.run(arguments);
        assert!(outcome.status == 2 && outcome.stderr.contains("alnico view FILE"), "{}", outcome.stderr);
    }
}

#[test]
fn a_quiet_run_without_instances_still_has_its_verdicts() {
    let outcome = Desk::with(LAMP).run("m.als -q -t none -c 0 -c 1");
    let verdicts = "run Blinks: instance found, 2 states\ncheck StaysDark: counterexample found, 2 states\n";
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("", verdicts));
}
