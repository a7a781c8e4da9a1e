//! Grounding of numbers, and their passage to and from atoms.

use std::rc::Rc;

use alnico_ir::{Relation, SigId};

use super::matrix::{Matrix, Tuple};
use super::{Cached, Grounded, Grounder};
use crate::circuit::{Lit, Number, TooWide};
use crate::translate::logic::{Node, Ref};
use crate::{Hazard, Levers, Limit, limits};

impl Grounder<'_> {
    pub(super) fn number(&mut self, node: Ref) -> Grounded<Rc<Number>> {
        let ground = |grounder: &mut Self| {
            let mut number = grounder.exact_number(node)?.map_err(|TooWide| Limit::Size {
                message: format!("this number could need more than {} bits", limits::NUMBER_BITS),
                span: grounder.logic.facts(node).span,
            })?;
            grounder.note_number(node, &number);
            if let Some(width) = grounder.wrap_width {
                number = grounder.circuit.wrap(number, width);
            }
            Ok(Cached::Number(Rc::new(number)))
        };
        match self.cached(node, None, ground)? {
            Cached::Number(number) => Ok(number),
            _ => unreachable!("a node has one sort"),
        }
    }

    fn exact_number(&mut self, node: Ref) -> Grounded<Result<Number, TooWide>> {
        let zero = Number::constant(0);
        Ok(match *self.logic.node(node) {
            Node::Constant(value) => Ok(Number::constant(value.into())),
            Node::Count(set)
                if self.words.are_used()
                    && matches!(self.logic.node(set), Node::Relation(Relation::Sig(SigId::INT), _)) =>
            {
                Ok(Number::constant(1 << self.sizes.bitwidth))
            }
            Node::Count(set) => Ok(Number::tally(0, self.countable_set(set)?.lits())),
            Node::SumOf(set) => {
                let set = self.countable_set(set)?;
                self.sum_of(&set)
            }
            Node::Sum(binder) => {
                let mut terms = Vec::new();
                let range = self.range(binder, Ref::TRUE)?;
                for &(atom, is_in) in &self.distinct(range)?.cells {
                    let term = self.bound(node, binder, atom as u32, |grounder| grounder.number(binder.body))?;
                    terms.push(self.circuit.choose_number(is_in, &term, &zero));
                }
                self.circuit.sum(&terms)
            }
            Node::Arithmetic(op, left, right) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                self.circuit.arithmetic(op, &left, &right, self.sizes.bitwidth)
            }
            Node::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.formula(condition)?, self.number(then)?, self.number(otherwise)?);
                Ok(self.circuit.choose_number(condition, &then, &otherwise))
            }
            _ => unreachable!("not a number"),
        })
    }

    fn sum_of(&mut self, set: &Matrix) -> Result<Number, TooWide> {
        if !self.words.is_concrete(set) {
            let words =
                set.cells.iter().filter_map(|&(word, lit)| Some((Rc::clone(self.words.number(word as u32)?), lit)));
            let (words, zero) = (words.collect::<Vec<_>>(), Number::constant(0));
            let terms: Vec<_> =
                words.iter().map(|(number, lit)| self.circuit.choose_number(*lit, number, &zero)).collect();
            return self.circuit.sum(&terms);
        }
        let integers = self.integers();
        let value = |element: Tuple| match self.words.are_used() {
            true => self.words.constant(element as u32),
            false => Some(integers.start + element as i128).filter(|value| integers.contains(value)),
        };
        let values = set.cells.iter().filter_map(|&(element, lit)| Some((value(element)?, lit)));
        let values: Vec<_> = values.filter(|case| case.0 != 0).collect();
        if set.is_lone() && self.levers.has(Levers::SHAPES) {
            let is_zero = !self.circuit.any(values.iter().map(|case| case.1));
            return Ok(self.circuit.cases(values.into_iter().chain([(0, is_zero)])));
        }
        let terms: Vec<_> =
            values.into_iter().map(|(value, lit)| self.circuit.cases([(value, lit), (0, !lit)])).collect();
        self.circuit.sum(&terms)
    }

    pub(super) fn atom_of(&mut self, node: Ref) -> Grounded<Matrix> {
        let (number, integers) = (self.number(node)?, self.sizes.integers());
        self.note_atom(node, &number);
        if self.words.are_used() {
            return self.as_words(&number);
        }
        let values = self.circuit.values_among(&number, integers.start.into()..integers.end.into());
        let cells = values.into_iter().map(|(value, lit)| ((value - i128::from(integers.start)) as Tuple, lit));
        Ok(Matrix::new(1, self.atom_bits, cells).determining(1))
    }

    /// The set of a number, which is empty if that does not fit.
    pub(super) fn as_words(&mut self, number: &Number) -> Grounded<Matrix> {
        let mut cells = Vec::new();
        if number.has_few_cases() {
            for (value, lit) in self.circuit.values_among(number, self.integers()) {
                cells.push((self.word(Number::constant(value))?.into(), lit));
            }
        } else if let fits = self.number_fits(number)
            && fits != Lit::FALSE
        {
            let narrowed = self.circuit.narrowed(number, self.integers());
            cells.push((self.word(narrowed)?.into(), fits));
        }
        Ok(self.merged(1, cells).determining(1))
    }

    pub(super) fn fits(&mut self, node: Ref) -> Grounded<Lit> {
        let number = self.number(node)?;
        self.note_atom(node, &number);
        Ok(self.number_fits(&number))
    }

    fn number_fits(&mut self, number: &Number) -> Lit {
        let integers = self.integers();
        let [too_low, low_enough] =
            [integers.start, integers.end].map(|limit| self.circuit.less(number, &Number::constant(limit)));
        self.circuit.and(!too_low, low_enough)
    }

    pub(super) fn divides(&mut self, node: Ref) -> Grounded<Lit> {
        let number = self.number(node)?;
        let is_zero = self.circuit.same_number(&number, &Number::constant(0));
        self.note_hazard(Hazard::ZeroDivisor, node, is_zero != Lit::FALSE);
        Ok(!is_zero)
    }

    pub(super) fn same_number(&mut self, left: Ref, right: Ref) -> Grounded<Lit> {
        let (a, b) = (self.number(left)?, self.number(right)?);
        for (side, number, other) in [(left, &a, right), (right, &b, left)] {
            if matches!(self.logic.node(other), Node::SumOf(_)) {
                self.note_atom(side, number);
            }
        }
        Ok(self.circuit.same_number(&a, &b))
    }
}
