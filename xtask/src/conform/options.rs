//! The options of `conform`.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
pub struct Options {
    /// Searched for `expected.tsv`, `model-labelled.tsv` and models.
    pub folder: PathBuf,
    /// Only the files whose path contains one of these texts.
    #[arg(short, long)]
    pub filter: Vec<String>,
    /// Seconds for each command [default: 60, or 2 with --ci].
    #[arg(long)]
    pub timeout: Option<f64>,
    /// Processes side by side [default: the cores].
    #[arg(short, long)]
    pub jobs: Option<usize>,
    /// The `alnico` to run, instead of building one.
    #[arg(long)]
    pub binary: Option<PathBuf>,
    /// Build with the release profile.
    #[arg(long, conflicts_with = "binary")]
    pub release: bool,
    /// Only this integer mode, for tables that have a column for each.
    #[arg(long)]
    pub ints: Option<Ints>,
    /// Solve with `--unbounded`: an instance must remain, and a new one must lie outside the bound.
    #[arg(long)]
    pub unbounded: bool,
    /// Port each DynAlloy and Dash+ command to Electrum, and solve that instead.
    #[arg(long, conflicts_with = "unbounded")]
    pub ported: bool,
    /// Skip the rows that the reference could not answer, and tolerate time-outs.
    #[arg(long)]
    pub ci: bool,
    /// Also print each row that agrees but takes longer than this many seconds.
    #[arg(long, default_value_t = 10.0)]
    pub slow: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Ints {
    Exact,
    Wrap,
}
