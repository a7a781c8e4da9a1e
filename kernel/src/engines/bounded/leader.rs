//! Renames the atoms of a trace until it obeys the symmetry-breaking constraints.

use alnico_ir::{Atom, State, Trace, TupleSet, Witness};
use rustc_hash::FxHashSet;

use super::solution::Solution;
use crate::circuit::Lit;
use crate::sat::symmetry::{Swap, exchanged, swaps};
use crate::translate::system::System;

/// An isomorphic trace that no swap makes greater, so that a search that breaks symmetry can go on from it.
pub fn leader(system: &System, mut trace: Trace) -> Trace {
    let swaps: Vec<_> = swaps(system, usize::MAX).into_iter().flatten().collect();
    loop {
        let Solution { configuration, skolems, states, .. } = Solution::of_trace(system, &trace);
        let frozen: FxHashSet<Lit> = configuration.into_iter().chain(skolems).chain([Lit::TRUE]).collect();
        let states: Vec<FxHashSet<Lit>> = states.into_iter().map(FromIterator::from_iter).collect();
        let holds = |cell: Lit, state: usize| frozen.contains(&cell) || states[state].contains(&cell);
        let is_gain = |swap: &&Swap| {
            let changing = (0..states.len()).flat_map(|state| swap.changing.iter().map(move |pair| (pair, state)));
            let mut pairs = swap.frozen.iter().map(|pair| (pair, 0)).chain(changing);
            pairs
                .find(|&(pair, state)| holds(pair.0, state) != holds(pair.1, state))
                .is_some_and(|(pair, state)| holds(pair.1, state))
        };
        match swaps.iter().find(is_gain) {
            Some(swap) => trace = renamed(&trace, swap.first),
            None => return trace,
        }
    }
}

fn renamed(trace: &Trace, first: u32) -> Trace {
    let image = |&atom: &Atom| match trace.universe.position(atom) {
        Some(position) => trace.universe.at(exchanged(first, position as u32) as usize),
        None => atom,
    };
    let rename =
        |value: &TupleSet| TupleSet::from_unsorted(value.arity(), value.tuples().flatten().map(image).collect());
    let state = |state: &State| State {
        sigs: state.sigs.values().map(rename).collect(),
        fields: state.fields.values().map(rename).collect(),
    };
    Trace {
        universe: trace.universe.clone(),
        states: trace.states.iter().map(state).collect(),
        loop_to: trace.loop_to,
        witnesses: trace
            .witnesses
            .iter()
            .map(|witness| Witness { value: rename(&witness.value), ..witness.clone() })
            .collect(),
    }
}
