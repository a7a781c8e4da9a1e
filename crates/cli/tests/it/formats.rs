//! What the formats show.

use expect_test::expect;
use serde_json::json;

use crate::{Desk, LAMP};

#[test]
fn text_shows_what_each_step_changes() {
    expect![[r#"
        run Blinks: instance found, 2 states
          State 0
            Lit = {}
          State 1, after on[l = Lamp$0]  (m.als:3)
            Lit = {Lamp$0}
          Loops back to state 0, after off  (m.als:4)
        check StaysDark: counterexample found, 2 states
          State 0
            Lit = {}
          State 1, after on[l = Lamp$0]  (m.als:3)
            Lit = {Lamp$0}
          Loops back to state 0, after off  (m.als:4)
          Violated: `no Lit` is false in state 1 (m.als:7:26)
        check AtMostOne: no counterexample; holds for any number of steps
    "#]]
    .assert_eq(&Desk::with(LAMP).run("m.als").stdout);
}

#[test]
fn tables_show_signatures_and_states() {
    let model = "one sig Lamp { watts: Int } { watts = 5 } var sig Lit in Lamp {} run { no Lit ; always some Lit }";
    expect![[r#"
        run run$1: instance found, 2 states
        ┌────────┬───────┐
        │ Lamp   ┆ watts │
        ╞════════╪═══════╡
        │ Lamp$0 ┆ 5     │
        └────────┴───────┘
        ┌───────┬────────┬─────────────────┐
        │ state ┆ Lit    ┆ then            │
        ╞═══════╪════════╪═════════════════╡
        │ 0     ┆        ┆                 │
        ├╌╌╌╌╌╌╌┼╌╌╌╌╌╌╌╌┼╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌┤
        │ 1     ┆ Lamp$0 ┆ back to state 1 │
        └───────┴────────┴─────────────────┘
    "#]]
    .assert_eq(&Desk::with(model).run("m.als -t table").stdout);
}

#[test]
fn json_has_the_verdict_and_the_trace() {
    let mut line = Desk::with(LAMP).run("m.als -t json -c 1").json().remove(0);
    assert!(["translate", "solve", "total"].iter().all(|key| line["millis"][key].is_f64()));
    line["millis"].take();
    let step = |name, line, arguments, from, to, lit| json!({ "name": name, "location": format!("m.als:{line}:6"), "arguments": arguments, "from": from, "to": to, "changes": { "Lit": lit } });
    let expected = json!({
        "index": 1, "name": "StaysDark", "kind": "check", "verdict": "sat", "complete": true, "expected": false,
        "states": 2, "shortest": true, "count": 1, "bitwidth": 4, "notes": [], "millis": null,
        "instances": [{
            "states": [{ "Lamp": [["Lamp$0"]], "Lit": [] }, { "Lamp": [["Lamp$0"]], "Lit": [["Lamp$0"]] }],
            "loop": 0,
            "witnesses": {},
            "steps": [step("on", 3, json!({ "l": [["Lamp$0"]] }), 0, 1, json!([["Lamp$0"]])), step("off", 4, json!({}), 1, 0, json!([]))],
            "violated": { "text": "no Lit", "location": "m.als:7:26", "value": false, "state": 1, "bindings": {} },
        }],
    });
    assert_eq!(line, expected);
}

#[test]
fn notes_and_cores_point_at_the_source() {
    let desk = Desk::with("sig A {}\nfact { some A  lone A }\nfact {\n\tno A\n}\ncheck { #A = 2 }");
    expect![[r#"
        check check$1: no counterexample; the pass is vacuous
          note[no-instance]: the facts have no instance within the scope, whatever the command asks (m.als:6:1)
          core: these 2 constraints rule one out, and each is needed
            m.als:2:8
               2 | fact { some A  lone A }
                 |        ^^^^^^
            m.als:4:2
               4 |     no A
                 |     ^^^^
    "#]]
    .assert_eq(&desk.run("m.als --core").stdout);
    let line = &desk.run("m.als --core -t json").json()[0];
    assert_eq!((&line["notes"][0]["code"], &line["core"]["minimal"]), (&json!("no-instance"), &json!(true)));
}

#[test]
fn xml_has_each_state_and_the_loop_both_ways() {
    let model =
        "var lone sig Job {} fun arrived: set Job { Job' - Job } run { no Job ; no Job ; always some Job } for 1";
    let xml = Desk::with(model).run("m.als -t xml").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let states: Vec<_> = document.descendants().filter(|node| node.has_tag_name("instance")).collect();
    assert_eq!(["tracelength", "backloop", "looplength"].map(|key| states[0].attribute(key).unwrap()), ["3", "2", "1"]);
    let atoms_in = |label| -> Vec<usize> {
        let parts =
            states.iter().map(|state| state.children().find(|it| it.attribute("label") == Some(label)).unwrap());
        parts.map(|part| part.descendants().filter(|node| node.has_tag_name("atom")).count()).collect()
    };
    assert_eq!((atoms_in("this/Job"), atoms_in("$this/arrived")), (vec![0, 0, 1], vec![0, 1, 0]));
}

#[test]
fn the_users_text_stays_text_in_xml() {
    let (name, model) = ("<script>\"'&\\.als", "one sig A { s: String }\r\n\trun { A.s = \"<script>\\\"'&\\\\\" }");
    let desk = Desk::with("");
    desk.write(name, model);
    let xml = desk.run(&format!("{name} -t xml")).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let has =
        |key, value: &str| document.descendants().any(|node| node.attribute(key).is_some_and(|it| it.ends_with(value)));
    assert!(has("filename", name) && has("content", model) && has("label", "\"<script>\"'&\\\""), "{xml}");
}

/// Alloy's reader finds a signature by its label, and takes one that it does not find to be empty.
#[test]
fn xml_calls_modules_what_alloy_calls_them() {
    for (model, expected) in [
        ("enum X { x } enum Y { y }", "ordering/Ord open$3/Ord"),
        ("enum X { x } sig S { s: seq X } enum Y { y }", "ordering/Ord open$4/Ord"),
        ("open util/ordering[S] open util/ordering[T] as ordering sig S, T {}", "open$2/Ord ordering/Ord"),
        ("open util/integer open util/ordering[S] sig S {} enum X { x }", "ordering/Ord open$4/Ord"),
        ("open parts as z open parts as p", "p/Part p/Kind p/ordering/Ord p/open$3/Ord"),
    ] {
        let desk = Desk::with(&format!("{model} run {{}}"));
        desk.write("parts.als", "open util/ordering[Part] open util/ordering[Kind] sig Part, Kind {}");
        let xml = desk.run("m.als -t xml").stdout;
        let document = roxmltree::Document::parse(&xml).unwrap();
        let sigs = document.descendants().filter(|node| node.has_tag_name("sig") && !node.has_attribute("builtin"));
        let labels = sigs.filter_map(|sig| sig.attribute("label")).filter(|label| !label.starts_with("this/"));
        assert_eq!(labels.collect::<Vec<_>>().join(" "), expected, "{model}");
    }
}
