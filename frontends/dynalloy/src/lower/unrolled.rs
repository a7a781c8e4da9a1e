//! The bounded reading: each loop is unrolled, and the whole run is one static instance.
//!
//! An iteration is taken only if all before it were, so a run has one placement and not one per way to skip.

use alnico_ir::{Arena, CommandError, FieldId, TermId};

use super::execution::{Execution, Flow, Loops};
use crate::Narrator;
use crate::flat::{LoopId, Node};
use crate::program::Lurs;

/// Every run within the bound.
pub(crate) struct Unrolled {
    first: Flow,
    last: Flow,
    pub loops: Unrolling,
}

pub(crate) struct Unrolling {
    lurs: Lurs,

    /// The paths on which a `while` wants one iteration more than the bound.
    pub cut_off: Arena<LoopId, Vec<TermId>>,
}

impl Unrolled {
    pub fn new(execution: &mut Execution, lurs: Lurs) -> Result<Unrolled, CommandError> {
        let flat = execution.flat;
        let mut loops = Unrolling { lurs, cut_off: flat.loops.ids().map(|_| Vec::new()).collect() };
        let first = execution.start(|_| None);
        let last = execution.run(&flat.body, first.clone(), &mut loops)?;
        Ok(Unrolled { first, last, loops })
    }

    /// The formula whose instances are the complete runs that break the postcondition, if there is one.
    pub fn finish(self, execution: &mut Execution) -> (TermId, Narrator) {
        let post = execution.flat.post.map(|post| execution.evaluate(post, &self.first.values, &self.last.values));
        let fails = post.map(|post| execution.model.negation(post));
        let goal = execution.conclude([self.last.path].into_iter().chain(fails));
        let log = std::mem::take(&mut execution.log);
        (goal, Narrator::new(execution, [log, Vec::new(), Vec::new()], post))
    }
}

impl Loops for Unrolling {
    fn run(
        &mut self,
        execution: &mut Execution,
        id: LoopId,
        condition: Option<TermId>,
        body: &Node,
        mut flow: Flow,
    ) -> Result<Flow, CommandError> {
        let (whole, mut exits) = (flow.path, Vec::new());
        let mut is_whole = condition.is_none();
        for done in 0..self.lurs.count {
            if condition.is_some() || !self.lurs.is_exact {
                let known = execution.model.fields.len();
                let onward = execution.split(&mut flow, condition);
                let added = (known..execution.model.fields.len()).map(|index| FieldId(index as u32));
                execution.continuations.extend(added.map(|field| (done, field)));
                exits.push(std::mem::replace(&mut flow, onward));
            }

            let start = flow.path;
            flow = execution.iterate(id, body, flow, self)?;
            is_whole &= flow.path == start;
        }
        if condition.is_some() {
            self.cut_off[id].push(execution.split(&mut flow, condition).path);
        }
        exits.push(flow);
        let path = if is_whole { whole } else { execution.model.any_of(exits.iter().map(|exit| exit.path)) };
        Ok(Flow { path, ..execution.merge(exits) })
    }
}
