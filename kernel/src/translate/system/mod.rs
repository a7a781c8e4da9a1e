//! A transition system with fairness: what every engine reads.
//!
//! In: a [`Grounding`]. Out: a [`System`] without temporal gates, whose fair paths are the grounding's traces. A lasso of
//! the grounding is one of the system with as many states, provided that past operators get their extra laps.

mod constraints;
mod influence;
mod substitution;
mod tableau;

use alnico_ir::{Command, Model, Sizes, Span, Steps, Time};

pub use self::constraints::{Constraints, Milestone};
use self::substitution::Substitution;
use self::tableau::Tableau;
use crate::circuit::{Circuit, Gate, Lit, Lits};
use crate::translate::ground::{Grounding, Layout, Matrix};
use crate::{Control, Failure, Hazards, Levers, Options, Probe};

/// Each round passes over the whole circuit; what is left after a few, the solver propagates.
const FIXING_ROUNDS: usize = 4;

#[derive(Clone)]
pub struct System {
    pub circuit: Circuit,
    pub constraints: Constraints,
    pub goal: Goal,
    /// The changing inputs that a step reads in the next state. The other changing inputs are free in each state.
    pub latches: Vec<Lit>,
    /// For each gate, how many laps of a loop it may take to settle; empty without past operators.
    laps: Vec<u32>,
    /// What an engine asks about besides the goal.
    questions: Vec<Lit>,
    pub layout: Layout,
    pub hazards: Hazards,
    pub costs: Vec<(Span, usize)>,
    pub levers: Levers,
}

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// A path of exactly this many states.
    Path(usize),
    /// A fair lasso.
    Lasso(Steps),
    /// A path to a state where the literal holds.
    Reach(Lit, Steps),
}

impl System {
    pub fn translate(
        model: &Model,
        command: &Command,
        sizes: &Sizes,
        options: &Options,
        probe: Option<Probe>,
        control: &Control,
    ) -> Result<System, Failure> {
        let grounding = Grounding::new(model, command, sizes, options, probe, control)?;
        let lengths = |steps| if options.unbounded { Steps { min: 1, max: None } } else { steps };
        let mut goal = match command.time {
            Time::Static => Goal::Path(1),
            Time::Path { snapshots, .. } => Goal::Path(grounding.layout.sigs[snapshots].cells.len().max(1)),
            Time::Lasso(steps) => Goal::Lasso(lengths(steps)),
            Time::Run { steps, .. } => Goal::Reach(grounding.end, lengths(steps)),
        };
        if probe.is_some_and(|probe| probe.asks_for_a_run(command.time)) {
            goal = Goal::Reach(grounding.end, Steps { min: 1, max: goal.lengths().1.map(|max| max as u32) });
        }
        Ok(System::new(grounding, goal, options.levers))
    }

    fn new(grounding: Grounding, goal: Goal, levers: Levers) -> System {
        let Grounding { mut circuit, initial, invariant, step, units, layout, hazards, costs, .. } = grounding;
        let mut tableau = Tableau::new(&mut circuit);
        for &formula in &initial {
            tableau.require(Lit::TRUE, formula);
        }
        invariant.iter().for_each(|&formula| tableau.require_always(Lit::TRUE, formula));
        tableau.require_of_steps(step);
        let (constraints, laps) = tableau.finish();
        let mut system = System {
            circuit,
            constraints,
            goal,
            latches: Vec::new(),
            questions: Vec::new(),
            laps,
            layout,
            hazards,
            costs,
            levers,
        };
        if levers.has(Levers::PARTIAL_INSTANCES) {
            system.fix(units.into_iter().map(|(input, value)| input.negated_if(!value)).collect());
        } else {
            system.refresh();
        }
        system.leave_out_idling();
        system
    }

    fn leave_out_idling(&mut self) {
        if self.levers.has(Levers::NO_IDLING) && !matches!(self.goal, Goal::Path(_)) {
            let changes = |&latch: &Lit| {
                let next = self.circuit.next(latch);
                self.circuit.xor(latch, next)
            };
            let changes: Vec<_> = self.latches.iter().map(changes).collect();
            self.constraints.moves = Some(self.circuit.any(changes));
            self.refresh();
        }
    }

    /// Makes these input literals true for good, and then any others that the constraints come to fix.
    pub fn fix(&mut self, mut units: Vec<Lit>) {
        for _ in 0..FIXING_ROUNDS {
            let standing = self.constraints.frozen.iter().chain(&self.constraints.invariant);
            let conjuncts = standing.flat_map(|&constraint| self.circuit.conjuncts(constraint));
            units.extend(conjuncts.filter(|&conjunct| self.circuit.gate(conjunct) == Gate::Input));
            if units.is_empty() {
                break;
            }
            let mut substitution = Substitution::fixing(&self.circuit, units.drain(..));
            self.map(|circuit, lit| substitution.apply(circuit, lit));
        }
        self.refresh();
    }

    /// The same system in a circuit that holds nothing else.
    pub fn compacted(mut self) -> System {
        let old = std::mem::take(&mut self.circuit);
        let cells = self.layout.sigs.values().chain(self.layout.fields.values()).chain(&self.layout.choices);
        let cells = cells.chain(self.layout.witnesses.iter().map(|witness| &witness.cells)).flat_map(Matrix::lits);
        let is_read = old.cone(self.roots().chain(cells));
        let mut images = vec![Lit::TRUE; old.len()];
        let old_laps = std::mem::take(&mut self.laps);
        self.laps.extend(old_laps.first());
        for gate in (1..old.len()).filter(|&gate| is_read[gate]).map(Lit::of_gate) {
            let operands: Lits =
                old.operands(gate).iter().map(|&lit| images[lit.gate()].negated_if(lit.is_negated())).collect();
            images[gate.gate()] = match old.gate(gate) {
                Gate::Input => self.circuit.input(!old.is_frozen(gate)),
                kind => self.circuit.rebuild(kind, &operands),
            };
            if let Some(&lap) = old_laps.get(gate.gate()) {
                self.laps.resize(self.circuit.len(), lap);
            }
        }
        self.map(|_, lit| images[lit.gate()].negated_if(lit.is_negated()));
        self.refresh();
        self
    }

    /// Drops the goal, for an engine that has folded it into the constraints and `question`.
    pub fn ask_only_for(&mut self, question: Lit) {
        self.constraints.fair.clear();
        self.constraints.persistent.clear();
        self.constraints.moves = None;
        (self.constraints.milestone, self.goal, self.questions) = (None, Goal::Path(1), vec![question]);
        self.laps.clear();
        self.refresh();
    }

    /// Adds a latch that says of each state but the first whether the step into it met `condition`.
    pub fn remember(&mut self, condition: Lit) -> Lit {
        let latch = self.circuit.input(true);
        let next = self.circuit.next(latch);
        self.constraints.initial.push(!latch);
        self.constraints.step.push(self.circuit.iff(next, condition));
        self.latches.push(latch);
        if !self.laps.is_empty() {
            self.laps.resize(self.circuit.len(), 0);
        }
        latch
    }

    fn map(&mut self, mut map: impl FnMut(&mut Circuit, Lit) -> Lit) {
        let mut counts = std::mem::take(&mut self.circuit.counts);
        let mut apply = |lit| map(&mut self.circuit, lit);
        for lit in counts.iter_mut().flat_map(|count| count.lits.iter_mut().chain([&mut count.gate])) {
            *lit = apply(*lit);
        }
        self.constraints.map(&mut apply);
        self.layout.map(&mut apply);
        if let Goal::Reach(end, _) = &mut self.goal {
            *end = apply(*end);
        }
        self.circuit.counts = counts;
    }

    /// Brings what is derived from the constraints up to date.
    fn refresh(&mut self) {
        let circuit = &self.circuit;
        let is_read = circuit.cone(self.roots());
        let gates = (0..circuit.len()).filter(|&gate| is_read[gate]).map(Lit::of_gate);
        self.latches =
            gates.filter(|&lit| circuit.gate(lit) == Gate::Next).map(|lit| circuit.operands(lit)[0]).collect();
        self.latches.sort_unstable();
        if !self.laps.is_empty() {
            for gate in self.laps.len()..circuit.len() {
                let deepest =
                    circuit.operands(Lit::of_gate(gate)).iter().map(|operand| self.laps[operand.gate()]).max();
                self.laps.push(deepest.unwrap_or(0));
            }
        }
    }

    /// What some state or step of every trace meets, if that is known.
    pub fn target(&self) -> Option<Milestone> {
        match self.goal {
            Goal::Reach(end, _) => Some(Milestone { reached: end, is_local: true }),
            _ => self.constraints.milestone,
        }
    }

    /// Every literal that an engine may assert.
    pub fn roots(&self) -> impl Iterator<Item = Lit> + '_ {
        let end = if let Goal::Reach(end, _) = self.goal { Some(end) } else { None };
        let milestone = self.constraints.milestone.map(|milestone| milestone.reached);
        self.constraints
            .lists()
            .into_iter()
            .flatten()
            .copied()
            .chain(end)
            .chain(milestone)
            .chain(self.questions.iter().copied())
            .chain(self.constraints.moves)
    }

    /// The last lap of a loop in which the gate can differ from the lap before.
    pub fn last_lap(&self, lit: Lit) -> usize {
        self.laps.get(lit.gate()).map_or(0, |&lap| lap as usize)
    }
}

impl Goal {
    /// The fewest and the most states that a trace may have.
    pub fn lengths(self) -> (usize, Option<usize>) {
        match self {
            Goal::Path(states) => (states, Some(states)),
            Goal::Lasso(steps) | Goal::Reach(_, steps) => {
                (steps.min.max(1) as usize, steps.max.map(|max| max as usize))
            }
        }
    }
}
