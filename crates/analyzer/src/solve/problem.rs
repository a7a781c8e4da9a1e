//! One command at one scope.

use std::sync::{Arc, OnceLock};

use alnico_eval::Evaluator;
use alnico_ir::{
    Command, CommandKind, FieldId, MAX_BITWIDTH, Model, Relation, Semantics, SigId, Sizes, Steps, Time, Trace, TupleSet,
};
use alnico_kernel::{Control, ExportError, Format, Limit, Options, Search};
use alnico_syntax::Diagnostic;
use itertools::Itertools;

use crate::listing::Narrator;
use crate::notations::{Bare, Lowered, Program};
use crate::{Fault, Heading};

/// A command in the IR, with the size of every signature.
#[derive(Clone)]
pub struct Problem {
    heading: Heading,
    pub(crate) lowered: Arc<dyn Lowered>,
    command: Command,
    sizes: Sizes,
    semantics: Semantics,
    /// The bit width that the command states, if it is solved at a larger one.
    widened_from: Option<u32>,
    pub(crate) narrator: OnceLock<Option<Narrator>>,
}

impl Problem {
    /// A command that was built in the IR instead of read from a file.
    pub fn from_ir(model: Model, command: Command, options: &Options) -> Result<Problem, Fault> {
        Problem::new(Heading::of(0, &command), Arc::new(Bare { model, command }), options)
    }

    pub(crate) fn new(heading: Heading, lowered: Arc<dyn Lowered>, options: &Options) -> Result<Problem, Fault> {
        let mut command = lowered.command().clone();
        if let (Time::Lasso(steps) | Time::Run { steps, .. }, true) = (&mut command.time, options.unbounded) {
            *steps = Steps { min: 1, max: None };
        }
        Problem::scoped(heading, lowered, command, options.semantics)
    }

    fn scoped(
        heading: Heading,
        lowered: Arc<dyn Lowered>,
        command: Command,
        semantics: Semantics,
    ) -> Result<Problem, Fault> {
        let sizes = Sizes::derive(lowered.model(), &command)?;
        Ok(Problem { heading, lowered, command, sizes, semantics, widened_from: None, narrator: OnceLock::new() })
    }

    /// The command as the user knows it.
    pub fn heading(&self) -> &Heading {
        &self.heading
    }

    /// The model that the command was lowered with.
    pub fn model(&self) -> &Model {
        self.lowered.model()
    }

    /// The command, with growing scopes at their present size.
    pub fn command(&self) -> &Command {
        &self.command
    }

    /// What follows from its scopes.
    pub fn sizes(&self) -> &Sizes {
        &self.sizes
    }

    /// The bit width that the command states, if it is solved at a larger one.
    pub fn widened_from(&self) -> Option<u32> {
        self.widened_from
    }

    /// What numbers and recursion mean.
    pub fn semantics(&self) -> Semantics {
        self.semantics
    }

    /// Reads the model's terms on a trace.
    pub fn evaluator<'a>(&'a self, trace: &'a Trace) -> Evaluator<'a> {
        Evaluator::new(self.model(), &self.command, &self.sizes, self.semantics, trace)
    }

    /// The command as another solver's input.
    pub fn export(&self, format: Format, options: &Options, control: &Control) -> Result<Vec<u8>, Fault> {
        let refuse = |message: String| Fault::Error(Diagnostic::error(self.heading.span, message));
        if self.on_whole_graph().is_some() {
            return Err(refuse("CTL on all reachable snapshots has no export; give a `DshSnapshot` scope".to_owned()));
        }
        if self.grown().is_some() {
            return Err(refuse("a `check` with a growing scope is several problems; give it one size".to_owned()));
        }
        crate::with_large_stack(|| {
            let search = Search::new(self.model(), &self.command, &self.sizes, options, control)?;
            search.export(self.model(), format, control).map_err(|error| match error {
                ExportError::Stopped(limit) => limit.into(),
                other => refuse(other.to_string()),
            })
        })
    }

    /// A `check` with its growing scopes one step larger, until one of them reaches its end.
    pub(crate) fn grown(&self) -> Option<Result<Problem, Fault>> {
        let is_growing = self.command.scopes.sigs.iter().any(|scope| scope.growth.is_some());
        let mut command = (is_growing && self.command.kind == CommandKind::Check).then(|| self.command.clone())?;
        for scope in &mut command.scopes.sigs {
            if let Some(growth) = scope.growth {
                scope.size = scope.size.checked_add(growth.step.max(1)).filter(|&size| size <= growth.last)?;
            }
        }
        Some(self.rescoped(command))
    }

    /// The same command with more integers, and sequences as long as before.
    pub(crate) fn widened(&self, bitwidth: u32) -> Result<Problem, Fault> {
        if bitwidth > MAX_BITWIDTH {
            let message = format!("a number does not fit even `{MAX_BITWIDTH} Int`, which is the limit");
            return Err(Limit::Size { message, span: self.heading.span }.into());
        }
        let mut command = self.command.clone();
        (command.scopes.bitwidth, command.scopes.max_seq) = (Some(bitwidth), Some(self.sizes.max_seq));
        Ok(Problem { widened_from: self.widened_from.or(Some(self.sizes.bitwidth)), ..self.rescoped(command)? })
    }

    /// Another question at the same scope.
    pub(crate) fn with_lowering(&self, lowered: Arc<dyn Lowered>) -> Problem {
        let command = Command { scopes: self.command.scopes.clone(), ..lowered.command().clone() };
        let (heading, sizes) = (self.heading.clone(), self.sizes.clone());
        Problem { heading, lowered, command, sizes, narrator: OnceLock::new(), ..*self }
    }

    pub(crate) fn rescoped(&self, command: Command) -> Result<Problem, Fault> {
        let problem = Problem::scoped(self.heading.clone(), Arc::clone(&self.lowered), command, self.semantics)?;
        Ok(Problem { widened_from: self.widened_from, ..problem })
    }

    /// Another model and command under the same heading.
    pub(crate) fn lowered_anew(&self, lowered: Arc<dyn Lowered>) -> Result<Problem, Fault> {
        let command = lowered.command().clone();
        let problem = Problem::scoped(self.heading.clone(), lowered, command, self.semantics)?;
        Ok(Problem { widened_from: self.widened_from, ..problem })
    }

    /// What the defined fields, which the kernel leaves empty, hold in each of so many states.
    pub(crate) fn defined_values(&self, evaluator: &mut Evaluator, states: usize) -> Vec<(FieldId, usize, TupleSet)> {
        let model = self.model();
        let defined = model.fields.ids().filter(|&field| model.is_defined(Relation::Field(field)));
        let value = |(field, state)| {
            (field, state, evaluator.field_value(field, state).unwrap_or(TupleSet::empty(model.fields[field].ty.arity)))
        };
        defined.cartesian_product(0..states).map(value).collect()
    }

    /// If its goal is the runs of a program.
    pub(crate) fn program(&self) -> Option<&Program> {
        self.lowered.program()
    }

    /// Whether the length of runs is bounded by its lowering, and not by its time.
    pub(crate) fn has_built_in_bound(&self) -> bool {
        self.program().is_some_and(Program::is_bounded)
    }

    /// Another reading of its program, at the same scope.
    pub(crate) fn reread(&self, read: impl FnOnce(&Program) -> Option<Program>) -> Option<Problem> {
        Some(self.with_lowering(Arc::new(read(self.program()?)?)))
    }

    /// A related question, over the same integers, and the same string atoms even if it mentions fewer.
    pub(crate) fn variant(&self, model: Model, mut command: Command) -> Result<Problem, Fault> {
        for scope in &mut command.scopes.sigs {
            scope.growth = None;
        }
        (command.scopes.bitwidth, command.scopes.max_seq) = (self.command.scopes.bitwidth, self.command.scopes.max_seq);
        let lowered = Arc::new(Bare { model, command: command.clone() });
        let mut variant = Problem::scoped(self.heading.clone(), lowered, command, self.semantics)?;
        if variant.sizes.strings.len() <= self.sizes.strings.len() {
            variant.sizes.strings.clone_from(&self.sizes.strings);
            variant.sizes.sigs[SigId::STRING] = self.sizes.sigs[SigId::STRING];
        }
        Ok(variant)
    }
}
