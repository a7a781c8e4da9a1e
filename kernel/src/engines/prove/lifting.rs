//! Which parts of a state matter to the step that was found from it.
//!
//! The step relation is justified gate by gate under the solution, and an equation `x' = e` in it is followed only
//! if `x'` matters. The invariants of the next state are ignored, so the result may take in a state that has no such
//! step. That can cost PDR a false alarm but never a false proof.

use alnico_ir::with_stack;

use super::certificate::Cube;
use super::safety::Safety;
use crate::circuit::{Circuit, Gate, Horizon, Lit};
use crate::sat::unrolling::Unrolling;

pub struct Lifter {
    /// Whether a gate reads anything that is part of the state.
    reads_state: Vec<bool>,
    /// Each table is valid where its entry has the current `round`.
    round: u32,
    values: Vec<(u32, bool)>,
    justified: Vec<u32>,
    /// For a `Next` gate, what the step equates it with, and the side of the equation that it hides in.
    equations: Vec<(u32, [Lit; 2])>,
    next_of: rustc_hash::FxHashMap<Lit, Lit>,
    pending: Vec<(Lit, bool)>,
}

/// How a gate depends on the next state, once the present one is fixed.
#[derive(Clone, Copy)]
enum Dependence {
    Constant,
    /// It follows this one `Next` gate.
    Follows(Lit),
    Tangled,
}

impl Lifter {
    pub fn new(safety: &Safety) -> Lifter {
        let circuit = &safety.system.circuit;
        let mut reads_state = vec![false; circuit.len()];
        for input in safety.state_inputs() {
            reads_state[input.gate()] = true;
        }
        let mut next_of = rustc_hash::FxHashMap::default();
        for gate in (0..circuit.len()).map(Lit::of_gate) {
            reads_state[gate.gate()] |= circuit.operands(gate).iter().any(|operand| reads_state[operand.gate()]);
            if circuit.gate(gate) == Gate::Next {
                next_of.insert(circuit.operands(gate)[0], gate);
            }
        }
        let gates = circuit.len();
        Lifter {
            reads_state,
            round: 0,
            values: vec![(0, false); gates],
            justified: vec![0; gates],
            equations: vec![(0, [Lit::TRUE; 2]); gates],
            next_of,
            pending: Vec::new(),
        }
    }

    /// Keeps the part of `state` that makes `step` enter `target`, or without one be bad.
    pub fn lift(&mut self, step: &Unrolling, bad: Lit, target: Option<&[Lit]>, state: &mut Cube) {
        let circuit = &step.system.circuit;
        self.round += 1;
        match target {
            None => self.pending.push((bad, false)),
            Some(target) => {
                let later = |lit: &Lit| {
                    if circuit.is_frozen(*lit) { Some(*lit) } else { self.next_of.get(&lit.unsigned()).copied() }
                };
                self.pending = target.iter().filter_map(later).map(|lit| (lit, false)).collect();
            }
        }
        self.drain(step);
        if target.is_some() || circuit.horizon(bad) == Horizon::Step {
            self.pending.extend(step.system.constraints.step.iter().map(|&constraint| (constraint, true)));
            self.drain(step);
        }
        state.retain(|lit| self.justified[lit.gate()] == self.round);
    }

    /// Justifies the value of each pending gate. An asserted one has that value in every step like this one.
    fn drain(&mut self, step: &Unrolling) {
        let circuit = &step.system.circuit;
        while let Some((lit, is_asserted)) = self.pending.pop() {
            let gate = lit.unsigned();
            if !self.reads_state[gate.gate()]
                || std::mem::replace(&mut self.justified[gate.gate()], self.round) == self.round
            {
                continue;
            }
            match (circuit.gate(gate), circuit.operands(gate)) {
                (Gate::Next, _) => {
                    if let (round, sides) = self.equations[gate.gate()]
                        && round == self.round
                    {
                        self.pending.extend(sides.map(|side| (side, false)));
                    }
                }
                (Gate::And, operands) if !self.value(step, gate) => {
                    let mut best = None;
                    for &operand in operands {
                        if !self.value(step, operand) {
                            let is_free =
                                !self.reads_state[operand.gate()] || self.justified[operand.gate()] == self.round;
                            best = best.max(Some((is_free, circuit.is_frozen(operand), std::cmp::Reverse(operand))));
                        }
                    }
                    self.pending.extend(best.map(|(.., operand)| (operand.0, is_asserted)));
                }
                (Gate::Xor, &[a, b]) if is_asserted && (self.defer(step, a, b) || self.defer(step, b, a)) => {}
                (Gate::Ite, &[condition, then, otherwise]) => {
                    let taken = if self.value(step, condition) { then } else { otherwise };
                    self.pending.extend([(condition, false), (taken, is_asserted)]);
                }
                (Gate::Twin, &[first, second]) => {
                    // The form that is a disjunction here has the shorter justification.
                    let shorter = if self.value(step, gate) { second } else { first };
                    let agree = self.value(step, first) == self.value(step, second);
                    self.pending.push((if agree { shorter } else { first }, is_asserted));
                }
                (kind, operands) => {
                    self.pending.extend(operands.iter().map(|&operand| (operand, is_asserted && kind == Gate::And)))
                }
            }
        }
    }

    /// Reads `defined = value` as the definition of a latch that nothing has needed yet.
    fn defer(&mut self, step: &Unrolling, defined: Lit, value: Lit) -> bool {
        let circuit = &step.system.circuit;
        if circuit.horizon(value) >= Horizon::Step {
            return false;
        }
        let Dependence::Follows(latch) = self.dependence(step, circuit, defined) else { return false };
        let is_free = self.justified[latch.gate()] != self.round && self.equations[latch.gate()].0 != self.round;
        if is_free {
            self.equations[latch.gate()] = (self.round, [defined, value]);
        }
        is_free
    }

    fn dependence(&mut self, step: &Unrolling, circuit: &Circuit, lit: Lit) -> Dependence {
        match (circuit.gate(lit), circuit.operands(lit)) {
            _ if circuit.horizon(lit) < Horizon::Step => Dependence::Constant,
            (Gate::Next, _) => Dependence::Follows(lit.unsigned()),
            (Gate::Twin, &[_, second]) => self.dependence(step, circuit, second),
            (Gate::And, operands) => {
                if operands
                    .iter()
                    .any(|&operand| circuit.horizon(operand) < Horizon::Step && !self.value(step, operand))
                {
                    return Dependence::Constant;
                }
                let mut followed = Dependence::Constant;
                for &operand in operands {
                    match (self.dependence(step, circuit, operand), followed) {
                        (Dependence::Constant, _) => {}
                        (Dependence::Follows(latch), Dependence::Constant) => followed = Dependence::Follows(latch),
                        _ => return Dependence::Tangled,
                    }
                }
                followed
            }
            _ => Dependence::Tangled,
        }
    }

    fn value(&mut self, step: &Unrolling, lit: Lit) -> bool {
        let (circuit, gate) = (&step.system.circuit, lit.unsigned());
        if self.values[gate.gate()].0 != self.round {
            let mut value = |operand| with_stack(|| self.value(step, operand));
            let value = match (circuit.gate(gate), circuit.operands(gate)) {
                (Gate::Next, &[latch]) => step.value(latch, 1),
                (Gate::And, operands) => operands.iter().all(|&operand| value(operand)),
                (Gate::Xor, &[a, b]) => value(a) != value(b),
                (Gate::Ite, &[condition, then, otherwise]) => {
                    if value(condition) {
                        value(then)
                    } else {
                        value(otherwise)
                    }
                }
                (Gate::Twin, &[first, _]) => value(first),
                _ => step.value(gate, 0),
            };
            self.values[gate.gate()] = (self.round, value);
        }
        self.values[gate.gate()].1 != lit.is_negated()
    }
}
