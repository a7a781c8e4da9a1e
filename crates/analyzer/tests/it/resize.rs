//! Commands under other bounds than their own, and the size of a model's text.

use alnico_analyzer::{Options, Resize, Settings, TextSize, Verdict};
use itertools::Itertools;

use crate::{load_as, solve};

/// The sizes of the named signatures in the first command.
fn sizes(path: &str, text: &str, resize: Resize, names: &[&str]) -> Vec<u32> {
    let mut spec = load_as(path, text);
    spec.resize(resize);
    let problem = spec.problem(0, &Options::default()).unwrap();
    let sig = |name| problem.model().sigs.iter().find(|(_, sig)| sig.name.text == name).unwrap().0;
    names.iter().map(|&name| problem.sizes().sigs[sig(name)].atoms).collect()
}

/// The least `steps` at which the first command has an instance.
fn least_steps(path: &str, text: &str) -> Option<u32> {
    (1..8).find(|&steps| {
        let mut spec = load_as(path, text);
        spec.resize(Resize { scope: None, steps: Some(steps) });
        solve(&spec, &Settings::default()).1.verdict == Verdict::Sat
    })
}

#[test]
fn a_scope_replaces_the_overall_one_or_else_each_that_is_stated() {
    let five = Resize { scope: Some(5), steps: None };
    let sized =
        |scope| sizes("m.als", &format!("sig A, B {{}} lone sig C {{}} run {{}} {scope}"), five, &["A", "B", "C"]);
    assert_eq!(sized(""), [5, 5, 1]);
    assert_eq!(sized("for 2 but 7 B, 0 C"), [5, 7, 0]);
    assert_eq!(sized("for 2 A, exactly 7 B, 1 C"), [5, 5, 1]);
    assert_eq!(sized("for 9 but 2 A, 0 B"), [5, 0, 1]);
    assert_eq!(sizes("m.dals", "sig A {} program p[x: A] { skip } run p for 2", five, &["A"]), [5]);
}

#[test]
fn snapshots_follow_the_steps_and_not_the_scope() {
    let sized = |scopes, scope, steps| {
        let text = format!("sig A {{}} state S {{ trans t {{}} }} run {{ some DshSnapshot }} {scopes}");
        sizes("m.dsh", &text, Resize { scope, steps }, &["A", "DshSnapshot"])
    };
    assert_eq!(sized("for 2 A, 6 DshSnapshot", Some(4), None), [4, 6]);
    assert_eq!(sized("for 2", Some(4), None), [4, 2]);
    assert_eq!(sized("", None, Some(7)), [3, 7]);
}

#[test]
fn steps_count_states_in_every_notation() {
    let models = [
        ("m.als", "sig A {} var sig S in A {} run { no S and always lone S' - S and eventually #S = 3 } for 1.. steps"),
        (
            "m.dals",
            "sig A {} program add[s: set A] var [a: A] { s := s + a }
            program p[s: set A] { assume no s; (call add[s])*; assume #s = 3 } run p lurs 1",
        ),
        (
            "m.dsh",
            "sig A {} state M { s: set A init { no s } trans t { do lone s' - s } }
            run { some x: DshSnapshot | #x.M_s = 3 } for 2 DshSnapshot",
        ),
    ];
    assert_eq!(models.iter().map(|(path, text)| least_steps(path, text)).collect_vec(), [Some(4); 3]);
}

#[test]
fn size_leaves_out_comments_prose_and_the_library() {
    let model = "// One.\nopen util/ordering[A]\n\nsig A {} /* two\nthree */\n";
    let size = TextSize { lines: 2, tokens: 11 };
    assert_eq!(load_as("m.als", model).sources().size(), size);
    assert_eq!(load_as("m.md", &format!("---\n---\nSome prose.\n```alloy\n{model}```\n")).sources().size(), size);
}
