// Loads a model, solves its command, and walks the counterexample.

use alnico_analyzer::{LoadOptions, Memory, Options, Spec};

const MODEL: &str = "
    sig Job {}
    var sig Done in Job {}
    pred finish[j: Job] { j not in Done and Done' = Done + j }
    pred rest { Done' = Done }
    fact { no Done and always (rest or some j: Job | finish[j]) }
    check NeverAllDone { always Done != Job } for exactly 2 Job";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `Spec::open("jobs.als")` reads a file instead.
    let spec = Spec::load(&["jobs.als".into()], &Memory(&[("jobs.als", MODEL)]), &LoadOptions::default())?;
    let instance = spec.solver(0, &Options::default())?.next_instance()?.ok_or("the assertion holds")?;

    let listing = instance.listing();
    let done = listing.row("Done").ok_or("the model has no `Done`")?;
    for step in &listing.story.steps {
        let jobs = done.at(step.from).map(|value| listing.named(value)).unwrap_or_default();
        println!("state {}: Done = {jobs:?}, then {}", step.from, listing.format_step(step));
    }
    println!("{}", listing.violation(spec.sources()).unwrap_or_default());

    let names: Vec<_> = listing.story.steps.iter().map(|step| step.name.as_str()).collect();
    assert_eq!((names, listing.story.loop_to), (vec!["finish", "finish", "rest"], Some(2)));
    Ok(())
}
