//! Sparse relations over circuit literals. Their cost follows the tuples they may hold, not the universe.

use itertools::{EitherOrBoth, Itertools};

use crate::circuit::{Circuit, Lit, Lits};
use crate::limits;

/// A tuple's *elements*, which number its atoms and [words](super::words), packed with the first in the highest bits.
pub type Tuple = u128;

/// The bits of an element where there are words. Atoms alone take fewer.
pub const WORD_ELEMENT_BITS: u32 = limits::ATOMS.ilog2() + 1;

/// An element that stands for each integer in turn, as in the cells of `Int` and `univ`.
pub const EVERY_INTEGER: u32 = (1 << WORD_ELEMENT_BITS) - 1;

#[derive(Clone, Debug)]
pub struct Matrix {
    pub arity: u32,
    /// Bits per atom in a [`Tuple`].
    pub atom_bits: u32,
    /// Sorted by tuple. No literal is false.
    pub cells: Vec<(Tuple, Lit)>,
    /// Bit `i` says that, wherever the declarations hold, the other columns of a tuple determine column `i`.
    pub determined: u32,
}

/// A result would have more than [`limits::TUPLES`] tuples, or tuples too wide to pack.
pub struct TooLarge;

impl Matrix {
    pub fn new(arity: u32, atom_bits: u32, cells: impl IntoIterator<Item = (Tuple, Lit)>) -> Matrix {
        let cells = cells.into_iter().filter(|cell| cell.1 != Lit::FALSE).collect();
        Matrix { arity, atom_bits, cells, determined: 0 }
    }

    pub fn determining(self, determined: u32) -> Matrix {
        Matrix { determined, ..self }
    }

    pub(super) fn like(&self, cells: impl IntoIterator<Item = (Tuple, Lit)>) -> Matrix {
        Matrix::new(self.arity, self.atom_bits, cells)
    }

    pub fn check_size(arity: u32, atom_bits: u32, tuples: usize) -> Result<(), TooLarge> {
        if arity * atom_bits > Tuple::BITS || arity > u32::BITS || tuples > limits::TUPLES {
            Err(TooLarge)
        } else {
            Ok(())
        }
    }

    /// Whether it is known to hold at most one tuple.
    pub fn is_lone(&self) -> bool {
        self.has_one_tuple_at_most() || (self.arity == 1 && self.determined == 1)
    }

    fn has_one_tuple_at_most(&self) -> bool {
        self.cells.len() <= 1 && !self.has_every_integer()
    }

    pub fn has_every_integer(&self) -> bool {
        self.atom_bits == WORD_ELEMENT_BITS
            && self.cells.iter().any(|cell| self.elements(cell.0).contains(&EVERY_INTEGER))
    }

    pub fn lits(&self) -> impl Iterator<Item = Lit> + '_ {
        self.cells.iter().map(|cell| cell.1)
    }

    pub fn get(&self, tuple: Tuple) -> Lit {
        self.cells.binary_search_by_key(&tuple, |cell| cell.0).map_or(Lit::FALSE, |found| self.cells[found].1)
    }

    pub fn element(&self, tuple: Tuple, column: u32) -> u32 {
        (tuple >> ((self.arity - 1 - column) * self.atom_bits) & self.mask(1)) as u32
    }

    pub fn elements(&self, tuple: Tuple) -> impl Iterator<Item = u32> + '_ {
        (0..self.arity).map(move |column| self.element(tuple, column))
    }

    pub fn pack(&self, elements: impl IntoIterator<Item = u32>) -> Tuple {
        elements.into_iter().fold(0, |tuple, element| tuple << self.atom_bits | Tuple::from(element))
    }

    pub fn replaced(&self, tuple: Tuple, column: u32, element: u32) -> Tuple {
        let shift = (self.arity - 1 - column) * self.atom_bits;
        tuple & !(self.mask(1) << shift) | Tuple::from(element) << shift
    }

    /// The cells that have the first `columns` elements of `tuple`.
    pub fn sharing_prefix(&self, tuple: Tuple, columns: u32) -> &[(Tuple, Lit)] {
        let rest = self.mask(self.arity - columns);
        let later = &self.cells[self.cells.partition_point(|cell| cell.0 < tuple & !rest)..];
        &later[..later.partition_point(|cell| cell.0 <= tuple | rest)]
    }

    /// Selects the last `columns` atoms of a tuple.
    pub fn mask(&self, columns: u32) -> Tuple {
        !Tuple::MAX.unbounded_shl(columns * self.atom_bits)
    }

    pub(super) fn first_atom(&self, tuple: Tuple) -> Tuple {
        tuple >> ((self.arity - 1) * self.atom_bits)
    }

    /// The cells whose first atom is `atom`.
    pub(super) fn row(&self, atom: Tuple) -> &[(Tuple, Lit)] {
        let rest = &self.cells[self.cells.partition_point(|cell| self.first_atom(cell.0) < atom)..];
        &rest[..rest.partition_point(|cell| self.first_atom(cell.0) == atom)]
    }

    pub fn map(&self, mut map: impl FnMut(Tuple, Lit) -> Lit) -> Matrix {
        self.like(self.cells.iter().map(|&(tuple, lit)| (tuple, map(tuple, lit)))).determining(self.determined)
    }

    /// Each tuple of either matrix, with its literal in both.
    pub fn pairs<'a>(&'a self, other: &'a Matrix) -> impl Iterator<Item = (Tuple, Lit, Lit)> + 'a {
        self.cells.iter().merge_join_by(&other.cells, |a, b| a.0.cmp(&b.0)).map(|pair| match pair {
            EitherOrBoth::Both(a, b) => (a.0, a.1, b.1),
            EitherOrBoth::Left(a) => (a.0, a.1, Lit::FALSE),
            EitherOrBoth::Right(b) => (b.0, Lit::FALSE, b.1),
        })
    }

    pub fn zip(&self, other: &Matrix, mut combine: impl FnMut(Lit, Lit) -> Lit) -> Matrix {
        self.like(self.pairs(other).map(|(tuple, a, b)| (tuple, combine(a, b))))
    }

    pub fn transpose(&self) -> Matrix {
        let swap = |tuple: Tuple| (tuple & self.mask(1)) << self.atom_bits | tuple >> self.atom_bits;
        let cells = self.cells.iter().map(|&(tuple, lit)| (swap(tuple), lit)).sorted_unstable();
        self.like(cells).determining((self.determined & 1) << 1 | self.determined >> 1)
    }

    pub fn diagonal(&self) -> Matrix {
        let cells = self.cells.iter().map(|&(atom, lit)| (atom << self.atom_bits | atom, lit));
        Matrix::new(2, self.atom_bits, cells).determining(0b11)
    }

    pub fn product(&self, other: &Matrix, circuit: &mut Circuit) -> Result<Matrix, TooLarge> {
        let arity = self.arity + other.arity;
        Matrix::check_size(arity, self.atom_bits, self.cells.len().saturating_mul(other.cells.len()))?;
        let shift = other.arity * self.atom_bits;
        let pairs = self.cells.iter().cartesian_product(&other.cells);
        let cells = pairs.map(|(&(head, a), &(tail, b))| (head << shift | tail, circuit.and(a, b)));
        let determined = self.known_determined() | other.known_determined() << self.arity;
        Ok(Matrix::new(arity, self.atom_bits, cells).determining(determined))
    }

    pub fn known_determined(&self) -> u32 {
        if self.has_one_tuple_at_most() { u32::MAX >> (u32::BITS - self.arity) } else { self.determined }
    }

    pub fn restrict_domain(&self, set: &Matrix, circuit: &mut Circuit) -> Matrix {
        let cells = set.cells.iter().flat_map(|&(atom, kept)| self.row(atom).iter().map(move |&cell| (cell, kept)));
        self.like(cells.map(|((tuple, lit), kept)| (tuple, circuit.and(lit, kept)))).determining(self.determined)
    }

    pub fn overridden(&self, other: &Matrix, circuit: &mut Circuit) -> Matrix {
        let rows = other.cells.chunk_by(|a, b| other.first_atom(a.0) == other.first_atom(b.0));
        let domain = rows.map(|row| (other.first_atom(row[0].0), circuit.any(row.iter().map(|cell| cell.1))));
        let domain = Matrix::new(1, self.atom_bits, domain);
        let kept = self.map(|tuple, lit| circuit.and(lit, !domain.get(self.first_atom(tuple))));
        let columns_after_first = if self.arity > 1 { !1 } else { 0 };
        kept.zip(other, |a, b| circuit.or(a, b))
            .determining(self.determined & other.known_determined() & columns_after_first)
    }

    /// With `use_shapes`, a join through a function or from a single atom becomes a multiplexer.
    pub fn join(&self, other: &Matrix, circuit: &mut Circuit, use_shapes: bool) -> Result<Matrix, TooLarge> {
        let arity = self.arity + other.arity - 2;
        Matrix::check_size(arity, self.atom_bits, 0)?;
        // Whether the shared atom is determined by the rest of a tuple, on each side.
        let left_selects = self.known_determined() >> (self.arity - 1) == 1;
        let right_selects = other.known_determined() & 1 == 1;
        let (tail_bits, tail_mask) = ((other.arity - 1) * self.atom_bits, self.mask(other.arity - 1));
        let (mut cells, mut routes, mut choices) = (Vec::new(), Vec::new(), Vec::new());
        for group in self.cells.chunk_by(|a, b| a.0 >> self.atom_bits == b.0 >> self.atom_bits) {
            let head = (group[0].0 >> self.atom_bits).unbounded_shl(tail_bits);
            routes.clear();
            for &(tuple, a) in group {
                routes.extend(other.row(tuple & self.mask(1)).iter().map(|&(tuple, b)| (tuple & tail_mask, a, b)));
            }
            if group.len() > 1 {
                routes.sort_unstable();
            }
            for same_tail in routes.chunk_by(|a, b| a.0 == b.0) {
                let lit = if let [(_, a, b)] = *same_tail {
                    circuit.and(a, b)
                } else if use_shapes && (left_selects || right_selects) {
                    choices.clear();
                    choices.extend(same_tail.iter().map(|&(_, a, b)| if left_selects { (a, b) } else { (b, a) }));
                    circuit.select(&choices)
                } else {
                    let products: Lits = same_tail.iter().map(|&(_, a, b)| circuit.and(a, b)).collect();
                    circuit.any(products)
                };
                cells.extend((lit != Lit::FALSE).then_some((head | same_tail[0].0, lit)));
            }
            if cells.len() > limits::TUPLES || circuit.len() > limits::GATES {
                return Err(TooLarge);
            }
        }
        let from_right = if left_selects { (other.determined >> 1) << (self.arity - 1) } else { 0 };
        let from_left = if right_selects { self.determined & !(1 << (self.arity - 1)) } else { 0 };
        Ok(Matrix { arity, atom_bits: self.atom_bits, cells, determined: from_left | from_right })
    }
}
