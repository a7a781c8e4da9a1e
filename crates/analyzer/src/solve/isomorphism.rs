//! Tells whether a trace is an earlier one with its atoms renamed.
//!
//! Colour refinement sorts traces into buckets; within a bucket, a search that fixes one atom at a time decides.

use std::hash::BuildHasher;

use alnico_ir::{Atom, AtomKind, Trace};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// One trace of each class met so far.
#[derive(Default)]
pub(crate) struct Classes(FxHashMap<Vec<Colour>, Vec<Structure>>);

type Colour = u64;

/// All of a trace as tuples, each headed by the number of its relation and state.
struct Structure {
    /// Sorted.
    tuples: Vec<Vec<usize>>,
    shape: (usize, Option<usize>),
    colours: Vec<Colour>,
}

impl Classes {
    /// Whether the trace is the first of its class.
    pub fn insert(&mut self, trace: &Trace) -> bool {
        let structure = Structure::of(trace);
        let bucket = self.0.entry(structure.colours.iter().copied().sorted_unstable().collect()).or_default();
        let is_same = |other: &Structure| {
            structure.shape == other.shape && structure.maps_to(other, &structure.colours, &other.colours)
        };
        let is_new = !bucket.iter().any(is_same);
        if is_new {
            bucket.push(structure);
        }
        is_new
    }
}

impl Structure {
    fn of(trace: &Trace) -> Structure {
        let witnesses = trace.witnesses.iter().filter(|witness| witness.label.is_some()).map(|witness| &witness.value);
        let relations = trace.states.iter().flat_map(|state| state.sigs.values().chain(state.fields.values()));
        let values = witnesses.chain(relations).collect_vec();
        let used = values.iter().flat_map(|value| value.atoms()).copied();
        let atoms = used.chain(trace.universe.ids()).sorted_unstable().dedup().collect_vec();
        let place = |atom: &Atom| atoms.partition_point(|other| other < atom);
        let tuples = values.iter().enumerate().flat_map(|(number, value)| {
            value.tuples().map(move |tuple| [number].into_iter().chain(tuple.iter().map(place)).collect())
        });
        let fixed = |&atom: &Atom| match trace.universe[atom] {
            AtomKind::Object(_) => 0,
            _ => mix((0, atom)),
        };
        let shape = (trace.states.len(), trace.loop_to);
        let mut structure = Structure { tuples: tuples.collect(), shape, colours: Vec::new() };
        structure.colours = structure.refine(atoms.iter().map(fixed).collect());
        structure
    }

    /// Recolours each atom by the tuples it stands in, until no colour splits.
    fn refine(&self, mut colours: Vec<Colour>) -> Vec<Colour> {
        loop {
            let mut next: Vec<Colour> = colours.iter().map(mix).collect();
            for tuple in &self.tuples {
                let whole = tuple[1..].iter().fold(tuple[0] as Colour, |sum, &atom| mix((sum, colours[atom])));
                for (column, &atom) in tuple[1..].iter().enumerate() {
                    next[atom] = next[atom].wrapping_add(mix((whole, column)));
                }
            }
            if next.iter().unique().count() <= colours.iter().unique().count() {
                return next;
            }
            colours = next;
        }
    }

    /// Whether some renaming that keeps the colours turns `self` into `other`.
    fn maps_to(&self, other: &Structure, ours: &[Colour], theirs: &[Colour]) -> bool {
        let by_colour = |colours: &[Colour]| (0..colours.len()).sorted_by_key(|&atom| colours[atom]).collect_vec();
        let (from, to) = (by_colour(ours), by_colour(theirs));
        if self.tuples.len() != other.tuples.len() || from.iter().zip(&to).any(|(&a, &b)| ours[a] != theirs[b]) {
            return false;
        }
        let mut renaming = vec![0; from.len()];
        for (&a, &b) in from.iter().zip(&to) {
            renaming[a] = b;
        }
        let renamed =
            |tuple: &Vec<usize>| [tuple[0]].into_iter().chain(tuple[1..].iter().map(|&atom| renaming[atom])).collect();
        if self.tuples.iter().all(|tuple| other.tuples.binary_search(&renamed(tuple)).is_ok()) {
            return true;
        }
        let Some((&atom, _)) = from.iter().tuple_windows().find(|&(&a, &b)| ours[a] == ours[b]) else { return false };
        let singled_out = |structure: &Structure, colours: &[Colour], atom: usize| {
            let mut colours = colours.to_vec();
            colours[atom] = mix((1, colours[atom]));
            structure.refine(colours)
        };
        let ours_after = singled_out(self, ours, atom);
        let mut images = (0..theirs.len()).filter(|&image| theirs[image] == ours[atom]);
        images.any(|image| self.maps_to(other, &ours_after, &singled_out(other, theirs, image)))
    }
}

fn mix(value: impl std::hash::Hash) -> Colour {
    // Colours are added up, so the hash must not be linear.
    let hash = FxBuildHasher.hash_one((0x9e37_79b9u32, value));
    FxBuildHasher.hash_one(hash ^ (hash >> 29))
}
