//! A check at every scope: the prover tries for a proof while the kernel hunts for a counterexample.

mod hunt;
mod induction;
mod inputs;
mod race;
mod scope;
mod wording;

use std::sync::Arc;
use std::time::{Duration, Instant};

use alnico_ir::{CommandKind, Time};
use alnico_kernel::{Control, Limit, Options};
use alnico_prover::{Attempt, Obstacle, SmtSolver, Task};
use alnico_syntax::Diagnostic;

use self::hunt::{Catch, Hunt};
use self::induction::Induction;
use self::inputs::Inputs;
use self::scope::Scope;
use crate::solve::{MemoryWatch, guarded};
use crate::{Answer, Fault, Instance, Notation, Problem, Remarks, Settings, Spec, Verdict};

/// What a command is given when there is no time-out.
pub const DEFAULT_PROOF_TIME: Duration = Duration::from_secs(60);
/// How long it may take to show why some lemmas did not do.
const EXPLAINING_TIME: Duration = Duration::from_secs(3);

/// How to prove a check for every scope.
#[derive(Clone, Debug, Default)]
pub struct Proving {
    /// The names of predicates or assertions to prove along with the check, and to use for it.
    pub lemmas: Vec<String>,
    /// Infer no lemmas, and look for a counterexample to induction instead of one to the check.
    pub is_by_induction: bool,
    /// The names of the signatures that keep their scopes.
    pub kept: Vec<String>,
    /// For the conditions that the built-in procedure cannot decide.
    pub solver: Option<Arc<dyn SmtSolver>>,
}

/// All that came of trying.
pub struct Proved {
    /// Its verdict is `unsat` only with a proof. It has [`Answer::generality`].
    pub answer: Answer,
    /// The counterexample, with `sat`.
    pub instance: Option<Instance>,
    /// Reasons to doubt the proof's worth.
    pub remarks: Remarks,
}

/// What an answer says about scopes other than the command's.
#[derive(Clone, Debug, Default)]
pub struct Generality {
    /// As the text after `for`. With `sat`, a scope that has the counterexample. With `unknown`, the largest that has none.
    pub scope: Option<String>,
    /// The parts of the command's scope that were kept, such as `0 Bug`.
    pub kept: Vec<String>,
    /// With `unsat`, formulas that together hold in every reachable state, and imply the assertion.
    pub invariant: Vec<String>,
    /// With `unsat`, whether the proof takes an SMT solver's word.
    pub trusts_solver: bool,
    /// With `unknown`, why the assertion and the lemmas are not inductive.
    pub stumble: Option<Stumble>,
}

/// A counterexample to induction.
#[derive(Clone, Debug)]
pub struct Stumble {
    /// The name of the lemma or the check that is false in the last state.
    pub broken: String,
    /// A first state, or a state where all hold and the next. Only a first state need be reachable.
    pub instance: Instance,
}

impl Spec {
    /// Decides a check for every size of every signature, every bit width from its own, and runs of any length.
    ///
    /// # Panics
    ///
    /// If there is no command at `index`.
    pub fn prove(&self, index: usize, settings: &Settings, proving: &Proving, control: &Control) -> Proved {
        let (started, answer) = (Instant::now(), Answer::pending(self.commands()[index].clone()));
        let mut proved = Proved { answer, instance: None, remarks: Remarks::default() };
        let outcome = self.with_inputs(index, settings, proving, control, |inputs, control| {
            proved.fill_in(inputs, settings, control)
        });
        if let Err(fault) = outcome {
            proved.answer.fail(fault);
        }
        proved.answer.generality.get_or_insert_default();
        proved.answer.record_work(None, started);
        proved
    }

    /// The conditions of a proof for every scope, as SMT-LIB. Each `check-sat` is `unsat` if the proof is right.
    ///
    /// With them comes the reason why they were not all proved here, if they were not.
    pub fn conditions(
        &self,
        index: usize,
        settings: &Settings,
        proving: &Proving,
        control: &Control,
    ) -> Result<(String, Option<Fault>), Fault> {
        self.with_inputs(index, settings, proving, control, |inputs, control| {
            let mut attempt = alnico_prover::prove(&Task { wants_script: true, ..inputs.task() }, control);
            let fault = attempt.obstacle.take().map(|obstacle| wording::fault(obstacle, inputs));
            match attempt.script.take() {
                Some(script) => Ok((wording::preamble(&mut attempt, inputs) + &script, fault)),
                None => Err(fault.expect("a proof has a script")),
            }
        })
    }

    fn with_inputs<T>(
        &self,
        index: usize,
        settings: &Settings,
        proving: &Proving,
        control: &Control,
        work: impl FnOnce(&Inputs, &Control) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let heading = &self.commands()[index];
        if heading.kind != CommandKind::Check {
            return Err(Fault::Error(Diagnostic::error(heading.span, "only a `check` can be proved")));
        }
        let control =
            control.child(settings.timeout.or(Some(DEFAULT_PROOF_TIME))).watched_by(Arc::new(MemoryWatch::default()));
        let options = Options { unbounded: true, shard: None, ..settings.options.clone() };
        guarded(heading.span, &control, |control| {
            // Dash+ cannot take the bound out of a path of snapshots, and needs nothing done for any other command.
            let lowered = self.frontend.lower(index, self.notation() == Notation::DynAlloy).map_err(Fault::Error)?;
            let problem = Problem::new(heading.clone(), lowered, &options)?;
            if problem.on_whole_graph().is_some() {
                let message = "CTL on all reachable snapshots is decided for one scope at a time".to_owned();
                return Err(Fault::Unproved { message, span: heading.span });
            }
            let as_stated = self.problem(index, &settings.options).unwrap_or_else(|_| problem.clone());
            work(&Inputs::new(problem, as_stated, options, proving)?, control)
        })
    }
}

impl Proved {
    fn fill_in(&mut self, inputs: &Inputs, settings: &Settings, control: &Control) -> Result<(), Fault> {
        let (task, first) = (inputs.task(), Scope::first(inputs));
        self.answer.is_temporal = inputs.problem.command().time != Time::Static;
        let generality =
            self.answer.generality.insert(Generality { kept: first.kept(inputs), ..Generality::default() });
        let induction = Induction::of(inputs);
        let is_by_hand = inputs.proving.is_by_induction && induction.is_some();
        let questions = match &induction {
            Some(induction) if is_by_hand => induction.questions(),
            _ => vec![inputs.problem.clone()],
        };
        let mut hunt = Hunt::new(inputs, questions);
        let (attempt, catch) = race::run(&task, &mut hunt, settings, control);
        generality.scope = hunt.cleared.as_ref().filter(|_| !is_by_hand).map(|scope| scope.text(inputs, None));

        let obstacle = match (attempt?, catch) {
            (Attempt { obstacle: None, .. }, Ok(Some(_))) => {
                return Err(Fault::internal("a check was both proved and refuted", self.answer.heading.span));
            }
            (attempt @ Attempt { obstacle: None, .. }, _) => {
                self.accept(attempt, inputs, settings, control);
                return Ok(());
            }
            (_, Ok(Some(catch))) if is_by_hand => return Err(self.stumble(induction.as_ref(), catch, control)),
            (_, Ok(Some(catch))) => {
                self.refute(catch, inputs);
                return Ok(());
            }
            (_, Err(fault @ (Fault::Error(_) | Fault::Stopped(Limit::Solver(_))))) => return Err(fault),
            (Attempt { obstacle: Some(obstacle), .. }, _) => obstacle,
        };
        if let Some(induction) = induction.as_ref().filter(|_| !is_by_hand && !inputs.lemmas.is_empty())
            && matches!(obstacle, Obstacle::Broken(_) | Obstacle::NoInvariant)
            && let Ok(Some(catch)) = Hunt::new(inputs, induction.questions()).run(&control.child(Some(EXPLAINING_TIME)))
        {
            self.stumble(Some(induction), catch, control);
        }
        Err(wording::fault(obstacle, inputs))
    }

    fn accept(&mut self, mut attempt: Attempt, inputs: &Inputs, settings: &Settings, control: &Control) {
        (self.answer.verdict, self.answer.is_complete) = (Verdict::Unsat, true);
        let generality = self.answer.generality.get_or_insert_default();
        (generality.scope, generality.trusts_solver) = (None, attempt.needs_solver);
        generality.invariant = wording::invariant(&mut attempt, inputs);
        if settings.notes {
            crate::explain::doubt_proof(&inputs.as_stated, &settings.options, control, &mut self.answer);
            self.remarks.notes.clone_from(&self.answer.notes);
        }
    }

    fn refute(&mut self, Catch { mut instance, scope, .. }: Catch, inputs: &Inputs) {
        let states = instance.trace().states.len();
        instance.scope = Some(scope.text(inputs, Some(states)));
        self.answer.generality.get_or_insert_default().scope.clone_from(&instance.scope);
        self.answer.record_instance(&instance);
        self.instance = Some(instance);
    }

    /// Gives the reason to state.
    fn stumble(&mut self, induction: Option<&Induction>, catch: Catch, control: &Control) -> Fault {
        let (stumble, fault) = induction.expect("it posed the questions").explain(catch, control);
        self.answer.generality.get_or_insert_default().stumble = Some(stumble);
        fault
    }
}
