//! What to find out about each command.

use std::time::Duration;

use alnico_kernel::{Certifier, Options};

use crate::{Fault, Solver, Spec};

/// What to find out about each command.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How to search. Its `jobs` are shared among the commands.
    pub options: Options,
    /// For each command.
    pub timeout: Option<Duration>,
    /// The most instances to find for each command.
    pub repeat: usize,
    /// Find one instance of each isomorphism class.
    pub distinct: bool,
    /// Ask the side questions behind [`crate::Remarks::notes`], which include whether a pass is vacuous.
    pub notes: bool,
    /// Find [`crate::Remarks::core`].
    pub core: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { options: Options::default(), timeout: None, repeat: 1, distinct: false, notes: true, core: false }
    }
}

impl Settings {
    pub(crate) fn solver(&self, spec: &Spec, index: usize, options: &Options) -> Result<Solver, Fault> {
        // Each command keeps its own refutations.
        let certifier = options.certifier.as_ref().map(Certifier::fresh);
        let solver = spec.solver(index, &Options { certifier, ..options.clone() })?;
        Ok(if self.distinct { solver.distinct() } else { solver })
    }
}
