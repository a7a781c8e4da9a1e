//! No verb writes over a file that it reads.

use std::fs;

use crate::{Desk, Outcome};

const MAIN: &str = "open parts\nrun Some { some Part }\n";
const PARTS: &str = "sig Part {}\n";

fn desk() -> Desk {
    let desk = Desk::with(MAIN);
    desk.write("parts.als", PARTS);
    desk
}

#[track_caller]
fn assert_refused(desk: &Desk, outcome: Outcome) {
    assert!(outcome.status == 2 && outcome.stderr.contains(" is the input "), "{}", outcome.stderr);
    let read = |name| fs::read_to_string(desk.0.path().join(name)).unwrap();
    assert_eq!([read("m.als"), read("parts.als")], [MAIN, PARTS]);
}

#[cfg(unix)]
#[test]
fn an_export_spares_the_model_and_its_modules_under_any_name() {
    let desk = desk();
    std::os::unix::fs::symlink("m.als", desk.0.path().join("soft")).unwrap();
    fs::hard_link(desk.0.path().join("parts.als"), desk.0.path().join("hard")).unwrap();
    for target in ["m.als -f", "m.als", "./parts.als -f", "soft -f", "hard -f"] {
        assert_refused(&desk, desk.run(&format!("export m.als --to dimacs -o {target}")));
    }
}

#[test]
fn a_folder_of_results_spares_modules_and_themes() {
    let desk = desk();
    for name in ["Some.txt", "compare.csv"] {
        fs::hard_link(desk.0.path().join("parts.als"), desk.0.path().join(name)).unwrap();
    }
    assert_refused(&desk, desk.run("m.als -o . -f"));
    assert_refused(&desk, desk.run("compare m.als -o . -f"));
    // This run would not write it, but remove it as an outdated result.
    desk.write("Some-solution-7.svg", "<alloy><view/></alloy>");
    assert_refused(&desk, desk.run("m.als -t svg --theme Some-solution-7.svg -o . -f"));
}

#[test]
fn nothing_is_appended_to_an_input() {
    let desk = desk();
    for arguments in ["m.als", "commands m.als", "port m.als --to electrum", "compare m.als", "merge parts.als"] {
        let module = fs::File::options().append(true).open(desk.0.path().join("parts.als")).unwrap();
        let output = desk.command(&arguments.split(' ').collect::<Vec<_>>()).stdout(module).output().unwrap();
        assert_refused(&desk, output.into());
    }
}
