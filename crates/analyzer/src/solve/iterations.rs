//! Commands with their loops unrolled into one state, where the kernel cannot see how long a run is.

use alnico_ir::{Relation, Retelling};

use super::{Fault, Instance, Problem};
use crate::notations::Program;

/// An instance of the same command whose busiest loop iterates as little as it can, or as found when time runs out.
pub(crate) fn with_fewest(mut best: Instance, solve: impl Fn(Problem) -> Result<Option<Instance>, Fault>) -> Instance {
    let Some(mut enough) = best.problem().program().and_then(Program::iteration_limit) else { return best };
    // Small bounds are much the cheapest, so the search doubles up from them before it halves.
    let mut least = 0;
    while least < enough {
        let bound = (2 * least).min((least + enough) / 2);
        let Some(problem) = best.problem().reread(|program| program.with_iterations(bound)) else { break };
        match solve(problem) {
            Ok(Some(instance)) => (best, enough) = (instance, bound),
            Ok(None) => least = bound + 1,
            Err(_) => break,
        }
    }
    best.may_be_shortened = least < enough;
    best
}

/// Whether two instances, of different unrollings perhaps, are one run over one structure.
pub(crate) fn is_same_run(a: &Instance, b: &Instance) -> bool {
    let [Some(first), Some(second)] = [a, b].map(Instance::retell) else {
        return false;
    };
    let value = |instance: &Instance, relation: Relation| instance.trace().states[0][relation].clone();
    let mut shown = a.problem().model().relations().filter(|relation| !first.hidden.contains(relation));
    let values = |story: &Retelling| story.moments.iter().map(|moment| moment.values.clone()).collect::<Vec<_>>();
    first.steps == second.steps
        && values(&first) == values(&second)
        && shown.all(|relation| value(a, relation) == value(b, relation))
}
