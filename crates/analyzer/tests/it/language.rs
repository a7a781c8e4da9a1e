//! The rules of Alloy, as models whose commands say what they `expect`.

use std::convert::Infallible;
use std::sync::Arc;

use alnico_analyzer::{Batch, Event, LoadOptions, Memory, Settings, Spec};

pub fn check_expectations(path: &str, text: &str) {
    let (spec, settings) = (crate::load_as(path, text), Settings { notes: false, ..Settings::default() });
    let (indices, mut surprises) = (Vec::from_iter(0..spec.commands().len()), Vec::new());
    let Ok(()) = Batch::new(&spec, &indices, &settings, &Arc::default()).run(|heading, event| {
        if let Event::Answered(answer) = event
            && !answer.is_expected()
        {
            surprises.push(format!(
                "{}: {heading} is {:?} {:?}",
                spec.sources().locate(heading.span),
                answer.verdict,
                answer.fault
            ));
        }
        Ok::<(), Infallible>(())
    });
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

fn check(text: &str) {
    check_expectations("m.als", text);
}

#[test]
fn field_declarations() {
    check(
        "sig K {} sig T { one_: K, wide: K -> K, part: set wide.K, disj a, b: set K, key: disj lone K, both = a + b }
        check { all t: T | one t.one_ and t.part in t.wide.K and no t.a & t.b and t.both = t.a + t.b }
        check { key in T lone -> K }
        run { some T and no wide }
        run { some T and no K } expect 0",
    );
}

#[test]
fn implicit_this() {
    check(
        "sig N { to: set N } sig Sink extends N {} { no to } sig Hub in N {} { busy and this in to.@to }
        pred busy[n: N] { #n.to > 1 }
        check { no Sink.to and all h: Hub | #h.to > 1 and h in h.to.to }
        run { some Sink and some Hub }",
    );
}

#[test]
fn running_a_function_enforces_its_declarations_and_calling_does_not() {
    check(
        "sig A {} pred pair[a: A] { #a = 2 } fun whole: one A { A }
        run pair expect 0  run { pair[A] }  run whole for exactly 2 A expect 0  run { #whole = 2 }",
    );
}

#[test]
fn a_multiplicity_survives_a_macro_or_a_block() {
    check(
        "open util/time sig V {} let many = set V one sig S { m: many, b: { lone V }, d: dynamic[V] }
        run { #S.m = 2 and no S.b }  check { all t: Time | one S.d.t }",
    );
}

#[test]
fn a_called_predicate_makes_a_command_temporal() {
    check("sig A {} pred hasPast { before some A } run { hasPast } for 2 but 3 steps expect 0");
}

#[test]
fn a_conditional_does_not_sum_its_other_branch() {
    check("sig A {} run { no A and (some A => #A else none) = 0 } expect 0");
}

#[test]
fn enums_and_orderings() {
    check(
        "open util/ordering[Int] as ints enum Day { Mon, Tue } one sig Wed extends Day {}
        check { Mon.next = Tue and Wed = last and #Day = 3 } for 1
        run { ints/first = 3 }",
    );
}

#[test]
fn meta_signatures() {
    check(
        "sig A { f: set A } sig B extends A { var g: A -> A }
        check { A$.subfields = A$f + B$g and B$.parent = A$ and var$ = B$g and #static$ = 3 }
        check { always ((all m: field$ | no m.value) iff (no f and no g)) }
        run { { m: field$ | some m.value } = B$g }",
    );
}

#[test]
fn zero_minus_half_the_range_is_the_least_integer() {
    check("check { 0 - 8 = min and 0 - 4 = 0 } check { 0 - 3 = 0 and 0 - 4 = -4 } for 3 Int");
}

#[test]
fn steps_on_a_static_command_fail_that_command_alone() {
    let spec = crate::load("sig A {} run {} for 3 steps run {}");
    let options = Settings::default().options;
    assert!(spec.problem(0, &options).is_err() && spec.problem(1, &options).is_ok());
}

#[test]
fn one_relation_may_order_several_sets() {
    let text = "sig List { items: set Item, head: lone Item } sig Item { next: lone Item }
                fact { all l: List | pred/totalOrder[l.items, l.head, next] }
                run { some disj a, b, c: List | #a.items = 2 and #b.items = 2 and no a.items & b.items and no c.items } for 4";
    assert_eq!(crate::first_instance(&crate::load(text)).trace().states.len(), 1);
}

#[test]
fn an_order_is_fixed_only_where_it_must_hold_and_may_be_chosen() {
    let order = "one sig O { head: set S, succ: S -> S }";
    let chain = "pred/totalOrder[S, O.head, O.succ]";
    for text in [
        format!("sig S {{}} {order} sig Maybe {{}} {{ {chain} }} run {{ no O.head }} for exactly 2 S, 1 Maybe"),
        format!("enum S {{ A, B }} {order} fact {{ {chain} }} run {{ O.head = B }}"),
    ] {
        assert_eq!(crate::first_instance(&crate::load(&text)).trace().states.len(), 1);
    }
}

#[test]
fn a_declared_result_decides_an_ambiguous_body() {
    check(
        "sig Page { next: lone Page, tag: set Page } sig Book { tag: set Page }
        fun looped[p: Page]: Page -> Page { next ++ p -> p }  fun tags: Book -> Page { tag }
        check { all p: Page | looped[p] in Page -> Page and p.(looped[p]) = p }
        check { tags = Book <: tag }",
    );
}

#[test]
fn dynalloy_takes_double_equals_and_curly_primes() {
    check_expectations(
        "m.dals",
        "sig A { f: set A }
        act clear[s: set A] { pre { s == A } post { no s’ } }
        assertCorrectness Cleared[s: set A] { pre {} program { clear[s] } post { s‘ == none and no s' } }
        assertCorrectness Kept[s: set A] { pre {} program { clear[s] } post { s’ == s } }
        assertCorrectness Cut[a: A] { pre {} program { a.f := none } post { no a.f’ } }
        check Cleared  check Kept expect 1  check Cut",
    );
}

#[test]
fn dynalloy_checks_the_assertions_of_a_file_without_commands() {
    let spec = crate::load_as(
        "m.dals",
        "sig A {} assert Few { lone A }
        assertCorrectness Full[s: set A] { pre {} program { s := A } post { s' = A } }
        assertCorrectness Same[s: set A] { pre {} program { s := A } post { s' = s } }
        assert { A in univ }",
    );
    let outcome = |heading: &alnico_analyzer::Heading| {
        let found = spec.solver(heading.index, &Default::default()).unwrap().next_instance().unwrap();
        format!("{heading}: {}", found.is_some())
    };
    let outcomes: Vec<String> = spec.commands().iter().map(outcome).collect();
    assert_eq!(outcomes, ["check Few: true", "check Full: false", "check Same: true", "check check$4: false"]);
}

#[test]
fn every_notation_says_what_it_leaves_unsolved() {
    let warning = |path, text| crate::load_as(path, text).warnings()[0].message.clone();
    assert!(warning("m.dsh", "state S { trans t {} } assert Idle { always S }").starts_with("nothing checks `Idle`"));
    assert!(warning("m.dsh", "state S { trans t {} } run a {} => check b {}").starts_with("`b` is not solved"));
    assert!(warning("m.dals", "sig A {} program p[] { skip } run p => check b {}").starts_with("`b` is not solved"));
    assert!(warning("m.dals", "sig A {} program p[] { skip } run p for 1..2 A").starts_with("only the size 1"));
    for files in [&[("m.dals", "// Later.")][..], &[("m.dsh", "state S { trans t {} }"), ("p.ver", "")]] {
        let paths: Vec<_> = files.iter().map(|(path, _)| path.into()).collect();
        let rejected = Spec::load(&paths, &Memory(files), &LoadOptions::default()).err().unwrap();
        assert!(rejected.to_string().contains("there is no model in"), "{rejected}");
    }
}
