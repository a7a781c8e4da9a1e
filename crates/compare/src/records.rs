//! A comparison as data: the same record for each cell, in CSV and in JSON.

use std::borrow::Cow;

use itertools::Itertools;
use serde::Serialize;

use crate::results::{Omission, Report};

#[derive(Serialize)]
struct Record<'a, Notes> {
    case: Cow<'a, str>,
    kind: &'a str,
    name: Cow<'a, str>,
    scope: Option<u32>,
    steps: Option<u32>,
    version: Cow<'a, str>,
    file: Cow<'a, str>,
    verdict: &'a str,
    complete: bool,
    disagree: bool,
    millis: f64,
    runs: usize,
    variables: usize,
    clauses: usize,
    lines: usize,
    tokens: usize,
    notes: Notes,
    reason: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct Document<'a> {
    method: &'a str,
    interrupted: bool,
    cells: Vec<Record<'a, Vec<&'static str>>>,
    omitted: &'a [Omission],
}

/// A header, and a line for each cell.
pub fn csv(report: &Report) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records(report, inert, |notes| notes.join(" ")) {
        writer.serialize(record).expect("a record is flat");
    }
    let bytes = writer.into_inner().expect("it writes to memory");
    String::from_utf8(bytes).expect("every field is text")
}

/// One document, with an object for each cell and for each omission.
pub fn json(report: &Report) -> String {
    let cells = records(report, Cow::Borrowed, |notes| notes);
    let Report { method, omissions, is_interrupted, .. } = report;
    let document = Document { method, interrupted: *is_interrupted, cells, omitted: omissions };
    serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
}

fn records<'a, Notes>(
    report: &'a Report,
    text: fn(&'a str) -> Cow<'a, str>,
    notes: fn(Vec<&'static str>) -> Notes,
) -> Vec<Record<'a, Notes>> {
    let cells = report.rows.iter().flat_map(|row| row.cells.iter().map(move |cell| (row, cell)));
    let records = cells.map(|(row, cell)| {
        let (kind, name) = row.property.split_once(' ').unwrap_or_default();
        Record {
            case: text(&row.case),
            kind,
            name: text(name),
            scope: row.size.scope,
            steps: row.size.steps,
            version: text(&cell.version),
            file: text(&cell.file),
            verdict: cell.verdict.name(),
            complete: cell.is_complete,
            disagree: row.disagrees(),
            millis: cell.millis(),
            runs: cell.runs,
            variables: cell.variables,
            clauses: cell.clauses,
            lines: cell.size.lines,
            tokens: cell.size.tokens,
            notes: notes(cell.notes.iter().copied().unique().collect()),
            reason: cell.reason.as_deref().map(text),
        }
    });
    records.collect()
}

/// Keeps a spreadsheet from taking a file's name for a formula.
fn inert(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}
