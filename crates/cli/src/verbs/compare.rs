//! The `compare` verb.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use alnico_analyzer::{Heading, Notation, Resize, Verdict};
use alnico_compare::{Plan, Progress, Report, Row, Study, html, records, tables};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum, ValueHint};
use itertools::{Itertools, iproduct};

use crate::interrupts::{self, SIGINT, SIGTERM};
use crate::options::selection::picks;
use crate::options::solving::Solving;
use crate::output::{files, overwrite};
use crate::status::{AlreadyReported, Status};
use crate::terminal;

/// What `--output` writes.
const FILES: [(&str, Format); 3] =
    [("compare.csv", Format::Csv), ("compare.json", Format::Json), ("compare.html", Format::Html)];

const BAR_WIDTH: usize = 20;

/// So that the progress line fits a narrow terminal, where it could not be erased if it wrapped.
const MAX_PROGRESS_CHARS: usize = 78;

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
    paths: Vec<PathBuf>,
    /// Overall scopes to try, such as 4, 3..6, 4..12:2 or 3,5,8 [default: each command's own].
    #[arg(long, value_name = "RANGE", value_parser = range)]
    scope: Option<Range>,
    /// Lengths to try, in states: `steps`, snapshots, or `lurs` plus one [default: each command's own].
    #[arg(long, value_name = "RANGE", value_parser = range)]
    steps: Option<Range>,
    /// Also compare each model's ports to the other two notations.
    #[arg(long)]
    ports: bool,
    /// Also compare the ports of each case's first model to the three state idioms of plain Alloy.
    #[arg(long)]
    idioms: bool,
    /// Only this command: a name, a glob such as 'Safe*', or an index from 0 [default: all].
    #[arg(short, long, value_name = "WHICH")]
    command: Vec<String>,
    /// Solve each cell N times, and report the median.
    #[arg(short, long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// What to print.
    #[arg(short = 't', long = "type", value_enum, value_name = "TYPE", default_value_t = Format::Table, ignore_case = true)]
    format: Format,
    /// Also write compare.csv, compare.json and compare.html into this folder.
    #[arg(short, long, value_name = "DIR", default_value = "-", hide_default_value = true, value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// Replace those files if they are there.
    #[arg(short, long)]
    force: bool,
    /// Dash+: the view of time that the properties are written against [default: inferred].
    #[arg(long, value_parser = ["traces", "electrum", "tcmc"])]
    method: Option<String>,
    /// No warnings and no progress.
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    solving: Solving,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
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

pub fn run(arguments: &Compare, notation: Option<Notation>) -> Result<Status> {
    let cases = alnico_compare::find_cases(&arguments.paths, notation)?;
    let plan = arguments.plan();
    let sources = cases.iter().flat_map(|case| case.sources(&plan));
    let inputs = sources.flat_map(|sources| overwrite::files_of(&sources)).collect_vec();
    overwrite::refuse_stdout(&inputs)?;
    let mut study = Study::new(cases, &plan, &mut |diagnostic, sources| {
        if diagnostic.is_error() || !arguments.quiet {
            terminal::show_diagnostics([diagnostic], sources);
        }
    });
    let total = study.total();
    match total {
        0 if !study.omissions().is_empty() => return Err(AlreadyReported.into()),
        0 if arguments.command.is_empty() => bail!("there is nothing to compare: no model has a `run` or a `check`"),
        0 => bail!("no command matches `{}`", arguments.command.join("` or `")),
        _ => {}
    }
    let targets = claim_files(arguments, &inputs)?;

    let interrupted = interrupts::catch(&[SIGINT, SIGTERM])?;
    let mut watch = |progress: Progress| {
        if !arguments.quiet && io::stderr().is_terminal() {
            show_progress(progress, total);
        }
    };
    while let Some(rows) = study.next_case(&interrupted, &mut watch) {
        if arguments.format == Format::Table {
            terminal::print(&tables::case(rows, terminal::stdout_palette()))?;
        }
    }

    let report = study.into_report();
    for (file, format) in targets {
        files::write_whole(&file, render(&report, format)?.as_bytes())?;
    }
    terminal::print(&render(&report, arguments.format)?)?;
    if arguments.format != Format::Table && !arguments.quiet {
        terminal::eprint(&tables::conclusion(&report, terminal::stderr_palette()));
    }
    Ok(status(&report))
}

impl Compare {
    fn plan(&self) -> Plan {
        let values = |range: &Option<Range>| match range {
            Some(Range(values)) => values.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let sizes = iproduct!(values(&self.scope), values(&self.steps));
        let patterns = self.command.clone();
        let is_wanted = move |heading: &Heading| patterns.is_empty() || patterns.iter().any(|it| picks(it, heading));
        Plan {
            sizes: sizes.map(|(scope, steps)| Resize { scope, steps }).collect(),
            ports: self.ports,
            idioms: self.idioms,
            is_wanted: Box::new(is_wanted),
            method: self.method.clone(),
            settings: self.solving.settings(),
            repeats: self.repeats.into(),
        }
    }
}

fn show_progress(Progress { row, version, done }: Progress, total: usize) {
    let bar = "█".repeat(BAR_WIDTH * done / total);
    let line = format!("{bar:░<BAR_WIDTH$} {done}/{total} {}, {version}: {}", row.case, row.title());
    terminal::show_progress(&format!("{line:.MAX_PROGRESS_CHARS$}"));
}

/// Fails before anything is solved if the files could not be written, or would replace others unasked.
fn claim_files(arguments: &Compare, inputs: &[PathBuf]) -> Result<Vec<(PathBuf, Format)>> {
    if arguments.output == Path::new("-") {
        return Ok(Vec::new());
    }
    files::prepare(&arguments.output)?;
    let targets = FILES.map(|(name, format)| (arguments.output.join(name), format));
    for (file, _) in &targets {
        overwrite::refuse(file, inputs)?;
    }
    let earlier = targets.iter().map(|(file, _)| file.as_path()).find(|file| file.exists());
    files::refuse_to_replace(earlier, arguments.force)?;
    Ok(targets.into())
}

/// For [`Format::Table`], what follows the cases, which are printed as they finish.
fn render(report: &Report, format: Format) -> Result<String> {
    match format {
        Format::Table => Ok(tables::conclusion(report, terminal::stdout_palette())),
        Format::Markdown => Ok(tables::markdown(report)),
        Format::Csv => Ok(records::csv(report)),
        Format::Json => Ok(records::json(report)),
        Format::Html => Ok(html::page(report)?),
    }
}

fn status(report: &Report) -> Status {
    if report.is_interrupted {
        Status::Interrupted
    } else if report.has(Verdict::Error) || report.omissions.iter().any(|omission| omission.is_error) {
        Status::Error
    } else if report.rows.iter().any(Row::disagrees) {
        Status::Unexpected
    } else if report.has(Verdict::Unknown) {
        Status::Unknown
    } else {
        Status::AsExpected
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
