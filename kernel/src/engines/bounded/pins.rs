//! Questions about traces in which some relations have given values.

use alnico_ir::Relation;

use crate::Pin;
use crate::circuit::Lit;
use crate::sat::SatLit;
use crate::sat::unrolling::Unrolling;
use crate::translate::system::System;

/// The assumptions that ask for `like`. Assuming `differs` as well asks for a miss in each of `unlike`.
pub fn assumptions(unrolling: &mut Unrolling, like: &[Pin], unlike: &[Vec<Pin>], differs: SatLit) -> Vec<SatLit> {
    let system = unrolling.system.clone();
    for pins in unlike {
        let misses = cells(&system, pins).map(|(cell, state)| unrolling.implying(!cell, state));
        let clause: Vec<_> = misses.chain([-differs]).collect();
        unrolling.sat.add(&clause);
    }
    cells(&system, like).map(|(cell, state)| unrolling.implying(cell, state)).collect()
}

/// The literals, each with its state, that are all true exactly when the pins fit.
pub fn cells(system: &System, pins: &[Pin]) -> impl Iterator<Item = (Lit, usize)> {
    pins.iter().flat_map(|pin| {
        let matrix = match pin.relation {
            Relation::Sig(sig) => &system.layout.sigs[sig],
            Relation::Field(field) => &system.layout.fields[field],
        };
        let wanted = system.layout.true_cells(matrix, pin.value);
        let is_possible = wanted.iter().all(|&tuple| matrix.get(tuple) != Lit::FALSE);
        let signed =
            matrix.cells.iter().map(move |(tuple, cell)| cell.negated_if(wanted.binary_search(tuple).is_err()));
        signed.chain([Lit::FALSE.negated_if(is_possible)]).map(|cell| (cell, pin.state))
    })
}
