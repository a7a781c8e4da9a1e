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
