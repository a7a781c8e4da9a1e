//! Sets that are only asked whether they hold some tuples, so that products and all the integers need not be built.

use std::rc::Rc;

use alnico_ir::{BinaryOp, Relation, SigId, with_stack};

use super::matrix::{EVERY_INTEGER, Matrix, Tuple};
use super::{Grounded, Grounder};
use crate::circuit::{Lit, Lits};
use crate::translate::logic::{Binder, Node, Ref};

pub(super) enum Region {
    /// With the number of columns before the first that has a symbolic element.
    Cells(Rc<Matrix>, u32),
    /// The bits that the right side takes in a tuple, and the two sides.
    Product(u32, Box<Region>, Box<Region>),
    /// A union, intersection or difference.
    Combined(BinaryOp, Box<Region>, Box<Region>),
    Diagonal(Box<Region>),
    /// The integers above some member of the set, or else below.
    Beyond {
        set: Rc<Matrix>,
        is_above: bool,
    },
    /// A comprehension of one column.
    Filtered(Ref, Binder, Box<Region>),
}

impl Grounder<'_> {
    /// Whether the set may stand for more integers than it has words, so that it is better asked than built.
    pub(super) fn is_vast(&mut self, node: Ref) -> bool {
        if !self.words.are_used() {
            return false;
        }
        if let Some(&known) = self.vast.get(&node) {
            return known;
        }
        let node_itself = self.logic.node(node).clone();
        let mut vast = |part| with_stack(|| self.is_vast(part));
        let is_vast = match node_itself {
            Node::Relation(Relation::Sig(SigId::INT | SigId::UNIV), _) | Node::IntNext => true,
            Node::Diagonal(part) | Node::Transpose(part) | Node::Closure(part) => vast(part),
            Node::Binary(BinaryOp::Intersection, left, right) => vast(left) && vast(right),
            Node::Binary(BinaryOp::Difference | BinaryOp::Range, part, _) | Node::Binary(BinaryOp::Domain, _, part) => {
                vast(part)
            }
            Node::Binary(BinaryOp::Join, left, right) => {
                // A set only filters what it is joined to, and `next` only shifts it.
                let spreads = |grounder: &mut Self, side| {
                    grounder.logic.arity(side) > 1 && grounder.step_of(side).is_none() && grounder.is_vast(side)
                };
                spreads(self, left) || spreads(self, right) || self.is_vast(left) && self.is_vast(right)
            }
            Node::Binary(_, left, right) | Node::If(_, left, right) => vast(left) || vast(right),
            Node::Gather(binder) => vast(binder.set) || vast(binder.body),
            _ => false,
        };
        self.vast.insert(node, is_vast);
        is_vast
    }

    /// 1 for the successor relation on the integers, and -1 for its transpose.
    pub(super) fn step_of(&self, node: Ref) -> Option<i128> {
        match *self.logic.node(node) {
            Node::IntNext if self.words.are_used() => Some(1),
            Node::Transpose(relation) => self.step_of(relation).map(|step| -step),
            _ => None,
        }
    }

    pub(super) fn is_an_interval(&self, node: Ref) -> bool {
        matches!(*self.logic.node(node), Node::Binary(BinaryOp::Join, left, right) if self.as_beyond(left, right).is_some())
    }

    /// Reads a join of a set with the order of the integers as the set, and whether the result lies above it.
    fn as_beyond(&self, left: Ref, right: Ref) -> Option<(Ref, bool)> {
        let is_order = |node| matches!(*self.logic.node(node), Node::Closure(next) if self.step_of(next) == Some(1));
        let readings = [(left, right, true), (right, left, false)].into_iter();
        let mut readings = readings.filter(|&(set, order, _)| self.logic.arity(set) == 1 && is_order(order));
        readings.next().map(|(set, _, is_above)| (set, is_above))
    }

    pub(super) fn cells(&self, matrix: Rc<Matrix>) -> Region {
        let concrete_columns = self.words.concrete_columns(&matrix);
        Region::Cells(matrix, concrete_columns)
    }

    pub(super) fn region(&mut self, node: Ref) -> Grounded<Region> {
        let is_vast = self.is_vast(node);
        let part = |grounder: &mut Self, part| with_stack(|| grounder.region(part)).map(Box::new);
        Ok(match *self.logic.node(node) {
            Node::Binary(BinaryOp::Product, left, right) => {
                Region::Product(self.logic.arity(right) * self.atom_bits, part(self, left)?, part(self, right)?)
            }
            Node::Binary(op @ (BinaryOp::Union | BinaryOp::Intersection | BinaryOp::Difference), left, right)
                if is_vast =>
            {
                Region::Combined(op, part(self, left)?, part(self, right)?)
            }
            Node::Binary(BinaryOp::Join, left, right) if let Some((set, is_above)) = self.as_beyond(left, right) => {
                Region::Beyond { set: self.listed_set(set)?, is_above }
            }
            Node::Diagonal(set) if is_vast => Region::Diagonal(part(self, set)?),
            Node::Gather(binder) if is_vast && self.logic.arity(node) == 1 && !self.is_held_over_time(binder) => {
                Region::Filtered(node, binder, part(self, binder.set)?)
            }
            _ => self.set(node).map(|matrix| self.cells(matrix))?,
        })
    }

    /// The tuple may have [`EVERY_INTEGER`] only if the region [treats all integers alike](Grounder::is_uniform).
    pub(super) fn contains(&mut self, region: &Region, tuple: Tuple) -> Grounded<Lit> {
        Ok(match region {
            Region::Cells(matrix, _) if !self.words.are_used() => matrix.get(tuple),
            Region::Cells(matrix, concrete_columns) => {
                let columns = self.words.concrete_prefix(matrix, tuple).min(*concrete_columns);
                let mut ways = Lits::new();
                for &(other, is_in) in matrix.sharing_prefix(tuple, columns) {
                    let same = self.same_tuple(matrix, tuple, other);
                    ways.push(self.circuit.and(is_in, same));
                }
                self.circuit.any(ways)
            }
            Region::Product(bits, left, right) => {
                let (head, tail) =
                    (self.contains(left, tuple >> bits)?, self.contains(right, tuple & ((1 << bits) - 1))?);
                self.circuit.and(head, tail)
            }
            Region::Combined(op, left, right) => {
                let (left, right) = (self.contains(left, tuple)?, self.contains(right, tuple)?);
                match op {
                    BinaryOp::Union => self.circuit.or(left, right),
                    _ => self.circuit.and(left, right.negated_if(*op == BinaryOp::Difference)),
                }
            }
            Region::Diagonal(set) => {
                let (first, second) = (tuple >> self.atom_bits, tuple & ((1 << self.atom_bits) - 1));
                let (same, is_in) = (self.same_element(first as u32, second as u32), self.contains(set, first)?);
                self.circuit.and(same, is_in)
            }
            Region::Beyond { set, is_above } => {
                let mut ways = Lits::new();
                for &(member, is_in) in &set.cells {
                    let [low, high] = if *is_above { [member, tuple] } else { [tuple, member] };
                    if let (Some(low), Some(high)) = (self.words.number(low as u32), self.words.number(high as u32)) {
                        let is_beyond = self.circuit.less(low, high);
                        ways.push(self.circuit.and(is_in, is_beyond));
                    }
                }
                self.circuit.any(ways)
            }
            Region::Filtered(node, binder, range) => match self.contains(range, tuple)? {
                Lit::FALSE => Lit::FALSE,
                is_in => {
                    let holds = self.bound(*node, *binder, tuple as u32, |grounder| grounder.formula(binder.body))?;
                    self.circuit.and(is_in, holds)
                }
            },
        })
    }

    /// Whether swapping integers never takes a tuple into the region or out of it.
    fn is_uniform(&self, region: &Region) -> bool {
        match region {
            Region::Cells(matrix, _) => matrix
                .cells
                .iter()
                .flat_map(|cell| matrix.elements(cell.0))
                .all(|element| self.words.number(element).is_none()),
            Region::Product(_, left, right) | Region::Combined(_, left, right) => {
                self.is_uniform(left) && self.is_uniform(right)
            }
            Region::Diagonal(_) | Region::Beyond { .. } | Region::Filtered(..) => false,
        }
    }

    /// The cells of `set`, in a form that `region` can be asked about.
    pub(super) fn set_and_region(&mut self, set: Ref, region: Ref) -> Grounded<(Rc<Matrix>, Region)> {
        let (set, region) = (self.set(set)?, self.region(region)?);
        let needs_listing = set.has_every_integer() && !self.is_uniform(&region);
        Ok((if needs_listing { self.listed(set)? } else { set }, region))
    }

    /// Cells for all that a set may hold, without listing integers. Their literals mean nothing.
    pub(super) fn hull(&mut self, node: Ref) -> Grounded<Rc<Matrix>> {
        if !self.is_vast(node) {
            return self.set(node);
        }
        let hull = |grounder: &mut Self, part| with_stack(|| grounder.hull(part));
        Ok(match self.logic.node(node).clone() {
            Node::Binary(BinaryOp::Difference | BinaryOp::Intersection, left, _) => hull(self, left)?,
            Node::Binary(BinaryOp::Union, left, right) | Node::If(_, left, right) => {
                Rc::new(hull(self, left)?.zip(&*hull(self, right)?, |_, _| Lit::TRUE))
            }
            Node::Binary(BinaryOp::Product, left, right) => {
                let [left, right] = [hull(self, left)?, hull(self, right)?].map(|side| side.map(|_, _| Lit::TRUE));
                Rc::new(
                    left.product(&right, &mut self.circuit)
                        .map_err(|_| self.too_large("this expression", self.place))?,
                )
            }
            _ if self.is_an_interval(node) => Rc::new(self.constant(1, [EVERY_INTEGER.into()])),
            Node::Gather(binder) if self.logic.arity(node) == 1 => hull(self, binder.set)?,
            Node::Gather(binder) if !self.is_vast(binder.set) => {
                let row = |grounder: &mut Self| Ok(Rc::new(hull(grounder, binder.body)?.map(|_, _| Lit::TRUE)));
                let rows = self.gather(node, binder, row)?;
                Rc::new(rows.map_err(|_| self.too_large("this expression", self.place))?)
            }
            _ => self.set(node)?,
        })
    }
}
