//! The relational operators on concrete values.

use std::cmp::Ordering;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashSet;

use crate::{Atom, TupleSet};

impl TupleSet {
    pub fn empty(arity: u32) -> TupleSet {
        TupleSet::from_sorted(arity, Vec::new())
    }

    pub fn singleton(atom: Atom) -> TupleSet {
        TupleSet::from_sorted(1, vec![atom])
    }

    /// Takes the tuples one after another, in any order.
    pub fn from_unsorted(arity: u32, mut atoms: Vec<Atom>) -> TupleSet {
        if arity == 1 {
            atoms.sort_unstable();
            atoms.dedup();
        } else if !atoms.chunks_exact(arity as usize).is_sorted_by(|a, b| a < b) {
            atoms = atoms.chunks_exact(arity as usize).sorted_unstable().dedup().flatten().copied().collect();
        }
        TupleSet::from_sorted(arity, atoms)
    }

    /// The number of tuples.
    pub fn len(&self) -> usize {
        self.atoms().len() / self.width()
    }

    pub fn is_empty(&self) -> bool {
        self.atoms().is_empty()
    }

    pub fn contains(&self, tuple: &[Atom]) -> bool {
        self.starting_with(tuple).next().is_some()
    }

    pub fn is_subset(&self, other: &TupleSet) -> bool {
        self.len() <= other.len() && self.tuples().all(|tuple| other.contains(tuple))
    }

    pub fn is_disjoint(&self, other: &TupleSet) -> bool {
        !self.tuples().any(|tuple| other.contains(tuple))
    }

    pub fn starting_with<'a>(&'a self, prefix: &'a [Atom]) -> impl Iterator<Item = &'a [Atom]> {
        let width = self.width();
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = (low + high) / 2;
            match self.atoms()[middle * width..][..prefix.len()].cmp(prefix) {
                Ordering::Less => low = middle + 1,
                _ => high = middle,
            }
        }
        self.atoms()[low * width..].chunks_exact(width).take_while(move |tuple| tuple.starts_with(prefix))
    }

    /// What follows `prefix` in the tuples that start with it.
    pub fn after(&self, prefix: &[Atom]) -> TupleSet {
        let rests = self.starting_with(prefix).map(|tuple| &tuple[prefix.len()..]);
        TupleSet::collect(self.arity() - prefix.len() as u32, rests)
    }

    pub fn filter(&self, mut keep: impl FnMut(&[Atom]) -> bool) -> TupleSet {
        TupleSet::collect(self.arity(), self.tuples().filter(|tuple| keep(tuple)))
    }

    pub fn column(&self, index: usize) -> TupleSet {
        TupleSet::from_unsorted(1, self.tuples().map(|tuple| tuple[index]).collect())
    }

    /// Moves the first `columns` columns to the end. On a binary relation, 1 gives the transpose.
    pub fn rotate(&self, columns: usize) -> TupleSet {
        let atoms = self.tuples().flat_map(|tuple| tuple[columns..].iter().chain(&tuple[..columns]));
        TupleSet::from_unsorted(self.arity(), atoms.copied().collect())
    }

    pub fn union(&self, other: &TupleSet) -> TupleSet {
        let merged = self.tuples().merge_join_by(other.tuples(), Ord::cmp);
        TupleSet::collect(self.arity(), merged.map(EitherOrBoth::into_left))
    }

    pub fn intersection(&self, other: &TupleSet) -> TupleSet {
        let (small, large) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        small.filter(|tuple| large.contains(tuple))
    }

    pub fn difference(&self, other: &TupleSet) -> TupleSet {
        self.filter(|tuple| !other.contains(tuple))
    }

    /// `self ++ other`
    pub fn overridden_by(&self, other: &TupleSet) -> TupleSet {
        self.filter(|tuple| other.starting_with(&tuple[..1]).next().is_none()).union(other)
    }

    pub fn product(&self, other: &TupleSet) -> TupleSet {
        let mut atoms = Vec::with_capacity(self.len() * other.len() * (self.width() + other.width()));
        for left in self.tuples() {
            for right in other.tuples() {
                atoms.extend_from_slice(left);
                atoms.extend_from_slice(right);
            }
        }
        TupleSet::from_sorted(self.arity() + other.arity(), atoms)
    }

    pub fn join(&self, other: &TupleSet) -> TupleSet {
        let mut atoms = Vec::new();
        for left in self.tuples() {
            let (front, link) = left.split_at(left.len() - 1);
            for right in other.starting_with(link) {
                atoms.extend_from_slice(front);
                atoms.extend_from_slice(&right[1..]);
            }
        }
        TupleSet::from_unsorted(self.arity() + other.arity() - 2, atoms)
    }

    /// The transitive closure of a binary relation.
    pub fn closure(&self) -> TupleSet {
        let mut atoms = Vec::new();
        let mut reached = FxHashSet::default();
        let mut pending = Vec::new();
        for source in self.tuples().map(|edge| edge[0]).dedup() {
            pending.push(source);
            while let Some(node) = pending.pop() {
                pending.extend(self.starting_with(&[node]).map(|edge| edge[1]).filter(|&next| reached.insert(next)));
            }
            atoms.extend(reached.drain().sorted_unstable().flat_map(|target| [source, target]));
        }
        TupleSet::from_sorted(2, atoms)
    }

    /// The identity on a set.
    pub fn identity(&self) -> TupleSet {
        TupleSet::from_sorted(2, self.atoms().iter().flat_map(|&atom| [atom, atom]).collect())
    }

    fn width(&self) -> usize {
        self.arity() as usize
    }

    fn collect<'a>(arity: u32, sorted: impl Iterator<Item = &'a [Atom]>) -> TupleSet {
        let mut atoms = Vec::new();
        for tuple in sorted {
            atoms.extend_from_slice(tuple);
        }
        TupleSet::from_sorted(arity, atoms)
    }
}
