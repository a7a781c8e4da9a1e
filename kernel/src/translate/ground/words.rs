//! Integers as words.
//!
//! At a small bit width each integer is an atom with cells of its own. At a large one a tuple holds a *word* instead:
//! a [`Number`] of the circuit, so that a function's value costs its bits. Words are numbered after the atoms. Equal
//! numbers share a word, but different words may have one value, unless both are constants.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::matrix::{EVERY_INTEGER, Matrix, Tuple};
use crate::circuit::Number;

/// The last few numbers below [`EVERY_INTEGER`] name the bits of a word in a [`super::Layout`].
pub const FIRST_BIT: u32 = EVERY_INTEGER - 32;

pub(super) struct Words {
    /// Past every atom, if integers are atoms.
    first: u32,
    numbers: Vec<Rc<Number>>,
    ids: FxHashMap<Rc<Number>, u32>,
}

/// There is no number left for another word.
pub(super) struct TooMany;

impl Words {
    /// `first` is the number of atoms, if integers are to be words.
    pub fn new(first: Option<u32>) -> Words {
        Words { first: first.unwrap_or(u32::MAX), numbers: Vec::new(), ids: FxHashMap::default() }
    }

    pub fn are_used(&self) -> bool {
        self.first != u32::MAX
    }

    /// The number must fit the bit width wherever a cell with its word is true.
    pub fn word(&mut self, number: Number) -> Result<u32, TooMany> {
        let (low, high) = number.range();
        let number = if low == high { Number::constant(low) } else { number };
        if let Some(&known) = self.ids.get(&number) {
            return Ok(known);
        }
        let word = Some(self.first + self.numbers.len() as u32).filter(|&word| word < FIRST_BIT).ok_or(TooMany)?;
        let number = Rc::new(number);
        self.numbers.push(Rc::clone(&number));
        self.ids.insert(number, word);
        Ok(word)
    }

    /// Whether it is a word or [`EVERY_INTEGER`].
    pub fn is_integer(&self, element: u32) -> bool {
        element >= self.first
    }

    /// `None` for an atom or [`EVERY_INTEGER`].
    pub fn number(&self, element: u32) -> Option<&Rc<Number>> {
        self.numbers.get(element.checked_sub(self.first)? as usize)
    }

    pub fn constant(&self, element: u32) -> Option<i128> {
        self.number(element).map(|number| number.range()).and_then(|(low, high)| (low == high).then_some(low))
    }

    /// Whether it may stand for the same atom as a different element does.
    pub fn is_symbolic(&self, element: u32) -> bool {
        self.is_integer(element) && self.constant(element).is_none()
    }

    /// How many columns of a tuple come before its first symbolic element.
    pub fn concrete_prefix(&self, matrix: &Matrix, tuple: Tuple) -> u32 {
        matrix.elements(tuple).take_while(|&element| !self.is_symbolic(element)).count() as u32
    }

    /// How many columns come before the first with a symbolic element.
    pub fn concrete_columns(&self, matrix: &Matrix) -> u32 {
        let cells = if self.are_used() { &matrix.cells[..] } else { &[] };
        cells.iter().map(|cell| self.concrete_prefix(matrix, cell.0)).min().unwrap_or(matrix.arity)
    }

    pub fn is_concrete(&self, matrix: &Matrix) -> bool {
        self.concrete_columns(matrix) == matrix.arity
    }

    pub fn is_column_concrete(&self, matrix: &Matrix, column: u32) -> bool {
        !self.are_used() || matrix.cells.iter().all(|cell| !self.is_symbolic(matrix.element(cell.0, column)))
    }

    /// The value of each word that is a constant.
    pub fn constants(&self) -> impl Iterator<Item = (u32, i64)> {
        (0..self.numbers.len() as u32)
            .map(|index| self.first + index)
            .filter_map(|word| Some((word, self.constant(word)? as i64)))
    }
}
