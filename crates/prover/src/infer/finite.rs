//! First-order formulas over finite sorts, as gates. Closures and sums have their true values here.
//!
//! It only guides the search for lemmas. No proof rests on it.

use std::collections::BTreeMap;
use std::rc::Rc;

use alnico_ir::{Arena, with_stack};
use alnico_kernel::{Control, Limit, SatLit};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::gates::{FALSE, Gates, TRUE, constant, having};
use crate::logic::{Formula, Logic, Meaning, Node, Part, Sort, SymbolId, Term, TermNode, Variable};

/// Past this many variables of the solver, the sorts are too large.
const MAX_VARIABLES: usize = 1_500_000;

pub type Tuple = SmallVec<[i64; 4]>;

/// The values that a term may have, each with the literal that says it has.
pub type Choice = Rc<[(i64, SatLit)]>;

pub struct Finite {
    pub gates: Gates,
    /// The elements of each sort.
    pub domains: Arena<Sort, std::ops::Range<i64>>,
    /// The value of each symbol at each tuple. A predicate has one choice, that of being true.
    pub cells: IndexMap<(SymbolId, Tuple), Choice, FxBuildHasher>,
    /// The sorts whose elements are in the order of their numbers, each with that order.
    pub orders: FxHashMap<Sort, SymbolId>,
    formulas: FxHashMap<(Formula, Tuple), SatLit>,
    terms: FxHashMap<(Term, Tuple), Choice>,
    control: Control,
}

type Grounded<T> = Result<T, Limit>;

impl Finite {
    pub fn new(logic: &Logic, domains: Arena<Sort, std::ops::Range<i64>>, control: &Control) -> Finite {
        let orders = logic.sorts.ids().filter_map(|sort| Some((sort, logic.order_on(sort)?))).collect();
        let (gates, cells, formulas, terms) = Default::default();
        Finite { gates, domains, cells, orders, formulas, terms, control: control.clone() }
    }

    /// All the tuples of these sorts, the last column turning fastest.
    pub fn tuples(&self, sorts: impl IntoIterator<Item = Sort>) -> Vec<Vec<i64>> {
        sorts.into_iter().map(|sort| self.domains[sort].clone()).multi_cartesian_product().collect()
    }

    /// The first of each class of tuples that renaming the elements turns into one another.
    pub fn orbits(&self, sorts: &[Sort]) -> Vec<Vec<i64>> {
        let mut tuples = vec![Vec::new()];
        for &sort in sorts {
            let extended = |tuple: Vec<i64>| {
                let used = tuple.iter().zip(sorts).filter(|(_, other)| **other == sort).map(|(element, _)| element + 1);
                let is_rigid = sort == Sort::INTEGERS || self.orders.contains_key(&sort);
                let last = if is_rigid { i64::MAX } else { used.max().unwrap_or(0) };
                self.domains[sort]
                    .clone()
                    .filter(move |&element| element <= last)
                    .map(move |it| [&tuple[..], &[it]].concat())
            };
            tuples = tuples.into_iter().flat_map(extended).collect();
        }
        tuples
    }

    /// `env` has the value of each variable, by its index.
    pub fn formula(&mut self, logic: &Logic, formula: Formula, env: &[i64]) -> Grounded<SatLit> {
        let key = (formula.unsigned(), values(logic, formula, env));
        let lit = match self.formulas.get(&key) {
            Some(&known) => known,
            None => {
                self.check_limits()?;
                let lit = with_stack(|| self.formula_anew(logic, formula, env))?;
                self.formulas.insert(key, lit);
                lit
            }
        };
        Ok(having(lit, !formula.is_negated()))
    }

    pub fn cell(&mut self, logic: &Logic, symbol: SymbolId, tuple: &[i64]) -> Grounded<Choice> {
        let key = (symbol, Tuple::from(tuple));
        if let Some(known) = self.cells.get(&key) {
            return Ok(Rc::clone(known));
        }
        let declared = &logic.symbols[symbol];
        let choice: Choice = match (&declared.meaning, declared.result) {
            (Meaning::Free, None) => [(1, self.gates.sat.fresh())].into(),
            (Meaning::Free, Some(sort)) => self.any_of(sort),
            (&Meaning::Order { members }, _) => {
                let is_fixed = self.orders[&declared.arguments[0]] == symbol;
                let is_less = if is_fixed { constant(tuple[0] < tuple[1]) } else { self.gates.sat.fresh() };
                let parts =
                    [is_less, self.formula(logic, members, &tuple[..1])?, self.formula(logic, members, &tuple[1..])?];
                [(1, self.gates.and(parts))].into()
            }
            (&Meaning::Closure { edge }, _) => {
                self.close(logic, symbol, edge, &tuple[..tuple.len() - 2])?;
                return Ok(Rc::clone(&self.cells[&key]));
            }
            (Meaning::Sum { over, weight }, _) => {
                let mut total: Choice = [(0, TRUE)].into();
                for rest in self.tuples(over.iter().map(|variable| variable.sort)) {
                    let weight = self.term(logic, *weight, &[tuple, &rest].concat())?;
                    total = self.combined(&total, &weight, i64::checked_add)?;
                }
                total
            }
        };
        self.cells.insert(key, Rc::clone(&choice));
        Ok(choice)
    }

    fn check_limits(&self) -> Grounded<()> {
        if self.gates.sat.variables().max(self.formulas.len() / 4) > MAX_VARIABLES {
            return Err(Limit::Work);
        }
        if self.formulas.len().is_multiple_of(1024) { self.control.check() } else { Ok(()) }
    }

    fn formula_anew(&mut self, logic: &Logic, formula: Formula, env: &[i64]) -> Grounded<SatLit> {
        let mut lits = Vec::new();
        match logic[formula] {
            Node::True => return Ok(TRUE),
            Node::And(ref conjuncts) => {
                for &conjunct in conjuncts {
                    if *lits.push_mut(self.formula(logic, conjunct, env)?) == FALSE {
                        break;
                    }
                }
                return Ok(self.gates.and(lits));
            }
            Node::Iff(left, right) => {
                let (left, right) = (self.formula(logic, left, env)?, self.formula(logic, right, env)?);
                return Ok(self.gates.iff(left, right));
            }
            Node::Exists(Variable { index, sort }, body) => {
                let mut env = env.to_vec();
                env.resize(index as usize + 1, 0);
                for element in self.domains[sort].clone() {
                    env[index as usize] = element;
                    lits.push(self.formula(logic, body, &env)?);
                }
            }
            Node::Holds(symbol, ref arguments) => {
                lits.extend(self.application(logic, symbol, arguments, env)?.into_iter().map(|(_, lit)| lit));
            }
            Node::Equal(left, right) | Node::Less(left, right) => {
                let wanted = if matches!(logic[formula], Node::Less(..)) { i64::lt } else { i64::eq };
                let (left, right) = (self.term(logic, left, env)?, self.term(logic, right, env)?);
                for &(value, has_it) in left.iter() {
                    let fits = self.gates.or(right.iter().filter(|(other, _)| wanted(&value, other)).map(|it| it.1));
                    lits.push(self.gates.and([has_it, fits]));
                }
            }
        }
        Ok(self.gates.or(lits))
    }

    fn term(&mut self, logic: &Logic, term: Term, env: &[i64]) -> Grounded<Choice> {
        let key = (term, values(logic, term, env));
        if let Some(known) = self.terms.get(&key) {
            return Ok(Rc::clone(known));
        }
        let choice: Choice = with_stack(|| match logic[term] {
            TermNode::Variable(variable) => Ok([(env[variable.index as usize], TRUE)].into()),
            TermNode::Number(value) => Ok([(value, TRUE)].into()),
            TermNode::Apply(symbol, ref arguments) => {
                self.application(logic, symbol, arguments, env).map(|it| self.merged(it))
            }
            TermNode::Arithmetic(operator, left, right) => {
                let (left, right) = (self.term(logic, left, env)?, self.term(logic, right, env)?);
                self.combined(&left, &right, |left, right| operator.on(left, right))
            }
            TermNode::If(condition, then, otherwise) => {
                let (condition, mut cases) = (self.formula(logic, condition, env)?, Vec::new());
                for (branch, is_taken) in [(then, condition), (otherwise, -condition)] {
                    let branch = self.term(logic, branch, env)?;
                    cases.extend(branch.iter().map(|&(value, lit)| (value, self.gates.and([is_taken, lit]))));
                }
                Ok(self.merged(cases))
            }
        })?;
        self.terms.insert(key, Rc::clone(&choice));
        Ok(choice)
    }

    /// The values that the symbol may have at the values that the arguments may have.
    fn application(
        &mut self,
        logic: &Logic,
        symbol: SymbolId,
        arguments: &[Term],
        env: &[i64],
    ) -> Grounded<Vec<(i64, SatLit)>> {
        let choices: Vec<_> = arguments.iter().map(|&argument| self.term(logic, argument, env)).try_collect()?;
        let mut cases = Vec::new();
        for picked in choices.iter().map(|choice| choice.iter().copied()).multi_cartesian_product() {
            let (tuple, is_picked): (Tuple, Vec<_>) = picked.into_iter().unzip();
            let sorts = &logic.symbols[symbol].arguments;
            if tuple.iter().zip(sorts).all(|(value, &sort)| self.domains[sort].contains(value)) {
                let (is_picked, cell) = (self.gates.and(is_picked), self.cell(logic, symbol, &tuple)?);
                cases.extend(cell.iter().map(|&(value, lit)| (value, self.gates.and([is_picked, lit]))));
            }
        }
        Ok(cases)
    }

    fn any_of(&mut self, sort: Sort) -> Choice {
        let choice: Choice = self.domains[sort].clone().map(|value| (value, self.gates.sat.fresh())).collect();
        self.gates.sat.add(&choice.iter().map(|&(_, lit)| lit).collect_vec());
        for (&(_, a), &(_, b)) in choice.iter().tuple_combinations() {
            self.gates.sat.add(&[-a, -b]);
        }
        choice
    }

    /// Where the operation has no value, it gives 0.
    fn combined(
        &mut self,
        left: &Choice,
        right: &Choice,
        operation: impl Fn(i64, i64) -> Option<i64>,
    ) -> Grounded<Choice> {
        let mut cases = Vec::new();
        for &(a, has_a) in left.iter() {
            self.check_limits()?;
            cases
                .extend(right.iter().map(|&(b, has_b)| (operation(a, b).unwrap_or(0), self.gates.and([has_a, has_b]))));
        }
        Ok(self.merged(cases))
    }

    fn merged(&mut self, cases: Vec<(i64, SatLit)>) -> Choice {
        let mut by_value: BTreeMap<i64, Vec<SatLit>> = BTreeMap::new();
        for (value, lit) in cases.into_iter().filter(|&(_, lit)| lit != FALSE) {
            by_value.entry(value).or_default().push(lit);
        }
        by_value.into_iter().map(|(value, lits)| (value, self.gates.or(lits))).collect()
    }

    /// Fills in all the cells of a closure that have these parameters, by Warshall's algorithm.
    fn close(&mut self, logic: &Logic, symbol: SymbolId, edge: Formula, parameters: &[i64]) -> Grounded<()> {
        let sort = logic.symbols[symbol].arguments[parameters.len()];
        let (pairs, count) = (self.tuples([sort; 2]), self.domains[sort].clone().count());
        let mut paths: Vec<_> =
            pairs.iter().map(|ends| self.formula(logic, edge, &[parameters, ends].concat())).try_collect()?;
        for (via, pair) in (0..count).cartesian_product(0..pairs.len()) {
            let detour = self.gates.and([paths[pair / count * count + via], paths[via * count + pair % count]]);
            paths[pair] = self.gates.or([paths[pair], detour]);
        }
        for (ends, path) in pairs.iter().zip(paths) {
            self.cells.insert((symbol, parameters.iter().chain(ends).copied().collect()), [(1, path)].into());
        }
        Ok(())
    }
}

fn values(logic: &Logic, part: impl Into<Part>, env: &[i64]) -> Tuple {
    logic.facts(part).free.iter().map(|variable| env[variable.index as usize]).collect()
}
