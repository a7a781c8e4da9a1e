//! One command, translated once and asked for any number of traces.

use std::sync::Arc;
use std::time::Instant;

use alnico_ir::{Command, CommandError, Model, Sizes, Time, Trace};

use crate::engines::bounded::BoundedSearch;
use crate::engines::portfolio::{self, Abstraction, Conclusion};
use crate::engines::prove::{Proof, prove, summarise};
use crate::export::export;
use crate::sat::{Sat, Tuning};
use crate::translate::system::{Goal, System};
use crate::{Control, ExportError, Format, Hazards, Limit, Options, Outcome, Probe, ProofSummary, Statistics};

/// Without a bound on the length, how much longer than the longest trace so far another may be.
const FURTHER_STATES: usize = 10;

/// Translating into this many gates takes one unit of work.
const GATES_PER_WORK: usize = 10;

/// Why a command could not be translated.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Error(#[from] CommandError),
    #[error(transparent)]
    Stopped(#[from] Limit),
}

/// Which trace to look for after the one last found. No move returns a trace that was found before.
#[derive(Clone, Copy, Debug)]
pub enum Move<'a> {
    /// Any other trace.
    Next,
    /// One whose static relations differ from those of every trace found so far.
    NewConfiguration,
    /// One that agrees with `from` on the static relations and before `state`, and there differs from every trace
    /// found so far that does too. At state 0 this is a new initial state.
    Fork { from: &'a Trace, state: usize },
    /// One that fits every pin of `like`, and misses at least one of each list in `unlike`. Symmetry breaking may hide
    /// it, so this move suits a search without.
    Fitting { like: &'a [Pin<'a>], unlike: &'a [Vec<Pin<'a>>] },
}

/// The value of a relation at a position of the unrolled trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin<'a> {
    pub relation: alnico_ir::Relation,
    pub state: usize,
    pub value: &'a alnico_ir::TupleSet,
}

pub struct Search {
    system: Arc<System>,
    options: Options,
    is_static: bool,
    bounded: Option<BoundedSearch>,
    longest_found: Option<usize>,
    /// A trace from another engine, which the bounded search has yet to hear of.
    unadopted: Option<Trace>,
    /// One for each case that the command was split into.
    proofs: Vec<Proof>,
    abstraction: Option<Abstraction>,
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
        let started = Instant::now();
        let system = Arc::new(System::translate(model, command, sizes, options, probe, control)?);
        tracing::debug!(gates = system.circuit.len(), latches = system.latches.len(), elapsed = ?started.elapsed(), "translated");
        control.spend(system.circuit.len() / GATES_PER_WORK)?;
        let statistics = Statistics { translating: started.elapsed(), ..Statistics::default() };
        Ok(Search {
            system,
            options: options.clone(),
            is_static: command.time == Time::Static,
            bounded: None,
            longest_found: None,
            unadopted: None,
            proofs: Vec::new(),
            abstraction: None,
            statistics,
        })
    }

    /// Has the provers work on another command, which has a trace whenever this one does.
    #[must_use]
    pub fn with_abstraction(self, model: Model, command: Command, sizes: Sizes) -> Search {
        Search { abstraction: Some(Arc::new((model, command, sizes))), ..self }
    }

    /// Whether a prover settled the command.
    pub fn is_proved(&self) -> bool {
        !self.proofs.is_empty()
    }

    /// The first call should be [`Move::Next`].
    pub fn find(&mut self, wanted: Move, control: &Control) -> Outcome {
        let (started, bound) = (Instant::now(), self.system.goal.lengths().1);
        // Without a bound, the search for another trace would have no end.
        let longest = bound.or(self.longest_found.map(|found| found + FURTHER_STATES));
        let answer = match self.longest_found {
            _ if self.is_proved() => Ok(None),
            None if matches!(wanted, Move::Next) => match control.work_left() {
                Some(work) => self.take_turns(work, control),
                None => self.race(control),
            },
            _ => self.search(wanted, longest, control),
        };
        self.statistics.solving += started.elapsed();
        match (answer, longest) {
            (Err(limit), _) => Outcome::Stopped(limit),
            (Ok(Some(mut trace)), _) => {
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
    fn race(&mut self, control: &Control) -> Result<Option<Trace>, Limit> {
        let (race, main_control) = portfolio::start(&self.system, self.abstraction.clone(), &self.options, control);
        self.search(Move::Next, self.system.goal.lengths().1, &main_control).or_else(|limit| {
            match race.conclusion().ok_or(limit)? {
                Conclusion::Trace(trace) => Ok(Some(self.unadopted.insert(trace).clone())),
                Conclusion::NoneWithinBound => Ok(None),
                Conclusion::Proved(proofs) => {
                    self.proofs = proofs;
                    Ok(None)
                }
            }
        })
    }

    /// The first trace within a budget of work. One thread gives each engine a share, so every run ends alike.
    fn take_turns(&mut self, work: u64, control: &Control) -> Result<Option<Trace>, Limit> {
        let longest = self.system.goal.lengths().1;
        if !matches!(self.system.goal, Goal::Path(_)) {
            // Without a bound the search can only find a trace, and most are short.
            let first_share = work / if longest.is_some() { 8 } else { 256 };
            match self.search(Move::Next, longest, &control.with_budget(first_share)) {
                Err(Limit::Work) => {}
                answer => return answer,
            }
            match prove(&self.system, self.options.symmetry, &control.with_budget(work / 2)) {
                Ok(Some(proof)) => {
                    self.proofs = vec![proof];
                    return Ok(None);
                }
                Ok(None) | Err(Limit::Work) => {}
                Err(limit) => return Err(limit),
            }
        }
        self.search(Move::Next, longest, control)
    }

    fn search(&mut self, wanted: Move, longest: Option<usize>, control: &Control) -> Result<Option<Trace>, Limit> {
        let bounded = match &mut self.bounded {
            Some(bounded) => bounded,
            empty => {
                let external = self.options.solver.clone().map(|solver| Sat::recording(Some(solver)));
                let sat = external.unwrap_or_else(|| Sat::new(Tuning::Search));
                empty.insert(BoundedSearch::new(Arc::clone(&self.system), sat, &self.options, control)?)
            }
        };
        self.unadopted.take().iter().for_each(|trace| bounded.adopt(trace));
        let mut query = bounded.pose(wanted, control)?;
        bounded.answer(&mut query, longest, control)
    }

    /// How it was proved that there is no trace of any length, if it was.
    pub fn proof(&self, model: &Model) -> Option<ProofSummary> {
        let model = self.abstraction.as_ref().map_or(model, |abstraction| &abstraction.0);
        self.is_proved().then(|| summarise(&self.proofs, model))
    }

    pub fn export(&self, model: &Model, format: Format, control: &Control) -> Result<Vec<u8>, ExportError> {
        export(&self.system, model, format, self.options.symmetry, control)
    }

    pub fn statistics(&self) -> Statistics {
        let sat = self.bounded.as_ref().map(|bounded| &bounded.encoding.unrolling.sat);
        Statistics { variables: sat.map_or(0, Sat::variables), clauses: sat.map_or(0, Sat::clauses), ..self.statistics }
    }

    pub fn hazards(&self) -> &Hazards {
        &self.system.hazards
    }
}
