//! Other people's solvers, as readers of the exports.

use std::process::{Command, Output};

pub const ABC: &str = "berkeley-abc";
pub const CADICAL: &str = "cadical";
pub const Z3: &str = "z3";

/// A missing program fails the test if `ALNICO_ALL_TOOLS` is set.
pub fn is_installed(program: &str) -> bool {
    let is_there = Command::new(program).arg("-h").output().is_ok();
    assert!(is_there || std::env::var_os("ALNICO_ALL_TOOLS").is_none(), "{program} is not installed");
    is_there
}

pub fn cadical_satisfies(clauses: &[u8]) -> bool {
    let output = run(CADICAL, &["-q", "m.cnf"], "m.cnf", clauses);
    assert!(matches!(output.status.code(), Some(10 | 20)), "{output:?}");
    output.status.code() == Some(10)
}

pub fn abc_reaches_the_output(circuit: &[u8]) -> bool {
    let output = run(ABC, &["-c", "read m.aig; pdr"], "m.aig", circuit);
    let said = String::from_utf8_lossy(&output.stdout);
    let is_reached = said.contains("was asserted in frame");
    assert!(is_reached || said.contains("Property proved"), "{output:?}");
    is_reached
}

/// One for each `check-sat`, and any errors.
pub fn z3_answers(script: &str) -> Vec<String> {
    let output = run(Z3, &["m.smt2"], "m.smt2", script.as_bytes());
    String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect()
}

fn run(program: &str, arguments: &[&str], file: &str, content: &[u8]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), content).unwrap();
    Command::new(program).args(arguments).current_dir(folder.path()).output().unwrap()
}
