//! The graph of all the states that a command's runs reach, with nothing added, and nothing left out unless it says so.
//!
//! A slice may have more paths than its system, which is harmless in a search for one path but not where a formula also
//! says that there is none. Here a state has every cell of every relation, and only those.

mod solving;
mod step;

use std::sync::Arc;

use alnico_ir::{Command, FieldId, Model, Relation, Sizes, Trace};
use itertools::Itertools;

use self::solving::Solving;
use self::step::Step;
use super::breadth::MOST_BYTES;
use super::cycles::{Exploration, Graph};
use super::digraph::Digraph;
use super::states::{States, bit};
use crate::circuit::{Gate, Lit};
use crate::translate::ground::Matrix;
use crate::translate::system::System;
use crate::{Control, Failure, Hazards, Levers, Limit, Options};

/// The work that finding the graph may take. See [`Control::with_budget`].
const MOST_WORK: u64 = 20_000_000;

/// The initial states come first, and the others follow breadth first.
pub struct StateGraph {
    system: Arc<System>,
    cells: Cells,
    graph: Graph,
    initial: usize,
    cut_short: Option<Limit>,
}

/// The states, sorted by the values of some relations.
pub struct Classes {
    /// The class of each state.
    pub of_state: Vec<u32>,
    /// A state of each class.
    pub members: Vec<u32>,
}

/// The inputs that the relations are made of, each of which is one bit of a state.
struct Cells {
    /// Those that change come first.
    inputs: Vec<Lit>,
    changing: usize,
    /// By gate.
    bits: Vec<Option<usize>>,
}

impl StateGraph {
    /// For a command whose time is [`alnico_ir::Time::Run`], of which only the facts and the step count.
    ///
    /// With [`Options::symmetry`], it may lack initial states that are renamings of others. `selectors` are the fields whose
    /// next value says which kind of step is taken, and only help to compile it.
    pub fn new(
        model: &Model,
        command: &Command,
        sizes: &Sizes,
        selectors: &[FieldId],
        options: &Options,
        control: &Control,
    ) -> Result<StateGraph, Failure> {
        crate::sat::check_environment()?;
        // These number the atoms by what is true of one state, or by what one command chooses.
        let levers = options.levers.without(Levers::CANONICAL_HEAPS | Levers::WITNESSES_FIRST);
        let options = Options { levers, ..options.clone() };
        let system = Arc::new(System::translate(model, command, sizes, &options, None, control)?);
        let cells = Cells::of(&system);
        let limit = |message: String| Limit::Size { message, span: command.name.span };
        if system.latches.iter().any(|&latch| cells.bit(latch).is_none()) {
            return Err(limit("the step depends on more than the state that it starts from".to_owned()).into());
        }
        let selectors = selectors.iter().flat_map(|&field| system.layout.fields[field].lits()).collect_vec();
        let budget = control.with_budget(MOST_WORK);
        let mut exploration = Exploration::new(States::new(cells.inputs.len()));
        let listed = solving::add_initial_states(&mut exploration.states, &system, &cells, options.symmetry, &budget);
        let initial = exploration.states.len();
        let is_whole = listed.and_then(|()| explore(&mut exploration, &system, &cells, &selectors, &options, &budget));
        control.check()?;
        let obstacle = match is_whole {
            Ok(true) => None,
            Ok(false) => Some(format!("does not fit {} MB", MOST_BYTES >> 20)),
            Err(Limit::Work) => Some("takes too much work".to_owned()),
            Err(other) => return Err(other.into()),
        };
        let found = exploration.states.len();
        let cut_short =
            obstacle.map(|it| limit(format!("the graph of reachable states {it}; {found} states were found")));
        Ok(StateGraph { system, cells, graph: exploration.into_graph(), initial, cut_short })
    }

    /// Why some states and steps are missing, if any are. Those that it has are real even then.
    pub fn cut_short(&self) -> Option<&Limit> {
        self.cut_short.as_ref()
    }

    pub fn states(&self) -> usize {
        self.graph.states.len()
    }

    /// How many of the states are initial.
    pub fn initial(&self) -> usize {
        self.initial
    }

    pub fn steps(&self) -> &Digraph {
        &self.graph.steps
    }

    pub fn hazards(&self) -> &Hazards {
        &self.system.hazards
    }

    /// A shortest path from an initial state.
    pub fn path_to(&self, state: u32) -> Vec<u32> {
        self.graph.states.path_to(state as usize).into_iter().map(|state| state as u32).collect()
    }

    /// The states of one class have the same configuration, and agree on these relations.
    pub fn classes(&self, relations: &[Relation]) -> Classes {
        let (layout, Cells { inputs, changing, .. }) = (&self.system.layout, &self.cells);
        let matrix = |relation: &Relation| match *relation {
            Relation::Sig(sig) => &layout.sigs[sig],
            Relation::Field(field) => &layout.fields[field],
        };
        let is_read = self.system.circuit.cone(relations.iter().map(matrix).flat_map(Matrix::lits));
        let is_kept = inputs.iter().enumerate().map(|(bit, input)| bit >= *changing || is_read[input.gate()]);
        let mask = super::states::packed(&is_kept.collect_vec());
        let (mut known, mut masked) = (States::new(inputs.len()), mask.clone());
        let mut classes = Classes { of_state: Vec::with_capacity(self.states()), members: Vec::new() };
        for state in 0..self.states() {
            for ((masked, word), mask) in masked.iter_mut().zip(self.graph.states.words(state)).zip(&mask) {
                *masked = word & mask;
            }
            let class = known.add(&masked, None);
            if class == classes.members.len() {
                classes.members.push(state as u32);
            }
            classes.of_state.push(class as u32);
        }
        classes
    }

    /// The values of these states, which have one configuration.
    pub fn trace(&self, states: &[u32], loop_to: Option<usize>) -> Trace {
        let layout = &self.system.layout;
        let decode = |&state: &u32| layout.state(|cell| self.value(cell, self.graph.states.words(state as usize)));
        let states = states.iter().map(decode).collect();
        Trace { universe: Arc::clone(&layout.universe), states, loop_to, witnesses: Vec::new() }
    }

    fn value(&self, cell: Lit, state: &[u64]) -> bool {
        let of_input = |input: Lit| self.cells.bit(input).is_some_and(|position| bit(state, position));
        self.system.circuit.value_of_cell(cell, &of_input)
    }
}

/// As [`Exploration::run`]. A step that cannot be compiled is left to the solver.
fn explore(
    exploration: &mut Exploration,
    system: &Arc<System>,
    cells: &Cells,
    selectors: &[Lit],
    options: &Options,
    control: &Control,
) -> Result<bool, Limit> {
    let may_compile = options.levers.has(Levers::EXPLICIT);
    let step = if may_compile { Step::compile(system, cells, selectors, control)? } else { None };
    tracing::debug!(
        bits = cells.inputs.len(),
        initial = exploration.states.len(),
        is_compiled = step.is_some(),
        "exploring"
    );
    match &step {
        Some(step) => exploration.run(&mut step.running(), control),
        None => exploration.run(&mut Solving::new(system, cells, control)?, control),
    }
}

impl Cells {
    fn of(system: &System) -> Cells {
        let circuit = &system.circuit;
        let is_read = circuit.cone(system.layout.relations().flat_map(Matrix::lits));
        let gates = (0..circuit.len()).map(Lit::of_gate);
        let (frozen, changing): (Vec<_>, Vec<_>) = gates
            .filter(|&gate| is_read[gate.gate()] && circuit.gate(gate) == Gate::Input)
            .partition(|&input| circuit.is_frozen(input));
        let (changing, inputs) = (changing.len(), [changing, frozen].concat());
        let mut bits = vec![None; circuit.len()];
        for (bit, input) in inputs.iter().enumerate() {
            bits[input.gate()] = Some(bit);
        }
        Cells { inputs, changing, bits }
    }

    fn bit(&self, lit: Lit) -> Option<usize> {
        self.bits[lit.gate()]
    }
}
