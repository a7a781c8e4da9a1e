//! A batch of commands on 1 to 64 jobs, against each command solved alone.

use std::cell::Cell;
use std::convert::Infallible;
use std::sync::Arc;

use alnico_analyzer::ir::{IntMode, Semantics};
use alnico_analyzer::{Batch, Event, Levers, Options, Settings, Spec, Verdict};

use super::{Features, Judged, first_length, require, try_models};

/// An [`Event`] without what may differ from run to run.
#[derive(Debug, PartialEq)]
enum Report {
    Found { states: usize },
    Answered(Verdict, Option<usize>),
    Remarked,
}

#[test]
fn the_number_of_jobs_changes_no_answer() {
    // Each count of jobs comes once in 64 seeds, with fewer commands than that or with more.
    let jobs = Cell::new(1);
    let features = |seed| {
        jobs.set(1 + seed as usize % 64);
        Features { commands: 2 + seed as usize % 11, ..Features::of_seed(seed) }
    };
    let tally = try_models(0..128, features, |spec, rng| {
        // Without a head start every engine runs, however easy the command.
        let levers = if rng.bool() { Levers::ALL } else { Levers::ALL.without(Levers::HEAD_START) };
        // With exact integers a batch may go on to another bit width.
        let semantics = Semantics { ints: IntMode::Wrap, unrolls: None };
        compare(spec, Options { semantics, levers, jobs: jobs.get(), ..Options::default() })
    });
    tally.assert_common(&["sat", "unsat"], 2);
}

fn compare(spec: &Spec, options: Options) -> Judged {
    let alone = Options { semantics: options.semantics, ..Options::default() };
    let indices = Vec::from_iter(0..spec.commands().len());
    let (mut expected, mut words) = (Vec::new(), Vec::new());
    for &index in &indices {
        let states = first_length(&spec.problem(index, &alone)?, &alone)?;
        let verdict = if states.is_some() { Verdict::Sat } else { Verdict::Unsat };
        expected.extend(states.map(|states| (index, Report::Found { states })));
        expected.extend([(index, Report::Answered(verdict, states)), (index, Report::Remarked)]);
        words.push(verdict.name());
    }

    let (settings, mut reported) = (Settings { options, notes: false, ..Settings::default() }, Vec::new());
    let Ok(()) = Batch::new(spec, &indices, &settings, &Arc::default()).run(|heading, event| {
        let report = match event {
            Event::Found(instance) => Report::Found { states: instance.trace().states.len() },
            Event::Answered(answer) => Report::Answered(answer.verdict, answer.states),
            Event::Remarked(_) => Report::Remarked,
        };
        reported.push((heading.index, report));
        Ok::<(), Infallible>(())
    });
    require(reported == expected, "the batch disagrees", || {
        format!("alone: {expected:?}\nbatch: {reported:?}\n{:?}", settings.options)
    })?;
    Ok(words)
}
