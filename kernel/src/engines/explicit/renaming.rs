//! One state for many that differ only in the names of their atoms.

use rustc_hash::FxHashMap;

use super::states::{bit, flip};
use crate::circuit::Lit;
use crate::sat::symmetry::swaps;
use crate::translate::system::System;

/// For each swap of two neighbouring atoms, the pairs of bits that trade places.
#[derive(Default)]
pub struct Renamings(Vec<Vec<(usize, usize)>>);

impl Renamings {
    /// The swaps that can be made on a state of these inputs, all of which must be parts of cells.
    pub fn of(system: &System, inputs: &[Lit]) -> Renamings {
        let bits: FxHashMap<Lit, usize> = inputs.iter().copied().zip(0..).collect();
        let reads_state = system.circuit.readers(|input| bits.contains_key(&input));
        let mut renamings = Vec::new();
        for swap in swaps(system, usize::MAX).into_iter().flatten() {
            let pairs = swap.frozen.iter().chain(&swap.changing);
            let pairs = pairs.filter(|pair| reads_state[pair.0.gate()] || reads_state[pair.1.gate()]);
            let pairs: Option<Vec<_>> = pairs.map(|(a, b)| Some((*bits.get(a)?, *bits.get(b)?))).collect();
            renamings.extend(pairs.filter(|pairs| !pairs.is_empty()));
        }
        Renamings(renamings)
    }

    /// About as many gates as sorting a state costs.
    pub fn cost(&self) -> usize {
        4 * self.0.len()
    }

    /// Makes swaps until none gives a greater state, and tells `made` of each. That need not end at the greatest of the
    /// orbit, so an orbit may keep a few states.
    pub fn sort(&self, state: &mut [u64], mut made: impl FnMut(usize)) {
        let (mut swap, mut is_settled) = (0, true);
        while let Some(pairs) = self.0.get(swap) {
            if pairs.iter().find(|&&(a, b)| bit(state, a) != bit(state, b)).is_some_and(|&(_, b)| bit(state, b)) {
                self.exchange(swap, state);
                made(swap);
                (swap, is_settled) = (swap.saturating_sub(1), false);
            } else if swap + 1 == self.0.len() && !is_settled {
                (swap, is_settled) = (0, true);
            } else {
                swap += 1;
            }
        }
    }

    pub fn exchange(&self, swap: usize, state: &mut [u64]) {
        for &(a, b) in &self.0[swap] {
            if bit(state, a) != bit(state, b) {
                flip(state, a);
                flip(state, b);
            }
        }
    }
}
