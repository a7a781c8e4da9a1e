//! The clauses so far, and the test of one more.

use crate::{ClauseId, Literal};

/// Why a proof is not one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// A step or the conclusion names a clause that is not there.
    #[error("there is no clause {0}")]
    Missing(ClauseId),
    /// The hints of this step do not lead to a conflict.
    #[error("clause {0} does not follow from its hints")]
    Unjustified(ClauseId),
    /// The proof ends without a contradiction.
    #[error("it does not come to a contradiction")]
    Inconclusive,
    /// A line is not DIMACS or LRAT.
    #[error("cannot read `{0}`")]
    Unreadable(String),
}

/// Holds only clauses that were given, or that follow from those.
#[derive(Default)]
pub struct Checker {
    clauses: Vec<Option<Box<[Literal]>>>,
    /// For each literal, whether it is false. None is between two steps.
    is_false: Vec<bool>,
    falsified: Vec<Literal>,
}

impl Checker {
    /// Takes a clause on trust.
    pub fn give(&mut self, id: ClauseId, clause: &[Literal]) -> Result<(), Flaw> {
        let index = usize::try_from(id).map_err(|_| Flaw::Missing(id))?;
        if self.clauses.len() <= index {
            self.clauses.resize(index + 1, None);
        }
        self.make_room(clause);
        self.clauses[index] = Some(clause.into());
        Ok(())
    }

    /// Adds a clause if, with all its literals false, each hint in turn forces a literal, until one is false itself.
    pub fn derive(&mut self, id: ClauseId, clause: &[Literal], hints: &[ClauseId]) -> Result<(), Flaw> {
        self.make_room(clause);
        let outcome = self.conflicts(clause, hints);
        for literal in self.falsified.drain(..) {
            self.is_false[slot(literal)] = false;
        }
        if outcome? { self.give(id, clause) } else { Err(Flaw::Unjustified(id)) }
    }

    /// Frees a clause that no later step needs.
    pub fn delete(&mut self, id: ClauseId) {
        if let Some(clause) = self.clauses.get_mut(id as usize) {
            *clause = None;
        }
    }

    /// Succeeds if this clause shows that the assumptions cannot all hold.
    pub fn conclude(&self, id: ClauseId, assumptions: &[Literal]) -> Result<(), Flaw> {
        let is_contradicted = clause(&self.clauses, id)?.iter().all(|literal| assumptions.contains(&-literal));
        if is_contradicted { Ok(()) } else { Err(Flaw::Inconclusive) }
    }

    fn conflicts(&mut self, denied: &[Literal], hints: &[ClauseId]) -> Result<bool, Flaw> {
        for &literal in denied {
            if self.is_false[slot(-literal)] {
                return Ok(true);
            }
            self.falsify(literal);
        }
        for &hint in hints {
            let mut open = clause(&self.clauses, hint)?.iter().filter(|&&literal| !self.is_false[slot(literal)]);
            let Some(&forced) = open.next() else { return Ok(true) };
            if open.any(|&other| other != forced) {
                break;
            }
            self.falsify(-forced);
        }
        Ok(false)
    }

    fn falsify(&mut self, literal: Literal) {
        self.is_false[slot(literal)] = true;
        self.falsified.push(literal);
    }

    fn make_room(&mut self, clause: &[Literal]) {
        let slots = clause.iter().map(|&literal| (slot(literal) | 1) + 1).max().unwrap_or(0);
        if self.is_false.len() < slots {
            self.is_false.resize(slots, false);
        }
    }
}

fn clause(clauses: &[Option<Box<[Literal]>>], id: ClauseId) -> Result<&[Literal], Flaw> {
    clauses.get(id as usize).and_then(Option::as_deref).ok_or(Flaw::Missing(id))
}

fn slot(literal: Literal) -> usize {
    2 * literal.unsigned_abs() as usize + usize::from(literal < 0)
}
