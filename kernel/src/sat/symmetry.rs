//! Swaps of interchangeable atoms, and lex-leader constraints (Crawford et al., KR 1996) that break them.
//!
//! Traces are ordered by their frozen cells and then state by state. The constraints keep the greatest trace of
//! each orbit, so atoms come into use in index order. They are no part of the system: an engine may do without.

use itertools::Itertools;

use crate::circuit::Lit;
use crate::sat::unrolling::Unrolling;
use crate::sat::{Sat, SatLit};
use crate::translate::ground::Matrix;
use crate::translate::system::System;

/// How many pairs of cells a constraint compares for each unit of effort.
const FROZEN_PAIRS: usize = 2;
const CHANGING_PAIRS: usize = 10;

/// The exchange of two neighbouring atoms, as the pairs of cells that trade places, the earlier first.
pub struct Swap {
    pub first: u32,
    pub frozen: Vec<(Lit, Lit)>,
    pub changing: Vec<(Lit, Lit)>,
}

/// The swaps that generate each class's permutations, class by class, with at most `limit` pairs of each kind.
pub fn swaps(system: &System, limit: usize) -> Vec<Vec<Swap>> {
    let layout = &system.layout;
    let mut swap_at: Vec<Option<Swap>> = layout.universe.ids().map(|_| None).collect();
    for first in layout.classes.iter().flat_map(|class| class.start..class.end - 1) {
        swap_at[first as usize] = Some(Swap { first, frozen: Vec::new(), changing: Vec::new() });
    }
    // A refutation turns on the witnesses, so it gains the most from knowing which atoms they are.
    let relations: Vec<&Matrix> = layout.skolems().chain(&layout.choices).chain(layout.relations()).collect();
    // A relation with one interchangeable column sorts those atoms by their rows, which breaks the most symmetry.
    let moving_columns = |relation: &Matrix| {
        let moves = |atom: u32| layout.classes.iter().any(|class| class.contains(&atom));
        let ends = relation.cells.first().into_iter().chain(relation.cells.last());
        ends.map(|cell| relation.elements(cell.0).filter(|&atom| moves(atom)).count()).max()
    };
    for relation in relations.into_iter().sorted_by_key(|relation| (moving_columns(relation), relation.arity)) {
        let is_frozen = relation.lits().all(|cell| system.circuit.is_frozen(cell));
        for &(tuple, cell) in &relation.cells {
            let firsts = relation.elements(tuple).flat_map(|atom| [atom.wrapping_sub(1), atom]);
            for first in firsts.sorted_unstable().dedup() {
                let Some(Some(swap)) = swap_at.get_mut(first as usize) else { continue };
                let pairs = if is_frozen { &mut swap.frozen } else { &mut swap.changing };
                let image = relation.pack(relation.elements(tuple).map(|atom| exchanged(first, atom)));
                let differs = |other: Lit| other != cell && !(cell.is_constant() && other.is_constant());
                if pairs.len() < limit && image > tuple && differs(relation.get(image)) {
                    pairs.push((cell, relation.get(image)));
                }
            }
        }
    }
    let of_class =
        |class: &std::ops::Range<u32>| class.clone().filter_map(|first| swap_at[first as usize].take()).collect();
    layout.classes.iter().map(of_class).collect()
}

/// The image of `atom` when `first` trades places with the atom after it.
pub fn exchanged(first: u32, atom: u32) -> u32 {
    match atom.wrapping_sub(first) {
        0 => first + 1,
        1 => first,
        _ => atom,
    }
}

pub struct SymmetryBreaker {
    /// Each swap with a literal that is true while it has changed no cell so far, and the pairs it may still add.
    open: Vec<(Swap, SatLit, usize)>,
}

impl SymmetryBreaker {
    /// Constrains the frozen cells. `effort` scales the length of each constraint.
    pub fn new(unrolling: &mut Unrolling, effort: u32) -> SymmetryBreaker {
        let [length, room] = [FROZEN_PAIRS, CHANGING_PAIRS].map(|pairs| effort as usize * pairs);
        let swaps = if effort == 0 { Vec::new() } else { swaps(&unrolling.system, (length + 1).max(room)) };
        let mut open = Vec::new();
        for swap in swaps.into_iter().flatten() {
            let tied = compare(unrolling, &swap.frozen[..swap.frozen.len().min(length)], 0, Sat::TRUE);
            if swap.frozen.len() <= length && !swap.changing.is_empty() {
                open.push((swap, tied, room));
            }
        }
        SymmetryBreaker { open }
    }

    /// Takes in one more state. They must come in order.
    pub fn extend(&mut self, unrolling: &mut Unrolling, state: usize) {
        self.open.retain_mut(|(swap, tied, room)| {
            *tied = compare(unrolling, &swap.changing[..swap.changing.len().min(*room)], state, *tied);
            *room = room.saturating_sub(swap.changing.len());
            *room > 0
        });
    }
}

/// While `tied`, no cell may be false where its image is true. Gives a literal that a tie through `pairs` implies.
fn compare(unrolling: &mut Unrolling, pairs: &[(Lit, Lit)], state: usize, tied: SatLit) -> SatLit {
    pairs.iter().fold(tied, |tied, &(cell, image)| {
        let (cell, image, still_tied) =
            (unrolling.exactly(cell, state), unrolling.exactly(image, state), unrolling.sat.fresh());
        unrolling.sat.add(&[-tied, cell, -image]);
        unrolling.sat.add(&[-tied, cell, still_tied]);
        unrolling.sat.add(&[-tied, -image, still_tied]);
        still_tied
    })
}
