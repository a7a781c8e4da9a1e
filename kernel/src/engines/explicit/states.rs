//! The states that have been reached, numbered in that order, and how.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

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

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.parents[..]) + self.table.allocation_size()
    }

    pub fn words(&self, state: usize) -> &[u64] {
        &self.words[state * self.width..][..self.width]
    }

    pub fn bit(&self, state: usize, bit: usize) -> bool {
        self.words(state)[bit / 64] >> (bit % 64) & 1 == 1
    }

    pub fn add_initial(&mut self, bits: &[bool]) {
        let word = |bits: &[bool]| bits.iter().rfold(0, |word, &bit| word << 1 | u64::from(bit));
        self.words.extend(bits.chunks(64).map(word));
        self.keep_last_if_new(self.len());
    }

    /// Adds the state that differs from `parent` in these bits, unless it is known.
    pub fn add_successor(&mut self, parent: usize, difference: &[u64]) {
        for (position, flipped) in difference.iter().enumerate() {
            self.words.push(self.words[parent * self.width + position] ^ flipped);
        }
        self.keep_last_if_new(parent);
    }

    fn keep_last_if_new(&mut self, parent: usize) {
        let last = self.len() as u32;
        let words = |&state: &u32| &self.words[state as usize * self.width..][..self.width];
        let hash = |state: &u32| FxBuildHasher.hash_one(words(state));
        match self.table.entry(hash(&last), |other| words(other).iter().eq(words(&last)), hash) {
            Entry::Occupied(_) => self.words.truncate(last as usize * self.width),
            Entry::Vacant(place) => {
                place.insert(last);
                self.parents.push(parent as u32);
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
