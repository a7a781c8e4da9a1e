//! Gates that read the choices or the next state, and what becomes of them once something is known of those.

use std::rc::Rc;

use alnico_ir::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::slice::Bits;
use crate::circuit::{Circuit, Gate, Lit, Lits};

/// Which unknown inputs a gate depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    None,
    One(Lit),
    Several,
}

/// When a value can be false, and when true. Both read no unknown.
#[derive(Clone, Copy)]
pub struct Possible {
    pub low: Lit,
    pub high: Lit,
}

pub struct Unknowns {
    pub circuit: Circuit,
    /// The gates gone through since this was last cleared.
    pub visits: usize,
    bits: Bits,
    reads: Vec<Reads>,
    supports: FxHashMap<Lit, Rc<[Lit]>>,
}

impl Possible {
    pub const EITHER: Possible = Possible { low: Lit::TRUE, high: Lit::TRUE };

    pub fn exactly(value: Lit) -> Possible {
        Possible { low: !value, high: value }
    }

    /// The value, if it is plain that there is never more than one.
    pub fn only(self) -> Option<Lit> {
        match (self.low, self.high) {
            (Lit::FALSE, _) => Some(Lit::TRUE),
            (_, Lit::FALSE) => Some(Lit::FALSE),
            (low, high) => (low == !high).then_some(high),
        }
    }

    fn negated_if(self, negate: bool) -> Possible {
        if negate { Possible { low: self.high, high: self.low } } else { self }
    }
}

impl Unknowns {
    pub fn new(circuit: Circuit, bits: Bits) -> Unknowns {
        Unknowns { circuit, visits: 0, bits, reads: Vec::new(), supports: FxHashMap::default() }
    }

    pub fn reads(&mut self, lit: Lit) -> Reads {
        for gate in (self.reads.len()..=lit.gate()).map(Lit::of_gate) {
            let is_unknown = self.circuit.gate(gate) == Gate::Input && self.bits.is_unknown(gate);
            let operands = self.circuit.operands(gate).iter().map(|operand| self.reads[operand.gate()]);
            let reads = operands.fold(if is_unknown { Reads::One(gate) } else { Reads::None }, |a, b| match (a, b) {
                (Reads::None, reads) | (reads, Reads::None) => reads,
                _ if a == b => a,
                _ => Reads::Several,
            });
            self.reads.push(reads);
        }
        self.reads[lit.gate()]
    }

    pub fn is_known(&mut self, lit: Lit) -> bool {
        self.reads(lit) == Reads::None
    }

    /// The unknowns that a gate reads, sorted.
    pub fn support(&mut self, lit: Lit) -> Rc<[Lit]> {
        if let Some(known) = self.supports.get(&lit) {
            return Rc::clone(known);
        }
        let (mut pending, mut seen, mut support) = (vec![lit], FxHashSet::default(), Vec::new());
        while let Some(part) = pending.pop() {
            self.visits += 1;
            match self.reads(part) {
                Reads::One(unknown) => support.push(unknown),
                Reads::Several if seen.insert(part.gate()) => pending.extend(self.circuit.operands(part)),
                Reads::Several | Reads::None => {}
            }
        }
        support.sort_unstable();
        support.dedup();
        Rc::clone(self.supports.entry(lit).or_insert(support.into()))
    }

    /// `images` starts with the values of some unknowns, and remembers the gates above them.
    pub fn substituted(&mut self, lit: Lit, images: &mut FxHashMap<Lit, Lit>) -> Lit {
        self.visits += 1;
        let gate = lit.unsigned();
        if self.is_known(gate) {
            return lit;
        }
        let image = images.get(&gate).copied().unwrap_or_else(|| {
            let operands = Lits::from_slice(self.circuit.operands(gate));
            let new: Lits = with_stack(|| operands.iter().map(|&operand| self.substituted(operand, images)).collect());
            let image = if new == operands { gate } else { self.circuit.rebuild(self.circuit.gate(gate), &new) };
            images.insert(gate, image);
            image
        });
        image.negated_if(lit.is_negated())
    }

    /// Evaluates a gate in three values, from what is possible for each unknown. It errs only towards the possible, and
    /// not at all if each unknown has one value.
    pub fn possible(
        &mut self,
        lit: Lit,
        inputs: &FxHashMap<Lit, Possible>,
        gates: &mut FxHashMap<Lit, Possible>,
    ) -> Possible {
        self.visits += 2;
        let gate = lit.unsigned();
        if self.is_known(gate) {
            return Possible::exactly(lit);
        }
        let possible = gates.get(&gate).or(inputs.get(&gate)).copied().unwrap_or_else(|| {
            let operands = Lits::from_slice(self.circuit.operands(gate));
            let operands: SmallVec<[Possible; 4]> =
                with_stack(|| operands.iter().map(|&operand| self.possible(operand, inputs, gates)).collect());
            let possible = self.combined(self.circuit.gate(gate), &operands);
            gates.insert(gate, possible);
            possible
        });
        possible.negated_if(lit.is_negated())
    }

    fn combined(&mut self, gate: Gate, operands: &[Possible]) -> Possible {
        let circuit = &mut self.circuit;
        let mut choose = |condition: Possible, then: Possible, otherwise: Possible| {
            let [low, high] = [(then.low, otherwise.low), (then.high, otherwise.high)].map(|(then, otherwise)| {
                let ways = [circuit.and(condition.high, then), circuit.and(condition.low, otherwise)];
                circuit.any(ways)
            });
            Possible { low, high }
        };
        match (gate, operands) {
            (Gate::Input, _) => Possible::EITHER,
            _ if operands.iter().all(|operand| operand.low == !operand.high) => {
                Possible::exactly(self.circuit.rebuild(gate, &operands.iter().map(|it| it.high).collect::<Lits>()))
            }
            (Gate::Xor, &[a, b]) => choose(a, b.negated_if(true), b),
            (Gate::Ite, &[condition, then, otherwise]) => choose(condition, then, otherwise),
            (Gate::And, _) => Possible {
                low: self.circuit.any(operands.iter().map(|operand| operand.low)),
                high: self.circuit.all(operands.iter().map(|operand| operand.high)),
            },
            _ => unreachable!("a slice has no other gate"),
        }
    }
}
