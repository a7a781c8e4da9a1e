//! Integers of any size, each in the form that gives the solver the most to propagate.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use alnico_ir::ArithmeticOp;

use super::bits::{constant, resized, width_of};
use super::{Circuit, Lit};
use crate::limits;

/// An operation on numbers with at most this many pairs of values is tabulated.
const TABLE_UP_TO: usize = 400;
/// A count is compared in unary while its length times the threshold stays under this.
const UNARY_UP_TO: i128 = 40_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    /// Distinct values in ascending order, exactly one of whose literals is true.
    Cases(Vec<(i128, Lit)>),
    /// `base` plus the number of true literals.
    Tally { base: i128, lits: Vec<Lit> },
    /// Two's complement, known to lie between `low` and `high`.
    Bits { bits: Vec<Lit>, low: i128, high: i128 },
}

/// A number needs more than [`limits::NUMBER_BITS`] bits.
pub struct TooWide;

impl Number {
    pub fn constant(value: i128) -> Number {
        Number::Cases(vec![(value, Lit::TRUE)])
    }

    pub fn tally(base: i128, lits: impl IntoIterator<Item = Lit>) -> Number {
        let mut lits: Vec<_> = lits.into_iter().collect();
        let base = base + lits.iter().filter(|&&lit| lit == Lit::TRUE).count() as i128;
        lits.retain(|lit| !lit.is_constant());
        if lits.is_empty() { Number::constant(base) } else { Number::Tally { base, lits } }
    }

    pub fn range(&self) -> (i128, i128) {
        match self {
            Number::Cases(cases) => (cases[0].0, cases[cases.len() - 1].0),
            Number::Tally { base, lits } => (*base, base + lits.len() as i128),
            Number::Bits { low, high, .. } => (*low, *high),
        }
    }

    /// Any value that these bits of two's complement can have.
    pub fn of_bits(bits: Vec<Lit>) -> Number {
        let half = 1 << (bits.len() - 1);
        Number::Bits { bits, low: -half, high: half - 1 }
    }

    pub fn lits(&self) -> impl Iterator<Item = Lit> {
        let (cases, lits) = match self {
            Number::Cases(cases) => (&cases[..], &[][..]),
            Number::Tally { lits, .. } | Number::Bits { bits: lits, .. } => (&[][..], &lits[..]),
        };
        cases.iter().map(|case| case.1).chain(lits.iter().copied())
    }

    pub fn map(&self, mut map: impl FnMut(Lit) -> Lit) -> Number {
        match self {
            Number::Cases(cases) => Number::Cases(cases.iter().map(|&(value, lit)| (value, map(lit))).collect()),
            Number::Tally { base, lits } => {
                Number::Tally { base: *base, lits: lits.iter().map(|&lit| map(lit)).collect() }
            }
            Number::Bits { bits, low, high } => {
                Number::Bits { bits: bits.iter().map(|&bit| map(bit)).collect(), low: *low, high: *high }
            }
        }
    }

    /// Whether a literal for each of its values is cheap.
    pub fn has_few_cases(&self) -> bool {
        self.case_count().is_some_and(|count| count <= 65)
    }

    fn width(&self) -> u32 {
        let (low, high) = self.range();
        width_of(low, high)
    }

    /// How many cases the number has, if it is worth splitting into them.
    fn case_count(&self) -> Option<usize> {
        match self {
            Number::Cases(cases) => Some(cases.len()),
            Number::Tally { lits, .. } => (lits.len() <= 64).then_some(lits.len() + 1),
            Number::Bits { .. } => None,
        }
    }

    fn as_tally(&self) -> Option<(i128, Vec<Lit>)> {
        match self {
            Number::Tally { base, lits } => Some((*base, lits.clone())),
            Number::Cases(cases) => match cases[..] {
                [(value, _)] => Some((value, Vec::new())),
                [(low, _), (high, is_high)] if high == low + 1 => Some((low, vec![is_high])),
                _ => None,
            },
            Number::Bits { .. } => None,
        }
    }
}

fn wrapped(value: i128, width: u32) -> i128 {
    value << (i128::BITS - width) >> (i128::BITS - width)
}

/// For the operations that have a value at any width.
fn apply(op: ArithmeticOp, a: i128, b: i128) -> i128 {
    match op {
        ArithmeticOp::Add => a + b,
        ArithmeticOp::Subtract => a - b,
        ArithmeticOp::Multiply => a * b,
        ArithmeticOp::Divide => a.checked_div(b).unwrap_or(-a.signum()),
        ArithmeticOp::Remainder => a.checked_rem(b).unwrap_or(a),
        _ => unreachable!("shifts are not tabulated"),
    }
}

impl Circuit {
    /// The number with these values, under literals of which exactly one is true.
    pub fn cases(&mut self, cases: impl IntoIterator<Item = (i128, Lit)>) -> Number {
        let mut by_value: BTreeMap<i128, Vec<Lit>> = BTreeMap::new();
        for (value, lit) in cases.into_iter().filter(|case| case.1 != Lit::FALSE) {
            by_value.entry(value).or_default().push(lit);
        }
        match by_value.len() {
            // Without any case the declarations cannot hold, so the value does not matter.
            0 | 1 => Number::constant(by_value.into_keys().next().unwrap_or(0)),
            _ => Number::Cases(by_value.into_iter().map(|(value, lits)| (value, self.any(lits))).collect()),
        }
    }

    fn cases_of(&mut self, number: &Number) -> Vec<(i128, Lit)> {
        match number {
            Number::Cases(cases) => cases.clone(),
            Number::Tally { base, lits } => {
                let reaches = [vec![Lit::TRUE], self.thresholds(lits, lits.len()), vec![Lit::FALSE]].concat();
                (*base..).zip(reaches.windows(2)).map(|(value, pair)| (value, self.and(pair[0], !pair[1]))).collect()
            }
            Number::Bits { .. } => unreachable!("a bit vector has no case count"),
        }
    }

    fn bits_of(&mut self, number: &Number, width: u32) -> Vec<Lit> {
        match number {
            Number::Cases(cases) => (0..width)
                .map(|bit| {
                    let having =
                        |wanted| cases.iter().filter(move |case| case.0 >> bit & 1 == wanted).map(|case| case.1);
                    let (is_set, is_clear) = (self.any(having(1)), self.any(having(0)));
                    self.twin(!is_clear, is_set)
                })
                .collect(),
            Number::Tally { base, lits } => {
                let count = resized(&self.count_bits(lits), width);
                self.add_bits(&count, &constant(*base, width), Lit::FALSE)
            }
            Number::Bits { bits, .. } => resized(bits, width),
        }
    }

    fn count_bits(&mut self, lits: &[Lit]) -> Vec<Lit> {
        let Some((&carry, rest)) = lits.split_first() else { return vec![Lit::FALSE] };
        let width = width_of(0, lits.len() as i128);
        let (left, right) = rest.split_at(rest.len() / 2);
        let [left, right] = [left, right].map(|half| resized(&self.count_bits(half), width));
        let mut sum = self.add_bits(&left, &right, carry);
        sum[width as usize - 1] = Lit::FALSE;
        sum
    }

    /// Keeps the bits that the range needs.
    fn bounded(bits: &[Lit], low: i128, high: i128) -> Number {
        let mut bits = resized(bits, width_of(low, high));
        if low >= 0 || high < 0 {
            *bits.last_mut().expect("a number has a sign") = Lit::constant(high < 0);
        }
        Number::Bits { bits, low, high }
    }

    /// A number in `values` that is the same as `number` wherever that is in them, which it may be.
    pub fn narrowed(&mut self, number: &Number, values: Range<i128>) -> Number {
        let (low, high) = number.range();
        let (low, high) = (low.max(values.start), high.min(values.end - 1));
        let bits = self.bits_of(number, width_of(low, high));
        Self::bounded(&bits, low, high)
    }

    /// The number whose literal is true, where just one is.
    pub fn choose_among(&mut self, choices: &[(Rc<Number>, Lit)]) -> Number {
        let ranges = || choices.iter().map(|choice| choice.0.range());
        let (low, high) = ranges().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0, 0));
        let width = width_of(low, high);
        let words: Vec<_> = choices.iter().map(|(number, _)| self.bits_of(number, width)).collect();
        let bit = |bit: usize| {
            self.select(&choices.iter().zip(&words).map(|(choice, word)| (choice.1, word[bit])).collect::<Vec<_>>())
        };
        Self::bounded(&(0..width as usize).map(bit).collect::<Vec<_>>(), low, high)
    }

    /// Two's complement at `width`.
    pub fn wrap(&mut self, number: Number, width: u32) -> Number {
        if number.width() <= width {
            number
        } else if number.case_count().is_some() {
            let cases = self.cases_of(&number);
            self.cases(cases.into_iter().map(|(value, lit)| (wrapped(value, width), lit)))
        } else {
            Number::of_bits(self.bits_of(&number, width))
        }
    }

    /// Shifts work at `bitwidth`; every other result is exact.
    pub fn arithmetic(&mut self, op: ArithmeticOp, a: &Number, b: &Number, bitwidth: u32) -> Result<Number, TooWide> {
        use ArithmeticOp::*;
        let ((a_low, a_high), (b_low, b_high)) = (a.range(), b.range());
        let width = match op {
            Multiply => a.width() + b.width(),
            Add | Subtract | Divide | Remainder => a.width().max(b.width()) + 1,
            ShiftLeft | ShiftRight | ShiftRightUnsigned => {
                let [a, b] = [a, b].map(|operand| self.bits_of(operand, bitwidth.max(1)));
                return Ok(Number::of_bits(self.shift_bits(op, &a, &b)));
            }
        };
        if width > limits::NUMBER_BITS {
            return Err(TooWide);
        }
        if let (Add | Subtract, Some((a_base, a_lits)), Some((b_base, b_lits))) = (op, a.as_tally(), b.as_tally()) {
            let base = if op == Add { a_base + b_base } else { a_base - b_base - b_lits.len() as i128 };
            return Ok(Number::tally(
                base,
                a_lits.into_iter().chain(b_lits.iter().map(|lit| lit.negated_if(op == Subtract))),
            ));
        }
        if let (Some(m), Some(n)) = (a.case_count(), b.case_count())
            && (m * n <= TABLE_UP_TO || m == 1 || n == 1)
        {
            return Ok(self.tabulate(op, a, b));
        }
        let (x, y) = (self.bits_of(a, width), self.bits_of(b, width));
        let magnitude = a_low.abs().max(a_high.abs());
        Ok(match op {
            Add => Self::bounded(&self.add_bits(&x, &y, Lit::FALSE), a_low + b_low, a_high + b_high),
            Subtract => Self::bounded(&self.subtract_bits(&x, &y), a_low - b_high, a_high - b_low),
            Multiply => {
                let mut corners = [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
                corners.sort_unstable();
                Self::bounded(&self.multiply_bits(&x, &y), corners[0], corners[3])
            }
            Divide => Self::bounded(&self.divide_bits(&x, &y).0, -magnitude, magnitude),
            _ => Self::bounded(&self.divide_bits(&x, &y).1, a_low.min(0), a_high.max(0)),
        })
    }

    fn tabulate(&mut self, op: ArithmeticOp, a: &Number, b: &Number) -> Number {
        let (a, b) = (self.cases_of(a), self.cases_of(b));
        let mut choices: BTreeMap<i128, Vec<(Lit, Lit)>> = BTreeMap::new();
        for &(x, is_x) in &a {
            let Number::Cases(row) = self.cases(b.iter().map(|&(y, is_y)| (apply(op, x, y), is_y))) else { continue };
            for (result, given_x) in row {
                choices.entry(result).or_default().push((is_x, given_x));
            }
        }
        let cases: Vec<_> = choices.into_iter().map(|(result, choices)| (result, self.select(&choices))).collect();
        self.cases(cases)
    }

    /// A balanced sum, which keeps the partial sums narrow.
    pub fn sum(&mut self, terms: &[Number]) -> Result<Number, TooWide> {
        match terms {
            [] => Ok(Number::constant(0)),
            [only] => Ok(only.clone()),
            _ => {
                let (left, right) = terms.split_at(terms.len() / 2);
                let (left, right) = (self.sum(left)?, self.sum(right)?);
                self.arithmetic(ArithmeticOp::Add, &left, &right, 0)
            }
        }
    }

    pub fn choose_number(&mut self, condition: Lit, a: &Number, b: &Number) -> Number {
        if condition.is_constant() {
            return if condition == Lit::TRUE { a } else { b }.clone();
        }
        if let (Number::Tally { base: 0, lits }, (0, 0)) = (a, b.range()) {
            return Number::tally(0, lits.iter().map(|&lit| self.and(condition, lit)));
        }
        if a.case_count().is_some() && b.case_count().is_some() {
            let mut branches: BTreeMap<i128, [Lit; 2]> = BTreeMap::new();
            for (side, number) in [a, b].into_iter().enumerate() {
                for (value, lit) in self.cases_of(number) {
                    branches.entry(value).or_insert([Lit::FALSE; 2])[side] = lit;
                }
            }
            let cases: Vec<_> =
                branches.into_iter().map(|(value, [a, b])| (value, self.ite(condition, a, b))).collect();
            return self.cases(cases);
        }
        let (x, y) = self.aligned(a, b);
        Self::bounded(&self.choose_bits(condition, &x, &y), a.range().0.min(b.range().0), a.range().1.max(b.range().1))
    }

    fn aligned(&mut self, a: &Number, b: &Number) -> (Vec<Lit>, Vec<Lit>) {
        let width = a.width().max(b.width());
        (self.bits_of(a, width), self.bits_of(b, width))
    }

    /// `b - a` as some literals and how many of them must be true for it to be zero.
    fn difference(a: &Number, b: &Number) -> Option<(Vec<Lit>, i128)> {
        let ((a_base, a_lits), (b_base, mut lits)) = (a.as_tally()?, b.as_tally()?);
        lits.extend(a_lits.iter().map(|&lit| !lit));
        Some((lits, a_base + a_lits.len() as i128 - b_base))
    }

    /// The same where it is best counted in unary. Two short counts are better compared through their own counters, which
    /// other comparisons share.
    fn unary_difference(a: &Number, b: &Number) -> Option<(Vec<Lit>, i128)> {
        let is_short = |number: &Number| number.case_count().is_some_and(|cases| cases > 2);
        let (lits, zero) = Self::difference(a, b).filter(|_| !(is_short(a) && is_short(b)))?;
        let length = lits.len() as i128;
        (length * zero.min(length - zero) <= UNARY_UP_TO).then_some((lits, zero))
    }

    pub fn less(&mut self, a: &Number, b: &Number) -> Lit {
        if a.range().1 < b.range().0 || a.range().0 >= b.range().1 {
            return Lit::constant(a.range().1 < b.range().0);
        }
        if let Some((lits, zero)) = Self::unary_difference(a, b) {
            return self.at_least(&lits, zero + 1);
        }
        if a.case_count().is_none() || b.case_count().is_none() {
            let (x, y) = self.aligned(a, b);
            let is_less = self.less_bits(&x, &y);
            let Some((lits, zero)) = Self::difference(a, b) else { return is_less };
            return self.note_count(is_less, lits.into_iter(), zero + 1);
        }
        let (a, b) = (self.cases_of(a), self.cases_of(b));
        // Order literals: `above[i]` says that `b` has its `i`th value or a greater one.
        let mut above = vec![Lit::FALSE; b.len() + 1];
        for position in (1..b.len()).rev() {
            above[position] = self.or(b[position].1, above[position + 1]);
        }
        above[0] = Lit::TRUE;
        let choices: Vec<_> = a.iter().map(|&(x, is_x)| (is_x, above[b.partition_point(|&(y, _)| y <= x)])).collect();
        self.select(&choices)
    }

    pub fn same_number(&mut self, a: &Number, b: &Number) -> Lit {
        if a.range().1 < b.range().0 || b.range().1 < a.range().0 {
            return Lit::FALSE;
        }
        if let Some((lits, zero)) = Self::unary_difference(a, b) {
            let (reaches, exceeds) = (self.at_least(&lits, zero), self.at_least(&lits, zero + 1));
            return self.and(reaches, !exceeds);
        }
        if a.case_count().is_none() || b.case_count().is_none() {
            let (x, y) = self.aligned(a, b);
            return self.equal_bits(&x, &y);
        }
        let (a, b) = (self.cases_of(a), self.cases_of(b));
        let matching = |&(x, is_x): &(i128, Lit)| Some((is_x, b[b.binary_search_by_key(&x, |case| case.0).ok()?].1));
        self.select(&a.iter().filter_map(matching).collect::<Vec<_>>())
    }

    /// For each value in `values` that the number may have, where it does.
    pub fn values_among(&mut self, number: &Number, values: Range<i128>) -> Vec<(i128, Lit)> {
        if let Number::Cases(cases) = number {
            return cases.iter().copied().filter(|(value, _)| values.contains(value)).collect();
        }
        let (low, high) = number.range();
        let possible = low.max(values.start)..(high + 1).min(values.end);
        possible.map(|value| (value, self.same_number(number, &Number::constant(value)))).collect()
    }
}
