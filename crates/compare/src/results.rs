//! What a comparison found.

use std::time::Duration;

use alnico_analyzer::{Resize, TextSize, Verdict};
use itertools::Itertools;

/// The results of a comparison.
pub struct Report {
    /// How the cells were measured, in a sentence.
    pub method: String,
    /// Those of a case are together, and within it those of a property.
    pub rows: Vec<Row>,
    /// What is not among the rows, and why.
    pub omissions: Vec<Omission>,
    /// Whether some rows are missing for that reason.
    pub is_interrupted: bool,
}

/// One property at one size, in each version that has it.
pub struct Row {
    /// The name of the case.
    pub case: String,
    /// The command's keyword and name.
    pub property: String,
    /// The scope and the length that were asked for.
    pub size: Resize,
    /// The models first, then the ports.
    pub cells: Vec<Cell>,
}

/// One property at one size, in one version.
pub struct Cell {
    /// The notation, or the port.
    pub version: String,
    /// The files that were read.
    pub file: String,
    /// Whether there is an instance.
    pub verdict: Verdict,
    /// Whether that holds for runs of any length.
    pub is_complete: bool,
    /// Why there is no verdict.
    pub reason: Option<String>,
    /// The median of the runs.
    pub time: Duration,
    /// How often it was solved.
    pub runs: usize,
    /// Of the SAT problem.
    pub variables: usize,
    /// Of the SAT problem.
    pub clauses: usize,
    /// Of the model's text.
    pub size: TextSize,
    /// The codes of the reasons to doubt a pass.
    pub notes: Vec<&'static str>,
}

/// A model that could not be read, or something that a port could not say.
#[derive(PartialEq, Eq, serde::Serialize)]
pub struct Omission {
    /// The name of the case.
    pub case: String,
    /// The notation, or the port.
    pub version: String,
    /// The errors, or what the port lacks.
    pub reason: String,
    /// Whether it is an error, and not a limit of the notation.
    #[serde(rename = "error")]
    pub is_error: bool,
}

impl Report {
    /// The rows of each case.
    pub fn cases(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.case == b.case)
    }

    /// Whether some cell has this verdict.
    pub fn has(&self, verdict: Verdict) -> bool {
        cells(&self.rows).any(|cell| cell.verdict == verdict)
    }

    /// The counts, in a line.
    pub fn summary(&self) -> String {
        let count = |is_counted: fn(&Cell) -> bool| cells(&self.rows).filter(|cell| is_counted(cell)).count();
        let counts = [
            (count(|cell| cell.verdict == Verdict::Unknown), "undecided"),
            (count(|cell| cell.verdict == Verdict::Error), "in error"),
            (count(|cell| !cell.notes.is_empty()), "with notes"),
        ];
        let troubles = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        let compared = self.rows.iter().filter(|row| row.decided().count() > 1).count();
        let agreement = match self.rows.iter().filter(|row| row.disagrees()).count() {
            0 if compared == 0 => {
                "No property has a verdict in two versions; name the commands alike, or add --ports".into()
            }
            0 => format!("The verdicts agree in {compared} of {compared} comparisons"),
            count => format!("The verdicts disagree in {count} of {compared} comparisons"),
        };
        let ending = if self.is_interrupted { " Interrupted before the end." } else { "" };
        format!("Cells: {}{}. {agreement}.{ending}", count(|_| true), troubles.format(""))
    }
}

impl Row {
    /// Whether one version has an instance and another has none.
    pub fn disagrees(&self) -> bool {
        !self.decided().all_equal()
    }

    /// The size that was asked for; empty for the command's own.
    pub fn bounds(&self) -> String {
        let Resize { scope, steps } = self.size;
        scope.map(|it| format!("scope {it}")).into_iter().chain(steps.map(|it| format!("{it} steps"))).join(", ")
    }

    /// The property and its size.
    pub fn title(&self) -> String {
        if self.size == Resize::default() {
            self.property.clone()
        } else {
            format!("{}, {}", self.property, self.bounds())
        }
    }

    /// The cell of the version with this label.
    pub fn cell(&self, version: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.version == version)
    }

    fn decided(&self) -> impl Iterator<Item = Verdict> {
        self.cells.iter().filter(|cell| cell.verdict.is_decided()).map(|cell| cell.verdict)
    }
}

impl Cell {
    /// To the microsecond.
    pub fn millis(&self) -> f64 {
        self.time.as_micros() as f64 / 1e3
    }

    /// To the digits that a reader wants.
    pub fn rounded_millis(&self) -> String {
        format!("{:.*}", usize::from(self.millis() < 9.95), self.millis())
    }

    /// Why it has no verdict, or why to doubt it.
    pub fn remarks(&self) -> String {
        self.reason.as_deref().into_iter().chain(self.notes.iter().copied().unique()).join(", ")
    }
}

pub fn cells(rows: &[Row]) -> impl Iterator<Item = &Cell> {
    rows.iter().flat_map(|row| &row.cells)
}

/// In order of first appearance.
pub fn versions(rows: &[Row]) -> Vec<&str> {
    cells(rows).map(|cell| cell.version.as_str()).unique().collect()
}
