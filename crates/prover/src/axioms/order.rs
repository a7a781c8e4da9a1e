//! Total orders, in which every finite set has a greatest and a least element.

use itertools::Itertools;

use super::{Axiom, Link, fresh};
use crate::logic::{Formula, Logic, Meaning, Operator, Sort, SymbolId, Term, Variable};

pub fn total(logic: &mut Logic, order: SymbolId, members: Formula) -> Vec<Axiom> {
    let ([first, _, _], [x, y, z]) = fresh(logic, 0, logic.symbols[order].arguments[0]);
    let [xx, xy, yx, yz, xz] = [[x, x], [x, y], [y, x], [y, z], [x, z]].map(|ends| logic.holds(order, &ends));
    let are_members = [members, logic.substitute(members, &[(first, y)])];
    let (are_members, same) = (logic.and(are_members), logic.equal(x, y));
    vec![
        Axiom::universal(xx, Formula::FALSE),
        Axiom::universal(xy, are_members),
        Axiom::universal(logic.and([xy, yz]), xz),
        Axiom::universal(are_members, logic.or([xy, yx, same])),
    ]
}

/// Where a formula asks whether some element of a set lies beyond another, the set has an element with none beyond.
pub fn extremes(logic: &mut Logic, links: &[Link], greatest: Term) -> Vec<Axiom> {
    let mut axioms = Vec::new();
    for link in links {
        let anchors = logic.facts(link.anchor).free.clone();
        let is_about_the_set = |&part: &Formula| !anchors.iter().any(|&anchor| logic.mentions(part, anchor));
        let mut set = logic.conjuncts(link.rest).into_iter().filter(is_about_the_set).collect_vec();
        let element = logic.variable(link.variable);
        if link.variable.sort == Sort::INTEGERS {
            // Only so is the set finite.
            let minus_one = logic.number(-1);
            let least = logic.arithmetic(Operator::Subtract, minus_one, greatest);
            set.extend([logic.at_most(least, element), logic.at_most(element, greatest)]);
        }
        let is_closure = link.symbol.is_some_and(|it| matches!(logic.symbols[it].meaning, Meaning::Closure { .. }));
        if let Some(Meaning::Order { members }) = link.symbol.map(|symbol| &logic.symbols[symbol].meaning) {
            set.push(logic.substitute(*members, &[(Variable { index: 0, ..link.variable }, element)]));
        }
        if anchors.is_empty() || set.is_empty() && !is_closure {
            continue;
        }
        let set = logic.and(set);
        let is_beyond = |logic: &mut Logic, extreme, other| {
            let mut parts = vec![link.between(logic, extreme, other)];
            parts.extend(is_closure.then(|| !link.between(logic, other, extreme)));
            logic.and(parts)
        };
        axioms.push(extreme(logic, link.variable, set, link.variable.index + 1, is_beyond));
    }
    axioms
}

/// If the denial holds of some element of an order, it holds of a least one, which is the first or has a predecessor.
/// It also holds of a greatest.
pub fn extreme_counterexamples(logic: &mut Logic, symbols: &[SymbolId], denial: Formula) -> Vec<Axiom> {
    let (variables, body) = logic.prenex(denial);
    let (body, first, mut axioms) = (logic.and(body), variables.len() as u32, Vec::new());
    for (order, &variable) in orders(logic, symbols).into_iter().cartesian_product(&variables) {
        if logic.symbols[order].arguments[0] != variable.sort {
            continue;
        }
        let set = logic.for_some(&variables.iter().copied().filter(|&other| other != variable).collect_vec(), body);
        let mut axiom = extreme(logic, variable, set, first, |logic, least, other| logic.holds(order, &[other, least]));
        let ([_, previous, other], [least, before, between]) = fresh(logic, first, variable.sort);
        let [is_before, is_after, is_below] =
            [[before, least], [before, between], [between, least]].map(|ends| logic.holds(order, &ends));
        let is_closer = logic.and([is_after, is_below]);
        let is_predecessor = [is_before, !logic.exists(other, is_closer)];
        let cases = [logic.and(is_predecessor), !logic.exists(other, is_below)];
        let has_predecessor = logic.or(cases);
        axiom.conclusion = logic.and([axiom.conclusion, has_predecessor]);
        axiom.witnesses.push(previous);
        let greatest =
            extreme(logic, variable, set, first, |logic, greatest, other| logic.holds(order, &[greatest, other]));
        axioms.extend([axiom, greatest]);
    }
    axioms
}

/// Above any bound, an ordered column of a changing relation has a least entry. Each other column is fixed or ignored.
pub fn least_rows(logic: &mut Logic, symbols: &[SymbolId]) -> Vec<Axiom> {
    let mut axioms = Vec::new();
    let changing = symbols.iter().filter(|&&it| {
        let symbol = &logic.symbols[it];
        symbol.meaning == Meaning::Free
            && symbol.result.is_none()
            && symbol.ahead == Some(0)
            && symbol.arguments.len() <= 3
    });
    let changing = changing.copied().sorted_by_key(|&symbol| logic.symbols[symbol].arguments.len());
    for (relation, order) in changing.cartesian_product(orders(logic, symbols)) {
        let (columns, sort) = (logic.symbols[relation].parameters(), logic.symbols[order].arguments[0]);
        let (arguments, (_, [bound])) = (logic.variables(&columns), fresh(logic, columns.len() as u32, sort));
        for (&column, &entry) in columns.iter().zip(&arguments).filter(|(column, _)| column.sort == sort) {
            for ignored in columns.iter().copied().filter(|&other| other != column).powerset() {
                let row = logic.holds(relation, &arguments);
                let set = [logic.for_some(&ignored, row), logic.holds(order, &[bound, entry])];
                let (set, first) = (logic.and(set), columns.len() as u32 + 1);
                axioms.push(extreme(logic, column, set, first, |logic, least, other| {
                    logic.holds(order, &[other, least])
                }));
            }
        }
    }
    axioms
}

fn orders(logic: &Logic, symbols: &[SymbolId]) -> Vec<SymbolId> {
    symbols.iter().copied().filter(|&it| matches!(logic.symbols[it].meaning, Meaning::Order { .. })).collect()
}

/// A finite set that is not empty has an element with no other beyond it, for a strict partial order `is_beyond`.
/// That element is the variable at the index `first`, from which all are unused.
fn extreme(
    logic: &mut Logic,
    variable: Variable,
    set: Formula,
    first: u32,
    is_beyond: impl FnOnce(&mut Logic, Term, Term) -> Formula,
) -> Axiom {
    let ([witness], [extreme]) = fresh(logic, first, variable.sort);
    let other = logic.variable(variable);
    let is_further = is_beyond(logic, extreme, other);
    let is_further = logic.and([set, is_further]);
    let parts = [logic.substitute(set, &[(variable, extreme)]), !logic.exists(variable, is_further)];
    Axiom { premise: logic.exists(variable, set), witnesses: [witness][..].into(), conclusion: logic.and(parts) }
}
