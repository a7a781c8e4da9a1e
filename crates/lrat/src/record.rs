//! Keeps an incremental proof, to cut out the refutation of one question.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::{ClauseId, Literal, Refutation};

/// Every clause of a proof. It judges none of them.
#[derive(Default)]
pub struct Record {
    steps: BTreeMap<ClauseId, Step>,
}

struct Step {
    clause: Box<[Literal]>,
    /// `None` for a given clause.
    hints: Option<Box<[ClauseId]>>,
}

impl Record {
    /// Notes a clause, which was given if it has no hints. Its hints have smaller ids than its own.
    pub fn add(&mut self, id: ClauseId, clause: &[Literal], hints: Option<&[ClauseId]>) {
        self.steps.insert(id, Step { clause: clause.into(), hints: hints.map(Box::from) });
    }

    /// The proof of a clause whose literals the assumptions make false, as one that stands alone.
    ///
    /// Its formula has those assumptions as units, and the given clauses that the proof uses.
    pub fn refutation(&self, conclusion: ClauseId) -> Refutation {
        let units: BTreeSet<Literal> = self.steps[&conclusion].clause.iter().map(|literal| -literal).collect();
        // Two assumptions that contradict each other need no more.
        let clash = units.iter().find(|&unit| units.contains(&-unit)).map(|&unit| BTreeSet::from([unit, -unit]));
        let used = if clash.is_some() { BTreeSet::new() } else { self.ancestors(conclusion) };
        let units = clash.unwrap_or(units);
        let (given, derived): (Vec<ClauseId>, Vec<_>) = used.iter().partition(|id| self.steps[id].hints.is_none());
        let numbers: BTreeMap<_, _> = given.iter().chain(&derived).zip(units.len() + 1..).collect();

        let clauses = || units.iter().map(std::slice::from_ref).chain(given.iter().map(|id| &*self.steps[id].clause));
        let literals = clauses().chain(derived.iter().map(|id| &*self.steps[id].clause)).flatten();
        let variables = literals.map(|literal| literal.unsigned_abs()).max().unwrap_or(0);
        let mut dimacs = format!("p cnf {variables} {}\n", clauses().count());
        for clause in clauses() {
            _ = writeln!(dimacs, "{}0", spaced(clause));
        }
        let mut lrat = String::new();
        for id in &derived {
            let Step { clause, hints } = &self.steps[id];
            let hints = hints.iter().flatten().map(|hint| numbers[hint]);
            _ = writeln!(lrat, "{} {}0 {}0", numbers[id], spaced(clause), spaced(hints));
        }
        let hints = (1..=units.len()).chain(numbers.get(&conclusion).copied());
        _ = writeln!(lrat, "{} 0 {}0", units.len() + numbers.len() + 1, spaced(hints));
        Refutation { dimacs, lrat }
    }

    fn ancestors(&self, id: ClauseId) -> BTreeSet<ClauseId> {
        let (mut found, mut pending) = (BTreeSet::from([id]), vec![id]);
        while let Some(id) = pending.pop() {
            pending.extend(self.steps[&id].hints.iter().flatten().filter(|&&hint| found.insert(hint)));
        }
        found
    }
}

/// Each number, and a space after it.
fn spaced(numbers: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let mut text = String::new();
    for number in numbers {
        _ = write!(text, "{number} ");
    }
    text
}
