//! What is asked of the prover, and what can stand in its way.

use alnico_ir::{Command, CommandError, FieldId, Model, Semantics, SigId, Sizes, Span, TermId};
use alnico_kernel::{Failure, Limit};

use crate::SmtSolver;

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub model: &'a Model,
    /// A check.
    pub command: &'a Command,
    /// The command's own. Its bit width is the least that the proof covers.
    pub sizes: &'a Sizes,
    pub semantics: Semantics,
    /// The signatures that keep their scopes.
    pub kept: &'a [SigId],
    /// Formulas to prove along with the assertion, and to use for it.
    pub lemmas: &'a [TermId],
    /// The fields that only record what a program chose, of which no inferred lemma should speak.
    pub choices: &'a [FieldId],
    /// Whether to look for more lemmas.
    pub infers: bool,
    pub solver: Option<&'a dyn SmtSolver>,
    /// Whether to fill in [`crate::Attempt::script`].
    pub wants_script: bool,
}

/// What a condition is to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Assertion,
    /// By its position in [`Task::lemmas`].
    Lemma(usize),
    /// By its position in [`crate::Attempt::lemmas`].
    Inferred(usize),
}

/// Why there is no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// First-order logic cannot say this.
    Untranslatable {
        what: String,
        span: Span,
    },
    /// The assertion promises that something happens, which no invariant shows.
    Liveness,
    /// It seems to be false in a state that a run reaches.
    Broken(Subject),
    /// It does not follow from the lemmas and the assertion, in the first state or after a step.
    NotInductive(Subject),
    /// No lemmas were found that make the assertion inductive.
    NoInvariant,
    /// A condition has arithmetic, and there is no SMT solver.
    NeedsSolver,
    /// A condition for it could be neither proved nor refuted.
    Undecided(Subject),
    Error(CommandError),
    Stopped(Limit),
}

impl Task<'_> {
    /// Whether the command gives the signature no atoms. It then has none at any scope.
    pub fn leaves_empty(&self, sig: SigId) -> bool {
        let (declared, scopes) = (&self.model.sigs[sig], &self.command.scopes);
        let is_stated = match sig {
            SigId::INT => true,
            SigId::SEQ_INT => scopes.max_seq.is_some() || self.sizes.bitwidth == 0,
            _ => {
                declared.is_enum
                    || declared.is_meta
                    || self.kept.contains(&sig)
                    || scopes.sigs.iter().any(|it| it.sig == sig && it.size == 0 && it.growth.is_none())
            }
        };
        is_stated && self.sizes.sigs[sig].atoms == 0
    }

    /// Whether the signature has the command's scope at every scope.
    pub fn keeps(&self, sig: SigId) -> bool {
        self.kept.contains(&sig) || self.leaves_empty(sig)
    }
}

impl From<Limit> for Obstacle {
    fn from(limit: Limit) -> Obstacle {
        Obstacle::Stopped(limit)
    }
}

impl From<Failure> for Obstacle {
    fn from(failure: Failure) -> Obstacle {
        match failure {
            Failure::Error(error) => Obstacle::Error(error),
            Failure::Stopped(limit) => Obstacle::Stopped(limit),
        }
    }
}
