//! `cargo xtask conform`: alnico's answers against tables of expected verdicts.

mod cases;
mod judge;
mod options;

use std::time::Instant;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use crate::alnico::Alnico;
use cases::{Case, Expectation};
use judge::Finding;
pub use options::Options;

/// Whether everything agreed.
pub fn run(options: &Options) -> Result<bool> {
    let cases = cases::collect(options)?;
    ensure!(!cases.is_empty(), "nothing to check under {}", options.folder.display());
    let timeout = options.timeout.unwrap_or(if options.ci { 2.0 } else { 60.0 });
    let alnico = Alnico::new(options.binary.as_deref(), options.release, timeout)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.unwrap_or(0)).build()?;
    let start = Instant::now();
    let findings: Vec<Finding> =
        pool.install(|| cases.iter().par_bridge().map(|case| check(case, &alnico, options)).collect::<Result<_>>())?;
    let counts = findings.iter().counts().into_iter().sorted().map(|(finding, n)| format!("{n} {}", finding.label()));
    println!("{} checks in {:.0} s: {}", cases.len(), start.elapsed().as_secs_f64(), counts.format(", "));
    Ok(!findings.iter().any(|finding| finding.is_failure()))
}

fn check(case: &Case, alnico: &Alnico, options: &Options) -> Result<Finding> {
    let run = match case.expectation {
        Expectation::Loads | Expectation::LoadsOrIsRefused => alnico.load(&case.question)?,
        _ if options.ported => alnico.solve_ported(&case.question)?,
        _ => alnico.solve(&case.question)?,
    };
    let (finding, detail) = judge::judge(case, &run, options.ci || options.unbounded);
    let seconds = run.elapsed.as_secs_f64();
    if finding != Finding::Agrees {
        println!("{}: {}: {detail}", finding.label(), case.question.command_line());
    } else if seconds > options.slow {
        println!("slow: {}: {seconds:.1} s", case.question.command_line());
    }
    Ok(finding)
}
