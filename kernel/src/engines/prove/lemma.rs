//! A cube that PDR has blocked.

use super::certificate::Cube;
use crate::circuit::Lit;

pub struct Lemma {
    pub cube: Cube,
    signature: Signature,
    /// Lemmas that are images of one another share it.
    pub family: u32,
    /// A state of the lemma's own frame that steps into the cube, and so keeps it from the next frame.
    pub obstacle: Option<Cube>,
}

/// One bit for each literal of a cube, to rule out most subset tests at once.
#[derive(Clone, Copy)]
pub struct Signature(u128);

impl Signature {
    pub fn of(cube: &[Lit]) -> Signature {
        Signature(cube.iter().fold(0, |bits, lit| bits | 1 << ((lit.gate() * 2 + usize::from(lit.is_negated())) % 127)))
    }
}

impl Lemma {
    pub fn new(cube: Cube, family: u32) -> Lemma {
        Lemma { signature: Signature::of(&cube), cube, family, obstacle: None }
    }

    /// Whether it blocks all of `cube`.
    pub fn covers(&self, cube: &[Lit], signature: Signature) -> bool {
        let mut rest = cube.iter();
        self.signature.0 & !signature.0 == 0
            && self.cube.iter().all(|lit| rest.find(|other| *other >= lit) == Some(lit))
    }

    pub fn subsumes(&self, other: &Lemma) -> bool {
        self.covers(&other.cube, other.signature)
    }
}
