//! Moving among the instances of a command, as a person does.

use std::time::Instant;

use alnico_kernel::{Control, Move};

use crate::{Answer, Fault, Finding, Listing, Remarks, Settings, Solver, Spec};

/// A command's instances, one at a time, with a way back.
pub struct Explorer {
    solver: Solver,
    settings: Settings,
    /// Every instance found so far.
    found: Vec<Listing>,
    /// The way to the present instance, which is the last; indices into `found`.
    trail: Vec<usize>,
    /// The instances that were left by going back; the latest is last.
    undone: Vec<usize>,
}

/// A move from the present instance. None leads to an instance that another move has led to.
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
            Exploration::Back => "This is the first instance.",
        }
    }
}

impl Explorer {
    /// Looks for the first instance. There is no explorer for a command that cannot be lowered.
    pub fn start(spec: &Spec, index: usize, settings: &Settings, control: &Control) -> (Answer, Option<Explorer>) {
        let (started, mut answer) = (Instant::now(), Answer::pending(spec.commands()[index].clone()));
        let solver = match spec.solver(index, &settings.options) {
            Ok(solver) if settings.distinct => solver.distinct(),
            Ok(solver) => solver,
            Err(fault) => {
                answer.fail(fault);
                return (answer, None);
            }
        };
        let (found, trail, undone) = Default::default();
        let mut explorer = Explorer { solver, settings: settings.clone(), found, trail, undone };
        match explorer.solver.find(Move::Next, &control.child(settings.timeout)) {
            Ok(finding) => {
                answer.record(&finding, &explorer.solver);
                let first = explorer.keep(finding);
                explorer.trail.extend(first);
            }
            Err(fault) => answer.fail(fault),
        }
        (answer.statistics, answer.elapsed) = (explorer.solver.statistics(), started.elapsed());
        (answer, Some(explorer))
    }

    /// The notes and the core that the settings ask for, given the answer from [`Explorer::start`].
    pub fn remarks(&self, answer: &Answer, control: &Control) -> Remarks {
        self.settings.remark(&self.solver, answer, &self.settings.options, control)
    }

    /// The present instance; `None` if the command has none.
    pub fn current(&self) -> Option<&Listing> {
        self.trail.last().map(|&index| &self.found[index])
    }

    /// The present instance's place among those found, from 0.
    pub fn number(&self) -> usize {
        self.trail.last().copied().unwrap_or(0)
    }

    /// Whether there is a move to undo.
    pub fn can_go_back(&self) -> bool {
        self.trail.len() > 1
    }

    /// Whether the move led anywhere. If not, the present instance stays.
    pub fn explore(&mut self, exploration: Exploration, control: &Control) -> Result<bool, Fault> {
        let Some(&present) = self.trail.last() else { return Ok(false) };
        if exploration == Exploration::Back {
            let can_go_back = self.can_go_back();
            self.undone.extend(self.trail.pop_if(|_| can_go_back));
            return Ok(can_go_back);
        }
        let redone = self.undone.iter().rposition(|&index| self.leads_to(exploration, present, index));
        let next = match redone {
            Some(position) => Some(self.undone.remove(position)),
            None => self.search(exploration, present, &control.child(self.settings.timeout))?,
        };
        self.trail.extend(next);
        Ok(next.is_some())
    }

    fn search(&mut self, exploration: Exploration, present: usize, control: &Control) -> Result<Option<usize>, Fault> {
        let listing = &self.found[present];
        let from = listing.instance.trace();
        let direction = match exploration {
            Exploration::Next | Exploration::Back => Move::Next,
            Exploration::NewConfiguration => Move::NewConfiguration,
            Exploration::NewInitialState => Move::Fork { from, state: 0 },
            Exploration::Fork(position) => Move::Fork { from, state: position + 1 },
        };
        let finding = self.solver.find(direction, control)?;
        Ok(self.keep(finding))
    }

    fn keep(&mut self, finding: Finding) -> Option<usize> {
        let Finding::Instance(instance) = finding else { return None };
        self.found.push(instance.listing());
        Some(self.found.len() - 1)
    }

    /// Whether the move could lead from one instance that was found to another.
    fn leads_to(&self, exploration: Exploration, from: usize, to: usize) -> bool {
        let (from, to) = (&self.found[from], &self.found[to]);
        match exploration {
            Exploration::Next | Exploration::Back => true,
            Exploration::NewConfiguration => !from.has_configuration_of(to),
            Exploration::NewInitialState => from.departs_from(to, 0),
            Exploration::Fork(position) => from.departs_from(to, position + 1),
        }
    }
}

impl Listing {
    fn has_configuration_of(&self, other: &Listing) -> bool {
        let model = self.instance.problem().model();
        let (ours, theirs) = (&self.instance.trace().states[0], &other.instance.trace().states[0]);
        let mut fixed = model.relations().filter(|&relation| !model.is_var(relation) && !model.is_defined(relation));
        fixed.all(|relation| ours[relation] == theirs[relation])
    }

    /// Whether the two are the same before this position, and differ there.
    fn departs_from(&self, other: &Listing, position: usize) -> bool {
        let (ours, theirs) = (self.instance.trace(), other.instance.trace());
        let agree = |time| ours.states[ours.state_at(time)] == theirs.states[theirs.state_at(time)];
        self.has_configuration_of(other) && (0..position).all(agree) && !agree(position)
    }
}
