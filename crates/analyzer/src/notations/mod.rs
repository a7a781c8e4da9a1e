//! What the analyzer needs from a notation. Each has one adapter here, over its front end.

mod dash;
mod dynalloy;
mod electrum;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use alnico_ir::{Command, FieldId, Model, Note, Question, Retelling, TermId, Type, VarId};
use alnico_syntax::{Diagnostic, Loader, Sources, Span};
use alnico_transform::port::{Part, Ported};

use crate::{Control, Discovery, Heading, Instance, LoadOptions, Options, Problem, Resize};

/// A modelling language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Notation {
    /// Alloy 6 and Electrum: `.als`, `.ele` and `.md`.
    Electrum,
    /// DynAlloy: `.dals`.
    DynAlloy,
    /// Dash and Dash+: `.dsh`.
    Dash,
}

impl Notation {
    /// Its name in prose.
    pub fn title(self) -> &'static str {
        match self {
            Notation::Electrum => "Electrum",
            Notation::DynAlloy => "DynAlloy",
            Notation::Dash => "Dash+",
        }
    }

    /// The notation that a file's extension stands for.
    pub fn of_path(path: &Path) -> Option<Notation> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "als" | "ele" | "md" => Some(Notation::Electrum),
            "dals" => Some(Notation::DynAlloy),
            "dsh" => Some(Notation::Dash),
            _ => None,
        }
    }

    /// `None` if it adds an error to `diagnostics`.
    pub(crate) fn load(
        self,
        paths: &[PathBuf],
        loader: &dyn Loader,
        options: &LoadOptions,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Box<dyn Frontend>> {
        let mut refuse = |message: &str| {
            diagnostics.push(Diagnostic::error(Span::default(), message));
            None
        };
        match (self, paths) {
            (Notation::Electrum, [path]) => electrum::load(path, loader, sources, diagnostics),
            (Notation::DynAlloy, [path]) => dynalloy::load(path, loader, sources, diagnostics),
            (Notation::Dash, _) => dash::load(paths, options, loader, sources, diagnostics),
            _ => refuse("only Dash+ reads several files as one model; give one file, which may `open` others"),
        }
    }
}

/// A model that has been read and checked.
pub(crate) trait Frontend: Send + Sync {
    fn headings(&self) -> Vec<Heading>;

    /// The models that these of its commands are about, for a port.
    fn parts(&self, indices: &[usize]) -> Ported<Vec<Part>>;

    /// If the model has no commands, and a port cannot ask what stands in for them: the question that it asks.
    fn ported_default(&self) -> Option<Arc<dyn Lowered>> {
        None
    }

    fn resize(&mut self, resize: Resize);

    /// With `unbounded`, a bound on the length of runs must not be built into the result.
    fn lower(&self, index: usize, unbounded: bool) -> Result<Arc<dyn Lowered>, Diagnostic>;
}

/// One command in the IR, with what it takes to talk about its answers in the user's terms.
pub(crate) trait Lowered: Send + Sync {
    fn model(&self) -> &Model;

    fn command(&self) -> &Command;

    /// Whether a bound on the length of runs is built in, such as DynAlloy's `lurs`. Then no `unsat` is complete.
    fn is_bounded(&self) -> bool {
        false
    }

    /// Whether a whole run is one static instance, which may be one of several for the same run.
    fn is_unrolled(&self) -> bool {
        false
    }

    /// For a bounded command, the same one without its bound. A proof that it has no trace settles this one.
    fn unbounded(&self) -> Option<(Model, Command)> {
        None
    }

    /// How often a loop may iterate, if the bound is built in and fewer iterations would do too.
    fn iteration_limit(&self) -> Option<u32> {
        None
    }

    /// The same command with a lower [`Lowered::iteration_limit`].
    fn with_iterations(&self, _limit: u32) -> Option<Arc<dyn Lowered>> {
        None
    }

    /// For one that [`Lowered::is_unrolled`], a slower one with a single instance for each run.
    fn enumerable(&self) -> Option<Arc<dyn Lowered>> {
        None
    }

    /// For an enumerable one, the relations that are empty when no loop iterates more than `limit` times.
    fn continuations_past(&self, _limit: u32) -> Vec<FieldId> {
        Vec::new()
    }

    /// `None` names the steps after the actions recognised in the facts, and blames a part of the command's formula.
    fn retell(&self, _instance: &Instance) -> Option<Retelling> {
        None
    }

    /// The notation's own reasons to doubt a command without an instance, which take no solving.
    fn evident_notes(&self) -> Vec<Note> {
        Vec::new()
    }

    /// The notation's own side questions about a command without an instance.
    fn questions(&self) -> Vec<Question> {
        Vec::new()
    }

    /// What the notation finds out by itself about a model without commands.
    fn survey(&self, _problem: &Arc<Problem>, _options: &Options, _control: &Control) -> Vec<Discovery> {
        Vec::new()
    }

    /// Whether the facts and the assertion are the user's own, so that `no-instance`, `deadlock` and `premise` apply.
    fn has_plain_goal(&self) -> bool {
        true
    }

    /// Type-checks what the user typed into the evaluator, with `names` in scope.
    fn expression(
        &self,
        _text: &str,
        _names: &[(String, Type)],
        _sources: &mut Sources,
    ) -> Result<Expression, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error(Span::default(), "this model has no source text to evaluate against")])
    }
}

/// A term that was added to a copy of the lowered model.
pub(crate) struct Expression {
    pub model: Model,
    pub term: TermId,
    /// One for each of the names that were in scope.
    pub vars: Vec<VarId>,
}

/// A command that was built in the IR.
pub(crate) struct Bare {
    pub model: Model,
    pub command: Command,
}

impl Lowered for Bare {
    fn model(&self) -> &Model {
        &self.model
    }

    fn command(&self) -> &Command {
        &self.command
    }
}
