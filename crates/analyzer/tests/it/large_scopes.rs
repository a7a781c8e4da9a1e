//! Translation whose cost follows the bounds and not the universe.

use alnico_analyzer::{Settings, Verdict};
use itertools::Itertools;

fn verdict_and_variables(text: &str) -> (Verdict, usize) {
    let (_, answer, _) = crate::solve(&crate::load(text), &Settings { notes: false, ..Settings::default() });
    (answer.verdict, answer.statistics.variables)
}

#[test]
fn a_relation_that_facts_spell_out_takes_no_variables() {
    let nodes = (0..300).map(|node| format!("N{node}")).join(", ");
    let whole = format!("e = {}", (0..300).map(|node| format!("N{node}->N{}", (node + 1) % 300)).join(" + "));
    let by_rows = (0..300).map(|node| format!("N{node}.e = N{}", (node + 1) % 300)).join("\n");
    for facts in [whole, by_rows] {
        let text = format!(
            "abstract sig N {{ e: set N }} one sig {nodes} extends N {{}} fact {{ {facts} }} check {{ N in N0.^e }}"
        );
        let (verdict, variables) = verdict_and_variables(&text);
        assert_eq!(verdict, Verdict::Unsat);
        assert!(variables < 10, "{variables} variables");
    }
}

#[test]
fn a_wide_field_fits_beside_a_large_signature() {
    let text = "sig A {} sig Big {} one sig S { r: A -> A -> A -> A -> A } run { some S.r } for 2 but 2000 Big";
    assert_eq!(verdict_and_variables(text).0, Verdict::Sat);
}

#[test]
fn thousands_of_lone_signatures_take_a_variable_each() {
    let names: Vec<_> = (0..1500).map(|number| format!("L{number}")).collect();
    let spec =
        crate::load(&format!("abstract sig A {{}} lone sig {} extends A {{}} run {{ some L7 }}", names.join(", ")));
    let (instances, answer, _) = crate::solve(&spec, &Default::default());
    assert!(instances.len() == 1 && answer.statistics.variables < 10_000, "{answer:?}");
}

#[test]
fn one_of_many_variables_does_not_cost_the_product_of_their_ranges() {
    let names: Vec<_> = (0..14).map(|number| format!("x{number}")).collect();
    let links: Vec<_> = names.windows(2).map(|pair| format!("{} in {}.r", pair[1], pair[0])).collect();
    let text = format!("sig A {{ r: set A }} run {{ one {}: A | {} }} for 6", names.join(", "), links.join(" and "));
    assert_eq!(crate::first_instance(&crate::load(&text)).trace().states.len(), 1);
}

#[test]
fn a_temporal_formula_inside_an_adder_is_translated_once() {
    let mut settings = alnico_analyzer::Settings::default();
    settings.options.semantics.ints = alnico_analyzer::ir::IntMode::Wrap;
    let text = "var sig S in Int {} run { (sum a, b: (once some S implies S else Int) | S)' < 1 } for 2 Int, 2 steps";
    assert_eq!(crate::solve(&crate::load(text), &settings).0.len(), 1);
}
