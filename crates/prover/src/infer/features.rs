//! The candidates in first-order logic, one for each way to give their parameters kinds.

use alnico_ir::{Model, TermId, VarId};
use alnico_kernel::logic::Ref;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Candidate;
use crate::Obstacle;
use crate::logic::{Formula, Sort};
use crate::translate::{Kind, Translated, Translator};

/// Of one candidate, and of all.
const MAX_READINGS: usize = 150;
const MAX_FEATURES: usize = 500;

/// An atom of lemmas.
pub struct Feature {
    /// Over the variables from 0, which stand for the open parameters.
    pub formula: Formula,
    pub sorts: Vec<Sort>,
    pub weight: usize,
    /// What it says, in the IR.
    pub term: TermId,
    pub parameters: Vec<(VarId, Kind)>,
}

impl Feature {
    /// Each candidate comes with its formula in the core logic, if it has one. Leaves out the constant and the repeated.
    pub fn all<'a>(
        translator: &mut Translator,
        model: &Model,
        candidates: impl Iterator<Item = (&'a Candidate, Option<Ref>)>,
    ) -> Translated<Vec<Feature>> {
        let (mut features, mut seen) = (Vec::new(), FxHashSet::from_iter([Formula::TRUE]));
        for (candidate, node) in candidates.filter_map(|(candidate, node)| Some((candidate, node?))) {
            let kinds_of = |&var: &VarId| {
                let kinds = translator.kinds.column(&model.vars[var].ty, 0).into_iter();
                kinds.filter(|&kind| kind != Kind::INTEGER && !matches!(kind, Kind::String(_))).collect_vec()
            };
            let columns = candidate.parameters.iter().map(kinds_of).collect_vec();
            for kinds in columns.into_iter().multi_cartesian_product().take(MAX_READINGS) {
                let (formula, variables) = match translator.formula_over(node, &kinds) {
                    Err(Obstacle::Untranslatable { .. }) => break,
                    translated => translated?,
                };
                if translator.logic.facts(formula).free[..] == variables && seen.insert(formula.unsigned()) {
                    let parameters = candidate.parameters.iter().copied().zip(kinds).collect();
                    let sorts = variables.iter().map(|variable| variable.sort).collect();
                    features.push(Feature {
                        formula,
                        sorts,
                        weight: candidate.weight,
                        term: candidate.term,
                        parameters,
                    });
                }
            }
        }
        features.truncate(MAX_FEATURES);
        Ok(features)
    }
}
