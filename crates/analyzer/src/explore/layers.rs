//! A trace as a sequence of layers, so that a move can keep some and change the next.
//!
//! Layer 0 is the configuration, and layer `n + 1` is what settles moment `n`.

use alnico_ir::{Choice, Relation, Time, Trace};
use alnico_kernel::Pin;

use crate::Listing;
use crate::notations::Program;

impl Listing {
    pub(crate) fn is_unrolled(&self) -> bool {
        let problem = self.instance.problem();
        problem.program().is_some_and(Program::is_unrolled)
            || problem.command().time == Time::Static && !self.story.decisions.is_empty()
    }

    /// A position that the solver knows: a finite path has no later laps, even if it is told as having a loop.
    pub(crate) fn in_trace(&self, position: usize) -> usize {
        if self.instance.problem().command().is_lasso() { position } else { self.moment_at(position) }
    }

    /// Empty past the end of a finite trace, and for a moment that follows from the one before.
    pub(crate) fn layer(&self, depth: usize) -> Vec<Pin<'_>> {
        let (model, trace) = (self.instance.problem().model(), self.instance.trace());
        let stored = model.relations().filter(|&relation| !model.is_defined(relation));
        let pins = |relations: Vec<Relation>, state| {
            let pin = |relation| Pin { relation, state, value: &trace.states[trace.state_at(state)][relation] };
            relations.into_iter().map(pin).collect()
        };
        match (depth.checked_sub(1), self.is_unrolled()) {
            (None, true) => pins(stored.filter(|relation| !self.story.hidden.contains(relation)).collect(), 0),
            (None, false) => pins(stored.filter(|&relation| !model.is_var(relation)).collect(), 0),
            (Some(moment), true) => {
                let decided = self.story.decisions.iter().filter(|(first, _)| *first == moment);
                pins(decided.map(|&(_, field)| Relation::Field(field)).collect(), 0)
            }
            (Some(state), false) if !reaches(trace, state) => Vec::new(),
            (Some(state), false) => pins(stored.filter(|&relation| model.is_var(relation)).collect(), state),
        }
    }

    pub(crate) fn layers_before(&self, depth: usize) -> Vec<Pin<'_>> {
        (0..depth).flat_map(|depth| self.layer(depth)).collect()
    }

    /// What a trace must be like to make `choice` at this position.
    pub(crate) fn choosing<'a>(&'a self, position: usize, choice: &'a Choice) -> Vec<Pin<'a>> {
        let (relation, state) = (Relation::Field(choice.field), position + usize::from(!choice.is_input));
        let mut pins = self.layers_before(position + 2);
        pins.retain(|pin| (pin.relation, pin.state) != (relation, state));
        pins.push(Pin { relation, state, value: &choice.value });
        pins
    }

    pub(crate) fn fits(&self, pins: &[Pin]) -> bool {
        let trace = self.instance.trace();
        pins.iter()
            .all(|pin| reaches(trace, pin.state) && trace.states[trace.state_at(pin.state)][pin.relation] == *pin.value)
    }

    /// Whether the two unroll to the same trace, with the same witnesses.
    pub(crate) fn is_same_as(&self, other: &Listing) -> bool {
        let (ours, theirs) = (self.instance.trace(), other.instance.trace());
        // Two lassos that agree this far agree for ever (Fine and Wilf, 1965).
        let mut times = 0..2 * (ours.states.len() + theirs.states.len());
        let witnesses =
            |trace: &Trace| trace.witnesses.iter().filter(|it| it.label.is_some()).cloned().collect::<Vec<_>>();
        times.all(|time| {
            reaches(ours, time) == reaches(theirs, time)
                && ours.states[ours.state_at(time)] == theirs.states[theirs.state_at(time)]
        }) && witnesses(ours) == witnesses(theirs)
    }
}

fn reaches(trace: &Trace, position: usize) -> bool {
    trace.loop_to.is_some() || position < trace.states.len()
}
