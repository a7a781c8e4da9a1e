//! Arithmetic, and the passage between numbers and atoms.

use alnico_ir::{ArithmeticOp, Atom, IntMode, Term, TermId, TupleSet};

use crate::{Env, Evaluated, Evaluator, Gap, Region, Value};

impl Evaluator<'_> {
    pub(crate) fn number(&mut self, term: TermId, env: &Env, time: usize) -> Evaluated<i128> {
        Ok(match self.eval(term, env, time)? {
            Value::Number(number) => number,
            set => self.wrapped(self.to_set(set)?.atoms().iter().filter_map(|&atom| self.atom_as_number(atom)).sum()),
        })
    }

    pub(crate) fn compute_number(&mut self, node: &Term, env: &Env, time: usize) -> Evaluated<i128> {
        match *node {
            Term::IntMin => Ok(self.sizes.integers().start.into()),
            Term::IntMax => Ok((self.sizes.integers().end - 1).into()),
            Term::Count(operand) => match self.eval(operand, env, time)? {
                Value::Vast(ref region) if let Region::Integers(atoms) = &**region => {
                    Ok((atoms.end - atoms.start).into())
                }
                set => Ok(self.to_set(set)?.len() as i128),
            },
            Term::SumOf(operand) => self.number(operand, env, time),
            Term::Sum(ref decls, body) => self.sum(decls, body, env, time),
            Term::Arithmetic(op, left, right) => {
                let (left, right) = (self.number(left, env, time)?, self.number(right, env, time)?);
                self.arithmetic(op, left, right)
            }
            _ => unreachable!("not a numeric operator"),
        }
    }

    /// Without integer atoms there is no width to wrap at.
    pub(crate) fn wrapped(&self, number: i128) -> i128 {
        match self.semantics.ints {
            IntMode::Wrap if self.sizes.bitwidth > 0 => self.at_bitwidth(number),
            _ => number,
        }
    }

    pub(crate) fn number_as_atom(&self, number: i128) -> Option<Atom> {
        let integers = self.sizes.integers();
        let number = i64::try_from(number).ok().filter(|number| integers.contains(number))?;
        Some(Atom((number - integers.start) as u64))
    }

    pub(crate) fn number_as_set(&self, number: i128) -> Evaluated<TupleSet> {
        match (self.number_as_atom(number), self.semantics.ints) {
            (Some(atom), _) => Ok(TupleSet::singleton(atom)),
            (None, IntMode::Wrap) => Ok(TupleSet::empty(1)),
            (None, IntMode::Exact) => Err(Gap::Undefined),
        }
    }

    fn atom_as_number(&self, atom: Atom) -> Option<i128> {
        self.trace.universe.integer(atom).map(i128::from)
    }

    fn arithmetic(&self, op: ArithmeticOp, left: i128, right: i128) -> Evaluated<i128> {
        let result = match (op, self.semantics.ints) {
            (ArithmeticOp::Divide | ArithmeticOp::Remainder, IntMode::Exact) if right == 0 => {
                return Err(Gap::Undefined);
            }
            (ArithmeticOp::Divide, _) if right == 0 => Some(-left.signum()),
            (ArithmeticOp::Remainder, _) if right == 0 => Some(left),
            (ArithmeticOp::Add, _) => left.checked_add(right),
            (ArithmeticOp::Subtract, _) => left.checked_sub(right),
            (ArithmeticOp::Multiply, _) => left.checked_mul(right),
            (ArithmeticOp::Divide, _) => left.checked_div(right),
            (ArithmeticOp::Remainder, _) => left.checked_rem(right),
            _ => Some(self.shift(op, left, right)),
        };
        result.ok_or(Gap::Unknown)
    }

    fn shift(&self, op: ArithmeticOp, number: i128, distance: i128) -> i128 {
        let width = self.sizes.bitwidth;
        let number = self.at_bitwidth(number);
        let distance = distance.rem_euclid(width.next_power_of_two().into());
        self.at_bitwidth(match op {
            ArithmeticOp::ShiftLeft => number << distance,
            ArithmeticOp::ShiftRight => number >> distance,
            _ => number.rem_euclid(1 << width) >> distance,
        })
    }

    /// Two's complement.
    fn at_bitwidth(&self, number: i128) -> i128 {
        let modulus = 1i128 << self.sizes.bitwidth;
        (number.rem_euclid(modulus) + modulus / 2) % modulus - modulus / 2
    }
}
