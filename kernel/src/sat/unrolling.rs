//! Clauses for the gates of a system, in any state and on demand.
//!
//! A gate gets only the clauses for the sign it is needed in (Plaisted and Greenbaum, 1986), and no variable at
//! all if it has one reader.

use std::sync::Arc;

use alnico_ir::with_stack;
use smallvec::SmallVec;

use crate::circuit::{Circuit, Gate, Lit};
use crate::sat::{Sat, SatLit};
use crate::translate::system::System;
use crate::{Control, Levers, Limit};

/// A conjunction is distributed over at most this many other literals of a clause.
const DISTRIBUTE_OVER: usize = 3;

/// Writing this many clauses takes one unit of work.
const CLAUSES_PER_WORK: usize = 20;

type Clause = SmallVec<[SatLit; 16]>;

/// A state of a trace, on some lap of its loop. Only gates with past operators differ between laps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub state: usize,
    pub lap: usize,
}

pub struct Unrolling {
    pub system: Arc<System>,
    pub sat: Sat,
    has_one_reader: Vec<bool>,
    frozen: Vec<Slot>,
    /// By state, lap and gate.
    changing: Vec<Vec<Vec<Slot>>>,
    /// Literals that have a variable but not yet their clauses.
    pending: Vec<(SatLit, Lit, Moment)>,
}

/// A gate's solver literal, or 0, shifted past one bit for each sign that has its clauses.
#[derive(Clone, Copy, Default)]
struct Slot(i32);

impl From<usize> for Moment {
    fn from(state: usize) -> Moment {
        Moment { state, lap: 0 }
    }
}

impl Unrolling {
    pub fn new(system: Arc<System>, sat: Sat) -> Unrolling {
        let has_one_reader = match system.levers.has(Levers::COMPACT_CLAUSES) {
            true => gates_with_one_reader(&system.circuit, system.roots()),
            false => vec![false; system.circuit.len()],
        };
        let frozen = vec![Slot::default(); system.circuit.len()];
        Unrolling { system, sat, has_one_reader, frozen, changing: Vec::new(), pending: Vec::new() }
    }

    /// A solver literal that implies `lit`.
    pub fn implying(&mut self, lit: Lit, moment: impl Into<Moment>) -> SatLit {
        let result = self.variable(lit, moment.into());
        while self.define_one() {}
        result
    }

    /// A solver literal equivalent to `lit`.
    pub fn exactly(&mut self, lit: Lit, moment: impl Into<Moment> + Copy) -> SatLit {
        self.variable(!lit, moment.into());
        self.implying(lit, moment)
    }

    /// Requires each of `lits`, unless one of the solver literals `unless` is true.
    pub fn require(
        &mut self,
        unless: &[SatLit],
        lits: &[Lit],
        moment: impl Into<Moment>,
        control: &Control,
    ) -> Result<(), Limit> {
        let (system, moment) = (Arc::clone(&self.system), moment.into());
        let mut charged = self.sat.clauses();
        for &lit in lits {
            if self.is_inlined(lit) {
                self.expand(&system.circuit, &mut unless.into(), lit, moment);
            } else {
                let holds = self.variable(lit, moment);
                self.sat.add(&[unless, &[holds]].concat());
            }
            let mut defined = 0u32;
            while self.define_one() {
                defined += 1;
                if defined.is_multiple_of(1 << 14) {
                    control.spend((self.sat.clauses() - charged) / CLAUSES_PER_WORK)?;
                    charged = self.sat.clauses();
                }
            }
        }
        control.spend((self.sat.clauses() - charged) / CLAUSES_PER_WORK)
    }

    /// The value of a gate in the last solution, from those of the inputs. An input in no clause is false.
    pub fn value(&self, lit: Lit, state: usize) -> bool {
        let input = |input| self.known(input, state).is_some_and(|variable| self.sat.value(variable));
        self.system.circuit.value_of_cell(lit, &input)
    }

    /// The solver literal of an input, if any clause has it.
    pub fn known(&self, input: Lit, state: usize) -> Option<SatLit> {
        let slots =
            if self.system.circuit.is_frozen(input) { &self.frozen } else { self.changing.get(state)?.first()? };
        let variable = slots.get(input.gate())?.0 >> 2;
        (variable != 0).then_some(if input.is_negated() { -variable } else { variable })
    }

    fn is_inlined(&self, lit: Lit) -> bool {
        self.has_one_reader[lit.gate()]
    }

    fn variable(&mut self, lit: Lit, moment: Moment) -> SatLit {
        let circuit = &self.system.circuit;
        let signed = |variable: SatLit| if lit.is_negated() { -variable } else { variable };
        let operand = || circuit.operands(lit)[0].negated_if(lit.is_negated());
        let gate = circuit.gate(lit);
        let slot = match gate {
            Gate::True => return signed(Sat::TRUE),
            Gate::Next => return self.variable(operand(), Moment { state: moment.state + 1, ..moment }),
            Gate::At(state) => return self.variable(operand(), (state as usize).into()),
            _ if circuit.is_frozen(lit) => &mut self.frozen[lit.gate()],
            _ => {
                let lap = moment.lap.min(self.system.last_lap(lit));
                self.changing.resize_with(self.changing.len().max(moment.state + 1), Vec::new);
                let laps = &mut self.changing[moment.state];
                laps.resize_with(laps.len().max(lap + 1), || vec![Slot::default(); circuit.len()]);
                &mut laps[lap][lit.gate()]
            }
        };
        if slot.0 == 0 {
            // The solver first tries an input as false, and a gate as not needed.
            let fresh = self.sat.fresh();
            slot.0 = (if gate == Gate::Input { fresh } else { signed(fresh) }) << 2;
        }
        let (result, sign_bit) = (signed(slot.0 >> 2), 1 << i32::from(lit.is_negated()));
        if gate != Gate::Input && slot.0 & sign_bit == 0 {
            slot.0 |= sign_bit;
            self.pending.push((result, lit, moment));
        }
        result
    }

    fn define_one(&mut self) -> bool {
        let Some((variable, lit, moment)) = self.pending.pop() else { return false };
        let system = Arc::clone(&self.system);
        self.expand(&system.circuit, &mut [-variable][..].into(), lit, moment);
        true
    }

    /// Adds the clauses for `clause or lit`, with no variable for `lit` itself.
    fn expand(&mut self, circuit: &Circuit, clause: &mut Clause, lit: Lit, moment: Moment) {
        let signed = |operand: Lit| operand.negated_if(lit.is_negated());
        match (circuit.gate(lit), circuit.operands(lit)) {
            (Gate::And, conjuncts) if !lit.is_negated() => {
                for &conjunct in conjuncts {
                    self.disjunction(circuit, clause, &[conjunct], moment);
                }
            }
            (Gate::And, negated) => {
                let disjuncts: SmallVec<[Lit; 8]> = negated.iter().map(|&disjunct| !disjunct).collect();
                self.disjunction(circuit, clause, &disjuncts, moment);
            }
            (Gate::Xor, &[a, b]) => {
                self.disjunction(circuit, clause, &[a, signed(b)], moment);
                self.disjunction(circuit, clause, &[!a, signed(!b)], moment);
            }
            (Gate::Ite, &[condition, then, otherwise]) => {
                self.disjunction(circuit, clause, &[!condition, signed(then)], moment);
                self.disjunction(circuit, clause, &[condition, signed(otherwise)], moment);
            }
            (Gate::Twin, &[when_true, when_false]) => {
                self.disjunction(circuit, clause, &[if lit.is_negated() { !when_false } else { when_true }], moment);
            }
            _ => unreachable!("a system has no temporal gate, and a leaf has no clauses"),
        }
    }

    /// Adds the clauses for `clause or disjuncts`.
    fn disjunction(&mut self, circuit: &Circuit, clause: &mut Clause, disjuncts: &[Lit], moment: Moment) {
        let length = clause.len();
        let mut open: SmallVec<[Lit; 16]> = disjuncts.iter().rev().copied().collect();
        let mut conjunctions: SmallVec<[Lit; 4]> = SmallVec::new();
        while let Some(lit) = open.pop() {
            match (self.is_inlined(lit), circuit.gate(lit), circuit.operands(lit)) {
                (false, ..) => clause.push(self.variable(lit, moment)),
                (_, Gate::And, negated) if lit.is_negated() => {
                    open.extend(negated.iter().rev().map(|&disjunct| !disjunct))
                }
                (_, Gate::Twin, &[when_true, when_false]) => {
                    open.push(if lit.is_negated() { !when_false } else { when_true })
                }
                _ => conjunctions.push(lit),
            }
        }
        match conjunctions[..] {
            [only] if clause.len() <= DISTRIBUTE_OVER => with_stack(|| self.expand(circuit, clause, only, moment)),
            _ => {
                clause.extend(conjunctions.iter().map(|&lit| self.variable(lit, moment)));
                self.sat.add(clause);
            }
        }
        clause.truncate(length);
    }
}

/// The gates that are read in one sign, by one gate or root that is itself encoded once.
fn gates_with_one_reader(circuit: &Circuit, roots: impl Iterator<Item = Lit>) -> Vec<bool> {
    let mut reads = vec![[0u8; 2]; circuit.len()];
    let read = |reads: &mut [[u8; 2]], lit: Lit| {
        let count = &mut reads[lit.gate()][usize::from(lit.is_negated())];
        *count = count.saturating_add(1);
    };
    for root in roots {
        read(&mut reads, root);
    }
    for gate in (0..circuit.len()).rev().map(Lit::of_gate) {
        for negated in [false, true] {
            if reads[gate.gate()][usize::from(negated)] == 0 {
                continue;
            }
            for (position, &operand) in circuit.operands(gate).iter().enumerate() {
                match (circuit.gate(gate), position) {
                    (Gate::Xor | Gate::At(_), _) | (Gate::Ite, 0) => {
                        read(&mut reads, operand);
                        read(&mut reads, !operand);
                    }
                    (Gate::Twin, _) if position != usize::from(negated) => {}
                    _ => read(&mut reads, operand.negated_if(negated)),
                }
            }
        }
    }
    let is_compound = |gate| matches!(circuit.gate(Lit::of_gate(gate)), Gate::And | Gate::Xor | Gate::Ite | Gate::Twin);
    reads.iter().enumerate().map(|(gate, &[a, b])| a.saturating_add(b) == 1 && is_compound(gate)).collect()
}
