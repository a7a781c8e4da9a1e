//! The lemmas over one list of variables, and the shortest of them that tells a state from the samples.
//!
//! Each value of the variables in a state gives a *row*: the values of all the atoms. A lemma is true of the samples if
//! each of their rows differs from what it forbids. So the shortest that forbids a given row is a least hitting set of
//! the differences.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Feature;
use super::candidates::{COMPOUND, PLAIN};
use super::instance::{State, position};
use super::lemma::{Atom, Lemma};
use crate::logic::{Formula, Logic, Sort};

const WORDS: usize = 6;
/// So many of the nearest rows are hit first, and the others only as they turn out to be missed.
const NEAREST: usize = 48;
/// The search for one hitting set gives up after this many choices.
const MAX_CHOICES: usize = 40_000;

/// A bit for each atom.
type Row = [u64; WORDS];

pub struct Template {
    pub sorts: Vec<Sort>,
    atoms: Vec<Atom>,
    groups: Vec<Group>,
    /// The atoms of the lesser weight.
    plain: Row,
    rows: IndexSet<Row, FxBuildHasher>,
    /// How many of the samples the rows are of.
    pub absorbed: usize,
}

/// The atoms that are about just these variables. Most are about few, and so have few values to work out.
struct Group {
    variables: Vec<usize>,
    sorts: Vec<Sort>,
    atoms: Vec<usize>,
}

/// Visits each way to give the variables atoms of their signatures.
pub fn for_each_assignment(sorts: &[Sort], state: &State, visit: &mut dyn FnMut(&[usize])) {
    fn extend(sorts: &[Sort], state: &State, elements: &mut Vec<usize>, visit: &mut dyn FnMut(&[usize])) {
        let Some(&sort) = sorts.get(elements.len()) else { return visit(elements) };
        for &element in &state.members[sort] {
            elements.push(element);
            extend(sorts, state, elements, visit);
            elements.pop();
        }
    }
    extend(sorts, state, &mut Vec::new(), visit);
}

impl Template {
    /// For sorts in ascending order.
    pub fn new(sorts: Vec<Sort>, logic: &mut Logic, features: &[Feature]) -> Template {
        let (mut atoms, mut seen) = (Vec::new(), FxHashSet::from_iter([Formula::TRUE]));
        for (number, feature) in features.iter().enumerate() {
            let columns = feature.sorts.iter().map(|sort| sorts.iter().positions(move |other| other == sort));
            for variables in columns.multi_cartesian_product() {
                let atom = Atom { feature: number, variables: variables.into() };
                if atoms.len() < WORDS * 64 && seen.insert(atom.formula(logic, features).unsigned()) {
                    atoms.push(atom);
                }
            }
        }
        let variables_of = |&atom: &usize| atoms[atom].variables.iter().copied().sorted().dedup().collect_vec();
        let group = |(variables, atoms): (Vec<usize>, _)| Group {
            sorts: variables.iter().map(|&it| sorts[it]).collect(),
            variables,
            atoms,
        };
        let groups = (0..atoms.len()).into_group_map_by(variables_of).into_iter().map(group).collect();
        let mut plain = [0; WORDS];
        for atom in atoms.iter().positions(|atom| features[atom.feature].weight == PLAIN) {
            plain[atom / 64] |= 1 << (atom % 64);
        }
        Template { sorts, atoms, groups, plain, rows: IndexSet::default(), absorbed: 0 }
    }

    pub fn forget(&mut self) {
        (self.rows, self.absorbed) = Default::default();
    }

    /// Takes in the rows of a state, and says whether any is new.
    pub fn absorb(&mut self, features: &[Feature], state: &State) -> bool {
        let mut rows = std::mem::take(&mut self.rows);
        let known = rows.len();
        self.for_each_row(features, state, &mut |_, row| _ = rows.insert(row));
        self.rows = rows;
        self.rows.len() > known
    }

    /// A shortest lemma of a weight up to `most` that is true of the samples and false in `state`, for different elements.
    pub fn separate(&self, features: &[Feature], state: &State, mut most: usize) -> Option<Lemma> {
        let mut unseen: IndexSet<Row, FxBuildHasher> = IndexSet::default();
        self.for_each_row(features, state, &mut |elements, row| {
            // Any other order of the same elements gives the same lemmas, with their variables renamed.
            if self.sorts.iter().zip(elements).is_sorted_by(|a, b| a < b) && !self.rows.contains(&row) {
                unseen.insert(row);
            }
        });
        let mut best = None;
        for row in unseen {
            if let Some(atoms) = self.shortest(&row, most) {
                let forbidden =
                    ones(atoms).map(|atom| (self.atoms[atom].clone(), row[atom / 64] >> (atom % 64) & 1 == 1));
                let lemma = best.insert(Lemma { sorts: self.sorts.clone(), forbidden: forbidden.collect() });
                let Some(fewer) = lemma.weight(features).checked_sub(1) else { break };
                most = fewer;
            }
        }
        best
    }

    fn for_each_row(&self, features: &[Feature], state: &State, visit: &mut dyn FnMut(&[usize], Row)) {
        let tables = self.groups.iter().map(|group| group.table(self, features, state)).collect_vec();
        for_each_assignment(&self.sorts, state, &mut |elements| {
            let mut row = [0; WORDS];
            for (group, table) in self.groups.iter().zip(&tables) {
                let own = group.variables.iter().map(|&variable| elements[variable]);
                row = combined(&row, &table[position(&state.sizes, &group.sorts, own)], |a, b| a | b);
            }
            visit(elements, row);
        });
    }

    fn shortest(&self, row: &Row, most: usize) -> Option<Row> {
        let difference = |other: &Row| combined(row, other, |a, b| a ^ b);
        let words = self.atoms.len().div_ceil(64);
        let size = |set: &Row| set[..words].iter().map(|word| word.count_ones()).sum::<u32>();
        let mut nearest = self.rows.iter().map(difference).k_smallest_relaxed_by_key(NEAREST, size).collect_vec();
        let (mut weight, mut search) = (0, Hitting { plain: self.plain, preferred: *row, choices: MAX_CHOICES });
        while weight <= most {
            let Some(atoms) = search.hit(&nearest, weight, [0; WORDS]) else {
                weight += 1;
                continue;
            };
            let missed =
                self.rows.iter().map(difference).filter(|other| is_empty(&combined(other, &atoms, |a, b| a & b)));
            let known = nearest.len();
            nearest.extend(missed.k_smallest_relaxed_by_key(4, size));
            if nearest.len() == known {
                return Some(atoms);
            }
            nearest.sort_by_cached_key(size);
        }
        None
    }
}

impl Group {
    /// The values of its atoms, for each value of its variables.
    fn table(&self, template: &Template, features: &[Feature], state: &State) -> Vec<Row> {
        let mut table = vec![[0; WORDS]; self.sorts.iter().map(|&sort| state.sizes[sort]).product()];
        let mut elements = vec![0; template.sorts.len()];
        for_each_assignment(&self.sorts, state, &mut |own| {
            for (&variable, &element) in self.variables.iter().zip(own) {
                elements[variable] = element;
            }
            let row = &mut table[position(&state.sizes, &self.sorts, own.iter().copied())];
            for &atom in &self.atoms {
                row[atom / 64] |= u64::from(template.atoms[atom].holds(features, state, &elements)) << (atom % 64);
            }
        });
        table
    }
}

/// A search for a hitting set.
struct Hitting {
    plain: Row,
    /// These are tried first.
    preferred: Row,
    /// What is left of [`MAX_CHOICES`].
    choices: usize,
}

impl Hitting {
    /// Atoms of at most this weight together, none of them `excluded`, with one in each set.
    fn hit(&mut self, sets: &[Row], weight: usize, mut excluded: Row) -> Option<Row> {
        let Some(first) = sets.first() else { return Some([0; WORDS]) };
        if weight < PLAIN {
            return None;
        }
        let options = combined(first, &excluded, |a, b| a & !b);
        let common = sets.iter().fold(options, |common, set| combined(&common, set, |a, b| a & b));
        for (own, is_plain) in [(PLAIN, true), (COMPOUND, false)].into_iter().filter(|&(own, _)| own <= weight) {
            let options = if weight - own < PLAIN { common } else { options };
            let options = combined(&options, &self.plain, |a, plain| a & if is_plain { plain } else { !plain });
            let [early, late] = [0, !0].map(|flip| combined(&options, &self.preferred, |a, b| a & (b ^ flip)));
            for atom in ones(early).chain(ones(late)) {
                self.choices = self.choices.checked_sub(1)?;
                let (word, bit) = (atom / 64, 1 << (atom % 64));
                let rest = sets.iter().filter(|set| set[word] & bit == 0).copied().collect_vec();
                if let Some(mut atoms) = self.hit(&rest, weight - own, excluded) {
                    atoms[word] |= bit;
                    return Some(atoms);
                }
                excluded[word] |= bit;
            }
        }
        None
    }
}

fn combined(left: &Row, right: &Row, operation: impl Fn(u64, u64) -> u64) -> Row {
    std::array::from_fn(|word| operation(left[word], right[word]))
}

fn is_empty(set: &Row) -> bool {
    set.iter().fold(0, |all, word| all | word) == 0
}

fn ones(mut set: Row) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let word = set.iter().position(|&word| word != 0)?;
        let bit = set[word].trailing_zeros() as usize;
        set[word] &= set[word] - 1;
        Some(word * 64 + bit)
    })
}
