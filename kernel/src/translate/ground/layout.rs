//! Which literals of a circuit say what of an instance.

use std::ops::Range;
use std::sync::Arc;

use alnico_ir::{Arena, FieldId, SigId, Universe, VarId};

use super::matrix::Matrix;
use crate::circuit::Lit;

/// Where the parts of an instance are in a circuit.
#[derive(Clone)]
pub struct Layout {
    pub universe: Arc<Universe>,
    pub sigs: Arena<SigId, Matrix>,
    /// A defined field has no cells.
    pub fields: Arena<FieldId, Matrix>,
    pub witnesses: Vec<WitnessCells>,
    /// Runs of atoms that any solution may permute.
    pub classes: Vec<Range<u32>>,
}

impl Layout {
    pub fn map(&mut self, mut map: impl FnMut(Lit) -> Lit) {
        let witnesses = self.witnesses.iter_mut().map(|witness| &mut witness.cells);
        for matrix in self.sigs.values_mut().chain(self.fields.values_mut()).chain(witnesses) {
            *matrix = matrix.map(|_, lit| map(lit));
        }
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
