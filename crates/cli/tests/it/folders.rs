//! Results written into a folder.

use crate::{Desk, LAMP};

fn files(desk: &Desk) -> Vec<String> {
    let entries = std::fs::read_dir(desk.0.path().join("out")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn each_result_has_a_file() {
    let desk = Desk::with("sig A {} run a { some A } run A {} run b { A != A } expect 0");
    assert_eq!(desk.run("m.als -o out -t json").stdout, "");
    desk.run("m.als -o out -t xml -r 2 -c a");
    assert_eq!(files(&desk), ["A-1.json", "a-0-solution-0.xml", "a-0-solution-1.xml", "a-0.json", "b.json"]);
}

#[test]
fn earlier_results_are_replaced_only_when_asked_and_nothing_else_is_touched() {
    let desk = Desk::with("sig A {} run Some { some A }");
    desk.run("m.als -o out -t xml -r 3");
    desk.write("out/Some-notes.xml", "mine");
    desk.write("out/Some-solution-0.xml", "old");
    let refused = desk.run("m.als -o out -t xml");
    let first = || std::fs::read_to_string(desk.0.path().join("out/Some-solution-0.xml")).unwrap();
    assert!(refused.status == 2 && refused.stderr.contains("add -f") && first() == "old");
    assert_eq!(desk.run("m.als -o out -t xml -f").status, 0);
    assert!(first().starts_with("<alloy"));
    assert_eq!(files(&desk), ["Some-notes.xml", "Some-solution-0.xml"]);
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_before_solving() {
    let refused = Desk::with(LAMP).run("m.als -o m.als/out");
    assert!(refused.status == 2 && refused.stderr.starts_with("error: cannot write to the folder m.als/out"));
}

#[test]
fn a_final_plus_becomes_the_time() {
    for (folder, expected) in [("out+", "out-99999999T99-99-99"), ("+", "m-99999999T99-99-99"), ("out+/", "out+")] {
        let desk = Desk::with("run Empty {}");
        desk.run(&format!("m.als -o {folder}"));
        let mut entries = std::fs::read_dir(desk.0.path()).unwrap().map(|entry| entry.unwrap().path());
        let made = entries.find(|path| path.join("Empty.txt").is_file()).unwrap();
        let name = made.file_name().unwrap().to_str().unwrap();
        assert_eq!(name.replace(|letter: char| letter.is_ascii_digit(), "9"), expected);
    }
}
