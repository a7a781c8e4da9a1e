//! Three-valued formulas, and expressions that may be numbers or undefined, as pairs of two-valued nodes.

use std::ops::Not;

use alnico_ir::{CompareOp, IntMode};

use super::lower::Lowering;
use super::{Logic, Node, Ref, Waived};
use crate::Hazard;

/// A formula in Kleene's logic: true where `must` holds, false where `may` does not, and else undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Truth {
    pub must: Ref,
    pub may: Ref,
}

/// The value is `number` where `is_number` holds and `set` elsewhere. Only a conditional can be both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Expression {
    pub is_number: Ref,
    pub number: Ref,
    pub set: Ref,
    pub undefined: Ref,
}

/// A set or a number, and where it has no value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Partial {
    pub node: Ref,
    pub undefined: Ref,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Formula(Truth),
    Expression(Expression),
}

/// An operand of `=` or `in`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Number(Ref),
    Set(Ref),
}

impl Truth {
    pub fn definite(formula: Ref) -> Truth {
        Truth { must: formula, may: formula }
    }

    /// Applies a monotone operator.
    pub fn map(self, mut operator: impl FnMut(Ref) -> Ref) -> Truth {
        let must = operator(self.must);
        Truth { must, may: if self.may == self.must { must } else { operator(self.may) } }
    }

    /// Applies an operator that is monotone in both operands.
    pub fn zip(self, other: Truth, mut operator: impl FnMut(Ref, Ref) -> Ref) -> Truth {
        let must = operator(self.must, other.must);
        let is_definite = self.is_definite() && other.is_definite();
        Truth { must, may: if is_definite { must } else { operator(self.may, other.may) } }
    }

    pub fn is_definite(self) -> bool {
        self.must == self.may
    }
}

impl Not for Truth {
    type Output = Truth;

    fn not(self) -> Truth {
        Truth { must: !self.may, may: !self.must }
    }
}

impl Value {
    pub fn set(set: Ref, undefined: Ref) -> Value {
        Value::Expression(Expression { is_number: Ref::FALSE, number: Ref::TRUE, set, undefined })
    }

    pub fn number(number: Ref, undefined: Ref) -> Value {
        Value::Expression(Expression { is_number: Ref::TRUE, number, set: Ref::TRUE, undefined })
    }

    pub fn nodes(self) -> [Ref; 4] {
        match self {
            Value::Formula(Truth { must, may }) => [must, may, Ref::TRUE, Ref::TRUE],
            Value::Expression(value) => [value.is_number, value.number, value.set, value.undefined],
        }
    }

    pub fn primed(self, logic: &mut Logic) -> Value {
        let [a, b, c, d] = self.nodes().map(|node| logic.prime(node));
        match self {
            Value::Formula(_) => Value::Formula(Truth { must: a, may: b }),
            Value::Expression(_) => Value::Expression(Expression { is_number: a, number: b, set: c, undefined: d }),
        }
    }
}

impl Lowering<'_> {
    /// `formula`, except where one of its operands has no value.
    pub(super) fn unless_undefined(&mut self, formula: Truth, undefined: impl IntoIterator<Item = Ref>) -> Truth {
        match self.logic.or(undefined) {
            Ref::FALSE => formula,
            undefined if self.probe.is_some() => {
                // Without its waiver, either sign of the formula is what is definitely so.
                let waiver = self.logic.scalar(Node::Waiver(undefined, formula.must, Waived::Undefined));
                let [is_true, is_false] = [formula.may, !formula.must].map(|sign| {
                    let is_defined = self.logic.and([!undefined, sign]);
                    self.logic.or([waiver, is_defined])
                });
                Truth { must: !is_false, may: is_true }
            }
            undefined => {
                Truth { must: self.logic.and([!undefined, formula.must]), may: self.logic.or([undefined, formula.may]) }
            }
        }
    }

    /// What an instance must obey for `formula` to hold. A probe keeps the waivers, to decide on them later.
    pub(super) fn required(&self, formula: Truth) -> Ref {
        if self.probe.is_some() { formula.may } else { formula.must }
    }

    /// [`Lowering::required`] of a bound or other operand: that it have a value.
    pub(super) fn required_value(&mut self, undefined: Ref) -> Ref {
        let has_value = self.unless_undefined(Truth::definite(Ref::TRUE), [undefined]);
        self.required(has_value)
    }

    pub(super) fn where_undefined(&mut self, formula: Truth) -> Ref {
        if formula.is_definite() { Ref::FALSE } else { self.logic.and([formula.may, !formula.must]) }
    }

    pub(super) fn conjunction(&mut self, conjuncts: &[Truth]) -> Truth {
        let must = self.logic.and(conjuncts.iter().map(|conjunct| conjunct.must));
        if conjuncts.iter().all(|conjunct| conjunct.is_definite()) {
            return Truth::definite(must);
        }
        Truth { must, may: self.logic.and(conjuncts.iter().map(|conjunct| conjunct.may)) }
    }

    pub(super) fn as_set(&mut self, value: Expression) -> Partial {
        if value.is_number == Ref::FALSE {
            return Partial { node: value.set, undefined: value.undefined };
        }
        let atom = self.logic.intern(Node::Atom(value.number), 1);
        let fits = self.fits(value.number, false);
        let overflows = self.logic.and([value.is_number, !fits]);
        Partial {
            node: self.logic.conditional(value.is_number, atom, value.set),
            undefined: self.logic.or([value.undefined, overflows]),
        }
    }

    pub(super) fn as_number(&mut self, value: Expression) -> Partial {
        let mut node = value.number;
        if value.is_number != Ref::TRUE {
            let sum = self.logic.scalar(Node::SumOf(value.set));
            node = self.logic.conditional(value.is_number, value.number, sum);
        }
        Partial { node, undefined: value.undefined }
    }

    fn fits(&mut self, number: Ref, is_equation: bool) -> Ref {
        if self.always_fits(number) {
            return Ref::TRUE;
        }
        self.note_site(Hazard::Misfit, number, is_equation);
        self.logic.scalar(Node::Fits(number))
    }

    fn always_fits(&self, number: Ref) -> bool {
        self.semantics.ints == IntMode::Wrap
            || matches!(self.logic.node(number), Node::Constant(value) if self.sizes.integers().contains(value))
    }

    pub(super) fn conditional(&mut self, condition: Truth, then: Value, otherwise: Value) -> Value {
        let test = condition.must;
        let no_branch = self.where_undefined(condition);
        match (then, otherwise) {
            (Value::Expression(a), Value::Expression(b)) => {
                let mut merge = |x, x_is_used, y, y_is_used| match (x_is_used, y_is_used) {
                    (Ref::FALSE, _) => y,
                    (_, Ref::FALSE) => x,
                    _ => self.logic.conditional(test, x, y),
                };
                let number = merge(a.number, a.is_number, b.number, b.is_number);
                let set = merge(a.set, !a.is_number, b.set, !b.is_number);
                let is_number = match a.is_number == b.is_number {
                    true => a.is_number,
                    false => self.logic.branch(test, a.is_number, b.is_number),
                };
                let undefined = match a.undefined == b.undefined {
                    true => a.undefined,
                    false => self.logic.branch(test, a.undefined, b.undefined),
                };
                Value::Expression(Expression {
                    is_number,
                    number,
                    set,
                    undefined: self.logic.or([no_branch, undefined]),
                })
            }
            (Value::Formula(a), Value::Formula(b)) => {
                let taken = a.zip(b, |a, b| self.logic.branch(test, a, b));
                Value::Formula(self.unless_undefined(taken, [no_branch]))
            }
            _ => unreachable!("the branches of a conditional have one sort"),
        }
    }

    pub(super) fn compare(&mut self, op: CompareOp, left: Expression, right: Expression) -> Truth {
        let holds = match op {
            CompareOp::In | CompareOp::Equal => self.by_sort(left, |lowering, left| {
                lowering.by_sort(right, |lowering, right| lowering.equation(op, left, right))
            }),
            _ => {
                let (left, right) = (self.as_number(left).node, self.as_number(right).node);
                Truth::definite(match op {
                    CompareOp::Less => self.logic.scalar(Node::Less(left, right)),
                    CompareOp::Greater => self.logic.scalar(Node::Less(right, left)),
                    CompareOp::LessEqual => !self.logic.scalar(Node::Less(right, left)),
                    _ => !self.logic.scalar(Node::Less(left, right)),
                })
            }
        };
        self.unless_undefined(holds, [left.undefined, right.undefined])
    }

    /// Splits on whether `value` is a number.
    fn by_sort(&mut self, value: Expression, mut test: impl FnMut(&mut Self, Side) -> Truth) -> Truth {
        match value.is_number {
            Ref::TRUE => test(self, Side::Number(value.number)),
            Ref::FALSE => test(self, Side::Set(value.set)),
            is_number => {
                let (number, set) = (test(self, Side::Number(value.number)), test(self, Side::Set(value.set)));
                number.zip(set, |number, set| self.logic.branch(is_number, number, set))
            }
        }
    }

    /// `=` or `in`. A probe for misfits lets a set stand for a number that is no atom by holding the nearest one.
    fn equation(&mut self, op: CompareOp, left: Side, right: Side) -> Truth {
        let holds = self.compare_sides(op, left, right);
        let stored = |side| match side {
            Side::Set(set) => Ok(set),
            Side::Number(number) => match *self.logic.node(number) {
                Node::SumOf(set) => Ok(set),
                _ => Err(number),
            },
        };
        let (set, number) = match (stored(left), stored(right)) {
            (Ok(set), Err(number)) | (Err(number), Ok(set)) if !self.always_fits(number) => (set, number),
            _ => return Truth::definite(holds),
        };
        let integers = self.sizes.integers();
        if integers.is_empty() {
            return Truth::definite(holds);
        }
        if !self.probes(Hazard::Misfit) {
            self.note_site(Hazard::Misfit, number, true);
            return Truth::definite(holds);
        }
        let [least, zero, greatest] =
            [integers.start, 0, integers.end - 1].map(|value| self.logic.scalar(Node::Constant(value)));
        let is_negative = self.logic.scalar(Node::Less(number, zero));
        let nearest = Side::Number(self.logic.conditional(is_negative, least, greatest));
        let [left, right] =
            [left, right].map(|side| if side == Side::Number(number) { nearest } else { Side::Set(set) });
        let occurs = [!self.fits(number, true), self.compare_sides(op, left, right)];
        let occurs = self.logic.and(occurs);
        let waiver = self.logic.scalar(Node::Waiver(occurs, set, Waived::Equation));
        Truth { must: holds, may: self.logic.or([holds, waiver]) }
    }

    fn compare_sides(&mut self, op: CompareOp, left: Side, right: Side) -> Ref {
        let logic = &mut self.logic;
        if let (Side::Number(left), Side::Number(right)) = (left, right) {
            return logic.scalar(Node::SameNumber(left.min(right), left.max(right)));
        }
        let [a, b] = [left, right].map(|side| match side {
            Side::Number(number) => logic.intern(Node::Atom(number), 1),
            Side::Set(set) => set,
        });
        let holds = if op == CompareOp::In { logic.subset(a, b) } else { logic.equal(a, b) };
        // A number that is no atom is in no set, but the empty set is in it.
        let is_atom = match (left, op, right) {
            (Side::Number(_), ..) => logic.some(a),
            (_, CompareOp::Equal, Side::Number(_)) => logic.some(b),
            _ => Ref::TRUE,
        };
        logic.and([is_atom, holds])
    }
}
