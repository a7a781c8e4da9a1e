//! The options of `compare`.

use std::path::PathBuf;

use alnico_analyzer::Resize;
use clap::{Args, ValueEnum, ValueHint};
use itertools::{Itertools, iproduct};

use crate::arguments::Solving;

/// The most values in a range.
const MAX_VALUES: usize = 100;

const EXAMPLES: &str = "\
Examples:
  alnico compare corpus                             Every case, at its own bounds
  alnico compare corpus/hotel --scope 3..6 -o out   A table, and CSV, JSON and HTML in out/
  alnico compare model.als --ports --idioms         One model against its own ports

Exit status:
  0  The notations agree
  1  Some disagree
  2  Bad input or usage, or a cell ended in an error
  3  None of the above, but some cell reached a time-out or limit";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("timeout", |it| it.default_value("10").help("The time for each cell, its repeats included")))]
#[command(mut_arg("jobs", |it| it.default_value("1").help("Threads for a cell. Cells always run one after another")))]
#[command(mut_arg("symmetry", |it| it.help("Symmetry-breaking effort")))]
pub struct Compare {
    /// Models, or folders to search. Models that share a name or a folder are one case; commands are matched by name.
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Overall scopes to try, such as 4, 3..6, 4..12:2 or 3,5,8 [default: each command's own].
    #[arg(long, value_name = "RANGE", value_parser = range)]
    scope: Option<Range>,
    /// Lengths to try, in states: `steps`, snapshots, or `lurs` plus one [default: each command's own].
    #[arg(long, value_name = "RANGE", value_parser = range)]
    steps: Option<Range>,
    /// Also compare each model's ports to the other two notations.
    #[arg(long)]
    pub ports: bool,
    /// Also compare the ports of each case's first model to the three state idioms of plain Alloy.
    #[arg(long)]
    pub idioms: bool,
    /// Only this command: a name, a glob such as 'Safe*', or an index from 0 [default: all].
    #[arg(short, long, value_name = "WHICH")]
    pub command: Vec<String>,
    /// Solve each cell N times, and report the median.
    #[arg(short, long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    pub repeats: u16,
    /// What to print.
    #[arg(short = 't', long = "type", value_enum, value_name = "TYPE", default_value_t = Format::Table, ignore_case = true)]
    pub format: Format,
    /// Also write compare.csv, compare.json and compare.html into this folder.
    #[arg(short, long, value_name = "DIR", default_value = "-", hide_default_value = true, value_hint = ValueHint::DirPath)]
    pub output: PathBuf,
    /// Replace those files if they are there.
    #[arg(short, long)]
    pub force: bool,
    /// Dash+: the view of time that the properties are written against [default: inferred].
    #[arg(long, value_parser = ["traces", "electrum", "tcmc"])]
    pub method: Option<String>,
    /// No warnings and no progress.
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub solving: Solving,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A table for each case, as soon as it is done.
    Table,
    /// One compact table, with a column for each notation.
    Markdown,
    /// One record for each cell.
    Csv,
    /// One document, with an object for each cell.
    Json,
    /// A page with log-scale charts, which needs no other file.
    Html,
}

/// Rising, and without repeats.
#[derive(Clone)]
struct Range(Vec<u32>);

impl Compare {
    /// Each pair of a scope and a length.
    pub fn points(&self) -> Vec<Resize> {
        let values =
            |range: &Option<Range>| range.as_ref().map_or(vec![None], |it| it.0.iter().copied().map(Some).collect());
        iproduct!(values(&self.scope), values(&self.steps)).map(|(scope, steps)| Resize { scope, steps }).collect()
    }
}

fn range(text: &str) -> Result<Range, String> {
    let number = |text: &str| text.trim().parse::<u32>().ok().filter(|&number| number > 0);
    let part = |text: &str| {
        let (ends, stride) = text.split_once(':').unwrap_or((text, "1"));
        let (first, last) = ends.split_once("..=").or(ends.split_once("..")).unwrap_or((ends, ends));
        let (first, last) = (number(first)?, number(last)?);
        (first <= last).then_some((first..=last).step_by(number(stride)? as usize).take(MAX_VALUES + 1))
    };
    let parts: Option<Vec<_>> = text.split(',').map(part).collect();
    let parts = parts.ok_or("expected numbers from 1 up, such as 4, 3..6, 4..12:2 or 3,5,8")?;
    let values = parts.into_iter().flatten().sorted().dedup().collect_vec();
    if values.len() > MAX_VALUES {
        return Err(format!("a range may have {MAX_VALUES} values at most"));
    }
    Ok(Range(values))
}
