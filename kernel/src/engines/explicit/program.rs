//! Running actions on many states at once, each in one bit of a machine word.

use rustc_hash::FxHashSet;

use super::actions::Action;
use super::slice::Bits;
use super::states::flip;
use crate::circuit::{Circuit, Gate, Lit};
use crate::{Control, Limit};

/// One bit for each state of a batch.
pub type Lanes = u128;

pub const LANES: usize = Lanes::BITS as usize;

const GATES_PER_WORK: usize = 500;
/// A successor costs about as much as this many gates.
const GATES_PER_SUCCESSOR: usize = 10;

/// Actions, with the order in which to compute their gates.
#[derive(Default)]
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
    /// The lanes that hold a state.
    loaded: Lanes,
    /// The gates computed so far, and how many of them have been reported as work.
    effort: usize,
    reported: usize,
    /// How often [`Machine::steps`] has taken each action.
    pub taken: Vec<usize>,
}

/// Hears of the lanes in which an action can be taken with the present picks.
type Taken<'t> = dyn FnMut(&mut Machine, usize, Lanes) + 't;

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

    pub fn actions(&self) -> impl ExactSizeIterator<Item = &Action> {
        self.actions.iter().map(|(action, _)| action)
    }
}

impl<'a> Machine<'a> {
    pub fn new(circuit: &'a Circuit, bits: Bits) -> Machine<'a> {
        let mut values = vec![0; circuit.len()];
        values[Lit::TRUE.gate()] = Lanes::MAX;
        Machine { circuit, bits, values, loaded: 0, effort: 0, reported: 0, taken: Vec::new() }
    }

    /// Takes on these states, at most [`LANES`] of them.
    pub fn load<'s>(&mut self, states: impl Iterator<Item = &'s [u64]>) {
        self.state().fill(0);
        self.loaded = 0;
        for (lane, state) in states.enumerate() {
            self.loaded |= 1 << lane;
            for (position, &word) in state.iter().enumerate() {
                for bit in ones(word.into()) {
                    self.values[self.bits.now(64 * position + bit).gate()] |= 1 << lane;
                }
            }
        }
    }

    /// Each bit of the loaded states.
    pub fn state(&mut self) -> &mut [Lanes] {
        &mut self.values[self.bits.now(0).gate()..][..self.bits.count]
    }

    /// The lanes in which some action can be taken.
    pub fn enabled(&mut self, program: &Program, control: &Control) -> Result<Lanes, Limit> {
        let mut enabled = 0;
        self.run(program, &mut |_, _, lanes| enabled |= lanes, control)?;
        Ok(enabled)
    }

    /// Tells `reach` of the lane of each step, and of the bits that it flips. It hears of those that flip none only if
    /// `counts_idling`.
    pub fn steps(
        &mut self,
        program: &Program,
        counts_idling: bool,
        mut reach: impl FnMut(usize, &mut [u64]),
        control: &Control,
    ) -> Result<(), Limit> {
        let width = self.bits.count.div_ceil(64);
        self.taken.resize(program.actions.len(), 0);
        // For each lane, the bits that the action at hand flips.
        let mut differences = vec![0u64; LANES * width];
        let mut take = |machine: &mut Machine, number: usize, lanes: Lanes| {
            let action = &program.actions[number].0;
            machine.taken[number] += lanes.count_ones() as usize;
            let mut moving = if counts_idling { lanes } else { 0 };
            for &(latch, flips) in &action.flips {
                let flipping = machine.value(flips) & lanes;
                moving |= flipping;
                for lane in ones(flipping) {
                    flip(&mut differences[lane * width..], latch);
                }
            }
            for lane in ones(moving) {
                let difference = &mut differences[lane * width..][..width];
                reach(lane, difference);
                difference.fill(0);
            }
            machine.effort += action.flips.len() + GATES_PER_SUCCESSOR * moving.count_ones() as usize;
        };
        self.run(program, &mut take, control)
    }

    /// Must come before [`Machine::attempt`], whenever the states have changed.
    pub fn prepare(&mut self, program: &Program) {
        self.compute(&program.common);
    }

    /// Tries one way to take an action, with `wanted` for each latch that is free to be either. Gives the lanes in which
    /// that works, and leaves in `flips` when each of the action's latches flips.
    pub fn attempt(
        &mut self,
        program: &Program,
        action: usize,
        mut wanted: impl FnMut(usize) -> Lanes,
        flips: &mut Vec<Lanes>,
    ) -> Lanes {
        let ((action, stages), mut lanes) = (&program.actions[action], self.loaded);
        for (pick, stage) in action.picks.iter().zip(stages) {
            self.compute(stage);
            lanes &= self.value(pick.guard);
            if lanes == 0 {
                return 0;
            }
            let [low, high] = [pick.possible.low, pick.possible.high].map(|lit| self.value(lit));
            self.values[pick.input.gate()] = high & (!low | wanted(pick.input.gate() - self.bits.picked(0).gate()));
        }
        self.compute(&stages[action.picks.len()]);
        lanes &= self.value(action.guard);
        if lanes == 0 {
            return 0;
        }
        self.effort += 2 * action.flips.len();
        flips.clear();
        flips.extend(action.flips.iter().map(|flip| self.value(flip.1)));
        lanes
    }

    pub fn effort(&self) -> usize {
        self.effort
    }

    /// Reports the work so far and this many gates more, once it is worth reporting.
    pub fn spend(&mut self, gates: usize, control: &Control) -> Result<(), Limit> {
        self.effort += gates;
        if self.effort - self.reported > 100 * GATES_PER_WORK {
            control.spend((self.effort - self.reported) / GATES_PER_WORK)?;
            self.reported = self.effort;
        }
        Ok(())
    }

    fn run(&mut self, program: &Program, taken: &mut Taken, control: &Control) -> Result<(), Limit> {
        self.prepare(program);
        for (number, (action, stages)) in program.actions.iter().enumerate() {
            // A pick that was made one way, and the lanes in which it is still to be made the other.
            let mut untried = vec![(0, self.loaded)];
            while let Some((mut stage, mut lanes)) = untried.pop() {
                if stage > 0 {
                    self.values[action.picks[stage - 1].input.gate()] = 0;
                }
                while lanes != 0 {
                    self.compute(&stages[stage]);
                    let Some(pick) = action.picks.get(stage) else {
                        taken(self, number, lanes & self.value(action.guard));
                        break;
                    };
                    let [low, high] = [pick.possible.low, pick.possible.high].map(|lit| self.value(lit));
                    (stage, lanes) = (stage + 1, lanes & self.value(pick.guard));
                    self.values[pick.input.gate()] = high;
                    if lanes & low & high != 0 {
                        untried.push((stage, lanes & low & high));
                    }
                }
                self.spend(0, control)?;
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
pub fn ones(word: Lanes) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
