//! The cone of influence of the goal.
//!
//! In: a system. Out: one that has all its traces and perhaps more, without the latches that the goal cannot depend on.
//! Each part that is dropped becomes true, where only conjunctions and disjunctions stand above it.

use alnico_ir::with_stack;
use rustc_hash::FxHashMap;

use super::{Goal, System};
use crate::circuit::{Circuit, Gate, Horizon, Lit};
use crate::{Control, Levers, Limit};

/// One pass over this many gates takes one unit of work.
const GATES_PER_WORK: usize = 30;

/// One round of dropping, for the inputs that are known to matter.
struct Slicer<'a> {
    circuit: &'a mut Circuit,
    /// For each gate, whether it reads the next value of an input that matters.
    sets_relevant: Vec<bool>,
    sliced: FxHashMap<Lit, Part>,
}

#[derive(Clone, Copy)]
struct Part {
    lit: Lit,
    /// It says more of a latch that matters than that it stays.
    has_effect: bool,
}

impl System {
    /// `None` if nine latches in ten matter.
    pub fn within_influence(&self, control: &Control) -> Result<Option<System>, Limit> {
        if !self.levers.has(Levers::INFLUENCE) {
            return Ok(None);
        }
        let mut system = self.clone();
        let System { circuit, constraints, .. } = &mut system;
        let goals = match self.target() {
            _ if matches!(self.goal, Goal::Path(_)) => return Ok(None),
            Some(target) if target.is_local => vec![target.reached],
            _ => [&constraints.fair[..], &constraints.persistent].concat(),
        };
        let [steps, invariants] = [&constraints.step, &constraints.invariant]
            .map(|list| list.iter().flat_map(|&lit| circuit.conjuncts(lit)).collect::<Vec<_>>());
        let mut relevant = inputs_of(circuit, &goals);
        loop {
            control.spend(circuit.len() / GATES_PER_WORK)?;
            let matters = |input: Lit| relevant.binary_search(&input).is_ok();
            let is_tied = circuit.readers(matters);
            let mut slicer = Slicer::new(circuit, &is_tied);
            let tied_steps = steps.iter().filter(|step| is_tied[step.gate()]);
            constraints.step = tied_steps.map(|&step| slicer.sliced(step).lit).collect();
            constraints.invariant = invariants.iter().copied().filter(|it| is_tied[it.gate()]).collect();
            let wider =
                inputs_of(circuit, &[&goals[..], &constraints.step, &constraints.invariant, &relevant].concat());
            if wider == relevant {
                break;
            }
            relevant = wider;
        }
        let reads_other = circuit.readers(|input| !circuit.is_frozen(input) && relevant.binary_search(&input).is_err());
        for list in [&mut constraints.initial, &mut constraints.fair, &mut constraints.persistent] {
            list.retain(|it| !reads_other[it.gate()]);
        }
        constraints.milestone = constraints.milestone.filter(|milestone| !reads_other[milestone.reached.gate()]);
        constraints.moves = None;
        system.refresh();
        system.leave_out_idling();
        tracing::debug!(latches = system.latches.len(), of = self.latches.len(), "cone of influence");
        Ok((10 * system.latches.len() < 9 * self.latches.len()).then_some(system))
    }
}

/// Those that change, sorted.
fn inputs_of(circuit: &Circuit, roots: &[Lit]) -> Vec<Lit> {
    let is_read = circuit.cone(roots.iter().copied());
    let read = (0..circuit.len()).filter(|&gate| is_read[gate]).map(Lit::of_gate);
    read.filter(|&lit| circuit.gate(lit) == Gate::Input && !circuit.is_frozen(lit)).collect()
}

impl<'a> Slicer<'a> {
    fn new(circuit: &'a mut Circuit, is_tied: &[bool]) -> Slicer<'a> {
        let mut sets_relevant = Vec::with_capacity(circuit.len());
        for gate in (0..circuit.len()).map(Lit::of_gate) {
            let is_next = circuit.gate(gate) == Gate::Next && is_tied[gate.gate()];
            sets_relevant.push(is_next || circuit.operands(gate).iter().any(|operand| sets_relevant[operand.gate()]));
        }
        Slicer { circuit, sets_relevant, sliced: FxHashMap::default() }
    }

    fn sliced(&mut self, formula: Lit) -> Part {
        if self.circuit.horizon(formula) < Horizon::Step {
            return Part { lit: formula, has_effect: false };
        }
        if !self.sets_relevant[formula.gate()] && !self.is_compound(formula) {
            return Part { lit: Lit::TRUE, has_effect: false };
        }
        if let Some(&known) = self.sliced.get(&formula) {
            return known;
        }
        let part = with_stack(|| self.slice(formula));
        self.sliced.insert(formula, part);
        part
    }

    fn is_compound(&self, formula: Lit) -> bool {
        let gate = self.circuit.gate(formula);
        gate == Gate::And || gate == Gate::Twin && !formula.is_negated()
    }

    fn slice(&mut self, formula: Lit) -> Part {
        if !self.is_compound(formula) {
            return Part { lit: formula, has_effect: kept_latch(self.circuit, formula).is_none() };
        }
        let is_choice = formula.is_negated();
        // One level at a time, so that what the actions share stays shared.
        let operands = match self.circuit.gate(formula) {
            Gate::Twin => vec![self.circuit.operands(formula)[0]],
            _ => self.circuit.operands(formula).iter().map(|operand| operand.negated_if(is_choice)).collect(),
        };
        let parts: Vec<_> = operands.iter().map(|&operand| self.sliced(operand)).collect();
        let has_effect = parts.iter().any(|part| part.has_effect);
        let lits = parts.iter().map(|part| part.lit);
        let lit = if lits.clone().eq(operands) {
            formula
        } else if is_choice {
            self.circuit.any(lits)
        } else {
            // An action that only keeps what matters is as good as standing still, whatever its guard.
            let is_needed = |lit: &Lit| has_effect || self.circuit.horizon(*lit) == Horizon::Step;
            let needed: Vec<_> = lits.filter(is_needed).collect();
            self.circuit.all(needed)
        };
        Part { lit, has_effect }
    }
}

/// Reads `latch' = latch`.
fn kept_latch(circuit: &Circuit, formula: Lit) -> Option<Lit> {
    match (circuit.gate(formula), circuit.operands(formula)) {
        (Gate::Xor, &[now, next]) if formula.is_negated() && circuit.gate(next) == Gate::Next => {
            (circuit.operands(next) == [now]).then_some(now)
        }
        _ => None,
    }
}
