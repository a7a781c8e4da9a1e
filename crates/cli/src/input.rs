//! Reading the model and choosing its commands.

use alnico_analyzer::{Disk, Heading, LoadOptions, Notation, Spec};
use anyhow::{Result, bail};
use itertools::Itertools;
use tracing::Level;

use crate::arguments::Input;
use crate::{Status, glob, overwrite, terminal};

/// A failure whose diagnostics have been shown.
#[derive(Debug)]
pub struct AlreadyReported;

impl std::fmt::Display for AlreadyReported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the model has errors")
    }
}

impl std::error::Error for AlreadyReported {}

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
        self.start_logging();
        let spec = Spec::load(&self.files, &Disk, &self.options(notation)).map_err(|rejected| {
            let shown = rejected.diagnostics.iter().filter(|diagnostic| diagnostic.is_error() || !self.quiet);
            terminal::show_diagnostics(shown, &rejected.sources);
            AlreadyReported
        })?;
        overwrite::refuse_stdout(&overwrite::files_of(spec.sources()))?;
        tracing::info!("read {}", spec.path().display());
        terminal::show_diagnostics(spec.warnings().iter().filter(|_| !self.quiet), spec.sources());
        Ok(Box::leak(Box::new(spec)))
    }
}

/// The indices of the commands that any of the patterns picks, or of all if there is no pattern.
pub fn select(spec: &Spec, patterns: &[String]) -> Result<Vec<usize>> {
    let mut indices: Vec<usize> = (0..spec.commands().len()).filter(|_| patterns.is_empty()).collect();
    for pattern in patterns {
        let picked = spec.commands().iter().filter(|heading| picks(pattern, heading));
        let picked: Vec<usize> = picked.map(|heading| heading.index).collect();
        if picked.is_empty() {
            bail!("no command matches `{pattern}`; the model has these:\n{}", listed(spec).trim_end());
        }
        indices.extend(picked);
    }
    Ok(indices.into_iter().sorted().dedup().collect())
}

/// Whether the pattern is the command's index, or a glob that matches its name.
pub fn picks(pattern: &str, heading: &Heading) -> bool {
    pattern.parse::<usize>().map_or_else(|_| glob::matches(pattern, &heading.name), |index| heading.index == index)
}

/// The `commands` verb.
pub fn list_commands(input: &Input, notation: Option<Notation>) -> Result<Status> {
    let spec = input.load(notation)?;
    if !input.quiet {
        terminal::show_diagnostics(&spec.frame_warnings(&select(spec, &[])?), spec.sources());
    }
    terminal::print(&listed(spec))?;
    Ok(Status::AsExpected)
}

pub fn listed(spec: &Spec) -> String {
    let width = spec.commands().len().saturating_sub(1).to_string().len();
    spec.commands().iter().map(|heading| format!("{:<width$}  {heading}\n", heading.index)).join("")
}
