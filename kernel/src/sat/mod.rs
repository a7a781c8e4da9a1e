//! Incremental SAT solving, on any [`Backend`], and the clauses for a system.

mod backend;
mod board;
mod cadical;
mod certifying;
mod recorder;
pub mod symmetry;
pub mod unrolling;

use std::any::Any;
use std::sync::Arc;

pub use self::backend::SatLit;
use self::backend::{Backend, Call};
pub use self::board::Board;
use self::board::Posting;
use self::cadical::Cadical;
pub use self::cadical::{Tuning, check_environment};
pub use self::certifying::Certifier;
use self::certifying::Certifying;
pub use self::recorder::ExternalSolver;
use self::recorder::Recorder;
use crate::{Control, Limit};

/// Even an easy question assigns every variable, and this many take one unit of work.
const VARIABLES_PER_WORK: usize = 200;

pub struct Sat {
    backend: Box<dyn Backend>,
    variables: SatLit,
    clauses: usize,
    /// The guard of the last temporary clause.
    spent: Option<SatLit>,
}

impl Sat {
    pub const TRUE: SatLit = 1;

    pub fn new(tuning: Tuning) -> Sat {
        Sat::with(Cadical::new(tuning))
    }

    /// One that partners can help through the board.
    pub fn posting(tuning: Tuning, board: Arc<Board>) -> Sat {
        Sat::with(Posting::new(tuning, board))
    }

    /// With a certifier, one whose every refutation is checked.
    pub fn certified_by(certifier: Option<&Certifier>, tuning: Tuning) -> Sat {
        certifier.map_or_else(|| Sat::new(tuning), |certifier| Sat::with(Certifying::new(tuning, certifier)))
    }

    pub fn recording(solver: Option<Arc<dyn ExternalSolver>>) -> Sat {
        Sat::with(Recorder::new(solver))
    }

    fn with(backend: impl Backend) -> Sat {
        let mut sat = Sat { backend: Box::new(backend), variables: Sat::TRUE, clauses: 0, spent: None };
        sat.push(&[Sat::TRUE]);
        sat
    }

    /// Whether it keeps what it learns from one question for the next.
    pub fn is_incremental(&self) -> bool {
        self.backend.is_incremental()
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

    /// Forbids that the literals have all these values.
    pub fn rule_out(&mut self, lits: &[SatLit], values: &[bool]) {
        let differs = |(&lit, &value): (&SatLit, &bool)| if value { -lit } else { lit };
        self.add(&lits.iter().zip(values).map(differs).collect::<Vec<_>>());
    }

    fn push(&mut self, clause: &[SatLit]) {
        self.clauses += 1;
        self.backend.add(clause);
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
        let call = Call { variables: self.variables(), assumptions, conflicts };
        self.backend.solve(call, control)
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
        if self.solve(&all, control)? {
            return Ok(None);
        }
        Ok(Some((0..assumptions.len()).filter(|&position| self.backend.needed(assumptions[position])).collect()))
    }

    /// After a satisfiable call, and before the next clause.
    pub fn value(&self, lit: SatLit) -> bool {
        // A variable in no clause takes the value that `fresh` promises.
        self.backend.value(lit).unwrap_or(lit > 0)
    }

    /// The clauses of a solver that is [recording](Sat::recording).
    pub fn dimacs(&self) -> String {
        let backend: &dyn Any = &*self.backend;
        let recorder: &Recorder = backend.downcast_ref().expect("only a recorder keeps its clauses");
        recorder.dimacs(self.variables(), &[])
    }

    pub fn variables(&self) -> usize {
        self.variables as usize
    }

    pub fn clauses(&self) -> usize {
        self.clauses
    }
}
