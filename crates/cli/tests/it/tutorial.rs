//! The commands in the tutorial print what it says they do.
//!
//! A code block that starts with `// NAME` is saved under that name. In a `console` block, `$ ` starts a command, and
//! the rest is its output, where a line `...` stands for any lines.

use std::path::Path;
use std::process::Command;

use crate::{Desk, Outcome};

fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        ([gap, rest @ ..], _) if gap.trim() == "..." => (0..=actual.len()).any(|skip| matches(rest, &actual[skip..])),
        ([line, rest @ ..], [first, others @ ..]) => line == first && matches(rest, others),
        _ => expected.is_empty() && actual.is_empty(),
    }
}

#[cfg(unix)]
#[test]
fn every_command_gives_the_output_shown() {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/tutorial.md")).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_alnico")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let (desk, mut commands) = (Desk::with(""), 0);
    for (language, block) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        if let Some((name, _)) = block.strip_prefix("// ").and_then(|rest| rest.split_once('\n')) {
            desk.write(name, block);
        }
        for session in format!("\n{block}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let lines: Vec<&str> = session.lines().collect();
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>&1; {}", lines[0])]).env("PATH", &path).env("NO_COLOR", "1");
            let output = Outcome::from(shell.current_dir(desk.0.path()).output().unwrap()).stdout;
            assert!(matches(&lines[1..], &output.lines().collect::<Vec<_>>()), "$ {}\n{output}", lines[0]);
            commands += 1;
        }
    }
    assert!(commands >= 8);
}
