//! A record of the clauses, for an export or for another program to solve.

use std::fmt::Write;
use std::sync::Arc;

use super::backend::{Backend, Call, SatLit};
use crate::{Control, Limit};

/// Any DIMACS solver. Its solutions are checked; its word that there is none is taken on trust.
pub trait ExternalSolver: std::fmt::Debug + Send + Sync {
    /// The literals of a solution, or `None` if there is none.
    fn solve(&self, dimacs: &str, control: &Control) -> Result<Option<Vec<i32>>, Limit>;
}

pub struct Recorder {
    /// Each clause ends in 0.
    literals: Vec<SatLit>,
    /// An export has none.
    solver: Option<Arc<dyn ExternalSolver>>,
    /// By variable.
    solution: Vec<bool>,
}

impl Recorder {
    pub fn new(solver: Option<Arc<dyn ExternalSolver>>) -> Recorder {
        Recorder { literals: Vec::new(), solver, solution: Vec::new() }
    }

    /// The clauses, and the assumptions as units.
    pub fn dimacs(&self, variables: usize, assumptions: &[SatLit]) -> String {
        let mut text = format!("p cnf {variables} {}\n", self.clauses().count() + assumptions.len());
        for clause in self.clauses().chain(assumptions.chunks(1)) {
            for lit in clause {
                _ = write!(text, "{lit} ");
            }
            text.push_str("0\n");
        }
        text
    }

    fn clauses(&self) -> impl Iterator<Item = &[SatLit]> {
        self.literals.split_inclusive(|&lit| lit == 0).map(|clause| &clause[..clause.len() - 1])
    }
}

impl Backend for Recorder {
    fn add(&mut self, clause: &[SatLit]) {
        self.literals.extend_from_slice(clause);
        self.literals.push(0);
    }

    fn solve(&mut self, call: Call, control: &Control) -> Result<Option<bool>, Limit> {
        let solver = self.solver.as_ref().expect("an export is not solved");
        let Some(reported) = solver.solve(&self.dimacs(call.variables, call.assumptions), control)? else {
            return Ok(Some(false));
        };
        self.solution = vec![false; call.variables + 1];
        for lit in reported {
            if lit > 0 && lit as usize <= call.variables {
                self.solution[lit as usize] = true;
            }
        }
        let holds = |&lit: &SatLit| self.value(lit) == Some(true);
        if call.assumptions.iter().all(holds) && self.clauses().all(|clause| clause.iter().any(holds)) {
            Ok(Some(true))
        } else {
            Err(Limit::Solver("the external solver's assignment does not satisfy the clauses".into()))
        }
    }

    fn value(&self, lit: SatLit) -> Option<bool> {
        self.solution.get(lit.unsigned_abs() as usize).map(|&value| value == (lit > 0))
    }

    fn needed(&mut self, _assumption: SatLit) -> bool {
        true
    }

    fn is_incremental(&self) -> bool {
        false
    }
}
