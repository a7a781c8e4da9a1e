//! The relational operators on matrices with [words](super::words), where equal tuples need not look alike.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::matrix::{EVERY_INTEGER, Matrix, Tuple};
use super::words::TooMany;
use super::{Grounded, Grounder};
use crate::circuit::{Lit, Lits, Number};
use crate::{Limit, limits};

/// A listed integer mostly gets a copy of some arithmetic, which takes this much work.
const WORK_PER_INTEGER: usize = 100;

impl Grounder<'_> {
    pub(super) fn word(&mut self, number: Number) -> Grounded<u32> {
        self.words.word(number).map_err(|TooMany| self.too_many_integers())
    }

    fn too_many_integers(&self) -> crate::Failure {
        let message = format!(
            "this would list over {} integers; at `{} Int` they can be the values of functions, witnesses and the \
             operands of arithmetic, but not the members of an open set or the range of `all`",
            limits::ATOMS,
            self.sizes.bitwidth
        );
        Limit::Size { message, span: self.place }.into()
    }

    pub(super) fn integers(&self) -> Range<i128> {
        let integers = self.sizes.integers();
        integers.start.into()..integers.end.into()
    }

    /// The constant words for these integers.
    pub(super) fn list(&mut self, integers: Range<i128>) -> Grounded<Vec<u32>> {
        let count = (integers.end - integers.start).max(0) as u64;
        if count > limits::ATOMS {
            return Err(self.too_many_integers());
        }
        self.control.spend(count as usize * WORK_PER_INTEGER)?;
        integers.map(|value| self.word(Number::constant(value))).collect()
    }

    /// Whether two elements stand for the same atom.
    pub(super) fn same_element(&mut self, a: u32, b: u32) -> Lit {
        match (self.words.number(a), self.words.number(b)) {
            _ if a == b => Lit::TRUE,
            (Some(a), Some(b)) => self.circuit.same_number(a, b),
            _ => Lit::constant(self.words.is_integer(a) && self.words.is_integer(b)),
        }
    }

    pub(super) fn same_tuple(&mut self, like: &Matrix, a: Tuple, b: Tuple) -> Lit {
        let pairs = || like.elements(a).zip(like.elements(b));
        if pairs().any(|(a, b)| a != b && !self.words.is_symbolic(a) && !self.words.is_symbolic(b)) {
            return Lit::FALSE;
        }
        let columns: Lits = pairs().map(|(a, b)| self.same_element(a, b)).collect();
        self.circuit.all(columns)
    }

    /// Sorts the cells, and joins those with the same tuple.
    pub(super) fn merged(&mut self, arity: u32, mut cells: Vec<(Tuple, Lit)>) -> Matrix {
        cells.sort();
        let merge = |same: &[(Tuple, Lit)]| (same[0].0, self.circuit.any(same.iter().map(|cell| cell.1)));
        Matrix::new(arity, self.atom_bits, cells.chunk_by(|a, b| a.0 == b.0).map(merge))
    }

    /// Replaces the elements that `images` has alternatives for, each with its condition.
    fn expand(
        &mut self,
        matrix: &Matrix,
        columns: impl IntoIterator<Item = u32>,
        mut images: impl FnMut(&mut Self, u32) -> Grounded<Option<Vec<(u32, Lit)>>>,
    ) -> Grounded<Matrix> {
        let mut cells = matrix.cells.clone();
        for column in columns {
            for (tuple, lit) in std::mem::take(&mut cells) {
                let element = matrix.element(tuple, column);
                for (image, condition) in images(self, element)?.unwrap_or_else(|| vec![(element, Lit::TRUE)]) {
                    cells.push((matrix.replaced(tuple, column, image), self.circuit.and(lit, condition)));
                }
                if cells.len() > limits::TUPLES {
                    return Err(self.too_many_integers());
                }
            }
        }
        Ok(self.merged(matrix.arity, cells))
    }

    /// The same relation, with each integer in place of [`EVERY_INTEGER`] in these columns.
    pub(super) fn listed_in(&mut self, matrix: &Matrix, columns: impl IntoIterator<Item = u32>) -> Grounded<Matrix> {
        let mut all = None;
        self.expand(matrix, columns, |grounder, element| {
            if element == EVERY_INTEGER && all.is_none() {
                all = Some(grounder.list(grounder.integers())?.into_iter().map(|word| (word, Lit::TRUE)).collect_vec());
            }
            Ok((element == EVERY_INTEGER).then(|| all.clone()).flatten())
        })
    }

    /// The same relation without [`EVERY_INTEGER`].
    pub(super) fn listed(&mut self, matrix: Rc<Matrix>) -> Grounded<Rc<Matrix>> {
        if !self.words.are_used() || !matrix.has_every_integer() {
            return Ok(matrix);
        }
        self.listed_in(&matrix, 0..matrix.arity).map(Rc::new)
    }

    /// The same relation over constants alone.
    pub(super) fn concrete(&mut self, matrix: Rc<Matrix>) -> Grounded<Rc<Matrix>> {
        if self.words.is_concrete(&matrix) {
            return Ok(matrix);
        }
        let matrix = self.listed(matrix)?;
        let values = |grounder: &mut Self, element| {
            let Some(number) = grounder.words.number(element).cloned() else { return Ok(None) };
            let ((low, high), integers) = (number.range(), grounder.integers());
            let words = grounder.list(low.max(integers.start)..integers.end.min(high + 1))?;
            Ok(Some(words.into_iter().map(|word| (word, grounder.same_element(word, element))).collect()))
        };
        self.expand(&matrix, 0..matrix.arity, values).map(Rc::new)
    }

    /// The same relation, in which no two true cells stand for one tuple.
    pub(super) fn distinct(&mut self, matrix: Rc<Matrix>) -> Grounded<Rc<Matrix>> {
        if self.words.is_concrete(&matrix) || matrix.is_lone() {
            return Ok(matrix);
        }
        let matrix = self.listed(matrix)?;
        let (concrete, symbolic): (Vec<_>, Vec<_>) =
            matrix.cells.iter().copied().partition(|cell| self.words.concrete_prefix(&matrix, cell.0) == matrix.arity);
        let mut cells = concrete.clone();
        for (position, &(tuple, lit)) in symbolic.iter().enumerate() {
            let mut is_first = Lits::from_elem(lit, 1);
            for &(other, is_in) in concrete.iter().chain(&symbolic[..position]) {
                let same = self.same_tuple(&matrix, tuple, other);
                is_first.push(!self.circuit.and(is_in, same));
            }
            cells.push((tuple, self.circuit.all(is_first)));
            self.check_limits(self.place)?;
        }
        Ok(Rc::new(self.merged(matrix.arity, cells)))
    }

    /// A set of at most one atom, with one word for all the integers that it may be.
    pub(super) fn with_one_word(&mut self, set: Matrix) -> Grounded<Matrix> {
        let (integers, mut cells): (Vec<_>, Vec<_>) =
            set.cells.iter().copied().partition(|cell| self.words.is_integer(cell.0 as u32));
        if set.arity != 1 || !set.is_lone() || integers.len() < 2 || self.words.is_concrete(&set) {
            return Ok(set);
        }
        let choices =
            integers.iter().filter_map(|&(word, lit)| Some((Rc::clone(self.words.number(word as u32)?), lit)));
        let number = self.circuit.choose_among(&choices.collect_vec());
        cells.push((self.word(number)?.into(), self.circuit.any(integers.iter().map(|cell| cell.1))));
        Ok(self.merged(1, cells).determining(1))
    }

    /// The same cells with other bits in their words.
    pub(super) fn map_words(
        &mut self,
        matrix: &Matrix,
        mut map: impl FnMut(&mut Self, Lit) -> Lit,
    ) -> Grounded<Matrix> {
        if self.words.is_concrete(matrix) {
            return Ok(matrix.clone());
        }
        let mapped = self.expand(matrix, 0..matrix.arity, |grounder, element| {
            let Some(number) = grounder.words.number(element).cloned() else { return Ok(None) };
            let number = number.map(|lit| map(grounder, lit));
            Ok(Some(vec![(grounder.word(number)?, Lit::TRUE)]))
        })?;
        Ok(mapped.determining(matrix.determined))
    }

    /// Adds `step` to the integers of one column, and drops the tuples that then have none.
    pub(super) fn shifted(&mut self, matrix: &Matrix, column: u32, step: i128) -> Grounded<Matrix> {
        let listed = self.listed_in(matrix, [column])?;
        let shifted = self.expand(&listed, [column], |grounder, element| {
            let Some(number) = grounder.words.number(element).cloned() else { return Ok(Some(Vec::new())) };
            let sum = grounder.circuit.sum(&[Number::clone(&number), Number::constant(step)]);
            let atom = grounder.as_words(&sum.ok().expect("an integer has few bits"))?;
            Ok(Some(atom.cells.iter().map(|&(word, lit)| (word as u32, lit)).collect()))
        })?;
        let is_lone = matrix.arity == 1 && matrix.is_lone();
        Ok(shifted.determining(is_lone.into()))
    }

    /// A join in which the columns that meet have symbolic elements.
    pub(super) fn symbolic_join(&mut self, left: &Matrix, right: &Matrix) -> Grounded<Matrix> {
        let (tail_bits, tail_mask) = ((right.arity - 1) * self.atom_bits, right.mask(right.arity - 1));
        let rows = right.cells.chunk_by(|a, b| right.first_atom(a.0) == right.first_atom(b.0));
        let rows = rows.map(|row| (right.first_atom(row[0].0) as u32, row)).filter(|row| self.words.is_integer(row.0));
        let (symbolic_rows, integer_rows): (Vec<_>, Vec<_>) = rows.partition(|row| self.words.is_symbolic(row.0));
        let mut cells = Vec::new();
        for &(tuple, lit) in &left.cells {
            let (head, link) =
                ((tuple >> self.atom_bits).unbounded_shl(tail_bits), left.element(tuple, left.arity - 1));
            let own_row = [(link, right.row(link.into()))];
            let concrete_rows = if self.words.is_symbolic(link) { &integer_rows[..] } else { &own_row };
            let symbolic_rows = if self.words.is_integer(link) { &symbolic_rows[..] } else { &[] };
            for &(first, row) in concrete_rows.iter().chain(symbolic_rows) {
                let meets = self.same_element(link, first);
                let route = self.circuit.and(lit, meets);
                cells.extend(
                    row.iter().map(|&(other, is_in)| (head | other & tail_mask, self.circuit.and(route, is_in))),
                );
            }
            if cells.len() > limits::TUPLES {
                return Err(self.too_large("this expression", self.place));
            }
        }
        Ok(self.merged(left.arity + right.arity - 2, cells))
    }
}
