//! Solving a command at the editor's request.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use alnico_analyzer::{
    Answer, Batch, Control, Event, Instance, Notation, Proving, Remarks, Settings, SolverCommand, Spec,
};
use alnico_formats::palette::Palette;
use alnico_formats::summary;
use lsp_types::Command;
use serde::Serialize;

use crate::analysis::Analysis;
use crate::buffers::Buffers;

pub const EXECUTE: &str = "alnico.run";
pub const PROVE: &str = "alnico.prove";

/// Everything that a run needs, so that the editor may go on changing.
pub struct Run {
    pub paths: Vec<PathBuf>,
    pub notation: Notation,
    pub buffers: Buffers,
    pub index: usize,
    /// Whether to prove it for every scope.
    pub is_proof: bool,
    pub timeout: Duration,
}

/// What `alnico.run` and `alnico.prove` return.
#[derive(Serialize)]
pub struct Report {
    pub verdict: &'static str,
    pub expected: bool,
    /// The result for people. Its first line is the verdict.
    pub text: String,
}

/// What the editor offers for one command of the model.
pub fn commands(uri: &str, index: usize, name: &str, is_check: bool) -> impl Iterator<Item = Command> + use<> {
    let command =
        |verb, id: &str| Command::new(format!("{verb} {name}"), id.to_owned(), Some(vec![uri.into(), index.into()]));
    [command("Execute", EXECUTE)].into_iter().chain(is_check.then(|| command("Prove", PROVE)))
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
        if self.is_proof {
            let proving = Proving {
                solver: SolverCommand::installed_smt_solver().map(|it| Arc::new(it) as _),
                ..Proving::default()
            };
            let proved = spec.prove(self.index, &settings, &proving, &Control::from_flag(Arc::clone(cancelled)));
            return Report::of(&proved.answer, proved.instance.as_ref(), &proved.remarks, &spec);
        }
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
        Report::of(&answer, instance.as_ref(), &remarks, &spec)
    }
}

impl Report {
    fn of(answer: &Answer, instance: Option<&Instance>, remarks: &Remarks, spec: &Spec) -> Report {
        let text = summary::result(answer, instance, remarks, spec.sources(), Palette::Plain);
        Report { verdict: answer.verdict.name(), expected: answer.is_expected(), text }
    }
}
