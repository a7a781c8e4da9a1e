//! Alloy 4 and 5, Electrum 1, Markdown, and files as people save them.

use alnico_ir::{Steps, Time};
use expect_test::expect;

use crate::terms::check_in;
use crate::{accepts, check, check_files};

#[test]
fn old_names_make_a_file_alloy_5() {
    assert!(crate::load(&[("m.als", "let same[t, t'] = t = t'")]).0.is_some());
    check(
        "sig S { x: S }\npred p[s, s': S] { s'.x = s }",
        expect![[r#"
        m.als:2:11: note: reading this file as Alloy 5, since it declares the name `s'` «s'»
    "#]],
    );
    check(
        "sig S { after: lone S, var: S }\nfun steps: set S { S.after + S.var }",
        expect![[r#"
        m.als:1:9: note: reading this file as Alloy 5, since it declares the name `after` «after»
    "#]],
    );
    check(
        "sig S {}\nfact { let s' = S | some s' }\nfact { no Missing }",
        expect![[r#"
        m.als:2:12: note: reading this file as Alloy 5, since it declares the name `s'` «s'»
        m.als:3:11: error: cannot find the name `Missing` «Missing»
    "#]],
    );
}

#[test]
fn mixing_the_styles_names_the_fix() {
    check(
        "sig S { var x: S }\npred p[s, s': S] { s'.x = s }",
        expect![[r#"
        m.als:2:11: error: `s'` can be a name only in Alloy 4 and 5 «s'»
          help: rename it, for example to `s"`
    "#]],
    );
    check(
        "sig S { before: S }\nfact { always some S }",
        expect![[r#"
        m.als:1:9: error: `before` can be a name only in Alloy 4 and 5 «before»
          help: rename it, for example to `before_`
    "#]],
    );
}

#[test]
fn a_typo_does_not_make_a_file_alloy_5() {
    check(
        "var sig S {}\nfact { all a: S', b: S | a = }",
        expect![[r#"
        m.als:2:30: error: expected an expression, found `}` «}»
    "#]],
    );
}

#[test]
fn electrum_spellings() {
    let declarations = "var sig A {} pred p {} pred before {}";
    check_in(
        "m.ele",
        declarations,
        &["previous p release before", "p trigger p", "some a: A | p ; no a"],
        expect![[r#"
        previous p release before  ⟹  (Releases (Before p) before)
        p trigger p  ⟹  (Triggered p p)
        some a: A | p ; no a  ⟹  (Some A (And p (After (No a))))
    "#]],
    );
    check_in(
        "m.ele",
        "var sig A {} pred p {} pred release {}",
        &["before p releases release", "some a: A | no a ; p"],
        expect![[r#"
            before p releases release  ⟹  (Releases (Before p) release)
            some a: A | no a ; p  ⟹  (And (Some A (No a)) (After p))
        "#]],
    );
}

#[test]
fn electrum_time_scope() {
    let commands = accepts(&[("m.ele", "sig A {}\nrun {} for 3 but 5 Time")]).commands;
    assert_eq!(commands[0].time, Time::Lasso(Steps { min: 1, max: Some(5) }));
    let commands = accepts(&[("m.ele", "sig Time {}\nrun {} for 3 but 5 Time")]).commands;
    assert_eq!((commands[0].time, commands[0].scopes.sigs[0].size), (Time::Static, 5));
}

#[test]
fn markdown_keeps_its_line_numbers() {
    let guide = "---\ntitle: é\n---\nsig Prose {}\n```alloy\nopen shapes\n```\n```js\nlet x;\n```\n```alloy\nrun { some Shape + Prose }\n```\n";
    check_files(
        &[("guide.md", guide), ("shapes.md", "---\n---\n```alloy\nsig Shape {}\n```")],
        expect![[r#"
        guide.md:12:20: error: cannot find the name `Prose` «Prose»
    "#]],
    );
    check_files(
        &[("plain.md", "```alloy\nsig A {}\n```")],
        expect![[r#"
            plain.md:1:1: warning: a Markdown file without front matter holds no model «`»
              help: start the file with two lines that each say `---`
            plain.md:1:1: error: there is no model in plain.md «`»
        "#]],
    );
}

#[test]
fn line_ends_marks_and_accents_change_nothing() {
    let text = "-- first\nsig Größe { e\u{301}: set Größe } // \u{fffd}\nrun { some e\u{301} }\n";
    for variant in [
        text.to_owned(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace(' ', "\u{a0}"),
    ] {
        assert_eq!(accepts(&[("m.als", &variant)]).commands[0].name.text, "run$1");
    }
}

#[test]
fn other_encodings_are_named() {
    check(
        "\u{fffd}\u{fffd}s\0i\0g\0",
        expect![[r#"
        m.als:1:1: error: the file is not UTF-8 text «�»
          help: save it with the encoding UTF-8
    "#]],
    );
}

#[test]
fn a_word_in_a_path_says_nothing_about_the_dialect() {
    let modules = [("once/after.als", "fun any: set univ { univ }"), ("steps.als", "sig Step {}")];
    let opens = "open once/after\nopen steps\n";
    let old = format!("{opens}pred p[s, s': steps/Step] {{ s' in after/any - s }}");
    check_files(
        &[("m.als", &old), modules[0], modules[1]],
        expect![[r#"
        m.als:3:11: note: reading this file as Alloy 5, since it declares the name `s'` «s'»
    "#]],
    );
    let new =
        format!("module until\n{opens}var sig On in steps/Step {{}}\nrun {{ after On in after/any }} for 2 steps");
    for path in ["m.als", "m.ele"] {
        let commands = accepts(&[(path, &new), modules[0], modules[1]]).commands;
        assert_eq!(commands[0].time, Time::Lasso(Steps { min: 1, max: Some(2) }));
    }
}
