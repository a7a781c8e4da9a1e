//! What no command solves is never passed over in silence.

use expect_test::expect;

use crate::{accepts, check, load};

#[test]
fn a_file_without_a_model_is_an_error() {
    let files = [
        ("m.als", ""),
        ("m.ele", " \n// sig A {}\n/* run {} */"),
        ("m.md", ""),
        ("m.md", "Prose."),
        ("m.md", "---\n---\nProse.\n```alloy\n-- later\n```"),
    ];
    for file in files {
        let report = load(&[file]).1;
        assert!(report.contains(&format!("error: there is no model in {}", file.0)), "{report}");
    }
    accepts(&[("m.als", "open blank"), ("blank.als", "")]);
}

#[test]
fn assertions_without_a_command() {
    check(
        "sig A {}\nassert Few { lone A }\nassert { no A }",
        expect![[r#"
        m.als:2:8: warning: nothing checks `Few`, since the file has no command «Few»
          help: add `check Few`
        m.als:3:1: warning: nothing checks this assertion, since the file has no command «assert { no A }»
          help: write `check` in place of `assert`
    "#]],
    );
    accepts(&[("m.als", "open lemmas"), ("lemmas.als", "sig A {} assert Few { lone A }")]);
}

#[test]
fn the_rest_of_a_chain() {
    check(
        "sig A {}\npred p {}\nrun { some A } => run p => check { no A }",
        expect![[r#"
        m.als:3:23: warning: `p` is not solved: the first command of a chain decides the verdict «p»
          help: remove the `=>` to solve it too
        m.als:3:28: warning: this command is not solved: the first command of a chain decides the verdict «check»
          help: remove the `=>` to solve it too
    "#]],
    );
}

#[test]
fn the_further_sizes_of_a_run() {
    check(
        "sig A {}\nrun {} for 1..3 A\ncheck {} for 1..3 A\nrun {} for 2..2 A",
        expect![[r#"
        m.als:2:12: warning: only the size 1 is tried for `A`: a `run` does not grow its scope «1..3 A»
          help: write the largest size alone to try them all
    "#]],
    );
}
