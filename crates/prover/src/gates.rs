//! Structurally hashed gates on an incremental SAT solver. Each has its clauses in both directions.

use alnico_kernel::{Sat, SatLit, Tuning};
use rustc_hash::FxHashMap;

pub const TRUE: SatLit = Sat::TRUE;
pub const FALSE: SatLit = -Sat::TRUE;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    And(Vec<SatLit>),
    Iff(SatLit, SatLit),
}

pub struct Gates {
    pub sat: Sat,
    known: FxHashMap<Gate, SatLit>,
}

pub fn constant(value: bool) -> SatLit {
    if value { TRUE } else { FALSE }
}

/// The literal that is true where `lit` has this value.
pub fn having(lit: SatLit, value: bool) -> SatLit {
    if value { lit } else { -lit }
}

impl Default for Gates {
    fn default() -> Gates {
        Gates { sat: Sat::new(Tuning::Queries), known: FxHashMap::default() }
    }
}

impl Gates {
    pub fn and(&mut self, lits: impl IntoIterator<Item = SatLit>) -> SatLit {
        let mut lits: Vec<_> = lits.into_iter().filter(|&lit| lit != TRUE).collect();
        lits.sort_unstable_by_key(|&lit| (lit.abs(), lit));
        lits.dedup();
        match lits[..] {
            [] => TRUE,
            [only] => only,
            [FALSE, ..] => FALSE,
            _ if lits.windows(2).any(|pair| pair[0] == -pair[1]) => FALSE,
            _ => self.define(Gate::And(lits)),
        }
    }

    pub fn or(&mut self, lits: impl IntoIterator<Item = SatLit>) -> SatLit {
        -self.and(lits.into_iter().map(|lit| -lit))
    }

    pub fn iff(&mut self, left: SatLit, right: SatLit) -> SatLit {
        let (low, high) = (left.abs().min(right.abs()), left.abs().max(right.abs()));
        let same = match low {
            _ if low == high => TRUE,
            TRUE => high,
            _ => self.define(Gate::Iff(low, high)),
        };
        having(same, (left > 0) == (right > 0))
    }

    fn define(&mut self, gate: Gate) -> SatLit {
        if let Some(&known) = self.known.get(&gate) {
            return known;
        }
        let output = self.sat.fresh();
        match gate {
            Gate::And(ref inputs) => {
                for &input in inputs {
                    self.sat.add(&[-output, input]);
                }
                self.sat.add(&inputs.iter().map(|&input| -input).chain([output]).collect::<Vec<_>>());
            }
            Gate::Iff(a, b) => {
                for clause in [[-output, -a, b], [-output, a, -b], [output, a, b], [output, -a, -b]] {
                    self.sat.add(&clause);
                }
            }
        }
        self.known.insert(gate, output);
        output
    }
}
