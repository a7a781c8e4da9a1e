//! Engines that run the model, on a step that is compiled to bit operations.
//!
//! They run a [`slice::Slice`], which has every path of the system and perhaps more. So a goal that is out of its reach is
//! out of the system's, and a path to the goal is only a guide: the bounded search makes a trace of it, or does not.

mod actions;
pub mod breadth;
pub mod compiled;
mod cycles;
mod digraph;
pub mod program;
pub mod renaming;
mod slice;
pub mod states;
mod unknowns;
pub mod walks;
mod whole;

use std::sync::Arc;

use self::breadth::{Breadth, Visit};
use self::compiled::Compiled;
use self::cycles::{Fairness, Graph};
pub use self::digraph::{Digraph, Lasso};
use self::renaming::Renamings;
use self::slice::Hidden;
use self::walks::Walks;
pub use self::whole::{Classes, StateGraph};
use super::bounded::{Ending, Follower};
use super::engine::{Conclusion, Engine};
use crate::circuit::Lit;
use crate::translate::system::{Goal, System};
use crate::{Control, Levers, Limit, Options};

/// The search of all states goes alone for this many gates, some milliseconds. From then on it does this many times as
/// much as the walks.
const BREADTH_FIRST_GATES: usize = 2_000_000;
const BREADTH_PER_WALK: usize = 3;

pub struct Explicit {
    system: Arc<System>,
    options: Options,
    /// Without it, the engine concludes only that there is no trace.
    follower: Option<Follower>,
}

enum Finding {
    Settled(Conclusion),
    /// There is a path to the goal, but it may start no trace.
    Spurious,
    TooMany,
}

impl Explicit {
    /// For a system with time.
    pub fn new(system: &Arc<System>, options: &Options, follower: Option<Follower>) -> Explicit {
        Explicit { system: Arc::clone(system), options: options.clone(), follower }
    }

    /// First as coarsely as the levers allow, and then with all that the goal may depend on.
    fn reach(&self, control: &Control) -> Result<Finding, Limit> {
        let Some(target) = self.system.target().map(|target| target.reached) else { return Ok(Finding::Spurious) };
        let slice = self.system.within_influence(control)?.map(Arc::new);
        let hidden = if self.options.levers.has(Levers::RENAMED_STATES) { Hidden::Forgotten } else { Hidden::Kept };
        if hidden == Hidden::Forgotten || slice.is_some() {
            match self.search(slice.as_ref().unwrap_or(&self.system), hidden, target, control)? {
                Finding::Spurious => {}
                finding => return Ok(finding),
            }
        }
        self.search(&self.system, Hidden::Kept, target, control)
    }

    /// `system` has all the traces of the engine's own.
    fn search(&self, system: &Arc<System>, hidden: Hidden, target: Lit, control: &Control) -> Result<Finding, Limit> {
        let (options, floor) = (&self.options, self.follower.as_ref().and_then(Follower::floor));
        let compiled = Compiled::new(system, target, hidden, options.symmetry, control)?;
        let Compiled { inputs, goal, step, initial, .. } = &compiled;
        let longest = system.goal.lengths().1.filter(|_| floor.is_some());
        let renames = hidden == Hidden::Forgotten && options.symmetry > 0;
        let renamings = if renames { Renamings::of(system, inputs) } else { Renamings::default() };
        let mut breadth = compiled.has_all_initial.then(|| Breadth::new(initial.clone(), renamings));
        let can_walk = options.levers.has(Levers::WALKS) && floor.is_some() && initial.len() > 0;
        let mut walks = can_walk.then(|| Walks::new(goal, step, initial.clone(), &compiled.relations(system), longest));
        let head_start = if options.levers.has(Levers::HEAD_START) { BREADTH_FIRST_GATES } else { 0 };
        let (mut searcher, mut walker) = (compiled.machine(), compiled.machine());
        let path = loop {
            let is_turn_to_walk =
                breadth.is_none() || BREADTH_PER_WALK * walker.effort() + head_start <= searcher.effort();
            if let Some(walks) = walks.as_mut().filter(|_| is_turn_to_walk) {
                let walk = walks.advance(&mut walker, control)?;
                control.report(|progress| progress.walks = walks.count());
                match walk.filter(|walk| longest.is_none_or(|longest| walk.states.len() <= longest)) {
                    Some(walk) => break walk.states,
                    None => continue,
                }
            }
            let Some(search) = &mut breadth else { return Ok(Finding::TooMany) };
            let visit = search.advance(&mut searcher, goal, step, control)?;
            control.report(|progress| (progress.depth, progress.states) = (search.length, search.states.len()));
            if let Some(floor) = floor {
                floor.raise(search.length);
            }
            match visit {
                Visit::Exhausted => return Ok(Finding::Settled(Conclusion::Exhausted { states: search.states.len() })),
                Visit::Goal(last) => break search.path_to(last, &mut searcher, step, control)?,
                _ if longest.is_some_and(|longest| search.length > longest) => {
                    return Ok(Finding::Settled(Conclusion::NoneWithinBound));
                }
                Visit::TooMany => breadth = None,
                Visit::Unfinished => {}
            }
        };
        drop(breadth);
        tracing::debug!(states = path.len(), progress = ?control.progress(), "reached the goal");
        self.follow(compiled.decoded(&path), Ending::Target, control)
    }

    /// Marks each step that meets a condition of fairness in the state that it leads to, and looks for a fair cycle.
    fn cycle(&self, control: &Control) -> Result<Finding, Limit> {
        let (system, mut marked) = (&self.system, System::clone(&self.system));
        let persistent = marked.circuit.all(system.constraints.persistent.iter().copied());
        let marks: Vec<_> =
            system.constraints.fair.iter().chain([&persistent]).map(|&it| marked.remember(it)).collect();
        let all_marks = marked.circuit.all(marks.iter().copied());
        let marked = Arc::new(marked);
        let compiled = Compiled::new(&marked, all_marks, Hidden::Kept, self.options.symmetry, control)?;
        let graph = if compiled.has_all_initial { Graph::of(&compiled, control)? } else { None };
        let Some(graph) = graph else { return Ok(Finding::TooMany) };
        let bit = |mark| compiled.inputs.iter().position(|input| input == mark).expect("the slice has the marks");
        let mut recurring: Vec<_> = marks.iter().map(bit).collect();
        let persistent = recurring.pop().expect("the last mark");
        let Some(path) = graph.fair_lasso(&Fairness { recurring, persistent }, control)? else {
            return Ok(Finding::Settled(Conclusion::Exhausted { states: graph.states.len() }));
        };
        drop(graph);
        self.follow(compiled.decoded(&path), Ending::Last, control)
    }

    fn follow(&self, path: Vec<Vec<Lit>>, ending: Ending, control: &Control) -> Result<Finding, Limit> {
        let Some(follower) = &self.follower else { return Ok(Finding::Spurious) };
        let found = follower.follow(path, ending, control)?;
        Ok(found.map_or(Finding::Spurious, |found| Finding::Settled(Conclusion::Trace(found))))
    }
}

impl Engine for Explicit {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let mut finding = self.reach(control)?;
        if matches!((&finding, self.system.goal), (Finding::Spurious, Goal::Lasso(_)))
            && self.options.levers.has(Levers::CYCLES)
        {
            finding = self.cycle(control)?;
        }
        Ok(if let Finding::Settled(conclusion) = finding { Some(conclusion) } else { None })
    }
}
