//! Which places in the source the gates come from.

use std::cmp::Reverse;

use alnico_ir::Span;
use itertools::Itertools;
use rustc_hash::FxHashMap;

const MOST_PLACES: usize = 5;

/// A gate counts for the innermost expression that was being grounded when it was made.
#[derive(Default)]
pub struct Costs {
    gates: FxHashMap<Span, usize>,
    open: Vec<Span>,
    counted: usize,
}

impl Costs {
    /// `gates` is the size of the circuit by now.
    pub fn enter(&mut self, place: Span, gates: usize) {
        self.count(gates);
        self.open.push(self.open.last().copied().filter(|_| place.is_generated()).unwrap_or(place));
    }

    pub fn leave(&mut self, gates: usize) {
        self.count(gates);
        self.open.pop();
    }

    fn count(&mut self, gates: usize) {
        let new = gates - std::mem::replace(&mut self.counted, gates);
        if let Some(&place) = self.open.last().filter(|place| new > 0 && !place.is_generated()) {
            *self.gates.entry(place).or_default() += new;
        }
    }

    pub fn highest(self) -> Vec<(Span, usize)> {
        self.gates.into_iter().k_smallest_by_key(MOST_PLACES, |&(place, gates)| (Reverse(gates), place)).collect()
    }
}
