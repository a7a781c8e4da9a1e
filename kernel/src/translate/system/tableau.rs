//! Temporal gates as latches, constraints and fairness.
//!
//! Each temporal formula, in the sign it is needed in, becomes an *obligation*: a literal that implies it. Giving
//! every obligation the truth value of its formula meets all the constraints, so no trace is lost.

use alnico_ir::with_stack;
use rustc_hash::FxHashMap;

use super::constraints::{Constraints, Milestone};
use crate::circuit::{Circuit, Gate, Horizon, Lit, Lits};

pub struct Tableau<'a> {
    circuit: &'a mut Circuit,
    constraints: Constraints,
    obligations: FxHashMap<Lit, Lit>,
    /// For a disjunct, the frozen input that says it holds of the first state. One for each asker would unfold a shared
    /// formula into a tree.
    choices: FxHashMap<Lit, Lit>,
    required: rustc_hash::FxHashSet<(Lit, Lit, bool)>,
    /// How deep the past operators of each gate nest; empty if there is none.
    laps: Vec<u32>,
}

impl<'a> Tableau<'a> {
    pub fn new(circuit: &'a mut Circuit) -> Self {
        let has_past =
            (0..circuit.len()).any(|gate| matches!(circuit.gate(Lit::of_gate(gate)), Gate::Before | Gate::Since));
        let laps = if has_past { vec![0] } else { Vec::new() };
        Tableau {
            circuit,
            constraints: Constraints::default(),
            obligations: FxHashMap::default(),
            choices: FxHashMap::default(),
            required: Default::default(),
            laps,
        }
    }

    pub fn finish(self) -> (Constraints, Vec<u32>) {
        (self.constraints, self.laps)
    }

    /// Requires `formula` of the first state wherever the frozen `guard` holds.
    pub fn require(&mut self, guard: Lit, formula: Lit) {
        if !self.required.insert((guard, formula, false)) {
            return;
        }
        if self.circuit.horizon(formula) <= Horizon::State {
            for conjunct in self.circuit.conjuncts(formula) {
                let constraint = self.circuit.implies(guard, conjunct);
                let Constraints { frozen, initial, .. } = &mut self.constraints;
                if self.circuit.is_frozen(constraint) { frozen } else { initial }.push(constraint);
            }
        } else if let Some(goal) = self.as_eventuality(formula) {
            self.require_eventually(guard, goal);
        } else if let Some(invariant) = self.under_eventually(!formula) {
            self.require_always(guard, !invariant);
        } else if self.circuit.gate(formula) == Gate::And && !formula.is_negated() {
            for conjunct in self.circuit.conjuncts(formula) {
                with_stack(|| self.require(guard, conjunct));
            }
        } else if self.circuit.gate(formula) == Gate::And && self.circuit.horizon(formula) == Horizon::Temporal {
            self.require_one_of(guard, self.circuit.conjuncts(!formula).into_iter().map(|part| !part).collect());
        } else {
            self.require_by_obligation(guard, formula);
        }
    }

    /// Which disjunct holds is decided once and for all, so it becomes part of the frozen state.
    fn require_one_of(&mut self, guard: Lit, disjuncts: Vec<Lit>) {
        let (frozen, changing): (Vec<_>, Vec<_>) =
            disjuncts.into_iter().partition(|&part| self.circuit.is_frozen(part));
        let guard = self.circuit.all(frozen.into_iter().map(|part| !part).chain([guard]));
        if let [only] = changing[..] {
            return with_stack(|| self.require(guard, only));
        }
        let choice = |&part: &Lit| *self.choices.entry(part).or_insert_with(|| self.circuit.input(false));
        let choices: Vec<_> = changing.iter().map(choice).collect();
        self.constraints.frozen.push(self.circuit.any(choices.iter().copied().chain([!guard])));
        for (choice, part) in choices.into_iter().zip(changing) {
            with_stack(|| self.require(choice, part));
        }
    }

    fn require_eventually(&mut self, guard: Lit, goal: Lit) {
        let formula = self.circuit.until(Lit::TRUE, goal);
        self.require_by_obligation(guard, formula);
        let is_local = self.circuit.horizon(goal) < Horizon::Temporal;
        if guard == Lit::TRUE && self.under_eventually(!goal).is_none() {
            // The command's own goal comes after the facts, and is the likelier to be out of reach.
            if is_local || self.constraints.milestone.is_none_or(|known| !known.is_local) {
                self.constraints.milestone = Some(Milestone { reached: self.obligation(goal), is_local });
            }
        }
    }

    fn require_by_obligation(&mut self, guard: Lit, formula: Lit) {
        let mut holds = self.obligation(formula);
        if self.circuit.horizon(holds) == Horizon::Step {
            holds = self.latch_for(formula, holds);
        }
        self.require(guard, holds);
    }

    /// Requires `formula` of every state wherever the frozen `guard` holds.
    pub fn require_always(&mut self, guard: Lit, formula: Lit) {
        for conjunct in self.circuit.conjuncts(formula) {
            if !self.required.insert((guard, conjunct, true)) {
                continue;
            }
            if let Some(invariant) = self.under_eventually(!conjunct) {
                with_stack(|| self.require_always(guard, !invariant));
            } else if let Some(goal) =
                self.as_eventuality(conjunct).filter(|&goal| self.under_eventually(!goal).is_none())
            {
                let met = self.obligation(goal);
                let fair = self.circuit.implies(guard, met);
                let Constraints { frozen, fair: fairness, .. } = &mut self.constraints;
                if self.circuit.is_frozen(fair) { frozen } else { fairness }.push(fair);
            } else {
                let holds = self.obligation(conjunct);
                let constraint = self.circuit.implies(guard, holds);
                match self.circuit.horizon(constraint) {
                    Horizon::Frozen => self.constraints.frozen.push(constraint),
                    Horizon::State if self.last_lap(constraint) == 0 => self.constraints.invariant.push(constraint),
                    _ => self.constraints.step.push(constraint),
                }
            }
        }
    }

    /// Requires `formula` of every state that has a successor.
    pub fn require_of_steps(&mut self, formula: Lit) {
        let holds = self.obligation(formula);
        self.constraints.step.extend(self.circuit.conjuncts(holds));
    }

    /// Reads `eventually goal`.
    fn under_eventually(&self, formula: Lit) -> Option<Lit> {
        match (self.circuit.gate(formula), self.circuit.operands(formula)) {
            (Gate::Until, &[Lit::TRUE, goal]) if !formula.is_negated() => Some(goal),
            _ => None,
        }
    }

    /// Reads a formula as `eventually goal`, through disjunctions and frozen conditions.
    fn as_eventuality(&mut self, formula: Lit) -> Option<Lit> {
        if self.circuit.is_frozen(formula) {
            return Some(formula);
        }
        if self.circuit.gate(formula) != Gate::And || self.circuit.horizon(formula) != Horizon::Temporal {
            return self.under_eventually(formula);
        }
        let (is_disjunction, parts) = (formula.is_negated(), Lits::from_slice(self.circuit.operands(formula)));
        if !is_disjunction && parts.iter().filter(|&&part| !self.circuit.is_frozen(part)).count() > 1 {
            return None;
        }
        let mut goals = Lits::new();
        for part in parts {
            let goal = with_stack(|| self.as_eventuality(part.negated_if(is_disjunction)))?;
            // `eventually always` is cheaper left alone.
            if self.under_eventually(!goal).is_some() {
                return None;
            }
            goals.push(goal.negated_if(is_disjunction));
        }
        Some(self.circuit.all(goals).negated_if(is_disjunction))
    }

    fn last_lap(&mut self, lit: Lit) -> u32 {
        if self.laps.is_empty() {
            return 0;
        }
        for gate in (self.laps.len()..self.circuit.len()).map(Lit::of_gate) {
            let deepest = self.circuit.operands(gate).iter().map(|operand| self.laps[operand.gate()]).max();
            let is_past = matches!(self.circuit.gate(gate), Gate::Before | Gate::Since);
            self.laps.push(deepest.unwrap_or(0) + u32::from(is_past));
        }
        self.laps[lit.gate()]
    }

    /// A latch that settles in the same lap as `formula`.
    fn latch(&mut self, formula: Lit) -> Lit {
        let (lap, latch) = (self.last_lap(formula), self.circuit.input(true));
        if lap > 0 {
            self.laps.push(lap);
        }
        latch
    }

    /// A latch that implies `holds`, the obligation of `formula`.
    fn latch_for(&mut self, formula: Lit, holds: Lit) -> Lit {
        let latch = self.latch(formula);
        self.constraints.step.push(self.circuit.implies(latch, holds));
        latch
    }

    fn obligation(&mut self, formula: Lit) -> Lit {
        if self.circuit.horizon(formula) < Horizon::Temporal {
            return formula;
        }
        if let Some(&known) = self.obligations.get(&formula) {
            return known;
        }
        let obligation = with_stack(|| self.new_obligation(formula));
        self.obligations.insert(formula, obligation);
        obligation
    }

    fn new_obligation(&mut self, formula: Lit) -> Lit {
        let (negated, operands) = (formula.is_negated(), Lits::from_slice(self.circuit.operands(formula)));
        let signed = |lit: Lit| lit.negated_if(negated);
        match (self.circuit.gate(formula), &operands[..]) {
            (Gate::And, _) => {
                let parts: Lits = operands.iter().map(|&part| signed(self.obligation(signed(part)))).collect();
                signed(self.circuit.all(parts))
            }
            (Gate::Xor, &[a, b]) => self.either(a, signed(!b), signed(b)),
            (Gate::Ite, &[condition, then, otherwise]) => self.either(condition, signed(then), signed(otherwise)),
            (Gate::Twin, &[first, _]) => self.obligation(signed(first)),
            (Gate::Next, &[later]) => {
                let holds = self.obligation(signed(later));
                let is_input = self.circuit.gate(holds) == Gate::Input;
                let latch = if is_input { holds } else { self.latch_for(formula, holds) };
                self.circuit.next(latch)
            }
            (Gate::Until, &[Lit::TRUE, goal]) if let Some(recurring) = self.under_eventually(!goal) => {
                // `eventually always` and its negation are true of all states or of none.
                let (choice, holds) = (self.circuit.input(false), self.obligation(signed(!recurring)));
                let constraint = self.circuit.implies(choice, holds);
                if negated { &mut self.constraints.fair } else { &mut self.constraints.persistent }.push(constraint);
                choice
            }
            (Gate::Until, &[holds, goal]) => {
                let (holds, goal, pending) =
                    (self.obligation(signed(holds)), self.obligation(signed(goal)), self.latch(formula));
                let still_pending = self.circuit.next(pending);
                let unfolded = self.unfold(holds, goal, still_pending, negated);
                self.constraints.step.push(self.circuit.implies(pending, unfolded));
                if !negated {
                    self.constraints.fair.push(self.circuit.implies(pending, goal));
                }
                pending
            }
            (Gate::Before, &[earlier]) => {
                let (holds, memory) = (self.obligation(signed(earlier)), self.latch(formula));
                self.remember(memory, holds, negated);
                memory
            }
            (Gate::Since, &[holds, origin]) => {
                let (holds, origin, memory) =
                    (self.obligation(signed(holds)), self.obligation(signed(origin)), self.latch(formula));
                let unfolded = self.unfold(holds, origin, memory, negated);
                self.remember(memory, unfolded, negated);
                unfolded
            }
            _ => unreachable!("no other gate is temporal"),
        }
    }

    fn either(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let [yes, no, then, otherwise] = [condition, !condition, then, otherwise].map(|part| self.obligation(part));
        if yes == !no {
            return self.circuit.ite(yes, then, otherwise);
        }
        let (first, second) = (self.circuit.and(yes, then), self.circuit.and(no, otherwise));
        self.circuit.or(first, second)
    }

    /// `goal or (holds and rest)`, or its dual.
    fn unfold(&mut self, holds: Lit, goal: Lit, rest: Lit, dual: bool) -> Lit {
        let goes_on = self.circuit.and(holds.negated_if(dual), rest.negated_if(dual));
        self.circuit.or(goal.negated_if(dual), goes_on).negated_if(dual)
    }

    /// `memory` is true only after a state where `holds` was, or else in the first state if `is_true_at_first`.
    fn remember(&mut self, memory: Lit, holds: Lit, is_true_at_first: bool) {
        let later = self.circuit.next(memory);
        self.constraints.step.push(self.circuit.implies(later, holds));
        self.constraints.initial.push(memory.negated_if(!is_true_at_first));
    }
}
