//! Shows how the cost of a DynAlloy command grows with its loop bound.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::alnico::{Alnico, Question};

/// A loop with several choices. Its runs are easy to find, so the time is that of building the problem.
const MODEL: &str = "
sig Job {}
act pick[j: Job] { pre {} post { j' in Job } }
act move[j: Job, from, to: set Job] { pre { j in from } post { from' = from - j and to' = to + j } }
program work[idle, busy, done: set Job] var [j: Job] {
  [idle = Job and no busy + done]?;
  (pick[j]; (skip + move[j, idle, busy] + move[j, busy, done] + move[j, busy, idle] + (idle := idle + done; done := none)))*
}
";

const REPEATS: usize = 5;

#[derive(clap::Parser)]
pub struct Options {
    /// The bounds to try.
    #[arg(default_values_t = [10, 30, 100, 300, 1000])]
    bounds: Vec<u32>,
    /// The binary to time [default: a release build].
    #[arg(long)]
    binary: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<bool> {
    let alnico = Alnico::new(options.binary.as_deref(), true, 60.0)?;
    let file = tempfile::Builder::new().suffix(".dals").tempfile()?;
    let flags = ["--no-notes", "--jobs", "1"].map(str::to_owned).into();
    let question = Question { files: vec![file.path().to_owned()], flags, ..Question::default() };
    println!(
        "| `lurs exactly` | Translation, ms | Processor time of the whole process, ms | Per iteration, µs | Peak memory, MB |"
    );
    println!("| ---: | ---: | ---: | ---: | ---: |");
    for &bound in &options.bounds {
        std::fs::write(file.path(), format!("{MODEL}run work for 8 lurs exactly {bound}\n"))?;
        let runs = (0..REPEATS).map(|_| alnico.solve(&question)).collect::<Result<Vec<_>>>()?;
        let best = runs.iter().min_by_key(|run| run.processor_time).context("no run")?;
        let translations = runs.iter().filter_map(|run| Some(run.decided()?.millis.translate));
        let translation = translations.min_by(f64::total_cmp).with_context(|| best.complaint())?;
        let whole = best.processor_time.as_secs_f64() * 1e3;
        let (each, megabytes) = (whole * 1e3 / f64::from(bound), best.peak_bytes as f64 / 1e6);
        println!("| {bound} | {translation:.1} | {whole:.1} | {each:.0} | {megabytes:.0} |");
    }
    Ok(true)
}
