//! What the ranges of the numbers say about the hazards, without solving.

use alnico_ir::Span;
use rustc_hash::FxHashMap;

use super::Grounder;
use crate::circuit::{Number, width_of};
use crate::translate::logic::{Logic, Node, Ref};
use crate::{Hazard, Hazards, Site};

#[derive(Default)]
pub(super) struct HazardLog {
    /// For each place that was grounded, whether the hazard is possible there.
    is_possible: FxHashMap<(Hazard, Span), bool>,
    given_width: u32,
    computed_width: u32,
}

impl HazardLog {
    /// A site that was never grounded stays one: a conjunct beside it may be false only for the width.
    pub fn conclude(self, mut sites: Vec<Site>, logic: &Logic) -> Hazards {
        sites.retain(|site| self.is_possible.get(&(site.hazard, site.span)) != Some(&false));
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
        *self.hazards.is_possible.entry((hazard, self.logic.facts(number).span)).or_default() |= is_possible;
    }
}
