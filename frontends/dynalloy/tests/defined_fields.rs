//! A defined field follows the assigned fields that it reads.

use alnico_analyzer::{LoadOptions, Memory, Options, Spec};

const MODEL: &str = "
    sig A { f: set A, g = A - f, h = g + g, size = #f, pairs = f -> f, fixed = A }
    one sig O { p: set A, q = A - p }
    fun rest[a: A]: set A { a.h }
    pred isFull[a: A] { no rest[a] }
    act needsRoom[a: A] { pre { some a.g } post {} }
    program look[s: set A] { [some s]? }";

fn has_instance(paragraphs: &str) -> bool {
    let text = format!("{MODEL}\n{paragraphs}");
    let spec = Spec::load(&["m.dals".into()], &Memory(&[("m.dals", &text)]), &LoadOptions::default()).unwrap();
    spec.solver(0, &Options::default()).unwrap().next_instance().unwrap().is_some()
}

#[test]
fn statements_read_the_current_definition() {
    let runs = |body: &str| has_instance(&format!("program main[a: A] {{ {body} }} run main"));
    let needing_room = [
        "[some a.g]?",
        "[some a.h]?",
        "[not isFull[a]]?",
        "[a.size != #A]?",
        "[a.pairs != A -> A]?",
        "needsRoom[a]",
        "look[a.g]",
    ];
    for statement in needing_room {
        assert!(!runs(&format!("a.f := A; {statement}")), "{statement}");
        assert!(runs(&format!("[a.f = A]?; a.f := none; {statement}")), "{statement}");
    }
    assert!(!runs("O.p := A; [some O.q]?"));
    assert!(!runs("a.f := none; [a.fixed != A]?"));
}

#[test]
fn a_post_has_the_first_and_the_last_definition() {
    let holds = |post: &str| {
        let assertion = format!("assert full[a: A] {{ pre {{ no a.f }} program {{ a.f := A }} post {{ {post} }} }}");
        !has_instance(&format!("{assertion} check full"))
    };
    assert!(holds("no a.g' and no a.h' and a.fixed' = A"));
    assert!(holds("a.g = A and not isFull[a]"));
    assert!(!holds("a.g' = a.g"));
}
