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
