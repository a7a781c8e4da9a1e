//! Transitive closure, encoded by its use.

mod elimination;
mod warshall;

use std::rc::Rc;

use itertools::Itertools;

pub use self::elimination::Elimination;
use super::matrix::{Matrix, TooLarge};
use super::{Grounded, Grounder};
use crate::Levers;
use crate::circuit::Lit;
use crate::translate::logic::{Direction, Node, Ref, Walk};

impl Grounder<'_> {
    pub(super) fn closure(&mut self, closure: Ref) -> Grounded<Result<Matrix, TooLarge>> {
        if let Some(in_parts) = self.without_link(closure) {
            return Ok(Ok(Rc::unwrap_or_clone(self.set(in_parts)?)));
        }
        Ok(self.edges(closure)?.closure(&mut self.circuit, || self.control.check().is_err()))
    }

    /// `None` if the walk is better read off the whole closure.
    pub(super) fn walk(&mut self, walk: Walk) -> Grounded<Option<Matrix>> {
        if !self.is_partial(walk.closure) {
            return Ok(None);
        }
        let (sources, edges) = (self.set(walk.sources)?, self.edges(walk.closure)?);
        if !self.words.is_concrete(&sources) {
            return Ok(None);
        }
        let onward = if walk.direction == Direction::Forward { &*edges } else { &edges.transpose() };
        if edges.lits().all(Lit::is_constant) {
            let reached = || onward.reached_from(sources.cells.iter().map(|cell| cell.0)).into_iter().sorted_unstable();
            return Ok(sources.lits().all(Lit::is_constant).then(|| self.constant(1, reached())));
        }
        let successors = sources.join(onward, &mut self.circuit, self.levers.has(Levers::SHAPES));
        let successors = successors.map_err(|TooLarge| self.too_large("this expression", self.place))?;
        let reached = self.elimination(walk.closure)?.spread(&successors, walk.direction, &mut self.circuit);
        if reached.lits().all(|lit| self.circuit.is_frozen(lit)) {
            // Implied, but it spares the solver the way through the links.
            for &(tuple, edge) in &onward.cells {
                let [from, to] = [onward.first_atom(tuple), tuple & onward.mask(1)].map(|atom| reached.get(atom));
                self.invariant.push(self.circuit.any([!from, !edge, to]));
            }
        }
        Ok(Some(reached))
    }

    /// For a formula that says just whether a relation has a cycle, if its closure is not needed whole.
    pub(super) fn cycle_test(&mut self, formula: Ref) -> Grounded<Option<Lit>> {
        let (closure, forbids) = match *self.logic.node(formula) {
            Node::All(binder) => (self.logic.as_no_cycle(binder, &self.shapes), true),
            _ => (self.logic.as_any_cycle(formula), false),
        };
        match closure {
            Some(closure) if self.is_partial(closure) && !self.edges(closure)?.lits().all(Lit::is_constant) => {
                Ok(Some(self.elimination(closure)?.has_cycle.negated_if(forbids)))
            }
            _ => Ok(None),
        }
    }

    fn is_partial(&mut self, closure: Ref) -> bool {
        self.levers.has(Levers::PARTIAL_CLOSURES)
            && self.closure_uses.is_partial(closure)
            && !self.is_vast(closure)
            && self.without_link(closure).is_none()
    }

    fn without_link(&mut self, closure: Ref) -> Option<Ref> {
        (self.levers.has(Levers::LINKED_CLOSURES) && !self.is_vast(closure))
            .then(|| self.logic.without_link(closure))?
    }

    fn edges(&mut self, closure: Ref) -> Grounded<Rc<Matrix>> {
        let &Node::Closure(relation) = self.logic.node(closure) else { unreachable!("not a closure") };
        let relation = self.set(relation)?;
        self.concrete(relation)
    }

    fn elimination(&mut self, closure: Ref) -> Grounded<Rc<Elimination>> {
        let key = self.key(closure, None);
        if let Some(known) = self.eliminations.get(&key) {
            return Ok(Rc::clone(known));
        }
        let edges = self.edges(closure)?;
        let elimination = Elimination::new(&edges, &mut self.circuit, || self.control.check().is_err())
            .map_err(|TooLarge| self.too_large("this expression", self.logic.facts(closure).span))?;
        Ok(Rc::clone(self.eliminations.entry(key).or_insert(Rc::new(elimination))))
    }
}
