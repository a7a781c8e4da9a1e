//! What the ranges of the numbers say about the hazards, without solving.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Grounder;
use crate::circuit::{Number, width_of};
use crate::translate::logic::{Logic, Node, Ref};
use crate::{Hazard, Hazards, Site};

#[derive(Default)]
pub(super) struct HazardLog {
    /// For each number that was grounded, whether the hazard can befall it.
    is_possible: FxHashMap<(Hazard, Ref), bool>,
    given_width: u32,
    computed_width: u32,
}

impl HazardLog {
    /// Grounding skips what stands beside a false conjunct, which may be false only for the width. So a site stays one
    /// unless each of its numbers was grounded, and has no variable whose binding could have been skipped.
    pub fn conclude(self, sites: Vec<(Site, Option<Ref>)>, logic: &Logic) -> Hazards {
        let is_safe =
            |hazard, number| logic.facts(number).free == 0 && self.is_possible.get(&(hazard, number)) == Some(&false);
        let open =
            sites.into_iter().filter(|(site, number)| !number.is_some_and(|number| is_safe(site.hazard, number)));
        let sites = open.map(|(site, _)| site).unique().collect();
        let literals = logic.literals().map(|value| width_of(value.into(), value.into()));
        Hazards { sites, given_width: literals.fold(self.given_width, u32::max), computed_width: self.computed_width }
    }
}

impl Grounder<'_> {
    /// Counts, and what is computed from literals alone, are as good as given.
    pub(super) fn note_number(&mut self, node: Ref, number: &Number) {
        let (low, high) = number.range();
        let is_constant = low == high && self.logic.facts(node).free == 0;
        if is_constant || matches!(self.logic.node(node), Node::Count(_)) {
            self.hazards.given_width = self.hazards.given_width.max(width_of(low, high));
        }
    }

    /// The number is needed as an atom, or is equated with one.
    pub(super) fn note_atom(&mut self, node: Ref, number: &Number) {
        let ((low, high), integers) = (number.range(), self.sizes.integers());
        let may_misfit = low < integers.start.into() || high >= integers.end.into();
        if may_misfit {
            self.hazards.computed_width = self.hazards.computed_width.max(width_of(low, high));
        }
        self.note_hazard(Hazard::Misfit, node, may_misfit);
    }

    pub(super) fn note_hazard(&mut self, hazard: Hazard, number: Ref, is_possible: bool) {
        *self.hazards.is_possible.entry((hazard, number)).or_default() |= is_possible;
    }
}
