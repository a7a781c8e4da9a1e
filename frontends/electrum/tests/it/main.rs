//! Text in; diagnostics or terms out.

mod dialects;
mod errors;
mod limits;
mod markdown;
mod modules;
mod terms;
mod unsolved;
mod warnings;

use std::path::Path;

use alnico_electrum::Checked;
use alnico_syntax::{Diagnostic, Memory, Sources};
use expect_test::Expect;

/// Loads the first of some files, and lists each diagnostic with the text that it points at.
fn load(files: &[(&str, &str)]) -> (Option<Checked>, String) {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let checked = alnico_electrum::load(Path::new(files[0].0), &Memory(files), &mut sources, &mut diagnostics);
    assert_eq!(checked.is_none(), diagnostics.iter().any(Diagnostic::is_error));
    let describe = |diagnostic: &Diagnostic| {
        assert!(diagnostic.render(&sources, false).contains(&diagnostic.message));
        let text: String = sources.snippet(diagnostic.span).chars().take(30).collect();
        let help = diagnostic.help.as_ref().map(|help| format!("  help: {help}\n")).unwrap_or_default();
        format!("{} «{text}»\n{help}", diagnostic.summary(&sources))
    };
    (checked, diagnostics.iter().map(describe).collect())
}

fn check_files(files: &[(&str, &str)], expected: Expect) {
    expected.assert_eq(&load(files).1);
}

fn check(text: &str, expected: Expect) {
    check_files(&[("m.als", text)], expected);
}

#[track_caller]
fn accepts(files: &[(&str, &str)]) -> Checked {
    let (checked, report) = load(files);
    assert_eq!(report, "");
    checked.unwrap()
}
