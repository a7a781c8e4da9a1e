//! A model as the user wrote it.

use std::path::{Path, PathBuf};

use alnico_kernel::Options;
use alnico_syntax::{Diagnostic, Disk, Loader, Sources, Span};
use itertools::Itertools;

use crate::notations::{self, Frontend};
use crate::{Fault, Heading, LoadOptions, Notation, Problem, Resize, Solver, with_large_stack};

/// A model that has been read and type-checked, with its commands.
pub struct Spec {
    notation: Notation,
    path: PathBuf,
    sources: Sources,
    warnings: Vec<Diagnostic>,
    headings: Vec<Heading>,
    pub(crate) frontend: Box<dyn Frontend>,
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
        match with_large_stack(|| notations::load(notation, paths, loader, options, &mut sources, &mut diagnostics)) {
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

    /// Gives these commands another scope, written as after `for`, and drops their `expect`.
    ///
    /// # Panics
    ///
    /// If there is no command at one of the indices.
    pub fn rescoped(mut self, indices: &[usize], scope: &str) -> Result<Spec, Rejected> {
        let (file, mut diagnostics) = (self.sources.add_builtin("scope", format!("for {scope}")), Vec::new());
        with_large_stack(|| self.frontend.rescope(indices, file, &self.sources, &mut diagnostics));
        let diagnostics = diagnostics.into_iter().unique().collect_vec();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Rejected { sources: self.sources, diagnostics });
        }
        self.warnings.extend(diagnostics);
        self.headings = self.frontend.headings();
        Ok(self)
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
