//! Instances under the user's names, and the evaluator that users type into.

use alnico_analyzer::ir::{Env, Evaluator, State, Term, TupleSet};
use alnico_analyzer::{Control, Listing, Spec};

use crate::{first_instance, load};

const QUEUE: &str = "
    open util/ordering[Job]
    sig Job {}
    var sig Done in Job {}
    pred finish[j: Job] { j = min[Job - Done] and Done' = Done + j }
    pred rest { Done = Job and Done' = Done }
    fun pending: set Job { Job - Done }
    fact { no Done and always (rest or some j: Job | finish[j]) }
    check { all j: Job | always (some Job and (j = last implies j !in Done)) } for 2";

fn listed(text: &str) -> (Spec, Listing) {
    let spec = load(text);
    let listing = first_instance(&spec).listing();
    (spec, listing)
}

fn history(listing: &Listing, name: &str) -> Vec<String> {
    let row = listing.row(name).unwrap();
    (0..listing.story.moments.len()).map(|moment| listing.format(row.at(moment).unwrap(), false)).collect()
}

#[test]
fn steps_are_named_after_their_actions() {
    let (_, listing) = listed(QUEUE);
    let steps: Vec<_> = listing.story.steps.iter().map(|step| listing.format_step(step)).collect();
    assert_eq!(steps, ["finish[j = Job$0]", "finish[j = Job$1]", "rest"]);
    assert_eq!(history(&listing, "$pending"), ["{Job$0, Job$1}", "{Job$1}", "{}"]);
}

#[test]
fn the_false_part_of_the_assertion_is_named() {
    let (spec, listing) = listed(QUEUE);
    let blame = listing.story.blame.as_ref().unwrap();
    assert_eq!((spec.sources().snippet(blame.span), blame.is_true, blame.moment), ("j !in Done", false, 2));
    assert_eq!((&blame.bindings[0].name[..], listing.format(&blame.bindings[0].value, true)), ("j", "Job$1".into()));
}

#[test]
fn anything_can_be_evaluated_at_any_state() {
    let (spec, listing) = listed(QUEUE);
    for (text, moment, expected) in [
        ("Done", 1, "{Job$0}"),
        ("Done' - Job$0", 1, "{Job$1}"),
        ("mul[#Done, 100]", 7, "200"),
        ("before before no Done", 2, "true"),
        ("before before no Done", 3, "false"),
        ("eventually always rest", 0, "true"),
        ("all s: set Job | s in Done", 1, "false"),
        ("some s: Int -> Int | #s = 300", 0, "cannot tell"),
        ("div[1, #Done]", 0, "undefined"),
        ("Jbo", 0, "error"),
    ] {
        let reading = listing.evaluate(text, moment, &mut spec.sources().clone(), &Control::default());
        assert_eq!(reading.map_or("error".into(), |it| listing.format_reading(&it)), expected, "{text}");
    }
}

#[test]
fn the_loop_is_unrolled_until_functions_of_the_past_settle() {
    let text =
        "one sig Bell {} var sig On in Bell {} fun fresh: set Bell { { b: Bell | not before some Bell } } run {}";
    let (_, listing) = listed(text);
    assert_eq!((history(&listing, "$fresh"), listing.story.loop_to), (vec!["{Bell$0}".into(), "{}".into()], Some(1)));
}

#[test]
fn defined_fields_are_filled_in_and_clashing_names_kept_apart() {
    let (_, listing) = listed("one sig A { f: one B } one sig B { f = A + this } run {}");
    assert_eq!([history(&listing, "A<:f"), history(&listing, "B<:f")], [["{A$0->B$0}"], ["{B$0->A$0, B$0->B$0}"]]);
}

#[test]
fn deep_and_shared_terms_are_read_once() {
    let doubling: String = (0..60).map(|n| format!("let v{} = v{n} + v{n} | ", n + 1)).collect();
    let (_, listing) = listed(&format!("sig A {{}} run {{ let v0 = A | {doubling} one v60 }} for 1"));
    assert_eq!(history(&listing, "A"), ["{A$0}"]);
}

#[test]
fn the_evaluator_reads_terms_nested_far_deeper_than_a_stack_allows() {
    let instance = first_instance(&load("sig A {} run { one A }"));
    let (problem, mut model) = (instance.problem(), instance.problem().model().clone());
    let mut formula = problem.command().formula;
    for _ in 0..50_000 {
        let negated = model.generate(Term::Not(formula));
        formula = model.generate(Term::Implies(negated, formula));
    }
    let mut evaluator =
        Evaluator::new(&model, problem.command(), problem.sizes(), problem.semantics(), instance.trace());
    assert_eq!(evaluator.holds(formula, &Env::default(), 0), Ok(true));
}

#[test]
fn a_trace_that_was_tampered_with_fails_its_check() {
    let instance =
        first_instance(&load("sig A { r: one A } sig B extends A {} fact { some B } run { #A = 2 and no r & iden }"));
    let model = instance.problem().model();
    let (field, child) = (model.fields.ids().next().unwrap(), model.sigs.ids().next_back().unwrap());
    let broken_rule = |tamper: &dyn Fn(&mut State)| {
        let mut trace = instance.trace().clone();
        tamper(&mut trace.states[0]);
        instance.problem().evaluator(&trace).check().unwrap_err().rule
    };
    assert_eq!(broken_rule(&|state| state.fields[field] = TupleSet::empty(2)), "the declaration of `r`");
    assert_eq!(broken_rule(&|state| state.sigs[child] = TupleSet::empty(1)), "the fact without a name");
    assert_eq!(
        broken_rule(&|state| state.fields[field] = state.fields[field].closure().filter(|it| it[0] == it[1])),
        "the goal of `run$1`"
    );
}
