//! A static command as inequalities over variables that are 0 or 1.
//!
//! In: a system of one state. Out: rows that each of its solutions satisfies. A gate that does not come apart into
//! clauses and counts stays a variable, which nothing ties to its operands.

use alnico_ir::with_stack;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::circuit::{Circuit, Count, Gate, Lit};
use crate::translate::system::System;
use crate::{Control, Limit};

/// Past this many literals, no gate is taken apart.
const MOST_LITERALS: usize = 4_000_000;
/// A conjunction is distributed over at most this many other literals of a clause.
const DISTRIBUTE_OVER: usize = 4;
const LITERALS_PER_WORK: usize = 50;

/// Twice the number of a variable, and one more if it is negated.
pub type Term = u32;

/// Each row asks that at least so many of its terms be true. A term may stand in it more than once.
#[derive(Clone, Default)]
pub struct Rows {
    terms: Vec<Term>,
    /// For each row, where its terms end and how many must be true.
    ends: Vec<(u32, u32)>,
}

pub struct Linear {
    pub rows: Rows,
    /// For each variable, its gate.
    pub gates: Vec<Lit>,
    /// Whether all are inputs, so that the rows say all that the system does.
    pub is_whole: bool,
}

struct Flattener<'a> {
    circuit: &'a Circuit,
    control: &'a Control,
    counts: FxHashMap<usize, &'a Count>,
    required: FxHashSet<Lit>,
    gates: IndexSet<Lit, FxBuildHasher>,
    rows: Rows,
    visits: usize,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn literals(&self) -> usize {
        self.terms.len()
    }

    pub fn get(&self, row: usize) -> (&[Term], u32) {
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous].0);
        (&self.terms[start as usize..self.ends[row].0 as usize], self.ends[row].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Term], u32)> {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn push(&mut self, terms: impl IntoIterator<Item = Term>, at_least: u32) {
        self.terms.extend(terms);
        self.ends.push((self.terms.len() as u32, at_least));
    }
}

impl Linear {
    pub fn of(system: &System, control: &Control) -> Result<Linear, Limit> {
        let (circuit, constraints) = (&system.circuit, &system.constraints);
        let is_compound = |count: &&Count| !count.gate.is_constant() && circuit.gate(count.gate) != Gate::Input;
        let counts = circuit.counts.iter().filter(is_compound).map(|count| (count.gate.gate(), count)).collect();
        let (required, gates, rows) = Default::default();
        let mut flattener = Flattener { circuit, control, counts, required, gates, rows, visits: 0 };
        let all = constraints.frozen.iter().chain(&constraints.initial).chain(&constraints.invariant);
        let all: Vec<_> = all.flat_map(|&constraint| circuit.conjuncts(constraint)).collect();
        flattener.require_split_counts(&all.iter().copied().collect())?;
        for constraint in all {
            flattener.require(&[], constraint)?;
        }
        let gates: Vec<_> = flattener.gates.into_iter().collect();
        let is_whole = gates.iter().all(|&gate| circuit.gate(gate) == Gate::Input);
        tracing::debug!(variables = gates.len(), rows = flattener.rows.len(), is_whole, "linear");
        Ok(Linear { rows: flattener.rows, gates, is_whole })
    }

    /// The cells that are true where the variables have these values.
    pub fn cells(&self, values: impl Iterator<Item = bool>) -> Vec<Lit> {
        self.gates.iter().zip(values).map(|(gate, value)| gate.negated_if(!value)).collect()
    }
}

impl Flattener<'_> {
    /// A count that is a conjunction stands among the constraints as its parts.
    fn require_split_counts(&mut self, constraints: &FxHashSet<Lit>) -> Result<(), Limit> {
        for count in &self.circuit.counts {
            let parts = self.circuit.conjuncts(count.gate);
            self.control.spend(parts.len() / LITERALS_PER_WORK)?;
            if parts.len() > 1
                && parts.iter().all(|part| constraints.contains(part))
                && self.required.insert(count.gate)
            {
                self.push(&count.lits, count.at_least);
                self.required.extend(parts);
            }
        }
        Ok(())
    }

    /// Adds rows for `unless or lit`.
    fn require(&mut self, unless: &[Lit], lit: Lit) -> Result<(), Limit> {
        if unless.is_empty() && !self.required.insert(lit) {
            return Ok(());
        }
        self.visit()?;
        match (self.circuit.gate(lit), self.circuit.operands(lit)) {
            _ if self.visits > MOST_LITERALS => self.push(&[unless, &[lit]].concat(), 1),
            _ if let Some(&count) = self.counts.get(&lit.gate()).filter(|_| unless.is_empty()) => {
                match lit == count.gate {
                    true => self.push(&count.lits, count.at_least),
                    false => {
                        let negated: Vec<_> = count.lits.iter().map(|&lit| !lit).collect();
                        self.push(&negated, negated.len() as i128 - count.at_least + 1);
                    }
                }
            }
            (Gate::And, conjuncts) if !lit.is_negated() => {
                for &conjunct in conjuncts {
                    with_stack(|| self.require(unless, conjunct))?;
                }
            }
            (Gate::Twin, &[first, second]) => {
                with_stack(|| self.require(unless, if lit.is_negated() { !second } else { first }))?;
            }
            (Gate::Xor, &[a, b]) => {
                let b = b.negated_if(lit.is_negated());
                self.require_any(unless, &[a, b])?;
                self.require_any(unless, &[!a, !b])?;
            }
            _ => self.require_any(unless, &[lit])?,
        }
        Ok(())
    }

    fn require_any(&mut self, unless: &[Lit], disjuncts: &[Lit]) -> Result<(), Limit> {
        let (mut clause, mut compound, mut seen) = (unless.to_vec(), Vec::new(), FxHashSet::default());
        let mut pending = disjuncts.to_vec();
        while let Some(lit) = pending.pop() {
            self.visit()?;
            match (self.circuit.gate(lit), self.circuit.operands(lit)) {
                _ if !seen.insert(lit) => {}
                (Gate::And, negated) if lit.is_negated() => pending.extend(negated.iter().map(|&part| !part)),
                (Gate::Twin, &[first, second]) if !self.counts.contains_key(&lit.gate()) => {
                    pending.push(if lit.is_negated() { !first } else { second });
                }
                (Gate::And | Gate::Xor, _) => compound.push(lit),
                _ => clause.push(lit),
            }
        }
        match compound[..] {
            [only] if clause.len() <= DISTRIBUTE_OVER => with_stack(|| self.require(&clause, only))?,
            _ => self.push(&[clause, compound].concat(), 1),
        }
        Ok(())
    }

    fn visit(&mut self) -> Result<(), Limit> {
        self.visits += 1;
        if self.visits.is_multiple_of(1 << 12) { self.control.spend((1 << 12) / LITERALS_PER_WORK) } else { Ok(()) }
    }

    fn push(&mut self, lits: &[Lit], at_least: i128) {
        let at_least = at_least - lits.iter().filter(|&&lit| lit == Lit::TRUE).count() as i128;
        if at_least > 0 {
            let term = |lit: &Lit| 2 * self.gates.insert_full(lit.unsigned()).0 as Term + Term::from(lit.is_negated());
            let at_least = at_least.min(lits.len() as i128 + 1) as u32;
            self.rows.push(lits.iter().filter(|lit| !lit.is_constant()).map(term), at_least);
        }
    }
}
