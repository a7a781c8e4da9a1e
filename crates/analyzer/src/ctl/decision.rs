//! From a command to its outcome on the whole graph.

use std::sync::Arc;
use std::time::Instant;

use alnico_dash::System;
use alnico_dash::ctl::Property;
use alnico_ir::{CommandError, Note};
use alnico_kernel::{Control, Hazards, Limit, Options, StateGraph, Statistics};
use itertools::Itertools;

use super::evidence::{self, Branch};
use super::labels::{Label, Labeller};
use super::shown;
use crate::{Discovery, Fault, Instance, Problem};

pub(crate) struct Decision {
    /// The first branch of the evidence, if the command has an instance.
    pub instance: Option<Instance>,
    /// The others.
    pub branches: Vec<Discovery>,
    /// Whether the instance would remain one if the graph had more steps.
    pub is_existential: bool,
    /// Without an instance: why there would be none whatever the goal.
    pub vacuity: Option<Note>,
    /// Without an instance: another reason to doubt that.
    pub doubt: Option<Note>,
    /// Its instances are the paths of the graph.
    pub paths: Problem,
    pub hazards: Hazards,
    pub statistics: Statistics,
}

/// The three parts of a [`Property`].
struct Labels {
    facts: Label,
    premise: Label,
    goal: Label,
}

impl Decision {
    pub fn new(asked: &Problem, system: &System, options: &Options, control: &Control) -> Result<Decision, Fault> {
        let started = Instant::now();
        let property =
            system.property(asked.command()).map_err(|CommandError { message, span }| Limit::Size { message, span })?;
        let (is_existential, needs_steps) = (property.is_existential(), property.needs_steps());
        let options =
            Options { symmetry: if property.needs_one_start() { options.symmetry } else { 0 }, ..options.clone() };
        let Property { runs, facts, premise, goal, fair } = property;
        let runs = Arc::new(runs);
        let paths = shown::paths(asked, &runs)?;
        let translating = started.elapsed();

        let graph = StateGraph::new(paths.model(), paths.command(), paths.sizes(), &runs.taken, &options, control)?;
        tracing::info!("{}: found {} snapshots in {:.1?}", asked.heading(), graph.states(), started.elapsed());
        // A part of the graph can show that there are paths, but never that there are none.
        if let Some(limit) = graph.cut_short().filter(|_| !is_existential) {
            return Err(limit.clone().into());
        }
        let mut labeller = Labeller::new(&paths, &graph, fair.as_ref(), control)?;
        let [facts, premise, goal] = [facts, premise, goal].map(|formula| labeller.label(&formula, &[]));
        let labels = Labels { facts: facts?, premise: premise?, goal: goal? };

        let (mut instances, mut vacuity, mut doubt) = (Vec::new(), None, None);
        let starts = initial_states(&graph, &[&labels.facts, &labels.premise, &labels.goal]);
        if starts.is_empty() {
            if let Some(limit) = graph.cut_short() {
                return Err(limit.clone().into());
            }
            vacuity = labels.vacuity(&labeller, fair.is_some(), asked)?;
            doubt = labels.doubt(&graph, needs_steps, asked).filter(|_| vacuity.is_none());
        } else {
            for branch in distinct(evidence::tree(&labeller, &labels.goal, &starts)?) {
                instances.push((shown::instance(asked, &runs, &graph, &branch, control)?, branch));
            }
        }
        let mut instances = instances.into_iter();
        let instance = instances.next().map(|(instance, _)| instance);
        let branches = instances.map(|(instance, branch)| further(instance, &branch)).collect();
        let statistics = Statistics { translating, solving: started.elapsed() - translating, ..Statistics::default() };
        let hazards = graph.hazards().clone();
        Ok(Decision { instance, branches, is_existential, vacuity, doubt, paths, hazards, statistics })
    }
}

impl Labels {
    fn vacuity(&self, labeller: &Labeller, has_fairness: bool, asked: &Problem) -> Result<Option<Note>, Fault> {
        let note = |code, message: &str| Some(Note { code, message: message.to_owned(), span: asked.heading().span });
        let starts = initial_states(labeller.graph, &[&self.facts]);
        if starts.is_empty() {
            return Ok(note(
                "no-instance",
                "the facts allow no initial snapshot within the scope, whatever the command asks",
            ));
        }
        if has_fairness {
            let is_fair = labeller.starts_of_fair_paths()?;
            if starts.iter().all(|&start| !is_fair[start as usize]) {
                return Ok(note("deadlock", "no path visits `fc` again and again, so none counts"));
            }
        }
        Ok(None)
    }

    fn doubt(&self, graph: &StateGraph, needs_steps: bool, asked: &Problem) -> Option<Note> {
        if initial_states(graph, &[&self.facts, &self.premise]).is_empty() {
            let message = "the premise of the assertion never holds, so the check says nothing".to_owned();
            return Some(Note { code: "premise", message, span: self.premise.span });
        }
        let is_dead_end = |&state: &u32| graph.steps().successors(state).is_empty() && self.facts.holds[state as usize];
        let dead_end = (0..graph.states() as u32).find(is_dead_end).filter(|_| needs_steps)?;
        let length = graph.path_to(dead_end).len();
        let message = format!(
            "snapshot {length} of some path has no successor; there `ax` and `af` hold, and `ex` and `eg` fail"
        );
        Some(Note { code: "dead-end", message, span: asked.heading().span })
    }
}

/// Those in which all the labels hold.
fn initial_states(graph: &StateGraph, labels: &[&Label]) -> Vec<u32> {
    (0..graph.initial() as u32).filter(|&state| labels.iter().all(|label| label.holds[state as usize])).collect()
}

/// Without the branches that an earlier one shows already.
fn distinct(tree: Vec<Branch>) -> Vec<Branch> {
    let is_part = |branch: &Branch, of: &Branch| match branch.loop_to {
        None => of.states.starts_with(&branch.states),
        Some(_) => (&branch.states, branch.loop_to) == (&of.states, of.loop_to),
    };
    let is_new = |&(at, branch): &(usize, &Branch)| !tree[..at].iter().any(|earlier| is_part(branch, earlier));
    tree.iter().enumerate().filter(is_new).map(|(_, branch)| branch.clone()).collect_vec()
}

fn further(instance: Instance, branch: &Branch) -> Discovery {
    let span = branch.claim.as_ref().map_or(instance.problem().heading().span, |claim| claim.span);
    let message = "the answer rests on this path too".to_owned();
    Discovery { note: Note { code: "branch", message, span }, run: Some(instance) }
}
