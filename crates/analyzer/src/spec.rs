//! A model as the user wrote it.

use std::path::{Path, PathBuf};

use alnico_ir::{Command, CommandKind};
use alnico_kernel::Options;
use alnico_syntax::{Diagnostic, Disk, Loader, Sources, Span};
use itertools::Itertools;

use crate::notations::Frontend;
use crate::{Fault, Notation, Problem, Resize, Solver, with_large_stack};

/// A model that has been read and type-checked, with its commands.
pub struct Spec {
    notation: Notation,
    path: PathBuf,
    sources: Sources,
    warnings: Vec<Diagnostic>,
    headings: Vec<Heading>,
    pub(crate) frontend: Box<dyn Frontend>,
}

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// `None` takes it from the first file's extension.
    pub notation: Option<Notation>,
    /// For Dash+: `traces`, `electrum` or `tcmc`. `None` infers it.
    pub method: Option<String>,
}

/// A model with errors.
#[derive(Debug, thiserror::Error)]
#[error("{}", .diagnostics.iter().map(|diagnostic| diagnostic.summary(.sources)).join("\n"))]
pub struct Rejected {
    /// The files that were read.
    pub sources: Sources,
    /// At least one error, and any warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// What is known of a command before it is solved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    /// Its place among the commands, from 0.
    pub index: usize,
    /// Its label, or the predicate or assertion it names.
    pub name: String,
    /// Whether it looks for an instance or for a counterexample.
    pub kind: CommandKind,
    /// What its `expect` says: whether there is an instance or counterexample.
    pub expect: Option<bool>,
    /// Where it is named.
    pub span: Span,
}

impl Spec {
    /// Reads one file from the disk, in the notation of its extension.
    pub fn open(path: impl AsRef<Path>) -> Result<Spec, Rejected> {
        Spec::load(&[path.as_ref().to_owned()], &Disk, &LoadOptions::default())
    }

    /// Reads a model. Only Dash+ takes more than one path.
    pub fn load(paths: &[PathBuf], loader: &dyn Loader, options: &LoadOptions) -> Result<Spec, Rejected> {
        let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
        let Some(path) = paths.first() else {
            return Err(Rejected { sources, diagnostics: vec![Diagnostic::error(Span::default(), "no file to read")] });
        };
        let is_dash = paths.iter().any(|path| Notation::of_path(path) == Some(Notation::Dash));
        let Some(notation) = options.notation.or(is_dash.then_some(Notation::Dash)).or(Notation::of_path(path)) else {
            return Err(Rejected { sources, diagnostics: vec![unknown_notation(path, loader)] });
        };
        match with_large_stack(|| notation.load(paths, loader, options, &mut sources, &mut diagnostics)) {
            Some(frontend) => {
                let headings = frontend.headings();
                Ok(Spec { notation, path: path.clone(), sources, warnings: diagnostics, headings, frontend })
            }
            None => Err(Rejected { sources, diagnostics }),
        }
    }

    /// The notation it was read in.
    pub fn notation(&self) -> Notation {
        self.notation
    }

    /// The first file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every file that was read. They give meaning to the spans in all results.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What reading it gave cause to mention.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The commands, in source order.
    pub fn commands(&self) -> &[Heading] {
        &self.headings
    }

    /// Changes the bounds of every command.
    pub fn resize(&mut self, resize: Resize) {
        with_large_stack(|| self.frontend.resize(resize));
    }

    /// Lowers a command to the IR and works out its scopes.
    ///
    /// # Panics
    ///
    /// If there is no command at `index`.
    pub fn problem(&self, index: usize, options: &Options) -> Result<Problem, Fault> {
        let heading = self.headings[index].clone();
        let lowered = with_large_stack(|| self.frontend.lower(index, options.unbounded)).map_err(Fault::Error)?;
        Problem::new(heading, lowered, options)
    }

    /// A search for the instances of a command.
    pub fn solver(&self, index: usize, options: &Options) -> Result<Solver, Fault> {
        Ok(Solver::new(self.problem(index, options)?, options.clone()))
    }
}

fn unknown_notation(path: &Path, loader: &dyn Loader) -> Diagnostic {
    if let Err(error) = loader.read(path) {
        return Diagnostic::error(Span::default(), format!("cannot read {}: {error}", path.display()));
    }
    Diagnostic::error(Span::default(), format!("cannot tell the notation of {}", path.display()))
        .with_help("name it .als, .ele, .md, .dals or .dsh, or run `electrum`, `dynalloy` or `dashplus` on it")
}

impl Heading {
    pub(crate) fn of(index: usize, command: &Command) -> Heading {
        let Command { name, kind, expect, .. } = command;
        Heading { index, name: name.text.clone(), kind: *kind, expect: *expect, span: name.span }
    }

    /// `run` or `check`.
    pub fn keyword(&self) -> &'static str {
        match self.kind {
            CommandKind::Run => "run",
            CommandKind::Check => "check",
        }
    }

    /// Whether it comes out as expected by having an instance or counterexample.
    pub fn expects_instance(&self) -> bool {
        self.expect.unwrap_or(self.kind == CommandKind::Run)
    }
}

impl std::fmt::Display for Heading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.keyword(), self.name)
    }
}
