//! A DynAlloy command under one reading of its loops, and the other readings of it.

use std::sync::Arc;

use alnico_dynalloy::{Loaded, Reading};
use alnico_eval::Evaluator;
use alnico_ir::{Command, FieldId, Model, Note, Question, Step};
use alnico_syntax::Diagnostic;

pub(crate) struct Program {
    pub(super) loaded: Arc<Loaded>,
    index: usize,
    reading: Reading,
    pub(super) lowered: alnico_dynalloy::Lowered,
}

impl Program {
    pub(super) fn lower(loaded: &Arc<Loaded>, index: usize, reading: Reading) -> Result<Program, Diagnostic> {
        let lowered = loaded.lower(index, reading).map_err(|error| Diagnostic::error(error.span, error.message))?;
        Ok(Program { loaded: Arc::clone(loaded), index, reading, lowered })
    }

    /// Whether `lurs` is built in. Then no `unsat` is complete without a proof.
    pub fn is_bounded(&self) -> bool {
        self.lowered.lurs.is_some()
    }

    /// Whether a whole run is one static instance, which may be one of several for the same run.
    pub fn is_unrolled(&self) -> bool {
        self.reading == Reading::Unrolled
    }

    /// For a bounded one, the same command without its bound. A proof that it has no trace settles this one.
    pub fn unbounded(&self) -> Option<(Model, Command)> {
        let lowered = self.lowered.lurs.and_then(|_| self.loaded.lower(self.index, Reading::Automaton).ok())?;
        Some((lowered.model, lowered.command))
    }

    /// How often a loop may iterate, if the bound is built in and fewer iterations would do too.
    pub fn iteration_limit(&self) -> Option<u32> {
        self.lowered.lurs.filter(|lurs| !lurs.is_exact).map(|lurs| lurs.count)
    }

    /// The same command with a lower [`Program::iteration_limit`].
    pub fn with_iterations(&self, limit: u32) -> Option<Program> {
        Program::lower(&self.loaded, self.index, Reading::UnrolledTo(limit)).ok()
    }

    /// For one that [`Program::is_unrolled`], a slower one with a single instance for each run.
    pub fn enumerable(&self) -> Option<Program> {
        self.is_unrolled().then(|| Program::lower(&self.loaded, self.index, Reading::Enumerable).ok())?
    }

    /// For an enumerable one, the relations that are empty when no loop iterates more than `limit` times.
    pub fn continuations_past(&self, limit: u32) -> Vec<FieldId> {
        self.lowered.narrator.as_ref().map(|narrator| narrator.continuations_past(limit)).unwrap_or_default()
    }

    /// For a trace of the automaton, what the program does between its first two states.
    pub fn first_iteration(&self, evaluator: &mut Evaluator) -> Option<Step> {
        Some(self.lowered.narrator.as_ref()?.first_iteration(evaluator))
    }

    /// A reason to doubt a command without an instance that takes no solving.
    pub fn evident_note(&self) -> Option<Note> {
        self.loaded.evident_note(self.index)
    }

    /// The side questions about a command without an instance.
    pub fn questions(&self) -> Vec<Question> {
        self.loaded.questions(self.index, self.reading)
    }
}
