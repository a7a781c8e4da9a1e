//! The one module that speaks to CaDiCaL.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use cadical_sys::{CaDiCal, Learner, ProofTracer, Status, Terminator};
use parking_lot::Mutex;

use super::backend::{Backend, Call, SatLit};
use crate::{Control, Limit};

const BATCH_LITERALS: usize = 1 << 16;
/// A longer clause would slow another solver more than it helps.
const LONGEST_SHARED: usize = 8;
const LARGE_GATES: usize = 100_000;

/// The options of every solver, where they are not CaDiCaL's defaults.
const OPTIONS: &[(&str, i32)] = &[
    // The environment can switch these on, and no configuration resets them.
    ("check", 0),
    ("checkfrozen", 0),
    // Successive calls share most of their assumptions, so the trail is kept between them.
    ("ilb", 2),
    // Lucky assignments cost passes over all the clauses, which many small calls do not repay.
    ("luckyassumptions", 0),
    ("luckylate", 0),
    // Most searches are over before probing and vivification could pay.
    ("inprobeint", 300),
    // Learnt clauses are thinned out less often, and no time goes to local search.
    ("reduceopt", 0),
    ("walk", 0),
    // The next length reads many of the variables that were eliminated, and their clauses must then be restored.
    ("elimint", 10000),
    // These look for equal gates and fixed cells, most of which the translation has found already.
    ("congruence", 0),
    ("sweep", 0),
    ("backbone", 0),
    // A poll for about every 44 decisions.
    ("terminateint", 87),
];

#[derive(Clone, Copy, Debug)]
pub enum Tuning {
    /// A few hard questions.
    Search,
    /// The same, where one pass over all the clauses costs as much as many a whole search.
    LargeSearch,
    /// Thousands of easy ones.
    Queries,
}

impl Tuning {
    pub fn for_search(gates: usize) -> Tuning {
        if gates < LARGE_GATES { Tuning::Search } else { Tuning::LargeSearch }
    }
}

pub struct Cadical {
    /// The binding takes `&mut self` even to read a value.
    solver: RefCell<CaDiCal>,
    tuning: Tuning,
    /// The highest variable that the solver knows of.
    variables: SatLit,
    /// Clauses not yet passed on, each ending in 0. CaDiCaL makes room for many variables faster than for each.
    batch: Vec<SatLit>,
}

#[expect(unsafe_code, reason = "the binding is not `Send`, since it may own callbacks that are not")]
// SAFETY: A CaDiCaL solver keeps nothing in thread-local storage, and this one has callbacks that are not `Send` only
// while it solves.
unsafe impl Send for Cadical {}

/// The solver's way to a [`Control`].
struct Poll {
    control: Control,
    count: usize,
    /// What the solver does between two polls.
    work: usize,
    tuning: Tuning,
    stopped_by: Rc<Cell<Option<Limit>>>,
}

impl Terminator for Poll {
    fn terminated(&mut self) -> bool {
        self.count += 1;
        // The learnt clauses make each step slower as a search goes on.
        let work = self.work + 2 * self.count.isqrt();
        let work = match self.tuning {
            Tuning::Search | Tuning::LargeSearch => work,
            // Few of their decisions end in a conflict.
            Tuning::Queries => work / 2,
        };
        let Err(limit) = self.control.spend(work) else { return false };
        self.stopped_by.set(Some(limit));
        true
    }
}

/// What a solver has learnt in one call.
#[derive(Default)]
pub struct Learnt {
    /// The short clauses, each ending in 0.
    pub clauses: Vec<SatLit>,
    /// For each of the first variables, how many clauses have it negated and how many plain.
    pub counts: Vec<[u32; 2]>,
}

struct Listener {
    learnt: Arc<Mutex<Learnt>>,
    is_counting: bool,
    clause: Vec<SatLit>,
}

impl Learner for Listener {
    fn learning(&mut self, size: i32) -> bool {
        self.is_counting || size as usize <= LONGEST_SHARED
    }

    fn learn(&mut self, lit: SatLit) {
        if lit != 0 {
            return self.clause.push(lit);
        }
        let mut learnt = self.learnt.lock();
        if self.clause.len() <= LONGEST_SHARED {
            learnt.clauses.extend(self.clause.iter().chain([&0]));
        }
        for lit in self.clause.drain(..) {
            if let Some(counts) = learnt.counts.get_mut(lit.unsigned_abs() as usize) {
                counts[usize::from(lit > 0)] += 1;
            }
        }
    }
}

/// CaDiCaL opens the file that one of these names before any option can be set, and aborts at its second solver.
const TRACE_VARIABLES: [&str; 2] = ["CADICAL_LIDRUP_TRACE", "CADICALLIDRUPTRACE"];

/// Fails if no solver can be made in this environment.
pub fn check_environment() -> Result<(), Limit> {
    match TRACE_VARIABLES.into_iter().find(|name| std::env::var_os(name).is_some()) {
        Some(name) => Err(Limit::Solver(format!("the built-in solver cannot run while `{name}` is set"))),
        None => Ok(()),
    }
}

impl Cadical {
    pub fn new(tuning: Tuning) -> Cadical {
        let mut solver = CaDiCal::new();
        // A new solver has read its options from the environment.
        solver.configure("default");
        match tuning {
            Tuning::Search => {}
            Tuning::LargeSearch => _ = solver.set("lucky", 0),
            Tuning::Queries => _ = solver.configure("plain"),
        }
        for &(name, value) in OPTIONS {
            assert!(solver.set(name, value), "CaDiCaL has no option `{name}`");
        }
        Cadical { solver: RefCell::new(solver), tuning, variables: 0, batch: Vec::new() }
    }

    /// Adds to `learnt` as it goes.
    pub fn solve_aloud(
        &mut self,
        call: Call,
        learnt: &Arc<Mutex<Learnt>>,
        control: &Control,
    ) -> Result<Option<bool>, Limit> {
        let is_counting = !learnt.lock().counts.is_empty();
        self.flush();
        self.solver.get_mut().connect_learner(Listener { learnt: Arc::clone(learnt), is_counting, clause: Vec::new() });
        let answer = self.solve(call, control);
        self.solver.get_mut().disconnect_learner();
        answer
    }

    /// Each ends in 0.
    pub fn add_all(&mut self, clauses: &[SatLit]) {
        self.batch.extend_from_slice(clauses);
        self.flush();
    }

    /// One that tells the tracer each step of its proofs.
    pub fn traced(tuning: Tuning, tracer: impl ProofTracer + Send + 'static) -> Cadical {
        let mut traced = Cadical::new(tuning);
        traced.solver.get_mut().connect_proof_tracer1(tracer, true, false);
        traced
    }

    /// After an unsatisfiable call, tells the tracer which clause shows that.
    pub fn conclude(&mut self) {
        self.solver.get_mut().conclude();
    }

    fn flush(&mut self) {
        let Some((_, clauses)) = self.batch.split_last() else { return };
        let solver = self.solver.get_mut();
        let variables = clauses.iter().map(|lit| lit.abs()).max().unwrap_or(0);
        if variables > self.variables {
            solver.resize(variables);
            self.variables = variables;
        }
        for clause in clauses.split(|&lit| lit == 0) {
            solver.clause6(clause);
        }
        self.batch.clear();
    }
}

impl Backend for Cadical {
    fn add(&mut self, clause: &[SatLit]) {
        self.batch.extend_from_slice(clause);
        self.batch.push(0);
        if self.batch.len() > BATCH_LITERALS {
            self.flush();
        }
    }

    fn solve(&mut self, call: Call, control: &Control) -> Result<Option<bool>, Limit> {
        self.flush();
        let solver = self.solver.get_mut();
        if let Some(conflicts) = call.conflicts {
            solver.limit("conflicts", conflicts.try_into().unwrap_or(i32::MAX));
        }
        for &assumption in call.assumptions {
            solver.assume(assumption);
            self.variables = self.variables.max(assumption.abs());
        }
        // A decision or a conflict propagates further in a larger problem.
        let work = 20 + self.variables.isqrt() as usize / 2;
        let stopped_by = Rc::default();
        solver.connect_terminator(Poll {
            control: control.clone(),
            count: 0,
            tuning: self.tuning,
            work,
            stopped_by: Rc::clone(&stopped_by),
        });
        let status = solver.solve();
        solver.disconnect_terminator();
        match (status, stopped_by.take()) {
            (Status::SATISFIABLE, _) => Ok(Some(true)),
            (Status::UNSATISFIABLE, _) => Ok(Some(false)),
            (Status::UNKNOWN, None) => Ok(None),
            (Status::UNKNOWN, Some(limit)) => Err(limit),
        }
    }

    fn value(&self, lit: SatLit) -> Option<bool> {
        (lit.abs() <= self.variables).then(|| self.solver.borrow_mut().val(lit) == lit)
    }

    fn needed(&mut self, assumption: SatLit) -> bool {
        self.solver.get_mut().failed(assumption)
    }

    fn is_incremental(&self) -> bool {
        true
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
            let call = Call { variables: 3, assumptions: &[1], conflicts: None };
            assert_eq!(solver.solve(call, &Control::default()), Ok(Some(true)));
            assert_eq!([solver.value(2), solver.value(3)], [Some(true); 2], "free variables start out true");
        }
    }
}
