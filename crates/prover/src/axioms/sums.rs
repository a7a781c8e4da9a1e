//! Counts and sums. If one sum is not what another makes it seem, then some of their terms differ.

use itertools::Itertools;

use super::Axiom;
use crate::logic::{Formula, Logic, Meaning, Operator, Sort, SymbolId, Term, TermNode, Variables, numbered};

/// No more sums over one kind of tuple than this are compared in pairs.
const MAX_IN_PAIRS: usize = 8;
const MAX_IN_TRIPLES: usize = 5;

/// A linear combination of sums over the same tuples, which is itself such a sum.
#[derive(Clone)]
struct Difference {
    total: Term,
    over: Variables,
    weight: Term,
}

impl Difference {
    /// The sums in `added` less those in `taken`, each with parameters of its own.
    fn of(logic: &mut Logic, sorts: &[Sort], added: &[SymbolId], taken: &[SymbolId]) -> Difference {
        let parameters = added.iter().chain(taken).map(|&sum| logic.symbols[sum].arguments.len() as u32).sum();
        let (zero, over, mut first) = (logic.number(0), numbered(parameters, sorts.iter().copied()), 0);
        let (mut total, mut weight) = (zero, zero);
        for (position, &sum) in added.iter().chain(taken).enumerate() {
            let Meaning::Sum { over: own, weight: own_weight } = logic.symbols[sum].meaning.clone() else { continue };
            let arguments = logic.variables(&numbered(first, logic.symbols[sum].arguments.iter().copied()));
            first += arguments.len() as u32;
            let mut values = logic.arguments_for(sum, &arguments);
            values.extend(own.into_iter().zip(logic.variables(&over)));
            let (part, share) = (logic.apply(sum, &arguments), logic.substitute_in_term(own_weight, &values));
            let operator = if position < added.len() { Operator::Add } else { Operator::Subtract };
            (total, weight) = (logic.arithmetic(operator, total, part), logic.arithmetic(operator, weight, share));
        }
        Difference { total, over, weight }
    }

    /// The same without the term at the present values of its variables. It sums over new ones.
    fn without_one(&self, logic: &mut Logic) -> Difference {
        let first = self.over[self.over.len() - 1].index + 1;
        let over = numbered(first, self.over.iter().map(|variable| variable.sort));
        let (old, new) = (logic.variables(&self.over), logic.variables(&over));
        let columns = old.iter().zip(&new).map(|(&old, &new)| logic.equal(old, new)).collect_vec();
        let renaming = self.over.iter().copied().zip(new).collect_vec();
        let (is_left_out, zero, weight) =
            (logic.and(columns), logic.number(0), logic.substitute_in_term(self.weight, &renaming));
        let total = logic.arithmetic(Operator::Subtract, self.total, self.weight);
        Difference { total, over, weight: logic.conditional(is_left_out, zero, weight) }
    }

    /// If the total passes the first test, so does some term. Without such a term, the same goes for the next test.
    fn explained(&self, logic: &mut Logic, tests: &[Test]) -> Formula {
        let Some((test, later)) = tests.split_first() else { return Formula::TRUE };
        let rest = self.without_one(logic);
        let is_explained = [test.of(logic, self.weight), rest.explained(logic, later)];
        let is_explained = logic.and(is_explained);
        let term_passes = test.of(logic, self.weight);
        let mut premises = vec![test.of(logic, self.total)];
        premises.extend((!later.is_empty()).then(|| logic.for_some(&self.over, term_passes)));
        let (premise, conclusion) = (logic.or(premises), logic.for_some(&self.over, is_explained));
        logic.implies(premise, conclusion)
    }

    /// If some term is negative and no term is positive, the total is negative.
    fn strict(&self, logic: &mut Logic) -> Axiom {
        let [negative, positive] = [Test::Negative, Test::Positive].map(|test| test.of(logic, self.weight));
        let premise = [logic.for_some(&self.over, negative), !logic.for_some(&self.over, positive)];
        Axiom::universal(logic.and(premise), Test::Negative.of(logic, self.total))
    }
}

#[derive(Clone, Copy)]
enum Test {
    Positive,
    Negative,
    NotZero,
}

impl Test {
    fn of(self, logic: &mut Logic, number: Term) -> Formula {
        let zero = logic.number(0);
        match self {
            Test::Positive => logic.less(zero, number),
            Test::Negative => logic.less(number, zero),
            Test::NotZero => !logic.equal(number, zero),
        }
    }
}

/// Compares each sum with zero and with each other, up to two terms that differ.
pub fn pairs(logic: &mut Logic, symbols: &[SymbolId]) -> Vec<Axiom> {
    let mut axioms = Vec::new();
    for (sorts, sums) in by_tuples(logic, symbols, MAX_IN_PAIRS) {
        let operands = sums.iter().map(std::slice::from_ref).chain([&[][..]]).collect_vec();
        for (&added, &taken) in operands.iter().cartesian_product(&operands) {
            if added == taken && added.iter().all(|&sum| logic.symbols[sum].arguments.is_empty()) {
                continue;
            }
            let difference = Difference::of(logic, &sorts, added, taken);
            axioms.push(Axiom::universal(Formula::TRUE, difference.explained(logic, &[Test::Positive; 2])));
            axioms.push(difference.strict(logic));
            if added >= taken {
                axioms.push(Axiom::universal(Formula::TRUE, difference.explained(logic, &[Test::NotZero; 3])));
            }
        }
    }
    axioms
}

/// Compares two counts together with a third, as majorities and disjoint unions need.
pub fn triples(logic: &mut Logic, symbols: &[SymbolId]) -> Vec<Axiom> {
    let counts = symbols.iter().copied().filter(|&symbol| count_of(logic, symbol).is_some()).collect_vec();
    let mut axioms = Vec::new();
    for (sorts, counts) in by_tuples(logic, &counts, MAX_IN_TRIPLES) {
        for (parts, &whole) in counts.iter().copied().combinations_with_replacement(2).cartesian_product(&counts) {
            let is_single = |&count: &SymbolId| logic.symbols[count].arguments.is_empty();
            if parts.contains(&whole) && is_single(&whole) || parts[0] == parts[1] && is_single(&parts[0]) {
                continue;
            }
            let difference = Difference::of(logic, &sorts, &parts, &[whole]);
            for test in [Test::Positive, Test::Negative] {
                axioms.push(Axiom::universal(Formula::TRUE, difference.explained(logic, &[test])));
            }
        }
    }
    axioms
}

/// If the term applies a count: its variables, and the condition on them.
pub fn counted(logic: &Logic, term: Term) -> Option<(Variables, Formula)> {
    count_of(logic, logic.head(term.into())?)
}

fn count_of(logic: &Logic, symbol: SymbolId) -> Option<(Variables, Formula)> {
    let Meaning::Sum { over, weight } = &logic.symbols[symbol].meaning else { return None };
    let TermNode::If(condition, then, otherwise) = logic[*weight] else { return None };
    (logic[then] == TermNode::Number(1) && logic[otherwise] == TermNode::Number(0)).then(|| (over.clone(), condition))
}

/// The first few sums over each kind of tuple.
fn by_tuples(logic: &Logic, symbols: &[SymbolId], most: usize) -> indexmap::IndexMap<Vec<Sort>, Vec<SymbolId>> {
    let mut groups: indexmap::IndexMap<_, Vec<_>> = indexmap::IndexMap::new();
    for &symbol in symbols {
        if let Meaning::Sum { over, .. } = &logic.symbols[symbol].meaning {
            let group = groups.entry(over.iter().map(|variable| variable.sort).collect()).or_default();
            group.extend((group.len() < most).then_some(symbol));
        }
    }
    groups
}
