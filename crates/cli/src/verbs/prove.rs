//! The `prove` verb.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use alnico_analyzer::ir::CommandKind;
use alnico_analyzer::{Control, Event, Notation, Proved, with_large_stack};
use anyhow::{Result, ensure};
use clap::Args;

use crate::interrupts::{self, SIGINT, SIGTERM};
use crate::options::input::Input;
use crate::options::proving::Proving;
use crate::options::selection::{listed, select};
use crate::options::solving::Solving;
use crate::output::format::Output;
use crate::output::reporter::{Reporter, Request};
use crate::status::Status;
use crate::terminal::{self, progress};

pub const EXAMPLES: &str = "\
Examples:
  alnico prove model.als                                    Prove each check, or find a scope that refutes it
  alnico prove model.als -c Safety --lemma Inv              Help the search for an invariant
  alnico prove model.als -c Safety --lemma Inv --induction  Check an invariant, and see where it breaks
  alnico prove model.als --keep Node                        Keep the command's scope for one signature

Each check has 60 seconds, unless --timeout says otherwise. The exit status is that of `exec`.";

#[derive(Args)]
pub struct Prove {
    #[command(flatten)]
    input: Input,
    /// Only this check: an index from 0, a name, or a glob such as 'Safe*' or '{a,b}' [default: all].
    #[arg(short, long, value_name = "WHICH")]
    command: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    solving: Solving,
}

pub fn run(arguments: &Prove, notation: Option<Notation>) -> Result<Status> {
    let Prove { input, output, .. } = arguments;
    let spec = input.load(notation)?;
    let mut indices = select(spec, &arguments.command)?;
    indices.retain(|&index| spec.commands()[index].kind == CommandKind::Check);
    ensure!(
        !indices.is_empty(),
        "only a `check` can be proved; the model has these commands:\n{}",
        listed(spec).trim_end()
    );
    let (indices, settings, proving) = (&indices, &arguments.solving.settings(), arguments.proving.proving());
    if settings.notes && !input.quiet {
        terminal::show_diagnostics(&spec.frame_warnings(indices), spec.sources());
    }
    let mut reporter = Reporter::new(spec, Request { input, output, settings, indices, is_evaluating: false })?;
    let interrupted = interrupts::catch(&[SIGINT, SIGTERM])?;
    let control = Control::from_flag(Arc::clone(&interrupted));
    for heading in indices.iter().map(|&index| &spec.commands()[index]) {
        let prove = || spec.prove(heading.index, settings, &proving, &control);
        let Proved { answer, instance, remarks } =
            progress::while_doing(!input.quiet, || Some((heading, control.progress())), prove);
        for event in instance.map(Event::Found).into_iter().chain([Event::Answered(answer), Event::Remarked(remarks)]) {
            with_large_stack(|| reporter.report(heading, event))?;
        }
    }
    if interrupted.load(Relaxed) {
        terminal::eprint("interrupted\n");
        return Ok(Status::Interrupted);
    }
    Ok(reporter.status)
}
