//! CaDiCaL, with each of its refutations checked as it is made.
//!
//! The checker gets the given clauses from this side, so nothing that the solver says is taken on trust.

use std::collections::VecDeque;
use std::sync::Arc;

use alnico_lrat::{Checker, ClauseId, Flaw, Record, Refutation};
use cadical_sys::ProofTracer;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::backend::{Backend, Call, SatLit};
use super::cadical::{Cadical, Tuning};
use crate::{Control, Limit};

/// Asks that the lack of a trace be certified. Clones share the refutations that are kept.
#[derive(Clone, Debug, Default)]
pub struct Certifier {
    kept: Option<Arc<Mutex<Vec<Refutation>>>>,
}

impl Certifier {
    /// One that also keeps each refutation as text.
    pub fn keeping() -> Certifier {
        Certifier { kept: Some(Arc::default()) }
    }

    /// One like this, that shares nothing with it.
    #[must_use]
    pub fn fresh(&self) -> Certifier {
        Certifier { kept: self.kept.as_ref().map(|_| Arc::default()) }
    }

    /// Those that were kept so far. The engines that lost a race may have added some.
    pub fn take_refutations(&self) -> Vec<Refutation> {
        self.kept.as_ref().map(|kept| std::mem::take(&mut *kept.lock())).unwrap_or_default()
    }
}

pub struct Certifying {
    solver: Cadical,
    ledger: Arc<Mutex<Ledger>>,
    /// The clauses since the last call, each ending in 0. The solver gets them only then.
    batch: Vec<SatLit>,
    certifier: Certifier,
}

/// What the solver's tracer writes to.
#[derive(Default)]
struct Ledger {
    checker: Checker,
    record: Option<Record>,
    /// The clauses that the solver has yet to give an id, each ending in 0.
    unnamed: VecDeque<SatLit>,
    /// The clauses that the solver is about to set aside. They may come back under their ids, so the checker keeps them.
    spared: FxHashSet<ClauseId>,
    conclusion: Option<ClauseId>,
    /// The first.
    flaw: Option<Flaw>,
}

struct Tracer(Arc<Mutex<Ledger>>);

impl Certifying {
    pub fn new(tuning: Tuning, certifier: &Certifier) -> Certifying {
        let ledger = Arc::new(Mutex::new(Ledger {
            record: certifier.kept.as_ref().map(|_| Record::default()),
            ..Ledger::default()
        }));
        let solver = Cadical::traced(tuning, Tracer(Arc::clone(&ledger)));
        Certifying { solver, ledger, batch: Vec::new(), certifier: certifier.clone() }
    }

    fn certify(&mut self, assumptions: &[SatLit]) -> Result<(), Flaw> {
        self.solver.conclude();
        let mut ledger = self.ledger.lock();
        ledger.flaw.clone().map_or(Ok(()), Err)?;
        let conclusion = ledger.conclusion.take().ok_or(Flaw::Inconclusive)?;
        ledger.checker.conclude(conclusion, assumptions)?;
        if let Some((record, kept)) = ledger.record.as_ref().zip(self.certifier.kept.as_ref()) {
            let refutation = record.refutation(conclusion);
            kept.lock().push(refutation);
        }
        Ok(())
    }
}

impl Backend for Certifying {
    fn add(&mut self, clause: &[SatLit]) {
        self.batch.extend_from_slice(clause);
        self.batch.push(0);
    }

    fn solve(&mut self, call: Call, control: &Control) -> Result<Option<bool>, Limit> {
        let batch = std::mem::take(&mut self.batch);
        self.ledger.lock().unnamed.extend(&batch);
        for clause in batch.split_inclusive(|&lit| lit == 0) {
            self.solver.add(&clause[..clause.len() - 1]);
        }
        let answer = self.solver.solve(call, control)?;
        if answer == Some(false) {
            self.certify(call.assumptions)
                .map_err(|flaw| Limit::Solver(format!("the solver's proof is wrong: {flaw}")))?;
        }
        Ok(answer)
    }

    fn value(&self, lit: SatLit) -> Option<bool> {
        self.solver.value(lit)
    }

    /// The solver's own word on this is not checked.
    fn needed(&mut self, _assumption: SatLit) -> bool {
        true
    }

    fn is_incremental(&self) -> bool {
        true
    }
}

impl Ledger {
    fn add(&mut self, id: ClauseId, clause: &[SatLit], hints: Option<&[ClauseId]>) {
        let outcome = match hints {
            None => self.checker.give(id, clause),
            Some(hints) => self.checker.derive(id, clause, hints),
        };
        self.flaw = self.flaw.take().or(outcome.err());
        if let Some(record) = &mut self.record {
            record.add(id, clause, hints);
        }
    }
}

impl ProofTracer for Tracer {
    fn add_original_clause(&mut self, id: i64, _: bool, _: &[i32], is_restored: bool) {
        let mut ledger = self.0.lock();
        if let Some(length) = ledger.unnamed.iter().position(|&lit| lit == 0).filter(|_| !is_restored) {
            let clause: smallvec::SmallVec<[SatLit; 16]> = ledger.unnamed.drain(..=length).take(length).collect();
            ledger.add(id, &clause, None);
        }
    }

    fn add_derived_clause(&mut self, id: i64, _: bool, _: i32, clause: &[i32], hints: &[i64]) {
        self.0.lock().add(id, clause, Some(hints));
    }

    fn add_assumption_clause(&mut self, id: i64, clause: &[i32], hints: &[i64]) {
        self.0.lock().add(id, clause, Some(hints));
    }

    fn weaken_minus(&mut self, id: i64, _: &[i32]) {
        self.0.lock().spared.insert(id);
    }

    fn delete_clause(&mut self, id: i64, _: bool, _: &[i32]) {
        let mut ledger = self.0.lock();
        if !ledger.spared.remove(&id) {
            ledger.checker.delete(id);
        }
    }

    fn conclude_unsat(&mut self, _: i32, ids: &[i64]) {
        self.0.lock().conclusion = ids.first().copied();
    }

    fn strengthen(&mut self, _: i64) {}
    fn finalize_clause(&mut self, _: i64, _: &[i32]) {}
    fn add_assumption(&mut self, _: i32) {}
    fn add_constraint(&mut self, _: &[i32]) {}
    fn reset_assumptions(&mut self) {}
    fn conclude_sat(&mut self, _: i32, _: &[i32]) {}
    fn conclude_unknown(&mut self, _: &[i32]) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solver_that_has_other_clauses_is_found_out() {
        let (mut solver, control) = (Certifying::new(Tuning::Search, &Certifier::default()), Control::default());
        for clause in [[1, 2], [1, -2], [-1, 2]] {
            solver.add(&clause);
        }
        let call = |assumptions| Call { variables: 2, assumptions, conflicts: None };
        assert_eq!(solver.solve(call(&[-1]), &control), Ok(Some(false)));
        assert_eq!(solver.solve(call(&[]), &control), Ok(Some(true)));
        solver.solver.add(&[-1, -2]);
        assert!(matches!(solver.solve(call(&[]), &control), Err(Limit::Solver(_))));
    }
}
