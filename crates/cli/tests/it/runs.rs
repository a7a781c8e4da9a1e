//! `simulate` and `validate`.

use serde_json::json;

use crate::{Desk, LAMP};

const DOOR: &str = "sig Guest {}
var sig Inside in Guest {}
one sig Door { var visits: Int }
pred enter[g: Guest] { no Inside and Inside' = g and Door.visits' = 1 }
pred leave { some Inside and no Inside' and visits' = visits }
fact { no Inside and Door.visits = 0 and always (leave or some g: Guest | enter[g]) }
check Alone { always lone Inside } for exactly 2 Guest
";

fn validate(log: &str) -> (i32, String) {
    let outcome = Desk::with(DOOR).type_into("validate m.als --log -", log);
    (outcome.status, outcome.stdout + &outcome.stderr)
}

#[test]
fn random_runs_find_a_counterexample_and_prove_nothing() {
    let outcome = Desk::with(LAMP).run("simulate m.als -c StaysDark -c AtMostOne --traces 10 --steps 4 -t json");
    assert_eq!((outcome.status, outcome.column("verdict")), (1, json!(["sat", "unknown"])));
    assert_eq!(outcome.json()[1]["coverage"], json!({ "off": 20, "on": 20 }));
    assert_eq!(Desk::with(LAMP).run("simulate m.als -c AtMostOne").status, 0);
}

#[test]
fn all_states_are_counted_with_or_without_their_renamings() {
    let count =
        |flags| Desk::with(DOOR).run(&format!("simulate m.als --all -t json {flags}")).column("distinct_states");
    assert_eq!([count("-y 0"), count("")], [json!([4]), json!([3])]);
}

#[test]
fn itf_is_read_by_its_crate() {
    #[derive(serde::Deserialize)]
    struct State {
        #[serde(rename = "Inside")]
        inside: Vec<String>,
        visits: Vec<(String, i64)>,
        #[serde(rename = "mbt::actionTaken")]
        action: String,
    }
    let text = Desk::with(DOOR).run("simulate m.als --traces 1 --steps 2 -t itf").stdout;
    let trace = itf::trace_from_str::<State>(&text).unwrap();
    let seen = trace.states.iter().map(|it| (it.value.action.as_str(), it.value.inside.len(), it.value.visits[0].1));
    assert_eq!(seen.collect::<Vec<_>>(), [("init", 0, 0), ("enter", 1, 1), ("leave", 0, 1)]);
}

#[test]
fn printed_traces_validate() {
    let desk = Desk::with(LAMP);
    for verb in ["exec m.als -c Blinks", "simulate m.als -c AtMostOne --traces 3", "simulate m.als -c 0 --cover"] {
        for format in ["json", "itf"] {
            let outcome = desk.type_into("validate m.als --log -", &desk.run(&format!("{verb} -t {format}")).stdout);
            assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{verb} {format}");
        }
    }
}

#[test]
fn a_suite_in_a_folder_is_replaced_only_by_force() {
    let desk = Desk::with(DOOR);
    let statuses = ["", "", "-f"].map(|flag| desk.run(&format!("simulate m.als --cover -t itf -o t {flag}")).status);
    assert_eq!(statuses, [0, 2, 0]);
    assert_eq!(desk.run("validate m.als --log t/Alone-solution-0.itf.json").status, 0);
}

#[test]
fn a_bad_log_gets_its_line_its_guard_and_the_state_before() {
    let (status, words) =
        validate("\u{feff}{\"action\":\"enter\",\"arguments\":{\"g\":\"Zoë\"}}\r\n\r\n{\"action\":\"enter\"}\r\n");
    assert_eq!(status, 1);
    for part in ["-:3: no run fits", "`no Inside` is false (m.als:4:24)", "Inside = {Zoë}"] {
        assert!(words.contains(part), "{words}");
    }
}

#[test]
fn a_malformed_log_gets_its_line_and_its_cause() {
    let cases = [
        ("{}\n{\"action\":", "-:2: this is not JSON"),
        ("{\"action\":\"entre\"}", "-:1: there is no action `entre`"),
        ("{\"state\":{\"Inside\":[\"a\",\"b\",\"c\"]}}", "the scope has 2"),
        ("{\"state\":{\"visits\":[[\"Door\",99]]}}", "99 does not fit"),
        ("", "holds no step"),
    ];
    for (log, cause) in cases {
        let (status, words) = validate(log);
        assert!(status == 2 && words.contains(cause), "{log}: {words}");
    }
}

#[test]
fn a_variable_that_the_model_lacks_is_named() {
    let (status, words) = validate("{\"states\":[{\"Outside\":[]}]}");
    assert!(status == 0 && words.contains("not compared") && words.contains("`Outside`"), "{words}");
}
