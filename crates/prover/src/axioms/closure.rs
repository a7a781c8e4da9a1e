//! Transitive closure. Induction along a path is the rule that a path into a set has an edge that enters it
//! (Lev-Ami et al., CADE 2005).

use itertools::Itertools;

use super::{Axiom, Link, fresh};
use crate::logic::{Formula, Logic, Meaning, Node, Sort, SymbolId, Term, Terms, Variable};

/// No more closures than this are compared with one another.
const MAX_COMPARED: usize = 5;

/// A closure with its parameters given, read forwards or backwards.
#[derive(Clone)]
struct Paths {
    symbol: SymbolId,
    parameters: Terms,
    is_backward: bool,
}

impl Paths {
    /// Its parameters are the variables from the index `first`.
    fn general(logic: &mut Logic, symbol: SymbolId, first: u32) -> Paths {
        let sorts = &logic.symbols[symbol].arguments;
        let parameters = crate::logic::numbered(first, sorts[..sorts.len() - 2].iter().copied());
        Paths { symbol, parameters: logic.variables(&parameters), is_backward: false }
    }

    fn reversed(&self) -> Paths {
        Paths { is_backward: !self.is_backward, ..self.clone() }
    }

    fn sort(&self, logic: &Logic) -> Sort {
        logic.symbols[self.symbol].arguments[self.parameters.len()]
    }

    fn arguments(&self, from: Term, to: Term) -> Vec<Term> {
        [&self.parameters[..], &if self.is_backward { [to, from] } else { [from, to] }].concat()
    }

    fn path(&self, logic: &mut Logic, from: Term, to: Term) -> Formula {
        logic.holds(self.symbol, &self.arguments(from, to))
    }

    /// A path that may have no edge.
    fn walk(&self, logic: &mut Logic, from: Term, to: Term) -> Formula {
        let cases = [logic.equal(from, to), self.path(logic, from, to)];
        logic.or(cases)
    }

    fn edge(&self, logic: &mut Logic, from: Term, to: Term) -> Formula {
        let Meaning::Closure { edge } = logic.symbols[self.symbol].meaning else { unreachable!("it is a closure") };
        logic.substitute(edge, &logic.arguments_for(self.symbol, &self.arguments(from, to)))
    }

    /// A path from `start` to a value of `variable` in `set` has a first atom in the set, after its start.
    /// The variables from the index `first` are unused.
    fn entering(&self, logic: &mut Logic, start: Term, variable: Variable, set: Formula, first: u32) -> Axiom {
        let (end, (witnesses, [outside, inside])) = (logic.variable(variable), fresh(logic, first, variable.sort));
        let is_on_the_way = [self.path(logic, start, outside), !logic.substitute(set, &[(variable, outside)])];
        let is_before = [logic.equal(start, outside), logic.and(is_on_the_way)];
        let conclusion = [
            logic.or(is_before),
            self.edge(logic, outside, inside),
            logic.substitute(set, &[(variable, inside)]),
            self.walk(logic, inside, end),
        ];
        let premise = self.path(logic, start, end);
        Axiom { premise: logic.and([premise, set]), witnesses: witnesses[..].into(), conclusion: logic.and(conclusion) }
    }
}

pub fn basic(logic: &mut Logic, symbol: SymbolId) -> Vec<Axiom> {
    let paths = Paths::general(logic, symbol, 0);
    let (_, [x, y, z]) = fresh(logic, paths.parameters.len() as u32, paths.sort(logic));
    let [xy, yz, xz] = [(x, y), (y, z), (x, z)].map(|(from, to)| paths.path(logic, from, to));
    vec![Axiom::universal(paths.edge(logic, x, y), xy), Axiom::universal(logic.and([xy, yz]), xz)]
}

/// A path has a first edge and a last. If another relation has no such path, then that fails at some edge of it.
pub fn paths(logic: &mut Logic, symbols: &[SymbolId]) -> Vec<Axiom> {
    let (closures, mut axioms) = (closures(logic, symbols), Vec::new());
    for &symbol in &closures {
        let forward = Paths::general(logic, symbol, 0);
        for paths in [forward.reversed(), forward] {
            let ([_, _, witness], [from, to, next]) = fresh(logic, paths.parameters.len() as u32, paths.sort(logic));
            let conclusion = [paths.edge(logic, from, next), paths.walk(logic, next, to)];
            let (premise, conclusion) = (paths.path(logic, from, to), logic.and(conclusion));
            axioms.push(Axiom { premise, witnesses: [witness][..].into(), conclusion });
        }
    }
    let compared = &closures[..closures.len().min(MAX_COMPARED)];
    for (&own, &other) in compared.iter().cartesian_product(compared) {
        let own = Paths::general(logic, own, 0);
        let (sort, count) = (own.sort(logic), own.parameters.len());
        // A parameter that is itself on the paths would multiply the comparisons, so it is the same on both sides.
        let is_alike = logic.symbols[own.symbol].arguments == logic.symbols[other].arguments;
        let shares_parameters = is_alike && (count == 0 || logic.symbols[other].arguments[..count].contains(&sort));
        let other = Paths::general(logic, other, if shares_parameters { 0 } else { count as u32 });
        if sort == other.sort(logic) && !(shares_parameters && own.symbol == other.symbol) {
            let first = (count + other.parameters.len()) as u32;
            let ([_, variable], [from, to]) = fresh(logic, first, sort);
            let is_missed = !other.path(logic, from, to);
            axioms.push(own.entering(logic, from, variable, is_missed, first + 2));
        }
    }
    axioms
}

/// Paths that part, and a path that leaves a cycle for good, have a fork. Those of a function are lines and loops.
pub fn forks(logic: &mut Logic, symbols: &[SymbolId]) -> Vec<Axiom> {
    let mut axioms = Vec::new();
    for symbol in closures(logic, symbols) {
        let forward = Paths::general(logic, symbol, 0);
        for paths in [forward.clone(), forward.reversed()] {
            let (variables, [fork, left, right, x, y, z]) =
                fresh(logic, paths.parameters.len() as u32, paths.sort(logic));
            let has_fork = [paths.edge(logic, fork, left), paths.edge(logic, fork, right), !logic.equal(left, right)];
            let conclusion = logic.and(has_fork);
            let [xx, xy, xz, yx] = [(x, x), (x, y), (x, z), (y, x)].map(|(from, to)| paths.path(logic, from, to));
            let part = [xy, xz, !paths.walk(logic, y, z), !paths.walk(logic, z, y)];
            let premises = [logic.and(part), logic.and([xx, xy, !yx])];
            axioms.extend(premises.map(|premise| Axiom { premise, witnesses: variables[..3].into(), conclusion }));
        }
    }
    axioms
}

/// The sets are what a quantifier asks of the end of a path, and then each unary predicate and its complement.
pub fn inductions(logic: &mut Logic, symbols: &[SymbolId], links: &[Link]) -> Vec<Axiom> {
    let (closures, mut axioms) = (closures(logic, symbols), Vec::new());
    for link in links.iter().filter(|link| link.symbol.is_some_and(|symbol| closures.contains(&symbol))) {
        let Node::Holds(symbol, arguments) = &logic[link.atom] else { continue };
        let parameters = arguments[..arguments.len() - 2].into();
        let paths = Paths { symbol: *symbol, parameters, is_backward: !link.is_onward };
        if logic.mentions(link.rest, link.variable) {
            axioms.push(paths.entering(logic, link.anchor, link.variable, link.rest, link.variable.index + 1));
        }
    }
    for (&symbol, &predicate) in closures.iter().cartesian_product(symbols) {
        let paths = Paths::general(logic, symbol, 0);
        let (first, sort) = (paths.parameters.len() as u32, paths.sort(logic));
        if logic.symbols[predicate].arguments == [sort] && logic.symbols[predicate].result.is_none() {
            let ([_, variable], [start, end]) = fresh(logic, first, sort);
            let is_member = logic.holds(predicate, &[end]);
            axioms.extend([is_member, !is_member].map(|set| paths.entering(logic, start, variable, set, first + 2)));
        }
    }
    axioms
}

fn closures(logic: &Logic, symbols: &[SymbolId]) -> Vec<SymbolId> {
    symbols.iter().copied().filter(|&it| matches!(logic.symbols[it].meaning, Meaning::Closure { .. })).collect()
}
