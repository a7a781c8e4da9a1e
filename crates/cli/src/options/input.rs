//! The options that name the model, and reading it.

use std::path::PathBuf;

use alnico_analyzer::{Disk, LoadOptions, Notation, Rejected, Spec};
use anyhow::Result;
use clap::{ArgAction, Args, ValueHint};
use tracing::Level;

use super::selection::select;
use crate::output::overwrite;
use crate::status::AlreadyReported;
use crate::terminal;

// A doc comment here would replace the description of each verb.
#[derive(Args)]
pub struct Input {
    /// The model. Dash+ takes several files and reads them as one.
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
    /// Dash+: the view of time that the properties are written against [default: inferred].
    #[arg(long, value_parser = ["traces", "electrum", "tcmc"])]
    pub method: Option<String>,
    /// No warnings and no progress.
    #[arg(short, long)]
    pub quiet: bool,
    /// Log times and sizes; twice or three times for more.
    #[arg(short, long, action = ArgAction::Count, conflicts_with = "quiet")]
    pub verbose: u8,
}

impl Input {
    pub fn options(&self, notation: Option<Notation>) -> LoadOptions {
        LoadOptions { notation, method: self.method.clone() }
    }

    pub fn start_logging(&self) {
        if self.verbose > 0 {
            let level = [Level::INFO, Level::DEBUG, Level::TRACE][usize::from(self.verbose - 1).min(2)];
            let log = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
            log.with_timer(tracing_subscriber::fmt::time::uptime()).with_target(false).init();
        }
    }

    /// Starts the log, reads the model and shows its diagnostics. The model lives until the program ends.
    pub fn load(&self, notation: Option<Notation>) -> Result<&'static Spec> {
        self.keep(self.read(notation)?)
    }

    /// The same, where the commands that `patterns` pick get `scope` for their own, if there is one.
    pub fn load_for(
        &self,
        notation: Option<Notation>,
        patterns: &[String],
        scope: Option<&str>,
    ) -> Result<&'static Spec> {
        let spec = self.read(notation)?;
        let Some(scope) = scope else { return self.keep(spec) };
        let indices = select(&spec, patterns)?;
        self.keep(spec.rescoped(&indices, scope).map_err(|rejected| self.report(&rejected))?)
    }

    fn read(&self, notation: Option<Notation>) -> Result<Spec, AlreadyReported> {
        self.start_logging();
        Spec::load(&self.files, &Disk, &self.options(notation)).map_err(|rejected| self.report(&rejected))
    }

    fn report(&self, rejected: &Rejected) -> AlreadyReported {
        let shown = rejected.diagnostics.iter().filter(|diagnostic| diagnostic.is_error() || !self.quiet);
        terminal::show_diagnostics(shown, &rejected.sources);
        AlreadyReported
    }

    fn keep(&self, spec: Spec) -> Result<&'static Spec> {
        overwrite::refuse_stdout(&overwrite::files_of(spec.sources()))?;
        tracing::info!("read {}", spec.path().display());
        if !self.quiet {
            terminal::show_diagnostics(spec.warnings(), spec.sources());
        }
        Ok(Box::leak(Box::new(spec)))
    }
}
