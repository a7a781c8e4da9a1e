//! `alnico compare`.

use std::fs;

use expect_test::expect;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::{Desk, Outcome, hard};

const ELECTRUM: &str = "sig A {}
var sig Full in A {}
pred add[a: A] { Full' = Full + a }
fact { no Full and always some a: A | add[a] }
run Fills { eventually #Full = 3 } for 3 but 5 steps
check Few { always #Full < 4 } for 3 but 5 steps
";

const DYNALLOY: &str = "sig A {}
program add[full: set A] var [a: A] { full := full + a }
program Fills[full: set A] { assume no full; (call add[full])*; assume #full = 3 }
assertCorrectness Few[full: set A] { pre { no full } program { (call add[full])* } post { #full' < 4 } }
check Few for 3 lurs 4
run Fills for 3 lurs 4
";

const CHART: &str = "sig A {} state S { full: set A init { no full } trans add { do some a: A | full' = full + a } }\n";
const FEW: &str = "check Few { always #S_full < 4 } for 3 but 5 steps";

fn desk(files: &[(&str, &str)]) -> Desk {
    let desk = Desk(tempfile::TempDir::new().unwrap());
    for (name, text) in files {
        fs::create_dir_all(desk.0.path().join(name).parent().unwrap()).unwrap();
        desk.write(name, text);
    }
    desk
}

fn pair() -> Desk {
    desk(&[("set.als", ELECTRUM), ("set.dals", DYNALLOY)])
}

/// These members of each cell, a line for each.
fn cells(outcome: &Outcome, keys: &str) -> String {
    let document: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    let show = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let line = |cell: &Value| keys.split(' ').map(|key| show(&cell[key])).join(" ") + "\n";
    document["cells"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn properties_are_matched_by_name_and_measured() {
    let outcome = pair().run("compare . -t json");
    expect![[r#"
        set run Fills Electrum sat false 3 6 70
        set run Fills DynAlloy sat false 3 6 100
        set check Few Electrum unsat false 3 6 70
        set check Few DynAlloy unsat false 3 6 100
    "#]]
    .assert_eq(&cells(&outcome, "case kind name version verdict disagree runs lines tokens"));
    assert!(cells(&outcome, "millis variables clauses").split_whitespace().all(|it| it.parse::<f64>().is_ok()));
    assert!(cells(&outcome, "name clauses").lines().all(|line| line != "Fills 0"));
    assert_eq!(outcome.status, 0);
}

#[test]
fn scopes_and_lengths_are_crossed() {
    let outcome = pair().run("compare . -t json -r 1 -c Few --scope 3..4 --steps 4,5");
    expect![[r#"
        3 4 Electrum unsat
        3 4 DynAlloy unsat
        3 5 Electrum unsat
        3 5 DynAlloy unsat
        4 4 Electrum unsat
        4 4 DynAlloy unsat
        4 5 Electrum sat
        4 5 DynAlloy sat
    "#]]
    .assert_eq(&cells(&outcome, "scope steps version verdict"));
}

#[test]
fn one_model_is_compared_with_its_ports_at_each_size() {
    let live = "check Settles { eventually always Full' = Full } for 3 but 5 steps";
    let desk = desk(&[("set.als", &format!("{ELECTRUM}{live}"))]);
    let outcome = desk.run("compare set.als --ports --idioms -r 1 -t json -c Few --scope 3..4");
    expect![[r#"
        3 Electrum unsat
        3 Electrum → DynAlloy unsat
        3 Electrum → Dash+ unsat
        3 Electrum → state idiom unsat
        3 Electrum → duplicate idiom unsat
        3 Electrum → parameter idiom unsat
        4 Electrum sat
        4 Electrum → DynAlloy sat
        4 Electrum → Dash+ sat
        4 Electrum → state idiom sat
        4 Electrum → duplicate idiom sat
        4 Electrum → parameter idiom sat
    "#]]
    .assert_eq(&cells(&outcome, "scope version verdict"));
    let short = desk.run("compare set.als --ports --idioms -r 1 -t json -c Fills --steps 2");
    assert_eq!(cells(&short, "verdict"), "unsat\n".repeat(6));

    let outcome = desk.run("compare set.als --ports -r 1 --scope 2..3");
    assert_eq!(
        outcome.stdout.matches("left out of set, Electrum → DynAlloy: set.als:7:").count(),
        1,
        "{}",
        outcome.stdout
    );
    assert_eq!(outcome.status, 0);
}

#[test]
fn a_disagreement_is_flagged_in_every_format() {
    let desk = desk(&[("set.als", ELECTRUM), ("set.dals", &DYNALLOY.replace("< 4", "< 3"))]);
    let outcome = desk.run("compare . -o out");
    assert_eq!(outcome.status, 1);
    assert!(
        outcome.stdout.contains("DISAGREE set: check Few: sat in DynAlloy; unsat in Electrum"),
        "{}",
        outcome.stdout
    );
    assert!(outcome.stdout.contains("disagree in 1 of 2 comparisons"));
    let file = |name| fs::read_to_string(desk.0.path().join("out").join(name)).unwrap();
    let mut csv = csv::Reader::from_path(desk.0.path().join("out/compare.csv")).unwrap();
    let column = csv.headers().unwrap().iter().position(|name| name == "disagree").unwrap();
    assert_eq!(csv.records().map(|it| it.unwrap()[column].to_owned()).join(" "), "false false true true");
    assert_eq!(serde_json::from_str::<Value>(&file("compare.json")).unwrap()["cells"][3]["disagree"], json!(true));
    assert_eq!(file("compare.html").matches("<tbody class=\"bad\">").count(), 1);
    assert!(desk.run("compare . -t markdown").stdout.contains("| set | check Few | DISAGREE | unsat: "));

    assert!(desk.run("compare . -o out").stderr.contains("is there already"));
    assert_eq!(desk.run("compare . -o out -f").status, 1);
}

#[test]
fn a_pass_that_checks_nothing_is_flagged() {
    let desk = desk(&[("set.als", ELECTRUM), ("set.dals", &DYNALLOY.replace("#full' <", "#full <"))]);
    assert_eq!(cells(&desk.run("compare . -c Few -t json"), "notes"), "[]\n[\"no-prime\"]\n");
}

#[test]
fn models_are_grouped_by_folder_name_or_command_line() {
    let chart = format!("{CHART}{FEW}");
    let desk = desk(&[
        ("flat/a.als", ELECTRUM),
        ("flat/A.dals", DYNALLOY),
        ("flat/b.als", ELECTRUM),
        ("flat/library.als", "sig L {}"),
        ("flat/README.md", "Prose."),
        ("flat/.hidden/c.als", "nonsense"),
        ("own/model.als", ELECTRUM),
        ("own/chart.dsh", &chart),
        ("sorted/electrum/x.als", ELECTRUM),
        ("sorted/electrum/y.als", ELECTRUM),
        ("sorted/dash/x.dsh", CHART),
        ("sorted/dash/x-electrum-few.ver", FEW),
        ("sorted/dash/x-electrum-more.ver", FEW),
    ]);
    let grouped = |paths| cells(&desk.run(&format!("compare {paths} -c Few -r 1 -t json")), "case name version");
    expect![[r#"
        A Few Electrum
        A Few DynAlloy
        b Few Electrum
        own Few Electrum
        own Few Dash+
        x Few Electrum
        x Few Dash+
        x Few #2 Dash+
        y Few Electrum
    "#]]
    .assert_eq(&grouped(". flat"));
    assert_eq!(grouped("own/model.als flat/A.dals"), "own Few Electrum\nown Few DynAlloy\n");
}

#[test]
fn a_cell_that_times_out_or_a_broken_model_does_not_stop_the_rest() {
    let desk = desk(&[("hard.als", &hard())]);
    let outcome = desk.run("compare hard.als -t json --timeout 0.3 -c Hard");
    assert_eq!((cells(&outcome, "verdict runs reason").as_str(), outcome.status), ("unknown 1 timed out\n", 3));

    let desk = self::desk(&[("set.als", ELECTRUM), ("set.dals", "sig {")]);
    let outcome = desk.run("compare . -t json");
    assert_eq!((cells(&outcome, "verdict").as_str(), outcome.status), ("sat\nunsat\n", 2));
    assert!(outcome.stderr.contains("set.dals:1:") && outcome.stdout.contains("\"error\": true"));
}

#[test]
fn bad_usage_is_explained() {
    let desk = desk(&[("set.als", ELECTRUM), ("empty/notes.txt", ""), ("plain.als", "sig A {}")]);
    for (arguments, message) in [
        ("missing", "cannot read missing"),
        ("empty", "no .als, .ele, .dals or .dsh file in empty"),
        ("empty/notes.txt", "cannot tell the notation"),
        ("plain.als", "no model has a `run` or a `check`"),
        ("set.als -c Nothing", "no command matches `Nothing`"),
        ("set.als --scope 5..3", "such as 4, 3..6"),
        ("set.als --steps 0", "such as 4, 3..6"),
        ("set.als --steps 1..4000000000", "100 values at most"),
    ] {
        let outcome = desk.run(&format!("compare {arguments}"));
        assert!(outcome.status == 2 && outcome.stderr.contains(message), "{arguments}: {}", outcome.stderr);
    }
}

#[test]
fn the_report_stands_alone_and_names_stay_text() {
    let desk = desk(&[("=<b>&|.als", ELECTRUM), ("=<b>&|.dals", DYNALLOY)]);
    for (sizes, charts) in [("", 2), ("--scope 2..4", 4), ("--scope 2..3 --steps 2..6:2", 8)] {
        let page = desk.run(&format!("compare . -r 1 -t html {sizes}")).stdout;
        let page = roxmltree::Document::parse(page.strip_prefix("<!doctype html>").unwrap()).unwrap();
        let count = |tag| page.descendants().filter(|node| node.tag_name().name() == tag).count();
        assert_eq!([count("svg"), count("b"), count("script"), count("link")], [charts, 0, 0, 0]);
        assert_eq!(count("circle"), 2 * (count("tr") - 1));
        assert!(page.descendants().any(|node| node.has_tag_name("h2") && node.text() == Some("=<b>&|")));
    }
    assert!(desk.run("compare . -t csv").stdout.contains("\n'=<b>&|,run,Fills,"));
    assert!(desk.run("compare . -t markdown").stdout.contains("| =\\<b>\\&\\| | run Fills |"));
}
