//! The atoms of an instance.

use std::ops::{Index, Range};

use elsa::sync::FrozenMap;

use crate::{Id, SigId};

/// An element of a [`Universe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AtomKind {
    Int(i64),
    Str(String),
    /// An atom that this top-level signature may use.
    Object(SigId),
}

/// Every atom that the scopes allow: the integers in ascending order, then the strings, then the rest.
///
/// Wide integers are atoms like any other, but are not *listed*: nothing that goes through all atoms meets them.
#[derive(Debug, Default)]
pub struct Universe {
    unlisted: Range<i64>,
    listed: Vec<AtomKind>,
    /// The unlisted integers that have been looked up, so that there is something to refer to.
    looked_up: FrozenMap<Atom, Box<AtomKind>>,
}

impl Universe {
    /// All of `integers`, unlisted, before the atoms of `others`.
    pub fn with_unlisted(integers: Range<i64>, others: Universe) -> Universe {
        Universe { unlisted: integers, ..others }
    }

    pub fn push(&mut self, kind: AtomKind) -> Atom {
        self.listed.push(kind);
        self.at(self.listed.len() - 1)
    }

    /// How many integers are not listed: all, or none.
    pub fn unlisted(&self) -> u64 {
        self.unlisted.start.abs_diff(self.unlisted.end)
    }

    /// The number of listed atoms.
    pub fn len(&self) -> usize {
        self.listed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// The listed atom at this position.
    pub fn at(&self, position: usize) -> Atom {
        Atom(self.unlisted() + position as u64)
    }

    /// Its place among the listed atoms.
    pub fn position(&self, atom: Atom) -> Option<usize> {
        atom.0.checked_sub(self.unlisted()).map(|position| position as usize)
    }

    /// The value of an atom that is an integer.
    pub fn integer(&self, atom: Atom) -> Option<i64> {
        match self.position(atom).map(|position| &self.listed[position]) {
            None => Some(self.unlisted.start + atom.0 as i64),
            Some(AtomKind::Int(value)) => Some(*value),
            Some(AtomKind::Str(_) | AtomKind::Object(_)) => None,
        }
    }

    /// The listed atoms.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Atom> + use<> {
        (self.at(0).0..self.at(self.len()).0).map(Atom)
    }

    /// The listed atoms, with their kinds.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Atom, &AtomKind)> {
        self.listed.iter().enumerate().map(|(position, kind)| (self.at(position), kind))
    }

    /// The kinds of the listed atoms.
    pub fn values(&self) -> std::slice::Iter<'_, AtomKind> {
        self.listed.iter()
    }
}

impl Index<Atom> for Universe {
    type Output = AtomKind;

    fn index(&self, atom: Atom) -> &AtomKind {
        match self.position(atom) {
            Some(position) => &self.listed[position],
            None => self.looked_up.insert_with(atom, || Box::new(AtomKind::Int(self.unlisted.start + atom.0 as i64))),
        }
    }
}

impl FromIterator<AtomKind> for Universe {
    fn from_iter<Kinds: IntoIterator<Item = AtomKind>>(kinds: Kinds) -> Universe {
        Universe { listed: kinds.into_iter().collect(), ..Universe::default() }
    }
}

impl Clone for Universe {
    fn clone(&self) -> Universe {
        Universe { unlisted: self.unlisted.clone(), listed: self.listed.clone(), looked_up: FrozenMap::new() }
    }
}

impl PartialEq for Universe {
    fn eq(&self, other: &Universe) -> bool {
        (&self.unlisted, &self.listed) == (&other.unlisted, &other.listed)
    }
}

impl Eq for Universe {}

impl Id for Atom {
    fn from_index(index: usize) -> Atom {
        Atom(index as u64)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}
