//! Moving among the instances of a command, as a person does.

use std::sync::Arc;
use std::time::Instant;

use alnico_ir::{Relation, TupleSet};
use alnico_kernel::{Control, Move, Options, Pin};

use crate::explain::{cores, scrutinise};
use crate::notations::Program;
use crate::{Answer, Core, Fault, Finding, Listing, Problem, Remarks, Settings, Solver, Spec};

/// A command's instances, one at a time, with a way back.
pub struct Explorer {
    solver: Solver,
    /// A second one without symmetry breaking, which can be sent anywhere.
    steering: Option<Solver>,
    settings: Settings,
    /// Every instance found so far, and whether `steering` found it.
    found: Vec<(Arc<Listing>, bool)>,
    /// The way to the present instance, which is the last; indices into `found`.
    trail: Vec<usize>,
    /// The instances that were left by going back; the latest is last.
    undone: Vec<usize>,
    focus: usize,
}

/// A move from the present instance. Only `Choose` and `Back` lead to an instance that has been seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exploration {
    /// Any other instance.
    Next,
    /// One whose static relations are new.
    NewConfiguration,
    /// One with the same static relations and a new first state.
    NewInitialState,
    /// One that is the same up to this position on the unrolled trace, and is new in the next.
    Fork(usize),
    /// One that is the same up to a position, and there makes one of its moment's [choices](alnico_ir::Moment::choices).
    Choose {
        /// On the unrolled trace.
        position: usize,
        /// An index into the choices.
        choice: usize,
    },
    /// Undoes the last move. Making that move again then leads where it led before, so no instance is lost.
    Back,
}

impl Exploration {
    /// What to say when the move leads nowhere.
    pub fn exhausted(self) -> &'static str {
        match self {
            Exploration::Next => "There are no more instances.",
            Exploration::NewConfiguration => "There are no more configurations.",
            Exploration::NewInitialState => "There are no more initial states in this configuration.",
            Exploration::Fork(_) => "There are no more ways to go on from this state.",
            Exploration::Choose { .. } => "No instance of this command goes that way.",
            Exploration::Back => "This is the first instance.",
        }
    }
}

impl Explorer {
    /// Looks for the first instance. There is no explorer for a command that cannot be lowered.
    pub fn start(spec: &Spec, index: usize, settings: &Settings, control: &Control) -> (Answer, Option<Explorer>) {
        let (started, mut answer) = (Instant::now(), Answer::pending(spec.commands()[index].clone()));
        let solver = match settings.solver(spec, index, &settings.options) {
            Ok(solver) => solver,
            Err(fault) => {
                answer.fail(fault);
                return (answer, None);
            }
        };
        let (found, trail, undone) = Default::default();
        let mut explorer =
            Explorer { solver, steering: None, settings: settings.clone(), found, trail, undone, focus: 0 };
        let control = &control.child(settings.timeout);
        match scrutinise(&mut explorer.solver, settings.notes, control, &mut answer) {
            Ok(finding) => {
                if let Finding::Instance(instance) = finding {
                    let first = instance.listing();
                    let first = if first.is_unrolled() { explorer.forkable(first, control) } else { first };
                    let index = explorer.keep(first, false);
                    explorer.trail.push(index);
                }
            }
            Err(fault) => answer.fail(fault),
        }
        answer.record_work(Some(&explorer.solver), started);
        (answer, Some(explorer))
    }

    /// The notes and the core that the settings ask for, given the answer from [`Explorer::start`].
    pub fn remarks(&self, answer: &Answer, control: &Control) -> Remarks {
        self.settings.remark(&self.solver, answer, &self.settings.remarking(control))
    }

    /// For a command without an instance.
    pub fn core(&self, control: &Control) -> Core {
        cores::minimal(&self.solver, &self.settings.options, &control.child(self.settings.timeout))
    }

    /// The present instance; `None` if the command has none.
    pub fn current(&self) -> Option<&Arc<Listing>> {
        self.trail.last().map(|&index| &self.found[index].0)
    }

    /// The present instance's place among those found, from 0.
    pub fn number(&self) -> usize {
        self.trail.last().copied().unwrap_or(0)
    }

    /// The position to look at after the last move: where the trace now goes another way.
    pub fn focus(&self) -> usize {
        self.focus
    }

    /// Whether there is a move to undo.
    pub fn can_go_back(&self) -> bool {
        self.trail.len() > 1
    }

    /// Whether the move led anywhere. If not, the present instance stays.
    pub fn explore(&mut self, exploration: Exploration, control: &Control) -> Result<bool, Fault> {
        let Some(present) = self.current().cloned() else { return Ok(false) };
        let control = &control.child(self.settings.timeout);
        let mut focus = 0;
        let next = match exploration {
            Exploration::Back => {
                let can_go_back = self.can_go_back();
                self.undone.extend(self.trail.pop_if(|_| can_go_back));
                self.focus = 0;
                return Ok(can_go_back);
            }
            Exploration::Next => self.depart(&present, None, control)?,
            Exploration::NewConfiguration => self.depart(&present, Some(0), control)?,
            Exploration::NewInitialState => self.depart(&present, Some(1), control)?,
            // A program's next step may leave nothing to choose; then the fork is at the first that does.
            Exploration::Fork(position) => {
                let position = present.in_trace(position);
                let mut depths = position + 2..=(position + 2).max(present.story.moments.len() + 1);
                let depth = depths.find(|&depth| !present.layer(depth).is_empty());
                focus = depth.map_or(0, |depth| depth - 1);
                depth.map_or(Ok(None), |depth| self.depart(&present, Some(depth), control))?
            }
            Exploration::Choose { position, choice } => {
                let position = present.in_trace(position);
                let choice = present.story.moments[present.moment_at(position)].choices.get(choice);
                focus = position + usize::from(choice.is_some_and(|choice| !choice.is_input));
                choice.map_or(Ok(None), |choice| self.fitting(&present.choosing(position, choice), control))?
            }
        };
        self.undone.retain(|&index| Some(index) != next);
        self.trail.extend(next.filter(|&next| next != self.number()));
        if let Some(story) = next.map(|next| &self.found[next].0.story) {
            self.focus = if story.loop_to.is_some() { focus } else { focus.min(story.moments.len() - 1) };
        }
        Ok(next.is_some())
    }

    /// An instance that shares the layers before `depth` with `present` and is new in that one, or just any new one.
    fn depart(&mut self, present: &Listing, depth: Option<usize>, control: &Control) -> Result<Option<usize>, Fault> {
        let like = present.layers_before(depth.unwrap_or(0));
        let departs =
            |other: &Listing| depth.is_none_or(|depth| other.fits(&like) && !other.fits(&present.layer(depth)));
        if let Some(&undone) = self.undone.iter().rfind(|&&index| departs(&self.found[index].0)) {
            return Ok(Some(undone));
        }
        let known: Vec<Arc<Listing>> = self.found.iter().map(|(listing, _)| Arc::clone(listing)).collect();
        let peers = known.iter().filter(|other| other.fits(&like));
        let unlike: Vec<_> = peers.filter_map(|other| Some(other.layer(depth?))).filter(|it| !it.is_empty()).collect();
        let is_steered = present.is_unrolled() || depth > Some(0) && self.found[self.number()].1;
        let direction = match depth {
            None => Move::Next,
            _ if is_steered => Move::Fitting { like: &like, unlike: &unlike },
            Some(0) => Move::NewConfiguration,
            Some(depth) => Move::Fork { from: present.instance.trace(), state: depth - 1 },
        };
        // Neither solver knows what the other has found.
        while let Some(listing) = self.find(is_steered, direction, control)? {
            if !unlike.iter().any(|layer| listing.fits(layer)) && !known.iter().any(|other| other.is_same_as(&listing))
            {
                return Ok(Some(self.keep(listing, is_steered)));
            }
        }
        Ok(None)
    }

    /// An instance that fits the pins: the present one if it does, or else another that is known, or a new one.
    fn fitting(&mut self, like: &[Pin], control: &Control) -> Result<Option<usize>, Fault> {
        if let Some(known) =
            [self.number()].into_iter().chain(0..self.found.len()).find(|&it| self.found[it].0.fits(like))
        {
            return Ok(Some(known));
        }
        let listing = self.find(true, Move::Fitting { like, unlike: &[] }, control)?;
        Ok(listing.map(|listing| self.keep(listing, true)))
    }

    /// Only the lowering made for listing runs can fork one, so the first is found again there, from the same start.
    fn forkable(&mut self, first: Listing, control: &Control) -> Listing {
        let limit = first.instance.problem().program().and_then(Program::iteration_limit);
        let further = limit.and_then(|limit| Some(self.steering().problem().program()?.continuations_past(limit)));
        let nothing = TupleSet::empty(1);
        let stops = further.into_iter().flatten().map(|field| Pin {
            relation: Relation::Field(field),
            state: 0,
            value: &nothing,
        });
        let like: Vec<_> = first.layers_before(2).into_iter().chain(stops).collect();
        self.find(true, Move::Fitting { like: &like, unlike: &[] }, control).ok().flatten().unwrap_or(first)
    }

    fn find(&mut self, is_steered: bool, direction: Move, control: &Control) -> Result<Option<Listing>, Fault> {
        let solver = if is_steered { self.steering() } else { &mut self.solver };
        Ok(match solver.find(direction, control)? {
            Finding::Instance(instance) => Some(instance.listing()),
            Finding::None | Finding::NoneWithinBound(_) => None,
        })
    }

    fn steering(&mut self) -> &mut Solver {
        self.steering.get_or_insert_with(|| {
            let problem = self.solver.problem();
            let enumerable = problem.reread(Program::enumerable);
            let options = Options { symmetry: 0, ..self.settings.options.clone() };
            Solver::new(enumerable.unwrap_or_else(|| Problem::clone(problem)), options).plain()
        })
    }

    fn keep(&mut self, listing: Listing, is_steered: bool) -> usize {
        self.found.push((Arc::new(listing), is_steered));
        self.found.len() - 1
    }
}
