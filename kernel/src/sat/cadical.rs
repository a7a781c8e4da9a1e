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
    /// What the solver does between two checks.
    work: usize,
}

impl cadical::Callbacks for Stop {
    fn terminate(&mut self) -> bool {
        self.polls = self.polls.wrapping_add(1);
        // The learnt clauses make each step slower as a search goes on.
        self.polls.is_multiple_of(4) && self.control.spend(self.work + self.polls.isqrt() as usize).is_err()
    }
}

impl Cadical {
    pub fn new(tuning: Tuning) -> Cadical {
        // CaDiCaL reads options from the environment. Only `default` resets them, and a solver gets one configuration.
        let has_options = || std::env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(b"CADICAL_"));
        let configuration = match tuning {
            Tuning::Queries if !has_options() => "plain",
            Tuning::Search | Tuning::Queries => "default",
        };
        let solver = cadical::Solver::with_config(configuration).expect("the configuration has this name");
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
        // A decision or a conflict propagates further in a larger problem.
        let work = 20 + self.solver.max_variable().max(0).isqrt() as usize / 2;
        self.solver.set_callbacks(Some(Stop { control: control.clone(), polls: 0, work }));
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs itself again with the variables, since a test cannot safely set one.
    #[test]
    fn options_in_the_environment_are_ignored() {
        if std::env::var_os("CADICAL_PHASE").is_none() {
            let mut again = std::process::Command::new(std::env::current_exe().unwrap());
            let output = again.arg("options_in_the_environment").env("CADICAL_PHASE", "0").output().unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        }
        for tuning in [Tuning::Search, Tuning::Queries] {
            let mut solver = Cadical::new(tuning);
            solver.add(&[1, 2, 3]);
            assert_eq!(solver.solve(&[1], None, &Control::default()), Some(true));
            assert_eq!([solver.value(2), solver.value(3)], [Some(true); 2], "free variables start out true");
        }
    }
}
