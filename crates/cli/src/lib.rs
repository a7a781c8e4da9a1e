//! The command line, which all the binaries share.

mod arguments;
mod compare;
mod destination;
mod environment;
mod exec;
mod export;
mod external;
mod formats;
mod glob;
mod input;
mod lone_document;
mod lsp;
mod overwrite;
mod port;
mod progress;
mod repl;
mod shards;
mod terminal;
mod view;

use std::io;
use std::process::ExitCode;

pub use alnico_analyzer::Notation;
use anyhow::{Result, bail};
use clap::{CommandFactory, FromArgMatches};

use crate::arguments::{Arguments, Verb};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SOLVERS: &str = "\
cadical  Built in, and used whatever -s says.
For any other solver that reads DIMACS, give its command: --solver-command 'kissat -q'
";

/// How the program ends. Of several, the last listed here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    AsExpected,
    Unknown,
    Unexpected,
    Error,
    /// The reader of standard output has gone.
    BrokenPipe,
    Interrupted,
}

impl Status {
    fn code(self) -> u8 {
        match self {
            Status::AsExpected => 0,
            Status::Unexpected => 1,
            Status::Error => 2,
            Status::Unknown => 3,
            // What a shell reports for SIGINT and SIGPIPE.
            Status::Interrupted => 130,
            Status::BrokenPipe => 141,
        }
    }
}

/// Runs the program called `name`, which is fixed to `notation` if there is one.
///
/// It changes the environment, so it must be the first thing that a binary does.
pub fn main(name: &'static str, notation: Option<Notation>) -> ExitCode {
    environment::hide_solver_options();
    let command = || Arguments::command().name(name).bin_name(name);
    let arguments = Arguments::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    let outcome: Result<Status> = alnico_analyzer::with_large_stack(|| match arguments.into_verb() {
        Verb::Exec(arguments) => exec::run(&arguments, notation),
        Verb::Commands(arguments) => input::list_commands(&arguments, notation),
        Verb::Compare(arguments) => compare::run(&arguments, notation),
        Verb::Port(arguments) => port::run(&arguments, notation),
        Verb::Export(arguments) => export::run(&arguments, notation),
        Verb::Merge(arguments) => shards::merge(&arguments),
        Verb::View(arguments) => view::run(&arguments, notation),
        Verb::Lsp { .. } => Ok(lsp::run()),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), name, &mut script);
            answer_with(&String::from_utf8_lossy(&script))
        }
        Verb::Version => answer_with(&command().render_version()),
        Verb::Solvers => answer_with(SOLVERS),
        Verb::Gui { .. } => bail!("use `{name} view FILE` to explore results, and `{name} lsp` in your editor"),
    });
    ExitCode::from(outcome.unwrap_or_else(report).code())
}

fn answer_with(text: &str) -> Result<Status> {
    terminal::print(text)?;
    Ok(Status::AsExpected)
}

fn report(error: anyhow::Error) -> Status {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return Status::BrokenPipe;
    }
    if !error.is::<input::AlreadyReported>() {
        terminal::eprint(&format!("error: {error:#}\n"));
    }
    Status::Error
}
