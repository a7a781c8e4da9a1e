//! The one module that speaks to CaDiCaL.

use crate::{Control, Limit};

/// A variable from 1, or its negation.
pub type SatLit = i32;

pub struct Sat {
    solver: cadical::Solver<Stop>,
    variables: SatLit,
    clauses: usize,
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

impl Sat {
    pub const TRUE: SatLit = 1;

    pub fn new() -> Sat {
        let mut sat = Sat { solver: cadical::Solver::new(), variables: Sat::TRUE, clauses: 0 };
        sat.solver.add_clause([Sat::TRUE]);
        sat
    }

    /// A fresh literal, which the solver tries as false first.
    pub fn fresh(&mut self) -> SatLit {
        self.variables += 1;
        -self.variables
    }

    pub fn add(&mut self, clause: &[SatLit]) {
        if !clause.contains(&Sat::TRUE) {
            self.clauses += 1;
            self.solver.add_clause(clause.iter().copied());
        }
    }

    pub fn solve(&mut self, assumptions: &[SatLit], control: &Control) -> Result<bool, Limit> {
        self.solve_within(assumptions, None, control).map(|answer| answer.expect("only the control stops the solver"))
    }

    /// `None` if the conflicts ran out.
    pub fn solve_within(
        &mut self,
        assumptions: &[SatLit],
        conflicts: Option<u32>,
        control: &Control,
    ) -> Result<Option<bool>, Limit> {
        control.check()?;
        if let Some(conflicts) = conflicts {
            self.solver.set_limit("conflicts", conflicts.min(i32::MAX as u32) as i32).expect("the limit has this name");
        }
        self.solver.set_callbacks(Some(Stop { control: control.clone(), polls: 0 }));
        let answer = self.solver.solve_with(assumptions.iter().copied());
        if answer.is_none() {
            control.check()?;
        }
        Ok(answer)
    }

    /// After a satisfiable call, and before the next clause.
    pub fn value(&self, lit: SatLit) -> bool {
        // A variable in no clause takes the value that `fresh` promises.
        if lit.abs() > self.solver.max_variable() { lit > 0 } else { self.solver.value(lit).unwrap_or(lit > 0) }
    }

    /// After an unsatisfiable call: whether the refutation used this assumption.
    pub fn needed(&self, assumption: SatLit) -> bool {
        self.solver.failed(assumption)
    }

    pub fn variables(&self) -> usize {
        self.variables as usize
    }

    pub fn clauses(&self) -> usize {
        self.clauses
    }
}
