//! One command, translated once and asked for any number of traces.

use std::sync::Arc;
use std::time::Instant;

use alnico_ir::{Command, CommandError, Model, Sizes, Span, Steps, Time, Trace};
use itertools::Itertools;

use crate::bounded::BoundedSearch;
use crate::circuit::Lit;
use crate::export::export;
use crate::ground::Problem;
use crate::names::Names;
use crate::prove::{Liveness, Proof, prove};
use crate::race::Race;
use crate::sat::{Sat, Tuning};
use crate::system::{Goal, System};
use crate::{Control, ExportError, Format, Levers, Limit, Options, Outcome, ProofSummary, Statistics};

/// Without a bound on the length, how much longer than the longest trace so far another may be.
const FURTHER_STATES: usize = 10;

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
}

pub struct Search {
    system: Arc<System>,
    options: Options,
    is_static: bool,
    bounded: Option<BoundedSearch>,
    proof: Option<Proof>,
    abstraction: Option<Arc<(Model, Command, Sizes)>>,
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
        let options = &Options {
            levers: Levers::from_bits(options.levers.bits() & !(crate::knob("OFF", 0) as u32)),
            ..options.clone()
        };
        let started = Instant::now();
        let problem = Problem::new(model, command, sizes, options, control)?;
        let lengths = |steps| if options.unbounded { Steps { min: 1, max: None } } else { steps };
        let goal = match command.time {
            Time::Static => Goal::Path(1),
            Time::Path { snapshots, .. } => Goal::Path(problem.layout.sigs[snapshots].cells.len().max(1)),
            Time::Lasso(steps) => Goal::Lasso(lengths(steps)),
            Time::Run { steps, .. } => Goal::Reach(problem.end, lengths(steps)),
        };
        let system = Arc::new(System::new(problem, goal, options.levers));
        tracing::debug!(gates = system.circuit.len(), latches = system.latches.len(), elapsed = ?started.elapsed(), "translated");
        let statistics = Statistics { translating: started.elapsed(), ..Statistics::default() };
        Ok(Search {
            system,
            options: options.clone(),
            is_static: command.time == Time::Static,
            bounded: None,
            proof: None,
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
        self.proof.is_some()
    }

    /// The first call should be [`Move::Next`].
    pub fn find(&mut self, wanted: Move, control: &Control) -> Outcome {
        let started = Instant::now();
        let outcome = self.try_find(wanted, control).unwrap_or_else(Outcome::Stopped);
        self.statistics.solving += started.elapsed();
        outcome
    }

    fn try_find(&mut self, wanted: Move, control: &Control) -> Result<Outcome, Limit> {
        if self.proof.is_some() {
            return Ok(Outcome::None);
        }
        let race = Race::new(self.options.jobs, control);
        let own_control = race.enter();
        let mut longest = self.system.goal.lengths().1;
        match self.bounded.as_ref().and_then(BoundedSearch::longest_found) {
            None => self.start_provers(&race),
            // There is no end to the search for other traces, unless one is set.
            Some(found) => longest = longest.or(Some(found + FURTHER_STATES)),
        }
        let answer = self.search(wanted, longest, &own_control);
        self.proof = if answer.is_err() { race.finding() } else { None };
        if self.proof.is_some() {
            return Ok(Outcome::None);
        }
        Ok(match (answer?, longest) {
            (Some(mut trace), _) => {
                trace.loop_to = trace.loop_to.or(self.is_static.then_some(0));
                Outcome::Found(trace)
            }
            (None, Some(steps)) if !self.is_static => Outcome::NoneWithin { steps: steps as u32 },
            (None, _) => Outcome::None,
        })
    }

    fn start_provers(&self, race: &Race<Proof>) {
        let is_wanted = self.system.goal.lengths().1.is_none()
            || self.options.levers.has(Levers::PROOFS) && self.options.solver.is_none();
        if is_wanted && !matches!(self.system.goal, Goal::Path(_)) {
            let (system, symmetry) = (Arc::clone(&self.system), self.options.symmetry);
            let liveness = if crate::knob("L2S", 0) == 1 { Liveness::Loops } else { Liveness::Rounds };
            race.spawn("prover", move |control| prove(&system, symmetry, liveness, control));
        } else if let Some(abstraction) = self.abstraction.clone().filter(|_| is_wanted) {
            let options = self.options.clone();
            race.spawn("prover", move |control| {
                let (model, command, sizes) = &*abstraction;
                let Ok(search) = Search::new(model, command, sizes, &options, control) else { return Ok(None) };
                prove(&search.system, options.symmetry, Liveness::Rounds, control)
            });
        }
    }

    fn search(&mut self, wanted: Move, longest: Option<usize>, control: &Control) -> Result<Option<Trace>, Limit> {
        while crate::knob("NOBMC", 0) == 1 {
            control.check()?;
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let bounded = match &mut self.bounded {
            Some(bounded) => bounded,
            empty => {
                let external = self.options.solver.clone().map(|solver| Sat::recording(Some(solver)));
                let sat = external.unwrap_or_else(|| Sat::new(Tuning::Search));
                empty.insert(BoundedSearch::new(Arc::clone(&self.system), sat, &self.options, control)?)
            }
        };
        let mut query = bounded.pose(wanted, control)?;
        bounded.answer(&mut query, longest, control)
    }

    /// How it was proved that there is no trace of any length, if it was.
    pub fn proof(&self, model: &Model) -> Option<ProofSummary> {
        let Proof { certificate, needs_liveness } = self.proof.as_ref()?;
        let system = &certificate.safety.system;
        let model = self.abstraction.as_ref().map_or(model, |abstraction| &abstraction.0);
        let names = Names::new(model, &system.circuit, &system.layout);
        let clause = |cube: &Vec<Lit>| cube.iter().map(|&lit| names.of_any(!lit)).join(" or ");
        Some(ProofSummary {
            lemmas: certificate.unreachable.iter().map(clause).sorted().collect(),
            depth: certificate.depth,
            needs_liveness: *needs_liveness,
        })
    }

    pub fn export(&self, model: &Model, format: Format, control: &Control) -> Result<Vec<u8>, ExportError> {
        export(&self.system, model, format, self.options.symmetry, control)
    }

    pub fn statistics(&self) -> Statistics {
        let sat = self.bounded.as_ref().map(|bounded| &bounded.encoding.unrolling.sat);
        Statistics { variables: sat.map_or(0, Sat::variables), clauses: sat.map_or(0, Sat::clauses), ..self.statistics }
    }

    /// The places where a number may fail to fit the bit width, or a division may be by zero.
    pub fn overflows(&self) -> &[Span] {
        &self.system.overflows
    }
}
