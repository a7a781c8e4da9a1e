//! Solving a command at the editor's request.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use alnico_analyzer::{Batch, Event, Notation, Remarks, Settings, Spec};
use alnico_formats::palette::Palette;
use alnico_formats::summary;
use lsp_types::Command;
use serde::Serialize;

use crate::analysis::Analysis;
use crate::buffers::Buffers;

pub const COMMAND: &str = "alnico.run";

/// Everything that a run needs, so that the editor may go on changing.
pub struct Run {
    pub paths: Vec<PathBuf>,
    pub notation: Notation,
    pub buffers: Buffers,
    pub index: usize,
    pub timeout: Duration,
}

/// What `alnico.run` returns.
#[derive(Serialize)]
pub struct Report {
    pub verdict: &'static str,
    pub expected: bool,
    /// The result for people. Its first line is the verdict.
    pub text: String,
}

pub fn command(uri: &str, index: usize, name: &str) -> Command {
    Command::new(format!("Execute {name}"), COMMAND.to_owned(), Some(vec![uri.into(), index.into()]))
}

impl Run {
    pub fn execute(self, cancelled: &Arc<AtomicBool>) -> Report {
        let failure = |text| Report { verdict: "error", expected: false, text };
        let spec = match Spec::load(&self.paths, &self.buffers, &Analysis::load_options(self.notation)) {
            Ok(spec) if self.index < spec.commands().len() => spec,
            Ok(_) => return failure(format!("the model has no command {}", self.index)),
            Err(rejected) => return failure(rejected.to_string()),
        };
        let mut settings = Settings { timeout: Some(self.timeout), ..Settings::default() };
        settings.options.jobs = std::thread::available_parallelism().map_or(1, usize::from);
        let (mut instance, mut answer, mut remarks) = (None, None, Remarks::default());
        let Ok(()) = Batch::new(&spec, &[self.index], &settings, cancelled).run(|_, event| {
            match event {
                Event::Found(found) => instance = Some(found),
                Event::Answered(given) => answer = Some(given),
                Event::Remarked(made) => remarks = made,
            }
            Ok::<(), Infallible>(())
        });
        let Some(answer) = answer else { return failure("the command was not answered".to_owned()) };
        Report {
            verdict: answer.verdict.name(),
            expected: answer.is_expected(),
            text: summary::result(&answer, instance.as_ref(), &remarks, spec.sources(), Palette::Plain),
        }
    }
}
