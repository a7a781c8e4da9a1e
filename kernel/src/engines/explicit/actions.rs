//! Turns a relation between states into guarded actions that compute the next state.
//!
//! Disjunctions and choices are split at compile time, and what then defines a latch is read off. A latch that stays open
//! is *picked* at run time, both ways where both are possible. Together the actions give exactly the relation.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use alnico_ir::with_stack;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::slice::{Bits, Relation};
use super::unknowns::{Possible, Reads, Unknowns};
use crate::circuit::{Circuit, Gate, Lit, Lits};
use crate::{Control, Limit};

const MOST_GATES: usize = 2_000_000;
const VISITS_PER_WORK: usize = 60;

pub struct Action {
    pub picks: Vec<Pick>,
    /// What must hold after the last pick.
    pub guard: Lit,
    /// The latches that may change, each with when it does.
    pub flips: Vec<(usize, Lit)>,
}

pub struct Pick {
    /// What must hold before it.
    pub guard: Lit,
    pub input: Lit,
    pub possible: Possible,
}

pub struct Splitter<'a> {
    unknowns: Unknowns,
    bits: Bits,
    control: &'a Control,
    /// When some choices satisfy these constraints.
    solvable: FxHashMap<Vec<Lit>, Lit>,
}

/// Part of a relation, as a conjunction.
#[derive(Clone, Default)]
struct Branch {
    guards: Vec<Lit>,
    /// Each reads an unknown that has no value yet.
    open: Vec<Lit>,
    /// The same, but not worth splitting.
    invariants: Vec<Lit>,
    values: FxHashMap<Lit, Lit>,
}

/// The greater is the likelier to be one of actions.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Disjunction {
    has_choices: bool,
    /// The most that one disjunct says of the unknowns.
    most_effects: usize,
    whole: Lit,
    disjuncts: Vec<Lit>,
}

impl Branch {
    fn is_dead(&self) -> bool {
        self.guards.contains(&Lit::FALSE)
    }

    fn constraints(&self) -> Vec<Lit> {
        [&self.open[..], &self.invariants].concat()
    }
}

impl<'a> Splitter<'a> {
    pub fn new(circuit: Circuit, bits: Bits, control: &'a Control) -> Splitter<'a> {
        Splitter { unknowns: Unknowns::new(circuit, bits), bits, control, solvable: FxHashMap::default() }
    }

    pub fn into_circuit(self) -> Circuit {
        self.unknowns.circuit
    }

    pub fn actions(&mut self, relation: &Relation) -> Result<Vec<Action>, Limit> {
        let invariants = relation.of_next_state.clone().unwrap_or_default();
        let mut pending = vec![Branch { open: relation.constraints.clone(), invariants, ..Branch::default() }];
        let latches = if relation.of_next_state.is_some() { self.bits.latches } else { 0 };
        let mut actions = Vec::new();
        while let Some(mut branch) = pending.pop() {
            let bounds = self.simplify(&mut branch)?;
            if branch.is_dead() {
                continue;
            }
            let cases = self.cases(&mut branch)?;
            if cases.is_empty() && !branch.is_dead() {
                actions.push(self.action(branch, bounds, latches)?);
                continue;
            }
            for case in cases.into_iter().rev() {
                self.unknowns.visits += branch.values.len() + branch.guards.len();
                pending.push(Branch { open: [&branch.open[..], &[case]].concat(), ..branch.clone() });
            }
        }
        Ok(actions)
    }

    fn spend(&mut self) -> Result<(), Limit> {
        self.control.spend(std::mem::take(&mut self.unknowns.visits) / VISITS_PER_WORK)?;
        if self.unknowns.circuit.len() > MOST_GATES { Err(Limit::Work) } else { Ok(()) }
    }

    /// Gives a value to each unknown that its own constraints define. Returns what they leave possible for the others.
    fn simplify(&mut self, branch: &mut Branch) -> Result<FxHashMap<Lit, Possible>, Limit> {
        let mut images = FxHashMap::default();
        loop {
            for list in [&mut branch.open, &mut branch.invariants] {
                let mut seen = FxHashSet::default();
                for constraint in std::mem::take(list) {
                    let constraint =
                        if images.is_empty() { constraint } else { self.unknowns.substituted(constraint, &mut images) };
                    self.separate(Lit::FALSE, constraint, &mut seen, list, &mut branch.guards)?;
                }
            }
            self.spend()?;
            let bounds = if branch.is_dead() { FxHashMap::default() } else { self.bounds(branch) };
            images = bounds.iter().filter_map(|(&unknown, possible)| Some((unknown, possible.only()?))).collect();
            if images.is_empty() {
                return Ok(bounds);
            }
            branch.values.extend(&images);
        }
    }

    /// Adds `unless or formula`, in as many conjuncts as it has, to those that are `open` or else to the `guards`.
    fn separate(
        &mut self,
        unless: Lit,
        formula: Lit,
        seen: &mut FxHashSet<(Lit, Lit)>,
        open: &mut Vec<Lit>,
        guards: &mut Vec<Lit>,
    ) -> Result<(), Limit> {
        self.unknowns.visits += 2;
        if unless == Lit::TRUE || formula == Lit::TRUE || !seen.insert((unless, formula)) {
            return Ok(());
        }
        if seen.len().is_multiple_of(1 << 12) {
            self.spend()?;
        }
        let Some(parts) = self.conditional_parts(formula) else {
            let whole = self.unknowns.circuit.or(unless, formula);
            if self.unknowns.is_known(whole) { guards } else { open }.push(whole);
            return Ok(());
        };
        for (excuse, part) in parts {
            let unless = self.unknowns.circuit.or(unless, excuse);
            with_stack(|| self.separate(unless, part, seen, open, guards))?;
        }
        Ok(())
    }

    /// Reads a formula with several unknowns as a conjunction of `excuse or part`, where each excuse is known.
    fn conditional_parts(&mut self, formula: Lit) -> Option<Vec<(Lit, Lit)>> {
        let unknowns = &mut self.unknowns;
        if unknowns.reads(formula) != Reads::Several {
            return None;
        }
        let (operands, negated) = (Lits::from_slice(unknowns.circuit.operands(formula)), formula.is_negated());
        match (unknowns.circuit.gate(formula), &operands[..]) {
            (Gate::And, _) if !negated => Some(operands.iter().map(|&part| (Lit::FALSE, part)).collect()),
            (Gate::And, _) => {
                let (known, open): (Vec<Lit>, Vec<Lit>) = operands.iter().partition(|&&part| unknowns.is_known(part));
                let only = open.into_iter().exactly_one().ok()?;
                Some(vec![(!unknowns.circuit.all(known), !only)])
            }
            (Gate::Ite, &[condition, then, otherwise]) if unknowns.is_known(condition) => {
                Some(vec![(!condition, then.negated_if(negated)), (condition, otherwise.negated_if(negated))])
            }
            _ => None,
        }
    }

    /// What the constraints that read one unknown alone leave possible for it.
    fn bounds(&mut self, branch: &Branch) -> FxHashMap<Lit, Possible> {
        let mut own: BTreeMap<Lit, Vec<Lit>> = BTreeMap::new();
        for constraint in branch.constraints() {
            if let Reads::One(unknown) = self.unknowns.reads(constraint) {
                own.entry(unknown).or_default().push(constraint);
            }
        }
        let others = FxHashMap::default();
        own.into_iter().map(|(unknown, own)| (unknown, self.allowed(unknown, &own, &others))).collect()
    }

    /// The values of `unknown` that leave all the constraints possible.
    fn allowed(&mut self, unknown: Lit, constraints: &[Lit], others: &FxHashMap<Lit, Possible>) -> Possible {
        let [low, high] = [Lit::FALSE, Lit::TRUE].map(|value| {
            let mut gates = FxHashMap::from_iter([(unknown, Possible::exactly(value))]);
            let each: Lits =
                constraints.iter().map(|&it| self.unknowns.possible(it, others, &mut gates).high).collect();
            self.unknowns.circuit.all(each)
        });
        Possible { low, high }
    }

    /// Formulas of which one must hold, to take the branch apart by. None if it is one action.
    ///
    /// Actions come before their parameters, and those before what only tests the next state, which they tend to decide.
    fn cases(&mut self, branch: &mut Branch) -> Result<Vec<Lit>, Limit> {
        let open = branch.open.clone();
        let best = open.into_iter().filter_map(|constraint| self.as_disjunction(constraint)).max();
        if !best.as_ref().is_some_and(|best| best.has_choices)
            && let Some(choice) = self.choice_to_split(branch)?
        {
            return Ok(vec![choice, !choice]);
        }
        let Some(best) = best else { return Ok(Vec::new()) };
        branch.open.retain(|&constraint| constraint != best.whole);
        Ok(best.disjuncts)
    }

    /// `None` unless two of its disjuncts are compound.
    fn as_disjunction(&mut self, whole: Lit) -> Option<Disjunction> {
        if self.unknowns.reads(whole) != Reads::Several {
            return None;
        }
        let (disjuncts, unknowns) = (self.disjuncts(whole), &mut self.unknowns);
        let is_compound =
            |&part: &Lit| unknowns.reads(part) == Reads::Several && unknowns.circuit.gate(part) != Gate::Xor;
        let compound = disjuncts.iter().copied().filter(is_compound).collect_vec();
        if compound.len() < 2 {
            return None;
        }
        let effects = |part| unknowns.circuit.conjuncts(part).into_iter().filter(|&it| !unknowns.is_known(it)).count();
        let most_effects = compound.into_iter().map(effects).max()?;
        let support = unknowns.support(whole);
        let has_choices = support.iter().any(|&unknown| self.bits.is_choice(unknown));
        // One that reads choices alone is no action, and becomes a guard.
        let reads_next_state = !self.bits.is_choice(support[0]);
        reads_next_state.then_some(Disjunction { has_choices, most_effects, whole, disjuncts })
    }

    /// Those that read no unknown come as one.
    fn disjuncts(&mut self, formula: Lit) -> Vec<Lit> {
        let negations = self.unknowns.circuit.conjuncts(!formula);
        self.unknowns.visits += negations.len();
        let (known, open): (Vec<Lit>, Vec<Lit>) = negations.iter().partition(|&&part| self.unknowns.is_known(part));
        let negations = open.into_iter().chain([self.unknowns.circuit.all(known)]);
        negations.map(|part| !part).filter(|&part| part != Lit::FALSE).collect()
    }

    /// A choice that the next state depends on. Those that it does not become guards.
    fn choice_to_split(&mut self, branch: &mut Branch) -> Result<Option<Lit>, Limit> {
        let (bits, mut choice) = (self.bits, None);
        for (unknowns, constraints) in self.components(std::mem::take(&mut branch.open)) {
            if unknowns.iter().all(|&unknown| bits.is_choice(unknown)) {
                branch.guards.push(self.is_solvable(constraints)?);
            } else {
                choice = choice.or(unknowns.into_iter().find(|&unknown| bits.is_choice(unknown)));
                branch.open.extend(constraints);
            }
        }
        Ok(choice)
    }

    /// The groups of constraints that share no unknown, each after its unknowns.
    fn components(&mut self, constraints: Vec<Lit>) -> Vec<(Vec<Lit>, Vec<Lit>)> {
        let mut readers = self.readers(&constraints);
        let (mut components, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((&first, _)) = readers.first_key_value() {
            let (mut pending, mut unknowns, mut members) = (vec![first], Vec::new(), Vec::new());
            while let Some((unknown, constraints)) = pending.pop().map(|it| (it, readers.remove(&it))) {
                unknowns.extend(constraints.is_some().then_some(unknown));
                for constraint in constraints.into_iter().flatten().filter(|&constraint| seen.insert(constraint)) {
                    pending.extend(self.unknowns.support(constraint).iter());
                    members.push(constraint);
                }
            }
            unknowns.sort_unstable();
            components.push((unknowns, members));
        }
        components
    }

    /// For each unknown, the constraints that read it.
    fn readers(&mut self, constraints: &[Lit]) -> BTreeMap<Lit, Vec<Lit>> {
        let mut readers: BTreeMap<Lit, Vec<Lit>> = BTreeMap::new();
        for &constraint in constraints {
            let support = self.unknowns.support(constraint);
            self.unknowns.visits += support.len();
            for &unknown in support.iter() {
                readers.entry(unknown).or_default().push(constraint);
            }
        }
        readers
    }

    /// When some values of the unknowns satisfy the constraints.
    fn is_solvable(&mut self, constraints: Vec<Lit>) -> Result<Lit, Limit> {
        if let Some(&known) = self.solvable.get(&constraints) {
            return Ok(known);
        }
        let mut branch = Branch { open: constraints.clone(), ..Branch::default() };
        self.simplify(&mut branch)?;
        let components = if branch.is_dead() { Vec::new() } else { self.components(branch.open) };
        for (unknowns, members) in components {
            let mut either = Lit::FALSE;
            for case in [unknowns[0], !unknowns[0]] {
                if either != Lit::TRUE {
                    let this_way = with_stack(|| self.is_solvable([&members[..], &[case]].concat()))?;
                    either = self.unknowns.circuit.or(either, this_way);
                }
            }
            branch.guards.push(either);
        }
        let is_solvable = self.unknowns.circuit.all(branch.guards);
        self.solvable.insert(constraints, is_solvable);
        Ok(is_solvable)
    }

    /// Settles the open latches one by one. A constraint is decided exactly at the last of its unknowns.
    fn action(
        &mut self,
        mut branch: Branch,
        mut known: FxHashMap<Lit, Possible>,
        latches: usize,
    ) -> Result<Action, Limit> {
        let readers = self.readers(&branch.constraints());
        let (mut picks, mut flips) = (Vec::new(), Vec::new());
        // What many constraints read tends to select among them, and leaves little open for the latches after it.
        let (bits, of_step) = (self.bits, self.readers(&branch.open));
        let weight = |&latch: &usize| Reverse(of_step.get(&bits.next(latch)).map_or(0, Vec::len));
        for latch in (0..latches).sorted_by_key(weight) {
            let next = bits.next(latch);
            let value = if let Some(&value) = branch.values.get(&next) {
                value
            } else {
                let possible = self.allowed(next, readers.get(&next).map_or(&[], Vec::as_slice), &known);
                self.spend()?;
                branch.guards.push(self.unknowns.circuit.or(possible.low, possible.high));
                possible.only().unwrap_or_else(|| {
                    let (guard, input) = (self.unknowns.circuit.all(branch.guards.drain(..)), self.bits.picked(latch));
                    picks.push(Pick { guard, input, possible });
                    input
                })
            };
            known.insert(next, Possible::exactly(value));
            flips.push((latch, self.unknowns.circuit.xor(self.bits.now(latch), value)));
        }
        flips.retain(|&(_, flips)| flips != Lit::FALSE);
        Ok(Action { picks, guard: self.unknowns.circuit.all(branch.guards), flips })
    }
}
