//! A safety question in binary AIGER, with one output and no constraints, which every model checker reads.
//!
//! The next state is an input that the latches store. Three more latches remember that the first step is past,
//! that a constraint was broken, and that the last step was bad.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::parts::{gates, one_line};
use crate::circuit::{Gate, Lit};
use crate::engines::prove::Safety;
use crate::translate::names::Names;

/// Twice a variable, plus one if negated; 0 is false.
type AigLit = u32;

struct Graph {
    first_and: AigLit,
    ands: Vec<[AigLit; 2]>,
    known: FxHashMap<[AigLit; 2], AigLit>,
}

impl Graph {
    fn and(&mut self, a: AigLit, b: AigLit) -> AigLit {
        match [a.max(b), a.min(b)] {
            [_, 0] => 0,
            [other, 1] => other,
            pair => *self.known.entry(pair).or_insert_with(|| {
                self.ands.push(pair);
                self.first_and + 2 * (self.ands.len() as AigLit - 1)
            }),
        }
    }

    fn all(&mut self, lits: impl IntoIterator<Item = AigLit>) -> AigLit {
        lits.into_iter().fold(1, |all, lit| self.and(all, lit))
    }

    fn ite(&mut self, condition: AigLit, then: AigLit, otherwise: AigLit) -> AigLit {
        let (a, b) = (self.and(condition, then), self.and(condition ^ 1, otherwise));
        self.and(a ^ 1, b ^ 1) ^ 1
    }
}

pub fn write(safety: &Safety, names: &Names) -> Vec<u8> {
    let (system, circuit) = (&safety.system, &safety.system.circuit);
    let cone: Vec<_> = gates(system, [safety.bad]).collect();
    let inputs: Vec<_> =
        cone.iter().copied().filter(|&gate| matches!(circuit.gate(gate), Gate::Input | Gate::Next)).collect();
    let is_stored = |gate: &Lit| {
        circuit.gate(*gate) == Gate::Input && (circuit.is_frozen(*gate) || system.latches.binary_search(gate).is_ok())
    };
    let stored: Vec<_> = inputs.iter().copied().filter(is_stored).collect();
    let latch = |position: usize| 2 * (1 + inputs.len() + position) as AigLit;
    let [has_started, is_broken, was_bad, first_and] = [0, 1, 2, 3].map(|offset| latch(stored.len() + offset));
    let mut graph = Graph { first_and, ands: Vec::new(), known: FxHashMap::default() };

    let mut images = vec![1; circuit.len()];
    (1..).zip(&inputs).for_each(|(variable, input)| images[input.gate()] = 2 * variable);
    let mut next_values = Vec::new();
    for (position, input) in stored.iter().enumerate() {
        images[input.gate()] = graph.ite(has_started, latch(position), images[input.gate()]);
        next_values.push(images[input.gate()]);
    }
    let image = |images: &[AigLit], lit: Lit| images[lit.gate()] ^ AigLit::from(lit.is_negated());
    for &gate in &cone {
        let operands: Vec<_> = circuit.operands(gate).iter().map(|&operand| image(&images, operand)).collect();
        match circuit.gate(gate) {
            Gate::And => images[gate.gate()] = graph.all(operands),
            Gate::Xor => images[gate.gate()] = graph.ite(operands[0], operands[1] ^ 1, operands[1]),
            Gate::Ite => images[gate.gate()] = graph.ite(operands[0], operands[1], operands[2]),
            Gate::Twin => images[gate.gate()] = operands[0],
            Gate::Next => {
                next_values[stored.partition_point(|&input| input < circuit.operands(gate)[0])] = images[gate.gate()]
            }
            _ => {}
        }
    }
    let constraints = &system.constraints;
    let [frozen, initial, invariant, step] =
        [&constraints.frozen, &constraints.initial, &constraints.invariant, &constraints.step]
            .map(|lits| graph.all(lits.iter().map(|&lit| image(&images, lit))));
    let starts_well = graph.ite(has_started, 1, initial);
    let is_sound = graph.all([is_broken ^ 1, frozen, starts_well, invariant]);
    let goes_on = graph.and(is_sound, step);
    // A bad step counts one step later, once the state that it enters has met the invariants.
    let is_bad = graph.and(was_bad, is_sound);
    next_values.extend([1, goes_on ^ 1, image(&images, safety.bad)]);

    let mut bytes = Vec::new();
    let variables = inputs.len() + next_values.len() + graph.ands.len();
    _ = writeln!(bytes, "aig {variables} {} {} 1 {}", inputs.len(), next_values.len(), graph.ands.len());
    next_values.iter().chain([&is_bad]).for_each(|lit| _ = writeln!(bytes, "{lit}"));
    for (gate, &[a, b]) in (graph.first_and..).step_by(2).zip(&graph.ands) {
        for mut delta in [gate - a, a - b] {
            while delta >= 0x80 {
                bytes.push(delta as u8 | 0x80);
                delta >>= 7;
            }
            bytes.push(delta as u8);
        }
    }
    for (position, &input) in stored.iter().enumerate() {
        // Readers split symbols at spaces, and want them distinct.
        names
            .of(input)
            .into_iter()
            .for_each(|name| _ = writeln!(bytes, "l{position} {}@{position}", one_line(&name).replace(' ', "_")));
    }
    bytes
}
