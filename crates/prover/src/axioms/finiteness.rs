//! What holds of a relation on one sort only because the sort is finite.

use super::{Axiom, fresh};
use crate::logic::{Logic, Meaning, Sort, SymbolId, Term};

/// For each binary predicate on one sort, and for its converse.
pub fn all(logic: &mut Logic, symbols: &[SymbolId]) -> Vec<Axiom> {
    let mut axioms = Vec::new();
    for &relation in symbols {
        let symbol = &logic.symbols[relation];
        let ([sort, other], None, Meaning::Free) = (&symbol.arguments[..], symbol.result, &symbol.meaning) else {
            continue;
        };
        if sort == other && *sort != Sort::INTEGERS {
            axioms.extend([false, true].into_iter().flat_map(|is_converse| of_relation(logic, relation, is_converse)));
        }
    }
    axioms
}

fn of_relation(logic: &mut Logic, relation: SymbolId, is_converse: bool) -> [Axiom; 2] {
    let (variables @ [_, second, third], [x, y, z]) = fresh(logic, 0, logic.symbols[relation].arguments[0]);
    let mut relates = |from: Term, to: Term| logic.holds(relation, &if is_converse { [to, from] } else { [from, to] });
    let [xy, yz, xz, zy, zx] = [(x, y), (y, z), (x, z), (z, y), (z, x)].map(|(from, to)| relates(from, to));

    // In a transitive relation, each element is or leads to one that leads only to those that lead back.
    let is_transitive = logic.or([!xy, !yz, xz]);
    let (is_at_or_after, leads_away) = ([logic.equal(x, y), xy], logic.and([yz, !zy]));
    let is_last = [logic.or(is_at_or_after), !logic.exists(third, leads_away)];
    let premise = [logic.for_all(&variables, is_transitive), logic.exists(third, xz)];
    let has_last =
        Axiom { premise: logic.and(premise), witnesses: [second][..].into(), conclusion: logic.and(is_last) };

    // An injective relation that maps its domain into itself maps it onto itself.
    let (same, goes_on) = (logic.equal(x, z), logic.exists(third, yz));
    let rules = [logic.or([!xy, !zy, same]), logic.implies(xy, goes_on)];
    let rules = logic.and(rules);
    let premise = [logic.for_all(&variables, rules), logic.exists(second, xy)];
    [has_last, Axiom { premise: logic.and(premise), witnesses: [third][..].into(), conclusion: zx }]
}
