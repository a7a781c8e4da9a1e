//! Structurally hashed Boolean circuits, with temporal operators as gates.

mod bits;
mod counting;
mod number;
#[cfg(test)]
mod tests;

use std::hash::BuildHasher;
use std::ops::Not;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub use bits::width_of;
pub use counting::Count;
pub use number::{Number, TooWide};

/// A gate or its negation. Operands come before the gates that read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

pub type Lits = SmallVec<[Lit; 8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    True,
    /// A variable: frozen, or with a value in each state.
    Input,
    And,
    Xor,
    /// Condition, then, else.
    Ite,
    /// Two circuits that agree wherever the declarations hold. The first has compact clauses where it is needed
    /// true, and the second where it is needed false.
    Twin,
    Next,
    /// The operand in this state of a finite path.
    At(u32),
    Until,
    Before,
    Since,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    gate: Gate,
    first_operand: u32,
    operand_count: u32,
    horizon: Horizon,
}

/// How much of a trace a gate depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Horizon {
    Frozen,
    /// The present state.
    State,
    /// The present state, and inputs of the next.
    Step,
    Temporal,
}

#[derive(Clone, Debug)]
pub struct Circuit {
    entries: Vec<Entry>,
    operands: Vec<Lit>,
    /// Each gate with half its hash, so that the table grows without reading the gates.
    table: HashTable<(u32, u32)>,
    pub counts: Vec<Count>,
}

impl Lit {
    pub const TRUE: Lit = Lit(0);
    pub const FALSE: Lit = Lit(1);

    pub fn constant(value: bool) -> Lit {
        Lit::FALSE.negated_if(value)
    }

    pub fn of_gate(index: usize) -> Lit {
        Lit(index as u32 * 2)
    }

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }

    pub fn unsigned(self) -> Lit {
        Lit(self.0 & !1)
    }

    pub fn negated_if(self, negate: bool) -> Lit {
        Lit(self.0 ^ negate as u32)
    }
}

impl Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

impl Default for Circuit {
    fn default() -> Circuit {
        let truth = Entry { gate: Gate::True, first_operand: 0, operand_count: 0, horizon: Horizon::Frozen };
        Circuit { entries: vec![truth], operands: Vec::new(), table: HashTable::new(), counts: Vec::new() }
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn gate(&self, lit: Lit) -> Gate {
        self.entries[lit.gate()].gate
    }

    pub fn operands(&self, lit: Lit) -> &[Lit] {
        self.entries[lit.gate()].operands(&self.operands)
    }

    pub fn horizon(&self, lit: Lit) -> Horizon {
        self.entries[lit.gate()].horizon
    }

    pub fn is_frozen(&self, lit: Lit) -> bool {
        self.horizon(lit) == Horizon::Frozen
    }

    pub fn input(&mut self, is_dynamic: bool) -> Lit {
        let horizon = if is_dynamic { Horizon::State } else { Horizon::Frozen };
        self.entries.push(Entry { gate: Gate::Input, first_operand: 0, operand_count: 0, horizon });
        Lit::of_gate(self.entries.len() - 1)
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::TRUE || a == b {
            return b;
        }
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        // Only the later gate can have the earlier as an operand.
        if self.gate(b) == Gate::And
            && let operands = self.operands(b)
            && operands.len() <= 4
        {
            match (operands.contains(&a), operands.contains(&!a), b.is_negated()) {
                (true, _, false) => return b,
                (_, true, false) => return Lit::FALSE,
                (_, true, true) => return a,
                _ => {}
            }
        }
        self.intern(Gate::And, &[a, b])
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(a, !b)
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let mut lits: Lits = lits.into_iter().filter(|&lit| lit != Lit::TRUE).collect();
        lits.sort_unstable();
        lits.dedup();
        match lits[..] {
            [] => Lit::TRUE,
            [only] => only,
            [Lit::FALSE, ..] => Lit::FALSE,
            [a, b] => self.and(a, b),
            _ if lits.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ => self.intern(Gate::And, &lits),
        }
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(Not::not))
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (a.min(b).unsigned(), a.max(b).unsigned());
        let difference = match a {
            _ if a == b => Lit::FALSE,
            Lit::TRUE => !b,
            _ => self.intern(Gate::Xor, &[a, b]),
        };
        difference.negated_if(negate)
    }

    pub fn iff(&mut self, a: Lit, b: Lit) -> Lit {
        !self.xor(a, b)
    }

    pub fn ite(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if condition.is_negated() {
            self.ite(!condition, otherwise, then)
        } else if condition == Lit::TRUE || then == otherwise {
            then
        } else if then == Lit::TRUE || then == condition {
            self.or(condition, otherwise)
        } else if then == Lit::FALSE || then == !condition {
            self.and(!condition, otherwise)
        } else if otherwise == Lit::TRUE || otherwise == !condition {
            self.or(!condition, then)
        } else if otherwise == Lit::FALSE || otherwise == condition {
            self.and(condition, then)
        } else if then == !otherwise {
            self.iff(condition, then)
        } else {
            let negate = then.is_negated();
            self.intern(Gate::Ite, &[condition, then.unsigned(), otherwise.negated_if(negate)]).negated_if(negate)
        }
    }

    pub fn twin(&mut self, when_true: Lit, when_false: Lit) -> Lit {
        if when_true == when_false || when_true.is_constant() || self.horizon(when_true) == Horizon::Temporal {
            when_true
        } else if when_false.is_constant() {
            when_false
        } else {
            self.intern(Gate::Twin, &[when_true, when_false])
        }
    }

    /// The value whose selector is true, or false if none is. At most one selector is true.
    pub fn select(&mut self, choices: &[(Lit, Lit)]) -> Lit {
        let products: Lits = choices.iter().map(|&(selector, value)| self.and(selector, value)).collect();
        let sum = self.any(products);
        let live = || choices.iter().filter(|&&(selector, value)| selector != Lit::FALSE && value != Lit::FALSE);
        if live().filter(|(selector, value)| !selector.is_constant() && !value.is_constant()).count() < 2 {
            return sum;
        }
        let mut clauses: Lits = live().map(|&(selector, value)| self.implies(selector, value)).collect();
        clauses.push(self.any(live().map(|&(selector, _)| selector)));
        // Implied by the others, but it propagates before the selector is known.
        clauses.push(self.any(live().map(|&(_, value)| value)));
        let product = self.all(clauses);
        self.twin(product, sum)
    }

    pub fn next(&mut self, lit: Lit) -> Lit {
        if self.is_frozen(lit) { lit } else { self.intern(Gate::Next, &[lit.unsigned()]).negated_if(lit.is_negated()) }
    }

    pub fn at(&mut self, lit: Lit, state: u32) -> Lit {
        match self.is_frozen(lit) {
            true => lit,
            false => self.intern(Gate::At(state), &[lit.unsigned()]).negated_if(lit.is_negated()),
        }
    }

    pub fn until(&mut self, holds: Lit, goal: Lit) -> Lit {
        let is_repeated = self.gate(goal) == Gate::Until && !goal.is_negated() && self.operands(goal)[0] == holds;
        if self.is_frozen(goal) || holds == Lit::FALSE || is_repeated {
            goal
        } else {
            self.intern(Gate::Until, &[holds, goal])
        }
    }

    pub fn since(&mut self, holds: Lit, origin: Lit) -> Lit {
        if self.is_frozen(origin) || holds == Lit::FALSE { origin } else { self.intern(Gate::Since, &[holds, origin]) }
    }

    pub fn before(&mut self, lit: Lit) -> Lit {
        if lit == Lit::FALSE { lit } else { self.intern(Gate::Before, &[lit]) }
    }

    /// The same kind of gate over other operands.
    pub fn rebuild(&mut self, gate: Gate, operands: &[Lit]) -> Lit {
        match (gate, operands) {
            (Gate::And, _) => self.all(operands.iter().copied()),
            (Gate::Xor, &[a, b]) => self.xor(a, b),
            (Gate::Ite, &[a, b, c]) => self.ite(a, b, c),
            (Gate::Twin, &[a, b]) => self.twin(a, b),
            (Gate::Next, &[a]) => self.next(a),
            (Gate::At(state), &[a]) => self.at(a, state),
            (Gate::Until, &[a, b]) => self.until(a, b),
            (Gate::Since, &[a, b]) => self.since(a, b),
            (Gate::Before, &[a]) => self.before(a),
            _ => unreachable!("constants and inputs have no operands"),
        }
    }

    /// The operands of nested conjunctions, or the literal itself.
    pub fn conjuncts(&self, lit: Lit) -> Vec<Lit> {
        let (mut pending, mut seen, mut conjuncts) = (vec![lit], rustc_hash::FxHashSet::default(), Vec::new());
        while let Some(lit) = pending.pop() {
            match self.gate(lit) {
                _ if lit == Lit::TRUE || !seen.insert(lit) => {}
                Gate::And if !lit.is_negated() => pending.extend(self.operands(lit).iter().rev()),
                _ => conjuncts.push(lit),
            }
        }
        conjuncts
    }

    /// For a conjunction of inputs, whose values are given.
    pub fn value_of_cell(&self, cell: Lit, input: &impl Fn(Lit) -> bool) -> bool {
        let value = match self.gate(cell) {
            Gate::True => true,
            Gate::Input => input(cell.unsigned()),
            Gate::And => self.operands(cell).iter().all(|&operand| self.value_of_cell(operand, input)),
            _ => unreachable!("a cell is a conjunction of inputs"),
        };
        value != cell.is_negated()
    }

    /// Marks the gates that `roots` read, themselves included.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut is_read = vec![false; self.len()];
        for root in roots {
            is_read[root.gate()] = true;
        }
        for gate in (0..self.len()).rev() {
            if is_read[gate] {
                for operand in self.operands(Lit::of_gate(gate)) {
                    is_read[operand.gate()] = true;
                }
            }
        }
        is_read
    }

    /// Marks the inputs that are `chosen`, and the gates that read them.
    pub fn readers(&self, chosen: impl Fn(Lit) -> bool) -> Vec<bool> {
        let mut reads = Vec::with_capacity(self.len());
        for gate in (0..self.len()).map(Lit::of_gate) {
            let is_chosen = self.gate(gate) == Gate::Input && chosen(gate);
            reads.push(is_chosen || self.operands(gate).iter().any(|operand| reads[operand.gate()]));
        }
        reads
    }

    fn intern(&mut self, gate: Gate, operands: &[Lit]) -> Lit {
        let Circuit { entries, operands: pool, table, .. } = self;
        let hash = FxBuildHasher.hash_one((gate, operands)) as u32;
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |entry: &Entry| entry.gate == gate && entry.operands(pool) == operands;
        if let Some(&(index, _)) =
            table.find(widened(hash), |known| known.1 == hash && is_same(&entries[known.0 as usize]))
        {
            return Lit(index * 2);
        }
        let horizon = match gate {
            Gate::At(_) => Horizon::Frozen,
            Gate::Next if entries[operands[0].gate()].gate == Gate::Input => Horizon::Step,
            Gate::Next | Gate::Until | Gate::Before | Gate::Since => Horizon::Temporal,
            _ => operands.iter().map(|operand| entries[operand.gate()].horizon).max().unwrap_or(Horizon::Frozen),
        };
        let index = entries.len() as u32;
        entries.push(Entry { gate, first_operand: pool.len() as u32, operand_count: operands.len() as u32, horizon });
        pool.extend_from_slice(operands);
        table.insert_unique(widened(hash), (index, hash), |known| widened(known.1));
        Lit(index * 2)
    }
}

impl Entry {
    fn operands<'a>(&self, pool: &'a [Lit]) -> &'a [Lit] {
        &pool[self.first_operand as usize..][..self.operand_count as usize]
    }
}
