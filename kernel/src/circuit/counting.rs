//! How many of some literals are true, in unary.

use itertools::Itertools;

use super::{Circuit, Lit, Lits};

/// Up to this many literals, a clause for each pair beats auxiliary variables.
const PAIRWISE_UP_TO: usize = 16;

/// What a gate means, for the engines that reason with sums: at least so many of the literals are true.
#[derive(Clone, Debug)]
pub struct Count {
    pub gate: Lit,
    pub lits: Vec<Lit>,
    pub at_least: i128,
}

impl Circuit {
    /// Gives `gate` back. A count of two literals or fewer is a clause already.
    pub(super) fn note_count(&mut self, gate: Lit, lits: impl ExactSizeIterator<Item = Lit>, at_least: i128) -> Lit {
        if lits.len() > 2 && !gate.is_constant() && self.is_frozen(gate) {
            self.counts.push(Count { gate, lits: lits.collect(), at_least });
        }
        gate
    }

    pub fn at_most_one(&mut self, lits: &[Lit]) -> Lit {
        let mut apart = Vec::new();
        let mut earlier = Lit::FALSE;
        for group in lits.chunks(if lits.len() <= PAIRWISE_UP_TO { PAIRWISE_UP_TO } else { 4 }) {
            apart.extend(group.iter().tuple_combinations().map(|(&a, &b)| !self.and(a, b)));
            apart.extend(group.iter().map(|&lit| !self.and(lit, earlier)));
            if lits.len() > PAIRWISE_UP_TO {
                earlier = self.any(group.iter().copied().chain([earlier]));
            }
        }
        let holds = self.all(apart);
        self.note_count(holds, lits.iter().map(|&lit| !lit), lits.len() as i128 - 1)
    }

    pub fn at_least(&mut self, lits: &[Lit], count: i128) -> Lit {
        let spare = lits.len() as i128 - count;
        if count <= 0 || spare < 0 {
            Lit::constant(count <= 0)
        } else if count == 1 {
            self.any(lits.iter().copied())
        } else if spare == 0 {
            self.all(lits.iter().copied())
        } else if count > spare + 1 {
            let negated: Vec<_> = lits.iter().map(|&lit| !lit).collect();
            !self.at_least(&negated, spare + 1)
        } else {
            let holds = self.thresholds(lits, count as usize)[count as usize - 1];
            self.note_count(holds, lits.iter().copied(), count)
        }
    }

    /// Element `i` says that more than `i` are true, for the first `limit` values of `i`. A totalizer (Bailleux and
    /// Boufkhad, CP 2003).
    pub fn thresholds(&mut self, lits: &[Lit], limit: usize) -> Vec<Lit> {
        if lits.len() <= 1 {
            return lits.to_vec();
        }
        let (left, right) = lits.split_at(lits.len() / 2);
        let (left, right) = (self.thresholds(left, limit), self.thresholds(right, limit));
        let reaches = |side: &[Lit], count: usize| match count {
            0 => Lit::TRUE,
            _ => side.get(count - 1).copied().unwrap_or(Lit::FALSE),
        };
        (1..=limit.min(lits.len()))
            .map(|total| {
                let sums: Lits = (0..=total).map(|i| self.and(reaches(&left, i), reaches(&right, total - i))).collect();
                let clauses: Lits =
                    (1..=total).map(|i| self.or(reaches(&left, i), reaches(&right, total + 1 - i))).collect();
                let (when_true, when_false) = (self.all(clauses), self.any(sums));
                self.twin(when_true, when_false)
            })
            .collect()
    }
}
