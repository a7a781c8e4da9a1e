// Tests a readers-writer lock against its model, in both directions.

use std::collections::BTreeSet;
use std::error::Error;

use alnico_analyzer::{Control, Entry, LoadOptions, Memory, Options, Spec, Stepper, Validator};

const MODEL: &str = "
    sig Task {}
    var sig Reading, Writing in Task {}
    pred read[t: Task] { no Writing and Reading' = Reading + t and no Writing' }
    pred write[t: Task] { no Reading + Writing and Writing' = t and no Reading' }
    pred release[t: Task] { t in Reading + Writing and Reading' = Reading - t and Writing' = Writing - t }
    fact { no Reading + Writing and always some t: Task | read[t] or write[t] or release[t] }
    run {} for exactly 3 Task";

#[derive(Default)]
struct Lock {
    readers: BTreeSet<String>,
    writer: Option<String>,
    /// The seeded bug: the first reader to leave lets go for all.
    is_faulty: bool,
}

impl Lock {
    /// Says whether the call was granted.
    fn call(&mut self, action: &str, task: &str) -> bool {
        match action {
            "read" if self.writer.is_none() => drop(self.readers.insert(task.to_owned())),
            "write" if self.writer.is_none() && self.readers.is_empty() => self.writer = Some(task.to_owned()),
            "release" if self.readers.remove(task) => self.readers.retain(|_| !self.is_faulty),
            "release" if self.writer.as_deref() == Some(task) => self.writer = None,
            _ => return false,
        }
        true
    }
}

/// The model picks the calls, and the lock must grant each and then have the model's readers.
fn follows_the_model(mut lock: Lock, mut stepper: Stepper) -> Result<bool, Box<dyn Error>> {
    let (mut state, mut rng) = (stepper.initial()?.remove(0), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let offer = rng.choice(stepper.enabled(&state)?).ok_or("the model is stuck")?;
        state = stepper.take(&state, &offer)?.remove(0);
        let listing = stepper.view(&state).listing();
        let task = listing.named(&offer.arguments[0].value).concat().concat();
        let readers = listing.row("Reading").and_then(|row| row.at(0)).ok_or("the model has no `Reading`")?;
        if !lock.call(&offer.name, &task) || !lock.readers.iter().eq(listing.named(readers).concat()) {
            println!("the lock parts from the model at {}[{task}]", offer.name);
            return Ok(false);
        }
    }
    Ok(true)
}

/// The lock takes any calls, and the model must allow those that it grants. None of its state is looked at.
fn is_allowed_by_the_model(mut lock: Lock, stepper: Stepper) -> Result<bool, Box<dyn Error>> {
    let (mut validator, mut rng) = (Validator::new(stepper), fastrand::Rng::with_seed(1));
    for _ in 0..500 {
        let (action, task) = (["read", "write", "release"][rng.usize(..3)], format!("task{}", rng.u8(..3)));
        if !lock.call(action, &task) {
            continue;
        }
        let arguments = vec![("t".to_owned(), vec![vec![task]])];
        if let Some(mismatch) =
            validator.step(&Entry { action: Some(action.to_owned()), arguments, ..Entry::default() })?
        {
            println!("the model refuses a call that the lock granted: {}", mismatch.reason);
            return Ok(false);
        }
    }
    Ok(true)
}

fn main() -> Result<(), Box<dyn Error>> {
    let spec = Spec::load(&["lock.als".into()], &Memory(&[("lock.als", MODEL)]), &LoadOptions::default())?;
    let stepper = || spec.stepper(0, &Options::default(), &Control::default());
    for is_faulty in [false, true] {
        let lock = || Lock { is_faulty, ..Lock::default() };
        assert_eq!(follows_the_model(lock(), stepper()?)?, !is_faulty);
        assert_eq!(is_allowed_by_the_model(lock(), stepper()?)?, !is_faulty);
    }
    Ok(())
}
