//! The values that a bound variable needs to take.

use std::ops::Range;
use std::rc::Rc;

use super::matrix::{EVERY_INTEGER, Matrix};
use super::{Grounded, Grounder};
use crate::circuit::Lit;
use crate::translate::logic::{Binder, Node, Ref};

impl Grounder<'_> {
    /// Cells for the atoms of the binder's set, or at least for those of which `condition` holds.
    pub(super) fn range(&mut self, binder: Binder, condition: Ref) -> Grounded<Rc<Matrix>> {
        if !self.words.are_used() {
            return self.set(binder.set);
        }
        let range = match self.is_vast(binder.set) {
            true => self.narrowed(binder, condition)?,
            false => self.listed_set(binder.set)?,
        };
        // A word is read in the present state, so it cannot carry a value to another.
        let changes = range.cells.iter().any(|cell| self.is_changing_word(cell.0 as u32));
        if changes && self.is_held_over_time(binder) { self.concrete(range) } else { Ok(range) }
    }

    pub(super) fn is_held_over_time(&self, binder: Binder) -> bool {
        self.logic.facts(binder.body).held >> binder.level & 1 == 1
    }

    pub(super) fn is_changing_word(&self, element: u32) -> bool {
        self.words.number(element).is_some_and(|number| number.lits().any(|lit| !self.circuit.is_frozen(lit)))
    }

    /// Of a vast range, only the values that an equation in `condition` gives, or that its comparisons leave.
    fn narrowed(&mut self, binder: Binder, condition: Ref) -> Grounded<Rc<Matrix>> {
        let conjuncts = self.logic.conjuncts(&[condition]);
        let candidates = match conjuncts.iter().find_map(|&conjunct| self.definition(binder, conjunct)) {
            Some(values) => self.listed_set(values)?,
            None => {
                let mut cells = self.hull(binder.set)?.cells.clone();
                if cells.pop_if(|cell| cell.0 == EVERY_INTEGER.into()).is_some() {
                    let interval = self.interval(binder, &conjuncts)?;
                    cells.retain(|cell| !self.words.is_integer(cell.0 as u32));
                    cells.extend(self.list(interval)?.into_iter().map(|word| (word.into(), Lit::TRUE)));
                }
                Rc::new(self.merged(1, cells).map(|_, _| Lit::TRUE))
            }
        };
        let (range, mut cells) = (self.region(binder.set)?, Vec::new());
        for &(element, lit) in &candidates.cells {
            let is_in = self.contains(&range, element)?;
            cells.push((element, self.circuit.and(lit, is_in)));
        }
        Ok(Rc::new(Matrix::new(1, self.atom_bits, cells)))
    }

    /// A small set that the conjunct puts the variable in.
    fn definition(&mut self, binder: Binder, conjunct: Ref) -> Option<Ref> {
        let (a, b) = match (self.logic.node(conjunct), conjunct.is_negated()) {
            (&Node::Equal(a, b), false) if self.is_variable(binder, b) => (b, a),
            (&Node::Equal(a, b) | &Node::In(a, b), false) => (a, b),
            _ => return None,
        };
        (self.is_variable(binder, a) && self.is_outside(binder, b) && !self.is_vast(b)).then_some(b)
    }

    /// The integers that the variable may be, for all that the conjuncts compare it with.
    fn interval(&mut self, binder: Binder, conjuncts: &[Ref]) -> Grounded<Range<i128>> {
        let Range { mut start, mut end } = self.integers();
        for &conjunct in conjuncts {
            let (small, large, gap) = match (self.logic.node(conjunct), conjunct.is_negated()) {
                (&Node::Less(small, large), false) => (small, large, 1),
                (&Node::Less(large, small), true) => (small, large, 0),
                _ => continue,
            };
            let is_value = |node| matches!(*self.logic.node(node), Node::SumOf(set) if self.is_variable(binder, set));
            if is_value(small) && self.is_outside(binder, large) {
                end = end.min(self.number(large)?.range().1 - gap + 1);
            } else if is_value(large) && self.is_outside(binder, small) {
                start = start.max(self.number(small)?.range().0 + gap);
            }
        }
        Ok(start..end)
    }

    fn is_variable(&self, binder: Binder, node: Ref) -> bool {
        matches!(*self.logic.node(node), Node::Var(level, _) if level == binder.level)
    }

    fn is_outside(&self, binder: Binder, node: Ref) -> bool {
        self.logic.facts(node).free >> binder.level & 1 == 0
    }
}
