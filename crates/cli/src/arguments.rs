//! The verbs and their options.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use alnico_analyzer::ir::{IntMode, Semantics};
use alnico_analyzer::{Options, Settings, Shard};
use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::external::SolverCommand;
use crate::{export, shards};

const EXAMPLES: &str = "\
Examples:
  alnico model.als                     Solve every command
  alnico model.als -c Safety           Solve one command, by name, index or glob
  alnico model.als -c 0 -r 5 -t table  Show five instances as tables
  alnico model.als -t json             One line of JSON per command, for scripts
  alnico model.als -c Safety -e        Query the counterexample, and ask for others
  alnico model.als --core              Say which constraints rule out an instance
  alnico model.als --unbounded         Decide for runs of any length
  alnico view model.als                Explore the results in the browser

Exit status:
  0  Every command came out as expected: a run has an instance and a check has
     no counterexample, unless its `expect` says otherwise
  1  Some command did not
  2  Bad input or usage, or a command ended in an error
  3  None of the above, but some command reached a time-out or limit";

/// A model checker for Electrum and Alloy 6 (.als .ele .md), DynAlloy (.dals) and Dash+ (.dsh).
///
/// With a file and no verb, it does `exec`.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
#[command(subcommand_value_name = "VERB", subcommand_help_heading = "Verbs")]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    exec: Exec,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Solve the commands of a model.
    #[command(after_help = EXAMPLES)]
    Exec(Box<Exec>),
    /// Parse and type-check a model, and list its commands with their indices.
    Commands(Input),
    /// Rewrite a model in another notation or state idiom.
    #[command(after_help = crate::port::EXAMPLES)]
    Port(Box<crate::port::Port>),
    /// Solve the same properties in several notations, and tabulate verdicts, times and sizes.
    Compare(Box<crate::compare::Compare>),
    /// Write one command's problem for another solver or model checker.
    #[command(after_help = export::EXAMPLES)]
    Export(Box<export::Export>),
    /// Join the results of every `--shard` into one answer for each command.
    #[command(after_help = shards::EXAMPLES)]
    Merge(shards::Merge),
    /// Explore a model's results in the browser.
    View(Box<View>),
    /// Serve an editor on standard input and output, by the Language Server Protocol.
    Lsp {
        /// The only transport; some editors name it.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell.
    #[command(after_help = "Example:\n  alnico completions bash > ~/.local/share/bash-completion/completions/alnico")]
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
        arguments: Vec<std::ffi::OsString>,
    },
}

/// What to read, and how much to say on standard error.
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

/// How to solve.
#[derive(Args)]
#[command(next_help_heading = "Solving")]
pub struct Solving {
    /// What numbers mean.
    #[arg(long, value_enum, value_name = "MODE", default_value_t = Ints::Exact)]
    ints: Ints,
    /// The same as `--ints exact`.
    #[arg(short, long)]
    nooverflow: bool,
    /// Let predicates and functions call themselves N deep [default: recursion is an error].
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    unrolls: Option<i32>,
    /// Ignore `steps` and `lurs`, and decide for runs of any length.
    #[arg(long)]
    unbounded: bool,
    /// Symmetry-breaking effort. With 0, `-r 0` counts labelled instances.
    #[arg(short = 'y', long, alias = "ymmetry", value_name = "N", default_value_t = Options::default().symmetry)]
    symmetry: u32,
    /// Give up on a command after this long.
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Give up on a command when the process uses this many megabytes [default: two thirds of what there is].
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(1..))]
    memory: Option<u64>,
    /// Threads [default: one for each core]. With 1, every run prints the same instances.
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Do not ask whether a check passed only vacuously.
    #[arg(long)]
    no_notes: bool,
    /// Solve with this DIMACS solver. It gets the clauses on standard input, or in a file named where `{}` stands.
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    solver_command: Option<SolverCommand>,
    /// Accepted for Alloy's scripts, and ignored; see --solver-command.
    #[arg(short, long, value_name = "NAME")]
    solver: Option<String>,
    /// Accepted for Alloy's scripts; skolemization has no depth limit.
    #[arg(short, long, value_name = "N")]
    depth: Option<u32>,
}

#[derive(Args)]
pub struct Exec {
    #[command(flatten)]
    pub input: Input,
    /// Only this command: an index from 0, a name, or a glob such as 'Safe*' or '{a,b}' [default: all].
    #[arg(short, long, value_name = "WHICH")]
    pub command: Vec<String>,
    /// How to show instances.
    #[arg(short = 't', long = "type", value_enum, value_name = "TYPE", default_value_t = Format::Text, ignore_case = true)]
    #[arg(default_value_if("shard", clap::builder::ArgPredicate::IsPresent, "json"))]
    pub format: Format,
    /// Write a file for each result into this folder; `-` is standard output. A final `+` becomes the time.
    #[arg(short, long, value_name = "DIR", default_value = "-", value_hint = ValueHint::DirPath)]
    pub output: PathBuf,
    /// Replace the results of an earlier run in the folder. Nothing else in it is touched.
    #[arg(short, long)]
    pub force: bool,
    /// An Alloy theme for `dot`, `svg` and `html`.
    #[arg(long, value_name = "FILE.thm", value_hint = ValueHint::FilePath)]
    pub theme: Option<PathBuf>,
    /// Find up to N instances of each command; 0 finds all.
    #[arg(short, long, value_name = "N", default_value_t = 1)]
    repeat: usize,
    /// Find exactly one instance of each isomorphism class.
    #[arg(long)]
    distinct: bool,
    /// When there is no instance, show a minimal set of constraints that rules one out.
    #[arg(long)]
    core: bool,
    /// Open the evaluator on each command's instance, to query it and move to others.
    #[arg(short, long, conflicts_with_all = ["output", "repeat"])]
    pub evaluator: bool,
    /// Solve only share I of N of each command, and print JSON for `merge`.
    #[arg(long, value_name = "I/N", value_parser = shards::parse, conflicts_with_all = ["output", "repeat", "distinct", "core", "evaluator"])]
    pub shard: Option<Shard>,
    #[command(flatten)]
    solving: Solving,
}

#[derive(Args)]
pub struct View {
    #[command(flatten)]
    pub input: Input,
    /// An Alloy theme.
    #[arg(long, value_name = "FILE.thm", value_hint = ValueHint::FilePath)]
    pub theme: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any that is free].
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub port: u16,
    /// Only print the address. It is opened in a browser if standard output is a terminal.
    #[arg(long)]
    pub no_open: bool,
    #[command(flatten)]
    pub solving: Solving,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// The static part once, then what each step changes.
    Text,
    /// A table for each signature, and one of the states.
    Table,
    /// One line for each command.
    Json,
    /// Alloy's instance XML, which its visualizer reads.
    Xml,
    /// A graph for Graphviz.
    Dot,
    /// A picture, with a panel for each state.
    Svg,
    /// One page to step through, which needs no other file.
    Html,
    /// Verdicts only, on standard error, with -q too.
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Ints {
    /// Mathematical values; the bit width only says which integers are atoms.
    Exact,
    /// Two's complement at the bit width, as Alloy computes by default.
    Wrap,
}

impl Arguments {
    pub fn into_verb(self) -> Verb {
        self.verb.unwrap_or_else(|| Verb::Exec(Box::new(self.exec)))
    }
}

impl Exec {
    pub fn is_repeated(&self) -> bool {
        self.repeat != 1
    }

    pub fn settings(&self) -> Settings {
        let repeat = if self.repeat == 0 { usize::MAX } else { self.repeat };
        let mut settings = Settings { repeat, distinct: self.distinct, core: self.core, ..self.solving.settings() };
        settings.options.shard = self.shard;
        settings
    }
}

impl Solving {
    /// Also sets the memory limit, which is the whole process's.
    pub fn settings(&self) -> Settings {
        self.memory.into_iter().for_each(alnico_analyzer::limit_memory);
        let ints = if self.ints == Ints::Wrap && !self.nooverflow { IntMode::Wrap } else { IntMode::Exact };
        // Alloy writes -1 for no recursion.
        let unrolls = self.unrolls.and_then(|depth| u32::try_from(depth).ok());
        // Finding out reads several files, which is a noticeable part of a quick run.
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        let options = Options {
            semantics: Semantics { ints, unrolls },
            symmetry: self.symmetry,
            unbounded: self.unbounded,
            jobs: self.jobs.map_or_else(|| *CORES, usize::from),
            solver: self.solver_command.clone().map(|solver| Arc::new(solver) as _),
            ..Options::default()
        };
        Settings { options, timeout: self.timeout, notes: !self.no_notes, ..Settings::default() }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("expected a positive number of seconds, such as 30 or 0.5")
}
