//! An incremental SAT solver: CaDiCaL, or a record of the clauses for someone else to solve.

mod cadical;
pub mod symmetry;
pub mod unrolling;

use std::fmt::Write;
use std::sync::Arc;

use self::cadical::Cadical;
use crate::{Control, Limit};

/// Even an easy question assigns every variable, and this many take one unit of work.
const VARIABLES_PER_WORK: usize = 200;

/// A variable from 1, or its negation.
pub type SatLit = i32;

/// Any DIMACS solver. Its solutions are checked; its word that there is none is taken on trust.
pub trait ExternalSolver: std::fmt::Debug + Send + Sync {
    /// The literals of a solution, or `None` if there is none.
    fn solve(&self, dimacs: &str, control: &Control) -> Result<Option<Vec<i32>>, Limit>;
}

#[derive(Clone, Copy, Debug)]
pub enum Tuning {
    /// A few hard questions.
    Search,
    /// Thousands of easy ones.
    Queries,
}

pub struct Sat {
    backend: Backend,
    variables: SatLit,
    clauses: usize,
    /// The guard of the last temporary clause.
    spent: Option<SatLit>,
}

enum Backend {
    Cadical(Cadical),
    Record {
        /// Each clause ends in 0.
        literals: Vec<SatLit>,
        solver: Option<Arc<dyn ExternalSolver>>,
        /// By variable.
        solution: Vec<bool>,
    },
}

impl Sat {
    pub const TRUE: SatLit = 1;

    pub fn new(tuning: Tuning) -> Sat {
        Sat::with(Backend::Cadical(Cadical::new(tuning)))
    }

    pub fn recording(solver: Option<Arc<dyn ExternalSolver>>) -> Sat {
        Sat::with(Backend::Record { literals: Vec::new(), solver, solution: Vec::new() })
    }

    fn with(backend: Backend) -> Sat {
        let mut sat = Sat { backend, variables: Sat::TRUE, clauses: 0, spent: None };
        sat.push(&[Sat::TRUE]);
        sat
    }

    /// Whether it keeps what it learns from one question for the next.
    pub fn is_incremental(&self) -> bool {
        matches!(self.backend, Backend::Cadical(_))
    }

    /// A fresh literal, which the solver tries as false first.
    pub fn fresh(&mut self) -> SatLit {
        self.variables += 1;
        -self.variables
    }

    pub fn add(&mut self, clause: &[SatLit]) {
        if !clause.contains(&Sat::TRUE) {
            self.push(clause);
        }
    }

    fn push(&mut self, clause: &[SatLit]) {
        self.clauses += 1;
        match &mut self.backend {
            Backend::Cadical(solver) => solver.add(clause),
            Backend::Record { literals, .. } => literals.extend(clause.iter().chain(&[0])),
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
        control.spend(1 + self.variables() / VARIABLES_PER_WORK)?;
        let answer = match &mut self.backend {
            Backend::Cadical(solver) => solver.solve(assumptions, conflicts, control),
            Backend::Record { .. } => Some(self.solve_externally(assumptions, control)?),
        };
        answer.map_or_else(|| control.check().map(|()| None), |_| Ok(answer))
    }

    fn solve_externally(&mut self, assumptions: &[SatLit], control: &Control) -> Result<bool, Limit> {
        let dimacs = self.dimacs(assumptions);
        let Backend::Record { literals, solver: Some(solver), solution } = &mut self.backend else {
            unreachable!("an export is not solved")
        };
        let Some(reported) = solver.solve(&dimacs, control)? else { return Ok(false) };
        *solution = vec![false; self.variables as usize + 1];
        reported
            .into_iter()
            .filter(|lit| (1..=self.variables).contains(lit))
            .for_each(|lit| solution[lit as usize] = true);
        let holds = |lit: &SatLit| solution[lit.unsigned_abs() as usize] == (*lit > 0);
        let mut clauses = literals[..literals.len() - 1].split(|&lit| lit == 0);
        match assumptions.iter().all(holds) && clauses.all(|clause| clause.iter().any(holds)) {
            true => Ok(true),
            false => Err(Limit::Solver("the external solver's assignment does not satisfy the clauses".into())),
        }
    }

    /// If the assumptions and the extra clause cannot all hold, the positions of assumptions that suffice for that.
    pub fn refute(
        &mut self,
        assumptions: &[SatLit],
        clause: Option<&[SatLit]>,
        control: &Control,
    ) -> Result<Option<Vec<usize>>, Limit> {
        if let Some(spent) = self.spent.take() {
            self.add(&[-spent]);
        }
        if let Some(clause) = clause {
            let guard = self.fresh();
            self.add(&[clause, &[-guard]].concat());
            self.spent = Some(guard);
        }
        let all: Vec<_> = self.spent.iter().chain(assumptions).copied().collect();
        let is_refuted = !self.solve(&all, control)?;
        let is_needed = |&position: &usize| match &self.backend {
            Backend::Cadical(solver) => solver.failed(assumptions[position]),
            Backend::Record { .. } => true,
        };
        Ok(is_refuted.then(|| (0..assumptions.len()).filter(is_needed).collect()))
    }

    /// After a satisfiable call, and before the next clause.
    pub fn value(&self, lit: SatLit) -> bool {
        let value = match &self.backend {
            Backend::Cadical(solver) => solver.value(lit),
            Backend::Record { solution, .. } => {
                solution.get(lit.unsigned_abs() as usize).map(|&value| value == (lit > 0))
            }
        };
        // A variable in no clause takes the value that `fresh` promises.
        value.unwrap_or(lit > 0)
    }

    /// The recorded clauses, and the assumptions as units.
    pub fn dimacs(&self, assumptions: &[SatLit]) -> String {
        let Backend::Record { literals, .. } = &self.backend else {
            unreachable!("CaDiCaL's clauses are not recorded")
        };
        let mut text = format!("p cnf {} {}\n", self.variables, self.clauses + assumptions.len());
        for lit in literals.iter().copied().chain(assumptions.iter().flat_map(|&lit| [lit, 0])) {
            _ = write!(text, "{lit}{}", if lit == 0 { '\n' } else { ' ' });
        }
        text
    }

    pub fn variables(&self) -> usize {
        self.variables as usize
    }

    pub fn clauses(&self) -> usize {
        self.clauses
    }
}
