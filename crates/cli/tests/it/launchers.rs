//! `electrum`, `dynalloy` and `dashplus`, which hand over to `alnico`.

use std::ffi::OsStr;
use std::path::Path;

use crate::{Desk, LAMP, Outcome};

const ELECTRUM: &str = env!("CARGO_BIN_EXE_electrum");

fn run(desk: &Desk, program: impl AsRef<OsStr>, arguments: &[&str]) -> Outcome {
    desk.command_of(program, arguments).output().unwrap().into()
}

#[test]
fn each_has_its_own_name_and_notation() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus/bit-counter");
    let desk = Desk::with("");
    for (name, program, model) in [
        ("electrum", ELECTRUM, "bit-counter.als"),
        ("dynalloy", env!("CARGO_BIN_EXE_dynalloy"), "bit-counter.dals"),
        ("dashplus", env!("CARGO_BIN_EXE_dashplus"), "bit-counter.dsh"),
    ] {
        desk.write("m.txt", &std::fs::read_to_string(corpus.join(model)).unwrap());
        assert!(desk.run("commands m.txt").stderr.contains("cannot tell the notation"));
        assert!(run(&desk, program, &["commands", "m.txt"]).stdout.contains("check NeverGlitches"), "{name}");
        assert_eq!(run(&desk, program, &["--version"]).stdout, format!("{name} {}\n", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn the_exit_status_is_passed_on() {
    let desk = Desk::with(LAMP);
    assert_eq!(["0", "1", "9"].map(|index| run(&desk, ELECTRUM, &["m.als", "-c", index]).status), [0, 1, 2]);
}

#[test]
fn one_that_stands_alone_says_what_it_lacks() {
    // A hard link needs the same file system. A copy could still be open in another test's child, and so not run.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let alone = folder.path().join(Path::new(ELECTRUM).file_name().unwrap());
    std::fs::hard_link(ELECTRUM, &alone).unwrap();
    let Outcome { status, stderr, .. } = run(&Desk::with(LAMP), alone, &["m.als"]);
    assert!(status == 2 && stderr.contains("electrum needs") && stderr.contains("beside it"), "{stderr}");
}

#[cfg(unix)]
#[test]
fn a_link_to_one_works_under_any_name() {
    let desk = Desk::with("");
    let link = desk.0.path().join("other");
    std::os::unix::fs::symlink(ELECTRUM, &link).unwrap();
    assert!(run(&desk, link, &["--version"]).stdout.starts_with("electrum "));
}

#[cfg(unix)]
#[test]
fn a_signal_reaches_the_search() {
    use std::io::{BufRead, BufReader};

    let desk = Desk::with(&crate::hard());
    let mut child = desk.command_of(ELECTRUM, &["m.als", "-t", "json"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.next().unwrap().unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM).unwrap();
    assert!(lines.next().unwrap().unwrap().contains("cancelled"));
    assert_eq!(Outcome::from(child.wait_with_output().unwrap()).status, 130);
}
