//! Which literals of a circuit say what of an instance.

use std::ops::Range;
use std::sync::Arc;

use alnico_ir::{Arena, Atom, AtomKind, FieldId, SigId, State, TupleSet, Universe, VarId};

use super::given::Given;
use super::matrix::{EVERY_INTEGER, Matrix, Tuple};
use super::words::FIRST_BIT;
use crate::circuit::Lit;

/// Where the parts of an instance are in a circuit.
///
/// Every cell is an input, or a conjunction of them. A [word](super::words) of inputs has a cell with [`HAS_WORD`] in its
/// column, and one for each bit.
#[derive(Clone)]
pub struct Layout {
    pub universe: Arc<Universe>,
    pub sigs: Arena<SigId, Matrix>,
    /// A defined field has no cells.
    pub fields: Arena<FieldId, Matrix>,
    pub witnesses: Vec<WitnessCells>,
    /// Some frozen skolems that are no part of an instance. Symmetry is broken with them, so an instance may be found under
    /// as many renamings as they have values.
    pub choices: Vec<Matrix>,
    /// Runs of atoms that any solution may permute.
    pub classes: Vec<Range<u32>>,
    /// For a command with many `one` signatures.
    pub given: Option<Given>,
    pub integers: Range<i64>,
    /// The words that are constants, with their values. Sorted.
    pub constants: Arc<[(u32, i64)]>,
}

/// In a layout, the element that says a tuple's key has some word.
pub const HAS_WORD: u32 = EVERY_INTEGER;

impl Layout {
    pub fn map(&mut self, mut map: impl FnMut(Lit) -> Lit) {
        let witnesses = self.witnesses.iter_mut().map(|witness| &mut witness.cells);
        for matrix in self.sigs.values_mut().chain(self.fields.values_mut()).chain(witnesses).chain(&mut self.choices) {
            *matrix = matrix.map(|_, lit| map(lit));
        }
    }

    /// `None` for the parts of a word.
    pub fn atom(&self, element: u32) -> Option<Atom> {
        if (element as usize) < self.universe.len() {
            return Some(self.universe.at(element as usize));
        }
        let found = self.constants.binary_search_by_key(&element, |constant| constant.0).ok()?;
        Some(self.integer(self.constants[found].1))
    }

    fn integer(&self, value: i64) -> Atom {
        Atom(value.abs_diff(self.integers.start))
    }

    /// The elements for the bits of a word, least significant first.
    fn bits(&self) -> Range<u32> {
        FIRST_BIT..FIRST_BIT + self.integers.end.abs_diff(self.integers.start).max(1).ilog2()
    }

    /// The value of a relation whose cells have these values.
    pub fn value(&self, relation: &Matrix, is_true: impl Fn(Lit) -> bool) -> TupleSet {
        let word = |tuple, column| {
            let bits = self.bits().map(|bit| is_true(relation.get(relation.replaced(tuple, column, bit))));
            let unsigned = bits.rfold(0, |value, bit| value << 1 | i64::from(bit));
            self.integer(if unsigned < self.integers.end { unsigned } else { unsigned - 2 * self.integers.end })
        };
        let mut atoms = Vec::new();
        for &(tuple, _) in relation.cells.iter().filter(|cell| is_true(cell.1)) {
            if relation.elements(tuple).all(|element| !self.bits().contains(&element)) {
                let columns = relation.elements(tuple).zip(0..);
                atoms
                    .extend(columns.map(|(element, column)| self.atom(element).unwrap_or_else(|| word(tuple, column))));
            }
        }
        TupleSet::from_unsorted(relation.arity, atoms)
    }

    /// The state whose cells have these values.
    pub fn state(&self, is_true: impl Fn(Lit) -> bool) -> State {
        let mut sigs: Arena<SigId, _> = self.sigs.values().map(|relation| self.value(relation, &is_true)).collect();
        // The layout's `univ` has every atom that the scopes allow; a state's has those in use.
        sigs[SigId::UNIV] = sigs[SigId::UNIV].filter(|atom| match self.universe[atom[0]] {
            AtomKind::Object(sig) => sigs[sig].contains(atom),
            _ => true,
        });
        State { sigs, fields: self.fields.values().map(|relation| self.value(relation, &is_true)).collect() }
    }

    /// The sorted tuples of the cells that are true where a relation has this value. If it cannot have it, some of
    /// them are no cells.
    pub fn true_cells(&self, relation: &Matrix, value: &TupleSet) -> Vec<Tuple> {
        let element = |&atom: &Atom| match self.universe.position(atom) {
            Some(position) => position as u32,
            None => {
                self.constants.iter().find(|constant| self.integer(constant.1) == atom).map_or(FIRST_BIT - 1, |it| it.0)
            }
        };
        let mut cells = Vec::new();
        for atoms in value.tuples() {
            let tuple = relation.pack(atoms.iter().map(element));
            let is_word = |&column: &u32| {
                self.universe.position(atoms[column as usize]).is_none()
                    && relation.get(relation.replaced(tuple, column, HAS_WORD)) != Lit::FALSE
            };
            let Some(column) = (0..relation.arity).find(is_word) else {
                cells.push(tuple);
                continue;
            };
            let number = self.integers.start + atoms[column as usize].0 as i64;
            let set_bits = self.bits().filter(|bit| number >> (bit - FIRST_BIT) & 1 == 1);
            cells.extend(set_bits.chain([HAS_WORD]).map(|element| relation.replaced(tuple, column, element)));
        }
        cells.sort_unstable();
        cells
    }

    /// The cells of the skolems that are part of an instance.
    pub fn skolems(&self) -> impl Iterator<Item = &Matrix> {
        self.witnesses.iter().filter(|witness| witness.label.is_some()).map(|witness| &witness.cells)
    }

    /// The cells of the signatures after `univ`, which only repeats theirs, and then of the fields.
    pub fn relations(&self) -> impl Iterator<Item = &Matrix> {
        self.sigs.values().skip(1).chain(self.fields.values())
    }
}

#[derive(Clone)]
pub struct WitnessCells {
    pub var: VarId,
    pub label: Option<String>,
    pub cells: Matrix,
}
