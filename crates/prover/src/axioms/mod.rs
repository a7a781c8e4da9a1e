//! What first-order logic is told of orders, closures and sums, and of finiteness itself.
//!
//! No set of first-order axioms pins these down. Each one here is true in every finite structure, and is made to fit
//! the formulas at hand. Too many at once drown a solver, so they come in groups to try.

mod closure;
mod finiteness;
mod order;
mod sequences;
mod sums;
#[cfg(test)]
mod tests;
mod thresholds;

use itertools::Itertools;

pub use self::sequences::lengths;
use crate::conditions::Condition;
use crate::logic::{
    Formula, Logic, Meaning, Node, Part, Sort, SymbolId, Term, TermNode, Variable, Variables, numbered,
};

/// Of the groups of one kind, only the first so many are tried.
const MAX_GROUPS: usize = 40;
const MAX_INSTANCES: usize = 27;

/// Wherever the premise holds, some values of the witnesses satisfy the conclusion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axiom {
    pub premise: Formula,
    pub witnesses: Variables,
    pub conclusion: Formula,
}

/// Those beyond the [`basic`] ones.
pub struct Axioms {
    /// How paths begin and end, and how those of two relations compare.
    pub paths: Vec<Axiom>,
    /// The greatest and least elements that the formulas ask for.
    pub extremes: Vec<Axiom>,
    /// Instances of induction. A proof seldom takes more than one or two.
    pub inductions: Vec<Axiom>,
    /// How one sum compares with another.
    pub sums: Vec<Axiom>,
    /// How two counts compare with a third.
    pub counts: Vec<Axiom>,
}

impl Axiom {
    fn universal(premise: Formula, conclusion: Formula) -> Axiom {
        Axiom { premise, witnesses: Variables::new(), conclusion }
    }

    pub fn formula(&self, logic: &mut Logic) -> Formula {
        let conclusion = logic.for_some(&self.witnesses, self.conclusion);
        let implication = logic.implies(self.premise, conclusion);
        logic.closed(implication)
    }

    /// The axiom for each way to give its universal variables some of these constants, up to a limit.
    pub fn instances(&self, logic: &mut Logic, constants: &[Term]) -> Vec<Axiom> {
        let free = [self.premise, self.conclusion].into_iter().flat_map(|part| logic.facts(part).free.clone());
        let universal = free.filter(|variable| !self.witnesses.contains(variable)).unique().collect_vec();
        let values = |&variable: &Variable| {
            constants.iter().filter(|&&it| logic.sort_of(it) == variable.sort).map(|&it| (variable, it)).collect_vec()
        };
        let instance = |values: Vec<_>, logic: &mut Logic| {
            let [premise, conclusion] = [self.premise, self.conclusion].map(|part| logic.substitute(part, &values));
            Axiom { premise, witnesses: self.witnesses.clone(), conclusion }
        };
        let choices = universal.iter().map(values).collect_vec().into_iter().multi_cartesian_product();
        choices.take(MAX_INSTANCES).map(|values| instance(values, logic)).collect()
    }

    /// The same, by way of a new predicate for the witnesses.
    ///
    /// A solver that looks for instances that are false in a finite structure would never find one of an axiom that is
    /// true in all of them. This makes it name the witnesses all the same.
    pub fn named(&self, logic: &mut Logic) -> Formula {
        if self.witnesses.is_empty() {
            return self.formula(logic);
        }
        let variables = logic.facts(self.conclusion).free.clone();
        let symbol = logic.declare("witness", variables.iter().map(|it| it.sort).collect(), None, false);
        let arguments = logic.variables(&variables);
        let is_witness = logic.holds(symbol, &arguments);
        let halves = [Axiom { conclusion: is_witness, ..self.clone() }, Axiom::universal(is_witness, self.conclusion)];
        let halves = halves.map(|half| half.formula(logic));
        logic.and(halves)
    }
}

/// That orders are orders, that closures are transitive, and that majorities meet. These cost little.
pub fn basic(logic: &mut Logic, formulas: &[Formula]) -> Vec<Axiom> {
    let symbols = logic.symbols_in(formulas);
    let of_symbol = |symbol: SymbolId| match logic.symbols[symbol].meaning {
        Meaning::Order { members } => order::total(logic, symbol, members),
        Meaning::Closure { .. } => closure::basic(logic, symbol),
        Meaning::Free | Meaning::Sum { .. } => Vec::new(),
    };
    let mut axioms = symbols.into_iter().flat_map(of_symbol).collect_vec();
    axioms.extend(thresholds::all(logic, formulas));
    axioms
}

/// A formula that names the values for which the denial holds, and all the constants that the condition then has.
pub fn name_counterexample(logic: &mut Logic, condition: &Condition) -> (Formula, Vec<Term>) {
    let (variables, conjuncts) = logic.prenex(condition.denial);
    let values =
        variables.into_iter().map(|variable| (variable, logic.constant("example", variable.sort))).collect_vec();
    let body = logic.and(conjuncts);
    let named = logic.substitute(body, &values);
    let constant = |part| match part {
        Part::Term(term) if matches!(&logic[term], TermNode::Apply(_, arguments) if arguments.is_empty()) => Some(term),
        _ => None,
    };
    let constants =
        logic.parts(&[&[named], &condition.assumptions[..]].concat()).into_iter().filter_map(constant).collect();
    (logic.implies(condition.denial, named), constants)
}

/// The [`basic`] axioms of all the orders.
pub fn of_orders(logic: &mut Logic) -> Vec<Axiom> {
    let symbols = logic.symbols.ids();
    let of_symbol = |symbol: SymbolId| match logic.symbols[symbol].meaning {
        Meaning::Order { members } => order::total(logic, symbol, members),
        _ => Vec::new(),
    };
    symbols.into_iter().flat_map(of_symbol).collect()
}

impl Axioms {
    /// `greatest` is the greatest integer atom.
    pub fn of(logic: &mut Logic, condition: &Condition, greatest: Term) -> Axioms {
        let formulas = condition.formulas();
        let symbols = logic.symbols_in(&formulas).into_iter().collect_vec();
        let links = links(logic, &formulas);
        let mut inductions = order::extreme_counterexamples(logic, &symbols, condition.denial);
        inductions.extend(closure::inductions(logic, &symbols, &links));
        inductions.extend(closure::forks(logic, &symbols));
        inductions.extend(order::least_rows(logic, &symbols));
        inductions.extend(finiteness::all(logic, &symbols));
        let first_few = |axioms: Vec<Axiom>| axioms.into_iter().unique().take(MAX_GROUPS).collect();
        Axioms {
            paths: closure::paths(logic, &symbols),
            extremes: first_few(order::extremes(logic, &links, greatest)),
            inductions: first_few(inductions),
            sums: sums::pairs(logic, &symbols),
            counts: sums::triples(logic, &symbols),
        }
    }
}

/// A place where a bound variable is one end of an order, a closure or `<`, and the other end is bound further out.
struct Link {
    variable: Variable,
    /// `None` for `<`.
    symbol: Option<SymbolId>,
    atom: Formula,
    /// The other end.
    anchor: Term,
    /// Whether the variable is the later end.
    is_onward: bool,
    /// What else the quantifier asks of the variable, where the atom is true.
    rest: Formula,
}

impl Link {
    /// The atom over other ends, of which `near` takes the place of the anchor.
    fn between(&self, logic: &mut Logic, near: Term, far: Term) -> Formula {
        let (from, to) = if self.is_onward { (near, far) } else { (far, near) };
        match logic[self.atom].clone() {
            Node::Holds(symbol, arguments) => {
                logic.holds(symbol, &[&arguments[..arguments.len() - 2], &[from, to]].concat())
            }
            _ => logic.less(from, to),
        }
    }
}

fn links(logic: &mut Logic, formulas: &[Formula]) -> Vec<Link> {
    let mut links = Vec::new();
    for part in logic.parts(formulas) {
        let Part::Formula(quantified) = part else { continue };
        let Node::Exists(variable, body) = logic[quantified] else { continue };
        for atom in propositions(logic, body) {
            let (symbol, parameters, ends) = match logic[atom] {
                Node::Holds(symbol, ref arguments) if logic.symbols[symbol].meaning != Meaning::Free => {
                    let (parameters, ends) = arguments.split_at(arguments.len() - 2);
                    (Some(symbol), parameters.to_vec(), [ends[0], ends[1]])
                }
                Node::Less(from, to) => (None, Vec::new(), [from, to]),
                _ => continue,
            };
            let is_onward = logic[ends[1]] == TermNode::Variable(variable);
            let (anchor, end) = if is_onward { (ends[0], ends[1]) } else { (ends[1], ends[0]) };
            let is_fixed = |&term: &Term| !logic.mentions(term, variable);
            if logic[end] == TermNode::Variable(variable) && parameters.iter().chain([&anchor]).all(is_fixed) {
                links.push(Link { variable, symbol, atom, anchor, is_onward, rest: logic.given(body, atom) });
            }
        }
    }
    links
}

/// What the formula is a Boolean combination of.
fn propositions(logic: &Logic, formula: Formula) -> Vec<Formula> {
    let (mut found, mut next) = (indexmap::IndexSet::from([formula.unsigned()]), 0);
    while let Some(&part) = found.get_index(next) {
        match logic[part] {
            Node::And(ref parts) => found.extend(parts.iter().map(|part| part.unsigned())),
            Node::Iff(left, right) => found.extend([left, right]),
            _ => {}
        }
        next += 1;
    }
    found.into_iter().filter(|&part| !matches!(logic[part], Node::And(_) | Node::Iff(..))).collect()
}

/// New variables of one sort from this index, and their terms.
fn fresh<const N: usize>(logic: &mut Logic, first: u32, sort: Sort) -> ([Variable; N], [Term; N]) {
    let variables = numbered(first, [sort; N]);
    let variables = std::array::from_fn(|position| variables[position]);
    (variables, variables.map(|variable| logic.variable(variable)))
}
