//! Seeded random models, each answered in ways that must agree. A failure is shrunk, and shown with its seed.
//!
//! `ALNICO_SEEDS=1000..5000` tries other seeds than the usual ones.

mod brute_force;
mod certificates;
mod choices;
mod engines;
mod every_scope;
mod exports;
mod generator;
mod instances;
mod keys;
mod scheduler;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use alnico_analyzer::ir::{IntMode, Semantics};
use alnico_analyzer::{Fault, LoadOptions, Memory, Options, Problem, Solver, Spec, with_large_stack};
use fastrand::Rng;

use self::choices::{Choices, shrink};
pub use self::generator::Features;

/// A model usually takes milliseconds.
const PATIENCE: Duration = Duration::from_secs(60);

/// Why a model fails. Shrinking keeps to failures with the same `what`.
pub struct Failure {
    pub what: &'static str,
    pub details: String,
}

/// Words for what a model that passes has tested, such as its verdict.
pub type Judged = Result<Vec<&'static str>, Failure>;

/// How often each word of [`Judged`] came.
#[derive(Debug)]
pub struct Tally {
    models: usize,
    counts: BTreeMap<&'static str, usize>,
}

impl Tally {
    /// Guards against a test that passes because its models have become trivial, or are all skipped.
    pub fn assert_common(&self, words: &[&str], one_in: usize) {
        for word in words {
            let count = self.counts.get(word).copied().unwrap_or(0);
            assert!(count >= self.models / one_in, "`{word}` is rare: {self:?}");
        }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure { what: "there is no verdict", details: fault.to_string() }
    }
}

pub fn require(holds: bool, what: &'static str, details: impl FnOnce() -> String) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure { what, details: details() }) }
}

pub fn any_semantics(rng: &mut Rng) -> Semantics {
    Semantics { ints: if rng.bool() { IntMode::Exact } else { IntMode::Wrap }, unrolls: None }
}

/// The number of states of a shortest trace.
fn first_length(problem: &Problem, options: &Options) -> Result<Option<usize>, Failure> {
    let instance = Solver::new(problem.clone(), options.clone()).next_instance()?;
    Ok(instance.map(|instance| instance.trace().states.len()))
}

/// Panics at the first model that `judge` rejects. Its generator makes the same choices for each shrunk model.
pub fn try_models(
    usual: Range<u64>,
    features: impl Fn(u64) -> Features,
    judge: impl Fn(&Spec, &mut Rng) -> Judged,
) -> Tally {
    let mut tally = Tally { models: 0, counts: BTreeMap::new() };
    for seed in crate::seeds(usual) {
        let write = |choices: &mut Choices| generator::model(choices, features(seed));
        let attempt = |text: &str| {
            let _watchdog = watchdog(seed, text);
            with_large_stack(|| judge_text(text, &judge, Rng::with_seed(seed).fork()))
        };
        let mut choices = Choices::random(Rng::with_seed(seed));
        match attempt(&write(&mut choices)) {
            Ok(words) => {
                tally.models += 1;
                for word in words {
                    *tally.counts.entry(word).or_default() += 1;
                }
            }
            Err(mut failure) => {
                let shrunk = shrink(choices.into_tree(), write, |text| match attempt(text) {
                    Err(other) if other.what == failure.what => {
                        failure = other;
                        true
                    }
                    _ => false,
                });
                panic!("seed {seed}: {}\n\n{shrunk}\n{}", failure.what, failure.details);
            }
        }
    }
    println!("{tally:?}");
    tally
}

/// Unless it is dropped in time, shows the model and ends the process: a thread that is stuck cannot be stopped alone.
fn watchdog(seed: u64, text: &str) -> mpsc::Sender<()> {
    let (sender, receiver) = mpsc::channel();
    let message = format!("seed {seed}: there is no answer in {PATIENCE:?}\n\n{text}\n");
    std::thread::spawn(move || {
        if receiver.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            // What `eprintln!` writes is held back until the test ends.
            _ = std::io::stderr().write_all(message.as_bytes());
            std::process::exit(101);
        }
    });
    sender
}

fn judge_text(text: &str, judge: &impl Fn(&Spec, &mut Rng) -> Judged, mut rng: Rng) -> Judged {
    let attempt = AssertUnwindSafe(|| {
        match Spec::load(&["m.als".into()], &Memory(&[("m.als", text)]), &LoadOptions::default()) {
            Ok(spec) => match judge(&spec, &mut rng) {
                // The generator cannot tell whether a defined field looks back, which rules out a skolem in each state.
                Err(failure) if failure.details.contains("chosen anew in each state") => Ok(vec!["not skolemizable"]),
                judged => judged,
            },
            Err(rejected) => Err(Failure { what: "the model does not load", details: rejected.to_string() }),
        }
    });
    catch_unwind(attempt).unwrap_or_else(|_| Err(Failure { what: "it panics", details: String::new() }))
}
