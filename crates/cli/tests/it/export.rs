//! Problems written for other tools, and proofs in the log.

use std::process::Command;

use crate::{Desk, LAMP, has_tool};

#[test]
fn dimacs_covers_the_whole_range_of_steps() {
    let goal = "run { no Lamp and after some Lamp } for 1 but";
    let desk = Desk::with(&format!("var sig Lamp {{}} {goal} 3 steps {goal} 1 steps"));
    for (index, status) in [(0, 10), (1, 20)] {
        let outcome = desk.run(&format!("export m.als -c {index} --to dimacs"));
        assert!(outcome.stdout.contains("\np cnf ") || outcome.stdout.starts_with("p cnf "), "{}", outcome.stderr);
        assert!(index == 1 || outcome.stdout.contains("Lamp$0 in Lamp in state 1"), "{}", outcome.stdout);
        desk.write("m.cnf", &outcome.stdout);
        if has_tool("cadical") {
            let solved = Command::new("cadical").arg(desk.0.path().join("m.cnf")).output().unwrap();
            assert_eq!(solved.status.code(), Some(status));
        }
    }
}

#[test]
fn a_file_is_replaced_only_on_request() {
    let desk = Desk::with(LAMP);
    let export = |more: &str| desk.run(&format!("export m.als -c StaysDark -o out {more}")).status;
    let written = || std::fs::read(desk.0.path().join("out")).unwrap();
    assert_eq!((export("--to aiger"), export("--to smv")), (0, 2));
    assert!(written().starts_with(b"aig "));
    assert_eq!(export("--to smv -f"), 0);
    assert!(String::from_utf8(written()).unwrap().contains("MODULE main"));
}

#[test]
fn what_cannot_be_exported_is_named() {
    let desk = Desk::with(LAMP);
    for (arguments, cause) in [
        ("--to smv", "pick it with -c"),
        ("-c 2 --to dimacs", "needs a bound"),
        ("-c 0 --to smv --lasso", "only to `--to aiger`"),
    ] {
        let outcome = desk.run(&format!("export m.als {arguments}"));
        assert!(
            outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(cause),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn the_log_has_the_invariant_of_a_proof() {
    let desk = Desk::with(
        "sig P {} var sig Early, Late in P {} fact { no Early + Late and always (Early' = Early and Late' in Late + Early) }
        check { always no Late } for 1.. steps",
    );
    let outcome = desk.run("m.als -v");
    assert!(outcome.stdout.contains("holds for any number of steps"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains("proved by induction"), "{}", outcome.stderr);
}
