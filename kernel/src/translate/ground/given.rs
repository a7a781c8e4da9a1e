//! Symmetry among the atoms of `one` signatures, such as colours or rooms that the data does not tell apart.
//!
//! A conjunct that only fixes cells says nothing that the matrices do not. So two atoms may trade places if that changes
//! neither which cells are open, nor any constant that the other conjuncts read.

use std::ops::Range;

use alnico_ir::{AtomKind, BinaryOp, FieldId, Multiplicity, Relation, SigId};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Grounder, Layout, Matrix};
use crate::circuit::Lit;
use crate::sat::symmetry::exchanged;
use crate::translate::logic::{Node, Ref};

/// With fewer, there is too little to gain.
const LEAST_ATOMS: usize = 3;

#[derive(Clone)]
pub struct Given {
    /// Sorted.
    atoms: Vec<u32>,
    /// What the conjuncts read. The signatures of one union count as one set.
    fields: Vec<FieldId>,
    unions: Vec<Vec<SigId>>,
}

impl Grounder<'_> {
    /// `formulas` must be all that do more than fix cells.
    pub(super) fn given(&self, formulas: Vec<Ref>) -> Option<Given> {
        let ones = self.model.sigs.iter().filter(|(_, sig)| sig.multiplicity == Multiplicity::One);
        let atoms =
            ones.filter_map(|(id, _)| self.atoms.sigs[id].owned.first().copied()).sorted().dedup().collect_vec();
        if atoms.len() < LEAST_ATOMS {
            return None;
        }
        let (mut pending, mut seen) = (formulas, FxHashSet::default());
        let mut given = Given { atoms, fields: Vec::new(), unions: Vec::new() };
        while let Some(node) = pending.pop().map(Ref::unsigned) {
            let (mut parts, mut in_union, mut sigs) = (vec![node], FxHashSet::default(), Vec::new());
            while let Some(part) = parts.pop() {
                match *self.logic.node(part) {
                    _ if part == node && !seen.insert(node) || !in_union.insert(part) => {}
                    Node::Binary(BinaryOp::Union, left, right) => parts.extend([left, right]),
                    Node::Relation(Relation::Sig(sig), _) => sigs.push(sig),
                    Node::Relation(Relation::Field(field), _) => given.fields.push(field),
                    ref other if part == node => pending.extend(other.children()),
                    _ => pending.push(part),
                }
            }
            given.unions.extend((!sigs.is_empty()).then_some(sigs));
        }
        Some(given)
    }
}

impl Layout {
    /// The runs of given atoms that can be renamed. Unlike a class, that makes another instance.
    pub fn given_classes(&self) -> Vec<Range<u32>> {
        let Some(given) = &self.given else { return Vec::new() };
        let top = |atom: u32| match self.universe[self.universe.at(atom as usize)] {
            AtomKind::Object(top) => Some(top),
            _ => None,
        };
        let neighbours = given.atoms.iter().tuple_windows().filter(|&(&a, &b)| a + 1 == b && top(a) == top(b));
        let mut firsts: FxHashSet<u32> = neighbours.map(|(&first, _)| first).collect();
        let is_open = |relation: &&Matrix| !relation.lits().all(Lit::is_constant);
        for relation in self.relations().chain(self.skolems()).chain(&self.choices).filter(is_open) {
            keep_symmetries_of(relation, &mut firsts);
        }
        for &field in given.fields.iter().unique() {
            keep_symmetries_of(&self.fields[field], &mut firsts);
        }
        for sigs in &given.unions {
            let members = sigs.iter().flat_map(|&sig| &self.sigs[sig].cells).filter(|cell| cell.1 == Lit::TRUE);
            keep_symmetries_of(&self.sigs[sigs[0]].like(members.copied().sorted().dedup()), &mut firsts);
        }
        let firsts = firsts.into_iter().sorted().collect_vec();
        firsts.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 2).collect()
    }
}

/// Drops each atom whose swap with the next would change which cells are true, and which open.
fn keep_symmetries_of(relation: &Matrix, firsts: &mut FxHashSet<u32>) {
    for &(tuple, cell) in &relation.cells {
        for first in relation.elements(tuple).flat_map(|atom| [atom.wrapping_sub(1), atom]) {
            if firsts.contains(&first) {
                let image = relation.get(relation.pack(relation.elements(tuple).map(|atom| exchanged(first, atom))));
                if image != cell && (image.is_constant() || cell.is_constant()) {
                    firsts.remove(&first);
                }
            }
        }
    }
}
