//! Models in, answers out.

mod cores;
mod distinct;
mod dynalloy;
mod exploration;
mod integers;
mod listings;
mod notes;
mod random;
mod scopes;

use std::sync::Arc;

use alnico_analyzer::{Answer, Batch, Event, Instance, LoadOptions, Memory, Remarks, Settings, Spec};

fn load(text: &str) -> Spec {
    let spec = Spec::load(&["m.als".into()], &Memory(&[("m.als", text)]), &LoadOptions::default());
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
