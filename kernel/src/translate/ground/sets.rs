//! Grounding of relational expressions.

use std::rc::Rc;

use alnico_ir::{BinaryOp, SigId};

use super::matrix::{Matrix, TooLarge, Tuple};
use super::regions::Region;
use super::{Cached, FIRST_VALUE, Grounded, Grounder};
use crate::circuit::Lit;
use crate::translate::logic::{Binder, Node, Ref};
use crate::{Levers, limits};

const LARGE_MATRIX: usize = 50_000;

/// For its cell, and for the gate and the cell that the next operation makes of it.
const BYTES_PER_TUPLE: u64 = 200;

impl Grounder<'_> {
    pub(super) fn set(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        match *self.logic.node(node) {
            Node::Relation(relation, ahead) => self.relation(relation, ahead),
            Node::Skolem(skolem) => self.skolem(skolem),
            Node::Var(level, _) => {
                let binding = self.bindings[level as usize];
                Ok(match binding.checked_sub(FIRST_VALUE) {
                    Some(skolem) => Rc::clone(&self.values[skolem as usize]),
                    None => Rc::new(self.constant(1, [binding.into()]).determining(1)),
                })
            }
            _ => match self.cached(node, None, |grounder| grounder.compound_set(node).map(Cached::Set))? {
                Cached::Set(set) => Ok(set),
                _ => unreachable!("a node has one sort"),
            },
        }
    }

    /// Without [`super::EVERY_INTEGER`].
    pub(super) fn listed_set(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        let set = self.set(node)?;
        self.listed(set)
    }

    /// With a true cell for each tuple, and for no tuple two.
    pub(super) fn countable_set(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        let set = self.set(node)?;
        self.distinct(set)
    }

    /// The [hull](Grounder::hull) of a set with no free variable, met at any depth.
    pub(super) fn closed_hull(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        let outer_scope = std::mem::take(&mut self.in_scope);
        let set = self.hull(node);
        self.in_scope = outer_scope;
        set
    }

    fn compound_set(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        let arity = self.logic.arity(node);
        let built = match *self.logic.node(node) {
            _ if Matrix::check_size(arity, self.atom_bits, 0).is_err() => Err(TooLarge),
            Node::Empty(_) => Ok(self.constant(arity, [])),
            Node::Str(index) => Ok(self.constant(1, [self.atoms.sigs[SigId::STRING].owned[index as usize].into()])),
            Node::IntNext if self.words.are_used() => {
                let integers = self.list(self.integers())?;
                let pair = |pair: &[u32]| (Tuple::from(pair[0]) << self.atom_bits | Tuple::from(pair[1]), Lit::TRUE);
                Ok(self.merged(2, integers.windows(2).map(pair).collect()).determining(0b11))
            }
            Node::IntNext => {
                let integers = self.atoms.sigs[SigId::INT].owned.len() as Tuple;
                Ok(self.constant(2, (1..integers).map(|atom| (atom - 1) << self.atom_bits | atom)).determining(0b11))
            }
            Node::Diagonal(set) => Ok(self.listed_set(set)?.diagonal()),
            Node::Transpose(relation) => Ok(self.set(relation)?.transpose()),
            Node::Closure(_) => self.closure(node)?,
            Node::Binary(BinaryOp::Join, ..) if self.is_an_interval(node) => {
                let (hull, region) = (self.hull(node)?, self.region(node)?);
                let integers = self.listed(hull)?;
                Ok(self.filtered(&integers, &region, |tuple| tuple, true)?)
            }
            Node::Binary(op, left, right) => match self.logic.as_walk(node).map(|walk| self.walk(walk)).transpose()? {
                Some(Some(reached)) => Ok(reached),
                _ => self.binary(op, left, right)?,
            },
            Node::Gather(binder) => self.gather(node, binder, |grounder| grounder.set(binder.body))?,
            Node::Atom(number) => Ok(self.atom_of(number)?),
            Node::History(set) => Ok(self.history(set)?),
            Node::If(condition, then, otherwise) => match self.formula(condition)? {
                Lit::TRUE => return self.set(then),
                Lit::FALSE => return self.set(otherwise),
                condition => {
                    let (a, b) = (self.set(then)?, self.set(otherwise)?);
                    let determined = a.known_determined() & b.known_determined();
                    Ok(a.zip(&b, |a, b| self.circuit.ite(condition, a, b)).determining(determined))
                }
            },
            _ => unreachable!("not a compound set"),
        };
        let built = built.map_err(|TooLarge| self.too_large("this expression", self.logic.facts(node).span))?;
        self.make_room(built.cells.len())?;
        Ok(Rc::new(if self.words.are_used() && arity == 1 { self.with_one_word(built)? } else { built }))
    }

    /// One operation on a large matrix outlasts the usual interval between checks.
    fn make_room(&self, tuples: usize) -> Grounded<()> {
        if (LARGE_MATRIX..=limits::TUPLES).contains(&tuples) {
            self.control.check_room(tuples as u64 * BYTES_PER_TUPLE)?;
        }
        Ok(())
    }

    fn binary(&mut self, op: BinaryOp, left: Ref, right: Ref) -> Grounded<Result<Matrix, TooLarge>> {
        match op {
            BinaryOp::Union => self.union(left, right).map(Ok),
            BinaryOp::Intersection if (self.is_product(left) || self.is_vast(left)) && !self.is_vast(right) => {
                self.intersection(right, left).map(Ok)
            }
            BinaryOp::Intersection => self.intersection(left, right).map(Ok),
            BinaryOp::Difference => {
                let (kept, filter) = self.set_and_region(left, right)?;
                self.filtered(&kept, &filter, |tuple| tuple, false).map(Ok)
            }
            BinaryOp::Join => self.join(left, right),
            BinaryOp::Product => {
                let (left, right) = (self.set(left)?, self.set(right)?);
                self.make_room(left.cells.len().saturating_mul(right.cells.len()))?;
                Ok(left.product(&right, &mut self.circuit))
            }
            BinaryOp::Override => self.overridden(left, right).map(Ok),
            BinaryOp::Domain if !self.words.are_used() => {
                let (set, relation) = (self.set(left)?, self.set(right)?);
                Ok(Ok(relation.restrict_domain(&set, &mut self.circuit)))
            }
            BinaryOp::Domain => {
                let (relation, firsts) = self.set_and_region(right, left)?;
                self.filtered(&relation, &firsts, |tuple| relation.first_atom(tuple), true).map(Ok)
            }
            BinaryOp::Range => {
                let (relation, lasts) = self.set_and_region(left, right)?;
                self.filtered(&relation, &lasts, |tuple| tuple & relation.mask(1), true).map(Ok)
            }
        }
    }

    /// The cells of `set` whose `part` is in the region, or if not `is_wanted` the others.
    fn filtered(
        &mut self,
        set: &Matrix,
        region: &Region,
        part: impl Fn(Tuple) -> Tuple,
        is_wanted: bool,
    ) -> Grounded<Matrix> {
        let mut cells = Vec::with_capacity(set.cells.len());
        for &(tuple, lit) in &set.cells {
            let is_in = self.contains(region, part(tuple))?;
            cells.push((tuple, self.circuit.and(lit, is_in.negated_if(!is_wanted))));
        }
        Ok(set.like(cells).determining(set.determined))
    }

    fn intersection(&mut self, kept: Ref, filter: Ref) -> Grounded<Matrix> {
        let (kept, filter) = self.set_and_region(kept, filter)?;
        let mut result = self.filtered(&kept, &filter, |tuple| tuple, true)?;
        if let Region::Cells(other, _) = &filter
            && self.words.is_concrete(&result)
            && self.words.is_concrete(other)
        {
            result.determined |= other.determined;
        }
        Ok(result)
    }

    fn join(&mut self, left: Ref, right: Ref) -> Grounded<Result<Matrix, TooLarge>> {
        if let Some(step) = self.step_of(right) {
            let relation = self.set(left)?;
            return self.shifted(&relation, relation.arity - 1, step).map(Ok);
        }
        if let Some(step) = self.step_of(left) {
            let relation = self.set(right)?;
            return self.shifted(&relation, 0, -step).map(Ok);
        }
        let (left, right) = (self.set(left)?, self.set(right)?);
        if self.words.is_column_concrete(&left, left.arity - 1) && self.words.is_column_concrete(&right, 0) {
            return Ok(left.join(&right, &mut self.circuit, self.levers.has(Levers::SHAPES)));
        }
        self.symbolic_join(&left, &right).map(Ok)
    }

    fn overridden(&mut self, old: Ref, new: Ref) -> Grounded<Matrix> {
        let (old, new) = (self.set(old)?, self.set(new)?);
        if self.words.is_column_concrete(&old, 0) && self.words.is_column_concrete(&new, 0) {
            return Ok(old.overridden(&new, &mut self.circuit));
        }
        let domain = self.merged(1, new.cells.iter().map(|&(tuple, lit)| (new.first_atom(tuple), lit)).collect());
        let (domain, old) = (self.cells(Rc::new(domain)), self.listed_in(&old, [0])?);
        let kept = self.filtered(&old, &domain, |tuple| old.first_atom(tuple), false)?;
        Ok(kept.zip(&new, |a, b| self.circuit.or(a, b)))
    }

    /// Takes a chain of unions at once, so that listing `n` tuples does not cost `n` squared.
    fn union(&mut self, left: Ref, right: Ref) -> Grounded<Matrix> {
        let (mut pending, mut cells) = (vec![left, right], Vec::new());
        while let Some(part) = pending.pop() {
            match *self.logic.node(part) {
                Node::Binary(BinaryOp::Union, a, b) if self.logic.facts(part).parents == 1 => pending.extend([a, b]),
                _ => cells.extend_from_slice(&self.set(part)?.cells),
            }
        }
        Ok(self.merged(self.logic.arity(left), cells))
    }

    fn is_product(&self, node: Ref) -> bool {
        matches!(self.logic.node(node), Node::Binary(BinaryOp::Product, ..))
    }

    /// `row` grounds a body that is a set.
    pub(super) fn gather(
        &mut self,
        node: Ref,
        binder: Binder,
        row: impl Fn(&mut Self) -> Grounded<Rc<Matrix>>,
    ) -> Grounded<Result<Matrix, TooLarge>> {
        let (row_arity, mut cells) = (self.logic.arity(binder.body), Vec::new());
        for &(atom, is_in) in &self.range(binder, if row_arity == 0 { binder.body } else { Ref::TRUE })?.cells {
            if row_arity == 0 {
                let holds = self.bound(node, binder, atom as u32, |grounder| grounder.formula(binder.body))?;
                cells.push((atom, self.circuit.and(is_in, holds)));
            } else {
                let row = self.bound(node, binder, atom as u32, &row)?;
                if cells.len() + row.cells.len() > cells.capacity() {
                    self.make_room(cells.len() + row.cells.len())?;
                }
                let head = atom << (row_arity * self.atom_bits);
                cells.extend(row.cells.iter().map(|&(tail, lit)| (head | tail, self.circuit.and(is_in, lit))));
            }
            if let Err(error) = Matrix::check_size(row_arity + 1, self.atom_bits, cells.len()) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(Matrix::new(row_arity + 1, self.atom_bits, cells)))
    }

    fn history(&mut self, node: Ref) -> Grounded<Matrix> {
        let set = self.set(node)?;
        let snapshots = self.snapshots.map_or(Vec::new(), |snapshots| self.atoms.sigs[snapshots].possible.clone());
        let mut cells = Vec::new();
        for (state, snapshot) in (0..).zip(snapshots) {
            let head = Tuple::from(snapshot) << (set.arity * self.atom_bits);
            let then = self.map_words(&set, |grounder, bit| grounder.circuit.at(bit, state))?;
            cells.extend(then.cells.iter().map(|&(tail, lit)| (head | tail, self.circuit.at(lit, state))));
        }
        Ok(Matrix::new(set.arity + 1, self.atom_bits, cells).determining(set.known_determined() << 1))
    }
}
