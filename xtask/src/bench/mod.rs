//! `cargo xtask bench`: alnico as a whole process against Alloy in a warm JVM.

mod peer;
mod report;

use std::path::{Path, PathBuf};
use std::time::Duration;

use alnico_formats::json::Verdict;
use anyhow::{Result, ensure};
use clap::Args;
use serde::Deserialize;

use crate::alnico::{Alnico, Question};
use peer::Peer;
use report::{Comparison, Measurement};

#[derive(Args)]
pub struct Options {
    /// A table of commands. Its paths start from its own folder.
    #[arg(default_value = "../shared/bench.tsv")]
    list: PathBuf,
    /// Alloy 6.2 with its native solvers. Without it, times are compared with those recorded in the list.
    #[arg(long)]
    alloy_jar: Option<PathBuf>,
    /// A folder of further `util/` modules for Alloy.
    #[arg(long, requires = "alloy_jar")]
    peer_modules: Option<PathBuf>,
    /// Only these suites.
    #[arg(short, long, value_delimiter = ',')]
    suite: Vec<String>,
    /// Only the rows whose `FILE#INDEX` contains one of these texts.
    #[arg(short, long)]
    filter: Vec<String>,
    /// Passed on to alnico.
    #[arg(short, long)]
    jobs: Option<usize>,
    /// Seconds for each run, on either side.
    #[arg(long, default_value_t = 60.0)]
    timeout: f64,
    /// Each side counts the best of this many runs.
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The `alnico` to run, instead of building a release.
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Write the measurements to this file.
    #[arg(long)]
    tsv: Option<PathBuf>,
    /// Write a chart of the ratios to this file.
    #[arg(long)]
    svg: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Row {
    suite: String,
    file: PathBuf,
    property: Option<PathBuf>,
    method: Option<String>,
    index: usize,
    #[serde(default, deserialize_with = "crate::table::verdict")]
    verdict: Option<Verdict>,
    peer: Option<PathBuf>,
    solver: Option<String>,
    alloy_ms: Option<f64>,
    /// Only in lists of unbounded checks. A number, or `time-out`.
    nuxmv_s: Option<String>,
}

/// Whether alnico gave no wrong verdict and no error.
pub fn run(options: &Options) -> Result<bool> {
    let folder = options.list.parent().unwrap_or(Path::new(""));
    let mut rows: Vec<Row> = crate::table::read(&options.list)?;
    rows.retain(|row| options.suite.is_empty() || options.suite.contains(&row.suite));
    rows.retain(|row| options.filter.is_empty() || options.filter.iter().any(|text| row.name().contains(text)));
    ensure!(!rows.is_empty(), "no row of {} matches", options.list.display());
    let alnico = Alnico::new(options.binary.as_deref(), true, options.timeout)?;
    let jar = options.alloy_jar.as_ref().filter(|_| rows.iter().any(|row| row.peer.is_some()));
    let timeout = Duration::from_secs_f64(options.timeout);
    let mut peer = jar.map(|jar| Peer::new(jar, options.peer_modules.as_deref(), timeout)).transpose()?;
    if peer.is_none() {
        println!("Not side by side: the peer's times are those recorded in the list, from another machine.");
    }
    report::print_header();
    let mut comparisons = Vec::new();
    for row in rows {
        let theirs = match (&mut peer, &row.peer, &row.solver) {
            (Some(peer), Some(file), Some(solver)) => {
                let file = folder.join(file);
                best_of(options.runs, || peer.solve(&file, row.index, solver))?
            }
            _ => row.recorded(),
        };
        let question = row.question(folder, options.jobs);
        let ours = best_of(options.runs, || measure(&alnico, &question, row.verdict))?;
        let comparison = Comparison { name: row.name(), suite: row.suite, expected: row.verdict, ours, theirs };
        report::print_row(&comparison);
        comparisons.push(comparison);
    }
    report::print_summary(&comparisons);
    if let Some(path) = &options.tsv {
        report::write_table(path, &comparisons)?;
    }
    if let Some(path) = &options.svg {
        std::fs::write(path, report::chart(&comparisons))?;
    }
    Ok(!comparisons.iter().any(Comparison::is_wrong))
}

/// Whether the table has no wrong verdict.
pub fn redraw(table: &Path) -> Result<bool> {
    let comparisons = report::read_table(table)?;
    print!("{}", report::chart(&comparisons));
    Ok(!comparisons.iter().any(Comparison::is_wrong))
}

impl Row {
    fn name(&self) -> String {
        format!("{}#{}", self.property.as_ref().unwrap_or(&self.file).display(), self.index)
    }

    fn question(&self, folder: &Path, jobs: Option<usize>) -> Question {
        let files = [&self.file].into_iter().chain(&self.property).map(|file| folder.join(file)).collect();
        let mut flags = vec!["--no-notes".to_owned()];
        flags.extend(self.nuxmv_s.iter().map(|_| "--unbounded".into()));
        flags.extend(jobs.map(|jobs| format!("--jobs={jobs}")));
        Question { files, method: self.method.clone(), index: Some(self.index), flags }
    }

    fn recorded(&self) -> Measurement {
        let nuxmv_ms = || Some(self.nuxmv_s.as_ref()?.parse::<f64>().ok()? * 1000.0);
        let millis = self.alloy_ms.or_else(nuxmv_ms);
        let verdict = millis.and(self.verdict).unwrap_or(Verdict::Unknown);
        Measurement { verdict, millis, peak_bytes: None }
    }
}

fn measure(alnico: &Alnico, question: &Question, expected: Option<Verdict>) -> Result<Measurement> {
    let run = alnico.solve(question)?;
    let verdict = match run.decided() {
        Some(answer) => answer.verdict,
        None if run.gave_up() => Verdict::Unknown,
        None => Verdict::Error,
    };
    if verdict == Verdict::Error || (verdict == Verdict::Unknown && expected.is_some()) {
        eprintln!("{}: {}", question.command_line(), run.complaint());
    }
    Ok(Measurement { verdict, millis: Some(run.elapsed.as_secs_f64() * 1000.0), peak_bytes: Some(run.peak_bytes) })
}

/// A run without a verdict is not repeated, and two runs that contradict each other are an error.
fn best_of(runs: u32, mut measure: impl FnMut() -> Result<Measurement>) -> Result<Measurement> {
    let mut best = measure()?;
    for _ in 1..runs {
        if !best.is_decided() {
            break;
        }
        let next = measure()?;
        if next.verdict != best.verdict && next.verdict != Verdict::Unknown {
            best.verdict = Verdict::Error;
        } else if next.is_decided() && next.millis < best.millis {
            best = next;
        }
    }
    Ok(best)
}
