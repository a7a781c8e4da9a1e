//! One step of the system at small sizes, on one incremental solver.

use std::rc::Rc;

use alnico_ir::Arena;
use alnico_kernel::{Control, Limit, SatLit};
use itertools::Itertools;

use super::finite::Finite;
use super::lemma::Lemma;
use crate::gates::{FALSE, TRUE, having};
use crate::logic::{Formula, Meaning, Part, Sort, TermNode};
use crate::system::{Extent, System};

/// The integers here go from the negation of one of these up to it: the first that is beyond all literals.
const INTEGER_BOUNDS: [i64; 4] = [2, 8, 16, 32];
/// A claim with more variables is denied as a whole.
const MAX_UNFOLDED: usize = 6;
const LONGEST_SEQUENCE: i64 = 3;

/// The number of elements in each sort.
pub type Sizes = Rc<Arena<Sort, usize>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

/// A state as lemmas see it.
pub struct State {
    pub sizes: Sizes,
    /// The elements of each sort that are atoms of its signature.
    pub members: Arena<Sort, Vec<usize>>,
    /// For each feature, its value at each tuple.
    pub tables: Vec<Vec<bool>>,
    /// The position of a claim that is false in it.
    pub broken: Option<usize>,
    /// The assumptions that make it the state before the step.
    pub pins: Vec<SatLit>,
}

/// The literals for a formula about one state.
#[derive(Clone, Copy)]
pub struct Pair {
    pub before: SatLit,
    pub after: SatLit,
}

pub struct Instance {
    pub sizes: Sizes,
    /// To assume for an initial state.
    pub starts: SatLit,
    /// To assume for a step.
    pub steps: SatLit,
    /// A claim about a step is true before it, and has its own value after.
    pub claims: Vec<Pair>,
    /// For each claim, literals that each make it false after the step, as [`Instance::denying`] gives them.
    pub failures: Vec<Vec<SatLit>>,
    pub members: Arena<Sort, Vec<Pair>>,
    /// The cells of the static symbols.
    pub statics: Vec<SatLit>,
    /// The cells of each changing symbol that a step speaks of in the next state.
    pub latches: Vec<Vec<Pair>>,
    pub finite: Finite,
    tables: Vec<Vec<Pair>>,
    /// The sorts of each feature.
    columns: Vec<Vec<Sort>>,
}

impl Pair {
    pub fn at(self, moment: Moment) -> SatLit {
        if moment == Moment::Before { self.before } else { self.after }
    }
}

/// The position of a tuple in a table.
pub fn position(sizes: &Arena<Sort, usize>, sorts: &[Sort], tuple: impl Iterator<Item = usize>) -> usize {
    sorts.iter().zip(tuple).fold(0, |position, (&sort, element)| position * sizes[sort] + element)
}

impl Instance {
    pub fn new(system: &mut System, sizes: Sizes, control: &Control) -> Result<Instance, Limit> {
        let (transition, logic) = (system.transition(), &mut system.logic);
        let [initial, invariant, step] =
            [&system.initial, &system.invariants, &transition].map(|it| logic.and(it.clone()));
        let axioms = crate::axioms::of_orders(logic).iter().map(|axiom| axiom.formula(logic)).collect_vec();
        let bound = integer_bound(system, &[initial, invariant, step]);
        let domain =
            |(sort, &size): (Sort, &usize)| if sort == Sort::INTEGERS { -bound..bound } else { 0..size as i64 };
        let mut finite = Finite::new(&system.logic, sizes.iter().map(domain).collect(), control);
        for (term, value) in
            [(system.kinds.greatest, bound - 1), (system.kinds.longest, LONGEST_SEQUENCE.min(bound - 1))]
        {
            if let Some(symbol) = system.logic.head(term.into()) {
                finite.cells.insert((symbol, Default::default()), [(value, TRUE)].into());
            }
        }
        let logic = &mut system.logic;
        for formula in axioms.into_iter().chain([invariant]) {
            let holds = finite.formula(logic, formula, &[])?;
            finite.gates.sat.add(&[holds]);
        }
        let (starts, steps) = (finite.formula(logic, initial, &[])?, finite.formula(logic, step, &[])?);
        let mut table = |formula: Formula, sorts: &[Sort]| {
            let next = logic.shifted(formula);
            let tuples = finite.tuples(sorts.iter().copied()).into_iter();
            let pair = |tuple: Vec<i64>| {
                Ok(Pair {
                    before: finite.formula(logic, formula, &tuple)?,
                    after: finite.formula(logic, next, &tuple)?,
                })
            };
            tuples.map(pair).collect::<Result<Vec<_>, Limit>>()
        };
        let tables = system.features.iter().map(|feature| table(feature.formula, &feature.sorts)).try_collect()?;
        let members = system
            .memberships
            .iter()
            .map(|(sort, &formula)| if sort == Sort::INTEGERS { Ok(Vec::new()) } else { table(formula, &[sort]) })
            .try_collect()?;
        let mut claims = Vec::new();
        for claim in &system.claims {
            let pair = if claim.extent == Extent::FirstState {
                Pair { before: TRUE, after: TRUE }
            } else {
                table(claim.formula, &[])?[0]
            };
            claims.push(if claim.extent == Extent::EveryStep {
                Pair { before: TRUE, after: pair.before }
            } else {
                pair
            });
        }
        let columns = system.features.iter().map(|feature| feature.sorts.clone()).collect();
        let (failures, statics, latches) = Default::default();
        let mut instance =
            Instance { sizes, starts, steps, claims, failures, members, statics, latches, finite, tables, columns };
        instance.deny_claims(system)?;
        instance.use_first_elements();
        instance.list_cells(system)?;
        Ok(instance)
    }

    /// After a satisfiable call.
    pub fn state(&self, moment: Moment) -> State {
        let value = |pair: &Pair| self.finite.gates.sat.value(pair.at(moment));
        let fixed = self.statics.iter().map(|&cell| Pair { before: cell, after: cell });
        State {
            sizes: Rc::clone(&self.sizes),
            members: self.members.values().map(|members| members.iter().positions(value).collect()).collect(),
            tables: self.tables.iter().map(|table| table.iter().map(value).collect()).collect(),
            broken: self.claims.iter().position(|claim| !value(claim)),
            pins: fixed
                .chain(self.latches.iter().flatten().copied())
                .map(|cell| having(cell.before, value(&cell)))
                .collect(),
        }
    }

    /// A literal that makes the lemma true before the step.
    pub fn assuming(&mut self, lemma: &Lemma) -> SatLit {
        let holds = self.finite.gates.sat.fresh();
        for cube in self.cubes(lemma, Moment::Before, false) {
            self.finite.gates.sat.add(&cube.iter().map(|&lit| -lit).chain([-holds]).collect_vec());
        }
        holds
    }

    /// Literals that each make the lemma false, one of which can be true wherever it can be false.
    pub fn denying(&mut self, lemma: &Lemma, moment: Moment) -> Vec<SatLit> {
        let mut ways = Vec::new();
        for cube in self.cubes(lemma, moment, true) {
            let way = *ways.push_mut(self.finite.gates.sat.fresh());
            for lit in cube.into_iter().filter(|&lit| lit != TRUE) {
                self.finite.gates.sat.add(&[-way, lit]);
            }
        }
        ways
    }

    /// What the lemma forbids, for each value of its variables. `is_up_to_symmetry` leaves out renamings.
    fn cubes(&self, lemma: &Lemma, moment: Moment, is_up_to_symmetry: bool) -> Vec<Vec<SatLit>> {
        let cube = |elements: Vec<i64>| {
            let elements = elements.into_iter().map(|element| element as usize).collect_vec();
            let members =
                lemma.sorts.iter().zip(&elements).map(|(&sort, &element)| self.members[sort][element].at(moment));
            let literals = lemma.forbidden.iter().map(|(atom, value)| {
                let tuple = atom.variables.iter().map(|&variable| elements[variable]);
                having(
                    self.tables[atom.feature][position(&self.sizes, &self.columns[atom.feature], tuple)].at(moment),
                    *value,
                )
            });
            members.chain(literals).collect_vec()
        };
        let tuples =
            if is_up_to_symmetry { self.finite.orbits(&lemma.sorts) } else { self.finite.tuples(lemma.sorts.clone()) };
        tuples.into_iter().map(cube).filter(|cube| !cube.contains(&FALSE)).collect()
    }

    /// To assume for no more than this many atoms in any signature.
    pub fn within(&self, size: usize) -> Vec<SatLit> {
        self.members.values().flat_map(|members| members.iter().skip(size)).map(|member| -member.before).collect()
    }

    fn deny_claims(&mut self, system: &mut System) -> Result<(), Limit> {
        for (claim, pair) in system.claims.iter().zip(&self.claims) {
            let (logic, mut ways) = (&mut system.logic, vec![-pair.after]);
            let (variables, conjuncts) = logic.prenex(!claim.formula);
            if claim.extent == Extent::EveryState && variables.len() <= MAX_UNFOLDED {
                let body = logic.and(conjuncts);
                let (body, orbits) =
                    (logic.shifted(body), self.finite.orbits(&variables.iter().map(|it| it.sort).collect_vec()));
                ways = orbits.iter().map(|tuple| self.finite.formula(logic, body, tuple)).try_collect()?;
            }
            self.failures.push(ways);
        }
        Ok(())
    }

    /// The atoms of a static signature are the first elements of its sort.
    fn use_first_elements(&mut self) {
        for (earlier, later) in self.members.values().flat_map(|members| members.iter().tuple_windows()) {
            if later.before == later.after {
                self.finite.gates.sat.add(&[earlier.before, -later.before]);
            }
        }
    }

    fn list_cells(&mut self, system: &mut System) -> Result<(), Limit> {
        let (stepped, logic) = (system.logic.symbols_in(&system.steps), &mut system.logic);
        let mut latches = indexmap::IndexMap::new();
        for ((symbol, tuple), before) in self.finite.cells.clone() {
            match (logic.symbols[symbol].meaning.clone(), logic.symbols[symbol].ahead) {
                (Meaning::Free | Meaning::Order { .. }, None) => {
                    self.statics.extend(before.iter().map(|&(_, lit)| lit).filter(|lit| lit.abs() != TRUE));
                }
                (Meaning::Free, Some(0)) if stepped.contains(&logic.successor(symbol)) => {
                    let next = logic.successor(symbol);
                    let after = self.finite.cell(logic, next, &tuple)?;
                    let pairs = before
                        .iter()
                        .zip(after.iter())
                        .map(|(before, after)| Pair { before: before.1, after: after.1 });
                    latches.entry(symbol).or_insert_with(Vec::new).extend(pairs);
                }
                _ => {}
            }
        }
        self.latches = latches.into_values().collect();
        Ok(())
    }
}

fn integer_bound(system: &System, formulas: &[Formula]) -> i64 {
    let claims = system.claims.iter().map(|claim| claim.formula);
    let parts = system.logic.parts(&formulas.iter().copied().chain(claims).collect_vec());
    let size = |part: Part| match part {
        Part::Term(term) => match system.logic[term] {
            TermNode::Number(value) => value.saturating_abs(),
            TermNode::Arithmetic(..) => INTEGER_BOUNDS[0],
            _ => 0,
        },
        Part::Formula(_) => 0,
    };
    let largest = parts.into_iter().map(size).max().unwrap_or(0);
    INTEGER_BOUNDS.into_iter().find(|&bound| bound > largest).unwrap_or(INTEGER_BOUNDS[INTEGER_BOUNDS.len() - 1])
}
