//! The `compare` verb: each property of each case, across notations, scopes and lengths.

mod arguments;
mod cases;
mod charts;
mod html;
mod measure;
mod records;
mod results;
mod tables;
mod versions;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use alnico_analyzer::Notation;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use signal_hook::consts::{SIGINT, SIGTERM};

pub use self::arguments::Compare;
use self::arguments::Format;
use self::cases::Case;
use self::measure::Bench;
use self::results::{Cell, Omission, Report, Row};
use crate::terminal::{self, Palette};
use crate::{Status, destination, exec, input, overwrite};

/// What `--output` writes.
const FILES: [(&str, Format); 3] =
    [("compare.csv", Format::Csv), ("compare.json", Format::Json), ("compare.html", Format::Html)];

const BAR_WIDTH: usize = 20;

/// So that the progress line fits a narrow terminal, where it could not be erased if it wrapped.
const MAX_PROGRESS_CHARS: usize = 78;

pub fn run(arguments: &Compare, notation: Option<Notation>) -> Result<Status> {
    let mut cases = cases::find(&arguments.paths, notation)?;
    let inputs = versions::files_read(&cases, arguments);
    overwrite::refuse_stdout(&inputs)?;
    let mut omissions = Vec::new();
    let properties = cases.iter_mut().map(|case| versions::survey(case, arguments, &mut omissions)).collect_vec();
    let total = properties.iter().map(Vec::len).sum::<usize>() * arguments.points().len();
    match total {
        0 if !omissions.is_empty() => return Err(input::AlreadyReported.into()),
        0 if arguments.command.is_empty() => bail!("there is nothing to compare: no model has a `run` or a `check`"),
        0 => bail!("no command matches `{}`", arguments.command.join("` or `")),
        _ => {}
    }
    let files = claim_files(arguments, &inputs)?;

    let interrupted = Arc::new(AtomicBool::new(false));
    exec::catch_interrupts(&interrupted, &[SIGINT, SIGTERM])?;
    let bench =
        Bench { settings: arguments.solving.settings(), repeats: arguments.repeats.into(), interrupted: &interrupted };
    let report = Report { method: method(&bench), rows: Vec::new(), omissions, is_interrupted: false };
    let mut study = Study { arguments, bench, report, total };
    for (case, properties) in cases.iter().zip(&properties) {
        let start = study.report.rows.len();
        study.report.is_interrupted = study.measure(case, properties).is_none();
        let rows = &mut study.report.rows[start..];
        rows.sort_by_key(|row| properties.iter().position(|name| *name == row.property));
        if arguments.format == Format::Table {
            terminal::print(&tables::case(rows, Palette::of_stdout()))?;
        }
        if study.report.is_interrupted {
            break;
        }
    }

    let report = study.report;
    for (file, format) in files {
        let text = render(&report, format)?;
        destination::write_whole(&file, text.as_bytes()).with_context(|| format!("cannot write {}", file.display()))?;
    }
    terminal::print(&render(&report, arguments.format)?)?;
    if arguments.format != Format::Table && !arguments.quiet {
        terminal::eprint(&tables::conclusion(&report, Palette::of_stderr()));
    }
    Ok(report.status())
}

/// A comparison under way.
struct Study<'a> {
    arguments: &'a Compare,
    bench: Bench<'a>,
    report: Report,
    /// How many rows there will be.
    total: usize,
}

impl Study<'_> {
    /// Adds the rows of a case. `None` if it was interrupted.
    fn measure(&mut self, case: &Case, properties: &[String]) -> Option<()> {
        for size in self.arguments.points().into_iter().filter(|_| !properties.is_empty()) {
            let versions = versions::at_size(case, self.arguments, size, &mut self.report.omissions);
            for property in properties {
                let mut row = Row { case: case.name.clone(), property: property.clone(), size, cells: Vec::new() };
                for version in &versions {
                    let Some(&(_, index)) = version.properties.iter().find(|(name, _)| name == property) else {
                        continue;
                    };
                    self.show_progress(&row, &version.label);
                    row.cells.push(self.bench.cell(version, index));
                    if self.bench.interrupted.load(Relaxed) {
                        return None;
                    }
                }
                self.report.rows.push(row);
            }
        }
        Some(())
    }

    fn show_progress(&self, row: &Row, version: &str) {
        if !self.arguments.quiet && io::stderr().is_terminal() {
            let (done, total) = (self.report.rows.len(), self.total);
            let bar = "█".repeat(BAR_WIDTH * done / total);
            let line = format!("{bar:░<BAR_WIDTH$} {done}/{total} {}, {version}: {}", row.case, row.title());
            terminal::show_progress(&format!("{line:.MAX_PROGRESS_CHARS$}"));
        }
    }
}

/// Fails before anything is solved if the files could not be written, or would replace others unasked.
fn claim_files(arguments: &Compare, inputs: &[PathBuf]) -> Result<Vec<(PathBuf, Format)>> {
    if arguments.output == Path::new("-") {
        return Ok(Vec::new());
    }
    destination::prepare(&arguments.output)?;
    let files = FILES.map(|(name, format)| (arguments.output.join(name), format));
    for (file, _) in &files {
        overwrite::refuse(file, inputs)?;
    }
    destination::refuse_to_replace(files.iter().map(|(file, _)| file).find(|file| file.exists() && !arguments.force))?;
    Ok(files.into())
}

/// For [`Format::Table`], what follows the cases, which are printed as they finish.
fn render(report: &Report, format: Format) -> Result<String> {
    match format {
        Format::Table => Ok(tables::conclusion(report, Palette::of_stdout())),
        Format::Markdown => Ok(tables::markdown(report)),
        Format::Csv => records::csv(report),
        Format::Json => records::json(report),
        Format::Html => html::page(report),
    }
}

fn method(bench: &Bench) -> String {
    let runs =
        if bench.repeats == 1 { "one run".to_owned() } else { format!("the median of up to {} runs", bench.repeats) };
    let threads = match bench.settings.options.jobs {
        1 => "one thread".to_owned(),
        jobs => format!("{jobs} threads"),
    };
    let limit = bench.settings.timeout.map(|it| format!(", within {} s for each cell", it.as_secs_f64()));
    format!("A time is {runs} of alnico {} on {threads}{}.", env!("CARGO_PKG_VERSION"), limit.unwrap_or_default())
}
