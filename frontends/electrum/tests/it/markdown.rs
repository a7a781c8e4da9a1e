//! The blocks of a Markdown file that are no part of its model.

use expect_test::expect;

use crate::{accepts, check_files, load};

const START: &str = "---\ntitle: t\n---\n```alloy\nsig Key {}\n```\n\n";

#[test]
fn a_skipped_block_is_a_warning_and_an_error_with_a_command() {
    let blocks = [
        "~~~alloy\nCODE\n~~~",
        "```ALLOY\nCODE\n```",
        "``` alloy\nCODE\n```",
        "`````alloy\nCODE\n`````",
        "```alloy {.numbered}\nCODE\n```",
        "```{.als}\nCODE\n```",
        "1. ```alloy\n   CODE\n   ```",
        "> > ```alloy\n> > CODE\n> > ```",
        "```\nCODE\n```",
        "    CODE",
    ];
    for (block, end) in blocks.into_iter().flat_map(|block| ["\n", "\r\n", "\r"].map(|end| (block, end))) {
        for (code, verdict) in [("fact { some Key }", "warning"), ("check { no Key }", "error")] {
            let text = format!("{START}{}\n", block.replace("CODE", code)).replace('\n', end);
            let report = load(&[("m.md", &text)]).1;
            assert!(report.starts_with("m.md:8:") && report.contains(verdict), "{text:?}: {report}");
            assert_eq!(report.matches("no part of the model").count(), 1, "{text:?}: {report}");
        }
    }
}

#[test]
fn other_code_is_left_alone() {
    let blocks = "```text\ncheck { no Key }\n```\n```sh\nrun tests\n```\n```\ncheck Safe: no counterexample\n```\n";
    accepts(&[("m.md", &format!("{START}{blocks}"))]);
}

#[test]
fn a_block_inside_open_front_matter_is_reported() {
    check_files(
        &[("m.md", "---\ntitle: t\n\n```alloy\nrun {}\n```\n")],
        expect![[r#"
        m.md:4:1: error: this block holds a command, but is no part of the model «```alloy»
          help: below the front matter, open it with a line that is exactly ```alloy; or with ```text to leave it out
    "#]],
    );
}

#[test]
fn every_line_end_is_read() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("{START}Prose.\n```alloy\nrun Open {{ some Key }}\n```\n").replace('\n', end);
        assert_eq!(accepts(&[("m.md", &text)]).commands[0].name.text, "Open");
    }
}

#[test]
fn another_encoding_is_named() {
    for text in ["\u{fffd}\u{fffd}-\0-\0-\0\n\0", "\0-\0-\0-\0\n"] {
        assert!(load(&[("m.md", text)]).1.starts_with("m.md:1:1: error: the file is not UTF-8 text"));
    }
}
