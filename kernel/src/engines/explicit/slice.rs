//! The part of a system that a goal can depend on, in a circuit of its own.

use alnico_ir::with_stack;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Circuit, Gate, Horizon, Lit, Lits};
use crate::translate::ground::Matrix;
use crate::translate::system::System;
use crate::{Control, Limit};

/// One pass over this many gates takes one unit of work.
const GATES_PER_WORK: usize = 200;

/// Its circuit has no temporal gate and no twin.
pub struct Slice {
    pub circuit: Circuit,
    pub bits: Bits,
    /// For each bit of a state, the system's input.
    pub inputs: Vec<Lit>,
    pub goal: Relation,
    pub step: Relation,
}

/// What a slice keeps of the inputs that are no cell of a relation, such as those that track the temporal formula.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Kept,
    /// They are free in each step. A state then is nothing but relations, whose atoms can be renamed.
    Forgotten,
}

/// The inputs of a slice. A state is its latches, and then the frozen inputs that it reads.
///
/// The bits of the present state come first, then a stand-in for each latch that an action [picks](Bits::picked), the
/// latches in the next state, and last the *choices*: inputs that are free in each step.
#[derive(Clone, Copy)]
pub struct Bits {
    pub count: usize,
    pub latches: usize,
}

/// What must hold of a state, some choices, and perhaps a next state.
pub struct Relation {
    pub constraints: Vec<Lit>,
    /// The constraints that every state obeys, said of the next. `None` if that is not asked about.
    pub of_next_state: Option<Vec<Lit>>,
}

impl Bits {
    pub fn now(self, bit: usize) -> Lit {
        Lit::of_gate(1 + bit)
    }

    pub fn picked(self, latch: usize) -> Lit {
        Lit::of_gate(1 + self.count + latch)
    }

    pub fn next(self, latch: usize) -> Lit {
        Lit::of_gate(1 + self.count + self.latches + latch)
    }

    pub fn is_picked(self, input: Lit) -> bool {
        (self.picked(0)..self.next(0)).contains(&input)
    }

    /// Whether the input is a choice, or of the next state.
    pub fn is_unknown(self, input: Lit) -> bool {
        input >= self.next(0)
    }

    pub fn is_choice(self, input: Lit) -> bool {
        input >= self.next(self.latches)
    }
}

impl Slice {
    pub fn new(system: &System, goal: Lit, hidden: Hidden, control: &Control) -> Result<Slice, Limit> {
        let old = &system.circuit;
        let conjuncts = |list: &[Lit]| list.iter().flat_map(|&lit| old.conjuncts(lit)).unique().collect_vec();
        let (mut steps, mut invariants) =
            (conjuncts(&system.constraints.step), conjuncts(&system.constraints.invariant));
        let is_cell = old.cone(system.layout.relations().chain(system.layout.skolems()).flat_map(Matrix::lits));
        let is_kept = |input: Lit| hidden == Hidden::Kept || is_cell[input.gate()];
        let reads_lost_latch = old.readers(|input| !is_kept(input) && system.latches.binary_search(&input).is_ok());
        let goal = if reads_lost_latch[goal.gate()] { Lit::TRUE } else { goal };
        steps.retain(|step| !reads_lost_latch[step.gate()]);
        invariants.retain(|invariant| !reads_lost_latch[invariant.gate()]);
        let reads_lost = old.readers(|input| !is_kept(input));
        invariants.extend(conjuncts(&system.constraints.frozen).into_iter().filter(|it| reads_lost[it.gate()]));
        let changes = |input| !(old.is_frozen(input) && is_kept(input));
        let is_relevant = influence(old, goal, &[&steps[..], &invariants].concat(), changes, control)?;
        steps.retain(|step| is_relevant[step.gate()]);
        invariants.retain(|invariant| is_relevant[invariant.gate()]);

        let relevant = |kind| (1..old.len()).map(Lit::of_gate).filter(move |&lit| old.gate(lit) == kind);
        let relevant = |kind| relevant(kind).filter(|lit| is_relevant[lit.gate()]);
        let latches = relevant(Gate::Next).map(|next| old.operands(next)[0]).sorted().collect_vec();
        let (frozen, choices): (Vec<_>, Vec<_>) = relevant(Gate::Input)
            .filter(|input| latches.binary_search(input).is_err())
            .partition(|&input| !changes(input));
        Ok(Selection { latches, frozen, choices, steps, invariants }.copied(old, goal, &[]).0)
    }

    /// All of a system, with these inputs for a state: the changing ones first. Also gives the images of `switches`.
    pub fn whole(system: &System, goal: Lit, inputs: &[Lit], switches: &[Lit]) -> (Slice, Vec<Lit>) {
        let (old, constraints) = (&system.circuit, &system.constraints);
        let conjuncts = |list: &[Lit]| list.iter().flat_map(|&lit| old.conjuncts(lit)).unique().collect_vec();
        let (frozen, latches) = inputs.iter().partition(|&&input| old.is_frozen(input));
        let (is_in_state, all) = (FxHashSet::from_iter(inputs), (1..old.len()).map(Lit::of_gate));
        let choices = all.filter(|lit| old.gate(*lit) == Gate::Input && !is_in_state.contains(lit)).collect();
        let (steps, invariants) = (conjuncts(&constraints.step), conjuncts(&constraints.invariant));
        Selection { latches, frozen, choices, steps, invariants }.copied(old, goal, switches)
    }
}

/// The parts of a system that go into a slice.
struct Selection {
    latches: Vec<Lit>,
    frozen: Vec<Lit>,
    /// Sorted.
    choices: Vec<Lit>,
    steps: Vec<Lit>,
    invariants: Vec<Lit>,
}

impl Selection {
    fn copied(self, old: &Circuit, goal: Lit, others: &[Lit]) -> (Slice, Vec<Lit>) {
        let Selection { latches, frozen, choices, steps, invariants } = self;
        let reads_choice = old.readers(|input| choices.binary_search(&input).is_ok());
        let (of_choices, of_states): (Vec<_>, Vec<_>) = invariants.iter().partition(|it| reads_choice[it.gate()]);

        let bits = Bits { count: latches.len() + frozen.len(), latches: latches.len() };
        let inputs = [latches, frozen].concat();
        let mut copier = Copier::new(old, bits, &inputs, &choices);
        let [goal_now, of_choices, steps] = [vec![goal], of_choices, steps].map(|lits| copier.copy_all(&lits, false));
        let step = Relation {
            constraints: [&steps[..], &of_choices].concat(),
            of_next_state: Some(copier.copy_all(&of_states, true)),
        };
        let goal = if old.horizon(goal) == Horizon::Step {
            Relation {
                constraints: [&goal_now[..], &step.constraints].concat(),
                of_next_state: step.of_next_state.clone(),
            }
        } else {
            Relation { constraints: [goal_now, of_choices].concat(), of_next_state: None }
        };
        let others = copier.copy_all(others, false);
        (Slice { circuit: copier.circuit, bits, inputs, goal, step }, others)
    }
}

/// Marks the gates of the goal, and of every constraint that a chain of changing inputs ties to it.
fn influence(
    circuit: &Circuit,
    goal: Lit,
    constraints: &[Lit],
    changes: impl Fn(Lit) -> bool,
    control: &Control,
) -> Result<Vec<bool>, Limit> {
    let mut is_relevant = circuit.cone([goal]);
    loop {
        control.spend(circuit.len() / GATES_PER_WORK)?;
        let is_tied = circuit.readers(|input| is_relevant[input.gate()] && changes(input));
        let wider = circuit.cone(constraints.iter().copied().filter(|it| is_tied[it.gate()]).chain([goal]));
        if wider == is_relevant {
            return Ok(wider);
        }
        is_relevant = wider;
    }
}

pub struct Copier<'a> {
    old: &'a Circuit,
    pub circuit: Circuit,
    /// By gate, and whether it is said of the next state.
    images: FxHashMap<(Lit, bool), Lit>,
}

impl<'a> Copier<'a> {
    pub fn new(old: &'a Circuit, bits: Bits, inputs: &[Lit], choices: &[Lit]) -> Copier<'a> {
        let (mut circuit, mut images) = (Circuit::default(), FxHashMap::default());
        while circuit.len() < bits.next(bits.latches).gate() {
            circuit.input(true);
        }
        for (bit, &input) in inputs.iter().enumerate() {
            images.insert((input, false), bits.now(bit));
            images.insert((input, true), if bit < bits.latches { bits.next(bit) } else { bits.now(bit) });
        }
        images.extend(choices.iter().map(|&choice| ((choice, false), circuit.input(true))));
        Copier { old, circuit, images }
    }

    pub fn copy_all(&mut self, lits: &[Lit], is_next: bool) -> Vec<Lit> {
        lits.iter().map(|&lit| self.copy(lit, is_next)).collect()
    }

    fn copy(&mut self, lit: Lit, is_next: bool) -> Lit {
        let (gate, old) = (lit.unsigned(), self.old);
        let image = self.images.get(&(gate, is_next)).copied().unwrap_or_else(|| {
            with_stack(|| match (old.gate(gate), old.operands(gate)) {
                (Gate::True, _) => gate,
                (Gate::Next, &[latch]) => self.copy(latch, true),
                // The first twin spells out what a step defines, and the second is the shorter.
                (Gate::Twin, &[first, _]) if old.horizon(gate) == Horizon::Step => self.copy(first, is_next),
                (Gate::Twin, &[_, second]) => self.copy(second, is_next),
                (kind, operands) => {
                    let operands: Lits = operands.iter().map(|&operand| self.copy(operand, is_next)).collect();
                    self.circuit.rebuild(kind, &operands)
                }
            })
        });
        self.images.insert((gate, is_next), image);
        image.negated_if(lit.is_negated())
    }
}
