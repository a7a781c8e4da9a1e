//! Solves one command of one version, several times.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use alnico_analyzer::{Answer, Batch, Event, Remarks, Settings, Spec};
use alnico_formats::summary;

use crate::plan::Plan;
use crate::results::Cell;
use crate::versions::Version;

/// The first run has the whole time-out, and asks for the notes. Repeats get what is left, while one would fit.
pub fn cell(version: &Version, index: usize, plan: &Plan, interrupted: &Arc<AtomicBool>) -> Cell {
    let spec = &version.spec;
    let (first, remarks) = solve(spec, index, &plan.settings, interrupted);
    let mut runs = vec![first];
    while runs.len() < plan.repeats && runs[0].verdict.is_decided() {
        let spent: Duration = runs.iter().map(|run| run.elapsed).sum();
        let timeout = plan.settings.timeout.map(|timeout| timeout.saturating_sub(spent));
        if timeout.is_some_and(|left| left < runs[0].elapsed) {
            break;
        }
        let (run, _) = solve(spec, index, &Settings { timeout, notes: false, ..plan.settings.clone() }, interrupted);
        if !run.verdict.is_decided() {
            break;
        }
        runs.push(run);
    }
    runs.sort_by_key(|run| run.elapsed);
    let middle = [&runs[(runs.len() - 1) / 2], &runs[runs.len() / 2]];
    let (answer, size) = (middle[0], spec.sources().size());
    Cell {
        version: version.label.clone(),
        file: version.file.clone(),
        verdict: answer.verdict,
        is_complete: answer.is_complete,
        reason: answer.fault.as_ref().map(|fault| summary::reason(fault, spec.sources())),
        time: (middle[0].elapsed + middle[1].elapsed) / 2,
        runs: runs.len(),
        variables: answer.statistics.variables,
        clauses: answer.statistics.clauses,
        size,
        notes: remarks.notes.iter().map(|note| note.code).collect(),
    }
}

fn solve(spec: &Spec, index: usize, settings: &Settings, interrupted: &Arc<AtomicBool>) -> (Answer, Remarks) {
    let (mut answer, mut remarks) = (None, Remarks::default());
    let Ok(()) = Batch::new(spec, &[index], settings, interrupted).run(|_, event| {
        match event {
            Event::Answered(given) => answer = Some(given),
            Event::Remarked(given) => remarks = given,
            Event::Found(_) => {}
        }
        Ok::<(), Infallible>(())
    });
    (answer.expect("a batch answers each of its commands"), remarks)
}
