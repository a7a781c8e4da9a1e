//! Connectives, in Kleene's logic, and the atomic formulas.

use alnico_ir::{CompareOp, Quantifier, Term, TermId, TupleSet};
use itertools::Itertools;

use crate::{Env, Evaluated, Evaluator, Value};

/// A conjunction (`decisive` is false) or disjunction (it is true), which reads no further than it must.
pub(crate) fn connect(decisive: bool, operands: impl IntoIterator<Item = Evaluated<bool>>) -> Evaluated<bool> {
    let mut gap = None;
    for operand in operands {
        if operand == Ok(decisive) {
            return operand;
        }
        gap = gap.max(operand.err());
    }
    gap.map_or(Ok(!decisive), Err)
}

/// Whether `count` things make `no`, `some`, `one` or `lone` true.
pub(crate) fn admits(quantifier: Quantifier, count: usize) -> bool {
    match quantifier {
        Quantifier::All | Quantifier::No => count == 0,
        Quantifier::Some => count > 0,
        Quantifier::One => count == 1,
        Quantifier::Lone => count <= 1,
    }
}

impl Evaluator<'_> {
    pub(crate) fn truth(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<bool> {
        match self.eval(term, env, time)? {
            Value::Bool(truth) => Ok(truth),
            _ => unreachable!("an expression stands where a formula is needed"),
        }
    }

    pub(crate) fn compute_formula(&mut self, node: &Term, env: &Env, time: usize) -> Evaluated<bool> {
        match *node {
            Term::Not(operand) => Ok(!self.truth(operand, env, time)?),
            Term::And(ref operands) => connect(false, operands.iter().map(|&term| self.truth(term, env, time))),
            Term::Or(ref operands) => connect(true, operands.iter().map(|&term| self.truth(term, env, time))),
            Term::Implies(premise, conclusion) => {
                let sides = [(premise, false), (conclusion, true)].into_iter();
                connect(true, sides.map(|(side, wanted)| Ok(self.truth(side, env, time)? == wanted)))
            }
            Term::Iff(left, right) => Ok(self.truth(left, env, time)? == self.truth(right, env, time)?),
            Term::Compare(op, left, right) => self.compare(op, left, right, env, time),
            Term::Test(quantifier, operand) => Ok(admits(quantifier, self.set(operand, env, time)?.len())),
            Term::Conforms(operand, ref bound) => {
                let value = self.set(operand, env, time)?;
                self.extent(bound, env, time)?.admits(&value)
            }
            Term::Disjoint(ref operands) => {
                let sets: Vec<_> = operands.iter().map(|&term| self.set(term, env, time)).try_collect()?;
                Ok(sets.iter().tuple_combinations().all(|(a, b)| a.is_disjoint(b)))
            }
            Term::TotalOrder { set, first, next } => {
                let (set, first) = (self.set(set, env, time)?, self.set(first, env, time)?);
                Ok(is_chain(&set, &first, &*self.set(next, env, time)?))
            }
            Term::Quantified(quantifier, ref decls, body) => self.quantified(quantifier, decls, body, env, time),
            _ => unreachable!("not a logical operator"),
        }
    }

    fn compare(&mut self, op: CompareOp, left: TermId, right: TermId, env: &Env, time: usize) -> Evaluated<bool> {
        if op == CompareOp::In && self.is_worth_deferring(right) {
            let (left, right) = (self.set(left, env, time)?, self.region(right, env, time)?);
            return Ok(left.tuples().all(|tuple| right.contains(tuple)));
        }
        if let CompareOp::In | CompareOp::Equal = op {
            let (left, right) = (self.eval(left, env, time)?, self.eval(right, env, time)?);
            let built =
                |value| if let Value::Vast(region) = value { region.build().map(Value::Set) } else { Ok(value) };
            let (left, right) = (built(left)?, if op == CompareOp::In { right } else { built(right)? });
            return Ok(if op == CompareOp::In { self.is_in(&left, &right) } else { self.are_equal(&left, &right) });
        }
        let (left, right) = (self.number(left, env, time)?, self.number(right, env, time)?);
        Ok(match op {
            CompareOp::Less => left < right,
            CompareOp::LessEqual => left <= right,
            CompareOp::Greater => left > right,
            _ => left >= right,
        })
    }

    fn are_equal(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Set(left), Value::Set(right)) => left == right,
            _ => self.is_in(left, right) && self.is_in(right, left),
        }
    }

    fn is_in(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Set(left), Value::Set(right)) => left.is_subset(right),
            (Value::Set(set), Value::Vast(region)) => set.tuples().all(|tuple| region.contains(tuple)),
            (Value::Number(number), Value::Vast(region)) => {
                self.number_as_atom(*number).is_some_and(|atom| region.contains(&[atom]))
            }
            (Value::Number(number), Value::Set(set)) => {
                self.number_as_atom(*number).is_some_and(|atom| set.contains(&[atom]))
            }
            (Value::Set(set), Value::Number(number)) => {
                set.atoms().iter().all(|&atom| Some(atom) == self.number_as_atom(*number))
            }
            _ => left == right,
        }
    }
}

/// The meaning of [`Term::TotalOrder`].
fn is_chain(set: &TupleSet, first: &TupleSet, next: &TupleSet) -> bool {
    let (previous, closure) = (next.rotate(1), next.closure());
    let last = set.difference(&next.join(set));
    let is_linked = |atom: &[_]| {
        let has_one = |links: &TupleSet, exempt: &TupleSet| exempt.atoms() == atom || links.after(atom).len() == 1;
        has_one(&previous, first) && has_one(next, &last) && !closure.contains(&[atom[0], atom[0]])
    };
    next.join(first).is_empty() && set.is_subset(&first.union(&first.join(&closure))) && set.tuples().all(is_linked)
}
