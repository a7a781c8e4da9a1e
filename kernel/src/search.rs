//! One command, translated once and asked for any number of traces.

use std::sync::Arc;
use std::time::Instant;

use alnico_ir::{Command, CommandError, Model, Sizes, Span, Steps, Time};

use crate::bounded::BoundedSearch;
use crate::ground::Problem;
use crate::sat::Sat;
use crate::system::{Goal, System};
use crate::{Control, Limit, Options, Outcome, Statistics};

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
    Fork { from: &'a alnico_ir::Trace, state: usize },
}

pub struct Search {
    system: Arc<System>,
    options: Options,
    is_static: bool,
    bounded: Option<BoundedSearch>,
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
            statistics,
        })
    }

    /// The first call should be [`Move::Next`].
    pub fn find(&mut self, wanted: Move, control: &Control) -> Outcome {
        let started = Instant::now();
        let outcome = self.try_find(wanted, control).unwrap_or_else(Outcome::Stopped);
        self.statistics.solving += started.elapsed();
        outcome
    }

    fn try_find(&mut self, wanted: Move, control: &Control) -> Result<Outcome, Limit> {
        let bounded = match &mut self.bounded {
            Some(bounded) => bounded,
            empty => {
                empty.insert(BoundedSearch::new(Arc::clone(&self.system), Sat::new(), self.options.symmetry, control)?)
            }
        };
        let longest = self.system.goal.lengths().1;
        let mut query = bounded.pose(wanted, control)?;
        Ok(match (bounded.answer(&mut query, longest, control)?, longest) {
            (Some(mut trace), _) => {
                trace.loop_to = trace.loop_to.or(self.is_static.then_some(0));
                Outcome::Found(trace)
            }
            (None, Some(steps)) if !self.is_static => Outcome::NoneWithin { steps: steps as u32 },
            (None, _) => Outcome::None,
        })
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
