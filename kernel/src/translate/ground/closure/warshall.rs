//! The paths between all pairs of atoms.

use rustc_hash::FxHashSet;

use crate::circuit::{Circuit, Lit};
use crate::limits;
use crate::translate::ground::matrix::{Matrix, TooLarge, Tuple};

impl Matrix {
    /// Warshall's algorithm: each atom in turn may become the middle of a path.
    pub fn closure(&self, circuit: &mut Circuit, mut should_stop: impl FnMut() -> bool) -> Result<Matrix, TooLarge> {
        let rows = self.cells.chunk_by(|a, b| self.first_atom(a.0) == self.first_atom(b.0));
        let successors = |row: &[(Tuple, Lit)]| {
            Matrix::new(1, self.atom_bits, row.iter().map(|cell| (cell.0 & self.mask(1), cell.1)))
        };
        let mut rows: Vec<_> = rows.map(|row| (self.first_atom(row[0].0), successors(row))).collect();
        if self.lits().all(Lit::is_constant) {
            return self.constant_closure(&rows, should_stop);
        }
        let mut tuples = self.cells.len();
        // Going backwards keeps a chain in atom order quadratic.
        for middle in (0..rows.len()).rev() {
            let (via, onwards) = rows[middle].clone();
            for (source, reached) in &mut rows {
                let to_via = reached.get(via);
                if *source != via && to_via != Lit::FALSE {
                    let extend = |(target, direct, onward)| {
                        let detour = if target == via { Lit::FALSE } else { circuit.and(to_via, onward) };
                        (target, circuit.or(direct, detour))
                    };
                    let extended = reached.like(reached.pairs(&onwards).map(extend));
                    tuples += extended.cells.len() - reached.cells.len();
                    *reached = extended;
                }
            }
            if tuples > limits::TUPLES || circuit.len() > limits::GATES || should_stop() {
                return Err(TooLarge);
            }
        }
        let cells = rows.iter().flat_map(|(source, reached)| {
            reached.cells.iter().map(move |&(target, lit)| (source << self.atom_bits | target, lit))
        });
        Ok(self.like(cells))
    }

    /// A search from each atom, for a relation that is known outright.
    fn constant_closure(
        &self,
        rows: &[(Tuple, Matrix)],
        mut should_stop: impl FnMut() -> bool,
    ) -> Result<Matrix, TooLarge> {
        let mut cells = Vec::new();
        for &(source, _) in rows {
            let first = cells.len();
            let reached = self.reached_from([source]);
            cells.extend(reached.into_iter().map(|target| (source << self.atom_bits | target, Lit::TRUE)));
            cells[first..].sort_unstable();
            if cells.len() > limits::TUPLES || should_stop() {
                return Err(TooLarge);
            }
        }
        Ok(self.like(cells))
    }

    /// Where one tuple or more lead, if all the cells are true.
    pub(super) fn reached_from(&self, sources: impl IntoIterator<Item = Tuple>) -> FxHashSet<Tuple> {
        let (mut pending, mut reached) = (Vec::from_iter(sources), FxHashSet::default());
        while let Some(atom) = pending.pop() {
            let successors = self.row(atom).iter().map(|cell| cell.0 & self.mask(1));
            pending.extend(successors.filter(|&target| reached.insert(target)));
        }
        reached
    }
}
