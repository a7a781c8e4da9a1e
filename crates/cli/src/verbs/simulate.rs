//! The `simulate` verb.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use alnico_analyzer::{Control, Notation, Sampling, Strategy};
use anyhow::Result;
use clap::Args;

use crate::interrupts::{self, SIGINT, SIGTERM};
use crate::options::input::Input;
use crate::options::selection::select;
use crate::options::solving::Solving;
use crate::output::format::{Format, Output};
use crate::output::reporter::{Reporter, Request};
use crate::status::Status;
use crate::terminal::progress;

pub const EXAMPLES: &str = "\
Examples:
  alnico simulate model.als --traces 100000      Test each check on random runs
  alnico simulate model.als -c 0 --all -y 0      Count the reachable states
  alnico simulate model.als --cover -t itf -o t  Write tests that take every action

Runs that meet no counterexample prove nothing: the verdict is `unknown`, and the exit status 0.";

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    input: Input,
    /// Only this command: an index from 0, a name, or a glob [default: all].
    #[arg(short, long, value_name = "WHICH")]
    command: Vec<String>,
    /// Replace the scope of the chosen commands, as for `exec`.
    #[arg(long = "for", value_name = "SCOPE")]
    scope: Option<String>,
    /// How many random runs to take.
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    traces: u32,
    /// The most steps in a run. The command's own `steps` does not count.
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    steps: u32,
    /// The same seed gives the same runs.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Show the first N runs; 0 shows all [default: all with -o or -t itf, or else 1].
    #[arg(short, long, value_name = "N")]
    repeat: Option<usize>,
    /// Visit every reachable state instead. With `-y 0`, renamed states count apart.
    #[arg(long, conflicts_with_all = ["traces", "steps", "seed", "repeat"])]
    all: bool,
    /// Show a few runs that together take every action that can be taken.
    #[arg(long, conflicts_with_all = ["traces", "steps", "seed", "repeat", "all"])]
    cover: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    solving: Solving,
}

pub fn run(arguments: &Simulate, notation: Option<Notation>) -> Result<Status> {
    let Simulate { input, output, .. } = arguments;
    let spec = input.load_for(notation, &arguments.command, arguments.scope.as_deref())?;
    let (indices, settings) = (&select(spec, &arguments.command)?, &arguments.solving.settings());
    let mut reporter = Reporter::new(spec, Request { input, output, settings, indices, is_evaluating: false })?;
    let interrupted = interrupts::catch(&[SIGINT, SIGTERM])?;
    let control = Control::from_flag(interrupted.clone());
    for &index in indices {
        let (heading, mut written) = (&spec.commands()[index], Ok(()));
        let mut show = |run| {
            if written.is_ok() {
                written = reporter.report_run(heading, &run).inspect_err(|_| control.cancel());
            }
        };
        let simulate = || spec.simulate(index, arguments.strategy(), settings, &control, &mut show);
        let simulation = progress::while_doing(!input.quiet, || Some((heading, control.progress())), simulate);
        written?;
        reporter.report_simulation(&simulation)?;
    }
    Ok(if interrupted.load(Relaxed) { Status::Interrupted } else { reporter.status })
}

impl Simulate {
    fn strategy(&self) -> Strategy {
        let is_for_a_program = self.output.format == Format::Itf || self.output.path != Path::new("-");
        let kept = match self.repeat {
            _ if self.output.format == Format::None => 0,
            Some(0) => usize::MAX,
            Some(count) => count,
            None if is_for_a_program => usize::MAX,
            None => 1,
        };
        match (self.all, self.cover) {
            (true, _) => Strategy::All,
            (_, true) => Strategy::Cover,
            _ => Strategy::Random(Sampling {
                runs: self.traces as usize,
                steps: self.steps as usize,
                seed: self.seed,
                kept,
            }),
        }
    }
}
