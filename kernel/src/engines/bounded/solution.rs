//! A trace as the values of the cells, on its way out of the solver or back in as a constraint.

use std::sync::Arc;

use alnico_ir::{State, Trace, TupleSet, Witness};
use itertools::Itertools;

use super::encoding::Encoding;
use crate::circuit::Lit;
use crate::translate::ground::Matrix;
use crate::translate::system::{Goal, System};

/// The cells that tell two traces apart.
pub struct Cells {
    /// Those of the static relations.
    pub configuration: Vec<Lit>,
    pub skolems: Vec<Lit>,
    pub changing: Vec<Lit>,
}

/// Each list has the [`Cells`] with the signs that make them true.
pub struct Solution {
    pub configuration: Vec<Lit>,
    pub skolems: Vec<Lit>,
    pub states: Vec<Vec<Lit>>,
    pub loop_to: Option<usize>,
}

impl Cells {
    pub fn new(system: &System) -> Cells {
        let open = |relation: &Matrix| relation.lits().filter(|lit| !lit.is_constant()).collect::<Vec<_>>();
        let (configuration, changing) =
            system.layout.relations().flat_map(open).partition(|&cell| system.circuit.is_frozen(cell));
        Cells { configuration, changing, skolems: system.layout.skolems().flat_map(open).collect() }
    }
}

impl Solution {
    pub fn read(encoding: &Encoding, cells: &Cells, states: usize) -> Solution {
        let unrolling = &encoding.unrolling;
        let signed =
            |cells: &[Lit], state| cells.iter().map(|&cell| cell.negated_if(!unrolling.value(cell, state))).collect();
        Solution {
            configuration: signed(&cells.configuration, 0),
            skolems: signed(&cells.skolems, 0),
            states: (0..states).map(|state| signed(&cells.changing, state)).collect(),
            loop_to: match unrolling.system.goal {
                Goal::Lasso(_) => (0..states).find(|&state| unrolling.sat.value(encoding.loops_to(state))),
                _ => None,
            },
        }
    }

    /// The same for a trace that was decoded earlier.
    pub fn of_trace(system: &System, trace: &Trace) -> Solution {
        let signed = |(relation, value): (&Matrix, &TupleSet)| {
            let tuples = system.layout.true_cells(relation, value);
            let open = relation.cells.iter().filter(|cell| !cell.1.is_constant());
            open.map(|&(tuple, cell)| cell.negated_if(tuples.binary_search(&tuple).is_err())).collect::<Vec<_>>()
        };
        let of_state = |state: &State, frozen: bool| {
            let values = state.sigs.values().skip(1).chain(state.fields.values());
            let cells = system.layout.relations().zip(values).flat_map(signed);
            cells.filter(|&cell| system.circuit.is_frozen(cell) == frozen).collect()
        };
        let shown = trace.witnesses.iter().filter(|witness| witness.label.is_some()).map(|witness| &witness.value);
        Solution {
            configuration: of_state(&trace.states[0], true),
            skolems: system.layout.skolems().zip(shown).flat_map(signed).collect(),
            states: trace.states.iter().map(|state| of_state(state, false)).collect(),
            loop_to: trace.loop_to,
        }
    }

    /// The state at any position of the unrolled trace; `None` past the end of a finite one.
    pub fn state(&self, position: usize) -> Option<&[Lit]> {
        let wrapped = self
            .loop_to
            .filter(|&head| position > head)
            .map(|head| head + (position - head) % (self.states.len() - head));
        self.states.get(wrapped.unwrap_or(position)).map(Vec::as_slice)
    }

    /// Whether the first `states` states, looping to `head`, unroll to this lasso.
    pub fn repeats_from(&self, states: usize, head: usize) -> bool {
        (0..self.states.len()).all(|offset| self.state(states + offset) == self.state(head + offset))
    }

    /// Must follow [`Solution::read`] with no clause added between.
    pub fn decode(&self, encoding: &Encoding) -> Trace {
        let (unrolling, system) = (&encoding.unrolling, &encoding.unrolling.system);
        let value = |relation: &Matrix, state| system.layout.value(relation, |cell| unrolling.value(cell, state));
        let state = |state| system.layout.state(|cell| unrolling.value(cell, state));
        let witnesses = system.layout.witnesses.iter().flat_map(|witness| {
            let is_frozen = witness.cells.lits().all(|cell| system.circuit.is_frozen(cell));
            let values = (0..if is_frozen { 1 } else { self.states.len() }).map(|state| value(&witness.cells, state));
            values.unique().map(|value| Witness { var: witness.var, value, label: witness.label.clone() })
        });
        Trace {
            universe: Arc::clone(&system.layout.universe),
            states: (0..self.states.len()).map(state).collect(),
            loop_to: self.loop_to,
            witnesses: witnesses.collect(),
        }
    }
}
