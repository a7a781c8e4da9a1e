//! The `exec` verb.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use alnico_analyzer::{Batch, Certifier, Event, Heading, Notation, Settings, Shard};
use alnico_formats::json::MAX_SHARDS;
use anyhow::{Result, ensure};
use clap::Args;

use crate::evaluator;
use crate::interrupts::{self, SIGINT, SIGTERM};
use crate::options::input::Input;
use crate::options::selection::select;
use crate::options::solving::Solving;
use crate::output::format::{Format, Output};
use crate::output::reporter::{Reporter, Request};
use crate::status::Status;
use crate::terminal::{self, progress};

pub const EXAMPLES: &str = "\
Examples:
  alnico model.als                     Solve every command
  alnico model.als -c Safety           Solve one command, by name, index or glob
  alnico model.als -c 0 -r 5 -t table  Show five instances as tables
  alnico model.als --for '5 but 6 Int' Solve at another scope
  alnico model.als -t json             One line of JSON per command, for scripts
  alnico model.als -c Safety -e        Query the counterexample, and ask for others
  alnico model.als --core              Say which constraints rule out an instance
  alnico model.als --unbounded         Decide for runs of any length
  alnico prove model.als               Decide each check for every scope
  alnico view model.als                Explore the results in the browser

Exit status:
  0  Every command came out as expected: a run has an instance and a check has
     no counterexample, unless its `expect` says otherwise
  1  Some command did not
  2  Bad input or usage, or a command ended in an error
  3  None of the above, but some command reached a time-out or limit";

#[derive(Args)]
pub struct Exec {
    #[command(flatten)]
    input: Input,
    /// Only this command: an index from 0, a name, or a glob such as 'Safe*' or '{a,b}' [default: all].
    #[arg(short, long, value_name = "WHICH")]
    command: Vec<String>,
    /// Replace the scope of the chosen commands, as in --for "5 but exactly 3 Node, 20 steps". `expect` is ignored.
    #[arg(long = "for", value_name = "SCOPE")]
    scope: Option<String>,
    #[command(flatten)]
    output: Output,
    /// Find up to N instances of each command; 0 finds all.
    #[arg(short, long, value_name = "N", default_value_t = 1)]
    repeat: usize,
    /// Find exactly one instance of each isomorphism class.
    #[arg(long)]
    distinct: bool,
    /// Go on until a trace is known to be a shortest one, however long that takes.
    #[arg(long)]
    shortest: bool,
    /// Say that there is no instance only once the solver's proof is checked. With -o, also keep the proofs.
    #[arg(long, conflicts_with_all = ["shard", "solver_command"])]
    certify: bool,
    /// When there is no instance, show a minimal set of constraints that rules one out.
    #[arg(long)]
    core: bool,
    /// Open the evaluator on each command's instance, to query it and move to others.
    #[arg(short, long, conflicts_with_all = ["output", "repeat"])]
    evaluator: bool,
    /// Solve only share I of N of each command, and print JSON for `merge`.
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with_all = ["output", "repeat", "distinct", "core", "evaluator"])]
    shard: Option<Shard>,
    #[command(flatten)]
    solving: Solving,
}

pub fn run(arguments: &Exec, notation: Option<Notation>) -> Result<Status> {
    let Exec { input, output, .. } = arguments;
    ensure!(arguments.shard.is_none() || output.format == Format::Json, "a shard is written as JSON, for `merge`");
    let spec = input.load_for(notation, &arguments.command, arguments.scope.as_deref())?;
    let (indices, settings) = (&select(spec, &arguments.command)?, &arguments.settings());
    if settings.notes && !input.quiet {
        terminal::show_diagnostics(&spec.frame_warnings(indices), spec.sources());
    }
    let request = Request { input, output, settings, indices, is_evaluating: arguments.evaluator };
    let mut reporter = Reporter::new(spec, request)?;
    if arguments.evaluator {
        return evaluator::run(spec, indices, settings, &mut reporter);
    }

    let interrupted = interrupts::catch(&[SIGINT, SIGTERM])?;
    let batch = Batch::new(spec, indices, settings, &interrupted);
    let report = |heading: &Heading, event: Event| {
        let is_last = matches!(event, Event::Remarked(_)) && indices.last() == Some(&heading.index);
        reporter.report(heading, event)?;
        if is_last {
            // Freeing a solver takes time that nobody need wait for.
            exit(reporter.status, interrupted.load(Relaxed));
        }
        anyhow::Ok(())
    };
    progress::while_doing(!input.quiet, || batch.progress(), || batch.run(report))?;
    Ok(reporter.status)
}

impl Exec {
    fn settings(&self) -> Settings {
        let repeat = if self.repeat == 0 { usize::MAX } else { self.repeat };
        let mut settings = Settings { repeat, distinct: self.distinct, core: self.core, ..self.solving.settings() };
        settings.options.shard = self.shard;
        let keeps_proofs = self.output.path != Path::new("-") && self.output.format.extension().is_some();
        settings.options.certifier =
            self.certify.then(if keeps_proofs { Certifier::keeping } else { Certifier::default });
        // Further traces come in the order of their lengths.
        settings.options.shortest = self.shortest || repeat > 1 || self.evaluator;
        settings
    }
}

fn exit(status: Status, was_interrupted: bool) -> ! {
    if was_interrupted {
        terminal::eprint("interrupted\n");
        std::process::exit(Status::Interrupted.code().into());
    }
    terminal::clear_progress();
    std::process::exit(status.code().into())
}

/// `I/N`. Share N is also share 0, so an array may count from either.
fn shard(text: &str) -> Result<Shard, String> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| Some((index.parse::<u32>().ok()?, count.parse().ok()?)));
    match numbers {
        Some((index, count @ 1..=MAX_SHARDS)) if index <= count => {
            Ok(Shard { index: (index + count - 1) % count, count })
        }
        _ => Err(format!("expected I/N, such as 3/8, with I at most N and N from 1 to {MAX_SHARDS}")),
    }
}
