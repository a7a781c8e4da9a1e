//! A comparison under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use alnico_analyzer::{Diagnostic, Sources};

use crate::cases::Case;
use crate::plan::Plan;
use crate::results::{Omission, Report, Row};
use crate::{measure, versions};

/// Some cases that have been read, and are solved one at a time.
pub struct Study<'a> {
    plan: &'a Plan,
    /// The cases still to solve, each with the names of its properties.
    waiting: std::vec::IntoIter<(Case, Vec<String>)>,
    total: usize,
    report: Report,
}

/// The cell that is about to be solved.
pub struct Progress<'a> {
    /// Its row, with the cells before it.
    pub row: &'a Row,
    /// The label of its version.
    pub version: &'a str,
    /// The number of finished rows, of [`Study::total`].
    pub done: usize,
}

impl<'a> Study<'a> {
    /// Reads the cases, and hands `show` the errors of each model, or else its warnings.
    pub fn new(cases: Vec<Case>, plan: &'a Plan, show: &mut dyn FnMut(&Diagnostic, &Sources)) -> Study<'a> {
        let mut report =
            Report { method: plan.sentence(), rows: Vec::new(), omissions: Vec::new(), is_interrupted: false };
        let mut surveyed = Vec::new();
        let mut total = 0;
        for mut case in cases {
            let properties = versions::survey(&mut case, plan, &mut report.omissions, show);
            total += properties.len() * plan.sizes.len();
            if !properties.is_empty() {
                surveyed.push((case, properties));
            }
        }
        Study { plan, waiting: surveyed.into_iter(), total, report }
    }

    /// How many rows there will be.
    pub fn total(&self) -> usize {
        self.total
    }

    /// What has been left out so far.
    pub fn omissions(&self) -> &[Omission] {
        &self.report.omissions
    }

    /// Solves the next case and returns its rows, or `None` if none is left.
    ///
    /// Setting `interrupted` ends the case with the rows that are finished, and makes it the last.
    pub fn next_case(&mut self, interrupted: &Arc<AtomicBool>, watch: &mut dyn FnMut(Progress)) -> Option<&[Row]> {
        if self.report.is_interrupted {
            return None;
        }
        let (case, properties) = self.waiting.next()?;
        let start = self.report.rows.len();
        self.add_rows(&case, &properties, interrupted, watch);
        let rows = &mut self.report.rows[start..];
        rows.sort_by_key(|row| properties.iter().position(|name| *name == row.property));
        Some(rows)
    }

    /// The report on the cases solved so far.
    pub fn into_report(self) -> Report {
        self.report
    }

    fn add_rows(
        &mut self,
        case: &Case,
        properties: &[String],
        interrupted: &Arc<AtomicBool>,
        watch: &mut dyn FnMut(Progress),
    ) {
        for &size in &self.plan.sizes {
            let versions = versions::at_size(case, self.plan, size, &mut self.report.omissions);
            for property in properties {
                let mut row = Row { case: case.name.clone(), property: property.clone(), size, cells: Vec::new() };
                for version in &versions {
                    let Some(&(_, index)) = version.properties.iter().find(|(name, _)| name == property) else {
                        continue;
                    };
                    watch(Progress { row: &row, version: &version.label, done: self.report.rows.len() });
                    row.cells.push(measure::cell(version, index, self.plan, interrupted));
                    if interrupted.load(Relaxed) {
                        self.report.is_interrupted = true;
                        return;
                    }
                }
                self.report.rows.push(row);
            }
        }
    }
}
