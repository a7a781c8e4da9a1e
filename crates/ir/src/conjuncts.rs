//! Splitting a formula into the parts that it demands.

use rustc_hash::FxHashSet;

use crate::{Model, Term, TermId};

impl Model {
    /// The formulas that `formula` is the conjunction of, in order, each once and without `true`.
    ///
    /// Looks inside the calls and `let`s that `opens` picks, so `opens` must put an end to recursion.
    pub fn conjuncts(&mut self, formula: TermId, mut opens: impl FnMut(&Model, TermId) -> bool) -> Vec<TermId> {
        let (mut pending, mut seen, mut found) = (vec![formula], FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            match &self.terms[id] {
                Term::Bool(true) => {}
                Term::And(parts) => pending.extend(parts.iter().rev()),
                Term::Let(..) | Term::Call(..) if opens(self, id) => pending.push(self.unfold(id)),
                _ => found.push(id),
            }
        }
        found
    }
}

impl Term {
    /// The operands, each with a value, if the term has `value` exactly when they all have theirs.
    pub fn demands(&self, value: bool) -> Option<Vec<(TermId, bool)>> {
        match (self, value) {
            (Term::Not(operand), _) => Some(vec![(*operand, !value)]),
            (Term::And(parts), true) | (Term::Or(parts), false) => {
                Some(parts.iter().map(|&part| (part, value)).collect())
            }
            (Term::Implies(premise, conclusion), false) => Some(vec![(*premise, true), (*conclusion, false)]),
            _ => None,
        }
    }
}
