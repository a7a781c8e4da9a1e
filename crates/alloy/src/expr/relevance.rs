//! The part of an operand's type that can matter, given the part of its parent's that can.

use alnico_ir::{BinaryOp, SigId, UnaryOp};
use itertools::iproduct;

use crate::types::{Hierarchy, Product, Ty, combined_arity};

impl Hierarchy {
    pub(super) fn relevant_operands(&self, op: BinaryOp, left: &Ty, right: &Ty, parent: &Ty) -> (Ty, Ty) {
        let (for_left, for_right) = match op {
            BinaryOp::Union | BinaryOp::Override | BinaryOp::Intersection => {
                (self.intersect(left, parent), self.intersect(right, parent))
            }
            BinaryOp::Difference => (parent.clone(), self.intersect(right, parent)),
            _ => self.relevant_factors(op, left, right, parent),
        };
        let or_all = |part: Ty, all: &Ty| if part.is_relation() { part } else { all.without_formula() };
        (or_all(for_left, left), or_all(for_right, right))
    }

    pub(super) fn relevant_operand(&self, op: UnaryOp, operand: &Ty, parent: &Ty) -> Ty {
        let part = match op {
            UnaryOp::Transpose => self.intersect(operand, &parent.transposed()),
            _ => {
                // The edges on some path from a start that matters to an end that matters.
                let paths = self.closure(operand);
                let reaches = |from: SigId, to: SigId| {
                    self.meet(from, to).is_some() || self.overlap(&paths, &Ty::of(&[from, to]))
                };
                let ends = parent.of_arity(2);
                operand
                    .of_arity(2)
                    .filter(|edge| ends.tuples().any(|ends| reaches(ends[0], edge[0]) && reaches(edge[1], ends[1])))
            }
        };
        if part.is_relation() { part } else { operand.of_arity(2) }
    }

    /// For a join, arrow or restriction. Where nothing can matter it falls back on what at least fits.
    fn relevant_factors(&self, op: BinaryOp, left: &Ty, right: &Ty, parent: &Ty) -> (Ty, Ty) {
        let fits = |(a, b): &(&Product, &Product)| {
            combined_arity(op, a.len(), b.len()).is_some_and(|arity| parent.has_arity(arity))
        };
        let pairs = iproduct!(left.products(), right.products()).filter(fits);
        let combined = pairs.clone().filter_map(|(a, b)| Some((a, b, self.combine(op, a, b)?)));
        let mut parts: Vec<(Product, Product)> = Vec::new();
        for (a, b, whole) in combined.clone() {
            for mut columns in parent.tuples().filter_map(|wanted| self.meet_products(&whole, wanted)) {
                if op == BinaryOp::Join {
                    columns.insert_many(a.len() - 1, self.meet(a[a.len() - 1], b[0]));
                }
                parts.push((columns[..a.len()].into(), columns[columns.len() - b.len()..].into()));
            }
        }
        if parts.is_empty() && op == BinaryOp::Join {
            parts.extend(combined.map(|(a, b, _)| (a.clone(), b.clone())));
        }
        if parts.is_empty() {
            parts.extend(pairs.map(|(a, b)| (a.clone(), b.clone())));
        }
        (self.collect(parts.iter().map(|(a, _)| a.clone())), self.collect(parts.into_iter().map(|(_, b)| b)))
    }
}
