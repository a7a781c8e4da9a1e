//! What one term reads, and in which states.

use std::collections::BTreeMap;

use crate::{Relation, VarId};

/// Only a recursive function comes near these: one that primes its own result or its argument.
const MAX_LOOKAHEAD: u32 = 64;
pub const MAX_LAPS: u32 = 32;

/// Bit `n` says that something is read `n` states ahead.
type Offsets = u128;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The `var` relations.
    relations: BTreeMap<Relation, Offsets>,
    /// The free variables.
    vars: BTreeMap<VarId, Reach>,
    /// Whether it has a temporal operator other than `after` and the prime, and so reads at any distance.
    pub is_temporal: bool,
    /// How deep primes and `after` nest, whatever they stand over.
    pub prime_depth: u32,
    /// How deep past operators nest. After that many laps of a loop its value is the same on each.
    pub laps: u32,
}

/// When a part of a term is read, seen from the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reach {
    offsets: Offsets,
    /// How deep it lies in past operators.
    laps: u32,
    /// Whether it stands under a prime or a temporal operator.
    pub is_moved: bool,
}

impl Reach {
    pub const NOW: Reach = Reach { offsets: 1, laps: 0, is_moved: false };
    pub const NEXT: Reach = Reach { offsets: 2, laps: 0, is_moved: true };

    /// Of the operand of a temporal operator.
    pub fn swept(is_past: bool) -> Reach {
        Reach { offsets: 1, laps: u32::from(is_past), is_moved: true }
    }

    /// Read now, but still known to be moved if it is.
    pub fn in_place(self) -> Reach {
        Reach { is_moved: self.is_moved, ..Reach::NOW }
    }

    /// Each of `inner`, counted from each of these states.
    fn shifted(self, inner: Offsets) -> Offsets {
        distances(self.offsets).fold(0, |all, ahead| all | inner << ahead)
    }
}

impl Usage {
    /// Whether its value is the same in every state.
    pub fn is_static(&self) -> bool {
        self.relations.is_empty() && !self.is_temporal
    }

    /// Whether it depends on time or mentions it.
    pub fn is_timed(&self) -> bool {
        !self.is_static() || self.prime_depth > 0
    }

    /// How many states ahead it reads a `var` relation.
    pub fn lookahead(&self) -> u32 {
        self.relations.values().map(|offsets| offsets.ilog2()).max().unwrap_or(0)
    }

    /// The `var` relations, each with how many states ahead it is read, in ascending order.
    pub fn relations(&self) -> Vec<(Relation, u32)> {
        let each = |(&relation, &offsets)| distances(offsets).map(move |ahead| (relation, ahead));
        self.relations.iter().flat_map(each).collect()
    }

    pub fn has_free_variables(&self) -> bool {
        !self.vars.is_empty()
    }

    pub fn has_free(&self, var: VarId) -> bool {
        self.vars.contains_key(&var)
    }

    pub fn mentions(&self, relation: Relation) -> bool {
        self.relations.contains_key(&relation)
    }

    pub fn primes(&self, relation: Relation) -> bool {
        self.relations.get(&relation).is_some_and(|&offsets| offsets > 1)
    }

    pub(super) fn add_relation(&mut self, relation: Relation) {
        *self.relations.entry(relation).or_default() |= Reach::NOW.offsets;
    }

    pub(super) fn add_var(&mut self, var: VarId, reach: Reach) {
        let known = self.vars.entry(var).or_insert(reach);
        known.offsets |= reach.offsets;
        known.laps = known.laps.max(reach.laps);
        known.is_moved |= reach.is_moved;
    }

    pub(super) fn reach_of(&self, var: VarId) -> Option<Reach> {
        self.vars.get(&var).copied()
    }

    /// The variable is free no more.
    pub(super) fn bind(&mut self, var: VarId) {
        self.vars.remove(&var);
    }

    pub(super) fn bind_all(&mut self) {
        self.vars.clear();
    }

    /// Adds `part`, read as `reach` says.
    pub(super) fn absorb(&mut self, part: &Usage, mut reach: Reach) {
        if part.prime_depth + reach.offsets.ilog2() > MAX_LOOKAHEAD {
            reach.offsets = Reach::NOW.offsets;
            self.is_temporal = true;
        }
        for (&relation, &inner) in &part.relations {
            *self.relations.entry(relation).or_default() |= reach.shifted(inner);
        }
        let laps = |inner: u32| (inner + reach.laps).min(MAX_LAPS);
        for (&var, inner) in &part.vars {
            let is_moved = inner.is_moved || reach.is_moved;
            self.add_var(var, Reach { offsets: reach.shifted(inner.offsets), laps: laps(inner.laps), is_moved });
        }
        self.is_temporal |= part.is_temporal;
        self.prime_depth = self.prime_depth.max(part.prime_depth + reach.offsets.ilog2());
        self.laps = self.laps.max(laps(part.laps));
    }
}

fn distances(offsets: Offsets) -> impl Iterator<Item = u32> {
    (0..=offsets.ilog2()).filter(move |ahead| offsets >> ahead & 1 == 1)
}
