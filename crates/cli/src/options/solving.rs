//! The options that say how to solve.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use alnico_analyzer::ir::{IntMode, Semantics};
use alnico_analyzer::{Options, Settings, SolverCommand};
use clap::{Args, ValueEnum, ValueHint};

// A doc comment here would replace the description of each verb.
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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Ints {
    /// Mathematical values; the bit width only says which integers are atoms.
    Exact,
    /// Two's complement at the bit width, as Alloy computes by default.
    Wrap,
}

impl Solving {
    /// Also sets the memory limit, which is the whole process's.
    pub fn settings(&self) -> Settings {
        if let Some(megabytes) = self.memory {
            alnico_analyzer::limit_memory(megabytes);
        }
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
