//! The states that have been reached, numbered in that order, and how.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

/// A bit for each input of a slice.
pub type State = Vec<u64>;

pub fn packed(bits: &[bool]) -> State {
    bits.chunks(64).map(|bits| bits.iter().rfold(0, |word, &bit| word << 1 | u64::from(bit))).collect()
}

pub fn bit(state: &[u64], bit: usize) -> bool {
    state[bit / 64] >> (bit % 64) & 1 == 1
}

pub fn flip(state: &mut [u64], bit: usize) {
    state[bit / 64] ^= 1 << (bit % 64);
}

#[derive(Clone)]
pub struct States {
    /// Words in a state.
    width: usize,
    words: Vec<u64>,
    /// An initial state is its own parent.
    parents: Vec<u32>,
    table: HashTable<u32>,
}

impl States {
    pub fn new(bits: usize) -> States {
        States { width: bits.div_ceil(64), words: Vec::new(), parents: Vec::new(), table: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.parents[..]) + self.table.allocation_size()
    }

    pub fn words(&self, state: usize) -> &[u64] {
        &self.words[state * self.width..][..self.width]
    }

    /// Adds a state unless it is known, and gives its number.
    pub fn add(&mut self, state: &[u64], parent: Option<usize>) -> usize {
        let next = self.len() as u32;
        let words = |&state: &u32| &self.words[state as usize * self.width..][..self.width];
        let hash = |state: &u32| FxBuildHasher.hash_one(words(state));
        match self.table.entry(FxBuildHasher.hash_one(state), |other| words(other).iter().eq(state), hash) {
            Entry::Occupied(known) => *known.get() as usize,
            Entry::Vacant(place) => {
                place.insert(next);
                self.words.extend_from_slice(state);
                self.parents.push(parent.map_or(next, |parent| parent as u32));
                next as usize
            }
        }
    }

    /// From an initial state.
    pub fn path_to(&self, last: usize) -> Vec<usize> {
        let parent = |&state: &usize| Some(self.parents[state] as usize).filter(|&parent| parent != state);
        let mut path: Vec<_> = std::iter::successors(Some(last), parent).collect();
        path.reverse();
        path
    }
}
