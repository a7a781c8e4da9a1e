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

#[test]
fn a_written_scope_replaces_that_of_the_chosen_commands_in_every_notation() {
    let counter = "state S { n: one Int init { n = 0 } default state T { trans up { when n < 3 do n' = plus[n, 1] } trans stay { when n = 3 } } }";
    let climb = "program up[n: Int] { assume (n = 0); (n := plus[n, 1])*; assume (n = 5) } run up expect 0";
    for (path, text, too_small, enough) in [
        ("m.als", "sig A {} run { #A = 5 } for 2 expect 0", "4", "1 but exactly 5 A"),
        ("m.als", "var sig A {} run { no A; no A; some A } for 1 but 1 steps expect 0", "1 but 2 steps", "3 steps"),
        ("m.dals", climb, "3 lurs 4", "3 lurs 5"),
        (
            "m.dsh",
            &format!("{counter} run {{ eventually n = 3 }} for 1 steps expect 0"),
            "4 Int, 3 steps",
            "3 Int, 1.. steps",
        ),
    ] {
        let verdict = |scope| {
            let spec = load_as(path, text).rescoped(&[0], scope).unwrap();
            assert_eq!(spec.commands()[0].expect, None);
            solve(&spec, &Settings::default()).1.verdict
        };
        assert_eq!([verdict(too_small), verdict(enough)], [Verdict::Unsat, Verdict::Sat], "{text}");
    }
    let two = load_as("m.als", "run {} expect 1 run {} expect 1").rescoped(&[1], "2").unwrap();
    assert_eq!(two.commands().iter().map(|heading| heading.expect).collect_vec(), [Some(true), None]);
}

#[test]
fn a_bad_scope_is_a_located_error() {
    for (scope, place) in
        [("3 but 2 Nod", "scope:1:13"), ("3 but", "scope:1:"), ("3 run {}", "scope:1:7"), ("", "scope:1:")]
    {
        let rejected = load_as("m.als", "sig Node {} run {}").rescoped(&[0], scope).err().expect(scope);
        assert!(rejected.to_string().starts_with(place), "{scope}: {rejected}");
    }
}
