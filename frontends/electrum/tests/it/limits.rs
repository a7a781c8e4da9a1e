//! Input past a stated limit is refused, and input just inside one loads, even on a test thread's small stack.

use alnico_syntax::grammar::{MAX_HEIGHT, MAX_NESTING};

#[track_caller]
fn refuses(text: &str, limit: &str) {
    let (checked, report) = crate::load(&[("m.als", text)]);
    assert!(checked.is_none() && report.contains(limit), "{report}");
}

#[track_caller]
fn loads(text: &str) {
    let (checked, report) = crate::load(&[("m.als", text)]);
    assert!(checked.is_some(), "{report}");
}

#[test]
fn nesting() {
    for (open, close) in [("(", ")"), ("{", "}"), ("not ", ""), ("all a: A | ", ""), ("no A => ", "")] {
        let nested = |depth: u32| {
            format!("sig A {{}} run {{ {}no A{} }}", open.repeat(depth as usize), close.repeat(depth as usize))
        };
        loads(&nested(MAX_NESTING - 5));
        refuses(&nested(100_000), "limit of 1000 levels");
    }
}

#[test]
fn chains() {
    let chain = |link: &str, length: u32| format!("sig A {{ r: A }} run {{ some A{} }}", link.repeat(length as usize));
    for link in [" + A", ".r", "'"] {
        loads(&chain(link, MAX_HEIGHT - 5));
        refuses(&chain(link, 100_000), "limit of 5000 operators");
    }
    loads(&chain(" and no A", 50_000));
    refuses(&chain(" -> A", 100), "limit of 64 columns");
}

#[test]
fn macro_expansion() {
    refuses("let m[x] = m[x] + m[x] + m[x]\nrun { some m[none] }", "limit of 20");
    let doubling: String =
        (1..19).map(|level| format!("let m{level} = m{0} + m{0} + m{0} + m{0}\n", level - 1)).collect();
    refuses(&format!("let m0 = none\n{doubling}run {{ some m18 }}"), "limit of 4000000 steps");
}

#[test]
fn hierarchy() {
    let tower = |depth| {
        (1..depth).map(|level| format!("sig S{} extends S{level} {{}}\n", level - 1)).collect::<String>()
            + &format!("sig S{} {{}}", depth - 1)
    };
    loads(&tower(200));
    refuses(&tower(5000), "limit of 200 signatures");
}

#[test]
fn copies_of_modules() {
    let level = |n: usize| {
        (
            format!("m{n}.als"),
            format!("module m{n}[T]\nopen m{0}[this/A] as a\nopen m{0}[this/B] as b\nsig A, B {{}}", n + 1),
        )
    };
    let files: Vec<_> = (0..30).map(level).chain([("m30.als".to_owned(), "module m30[T]".to_owned())]).collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    assert!(crate::load(&files).1.contains("limit of 1000 copies"));
}

#[test]
fn file_size() {
    refuses(&" ".repeat(alnico_syntax::MAX_FILE_BYTES + 1), "limit of 4 MiB");
}

#[test]
fn wide_unions_of_constants() {
    let names: Vec<String> = (0..300).map(|n| format!("C{n}")).collect();
    let pairs: Vec<String> = (0..2000).map(|n| format!("C{} -> C{}", n % 300, n * 7 % 299)).collect();
    loads(&format!(
        "abstract sig C {{ r: set C }} one sig {} extends C {{}} fact {{ ^r = ^({}) }}",
        names.join(", "),
        pairs.join(" + ")
    ));
}
