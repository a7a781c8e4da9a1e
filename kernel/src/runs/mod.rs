//! Running a model forwards: one step at a time, at random, or through all its states.
//!
//! A [`Runner`] asks a solver for single steps, which works for any step. Where the step compiles, [`random`] and
//! [`census`] run it as the explicit engine does.

mod census;
mod questions;
mod random;
mod trail;

use std::ops::Range;
use std::sync::Arc;

use alnico_ir::{Atom, Command, FieldId, Model, Relation, SigId, Sizes, Trace, TupleSet, Universe};
use itertools::Itertools;

pub use self::census::Census;
use self::questions::Questions;
pub use self::random::{Sampling, Tally};
pub use self::trail::{Trail, Way};
use crate::circuit::{Gate, Horizon, Lit};
use crate::engines::bounded::pins;
use crate::engines::explicit::compiled::Compiled;
use crate::engines::explicit::states::{State, bit};
use crate::sat::{self, SatLit};
use crate::translate::ground::Matrix;
use crate::translate::system::System;
use crate::{Control, Failure, Hazards, Levers, Limit, Options, Pin};

pub struct Runner {
    system: Arc<System>,
    /// How many of the fields are part of a state.
    fields: usize,
    /// For each bit of a snapshot, its input. Those that change come first.
    inputs: Vec<Lit>,
    /// For each action, the cell that says it is taken.
    switches: Vec<Lit>,
    goal: Lit,
    symmetry: u32,
    first: Questions,
    step: Questions,
}

/// One state, with the static relations.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Snapshot(State);

#[derive(Clone, Debug)]
pub struct Run {
    pub states: Vec<Snapshot>,
    /// The action of each step, or none at all if they are not known.
    pub actions: Vec<usize>,
}

/// Hears of a run to the end of the command, and says whether it wants no other.
pub type Arrival<'a> = dyn FnMut(&Runner, &Run) -> bool + 'a;

impl Runner {
    /// The command is a [run](alnico_ir::Time::Run) whose step takes an action if its switch is not empty, and some action
    /// in any case. The switches are `var` fields that nothing primes, and so are all the fields from `fields` on.
    pub fn new(
        (model, command, sizes): (&Model, &Command, &Sizes),
        fields: usize,
        switches: &[FieldId],
        options: &Options,
        control: &Control,
    ) -> Result<Runner, Failure> {
        sat::check_environment()?;
        // A run may start from any renaming of a state.
        let levers = options.levers.without(Levers::CANONICAL_HEAPS | Levers::WITNESSES_FIRST);
        let system = System::translate(model, command, sizes, &Options { levers, ..options.clone() }, None, control)?;
        let (circuit, layout) = (&system.circuit, &system.layout);
        let cells = layout.sigs.values().chain(layout.fields.values().take(fields)).flat_map(Matrix::lits);
        let is_cell = circuit.cone(cells);
        let is_in_step = circuit.cone(system.constraints.step.iter().chain(&system.constraints.invariant).copied());
        let is_in_state = |input: &Lit| {
            let is_carried = circuit.is_frozen(*input) && is_in_step[input.gate()] || system.latches.contains(input);
            circuit.gate(*input) == Gate::Input && (is_cell[input.gate()] || is_carried)
        };
        let inputs = (1..circuit.len()).map(Lit::of_gate).filter(is_in_state);
        let inputs = inputs.sorted_by_key(|&input| circuit.is_frozen(input)).collect_vec();
        let switches =
            switches.iter().map(|&switch| layout.fields[switch].lits().next().unwrap_or(Lit::FALSE)).collect();
        let goal = system.target().map_or(Lit::FALSE, |target| target.reached);
        let system = Arc::new(system);
        let [first, step] = [0, 1].map(|state| Questions::new(&system, &inputs, state, control));
        Ok(Runner { first: first?, step: step?, system, fields, inputs, switches, goal, symmetry: options.symmetry })
    }

    pub fn universe(&self) -> &Arc<Universe> {
        &self.system.layout.universe
    }

    /// The positions in the universe of the runs of atoms that nothing in the model tells apart.
    pub fn classes(&self) -> &[Range<u32>] {
        &self.system.layout.classes
    }

    /// Those that the signature may hold. The integers are among them only if the universe lists them.
    pub fn atoms_of(&self, sig: SigId) -> Vec<Atom> {
        let layout = &self.system.layout;
        layout.sigs[sig].cells.iter().filter_map(|cell| layout.atom(cell.0 as u32)).collect()
    }

    /// All the tuples that the field may hold.
    pub fn ceiling(&self, field: FieldId) -> TupleSet {
        self.system.layout.value(&self.system.layout.fields[field], |_| true)
    }

    pub fn hazards(&self) -> &Hazards {
        &self.system.hazards
    }

    /// The first states that fit the pins, or `most` of them and one more.
    pub fn initial(&mut self, pins: &[Pin], most: usize, control: &Control) -> Result<Vec<Snapshot>, Limit> {
        self.first.renew(&self.inputs, 0, control)?;
        let assumptions = self.first.assuming(pins::cells(&self.system, pins));
        self.first.list(assumptions, most, control)
    }

    /// The states that one of the actions leads to, or `most` of them and one more. A pin speaks of state 0, where the
    /// step starts and its choices are made, or of state 1.
    pub fn successors(
        &mut self,
        from: &Snapshot,
        actions: &[usize],
        pins: &[Pin],
        most: usize,
        control: &Control,
    ) -> Result<Vec<Snapshot>, Limit> {
        self.step.renew(&self.inputs, 1, control)?;
        let mut assumptions = self.leaving(from, actions);
        assumptions.extend(self.step.assuming(pins::cells(&self.system, pins)));
        self.step.list(assumptions, most, control)
    }

    /// The values that some of the fields of a step have in each way to take the action, or in `most` ways.
    pub fn choices(
        &mut self,
        from: &Snapshot,
        action: usize,
        pins: &[Pin],
        fields: &[FieldId],
        most: usize,
        control: &Control,
    ) -> Result<Vec<Vec<TupleSet>>, Limit> {
        self.step.renew(&self.inputs, 1, control)?;
        let (system, mut assumptions) = (Arc::clone(&self.system), self.leaving(from, &[action]));
        assumptions.extend(self.step.assuming(pins::cells(&system, pins)));
        let cells = fields.iter().flat_map(|&field| system.layout.fields[field].lits()).collect_vec();
        let variables = self.step.assuming(cells.iter().map(|&cell| (cell, 0)));
        let found = self.step.list_values(&variables, assumptions, most, control)?;
        let decoded = |values: &State| {
            let is_true = |cell| cells.iter().position(|&other| other == cell).is_some_and(|at| bit(values, at));
            fields.iter().map(|&field| system.layout.value(&system.layout.fields[field], is_true)).collect()
        };
        Ok(found.iter().take(most).map(decoded).collect())
    }

    /// The states as a finite trace, without the fields that only a step has.
    pub fn trace(&self, states: &[Snapshot]) -> Trace {
        let (circuit, layout) = (&self.system.circuit, &self.system.layout);
        let mut values = vec![false; circuit.len()];
        let state = |snapshot: &Snapshot| {
            for (position, input) in self.inputs.iter().enumerate() {
                values[input.gate()] = bit(&snapshot.0, position);
            }
            let mut state = layout.state(|cell| circuit.value_of_cell(cell, &|input| values[input.gate()]));
            state.fields = state.fields.values().take(self.fields).cloned().collect();
            state
        };
        let states = states.iter().map(state).collect();
        Trace { universe: Arc::clone(&layout.universe), states, loop_to: None, witnesses: Vec::new() }
    }

    /// Whether the pins settle every relation that can change, so that a step has one successor at most.
    pub fn is_settled_by(&self, pins: &[Pin]) -> bool {
        let layout = &self.system.layout;
        let pinned = pins.iter().filter(|pin| pin.state == 1).map(|pin| match pin.relation {
            Relation::Sig(sig) => &layout.sigs[sig],
            Relation::Field(field) => &layout.fields[field],
        });
        let is_latch =
            |cell: &Lit| self.system.circuit.gate(*cell) == Gate::Input && !self.system.circuit.is_frozen(*cell);
        let latches = self.inputs.iter().take_while(|input| is_latch(input)).count();
        pinned.flat_map(Matrix::lits).filter(is_latch).sorted_unstable().dedup().count() == latches
    }

    /// The assumptions for a step from this state by one of the actions.
    fn leaving(&mut self, from: &Snapshot, actions: &[usize]) -> Vec<SatLit> {
        let lits = self.being(from).chain(self.taking(actions)).collect_vec();
        self.step.assuming(lits.into_iter())
    }

    /// That state 0 is this one.
    fn being(&self, state: &Snapshot) -> impl Iterator<Item = (Lit, usize)> {
        self.inputs.iter().zip(0..).map(|(input, position)| (input.negated_if(!bit(&state.0, position)), 0))
    }

    /// That the step from state 0 takes one of the actions.
    fn taking(&self, actions: &[usize]) -> impl Iterator<Item = (Lit, usize)> {
        let others = self.switches.iter().zip(0..).filter(|(_, action)| !actions.contains(action));
        others.map(|(&switch, _)| (!switch, 0))
    }

    /// Whether the command may end in this state, or in a step from it.
    fn meets_goal(&mut self, state: &Snapshot, control: &Control) -> Result<bool, Limit> {
        if self.goal == Lit::FALSE {
            return Ok(false);
        }
        let lits = self.being(state).chain([(self.goal, 0)]).collect_vec();
        let is_of_a_step = self.system.circuit.horizon(self.goal) == Horizon::Step;
        let mut assumptions = self.step.assuming(lits.into_iter());
        assumptions.extend(is_of_a_step.then_some(self.step.is_reached));
        self.step.unrolling.sat.solve(&assumptions, control)
    }

    /// `None` if the step is too hard to compile. Also gives the model's action behind each compiled one.
    fn compiled(&self, control: &Control) -> Result<Option<(Compiled, Vec<usize>)>, Limit> {
        if !self.system.levers.has(Levers::EXPLICIT) {
            return Ok(None);
        }
        let compiled = Compiled::whole(&self.system, self.goal, &self.inputs, &self.switches, control);
        tracing::debug!(is_compiled = compiled.is_ok(), "step");
        control.check().map(|()| compiled.ok())
    }
}
