//! The verbs, one in each file, and the choice between them. No verb uses another.

mod commands;
mod compare;
mod completions;
mod exec;
mod export;
mod lsp;
mod merge;
mod port;
mod prove;
mod simulate;
mod validate;
mod view;

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::{Command, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::options::input::Input;
use crate::program::Program;
use crate::status::Status;
use crate::terminal;

const SOLVERS: &str = "\
cadical  Built in, and used whatever -s says.
For any other solver that reads DIMACS, give its command: --solver-command 'kissat -q'
";

/// A model checker for Electrum and Alloy 6 (.als .ele .md), DynAlloy (.dals) and Dash+ (.dsh).
///
/// With a file and no verb, it does `exec`.
#[derive(Parser)]
#[command(version, after_help = exec::EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
#[command(subcommand_value_name = "VERB", subcommand_help_heading = "Verbs")]
struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    exec: exec::Exec,
}

// Building the options of the verbs that are not asked for is a noticeable part of a quick run.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Verb {
    /// Solve the commands of a model.
    #[command(after_help = exec::EXAMPLES)]
    Exec(Box<exec::Exec>),
    /// Decide each check for every scope: any number of atoms, any number of steps.
    #[command(after_help = prove::EXAMPLES)]
    Prove(Box<prove::Prove>),
    /// Run a model forwards, and test its commands on the way.
    #[command(after_help = simulate::EXAMPLES)]
    Simulate(Box<simulate::Simulate>),
    /// Decide whether some run of a model fits a log.
    #[command(after_help = validate::EXAMPLES)]
    Validate(Box<validate::Validate>),
    /// Parse and type-check a model, and list its commands with their indices.
    Commands(Input),
    /// Rewrite a model in another notation or state idiom.
    #[command(after_help = port::EXAMPLES)]
    Port(Box<port::Port>),
    /// Solve the same properties in several notations, and tabulate verdicts, times and sizes.
    Compare(Box<compare::Compare>),
    /// Write one command's problem for another solver or model checker.
    #[command(after_help = export::EXAMPLES)]
    Export(Box<export::Export>),
    /// Join the results of every `--shard` into one answer for each command.
    #[command(after_help = merge::EXAMPLES)]
    Merge(merge::Merge),
    /// Explore a model's results in the browser.
    View(Box<view::View>),
    /// Serve an editor on standard input and output, by the Language Server Protocol.
    Lsp {
        /// The only transport; some editors name it.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell.
    #[command(after_help = completions::EXAMPLES)]
    Completions { shell: clap_complete::Shell },
    /// Print the version.
    #[command(hide = true)]
    Version,
    /// Say which SAT solvers there are.
    #[command(hide = true, alias = "natives")]
    Solvers,
    /// Alloy's editor; `view` and `lsp` take its place.
    #[command(hide = true)]
    Gui {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

impl Verb {
    /// Ends the program after the help, the version or a mistake in the arguments.
    pub fn parse_or_exit(program: Program, arguments: Vec<OsString>) -> Verb {
        let matches = grammar(program).get_matches_from(arguments);
        let Arguments { verb, exec } = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        verb.unwrap_or_else(|| Verb::Exec(Box::new(exec)))
    }

    pub fn run(self, program: Program) -> Result<Status> {
        let Program { name, notation } = program;
        match self {
            Verb::Exec(arguments) => exec::run(&arguments, notation),
            Verb::Prove(arguments) => prove::run(&arguments, notation),
            Verb::Simulate(arguments) => simulate::run(&arguments, notation),
            Verb::Validate(arguments) => validate::run(&arguments, notation),
            Verb::Commands(arguments) => commands::run(&arguments, notation),
            Verb::Compare(arguments) => compare::run(&arguments, notation),
            Verb::Port(arguments) => port::run(&arguments, notation),
            Verb::Export(arguments) => export::run(&arguments, notation),
            Verb::Merge(arguments) => merge::run(&arguments),
            Verb::View(arguments) => view::run(&arguments, notation),
            Verb::Lsp { .. } => Ok(lsp::run()),
            Verb::Completions { shell } => completions::run(shell, grammar(program), name),
            Verb::Version => answer_with(&grammar(program).render_version()),
            Verb::Solvers => answer_with(SOLVERS),
            Verb::Gui { .. } => bail!("use `{name} view FILE` to explore results, and `{name} lsp` in your editor"),
        }
    }
}

fn grammar(program: Program) -> Command {
    Arguments::command().name(program.name).bin_name(program.name)
}

fn answer_with(text: &str) -> Result<Status> {
    terminal::print(text)?;
    Ok(Status::AsExpected)
}
