//! Grounding of relational expressions.

use std::rc::Rc;

use alnico_ir::{BinaryOp, SigId};

use super::matrix::{Matrix, TooLarge, Tuple};
use super::{Cached, Grounded, Grounder};
use crate::circuit::Lit;
use crate::translate::logic::{Binder, Node, Ref};
use crate::{Levers, limits};

const LARGE_MATRIX: usize = 50_000;

/// For its cell, and for the gate and the cell that the next operation makes of it.
const BYTES_PER_TUPLE: u64 = 200;

/// A set that is only asked whether it holds some tuples, so a product need not be built.
pub(super) enum Region {
    Cells(Rc<Matrix>),
    /// The bits that the right side takes in a tuple, and the two sides.
    Product(u32, Box<Region>, Box<Region>),
}

impl Grounder<'_> {
    pub(super) fn set(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        match *self.logic.node(node) {
            Node::Relation(relation, ahead) => self.relation(relation, ahead),
            Node::Skolem(skolem) => self.skolem(skolem),
            Node::Var(level, _) => {
                let binding = self.bindings[level as usize];
                Ok(match (binding as usize).checked_sub(self.atoms.universe.len()) {
                    Some(skolem) => Rc::clone(&self.values[skolem]),
                    None => Rc::new(self.constant(1, [binding.into()]).determining(1)),
                })
            }
            _ => match self.cached(node, None, |grounder| grounder.compound_set(node).map(Cached::Set))? {
                Cached::Set(set) => Ok(set),
                _ => unreachable!("a node has one sort"),
            },
        }
    }

    /// For a set with no free variable, met at any depth.
    pub(super) fn closed_set(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        let outer_scope = std::mem::take(&mut self.in_scope);
        let set = self.set(node);
        self.in_scope = outer_scope;
        set
    }

    fn compound_set(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        let arity = self.logic.arity(node);
        let built = match *self.logic.node(node) {
            _ if Matrix::check_size(arity, self.atom_bits, 0).is_err() => Err(TooLarge),
            Node::Empty(_) => Ok(self.constant(arity, [])),
            Node::Str(index) => Ok(self.constant(1, [self.atoms.sigs[SigId::STRING].owned[index as usize].into()])),
            Node::IntNext => {
                let integers = self.atoms.sigs[SigId::INT].owned.len() as Tuple;
                Ok(self.constant(2, (1..integers).map(|atom| (atom - 1) << self.atom_bits | atom)).determining(0b11))
            }
            Node::Diagonal(set) => Ok(self.set(set)?.diagonal()),
            Node::Transpose(relation) => Ok(self.set(relation)?.transpose()),
            Node::Closure(relation) => self.set(relation)?.closure(&mut self.circuit, || self.control.check().is_err()),
            Node::Binary(op, left, right) => self.binary(op, left, right)?,
            Node::Gather(binder) => self.gather(node, binder)?,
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
        self.make_room(built.cells.len()).map(|()| Rc::new(built))
    }

    /// One operation on a large matrix outlasts the usual interval between checks.
    fn make_room(&self, tuples: usize) -> Grounded<()> {
        if (LARGE_MATRIX..=limits::TUPLES).contains(&tuples) {
            self.control.check_room(tuples as u64 * BYTES_PER_TUPLE)?;
        }
        Ok(())
    }

    fn binary(&mut self, op: BinaryOp, left: Ref, right: Ref) -> Grounded<Result<Matrix, TooLarge>> {
        if op == BinaryOp::Intersection || op == BinaryOp::Difference {
            let swap = op == BinaryOp::Intersection && self.is_product(left);
            let (left, right) = if swap { (right, left) } else { (left, right) };
            let (kept, filter) = (self.set(left)?, self.region(right)?);
            let mut result = kept.map(|tuple, lit| {
                let is_in = self.contains(&filter, tuple);
                self.circuit.and(lit, is_in.negated_if(op == BinaryOp::Difference))
            });
            if let (BinaryOp::Intersection, Region::Cells(other)) = (op, &filter) {
                result.determined |= other.determined;
            }
            return Ok(Ok(result));
        }
        if op == BinaryOp::Union {
            return self.union(left, right).map(Ok);
        }
        let (a, b) = (self.set(left)?, self.set(right)?);
        if op == BinaryOp::Product {
            self.make_room(a.cells.len().saturating_mul(b.cells.len()))?;
        }
        let circuit = &mut self.circuit;
        Ok(match op {
            BinaryOp::Override => Ok(a.overridden(&b, circuit)),
            BinaryOp::Join => a.join(&b, circuit, self.levers.has(Levers::SHAPES)),
            BinaryOp::Product => a.product(&b, circuit),
            BinaryOp::Domain => Ok(b.restrict_domain(&a, circuit)),
            _ => Ok(a.map(|tuple, lit| circuit.and(lit, b.get(tuple & a.mask(1))))),
        })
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
        cells.sort();
        let merge = |same: &[(Tuple, Lit)]| (same[0].0, self.circuit.any(same.iter().map(|cell| cell.1)));
        Ok(Matrix::new(self.logic.arity(left), self.atom_bits, cells.chunk_by(|a, b| a.0 == b.0).map(merge)))
    }

    fn is_product(&self, node: Ref) -> bool {
        matches!(self.logic.node(node), Node::Binary(BinaryOp::Product, ..))
    }

    pub(super) fn region(&mut self, node: Ref) -> Grounded<Region> {
        Ok(match *self.logic.node(node) {
            Node::Binary(BinaryOp::Product, left, right) => {
                let bits = self.logic.arity(right) * self.atom_bits;
                Region::Product(bits, self.region(left)?.into(), self.region(right)?.into())
            }
            _ => Region::Cells(self.set(node)?),
        })
    }

    pub(super) fn contains(&mut self, region: &Region, tuple: Tuple) -> Lit {
        match region {
            Region::Cells(cells) => cells.get(tuple),
            Region::Product(bits, left, right) => {
                let (head, tail) =
                    (self.contains(left, tuple >> bits), self.contains(right, tuple & ((1 << bits) - 1)));
                self.circuit.and(head, tail)
            }
        }
    }

    fn gather(&mut self, node: Ref, binder: Binder) -> Grounded<Result<Matrix, TooLarge>> {
        let (row_arity, mut cells) = (self.logic.arity(binder.body), Vec::new());
        for &(atom, is_in) in &self.set(binder.set)?.cells {
            if row_arity == 0 {
                let holds = self.bound(node, binder, atom as u32, |grounder| grounder.formula(binder.body))?;
                cells.push((atom, self.circuit.and(is_in, holds)));
            } else {
                let row = self.bound(node, binder, atom as u32, |grounder| grounder.set(binder.body))?;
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
        let snapshots = self.snapshots.map_or(&[][..], |snapshots| &self.atoms.sigs[snapshots].possible);
        let mut cells = Vec::new();
        for (state, &snapshot) in (0..).zip(snapshots) {
            let head = Tuple::from(snapshot) << (set.arity * self.atom_bits);
            cells.extend(set.cells.iter().map(|&(tail, lit)| (head | tail, self.circuit.at(lit, state))));
        }
        Ok(Matrix::new(set.arity + 1, self.atom_bits, cells).determining(set.known_determined() << 1))
    }
}
