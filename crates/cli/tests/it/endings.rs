//! Whatever goes wrong, the program ends with a message and the right status.

use std::io::{BufRead, BufReader};

use crate::{Desk, Outcome, hard};

#[test]
fn files_that_cannot_be_read() {
    let desk = Desk::with("open other");
    desk.write("other.als", "open m");
    std::fs::create_dir(desk.0.path().join("folder.als")).unwrap();
    for (file, cause) in
        [("none.als", "cannot read none.als"), ("folder.als", "directory"), (".", "directory"), ("m.als", "cycle")]
    {
        let Outcome { status, stdout, stderr } = desk.run(file);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(cause), "{file}: {stderr}");
    }
}

#[test]
fn an_empty_file_is_an_error() {
    let Outcome { status, stdout, stderr } = Desk::with("").run("m.als");
    assert!(status == 2 && stdout.is_empty() && stderr.contains("there is no model in m.als"), "{stderr}");
}

#[test]
fn bad_usage() {
    let desk = Desk::with("");
    for arguments in
        ["", "exec", "m.als -t pdf", "m.als --timeout 0", "m.als --timeout nan", "m.als -j 0", "m.als m.als"]
    {
        let outcome = desk.run(arguments);
        assert!(outcome.status == 2 && !outcome.stderr.is_empty(), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_enumeration() {
    let desk = Desk::with("sig A { r: set A } run {} for 9 run {} for 9");
    let mut child = desk.command(&["m.als", "-r", "0", "-j", "2"]).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    assert_eq!((outcome.status, &outcome.stderr[..]), (141, ""));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_whole_lines() {
    let desk = Desk::with(&hard());
    let mut child = desk.command(&["m.als", "-t", "json"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<serde_json::Value>(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!(next()["verdict"], "sat");
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(next()["reason"], "cancelled");
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    assert_eq!((outcome.status, &outcome.stderr[..]), (130, "interrupted\n"));
}

#[test]
fn a_command_past_the_memory_limit_is_unknown_and_the_others_go_on() {
    let desk = Desk::with("sig A { r: set A } run { A->A in ^r and no r.r.r & iden } for 150 run { some r } for 2");
    for jobs in [1, 2] {
        let outcome = desk.run(&format!("m.als -t json --memory 60 -j {jobs}"));
        assert_eq!((outcome.status, outcome.column("verdict")), (3, serde_json::json!(["unknown", "sat"])));
        assert_eq!(outcome.json()[0]["reason"], "reached the memory limit of 60 MB");
    }
}

#[test]
fn a_pass_for_the_wrong_reason_is_no_success() {
    let ending = |model: &str, options: &str| {
        let outcome = Desk::with(model).run(&format!("m.als{options}"));
        (outcome.status, outcome.stdout.lines().next().unwrap().split_once(": ").unwrap().1.to_owned())
    };
    let vacuous = "sig A {} fact { some A and no A } check { one A }";
    assert_eq!(ending(vacuous, ""), (1, "no counterexample; the pass is vacuous".into()));
    assert_eq!(ending(vacuous, " --no-notes"), (0, "no counterexample".into()));
    let sum = "one sig A { x, y: Int } { y = plus[x, 1] }";
    let needs = "counterexample found; it needs `5 Int`, as a number does not fit `4 Int`";
    assert_eq!(ending(&format!("{sum} check {{ A.y < 8 }}"), " --no-notes"), (1, needs.into()));
    let limited = "no counterexample at `5 Int`; limited by the bit width, as larger numbers are left out";
    assert_eq!(ending(&format!("{sum} check {{ A.y > A.x }}"), ""), (0, limited.into()));
}

#[test]
fn an_undefined_assertion_is_unknown_and_shows_its_instance() {
    let outcome = Desk::with("one sig A { n: Int } check { div[A.n, A.n] = 1 }").run("m.als -t json");
    let line: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((outcome.status, &line["verdict"], &line["count"]), (3, &"unknown".into(), &0.into()));
    let violated = &line["instances"][0]["violated"];
    assert_eq!((&violated["text"], &violated["value"]), (&"div[A.n, A.n]".into(), &serde_json::Value::Null));
}

#[test]
fn shards_merge_into_the_verdict_at_the_larger_width() {
    let merged = |model: &str| {
        let desk = Desk::with(model);
        let shares = ["1/2", "2/2"].map(|share| desk.run(&format!("m.als --shard {share} -t json")).stdout);
        desk.write("shares.json", &shares.concat());
        let outcome = desk.run("merge shares.json");
        (outcome.status, serde_json::from_str::<serde_json::Value>(&outcome.stdout).unwrap())
    };
    let (status, line) = merged("one sig A { x, y: Int } { y = plus[x, 1] } check { A.y < 8 }");
    assert_eq!((status, &line["verdict"], &line["bitwidth"]), (1, &"sat".into(), &5.into()));
    let (status, line) = merged("sig A {} fact { some A and no A } check { one A }");
    assert_eq!((status, &line["verdict"], &line["caveats"][0]), (1, &"unsat".into(), &"vacuous".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_limited_address_space_counts_before_a_larger_memory_option() {
    let desk = Desk::with("sig A { r: A -> A } run { some r } for 150");
    let script = format!("ulimit -v 400000; exec '{}' m.als --memory 4000", env!("CARGO_BIN_EXE_alnico"));
    let outcome = Outcome::from(
        std::process::Command::new("sh").args(["-c", &script]).current_dir(desk.0.path()).output().unwrap(),
    );
    assert_eq!((outcome.status, outcome.stdout.contains("memory limit of 97 MB")), (3, true), "{}", outcome.stdout);
}
