//! DOT and SVG, and themes. The page has its own tests, in a browser.

use std::io::Write;
use std::process::{Command, Stdio};

use itertools::Itertools;
use roxmltree::{Document, Node};

use crate::{Desk, LAMP};

const ROOMS: &str = "one sig Hall, Attic { door: lone Hall + Attic, lamps: Int } one sig Key { opens: Hall }
    run { Hall.door = Attic and no Attic.door and Hall.lamps = 2 and Attic.lamps = 0 }";

fn texts(node: Node) -> Vec<String> {
    let texts = node.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).map(str::to_owned).collect()
}

/// The text in each group of this class, sorted.
fn groups(svg: &str, class: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let groups = document.descendants().filter(|node| node.attribute("class") == Some(class));
    groups.map(|group| texts(group).join(" | ")).sorted().collect()
}

#[test]
fn atoms_are_nodes_and_numbers_are_written_inside_them() {
    let svg = Desk::with(ROOMS).run("m.als -t svg").stdout;
    assert_eq!(groups(&svg, "node"), ["Attic$0 | lamps: 0", "Hall$0 | lamps: 2", "Key$0"]);
    assert_eq!(groups(&svg, "label"), ["door", "opens"]);
}

#[test]
fn a_trace_has_a_panel_for_each_state() {
    let svg = Desk::with(LAMP).run("m.als -c Blinks -t svg").stdout;
    let texts = texts(Document::parse(&svg).unwrap().root());
    for caption in ["State 0", "State 1", "after on[l = Lamp$0]", "then back to state 0, after off"] {
        assert!(texts.iter().any(|text| text == caption), "{caption}: {texts:?}");
    }
    assert_eq!(groups(&svg, "node new"), ["Lamp$0 | (Lit)"]);
}

#[test]
fn a_theme_renames_hides_and_projects() {
    let desk = Desk::with(ROOMS);
    desk.write(
        "t.thm",
        r#"<?xml version="1.0"?><alloy><view><projection><type name="Key"/></projection>
        <node label="Loft" numberatoms="no"><type name="Attic"/></node>
        <node label="unlocked"><set name="opens" type="Hall"/></node>
        <edge visible="no"><relation name="lamps"><type name="Hall"/><type name="Int"/></relation></edge>
        <edge visible="no" attribute="yes" label="to"><relation name="door"><type name="Hall"/></relation></edge>
        </view></alloy>"#,
    );
    let svg = desk.run("m.als -t svg --theme t.thm").stdout;
    assert_eq!(groups(&svg, "node"), ["Hall$0 | to: Attic$0 | (unlocked)", "Loft | lamps: 0"]);
    let refused = desk.run("m.als -t svg --theme m.als");
    assert!(refused.status == 2 && refused.stderr.contains("cannot read the theme m.als: it is not XML"));
}

fn themed(model: &str, view: &str) -> String {
    let desk = Desk::with(model);
    desk.write("t.thm", &format!("<alloy><view>{view}</view></alloy>"));
    desk.run("m.als -t svg --theme t.thm").stdout
}

#[test]
fn a_theme_tells_fields_of_one_name_apart() {
    let model = "one sig Cat { pal: Dog } one sig Dog { pal: Cat } run {}";
    let hidden = r#"<edge visible="no"><relation name="pal"><type name="Cat"/><type name="Dog"/></relation></edge>"#;
    let svg = themed(model, hidden);
    assert!(svg.contains("pal: Dog$0 -&gt; Cat$0") && !svg.contains("pal: Cat$0"), "{svg}");

    let model =
        "one sig Cat, Dog {} one sig Day { sees: Cat -> one Dog, naps: Cat } one sig Night { naps: Dog } run {}";
    let projected = r#"<projection><type name="Day"/><type name="Night"/></projection>
        <edge label="eyes"><relation name="sees"><type name="Cat"/><type name="Dog"/></relation></edge>
        <node label="dozes"><set name="naps" type="Cat"/></node>"#;
    let svg = themed(model, projected);
    assert_eq!(groups(&svg, "node"), ["Cat$0 | (dozes)", "Dog$0 | (naps)"]);
    assert_eq!(groups(&svg, "label"), ["eyes"]);
}

#[test]
fn sets_take_showlabel_from_the_default_node() {
    let view = r#"<defaultnode showlabel="no"/><node showlabel="yes"><set name="Fed" type="Cat"/></node>"#;
    let svg = themed("one sig Cat {} one sig Fed, Wet in Cat {} run {}", view);
    assert_eq!(groups(&svg, "node"), ["Cat$0 | (Fed)"]);
}

#[test]
fn a_dense_graph_is_still_drawn() {
    let svg = Desk::with("sig A { r: set A } run { r = A -> A - iden } for exactly 40 A").run("m.als -t svg").stdout;
    assert_eq!((groups(&svg, "node").len(), groups(&svg, "edge").len()), (40, 40 * 39 / 2));
}

#[test]
fn the_users_text_stays_text_in_svg_and_dot() {
    let literal = r#""<script>\"'&lt;\\N\\""#;
    let desk = Desk::with(&format!("one sig A {{ s: String }} run {{ A.s = {literal} }}"));
    let expected = [format!("A$0 | s: {literal}")];
    assert_eq!(groups(&desk.run("m.als -t svg").stdout, "node"), expected);

    let dot = desk.run("m.als -t dot").stdout;
    assert!(dot.contains(r#"label="A$0\ns: \"<script>\\\"'&amp;lt;\\\\N\\\\\"""#), "{dot}");
    let Ok(mut graphviz) = Command::new("dot").arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
        return assert!(std::env::var_os("ALNICO_ALL_TOOLS").is_none(), "Graphviz is not installed");
    };
    graphviz.stdin.take().unwrap().write_all(dot.as_bytes()).unwrap();
    let svg = String::from_utf8(graphviz.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(groups(&svg[svg.find("<svg").unwrap()..], "node"), expected);
}

#[test]
fn standard_output_gets_one_picture_or_none_at_all() {
    let desk = Desk::with("sig A {} run One { some A } check Holds { A in univ } run Two { no A }");
    for (format, start) in [("svg", "<svg"), ("html", "<!doctype html>")] {
        for several in ["", "-c One -r 2"] {
            let refused = desk.run(&format!("m.als -t {format} {several}"));
            assert!(refused.status == 2 && refused.stdout.is_empty() && refused.stderr.contains("-o DIR"));
        }
        let one = desk.run(&format!("m.als -t {format} -c One -c Holds"));
        assert!(one.status == 0 && one.stdout.matches(start).count() == 1 && one.stdout.contains("A$0"));
        let none = desk.run(&format!("m.als -q -t {format} -c Holds"));
        assert!(none.status == 0 && none.stdout.matches(start).count() == 1, "{}", none.stdout);
        assert!(none.stdout.contains("check Holds: no counterexample"), "{}", none.stdout);
    }
    let none = desk.run("m.als -t svg -c Holds").stdout;
    assert_eq!(texts(Document::parse(&none).unwrap().root())[0], "No instance to show");
}

#[test]
fn xml_and_dot_follow_one_another_on_standard_output() {
    let desk = Desk::with("sig A {} run { some A }");
    let xml = desk.run("m.als -t xml -r 3");
    assert_eq!((xml.stdout.matches("<alloy").count(), xml.stderr.matches("`-o DIR`").count()), (3, 1));
    assert_eq!(desk.run("m.als -t dot -r 3").stdout.matches("digraph").count(), 3);
}
