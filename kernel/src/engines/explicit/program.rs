//! Running actions on many states at once, each in one bit of a machine word.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::actions::Action;
use super::slice::Bits;
use super::states::States;
use crate::circuit::{Circuit, Gate, Lit};
use crate::{Control, Limit};

/// One bit for each state of a batch.
type Lanes = u128;

pub const LANES: usize = Lanes::BITS as usize;

const GATES_PER_WORK: usize = 500;
/// A successor costs about as much as this many gates.
const GATES_PER_SUCCESSOR: usize = 10;

/// Actions, with the order in which to compute their gates.
pub struct Program {
    /// The gates that read no pick, which all actions share.
    common: Vec<Lit>,
    /// For each action, the gates that it needs before each pick, and then after the last.
    actions: Vec<(Action, Vec<Vec<Lit>>)>,
}

pub struct Machine<'a> {
    circuit: &'a Circuit,
    bits: Bits,
    values: Vec<Lanes>,
    batch: Range<usize>,
    /// The gates computed since the work was last reported.
    effort: usize,
}

/// Hears of the lanes in which an action can be taken with the present picks.
type Taken<'t> = dyn FnMut(&mut Machine, &Action, Lanes) + 't;

impl Program {
    pub fn new(circuit: &Circuit, bits: Bits, actions: Vec<Action>) -> Program {
        let reads_pick = circuit.readers(|input| bits.is_picked(input));
        let mut shared = Vec::new();
        let mut schedule = |action: Action| {
            let before_picks = action.picks.iter().map(|pick| vec![pick.guard, pick.possible.low, pick.possible.high]);
            let at_last = action.flips.iter().map(|flip| flip.1).chain([action.guard]).collect();
            let (mut seen, mut stages) = (FxHashSet::default(), Vec::new());
            for mut pending in before_picks.chain([at_last]) {
                let mut gates = Vec::new();
                while let Some(gate) = pending.pop().map(Lit::unsigned) {
                    if !reads_pick[gate.gate()] {
                        shared.push(gate);
                    } else if circuit.gate(gate) != Gate::Input && seen.insert(gate) {
                        gates.push(gate);
                        pending.extend(circuit.operands(gate));
                    }
                }
                gates.sort_unstable();
                stages.push(gates);
            }
            (action, stages)
        };
        let actions = actions.into_iter().map(&mut schedule).collect();
        let is_needed = circuit.cone(shared);
        let needed = (1..circuit.len()).filter(|&gate| is_needed[gate]).map(Lit::of_gate);
        Program { common: needed.filter(|&gate| circuit.gate(gate) != Gate::Input).collect(), actions }
    }
}

impl<'a> Machine<'a> {
    pub fn new(circuit: &'a Circuit, bits: Bits) -> Machine<'a> {
        let mut values = vec![0; circuit.len()];
        values[Lit::TRUE.gate()] = Lanes::MAX;
        Machine { circuit, bits, values, batch: 0..0, effort: 0 }
    }

    /// Takes on these states: at least one, and at most [`LANES`].
    pub fn load(&mut self, states: &States, batch: Range<usize>) {
        self.values[self.bits.now(0).gate()..][..self.bits.count].fill(0);
        for (lane, state) in batch.clone().enumerate() {
            for (position, &word) in states.words(state).iter().enumerate() {
                for bit in ones(word.into()) {
                    self.values[self.bits.now(64 * position + bit).gate()] |= 1 << lane;
                }
            }
        }
        self.batch = batch;
    }

    /// The first state of the batch in which some action can be taken.
    pub fn first_enabled(&mut self, program: &Program, control: &Control) -> Result<Option<usize>, Limit> {
        let mut enabled = 0;
        self.run(program, &mut |_, _, lanes| enabled |= lanes, control)?;
        Ok(ones(enabled).next().map(|lane| self.batch.start + lane))
    }

    pub fn add_successors(&mut self, program: &Program, states: &mut States, control: &Control) -> Result<(), Limit> {
        let width = states.width();
        // For each lane, the bits that the action at hand flips.
        let mut differences = vec![0u64; LANES * width];
        let mut add = |machine: &mut Machine, action: &Action, lanes: Lanes| {
            let mut moving = 0;
            for &(latch, flips) in &action.flips {
                let flipping = machine.value(flips) & lanes;
                moving |= flipping;
                for lane in ones(flipping) {
                    differences[lane * width + latch / 64] |= 1 << (latch % 64);
                }
            }
            for lane in ones(moving) {
                let difference = &mut differences[lane * width..][..width];
                states.add_successor(machine.batch.start + lane, difference);
                difference.fill(0);
            }
            machine.effort += action.flips.len() + GATES_PER_SUCCESSOR * moving.count_ones() as usize;
        };
        self.run(program, &mut add, control)
    }

    fn run(&mut self, program: &Program, taken: &mut Taken, control: &Control) -> Result<(), Limit> {
        self.compute(&program.common);
        for (action, stages) in &program.actions {
            // A pick that was made one way, and the lanes in which it is still to be made the other.
            let mut untried = vec![(0, Lanes::MAX >> (LANES - self.batch.len()))];
            while let Some((mut stage, mut lanes)) = untried.pop() {
                if stage > 0 {
                    self.values[action.picks[stage - 1].input.gate()] = 0;
                }
                while lanes != 0 {
                    self.compute(&stages[stage]);
                    let Some(pick) = action.picks.get(stage) else {
                        taken(self, action, lanes & self.value(action.guard));
                        break;
                    };
                    let [low, high] = [pick.possible.low, pick.possible.high].map(|lit| self.value(lit));
                    (stage, lanes) = (stage + 1, lanes & self.value(pick.guard));
                    self.values[pick.input.gate()] = high;
                    if lanes & low & high != 0 {
                        untried.push((stage, lanes & low & high));
                    }
                }
                if self.effort > 100 * GATES_PER_WORK {
                    control.spend(std::mem::take(&mut self.effort) / GATES_PER_WORK)?;
                }
            }
        }
        Ok(())
    }

    fn compute(&mut self, gates: &[Lit]) {
        self.effort += 1 + gates.len();
        for &gate in gates {
            self.values[gate.gate()] = match (self.circuit.gate(gate), self.circuit.operands(gate)) {
                (Gate::And, operands) => operands.iter().fold(Lanes::MAX, |all, &operand| all & self.value(operand)),
                (Gate::Xor, &[a, b]) => self.value(a) ^ self.value(b),
                (Gate::Ite, &[condition, then, otherwise]) => {
                    self.value(condition) & self.value(then) | self.value(!condition) & self.value(otherwise)
                }
                _ => unreachable!("a slice has no other gate"),
            };
        }
    }

    fn value(&self, lit: Lit) -> Lanes {
        self.values[lit.gate()] ^ Lanes::from(lit.is_negated()).wrapping_neg()
    }
}

/// The positions of the bits that are set.
fn ones(word: Lanes) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
