//! Models in, answers out.

mod closures;
mod cores;
mod corpus;
mod counting;
mod dash;
mod distinct;
mod dynalloy;
mod engines;
mod every_scope;
mod explicit;
mod exploration;
mod integers;
mod known_bugs;
mod language;
mod large_scopes;
mod listings;
mod notes;
mod porting;
mod proofs;
mod random;
mod resize;
mod runs;
mod scopes;
mod tools;
mod translation;
mod vacuity;
mod widths;
mod words;

use std::sync::Arc;

use alnico_analyzer::{Answer, Batch, Event, Instance, Levers, LoadOptions, Memory, Remarks, Settings, Spec};

/// `ALNICO_SEEDS=1000..5000` stands in for the usual ones.
fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(seeds) = std::env::var("ALNICO_SEEDS") else { return usual };
    let (first, end) = seeds.split_once("..").expect("a range");
    first.parse().unwrap()..end.parse().unwrap()
}

/// The levers of the engines that race the bounded search on a command with time.
const ENGINES: [Levers; 3] = [Levers::PROOFS, Levers::DECOMPOSITION, Levers::EXPLICIT];

/// Those for a static command.
const STATIC_ENGINES: [Levers; 3] = [Levers::RELAXATION, Levers::REPAIR, Levers::GIVEN_SYMMETRY];

/// `levers`, but `engine` goes before the bounded search, and no other runs.
fn going_first(engine: Levers, levers: Levers) -> Levers {
    let others = Levers::from_iter(ENGINES.into_iter().chain(STATIC_ENGINES)) | Levers::RIVAL | Levers::CUBES;
    levers.without(others | Levers::HEAD_START) | engine
}

fn load(text: &str) -> Spec {
    load_as("m.als", text)
}

fn load_as(path: &str, text: &str) -> Spec {
    let spec = Spec::load(&[path.into()], &Memory(&[(path, text)]), &LoadOptions::default());
    spec.unwrap_or_else(|rejected| panic!("{rejected}\n{text}"))
}

/// All that is reported of the first command.
fn solve(spec: &Spec, settings: &Settings) -> (Vec<Instance>, Answer, Remarks) {
    let (mut instances, mut answer, mut remarks) = (Vec::new(), None, None);
    let Ok(()) = Batch::new(spec, &[0], settings, &Arc::default()).run(|_, event| {
        match event {
            Event::Found(instance) => instances.push(instance),
            Event::Answered(given) => answer = Some(given),
            Event::Remarked(given) => remarks = Some(given),
        }
        Ok::<(), std::convert::Infallible>(())
    });
    (instances, answer.unwrap(), remarks.unwrap())
}

fn first_instance(spec: &Spec) -> Instance {
    let (mut instances, answer, _) = solve(spec, &Settings::default());
    instances.pop().unwrap_or_else(|| panic!("no instance: {answer:?}"))
}
