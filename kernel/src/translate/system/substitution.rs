//! Replacing some gates of a circuit, and rebuilding only what reads them.

use alnico_ir::with_stack;

use crate::circuit::{Circuit, Lit, Lits};

pub struct Substitution {
    images: Vec<Option<Lit>>,
}

impl Substitution {
    /// Makes each of the input literals true. Of two that contradict, the constraint behind the later turns false.
    pub fn fixing(circuit: &Circuit, units: impl IntoIterator<Item = Lit>) -> Substitution {
        let mut images = vec![None; circuit.len()];
        for unit in units {
            images[unit.gate()].get_or_insert(Lit::constant(!unit.is_negated()));
        }
        Substitution { images }
    }

    pub fn apply(&mut self, circuit: &mut Circuit, lit: Lit) -> Lit {
        let image = self.images[lit.gate()].unwrap_or_else(|| {
            let operands = Lits::from_slice(circuit.operands(lit));
            let images: Lits = with_stack(|| operands.iter().map(|&operand| self.apply(circuit, operand)).collect());
            if images == operands { lit.unsigned() } else { circuit.rebuild(circuit.gate(lit), &images) }
        });
        self.images[lit.gate()] = Some(image);
        image.negated_if(lit.is_negated())
    }
}
