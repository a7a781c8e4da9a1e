//! Numbers, as mathematical integers. The integer atoms are those between two bounds, which are left open.

use alnico_ir::{ArithmeticOp, IntMode};
use alnico_kernel::logic::{Binder, Node, Ref};

use super::columns::combinations;
use super::{Atom, Binding, Kind, Translated, Translator};
use crate::logic::{Formula, Operator, Part, Term, TermNode};

/// A count that is compared with a constant up to this needs no arithmetic.
const SMALL_COUNT: i64 = 4;
/// The same goes only for a set with at most this many kinds of tuple.
const FEW_KINDS: usize = 6;

impl Translator<'_> {
    pub(super) fn number(&mut self, node: Ref) -> Translated<Term> {
        match self.remembered((node, None), &[], |this| this.number_anew(node).map(Part::Term))? {
            Part::Term(term) => Ok(term),
            Part::Formula(_) => unreachable!("a node has one sort"),
        }
    }

    pub(super) fn is_integer_atom(&mut self, number: Term) -> Formula {
        if matches!(self.logic[number], TermNode::Number(value) if self.sizes.integers().contains(&value)) {
            return Formula::TRUE;
        }
        let minus_one = self.logic.number(-1);
        let least = self.logic.arithmetic(Operator::Subtract, minus_one, self.kinds.greatest);
        let bounds = [self.logic.at_most(least, number), self.logic.at_most(number, self.kinds.greatest)];
        self.logic.and(bounds)
    }

    pub(super) fn less(&mut self, left: Ref, right: Ref) -> Translated<Formula> {
        if let Some((set, bound)) = self.small_count(left, right) {
            return Ok(!self.at_least(bound, set, &[])?);
        }
        if let Some((set, bound)) = self.small_count(right, left) {
            return self.at_least(bound + 1, set, &[]);
        }
        let (left, right) = (self.number(left)?, self.number(right)?);
        Ok(self.logic.less(left, right))
    }

    pub(super) fn same_number(&mut self, left: Ref, right: Ref) -> Translated<Formula> {
        if let Some((set, count)) = self.small_count(left, right).or_else(|| self.small_count(right, left)) {
            let bounds = [self.at_least(count, set, &[])?, !self.at_least(count + 1, set, &[])?];
            return Ok(self.logic.and(bounds));
        }
        let (left, right) = (self.number(left)?, self.number(right)?);
        Ok(self.logic.equal(left, right))
    }

    /// The sum of `weight` over the tuples of a set.
    pub(super) fn total(
        &mut self,
        set: Ref,
        weight: &mut dyn FnMut(&mut Self, &[Atom]) -> Translated<Term>,
    ) -> Translated<Term> {
        let zero = self.logic.number(0);
        let mut total = zero;
        for kinds in combinations(&self.columns(set)) {
            let share = self.with_atoms(&kinds, |this, tuple, variables| {
                let (is_member, weight) = (this.member(set, tuple)?, weight(this, tuple)?);
                let weight = this.logic.conditional(is_member, weight, zero);
                let solves = |part| variables.iter().find_map(|&it| Some((it, this.logic.solved_for(it, part)?)));
                // Where an equation leaves one tuple, that is the whole sum.
                Translated::Ok(match this.logic.conjuncts(is_member).into_iter().find_map(solves) {
                    Some((solved, value)) => {
                        let others: Vec<_> = variables.iter().copied().filter(|&it| it != solved).collect();
                        let weight = this.logic.substitute_in_term(weight, &[(solved, value)]);
                        this.logic.sum(&others, weight)
                    }
                    None => this.logic.sum(variables, weight),
                })
            })?;
            total = self.logic.arithmetic(Operator::Add, total, share);
        }
        Ok(total)
    }

    fn wraps(&self) -> bool {
        self.semantics.ints == IntMode::Wrap && self.sizes.bitwidth > 0
    }

    /// The set and the constant, if one number is a count and the other a small constant.
    fn small_count(&mut self, count: Ref, constant: Ref) -> Option<(Ref, i64)> {
        let (&Node::Count(set), &Node::Constant(value @ 0..=SMALL_COUNT)) =
            (self.core.node(count), self.core.node(constant))
        else {
            return None;
        };
        (!self.wraps() && combinations(&self.columns(set)).nth(FEW_KINDS).is_none()).then_some((set, value))
    }

    fn number_anew(&mut self, node: Ref) -> Translated<Term> {
        let is_exact = match *self.core.node(node) {
            Node::Constant(value) => self.sizes.integers().contains(&value),
            Node::SumOf(set) => self.as_atom(set).is_some(),
            Node::If(..) => true,
            _ => false,
        };
        if self.wraps() && !is_exact {
            return Err(self.refusal(node, "arithmetic that wraps around"));
        }
        match *self.core.node(node) {
            Node::Constant(value) => Ok(self.logic.number(value)),
            Node::Count(set) => self.total(set, &mut |this, _| Ok(this.logic.number(1))),
            Node::SumOf(set) => self.total(set, &mut |this, atom| match atom[0] {
                Atom { kind: Kind::INTEGER, term: Some(number) } => Ok(number),
                _ => Ok(this.logic.number(0)),
            }),
            Node::Sum(Binder { level, set, body }) => {
                self.total(set, &mut |this, atom| this.bound(level, Binding::Atom(atom[0]), |this| this.number(body)))
            }
            Node::Arithmetic(op, left, right) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                self.arithmetic(op, left, right)
                    .ok_or_else(|| self.refusal(node, "a shift, which depends on the bit width"))
            }
            Node::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.formula(condition)?, self.number(then)?, self.number(otherwise)?);
                Ok(self.logic.conditional(condition, then, otherwise))
            }
            _ => unreachable!("no other node is a number"),
        }
    }

    fn arithmetic(&mut self, op: ArithmeticOp, left: Term, right: Term) -> Option<Term> {
        let operator = match op {
            ArithmeticOp::Add => Operator::Add,
            ArithmeticOp::Subtract => Operator::Subtract,
            ArithmeticOp::Multiply => Operator::Multiply,
            ArithmeticOp::Divide => Operator::Divide,
            ArithmeticOp::Remainder => {
                let quotient = self.logic.arithmetic(Operator::Divide, left, right);
                let multiple = self.logic.arithmetic(Operator::Multiply, right, quotient);
                return Some(self.logic.arithmetic(Operator::Subtract, left, multiple));
            }
            ArithmeticOp::ShiftLeft | ArithmeticOp::ShiftRight | ArithmeticOp::ShiftRightUnsigned => return None,
        };
        Some(self.logic.arithmetic(operator, left, right))
    }
}
