//! The one module that speaks to CaDiCaL.

use super::{SatLit, Tuning};
use crate::Control;

const BATCH_LITERALS: usize = 1 << 16;

pub struct Cadical {
    solver: cadical::Solver<Stop>,
    /// Clauses not yet passed on, each ending in 0. CaDiCaL makes room for many variables faster than for each.
    batch: Vec<SatLit>,
}

struct Stop {
    control: Control,
    polls: u32,
}

impl cadical::Callbacks for Stop {
    fn terminate(&mut self) -> bool {
        self.polls = self.polls.wrapping_add(1);
        self.polls.is_multiple_of(4) && self.control.check().is_err()
    }
}

impl Cadical {
    pub fn new(tuning: Tuning) -> Cadical {
        let solver = match tuning {
            Tuning::Search => cadical::Solver::new(),
            Tuning::Queries => cadical::Solver::with_config("plain").expect("the configuration has this name"),
        };
        Cadical { solver, batch: Vec::new() }
    }

    pub fn add(&mut self, clause: &[SatLit]) {
        self.batch.extend_from_slice(clause);
        self.batch.push(0);
        if self.batch.len() > BATCH_LITERALS {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let Some((_, clauses)) = self.batch.split_last() else { return };
        let variables = clauses.iter().map(|lit| lit.abs()).max().unwrap_or(0);
        if variables > self.solver.max_variable() {
            self.solver.reserve(variables);
        }
        clauses.split(|&lit| lit == 0).for_each(|clause| self.solver.add_clause(clause.iter().copied()));
        self.batch.clear();
    }

    /// `None` if the conflicts ran out or the control stopped it.
    pub fn solve(&mut self, assumptions: &[SatLit], conflicts: Option<u32>, control: &Control) -> Option<bool> {
        self.flush();
        if let Some(conflicts) = conflicts {
            self.solver.set_limit("conflicts", conflicts.min(i32::MAX as u32) as i32).expect("the limit has this name");
        }
        self.solver.set_callbacks(Some(Stop { control: control.clone(), polls: 0 }));
        let answer = self.solver.solve_with(assumptions.iter().copied());
        // The control may hold a core.
        self.solver.set_callbacks(None);
        answer
    }

    pub fn value(&self, lit: SatLit) -> Option<bool> {
        if lit.abs() > self.solver.max_variable() { None } else { self.solver.value(lit) }
    }

    pub fn failed(&self, assumption: SatLit) -> bool {
        self.solver.failed(assumption)
    }
}
