//! The structure that the solver's values describe, and the quantified formulas that are false in it.

use alnico_ir::{Arena, with_stack};
use alnico_kernel::{Control, Limit, SatLit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ground::{Constant, Env, Ground, Meaning, Predicate, QuantifierId, Tuple};
use crate::logic::{Formula, Node, Sort};

/// Instances of one universal formula that are added before the solver is asked again.
const INSTANCES_PER_ROUND: usize = 200;
/// The work of adding an instance, in evaluations of a formula.
const WORK_PER_INSTANCE: u64 = 50;

pub struct Atom {
    pub predicate: Predicate,
    pub tuple: Tuple,
    pub lit: SatLit,
}

/// The values that it takes to make the asserted formulas true. The rest of the solver's are left aside.
#[derive(Default)]
pub struct Relevant {
    pub truths: Vec<Atom>,
    pub falsehoods: Vec<Atom>,
    pub equal: Vec<(Constant, Constant)>,
    pub unequal: Vec<(Constant, Constant)>,
    /// The quantifiers that are false.
    pub universals: Vec<QuantifierId>,
    /// Those that are true, and have no witness.
    pub existentials: Vec<QuantifierId>,
    /// For each constant, whether it is part of the structure.
    is_live: Arena<Constant, bool>,
}

impl Relevant {
    /// After a satisfiable call.
    pub fn of(ground: &Ground) -> Relevant {
        let is_live = ground.elements.ids().map(|constant| (constant.0 as usize) < ground.named).collect();
        let mut relevant = Relevant { is_live, ..Relevant::default() };
        let (mut pending, mut is_seen) = (ground.roots.clone(), vec![false; ground.meanings.len()]);
        // The instances that wait for their constant to come to life.
        let mut waiting: FxHashMap<Constant, Vec<SatLit>> = FxHashMap::default();
        while let Some(next) = pending.pop() {
            let variable = next.unsigned_abs() as usize;
            let Some(Some((lit, meaning))) = ground.meanings.get(variable) else { continue };
            if std::mem::replace(&mut is_seen[variable], true) {
                continue;
            }
            match (meaning, ground.gates.sat.value(*lit)) {
                (&Meaning::Atom(predicate, ref tuple), value) => {
                    let atoms = if value { &mut relevant.truths } else { &mut relevant.falsehoods };
                    atoms.push(Atom { predicate, tuple: tuple.clone(), lit: *lit });
                }
                (&Meaning::Equation(left, right), true) => relevant.equal.push((left, right)),
                (&Meaning::Equation(left, right), false) => relevant.unequal.push((left, right)),
                (Meaning::And(inputs), true) => pending.extend(inputs),
                (Meaning::And(inputs), false) => {
                    let is_false = |input: &&SatLit| !ground.gates.sat.value(**input);
                    if !inputs.iter().filter(|input| is_seen[input.unsigned_abs() as usize]).any(|it| is_false(&it)) {
                        pending.extend(inputs.iter().find(is_false));
                    }
                }
                (&Meaning::Iff(left, right), _) => pending.extend([left, right]),
                (&Meaning::Quantifier(id), true) => match ground.quantifiers[id].witness {
                    Some((witness, body)) => {
                        relevant.is_live[witness] = true;
                        pending.extend(waiting.remove(&witness).into_iter().flatten().chain([body]));
                    }
                    None => relevant.existentials.push(id),
                },
                (&Meaning::Quantifier(id), false) => {
                    relevant.universals.push(id);
                    for &(constant, body) in &ground.quantifiers[id].instances {
                        if relevant.is_live[constant] { &mut pending } else { waiting.entry(constant).or_default() }
                            .push(body);
                    }
                }
            }
        }
        relevant
    }
}

/// What is not known to be true in it is false.
pub struct Structure<'a, 'l> {
    pub ground: &'a mut Ground<'l>,
    /// What is left. At 0, evaluation gives anything.
    pub work: u64,
    representatives: Arena<Constant, Constant>,
    domains: Arena<Sort, Vec<Constant>>,
    truths: FxHashSet<(Predicate, Tuple)>,
    evaluated: FxHashMap<(Formula, Tuple), bool>,
    control: &'a Control,
}

impl<'a, 'l> Structure<'a, 'l> {
    pub fn new(
        ground: &'a mut Ground<'l>,
        relevant: &Relevant,
        representatives: Arena<Constant, Constant>,
        work: u64,
        control: &'a Control,
    ) -> Self {
        let mut domains: Arena<Sort, Vec<Constant>> = ground.logic.sorts.ids().map(|_| Vec::new()).collect();
        for (constant, element) in ground.elements.iter() {
            if relevant.is_live[constant] && representatives[constant] == constant {
                domains[element.sort].push(constant);
            }
        }
        let truth = |atom: &Atom| (atom.predicate, atom.tuple.iter().map(|&it| representatives[it]).collect());
        let truths = relevant.truths.iter().map(truth).collect();
        Structure { ground, work, representatives, domains, truths, evaluated: FxHashMap::default(), control }
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.domains.values().map(Vec::len).collect()
    }

    /// Adds the instances that are false in the structure, and says whether there are any.
    pub fn instantiate(&mut self, universals: &[QuantifierId]) -> Result<bool, Limit> {
        let mut has_added = false;
        for &universal in universals {
            let mut room = INSTANCES_PER_ROUND;
            self.contradict(universal, &mut room)?;
            has_added |= room < INSTANCES_PER_ROUND;
        }
        Ok(has_added)
    }

    /// The shallowest of the existential formulas that are false in the structure.
    pub fn unmet(&mut self, existentials: &[QuantifierId]) -> Result<Vec<QuantifierId>, Limit> {
        let (mut unmet, mut existentials) = (Vec::new(), existentials.to_vec());
        existentials.sort_unstable_by_key(|&id| (self.ground.quantifiers[id].standing.depth, id));
        for id in existentials {
            let quantifier = &self.ground.quantifiers[id];
            if unmet
                .first()
                .is_some_and(|&first| self.ground.quantifiers[first].standing.depth < quantifier.standing.depth)
            {
                break;
            }
            if self.solutions(id, 1)?.is_empty() {
                unmet.push(id);
            }
        }
        Ok(unmet)
    }

    /// Up to `most` elements that make the quantifier's body true.
    fn solutions(&mut self, id: QuantifierId, most: usize) -> Result<Vec<Constant>, Limit> {
        let quantifier = &self.ground.quantifiers[id];
        let (variable, body, mut env) = (quantifier.variable, quantifier.body, quantifier.env.clone());
        let mut found = Vec::new();
        for position in 0..self.domains[variable.sort].len() {
            let element = self.domains[variable.sort][position];
            env.set(variable, element);
            if found.len() < most && self.holds(body, &mut env)? {
                found.push(element);
            }
        }
        Ok(found)
    }

    /// Adds the instances that make a quantifier true, and those inside them that do so in turn.
    fn contradict(&mut self, id: QuantifierId, room: &mut usize) -> Result<(), Limit> {
        for element in self.solutions(id, usize::MAX)? {
            if *room == 0 || self.work == 0 {
                break;
            }
            if self.ground.add_instance(id, element) {
                *room -= 1;
                self.work = self.work.saturating_sub(WORK_PER_INSTANCE);
                let quantifier = &self.ground.quantifiers[id];
                let mut env = quantifier.env.with(quantifier.variable, element);
                self.explain(quantifier.body, &mut env, room)?;
            }
        }
        Ok(())
    }

    /// For a formula that is true in the structure and has been encoded, gives the solver reason to see it so.
    fn explain(&mut self, formula: Formula, env: &mut Env, room: &mut usize) -> Result<(), Limit> {
        let logic = self.ground.logic;
        let parts = match (&logic[formula], formula.is_negated()) {
            (Node::Exists(..), false) => {
                let id = self.ground.quantifier(formula, env);
                return with_stack(|| self.contradict(id, room));
            }
            (Node::And(conjuncts), false) => conjuncts.clone(),
            (Node::And(negated), true) => negated.iter().map(|&part| !part).collect(),
            (&Node::Iff(left, right), _) => vec![left, !left, right, !right],
            _ => return Ok(()),
        };
        let needs_one = formula.is_negated() && matches!(logic[formula], Node::And(_));
        for part in parts {
            if self.work > 0 && self.holds(part, env)? {
                with_stack(|| self.explain(part, env, room))?;
                if needs_one {
                    break;
                }
            }
        }
        Ok(())
    }

    fn holds(&mut self, formula: Formula, env: &mut Env) -> Result<bool, Limit> {
        if self.work == 0 {
            return Ok(false);
        }
        self.work -= 1;
        if self.work.is_multiple_of(1 << 14) {
            self.control.check()?;
        }
        let logic = self.ground.logic;
        let value = match logic[formula] {
            Node::True => true,
            Node::Holds(..) | Node::Equal(..) | Node::Less(..) => {
                let pattern = &self.ground.patterns[&formula.unsigned()];
                let tuple: Tuple = pattern.holes.iter().map(|&hole| self.representatives[env.fill(hole)]).collect();
                match pattern.predicate {
                    None => tuple[0] == tuple[1],
                    Some(predicate) => self.truths.contains(&(predicate, tuple)),
                }
            }
            // Cheap formulas are not worth remembering.
            Node::And(_) | Node::Iff(..) if logic.facts(formula).cost < 200 => self.evaluate(formula, env)?,
            _ => {
                let values = logic.facts(formula).free.iter().map(|&variable| self.representatives[env.get(variable)]);
                let key = (formula.unsigned(), values.collect());
                match self.evaluated.get(&key) {
                    Some(&known) => known,
                    None => {
                        let value = with_stack(|| self.evaluate(formula, env))?;
                        self.evaluated.insert(key, value);
                        value
                    }
                }
            }
        };
        Ok(value != formula.is_negated())
    }

    /// The value of a compound formula, under any negation.
    fn evaluate(&mut self, formula: Formula, env: &mut Env) -> Result<bool, Limit> {
        match self.ground.logic[formula] {
            Node::And(ref conjuncts) => {
                for &conjunct in conjuncts {
                    if !self.holds(conjunct, env)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            Node::Iff(left, right) => Ok(self.holds(left, env)? == self.holds(right, env)?),
            Node::Exists(variable, body) => {
                for position in 0..self.domains[variable.sort].len() {
                    let hidden = env.set(variable, self.domains[variable.sort][position]);
                    let holds = self.holds(body, env);
                    env.set(variable, hidden);
                    if holds? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            _ => unreachable!("an atom is looked up"),
        }
    }
}
