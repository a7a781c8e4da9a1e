//! One command, translated once and asked for any number of traces.

use std::sync::Arc;
use std::time::Instant;

use alnico_ir::{Command, FieldId, Model, Sizes, Span, Time};
use itertools::Itertools;

use crate::circuit::Lit;
use crate::engines::bounded::Bounded;
use crate::engines::prove::{Proof, summarise};
use crate::engines::{Abstraction, Conclusion, Found, portfolio};
use crate::export::export;
use crate::sat::{self, Sat};
use crate::translate::system::{Goal, System};
use crate::{
    Control, ExportError, Failure, Format, Hazards, Limit, Move, Options, Outcome, Probe, Progress, ProofSummary,
    Statistics,
};

/// Without a bound on the length, how much longer than the longest trace so far another may be.
const FURTHER_STATES: usize = 10;

/// Translating into this many gates takes one unit of work.
const GATES_PER_WORK: usize = 10;

pub struct Search {
    system: Arc<System>,
    options: Options,
    is_static: bool,
    bounded: Bounded,
    longest_found: Option<usize>,
    is_shortest: bool,
    /// One for each case that the command was split into.
    proofs: Vec<Proof>,
    /// Set if all the reachable states were visited.
    states_visited: Option<usize>,
    abstraction: Option<Arc<Abstraction>>,
    statistics: Statistics,
}

impl Search {
    /// Translates the command. Solving starts with [`Search::find`].
    pub fn new(
        model: &Model,
        command: &Command,
        sizes: &Sizes,
        options: &Options,
        control: &Control,
    ) -> Result<Search, Failure> {
        Search::probing(model, command, sizes, options, None, control)
    }

    /// The same, but with a probe its traces are the answers to that.
    pub fn probing(
        model: &Model,
        command: &Command,
        sizes: &Sizes,
        options: &Options,
        probe: Option<Probe>,
        control: &Control,
    ) -> Result<Search, Failure> {
        // The engines of an earlier search may be waiting for the core, to free their memory.
        control.pass_core();
        control.report(|progress| *progress = Progress::default());
        let (started, options) = (Instant::now(), &options.certifiable());
        let system = Arc::new(System::translate(model, command, sizes, options, probe, control)?);
        tracing::debug!(gates = system.circuit.len(), latches = system.latches.len(), elapsed = ?started.elapsed(), "translated");
        control.spend(system.circuit.len() / GATES_PER_WORK)?;
        let statistics = Statistics { translating: started.elapsed(), ..Statistics::default() };
        Ok(Search {
            bounded: Bounded::new(Arc::clone(&system), options.clone()),
            system,
            options: options.clone(),
            is_static: command.time == Time::Static,
            longest_found: None,
            is_shortest: true,
            proofs: Vec::new(),
            states_visited: None,
            abstraction: None,
            statistics,
        })
    }

    /// Has the provers work on another command, which has a trace whenever this one does.
    #[must_use]
    pub fn with_abstraction(self, model: Model, command: Command, sizes: Sizes) -> Search {
        Search { abstraction: Some(Arc::new(Abstraction { model, command, sizes })), ..self }
    }

    /// Whether a prover settled the command.
    pub fn is_proved(&self) -> bool {
        !self.proofs.is_empty() || self.states_visited.is_some()
    }

    /// Whether the last trace is known to be a shortest one of those that were left; see [`Options::shortest`].
    pub fn is_shortest(&self) -> bool {
        self.is_shortest
    }

    /// For a search that was cut short: the command has no lasso of this many states or fewer.
    pub fn checked_steps(&self) -> Option<u32> {
        let is_whole_lasso = matches!(self.system.goal, Goal::Lasso(_)) && self.options.shard.is_none();
        let checked = self.bounded.floor().get().saturating_sub(1);
        (is_whole_lasso && self.longest_found.is_none() && checked >= self.system.goal.lengths().0)
            .then_some(checked as u32)
    }

    /// The first call should be [`Move::Next`].
    pub fn find(&mut self, wanted: Move, control: &Control) -> Outcome {
        if let Err(limit) = sat::check_environment() {
            return Outcome::Stopped(limit);
        }
        let (started, bound) = (Instant::now(), self.system.goal.lengths().1);
        // Without a bound, the search for another trace would have no end.
        let longest = bound.or(self.longest_found.map(|found| found + FURTHER_STATES));
        let answer = match self.longest_found {
            _ if self.is_proved() => Ok(None),
            None if matches!(wanted, Move::Next) => self.first(control),
            _ => self.bounded.find(wanted, longest, control),
        };
        self.statistics.solving += started.elapsed();
        match (answer, longest) {
            (Err(limit), _) => Outcome::Stopped(limit),
            (Ok(Some(Found { mut trace, is_shortest })), _) => {
                self.is_shortest = is_shortest;
                self.longest_found = self.longest_found.max(Some(trace.states.len()));
                trace.loop_to = trace.loop_to.or(self.is_static.then_some(0));
                Outcome::Found(trace)
            }
            (Ok(None), Some(steps)) if !self.is_static && !self.is_proved() => {
                Outcome::NoneWithin { steps: steps as u32 }
            }
            (Ok(None), _) => Outcome::None,
        }
    }

    /// The first trace, from whichever engine is quickest.
    fn first(&mut self, control: &Control) -> Result<Option<Found>, Limit> {
        let abstraction = self.abstraction.as_ref();
        match portfolio::settle(&mut self.bounded, &self.system, abstraction, &self.options, control)? {
            Conclusion::Trace(found) => Ok(Some(found)),
            Conclusion::NoneWithinBound => Ok(None),
            Conclusion::Proved(proofs) => {
                self.proofs = proofs;
                Ok(None)
            }
            Conclusion::Exhausted { states } => {
                self.states_visited = Some(states);
                Ok(None)
            }
        }
    }

    /// For a command with a bound on its length. Each switch is a static field that holds one tuple or none.
    ///
    /// If no trace has all of them on, gives some that suffice for that. What it learns serves the next call.
    pub fn refute(&mut self, switches: &[FieldId], control: &Control) -> Result<Option<Vec<FieldId>>, Limit> {
        sat::check_environment()?;
        let cell = |&switch: &FieldId| self.system.layout.fields[switch].lits().next().unwrap_or(Lit::FALSE);
        let needed = self.bounded.refute(&switches.iter().map(cell).collect::<Vec<_>>(), control)?;
        Ok(needed.map(|positions| positions.into_iter().sorted().dedup().map(|position| switches[position]).collect()))
    }

    /// The places in the source that took the most gates, the costliest first. Empty unless the log is on.
    pub fn costs(&self) -> &[(Span, usize)] {
        &self.system.costs
    }

    /// How it was proved that there is no trace of any length, if it was.
    pub fn proof(&self, model: &Model) -> Option<ProofSummary> {
        let model = self.abstraction.as_ref().map_or(model, |abstraction| &abstraction.model);
        self.is_proved().then(|| ProofSummary { states_visited: self.states_visited, ..summarise(&self.proofs, model) })
    }

    pub fn export(&self, model: &Model, format: Format, control: &Control) -> Result<Vec<u8>, ExportError> {
        export(&self.system, model, format, self.options.symmetry, control)
    }

    pub fn statistics(&self) -> Statistics {
        let sat = self.bounded.sat();
        Statistics { variables: sat.map_or(0, Sat::variables), clauses: sat.map_or(0, Sat::clauses), ..self.statistics }
    }

    pub fn hazards(&self) -> &Hazards {
        &self.system.hazards
    }
}
